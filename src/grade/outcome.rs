//! The outcome of running one program on one case.
//!
//! An outcome is cached, so it holds the evidence and not the verdict, which depends on points too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::exec::ExecError;
use crate::language::Lack;
use crate::model::{
    Assessment, CaseInfo, CaseResult, Decision, Diff, Digest, Ending, Excerpts, Hint, KIB, Note,
    NoteKind, Test, Usage, Verdict, Worth, decide, millis,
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
    /// The errors that a failed command shows in its output or its report.
    pub caught_errors: String,
    pub transcript: String,
    /// Whether a busy machine could have changed the verdict.
    pub doubtful: bool,
}

/// An assessment, with what explains it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub assessment: Assessment,
    pub staff_message: Option<String>,
    /// Whether the program carried on after the sandbox had refused it something harmless.
    pub refused: bool,
    pub hint: Option<Hint>,
    pub diff: Option<Diff>,
    /// What the run forgave in the submission.
    pub note: Option<Note>,
    /// What became of each of a suite's tests, by name.
    pub tests: BTreeMap<String, TestState>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TestState {
    /// It is in the report, and shares the ending of the whole run.
    Reported(Assessment),
    /// It is in the report, and how the run ended afterwards is no fault of this test.
    ReportedBeforeFailure(Assessment),
    /// It was followed from its beginning, and has an ending of its own.
    Followed(Box<Ending>, Assessment),
    /// No run reported it. The suite's output may say why, unless it could tell of hidden tests.
    Unreported { shows_output: bool, remark: Option<String> },
    /// It was left out, for this reason.
    NotRun(String),
}

fn is_full(found: &Assessment) -> bool {
    matches!(found, Assessment::Right { credit: None, .. })
}

impl TestState {
    fn has_passed(&self) -> bool {
        match self {
            Self::Reported(found) | Self::ReportedBeforeFailure(found) => is_full(found),
            Self::Followed(ending, found) => ending.is_as_required() && is_full(found),
            Self::Unreported { .. } | Self::NotRun(_) => false,
        }
    }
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

impl From<Lack<'_>> for NotRun {
    fn from(lack: Lack) -> Self {
        match lack {
            Lack::Class(name) => Self::new(
                Verdict::CompileError,
                format!(
                    "it has no class {name} where the tests look for it; Java's own does not count"
                ),
            ),
            Lack::Function(name) => Self::new(
                Verdict::CompileError,
                format!("it does not define {name}; the C library's does not count"),
            ),
            Lack::PerhapsHelper(name) => Self::judge_error(format!(
                "it does not define {name}, as the reference does, so the C library's would be tested; \
                 declare it in the driver if students are to write it, or else make the reference's `static`"
            )),
            Lack::PerhapsAskedFor(name) => Self::judge_error(format!(
                "it does not define {name}, which the driver declares, so the C library's would be tested; \
                 define it, or name a `reference` to show whether it is a part of the task"
            )),
            Lack::PerhapsFunction(name) => Self::judge_error(format!(
                "it does not define {name}, as the reference does, so the standard library's would be tested; \
                 grade it by hand, or write `std::{name}` in the driver if the library's is meant"
            )),
        }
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

    /// Notes how the output was read to reach these findings.
    pub fn read_as(self, text: &str) -> Self {
        Self { note: Some(Note::new(NoteKind::ReadAs, text)), ..self }
    }
}

impl Outcome {
    /// The decision on the whole run, or on one of its tests.
    pub fn decide(&self, test: Option<&Test>, worth: Worth) -> Decision {
        let ending = &self.ending;
        match self.state_of(test) {
            None => decide(ending, &self.findings.assessment, worth),
            Some(TestState::Reported(assessment)) => decide(ending, assessment, worth),
            Some(TestState::ReportedBeforeFailure(assessment)) => {
                decide(&Ending { usage: Usage::NOTHING, ..ending.clone() }, assessment, worth)
            }
            Some(TestState::Followed(ending, assessment)) => decide(ending, assessment, worth),
            Some(TestState::Unreported { remark, .. }) => {
                let mut assessment = self.findings.assessment.clone();
                if assessment.is_right() {
                    assessment = Assessment::Crashed("the suite did not report this test".into());
                }
                let mut decision = decide(ending, &assessment, worth);
                if let Some((reason, remark)) = decision.reason.as_mut().zip(remark.as_ref()) {
                    *reason += &format!("; {remark}");
                }
                decision
            }
            Some(TestState::NotRun(reason)) => {
                let (verdict, reason) = (Verdict::Skipped, Some(reason.clone()));
                Decision { verdict, reason, share: None, by_ending: false }
            }
        }
    }

    fn state_of(&self, test: Option<&Test>) -> Option<&TestState> {
        self.findings.tests.get(&test?.name)
    }

    /// Whether the run, and each of its tests, earns all that it can.
    pub fn is_flawless(&self) -> bool {
        self.ending.is_as_required()
            && is_full(&self.findings.assessment)
            && self.findings.tests.values().all(TestState::has_passed)
    }

    /// Whether it is flawless, and which of its tests pass.
    pub fn passes(&self) -> (bool, Vec<&str>) {
        let passed = self.findings.tests.iter().filter(|(_, state)| state.has_passed());
        (self.is_flawless(), passed.map(|(name, _)| name.as_str()).collect())
    }

    /// All that it says about the exceptions of the program, and about a failed step.
    pub fn errors(&self) -> String {
        let mut errors = format!("{}\n{}", self.stderr, self.caught_errors);
        for state in self.findings.tests.values() {
            if let TestState::Reported(found) | TestState::Followed(_, found) = state
                && let Assessment::Wrong(message) | Assessment::Crashed(message) = found
            {
                errors.extend([message, "\n"]);
            }
        }
        errors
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
        let state = self.state_of(test);
        let ending = match state {
            Some(TestState::NotRun(_)) => return CaseResult::unrun(case, verdict, reason),
            Some(TestState::Followed(ending, _)) => ending,
            _ => &self.ending,
        };
        let usage = &ending.usage;
        let mut result = CaseResult {
            credit: share,
            cpu_ms: millis(usage.cpu),
            wall_ms: millis(usage.wall),
            memory_kib: usage.memory / KIB,
            // A suite's output holds timings, so a test's own reason is hashed instead.
            output_digest: Some(test.map_or(self.output_digest, |_| Digest::of(&reason))),
            ..CaseResult::unrun(case, verdict, reason)
        };
        if !by_ending || self.findings.refused {
            result.staff_message.clone_from(&self.findings.staff_message);
            result.refused = self.findings.refused;
        }
        if by_ending {
            result.crash = ending.crash();
        } else {
            result.hint.clone_from(&self.findings.hint);
            result.diff = self.findings.diff.as_ref().map(|diff| excerpts.keep_diff(diff));
        }
        // A test that was reported has its own message, and the suite's output is about all of them.
        if matches!(state, None | Some(TestState::Unreported { shows_output: true, .. })) {
            [result.output, result.stderr, result.transcript] =
                [&self.output, &self.stderr, &self.transcript].map(|text| excerpts.keep_text(text));
        }
        result
    }
}
