//! Lists the entries of a folder, and turns them into submissions.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::archive::{self, UnpackDirs};
use crate::content::{EXCLUDED_REASON, JUNK_REASON, SPECIAL_FILE_REASON, is_junk, with_path};
use crate::language::is_runnable;
use crate::model::{Problem, Submission, Ungradable, list, split_extension};

/// A file with one of these extensions beside the submissions is not a student's work.
const DOCUMENT_EXTENSIONS: [&str; 22] = [
    "", "md", "txt", "pdf", "doc", "docx", "odt", "rtf", "csv", "xlsx", "html", "json", "yml",
    "yaml", "toml", "lock", "log", "png", "jpg", "in", "out", "ans",
];

/// This holds the state of one search for submissions. Each step has its methods in its own file.
pub struct Finder<'a> {
    pub problems: &'a [Problem],
    pub excluded_paths: &'a [PathBuf],
    pub unpack_dirs: UnpackDirs<'a>,
    pub notes: Vec<String>,
    pub intake: Vec<crate::model::IntakeNote>,
    noted: HashSet<String>,
    listed: RefCell<HashMap<PathBuf, Rc<[Entry]>>>,
    logged: RefCell<HashSet<String>>,
}

/// This is a file, a folder or a link, found in a folder.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub is_dir: bool,
    pub is_link: bool,
}

impl Entry {
    /// Returns the name without its extension. A folder such as `john.doe` keeps its whole name.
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

    /// Tells whether it may be somebody's work on `problem`.
    pub fn may_be_work(&self, problem: &Problem) -> bool {
        self.is_dir
            || self.is_runnable(problem)
            || !DOCUMENT_EXTENSIONS.contains(&split_extension(&self.name).1.to_lowercase().as_str())
    }

    pub fn is_runnable(&self, problem: &Problem) -> bool {
        if self.is_dir {
            return false;
        }
        let mut head = Vec::new();
        let read = fs::File::open(&self.path).and_then(|file| file.take(16).read_to_end(&mut head));
        // A file that cannot be read is graded, so that the error shows.
        read.is_err() || is_runnable(&self.name, &head, &problem.settings.languages)
    }

    /// Tells whether it is a file that holds no text.
    pub fn is_binary(&self) -> bool {
        let mut head = Vec::new();
        let _ = fs::File::open(&self.path).and_then(|file| file.take(256).read_to_end(&mut head));
        crate::content::decode(&head).contains('\0')
    }

    /// Tells whether it marks its folder as a project, as a Makefile does.
    pub fn is_project_marker(&self, problem: &Problem) -> bool {
        problem.settings.languages.iter().any(|language| language.markers.contains(&self.name))
    }

    /// Takes the whole entry as one student's work.
    pub fn submission(&self) -> Submission {
        let path = if self.is_link {
            let why = format!(
                "{} is a link, which could lead to anybody's work; put the files themselves there",
                self.path.display()
            );
            Err(Ungradable::Unreadable(why))
        } else {
            Ok(self.path.clone())
        };
        Submission {
            name: self.name.clone(),
            student: self.stem().to_owned(),
            student_name: self.stem().to_owned(),
            path,
            focus: Vec::new(),
            example: false,
            arrival: None,
            notes: Vec::new(),
            incomplete: None,
        }
    }
}

impl<'a> Finder<'a> {
    pub fn new(problems: &'a [Problem], excluded_paths: &'a [PathBuf], temp_dir: &'a Path) -> Self {
        let unpack_dirs = UnpackDirs::new(temp_dir);
        Self {
            problems,
            excluded_paths,
            unpack_dirs,
            notes: Vec::new(),
            intake: Vec::new(),
            noted: HashSet::new(),
            listed: RefCell::default(),
            logged: RefCell::default(),
        }
    }

    /// Lists the files and folders in `dir`, sorted by name. It leaves out junk and whatever is
    /// never a submission.
    pub fn entries(&self, dir: &Path) -> io::Result<Vec<Entry>> {
        let real = dir.canonicalize().map_err(with_path(dir))?;
        let mut entries = Vec::new();
        for entry in fs::read_dir(dir).map_err(with_path(dir))? {
            let entry = entry.map_err(with_path(dir))?;
            let (name, kind) = (crate::content::entry_name(&entry.path()), entry.file_type()?);
            let (path, is_link) = (entry.path(), kind.is_symlink());
            let is_dir = kind.is_dir() || is_link && path.is_dir();
            let is_file_or_broken_link =
                kind.is_file() || is_link && (path.is_file() || !path.exists());
            let why = if is_junk(&name) {
                JUNK_REASON
            } else if name.starts_with('.') {
                "its name starts with a dot"
            } else if !(is_dir || is_file_or_broken_link) {
                SPECIAL_FILE_REASON
            } else if self.excluded_paths.contains(&real.join(&name)) {
                EXCLUDED_REASON
            } else {
                entries.push(Entry { name, path, is_dir, is_link });
                continue;
            };
            self.log_once(|| {
                format!("not taking {} for a submission: {why}", self.unpack_dirs.show(&path))
            });
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// As [`Self::entries`] without links, for a student's folder that no longer changes. It is
    /// listed once, however many problems it answers.
    pub fn settled_entries(&self, dir: &Path) -> io::Result<Rc<[Entry]>> {
        if let Some(known) = self.listed.borrow().get(dir) {
            return Ok(Rc::clone(known));
        }
        let entries: Rc<[_]> = self.entries(dir)?.into_iter().filter(|own| !own.is_link).collect();
        if self.problems.len() > 1 {
            self.listed.borrow_mut().insert(dir.to_owned(), Rc::clone(&entries));
        }
        Ok(entries)
    }

    /// Lists the entries of `dir` that may be somebody's work on `problem`, and adds a note about
    /// the others.
    pub fn candidates(&mut self, dir: &Path, problem: &Problem) -> io::Result<Vec<Entry>> {
        let (work, documents): (Vec<_>, Vec<_>) =
            self.entries(dir)?.into_iter().partition(|entry| entry.may_be_work(problem));
        self.note_left_out(dir, documents.iter(), "not programs");
        Ok(work)
    }

    pub fn note_left_out<'e>(
        &mut self,
        dir: &Path,
        entries: impl Iterator<Item = &'e Entry>,
        why: &str,
    ) {
        let names = list(entries.map(|entry| &entry.name), usize::MAX);
        if !names.is_empty() {
            self.note(format!("not graded in {} ({why}): {names}", self.unpack_dirs.show(dir)));
        }
    }

    /// Adds a note for the user. Work is examined once for each problem, so repeats are dropped.
    pub fn note(&mut self, note: String) {
        if self.noted.insert(note.clone()) {
            log::debug!("{note}");
            self.notes.push(note);
        }
    }

    /// Logs a decision only the first time that it is made, since a folder is read several times.
    pub fn log_once(&self, message: impl FnOnce() -> String) {
        if log::log_enabled!(log::Level::Debug) {
            let message = message();
            if self.logged.borrow_mut().insert(message.clone()) {
                log::debug!("{message}");
            }
        }
    }

    /// Logs whose a submission is, and which of its files answer `problem`.
    pub fn log_submission(&self, problem: &Problem, submission: &Submission) {
        self.log_once(|| {
            let Submission { name, student, focus, .. } = submission;
            let files = match &submission.path {
                Ok(path) if focus.is_empty() => {
                    format!("is read from {}", self.unpack_dirs.show(path))
                }
                Ok(path) => {
                    format!("is read from {} in {}", list(focus, 20), self.unpack_dirs.show(path))
                }
                Err(why) => format!("cannot be graded: {}", why.verdict_and_reason().1),
            };
            if submission.example {
                format!("{name} is an example submission to {}, and {files}", problem.id)
            } else {
                format!("{name} is the work of student {student} on {}, and {files}", problem.id)
            }
        });
    }
}

/// Uses the whole file name as the student's id wherever two names have the same stem.
pub fn make_ids_unique(submissions: &mut [Submission]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for submission in submissions.iter() {
        *counts.entry(submission.student.clone()).or_default() += 1;
    }
    if counts.len() == submissions.len() {
        return;
    }
    // One student's whole file name may in turn be another student's stem.
    let names: HashSet<_> = submissions.iter().map(|submission| submission.name.clone()).collect();
    for submission in submissions
        .iter_mut()
        .filter(|submission| counts[&submission.student] > 1 || names.contains(&submission.student))
    {
        submission.student.clone_from(&submission.name);
        submission.student_name.clone_from(&submission.name);
    }
}
