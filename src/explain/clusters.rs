//! Finds submissions that fail in the same way, and cases whose expected output may be wrong.

use std::collections::BTreeMap;

use crate::language;
use crate::model::{
    CaseResult, Cause, Cluster, Digest, Excerpts, ProblemResult, Remark, SubmissionResult, Verdict,
    list,
};

fn failed(case: &CaseResult) -> bool {
    case.verdict.is_failure() && case.ran()
}

/// Hashes how a case failed. It is the same for two submissions that fail it alike.
pub fn signature(case: &CaseResult, language: Option<&str>, excerpts: &Excerpts) -> Digest {
    case.abridged.unwrap_or_else(|| match case.verdict {
        // The reason and the diff are included to cover a wrongly written file.
        Verdict::WrongAnswer => Digest::of(&(case.output_digest, &case.reason, case.diff)),
        Verdict::RuntimeError => {
            let stderr = excerpts.text(case.stderr).unwrap_or_default();
            let crash = language::read_crash(language.unwrap_or_default(), stderr);
            let kind = crash.map_or(case.reason.clone(), |crash| Some(crash.kind));
            Digest::of(&(case.output_digest, kind))
        }
        // The output is ignored, because how far a stopped program got is a matter of chance.
        _ => Digest::of(&()),
    })
}

/// Returns the groups of two or more submissions that fail in the same way, the largest first.
pub fn find(problem: &ProblemResult, excerpts: &Excerpts) -> Vec<Cluster> {
    let mut alike: BTreeMap<Vec<_>, Vec<String>> = BTreeMap::new();
    for row in problem.graded().filter(|row| row.verdict.is_failure()) {
        let signature = |case| signature(case, row.language.as_deref(), excerpts);
        let failures = row
            .cases
            .iter()
            .enumerate()
            .filter(|&(index, case)| failed(case) && !problem.cases[index].extra_credit);
        alike
            .entry(failures.map(|(index, case)| (index, case.verdict, signature(case))).collect())
            .or_default()
            .push(row.name.clone());
    }
    let shared =
        alike.into_iter().filter(|(failures, names)| !failures.is_empty() && names.len() > 1);
    let mut clusters: Vec<_> = shared
        .map(|(failures, submissions)| Cluster {
            submissions,
            cases: failures.iter().map(|&(index, ..)| problem.cases[index].name.clone()).collect(),
        })
        .collect();
    clusters.sort_by(|a, b| {
        b.submissions
            .len()
            .cmp(&a.submissions.len())
            .then_with(|| a.submissions.cmp(&b.submissions))
    });
    clusters
}

/// Returns a warning for each case on which the submissions that do best on the other cases all
/// give the same wrong answer. A common mistake gives no warning if equally good submissions avoid
/// it.
pub fn suspects(problem: &ProblemResult, excerpts: &Excerpts) -> Vec<Remark> {
    let counted: Vec<_> =
        (0..problem.cases.len()).filter(|&index| !problem.cases[index].extra_credit).collect();
    let misses = |row: &SubmissionResult| {
        counted.iter().filter(|&&index| row.cases[index].verdict.is_failure()).count()
    };
    let rows: Vec<_> = problem
        .graded()
        .filter(|row| row.ran() && row.score.is_some() && row.declared.is_none())
        .map(|row| (row, misses(row)))
        .collect();
    let warning = |&index: &usize| {
        let tried = rows.iter().filter(|(row, _)| row.cases[index].ran());
        let others: Vec<_> = tried
            .map(|&(row, misses)| (row, misses - usize::from(failed(&row.cases[index]))))
            .collect();
        let fewest = others
            .iter()
            .map(|&(_, misses)| misses)
            .min()
            .filter(|fewest| fewest * 2 < counted.len())?;
        let best: Vec<_> =
            others.iter().filter(|&&(_, misses)| misses == fewest).map(|&(row, _)| row).collect();
        let mut answers: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        let nobody_passes = others.iter().all(|(row, _)| failed(&row.cases[index]));
        // Where not even a reference passes, the case's own code may be what crashes.
        let is_untried = nobody_passes && problem.graded().count() == problem.submissions.len();
        let is_evidence = |verdict| {
            verdict == Verdict::WrongAnswer || is_untried && verdict == Verdict::RuntimeError
        };
        for row in best.iter().filter(|row| is_evidence(row.cases[index].verdict)) {
            answers
                .entry(signature(&row.cases[index], None, excerpts))
                .or_default()
                .push(&row.name);
        }
        let agreeing = answers.into_values().max_by_key(Vec::len)?;
        let enough = if nobody_passes {
            agreeing.len() >= 2 && agreeing.len() * 2 > best.len()
        } else {
            agreeing.len() >= 3 && agreeing.len() * 10 >= best.len() * 9
        };
        let (name, number, best) = (&problem.cases[index].name, agreeing.len(), best.len());
        let who = list(agreeing, 3);
        let text = format!(
            "suspect case {name}: {number} of the {best} otherwise best submissions ({who}) agree with each other against its expected output; check it"
        );
        enough.then(|| Remark::new(Cause::SuspectCase, text))
    };
    counted.iter().filter_map(warning).collect()
}
