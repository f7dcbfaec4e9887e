//! What a problem declares about its example submissions, and whether the results match that.

use super::{CaseResult, ProblemResult, SubmissionResult, Verdict, list};

#[derive(Clone, Debug)]
pub enum Expectation {
    Verdict(Verdict),
    /// The label of an ICPC package's submission, and the rules that it stands for.
    Label(String, Vec<Rule>),
}

/// The four verdicts that ICPC packages tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    Ac,
    Wa,
    Tle,
    Rte,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Ac, Self::Wa, Self::Tle, Self::Rte];

    fn admits(self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Accepted => self == Self::Ac,
            Verdict::WrongAnswer => self == Self::Wa,
            Verdict::TimeLimit => self == Self::Tle,
            Verdict::RuntimeError | Verdict::MemoryLimit => self == Self::Rte,
            // The format leaves open which of the two this is, and judges differ.
            Verdict::OutputLimit => matches!(self, Self::Wa | Self::Rte),
            _ => false,
        }
    }
}

/// Whether a submission's running time is a lower or an upper bound for the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Lower,
    Upper,
}

/// A requirement on some of a submission's cases.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The names of the cases; `None` for all of them.
    pub cases: Option<Vec<String>>,
    /// Every case must have a verdict among these.
    pub permitted: Vec<Class>,
    /// At least one case must have a verdict among these.
    pub required: Vec<Class>,
    /// The total points of the cases must be in this range.
    pub score: Option<(f64, f64)>,
    /// Whether the cases must earn some of the points, but not all.
    pub partial: bool,
    /// Text that the checker must print on at least one case.
    pub message: Option<String>,
    pub bound: Option<Bound>,
}

impl Rule {
    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|names| names.iter().any(|name| name == case))
    }

    fn violation(&self, results: &[CaseResult]) -> Option<String> {
        let cases: Vec<_> = results
            .iter()
            .filter(|case| self.covers(&case.name) && case.verdict != Verdict::Skipped)
            .collect();
        if cases.is_empty() {
            return None;
        }
        let among = |classes: &[Class], case: &CaseResult| {
            classes.iter().any(|class| class.admits(case.verdict))
        };
        if let Some(case) = cases.iter().find(|case| !among(&self.permitted, case)) {
            return Some(format!("{} on {} is not permitted", case.verdict, case.name));
        }
        if !cases.iter().any(|case| among(&self.required, case)) {
            let wanted = self.required.iter().map(|class| format!("{class:?}").to_uppercase());
            return Some(format!("no case has one of the required verdicts ({})", list(wanted, 4)));
        }
        let score: f64 = cases.iter().map(|case| case.score.unwrap_or(0.0)).sum();
        let most: f64 =
            results.iter().filter(|case| self.covers(&case.name)).map(|case| case.max_score).sum();
        const EPSILON: f64 = 1e-4;
        if let Some((low, high)) =
            self.score.filter(|(low, high)| score < low - EPSILON || score > high + EPSILON)
        {
            return Some(format!("it scores {score}, which is not from {low} to {high}"));
        }
        if self.partial && !(EPSILON..most - EPSILON).contains(&score) {
            return Some(format!("it scores {score} of {most}, which is not a partial score"));
        }
        let said = |text: &str| {
            cases
                .iter()
                .any(|case| case.staff_message.as_deref().is_some_and(|said| said.contains(text)))
        };
        self.message
            .as_ref()
            .filter(|text| !said(text))
            .map(|text| format!("the checker never says {text:?}"))
    }
}

impl Expectation {
    pub fn label(&self) -> &str {
        match self {
            Self::Verdict(verdict) => verdict.name(),
            Self::Label(label, _) => label,
        }
    }

    pub fn rules(&self) -> &[Rule] {
        match self {
            Self::Verdict(_) => &[],
            Self::Label(_, rules) => rules,
        }
    }

    /// Says how a scored submission differs from what was declared, if it does.
    fn violation(&self, submission: &SubmissionResult) -> Option<String> {
        match self {
            Self::Verdict(verdict) => {
                (submission.verdict != *verdict).then(|| format!("it got {}", submission.verdict))
            }
            Self::Label(_, rules) => {
                rules.iter().find_map(|rule| rule.violation(&submission.cases))
            }
        }
    }

    /// Records in the scored `problem` whether the submission called `name` meets this expectation.
    pub fn record(&self, name: &str, problem: &mut ProblemResult) {
        for submission in
            problem.submissions.iter_mut().filter(|submission| submission.name == name)
        {
            submission.declared = Some(self.label().to_owned());
            if submission.score.is_some() {
                submission.surprise = self.violation(submission);
            }
        }
    }
}
