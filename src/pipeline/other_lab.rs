//! Keeps one lab's adjustments from counting in another.

use std::collections::HashSet;
use std::path::PathBuf;

use super::failure::Failure;
use super::gradebook::GradebookOptions;
use crate::model::{Cause, ProblemResult, Results};
use crate::report::{ReportsFolder, adjustments_in};

/// Two labs may each have a problem `q1`, and so the same folder for their reports.
pub fn refuse_other_adjustments(
    results: &Results,
    folder: &ReportsFolder,
    options: &GradebookOptions,
) -> Result<(), Failure> {
    let remembered = folder.remembered_adjustments(folder.dir());
    let path = remembered.map_or_else(|| adjustments_in(folder.dir()), PathBuf::from);
    let is_implied = options.adjustments.is_none() && path.exists();
    let Some(earlier) = is_implied.then(|| folder.results().ok()).flatten().flatten() else {
        return Ok(());
    };
    let work = |problem: &ProblemResult| -> HashSet<_> {
        let rows = problem.submissions.iter().filter(|row| row.student.is_some());
        let digests = rows.flat_map(|row| &row.sources).map(|source| source.digest);
        digests.filter(|digest| problem.starter.iter().all(|own| own.digest != *digest)).collect()
    };
    let is_other = |before: &ProblemResult| {
        // A regrade of some students has already given these results the new digest.
        let is_mixed = before.remarks.warnings.iter().any(|own| own.cause == Cause::ProblemChanged);
        let is_same = |now: &ProblemResult| {
            now.digest == before.digest && !is_mixed
                || 2 * work(now).intersection(&work(before)).count() >= work(before).len().max(1)
        };
        !results.problems.iter().any(is_same)
    };
    let was_for_class =
        earlier.problems.iter().any(|own| work(own).len() > usize::from(own.grants.is_empty()));
    // Where only some students were graded again, only their own work can show it.
    let has_other_work = |before: &ProblemResult, now: &ProblemResult| {
        let digests = |problem: &ProblemResult, student: &String| -> HashSet<_> {
            let rows =
                problem.submissions.iter().filter(|row| row.student.as_ref() == Some(student));
            rows.flat_map(|row| &row.sources).map(|source| source.digest).collect()
        };
        let is_new = |student| {
            let (old, new) = (digests(before, student), digests(now, student));
            !old.is_empty() && !new.is_empty() && old.is_disjoint(&new)
        };
        now.remarks.warnings.iter().any(|own| own.cause == Cause::ProblemChanged)
            && before.grants.keys().any(is_new)
    };
    let would_adjust_other = |before: &ProblemResult| {
        !before.grants.is_empty()
            && !work(before).is_empty()
            && results
                .problems
                .iter()
                .any(|now| now.id == before.id && (is_other(before) || has_other_work(before, now)))
    };
    match was_for_class && earlier.problems.iter().all(is_other)
        || earlier.problems.iter().any(would_adjust_other)
    {
        true => Err(Failure::refused(format!(
            "{} was written for other work on another problem; choose another folder with --out, \
             or name that file with --adjustments if it is to count here too",
            path.display()
        ))),
        false => Ok(()),
    }
}
