//! Running one built program on one case, whoever wrote the program.

use std::cell::Cell;
use std::collections::HashMap;

use super::checker::Checkers;
use super::command_lacks;
use super::data_copies;
use super::early_exit;
use super::hidden_crash;
use super::keyboard::Keyboard;
use super::kinds::{Finished, Launch, kind_of};
use super::line_ends::OpenInputs;
use super::obstacle;
use super::outcome::{Attempt, EXCERPT, Findings, NotRun, Outcome};
use super::safeguards::Safeguards;
use super::second_try::{Failed, Performed, SecondAnswer, can_use_terminal};
use super::suite::{self, Process};
use crate::exec::{ExecError, Executor, Lane, OutcomeCache, Program, ToolchainEnv};
use crate::language;
use crate::model::{
    Assessment, Case, Checker, Data, Digest, Ending, Exceeded, Kind, Limits, Ran, RunSpec,
    SharedFolders, SharedUse, Verdict, shorten,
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
    /// The most that any of the task's runs has needed of the shared folders.
    shared_use: Cell<SharedUse>,
}

impl Task<'_> {
    fn with(&self, shared_folders: SharedFolders) -> Self {
        let spec = RunSpec { shared_folders, ..self.spec.clone() };
        Self { spec, shared_use: Cell::default(), ..*self }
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

    /// Runs a case that has no answer yet. The run is kept whole, and is not assessed.
    pub fn record(
        &self,
        case: &Case,
        program: &Program,
        cache: &OutcomeCache,
    ) -> Result<(Ending, Ran), NotRun> {
        let task = self.task(case, program)?.with(SharedFolders::Watched);
        let keep = |ran: &Ran| self.ending(&task, ran).is_as_required();
        let ran = self.executor.produce(cache, program, &task.spec, keep)?;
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
        let settings = &case.settings;
        let limits = limits_for(case, program);
        let (spec, wrapper) = if settings.wrapper.is_empty() && case.kind.command().is_none() {
            (program.spec(limits), Vec::new())
        } else {
            let mut tools = program.tools.clone();
            let wrapper = add_tools(self.executor, case, &mut tools)?;
            (program.spec_at(&tools, limits), wrapper)
        };
        let mut launch = Launch { spec, program, case, wrapper };
        kind_of(case).launch(&mut launch)?;
        let Launch { mut spec, wrapper, .. } = launch;
        for (name, value) in &settings.env {
            spec.env_mut().insert(name.clone(), value.clone());
        }
        spec.place(data_copies::replacements(case, program));
        spec.place(case.files.iter().cloned());
        self.safeguards.apply(&mut spec, case, program);
        self.safeguards.fit_to_driver(&mut spec, case, program)?;
        spec.argv.splice(..0, wrapper);
        spec.stdin = case.input.clone();
        spec.shared_folders = SharedFolders::Closed;
        spec.case_name = Some(case.name.clone());
        spec.collect = case.kind.written_files().into_iter().map(str::to_owned).collect();
        Ok(Task { case, program, spec, shared_use: Cell::default() })
    }

    /// The hash of everything that a task's outcome depends on.
    fn cache_key(&self, Task { case, program, spec, .. }: &Task) -> Digest {
        let settings = &case.settings;
        let checker = settings.checker.as_ref().map(|checker| self.checkers.cache_key(checker));
        let signs = &program.language.out_of_memory;
        let ending = (settings.exit_code, &settings.may_raise, self.open_inputs.is_sure(case));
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
        let usual = self.perform_as_given(task)?;
        let perform =
            |spec| self.perform_as_given(&Task { spec, shared_use: Cell::default(), ..*task });
        if !usual.0.is_flawless() {
            return self.failed(task).try_again(usual, |spec| perform(spec.clone()));
        }
        if let Some(spec) = self.safeguards.with_marks(&task.spec, task.case, task.program) {
            let ran = self.executor.run(Lane::Submission, task.program, &spec)?;
            if ran.usage.succeeded() && language::shows_unfinished_driver(&ran.stderr) {
                let findings = self.safeguards.unfinished_driver();
                return Ok((Outcome { findings, ..usual.0 }, usual.1));
            }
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

    fn run_and_assess(&self, task: &Task) -> Result<(Outcome, Data), ExecError> {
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
        let Self { executor, checkers, .. } = *self;
        let finished = Finished { case: task.case, ran: &ran, executor, checkers };
        let findings = match ending.is_as_required() {
            true => kind_of(task.case).assess(&finished)?,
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
        if let Some(why) = command_lacks::missing_answer(case, program, &outcome.stderr) {
            outcome.ending.obstacle = Some(why.clone());
            outcome.findings = Assessment::Failed(why).into();
        } else if outcome.is_flawless() {
            let shown =
                shown.as_ref().filter(|_| command_lacks::may_lack_tool(case, program, executor));
            let errors = shown.map_or_else(|| Ok(outcome.stderr.clone()), errors)?;
            if let Some(why) = command_lacks::in_pass(case, program, executor, &errors) {
                outcome.findings = Assessment::Failed(why).into();
            }
        } else if let Some(spec) =
            shown.as_ref().or(command_lacks::with_tracebacks_shown(spec).as_ref())
            && outcome.stderr.is_empty()
            && outcome.ending.usage.exceeded.is_none()
        {
            let errors = executor.run(Lane::Submission, program, spec)?.stderr;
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
        ending.obstacle =
            obstacle::in_conversation(&conversation.program, &conversation.interactor)
                .or(ending.obstacle);
        // The program's clock runs on while the interactor waits for a CPU.
        let was_starved = ending.usage.exceeded == Some(Exceeded::Wall)
            && conversation.interactor.usage.stalled > ending.usage.wall / 4;
        let (mut outcome, output) = outcome(task.case, ending, findings, conversation.program);
        outcome.doubtful |= was_starved;
        outcome.transcript = conversation.transcript;
        Ok((outcome, output))
    }

    fn ending(&self, Task { case, program, spec, shared_use }: &Task, ran: &Ran) -> Ending {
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

/// A case's limits, scaled for the program's language.
fn limits_for(case: &Case, program: &Program) -> Limits {
    let (limits, language) = (case.settings.limits, &program.language);
    Limits {
        time: limits.time.mul_f64(language.time_factor),
        memory: (limits.memory as f64 * language.memory_factor) as u64,
        ..limits
    }
}

/// Adds to `tools` the programs that a case's wrapper and command use, and returns the wrapper. If
/// either starts with a program that this machine lacks, it would fail for every student alike, so
/// that is the judge's error.
pub fn add_tools(
    executor: &Executor,
    case: &Case,
    tools: &mut ToolchainEnv,
) -> Result<Vec<String>, ExecError> {
    const SHELL_WORDS: [&str; 17] = [
        "cd", "if", "for", "while", "until", "case", "set", "exit", "export", "exec", "ulimit",
        "umask", "read", "eval", "trap", "unset", "command",
    ];
    let mut wrapper = case.settings.wrapper.clone();
    executor.resolve(&mut wrapper, tools, true)?;
    let Some(line) = case.kind.command() else { return Ok(wrapper) };
    tools.add_named_in(line, &executor.toolchains);
    tools.add_started_by(line, &executor.toolchains);
    let is_name = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "+-._".contains(c))
            && !SHELL_WORDS.contains(word)
    };
    if let Some(first) = line.split_whitespace().find(|word| *word != "!").filter(is_name) {
        tools.add(&*executor.toolchains.find_untrusted(first)?);
    }
    Ok(wrapper)
}
