//! Running one built program on one case, whoever wrote the program.

mod answers;
mod as_seen;
mod assess;
mod unbuilt;

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::case_tools::{add_tools, add_tools_of_makefile};
use super::checker::Checkers;
use super::data_copies;
use super::early_exit;
use super::keyboard::Keyboard;
use super::kinds::{Launch, kind_of};
use super::line_ends::OpenInputs;
use super::original_data;
use super::outcome::{Attempt, NotRun, Outcome};
use super::own_path;
use super::safeguards::{EntryUse, OtherReadings, Safeguards};
use super::second_try::{Failed, Performed, SecondAnswer};
use super::{memory_fit, obstacle, swallowed};
use crate::exec::{ExecError, Executor, Lane, OutcomeCache, Program};
use crate::language::{self, bash};
use crate::model::{
    Assessment, Case, Data, Digest, Limits, RunSpec, SharedFolders, SharedUse, Verdict,
};

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub executor: &'a Executor,
    pub checkers: &'a Checkers,
    pub safeguards: &'a Safeguards,
    pub open_inputs: &'a OpenInputs,
    pub keyboard: Keyboard,
    pub terminal_answers: &'a HashMap<String, SecondAnswer>,
}

/// A program, a case, and the run of that program on that case.
struct Task<'a> {
    case: &'a Case,
    program: &'a Program,
    spec: RunSpec,
    other_readings: Rc<OtherReadings>,
    /// The most that any of the task's runs has needed of the shared folders.
    shared_use: Cell<SharedUse>,
}

impl Task<'_> {
    fn with(&self, shared_folders: SharedFolders) -> Self {
        self.with_spec(RunSpec { shared_folders, ..self.spec.clone() })
    }

    fn with_spec(&self, spec: RunSpec) -> Self {
        Self {
            spec,
            other_readings: Rc::clone(&self.other_readings),
            shared_use: Cell::default(),
            ..*self
        }
    }
}

impl Runner<'_> {
    /// Runs and assesses a case. Also returns the whole output.
    pub fn run(&self, case: &Case, program: &Program) -> Result<(Outcome, Data), NotRun> {
        Ok(self.perform(&self.task(case, program)?)?)
    }

    /// As [`Self::run`], but through the cache. Also says whether the outcome came from there.
    pub fn run_cached(
        &self,
        case: &Case,
        program: &Program,
        cache: &OutcomeCache,
    ) -> (Attempt, bool) {
        let task = match self.task(case, program) {
            Ok(task) => task,
            Err(not_run) => return (Err(not_run), false),
        };
        let key = self.cache_key(&task);
        if let Some(outcome) = cache.get(key) {
            return (Ok(outcome), true);
        }
        let attempt = self.perform(&task).map(|(outcome, _)| outcome).map_err(NotRun::from);
        if let Ok(outcome) = &attempt
            && !outcome.doubtful
            && outcome.verdict() != Verdict::JudgeError
        {
            cache.put(key, outcome);
        }
        (attempt, false)
    }

    /// The same case with its second right output, if it has one. A made-up case may reuse a name.
    fn other_answer(&self, case: &Case) -> Option<&SecondAnswer> {
        self.terminal_answers
            .get(&case.name)
            .filter(|other| other.case.input.digest == case.input.digest)
    }

    fn failed<'a>(&'a self, Task { case, program, spec, .. }: &'a Task) -> Failed<'a> {
        Failed {
            case,
            program,
            spec,
            isolation: self.executor.sandbox.isolation(),
            open_inputs: self.open_inputs,
            keyboard: self.keyboard,
        }
    }

    fn task<'a>(&self, case: &'a Case, program: &'a Program) -> Result<Task<'a>, NotRun> {
        self.task_in_shell(case, program, false)
    }

    /// The same task for bash, if `stderr` shows that `sh` did not understand its command or a script.
    fn task_for_bash<'a>(&self, task: &Task<'a>, stderr: &str) -> Option<Task<'a>> {
        let is_unknown = task.case.kind.command().is_some() && bash::is_unknown_to_sh(stderr);
        let other =
            is_unknown.then(|| self.task_in_shell(task.case, task.program, true).ok())??;
        Some(other.with(task.spec.shared_folders))
    }

    fn task_in_shell<'a>(
        &self,
        case: &'a Case,
        program: &'a Program,
        needs_bash: bool,
    ) -> Result<Task<'a>, NotRun> {
        let entry_use = EntryUse::of(case, program);
        let task = self.task_for(case, program, needs_bash, entry_use)?;
        let probe = (entry_use == EntryUse::Unknown).then(|| EntryUse::probe(&task.spec, program));
        let Some(probe) = probe.flatten() else { return Ok(task) };
        let shown = EntryUse::shown_by(&self.executor.run(Lane::Submission, program, &probe)?);
        self.task_for(case, program, needs_bash, shown)
    }

    fn task_for<'a>(
        &self,
        case: &'a Case,
        program: &'a Program,
        needs_bash: bool,
        entry_use: EntryUse,
    ) -> Result<Task<'a>, NotRun> {
        let settings = &case.settings;
        let limits = limits_for(case, program);
        let (spec, wrapper) = if settings.wrapper.is_empty() && case.kind.command().is_none() {
            (program.spec(limits), Vec::new())
        } else {
            let mut tools = program.tools.clone();
            let wrapper = add_tools(self.executor, case, &program.supplied, &mut tools)?;
            add_tools_of_makefile(self.executor, case, program, &mut tools);
            (program.spec_at(&tools, limits), wrapper)
        };
        let mut launch = Launch { spec, program, case, wrapper, needs_bash };
        kind_of(case).launch(&mut launch)?;
        let Launch { mut spec, wrapper, .. } = launch;
        let other_readings =
            Rc::new(self.safeguards.name_sources(&mut spec, case, program, entry_use)?);
        for (name, value) in &settings.env {
            spec.env_mut().insert(name.clone(), value.clone());
        }
        spec.place(data_copies::replacements(case, program));
        spec.place(case.files.iter().cloned());
        self.safeguards.apply(&mut spec, case, program, needs_bash);
        self.safeguards.fit_to_driver(&mut spec, case, program)?;
        memory_fit::fit(&mut spec, case, program);
        spec.argv.splice(..0, wrapper);
        spec.stdin = case.input.clone();
        spec.shared_folders = SharedFolders::Closed;
        spec.case_name = Some(case.name.clone());
        spec.collect = case.kind.written_files().into_iter().map(str::to_owned).collect();
        Ok(Task { case, program, spec, other_readings, shared_use: Cell::default() })
    }

    /// The hash of everything that a task's outcome depends on.
    fn cache_key(&self, Task { case, program, spec, other_readings, .. }: &Task) -> Digest {
        let settings = &case.settings;
        let checker = settings.checker.as_ref().map(|checker| self.checkers.cache_key(checker));
        let signs = &program.language.out_of_memory;
        let ending = (
            settings.exit_code,
            &settings.may_raise,
            self.open_inputs.is_sure(case),
            self.open_inputs.mark_of_answer(case),
            self.safeguards.cache_key(spec, case, program),
            &**other_readings,
            original_data::digests(case, program),
            (&self.safeguards.alternatives, self.safeguards.prints_raw_floats),
        );
        let answers =
            (&case.kind, self.other_answer(case).map(|other| (&other.case.kind, other.is_right)));
        Digest::of(&(spec, answers, ending, &settings.comparison, checker, signs, self.keyboard))
    }

    fn perform(&self, task: &Task) -> Performed {
        const UNSURE: &str = "it prints what the reference does when its input is a pipe; \
            make the reference open its input only once, or state the answers";
        let mut usual = self.perform_in_any_way(task)?;
        let Some(SecondAnswer { case, is_right }) =
            self.other_answer(task.case).filter(|_| !usual.0.is_flawless())
        else {
            return Ok(usual);
        };
        if usual.0.ending.usage.exceeded.is_some() {
            return Ok(usual);
        }
        let other =
            self.perform_in_any_way(&Task { case, ..task.with(task.spec.shared_folders) })?;
        if other.0.is_flawless() && *is_right {
            return Ok(other);
        } else if other.0.is_flawless() {
            usual.0 = obstacle::leave_to_staff(usual.0, UNSURE);
        }
        Ok(usual)
    }

    fn perform_in_any_way(&self, task: &Task) -> Performed {
        let mut usual = self.perform_as_given(task)?;
        let for_bash = self.task_for_bash(task, &usual.0.stderr);
        if let Some(other) = &for_bash {
            let again = self.perform_as_given(other)?;
            // Neither shell can read it, and dash says that in fewer words.
            if again.0.stderr.contains("syntax error") {
                return Ok(usual);
            }
            usual = again;
        }
        let task = for_bash.as_ref().unwrap_or(task);
        let usual = self.without_earlier_build(task, usual)?;
        let perform = |spec| self.perform_as_given(&task.with_spec(spec));
        if let Some((spec, name)) = self.safeguards.with_builtins_kept(&task.spec, task.case, task.program)
            && let other = perform(spec)?.0
            && other.passes() != usual.0.passes()
            // The tests call it in a way that the built-in does not allow, so it is a part of the task.
            && !other.errors().contains("TypeError")
        {
            let why = format!(
                "its `{name}` hides Python's own from the tests, and changes their result; name a `reference`, to show whether it is a part of the task"
            );
            return Ok(undecided(usual, &why));
        }
        for (spec, reading) in task.other_readings.runs(&task.spec) {
            if perform(spec)?.0.passes() != usual.0.passes() {
                let why = format!(
                    "the rule has another result if {reading}; name its files in the command and in `required`, or give the score in the adjustments file"
                );
                return Ok(undecided(usual, &why));
            }
        }
        match usual.0.is_flawless() {
            true => self.confirm_pass(task, usual),
            false => self.confirm_failure(task, usual),
        }
    }

    /// Makes the runs that could show that a failure is not the program's.
    fn confirm_failure(&self, task: &Task, mut usual: (Outcome, Data)) -> Performed {
        if usual.0.ending.usage.exceeded.is_none()
            && let Some(spec) = swallowed::with_errors_shown(&task.spec, task.case, task.program)
        {
            let errors = self.executor.run(Lane::Submission, task.program, &spec)?.stderr;
            usual.0.caught_errors += &errors;
        }
        if self.is_slowed_by_compiler(task, &usual.0)? {
            return Ok(undecided(usual, unbuilt::SLOW_COMPILER));
        }
        let perform = |spec| self.perform_as_given(&task.with_spec(spec));
        const OWN_TESTS: &str = "it passes without its own tests, which the command runs too; \
                name the problem's tests in the command, or list the student's in `required`";
        if let Some(spec) = self.safeguards.without_own_tests(&task.spec, task.case, task.program)
            && perform(spec)?.0.is_flawless()
        {
            return Ok((obstacle::leave_to_staff(usual.0, OWN_TESTS), usual.1));
        }
        if let Some(spec) = task.other_readings.run_as_saved(&task.spec)
            && let other = perform(spec)?
            && other.0.is_flawless()
        {
            return Ok(other);
        }
        if own_path::may_fail_by_path(task.case, task.program) {
            const OWN_PATH: &str = "its usage message may have its own path, where the command looks for a fixed name; \
                    give the case that message as `expected`";
            return Ok((obstacle::leave_to_staff(usual.0, OWN_PATH), usual.1));
        }
        if let Some(why) = obstacle::unseen_folder(task.case, task.program, self.executor) {
            return Ok((obstacle::leave_to_staff(usual.0, &why), usual.1));
        }
        let perform = |spec: &RunSpec| perform(spec.clone());
        match self.failed(task).try_again(usual, perform)? {
            usual if usual.0.is_flawless() => Ok(usual),
            usual => {
                original_data::try_again((task.case, task.program, &task.spec), usual, perform)
            }
        }
    }

    /// Makes the runs that could show that a pass comes from saved data or from an early exit.
    fn confirm_pass(&self, task: &Task, usual: (Outcome, Data)) -> Performed {
        let perform = |spec| self.perform_as_given(&task.with_spec(spec));
        if let Some(spec) = self.safeguards.without_saved_data(&task.spec, task.case, task.program)
            && !perform(spec)?.0.is_flawless()
        {
            const SAVED: &str = "it passes only with the data that its own trials saved; \
                remove that file, or give its `score` in the adjustments file";
            let findings = Assessment::Failed(SAVED.into()).into();
            return Ok((Outcome { findings, ..usual.0 }, usual.1));
        }
        if let Some(spec) = self.safeguards.with_marks(&task.spec, task.case, task.program) {
            let ran = self.executor.run(Lane::Submission, task.program, &spec)?;
            if ran.usage.succeeded() && language::shows_unfinished_driver(&ran.stderr) {
                let findings = self.safeguards.unfinished_driver();
                return Ok((Outcome { findings, ..usual.0 }, usual.1));
            }
        }
        if let Some(spec) = self.safeguards.with_failing_exits(&task.spec, task.case, task.program)
            && !perform(spec)?.0.is_flawless()
        {
            return Ok((Outcome { findings: early_exit::ended_tests(), ..usual.0 }, usual.1));
        }
        match self.safeguards.without_exit(&task.spec, task.case, task.program).map(perform) {
            Some(Ok((other, output))) if !other.is_flawless() => {
                Ok((early_exit::outcome_of_exit(task.case, other), output))
            }
            Some(Err(error)) => Err(error),
            _ => Ok(usual),
        }
    }

    /// A sandbox without a `/tmp` of its own first runs a case with nothing in the way of its calls.
    /// A failure is repeated with that folder redirected. The second run counts only if it needed
    /// that, so that an unreliable program gets no second chance.
    fn perform_as_given(&self, task: &Task) -> Result<(Outcome, Data), ExecError> {
        task.program.log_subject.added(|| {
            let first = self.run_and_assess(task)?;
            if task.shared_use.take() == SharedUse::NotAsked || first.0.is_flawless() {
                return Ok(first);
            }
            let redirected = task.with(SharedFolders::Redirected);
            let second = self.run_and_assess(&redirected)?;
            let mut shared_use = redirected.shared_use.get();
            if shared_use == SharedUse::Unsure {
                let probed = task.with(SharedFolders::Probed);
                self.run_and_assess(&probed)?;
                shared_use = probed.shared_use.get();
            }
            Ok(if shared_use == SharedUse::Seen { second } else { first })
        })
    }
}

/// Leaves a run to staff, whether it has passed or failed.
fn undecided((outcome, output): (Outcome, Data), why: &str) -> (Outcome, Data) {
    let findings = Assessment::Failed(why.into()).into();
    (obstacle::leave_to_staff(Outcome { findings, ..outcome }, why), output)
}

/// A case's limits, scaled for the program's language.
fn limits_for(case: &Case, program: &Program) -> Limits {
    let (limits, language) = (case.settings.limits, &program.language);
    Limits {
        time: limits.time.mul_f64(language.time_factor),
        memory: (limits.memory as f64 * language.memory_factor) as u64,
        ..limits
    }
}
