//! The answers that a reference gives on a terminal, where they differ from those that it gives here.
//!
//! A reference that prints and then starts a child has two outputs. The judge cannot tell which one
//! its author saw, so both are right, and staff are told.

use std::collections::HashMap;

use rayon::prelude::*;

use super::grader::Grader;
use super::prepared::Prepared;
use super::second_try::SecondAnswer;
use crate::model::{Case, Cause, Remark, list};

const ASKS_ABOUT_OUTPUT: [&str; 4] =
    ["isatty(1", "isatty(STDOUT", "isatty(fileno(stdout", "stdout.isatty"];

pub fn take_terminal_answers(
    grader: &Grader,
    prepared: &mut Prepared,
    loaded: &[Case],
    skip_cache: bool,
) {
    let Some(reference) = &prepared.reference else { return };
    let is_affected = |case: &Case| {
        let Ok(program) = prepared.program_for(reference, case) else { return false };
        let habits = program.habits();
        // A reference that asks whether it prints to a terminal means its two outputs to differ.
        (habits.depends_on_buffering || habits.may_need_pipe)
            && !prepared.faults.contains_key(&case.name)
            && !ASKS_ABOUT_OUTPUT.iter().any(|text| program.source_has(text))
    };
    let cases = prepared.problem.cases.iter().zip(loaded);
    let taken = cases.filter(|(_, loaded)| loaded.takes_output()).map(|(case, _)| case);
    let affected: Vec<_> = taken.filter(|case| is_affected(case)).collect();
    if affected.is_empty() {
        return;
    }
    let cache = grader.cached_runs(reference.key(), skip_cache);
    let ask = |case: &&Case| {
        let program = prepared.program_for(reference, case).as_ref().ok()?;
        let case = prepared.runner(grader).answer_on_terminal(case, program, &cache)?;
        Some(SecondAnswer { case, is_right: !program.habits().may_need_pipe })
    };
    let answered: Vec<_> = affected.par_iter().with_max_len(1).filter_map(ask).collect();
    if answered.is_empty() {
        return;
    }
    let text = format!(
        "the reference prints something else on a terminal in {}, so that output is not held against anyone; \
         make it flush its output before it starts a process and open its input only once, or state the answers",
        list(answered.iter().map(|own| &own.case.name), 5)
    );
    prepared.result.remarks.warnings.push(Remark::new(Cause::Setup, text));
    let by_name = answered.into_iter().map(|own| (own.case.name.clone(), own));
    prepared.terminal_answers = HashMap::from_iter(by_name);
}
