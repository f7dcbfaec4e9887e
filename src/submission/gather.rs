//! Gathers a student's work in one folder, by putting their uploads together and unpacking their
//! archives.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive::{Bounds, UnpackError};
use super::entries::{Entry, Finder};

use super::match_problem::is_named_for;
use crate::content::{is_generated_on_disk, is_junk, read_hand_in};
use crate::language::{Packed, role_of_archive};
use crate::model::{File, Submission, Ungradable, list, shorten};

/// An archive may hold an archive, to this depth.
pub const DEEPEST_NESTING: usize = 3;
/// If a folder holds more archives than this, none is unpacked. Each archive has bounds of its own,
/// so their number needs a bound too.
pub const MOST_ARCHIVES: usize = 8;

pub fn gather_error(error: impl std::fmt::Display) -> Ungradable {
    Ungradable::Unreadable(format!("cannot gather its files: {error}"))
}

pub fn write_file(file: &File, path: &Path) -> Result<(), Ungradable> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, file.data.bytes()?)?;
        let mode = if file.executable { 0o755 } else { 0o644 };
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    };
    write().map_err(gather_error)
}

impl Finder<'_> {
    /// Tells whether some problem requires a file with exactly this name.
    pub fn is_required(&self, name: &str) -> bool {
        self.problems.iter().any(|problem| problem.handin.required.iter().any(|own| own == name))
    }

    /// Writes `files` into a new folder, in which a later file replaces an earlier one.
    pub fn folder_with<'f>(
        &mut self,
        label: &str,
        mut files: impl Iterator<Item = &'f File>,
    ) -> Result<PathBuf, Ungradable> {
        let dir = self.unpack_dirs.create(label.to_owned()).map_err(gather_error)?;
        files.try_for_each(|file| write_file(file, &dir.join(&file.path)))?;
        Ok(dir)
    }

    /// Returns one folder that holds each of `uploads` under its own name. An upload with an empty
    /// name is itself a folder of uploads.
    pub fn assemble(
        &mut self,
        label: &str,
        uploads: &[(String, Entry)],
    ) -> Result<PathBuf, Ungradable> {
        if let Some((_, link)) = uploads.iter().find(|(_, entry)| entry.is_link) {
            return link.submission().path;
        }
        match uploads {
            [] => Err(Ungradable::OnlyText),
            [(name, folder)] if name.is_empty() => Ok(folder.path.clone()),
            _ => {
                let dir = self.unpack_dirs.create(label.to_owned()).map_err(gather_error)?;
                for (name, entry) in uploads {
                    self.copy_entry(entry, &dir.join(name))?;
                }
                Ok(dir)
            }
        }
    }

    /// Copies a file or a folder as grading would read it. It overwrites nothing.
    fn copy_entry(&self, entry: &Entry, target: &Path) -> Result<(), Ungradable> {
        for file in read_hand_in(&entry.path, &entry.path, self.excluded_paths, |_| false)
            .map_err(gather_error)?
        {
            let path = if entry.is_dir { target.join(&file.path) } else { target.to_owned() };
            if path.exists() {
                self.log_once(|| {
                    let (source, taken) =
                        (self.unpack_dirs.show(&entry.path), self.unpack_dirs.show(&path));
                    format!("leaving out {} from {source}: {taken} is already there", file.path)
                });
            } else {
                write_file(&file, &path)?;
            }
        }
        Ok(())
    }

    /// Unpacks the work if it is an archive, or if it holds archives and no whole program outside them.
    pub fn unpack_archives(&mut self, mut work: Submission) -> Submission {
        for _ in 0..DEEPEST_NESTING {
            let Ok(path) = &work.path else { break };
            match self.unpack_one_level(path, &mut work.incomplete).transpose() {
                Some(inner) => work.path = inner,
                None => break,
            }
        }
        work
    }

    /// Sets `doubt` if an archive that may hold a part of the work had to be left out.
    fn unpack_one_level(
        &mut self,
        path: &Path,
        doubt: &mut Option<String>,
    ) -> Result<Option<PathBuf>, Ungradable> {
        if !path.is_dir() {
            let lone = file_entry(path);
            let wanted = self.may_unpack(&lone);
            return wanted
                .then(|| self.unpack_with_siblings(path, &[lone], &[], doubt))
                .transpose();
        }
        // What cannot be read is reported when it is graded.
        let Ok((dir, entries)) = self.skip_wrappers(path) else { return Ok(None) };
        let (mut archives, siblings): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .filter(|entry| !entry.is_link)
            .partition(|entry| self.may_unpack(entry) && !self.is_for_one_problem(entry));
        // A jar beside a program is one of its libraries.
        let is_library = |entry: &Entry| !entry.is_archive();
        if !archives.is_empty() && archives.iter().all(is_library) && self.has_program(&dir) {
            return Ok(None);
        }
        // The program's archive may lie in one folder, and a report in another.
        let may_be_deeper = archives.is_empty() && siblings.iter().any(|entry| entry.is_dir);
        if may_be_deeper
            && self.problems.len() == 1
            && !self.has_program(&dir)
            && !self.has_commands()
        {
            archives.extend(files_in(&dir).filter(|file| self.may_unpack(file)));
            archives.sort_by(|a, b| a.path.cmp(&b.path));
        }
        if archives.is_empty() {
            return Ok(None);
        }
        let names = list(archives.iter().map(|entry| &entry.name), 5);
        if self.has_program(&dir) && !self.completes_loose_files(&dir, &archives)? {
            let dir = self.unpack_dirs.show(&dir);
            self.note(if self.problems.len() == 1 {
                format!("not unpacked in {dir} (there is a program beside it): {names}")
            } else {
                format!("opened in {dir} only for a problem with no answer beside it: {names}")
            });
            return Ok(None);
        }
        if archives.len() > MOST_ARCHIVES {
            let why = format!("too many archives to open ({names}); unpack the one that counts");
            return Err(Ungradable::Unreadable(why));
        }
        self.unpack_with_siblings(&dir, &archives, &siblings, doubt).map(Some)
    }

    /// Tells whether the one archive in `dir` and the files beside it are parts of one program.
    fn completes_loose_files(
        &mut self,
        dir: &Path,
        archives: &[Entry],
    ) -> Result<bool, Ungradable> {
        let ([problem], [archive]) = (self.problems, archives) else { return Ok(false) };
        let root = self.unpack_dirs.create(archive.name.clone()).map_err(gather_error)?;
        let read = |path: &Path| read_hand_in(path, path, self.excluded_paths, |_| false).ok();
        let unpacked = self.unpack_dirs.unpack(&archive.path, &root, Bounds::STUDENT).ok();
        let Some((packed, loose)) = unpacked.and_then(|_| read(&root).zip(read(dir))) else {
            return Ok(false);
        };
        match role_of_archive(&archive.name, &packed, &loose, &problem.settings.languages) {
            Packed::Spare => Ok(false),
            Packed::Needed => Ok(true),
            Packed::Conflicting(path) => Err(Ungradable::Unreadable(format!(
                "{path} differs from the one in {}; unpack it and keep the one that counts",
                archive.name
            ))),
        }
    }

    /// Tells whether an entry may be work that has been packed. Some IDEs export it as a jar.
    fn may_unpack(&self, entry: &Entry) -> bool {
        let is_exported = || {
            entry.name.ends_with(".jar")
                && !entry.is_dir
                && !self.has_commands()
                && !self.problems.iter().any(|problem| entry.is_runnable(problem))
        };
        (entry.is_archive() || is_exported()) && !self.is_required(&entry.name)
    }

    /// Tells whether some case runs a command, which could use an archive as it is.
    pub fn has_commands(&self) -> bool {
        let mut cases = self.problems.iter().flat_map(|problem| &problem.cases);
        cases.any(|case| case.kind.command().is_some())
    }

    /// Tells whether an entry is the work on one of several problems. Such an entry is unpacked
    /// later, on its own.
    fn is_for_one_problem(&self, entry: &Entry) -> bool {
        self.problems.len() > 1 && self.problems.iter().any(|problem| is_named_for(entry, problem))
    }

    /// Descends through folders that hold only one other folder. Returns the last one and its
    /// entries.
    pub fn skip_wrappers(&self, dir: &Path) -> io::Result<(PathBuf, Vec<Entry>)> {
        let mut dir = dir.to_owned();
        loop {
            match self.entries(&dir)?.as_slice() {
                [only] if only.is_dir && !only.is_link && !self.is_for_one_problem(only) => {
                    dir.clone_from(&only.path)
                }
                entries => return Ok((dir, entries.to_vec())),
            }
        }
    }

    fn has_program(&self, dir: &Path) -> bool {
        files_in(dir).any(|file| self.problems.iter().any(|problem| file.is_runnable(problem)))
    }

    /// Tells whether a file is a program, even one saved as `sum.py.txt`, or may be a packed one.
    pub fn may_hold_program(&self, file: &Entry) -> bool {
        let is_source = |problem: &crate::model::Problem| {
            file.is_runnable(problem)
                || crate::language::is_runnable(file.stem(), b"", &problem.settings.languages)
        };
        self.may_unpack(file)
            || file.name.ends_with(".ipynb")
            || self.problems.iter().any(is_source)
    }

    /// Tells whether an attempt holds nothing that could be meant as a program.
    pub fn has_only_documents(&self, work: &Submission) -> bool {
        let counts = |file: Entry| {
            work.incomplete.is_some()
                || self.is_required(&file.name)
                || self.may_hold_program(&file)
        };
        let is_readable = |path| WalkDir::new(path).into_iter().all(|entry| entry.is_ok());
        match &work.path {
            Ok(path) => !files_in(path).any(counts) && is_readable(path),
            Err(why) => matches!(why, Ungradable::OnlyText),
        }
    }

    /// Makes a new folder with the content of `archives` and with `siblings`, the entries that lay
    /// beside them in `origin`.
    fn unpack_with_siblings(
        &mut self,
        origin: &Path,
        archives: &[Entry],
        siblings: &[Entry],
        doubt: &mut Option<String>,
    ) -> Result<PathBuf, Ungradable> {
        let label = self.unpack_dirs.show(if let [only] = archives { &only.path } else { origin });
        let root = self.unpack_dirs.create(label).map_err(gather_error)?;
        let (mut broken, mut is_in_doubt) = (Vec::new(), false);
        for archive in archives {
            let dir = if archives.len() == 1 { root.clone() } else { root.join(&archive.name) };
            match self.unpack_dirs.unpack(&archive.path, &dir, Bounds::STUDENT) {
                Ok(refused) => {
                    self.note_refused(&archive.path, &refused);
                    // `zip lab.zip ../lab/*` stores such paths.
                    if refused.iter().any(|name| name.starts_with("../")) && !self.has_program(&dir)
                    {
                        return Err(Ungradable::Unreadable(format!(
                            "the paths in {} start with ../; unpack it in its place",
                            archive.name
                        )));
                    }
                }
                Err(error @ (UnpackError::Unsupported | UnpackError::Io(_))) => {
                    return Err(Ungradable::Unreadable(format!("{} {error}", archive.name)));
                }
                Err(error) => {
                    is_in_doubt |= !matches!(error, UnpackError::Locked);
                    if dir.exists() {
                        fs::remove_dir_all(&dir).map_err(gather_error)?;
                    }
                    let remedy = match error {
                        UnpackError::Damaged(_) => {
                            "; download it again, or remove it if that does not help"
                        }
                        _ => "",
                    };
                    broken.push(format!("{} {error}{remedy}", archive.name));
                }
            }
        }
        // Damaged screenshots do not spoil a program that came in an archive of its own.
        if !broken.is_empty() {
            let why = broken.join("; ");
            if !self.has_program(&root) {
                // The bounds are the judge's own, and damage may be the download's, so neither
                // costs points.
                return Err(if is_in_doubt {
                    Ungradable::Unreadable(why)
                } else {
                    Ungradable::Missing(why)
                });
            }
            self.note(format!("left out of {}: {why}", self.unpack_dirs.show(origin)));
            if is_in_doubt {
                doubt.get_or_insert(why);
            }
        }
        // A report beside the archive must not turn its wrapper into part of the program.
        let (inner, _) = self.skip_wrappers(&root).map_err(gather_error)?;
        for entry in siblings {
            self.copy_entry(entry, &inner.join(&entry.name))?;
        }
        Ok(root)
    }

    pub fn note_refused(&mut self, archive: &Path, names: &[String]) {
        if !names.is_empty() {
            self.note(format!(
                "left out of {} (paths or links that lead outside it, or that cannot be files): {}",
                self.unpack_dirs.show(archive),
                list(names.iter().map(|name| shorten(name, 200)), 50)
            ));
        }
    }
}

/// Lists the files at `path` that are neither junk nor in a tool's folder.
pub fn files_in(path: &Path) -> impl Iterator<Item = Entry> {
    let is_clutter = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        is_junk(&name)
            || entry.file_type().is_dir()
                && (name.starts_with('.') || is_generated_on_disk(entry.path()))
    };
    let walk = WalkDir::new(path)
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || !is_clutter(entry));
    let files = walk.flatten().take(20_000).filter(|entry| entry.file_type().is_file());
    files.map(|entry| file_entry(entry.path()))
}

fn file_entry(path: &Path) -> Entry {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Entry { name, path: path.to_owned(), is_dir: false, is_link: false }
}
