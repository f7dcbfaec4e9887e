//! Time limits that are derived from how long right solutions take.

use std::sync::Arc;
use std::time::Duration;

use super::grader::Grader;
use super::prepared::Prepared;
use super::schedule::grade;
use crate::model::{Bound, Case, Package, Problem, Settings, SubmissionResult, Verdict};

/// `time = "auto"` allows at least this many times the reference's slowest case.
const ALLOWANCE: f64 = 5.0;

/// The first of 1, 2, 5, 10, 20, 50… seconds that is at least `seconds`. Steps this coarse keep the
/// limit the same from run to run, and from one machine to the next.
fn round_up_to_step(seconds: f64) -> Duration {
    let steps = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    Duration::from_secs(
        steps.into_iter().find(|&step| step as f64 >= seconds).unwrap_or(u32::MAX.into()),
    )
}

/// The factor by which this row's language scales time limits.
pub fn time_factor(problem: &Problem, row: &SubmissionResult) -> f64 {
    problem
        .settings
        .languages
        .iter()
        .find(|language| Some(&language.name) == row.language.as_ref())
        .map_or(1.0, |language| language.time_factor)
}

/// Tells whether a case's limit is still to be derived. One that was taken from stored results is not.
pub fn awaits_time_limit(case: &Case) -> bool {
    case.settings.auto_time && case.settings.limits.time == Settings::AUTO_CEILING
}

pub fn derive_time_limits(grader: &Grader, prepared: &mut Prepared) {
    let cases = &prepared.problem.cases;
    if !cases.iter().any(awaits_time_limit) {
        return;
    }
    let limits = match &prepared.problem.package {
        Some(package) => {
            from_examples(grader, prepared, package).map(|limit| vec![limit; cases.len()])
        }
        None => from_reference(prepared),
    };
    match limits {
        Ok(limits) => {
            for (case, limit) in prepared.problem.cases.iter_mut().zip(limits) {
                if awaits_time_limit(case) {
                    Arc::make_mut(&mut case.settings).limits.time = limit;
                }
            }
            prepared.describe(grader);
        }
        Err(cause) => {
            let faults = cases.iter().map(|case| awaits_time_limit(case).then(|| cause.clone()));
            prepared.add_run_faults(faults.collect());
        }
    }
}

fn from_examples(
    grader: &Grader,
    prepared: &Prepared,
    package: &Package,
) -> Result<Duration, String> {
    let lower = |name: &str| {
        prepared
            .problem
            .expect
            .get(name)
            .into_iter()
            .flat_map(|expected| expected.rules())
            .filter(|rule| rule.bound == Some(Bound::Lower))
            .collect::<Vec<_>>()
    };
    let work: Vec<_> = package
        .examples
        .iter()
        .filter(|example| !lower(&example.name).is_empty())
        .map(|example| (prepared, example))
        .collect();
    let rows = grade(grader, &work);
    let times = rows.iter().flat_map(|row| {
        let rules = lower(&row.name);
        let counted = row.cases.iter().filter(move |case| {
            case.ran()
                && case.verdict != Verdict::TimeLimit
                && rules.iter().any(|rule| rule.covers(&case.name))
        });
        counted.map(|case| (case.cpu_ms / 1000.0, case.verdict == Verdict::Accepted))
    });
    let (slowest, any_accepted) = times.fold((0.0, false), |(slowest, any), (time, accepted)| {
        (time.max(slowest), any || accepted)
    });
    if !any_accepted {
        let mut cases = rows.iter().flat_map(|row| &row.cases);
        if let Some(case) = cases.find(|case| case.verdict == Verdict::JudgeError) {
            let (name, reason) = (&case.name, case.reason.as_deref().unwrap_or_default());
            return Err(format!("no time limit can be derived, since on {name} {reason}"));
        }
        return Err("no time limit can be derived, as no accepted submission of the package runs here; install its language, or put the limit, in seconds, in a file called .timelimit".into());
    }
    Ok(package.resolution
        * (slowest * package.multiplier / package.resolution.as_secs_f64()).ceil().max(1.0) as u32)
}

/// Derives limits from the reference's times. Cases with the same languages and wrapper share one
/// limit, so cases under a memory checker get their own.
fn from_reference(prepared: &Prepared) -> Result<Vec<Duration>, String> {
    let (problem, unknown) =
        (&prepared.problem, "no time limit can be derived, as the reference did not run");
    let row = prepared.result.submissions.first().filter(|row| row.ran()).ok_or(unknown)?;
    let mut kinds: Vec<(&Settings, f64)> = Vec::new();
    let mut kind_of = Vec::new();
    for (case, scored) in problem.cases.iter().zip(&prepared.scored) {
        let alike = |(other, _): &(&Settings, f64)| {
            other.wrapper == case.settings.wrapper
                && Arc::ptr_eq(&other.languages, &case.settings.languages)
        };
        let kind = kinds.iter().position(alike).unwrap_or_else(|| {
            kinds.push((&case.settings, 0.0));
            kinds.len() - 1
        });
        let passed =
            row.cases[scored.clone()].iter().filter(|result| result.verdict == Verdict::Accepted);
        for result in passed.filter(|_| case.settings.auto_time) {
            kinds[kind].1 = kinds[kind].1.max(result.cpu_ms / 1000.0 / time_factor(problem, row));
        }
        kind_of.push(kind);
    }
    Ok(kind_of.into_iter().map(|kind| round_up_to_step(kinds[kind].1 * ALLOWANCE)).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn limits_come_in_coarse_steps() {
        assert_eq!(
            [0.0, 1.0, 1.01, 2.5, 11.0, 150.0]
                .map(|seconds| super::round_up_to_step(seconds).as_secs()),
            [1, 1, 2, 5, 20, 200]
        );
    }
}
