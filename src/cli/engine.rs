//! The options that say how programs are run.

use crate::model::Isolation;
use crate::pipeline::EngineOptions;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Choice {
    /// The strongest that works here, but never `none`
    Auto,
    /// Namespaces, with Landlock and seccomp on top
    Namespaces,
    /// Landlock and seccomp
    Landlock,
    /// Limits only: programs can read and change your files
    None,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Options {
    /// How many programs to run at once [default: the number of CPUs]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// How programs are contained
    #[arg(long, value_enum, default_value = "auto")]
    pub isolation: Choice,
    /// Neither read nor write the cache
    #[arg(long)]
    pub no_cache: bool,
}

impl Options {
    pub fn plain(&self) -> EngineOptions {
        let isolation = match self.isolation {
            Choice::Auto => None,
            Choice::Namespaces => Some(Isolation::Namespaces),
            Choice::Landlock => Some(Isolation::Landlock),
            Choice::None => Some(Isolation::None),
        };
        EngineOptions { jobs: self.jobs.map(usize::from), isolation, use_cache: !self.no_cache }
    }
}
