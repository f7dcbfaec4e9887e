//! A second run of a command that builds the program, in a folder without the judge's own build.

use super::{Runner, Task, undecided};
use crate::exec::{ExecError, Lane};
use crate::grade::command_lacks::scripts_of;
use crate::grade::outcome::Outcome;
use crate::grade::second_try::Performed;
use crate::language::fresh_build::{Building, FreshRun};
use crate::language::{make, pattern};
use crate::model::{Data, Exceeded, Kind, Limits, RunSpec};

const OVER_LIMITS: &str = "it passes once the command builds it anew, but that run does not keep the limits; \
    raise them to allow for the compiler, or give the score in the adjustments file";

const BUILD_OVER_LIMITS: &str = "it goes past a limit once the command builds it anew; \
    raise the limits to allow for the compiler, or give the score in the adjustments file";

pub const SLOW_COMPILER: &str = "it keeps the time limit only without the time of the command's compiler; \
    raise the limit to allow for that, or give the score in the adjustments file";

impl Task<'_> {
    /// Its command, if that could find a build of the judge's in its folder.
    pub(super) fn building(&self) -> Option<Building<'_>> {
        let Self { case, program, .. } = self;
        let Kind::Command(command) = &case.kind else { return None };
        program.is_compiled().then(|| Building {
            line: &command.line,
            compares_output: command.expected.is_some() || command.compares_output,
            supplied: &program.supplied,
            of_case: &case.files,
            sources: program.files(),
        })
    }

    /// The same task without that build. The compiler gets the limits of a build.
    pub(super) fn unbuilt(&self, building: &Building) -> Self {
        let Self { program, spec, .. } = self;
        let limits = Limits {
            time: spec.limits.time + program.build_limits().time,
            memory: spec.limits.memory.max(program.build_limits().memory),
            ..spec.limits
        };
        let mut fresh =
            RunSpec { in_program: false, limits, files: building.fresh_files(), ..spec.clone() };
        fresh.place(spec.files.iter().cloned());
        if program.language.name == make::NAME && !program.language.flags.is_empty() {
            let flags =
                Vec::from_iter(program.language.flags.iter().map(|flag| flag.replace(' ', "\\ ")));
            fresh.env_mut().insert("MAKEFLAGS".into(), flags.join(" "));
        }
        self.with_spec(fresh)
    }
}

impl Runner<'_> {
    /// Whether a command that starts a compiler has `failed` only by the time that this takes.
    pub(super) fn is_slowed_by_compiler(
        &self,
        task: &Task,
        failed: &Outcome,
    ) -> Result<bool, ExecError> {
        let is_slow = matches!(failed.ending.usage.exceeded, Some(Exceeded::Cpu | Exceeded::Wall));
        if !is_slow {
            return Ok(false);
        }
        let given = task.program.supplied.iter().chain(&task.case.files);
        let in_python =
            given.filter(|own| own.extension() == "py" && task.case.kind.command().is_some());
        let in_python =
            in_python.map(|own| own.data.start_of_text(1 << 16).replace(['"', '\''], ";"));
        let scripts =
            Vec::from_iter(scripts_of(task.case, task.program).into_iter().chain(in_python))
                .join("\n");
        let step =
            pattern!(r"(?m)(?:^|[;&]) *((?:g?cc|[gc]\+\+|clang[+]*|javac|rustc|mkdir) [^&;|\n]*)");
        let steps =
            Vec::from_iter(step.captures_iter(&scripts).map(|found| found.extract::<1>().1[0]));
        if steps.is_empty() {
            return Ok(false);
        }
        let with_more = |time| {
            let limits = Limits { time: task.spec.limits.time + time, ..task.spec.limits };
            RunSpec { limits, ..task.spec.clone() }
        };
        let mut compiling = with_more(task.program.build_limits().time);
        compiling.replace_command(steps.join("; "));
        let taken = self.executor.run(Lane::Submission, task.program, &compiling)?.usage.cpu;
        Ok(taken > task.spec.limits.time / 4
            && self.perform_as_given(&task.with_spec(with_more(taken)))?.0.is_flawless())
    }

    /// Returns that run if it counts in place of the `usual` one. Only the usual one shows whether the limits are kept.
    pub(super) fn without_earlier_build(&self, task: &Task, usual: (Outcome, Data)) -> Performed {
        let building = task.building().filter(|_| usual.0.ending.usage.exceeded.is_none());
        let Some((purpose, building)) = building.and_then(|own| Some((own.fresh_run()?, own)))
        else {
            return Ok(usual);
        };
        let has_passed = usual.0.is_flawless();
        let may_be_in_the_way = || {
            let sign = pattern!(
                r"make(?:\[[0-9]\])?: (?:\*|Nothing to|.* is up to date)|NoClassDef|find or load"
            );
            task.case.kind.command().is_some_and(|line| line.contains("make -n"))
                || sign.is_match(&usual.0.stderr)
                || sign.is_match(&usual.1.start_of_text(1 << 12))
        };
        if purpose == FreshRun::Excuses && (has_passed || !may_be_in_the_way())
            || purpose == FreshRun::DecidesIfBroken && !has_passed
        {
            return Ok(usual);
        }
        let fresh = self.perform_as_given(&task.unbuilt(&building))?;
        let errors = fresh.0.errors();
        let counts = fresh.0.is_flawless() != has_passed
            && match purpose {
                FreshRun::DecidesIfComplete if has_passed => {
                    !pattern!(r"not found|No such file|No rule to").is_match(&errors)
                }
                FreshRun::DecidesIfBroken => {
                    pattern!(r":[0-9]+: (?:fatal )?error").is_match(&errors)
                }
                _ => true,
            };
        let (usage, limits) = (&fresh.0.ending.usage, &task.spec.limits);
        if counts && !has_passed && (usage.cpu > limits.time || usage.memory > limits.memory) {
            return Ok(undecided(usual, OVER_LIMITS));
        }
        if counts && fresh.0.ending.usage.exceeded.is_some() {
            return Ok(undecided(usual, BUILD_OVER_LIMITS));
        }
        Ok(if counts { fresh } else { usual })
    }
}
