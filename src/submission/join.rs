//! Completes an upload with what it needs from the student's earlier ones.
//!
//! A file of the later upload always replaces an earlier one of its name.

use std::collections::HashSet;
use std::path::Path;

use regex::Regex;

use super::entries::{Entry, Finder};
use super::gather::{gather_error, write_file};
use crate::content::{decode, read_hand_in};
use crate::language::{is_runnable, reachable, without_copy_mark};
use crate::model::{File, Note, NoteKind, Problem, Submission, list};

fn is_program(file: &File, problem: &Problem) -> bool {
    is_runnable(file.name(), &file.data.head(16).unwrap_or_default(), &problem.settings.languages)
}

/// Tells whether a file starts a program. It is `None` for a language that needs no `main`.
fn has_main(file: &File, problem: &Problem) -> Option<bool> {
    let language = problem.settings.languages.iter().find(|language| {
        language.extensions.iter().any(|own| own == file.extension())
            && language.build.iter().any(|word| word == "{sources}")
    })?;
    let main = Regex::new(language.main.as_ref()?).ok()?;
    Some(main.is_match(&decode(&file.data.head(1 << 18).ok()?)))
}

fn paths<'f>(files: impl IntoIterator<Item = &'f File>) -> Vec<String> {
    files.into_iter().map(|file| file.path.clone()).collect()
}

impl Finder<'_> {
    fn files_of(&self, work: &Submission) -> Option<Vec<File>> {
        let mut path = work.path.clone().ok()?;
        if path.is_dir() {
            path = self.skip_wrappers(&path).ok()?.0;
        }
        read_hand_in(&path, &path, self.excluded_paths, |_| false).ok()
    }

    /// Returns the id of the problem that a file, or its outermost folder, is named for.
    fn problem_named_by(&self, file: &File) -> Option<&str> {
        let name = file.path.split('/').next()?.to_owned();
        let is_dir = name != file.path;
        let entry = Entry { name, path: Path::new("").into(), is_dir, is_link: false };
        self.problem_of(&entry).map(|problem| problem.id.as_str())
    }

    /// Returns `later` joined with files of `earlier`, or `None` if it needs none. The flag says
    /// whether `later` brought code, so that its own time counts.
    pub fn join_uploads(
        &mut self,
        problem: &Problem,
        earlier: &Submission,
        later: &Submission,
        is_one_problem: bool,
    ) -> Option<(Submission, bool)> {
        let (mut old, mut new) = (self.files_of(earlier)?, self.files_of(later)?);
        let names: HashSet<_> = new.iter().map(|file| file.name().to_owned()).collect();
        for file in &mut new {
            // A browser calls a second copy `helper (1).py`.
            let name = without_copy_mark(file.name()).filter(|name| !names.contains(name));
            let name = name.as_deref().unwrap_or(file.name());
            let mut same = old.iter().filter(|other| other.name() == name);
            if let (Some(only), None, 1) = (same.next(), same.next(), names.len()) {
                file.path.clone_from(&only.path);
            } else if old.iter().any(|other| other.path == name) && file.path == file.name() {
                file.path = name.to_owned();
            }
        }
        let before = old.len();
        old.retain(|file| !new.iter().any(|own| own.path.eq_ignore_ascii_case(&file.path)));
        let replaces_some = old.len() < before;

        let is_answer =
            |file: &&File| is_one_problem || self.problem_named_by(file) == Some(&problem.id);
        let is_code = |file: &&File| is_program(file, problem);
        let used_by = |seeds: Vec<String>| -> HashSet<String> {
            paths(&reachable([&new[..], &old[..]].concat(), &seeds)).into_iter().collect()
        };
        let old_answer = paths(old.iter().filter(is_answer).filter(is_code));
        let used_by_old = used_by(old_answer.clone());
        let is_wanted = |file: &File| used_by_old.contains(&file.path);
        let programs: Vec<_> = new.iter().filter(is_code).collect();
        let is_addition = if !is_one_problem
            && programs.iter().any(|file| self.problem_named_by(file).is_some())
        {
            false
        } else if programs.is_empty() {
            new.iter().any(|file| is_wanted(file) || self.is_required(file.name()))
                || is_one_problem && replaces_some && self.has_commands()
        } else {
            let starts = |file: &File| has_main(file, problem);
            programs.iter().all(|file| is_wanted(file) && starts(file) != Some(true))
                || is_one_problem
                    && programs.iter().all(|file| starts(file) == Some(false))
                    && old.iter().any(|file| starts(file) == Some(true))
        };
        let mut needed = used_by(paths(new.iter().filter(is_answer).filter(is_code)));
        if is_addition {
            needed.extend(paths(old.iter().filter(is_answer)));
            needed.extend(used_by_old);
        } else if needed.is_empty() {
            return None;
        }
        let is_required = |file: &File| problem.handin.required.contains(&file.path);
        old.retain(|file| needed.contains(&file.path) || is_required(file));
        if old.is_empty() {
            return None;
        }
        let is_header = |file: &File| crate::language::is_header(file);
        let has_code = !programs.is_empty() || replaces_some || new.iter().any(is_header);
        let mut joined = later.clone();
        joined.path =
            self.unpack_dirs.create(later.name.clone()).map_err(gather_error).and_then(|dir| {
                new.iter()
                    .chain(&old)
                    .try_for_each(|file| write_file(file, &dir.join(&file.path)))?;
                Ok(dir)
            });
        let text = format!("From an earlier upload came {}.", list(paths(&old), 5));
        joined.notes.push(Note::new(NoteKind::UploadsJoined, text));
        Some((joined, has_code))
    }
}
