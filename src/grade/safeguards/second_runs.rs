//! The runs that show whether a result came from the student's own tests, names or saved data, or from an early exit.

use serde::Serialize;

use super::{Safeguards, any_holds, given};
use crate::exec::Program;
use crate::grade::command_lacks;
use crate::grade::early_exit::{has_own_driver, passes_by_exiting};
use crate::grade::outcome::Findings;
use crate::language::{self, EarlyExit, python};
use crate::model::{Assessment, Case, Data, File, Kind, RunSpec};

impl Safeguards {
    /// What the reference decides about the assessment of `spec`, apart from its answer.
    pub fn cache_key(&self, spec: &RunSpec, case: &Case, program: &Program) -> impl Serialize {
        let for_saved_data = self.without_saved_data(spec, case, program);
        (
            self.allows_exit(case),
            self.left_out_of(case),
            self.reference.is_empty(),
            &self.reference_names,
            for_saved_data,
        )
    }

    /// The run that shows whether a command fails only by the student's own tests, if they may have run.
    pub fn without_own_tests(
        &self,
        spec: &RunSpec,
        case: &Case,
        program: &Program,
    ) -> Option<RunSpec> {
        let line = spec.case_command.as_ref().filter(|_| matches!(case.kind, Kind::Command(_)))?;
        let supplied = given(case, program);
        let removal =
            self.answer_files.removal_of_tests(case.kind.command()?, program.files(), &supplied)?;
        (!line.contains(&removal)).then(|| {
            let mut spec = spec.clone();
            spec.replace_command(removal + line);
            spec
        })
    }

    /// The run in which the problem's Python keeps a built-in that `program` replaces, and its name.
    /// With a reference, every run is like that.
    pub fn with_builtins_kept(
        &self,
        spec: &RunSpec,
        case: &Case,
        program: &Program,
    ) -> Option<(RunSpec, String)> {
        if !self.reference.is_empty()
            || !self.has_own_code
            || !spec.env.contains_key("JUDGE_SUPPLIED")
        {
            return None;
        }
        let (own, supplied) = own_and_supplied(program.files(), case, program);
        let own: Vec<_> = own.into_iter().cloned().collect();
        let name = python::replaced_builtin(&own, &supplied)?;
        let mut spec = spec.clone();
        python::name_answers(&mut spec, &[]);
        Some((spec, name))
    }

    /// The run that shows whether a case passes only by what the student's own trials saved.
    pub fn without_saved_data(
        &self,
        spec: &RunSpec,
        case: &Case,
        program: &Program,
    ) -> Option<RunSpec> {
        let saved = language::saved_before(case, program.data(), &self.reference);
        let (saved, _) = own_and_supplied(saved, case, program);
        (!saved.is_empty()).then(|| {
            let mut spec = spec.clone();
            spec.place(saved.into_iter().map(|file| File::new(&file.path, Data::default())));
            spec
        })
    }

    /// The run that shows whether `program` passes `case` only by an early exit, if it could.
    pub fn without_exit(&self, spec: &RunSpec, case: &Case, program: &Program) -> Option<RunSpec> {
        let could = self.early_exit == EarlyExit::FailsOnRequest
            && !self.allows_exit(case)
            && passes_by_exiting(case, true)
            && program.source_has(language::FAIL_ON_EXIT)
            && (has_own_driver(case) || language::has_compiled_driver(&program.supplied));
        could.then(|| {
            let mut spec = spec.clone();
            spec.env_mut().insert(language::FAIL_ON_EXIT.into(), "1".into());
            spec
        })
    }

    /// The same for a command whose tests no guard follows.
    pub fn with_failing_exits(
        &self,
        spec: &RunSpec,
        case: &Case,
        program: &Program,
    ) -> Option<RunSpec> {
        // CTest goes by the exit code of each test.
        let line = match &case.kind {
            Kind::Command(command) if command.expected.is_none() => &command.line,
            Kind::Suite(_) => case.kind.command().filter(|line| line.contains("ctest"))?,
            _ => return None,
        };
        if self.allows_exit(case)
            || !(program.source_has("exit")
                || program.source_has("quit")
                || program.source_has("Exit"))
        {
            return None;
        }
        let (own, supplied) = own_and_supplied(program.files(), case, program);
        let changed = language::with_failing_exits(&own, line, &supplied);
        (!changed.is_empty()).then(|| {
            let mut spec = spec.clone();
            spec.place(changed);
            spec
        })
    }

    /// The run that shows whether the driver gets to its end, if `program` could pass `case` without that.
    pub fn with_marks(&self, spec: &RunSpec, case: &Case, program: &Program) -> Option<RunSpec> {
        let line = spec.case_command.as_ref().filter(|_| matches!(case.kind, Kind::Command(_)));
        let marked = line
            .and_then(|line| language::with_marks_in_command(line))
            .filter(|_| program.source_has("exit"));
        let has_driver = !program.supplied.is_empty() || !case.files.is_empty();
        let has_marks = || {
            program.source_has(language::SHOW_MARKS)
                || any_holds(spec.files.iter(), &[language::SHOW_MARKS])
        };
        if self.reference_may_end
            || marked.is_none() && !(has_driver && passes_by_exiting(case, true) && has_marks())
        {
            return None;
        }
        let mut spec = command_lacks::with_errors_shown(spec)
            .filter(|_| marked.is_none())
            .unwrap_or_else(|| spec.clone());
        marked.into_iter().for_each(|line| spec.replace_command(line));
        spec.env_mut().insert(language::SHOW_MARKS.into(), "1".into());
        Some(spec)
    }

    /// What it means that the driver did not get to its end. Only a reference shows that it should.
    pub fn unfinished_driver(&self) -> Findings {
        const REASON: &str = "it ends the program before the driver has finished";
        match self.reference.is_empty() {
            true => Assessment::Failed(format!(
                "{REASON}; name a `reference`, to show whether that is right"
            ))
            .into(),
            false => Findings::wrong(REASON),
        }
    }
}

/// Those of `files` that are the student's, and all that the problem gives to a run of `case`.
pub(super) fn own_and_supplied<'a>(
    files: impl IntoIterator<Item = &'a File>,
    case: &'a Case,
    program: &'a Program,
) -> (Vec<&'a File>, Vec<&'a File>) {
    let supplied = given(case, program);
    let is_own = |file: &&File| supplied.iter().all(|given| given.path != file.path);
    (files.into_iter().filter(is_own).collect(), supplied)
}
