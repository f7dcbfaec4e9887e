//! The checks that `judge check` makes on a problem, besides grading its examples.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::grader::Grader;
use super::prepared::Prepared;
use super::schedule::{grade, grade_thoroughly};
use super::timing::time_factor;
use super::tools::{BuiltTool, ToolError, Tools};
use crate::compare;
use crate::content::log_about;
use crate::exec::{ExecError, OutcomeCache};
use crate::model::{
    Assessment, Bound, Case, Data, Digest, Kind, Package, ProblemResult, Remarks, ScoringPlan,
    SubmissionResult, Verdict, list, show_millis,
};

/// Adds errors and warnings to the problem's result. Returns a sentence for each check that passed.
pub fn audit(grader: &Grader, prepared: &mut Prepared) -> Vec<String> {
    let passed_checks = [audit_inputs(grader, prepared), audit_reference(grader, prepared)];
    for warning in duplicates(&prepared.problem.cases) {
        prepared.result.remarks.warn(warning);
    }
    passed_checks.into_iter().flatten().collect()
}

/// The problem's validators that could be built, each with its index among them all.
struct Validators<'a> {
    tools: Tools<'a>,
    built: Vec<(usize, OutcomeCache<'a>, BuiltTool)>,
}

impl<'a> Validators<'a> {
    fn build(tools: Tools<'a>, remarks: &mut Remarks) -> Self {
        let all = tools.problem.validators.par_iter().map(|tool| tools.build("validator", tool));
        let mut built = Vec::new();
        for (index, tool) in all.collect::<Vec<_>>().into_iter().enumerate() {
            match tool {
                Ok(tool) => built.push((index, tools.cached_runs(&tool), tool)),
                Err(ToolError::Unrunnable(why)) if tools.problem.package.is_some() => {
                    remarks.warn(format!("skipped: {why}"))
                }
                Err(error) => remarks.error(error.to_string()),
            }
        }
        Self { tools, built }
    }

    /// Says why the case's input is not legal. An error means that a validator failed.
    fn complaint(&self, case: &Case) -> Result<Option<String>, String> {
        // A package's validators get the case's own arguments after theirs, and its files.
        let (case_args, files) = match &case.kind {
            Kind::Run(run) if self.tools.problem.package.is_some() => {
                (&run.args[..], &case.files[..])
            }
            _ => (&[][..], &[][..]),
        };
        for (index, cache, validator) in &self.built {
            let own_args = case.validator_args.get(*index).map_or(&[][..], Vec::as_slice);
            let args = [own_args, case_args].concat();
            let validate =
                || self.tools.validate_with_files(validator, cache, &case.input, &args, files);
            if let Some(why) = log_about(&self.tools.problem.id, &case.name, validate)? {
                return Ok(Some(why));
            }
        }
        Ok(None)
    }
}

/// Finds the inputs that a validator rejects, so that they cost no points. One that fails, or that rejects them all, is left to `judge check`.
pub fn note_invalid_inputs(grader: &Grader, prepared: &mut Prepared) {
    if prepared.problem.validators.is_empty() {
        return;
    }
    let validators = Validators::build(prepared.tools(grader), &mut Remarks::default());
    let cases = Vec::from_iter(prepared.problem.cases.iter().filter(|case| case.input.len > 0));
    let complaint = |case: &&Case| {
        let why = not_valid(validators.complaint(case).ok()??);
        Some(Vec::from_iter(case.scored().map(|own| (own.full_name().to_string(), why.clone()))))
    };
    let invalid: Vec<_> = cases.par_iter().filter_map(complaint).collect();
    drop(validators);
    if invalid.len() < cases.len() {
        prepared.invalid_inputs = invalid.into_iter().flatten().collect();
    } else if !invalid.is_empty() {
        prepared
            .result
            .remarks
            .warn("the validator rejects every input; see why with `judge check`");
    }
}

fn not_valid(why: String) -> String {
    format!("its input is not valid: {why}")
}

fn audit_inputs(grader: &Grader, prepared: &mut Prepared) -> Option<String> {
    let mut remarks = std::mem::take(&mut prepared.result.remarks);
    let validators = Validators::build(prepared.tools(grader), &mut remarks);
    // A call or a command reads no input unless it is given one, and a generator may have failed.
    let has_input = |case: &Case| {
        case.input.len > 0 || matches!(case.kind, Kind::Run(_)) && case.seed.is_none()
    };
    let fault = |case: &Case| match has_input(case).then(|| validators.complaint(case))? {
        Ok(complaint) => complaint.map(not_valid),
        Err(failure) => Some(failure),
    };
    let faults: Vec<_> = prepared.problem.cases.par_iter().map(fault).collect();
    let is_sound = faults.iter().all(Option::is_none) && !validators.built.is_empty();
    let inputs = prepared.problem.scored_cases().filter(|scored| has_input(scored.case)).count();
    audit_trials(grader, prepared, &validators, &mut remarks);
    drop(validators);
    prepared.result.remarks = remarks;
    prepared.add_run_faults(faults);
    is_sound.then(|| format!("all {inputs} inputs are valid"))
}

/// Runs a package's tests of its own validators and checker.
fn audit_trials(
    grader: &Grader,
    prepared: &Prepared,
    validators: &Validators,
    remarks: &mut Remarks,
) {
    let problem = &prepared.problem;
    for trial in problem.package.iter().flat_map(|package| &package.trials) {
        let (what, passed) = match &trial.output {
            Some(output) => {
                let passed = accepts(grader, prepared, &trial.case, output);
                ("output", passed.map_err(|error| error.to_string()))
            }
            None if validators.built.len() < problem.validators.len() => continue,
            None => ("input", validators.complaint(&trial.case).map(|why| why.is_none())),
        };
        let name = &trial.case.name;
        match passed {
            Ok(passed) if passed == trial.valid => {}
            Ok(passed) => {
                let found = if passed { "accepted" } else { "rejected" };
                remarks.error(format!("{name}: this {what} is {found}, but should not be"));
            }
            Err(error) => remarks.error(format!("{name}: {error}")),
        }
    }
}

fn accepts(
    grader: &Grader,
    prepared: &Prepared,
    case: &Case,
    output: &Data,
) -> Result<bool, ExecError> {
    let Some(checker) = &case.settings.checker else {
        let (how, expected) = (&case.settings.comparison, case.kind.expected().cloned());
        let mut expected = expected.unwrap_or_default().open()?;
        return Ok(compare::compare(how, &mut expected, &mut output.open()?)?.is_none());
    };
    match prepared.checkers.check(&grader.executor, case, checker, output)?.assessment {
        Assessment::Failed(reason) => Err(ExecError::Other(reason)),
        assessment => Ok(assessment.is_right()),
    }
}

/// Runs the reference once more, and compares its time with the limit.
fn audit_reference(grader: &Grader, prepared: &mut Prepared) -> Option<String> {
    let reference = prepared.reference.clone().filter(|built| built.row.reason.is_none())?;
    let second = grade_thoroughly(grader, prepared, reference, true);
    let first = prepared.result.submissions.first()?;
    let factor = time_factor(&prepared.problem, first);
    let (mut faults, mut varying, mut tight) = (Vec::new(), Vec::new(), None);
    for (index, scored) in prepared.problem.scored_cases().enumerate() {
        let (one, two) = (&first.cases[index], &second.cases[index]);
        if one.verdict != Verdict::Accepted {
            continue;
        }
        if two.verdict != Verdict::Accepted {
            let reason = two.reason.as_deref().unwrap_or_default();
            let cause = format!(
                "the reference is not deterministic: it passed once, but on a second run: {reason}"
            );
            faults.push((one.name.to_string(), cause));
        } else if one.output_digest != two.output_digest && scored.case.kind.command().is_none() {
            varying.push(&*one.name);
        }
        let took = one.cpu_ms.min(two.cpu_ms);
        let limit = prepared.result.cases[index].time_limit_ms * factor;
        let is_tightest =
            tight.is_none_or(|(_, worst, its_limit)| took / limit > worst / its_limit);
        if took > limit / 2.0 && is_tightest {
            tight = Some((&one.name, took, limit));
        }
    }
    let (remarks, is_steady) = (&mut prepared.result.remarks, varying.is_empty());
    if !is_steady {
        let cases = list(&varying, 5);
        remarks.warn(format!(
            "the reference is not deterministic: its output on {cases} differs from run to run, though each was accepted"
        ));
    }
    if let Some((name, took, limit)) = tight {
        let (took, limit) = (show_millis(took), show_millis(limit));
        remarks.warn(format!(
            "the time limit is close to the reference's time: it takes {took} of {limit} on {name}, so right solutions may time out; raise `time`"
        ));
    }
    prepared.add_faults(faults);
    (is_steady && prepared.faults.is_empty())
        .then(|| "the reference passes every case, with the same output twice".into())
}

/// Finds the examples of a package that time out as they should, but not by the package's margin.
/// Afterwards the problem cannot be used for grading, since its limits have changed.
pub fn audit_margins(grader: &Grader, prepared: &mut Prepared, result: &mut ProblemResult) {
    let Some(Package { examples, margin, strict_margin, .. }) = prepared.problem.package.clone()
    else {
        return;
    };
    for case in &mut prepared.problem.cases {
        let limits = &mut Arc::make_mut(&mut case.settings).limits;
        limits.time = limits.time.mul_f64(margin);
    }
    // One timeout is enough, and groups must not stop the search early.
    prepared.problem.stop_after_timeouts = Some(1);
    prepared.scoring_plan = ScoringPlan::new(&[], &prepared.result.cases);
    let prepared = &*prepared;
    let must_time_out = |row: &&mut SubmissionResult| {
        let rules = prepared.problem.expect.get(&row.name).map_or(&[][..], |label| label.rules());
        rules.iter().any(|rule| rule.bound == Some(Bound::Upper))
            && row.surprise.is_none()
            && row.ran()
    };
    let finishes = |again: &&SubmissionResult| {
        let mut verdicts = again.cases.iter().map(|case| case.verdict);
        !verdicts.any(|verdict| matches!(verdict, Verdict::TimeLimit | Verdict::JudgeError))
    };
    for row in result.submissions.iter_mut().filter(must_time_out) {
        let own = examples.iter().filter(|example| example.name == row.name);
        let work: Vec<_> = own.map(|example| (prepared, example)).collect();
        for narrow in grade(grader, &work).iter().filter(finishes) {
            let took = show_millis(narrow.peak().0);
            let complaint =
                format!("it takes only {took}, less than {margin} times the time limit");
            if strict_margin {
                row.surprise = Some(complaint);
            } else {
                result.remarks.warn(format!("{} times out, but {complaint}", row.name));
            }
        }
    }
}

/// Finds cases that give a program the same task, and judge it in the same way.
fn duplicates(cases: &[Case]) -> Vec<String> {
    let mut alike: BTreeMap<Digest, Vec<&str>> = BTreeMap::new();
    // Two suites may share a command, and score different tests of it.
    for case in cases.iter().filter(|case| case.kind.tests().is_empty()) {
        let settings = &case.settings;
        let checker = settings.checker.as_ref().map(|checker| (checker.tool.name(), &checker.args));
        let task = (&case.input, &case.files, case.kind.source(), case.kind.command());
        let judging =
            (&settings.comparison, checker, &settings.wrapper, &settings.env, settings.limits);
        let languages = Arc::as_ptr(&settings.languages) as usize;
        alike.entry(Digest::of(&(task, judging, languages))).or_default().push(&case.name);
    }
    let mut warnings: Vec<_> = alike
        .into_values()
        .filter(|names| names.len() > 1)
        .map(|names| format!("duplicate cases, with the same input: {}", list(names, 5)))
        .collect();
    warnings.sort();
    warnings
}
