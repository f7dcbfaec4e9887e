//! Reading a submission's files from disk, without the caches and packages that it does not need.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::content::{TreeError, is_cache_folder, read_hand_in};
use crate::language;
use crate::model::{File, Note, NoteKind, Problem};

/// Reads the files at `path`. If they are too many, only the installed packages that they import are
/// read, and a note says so.
pub fn read_files(
    problem: &Problem,
    excluded: &[PathBuf],
    path: &Path,
    boundary: &Path,
) -> Result<(Vec<File>, Option<Note>), TreeError> {
    // A command could use any of the packages.
    let has_commands = || problem.cases.iter().any(|case| case.kind.command().is_some());
    let is_cache = |folder: &str| is_cache_folder(&path.join(folder));
    let may_run = |file: &File| {
        let head = file.data.head(16).unwrap_or_default();
        language::is_runnable(file.name(), &head, &problem.settings.languages)
    };
    match read_hand_in(path, boundary, excluded, is_cache) {
        // A tool may have tagged the very folder that holds the work.
        Ok(files) if !files.iter().any(may_run) => {
            let whole = read_hand_in(path, boundary, excluded, |_| false);
            return Ok((whole.ok().filter(|all| all.iter().any(may_run)).unwrap_or(files), None));
        }
        Err(TreeError::TooLarge(_)) if !has_commands() => {}
        whole => return Ok((whole?, None)),
    }
    let mut wanted = BTreeSet::new();
    loop {
        let is_unwanted = |folder: &str| {
            is_cache(folder)
                || language::package_in(folder).is_some_and(|name| !wanted.contains(name))
        };
        let files = read_hand_in(path, boundary, excluded, is_unwanted)?;
        let imported = language::imported_packages(&files);
        if imported.is_subset(&wanted) {
            let text = "It is too large with all of its installed packages, \
                    so those that the program does not import were left out.";
            return Ok((files, Some(Note::new(NoteKind::PackagesLeftOut, text))));
        }
        wanted.extend(imported);
    }
}
