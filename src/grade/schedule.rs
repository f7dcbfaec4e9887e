//! Runs submissions on cases, so that all workers stay busy and no result depends on the
//! scheduling.
//!
//! First everything runs in parallel, each submission's cases in their declared order. Then, with
//! the machine otherwise quiet, each submission that has a doubtful timing is walked through once
//! more: the doubtful runs are repeated, and whatever is to be skipped follows from the final verdicts.

use rayon::prelude::*;

use super::build::BuiltSubmission;
use super::grader::Grader;
use super::grading::Grading;
use super::prepared::Prepared;
use crate::model::{Submission, SubmissionResult};

/// Grades each submission on its problem. The rows are in the same order, and not yet scored.
pub fn grade<'a>(
    grader: &'a Grader,
    work: &[(&'a Prepared, &'a Submission)],
) -> Vec<SubmissionResult> {
    grader.progress.expect(work.iter().map(|(prepared, _)| prepared.problem.cases.len()).sum());
    grader.executor.expect_builds(work.len());
    let first_pass: Vec<_> = work
        .par_iter()
        .with_max_len(1)
        .map(|&(prepared, submission)| {
            let (built, hand_in) = prepared.builder(grader).read_and_build(submission);
            // A package's labels apply to every case, so its examples run on all of them.
            let thorough = submission.example
                && prepared.problem.package.is_some()
                && prepared.problem.stop_after_timeouts.is_none();
            let mut grading = Grading::new(grader, prepared, built, thorough, false);
            grading.run_in_parallel();
            if grading.choose_reading(submission, hand_in, false).is_err() {
                return Err((Box::new(grading), Some(submission)));
            }
            grading.conclude(false).ok_or_else(|| (Box::new(grading), None))
        })
        .collect();
    let finish = |(mut grading, unchosen): (Box<Grading<'a>>, Option<&'a Submission>)| {
        if let Some(submission) = unchosen {
            let hand_in = grading.builder().read(submission).ok();
            let chosen = grading.choose_reading(submission, hand_in, true);
            assert!(chosen.is_ok(), "alone, no timing stays in doubt");
        }
        grading.conclude_alone()
    };
    first_pass.into_iter().map(|row| row.unwrap_or_else(finish)).collect()
}

/// Grades one built program on every case, even those that cannot change its score. With
/// `skip_cache`, the cache is not used.
pub fn grade_thoroughly(
    grader: &Grader,
    prepared: &Prepared,
    built: BuiltSubmission,
    skip_cache: bool,
) -> SubmissionResult {
    grader.progress.expect(prepared.problem.cases.len());
    let mut grading = Grading::new(grader, prepared, built, true, skip_cache);
    grading.run_in_parallel();
    grading.conclude_alone()
}
