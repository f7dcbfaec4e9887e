//! Judging a finished run against what its case expects.

use super::outcome::Outcome;
use super::{Grader, Prepared, suite};
use crate::compare::{self, CompareError, Mismatch};
use crate::exec::{ExecError, Program};
use crate::model::{
    Action, Case, Comparison, Data, End, ExitCode, Isolation, Mode, Ran, RunSpec, Verdict, fault,
    shorten,
};

impl From<CompareError> for ExecError {
    fn from(error: CompareError) -> Self {
        Self::Other(error.to_string())
    }
}

/// Finds expected output that no program could match, or that every program would.
pub fn validate(case: &Case) -> Result<(), String> {
    let how = &case.settings.comparison;
    let Some(expected) = &case.expected else { return Ok(()) };
    let read = || expected.bytes().map_err(|error| error.to_string());
    match case.action {
        Action::Call { .. } => compare::python::validate(&String::from_utf8_lossy(&read()?)),
        _ if case.settings.checker.is_none()
            && (how.extract.is_some() || matches!(how.mode, Mode::Contains | Mode::Regex)) =>
        {
            compare::validate(how, &read()?)
        }
        _ => Ok(()),
    }
    .map_err(|error| error.to_string())
}

fn judged(mismatch: Option<Mismatch>) -> Outcome {
    mismatch.map_or_else(Outcome::accepted, |Mismatch { message, diff, hint }| Outcome {
        diff,
        hint,
        ..Outcome::wrong(message)
    })
}

fn compared(how: &Comparison, expected: &Data, actual: &Data) -> Result<Outcome, ExecError> {
    let same_is_right = how.extract.is_none() && !matches!(how.mode, Mode::Regex | Mode::Contains);
    if same_is_right && (expected.digest, expected.len) == (actual.digest, actual.len) {
        return Ok(Outcome::accepted());
    }
    Ok(judged(compare::compare(how, &mut expected.open()?, &mut actual.open()?)?))
}

impl Grader<'_> {
    /// The outcome of a run that did not end as the case asks.
    pub(super) fn fault(
        &self,
        case: &Case,
        program: &Program,
        spec: &RunSpec,
        ran: &Ran,
    ) -> Option<Outcome> {
        let wanted = match case.action {
            Action::Run | Action::Command { junit: None, .. } => case.exit_code,
            Action::Call { .. } | Action::Command { .. } | Action::Test { .. } => ExitCode::Any,
        };
        // A command may print such words about a test of its own.
        let expects_error = matches!(&case.action, Action::Call { raises: Some(name), .. } if name == "MemoryError");
        let out_of_memory = case.command().is_none()
            && !expects_error
            && program.language.out_of_memory.iter().any(|sign| ran.stderr.contains(sign));
        let (verdict, reason) = fault(&ran.usage, &spec.limits, wanted, out_of_memory)?;
        let lacking = ran.stderr.lines().find(|line| {
            line.starts_with("sh: ")
                && (line.ends_with("not found") || line.ends_with("No such file or directory"))
                && !line.contains("a.out")
        });
        let lacks_semaphores = self.executor.sandbox.isolation() == Isolation::Landlock
            && ["_multiprocessing.SemLock(", "PermissionError"]
                .iter()
                .all(|sign| ran.stderr.contains(sign));
        // A command that says no has not crashed.
        Some(match ran.usage.end {
            End::Exited(_) if lacks_semaphores && ran.usage.exceeded.is_none() => {
                Outcome::judge_error(
                    "it uses Python's multiprocessing, which `landlock` isolation cannot offer; grade it under `namespaces` (see `judge doctor`)",
                )
            }
            End::Exited(127)
                if case.command().is_some()
                    && let Some(line) = lacking =>
            {
                Outcome::judge_error(format!(
                    "the command needs a program that is not there ({}); install it, or supply it in `files`",
                    shorten(line, 200)
                ))
            }
            End::Exited(_) if case.command().is_some() && ran.usage.exceeded.is_none() => {
                Outcome::wrong(format!("the command {reason}"))
            }
            _ => Outcome::new(verdict, Some(reason)),
        })
    }

    pub(super) fn assess(
        &self,
        prepared: &Prepared,
        case: &Case,
        program: &Program,
        spec: &RunSpec,
        ran: &Ran,
    ) -> Result<Outcome, ExecError> {
        if let Some(fault) = self.fault(case, program, spec, ran) {
            return Ok(fault);
        }
        let how = &case.settings.comparison;
        let outcome = match (&case.action, &case.settings.checker, &case.expected) {
            (Action::Call { raises, .. }, ..) => returned(case, raises.as_deref(), ran)?,
            (Action::Test { junit, .. } | Action::Command { junit: Some(junit), .. }, ..) => {
                return Ok(suite::outcome(junit, ran));
            }
            (Action::Run, Some(checker), _) | (_, Some(checker), Some(_))
                if !checker.interactive =>
            {
                let mut outcome = self.check(prepared, case, checker, &ran.stdout)?;
                if let Some(expected) = case
                    .expected
                    .as_ref()
                    .filter(|expected| outcome.verdict == Verdict::WrongAnswer && expected.len > 0)
                {
                    outcome.diff = compare::diff(&mut expected.open()?, &mut ran.stdout.open()?)?;
                }
                outcome
            }
            (.., Some(expected)) => compared(how, expected, &ran.stdout)?,
            (.., None) => Outcome::accepted(),
        };
        if outcome.verdict != Verdict::Accepted {
            return Ok(outcome);
        }
        // A pattern is for what is printed. A file is held to its whole content.
        let mode =
            if matches!(how.mode, Mode::Contains | Mode::Regex) { Mode::Lines } else { how.mode };
        let how = Comparison { mode, extract: None, ..how.clone() };
        for ((name, expected), written) in case.expected_files.iter().zip(&ran.files) {
            let Some((expected, written)) = expected.as_ref().zip(written.as_ref()) else {
                return Ok(Outcome::wrong(format!("did not write the file {name}")));
            };
            let wrong = compared(&how, expected, written)?;
            if let Some(reason) = &wrong.reason {
                return Ok(Outcome {
                    reason: Some(format!("in the file {name}, {reason}")),
                    hint: None,
                    ..wrong
                });
            }
        }
        Ok(outcome)
    }
}

/// `names` are an exception's class and its bases. A function that was never written raises
/// NameError, which must not pass for just any exception.
fn is_kind_of(names: &str, wanted: &str) -> bool {
    let wanted = wanted.rsplit('.').next().unwrap_or(wanted);
    names.split(' ').any(|name| name == wanted)
        && (wanted == "NameError" || !names.starts_with("NameError "))
}

/// Judges what `call.py` reported.
fn returned(case: &Case, raises: Option<&str>, ran: &Ran) -> Result<Outcome, ExecError> {
    let report = String::from_utf8_lossy(&ran.stdout.bytes()?).into_owned();
    let last_words = || ran.stderr.lines().last().map(|line| shorten(line.trim(), 200));
    let crashed = |reason: String| Outcome::new(Verdict::RuntimeError, Some(reason));
    if let Some(message) = report.strip_prefix("invalid ") {
        return Ok(Outcome::judge_error(format!(
            "the case's `call` or `setup` cannot be run: {}",
            shorten(&crate::model::escape_line(message), 200)
        )));
    }
    Ok(match (report.strip_prefix("raise "), raises, &case.expected) {
        _ if report.is_empty() => crashed(format!(
            "stopped before the call could finish{}",
            last_words().map(|words| format!(": {words}")).unwrap_or_default()
        )),
        (Some(names), Some(wanted), _) if is_kind_of(names, wanted) => Outcome::accepted(),
        (Some(_), Some(wanted), _) => Outcome::wrong(format!(
            "should raise {wanted}, but raised {}",
            last_words().unwrap_or_default()
        )),
        (Some(_), None, _) => crashed(format!("raised {}", last_words().unwrap_or_default())),
        (None, Some(wanted), _) => Outcome::wrong(format!(
            "should raise {wanted}, but returned {}",
            shorten(&crate::model::escape_line(&report), 80)
        )),
        (None, None, Some(expected)) => judged(compare::python::compare_values(
            &case.settings.comparison,
            &String::from_utf8_lossy(&expected.bytes()?),
            &report,
        )?),
        (None, None, None) => Outcome::accepted(),
    })
}
