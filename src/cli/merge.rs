//! `judge merge`: join shards into the result that one run would have given.

use std::path::PathBuf;

use super::{Exit, Failure, books, run, show};
use crate::model::{self, Results};
use crate::report::{self, Audience};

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
    #[arg(long, value_name = "PERCENT", value_parser = run::percent)]
    fail_under: Option<f64>,
    /// Rank pairs of submissions by the code that they share, even if the shards did not ask for it
    #[arg(long)]
    similarity: bool,
    #[command(flatten)]
    output: show::Options,
    #[command(flatten)]
    books: books::Options,
}

pub fn read(shards: &[PathBuf]) -> Result<Results, Failure> {
    let shards = shards
        .iter()
        .map(|dir| Ok((dir.display().to_string(), report::read(dir)?)))
        .collect::<Result<_, Failure>>()?;
    model::merge(shards).map_err(|faults| Failure::refused(faults.join("\nerror: ")))
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let mut results = read(&args.shards)?;
    results.similarity |= args.similarity;
    let books = args.books.for_results(&results, &args.out, &args.out)?;
    books.publish(&mut results, &args.out, args.output.show(Audience::Staff))?;
    Ok(Exit::of(&results, args.fail_under))
}
