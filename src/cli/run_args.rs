//! The arguments of `judge run`.

use std::path::PathBuf;

use globset::Glob;

use super::{engine, gradebook_options, show};
use crate::pipeline::{RunOptions, default_out};
use crate::submission::Origin;

const EXAMPLES: &str = "\
Examples:
  judge run problems/forms
  judge run problems/forms --solution forms.py --case 'sample*' --watch
  judge run problems --submissions class/ --fail-under 0
  judge run problems/forms --submissions submissions.zip --gradebook export.csv --column 'Lab 3'
  judge run problems/forms --submissions class/ --stress 200 --similarity
  judge run problems --submissions class/ --slurm 8 -- --time=30 --partition=short";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A problem's folder or its problem.toml, an ICPC package, or a folder of problems
    #[arg(required = true, value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// A class: each entry is one submission [default: the problem's own examples]
    #[arg(long, value_name = "DIR|ZIP", conflicts_with = "solution")]
    pub submissions: Option<PathBuf>,
    /// One submission: a source file, an executable or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    pub solution: Vec<PathBuf>,
    /// Where to write the reports [default: reports/<PROBLEM>/]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the cases, or the groups, whose names match (repeatable)
    #[arg(long, value_name = "GLOB", value_parser = Glob::new, conflicts_with = "gradebook")]
    pub case: Vec<Glob>,
    /// Regrade only this student, and keep the others' results as they are (repeatable)
    #[arg(long, value_name = "ID", conflicts_with_all = ["shard", "slurm"])]
    pub student: Vec<String>,
    /// Exit 1 only if a submission earns less than this share of the points
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_under: Option<f64>,
    /// Grade again whenever a problem or a submission is saved
    #[arg(long, conflicts_with_all = ["shard", "slurm", "save_cases"])]
    pub watch: bool,
    #[command(flatten)]
    pub output: show::Options,

    /// Also try each submission on N generated inputs, and shrink the first that it fails
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000), help_heading = "Explaining")]
    pub stress: Option<u32>,
    /// Add to the problem, as new cases, the inputs that break submissions with full marks
    #[arg(long, requires = "stress", conflicts_with_all = ["shard", "slurm"], help_heading = "Explaining")]
    save_cases: bool,
    /// Rank pairs of submissions by the code that they share
    #[arg(long, help_heading = "Explaining")]
    pub similarity: bool,

    /// Grade only the Ith of N shares of the class, counted from 1; `judge merge` joins them
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "gradebook", help_heading = "Many machines")]
    shard: Option<(usize, usize)>,
    /// Take derived time limits from the results in DIR, so that all shards have the same
    #[arg(long, value_name = "DIR", help_heading = "Many machines")]
    pub limits_from: Option<PathBuf>,
    /// Grade as a Slurm job array of N shards, and merge them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..=10_000), help_heading = "Many machines")]
    pub slurm: Option<u16>,
    /// Options for sbatch
    #[arg(
        last = true,
        requires = "slurm",
        value_name = "SBATCH_OPTION",
        help_heading = "Many machines"
    )]
    pub sbatch: Vec<String>,
    #[command(flatten)]
    gradebook: gradebook_options::Options,
    #[command(flatten)]
    pub engine: engine::Options,
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("expected a number from 0 to 100")
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts =
        text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("expected I/N, such as 2/8, with I from 1 to N")
}

impl Args {
    pub fn plain(&self) -> RunOptions {
        RunOptions {
            cases: self.case.clone(),
            students: self.student.clone(),
            shard: self.shard,
            limits_from: self.limits_from.clone(),
            stress: self.stress,
            save_cases: self.save_cases,
            similarity: self.similarity,
            gradebook: self.gradebook.plain(),
        }
    }

    pub fn origin(&self) -> Origin<'_> {
        match &self.submissions {
            Some(class) => Origin::Class(class),
            None if self.solution.is_empty() => Origin::Examples,
            None => Origin::Solutions(&self.solution),
        }
    }

    /// A partial run has a folder of its own, so that it never replaces a class's results.
    pub fn out(&self) -> PathBuf {
        let suffix = [
            (!self.solution.is_empty()).then(|| "-solution".into()),
            (!self.case.is_empty()).then(|| "-cases".into()),
            self.shard.map(|(index, count)| format!("-shard-{index}-of-{count}")),
        ];
        let suffix: String = suffix.into_iter().flatten().collect();
        self.out.clone().unwrap_or_else(|| default_out(&self.problems, &suffix))
    }
}
