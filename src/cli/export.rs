//! `judge export`: a student's kit, or a Gradescope autograder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::PossibleValuesParser;

use super::grading::Loaded;
use super::progress::Bar;
use super::{Exit, Failure, engine, say};
use crate::content::{SpillDir, with_path};
use crate::export::{self, ExportError, gradescope};
use crate::grade::{self, Grader};
use crate::model::{Problem, count, escape_line, list};
use crate::submission::Origin;
use crate::{problem, report, sandbox};

const EXAMPLES: &str = "\
Examples:
  judge export kit problems/forms --out handout/forms
  judge export gradescope problems/forms --out autograder.zip";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// A student's copy, with no hidden case and no reference, on which `judge run` works
    Kit(Source),
    /// An autograder zip for Gradescope
    Gradescope(Autograder),
    /// Print a graded submission as Gradescope reads it. `run_autograder` calls this
    #[command(hide = true)]
    GradescopeResults {
        dir: PathBuf,
        #[command(flatten)]
        hidden: Hidden,
    },
}

#[derive(clap::Args)]
struct Source {
    /// A problem's folder or its problem.toml, an ICPC package, or a folder of problems
    #[arg(required = true, value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// What to make: a new folder for a kit, a zip file for Gradescope
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    engine: engine::Options,
}

#[derive(clap::Args)]
struct Hidden {
    /// When students see the verdicts and points of hidden cases
    #[arg(long, value_name = "WHEN", default_value = "hidden")]
    #[arg(value_parser = PossibleValuesParser::new(["hidden", "after_due_date", "after_published", "visible"]))]
    reveal: String,
}

#[derive(clap::Args)]
struct Autograder {
    /// Grade without a sandbox if the container offers none. Programs could then read hidden cases
    #[arg(long)]
    allow_unisolated: bool,
    /// A further Ubuntu package to install (repeatable)
    #[arg(long, value_name = "NAME", value_parser = package)]
    package: Vec<String>,
    /// Leave a submission ungraded after this long. Keep it below Gradescope's own timeout
    #[arg(long, value_name = "SECONDS", default_value_t = 540, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    deadline: u64,
    #[command(flatten)]
    hidden: Hidden,
    #[command(flatten)]
    source: Source,
}

fn package(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_name
        .then(|| name.to_owned())
        .ok_or("expected the name of one package, such as python3-numpy")
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    match &args.kind {
        Kind::Kit(source) => kit(source)?,
        Kind::Gradescope(args) => autograder(args)?,
        Kind::GradescopeResults { dir, hidden } => {
            let json = report::gradescope::render(&report::read(dir)?, &hidden.reveal);
            let json = json.ok_or_else(|| {
                Failure::refused(format!(
                    "{} does not hold exactly one student's results; grade with one --solution",
                    dir.display()
                ))
            })?;
            println!("{json}");
        }
    }
    Ok(Exit::Success)
}

impl Source {
    /// Prepares the problems, and hands them to `build` with an empty folder. What `build` leaves at
    /// the path that it returns becomes `out`, so a failed export leaves nothing.
    fn export(
        &self,
        build: impl FnOnce(&[Problem], &Path) -> Result<PathBuf, Failure>,
    ) -> Result<(), Failure> {
        let mut loaded = Loaded::new(&self.problems, &Origin::Examples, &self.out, &self.engine)?;
        let out = std::path::absolute(&self.out)?;
        let above = out.parent().unwrap_or(&out);
        let staging = fs::create_dir_all(above)
            .and_then(|()| tempfile::Builder::new().prefix(".judge-export-").tempdir_in(above))
            .map_err(|error| ExportError::Io(with_path(above)(error)))?;
        let executor = loaded.executor(&self.engine, staging.path())?;
        let (bar, without) = (Bar::new("preparing"), loaded.without.clone());
        let prepared = loaded.prepare(&Grader::new(&executor, &bar, &without), false)?;
        drop(bar);
        if sandbox::interrupted() {
            return Err(Failure::ungraded("interrupted; nothing was exported"));
        }
        if let Some(faulty) = prepared.iter().find(|prepared| !prepared.result.errors.is_empty()) {
            return Err(Failure::ungraded(format!(
                "cannot export {}: {}\nNothing was exported; mend the problem until `judge check` passes.",
                faulty.problem.id,
                faulty.result.errors.join("\n")
            )));
        }
        let problems: Vec<_> = prepared.into_iter().map(|prepared| prepared.problem).collect();
        let built = build(&problems, staging.path())?;
        Ok(fs::rename(built, &out).map_err(|error| ExportError::Io(with_path(&out)(error)))?)
    }
}

/// Loads the copy in `dir`, and makes sure that it grades as `problems` do. Unless it is `whole`, a
/// package is left to score what remains of it.
fn verify(problems: &[Problem], dir: &Path, staging: &Path, whole: bool) -> Result<(), Failure> {
    let copies = problem::load(&[dir.to_owned()], &SpillDir(staging.to_owned()), grade::validate)
        .map_err(|mistakes| {
        Failure::refused(format!("cannot export, since the copy would not load:\n{mistakes}"))
    })?;
    for problem in problems {
        let copy = copies.iter().find(|copy| copy.id == problem.id).ok_or_else(|| {
            Failure::refused(format!("cannot export {} under that name; rename it", problem.id))
        })?;
        export::verify(problem, copy, whole || problem.package.is_none())?;
    }
    Ok(())
}

fn exposed(problems: &[Problem]) -> Option<String> {
    let paths = problems.iter().flat_map(|problem| &problem.expose);
    let paths = list(paths.map(|path| path.to_string_lossy()), 5);
    (!paths.is_empty())
        .then(|| format!("the copy loads only where these exposed paths exist: {paths}"))
}

fn tell(done: &str, notes: &[String]) {
    say(&format!("{}\n", escape_line(done)));
    notes.iter().for_each(|note| say(&format!("note: {}\n", escape_line(note))));
}

/// Returns the kit's folder: the problem's own if it stands `alone`, and else one of problems.
fn write_kit(kits: &[Problem], alone: bool, staging: &Path) -> io::Result<PathBuf> {
    let above = staging.join("kit");
    if alone {
        export::write_problem(&kits[0], &above.join(&kits[0].id))?;
    } else {
        export::write_assignment(kits, &above)?;
    }
    for kit in kits {
        let statement = kit.dir.join("statement.md");
        if statement.is_file() {
            fs::copy(&statement, above.join(&kit.id).join("statement.md"))
                .map_err(with_path(&statement))?;
        }
    }
    Ok(if alone { above.join(&kits[0].id) } else { above })
}

fn kit(source: &Source) -> Result<(), Failure> {
    let out = &source.out;
    if out.symlink_metadata().is_ok()
        && !fs::read_dir(out).is_ok_and(|mut all| all.next().is_none())
    {
        return Err(Failure::refused(format!(
            "{} already exists, and is not an empty folder; remove it, or choose another with --out",
            out.display()
        )));
    }
    let (mut notes, mut cases) = (Vec::new(), [0, 0]);
    source.export(|problems, staging| {
        let mut kits = Vec::new();
        for whole in problems {
            if staging.canonicalize()?.starts_with(whole.dir.canonicalize()?) {
                return Err(Failure::refused(format!(
                    "{} is inside the problem, which would take its files for cases; choose a folder outside",
                    out.display()
                )));
            }
            let kit = export::without_hidden(&export::freeze(whole)?);
            cases = [cases[0] + kit.cases.len(), cases[1] + whole.cases.len() - kit.cases.len()];
            if kit.cases.is_empty() {
                notes.push(format!("{} is left out, since all of its cases are hidden", kit.id));
                continue;
            }
            export::guard(whole, &kit)?;
            notes.extend(export::checkers(&kit).map(|name| format!("students can read {name}, which visible cases need")));
            kits.push(kit);
        }
        notes.extend(exposed(&kits));
        if kits.is_empty() {
            return Err(Failure::refused("every case is hidden, so a kit would be empty; make some visible"));
        }
        // The name under which a problem is handed in can only be given in an assignment.toml.
        let alone = problems.len() == 1 && kits[0].aliases.is_empty();
        let dir = write_kit(&kits, alone, staging).map_err(ExportError::Io)?;
        verify(&kits, &dir, staging, false).map(|()| dir)
    })?;
    let (kept, hidden) = (count(cases[0], "case"), cases[1]);
    let out = out.to_string_lossy();
    tell(&format!("Wrote a kit to {out}: {kept}, with {hidden} hidden left out."), &notes);
    let quoted = shlex::try_quote(&out).unwrap_or_default();
    say(&format!("\nStudents run:\n\n  judge run {} --solution FILE\n", escape_line(&quoted)));
    Ok(())
}

fn autograder(args: &Autograder) -> Result<(), Failure> {
    let is_portable = cfg!(any(target_env = "gnu", target_feature = "crt-static"));
    if !(cfg!(all(target_os = "linux", target_arch = "x86_64")) && is_portable) {
        return Err(Failure::refused(
            "the autograder holds this very program, and Gradescope runs x86-64 Linux; export from such a machine",
        ));
    }
    let out = &args.source.out;
    if out.is_dir() || out.extension().is_none_or(|extension| extension != "zip") {
        return Err(Failure::refused(format!(
            "--out {} does not name a zip file; give one such as autograder.zip",
            out.display()
        )));
    }
    let choices = gradescope::Choices {
        packages: &args.package,
        reveal: &args.hidden.reveal,
        allow_unisolated: args.allow_unisolated,
        deadline: Duration::from_secs(args.deadline),
    };
    let (mut notes, mut points) = (Vec::new(), 0.0);
    args.source.export(|problems, staging| {
        let problems = problems.iter().map(export::freeze).collect::<Result<Vec<_>, _>>()?;
        let (dir, zip) = (staging.join("source"), staging.join("autograder.zip"));
        let inside = dir.join(gradescope::PROBLEMS);
        export::write_assignment(&problems, &inside).map_err(ExportError::Io)?;
        verify(&problems, &inside, staging, true)?;
        gradescope::add_tools(&dir, &problems, &choices)
            .and_then(|()| gradescope::pack(&dir, File::create(&zip)?))
            .map_err(ExportError::Io)?;
        notes.extend(gradescope::warnings(&problems, choices.deadline));
        notes.extend(exposed(&problems));
        points = export::total(&problems);
        Ok(zip)
    })?;
    notes.push(if args.allow_unisolated {
        "where the container offers no isolation, programs run without any: they can read the hidden cases and forge their results".into()
    } else {
        "where the container offers no isolation, nothing is graded; try one submission, and see --allow-unisolated".into()
    });
    let out = out.display();
    tell(
        &format!("Wrote {out}. In Gradescope, set Autograder Points to {points} and upload it."),
        &notes,
    );
    Ok(())
}
