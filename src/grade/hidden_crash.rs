//! Finds a crash that the run's exit code does not show: one behind a pipe, or one in a thread.

use crate::exec::{ExecError, Executor, Lane, Program};
use crate::language::{self, Exited, shell};
use crate::model::{Case, File, Kind, Ran, RunSpec};

/// The failure that ended the program in a command that went on without it, such as `{run} | sort`.
///
/// A report on standard error may come from a child, from another part of the command, or from a
/// program that carried on. So the command is run again, to see the program's own exit code.
pub fn in_command(
    case: &Case,
    program: &Program,
    spec: &RunSpec,
    ran: &Ran,
    executor: &Executor,
) -> Result<Option<String>, ExecError> {
    let source_has = |text: &str| program.source_has(text);
    if ran.stderr.is_empty() {
        return Ok(None);
    }
    let of_bash = || shell::fault_reported_by_bash(&ran.stderr);
    if let Some(signal) = language::signal_reported_by_shell(&ran.stderr).or_else(of_bash) {
        return Ok((!source_has(signal)).then(|| signal.to_owned()));
    }
    let find = |code, stderr: &str| {
        let exited = Exited { language_name: &program.language.name, code, stderr };
        language::uncaught_failure(&exited, source_has)
    };
    let Some(line) = &spec.case_command else { return Ok(None) };
    if find(None, &ran.stderr).is_none() || language::reports_broken_pipe(&ran.stderr) {
        return Ok(None);
    }
    let mut watched = spec.clone();
    watched.replace_command(shell::with_exit_codes_reported(line));
    let again = executor.run(Lane::Submission, program, &watched)?.stderr;
    let failure = shell::reported_exit_codes(&again).find_map(|code| match code {
        code if code == 128 + libc::SIGABRT => Some(language::ABORTED.to_owned()),
        code => find(Some(code), &again),
    });
    // A command that only searches the output need not give the program all of its input.
    let is_starved = |kind: &String| {
        language::is_end_of_input(kind) && case.kind.command().is_some_and(shell::reads_only_part)
    };
    Ok(failure.filter(|kind| !is_starved(kind) && !language::reports_broken_pipe(&again)))
}

/// The exception that ended a thread at one of the problem's own assertions. In a suite, the report
/// decides on each test.
pub fn in_thread(case: &Case, program: &Program, ran: &Ran) -> Option<String> {
    if !matches!(case.kind, Kind::Run(_) | Kind::Command(_)) {
        return None;
    }
    // The lines are counted in the files as they were built.
    let is_supplied = |file: &&File| program.supplied.iter().any(|own| own.name() == file.name());
    let own = program.files().iter().filter(is_supplied).chain(&case.files);
    language::assertion_failed_in_thread(&ran.stderr, own)
}
