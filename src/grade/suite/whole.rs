//! Assessing one run of a suite's command by its report.

use std::collections::BTreeMap;
use std::io;

use super::junit::{self, Reported, Status};
use super::matching;
use super::running::running_test;
use crate::grade::outcome::{Findings, TestState};
use crate::language::python::pytest;
use crate::model::{Assessment, Ran, Suite, Test};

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

/// Assesses each test of a command that is run only once. It `has_failed` if it went past a limit or
/// crashed.
pub fn assess_whole(suite: &Suite, ran: &Ran, has_failed: bool) -> io::Result<Findings> {
    let (assessment, report) = match read_report(suite, ran)? {
        Ok(report) => (Assessment::RIGHT, report),
        Err(_) if suite.pytest.is_some() && pytest::is_not_installed(&ran.stderr) => {
            (Assessment::Failed(pytest::NOT_INSTALLED.into()), Vec::new())
        }
        Err(reason) => (Assessment::Crashed(reason), Vec::new()),
    };
    let found = matching::find(&suite.listed, &report);
    let is_complete = found.iter().all(Option::is_some);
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
    let mut tests = BTreeMap::new();
    for (test, found) in suite.listed.iter().zip(found) {
        let state = match found.map(|index| assessment_of(&report[index].status)) {
            // With every test reported, none can be blamed, and the limits are the whole suite's.
            Some(assessment) if is_complete || !has_failed => TestState::Reported(assessment),
            Some(assessment) => TestState::ReportedBeforeFailure(assessment),
            None => unreported(suite, test, remark(test)),
        };
        tests.insert(test.name.clone(), state);
    }
    Ok(Findings { assessment, tests, ..Findings::default() })
}
