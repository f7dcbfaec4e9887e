//! The reference: the answers that it supplies, and its own row.

use std::sync::Arc;

use rayon::prelude::*;

use super::blame::{blame_problem, last_lines};
use super::grader::Grader;
use super::kinds::{kind_of, last_line_suffix, validate};
use super::outcome::EXCERPT;
use super::prepared::Prepared;
use super::prompts;
use super::schedule::grade_thoroughly;
use crate::exec::OutcomeCache;
use crate::model::{Assessment, Case, Worth, decide};

/// Why the reference gave no answer.
pub struct Unanswered {
    pub reason: String,
    /// Whether a busy machine could have been the cause.
    doubtful: bool,
}

/// Runs the reference to fill in the answers that the cases leave out.
pub fn take_answers(grader: &Grader, prepared: &mut Prepared, skip_cache: bool) {
    let Some(reference) = &prepared.reference else { return };
    let cache = grader.cached_runs(reference.key(), skip_cache);
    let may_learn = |case: &Case| kind_of(case).learns_from_reference(&case.settings);
    let is_built = |case: &Case| prepared.program_for(reference, case).is_ok();
    let is_open = |case: &Case| {
        (case.takes_answers() || may_learn(case) && is_built(case))
            && !prepared.faults.contains_key(&case.name)
    };
    let cases = &prepared.problem.cases;
    grader.progress.expect(cases.iter().filter(|case| is_open(case)).count());
    let ask = |case| is_open(case).then(|| answer(grader, prepared, &cache, case));
    let counted = |case| ask(case).inspect(|_| grader.progress.advance(1));
    let mut answers: Vec<_> = cases.par_iter().with_max_len(1).map(counted).collect();
    // A failure that a busy machine could have caused is tried again, alone.
    for (case, answer) in cases.iter().zip(&mut answers) {
        if let Some(Err(Unanswered { doubtful: true, .. })) = answer {
            *answer = ask(case);
        }
    }
    let complete = |(case, answer): (&mut Case, Option<Result<Case, Unanswered>>)| {
        answer?.map(|complete| *case = complete).err().map(|unanswered| unanswered.reason)
    };
    let faults = prepared.problem.cases.iter_mut().zip(answers).map(complete).collect();
    prepared.add_run_faults(faults);
}

/// Returns `case`, completed by the reference.
pub fn answer(
    grader: &Grader,
    prepared: &Prepared,
    cache: &OutcomeCache,
    case: &Case,
) -> Result<Case, Unanswered> {
    let failed =
        |what: &str| Unanswered { reason: format!("the reference {what}"), doubtful: false };
    let reference = prepared.reference.as_ref().ok_or_else(|| failed("is not named"))?;
    let program = prepared.program_for(reference, case).as_ref();
    let program = program.map_err(|_| failed("cannot be run"))?;
    let recorded = prepared.runner(grader).record(case, program, cache);
    let (mut ending, ran) =
        recorded.map_err(|not_run| failed(&format!("cannot be run: {}", not_run.reason)))?;
    // Where the reference itself ends with an exception, that is a right way to end.
    let mut settings = Arc::clone(&case.settings);
    if let Some(kind) = ending.uncaught.take_if(|_| settings.may_raise.is_none()) {
        Arc::make_mut(&mut settings).may_raise = Some(kind);
    }
    // Its output is right by definition, so it can fail only by the way it ends.
    if let Some(reason) = decide(&ending, &Assessment::RIGHT, Worth::UNSCORED).reason {
        let doubtful = ending.usage.is_borderline(&ending.limits);
        let output = ran.stdout.excerpt(EXCERPT).unwrap_or_default();
        let is_short = ran.stderr.trim().lines().count() + output.trim().lines().count() <= 1;
        let details = if is_short { String::new() } else { last_lines(&ran.stderr, &output) };
        let what = reason + &last_line_suffix(&ran) + &details;
        return Err(Unanswered { doubtful, ..failed(&what) });
    }
    let has_values =
        prepared.runner(grader).keyboard.is_allowed && case.settings.comparison.extract.is_some();
    if has_values && prompts::has_unsure_sign(&ran.stdout, case, program) {
        return Err(failed(prompts::UNSURE_ANSWER));
    }
    let kind = kind_of(case).with_answer(case, &ran).map_err(|what| failed(&what))?;
    let case = Case { kind, settings, ..case.clone() };
    validate(&case)
        .map_err(|error| failed(&format!("gives an answer that cannot be used: {error}")))?;
    Ok(case)
}

/// Grades the reference like anyone else. Where it fails, the problem is at fault.
///
/// On cases that it answered itself this is its second run, so a reference that does not give the
/// same answer twice is caught before it can cost anyone points.
pub fn try_reference(grader: &Grader, prepared: &mut Prepared, skip_cache: bool) {
    let Some(reference) = prepared.reference.clone() else { return };
    let row = grade_thoroughly(grader, prepared, reference.clone(), skip_cache);
    blame_problem(grader, prepared, &reference, row);
}
