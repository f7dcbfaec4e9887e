//! The positive control of a problem that has no reference: its own source must compile.

use super::blank::build_blank;
use super::grader::Grader;
use super::prepared::Prepared;
use crate::language::error_in_supplied;
use crate::model::{CaseResult, ProblemResult, SubmissionResult, Verdict};

const REASON: &str = "the problem's own source does not compile";

/// Leaves work ungraded if it failed to build because of a mistake in the problem's `files`. That is
/// so if a blank program gets the same error there. The rows must not have been scored yet.
pub fn blame_driver(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    let supplied = &prepared.problem.handin.supplied;
    if prepared.reference.is_some() || supplied.is_empty() {
        return;
    }
    let log_of = |row: &SubmissionResult| {
        let excerpts = grader.excerpts();
        row.builds.iter().filter_map(|build| excerpts.text(build.log)).collect::<String>()
    };
    let is_unbuilt = |case: &CaseResult| case.verdict == Verdict::CompileError;
    let error_of = |row: &SubmissionResult| {
        let (language, log) = (row.language.clone()?, log_of(row));
        Some((error_in_supplied(&language, &log, supplied)?.to_owned(), language))
    };
    let unbuilt = result.submissions.iter().filter(|row| row.cases.iter().any(is_unbuilt));
    let suspects: Vec<_> = unbuilt.filter_map(error_of).collect();
    if suspects.is_empty() {
        return;
    }
    let blank_log = log_of(&build_blank(grader, prepared, result).row);
    let Some((error, language)) = suspects.into_iter().find(|(error, _)| blank_log.contains(error))
    else {
        return;
    };
    for row in &mut result.submissions {
        if row.language.as_ref() == Some(&language) && row.cases.iter().any(is_unbuilt) {
            row.reason = Some(REASON.into());
            for case in row.cases.iter_mut().filter(|case| is_unbuilt(case)) {
                (case.verdict, case.reason) = (Verdict::JudgeError, Some(REASON.into()));
            }
        }
    }
    result
        .remarks
        .error(format!("{REASON}; mend it, and name a `reference` to test it with: {error}"));
}
