//! `judge report`: score and render again, without running anything.

use std::path::PathBuf;

use super::{Exit, Failure, books};
use crate::problem::folder_of;
use crate::report::{self, Audience};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  judge report reports/forms\n  judge report reports/forms --gradebook export.csv --column 'Lab 3'"
)]
pub struct Args {
    /// A folder that `judge run` wrote
    dir: PathBuf,
    /// Where to write the reports [default: DIR]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: super::show::Options,
    #[command(flatten)]
    books: books::Options,
}

/// Exits 0 however the students did, since nothing was graded here; but 3 if work is still ungraded.
pub fn run(args: &Args) -> Result<Exit, Failure> {
    let mut results = report::read(&args.dir)?;
    let out = args.out.as_deref().unwrap_or(folder_of(&args.dir));
    args.books.for_results(&results, &args.dir, out)?.publish(
        &mut results,
        out,
        args.output.show(Audience::Staff),
    )?;
    Ok(Exit::of(&results, Some(0.0)))
}
