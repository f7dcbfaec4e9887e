//! The state that all builds and runs share, and the launchers that start them.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::header::PrecompiledHeaders;
use super::{Cache, ExecError};
use crate::language::Toolchains;
use crate::model::{Digest, Ran};
use crate::sandbox::{self, Job, Launcher, Sandbox, SandboxError};

/// Each worker has a launcher for submissions and one for the problem's own programs, so that
/// neither has to change its view of the file system from run to run.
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
    pub(super) samples: Mutex<HashMap<Digest, Option<String>>>,
    pub(super) headers: PrecompiledHeaders,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Executor {
    /// `first` is the launcher that was used to test the sandbox. The others start when they are
    /// needed.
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
            headers: PrecompiledHeaders::default(),
        }
    }

    pub(super) fn launch(&self, lane: Lane, job: &Job) -> Result<Ran, ExecError> {
        log::debug!("running {}", job.spec.command_line());
        // A launcher may have died since its last run, through no fault of this one.
        match self.with_launcher(lane, |launcher| launcher.run(job)) {
            Err(SandboxError::Died) => Ok(self.with_launcher(lane, |launcher| launcher.run(job))?),
            other => Ok(other?),
        }
    }

    /// A launcher that has failed in any way is not used again.
    pub(super) fn with_launcher<T>(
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
