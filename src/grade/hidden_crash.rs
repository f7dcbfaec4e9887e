//! Finds a crash that the run's exit code does not show: one that passes for an exit code, one behind
//! a pipe, or one in a thread.

use super::command_lacks::scripts_of;
use super::kinds::{kind_of, with_named_starts};
use crate::exec::{ExecError, Executor, Lane, Program};
use crate::language::{self, Exited, pattern, shell};
use crate::model::{Case, End, ExitCode, File, Kind, Ran, RunSpec};

/// The kind of failure that ended the program, if its exit code could otherwise earn it points.
pub fn find(
    case: &Case,
    program: &Program,
    spec: &RunSpec,
    ran: &Ran,
    executor: &Executor,
) -> Result<Option<String>, ExecError> {
    let (None, End::Exited(code)) = (ran.usage.exceeded, ran.usage.end) else { return Ok(None) };
    let by_name = with_named_starts(case, program);
    let (kind, line) = (kind_of(by_name.as_ref().unwrap_or(case)), case.kind.command());
    let source_has = |text: &str| program.source_has(text);
    let failure = if kind.could_reward_crash(&case.settings) {
        let code = line.is_none().then_some(code);
        let find = |stderr: &str| shown_by(stderr, code, program);
        // A command or the program may have sent its errors to standard output.
        let absent = || {
            let message = pattern!(
                r"(?m-u)^(?:/bin/)?(?:ba)?sh: (?:line )?\d+: (\./[\w-]+): (?:not found|No such file)|can't open file '(?:[ -&(-~]*/)?(\w+\.py)'"
            );
            let (_, [name]) =
                by_name.as_ref().and_then(|_| message.captures(&ran.stderr))?.extract();
            Some(format!("the want of {name}"))
        };
        find(&ran.stderr).or_else(|| find(&ran.stdout.excerpt(1 << 16).ok()?)).or_else(absent)
    } else if code == 0 && kind.could_hide_crash() {
        in_command(case, by_name.is_some(), program, spec, ran, executor)?
            .or_else(|| by_name.as_ref().and_then(|_| in_script(case, program, ran)))
    } else if code == 0 && matches!(case.kind, Kind::Command(_)) {
        in_script(case, program, ran)
    } else {
        None
    };
    let in_thread = || {
        (code == 0)
            .then(|| in_thread(case, program, ran).or_else(|| in_child(case, program, ran)))?
    };
    // A case that asks for the exit code of a panic or of a signal asks for that failure.
    let is_asked_for = |failure: &str| {
        language::exit_codes_asking_for(failure).iter().any(|&own| {
            case.settings.exit_code == ExitCode::Is(own) && code == own
                || line.is_some_and(|line| shell::tests_for_exit_code(line, own))
        })
    };
    let is_allowed = |failure: &str| {
        let allowed = case.settings.may_raise.as_ref();
        allowed.is_some_and(|own| {
            own == failure || language::is_exception_of(failure, own, source_has)
        })
    };
    // Under such a command, the task may be to refuse in that way.
    let is_on_purpose = |failure: &str| {
        let name = failure.rsplit('.').next().unwrap_or(failure);
        let raises_it =
            || ["raise", "throw new"].iter().any(|word| source_has(&format!("{word} {name}")));
        let is_at_raise = || {
            pattern!(r"(?m)^ {4}(?:.*: *)?(?:raise|assert)[ (]").is_match(&ran.stderr)
                || ["raise\n", "raise\r", "raise e", "raise  ", "raise #", "raise \n"]
                    .iter()
                    .any(|sign| source_has(sign))
        };
        by_name.is_some()
            && match kind.could_reward_crash(&case.settings) {
                true => {
                    raises_it()
                        || program.language.name == "python" && is_at_raise()
                        || failure == language::ABORTED && source_has("assert(")
                }
                false if program.language.name == "python" => is_at_raise(),
                false => raises_it(),
            }
    };
    Ok(failure.or_else(in_thread).filter(|failure| {
        !is_asked_for(failure) && !is_allowed(failure) && !is_on_purpose(failure)
    }))
}

/// The uncaught failure that `stderr` reports, for a run of `program` that exited with `code`.
fn shown_by(stderr: &str, code: Option<i32>, program: &Program) -> Option<String> {
    let exited = Exited { language_name: &program.language.name, code, stderr };
    language::uncaught_failure(&exited, |text| program.source_has(text))
}

/// The failure that ended the program in a command that went on without it, such as `{run} | sort`.
///
/// A report on standard error may come from a child, from another part of the command, or from a
/// program that carried on. So the command is run again, to see the program's own exit code.
fn in_command(
    case: &Case,
    is_by_name: bool,
    program: &Program,
    spec: &RunSpec,
    ran: &Ran,
    executor: &Executor,
) -> Result<Option<String>, ExecError> {
    if ran.stderr.is_empty() {
        return Ok(None);
    }
    let of_bash = || shell::fault_reported_by_bash(&ran.stderr);
    if let Some(signal) = language::signal_reported_by_shell(&ran.stderr).or_else(of_bash) {
        return Ok((!program.source_has(signal)).then(|| signal.to_owned()));
    }
    let Some(line) = &spec.case_command else { return Ok(None) };
    let is_by_name = is_by_name && !asks_for_failure(line);
    if shown_by(&ran.stderr, None, program).is_none() || language::reports_broken_pipe(&ran.stderr)
    {
        return Ok(None);
    }
    let mut watched = spec.clone();
    watched.replace_command(shell::with_exit_codes_reported(line, is_by_name));
    let again = executor.run(Lane::Submission, program, &watched)?.stderr;
    let failure = shell::reported_exit_codes(&again).find_map(|code| match code {
        code if code == 128 + libc::SIGABRT => Some(language::ABORTED.to_owned()),
        code => shown_by(&again, Some(code), program),
    });
    // A command that only searches the output need not give the program all of its input, and one that names it may leave a last question open.
    let is_starved = |kind: &String| {
        language::is_end_of_input(kind)
            && (case.kind.command().is_some_and(shell::reads_only_part) || is_by_name)
    };
    let lacks_windows = is_by_name && again.contains("No such file or directory: 'C:");
    Ok(failure.filter(|kind| {
        !is_starved(kind) && !lacks_windows && !language::reports_broken_pipe(&again)
    }))
}

/// The fault that ended the program in a script of the problem's that went on without it.
fn in_script(case: &Case, program: &Program, ran: &Ran) -> Option<String> {
    let has_aborted =
        ran.stderr.lines().any(|line| line.trim_end_matches(" (core dumped)") == language::ABORTED);
    let signal = language::signal_reported_by_shell(&ran.stderr)
        .or(has_aborted.then_some(language::ABORTED))
        .or_else(|| slip_in_python(case, program, &ran.stderr))?;
    let pipes_make = |line: &str| {
        pattern!(r"(?-u)\bmake(?: -[\w-]+)* run\b[ -%'-:<-{]*\|").is_match(line)
            && !shell::provides_for_failure(line)
            && !line.contains("$?")
    };
    let counts = case.kind.command().is_some_and(pipes_make)
        || scripts_of(case, program).iter().skip(1).any(|own| language::must_not_crash(own));
    (counts && !program.source_has(signal)).then(|| signal.to_owned())
}

/// The exception that ended a thread at one of the problem's own assertions. In a suite, the report
/// decides on each test.
fn in_thread(case: &Case, program: &Program, ran: &Ran) -> Option<String> {
    if !matches!(case.kind, Kind::Run(_) | Kind::Command(_)) {
        return None;
    }
    // The lines are counted in the files as they were built.
    let is_supplied = |file: &&File| program.supplied.iter().any(|own| own.name() == file.name());
    let own = program.files().iter().filter(is_supplied).chain(&case.files);
    language::assertion_failed_in_thread(&ran.stderr, own)
}

/// The misuse of memory that a sanitizer, or a valgrind that is to fail the case, has reported in a forked child.
fn in_child(case: &Case, program: &Program, ran: &Ran) -> Option<String> {
    let is_started = matches!(case.kind, Kind::Run(_))
        || matches!(&case.kind, Kind::Command(own) if own.line.contains("{run}"));
    (is_started && (ran.stderr.contains("==") || ran.stderr.contains(": runtime error: ")))
        .then_some(())?;
    let counts_errors =
        case.settings.wrapper.iter().any(|word| word.starts_with("--error-exitcode"));
    let is_reported =
        pattern!(r"==[0-9]+==ERROR: AddressSanitizer: [a-z]|:[0-9]+:[0-9]+: runtime error: ")
            .is_match(&ran.stderr)
            || counts_errors
                && pattern!(r"==[0-9]+== (?:Invalid (?:read|write|free)|Conditional jump)")
                    .is_match(&ran.stderr);
    // A child may be meant to fault.
    let means_it = ["(SIGSEGV)", "null pointer", "division by zero"]
        .iter()
        .any(|sign| ran.stderr.contains(sign));
    let goes_on = case.settings.env.keys().any(|name| name.ends_with("SAN_OPTIONS"));
    let forks = ["fork(", "fork ("].iter().any(|call| program.source_has(call));
    (is_reported && forks && !means_it && !goes_on)
        .then(|| "a misuse of memory in a child process".into())
}

/// The exception that `stderr` reports from a Python program that was started by itself, if nobody raises it on purpose.
fn slip_in_python<'a>(case: &Case, program: &Program, stderr: &'a str) -> Option<&'a str> {
    let report = || {
        pattern!(
            r#"(?m)^Traceback.*\n  File "([^"]+)".*\n(?:  .*\n)*((?:Index|Name|UnboundLocal|Attribute)Error): "#
        )
    };
    let [path, kind] =
        stderr.contains("Traceback").then(|| report().captures(stderr))??.extract().1;
    let is_own =
        program.own_files().iter().any(|file| file.name() == crate::model::file_name(path));
    let may_ask_for_failure =
        scripts_of(case, program).iter().any(|own| asks_for_failure(own) || own.contains("head"));
    let lacks_input = ["argv[", "stdin", "readline"].iter().any(|sign| stderr.contains(sign));
    (is_own && !may_ask_for_failure && !lacks_input).then_some(kind)
}

/// Whether `script` may be checking that the program refuses something.
fn asks_for_failure(script: &str) -> bool {
    pattern!(r"&& *(?:exit 1|false)|! |-z |-eq 0|if python").is_match(script)
}
