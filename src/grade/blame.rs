//! The step after the reference's verdicts: where it fails, the problem is at fault.

use super::build::BuiltSubmission;
use super::grader::Grader;
use super::prepared::Prepared;
use crate::model::{Cause, Remark, SubmissionResult, Verdict};

/// Turns each failure in the reference's `row` into a fault of the problem, and adds the row.
pub fn blame_problem(
    grader: &Grader,
    prepared: &mut Prepared,
    reference: &BuiltSubmission,
    mut row: SubmissionResult,
) {
    if let Some(reason) = &row.reason {
        let excerpts = grader.excerpts();
        let log = row.builds.iter().find_map(|build| excerpts.text(build.log));
        let log = log.map(|log| format!("\n{}", log.trim_end())).unwrap_or_default();
        let text = format!("the reference {} cannot be run: {reason}{log}", row.name);
        prepared.result.remarks.errors.insert(0, Remark::new(Cause::Reference, text));
    }
    let mut faults = Vec::new();
    for (result, scored) in row.cases.iter_mut().zip(prepared.problem.scored_cases()) {
        let reason = result.reason.as_deref().unwrap_or_default();
        let cause = match result.verdict {
            Verdict::Accepted | Verdict::Skipped => continue,
            Verdict::WrongAnswer if scored.test.is_some() => {
                format!("the reference fails this test: {reason}")
            }
            Verdict::WrongAnswer => format!(
                "the reference disagrees with the expected answer: {reason}; correct whichever is wrong (if the answer is the reference's own, it differs from run to run)"
            ),
            Verdict::JudgeError => reason.to_owned(),
            _ => format!("the reference {reason}"),
        };
        if prepared.program_for(reference, scored.case).is_ok() {
            faults.push((result.name.to_string(), cause));
        }
        result.verdict = Verdict::JudgeError;
    }
    prepared.add_faults(faults);
    prepared.result.submissions.push(row);
}
