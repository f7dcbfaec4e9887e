//! What all the steps of grading share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::shared_folders::SharedFolders;
use crate::exec::{Executor, OutcomeCache};
use crate::language::Reading;
use crate::model::{Digest, Excerpts, Problem, Submission};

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
    pub(super) shared_folders: Mutex<SharedFolders>,
    excerpts: Mutex<Excerpts>,
    /// The submissions that were not graded by the usual reading.
    readings: Mutex<HashMap<SubmissionKey, Reading>>,
}

impl<'a> Grader<'a> {
    pub fn new(
        executor: Executor,
        progress: &'a dyn Progress,
        excluded_paths: Vec<PathBuf>,
    ) -> Self {
        Self {
            executor,
            progress,
            excluded_paths,
            shared_folders: Mutex::default(),
            excerpts: Mutex::default(),
            readings: Mutex::default(),
        }
    }

    /// The reading by which a submission was graded, and by which it is built from then on.
    pub(super) fn reading_of(&self, problem: &Problem, submission: &Submission) -> Reading {
        lock(&self.readings).get(&key_of(problem, submission)).copied().unwrap_or_default()
    }

    pub(super) fn record_reading(
        &self,
        problem: &Problem,
        submission: &Submission,
        reading: Reading,
    ) {
        lock(&self.readings).insert(key_of(problem, submission), reading);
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

/// The problem's id, and the submission's name and path. A student's attempts differ in the path.
type SubmissionKey = (String, String, Option<PathBuf>);

fn key_of(problem: &Problem, submission: &Submission) -> SubmissionKey {
    (problem.id.clone(), submission.name.clone(), submission.path.clone().ok())
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
