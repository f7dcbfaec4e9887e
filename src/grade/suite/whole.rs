//! Assessing one run of a suite's command by its report.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::junit::{self, Reported, Status};
use super::matching;
use super::running::running_test;
use crate::grade::outcome::{Findings, TestState};
use crate::language::python::pytest;
use crate::model::{Assessment, End, Ran, Suite, Test, function_of};

/// The tests in a run's report, or why it left none.
pub fn read_report(suite: &Suite, ran: &Ran) -> io::Result<Result<Vec<Reported>, String>> {
    let path = &suite.report;
    let written = ran.files.first().and_then(Option::as_ref);
    let Some(report) = written.filter(|report| report.len > 0) else {
        return Ok(Err(format!("the suite ended without writing {path}")));
    };
    Ok(junit::read(&report.bytes()?).ok_or_else(|| format!("{path} is not a JUnit report")))
}

/// The tests that the reference's run does not skip, and how many it skips.
pub fn list_tests(suite: &Suite, ran: &Ran) -> Result<(Vec<Test>, usize), String> {
    let report = read_report(suite, ran).map_err(|error| error.to_string())??;
    let all = matching::identify(&report).into_iter().zip(&report);
    let run = all.filter(|(_, reported)| reported.status != Status::Skipped);
    let tests: Vec<_> = run.map(|(test, _)| test).collect();
    match report.len() - tests.len() {
        0 if tests.is_empty() => Err(format!("{} lists no tests", suite.report)),
        _ if tests.is_empty() => Err(format!("every test in {} is skipped", suite.report)),
        skipped => Ok((tests, skipped)),
    }
}

pub fn assessment_of(status: &Status) -> Assessment {
    match status {
        Status::Passed => Assessment::RIGHT,
        Status::Failed(message) => Assessment::Wrong(message.clone()),
        Status::Skipped => Assessment::Wrong("the test was skipped".into()),
    }
}

/// The outcome of a test that no run reported.
pub fn unreported(suite: &Suite, test: &Test, remark: Option<String>) -> TestState {
    let tells_of_hidden = suite.is_partly_hidden() || suite.shares_hidden_command;
    let shows_output = test.hidden || !tells_of_hidden;
    TestState::Unreported { shows_output, remark }
}

/// The state of a test whose function passed on other parameters than the reference had.
pub fn other_parameters() -> TestState {
    let reason = "this test has other parameters in each run; make them the same for everyone";
    TestState::Reported(Assessment::Failed(reason.into()))
}

/// The state of a name for several tests, of which the problem or the submission has had some skipped.
pub fn partly_skipped() -> TestState {
    let reason =
        "some of the tests under this name were skipped; list in `tests` only those that count";
    TestState::Reported(Assessment::Failed(reason.into()))
}

/// Fails the tests of each GoogleTest suite whose set-up or teardown has failed. The report leaves
/// that out, so it is read from the `output`.
fn with_failed_teardowns(mut report: Vec<Reported>, output: &[u8]) -> Vec<Reported> {
    static FAILED: LazyLock<Regex> = LazyLock::new(|| {
        let line = r"\[  FAILED  \] (?:\x1b\[m)?(\S+): SetUpTestSuite or TearDownTestSuite";
        Regex::new(line).expect("a valid pattern")
    });
    let failed: HashSet<_> = FAILED.captures_iter(output).map(|line| line[1].to_vec()).collect();
    let after_all =
        output.split_once_str("Global test environment tear-down\n").unwrap_or_default().1;
    let has_failed_at_end =
        after_all.lines().next().is_some_and(|line| line.ends_with(b": Failure"));
    for test in report.iter_mut().filter(|test| test.status == Status::Passed) {
        if has_failed_at_end
            || test.name.split_once('.').is_some_and(|(suite, _)| failed.contains(suite.as_bytes()))
        {
            test.status = Status::Failed("its suite's set-up or teardown failed".into());
        }
    }
    report
}

/// The findings on a command that failed with no failure in its report. Any test may be the cause.
fn unexplained_failure(suite: &Suite) -> Findings {
    let reason = "the suite's command failed, but its report shows no failure; \
        move any check that is outside a test, or beside subtests, into a test of its own";
    let state = |test: &Test| (test.name.clone(), unreported(suite, test, None));
    let tests = suite.listed.iter().map(state).collect();
    Findings { tests, ..Assessment::Failed(reason.into()).into() }
}

/// Assesses each test of a command that is run only once. It `has_failed` if it went past a limit or
/// crashed.
pub fn assess_whole(suite: &Suite, ran: &Ran, has_failed: bool) -> io::Result<Findings> {
    let (assessment, report) = match read_report(suite, ran)? {
        Ok(report) => (Assessment::RIGHT, with_failed_teardowns(report, &ran.stdout.bytes()?)),
        Err(_) if suite.pytest.is_some() && pytest::is_not_installed(&ran.stderr) => {
            (Assessment::Failed(pytest::NOT_INSTALLED.into()), Vec::new())
        }
        Err(reason) => (Assessment::Crashed(reason), Vec::new()),
    };
    let found = matching::find(&suite.listed, &report);
    let is_complete = found.iter().all(Option::is_some);
    let is_unexplained = suite.exits_cleanly
        && is_complete
        && !has_failed
        && ran.usage.end != End::Exited(0)
        && report.iter().all(|test| !matches!(test.status, Status::Failed(_)));
    if is_unexplained {
        return Ok(unexplained_failure(suite));
    }
    let running = match is_complete {
        true => None,
        false => running_test(&suite.listed, &ran.stdout.bytes()?)
            .or_else(|| running_test(&suite.listed, ran.stderr.as_bytes())),
    };
    let remark = |test: &Test| {
        running.map(|running| match running.name == test.name {
            true => "this test was running".into(),
            false => format!("the test {} was running", running.label),
        })
    };
    let changed = matching::with_other_parameters(&report, &found);
    let mut tests = BTreeMap::new();
    for (test, found) in suite.listed.iter().zip(found) {
        let state = match found.map(|index| assessment_of(&report[index].status)) {
            _ if matching::is_partly_skipped(test, found, &report) => partly_skipped(),
            // With every test reported, none can be blamed, and the limits are the whole suite's.
            Some(assessment) if is_complete || !has_failed => TestState::Reported(assessment),
            Some(assessment) => TestState::ReportedBeforeFailure(assessment),
            None if !has_failed && changed.contains(function_of(&test.name)) => other_parameters(),
            None => unreported(suite, test, remark(test)),
        };
        tests.insert(test.name.clone(), state);
    }
    Ok(Findings { assessment, tests, ..Findings::default() })
}
