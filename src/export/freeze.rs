//! A prepared problem as its copy should be: complete in itself and, for students, without hidden cases.

use std::sync::Arc;

use super::{ExportError, refuse};
use crate::model::{Action, Case, CaseInfo, Comparison, Group, Problem, Rubric, round_score};

/// Drops all that only served to prepare `prepared`, whose cases now hold what came of it.
pub fn freeze(prepared: &Problem) -> Result<Problem, ExportError> {
    let mut problem = prepared.clone();
    let has_checker = problem.cases.iter().any(|case| case.settings.checker.is_some());
    if problem.package.take().is_some()
        && has_checker
        && problem.groups.iter().any(|group| !group.requires.is_empty())
    {
        return refuse(
            prepared,
            "in a package, a checker's partial score meets a group's prerequisite, and problem.toml cannot express that; use the package itself",
        );
    }
    let own = problem.dir.canonicalize()?;
    if let Some(path) = problem.expose.iter().find(|path| path.starts_with(&own)) {
        let cause = "is inside the problem, and would have another path in a copy; list it in `files` instead";
        return refuse(prepared, format!("{} in `expose` {cause}", path.display()));
    }
    (problem.reference, problem.generator, problem.validators) = (None, None, Vec::new());
    problem.expect.clear();
    for case in &mut problem.cases {
        case.seed = None;
        let settings = Arc::make_mut(&mut case.settings);
        settings.auto_time = false;
        if settings.checker.is_some()
            && case.action == Action::Run
            && case.expected_files.is_empty()
        {
            settings.comparison = Comparison::default();
        }
    }
    keep_used_groups(&mut problem);
    Ok(problem)
}

/// Each case that remains is worth what it is worth in the whole problem.
pub fn without_hidden(whole: &Problem) -> Problem {
    let mut problem = whole.clone();
    let infos = infos(whole);
    for (index, group) in problem.groups.iter_mut().enumerate() {
        let is_inside = |case: &Case| around(&whole.groups, case.group).any(|outer| outer == index);
        if group.points.is_none() || !whole.cases.iter().any(|case| case.hidden && is_inside(case))
        {
            continue;
        }
        // Its points are weights in the groups around it, so they are shared out before those scale them.
        let mut unscaled = whole.groups.clone();
        around(&whole.groups, group.parent).for_each(|outer| unscaled[outer].points = None);
        let rubric = Rubric::new(&unscaled, &infos);
        let is_extra = around(&unscaled, Some(index)).any(|outer| unscaled[outer].extra_credit);
        let kept = whole.cases.iter().enumerate().filter(|&(number, case)| {
            !case.hidden && is_inside(case) && rubric.is_extra(number) == is_extra
        });
        group.points = Some(kept.fold(0.0, |sum, (number, _)| sum + rubric.worth(number)));
    }
    problem.cases.retain(|case| !case.hidden);
    keep_used_groups(&mut problem);
    let (kept, all) = (rubric(&problem).max_score(), rubric(whole).max_score());
    problem.weight =
        whole.weight.map(|weight| if all > 0.0 { weight * kept / all } else { weight });
    problem
}

/// What full marks on all of the problems come to.
pub fn total(problems: &[Problem]) -> f64 {
    let worth = |problem: &Problem| {
        let most = rubric(problem).max_score();
        problem.weight.filter(|_| most > 0.0).unwrap_or(most)
    };
    round_score(problems.iter().map(worth).sum())
}

pub(super) fn rubric(problem: &Problem) -> Rubric {
    Rubric::new(&problem.groups, &infos(problem))
}

/// As much of each case as scoring needs.
fn infos(problem: &Problem) -> Vec<CaseInfo> {
    let info = |case: &Case| CaseInfo {
        group: case.group.map(|group| problem.groups[group].name.as_str().into()),
        points: case.points.unwrap_or(1.0),
        ..CaseInfo::default()
    };
    problem.cases.iter().map(info).collect()
}

fn around(groups: &[Group], group: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(group, |&inner| groups[inner].parent)
}

/// Drops the groups that have no case, and names each of the rest by its path, as TOML nests them.
fn keep_used_groups(problem: &mut Problem) {
    let mut used = vec![false; problem.groups.len()];
    for case in &problem.cases {
        around(&problem.groups, case.group).for_each(|group| used[group] = true);
    }
    let mut numbers = 0..;
    let moved: Vec<_> = used.iter().map(|&used| used.then(|| numbers.next()).flatten()).collect();
    let mut kept: Vec<Group> = Vec::new();
    for (group, _) in problem.groups.iter().zip(used).filter(|&(_, used)| used) {
        let parent = group.parent.and_then(|parent| moved[parent]);
        let own = Some(crate::model::file_name(&group.name)).filter(|own| !own.is_empty());
        let prefix = parent.map(|parent| format!("{}/", kept[parent].name)).unwrap_or_default();
        kept.push(Group {
            name: prefix + own.unwrap_or("all"),
            parent,
            requires: group.requires.iter().filter_map(|&required| moved[required]).collect(),
            ..group.clone()
        });
    }
    problem.groups = kept;
    for case in &mut problem.cases {
        case.group = case.group.and_then(|group| moved[group]);
    }
}
