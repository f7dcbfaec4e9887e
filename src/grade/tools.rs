//! A problem's own programs: building them, and running generators and validators.

use std::sync::Arc;

use crate::builtin::{self, Builtin};
use crate::content::log_about;
use crate::exec::{ExecError, Executor, OutcomeCache, Program, ToolchainEnv};
use crate::language::{self, PlanRequest, Unplanned};
use crate::model::{
    Data, End, ExitCode, File, Handin, Language, Limits, Problem, Ran, Seed, Tool, fault, shorten,
};

pub enum BuiltTool {
    Builtin(&'static Builtin),
    Program(Arc<Program>),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ToolError {
    /// Its language is unknown, or not installed.
    #[error("{0}")]
    Unrunnable(String),
    #[error("{0}")]
    Failed(String),
}

/// Says how one of a problem's programs failed, with the last line of its standard error.
pub fn describe_failure(ran: &Ran, limits: &Limits) -> String {
    let what = fault(&ran.usage, limits, ExitCode::Is(0), false)
        .map_or_else(|| "exited with code 0".into(), |(_, reason)| reason);
    match language::last_message(&ran.stderr) {
        Some(line) => format!("{what}: {}", shorten(line, 300)),
        None => what,
    }
}

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub executor: &'a Executor,
    pub problem: &'a Problem,
    /// This holds the paths that the problem exposes.
    pub env: &'a ToolchainEnv,
}

impl<'a> Tools<'a> {
    /// Builds a tool. `role` is its name in messages, such as "checker".
    pub fn build(&self, role: &str, tool: &Tool) -> Result<BuiltTool, ToolError> {
        let subject = format!("the {role} {}", tool.name());
        log_about(&self.problem.id, &subject, || self.build_program(role, tool))
    }

    fn build_program(&self, role: &str, tool: &Tool) -> Result<BuiltTool, ToolError> {
        let (name, files, entry) = match tool {
            Tool::Builtin(name) => {
                return builtin::find(name)
                    .map(BuiltTool::Builtin)
                    .ok_or_else(|| ToolError::Failed(format!("there is no built-in {name}")));
            }
            Tool::Source { name, files, entry } => (name, files, entry),
        };
        // The problem's own programs use the default flags, not those that are set for students.
        let defaults = language::builtin();
        let with_default_flags = |language: &Language| match defaults
            .iter()
            .find(|default| default.name == language.name)
        {
            Some(default) => Language { flags: default.flags.clone(), ..language.clone() },
            None => language.clone(),
        };
        let problem = self.problem;
        let languages: Vec<_> = problem.settings.languages.iter().map(with_default_flags).collect();
        let handin = Handin { entry: Vec::from_iter(entry.clone()), ..Handin::default() };
        let about = |what: String| format!("the {role} {name} cannot be run: {what}");
        let is_absent = |name: &str| self.executor.toolchains.find_untrusted(name).is_err();
        let fitted =
            |file: &File| language::fit_tool(file, is_absent).unwrap_or_else(|| file.clone());
        let mut plan = language::plan(
            &Vec::from_iter(files.iter().map(fitted)),
            PlanRequest {
                problem: role,
                handin: &handin,
                languages: &languages,
                needs_entry: true,
                focus: &[],
                called: &[],
                outputs: &[],
                leftovers: &language::Leftovers::default(),
                layout: &language::Layout::default(),
                early_exit: language::EarlyExit::Allowed,
                tools: language::CaseTools::default(),
                case_sources: &[],
            },
        )
        .map_err(|error| match error {
            Unplanned::Missing(_) => {
                ToolError::Unrunnable(about("its language is not one that this judge knows".into()))
            }
            Unplanned::Ambiguous(names) => ToolError::Failed(about(format!(
                "it could start at any of {}; call one of them `main`",
                names.join(", ")
            ))),
            other => ToolError::Failed(about(other.to_string())),
        })?;
        language::keep_assertions_of_tool(&mut plan);
        if role == "interactor" && problem.package.is_none() {
            language::send_each_line(&mut plan);
        }
        let build = self
            .executor
            .build(&plan, self.env, &handin, problem.own_limits.build, true)
            .map_err(|error| match error {
            ExecError::Missing(_) => ToolError::Unrunnable(about(error.to_string())),
            other => ToolError::Failed(about(other.to_string())),
        })?;
        build.program.map(|program| BuiltTool::Program(Arc::new(program))).map_err(|reason| {
            ToolError::Failed(about(format!("{reason}\n{}", build.log.trim_end())))
        })
    }

    /// The cached runs of a tool.
    pub fn cached_runs(&self, tool: &BuiltTool) -> OutcomeCache<'a> {
        match tool {
            BuiltTool::Builtin(_) => OutcomeCache::default(),
            BuiltTool::Program(program) => {
                OutcomeCache::open(self.executor.cache.as_ref(), program.key)
            }
        }
    }

    pub fn generate(
        &self,
        generator: &BuiltTool,
        cache: &OutcomeCache,
        Seed { seed, size }: Seed,
    ) -> Result<Data, String> {
        let program = match generator {
            BuiltTool::Builtin(builtin) => {
                return self
                    .executor
                    .sandbox
                    .scratch
                    .spill_dir()
                    .keep((builtin.generate)(seed, size).as_bytes())
                    .map_err(|error| error.to_string());
            }
            BuiltTool::Program(program) => program,
        };
        let mut spec = program.spec(self.problem.own_limits.tools);
        spec.add_case_args(&[seed.to_string(), size.to_string()]);
        let ran = self
            .executor
            .produce(cache, program, &spec, |ran| ran.usage.succeeded())
            .map_err(|error| error.to_string())?;
        if ran.usage.succeeded() {
            Ok(ran.stdout)
        } else {
            Err(format!(
                "the generator, given {seed} {size}, {}",
                describe_failure(&ran, &spec.limits)
            ))
        }
    }

    /// `Ok(Some(_))` says why the input is not legal; `Err` says that the validator failed.
    pub fn validate(
        &self,
        validator: &BuiltTool,
        cache: &OutcomeCache,
        input: &Data,
        args: &[String],
    ) -> Result<Option<String>, String> {
        self.validate_with_files(validator, cache, input, args, &[])
    }

    /// As [`Self::validate`], with `files` in the validator's working folder.
    pub fn validate_with_files(
        &self,
        validator: &BuiltTool,
        cache: &OutcomeCache,
        input: &Data,
        args: &[String],
        files: &[File],
    ) -> Result<Option<String>, String> {
        let program = match validator {
            BuiltTool::Builtin(builtin) => {
                return Ok((builtin.validate)(&input.bytes().map_err(|error| error.to_string())?)
                    .err()
                    .map(|error| error.to_string()));
            }
            BuiltTool::Program(program) => program,
        };
        let mut spec = program.spec(self.problem.own_limits.tools);
        spec.add_case_args(args);
        spec.place(files.iter().cloned());
        spec.stdin = input.clone();
        let ran = self
            .executor
            .produce(cache, program, &spec, |ran| ran.usage.exceeded.is_none())
            .map_err(|error| error.to_string())?;
        let said = || {
            [ran.stderr.clone(), ran.stdout.excerpt(1024).unwrap_or_default()]
                .iter()
                .find_map(|text| text.trim().lines().last().map(|line| shorten(line.trim(), 300)))
        };
        match (ran.usage.exceeded, ran.usage.end) {
            (None, End::Exited(42)) => Ok(None),
            (None, End::Exited(0)) if self.problem.package.is_none() => Ok(None),
            (None, End::Exited(code)) => {
                Ok(Some(said().unwrap_or_else(|| format!("the validator exited with code {code}"))))
            }
            // A failed `assert` is how many validators reject an input.
            (None, End::Signaled(libc::SIGABRT)) => {
                Ok(Some(said().unwrap_or_else(|| "the validator aborted".into())))
            }
            _ => Err(format!("the validator {}", describe_failure(&ran, &spec.limits))),
        }
    }
}
