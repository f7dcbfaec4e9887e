//! The entries of a folder, as submissions.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::archive::{self, Shelf};
use crate::content::{is_junk, with_path};
use crate::language::is_runnable;
use crate::model::{Problem, Submission, Verdict, list, split_extension};

/// Files of these kinds beside the submissions are nobody's work.
const DOCUMENTS: [&str; 22] = [
    "", "md", "txt", "pdf", "doc", "docx", "odt", "rtf", "csv", "xlsx", "html", "json", "yml",
    "yaml", "toml", "lock", "log", "png", "jpg", "in", "out", "ans",
];

pub struct Finder<'a> {
    pub problems: &'a [Problem],
    pub excluded_paths: &'a [PathBuf],
    pub shelf: Shelf<'a>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub is_dir: bool,
    pub is_link: bool,
}

impl Entry {
    /// A folder's name is whole: `john.doe` has no extension.
    pub fn stem(&self) -> &str {
        match archive::stem(&self.name) {
            _ if self.is_dir => &self.name,
            Some(stem) => stem,
            None => split_extension(&self.name).0,
        }
    }

    pub fn is_archive(&self) -> bool {
        !self.is_dir && archive::stem(&self.name).is_some()
    }

    /// Whether it may be somebody's work on `problem`.
    pub fn is_work(&self, problem: &Problem) -> bool {
        self.is_dir
            || self.is_runnable(problem)
            || !DOCUMENTS.contains(&split_extension(&self.name).1.to_lowercase().as_str())
    }

    pub fn is_runnable(&self, problem: &Problem) -> bool {
        let mut head = Vec::new();
        // A file that cannot be read is graded, so that the error shows.
        !self.is_dir
            && (fs::File::open(&self.path)
                .and_then(|file| file.take(16).read_to_end(&mut head))
                .is_err()
                || is_runnable(&self.name, &head, &problem.settings.languages))
    }

    /// Whether it makes its folder a project, as a Makefile does.
    pub fn is_marker(&self, problem: &Problem) -> bool {
        problem.settings.languages.iter().any(|language| language.markers.contains(&self.name))
    }

    /// The whole entry as one student's work.
    pub fn submission(&self) -> Submission {
        let path = match self.is_link {
            true => Err((
                Verdict::JudgeError,
                format!(
                    "{} is a link, which could lead to anybody's work; put the files themselves there",
                    self.path.display()
                ),
            )),
            false => Ok(self.path.clone()),
        };
        Submission {
            name: self.name.clone(),
            student: self.stem().to_owned(),
            student_name: self.stem().to_owned(),
            path,
            focus: Vec::new(),
            example: false,
            arrival: None,
        }
    }
}

impl Finder<'_> {
    /// The files and folders in `dir`, by name, less junk and what is never a submission.
    pub fn entries(&self, dir: &Path) -> io::Result<Vec<Entry>> {
        let real = dir.canonicalize().map_err(with_path(dir))?;
        let mut entries = Vec::new();
        for entry in fs::read_dir(dir).map_err(with_path(dir))? {
            let entry = entry.map_err(with_path(dir))?;
            let (name, kind) =
                (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
            let is_special = !(kind.is_file()
                || kind.is_dir()
                || kind.is_symlink()
                    && (entry.path().is_file() || entry.path().is_dir() || !entry.path().exists()));
            if !(is_junk(&name)
                || name.starts_with('.')
                || is_special
                || self.excluded_paths.contains(&real.join(&name)))
            {
                entries.push(Entry {
                    name,
                    is_dir: kind.is_dir() || kind.is_symlink() && entry.path().is_dir(),
                    is_link: kind.is_symlink(),
                    path: entry.path(),
                });
            }
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// The entries of `dir` that may be somebody's work on `problem`. The others are noted.
    pub fn candidates(&mut self, dir: &Path, problem: &Problem) -> io::Result<Vec<Entry>> {
        let (work, documents): (Vec<_>, Vec<_>) =
            self.entries(dir)?.into_iter().partition(|entry| entry.is_work(problem));
        self.leave_out(dir, documents.iter(), "not programs");
        Ok(work)
    }

    pub fn leave_out<'e>(
        &mut self,
        dir: &Path,
        entries: impl Iterator<Item = &'e Entry>,
        why: &str,
    ) {
        let names = list(entries.map(|entry| &entry.name), usize::MAX);
        if !names.is_empty() {
            self.note(format!("not graded in {} ({why}): {names}", self.shelf.show(dir)));
        }
    }

    /// Work on several problems is looked at several times, but remarked on once.
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// Students whose stems collide go by their whole names.
pub fn tell_apart(submissions: &mut [Submission]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for submission in submissions.iter() {
        *counts.entry(submission.student.clone()).or_default() += 1;
    }
    if counts.len() == submissions.len() {
        return;
    }
    // A whole name may in turn be somebody's stem.
    let names: std::collections::HashSet<_> =
        submissions.iter().map(|submission| submission.name.clone()).collect();
    for submission in submissions
        .iter_mut()
        .filter(|submission| counts[&submission.student] > 1 || names.contains(&submission.student))
    {
        submission.student.clone_from(&submission.name);
        submission.student_name.clone_from(&submission.name);
    }
}
