//! The runs of the reference that give a case its answers.

use super::{Runner, Task};
use crate::exec::{OutcomeCache, Program};
use crate::grade::checker::written_by;
use crate::grade::outcome::NotRun;
use crate::grade::prompts;
use crate::grade::second_try::can_use_terminal;
use crate::grade::typed_output::TypedOutput;
use crate::language::fresh_build::FreshRun;
use crate::model::{Case, Ending, Ran, SharedFolders, SharedUse};

impl Runner<'_> {
    /// Runs a case that has no answer yet. The run is kept whole, and is not assessed.
    pub fn record(
        &self,
        case: &Case,
        program: &Program,
        cache: &OutcomeCache,
    ) -> Result<(Ending, Ran), NotRun> {
        let (ending, ran) = self.record_as_printed(case, program, cache)?;
        let has_values = self.keyboard.is_allowed && case.settings.comparison.extract.is_some();
        let as_typed = || {
            let spec =
                prompts::with_enter_shown(&self.task(case, program).ok()?.spec, case, program)?;
            let typed =
                self.executor.produce(cache, program, &spec, |ran| ran.usage.succeeded()).ok()?;
            let typed = TypedOutput::of(&ran.stdout, &typed.stdout)?;
            typed.as_answer(case).or_else(|| typed.parted(false))
        };
        let parted = has_values
            .then(|| prompts::parted_answer(&ran.stdout, case, program).or_else(as_typed))
            .flatten();
        let stdout = parted.unwrap_or(ran.stdout);
        let bare =
            has_values.then(|| prompts::answer_without_requests(&stdout, case, program)).flatten();
        let stdout = bare.unwrap_or(stdout);
        Ok((ending, Ran { stdout, ..ran }))
    }

    fn record_as_printed(
        &self,
        case: &Case,
        program: &Program,
        cache: &OutcomeCache,
    ) -> Result<(Ending, Ran), NotRun> {
        let mut task = self.task(case, program)?.with(SharedFolders::Watched);
        if let Some(interactor) = case.interactor().filter(|own| own.next.is_some()) {
            let (talk, _) =
                self.checkers.converse(self.executor, case, interactor, (program, &task.spec))?;
            let stdout = written_by(interactor, &talk).unwrap_or(&talk.said).clone();
            return Ok((self.ending(&task, &talk.program), Ran { stdout, ..talk.program }));
        }
        if let Some(building) = task.building()
            && let Some(FreshRun::Decides | FreshRun::DecidesIfComplete) = building.fresh_run()
        {
            let fresh = task.unbuilt(&building);
            let keep = |ran: &Ran| self.ending(&fresh, ran).is_as_required();
            let ran = self.executor.produce(cache, program, &fresh.spec, keep)?;
            if keep(&ran) && ran.stderr.is_empty() {
                return Ok((self.ending(&fresh, &ran), ran));
            }
        }
        let produce = |task: &Task| {
            let keep = |ran: &Ran| self.ending(task, ran).is_as_required();
            self.executor.produce(cache, program, &task.spec, keep)
        };
        let mut ran = produce(&task)?;
        if let Some(other) = self.task_for_bash(&task, &ran.stderr) {
            (ran, task) = (produce(&other)?, other);
        }
        let keep = |ran: &Ran| self.ending(&task, ran).is_as_required();
        if ran.shared_use == SharedUse::NotSeen && !keep(&ran) {
            // Being watched may have made it fail, or it may have only read a shared folder.
            for shared in [SharedFolders::Closed, SharedFolders::Redirected] {
                let again = self.executor.produce(cache, program, &task.with(shared).spec, keep)?;
                if keep(&again) {
                    return Ok((self.ending(&task, &again), again));
                }
            }
        }
        if !keep(&ran) && ran.usage.exceeded.is_none() {
            for other in self.failed(&task).ways_of_other_machines() {
                let again = self.executor.produce(cache, program, &other, keep)?;
                if keep(&again) {
                    return Ok((self.ending(&task, &again), again));
                }
            }
        }
        Ok((self.ending(&task, &ran), ran))
    }

    /// Returns `case` with the output that the reference `program` has on a terminal as its answer, if
    /// that output repeats and would be wrong for `case`.
    pub fn answer_on_terminal(
        &self,
        case: &Case,
        program: &Program,
        cache: &OutcomeCache,
    ) -> Option<Case> {
        let expected = case.kind.expected().filter(|_| can_use_terminal(case))?;
        let mut task = self.task(case, program).ok()?.with(SharedFolders::Watched);
        let (habits, provisions) = (program.habits(), &mut task.spec.provisions);
        provisions.piped_input |= habits.may_need_pipe;
        provisions.terminal_output = habits.depends_on_buffering;
        provisions.typed_input = habits.depends_on_buffering
            && habits.has_c
            && case.input.len > 0
            && !program.source_has("isatty");
        let keep = |ran: &Ran| self.ending(&task, ran).is_as_required();
        let output =
            self.executor.produce(cache, program, &task.spec, keep).ok().filter(keep)?.stdout;
        if output.len == 0 || output.digest == expected.digest {
            return None;
        }
        let mut other = case.clone();
        other.kind.set_expected(Some(output));
        let passes = |case| {
            let task = Task { case, ..task.with(SharedFolders::Watched) };
            self.run_and_assess(&task).ok().map(|(outcome, _)| outcome.is_flawless())
        };
        let is_another_answer = !passes(case)? && passes(&other)?;
        is_another_answer.then_some(other)
    }
}
