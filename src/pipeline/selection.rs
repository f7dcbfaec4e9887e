//! Narrowing a run: to some cases, to one student, to a shard, or to limits that were derived before.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use globset::{Glob, GlobSet};
use rayon::prelude::*;

use super::batch::Batch;
use super::failure::Failure;
use super::load::Loaded;
use crate::content::read_tree;
use crate::grade::{Prepared, awaits_time_limit};
use crate::model::{Digest, Kind, Problem, Results, Settings, Shard, Submission, list};
use crate::submission::Roster;

/// Refuses patterns that match nothing, before any program is run to prepare the problems.
pub fn check_cases(globs: &[Glob], problems: &[Problem]) -> Result<(), Failure> {
    let cases = || problems.iter().flat_map(|problem| &problem.cases);
    // The tests of a suite are not known until the reference has listed them.
    if globs.is_empty() || cases().any(|case| matches!(case.kind, Kind::Suite(_))) {
        return Ok(());
    }
    let (wanted, names) = (GlobSet::new(globs)?, || cases().map(|case| &case.name));
    let groups = problems.iter().flat_map(|problem| &problem.groups).map(|group| &group.name);
    if names().chain(groups).any(|name| wanted.is_match(name)) {
        return Ok(());
    }
    Err(no_case_matches(globs, &list(names(), 12)))
}

fn no_case_matches(globs: &[Glob], names: &str) -> Failure {
    let patterns = list(globs.iter().map(Glob::glob), 5);
    Failure::refused(format!("no case matches --case {patterns}; the cases are {names}"))
}

/// Narrows each problem to the cases that match, and drops the problems that have none. Says
/// whether any case was left out.
pub fn keep_cases(globs: &[Glob], batch: &mut Batch) -> Result<bool, Failure> {
    let Batch { prepared, roster, .. } = batch;
    if globs.is_empty() {
        return Ok(false);
    }
    let size = |all: &[Prepared]| all.iter().map(|own| own.result.cases.len()).sum::<usize>();
    let before = size(prepared);
    let wanted = GlobSet::new(globs)?;
    let names = list(
        prepared.iter().flat_map(|prepared| &prepared.result.cases).map(|case| &case.name),
        12,
    );
    for index in (0..prepared.len()).rev() {
        if prepared[index].select(|name| wanted.is_match(name)) == 0 {
            prepared.remove(index);
            roster.submissions.remove(index);
        }
    }
    if prepared.is_empty() {
        return Err(no_case_matches(globs, &names));
    }
    Ok(size(prepared) < before)
}

/// Keeps only the work of the Ith of N shards.
pub fn keep_shard(which: (usize, usize), loaded: &mut Loaded) -> Shard {
    let all: Vec<_> = loaded.roster.submissions.iter().flatten().collect();
    // The files' modes are left out, since a copy to another machine may lose them.
    let content = |work: &Submission| {
        let path = work.path.as_ref().ok()?;
        let files = read_tree(path, path, &loaded.excluded_paths).ok()?;
        Some(Digest::of(&Vec::from_iter(files.iter().map(|file| (&file.path, file.data.digest)))))
    };
    let contents: Vec<_> = all.into_par_iter().map(content).collect();
    Shard::take(which, Digest::of(&contents), &mut loaded.roster.submissions)
}

/// Tells whether `roster` is the class of the `earlier` results, and not only some late work. It
/// must come from the same place, and still have the students who are not `named`.
pub fn is_whole_class(roster: &Roster, earlier: &Results, named: &[String]) -> bool {
    let found: BTreeSet<_> = roster.submissions.iter().flatten().map(|own| &own.student).collect();
    let late: BTreeSet<_> = earlier.late_work.iter().map(|late| &late.student).collect();
    let ids = earlier.students.iter().map(|student| &student.id);
    let others: Vec<_> = ids.filter(|id| !named.contains(id) && !late.contains(id)).collect();
    let real = |path: &String| std::fs::canonicalize(path).ok();
    let is_same_place = match (&roster.class, &earlier.class) {
        (Some(now), Some(before)) => {
            now == before || real(now).is_some_and(|now| Some(now) == real(before))
        }
        // Older results do not say where their class was.
        (Some(_), None) => !others.is_empty(),
        (None, _) => return true,
    };
    is_same_place && others.iter().all(|id| found.contains(id))
}

/// Keeps only the work of the students with these ids, if any are given.
pub fn keep_students(ids: &[String], roster: &mut Roster) -> Result<(), Failure> {
    if ids.is_empty() {
        return Ok(());
    }
    let all = &mut roster.submissions;
    if let Some(id) = ids.iter().find(|&id| !all.iter().flatten().any(|work| work.student == *id)) {
        let known: BTreeSet<_> =
            all.iter().flatten().map(|work| (&work.student, &work.student_name)).collect();
        let named = |(id, name): (&String, &String)| {
            if id == name { id.clone() } else { format!("{id} ({name})") }
        };
        let known: Vec<_> = known.into_iter().map(named).collect();
        let near: Vec<_> = known
            .iter()
            .filter(|known| known.to_lowercase().contains(&id.to_lowercase()))
            .cloned()
            .collect();
        return Err(Failure::refused(format!(
            "no student has the id `{id}`; there are {}",
            list(if near.is_empty() { known } else { near }, 12)
        )));
    }
    all.iter_mut().for_each(|all| all.retain(|work: &Submission| ids.contains(&work.student)));
    Ok(())
}

/// The first problem whose time limit is still to be derived.
pub fn underived(problems: &[Problem]) -> Option<&Problem> {
    problems.iter().find(|problem| problem.cases.iter().any(awaits_time_limit))
}

/// Gives each case whose time limit would be derived the one that it has in `earlier`.
pub fn reuse_limits(problems: &mut [Problem], earlier: &Results) {
    let stored: HashMap<_, _> = earlier.problems.iter().map(|known| (&known.id, known)).collect();
    for problem in problems {
        let Some(known) = stored.get(&problem.id) else { continue };
        // The reference has not listed a suite's tests yet, but each is named `SUITE/TEST`.
        let (mut by_name, mut by_suite) = (HashMap::new(), HashMap::new());
        for case in known.cases.iter().rev() {
            by_name.insert(&*case.name, case);
            by_suite.extend(case.name.match_indices('/').map(|(end, _)| (&case.name[..end], case)));
        }
        for case in problem.cases.iter_mut().filter(|case| awaits_time_limit(case)) {
            let name = case.name.as_str();
            let test = by_suite.get(name).filter(|_| matches!(case.kind, Kind::Suite(_)));
            let Some(known) = by_name.get(name).or(test) else { continue };
            let limit = Duration::try_from_secs_f64(known.time_limit_ms / 1000.0).ok();
            if let Some(limit) = limit.filter(|limit| (1..=86_400_000).contains(&limit.as_millis()))
            {
                let settings = Arc::make_mut(&mut case.settings);
                settings.limits.time = limit;
                // The limit still counts as derived, so that the problem keeps its digest.
                settings.auto_time = known.time_limit_derived && limit != Settings::AUTO_CEILING;
            }
        }
    }
}
