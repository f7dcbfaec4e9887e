//! What all the steps of grading share.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exec::{Executor, OutcomeCache};
use crate::model::{Digest, Excerpts};

/// Counts cases, for a progress bar.
pub trait Progress: Sync {
    fn expect(&self, cases: usize);
    fn advance(&self, cases: usize);
}

pub struct Grader<'a> {
    pub executor: Executor,
    pub progress: &'a dyn Progress,
    /// Canonical folders that are never part of a submission, even if they lie inside one.
    pub(super) excluded_paths: Vec<PathBuf>,
    excerpts: Mutex<Excerpts>,
}

impl<'a> Grader<'a> {
    pub fn new(
        executor: Executor,
        progress: &'a dyn Progress,
        excluded_paths: Vec<PathBuf>,
    ) -> Self {
        Self { executor, progress, excluded_paths, excerpts: Mutex::default() }
    }

    /// The texts and diffs that the results refer to.
    pub fn excerpts(&self) -> MutexGuard<'_, Excerpts> {
        lock(&self.excerpts)
    }

    /// The cached runs of the program with this key. With `skip_cache`, nothing is read or kept.
    pub(super) fn cached_runs(&self, program: Digest, skip_cache: bool) -> OutcomeCache<'_> {
        OutcomeCache::open(self.executor.cache.as_ref().filter(|_| !skip_cache), program)
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
