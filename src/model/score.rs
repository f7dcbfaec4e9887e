//! Computes submissions' verdicts and scores, and students' totals, from the verdicts of cases.
//!
//! Every figure is worked out from unrounded ones, and rounded once, when it is stored. Scoring
//! never reads a value that it writes, so scoring again changes nothing.

use std::collections::{BTreeMap, HashMap};

use super::{
    Adjustment, Lateness, ProblemResult, Results, ScoringPlan, SubmissionResult, Verdict,
    round_score,
};

/// A student's unrounded points over all problems.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    pub points: Option<f64>,
    pub most: f64,
}

/// Fills in every verdict of a submission, score and total in `results`, and returns the totals.
pub fn score(results: &mut Results) -> BTreeMap<String, Total> {
    let mut totals: BTreeMap<String, Total> = BTreeMap::new();
    for problem in &mut results.problems {
        problem.submissions.append(&mut problem.other_attempts);
        let (most, scores) = score_problem(problem);
        let scores = choose_attempts(problem, scores);
        let scale = match problem.weight {
            Some(weight) if most > 0.0 => weight / most,
            _ => 1.0,
        };
        for (submission, score) in problem.submissions.iter().zip(scores) {
            let Some(student) = &submission.student else { continue };
            let total =
                totals.entry(student.clone()).or_insert(Total { points: Some(0.0), most: 0.0 });
            total.points = total.points.zip(score).map(|(sum, score)| sum + score * scale);
            total.most += most * scale;
        }
    }
    for student in &mut results.students {
        let total = totals.get(&student.id);
        student.total = total.and_then(|total| total.points).map(round_score);
        student.max_total = total.map_or(0.0, |total| round_score(total.most));
    }
    totals
}

/// Scores one problem. Returns its maximum and each submission's score, unrounded.
pub fn score_problem(problem: &mut ProblemResult) -> (f64, Vec<Option<f64>>) {
    let plan = ScoringPlan::new(&problem.groups, &problem.cases);
    problem.max_score = round_score(plan.max_score());
    for (index, case) in problem.cases.iter_mut().enumerate() {
        case.extra_credit = plan.is_extra(index);
    }
    let (most, delays) = (plan.max_score(), lateness(problem));
    let scores = problem.submissions.iter_mut().zip(delays).map(|(row, lateness)| {
        let grant = row.student.as_ref().and_then(|student| problem.grants.get(student));
        let manual = grant.map_or(&[][..], |grant| &grant.manual);
        let earned = score_submission(&plan, row);
        let by_hand = grant.and_then(|grant| grant.score.as_ref());
        let given = by_hand.map(|(amount, _)| amount.of(most));
        let adjust = |raw| problem.policy.adjust((raw, most), lateness, manual);
        let (score, steps) = given.or(earned).map(adjust).unzip();
        let first = given.zip(by_hand).map(|(given, (_, why))| Adjustment {
            kind: "manual".into(),
            points: round_score(given - earned.unwrap_or(0.0)),
            comment: format!("scored by hand: {why}"),
        });
        row.adjustments = first.into_iter().chain(steps.unwrap_or_default()).collect();
        row.score = score.map(round_score);
        score
    });
    (most, scores.collect())
}

/// Returns how late each of a problem's `submissions` is.
pub fn lateness(problem: &ProblemResult) -> Vec<Lateness> {
    let mut last: HashMap<_, u32> = HashMap::new();
    for row in problem.submissions.iter().chain(&problem.other_attempts) {
        let attempt = last.entry(&row.student).or_default();
        *attempt = row.attempt().max(*attempt);
    }
    let of = |row: &SubmissionResult| {
        let Some(mut arrival) = row.arrival.clone() else { return Lateness::OnTime };
        let grant = row.student.as_ref().and_then(|student| problem.grants.get(student));
        if row.attempt() == last[&row.student] {
            arrival.time = grant.and_then(|grant| grant.submitted).or(arrival.time);
        }
        problem.policy.lateness(&arrival, grant.and_then(|grant| grant.extension))
    };
    problem.submissions.iter().map(of).collect()
}

/// Keeps each student's best attempt at the position of their first row, and moves the others to
/// `other_attempts`. Returns the scores of the rows that are left.
fn choose_attempts(problem: &mut ProblemResult, scores: Vec<Option<f64>>) -> Vec<Option<f64>> {
    // An ungraded attempt ranks highest, since it may be the best. In a tie, the later one wins.
    let rank = |(row, score): &(SubmissionResult, Option<f64>)| {
        (score.map_or(i64::MAX, |score| (score * 1e6).round() as i64), row.attempt())
    };
    let (mut places, mut kept) = (HashMap::new(), Vec::new());
    for mut candidate in std::mem::take(&mut problem.submissions).into_iter().zip(scores) {
        let place = match &candidate.0.student {
            Some(student) if candidate.0.arrival.is_some() => {
                *places.entry(student.clone()).or_insert(kept.len())
            }
            _ => kept.len(),
        };
        let Some(best) = kept.get_mut(place) else {
            kept.push(candidate);
            continue;
        };
        if rank(&candidate) > rank(best) {
            std::mem::swap(best, &mut candidate);
        }
        problem.other_attempts.push(candidate.0);
    }
    problem.other_attempts.sort_by_cached_key(|row| (row.student.clone(), row.attempt()));
    let (rows, scores) = kept.into_iter().unzip();
    problem.submissions = rows;
    scores
}

/// Scores the cases of one submission, and returns its raw score.
fn score_submission(plan: &ScoringPlan, submission: &mut SubmissionResult) -> Option<f64> {
    let verdicts: Vec<_> = submission.cases.iter().map(|case| case.verdict).collect();
    submission.verdict = overall(plan, &verdicts);
    let graded = !matches!(submission.verdict, Verdict::JudgeError | Verdict::Skipped);
    let marks: Vec<_> = submission
        .cases
        .iter()
        .map(|case| {
            (case.verdict, case.credit.unwrap_or(f64::from(case.verdict == Verdict::Accepted)))
        })
        .collect();
    let earned = plan.earn(&marks);
    // Cases keep more decimals than scores do, so that they still add up.
    let round_to_millionths = |points: f64| (points * 1e6).round() / 1e6;
    for (index, case) in submission.cases.iter_mut().enumerate() {
        case.max_score = round_to_millionths(plan.worth(index));
        case.score =
            (case.verdict != Verdict::JudgeError).then(|| round_to_millionths(earned[index]));
    }
    let raw = graded.then(|| earned.iter().sum::<f64>());
    submission.max_score = round_score(plan.max_score());
    submission.raw_score = raw.map(round_score);
    raw
}

fn overall(plan: &ScoringPlan, verdicts: &[Verdict]) -> Verdict {
    if verdicts.contains(&Verdict::JudgeError) {
        return Verdict::JudgeError;
    }
    if verdicts.iter().all(|&verdict| verdict == Verdict::Skipped) {
        return Verdict::Skipped;
    }
    let failure = verdicts
        .iter()
        .enumerate()
        .find(|&(case, verdict)| verdict.is_failure() && !plan.is_extra(case));
    match failure {
        Some((_, &verdict)) => verdict,
        // Where every case is extra credit, a program that never ran is still not accepted.
        None if verdicts
            .iter()
            .all(|verdict| matches!(verdict, Verdict::CompileError | Verdict::Missing)) =>
        {
            verdicts[0]
        }
        None => Verdict::Accepted,
    }
}
