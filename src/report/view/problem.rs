//! One problem, as an audience may see it.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::audience::{Audience, Students};
use super::work::Work;
use crate::model::{
    Cause, Cluster, ConcernKind, Excerpts, ProblemResult, Remark, Role, Similar, list,
};

#[derive(Clone, Copy)]
pub struct ProblemView<'a, A = Students> {
    pub id: &'a str,
    pub title: &'a str,
    pub case_count: usize,
    pub clusters: &'a [Cluster],
    pub similar: &'a [Similar],
    problem: &'a ProblemResult,
    excerpts: &'a Excerpts,
    audience: PhantomData<A>,
}

#[derive(Clone, Copy)]
pub struct CaseLimits {
    pub time_ms: f64,
    pub is_derived: bool,
    pub memory_kib: u64,
}

impl<'a, A: Audience> ProblemView<'a, A> {
    pub(super) fn new(problem: &'a ProblemResult, excerpts: &'a Excerpts) -> Self {
        Self {
            id: &problem.id,
            title: &problem.title,
            case_count: problem.cases.len(),
            clusters: &problem.clusters,
            similar: &problem.similar,
            problem,
            excerpts,
            audience: PhantomData,
        }
    }

    /// The limits of each case that this audience may see.
    pub fn limits(self) -> Vec<CaseLimits> {
        let open = self.problem.cases.iter().filter(|case| A::IS_STAFF || !case.hidden);
        open.map(|case| CaseLimits {
            time_ms: case.time_limit_ms,
            is_derived: case.time_limit_derived,
            memory_kib: case.memory_limit_kib,
        })
        .collect()
    }

    /// Every row, the reference's included.
    pub fn works(self) -> impl ExactSizeIterator<Item = Work<'a, A>> + Clone {
        self.problem.submissions.iter().map(move |row| Work::new(self.problem, row, self.excerpts))
    }

    /// Every row but the reference's.
    pub fn graded(self) -> impl Iterator<Item = Work<'a, A>> {
        self.works().filter(|work| work.role == Role::Submission)
    }

    /// The attempts that were graded, but do not count.
    pub fn other_attempts(self) -> impl Iterator<Item = Work<'a, A>> {
        let rows = self.problem.other_attempts.iter();
        rows.map(move |row| Work::new(self.problem, row, self.excerpts))
    }

    pub fn errors(self) -> Vec<Cow<'a, str>> {
        self.problem.remarks.errors.iter().map(|error| Self::remark_text(error, true)).collect()
    }

    /// The warnings that this audience may see. With `has_list`, those that are in "Before you
    /// publish" are left out.
    pub fn warnings(self, has_list: bool) -> Vec<Cow<'a, str>> {
        let is_shown = |warning: &&Remark| match &warning.cause {
            cause if A::IS_STAFF => !has_list || ConcernKind::of_warning(cause).is_none(),
            Cause::FaultyCases { .. } | Cause::Reference | Cause::NotCompared | Cause::Other => {
                true
            }
            // The rest speak of other students, or say how to get points without a right program.
            _ => false,
        };
        let shown = self.problem.remarks.warnings.iter().filter(is_shown);
        shown.map(|warning| Self::remark_text(warning, false)).collect()
    }

    /// Returns a remark's text. An error may quote the reference or a hidden answer, so students
    /// are told only which part of the problem is at fault.
    fn remark_text(remark: &'a Remark, is_error: bool) -> Cow<'a, str> {
        const FAULT: &str = "the problem is at fault; `judge check` says how";
        match &remark.cause {
            _ if A::IS_STAFF => remark.text.as_str().into(),
            Cause::FaultyCases { cases } => {
                let noun = if cases.len() > 1 { "cases" } else { "case" };
                format!("{noun} {}: {FAULT}", list(cases, 5)).into()
            }
            Cause::Reference => "the reference cannot be run; `judge check` says why".into(),
            _ if is_error => FAULT.into(),
            _ => remark.text.as_str().into(),
        }
    }
}
