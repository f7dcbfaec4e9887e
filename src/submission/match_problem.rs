//! Decides which of a student's files answer which problem.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::FindError;
use super::entries::{Entry, Finder, make_ids_unique};
use super::gather::files_in;
use super::upload::needs_start;
use crate::content::{read_hand_in, with_path};
use crate::language::{Uploaded, doubt_about_stub, is_stub, needed_by};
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
        if let Ok(root) = &work.path {
            part.incomplete =
                part.incomplete.clone().or_else(|| self.stub_in_place(problem, root, &part));
            part.incomplete = part.incomplete.clone().or_else(|| self.rival_of(problem, &part));
            part = self.with_shared_parts(problem, root, part);
        }
        if matches!(part.path, Err(Ungradable::NothingForProblem(_))) {
            part = self.misnamed_answer(problem, work, depth).unwrap_or(part);
        }
        if part.path == work.path || !part.focus.is_empty() {
            part
        } else {
            let part = self.unpack_archives(part);
            // An archive of documents may have the problem's name, and lie beside the answer.
            let is_hollow =
                part.path.is_ok() && !self.has_commands() && self.has_only_documents(&part);
            let other = is_hollow.then(|| self.misnamed_answer(problem, work, 0)).flatten();
            other.filter(|other| other.path.is_err()).unwrap_or(part)
        }
    }

    /// Tells whether an entry with the name of `problem` is no answer: a folder without a program,
    /// a blank file beside a folder, or what was built from a source among `siblings`.
    fn is_by_product(&self, entry: &Entry, siblings: &[Entry], problem: &Problem) -> bool {
        if entry.is_dir {
            let counts = |file: Entry| self.may_hold_program(&file) || self.is_required(&file.name);
            let is_readable = || WalkDir::new(&entry.path).into_iter().all(|own| own.is_ok());
            return !self.has_commands() && !files_in(&entry.path).any(counts) && is_readable();
        }
        let is_source = |other: &Entry| {
            other.is_runnable(problem)
                && !other.is_binary()
                && self.problem_of(other).is_none_or(|owner| owner.id == problem.id)
        };
        let has_folder = siblings.iter().any(|other| other.is_dir && is_named_for(other, problem));
        has_folder && self.read_one(entry, problem).is_some_and(|own| own.is_blank())
            || self.problems.len() > 1
                && !entry.is_archive()
                && entry.is_binary()
                && siblings.iter().any(is_source)
    }

    fn read_one<'p>(&self, entry: &Entry, problem: &'p Problem) -> Option<Uploaded<'p>> {
        let files = read_hand_in(&entry.path, &entry.path, self.excluded_paths, |_| false);
        Some(Uploaded::read(files.ok()?.pop()?, &problem.settings.languages))
    }

    /// Returns the one of `near` that starts the program, if none of `named` does. That is
    /// `sum_main.c` beside a `sum.c` of functions.
    fn start_for<'e>(
        &self,
        problem: &Problem,
        named: &[&Entry],
        near: &[&'e Entry],
    ) -> Option<&'e Entry> {
        let ([only], true) = (near, needs_start(problem)) else { return None };
        let read = |entry: &&Entry| self.read_one(entry, problem);
        let (named, start) = (Vec::from_iter(named.iter().filter_map(read)), read(only)?);
        let named = Vec::from_iter(&named);
        let uses_named = !needed_by(&[&start], &named).is_empty();
        // Java courses call the class that reads the input a test or a tester.
        let is_driver =
            !start.serves(&named) || start.file.extension() == "java" && start.reads_input();
        let is_start = start.starts() && is_driver && uses_named;
        (is_start && !named.iter().any(|own| own.starts())).then_some(only)
    }

    /// Where a program has the name that the assignment asks for, drops the files that only have the
    /// problem's id. A compiled file without a `main` stays, since it may be a part of that program.
    fn prefer_asked_for(&self, problem: &Problem, files: &mut Vec<&Entry>) {
        let is_asked_for = |entry: &Entry| {
            let has_name = |name: &String| {
                entry.name.eq_ignore_ascii_case(name) || entry.stem().eq_ignore_ascii_case(name)
            };
            problem.aliases.iter().any(has_name)
        };
        let is_answer = |entry: &Entry| {
            let own = self.read_one(entry, problem);
            own.is_some_and(|own| !is_stub(&own.file) && (own.starts() || !needs_start(problem)))
        };
        let is_part = |entry: &Entry| {
            let own = self.read_one(entry, problem);
            own.is_some_and(|own| crate::language::c::is_source(&own.file) && !own.starts())
        };
        if files.len() > 1 && files.iter().any(|own| is_asked_for(own) && is_answer(own)) {
            files.retain(|own| is_asked_for(own) || is_part(own));
        }
    }

    /// Says so if the files that were taken for the answer are all stubs, and another file under
    /// `root` is named for the problem and is filled in.
    fn stub_in_place(&self, problem: &Problem, root: &Path, part: &Submission) -> Option<String> {
        let (dir, first) = (part.path.as_ref().ok()?, part.focus.first()?);
        let is_unfilled = |path: &Path| {
            let files = read_hand_in(path, path, self.excluded_paths, |_| false);
            files.is_ok_and(|files| files.iter().all(is_stub))
        };
        if !part.focus.iter().all(|name| is_unfilled(&dir.join(name))) {
            return None;
        }
        let mut others = self.possible_answers(problem, root).into_iter();
        let other = others.find(|path| !is_unfilled(&root.join(path)))?;
        Some(doubt_about_stub(first, &other))
    }

    /// Says so if a program that reads input has the problem's id, and has given way to the name that
    /// the assignment asks for. That file may be only what is left of the starter code.
    fn rival_of(&self, problem: &Problem, part: &Submission) -> Option<String> {
        let first = part.focus.first().filter(|_| !problem.aliases.is_empty())?;
        let is_rival = |entry: &Entry| {
            let is_program = |own: Uploaded| own.starts() && own.reads_input();
            !entry.is_dir
                && is_named_for(entry, problem)
                && !part.focus.contains(&entry.name)
                && self.read_one(entry, problem).is_some_and(is_program)
        };
        let rival = self.entries(part.path.as_ref().ok()?).ok()?.into_iter().find(is_rival)?;
        Some(format!(
            "{first} fails, and the answer may be {}; remove the one that does not count",
            rival.name
        ))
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
            let (mut folders, mut files): (Vec<_>, Vec<_>) = entries
                .iter()
                .filter(|entry| is_named_for(entry, problem))
                .filter(|entry| !self.is_by_product(entry, &entries, problem))
                .filter(|entry| !(entry.is_archive() && self.is_required(&entry.name)))
                .partition(|entry| entry.is_dir || entry.is_archive());
            self.prefer_asked_for(problem, &mut files);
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
            let is_near = |entry: &&Entry| {
                !is_only_problem
                    && !is_named_for(entry, problem)
                    && entry.is_runnable(problem)
                    && self.problem_of(entry).is_some_and(|owner| owner.id == problem.id)
            };
            let near: Vec<_> = entries.iter().filter(is_near).collect();
            let start = self.start_for(problem, &files, &near);
            return match (files.as_slice(), folders.first(), subfolders.as_slice()) {
                ([_, ..], ..) => Submission {
                    path: Ok(dir),
                    focus: files.iter().chain(&start).map(|file| file.name.clone()).collect(),
                    ..work.clone()
                },
                ([], Some(folder), _) => {
                    Submission { path: Ok(folder.path.clone()), ..work.clone() }
                }
                // The work may be wrapped in one more folder.
                ([], None, [wrapper])
                    if near.is_empty()
                        && !self.problems.iter().any(|other| is_named_for(wrapper, other)) =>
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
