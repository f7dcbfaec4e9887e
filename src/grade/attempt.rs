//! One program on one case: what is run, and the key under which its outcome is cached.

use std::borrow::Cow;

use super::outcome::{EXCERPT, Outcome};
use super::tools::Ready;
use super::{Grader, Prepared};
use crate::exec::{ExecError, Lane, Program, ToolchainEnv};
use crate::model::{
    Action, Case, Data, Digest, Exceeded, File, Limits, PROGRAM_DIR, Ran, RunSpec, Verdict, shorten,
};

/// Why a case cannot be run on a program.
pub enum Unfit {
    /// The submission is not of the kind that the case is for.
    Submission(String),
    Judge(ExecError),
}

impl From<ExecError> for Unfit {
    fn from(error: ExecError) -> Self {
        Self::Judge(error)
    }
}

impl From<Unfit> for Outcome {
    fn from(unfit: Unfit) -> Self {
        match unfit {
            Unfit::Submission(reason) => Self::new(Verdict::Missing, Some(reason)),
            Unfit::Judge(error) => Self::judge_error(error),
        }
    }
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

impl Grader<'_> {
    pub(super) fn spec(&self, case: &Case, program: &Program) -> Result<RunSpec, Unfit> {
        let settings = &case.settings;
        let mut tools = Cow::Borrowed(&program.tools);
        let is_plain = settings.wrapper.is_empty() && case.command().is_none();
        let mut wrapper = if is_plain { Vec::new() } else { self.add_tools(case, tools.to_mut())? };
        let mut spec = program.spec_at(&tools, limits_for(case, program));
        match &case.action {
            Action::Run => spec.add_case_args(&case.args),
            Action::Call { setup, code, .. } => {
                let entry = program.entry.as_ref().filter(|_| program.language.name == "python");
                let entry = format!(
                    "{PROGRAM_DIR}/{}",
                    entry.ok_or_else(|| Unfit::Submission(
                        "this case calls Python code, but no Python file was handed in".into()
                    ))?
                );
                let request = serde_json::json!({ "setup": setup, "call": code }).to_string();
                spec.place([
                    File::new(".judge/call.py", Data::new(include_str!("call.py"))),
                    File::new(".judge/call.json", Data::new(request)),
                ]);
                spec.argv.retain(|word| *word != entry);
                spec.argv.extend([".judge/call.py".into(), entry, ".judge/call.json".into()]);
            }
            Action::Command { line, .. } | Action::Test { line, .. } => {
                // The command gets the program's words as its own arguments, which need no quoting.
                let mut run = std::mem::take(&mut spec.argv);
                if line.contains("{run}") {
                    run.splice(..0, wrapper.drain(..));
                }
                let line = line.replace("{run}", "\"$@\"").replace("{entry}", "\"$JUDGE_ENTRY\"");
                spec.argv = ["/bin/sh", "-c", &line, "sh"]
                    .map(String::from)
                    .into_iter()
                    .chain(run)
                    .collect();
                spec.env.insert(
                    "JUDGE_ENTRY".into(),
                    program.entry.as_ref().map(|entry| format!("./{entry}")).unwrap_or_default(),
                );
                spec.files.clear();
                spec.in_program = true;
            }
        }
        spec.argv.splice(..0, wrapper);
        spec.env.extend(settings.env.clone());
        spec.stdin = case.input.clone();
        spec.place(case.files.iter().cloned());
        spec.collect = case.outputs().map(str::to_owned).collect();
        Ok(spec)
    }

    /// Makes the programs that a case's wrapper and command name available, and returns the wrapper.
    /// If either starts with one that this machine lacks, it would fail for every student alike, so
    /// that is the judge's error.
    pub(super) fn add_tools(
        &self,
        case: &Case,
        tools: &mut ToolchainEnv,
    ) -> Result<Vec<String>, ExecError> {
        const SHELL_WORDS: [&str; 17] = [
            "cd", "if", "for", "while", "until", "case", "set", "exit", "export", "exec", "ulimit",
            "umask", "read", "eval", "trap", "unset", "command",
        ];
        let mut wrapper = case.settings.wrapper.clone();
        self.executor.resolve(&mut wrapper, tools, true)?;
        let Some(line) = case.command() else { return Ok(wrapper) };
        tools.add_named_in(line, &self.executor.toolchains);
        let is_name = |word: &&str| {
            word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_alphanumeric() || "+-._".contains(c))
                && !SHELL_WORDS.contains(word)
        };
        if let Some(first) = line.split_whitespace().find(|word| *word != "!").filter(is_name) {
            tools.add(&*self.executor.toolchains.find_untrusted(first)?);
        }
        Ok(wrapper)
    }

    /// Everything that the outcome of `spec` on `case` depends on.
    pub(super) fn key(
        &self,
        prepared: &Prepared,
        case: &Case,
        program: &Program,
        spec: &RunSpec,
    ) -> Digest {
        let checker = case.settings.checker.as_ref().map(|checker| {
            let tool = prepared.checker(checker).ok().map(|ready| match ready {
                Ready::Builtin(builtin) => Digest::of(&builtin.name),
                Ready::Program(program) => {
                    Digest::of(&program.spec(prepared.problem.own_limits.tools))
                }
            });
            (tool, checker.protocol, &checker.args, checker.interactive, checker.scores)
        });
        let raises =
            if let Action::Call { raises, .. } = &case.action { raises.as_deref() } else { None };
        Digest::of(&(
            spec,
            &case.expected,
            &case.expected_files,
            case.exit_code,
            raises,
            &case.settings.comparison,
            checker,
            &program.language.out_of_memory,
        ))
    }

    /// Runs `spec` and judges it. Also returns the whole output.
    pub(super) fn attempt(
        &self,
        prepared: &Prepared,
        case: &Case,
        program: &Program,
        spec: &RunSpec,
    ) -> (Outcome, Data) {
        let judged = match case.settings.checker.as_ref().filter(|_| case.is_interactive()) {
            Some(interactor) => self.interact(prepared, case, interactor, program, spec).map(|(talk, ruled)| {
                let mut outcome = match self.fault(case, program, spec, &talk.program) {
                    _ if talk.interactor_first && ruled.verdict != Verdict::Accepted => ruled,
                    Some(_) if is_held_up(&talk.program, &talk.interactor) => Outcome::judge_error("the interactor kept the program waiting until its time was up; make it faster, or raise `time`"),
                    Some(fault) => fault,
                    None => ruled,
                };
                // The program's clock runs on while the interactor waits for a CPU.
                outcome.doubtful = talk.program.usage.exceeded == Some(Exceeded::Wall) && talk.interactor.usage.stalled > talk.program.usage.wall / 4;
                outcome.transcript = talk.transcript;
                (outcome, talk.program)
            }),
            None => self.executor.run(Lane::Submission, program, spec).and_then(|ran| Ok((self.assess(prepared, case, program, spec, &ran)?, ran))),
        };
        let (mut outcome, ran) = match judged {
            Ok(judged) => judged,
            Err(error) => return (Outcome::judge_error(error), Data::default()),
        };
        outcome.doubtful |= ran.usage.is_borderline(&spec.limits);
        outcome.ran = Some((ran.usage, ran.stdout.digest));
        if outcome.verdict == Verdict::Accepted
            && outcome.credit.is_none()
            && outcome.tests.is_empty()
        {
            outcome.stderr = shorten(&ran.stderr, 400);
        } else {
            outcome.stderr = ran.stderr;
            if !matches!(case.action, Action::Call { .. }) {
                outcome.output = ran.stdout.excerpt(EXCERPT).unwrap_or_default();
            }
        }
        (outcome, ran.stdout)
    }
}

fn is_held_up(program: &Ran, interactor: &Ran) -> bool {
    let (program, interactor) = (program.usage, interactor.usage);
    program.exceeded == Some(Exceeded::Wall)
        && interactor.cpu > program.wall / 2
        && interactor.cpu > program.cpu * 4
}
