//! What `judge check` asks of a problem, beyond grading its examples.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::timing::time_factor;
use super::tools::{Ready, ToolError};
use super::{Grader, Prepared};
use crate::compare;
use crate::exec::{ExecError, OutcomeCache};
use crate::model::{Bound, Case, Data, Digest, Package, ProblemResult, Verdict, list, show_millis};

impl Grader<'_> {
    /// Adds errors and warnings to the problem's result. Returns what was found to be sound.
    pub fn audit(&self, prepared: &mut Prepared) -> Vec<String> {
        let mut sound = self.audit_inputs(prepared);
        sound.extend(self.audit_reference(prepared));
        prepared.result.warnings.extend(duplicates(&prepared.problem.cases));
        sound
    }

    fn audit_inputs(&self, prepared: &mut Prepared) -> Vec<String> {
        let problem = &prepared.problem;
        let (mut errors, mut warnings, mut sound) = (Vec::new(), Vec::new(), Vec::new());
        let mut validators = Vec::new();
        let built: Vec<_> = problem
            .validators
            .par_iter()
            .map(|tool| self.build_tool(prepared, "validator", tool))
            .collect();
        for (index, built) in built.into_iter().enumerate() {
            match built {
                Ok(ready) => validators.push((index, self.pack_of(&ready), ready)),
                Err(ToolError::Unrunnable(why)) if problem.package.is_some() => {
                    warnings.push(format!("skipped: {why}"))
                }
                Err(error) => errors.push(error.to_string()),
            }
        }
        let complaint = |case: &Case| {
            let ask = |(index, pack, validator): &(usize, OutcomeCache, Ready)| {
                self.validate(
                    prepared,
                    validator,
                    pack,
                    &case.input,
                    case.validator_args.get(*index).map_or(&[], Vec::as_slice),
                )
            };
            validators
                .iter()
                .map(ask)
                .find(|answer| !matches!(answer, Ok(None)))
                .unwrap_or(Ok(None))
        };
        // A call or a command reads no input, unless it is given one.
        let inputs: Vec<_> = problem
            .cases
            .iter()
            .filter(|case| case.action == crate::model::Action::Run || case.input.len > 0)
            .filter(|case| case.seed.is_none() || case.input.len > 0)
            .collect();
        let fault = |case: &&Case| {
            complaint(case)
                .map_or_else(Some, |why| why.map(|why| format!("its input is not valid: {why}")))
                .map(|cause| (case.name.clone(), cause))
        };
        let faults: Vec<_> = inputs.par_iter().filter_map(fault).collect();
        if faults.is_empty() && !validators.is_empty() {
            sound.push(format!("all {} inputs are valid", inputs.len()));
        }
        for trial in problem.package.iter().flat_map(|package| &package.trials) {
            let (what, passed) = match &trial.output {
                Some(output) => (
                    "output",
                    self.accepts(prepared, &trial.case, output).map_err(|error| error.to_string()),
                ),
                None if validators.len() < problem.validators.len() => continue,
                None => ("input", complaint(&trial.case).map(|why| why.is_none())),
            };
            match passed {
                Ok(passed) if passed == trial.valid => {}
                Ok(passed) => errors.push(format!(
                    "{}: this {what} is {}, but should not be",
                    trial.case.name,
                    if passed { "accepted" } else { "rejected" }
                )),
                Err(error) => errors.push(format!("{}: {error}", trial.case.name)),
            }
        }
        drop(validators);
        prepared.result.errors.extend(errors);
        prepared.result.warnings.extend(warnings);
        prepared.add_faults(faults);
        sound
    }

    fn accepts(&self, prepared: &Prepared, case: &Case, output: &Data) -> Result<bool, ExecError> {
        let Some(checker) = &case.settings.checker else {
            let expected = case.expected.clone().unwrap_or_default();
            return Ok(compare::compare(
                &case.settings.comparison,
                &mut expected.open()?,
                &mut output.open()?,
            )?
            .is_none());
        };
        let outcome = self.check(prepared, case, checker, output)?;
        match outcome.verdict {
            Verdict::JudgeError => Err(ExecError::Other(outcome.reason.unwrap_or_default())),
            verdict => Ok(verdict == Verdict::Accepted),
        }
    }

    /// Runs the reference once more, and holds its time against the limit.
    fn audit_reference(&self, prepared: &mut Prepared) -> Option<String> {
        let second = self.grade_one(
            prepared,
            prepared.reference.clone().filter(|reference| reference.row.reason.is_none())?,
            true,
        );
        let first = prepared.result.submissions.first()?;
        let factor = time_factor(&prepared.problem, first);
        let (mut faults, mut varying, mut tight) = (Vec::new(), Vec::new(), None);
        for (((one, two), info), case) in first
            .cases
            .iter()
            .zip(&second.cases)
            .zip(&prepared.result.cases)
            .zip(&prepared.problem.cases)
            .filter(|(((one, _), _), _)| one.verdict == Verdict::Accepted)
        {
            if two.verdict != Verdict::Accepted {
                faults.push((one.name.to_string(), format!("the reference is not deterministic: it passed once, but on a second run: {}", two.reason.as_deref().unwrap_or_default())));
            } else if one.output_digest != two.output_digest && case.command().is_none() {
                varying.push(&*one.name);
            }
            let (took, limit) = (one.cpu_ms.min(two.cpu_ms), info.time_limit_ms * factor);
            if took > limit / 2.0
                && tight.is_none_or(|(_, worst, its_limit)| took / limit > worst / its_limit)
            {
                tight = Some((&one.name, took, limit));
            }
        }
        let mut warnings = Vec::new();
        if !varying.is_empty() {
            warnings.push(format!("the reference is not deterministic: its output on {} differs from run to run, though each was accepted", list(&varying, 5)));
        }
        warnings.extend(tight.map(|(name, took, limit)| format!("the time limit is close to the reference's time: it takes {} of {} on {name}, so right solutions may time out; raise `time`", show_millis(took), show_millis(limit))));
        let steady = varying.is_empty();
        prepared.result.warnings.extend(warnings);
        prepared.add_faults(faults);
        (steady && prepared.faults.is_empty())
            .then(|| "the reference passes every case, with the same output twice".into())
    }

    /// Finds the examples of a package that time out as they should, but not by the package's margin.
    /// The problem is of no further use for grading.
    pub fn audit_margins(&self, prepared: &mut Prepared, result: &mut ProblemResult) {
        let Some(Package { examples, margin, strict_margin, .. }) =
            prepared.problem.package.clone()
        else {
            return;
        };
        for case in &mut prepared.problem.cases {
            let limits = &mut Arc::make_mut(&mut case.settings).limits;
            limits.time = limits.time.mul_f64(margin);
        }
        // One timeout settles it, and groups must not stop the search early.
        prepared.problem.stop_after_timeouts = Some(1);
        prepared.scoring_plan = crate::model::ScoringPlan::new(&[], &prepared.result.cases);
        let prepared = &*prepared;
        let must_time_out = |name: &str| {
            prepared.problem.expect.get(name).is_some_and(|expected| {
                expected.rules().iter().any(|rule| rule.bound == Some(Bound::Upper))
            })
        };
        for row in result
            .submissions
            .iter_mut()
            .filter(|row| must_time_out(&row.name) && row.surprise.is_none() && row.ran())
        {
            let work: Vec<_> = examples
                .iter()
                .filter(|example| example.name == row.name)
                .map(|example| (prepared, example))
                .collect();
            for narrow in self.grade(&work).iter().filter(|again| {
                again
                    .cases
                    .iter()
                    .all(|case| !matches!(case.verdict, Verdict::TimeLimit | Verdict::JudgeError))
            }) {
                let complaint = format!(
                    "it takes only {}, less than {margin} times the time limit",
                    show_millis(narrow.peak().0)
                );
                if strict_margin {
                    row.surprise = Some(complaint);
                } else {
                    result.warnings.push(format!("{} times out, but {complaint}", row.name));
                }
            }
        }
    }
}

/// Cases that give a program the same task, and judge it in the same way.
fn duplicates(cases: &[Case]) -> Vec<String> {
    let mut alike: BTreeMap<Digest, Vec<&str>> = BTreeMap::new();
    for case in cases {
        let settings = &case.settings;
        let checker = settings.checker.as_ref().map(|checker| (checker.tool.name(), &checker.args));
        let task = (
            &case.input,
            &case.args,
            &case.files,
            &case.action,
            &settings.comparison,
            checker,
            &settings.wrapper,
            &settings.env,
            settings.limits,
        );
        alike
            .entry(Digest::of(&(task, Arc::as_ptr(&settings.languages) as usize)))
            .or_default()
            .push(&case.name);
    }
    let mut warnings: Vec<_> = alike
        .into_values()
        .filter(|names| names.len() > 1)
        .map(|names| format!("duplicate cases, with the same input: {}", list(names, 5)))
        .collect();
    warnings.sort();
    warnings
}
