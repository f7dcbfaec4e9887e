//! Narrowing a run: to some cases, to one student, to a shard, or to limits that were derived before.

use std::sync::Arc;
use std::time::Duration;

use globset::{Glob, GlobSetBuilder};
use rayon::prelude::*;

use super::batch::Batch;
use super::failure::Failure;
use super::load::Loaded;
use crate::content::read_tree;
use crate::grade::Prepared;
use crate::model::{Digest, Kind, Problem, Results, Shard, Submission, list};
use crate::submission::Roster;

/// Narrows each problem to the cases that match, and drops the problems that have none. Says
/// whether any case was left out.
pub fn keep_cases(globs: &[Glob], batch: &mut Batch) -> Result<bool, Failure> {
    let Batch { prepared, roster, .. } = batch;
    if globs.is_empty() {
        return Ok(false);
    }
    let size = |all: &[Prepared]| all.iter().map(|own| own.result.cases.len()).sum::<usize>();
    let before = size(prepared);
    let wanted =
        globs.iter().fold(&mut GlobSetBuilder::new(), |set, glob| set.add(glob.clone())).build()?;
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
        return Err(Failure::refused(format!(
            "no case matches --case {}; the cases are {names}",
            list(globs.iter().map(Glob::glob), 5)
        )));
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

/// Keeps only the work of the students with these ids, if any are given.
pub fn keep_students(ids: &[String], roster: &mut Roster) -> Result<(), Failure> {
    if ids.is_empty() {
        return Ok(());
    }
    let all = &mut roster.submissions;
    if let Some(id) = ids.iter().find(|&id| !all.iter().flatten().any(|work| work.student == *id)) {
        let known: std::collections::BTreeSet<_> =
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
    problems.iter().find(|problem| problem.cases.iter().any(|case| case.settings.auto_time))
}

/// Gives each case whose time limit would be derived the one that it has in `earlier`.
pub fn reuse_limits(problems: &mut [Problem], earlier: &Results) {
    for problem in problems {
        let Some(known) = earlier.problems.iter().find(|known| known.id == problem.id) else {
            continue;
        };
        for case in problem.cases.iter_mut().filter(|case| case.settings.auto_time) {
            // The reference has not listed a suite's tests yet, but each is named `SUITE/TEST`.
            let is_suite = matches!(case.kind, Kind::Suite(_));
            let is_same = |name: &str| {
                let rest = name.strip_prefix(&case.name);
                rest.is_some_and(|rest| rest.is_empty() || is_suite && rest.starts_with('/'))
            };
            let limit =
                known.cases.iter().find(|known| is_same(&known.name)).and_then(|known| {
                    Duration::try_from_secs_f64(known.time_limit_ms / 1000.0).ok()
                });
            if let Some(limit) = limit.filter(|limit| (1..=86_400_000).contains(&limit.as_millis()))
            {
                let settings = Arc::make_mut(&mut case.settings);
                (settings.limits.time, settings.auto_time) = (limit, false);
            }
        }
    }
}
