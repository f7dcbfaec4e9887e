//! A plain run: the program gets arguments and input, and what it prints is compared.

use super::expected::{answered_files, validate_output};
use super::interface::{CaseKind, Finished, Launch};
use crate::compare;
use crate::exec::ExecError;
use crate::grade::outcome::{Findings, NotRun};
use crate::model::{Case, ExitCode, Kind, Ran, Run, Settings};

impl CaseKind for Run {
    fn launch(&self, launch: &mut Launch) -> Result<(), NotRun> {
        launch.spec.add_case_args(&self.args);
        launch.spec.files.retain(|file| !self.absent.contains(&file.path));
        Ok(())
    }

    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError> {
        finished.assess_files(match &self.expected {
            Some(expected) if self.has_no_values => {
                let (how, output) =
                    (&finished.case.settings.comparison, finished.ran.stdout.bytes()?);
                compare::compare_without_values(how, &expected.bytes()?, &output)?.into()
            }
            expected => finished.assess_output(expected.as_ref())?,
        })
    }

    fn with_answer(&self, case: &Case, ran: &Ran) -> Result<Kind, String> {
        let printed = case.takes_output().then(|| ran.stdout.clone());
        Ok(Kind::Run(Self {
            expected: self.expected.clone().or(printed),
            expected_files: answered_files(&self.expected_files, ran)?,
            ..self.clone()
        }))
    }

    fn invocation(&self) -> Option<String> {
        let args = shlex::try_join(self.args.iter().map(String::as_str)).ok()?;
        (!args.is_empty()).then(|| format!("PROGRAM {args}"))
    }

    fn could_reward_crash(&self, settings: &Settings) -> bool {
        let is_interactive = settings.checker.as_ref().is_some_and(|checker| checker.interactive);
        settings.exit_code != ExitCode::Is(0) && !is_interactive
    }

    fn validate(&self, settings: &Settings) -> Result<(), ExecError> {
        validate_output(self.expected.as_ref(), settings)
    }
}
