//! Making one folder of a student's work: their uploads together, and their archives opened.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Unfit;
use super::archive::{Bounds, Unopened};
use super::entries::{Entry, Finder};
use super::sorting::is_named_for;
use crate::content::{is_junk, read_tree};
use crate::model::{Submission, Verdict, list, shorten};

const NO_FILES: &str = "no files were handed in, only text or a link";

/// An archive may hold an archive, to this depth.
const MOST_LAYERS: usize = 3;
/// More than this beside each other are not opened, since each has bounds of its own.
const MOST_ARCHIVES: usize = 8;

fn failed(error: impl std::fmt::Display) -> Unfit {
    (Verdict::JudgeError, format!("cannot gather its files: {error}"))
}

impl Finder<'_> {
    /// Whether some problem asks for a file of this very name.
    pub fn is_required(&self, name: &str) -> bool {
        self.problems.iter().any(|problem| problem.handin.required.iter().any(|own| own == name))
    }

    /// One folder with each of `uploads` under its own name. A nameless upload is a folder of them.
    pub fn assemble(&mut self, label: &str, uploads: &[(String, Entry)]) -> Result<PathBuf, Unfit> {
        if let Some((_, link)) = uploads.iter().find(|(_, entry)| entry.is_link) {
            return link.submission().path;
        }
        match uploads {
            [] => Err((Verdict::Missing, NO_FILES.into())),
            [(name, folder)] if name.is_empty() => Ok(folder.path.clone()),
            _ => {
                let dir = self.shelf.folder(label.to_owned()).map_err(failed)?;
                for (name, entry) in uploads {
                    self.copy(entry, &dir.join(name))?;
                }
                Ok(dir)
            }
        }
    }

    /// Copies a file or a folder as grading would read it, over nothing that is already there.
    fn copy(&self, entry: &Entry, target: &Path) -> Result<(), Unfit> {
        for file in read_tree(&entry.path, &entry.path, self.excluded_paths).map_err(failed)? {
            let path = if entry.is_dir { target.join(&file.path) } else { target.to_owned() };
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(target))?;
                fs::write(&path, file.data.bytes()?)?;
                let mode = if file.executable { 0o755 } else { 0o644 };
                fs::set_permissions(&path, fs::Permissions::from_mode(mode))
            };
            if !path.exists() {
                write().map_err(failed)?;
            }
        }
        Ok(())
    }

    /// The work with its archives unpacked, if it is an archive or has no program outside them.
    pub fn opened(&mut self, mut work: Submission) -> Submission {
        for _ in 0..MOST_LAYERS {
            let Ok(path) = &work.path else { break };
            match self.open_layer(path).transpose() {
                Some(inner) => work.path = inner,
                None => break,
            }
        }
        work
    }

    fn open_layer(&mut self, path: &Path) -> Result<Option<PathBuf>, Unfit> {
        if !path.is_dir() {
            let lone = file_entry(path);
            let wanted = lone.is_archive() && !self.is_required(&lone.name);
            return wanted.then(|| self.open_beside(path, &[lone], &[])).transpose();
        }
        // What cannot be read is reported when it is graded.
        let Ok((dir, entries)) = self.innermost(path) else { return Ok(None) };
        let (archives, beside): (Vec<_>, Vec<_>) =
            entries.into_iter().filter(|entry| !entry.is_link).partition(|entry| {
                entry.is_archive() && !self.is_required(&entry.name) && !self.is_a_part(entry)
            });
        if archives.is_empty() {
            return Ok(None);
        }
        let names = list(archives.iter().map(|entry| &entry.name), 5);
        if self.has_program(&dir) {
            let dir = self.shelf.show(&dir);
            self.note(format!("not unpacked in {dir} (there is a program beside it): {names}"));
            return Ok(None);
        }
        if archives.len() > MOST_ARCHIVES {
            let why = format!("too many archives to open ({names}); unpack the one that counts");
            return Err((Verdict::JudgeError, why));
        }
        self.open_beside(&dir, &archives, &beside).map(Some)
    }

    /// Whether an entry is the work on one of several problems, which is opened on its own.
    fn is_a_part(&self, entry: &Entry) -> bool {
        self.problems.len() > 1 && self.problems.iter().any(|problem| is_named_for(entry, problem))
    }

    /// The folder inside any that only wrap it, and its entries.
    fn innermost(&self, dir: &Path) -> io::Result<(PathBuf, Vec<Entry>)> {
        let mut dir = dir.to_owned();
        loop {
            match self.entries(&dir)?.as_slice() {
                [only] if only.is_dir && !only.is_link && !self.is_a_part(only) => {
                    dir.clone_from(&only.path)
                }
                entries => return Ok((dir, entries.to_vec())),
            }
        }
    }

    fn has_program(&self, dir: &Path) -> bool {
        files_in(dir).any(|file| self.problems.iter().any(|problem| file.is_runnable(problem)))
    }

    /// Whether an attempt is only a report or a comment: nothing that could be meant as a program.
    pub fn is_paperwork(&self, work: &Submission) -> bool {
        let counts = |file: Entry| {
            self.is_required(&file.name)
                || self
                    .problems
                    .iter()
                    .any(|problem| file.is_work(problem) || file.is_marker(problem))
        };
        let is_readable = |path| WalkDir::new(path).into_iter().all(|entry| entry.is_ok());
        match &work.path {
            Ok(path) => !files_in(path).any(counts) && is_readable(path),
            Err((_, why)) => why == NO_FILES,
        }
    }

    /// A new folder with the content of `archives`, and with what lay `beside` them in `origin`.
    fn open_beside(
        &mut self,
        origin: &Path,
        archives: &[Entry],
        beside: &[Entry],
    ) -> Result<PathBuf, Unfit> {
        let label = self.shelf.show(if let [only] = archives { &only.path } else { origin });
        let root = self.shelf.folder(label).map_err(failed)?;
        let mut broken = Vec::new();
        for archive in archives {
            let dir = if archives.len() == 1 { root.clone() } else { root.join(&archive.name) };
            match self.shelf.unpack(&archive.path, &dir, Bounds::STUDENT) {
                Ok(refused) => self.note_refused(&archive.path, &refused),
                Err(error @ (Unopened::Unsupported | Unopened::Machine(_))) => {
                    return Err((Verdict::JudgeError, format!("{} {error}", archive.name)));
                }
                Err(error) => {
                    if dir.exists() {
                        fs::remove_dir_all(&dir).map_err(failed)?;
                    }
                    broken.push(format!("{} {error}", archive.name));
                }
            }
        }
        // Damaged screenshots do not spoil a program that came in an archive of its own.
        if !broken.is_empty() {
            let why = broken.join("; ");
            if !self.has_program(&root) {
                return Err((Verdict::Missing, why));
            }
            self.note(format!("left out of {}: {why}", self.shelf.show(origin)));
        }
        // A report beside the archive must not turn its wrapper into part of the program.
        let (inner, _) = self.innermost(&root).map_err(failed)?;
        for entry in beside {
            self.copy(entry, &inner.join(&entry.name))?;
        }
        Ok(root)
    }

    pub fn note_refused(&mut self, archive: &Path, names: &[String]) {
        if !names.is_empty() {
            self.note(format!(
                "left out of {} (paths or links that lead outside it, or that cannot be files): {}",
                self.shelf.show(archive),
                list(names.iter().map(|name| shorten(name, 200)), 50)
            ));
        }
    }
}

/// The files at `path`, less junk.
fn files_in(path: &Path) -> impl Iterator<Item = Entry> {
    let walk = WalkDir::new(path)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_junk(&entry.file_name().to_string_lossy()));
    let files = walk.flatten().take(20_000).filter(|entry| entry.file_type().is_file());
    files.map(|entry| file_entry(entry.path()))
}

fn file_entry(path: &Path) -> Entry {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Entry { name, path: path.to_owned(), is_dir: false, is_link: false }
}
