//! Building programs and running them, with a cache for both. Whatever runs goes through here.

mod build;
mod build_cache;
mod cache;
mod converse;
mod header;
mod outcome_cache;
mod program;

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cache::Cache;
pub use converse::Conversation;
pub use outcome_cache::OutcomeCache;
pub use program::{Program, ToolchainEnv};

use crate::language::{MissingProgram, Toolchains};
use crate::model::{Digest, Ran, RunSpec};
pub use crate::sandbox::interrupted;
use crate::sandbox::{self, Job, Launcher, Sandbox, SandboxError};

/// A failure of the judge or of the machine. It never counts against a submission.
#[derive(Debug, thiserror::Error)]
pub enum ExecError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Missing(#[from] MissingProgram),
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

/// Each worker has a launcher for submissions and one for the problem's own programs, so that
/// neither has to change its view from run to run.
#[derive(Clone, Copy)]
pub enum Lane {
    Submission,
    Tool,
}

pub struct Executor {
    launchers: Vec<[Mutex<Option<Launcher>>; 2]>,
    pub sandbox: Sandbox,
    pub toolchains: Toolchains,
    pub cache: Option<Cache>,
    /// For each sample program that was tried, why it did not build.
    samples: Mutex<HashMap<Digest, Option<String>>>,
    headers: Mutex<header::Headers>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Executor {
    /// `first` is the launcher that proved the sandbox. The others start when they are needed.
    pub fn new(sandbox: Sandbox, first: Launcher, cache: Option<Cache>, workers: usize) -> Self {
        let launchers: Vec<[Mutex<Option<Launcher>>; 2]> =
            (0..workers.max(1)).map(|_| Default::default()).collect();
        *lock(&launchers[0][0]) = Some(first);
        Self {
            launchers,
            sandbox,
            toolchains: Toolchains::new(sandbox::is_system),
            cache,
            samples: Mutex::default(),
            headers: Mutex::default(),
        }
    }

    /// Runs `spec`, with `program` at its place.
    pub fn run(&self, lane: Lane, program: &Program, spec: &RunSpec) -> Result<Ran, ExecError> {
        self.launch(lane, &Job::new(spec, Some(program.dir(self)?)))
    }

    fn launch(&self, lane: Lane, job: &Job) -> Result<Ran, ExecError> {
        log::debug!("running {}", job.spec.command_line());
        // A launcher may have died since its last run, through no fault of this one.
        match self.with_launcher(lane, |launcher| launcher.run(job)) {
            Err(SandboxError::Died) => Ok(self.with_launcher(lane, |launcher| launcher.run(job))?),
            other => Ok(other?),
        }
    }

    /// A launcher that has failed in any way is not used again.
    fn with_launcher<T>(
        &self,
        lane: Lane,
        work: impl FnOnce(&mut Launcher) -> Result<T, SandboxError>,
    ) -> Result<T, SandboxError> {
        if sandbox::interrupted() {
            return Err(SandboxError::Interrupted);
        }
        let worker = rayon::current_thread_index().unwrap_or(0) % self.launchers.len();
        let mut slot = lock(&self.launchers[worker][lane as usize]);
        let mut launcher = slot.take().map_or_else(|| self.sandbox.launcher(), Ok)?;
        let result = work(&mut launcher)?;
        *slot = Some(launcher);
        Ok(result)
    }
}

impl Drop for Executor {
    /// Lets the launchers all exit at once, before each is waited for.
    fn drop(&mut self) {
        for slot in self.launchers.iter().flatten() {
            lock(slot).iter().for_each(Launcher::dismiss);
        }
    }
}
