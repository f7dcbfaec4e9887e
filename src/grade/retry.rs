//! Decides when a run is repeated alone, because a busy machine could have changed its verdict.

use super::outcome::{Attempt, Outcome};
use crate::model::Verdict;

pub fn is_doubtful(attempt: &Attempt) -> bool {
    attempt.as_ref().is_ok_and(|outcome| outcome.doubtful)
}

/// Whether the first of two runs counts. Noise only ever adds time, so a run that finished within
/// the limit counts even if the repeat timed out.
pub fn first_run_counts(first: &Attempt, repeat: &Attempt) -> bool {
    let was_in_time = |outcome: &Outcome| {
        let usage = outcome.ending.usage;
        !usage.stopped && !usage.timed_out()
    };
    first.as_ref().is_ok_and(was_in_time)
        && repeat.as_ref().is_ok_and(|outcome| outcome.verdict() == Verdict::TimeLimit)
}
