//! A call: a driver imports the submission, evaluates some code, and reports its value.

use super::expected::{answered_files, is_pattern, validate_output};
use super::interface::{CaseKind, Finished, Launch, last_line_suffix};
use crate::compare;
use crate::exec::ExecError;
use crate::grade::outcome::{Findings, NotRun};
use crate::language::python::{self, CallEnding, CallReport, CallRequest};
use crate::language::{identifiers, pattern};
use crate::model::{
    Assessment, Call, CallResult, Case, Comparison, Data, ExitCode, Kind, Note, NoteKind, Ran, Run,
    Settings, Tolerance, Verdict, escape_line, shorten,
};

const TOP_LEVEL_STOPPED: &str = "Code outside the functions needs input, arguments, a file or a screen, or ends the program. \
    The functions were tested without it. Put such code under `if __name__ == \"__main__\":`.";

const TRIALS_SKIPPED: &str = "The lines that try out the functions change the file's variables, or take long. \
    The functions were tested without those lines. Put them under `if __name__ == \"__main__\":`.";

const SHARED_CHECKER: &str = "its value passes a checker that may be meant only for the output of other cases; \
    give the calls a checker of their own, or a `compare.mode`";
const NOISE: &str = "the expected value may be zero but for rounding, and so may this one; give the case a `tolerance`, which may be 0";

impl CaseKind for Call {
    fn launch(&self, Launch { spec, program, case, .. }: &mut Launch) -> Result<(), NotRun> {
        let prints = self.prints.is_some() || matches!(self.result, CallResult::Returns(None));
        let given = case.files.iter().map(|file| file.path.as_str());
        let request = CallRequest {
            setup: &self.setup,
            call: &self.code,
            defines: &self.defines,
            prints,
            context: &self.context,
            files: given.chain(case.kind.written_files()).collect(),
            may_exit: prints && self.raises().is_none() && !self.context.must_return_none,
        };
        if python::add_call(spec, &program.language, program.entry.as_deref(), &request) {
            return Ok(());
        }
        let reason = "this case calls Python code, but no Python file was handed in";
        Err(NotRun::new(Verdict::Missing, reason))
    }

    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError> {
        let output = finished.ran.stdout.bytes()?;
        let (printed, report) = python::read_call_report(&output);
        let mut findings = assess_result(self, &report, finished)?;
        if let Some(expected) = self.prints.as_ref().filter(|_| findings.assessment.is_right()) {
            findings = assess_printed(expected, printed, finished)?;
        }
        let note = if report.trials_skipped {
            Some(Note::new(NoteKind::OwnMainIgnored, TRIALS_SKIPPED))
        } else {
            let note = || Note::new(NoteKind::TopLevelStopped, TOP_LEVEL_STOPPED);
            report.top_level_stopped.then(note)
        };
        Ok(Findings { note, ..finished.assess_files(findings)? })
    }

    fn with_answer(&self, case: &Case, ran: &Ran) -> Result<Kind, String> {
        let expected_files = answered_files(&self.expected_files, ran)?;
        let mut call = Self { expected_files, ..self.clone() };
        let output = ran.stdout.bytes().map_err(|error| format!("cannot be read: {error}"))?;
        let (printed, CallReport { ending, text, line, has_exited, .. }) =
            python::read_call_report(&output);
        call.context.raises_at = line;
        let CallResult::Returns(None) = self.result else { return Ok(Kind::Call(call)) };
        match ending {
            CallEnding::Returned if python::holds_only_none(&text) && !printed.is_empty() => {
                if is_pattern(&case.settings) {
                    return Err(
                        "prints no pattern, but the case is compared by `regex`; give it `prints`"
                            .into(),
                    );
                }
                (call.result, call.prints) = (CallResult::Unchecked, Some(Data::new(printed)));
                call.context.reference_returned_none = !has_exited && text == "None";
            }
            CallEnding::Returned if compare::python::validate(&text).is_err() => {
                return Err(format!(
                    "returns {}, which cannot be compared; end the `call` with plain values, as `str(...)`, `list(...)` or the object's fields give",
                    shorten(&escape_line(&text), 80)
                ));
            }
            CallEnding::Returned => call.result = CallResult::Returns(Some(Data::new(text))),
            CallEnding::Missing => return Err(does_not_define(&text)),
            CallEnding::Invalid => return Err(format!("gives no value, since {}", invalid(&text))),
            CallEnding::Nothing | CallEnding::Raised | CallEnding::Unusable => {
                let ran = Ran { stdout: Data::default(), ..ran.clone() };
                return Err(format!("gives no value{}", last_line_suffix(&ran)));
            }
        }
        Ok(Kind::Call(call))
    }

    fn invocation(&self) -> Option<String> {
        Some(self.code.trim().to_owned())
    }

    fn validate(&self, settings: &Settings) -> Result<(), ExecError> {
        validate_output(self.prints.as_ref(), settings)?;
        let CallResult::Returns(Some(value)) = &self.result else { return Ok(()) };
        Ok(compare::python::validate(&String::from_utf8_lossy(&value.bytes()?))?)
    }

    /// The driver's report says how the call went, whatever its exit code.
    fn exit_code(&self, _settings: &Settings) -> ExitCode {
        ExitCode::Any
    }

    fn learns_from_reference(&self, _settings: &Settings) -> bool {
        self.raises().is_some() && self.code.trim().contains('\n')
    }

    fn called_names(&self) -> Vec<&str> {
        identifiers(&self.code).collect()
    }

    fn trusts_out_of_memory_message(&self) -> bool {
        !self.raises().is_some_and(python::is_memory_error)
    }

    fn shows_output(&self) -> bool {
        false
    }
}

fn does_not_define(name: &str) -> String {
    format!("does not define {}; Python's built-in does not count", shorten(&escape_line(name), 80))
}

fn invalid(message: &str) -> String {
    format!("the case's `call` or `setup` cannot be run: {}", shorten(&escape_line(message), 200))
}

/// Whether `line` of `code` is a step that comes before the last, and differs from that.
fn is_preparation(code: &str, line: u32) -> bool {
    let lines = Vec::from_iter(code.trim().lines());
    let is_step = |text: &&&str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_branch =
        |text: &&&str| ["el", "except", "finally"].iter().any(|own| text.starts_with(own));
    let last = lines.iter().skip(line as usize).filter(is_step).rfind(|text| !is_branch(text));
    last.is_some_and(|last| {
        lines.get((line as usize).saturating_sub(1)).is_some_and(|own| own != last)
    })
}

fn assess_result(
    Call { result: wanted, context, code, .. }: &Call,
    CallReport { ending, text, line, .. }: &CallReport,
    finished: &Finished,
) -> Result<Findings, ExecError> {
    let Finished { case, ran, .. } = finished;
    let last_line = ran.stderr.lines().last().map(|line| shorten(line.trim(), 200));
    let assessment = match (ending, wanted) {
        (CallEnding::Invalid, _) => Assessment::Failed(invalid(text)),
        (CallEnding::Missing, _) => Assessment::Crashed(does_not_define(text)),
        (CallEnding::Nothing, _) => Assessment::Crashed(format!(
            "stopped before the call could finish{}",
            last_line.map(|line| format!(": {line}")).unwrap_or_default()
        )),
        (CallEnding::Unusable, _) => Assessment::Crashed(format!(
            "gives the call something that it cannot use: {}",
            last_line.unwrap_or_default()
        )),
        (CallEnding::Raised, CallResult::Raises(name)) if python::is_kind_of(text, name) => {
            match line.zip(context.raises_at).filter(|(own, right)| own < right) {
                Some((own, right)) => Assessment::Wrong(format!(
                    "should raise {name} at line {right} of the call, but raised it at line {own}"
                )),
                None if !context.has_reference
                    && line.is_some_and(|own| is_preparation(code, own)) =>
                {
                    Assessment::Failed(format!(
                        "it raises {name} before the last step of the call; end the `call` at the step that is to raise, or name a `reference`"
                    ))
                }
                None => Assessment::RIGHT,
            }
        }
        (CallEnding::Raised, _) if text.is_empty() => Assessment::Crashed(format!(
            "does not take the arguments that it should: {}",
            last_line.unwrap_or_default()
        )),
        (CallEnding::Raised, CallResult::Raises(name)) => Assessment::Wrong(format!(
            "should raise {name}, but raised {}",
            last_line.unwrap_or_default()
        )),
        (CallEnding::Raised, _) => {
            Assessment::Crashed(format!("raised {}", last_line.unwrap_or_default()))
        }
        (CallEnding::Returned, CallResult::Raises(name)) => Assessment::Wrong(format!(
            "should raise {name}, but returned {}",
            shorten(&escape_line(text), 80)
        )),
        (CallEnding::Returned, CallResult::Returns(Some(expected))) => {
            let expected = String::from_utf8_lossy(&expected.bytes()?).into_owned();
            let mut how = case.settings.comparison.clone();
            if context.has_rounding_noise {
                how.tolerance = Some(Tolerance::ROUNDING);
            }
            let mismatch = compare::python::compare_values(&how, &expected, text)?;
            if mismatch.is_some()
                && !context.has_value_checker
                && may_be_noise(&how, code, &expected, text)
            {
                return Ok(Assessment::Failed(NOISE.into()).into());
            }
            // A checker is written for values of the right kind, and would crash on a stub's.
            let is_alike = python::kind_of_literal(text) == python::kind_of_literal(&expected);
            let has_checker = case.settings.checker.as_ref().is_some_and(|own| !own.interactive);
            if mismatch.is_none() || !has_checker || !is_alike {
                return Ok(mismatch.into());
            }
            let ran = Ran { stdout: Data::new(format!("{text}\n")), ..(*ran).clone() };
            let checked = Finished { ran: &ran, ..*finished }.assess_output(None)?;
            return Ok(match (context.has_value_checker, checked.assessment.is_right()) {
                (true, _) => checked,
                (false, true) => Assessment::Failed(SHARED_CHECKER.into()).into(),
                (false, false) => mismatch.into(),
            });
        }
        (CallEnding::Returned, CallResult::Returns(None) | CallResult::Unchecked) => {
            Assessment::RIGHT
        }
    };
    Ok(assessment.into())
}

/// Whether the value that `code` is `expected` to have may be zero but for rounding, and `actual` differs by no more than that.
fn may_be_noise(how: &Comparison, code: &str, expected: &str, actual: &str) -> bool {
    let rounded = Comparison { tolerance: Some(Tolerance::ROUNDING), ..how.clone() };
    how.tolerance.is_none()
        && pattern!(r"[0-9]\.[0-9]{9,}e-(?:1[4-9]|[23][0-9])\b").is_match(expected)
        && !pattern!(r"[0-9][eE][-+0-9]|\*\*").is_match(code)
        && compare::python::compare_values(&rounded, expected, actual)
            .is_ok_and(|found| found.is_none())
}

/// Assesses what a call printed as if a program had printed it.
fn assess_printed(
    expected: &Data,
    printed: &[u8],
    finished: &Finished,
) -> Result<Findings, ExecError> {
    let kind = Kind::Run(Run { expected: Some(expected.clone()), ..Run::default() });
    let case = Case { kind, ..finished.case.clone() };
    let ran = Ran { stdout: Data::new(printed), ..finished.ran.clone() };
    let mut findings =
        Finished { case: &case, ran: &ran, ..*finished }.assess_output(Some(expected))?;
    if let Assessment::Wrong(reason) = &mut findings.assessment {
        *reason = format!("in what the call printed, {reason}");
    }
    Ok(findings)
}
