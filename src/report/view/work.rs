//! One submission to one problem, as an audience may see it.

use std::marker::PhantomData;

use super::audience::{Audience, Students, UNGRADED};
use super::case::CaseView;
use crate::model::{
    Adjustment, Counterexample, Excerpts, Note, ProblemResult, Role, SubmissionResult, Verdict,
};

#[derive(Clone, Copy)]
pub struct Work<'a, A = Students> {
    pub problem: &'a str,
    pub title: &'a str,
    pub name: &'a str,
    pub student: Option<&'a str>,
    pub role: Role,
    /// What one of its points adds to the student's total.
    pub scale: f64,
    pub verdict: Verdict,
    /// Why it was not run, or not graded.
    pub reason: Option<&'a str>,
    /// What the judge forgave in it, or had to choose.
    pub notes: &'a [Note],
    /// What the problem declares for one of its own examples, and how the example differs from that.
    pub declared: Option<&'a str>,
    pub surprise: Option<&'a str>,
    pub attempt: u32,
    pub raw_score: Option<f64>,
    pub adjustments: &'a [Adjustment],
    pub score: Option<f64>,
    pub max_score: f64,
    pub counterexample: Option<&'a Counterexample>,
    of: &'a ProblemResult,
    row: &'a SubmissionResult,
    excerpts: &'a Excerpts,
    audience: PhantomData<A>,
}

impl<'a, A: Audience> Work<'a, A> {
    pub(super) fn new(
        problem: &'a ProblemResult,
        row: &'a SubmissionResult,
        excerpts: &'a Excerpts,
    ) -> Self {
        // The row's reason is that of its first failed build, which may be a hidden case's.
        let is_shared = || {
            row.cases.iter().all(|case| case.verdict == row.verdict)
                && (row.builds.iter().all(|build| !build.hidden)
                    || problem.cases.iter().any(|case| !case.hidden))
        };
        Self {
            problem: &problem.id,
            title: &problem.title,
            name: &row.name,
            student: row.student.as_deref(),
            role: row.role,
            scale: match problem.weight {
                Some(weight) if problem.max_score > 0.0 => weight / problem.max_score,
                _ => 1.0,
            },
            verdict: row.verdict,
            reason: match row.verdict {
                _ if A::IS_STAFF => row.reason.as_deref(),
                Verdict::JudgeError => row.score.is_none().then_some(UNGRADED),
                _ => row.reason.as_deref().filter(|_| is_shared()),
            },
            notes: if A::IS_STAFF || row.role == Role::Submission { &row.notes } else { &[] },
            declared: row.declared.as_deref(),
            surprise: row.surprise.as_deref(),
            attempt: row.attempt(),
            raw_score: row.raw_score,
            adjustments: &row.adjustments,
            score: row.score,
            max_score: row.max_score,
            counterexample: row.counterexample.as_ref().filter(|found| found.verdict.is_failure()),
            of: problem,
            row,
            excerpts,
            audience: PhantomData,
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = CaseView<'a, A>> + use<'a, A> {
        let Self { of, row, excerpts, .. } = *self;
        let pairs = of.cases.iter().zip(&row.cases);
        pairs.map(move |(info, result)| CaseView::new(info, result, row, excerpts))
    }

    /// The case that best shows what is wrong: one with the submission's verdict, visible if possible.
    pub fn representative_case(&self) -> Option<CaseView<'a, A>> {
        let alike = self.cases().filter(|case| case.verdict == self.verdict);
        alike.min_by_key(|case| (case.extra_credit, case.is_hidden))
    }

    /// What the compiler said.
    pub fn logs(&self) -> Vec<&'a str> {
        let is_open = |hidden: bool| A::IS_STAFF || !hidden && self.role == Role::Submission;
        let builds = self.row.builds.iter().filter(|build| is_open(build.hidden));
        let mut logs: Vec<_> = builds.filter_map(|build| self.excerpts.text(build.log)).collect();
        logs.dedup();
        logs
    }

    /// The paths of the files that were handed in.
    pub fn source_paths(&self) -> Vec<&'a str> {
        self.row.sources.iter().map(|source| source.path.as_str()).collect()
    }

    /// The CPU time of its slowest case and the memory of its largest, among those that were run
    /// and may be seen.
    pub fn peak(&self) -> Option<(f64, u64)> {
        let measured = self.cases().filter_map(|case| case.measured());
        let figures = measured.map(|measured| (measured.cpu_ms, measured.memory_kib));
        figures.reduce(|most, case| (most.0.max(case.0), most.1.max(case.1)))
    }

    /// Whether it passes every case, and yet is wrong on a generated input.
    pub fn fails_only_generated_input(&self) -> bool {
        self.row.fails_only_generated_input()
    }

    pub fn fell_short(&self) -> bool {
        self.row.fell_short()
    }

    /// Whether one of the problem's errors already says why `case` of this work is ungraded.
    pub fn is_explained_by_errors(&self, case: &CaseView<A>) -> bool {
        case.verdict == Verdict::JudgeError && self.of.errors_explain(self.row, case.name)
    }
}
