//! What came of one program on one case. It is cached, so it holds nothing that depends on points.

use serde::{Deserialize, Serialize};

use crate::model::{
    CaseInfo, CaseResult, Diff, Digest, Excerpts, Hint, KIB, Usage, Verdict, millis,
};

/// How much of an input or an output is kept for reports.
pub const EXCERPT: usize = 2048;

/// A score that a checker gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Credit {
    /// Out of the case's own points.
    Points(f64),
    /// From 0 to 1.
    Share(f64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub credit: Option<Credit>,
    pub reason: Option<String>,
    pub staff_message: Option<String>,
    pub hint: Option<Hint>,
    pub diff: Option<Diff>,
    /// The usage and the digest of the output, if it ran.
    pub ran: Option<(Usage, Digest)>,
    pub output: String,
    pub stderr: String,
    pub transcript: String,
    /// For a test suite: each test that it reported, and why it failed if it did.
    pub tests: Vec<(String, Option<String>)>,
    /// Whether a busy machine could have decided it.
    pub doubtful: bool,
}

impl Outcome {
    pub fn new(verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            verdict,
            credit: None,
            reason,
            staff_message: None,
            hint: None,
            diff: None,
            ran: None,
            output: String::new(),
            stderr: String::new(),
            transcript: String::new(),
            tests: Vec::new(),
            doubtful: false,
        }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Accepted, None)
    }

    pub fn wrong(reason: impl Into<String>) -> Self {
        Self::new(Verdict::WrongAnswer, Some(reason.into()))
    }

    pub fn judge_error(reason: impl ToString) -> Self {
        Self::new(Verdict::JudgeError, Some(reason.to_string()))
    }

    /// In a package, less than full credit still counts as accepted.
    pub fn to_result(
        &self,
        case: &CaseInfo,
        in_package: bool,
        excerpts: &mut Excerpts,
    ) -> CaseResult {
        let mut result = CaseResult::unrun(case, self.verdict, self.reason.clone());
        result.credit = match self.credit {
            Some(Credit::Points(points))
                if (in_package || case.points > 0.0) && points > case.points * (1.0 + 1e-9) =>
            {
                result.verdict = Verdict::JudgeError;
                let remedy = match in_package {
                    true => "put it in a group whose `range` or `max_score` allows that",
                    false => "raise its `points`, or have the checker give a share",
                };
                result.reason = Some(format!(
                    "the checker gave {points} points, but the case is worth {}; {remedy}",
                    case.points
                ));
                None
            }
            Some(Credit::Points(points)) => Some(points / case.points),
            Some(Credit::Share(share)) => Some(share),
            None => None,
        }
        .filter(|&share| share < 1.0 - 1e-9);
        if let Some(share) = result.credit.filter(|_| !in_package) {
            result.verdict = Verdict::WrongAnswer;
            result.reason.get_or_insert_with(|| {
                format!(
                    "the checker gave {}% of the points",
                    crate::model::round_score(share * 100.0)
                )
            });
        }
        if let Some((usage, digest)) = &self.ran {
            (result.cpu_ms, result.wall_ms, result.memory_kib) =
                (millis(usage.cpu), millis(usage.wall), usage.memory / KIB);
            result.output_digest = Some(*digest);
        }
        result.staff_message.clone_from(&self.staff_message);
        result.hint.clone_from(&self.hint);
        result.diff = self.diff.as_ref().map(|diff| excerpts.keep_diff(diff));
        [result.output, result.stderr, result.transcript] =
            [&self.output, &self.stderr, &self.transcript].map(|text| excerpts.keep_text(text));
        result
    }
}
