//! Finding the cases that check nothing, or something other than they seem to.

use std::collections::BTreeMap;

use super::calls::is_rounded_by_reference;
use crate::language::python;
use crate::model::{Call, CallResult, Case, Cause, Command, ExitCode, Kind, Problem, Remark, list};

/// A test of a prepared case and of the case as it was loaded, and what to say if it holds.
type Rule = (fn(&Case, &Case) -> bool, &'static str);

const RULES: [Rule; 4] = [
    (
        is_call_without_effect,
        "the reference returns None and prints nothing, so a function that does nothing passes; end the `call` with the value to check, or write `expected = \"None\"` or `prints = \"\"`",
    ),
    (
        |case, _| unchecked_command(case).is_some() && case.settings.exit_code == ExitCode::Any,
        "neither the command's exit code nor its output is checked; give `expected`, or remove `exit_code`",
    ),
    (
        |case, _| unchecked_command(case).is_some_and(|command| command.compares_output),
        "`compare` has nothing to compare the command's output with; give `expected`",
    ),
    (
        |case, _| tolerates_whole_units(case),
        "`tolerance` is also relative, so an answer here may be wrong by 1 or more; if that is not meant, write `absolute_tolerance`",
    ),
];

/// Returns a warning for each way in which cases check nothing. `loaded` are the cases of the
/// prepared `problem` as they were before the reference completed them.
pub fn unchecked_cases(problem: &Problem, loaded: &[Case]) -> Vec<Remark> {
    let warning = |(holds, what): Rule| {
        let pairs = problem.cases.iter().zip(loaded);
        let found = pairs.filter(|(case, loaded)| holds(case, loaded));
        warning_about(found.map(|(case, _)| case), what)
    };
    // A package has keys of its own for the tolerance.
    let count = RULES.len() - usize::from(problem.package.is_some());
    RULES
        .into_iter()
        .take(count)
        .filter_map(warning)
        .chain(tests_that_return(problem))
        .chain(exact_floats(problem))
        .collect()
}

/// Warns of the calls that await a fraction which no float holds exactly, where nothing shows that it is to be rounded.
fn exact_floats(problem: &Problem) -> Option<Remark> {
    let is_inexact = |case: &&Case| {
        let Kind::Call(call @ Call { result: CallResult::Returns(Some(value)), code, .. }) =
            &case.kind
        else {
            return false;
        };
        let text = value.head(64).unwrap_or_default();
        let number = str::from_utf8(&text).ok().and_then(|own| own.trim().parse::<f64>().ok());
        number.is_some_and(|own| (own * 1024.0).fract() != 0.0)
            && !call.context.has_rounding_noise
            && text.len() < 14
            && !code.contains("round")
            && !is_rounded_by_reference(call, problem)
            && case.settings.comparison.tolerance.is_none()
    };
    warning_about(
        problem.cases.iter().filter(is_inexact),
        "a right formula may miss this float by its last bit; give a `tolerance`, or `tolerance = 0` if the task is to round",
    )
}

fn warning_about<'a>(cases: impl Iterator<Item = &'a Case>, what: &str) -> Option<Remark> {
    let cases = Vec::from_iter(cases.map(|case| case.name.clone()));
    let noun = if cases.len() > 1 { "cases" } else { "case" };
    let text = format!("{noun} {}: {what}", list(&cases, 5));
    (!cases.is_empty()).then(|| Remark::new(Cause::ChecksNothing { cases }, text))
}

/// Warns of each file of Python tests in which a test returns its check.
fn tests_that_return(problem: &Problem) -> Vec<Remark> {
    let mut cases_of = BTreeMap::<(&str, String), Vec<String>>::new();
    for case in &problem.cases {
        let Some(line) = case.kind.command() else { continue };
        if !matches!(case.kind, Kind::Suite(_))
            && !line.contains("pytest")
            && !line.contains("unittest")
        {
            continue;
        }
        for file in problem.handin.supplied.iter().chain(&case.files) {
            if let Some(test) = python::test_that_returns(file) {
                cases_of.entry((&file.path, test)).or_default().push(case.name.clone());
            }
        }
    }
    let warning = |((path, test), cases)| {
        let text = format!(
            "{test} in {path} returns a value, and passes whatever that is; write `assert` in place of `return`"
        );
        Remark::new(Cause::ChecksNothing { cases }, text)
    };
    cases_of.into_iter().map(warning).collect()
}

/// Whether a tolerance such as 0.01, which reads as "to the cent", allows a whole unit in this case.
fn tolerates_whole_units(case: &Case) -> bool {
    let tolerance = case.settings.comparison.tolerance;
    let Some(own) = tolerance.filter(|own| (0.001..1.0).contains(&own.relative)) else {
        return false;
    };
    let head = case.kind.expected().and_then(|data| data.head(4096).ok()).unwrap_or_default();
    let numbers = head.split(|byte| !byte.is_ascii_digit() && *byte != b'.');
    let mut numbers = numbers.filter_map(|text| str::from_utf8(text).ok()?.parse::<f64>().ok());
    own.absolute == own.relative && numbers.any(|number| number * own.relative >= 1.0)
}

fn is_call_without_effect(case: &Case, loaded: &Case) -> bool {
    let Kind::Call(call) = &case.kind else { return false };
    loaded.takes_output()
        && call.returns_none()
        && !call.context.must_return_none
        && call.expected_files.is_empty()
        && !python::asserts(&call.code)
        && !python::asserts(&call.setup)
}

/// The case's command, if nothing looks at what it prints or writes.
fn unchecked_command(case: &Case) -> Option<&Command> {
    let Kind::Command(command) = &case.kind else { return None };
    let has_checker = command.compares_output && case.settings.checker.is_some();
    (command.expected.is_none() && command.expected_files.is_empty() && !has_checker)
        .then_some(command)
}
