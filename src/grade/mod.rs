//! Grading: preparing a problem, running submissions on its cases, and reaching verdicts.

mod assess;
mod attempt;
mod audit;
mod checker;
mod contestant;
mod digest;
mod outcome;
mod prepare;
mod reference;
mod schedule;
mod suite;
mod timing;
mod tools;
mod trial;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use assess::validate;
pub use contestant::Entrant;
pub use prepare::Prepared;
pub use trial::{Answer, Trials, unfit_for_trials};

use crate::exec::Executor;
pub use crate::exec::{Program, interrupted};
use crate::model::Excerpts;

/// Counts cases, for a progress bar.
pub trait Progress: Sync {
    fn expect(&self, cases: usize);
    fn advance(&self, cases: usize);
}

pub struct Grader<'a> {
    pub executor: &'a Executor,
    pub progress: &'a dyn Progress,
    /// Canonical folders that are never part of a submission, even if they lie inside one.
    without: &'a [PathBuf],
    excerpts: Mutex<Excerpts>,
}

impl<'a> Grader<'a> {
    pub fn new(executor: &'a Executor, progress: &'a dyn Progress, without: &'a [PathBuf]) -> Self {
        Self { executor, progress, without, excerpts: Mutex::default() }
    }

    fn excerpts(&self) -> MutexGuard<'_, Excerpts> {
        lock(&self.excerpts)
    }

    /// The texts and diffs that the results refer to.
    pub fn into_excerpts(self) -> Excerpts {
        std::mem::take(&mut self.excerpts())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
