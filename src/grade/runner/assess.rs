//! One run of a task, and what is made of it.

use super::{Runner, Task};
use crate::exec::{ExecError, Lane};
use crate::grade::kinds::{Finished, kind_of};
use crate::grade::outcome::{EXCERPT, Findings, Outcome};
use crate::grade::suite::{self, Process};
use crate::grade::{command_lacks, hidden_crash, obstacle};
use crate::language;
use crate::model::{
    Assessment, Case, Checker, Data, Ending, Exceeded, Kind, Ran, RunSpec, shorten,
};

impl Runner<'_> {
    pub(super) fn run_and_assess(&self, task: &Task) -> Result<(Outcome, Data), ExecError> {
        if let Some(interactor) = task.case.interactor() {
            return self.converse(task, interactor);
        }
        let run = |spec: &RunSpec| {
            let ran = self.executor.run(Lane::Submission, task.program, spec)?;
            Ok(Process { ending: self.ending(task, &ran), ran })
        };
        let Process { mut ending, ran } = run(&task.spec)?;
        if let Some(why) = obstacle::idle_runner(task.case, task.program, &ran) {
            ending.obstacle = Some(why.into());
            return Ok(outcome(task.case, ending, Findings::wrong(why), ran));
        }
        if let Kind::Suite(own) = &task.case.kind
            && !suite::is_plain(&ending, &ran)
        {
            let all = suite::assess_runs(own, &task.spec, Process { ending, ran }, run)?;
            let (one, output) =
                outcome(task.case, all.process.ending, all.findings, all.process.ran);
            return Ok((Outcome { doubtful: all.doubtful, ..one }, output));
        }
        let findings = match ending.is_as_required() {
            true => self.assess_as_seen(task, &ran)?,
            false => Findings::default(),
        };
        let (mut outcome, output) = outcome(task.case, ending, findings, ran);
        if matches!(task.case.kind, Kind::Command(_)) {
            self.look_behind_command(task, &mut outcome)?;
        }
        Ok((outcome, output))
    }

    /// Looks for what a command has lacked, though its exit code or its redirections hide that.
    fn look_behind_command(&self, task: &Task, outcome: &mut Outcome) -> Result<(), ExecError> {
        let (Task { case, program, spec, .. }, executor) = (task, self.executor);
        let shown = command_lacks::with_errors_shown(spec);
        let errors = |spec| executor.run(Lane::Submission, program, spec).map(|ran| ran.stderr);
        let left_out = self.safeguards.left_out_of(case);
        let lack = command_lacks::missing_answer(case, program, &outcome.stderr)
            .or_else(|| command_lacks::lack_of_conftest(case, program, &outcome.stderr))
            .or_else(|| command_lacks::lack_of_repository(case, program, &outcome.stderr));
        let lack =
            lack.or_else(|| command_lacks::forgotten_script(left_out, program, &outcome.stderr));
        if let Some(why) = lack.or_else(|| command_lacks::forgotten_folder(left_out, program)) {
            outcome.ending.obstacle = Some(why.clone());
            outcome.findings = Assessment::Failed(why).into();
        } else if outcome.is_flawless() {
            let may_lack = || {
                !left_out.is_empty()
                    || command_lacks::is_bare_search(case)
                    || command_lacks::may_lack_tool(case, program, executor)
            };
            let shown = shown.as_ref().filter(|_| may_lack());
            let errors = shown.map_or_else(|| Ok(outcome.stderr.clone()), errors)?;
            let lack = command_lacks::forgotten_file(left_out, program, &errors)
                .or_else(|| command_lacks::unread_source(case, &errors));
            if let Some(why) =
                lack.or_else(|| command_lacks::hidden_in(case, program, executor, &errors))
            {
                outcome.findings = Assessment::Failed(why).into();
            }
        } else if let Some(spec) =
            shown.as_ref().or(command_lacks::with_tracebacks_shown(spec).as_ref())
            && outcome.stderr.is_empty()
            && outcome.ending.usage.exceeded.is_none()
        {
            let errors = executor.run(Lane::Submission, program, spec)?.stderr;
            if let Some(why) = command_lacks::hidden_in(case, program, executor, &errors) {
                outcome.ending.obstacle = Some(why.clone());
                outcome.findings = Assessment::Failed(why).into();
            }
            outcome.caught_errors += &(language::errors_shown_in(&errors) + &errors);
        }
        Ok(())
    }

    fn converse(&self, task: &Task, interactor: &Checker) -> Result<(Outcome, Data), ExecError> {
        let program_and_spec = (task.program, &task.spec);
        let (conversation, findings) =
            self.checkers.interact(self.executor, task.case, interactor, program_and_spec)?;
        let Self { executor, checkers, .. } = *self;
        let finished = Finished { case: task.case, ran: &conversation.program, executor, checkers };
        let is_rejected = !findings.assessment.is_right();
        let findings = finished.assess_files(findings)?;
        let mut ending = self.ending(task, &conversation.program);
        ending.ruled_first = conversation.interactor_first && is_rejected;
        ending.obstacle = obstacle::in_conversation(
            &conversation.program,
            &conversation.interactor,
            &interactor.tool,
        )
        .or(ending.obstacle);
        // The program's clock runs on while the interactor waits for a CPU.
        let was_starved = ending.usage.exceeded == Some(Exceeded::Wall)
            && conversation.interactor.usage.stalled > ending.usage.wall / 4;
        let (mut outcome, output) = outcome(task.case, ending, findings, conversation.program);
        outcome.doubtful |= was_starved;
        outcome.transcript = conversation.transcript;
        Ok((outcome, output))
    }

    pub(super) fn ending(
        &self,
        Task { case, program, spec, shared_use, .. }: &Task,
        ran: &Ran,
    ) -> Ending {
        shared_use.set(shared_use.get().max(ran.shared_use));
        let kind = kind_of(case);
        let signs = &program.language.out_of_memory;
        let out_of_memory = kind.trusts_out_of_memory_message()
            && signs.iter().any(|sign| ran.stderr.contains(sign));
        let (uncaught, trouble) = match hidden_crash::find(case, program, spec, ran, self.executor)
        {
            Ok(uncaught) => (uncaught, None),
            Err(error) => (Some("unconfirmed".into()), Some(error.to_string())),
        };
        let mut ending = Ending {
            usage: ran.usage,
            limits: spec.limits,
            wanted: kind.exit_code(&case.settings),
            is_command: case.kind.command().is_some(),
            out_of_memory,
            uncaught,
            obstacle: None,
            ruled_first: false,
        };
        let has_crashed = kind.trusts_out_of_memory_message() && ending.crash().is_some();
        if has_crashed && language::reports_oversized_file(&ran.stderr) {
            ending.usage.exceeded = Some(Exceeded::Disk);
        }
        ending.obstacle = trouble
            .or_else(|| self.executor.failure_to_start(program, spec, ran))
            .or_else(|| obstacle::in_run(case, program, ran, &ending, self.executor));
        ending
    }
}

/// Keeps as much of a run as reports will want. Also returns the whole output.
fn outcome(case: &Case, ending: Ending, findings: Findings, ran: Ran) -> (Outcome, Data) {
    let findings =
        obstacle::after_refusal(ran.refused, &ending, obstacle::excuse(&ending, findings));
    let is_plainly_right = ending.is_as_required()
        && matches!(findings.assessment, Assessment::Right { credit: None, .. })
        && findings.tests.is_empty();
    let shows_output = !is_plainly_right && kind_of(case).shows_output();
    let output = shows_output.then(|| ran.stdout.excerpt(EXCERPT).ok()).flatten();
    let report = ran.files.iter().flatten().filter(|_| matches!(case.kind, Kind::Suite(_)));
    let shown =
        report.chain([&ran.stdout]).filter(|_| !is_plainly_right && case.kind.command().is_some());
    let shown = shown.filter_map(|data| data.excerpt(1 << 20).ok());
    let outcome = Outcome {
        caught_errors: shown.map(|text| language::errors_shown_in(&text)).collect(),
        doubtful: ran.usage.is_borderline(&ending.limits),
        ending,
        findings,
        output_digest: ran.stdout.digest,
        output: output.unwrap_or_default(),
        stderr: if is_plainly_right { shorten(&ran.stderr, 400) } else { ran.stderr },
        transcript: String::new(),
    };
    (outcome, ran.stdout)
}
