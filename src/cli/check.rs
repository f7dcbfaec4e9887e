//! `judge check`: prove a problem sound before anyone is graded on it.

use std::path::PathBuf;

use super::grading::{self, Loaded};
use super::progress::Bar;
use super::{Exit, Failure, engine};
use crate::grade::Grader;
use crate::model::escape_line;
use crate::report::Audience;
use crate::submission::Origin;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge check problems\n  judge check path/to/icpc-package")]
pub struct Args {
    /// A problem's folder or its problem.toml, an ICPC package, or a folder of problems
    #[arg(required = true, value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// Where to write the reports [default: reports/<PROBLEM>-check/]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: super::show::Options,
    #[command(flatten)]
    engine: engine::Options,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let out = args.out.clone().unwrap_or_else(|| grading::default_out(&args.problems, "-check"));
    let mut loaded = Loaded::new(&args.problems, &Origin::Examples, &out, &args.engine)?;
    let executor = loaded.executor(&args.engine, &out)?;
    let (bar, without) = (Bar::new("checking"), loaded.without.clone());
    let grader = Grader::new(&executor, &bar, &without);
    let mut prepared = loaded.prepare(&grader, true)?;
    let mut sound = String::new();
    for prepared in &mut prepared {
        for finding in grader.audit(prepared) {
            sound += &format!("✓ {}: {finding}\n", escape_line(&prepared.problem.id));
        }
    }
    let examples = &loaded.roster.submissions;
    let mut problems = grading::grade(&grader, &prepared, examples);
    for (prepared, result) in prepared.iter_mut().zip(&mut problems) {
        grader.audit_margins(prepared, result);
    }
    let mut results = grading::results(&executor, &loaded.roster, problems, grader.into_excerpts());
    drop(bar);
    let show = args.output.show(Audience::Staff);
    if !sound.is_empty() {
        show.say(&(sound + "\n"));
    }
    grading::publish(&mut results, &out, show)?;
    Ok(Exit::of(&results, None))
}
