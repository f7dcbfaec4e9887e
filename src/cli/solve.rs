//! `judge solve`: run a built-in solver on standard input.

use std::io::{self, Read, Write};

use clap::builder::PossibleValuesParser;

use super::exit::Exit;
use crate::builtin;
use crate::model::{MIB, show_size};
use crate::pipeline::Failure;

const LARGEST_INPUT: u64 = 64 * MIB;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge solve forms < problems/forms/cases/sample.in")]
pub struct Args {
    /// The built-in problem
    #[arg(value_parser = PossibleValuesParser::new(builtin::ALL.iter().map(|builtin| builtin.name)))]
    name: String,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let solver =
        builtin::find(&args.name).ok_or_else(|| Failure::refused("there is no such solver"))?;
    let mut input = Vec::new();
    if io::stdin().take(LARGEST_INPUT + 1).read_to_end(&mut input)? as u64 > LARGEST_INPUT {
        return Err(Failure::refused(format!(
            "standard input is larger than {}, which no input of {} is",
            show_size(LARGEST_INPUT),
            solver.name
        )));
    }
    let output = (solver.solve)(&crate::content::normalise(&input))
        .map_err(|error| Failure::refused(format!("standard input, {error}")))?;
    let mut stdout = io::stdout();
    match stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::ungraded(format!("cannot write the answer: {error}")))
        }
        _ => Ok(Exit::Success),
    }
}
