//! Decides which of a student's files answer which problem.

use std::path::PathBuf;

use super::FindError;
use super::entries::{Entry, Finder, make_ids_unique};
use crate::content::with_path;
use crate::model::{Problem, Submission, Ungradable, list};

/// Tells whether an entry has one of the names under which `problem` is handed in.
pub fn is_named_for(entry: &Entry, problem: &Problem) -> bool {
    let mut names = problem.aliases.iter().chain([&problem.id]);
    names.any(|name| {
        entry.name.eq_ignore_ascii_case(name) || entry.stem().eq_ignore_ascii_case(name)
    }) && (entry.is_dir || entry.is_archive() || entry.is_runnable(problem))
}

fn nothing_handed_in(problem: &Problem) -> Ungradable {
    let names = if problem.aliases.is_empty() {
        format!("{0}.<ext> or {0}/", problem.id)
    } else {
        list(&problem.aliases, 5)
    };
    Ungradable::NothingForProblem(format!(
        "nothing was handed in for this problem; expected {names}"
    ))
}

impl Finder<'_> {
    pub fn solutions(&mut self, paths: &[PathBuf]) -> Result<Vec<Vec<Submission>>, FindError> {
        let mut entries = Vec::new();
        for path in paths {
            let real = path.canonicalize().map_err(with_path(path))?;
            let name = path
                .file_name()
                .or(real.file_name())
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
                .into_owned();
            if !entries.iter().any(|entry: &Entry| entry.path == *path) {
                entries.push(Entry {
                    name,
                    path: path.clone(),
                    is_dir: real.is_dir(),
                    is_link: false,
                });
            }
        }
        let mut whole: Vec<_> = entries.iter().map(Entry::submission).collect();
        for (work, entry) in whole.iter_mut().zip(&entries) {
            if entries.iter().filter(|other| other.name == entry.name).count() > 1 {
                work.name = entry.path.to_string_lossy().into_owned();
            }
        }
        make_ids_unique(&mut whole);
        let mut all = vec![Vec::new(); self.problems.len()];
        let problems = self.problems;
        for (work, entry) in whole.into_iter().zip(&entries) {
            let work = &self.unpack_archives(work);
            let own = problems
                .iter()
                .position(|problem| is_named_for(entry, problem))
                .filter(|_| self.problems.len() > 1);
            match own {
                Some(index)
                    if !entry.is_dir
                        || self.work_for_problem(&problems[index], work).path.is_err() =>
                {
                    log::debug!("{} is named for the problem {}", work.name, problems[index].id);
                    all[index].push(work.clone());
                }
                None if !entry.is_dir && !entry.is_archive() && self.problems.len() > 1 => {
                    let names = list(self.problems.iter().map(|problem| &problem.id), 10);
                    return Err(FindError::Invalid(format!(
                        "cannot tell which problem {} is for; \
                        name it after one of {names}, or grade that problem alone",
                        entry.path.display()
                    )));
                }
                _ => {
                    for (found, problem) in all.iter_mut().zip(problems) {
                        found.push(self.work_for_problem(problem, work));
                    }
                }
            }
        }
        Ok(all)
    }

    /// Returns the part of somebody's work that answers `problem`.
    pub fn work_for_problem(&mut self, problem: &Problem, work: &Submission) -> Submission {
        self.answer_in(problem, work, super::gather::DEEPEST_NESTING)
    }

    /// As [`Self::work_for_problem`], opening archives of other names to a depth of `depth`.
    pub fn answer_in(&mut self, problem: &Problem, work: &Submission, depth: usize) -> Submission {
        let mut part = self.narrow_to_problem(problem, work);
        if matches!(part.path, Err(Ungradable::NothingForProblem(_))) {
            part = self.misnamed_answer(problem, work, depth).unwrap_or(part);
        }
        if part.path == work.path || !part.focus.is_empty() {
            part
        } else {
            self.unpack_archives(part)
        }
    }

    fn narrow_to_problem(&self, problem: &Problem, work: &Submission) -> Submission {
        let Some(mut dir) = work.path.clone().ok().filter(|path| path.is_dir()) else {
            return work.clone();
        };
        let is_only_problem = self.problems.len() == 1;
        loop {
            let entries = match self.settled_entries(&dir) {
                Ok(entries) => entries,
                Err(error) => {
                    return Submission {
                        path: Err(Ungradable::Unreadable(format!("cannot read {error}"))),
                        ..work.clone()
                    };
                }
            };
            let (mut folders, files): (Vec<_>, Vec<_>) = entries
                .iter()
                .filter(|entry| is_named_for(entry, problem))
                .filter(|entry| !(entry.is_archive() && self.is_required(&entry.name)))
                .partition(|entry| entry.is_dir || entry.is_archive());
            folders.sort_by_key(|entry| !entry.is_dir);
            if is_only_problem
                && problem.aliases.is_empty()
                && entries
                    .iter()
                    .any(|entry| entry.is_runnable(problem) || entry.is_project_marker(problem))
            {
                return work.clone();
            }
            let mut subfolders: Vec<_> = entries.iter().filter(|entry| entry.is_dir).collect();
            // Among several folders, such as src/ and docs/, only those that hold the answer count.
            let is_found = !(files.is_empty() && folders.is_empty());
            if !is_found && subfolders.len() > 1 && !(is_only_problem && problem.aliases.is_empty())
            {
                let has_answer =
                    |inside: &[Entry]| inside.iter().any(|entry| is_named_for(entry, problem));
                subfolders.retain(|folder| {
                    self.settled_entries(&folder.path).is_ok_and(|inside| has_answer(&inside))
                });
            }
            return match (files.as_slice(), folders.first(), subfolders.as_slice()) {
                ([_, ..], ..) => Submission {
                    path: Ok(dir),
                    focus: files.iter().map(|file| file.name.clone()).collect(),
                    ..work.clone()
                },
                ([], Some(folder), _) => {
                    Submission { path: Ok(folder.path.clone()), ..work.clone() }
                }
                // The work may be wrapped in one more folder.
                ([], None, [wrapper])
                    if !self.problems.iter().any(|other| is_named_for(wrapper, other)) =>
                {
                    dir.clone_from(&wrapper.path);
                    continue;
                }
                _ if is_only_problem && problem.aliases.is_empty() => work.clone(),
                _ => Submission { path: Err(nothing_handed_in(problem)), ..work.clone() },
            };
        }
    }
}
