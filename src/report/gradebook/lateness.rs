//! Names the students whose late penalty is in doubt, as when their time is not known.

use std::path::Path;

use super::ids::remark_on;
use crate::model::{Cause, Lateness, ProblemResult, Remark, Results, SubmissionResult, lateness};

/// `file` is the adjustments file, where the instructor can supply the times.
pub fn lateness_warnings(results: &Results, file: &Path) -> Vec<Remark> {
    let mut warnings = Vec::new();
    for problem in &results.problems {
        let (policy, delays) = (&problem.policy, lateness(problem));
        let mut warn = |cause, what: &str, test: fn(Lateness) -> bool, remedy: &str| {
            let rows = problem.submissions.iter().zip(&delays);
            let rows = rows.filter(|(row, own)| test(**own) && row.raw_score != Some(0.0));
            let names: Vec<_> = rows.filter_map(|(row, _)| row.student.clone()).collect();
            let remark = remark_on(cause, &format!("{}: {what}", problem.id), &names, remedy);
            warnings.extend(remark.map(|own| own.about(names)));
        };
        let remedy = match policy.due {
            Some(_) => format!("give the times under `submitted` in {}", file.display()),
            None => "[policy] sets no `due`, so set one".into(),
        };
        if let Some(penalty) = policy.penalty {
            if penalty.per_minutes.is_some() || policy.grace_minutes > 0 {
                let grace = if policy.grace_minutes > 0 { " and without grace" } else { "" };
                let what = format!("marked LATE with no time, so charged once{grace}");
                warn(Cause::TimeInDoubt, &what, |own| own == Lateness::Marked, &remedy);
            }
            let what = "marked LATE with no time, and taken to be within the extension";
            warn(Cause::TimeInDoubt, what, |own| own == Lateness::Extended, &remedy);
        } else {
            warn(
                Cause::LateWithoutPenalty,
                "late, at no cost since [policy] sets no `penalty`",
                |own| matches!(own, Lateness::Marked | Lateness::Minutes(_)),
                "set one, unless lateness is free or the platform charges it",
            );
        }
        if policy.penalty.is_some() || policy.due.is_some() {
            let what = "not known to be late or on time, so not charged";
            warn(Cause::TimeInDoubt, what, |own| own == Lateness::Unknown, &remedy);
            let names = excused_again(problem);
            let what = format!(
                "{}: `submitted` puts the last of several attempts before its upload",
                problem.id
            );
            let remedy = format!(
                "if that time was meant for an earlier attempt, take it out of {}",
                file.display()
            );
            warnings.extend(
                remark_on(Cause::TimeInDoubt, &what, &names, &remedy).map(|own| own.about(names)),
            );
        }
    }
    warnings
}

/// The students who may have uploaded again after staff had given them a time.
fn excused_again(problem: &ProblemResult) -> Vec<String> {
    let excused = |row: &SubmissionResult| {
        let (student, uploaded) = (row.student.as_ref()?, row.arrival.as_ref()?.time?);
        let given = problem.grants.get(student)?.submitted?;
        let is_later = |other: &SubmissionResult| {
            other.student == row.student && other.attempt() > row.attempt()
        };
        (row.attempt() > 1 && given < uploaded && !problem.other_attempts.iter().any(is_later))
            .then(|| student.clone())
    };
    problem.submissions.iter().filter_map(excused).collect()
}
