//! Decides what an upload does to the student's earlier ones.
//!
//! A whole program stands alone, with only those earlier files that it needs. A part of a program
//! joins the earlier program. Anything else replaces nothing.

use std::path::Path;

use super::entries::{Entry, Finder};
use super::gather::{gather_error, write_file};
use crate::content::read_hand_in;
use crate::language::{Uploaded, is_own_code, needed_by, without_copy_mark};
use crate::model::{File, Kind, Note, NoteKind, Problem, Submission, list, split_extension};

/// This is what a student has uploaded so far, for one problem.
#[derive(Default)]
pub struct History {
    /// The last file of each path, from newest to oldest.
    files: Vec<File>,
    /// The files of the attempt that counts so far. It is empty until one holds a program.
    current: Vec<File>,
    /// Why that attempt may not be what the student meant.
    doubt: Option<String>,
}

pub enum Step {
    /// The upload is an attempt. With `is_new_code`, its own time counts.
    Attempt { work: Box<Submission>, is_new_code: bool },
    /// The upload replaces nothing. With a doubt, it may have been meant to.
    Aside { doubt: Option<String>, is_for_other_problem: bool },
}

/// Tells whether the student's own code must start the program, with no driver to call it.
pub fn needs_start(problem: &Problem) -> bool {
    let is_code = |file: &File| is_own_code(file, &problem.settings.languages);
    problem.cases.iter().all(|case| matches!(case.kind, Kind::Run { .. }))
        && !problem
            .handin
            .supplied
            .iter()
            .any(|file| is_code(file) && !crate::language::is_header(file))
        && problem.handin.supplied_for.is_empty()
}

/// Gives a lone file, or a browser's copy such as `helper (1).py`, the path of the one it replaces.
fn take_earlier_paths(new: &mut [File], old: &[File]) {
    let names: Vec<_> = new.iter().map(|file| file.name().to_owned()).collect();
    for file in new {
        let name = without_copy_mark(file.name()).filter(|name| !names.contains(name));
        let name = name.as_deref().unwrap_or(file.name());
        let mut same = old.iter().filter(|other| other.name() == name);
        if let (Some(only), None, 1) = (same.next(), same.next(), names.len()) {
            file.path.clone_from(&only.path);
        } else if old.iter().any(|other| other.path == name) && file.path == file.name() {
            file.path = name.to_owned();
        }
    }
}

fn has_path(files: &[File], file: &File) -> bool {
    files.iter().any(|own| own.path.eq_ignore_ascii_case(&file.path))
}

fn named(name: &str, is_dir: bool) -> Entry {
    Entry { name: name.to_owned(), path: Path::new("").into(), is_dir, is_link: false }
}

fn paths(files: &[&Uploaded]) -> String {
    list(files.iter().map(|own| &own.file.path), 5)
}

/// Tells whether a file may be a program in a form that cannot be run, such as `sum.py.txt`.
fn may_be_disguised(file: &File, problem: &Problem) -> bool {
    let is_source = |name| crate::language::is_runnable(name, b"", &problem.settings.languages);
    let (stem, ending) = split_extension(file.name());
    ending == "ipynb" || super::entries::may_be_needed(file.name()) && is_source(stem)
}

impl Finder<'_> {
    fn files_of(&self, work: &Submission) -> Option<Vec<File>> {
        let mut path = work.path.clone().ok()?;
        if path.is_dir() {
            path = self.skip_wrappers(&path).ok()?.0;
        }
        read_hand_in(&path, &path, self.excluded_paths, |_| false).ok()
    }

    /// Returns the id of the problem that a file, or else one of its folders, is named for.
    fn problem_named_by(&self, file: &File) -> Option<&str> {
        let mut parts = file.path.rsplit('/').enumerate();
        let found = parts.find_map(|(depth, name)| self.problem_of(&named(name, depth > 0)));
        found.map(|problem| problem.id.as_str())
    }

    /// Records that `work` holds the program that counts so far.
    pub fn make_current(&self, history: &mut History, work: &Submission) {
        history.current = self.files_of(work).unwrap_or_default();
        history.doubt.clone_from(&work.incomplete);
    }

    /// Adds an upload to `history`, and says what it does to the student's work on `problem`.
    pub fn next_upload(
        &mut self,
        problem: &Problem,
        history: &mut History,
        later: &Submission,
        is_one_problem: bool,
    ) -> Step {
        let alone = || Step::Attempt { work: Box::new(later.clone()), is_new_code: true };
        let Some(mut new) = self.files_of(later) else { return alone() };
        take_earlier_paths(
            &mut new,
            if history.current.is_empty() { &history.files } else { &history.current },
        );
        // An empty file is a slip, unless the upload also brings something.
        if !history.current.is_empty() && new.iter().all(|file| file.data.len == 0) {
            new.clear();
        }
        let is_first = history.files.is_empty();
        history.files.retain(|file| !has_path(&new, file));
        let step =
            if is_first { None } else { self.step(problem, history, later, &new, is_one_problem) };
        history.files.splice(..0, new);
        step.unwrap_or_else(alone)
    }

    /// Returns `None` if the upload is an attempt as it is.
    fn step(
        &mut self,
        problem: &Problem,
        history: &History,
        later: &Submission,
        files: &[File],
        is_one_problem: bool,
    ) -> Option<Step> {
        let read = |files: &[File]| -> Vec<_> {
            let read = |file: &File| Uploaded::read(file.clone(), &problem.settings.languages);
            files.iter().map(read).collect()
        };
        let (new, current, earlier) = (read(files), read(&history.current), read(&history.files));
        let (new, earlier) = (Vec::from_iter(&new), Vec::from_iter(&earlier));
        let owner = |own: &Uploaded| self.problem_named_by(&own.file);
        let is_answer = |own: &&Uploaded| is_one_problem || owner(own) == Some(&problem.id);
        let is_program = |own: &&Uploaded| own.is_code() || own.is_executable();
        let current = Vec::from_iter(&current);
        let mut code: Vec<_> = new.iter().copied().filter(is_program).collect();
        code.retain(|own| !own.serves(&current) || self.is_required(own.file.name()));
        let answer: Vec<_> = code.iter().copied().filter(is_answer).collect();
        let is_for_other_problem =
            !is_one_problem && code.iter().any(|own| owner(own).is_some_and(|id| id != problem.id));

        // This is what is left of the earlier program, and what that uses of the upload.
        let mut rest: Vec<_> = current.iter().copied().filter(is_answer).collect();
        let had_start = rest.iter().any(|own| own.starts());
        rest.retain(|own| !has_path(files, &own.file));
        let is_outdated =
            |old: &mut &Uploaded| !old.starts() && code.iter().any(|own| own.clashes_with(old));
        let outdated: Vec<_> = rest.extract_if(.., is_outdated).collect();
        let users: Vec<_> = rest.iter().copied().filter(|own| own.is_code()).collect();
        let users: Vec<_> = users.iter().copied().filter(|own| !own.serves(&users)).collect();
        let mut used = needed_by(&users, &[&new[..], &earlier].concat());
        used.retain(|own| has_path(files, &own.file));
        let is_used = |own: &&Uploaded| used.iter().any(|other| other.file.path == own.file.path);
        let is_changed = |own: &&Uploaded| {
            let same = current.iter().find(|old| old.file.path == own.file.path);
            same.is_some_and(|old| old.file.data.bytes().ok() != own.file.data.bytes().ok())
        };

        // Where the cases call the code, definitions are a whole answer.
        let is_library =
            |own: &&Uploaded| !needs_start(problem) && own.is_source() && !is_used(own);
        let is_whole = answer.iter().any(|own| own.starts() || is_library(own));
        let is_wanted = |own: &&Uploaded| {
            is_used(own)
                || is_one_problem
                    && (self.is_required(own.file.name()) || is_changed(own) && self.has_commands())
        };
        let is_part = !is_whole
            && (answer.iter().any(|own| !had_start || has_path(&history.current, &own.file))
                || !needs_start(problem) && !answer.is_empty()
                || (!is_for_other_problem || !answer.is_empty()) && new.iter().any(is_wanted));

        let mut doubt = later.incomplete.clone();
        let (mut program, mut joined) = (answer.clone(), Vec::new());
        if is_part {
            doubt = doubt.or(history.doubt.clone()).or((!outdated.is_empty()).then(|| {
                format!(
                    "{} may or may not replace {} of an earlier upload; \
                    put the files that count in one upload",
                    paths(&code),
                    paths(&outdated)
                )
            }));
            program.extend(&rest);
            joined = rest;
        } else if is_whole {
            let launchers: Vec<_> = users.iter().copied().filter(|own| own.starts()).collect();
            let is_module = |own: &&Uploaded| !own.starts() || is_used(own);
            if needs_start(problem) && !launchers.is_empty() && answer.iter().all(is_module) {
                doubt.get_or_insert(format!(
                    "{} may be a whole program, or a part of the earlier {}; \
                    put the files that count in one upload",
                    paths(&answer),
                    paths(&launchers)
                ));
            }
            program.extend(new.iter().filter(|own| is_one_problem && own.is_build_file()));
        } else {
            let is_packed = files.iter().any(|file| named(file.name(), false).is_archive());
            if history.current.is_empty() || is_packed && !is_one_problem || doubt.is_some() {
                return None;
            }
            let others: Vec<_> = code
                .iter()
                .copied()
                .filter(|own| !is_one_problem && owner(own).is_some_and(|id| id != problem.id))
                .collect();
            let theirs = [needed_by(&others, &new), others].concat();
            let mut unsure = code;
            unsure.extend(new.iter().filter(|own| may_be_disguised(&own.file, problem)));
            unsure.retain(|own| {
                !theirs.iter().any(|other| other.file.path == own.file.path)
                    && (is_one_problem || owner(own).is_none_or(|id| id == problem.id))
            });
            let doubt = (!unsure.is_empty()).then(|| {
                format!(
                    "{} of a later upload may be meant to replace this; \
                    keep only the upload that counts",
                    paths(&unsure)
                )
            });
            return Some(Step::Aside { doubt, is_for_other_problem });
        }
        let is_new_code = code.iter().any(|own| is_answer(own) || is_used(own))
            || new.iter().any(|own| is_changed(own) && is_wanted(own));
        joined.extend(needed_by(&program, &[&new[..], &earlier].concat()));
        joined
            .extend(earlier.iter().filter(|own| problem.handin.required.contains(&own.file.path)));
        joined.retain(|own| !has_path(files, &own.file));
        joined.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        joined.dedup_by(|a, b| a.file.path == b.file.path);

        let mut work = Submission { incomplete: doubt, ..later.clone() };
        if !joined.is_empty() {
            let dir = self.unpack_dirs.create(later.name.clone()).map_err(gather_error);
            work.path = dir.and_then(|dir| {
                let mut all = new.iter().chain(&joined);
                all.try_for_each(|own| write_file(&own.file, &dir.join(&own.file.path)))?;
                Ok(dir)
            });
            let text = format!("From an earlier upload came {}.", paths(&joined));
            work.notes.push(Note::new(NoteKind::UploadsJoined, text));
        }
        Some(Step::Attempt { work: Box::new(work), is_new_code })
    }
}
