//! What the runner asks of each kind of case.

use crate::exec::{ExecError, Executor, Program};
use crate::grade::checker::Checkers;
use crate::grade::outcome::{EXCERPT, Findings, NotRun};
use crate::model::{Case, ExitCode, Kind, Ran, RunSpec, Settings, shorten};

/// A run that is being put together. It starts as a plain run of the program.
pub struct Launch<'a> {
    pub spec: RunSpec,
    pub program: &'a Program,
    pub case: &'a Case,
    /// The wrapper command. It goes before the command line, unless the kind moves it elsewhere.
    pub wrapper: Vec<String>,
    /// Whether `sh` has been seen not to understand the case's command.
    pub needs_bash: bool,
}

/// A run that ended as its case requires, and what is needed to assess it.
pub struct Finished<'a> {
    pub case: &'a Case,
    pub ran: &'a Ran,
    pub executor: &'a Executor,
    pub checkers: &'a Checkers,
}

pub trait CaseKind {
    /// Turns a plain run of the program into the run of this case.
    fn launch(&self, launch: &mut Launch) -> Result<(), NotRun>;

    /// Says whether the run's answer is right. An error is a failure of the judge.
    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError>;

    /// Returns a copy of this kind, completed from the reference's run of `case`. The error is the
    /// end of a sentence that starts with "the reference".
    fn with_answer(&self, case: &Case, ran: &Ran) -> Result<Kind, String>;

    /// What reports show to say how the case is run.
    fn invocation(&self) -> Option<String>;

    /// Returns an error if no program could match the expected answer, or if every program would.
    fn validate(&self, _settings: &Settings) -> Result<(), ExecError> {
        Ok(())
    }

    /// The exit code that the process must give.
    fn exit_code(&self, settings: &Settings) -> ExitCode {
        settings.exit_code
    }

    /// Whether a crash could pass for the exit code that the case is looking for.
    fn could_reward_crash(&self, _settings: &Settings) -> bool {
        false
    }

    /// Whether the run could end well although the program has crashed.
    fn could_hide_crash(&self) -> bool {
        false
    }

    /// Whether the way in which the reference ends says how a right program may end.
    fn learns_from_reference(&self, settings: &Settings) -> bool {
        settings.may_raise.is_none()
            && (self.could_reward_crash(settings) || self.could_hide_crash())
    }

    /// Whether it starts the program, which then needs an entry point.
    fn starts_program(&self) -> bool {
        true
    }

    /// The names that it uses from the submission. They help to find the entry point.
    fn called_names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Whether a runtime's out-of-memory message means that the run itself ran out of memory.
    fn trusts_out_of_memory_message(&self) -> bool {
        true
    }

    /// Whether standard output is the program's own, and so worth showing.
    fn shows_output(&self) -> bool {
        true
    }
}

/// The last line that a run printed, in brackets, to end a sentence on its failure.
pub fn last_line_suffix(ran: &Ran) -> String {
    let output = ran.stdout.excerpt(EXCERPT).unwrap_or_default();
    let line = [&ran.stderr, &output].into_iter().find_map(|text| text.trim().lines().last());
    line.map(|line| format!(" ({})", shorten(line.trim(), 200))).unwrap_or_default()
}
