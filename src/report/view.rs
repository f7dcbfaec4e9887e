//! What a student may see of the results. Feedback pages, JUnit and Gradescope are made from this alone.
//!
//! It holds one student's work, and of a hidden case only the name, the verdict and the points. It
//! lists what may be shown, so a field that is added to the results stays secret until it is added here.

use std::collections::HashMap;

use super::failure::{self, Detail};
use crate::model::{
    Adjustment, CaseInfo, CaseResult, Counterexample, Excerpts, ProblemResult, Results, Student,
    SubmissionResult, Verdict,
};

/// Stands for the cause of a judge error, which may quote the reference or a hidden answer.
pub const UNGRADED: &str =
    "this could not be graded, which is not the submission's fault; the course staff can see why";

pub struct StudentView<'a> {
    pub student: &'a Student,
    pub works: Vec<Work<'a>>,
}

/// One submission to one problem.
pub struct Work<'a> {
    pub problem: &'a str,
    pub title: &'a str,
    pub name: &'a str,
    /// What one of its points adds to the student's total.
    pub scale: f64,
    pub verdict: Verdict,
    /// Why it was not run, or not graded.
    pub reason: Option<&'a str>,
    pub raw_score: Option<f64>,
    pub adjustments: &'a [Adjustment],
    pub score: Option<f64>,
    pub max_score: f64,
    /// What the compiler said.
    pub logs: Vec<&'a str>,
    pub counterexample: Option<&'a Counterexample>,
    infos: &'a [CaseInfo],
    results: &'a [CaseResult],
    excerpts: &'a Excerpts,
}

pub struct CaseView<'a> {
    pub name: &'a str,
    pub extra_credit: bool,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: f64,
    /// `None` for a hidden case.
    open: Option<(&'a CaseInfo, &'a CaseResult, &'a Excerpts)>,
}

pub struct Measured {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
}

/// A view for each student, in the order of the results.
pub fn students(results: &Results) -> Vec<StudentView<'_>> {
    let mut works: HashMap<_, Vec<_>> = HashMap::new();
    for problem in &results.problems {
        for row in problem.graded() {
            let work = Work::new(problem, row, &results.excerpts);
            works.entry(row.student.as_deref()).or_default().push(work);
        }
    }
    let students = results.students.iter();
    students
        .map(|student| StudentView {
            student,
            works: works.remove(&Some(student.id.as_str())).unwrap_or_default(),
        })
        .collect()
}

impl<'a> Work<'a> {
    pub fn new(
        problem: &'a ProblemResult,
        row: &'a SubmissionResult,
        excerpts: &'a Excerpts,
    ) -> Self {
        let shown = row.builds.iter().filter(|build| !build.hidden);
        let mut logs: Vec<_> = shown.filter_map(|build| excerpts.text(build.log)).collect();
        logs.dedup();
        // The row's reason is that of its first failed build, which may be a hidden case's.
        let is_shared = row.cases.iter().all(|case| case.verdict == row.verdict)
            && (row.builds.iter().all(|build| !build.hidden)
                || problem.cases.iter().any(|case| !case.hidden));
        Self {
            problem: &problem.id,
            title: &problem.title,
            name: &row.name,
            scale: match problem.weight {
                Some(weight) if problem.max_score > 0.0 => weight / problem.max_score,
                _ => 1.0,
            },
            verdict: row.verdict,
            reason: match row.verdict {
                Verdict::JudgeError => Some(UNGRADED),
                _ => row.reason.as_deref().filter(|_| is_shared),
            },
            raw_score: row.raw_score,
            adjustments: &row.adjustments,
            score: row.score,
            max_score: row.max_score,
            logs,
            counterexample: row.counterexample.as_ref().filter(|found| found.verdict.is_failure()),
            infos: &problem.cases,
            results: &row.cases,
            excerpts,
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = CaseView<'a>> + use<'a> {
        let excerpts = self.excerpts;
        self.infos.iter().zip(self.results).map(move |(info, result)| CaseView {
            name: &info.name,
            extra_credit: info.extra_credit,
            verdict: result.verdict,
            score: result.score,
            max_score: result.max_score,
            open: (!info.hidden && !result.hidden).then_some((info, result, excerpts)),
        })
    }
}

impl<'a> CaseView<'a> {
    pub fn is_hidden(&self) -> bool {
        self.open.is_none()
    }

    pub fn measured(&self) -> Option<Measured> {
        let (_, result, _) = self.open.filter(|(_, result, _)| result.ran())?;
        let &CaseResult { cpu_ms, wall_ms, memory_kib, .. } = result;
        Some(Measured { cpu_ms, wall_ms, memory_kib })
    }

    pub fn reason(&self) -> Option<&'a str> {
        let (_, result, _) = self.open?;
        if self.verdict == Verdict::JudgeError { Some(UNGRADED) } else { result.reason.as_deref() }
    }

    /// All that there is to say of it, starting with the reason.
    pub fn parts(&self) -> Vec<Detail<'a>> {
        match self.open {
            Some((info, result, excerpts)) if self.verdict.is_failure() && result.ran() => {
                failure::parts(info, result, excerpts, false)
            }
            _ => self.reason().map(|reason| Detail::Remark("", reason)).into_iter().collect(),
        }
    }
}
