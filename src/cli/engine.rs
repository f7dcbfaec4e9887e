//! Setting up what runs programs: the workers, the sandbox and the cache.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::Failure;
use crate::exec::{Cache, Executor};
use crate::model::{GIB, Isolation, parse_size};
use crate::sandbox::{self, Launcher, Sandbox, Scratch};

const CACHE_SIZE_VARIABLE: &str = "JUDGE_CACHE_SIZE";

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
    /// Starts the workers, and makes the temporary folder.
    pub fn begin(&self) -> Result<Arc<Scratch>, Failure> {
        sandbox::catch_interrupts()?;
        let jobs = self.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            usize::from,
        );
        // A worker that waits for its own cases takes on other submissions meanwhile, on the same stack.
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(32 << 20).build_global();
        Ok(Arc::new(Scratch::new().map_err(Failure::ungraded)?))
    }

    /// Programs will not see `hidden`. What the user should know is added to `notes`.
    pub fn executor(
        &self,
        scratch: &Arc<Scratch>,
        mut hidden: Vec<PathBuf>,
        notes: &mut Vec<String>,
    ) -> Result<Executor, Failure> {
        let location = Cache::location();
        let usable = location
            .as_ref()
            .filter(|_| !self.no_cache)
            .map(|dir| Cache::create(dir).map(|()| dir));
        hidden.extend(location.clone());
        let (sandbox, launcher) = self.probe(scratch, &hidden)?;
        let size = match std::env::var(CACHE_SIZE_VARIABLE) {
            Ok(text) => parse_size(&text).ok_or_else(|| {
                Failure::refused(format!(
                    "{CACHE_SIZE_VARIABLE} is `{text}`; give a size with its unit, such as 500MiB"
                ))
            })?,
            Err(_) => 2 * GIB,
        };
        let cache = usable
            .map(|dir| Cache::new(dir?.clone(), size, sandbox.isolation(), &sandbox.notes))
            .transpose();
        let cache = cache.map_err(|error| notes.push(format!("the cache is off, since {error}; set XDG_CACHE_HOME to a folder that can be written"))).unwrap_or_default();
        Ok(Executor::new(sandbox, launcher, cache, rayon::current_num_threads()))
    }

    fn probe(
        &self,
        scratch: &Arc<Scratch>,
        hidden: &[PathBuf],
    ) -> Result<(Sandbox, Launcher), Failure> {
        let tiers: &[Isolation] = match self.isolation {
            Choice::Auto => &[Isolation::Namespaces, Isolation::Landlock],
            Choice::Namespaces => &[Isolation::Namespaces],
            Choice::Landlock => &[Isolation::Landlock],
            Choice::None => &[Isolation::None],
        };
        let mut causes = String::new();
        for &tier in tiers {
            match Sandbox::probe(tier, scratch, hidden) {
                Ok(found) => return Ok(found),
                Err(cause) => causes += &format!("{cause}\n"),
            }
        }
        Err(Failure::refused(match self.isolation {
            Choice::Auto => format!(
                "{causes}Nothing was graded. If you trust these programs with your files, pass `--isolation none`; `judge doctor` says more."
            ),
            _ => {
                format!("{causes}Nothing was graded. `judge doctor` says what this machine offers.")
            }
        }))
    }
}
