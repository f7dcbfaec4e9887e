//! Getting a problem ready for grading: its programs, its inputs, its answers and its limits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::arguments::settle_absent_files;
use super::build::{Builder, keep_sources};
use super::build_needs::BuildNeeds;
use super::calls::{note_rounding_noise, require_none, require_silence, settle_calls};
use super::checker::Checkers;
use super::digest::problem_digest;
use super::early_exit::passes_by_exiting;
use super::extracts::settle_answers_without_values;
use super::grader::Grader;
use super::prepared::Prepared;
use super::reference::{take_answers, try_reference};
use super::reference_surroundings::check_surroundings;
use super::terminal_answers::take_terminal_answers;
use super::timing::derive_time_limits;
use super::tools::Tools;
use super::unchecked::unchecked_cases;
use crate::content::log_about;
use crate::exec::Program;
use crate::language;
use crate::model::{Case, Problem, ProblemResult, ScoringPlan, Verdict};

/// Prepares a problem. With `skip_cache`, no run of the reference is taken from the cache.
pub fn prepare(grader: &Grader, mut problem: Problem, skip_cache: bool) -> Prepared {
    // Yesterday's answer may no longer be the reference's.
    let skip_cache = skip_cache || language::reads_clock(&problem);
    let loaded = problem.cases.clone();
    settle_calls(&mut problem);
    settle_absent_files(&mut problem);
    let mut prepared = build_programs(grader, problem);
    generate_inputs(grader, &mut prepared);
    take_answers(grader, &mut prepared, skip_cache);
    require_silence(&mut prepared.problem, &loaded);
    require_none(&mut prepared.problem);
    note_rounding_noise(&mut prepared.problem, &loaded);
    let faults = settle_answers_without_values(&mut prepared.problem, &loaded);
    prepared.add_run_faults(faults);
    prepared.needs.safeguards.note_answers(&prepared.problem.cases);
    allow_answers_in_prompts(grader, &mut prepared);
    prepared.describe(grader);
    try_reference(grader, &mut prepared, skip_cache);
    if loaded.iter().any(Case::takes_answers) {
        check_surroundings(grader, &mut prepared, &loaded);
    }
    derive_time_limits(grader, &mut prepared);
    take_terminal_answers(grader, &mut prepared, &loaded, skip_cache);
    find_exitless_cases(grader, &mut prepared);
    let Prepared { problem, result, .. } = &mut prepared;
    result.remarks.warnings.extend(unchecked_cases(problem, &loaded));
    result.digest = Some(problem_digest(problem, &loaded));
    result.starter =
        keep_sources(grader, &[&problem.starter[..], &problem.handin.supplied].concat());
    prepared
}

/// Builds the reference and the checkers.
fn build_programs(grader: &Grader, problem: Problem) -> Prepared {
    let needs = log_about(&problem.id, "its cases", || BuildNeeds::of(&problem, &grader.executor));
    let tools = Tools { executor: &grader.executor, problem: &problem, env: &needs.env };
    let builder = Builder { grader, problem: &problem, needs: &needs };
    let (checkers, reference) = rayon::join(
        || Checkers::build(tools),
        || problem.reference.as_ref().map(|tool| builder.build_reference(tool)),
    );
    let unchecked = |case: &Case| {
        let checker = case.settings.checker.as_ref()?;
        let of_next = || checkers.get(&checker.next_checker()?).err();
        Some(checkers.get(checker).err().or_else(of_next)?.to_string())
    };
    let faults = problem.cases.iter().map(unchecked).collect();
    let mut result = ProblemResult {
        id: problem.id.clone(),
        title: problem.title.clone(),
        weight: problem.weight,
        groups: problem.groups.clone(),
        ..ProblemResult::default()
    };
    let setup = |text| crate::model::Remark::new(crate::model::Cause::Setup, text);
    result.remarks.warnings.extend(problem.warnings.iter().map(setup));
    problem.skipped_checks.iter().for_each(|warning| result.remarks.warn(warning));
    let mut prepared = Prepared {
        problem,
        result,
        scoring_plan: ScoringPlan::default(),
        needs,
        checkers,
        reference,
        scored: Vec::new(),
        faults: BTreeMap::new(),
        invalid_inputs: BTreeMap::new(),
        terminal_answers: HashMap::new(),
    };
    prepared.add_run_faults(faults);
    prepared
}

/// Where the reference has a word only in its prompt, the cases are about that prompt.
fn allow_answers_in_prompts(grader: &Grader, prepared: &mut Prepared) {
    let is_in_doubt = |case: &Case| {
        let program = prepared.program_for(prepared.reference.as_ref()?, case).as_ref().ok()?;
        Some(prepared.runner(grader).run(case, program).ok()?.0.verdict() == Verdict::JudgeError)
    };
    let cases = prepared
        .problem
        .cases
        .iter()
        .filter(|case| prepared.needs.safeguards.alternatives.is_about(case));
    if cases.take(30).any(|case| is_in_doubt(case) == Some(true)) {
        prepared.needs.safeguards.alternatives = Default::default();
    }
}

/// An exit of the reference's excuses those of students only on the cases that reach it.
fn find_exitless_cases(grader: &Grader, prepared: &mut Prepared) {
    if !prepared.needs.safeguards.awaits_exitless_cases() {
        return;
    }
    let cases = prepared.problem.cases.iter().filter(|case| passes_by_exiting(case, true));
    let candidates = cases.map(|case| case.name.clone()).collect();
    prepared.needs.safeguards.note_exitless_cases(candidates);
    let is_exitless = |case: &&Case| {
        let passes = |program: &Arc<Program>| {
            prepared
                .runner(grader)
                .run(case, program)
                .is_ok_and(|(outcome, _)| outcome.is_flawless())
        };
        let is_passed_by =
            |reference| prepared.program_for(reference, case).as_ref().is_ok_and(passes);
        !prepared.needs.safeguards.allows_exit(case)
            && prepared.reference.as_ref().is_some_and(is_passed_by)
    };
    let names = prepared
        .problem
        .cases
        .par_iter()
        .filter(is_exitless)
        .map(|case| case.name.clone())
        .collect();
    prepared.needs.safeguards.note_exitless_cases(names);
}

fn generate_inputs(grader: &Grader, prepared: &mut Prepared) {
    let (problem, tools) = (&prepared.problem, prepared.tools(grader));
    let is_needed = problem.cases.iter().any(|case| case.seed.is_some());
    let Some(tool) = problem.generator.as_ref().filter(|_| is_needed) else { return };
    let generator = tools.build("generator", tool).map_err(|error| error.to_string());
    let cache = generator.as_ref().map(|built| tools.cached_runs(built)).unwrap_or_default();
    let generate = |seed| tools.generate(generator.as_ref()?, &cache, seed);
    let input = |case: &Case| log_about(&problem.id, &case.name, || case.seed.map(generate));
    let inputs: Vec<_> = problem.cases.par_iter().map(input).collect();
    let cases = prepared.problem.cases.iter_mut().zip(inputs);
    let faults = cases.map(|(case, input)| input?.map(|input| case.input = input).err()).collect();
    prepared.add_run_faults(faults);
}
