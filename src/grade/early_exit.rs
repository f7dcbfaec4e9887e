//! The cases that a program would pass by exiting before the problem's checks.

use super::obstacle;
use super::outcome::{Findings, Outcome};
use crate::language::{self, EarlyExit, pattern};
use crate::model::{Assessment, Case, Command, ExitCode, File, Kind, Problem};

/// `case_sources` are those that single cases bring along and compile.
pub fn rule_for(problem: &Problem, case_sources: &[File]) -> EarlyExit {
    let supplied = &[&problem.handin.supplied[..], case_sources].concat();
    let reference = problem.reference_files().unwrap_or_default();
    let cases = || problem.cases.iter().filter(|case| !is_rule_on_source(case));
    if !language::forbids_early_exit(supplied) {
        return EarlyExit::Allowed;
    }
    let is_always_driven = language::has_compiled_driver(&problem.handin.supplied);
    let is_driven = |case| is_always_driven || has_own_driver(case);
    let is_silent =
        reference.is_empty() || !language::prints(reference) && !language::prints(supplied);
    let may_be_right = language::may_exit_early(reference) || language::has_death_tests(supplied);
    if !may_be_right && cases().all(|case| is_driven(case) && passes_by_exiting(case, is_silent)) {
        EarlyExit::Fails
    } else if cases().any(|case| is_driven(case) && passes_by_exiting(case, true)) {
        EarlyExit::FailsOnRequest
    } else {
        EarlyExit::Allowed
    }
}

/// Whether a program that prints nothing and exits with 0 passes `case`. `is_silent` says that the
/// problem has no reference, or that it prints nothing.
pub fn passes_by_exiting(case: &Case, is_silent: bool) -> bool {
    let ignores_output = match &case.kind {
        Kind::Run(run) => run.expected.as_ref().map_or(is_silent, |expected| expected.len == 0),
        Kind::Command(command) => only_passes_code_on(command),
        _ => false,
    };
    ignores_output
        && case.settings.exit_code == ExitCode::Is(0)
        && case.settings.checker.is_none()
        && case.kind.expected_files().is_empty()
}

/// Whether the command asks nothing of the program but its exit code.
fn only_passes_code_on(Command { line, expected, compares_output, .. }: &Command) -> bool {
    let ending = pattern!(
        r#"(?x-u) (?:\ *2?>\ *[\w./&]+)*\ *
        (?: &&\ *echo\ +["']?([\w\ !.]+?)["']?(?:\ *\|\|\ *echo\ [\w\ !."']+)?
          | \|\|\ exit\ 1 | ;\ test\ \$\?\ -eq\ 0 | ;\ \[\ \$\?\ -eq\ 0\ \] | ;\ exit\ \$\?
        )?$"#
    );
    let line = without_idle_check(line.trim());
    let Some(found) = ending.captures(line) else { return false };
    let quiet_build = pattern!(r"^make[ a-z-]*> ?/dev/null(?: 2>&1)? *&&");
    let start = quiet_build.replace(&line[..found.get_match().start()], "");
    let prints_only_echo = |expected: &crate::model::Data| {
        let echoed = found.get(1).map(|text| text.as_str().as_bytes());
        expected.head(256).is_ok_and(|text| Some(text.trim_ascii()) == echoed)
    };
    // A later step may look at what the program has done.
    let checks = ["&& test ", "&& [ ", "&& diff ", "&& cmp ", "&& grep "];
    expected.as_ref().map_or(!compares_output, prints_only_echo)
        && !start.contains(['|', '>', '$', '!'])
        && !checks.iter().any(|step| start.contains(step))
}

/// `line` without a last step that only looks for a file which the shell itself has made.
fn without_idle_check(line: &str) -> &str {
    let check =
        pattern!(r"> *([0-9A-Za-z_./]+)( *&& *(?:test|\[) +-[fe] +([0-9A-Za-z_./]+)(?: +\])?)$");
    match check.captures(line).filter(|found| found[1] == found[3]) {
        Some(found) => &line[..line.len() - found[2].len()],
        None => line,
    }
}

/// The outcome of `case` for a program that passes it only because it exits early.
pub fn outcome_of_exit(case: &Case, mut failed: Outcome) -> Outcome {
    const UNSURE: &str = "it exits before the driver has finished, and no output shows whether \
        that is right; make the driver print a last line";
    // An empty answer may be all that a right program prints before it exits.
    if matches!(&case.kind, Kind::Run(run) if run.expected.is_some()) {
        failed = obstacle::leave_to_staff(failed, UNSURE);
    }
    failed
}

/// What it means that a program passes only since its exit has ended tests that no guard follows.
pub fn ended_tests() -> Findings {
    const REASON: &str = "it exits before the command's tests have finished; \
        make them print a last line, and give the case that as `expected`";
    Assessment::Failed(REASON.into()).into()
}

/// Whether `case` starts Cargo's tests or JUnit, so that the student's `main` is not run.
fn runs_tests(case: &Case) -> bool {
    case.kind.command().is_some_and(|line| {
        line.contains("cargo test") && !line.contains("cargo run")
            || line.contains("rustc ") && line.contains(" --test")
            || line.contains("org.junit")
            || line.contains("-jar junit")
    })
}

/// Whether `case` only searches the source, for something other than an exit.
fn is_rule_on_source(case: &Case) -> bool {
    case.kind.command().is_some_and(|line| {
        line.trim_start_matches(['!', ' ']).starts_with("grep ")
            && !["{run}", "a.out", "exit"].iter().any(|word| line.contains(word))
    })
}

/// Whether `case` starts at something other than the program's `main`.
pub fn has_own_driver(case: &Case) -> bool {
    runs_tests(case)
        || language::has_compiled_driver(&Vec::from_iter(
            language::sources_compiled_by(case).cloned(),
        ))
}
