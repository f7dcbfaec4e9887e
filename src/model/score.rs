//! From the verdicts of cases to those of submissions, their scores, and students' totals.
//!
//! Every figure is worked out from unrounded ones, and rounded once, when it is stored.

use std::collections::BTreeMap;

use super::{ProblemResult, Results, Rubric, SubmissionResult, Verdict, round_score};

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
        let (most, scores) = score_problem(problem);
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
    let rubric = Rubric::new(&problem.groups, &problem.cases);
    problem.max_score = round_score(rubric.max_score());
    for (index, case) in problem.cases.iter_mut().enumerate() {
        case.extra_credit = rubric.is_extra(index);
    }
    let scores = problem
        .submissions
        .iter_mut()
        .map(|submission| score_submission(&rubric, submission))
        .collect();
    (rubric.max_score(), scores)
}

fn score_submission(rubric: &Rubric, submission: &mut SubmissionResult) -> Option<f64> {
    let verdicts: Vec<_> = submission.cases.iter().map(|case| case.verdict).collect();
    submission.verdict = overall(rubric, &verdicts);
    let graded = !matches!(submission.verdict, Verdict::JudgeError | Verdict::Skipped);
    let marks: Vec<_> = submission
        .cases
        .iter()
        .map(|case| {
            (case.verdict, case.credit.unwrap_or(f64::from(case.verdict == Verdict::Accepted)))
        })
        .collect();
    let earned = rubric.earn(&marks);
    // Cases keep more decimals than scores do, so that they still add up.
    let fine = |points: f64| (points * 1e6).round() / 1e6;
    for (index, case) in submission.cases.iter_mut().enumerate() {
        case.max_score = fine(rubric.worth(index));
        case.score = (case.verdict != Verdict::JudgeError).then(|| fine(earned[index]));
    }
    let raw = graded.then(|| earned.iter().sum::<f64>());
    submission.max_score = round_score(rubric.max_score());
    submission.raw_score = raw.map(round_score);
    submission.score = submission.raw_score;
    raw
}

fn overall(rubric: &Rubric, verdicts: &[Verdict]) -> Verdict {
    if verdicts.contains(&Verdict::JudgeError) {
        return Verdict::JudgeError;
    }
    if verdicts.iter().all(|&verdict| verdict == Verdict::Skipped) {
        return Verdict::Skipped;
    }
    let failure = verdicts
        .iter()
        .enumerate()
        .find(|&(case, verdict)| verdict.is_failure() && !rubric.is_extra(case));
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
