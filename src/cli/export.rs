//! `judge export`: a student's kit, or a Gradescope autograder.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValuesParser;

use super::engine;
use super::exit::Exit;
use super::progress::Bar;
use super::stdout::{self, say};
use crate::export::gradescope;
use crate::model::{count, escape_line};
use crate::pipeline::{self, Failure};
use crate::report::{self, View, read_results};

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
            let results = read_results(dir)?;
            let json = report::gradescope::render(View::for_students(&results), &hidden.reveal);
            let json = json.ok_or_else(|| {
                Failure::refused(format!(
                    "{} does not hold exactly one student's results; grade with one --solution",
                    dir.display()
                ))
            })?;
            stdout::write(|out| writeln!(out, "{json}"));
        }
    }
    Ok(Exit::Success)
}

fn print_summary(done: &str, notes: &[String]) {
    say(&format!("{}\n", escape_line(done)));
    notes.iter().for_each(|note| say(&format!("note: {}\n", escape_line(note))));
}

fn kit(Source { problems, out, engine }: &Source) -> Result<(), Failure> {
    let kit = pipeline::export_kit(problems, out, engine.plain(), &Bar::new("preparing"))?;
    let (out, kept, hidden) = (out.to_string_lossy(), count(kit.cases, "case"), kit.hidden_cases);
    print_summary(
        &format!("Wrote a kit to {out}: {kept}, with {hidden} hidden left out."),
        &kit.notes,
    );
    let quoted = shlex::try_quote(&out).unwrap_or_default();
    say(&format!("\nStudents run:\n\n  judge run {} --solution FILE\n", escape_line(&quoted)));
    Ok(())
}

fn autograder(args: &Autograder) -> Result<(), Failure> {
    let Source { problems, out, engine } = &args.source;
    let choices = gradescope::Choices {
        packages: &args.package,
        reveal: &args.hidden.reveal,
        allow_unisolated: args.allow_unisolated,
        deadline: Duration::from_secs(args.deadline),
    };
    let zip = pipeline::export_autograder(
        problems,
        out,
        engine.plain(),
        &choices,
        &Bar::new("preparing"),
    )?;
    let (out, points) = (out.display(), zip.points);
    let done =
        format!("Wrote {out}. In Gradescope, set Autograder Points to {points} and upload it.");
    print_summary(&done, &zip.notes);
    Ok(())
}
