//! A call: a driver imports the submission, evaluates some code, and reports its value.

use super::expected::answered_files;
use super::interface::{CaseKind, Finished, Launch, last_line_suffix};
use crate::compare;
use crate::exec::ExecError;
use crate::grade::outcome::{Findings, NotRun};
use crate::language::python::{self, CallReport};
use crate::model::{
    Assessment, Call, CallResult, Case, ExitCode, Kind, Ran, Settings, Verdict, escape_line,
    shorten,
};

impl CaseKind for Call {
    fn launch(&self, Launch { spec, program, .. }: &mut Launch) -> Result<(), NotRun> {
        let entry = program.entry.as_deref();
        if python::add_call(spec, &program.language, entry, &self.setup, &self.code) {
            return Ok(());
        }
        let reason = "this case calls Python code, but no Python file was handed in";
        Err(NotRun::new(Verdict::Missing, reason))
    }

    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError> {
        finished.assess_files(assess_result(&self.result, finished)?)
    }

    fn with_answer(&self, _case: &Case, ran: &Ran) -> Result<Kind, String> {
        let result = match &self.result {
            CallResult::Returns(None) if !ran.usage.succeeded() => {
                return Err(format!("gives no value{}", last_line_suffix(ran)));
            }
            CallResult::Returns(None) => CallResult::Returns(Some(ran.stdout.clone())),
            given => given.clone(),
        };
        let expected_files = answered_files(&self.expected_files, ran)?;
        Ok(Kind::Call(Self { result, expected_files, ..self.clone() }))
    }

    fn invocation(&self) -> Option<String> {
        Some(self.code.trim().to_owned())
    }

    fn validate(&self, _settings: &Settings) -> Result<(), ExecError> {
        let CallResult::Returns(Some(value)) = &self.result else { return Ok(()) };
        Ok(compare::python::validate(&String::from_utf8_lossy(&value.bytes()?))?)
    }

    /// The driver's report says how the call went, whatever its exit code.
    fn exit_code(&self, _settings: &Settings) -> ExitCode {
        ExitCode::Any
    }

    fn called_names(&self) -> Vec<&str> {
        python::words_in(&self.code)
    }

    fn trusts_out_of_memory_message(&self) -> bool {
        !self.raises().is_some_and(python::is_memory_error)
    }

    fn shows_output(&self) -> bool {
        false
    }
}

fn assess_result(wanted: &CallResult, finished: &Finished) -> Result<Findings, ExecError> {
    let Finished { case, ran, .. } = finished;
    let report = String::from_utf8_lossy(&ran.stdout.bytes()?).into_owned();
    let last_line = ran.stderr.lines().last().map(|line| shorten(line.trim(), 200));
    let assessment = match (python::read_call_report(&report), wanted) {
        (CallReport::Invalid(message), _) => Assessment::Failed(format!(
            "the case's `call` or `setup` cannot be run: {}",
            shorten(&escape_line(message), 200)
        )),
        (CallReport::Nothing, _) => Assessment::Crashed(format!(
            "stopped before the call could finish{}",
            last_line.map(|line| format!(": {line}")).unwrap_or_default()
        )),
        (CallReport::Raised(names), CallResult::Raises(name))
            if python::is_kind_of(names, name) =>
        {
            Assessment::RIGHT
        }
        (CallReport::Raised(_), CallResult::Raises(name)) => Assessment::Wrong(format!(
            "should raise {name}, but raised {}",
            last_line.unwrap_or_default()
        )),
        (CallReport::Raised(_), CallResult::Returns(_)) => {
            Assessment::Crashed(format!("raised {}", last_line.unwrap_or_default()))
        }
        (CallReport::Returned(value), CallResult::Raises(name)) => Assessment::Wrong(format!(
            "should raise {name}, but returned {}",
            shorten(&escape_line(value), 80)
        )),
        (CallReport::Returned(value), CallResult::Returns(Some(expected))) => {
            let expected = String::from_utf8_lossy(&expected.bytes()?).into_owned();
            let how = &case.settings.comparison;
            return Ok(compare::python::compare_values(how, &expected, value)?.into());
        }
        (CallReport::Returned(_), CallResult::Returns(None)) => Assessment::RIGHT,
    };
    Ok(assessment.into())
}
