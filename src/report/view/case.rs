//! The result of one case, as an audience may see it.

use std::marker::PhantomData;

use super::audience::{Audience, Students, UNGRADED};
use crate::language::read_crash;
use crate::model::{CaseInfo, CaseResult, Digest, Excerpts, SubmissionResult, Verdict};
use crate::report::details::{Detail, Heading};

const ABRIDGED: &str = "The program printed so much that only its output on other cases was kept.";

#[derive(Clone, Copy)]
pub struct CaseView<'a, A = Students> {
    pub name: &'a str,
    pub is_hidden: bool,
    pub extra_credit: bool,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: f64,
    pub ran: bool,
    /// The case's details. For students, this is `None` if the case is hidden.
    open: Option<CaseData<'a>>,
    audience: PhantomData<A>,
}

#[derive(Clone, Copy)]
struct CaseData<'a> {
    info: &'a CaseInfo,
    result: &'a CaseResult,
    row: &'a SubmissionResult,
    excerpts: &'a Excerpts,
}

pub struct Measured {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
}

impl<'a, A: Audience> CaseView<'a, A> {
    pub(super) fn new(
        info: &'a CaseInfo,
        result: &'a CaseResult,
        row: &'a SubmissionResult,
        excerpts: &'a Excerpts,
    ) -> Self {
        let is_hidden = info.hidden || result.hidden;
        Self {
            name: &info.name,
            is_hidden,
            extra_credit: info.extra_credit,
            verdict: result.verdict,
            score: result.score,
            max_score: result.max_score,
            ran: result.ran(),
            open: (A::IS_STAFF || !is_hidden).then_some(CaseData { info, result, row, excerpts }),
            audience: PhantomData,
        }
    }

    pub fn measured(&self) -> Option<Measured> {
        let &CaseResult { cpu_ms, wall_ms, memory_kib, .. } = self.open?.result;
        self.ran.then_some(Measured { cpu_ms, wall_ms, memory_kib })
    }

    pub fn reason(&self) -> Option<&'a str> {
        let reason = self.open?.result.reason.as_deref();
        if self.verdict == Verdict::JudgeError && !A::IS_STAFF { Some(UNGRADED) } else { reason }
    }

    /// The run, if this audience may see what it printed.
    fn explained(&self) -> Option<CaseData<'a>> {
        self.open.filter(|_| A::IS_STAFF || self.verdict.is_failure() && self.ran)
    }

    /// The digests of what it printed to standard output and to standard error.
    pub fn printed(&self) -> [Option<Digest>; 2] {
        self.explained()
            .map_or([None; 2], |CaseData { result, .. }| [result.output_digest, result.stderr])
    }

    /// The file and the line in the student's own code at which it crashed.
    pub fn crash_place(&self) -> Option<(String, u32)> {
        let CaseData { result, row, excerpts, .. } = self.explained()?;
        let stderr =
            excerpts.text(result.stderr).filter(|_| self.verdict == Verdict::RuntimeError)?;
        read_crash(row.language.as_deref()?, stderr)?.place
    }

    /// Returns all the details of this result, in the order in which every report shows them.
    pub fn details(&self) -> Vec<Detail<'a>> {
        let reason = self.reason().map(Detail::Reason);
        let Some(CaseData { info, result, excerpts, .. }) = self.explained() else {
            return Vec::from_iter(reason);
        };
        let block = |heading, key| excerpts.text(key).map(|text| Detail::Block(heading, text));
        let diff = excerpts.diff(result.diff);
        let transcript = block(Heading::Transcript, result.transcript);
        let staff_message = result.staff_message.as_deref().filter(|_| A::IS_STAFF);
        let is_plainly_wrong = self.verdict == Verdict::WrongAnswer
            && diff.is_none()
            && transcript.is_none()
            && result.output.is_some();
        let details = [
            reason,
            staff_message.map(|message| Detail::Remark("checker", message)),
            result.hint.as_ref().map(|hint| Detail::Remark("hint", &hint.text)),
            info.feedback.as_deref().map(|feedback| Detail::Remark("feedback", feedback)),
            info.invocation.as_deref().map(|invocation| Detail::Block(Heading::Run, invocation)),
            // An interactor's input holds the secret that the program is to find.
            block(Heading::Input, info.input).filter(|_| A::IS_STAFF || transcript.is_none()),
            diff.map(Detail::Diff),
            block(Heading::Expected, info.expected).filter(|_| is_plainly_wrong),
            block(Heading::Output, result.output).filter(|_| diff.is_none()),
            transcript,
            block(Heading::Stderr, result.stderr),
            result.abridged.map(|_| Detail::Remark("left out", ABRIDGED)),
        ];
        details.into_iter().flatten().collect()
    }
}
