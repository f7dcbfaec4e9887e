//! Turns a prepared problem into the one to export: self-contained and, for students, without
//! hidden cases.

use std::sync::Arc;

use super::error::{ExportError, refuse};
use crate::model::{
    Case, CaseInfo, Command, Data, Group, Kind, Problem, ScoredCase, ScoringPlan, Tolerance,
    round_score,
};

/// Drops everything that was only needed to prepare the problem. Its cases now hold the results. The
/// reference stays, to show that the copy works on the machine that runs it.
pub fn freeze(prepared: &Problem) -> Result<Problem, ExportError> {
    let mut problem = prepared.clone();
    let own = problem.dir.canonicalize()?;
    if let Some(path) = problem.expose.iter().find(|path| path.starts_with(&own)) {
        let cause = "is inside the problem, and would have another path in a copy; list it in `files` instead";
        return refuse(prepared, format!("{} in `expose` {cause}", path.display()));
    }
    (problem.generator, problem.validators) = (None, Vec::new());
    problem.expect.clear();
    for case in &mut problem.cases {
        case.seed = None;
        let settings = Arc::make_mut(&mut case.settings);
        settings.auto_time = false;
        // The copy does not show that its answers came from the reference.
        if matches!(&case.kind, Kind::Call(call) if call.context.has_rounding_noise && call.prints.is_none())
        {
            settings.comparison.tolerance = Some(Tolerance::ROUNDING);
        }
        // In the copy, `expected` alone says whether a command's output is compared.
        if let Kind::Command(command @ Command { expected: None, .. }) = &mut case.kind {
            if command.compares_output && settings.checker.is_some() {
                command.expected = Some(Data::default());
            } else if command.expected_files.is_empty() {
                (settings.comparison, settings.checker) = Default::default();
            }
        }
    }
    Ok(problem)
}

/// Removes the reference and the hidden cases. Each case that remains is worth what it is worth in the whole problem,
/// except in a package, which shares out its points by its own rules.
pub fn without_hidden(whole: &Problem) -> Problem {
    let mut problem = Problem { reference: None, ..whole.clone() };
    let infos = infos(whole);
    for (index, group) in problem.groups.iter_mut().enumerate() {
        let is_inside = |case: ScoredCase| {
            Group::self_and_ancestors(&whole.groups, case.group()).any(|outer| outer == index)
        };
        if group.points.is_none()
            || !whole.scored_cases().any(|case| case.is_hidden() && is_inside(case))
        {
            continue;
        }
        // The group's points are weights in its enclosing groups, so they are divided among its
        // cases before those groups scale them.
        let mut unscaled = whole.groups.clone();
        Group::self_and_ancestors(&whole.groups, group.parent)
            .for_each(|outer| unscaled[outer].points = None);
        let scoring_plan = ScoringPlan::new(&unscaled, &infos);
        let is_extra = Group::self_and_ancestors(&unscaled, Some(index))
            .any(|outer| unscaled[outer].extra_credit);
        let kept = whole.scored_cases().enumerate().filter(|&(number, case)| {
            !case.is_hidden() && is_inside(case) && scoring_plan.is_extra(number) == is_extra
        });
        group.points = Some(kept.fold(0.0, |sum, (number, _)| sum + scoring_plan.worth(number)));
    }
    // A package's secret case with `full_feedback` is shown only to those who have failed it.
    let is_secret = |case: &Case| whole.package.is_some() && !case.name.starts_with("sample/");
    problem.cases.retain(|case| case.scored().any(|own| !own.is_hidden()) && !is_secret(case));
    problem.cases.iter_mut().for_each(super::suites::keep_settings);
    keep_used_groups(&mut problem);
    let (kept, all) = (scoring_plan(&problem).max_score(), scoring_plan(whole).max_score());
    problem.weight =
        whole.weight.map(|weight| if all > 0.0 { weight * kept / all } else { weight });
    problem
}

/// Returns the total of full marks on all the problems.
pub fn total(problems: &[Problem]) -> f64 {
    let worth = |problem: &Problem| {
        let most = scoring_plan(problem).max_score();
        problem.weight.filter(|_| most > 0.0).unwrap_or(most)
    };
    round_score(problems.iter().map(worth).sum())
}

pub(super) fn scoring_plan(problem: &Problem) -> ScoringPlan {
    ScoringPlan::new(&problem.groups, &infos(problem))
}

/// Describes as much of each case as scoring needs.
fn infos(problem: &Problem) -> Vec<CaseInfo> {
    let info = |scored: ScoredCase| CaseInfo {
        group: scored.group().map(|group| problem.groups[group].name.as_str().into()),
        points: scored.points().unwrap_or(1.0),
        ..CaseInfo::default()
    };
    problem.scored_cases().map(info).collect()
}

/// Drops the groups that have no case.
fn keep_used_groups(problem: &mut Problem) {
    let mut used = vec![false; problem.groups.len()];
    for own in problem.cases.iter_mut().flat_map(Case::groups_mut) {
        Group::self_and_ancestors(&problem.groups, *own).for_each(|group| used[group] = true);
    }
    let mut numbers = 0..;
    let moved: Vec<_> = used.iter().map(|&used| used.then(|| numbers.next()).flatten()).collect();
    let renumber = |group: &Group| Group {
        parent: group.parent.and_then(|parent| moved[parent]),
        requires: group.requires.iter().filter_map(|&required| moved[required]).collect(),
        ..group.clone()
    };
    let kept = problem.groups.iter().zip(used).filter(|&(_, used)| used);
    problem.groups = kept.map(|(group, _)| renumber(group)).collect();
    for own in problem.cases.iter_mut().flat_map(Case::groups_mut) {
        *own = own.and_then(|group| moved[group]);
    }
}
