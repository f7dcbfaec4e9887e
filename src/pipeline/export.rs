//! Exporting prepared problems as a student's kit, or as a Gradescope autograder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::engine::EngineOptions;
use super::failure::Failure;
use super::load::load;
use crate::content::{SpillDir, with_path};
use crate::export::{self, ExportError, gradescope};
use crate::grade::{self, Prepared, Progress};
use crate::model::{Case, Kind, Problem, list};
use crate::submission::Origin;
use crate::{problem, sandbox};

#[derive(Default)]
pub struct Kit {
    pub cases: usize,
    /// This many cases were left out.
    pub hidden_cases: usize,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Autograder {
    /// The total points for full marks.
    pub points: f64,
    pub notes: Vec<String>,
}

/// Prepares the problems, and hands them to `build` with an empty folder. What `build` leaves at the
/// path that it returns becomes `out`, so a failed export leaves nothing.
fn export_with(
    paths: &[PathBuf],
    out: &Path,
    engine: EngineOptions,
    progress: &dyn Progress,
    build: impl FnOnce(&[Prepared], &Path) -> Result<PathBuf, Failure>,
) -> Result<(), Failure> {
    let loaded = load(paths, &Origin::Examples, out, engine)?;
    let out = std::path::absolute(out)?;
    let above = out.parent().unwrap_or(&out);
    let staging = fs::create_dir_all(above)
        .and_then(|()| tempfile::Builder::new().prefix(".judge-export-").tempdir_in(above))
        .map_err(|error| ExportError::Io(with_path(above)(error)))?;
    let mut batch = Batch::prepare(loaded, progress, false)?;
    batch.validate_inputs();
    batch.try_accepted();
    if sandbox::interrupted() {
        return Err(Failure::ungraded("interrupted; nothing was exported"));
    }
    for Prepared { problem, invalid_inputs, .. } in &batch.prepared {
        if let Some((name, why)) = invalid_inputs.first_key_value() {
            return Err(Failure::ungraded(format!(
                "cannot export {}: case {name}: {why}; correct the case or the validator",
                problem.id
            )));
        }
    }
    let mut results = batch.prepared.iter().map(|prepared| &prepared.result);
    if let Some(faulty) = results.find(|result| !result.remarks.errors.is_empty()) {
        let errors = faulty.remarks.errors.iter().map(|error| error.text.as_str());
        return Err(Failure::ungraded(format!(
            "cannot export {}: {}\nNothing was exported; mend the problem until `judge check` passes.",
            faulty.id,
            Vec::from_iter(errors).join("\n")
        )));
    }
    let built = build(&batch.prepared, staging.path())?;
    Ok(fs::rename(built, &out).map_err(|error| ExportError::Io(with_path(&out)(error)))?)
}

/// Loads the copy in `dir`, and makes sure that it grades as `problems` do. Unless the copy is
/// `whole`, a package's points are not compared, since it scores its remaining cases by its own
/// rules.
fn verify(problems: &[Problem], dir: &Path, staging: &Path, whole: bool) -> Result<(), Failure> {
    let copies = problem::load(&[dir.to_owned()], &SpillDir(staging.to_owned()), grade::validate)
        .map_err(|mistakes| {
        let headline = "cannot export, since the copy would not load:".to_owned();
        Failure::refused_for([vec![headline], mistakes.messages()].concat())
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

fn dated(problem: &Problem) -> Option<String> {
    crate::language::reads_clock(problem).then(|| {
        format!(
            "{} reads the clock, and the copy keeps today's answers; if they depend on the date, give it as input",
            problem.id
        )
    })
}

/// Writes the kit, and returns its folder: the problem's own if `alone`, or else a folder of
/// problems.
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

pub fn export_kit(
    paths: &[PathBuf],
    out: &Path,
    engine: EngineOptions,
    progress: &dyn Progress,
) -> Result<Kit, Failure> {
    let is_empty_folder = fs::read_dir(out).is_ok_and(|mut all| all.next().is_none());
    if out.symlink_metadata().is_ok() && !is_empty_folder {
        return Err(Failure::refused(format!(
            "{} already exists, and is not an empty folder; remove it, or choose another with --out",
            out.display()
        )));
    }
    let mut made = Kit::default();
    export_with(paths, out, engine, progress, |problems, staging| {
        let mut kits = Vec::new();
        for prepared in problems {
            let whole = &prepared.problem;
            let cases = list(
                whole
                    .cases
                    .iter()
                    .map(|case| &case.name)
                    .filter(|name| prepared.has_two_answers(name)),
                5,
            );
            made.notes.extend((!cases.is_empty()).then(|| {
                format!(
                    "the reference has two right outputs in {cases}, and the kit accepts only one; \
                 make it flush its output before it starts a process"
                )
            }));
            if staging.canonicalize()?.starts_with(whole.dir.canonicalize()?) {
                let cause = "is inside the problem, which would take its files for cases; choose a folder outside";
                return Err(Failure::refused(format!("{} {cause}", out.display())));
            }
            kits.extend(kit_of(whole, &mut made)?);
        }
        made.notes.extend(exposed(&kits));
        made.notes.extend(problems.iter().filter_map(|own| dated(&own.problem)));
        if kits.is_empty() {
            let cause = "every case is hidden, so a kit would be empty; make some visible";
            return Err(Failure::refused(cause));
        }
        // The name under which a problem is handed in can only be given in an assignment.toml.
        let alone = problems.len() == 1 && kits[0].aliases.is_empty();
        let dir = write_kit(&kits, alone, staging).map_err(ExportError::Io)?;
        verify(&kits, &dir, staging, false).map(|()| dir)
    })?;
    Ok(made)
}

/// Returns what students get of a problem, if they get anything, and counts it in `made`.
fn kit_of(whole: &Problem, made: &mut Kit) -> Result<Option<Problem>, ExportError> {
    let mut frozen = export::freeze(whole)?;
    for case in frozen.cases.iter_mut().filter(|case| !case.hidden && is_message(case)) {
        made.notes.push(format!(
            "{} is left out, since only the reference can judge it; give it `expected`",
            case.name
        ));
        case.hidden = true;
    }
    let kit = export::without_hidden(&frozen);
    let kept = kit.scored_cases().count();
    made.cases += kept;
    made.hidden_cases += whole.scored_cases().count() - kept;
    if kept == 0 {
        made.notes.push(format!("{} is left out, since all of its cases are hidden", kit.id));
        return Ok(None);
    }
    export::refuse_leaks(whole, &kit)?;
    let note = |name| format!("students can read {name}, which visible cases need");
    made.notes.extend(export::checkers(&kit).map(note));
    Ok(Some(kit))
}

/// Whether the answer of `case` is a message among the reference's own prompts.
fn is_message(case: &Case) -> bool {
    matches!(&case.kind, Kind::Run(run) if run.has_no_values)
}

/// Freezes a problem, but leaves to the reference the cases for which it has two right outputs, and
/// those whose answer is a message among its prompts.
fn with_both_answers(prepared: &Prepared) -> Result<Problem, ExportError> {
    let mut problem = export::freeze(&prepared.problem)?;
    let is_left = |case: &&mut Case| prepared.has_two_answers(&case.name) || is_message(case);
    for case in problem.cases.iter_mut().filter(is_left) {
        case.kind.set_expected(None);
    }
    Ok(problem)
}

pub fn export_autograder(
    paths: &[PathBuf],
    out: &Path,
    engine: EngineOptions,
    choices: &gradescope::Choices,
    progress: &dyn Progress,
) -> Result<Autograder, Failure> {
    let is_portable = cfg!(any(target_env = "gnu", target_feature = "crt-static"));
    if !(cfg!(all(target_os = "linux", target_arch = "x86_64")) && is_portable) {
        return Err(Failure::refused(
            "the autograder holds this very program, and Gradescope runs x86-64 Linux; export from such a machine",
        ));
    }
    if out.is_dir() || out.extension().is_none_or(|extension| extension != "zip") {
        return Err(Failure::refused(format!(
            "--out {} does not name a zip file; give one such as autograder.zip",
            out.display()
        )));
    }
    let mut made = Autograder::default();
    export_with(paths, out, engine, progress, |problems, staging| {
        let problems = problems.iter().map(with_both_answers).collect::<Result<Vec<_>, _>>()?;
        let (dir, zip) = (staging.join("source"), staging.join("autograder.zip"));
        let inside = dir.join(gradescope::PROBLEMS);
        export::write_assignment(&problems, &inside).map_err(ExportError::Io)?;
        verify(&problems, &inside, staging, true)?;
        gradescope::add_tools(&dir, &problems, choices)
            .and_then(|()| gradescope::pack(&dir, File::create(&zip)?))
            .map_err(ExportError::Io)?;
        made.notes.extend(gradescope::warnings(&problems, choices));
        made.notes.extend(exposed(&problems));
        made.notes.extend(problems.iter().filter_map(dated));
        made.points = export::total(&problems);
        Ok(zip)
    })?;
    let consequence = if choices.allow_unisolated {
        "programs run without any: they can read the hidden cases and forge their results"
    } else {
        "nothing is graded; try one submission, and see --allow-unisolated"
    };
    made.notes.push(format!("where the container offers no isolation, {consequence}"));
    Ok(made)
}
