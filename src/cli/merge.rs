//! `judge merge`: join shards into the result that one run would have given.

use std::path::PathBuf;

use super::exit::Exit;
use super::progress::Bar;
use super::{gradebook_options, run_args, show};
use crate::pipeline::{self, Failure};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge merge reports/forms-shard-* --out reports/forms")]
pub struct Args {
    /// The folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// Where to write the reports
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Exit 1 only if a submission earns less than this share of the points
    #[arg(long, value_name = "PERCENT", value_parser = run_args::percent)]
    fail_under: Option<f64>,
    /// Rank pairs of submissions by the code that they share, even if the shards did not ask for it
    #[arg(long)]
    similarity: bool,
    #[command(flatten)]
    output: show::Options,
    #[command(flatten)]
    gradebook: gradebook_options::Options,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let (shards, gradebook) = (&args.shards, args.gradebook.plain());
    let published =
        pipeline::merge(shards, &args.out, args.similarity, &gradebook, &Bar::new("merging"))?;
    Ok(Exit::of(&args.output.show(&[]).published(published)?, args.fail_under))
}
