//! The outcome of running one program on one case.
//!
//! An outcome is cached, so it holds the evidence and not the verdict, which depends on points too.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::exec::ExecError;
use crate::model::{
    Assessment, CaseInfo, CaseResult, Decision, Diff, Digest, Ending, Excerpts, Hint, KIB, Note,
    Test, Verdict, Worth, decide, millis,
};

/// This many bytes of an input or an output are kept for reports.
pub const EXCERPT: usize = 2048;

/// The outcome of a case, or the reason why it was not run.
pub type Attempt = Result<Outcome, NotRun>;

/// Why a case was not run, and the verdict that it gets for that.
#[derive(Clone, Debug)]
pub struct NotRun {
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub findings: Findings,
    pub output_digest: Digest,
    pub output: String,
    pub stderr: String,
    pub transcript: String,
    /// Whether a busy machine could have changed the verdict.
    pub doubtful: bool,
}

/// An assessment, with what explains it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub assessment: Assessment,
    pub staff_message: Option<String>,
    pub hint: Option<Hint>,
    pub diff: Option<Diff>,
    /// What the run forgave in the submission.
    pub note: Option<Note>,
    /// The tests that a suite reported, by name.
    pub tests: BTreeMap<String, TestStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TestStatus {
    Passed,
    Failed(String),
    Skipped,
}

impl NotRun {
    pub fn new(verdict: Verdict, reason: impl ToString) -> Self {
        Self { verdict, reason: reason.to_string() }
    }

    pub fn judge_error(reason: impl ToString) -> Self {
        Self::new(Verdict::JudgeError, reason)
    }

    pub fn to_result(&self, case: &CaseInfo) -> CaseResult {
        CaseResult::unrun(case, self.verdict, Some(self.reason.clone()))
    }

    /// Returns a copy with only the first line of the reason. Each case repeats that line.
    pub fn briefly(&self) -> Self {
        Self::new(self.verdict, self.reason.lines().next().unwrap_or_default())
    }
}

impl From<ExecError> for NotRun {
    fn from(error: ExecError) -> Self {
        Self::judge_error(error)
    }
}

impl From<Assessment> for Findings {
    fn from(assessment: Assessment) -> Self {
        Self { assessment, ..Self::default() }
    }
}

impl Findings {
    pub fn right() -> Self {
        Assessment::RIGHT.into()
    }

    pub fn wrong(reason: impl Into<String>) -> Self {
        Assessment::Wrong(reason.into()).into()
    }

    /// The assessment of one of the run's tests, if the run got as far as reporting it.
    fn of_test(&self, test: &Test) -> Option<Assessment> {
        Some(match self.tests.get(&test.name)? {
            TestStatus::Passed => Assessment::RIGHT,
            TestStatus::Failed(message) => Assessment::Wrong(message.clone()),
            TestStatus::Skipped => Assessment::Wrong("the test was skipped".into()),
        })
    }
}

impl Outcome {
    /// The decision on the whole run, or on one of its tests.
    pub fn decide(&self, test: Option<&Test>, worth: Worth) -> Decision {
        let whole = &self.findings.assessment;
        let unreported = || Assessment::Crashed("the suite did not get as far as this test".into());
        let assessment = match test.filter(|_| whole.is_right()) {
            Some(test) => Cow::Owned(self.findings.of_test(test).unwrap_or_else(unreported)),
            None => Cow::Borrowed(whole),
        };
        decide(&self.ending, &assessment, worth)
    }

    /// The verdict of the whole run, apart from any points.
    pub fn verdict(&self) -> Verdict {
        self.decide(None, Worth::UNSCORED).verdict
    }

    pub fn to_result(
        &self,
        test: Option<&Test>,
        case: &CaseInfo,
        worth: Worth,
        excerpts: &mut Excerpts,
    ) -> CaseResult {
        let Decision { verdict, reason, share, by_ending } = self.decide(test, worth);
        let usage = &self.ending.usage;
        let mut result = CaseResult {
            credit: share,
            cpu_ms: millis(usage.cpu),
            wall_ms: millis(usage.wall),
            memory_kib: usage.memory / KIB,
            // A suite's output holds timings, so a test's own reason is hashed instead.
            output_digest: Some(test.map_or(self.output_digest, |_| Digest::of(&reason))),
            ..CaseResult::unrun(case, verdict, reason)
        };
        if by_ending {
            result.crash = self.ending.crash();
        } else {
            result.staff_message.clone_from(&self.findings.staff_message);
            result.hint.clone_from(&self.findings.hint);
            result.diff = self.findings.diff.as_ref().map(|diff| excerpts.keep_diff(diff));
        }
        // A test that was reported has its own message, and the suite's output is about all of them.
        if test.is_none_or(|test| !self.findings.tests.contains_key(&test.name)) {
            [result.output, result.stderr, result.transcript] =
                [&self.output, &self.stderr, &self.transcript].map(|text| excerpts.keep_text(text));
        }
        result
    }
}
