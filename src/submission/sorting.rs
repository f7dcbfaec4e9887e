//! Sorting a class's or a solution's files by problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::FindError;
use super::entries::{Entry, Finder, tell_apart};
use crate::content::at;
use crate::model::{Problem, Submission, Verdict, list};

/// Whether an entry bears one of the names under which `problem` is handed in.
fn is_named_for(entry: &Entry, problem: &Problem) -> bool {
    let mut names = problem.aliases.iter().chain([&problem.id]);
    names.any(|name| {
        entry.name.eq_ignore_ascii_case(name) || entry.stem().eq_ignore_ascii_case(name)
    }) && (entry.is_dir || entry.is_runnable(problem))
}

fn absent(problem: &Problem) -> (Verdict, String) {
    let names = if problem.aliases.is_empty() {
        format!("{0}.<ext> or {0}/", problem.id)
    } else {
        list(&problem.aliases, 5)
    };
    (Verdict::Missing, format!("nothing was handed in for this problem; expected {names}"))
}

impl Finder<'_> {
    /// A class folder is `<student>`, `<problem>/<student>` or `<student>/<problem>`.
    pub fn class(&mut self, dir: &Path) -> Result<Vec<Vec<Submission>>, FindError> {
        if dir.is_file() {
            return Err(FindError::Invalid(format!(
                "{} is a file; --submissions takes a folder of submissions, and --solution a single one",
                dir.display()
            )));
        }
        let problems = self.problems;
        let entries = self.entries(dir)?;
        let folder_of = |problem: &Problem| {
            entries.iter().find(|entry| entry.is_dir && !entry.is_link && entry.name == problem.id)
        };
        let mut all = Vec::new();
        // With one problem, a folder of its name beside other work is just a student's.
        if problems.iter().any(|problem| folder_of(problem).is_some())
            && !entries.iter().any(|entry| problems.len() == 1 && entry.is_runnable(&problems[0]))
        {
            self.leave_out(
                dir,
                entries
                    .iter()
                    .filter(|entry| !problems.iter().any(|problem| problem.id == entry.name)),
                "not named for a problem in this run",
            );
            for problem in problems {
                let found = folder_of(problem)
                    .map(|folder| self.candidates(&folder.path, problem))
                    .transpose()?;
                let mut found: Vec<_> = found.iter().flatten().map(Entry::submission).collect();
                tell_apart(&mut found);
                all.push(found);
            }
        } else {
            let (students, loose): (Vec<_>, Vec<_>) = self
                .candidates(dir, &problems[0])?
                .into_iter()
                .partition(|entry| entry.is_dir || problems.len() == 1);
            self.leave_out(
                dir,
                loose.iter(),
                "with several problems, a class is <problem>/<student> or <student>/<problem>",
            );
            let mut whole: Vec<_> = students.iter().map(Entry::submission).collect();
            tell_apart(&mut whole);
            all = problems
                .iter()
                .map(|problem| whole.iter().map(|work| self.part_for(problem, work)).collect())
                .collect();
        }
        // Everyone has a row in every problem, so that totals compare.
        let everyone: BTreeMap<_, _> = all
            .iter()
            .flatten()
            .map(|work: &Submission| (work.student.clone(), work.clone()))
            .collect();
        for found in &mut all {
            let present: std::collections::HashSet<_> =
                found.iter().map(|work| work.student.clone()).collect();
            let others = everyone.values().filter(|work| !present.contains(&work.student));
            found.extend(others.map(|work| Submission {
                name: work.student.clone(),
                path: Err((Verdict::Missing, "nothing was handed in for this problem".into())),
                ..work.clone()
            }));
        }
        Ok(all)
    }

    pub fn solutions(&mut self, paths: &[PathBuf]) -> Result<Vec<Vec<Submission>>, FindError> {
        let mut entries = Vec::new();
        for path in paths {
            let real = path.canonicalize().map_err(at(path))?;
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
        for (work, entry) in whole.iter_mut().zip(&entries).filter(|(_, entry)| {
            entries.iter().filter(|other| other.name == entry.name).count() > 1
        }) {
            work.name = entry.path.to_string_lossy().into_owned();
        }
        tell_apart(&mut whole);
        let mut all = vec![Vec::new(); self.problems.len()];
        for (work, entry) in whole.iter().zip(&entries) {
            let own = self
                .problems
                .iter()
                .position(|problem| is_named_for(entry, problem))
                .filter(|_| self.problems.len() > 1);
            match own {
                Some(index)
                    if !entry.is_dir
                        || self.part_for(&self.problems[index], work).path.is_err() =>
                {
                    all[index].push(work.clone())
                }
                None if !entry.is_dir && self.problems.len() > 1 => {
                    let names = list(self.problems.iter().map(|problem| &problem.id), 10);
                    return Err(FindError::Invalid(format!(
                        "cannot tell which problem {} is for; name it after one of {names}, or grade that problem alone",
                        entry.path.display()
                    )));
                }
                _ => all
                    .iter_mut()
                    .zip(self.problems)
                    .for_each(|(found, problem)| found.push(self.part_for(problem, work))),
            }
        }
        Ok(all)
    }

    /// The part of somebody's work that answers `problem`.
    fn part_for(&self, problem: &Problem, work: &Submission) -> Submission {
        let Some(mut dir) = work.path.clone().ok().filter(|path| path.is_dir()) else {
            return work.clone();
        };
        let alone = self.problems.len() == 1;
        loop {
            let mut entries = match self.entries(&dir) {
                Ok(entries) => entries,
                Err(error) => {
                    return Submission {
                        path: Err((Verdict::JudgeError, format!("cannot read {error}"))),
                        ..work.clone()
                    };
                }
            };
            entries.retain(|entry| !entry.is_link);
            let (folders, files): (Vec<_>, Vec<_>) = entries
                .iter()
                .filter(|entry| is_named_for(entry, problem))
                .partition(|entry| entry.is_dir);
            let has_marker = |entry: &Entry| {
                problem
                    .settings
                    .languages
                    .iter()
                    .any(|language| language.markers.contains(&entry.name))
            };
            if alone
                && problem.aliases.is_empty()
                && entries.iter().any(|entry| entry.is_runnable(problem) || has_marker(entry))
            {
                return work.clone();
            }
            let subfolders: Vec<_> = entries.iter().filter(|entry| entry.is_dir).collect();
            return match (files.as_slice(), folders.first(), subfolders.as_slice()) {
                ([_, ..], ..) => Submission {
                    path: Ok(dir),
                    focus: files.iter().map(|file| file.name.clone()).collect(),
                    ..work.clone()
                },
                ([], Some(folder), _) => {
                    Submission { path: Ok(folder.path.clone()), ..work.clone() }
                }
                // It may all be wrapped in one more folder.
                ([], None, [wrapper])
                    if !self.problems.iter().any(|other| is_named_for(wrapper, other)) =>
                {
                    dir.clone_from(&wrapper.path);
                    continue;
                }
                _ if alone && problem.aliases.is_empty() => work.clone(),
                _ => Submission { path: Err(absent(problem)), ..work.clone() },
            };
        }
    }
}
