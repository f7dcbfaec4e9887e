//! Other builds of a submission that are never graded, but that can leave it ungraded by passing more.

use super::Grading;
use crate::grade::build::BuiltSubmission;
use crate::grade::hand_in_files::may_have_installed;
use crate::grade::outcome::Outcome;
use crate::language;
use crate::model::{Case, ExitCode, Handin, Kind, SubmissionResult, Verdict};

impl Grading<'_> {
    /// Says so if `row` has failures that only this machine or its compiler brings out. They come from a
    /// mistake, but from one that its author could not see.
    pub(super) fn doubt_about_compiler(&self, row: &SubmissionResult) -> Option<String> {
        let may_doubt =
            !self.prepared.problem.handin.strict && row.passed_cases().count() < row.cases.len();
        let submission = self.submission.filter(|_| may_doubt)?;
        let log = self.grader.excerpts().text(row.builds.first()?.log).map(str::to_owned);
        // A command may have started the compiler.
        let failures =
            self.outcomes().filter(|own| self.prepared.needs.tools.commands && !own.is_flawless());
        let log = String::from_iter(log.into_iter().chain(failures.take(20).map(Outcome::errors)));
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
        let remedies = language::unseen_mistakes(
            &log,
            row.language.as_deref(),
            (&self.prepared.problem, &self.prepared.needs.layout),
            self.prepared.needs.tools.valgrind,
            has_verdict,
            source_has,
        );
        remedies.into_iter().find_map(|(cause, change)| {
            let builder = self.builder();
            let mut others = builder.builds_changed(submission, &self.built, change);
            others.any(|other| self.is_outdone_by(row, &other)).then(|| {
                format!("it passes more {cause}; give its `score` in the adjustments file")
            })
        })
    }

    /// Says so if `row` has run and failed a case whose input a validator rejects.
    pub(super) fn doubt_about_input(&self, row: &SubmissionResult) -> Option<String> {
        self.built.program().filter(|_| !self.prepared.invalid_inputs.is_empty())?;
        let mut failed = row
            .cases
            .iter()
            .filter(|case| ![Verdict::Accepted, Verdict::Skipped].contains(&case.verdict));
        let (name, why) =
            failed.find_map(|case| self.prepared.invalid_inputs.get_key_value(&*case.name))?;
        Some(format!("it fails the case {name}, and {why}; correct the case or the validator"))
    }

    /// Says so if `row` has failures for want of a file that lies in the problem's folder.
    pub(super) fn doubt_about_supplies(&self, row: &SubmissionResult) -> Option<String> {
        let submission =
            self.submission.filter(|_| row.passed_cases().count() < row.cases.len())?;
        let (other, paths) = self.builder().build_with_forgotten(submission)?;
        self.is_outdone_by(row, &other).then(|| {
            format!("it passes more with {paths} from the problem's folder; list that in `files`, or move it away")
        })
    }

    /// Says so if an import fails for want of its virtual environment, which is not read, or of the package around a
    /// module that the problem has looked for at the top.
    pub(super) fn doubt_about_imports(&self) -> Option<String> {
        let is_of_import =
            |own: &String| language::lacks_module(own) || own.contains("ImportError");
        let failures = self.outcomes().filter(|own| !own.is_flawless());
        let errors = failures.map(Outcome::errors).find(is_of_import)?;
        let (submission, program) = (self.submission?, self.built.program()?);
        let hand_in = self.builder().read(submission).ok()?;
        let files = hand_in.sources(submission).files;
        let Handin { required, supplied, strict, .. } = &self.prepared.problem.handin;
        let needs = &self.prepared.needs;
        let is_imported = !needs.called.is_empty()
            || needs.tools.importing
            || supplied.iter().any(|file| file.extension() == "py");
        let may_have_moved = is_imported && !required.is_empty() && !strict;
        language::lack_of_package(&errors, files, program.files())
            .filter(|_| may_have_moved)
            .or_else(|| {
                language::lack_of_environment(&errors, files, |name| {
                    submission.path.as_ref().is_ok_and(|path| may_have_installed(path, name))
                })
            })
    }

    /// Whether the `other` build passes the cases that `row` does, and more.
    fn is_outdone_by(&self, row: &SubmissionResult, other: &BuiltSubmission) -> bool {
        other.plan_key != self.built.plan_key && {
            let passed = self.passed_by(other);
            passed.len() > row.passed_cases().count()
                && row.passed_cases().all(|name| passed.contains(name))
        }
    }

    /// Says so if `row` has failures because its Python, or the problem's driver, catches the want of something.
    pub(super) fn doubt_about_caught_error(&self, row: &SubmissionResult) -> Option<String> {
        let program = self.built.program()?;
        let may_doubt = row.passed_cases().count() < row.cases.len()
            && ["except", "catch"].iter().any(|sign| program.source_has(sign));
        let submission = self.submission.filter(|_| may_doubt)?;
        let has_runs =
            self.prepared.problem.cases.iter().any(|case| matches!(case.kind, Kind::Run(_)));
        let of_driver = has_runs.then_some(language::show_errors_of_driver as fn(&mut _));
        [language::let_errors_through as fn(&mut _)].into_iter().chain(of_driver).find_map(
            |change| {
                let built =
                    self.builder().builds_changed(submission, &self.built, change).next()?;
                self.grader.progress.expect(self.prepared.problem.cases.len());
                let mut other = self.beside(&built);
                other.run_in_parallel();
                other.lack_in_runs()
            },
        )
    }

    /// Says so if a case has failed over the student's own copy of one of its files.
    pub(super) fn doubt_about_copies(&self) -> Option<String> {
        let program = self.built.program().filter(|_| !self.prepared.problem.handin.strict)?;
        self.prepared.problem.cases.iter().zip(&self.runs).find_map(|(case, run)| {
            let outcome = run.as_ref().filter(|_| !case.files.is_empty())?.attempt.as_ref().ok()?;
            (!outcome.is_flawless()).then(|| {
                language::clash_with_copy(&outcome.errors(), program.files(), &case.files)
            })?
        })
    }
}
