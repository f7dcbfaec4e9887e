//! A suite: a command writes a JUnit report, and each test in it is scored on its own.

use super::command::{launch_in_shell, names_program};
use super::interface::{CaseKind, Finished, Launch, last_line_suffix};
use crate::content::decode;
use crate::exec::ExecError;
use crate::grade::junit;
use crate::grade::outcome::{Findings, NotRun, TestStatus};
use crate::model::{
    Assessment, Case, ExitCode, Kind, Ran, Settings, Suite, Test, escape_controls, shorten,
};

impl CaseKind for Suite {
    fn launch(&self, launch: &mut Launch) -> Result<(), NotRun> {
        launch_in_shell(&self.line, launch);
        Ok(())
    }

    /// The run as a whole is right if it left a report, whatever that says.
    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError> {
        Ok(match read_report(self, finished.ran)? {
            Ok(tests) => Findings { tests: tests.into_iter().collect(), ..Findings::right() },
            Err(reason) => Assessment::Crashed(reason).into(),
        })
    }

    /// The suite's tests are those that the reference did not skip.
    fn with_answer(&self, case: &Case, ran: &Ran) -> Result<Kind, String> {
        let no_tests = |cause: String| format!("gives no tests: {cause}{}", last_line_suffix(ran));
        let report = read_report(self, ran).map_err(|error| no_tests(error.to_string()))?;
        let run = report.map_err(no_tests)?.into_iter();
        let run = run.filter(|(_, status)| *status != TestStatus::Skipped);
        let tests = Test::sharing(case.points, run.map(|(name, _)| name).collect());
        if tests.is_empty() {
            return Err(no_tests(format!("{} lists no tests", self.report)));
        }
        Ok(Kind::Suite(Self { tests, ..self.clone() }))
    }

    fn invocation(&self) -> Option<String> {
        Some(self.line.trim().to_owned())
    }

    /// A test runner exits with an error when any test fails.
    fn exit_code(&self, _settings: &Settings) -> ExitCode {
        ExitCode::Any
    }

    fn starts_program(&self) -> bool {
        names_program(&self.line)
    }

    /// A test runner may print an out-of-memory message that is about one test only.
    fn trusts_out_of_memory_message(&self) -> bool {
        false
    }
}

/// The tests in a report, or why the run left none that can be read.
type Report = Result<Vec<(String, TestStatus)>, String>;

fn read_report(suite: &Suite, ran: &Ran) -> Result<Report, ExecError> {
    let path = &suite.report;
    let Some(Some(report)) = ran.files.last() else {
        return Ok(Err(format!("the suite ended without writing {path}")));
    };
    Ok(junit::read(&decode(&report.bytes()?)).map_err(|error| {
        let cause = shorten(&escape_controls(error.to_string().as_bytes()), 200);
        format!("{path} is not a JUnit report: {cause}")
    }))
}
