//! Other builds of a submission that are never graded, but that can leave it ungraded by passing more.

use std::collections::BTreeSet;

use super::Grading;
use crate::grade::build::BuiltSubmission;
use crate::language;
use crate::model::{Case, CaseInfo, ExitCode, Kind, SubmissionResult, Verdict};

/// Only so many of a hand-in's other programs are tried.
const MOST_OTHER_PROGRAMS: usize = 4;

impl Grading<'_> {
    /// Says so if `row` has failures that only this machine or its compiler brings out. They come from a
    /// mistake, but from one that its author could not see.
    pub(super) fn doubt_about_compiler(&self, row: &SubmissionResult) -> Option<String> {
        let may_doubt =
            !self.prepared.problem.handin.strict && row.passed_cases().count() < row.cases.len();
        let submission = self.submission.filter(|_| may_doubt)?;
        let log = self.grader.excerpts().text(row.builds.first()?.log).map(str::to_owned);
        let tests_exit_code = |case: &Case| {
            case.settings.exit_code != ExitCode::Is(0)
                || matches!(&case.kind, Kind::Run(run) if run.expected.is_none())
        };
        let has_verdict = |verdict| {
            row.cases.iter().any(|case| case.verdict == verdict)
                && !(verdict == Verdict::RuntimeError
                    && self.prepared.problem.cases.iter().any(tests_exit_code))
        };
        let source_has = |text: &str| self.built.program().is_some_and(|own| own.source_has(text));
        let (cause, change) = language::unseen_mistake(
            &log.unwrap_or_default(),
            row.language.as_deref(),
            has_verdict,
            source_has,
        )?;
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

    /// Says so if `row` has failures, and another program in the hand-in does clearly better.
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
        let entry = program.entry.as_ref().filter(is_free)?;
        let is_called = !self.prepared.needs.called.is_empty();
        let others = language::other_programs(
            program.files(),
            entry,
            languages,
            is_called,
            submission.focus.contains(entry),
        );
        let own: BTreeSet<_> = row.passed_cases().map(str::to_owned).collect();
        let does_better = |start: &&String| {
            let other = self.builder().build_from(submission, start);
            let starts_there = |built: &BuiltSubmission| {
                built.program().is_some_and(|own| own.entry.as_ref() == Some(*start))
            };
            let theirs =
                other.filter(starts_there).map(|built| self.passed_by(&built)).unwrap_or_default();
            if theirs.len() <= own.len() || theirs.len() == row.cases.len() {
                return theirs.len() > own.len();
            }
            let is_gained =
                |case: &CaseInfo| theirs.contains(&*case.name) && !own.contains(&*case.name);
            let mut visible =
                self.prepared.result.cases.iter().filter(|case| !case.hidden).peekable();
            if visible.peek().is_some() && !visible.any(is_gained) {
                return false;
            }
            let blank = self.passed_by(&self.builder().build_blank([entry.as_str()].into_iter()));
            let earned = &theirs - &blank;
            // A demonstration that prints a constant passes the cases with that one answer.
            let passed =
                self.prepared.result.cases.iter().filter(|case| earned.contains(&*case.name));
            let answers: Vec<_> = passed.map(|case| case.expected).collect();
            let is_constant = answers.iter().all(|own| own.is_some() && *own == answers[0]);
            !is_constant && earned.len() > 1.max(2 * own.difference(&blank).count())
        };
        let others =
            others.iter().filter(|path| handin.supplied.iter().all(|own| own.path != **path));
        let start = others.take(MOST_OTHER_PROGRAMS).find(does_better)?;
        Some(format!("{entry} fails cases that {start} passes; remove the one that does not count"))
    }
}
