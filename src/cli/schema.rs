//! `judge schema`: print a JSON Schema.

use super::exit::Exit;
use super::stdout::say;
use crate::pipeline::Failure;
use crate::problem;

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// problem.toml
    Problem,
    /// assignment.toml
    Assignment,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge schema problem > problem.schema.json")]
pub struct Args {
    #[arg(value_enum, default_value = "problem")]
    file: File,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let schema = match args.file {
        File::Problem => problem::problem_schema(),
        File::Assignment => problem::assignment_schema(),
    };
    say(&format!("{schema:#}\n"));
    Ok(Exit::Success)
}
