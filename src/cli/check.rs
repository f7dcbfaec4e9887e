//! `judge check`: check a problem for faults before anyone is graded on it.

use std::path::PathBuf;

use super::engine;
use super::exit::Exit;
use super::progress::Bar;
use crate::model::escape_line;
use crate::pipeline::{self, Failure};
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
    let out = args.out.clone().unwrap_or_else(|| pipeline::default_out(&args.problems, "-check"));
    let loaded = pipeline::load(&args.problems, &Origin::Examples, &out, args.engine.plain())?;
    let (passed_checks, published) = pipeline::check(loaded, &Bar::new("checking"))?;
    let show = args.output.show(&[]);
    if !passed_checks.is_empty() {
        let lines = passed_checks.iter().map(|finding| format!("✓ {}\n", escape_line(finding)));
        show.say(&(lines.collect::<String>() + "\n"));
    }
    Ok(Exit::of(&show.published(published)?, None))
}
