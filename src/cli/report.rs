//! `judge report`: score and render again, without running anything.

use std::path::PathBuf;

use super::exit::Exit;
use super::gradebook_options;
use super::progress::Bar;
use crate::pipeline::{self, Failure};
use crate::problem::folder_of;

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
    gradebook: gradebook_options::Options,
}

/// Exits 0 however the students did, since nothing was graded here; but 3 if work is still ungraded.
pub fn run(args: &Args) -> Result<Exit, Failure> {
    let out = args.out.as_deref().unwrap_or(folder_of(&args.dir));
    let published =
        pipeline::report(&args.dir, out, &args.gradebook.plain(), &Bar::new("scoring"))?;
    Ok(Exit::of(&args.output.show(&[]).published(published)?, Some(0.0)))
}
