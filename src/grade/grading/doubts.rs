//! Other builds of a submission that are never graded, but that can leave it ungraded by passing more.

use super::Grading;
use crate::language;
use crate::model::{SubmissionResult, Verdict};

impl Grading<'_> {
    /// Says so if `row` has failures that only this machine's compiler brings out. They come from a
    /// mistake, but from one that its author could not see.
    pub(super) fn doubt_about_compiler(&self, row: &SubmissionResult) -> Option<String> {
        let may_doubt =
            !self.prepared.problem.handin.strict && row.passed_cases().count() < row.cases.len();
        let submission = self.submission.filter(|_| may_doubt)?;
        let log = self.grader.excerpts().text(row.builds.first()?.log).map(str::to_owned);
        let has_timed_out = row.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        let source_has = |text: &str| self.built.program().is_some_and(|own| own.source_has(text));
        let (cause, change) =
            language::unseen_mistake(&log.unwrap_or_default(), has_timed_out, source_has)?;
        let other = self.builder().build_changed(submission, change)?;
        let passed = (other.plan_key != self.built.plan_key).then(|| self.passed_by(&other))?;
        let gains = passed.len() > row.passed_cases().count()
            && row.passed_cases().all(|name| passed.contains(name));
        gains.then(|| format!("it passes more {cause}; give its `score` in the adjustments file"))
    }

    /// Says so if `row` has failures because its Python catches the want of a newer function.
    pub(super) fn doubt_about_caught_error(&self, row: &SubmissionResult) -> Option<String> {
        let program = self.built.program()?;
        let may_doubt = row.passed_cases().count() < row.cases.len()
            && ["except:", "except Exception"].iter().any(|sign| program.source_has(sign));
        let submission = self.submission.filter(|_| may_doubt)?;
        let built = self.builder().build_changed(submission, language::let_errors_through)?;
        if built.plan_key == self.built.plan_key {
            return None;
        }
        self.grader.progress.expect(self.prepared.problem.cases.len());
        let mut other = self.beside(&built);
        other.run_in_parallel();
        built.lack_shown_by(
            other.runs.iter().flatten().filter_map(|made| made.attempt.as_ref().ok()),
            &self.prepared.problem.handin,
        )
    }

    /// Says so if `row` has failures, and another program in the hand-in passes every case.
    pub(super) fn doubt_about_entry(&self, row: &SubmissionResult) -> Option<String> {
        let (handin, languages) =
            (&self.prepared.problem.handin, &self.prepared.problem.settings.languages);
        let may_doubt = !handin.strict
            && handin.entry.is_empty()
            && row.sources.len() > 1
            && row.passed_cases().count() < row.cases.len();
        let (submission, program) = (self.submission.filter(|_| may_doubt)?, self.built.program()?);
        let is_free = |path: &&String| {
            !handin.required.contains(path) && handin.supplied.iter().all(|own| own.path != **path)
        };
        let entry = program.main_source.as_ref().filter(is_free)?;
        let others = language::other_programs(program.files(), entry, languages);
        let other =
            (!others.is_empty()).then(|| self.builder().build_without(submission, entry))??;
        let start = other.program()?.main_source.as_ref().filter(|own| others.contains(own))?;
        (self.passed_by(&other).len() == row.cases.len()).then(|| {
            format!(
                "{entry} fails, and {start} passes every case; remove the one that does not count"
            )
        })
    }
}
