//! Setting up what runs programs: the workers, the sandbox and the cache.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::failure::Failure;
use crate::exec::{Cache, Executor};
use crate::model::{GIB, Isolation, parse_size};
use crate::sandbox::{self, Launcher, Sandbox, Scratch};

const CACHE_SIZE_VARIABLE: &str = "JUDGE_CACHE_SIZE";

#[derive(Clone, Copy)]
pub struct EngineOptions {
    /// The default is the number of CPUs.
    pub jobs: Option<usize>,
    /// The default is the strongest tier that works here, but never `none`.
    pub isolation: Option<Isolation>,
    pub use_cache: bool,
}

impl EngineOptions {
    /// Starts the workers, and makes the temporary folder.
    pub(super) fn begin(&self) -> Result<Arc<Scratch>, Failure> {
        sandbox::catch_interrupts()?;
        let cpus = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.unwrap_or_else(cpus);
        // The stacks are large, since a worker that waits for its own cases grades other
        // submissions meanwhile, on the same stack.
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(32 << 20).build_global();
        Ok(Arc::new(Scratch::new().map_err(Failure::ungraded)?))
    }

    /// Programs will not see `hidden`. What the user should know is added to `notes`.
    pub(super) fn executor(
        &self,
        scratch: &Arc<Scratch>,
        mut hidden: Vec<PathBuf>,
        notes: &mut Vec<String>,
    ) -> Result<Executor, Failure> {
        let location = Cache::location();
        let wanted = location.as_ref().filter(|_| self.use_cache);
        let usable = wanted.map(|dir| Cache::create(dir).map(|()| dir));
        hidden.extend(location.clone());
        let (sandbox, launcher) = self.probe(scratch, &hidden)?;
        let size = cache_size()?;
        let cache =
            usable.map(|dir| Cache::new(dir?.clone(), size, sandbox.isolation(), &sandbox.notes));
        let cache = cache.transpose().unwrap_or_else(|error| {
            notes.push(format!(
                "the cache is off, since {error}; set XDG_CACHE_HOME to a folder that can be written"
            ));
            None
        });
        let jobs = rayon::current_num_threads();
        log::debug!(
            "running up to {jobs} programs at once, with {} isolation",
            sandbox.isolation()
        );
        match wanted.filter(|_| cache.is_some()) {
            Some(dir) => log::debug!("the cache is in {}", dir.display()),
            None => log::debug!("the cache is off"),
        }
        Ok(Executor::new(sandbox, launcher, cache, jobs))
    }

    fn probe(
        &self,
        scratch: &Arc<Scratch>,
        hidden: &[PathBuf],
    ) -> Result<(Sandbox, Launcher), Failure> {
        let (tiers, remedy) = match &self.isolation {
            Some(tier) => {
                (std::slice::from_ref(tier), "`judge doctor` says what this machine offers.")
            }
            None => (
                &[Isolation::Namespaces, Isolation::Landlock][..],
                "If you trust these programs with your files, pass `--isolation none`; `judge doctor` says more.",
            ),
        };
        let mut causes = String::new();
        for &tier in tiers {
            match Sandbox::probe(tier, scratch, hidden) {
                Ok(found) => return Ok(found),
                Err(cause) => {
                    log::debug!("{cause}");
                    causes += &format!("{cause}\n");
                }
            }
        }
        Err(Failure::refused(format!("{causes}Nothing was graded. {remedy}")))
    }
}

fn cache_size() -> Result<u64, Failure> {
    let Ok(text) = std::env::var(CACHE_SIZE_VARIABLE) else { return Ok(2 * GIB) };
    parse_size(&text).ok_or_else(|| {
        Failure::refused(format!(
            "{CACHE_SIZE_VARIABLE} is `{text}`; give a size with its unit, such as 500MiB"
        ))
    })
}
