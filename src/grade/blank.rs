//! The negative control: finding the cases that a program passes by doing nothing.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::build::BuiltSubmission;
use super::grader::Grader;
use super::kinds::{Finished, kind_of};
use super::outcome::Outcome;
use super::prepared::Prepared;
use crate::model::{
    Case, Cause, Data, ExitCode, File, Kind, Problem, ProblemResult, Ran, Remark, Skips, Usage,
    Verdict, count, list,
};

/// What a blank program does on one case.
enum Tried {
    /// Only its output matters, and this is the verdict on an empty one.
    Compared(Verdict),
    Ran(Box<Outcome>),
}

/// Warns of the cases that a blank program passes. This changes no score.
pub fn try_blank(grader: &Grader, prepared: &Prepared, result: &mut ProblemResult) {
    let problem = &prepared.problem;
    let has_driver = problem.handin.supplied.iter().any(|file| is_source(problem, file))
        || !problem.handin.supplied_for.is_empty();
    let must_run = |case: &Case| {
        has_driver || !matches!(case.kind, Kind::Run(_)) || case.interactor().is_some()
    };
    let built = problem.cases.iter().any(must_run).then(|| build_blank(grader, prepared, result));
    let cache = built.as_ref().map(|built| grader.cached_runs(built.key(), false));
    let attempt = |case: &Case| {
        if case.scored().all(|scored| prepared.faults.contains_key(&*scored.name())) {
            return Tried::Compared(Verdict::JudgeError);
        }
        let Some((built, cache)) = built.as_ref().zip(cache.as_ref()).filter(|_| must_run(case))
        else {
            return Tried::Compared(on_empty_output(grader, prepared, case));
        };
        let program = prepared.program_for(built, case).as_ref().map_err(Clone::clone);
        match program.and_then(|program| prepared.runner(grader).run_cached(case, program, cache).0)
        {
            Ok(outcome) => Tried::Ran(Box::new(outcome)),
            Err(not_run) => Tried::Compared(not_run.verdict),
        }
    };
    let tried: Vec<_> = problem.cases.par_iter().map(attempt).collect();
    let cases = passed(prepared, &tried);
    if !cases.is_empty() {
        let text = format!(
            "a blank program passes {}: {}; if that is not meant, check more there, or put such cases in a group that `requires` another",
            count(cases.len(), "case"),
            list(&cases, 8)
        );
        result.remarks.warnings.push(Remark::new(Cause::PassedByBlank { cases }, text));
    }
}

fn is_source(problem: &Problem, file: &File) -> bool {
    let extensions = problem.settings.languages.iter().flat_map(|language| &language.extensions);
    extensions.into_iter().any(|extension| extension == file.extension())
        || file.data.head(2).is_ok_and(|start| *start == *b"#!")
}

/// Builds a blank program like the reference, or else like the commonest file that was handed in.
pub fn build_blank(
    grader: &Grader,
    prepared: &Prepared,
    result: &ProblemResult,
) -> BuiltSubmission {
    let problem = &prepared.problem;
    let reference = problem.reference_files().unwrap_or_default();
    let mut counts = BTreeMap::<&str, usize>::new();
    for source in result.graded().flat_map(|row| &row.sources) {
        *counts.entry(&source.path).or_default() += 1;
    }
    let mut handed_in = Vec::from_iter(counts);
    handed_in.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let paths = reference.iter().map(|file| file.path.as_str());
    let like = paths.chain(handed_in.into_iter().map(|(path, _)| path));
    prepared.builder(grader).build_blank(like)
}

/// The verdict on a program that prints nothing, writes nothing and exits with 0.
fn on_empty_output(grader: &Grader, prepared: &Prepared, case: &Case) -> Verdict {
    if matches!(case.settings.exit_code, ExitCode::Is(1..)) {
        return Verdict::WrongAnswer;
    }
    let files = vec![None; case.kind.written_files().len()];
    let ran = Ran {
        shared_use: Default::default(),
        refused: None,
        usage: Usage::NOTHING,
        stdout: Data::default(),
        stderr: String::new(),
        files,
    };
    let (executor, checkers) = (&grader.executor, &prepared.checkers);
    match kind_of(case).assess(&Finished { case, ran: &ran, executor, checkers }) {
        Ok(findings) if findings.assessment.earns_points() => Verdict::Accepted,
        _ => Verdict::WrongAnswer,
    }
}

/// The names of the scored cases on which it earns points.
fn passed(prepared: &Prepared, tried: &[Tried]) -> Vec<String> {
    let mut skips = Skips::new(&prepared.scoring_plan, None);
    let runs = prepared.problem.cases.iter().zip(tried);
    let scored = runs.flat_map(|(case, tried)| case.scored().map(move |scored| (scored, tried)));
    let mut names = Vec::new();
    for (index, (scored, tried)) in scored.enumerate() {
        let verdict = match tried {
            _ if skips.reason(index).is_some() => Verdict::Skipped,
            _ if prepared.faults.contains_key(&*scored.name()) => Verdict::JudgeError,
            Tried::Compared(verdict) => *verdict,
            Tried::Ran(outcome) => outcome.decide(scored.test, prepared.worth(index)).verdict,
        };
        skips.note(index, verdict);
        if verdict == Verdict::Accepted {
            names.push(scored.name().into_owned());
        }
    }
    names
}
