//! Loads a program's file or folder as a list of files. It bounds their number and size, and
//! follows no link to the outside.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::clutter::{GENERATED_REASON, is_generated_on_disk};
use super::with_path;
use crate::model::{Data, File, MIB, show_size};

const MOST_FILES: usize = 5000;
const MOST_BYTES: u64 = 256 * MIB;

// The log gives these reasons for leaving a file out, here and when submissions are found.
pub const JUNK_REASON: &str = "it is clutter from an editor, an archiver or another tool";
pub const EXCLUDED_REASON: &str = "it belongs to a problem or to the judge's own output";
pub const SPECIAL_FILE_REASON: &str = "it is a pipe, a socket or a device";

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
    #[error(
        "{} holds more than {MOST_FILES} files or {}; \
        remove what is not part of the program",
        .0.display(), show_size(MOST_BYTES)
    )]
    TooLarge(PathBuf),
}

/// Tells whether this is the name of something that an editor, an archiver or version control
/// leaves behind.
pub fn is_junk(name: &str) -> bool {
    const NAMES: [&str; 15] = [
        "__MACOSX",
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
        ".git",
        ".hg",
        ".svn",
        ".idea",
        ".vscode",
        "__pycache__",
        ".ipynb_checkpoints",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".venv",
    ];
    NAMES.contains(&name)
        || name.starts_with("._")
        || name.starts_with("tempCodeRunnerFile.")
        || name.ends_with('~')
        || name.ends_with(".swp")
}

/// Tells whether a folder holds the marker file of a build tool or a virtual environment.
fn is_generated(dir: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"].iter().any(|mark| dir.join(mark).exists())
}

/// Reads the files at `root`, sorted by path. It leaves out junk and everything under
/// `excluded_paths`, which must be canonical.
///
/// A link counts as a copy of the file that it points to, if that lies inside `boundary`. Other
/// links are left out, so that a submission cannot have the judge fetch a file for it.
pub fn read_tree(
    root: &Path,
    boundary: &Path,
    excluded_paths: &[PathBuf],
) -> Result<Vec<File>, TreeError> {
    read_files(root, boundary, excluded_paths, |folder| is_generated(folder.path()))
}

/// As [`read_tree`], for a student's work, which may share its folder with what a tool made. It also
/// leaves out the folders that `is_unwanted` picks by their paths inside `root`.
pub fn read_hand_in(
    root: &Path,
    boundary: &Path,
    excluded_paths: &[PathBuf],
    is_unwanted: impl Fn(&str) -> bool,
) -> Result<Vec<File>, TreeError> {
    read_files(root, boundary, excluded_paths, |folder| {
        is_generated_on_disk(folder.path())
            || is_unwanted(&folder.relative_path().to_string_lossy())
    })
}

fn read_files(
    root: &Path,
    boundary: &Path,
    excluded_paths: &[PathBuf],
    is_generated: impl Fn(&DirEntry) -> bool,
) -> Result<Vec<File>, TreeError> {
    let own_name = root.file_name().unwrap_or_default().to_string_lossy();
    let boundary = boundary.canonicalize().map_err(with_path(boundary))?;
    let root = root.canonicalize().map_err(with_path(root))?;
    let excluded = |path: &Path| {
        excluded_paths.iter().any(|dir| path.starts_with(dir) && !root.starts_with(dir))
    };
    let reason_to_skip = |entry: &DirEntry| {
        if entry.depth() == 0 {
            None
        } else if is_junk(&entry.file_name().to_string_lossy()) {
            Some(JUNK_REASON)
        } else if excluded(entry.path()) {
            Some(EXCLUDED_REASON)
        } else if entry.file_type().is_dir() && is_generated(entry) {
            Some(GENERATED_REASON)
        } else {
            None
        }
    };
    let walk = WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(|entry| {
        reason_to_skip(entry).inspect(|why| log_left_out(entry, why)).is_none()
    });
    let may_follow =
        |target: &PathBuf| target.starts_with(&boundary) && !excluded(target) && target.is_file();
    let (mut found, mut bytes) = (Vec::new(), 0);
    for (seen, entry) in walk.enumerate() {
        let entry = entry.map_err(|error| io::Error::other(error.to_string()))?;
        let real = if entry.file_type().is_symlink() {
            entry.path().canonicalize().ok().filter(may_follow)
        } else {
            entry.file_type().is_file().then(|| entry.path().to_owned())
        };
        if let Some(real) = real {
            let metadata = fs::metadata(&real).map_err(with_path(&real))?;
            bytes += metadata.len();
            let inside = entry.path().strip_prefix(&root).unwrap_or(entry.path()).to_string_lossy();
            let path = if entry.depth() == 0 { own_name.to_string() } else { inside.into_owned() };
            found.push((path, real, metadata.permissions().mode() & 0o111 != 0));
        } else if entry.file_type().is_symlink() {
            log_left_out(&entry, "it is a link that does not lead to one of the program's files");
        } else if !entry.file_type().is_dir() {
            log_left_out(&entry, SPECIAL_FILE_REASON);
        }
        if found.len() > MOST_FILES || seen > 4 * MOST_FILES || bytes > MOST_BYTES {
            return Err(TreeError::TooLarge(root.clone()));
        }
    }
    found
        .into_iter()
        .map(|(path, real, executable)| {
            Ok(File { path, data: Data::from_file(&real)?, executable })
        })
        .collect()
}

fn log_left_out(entry: &DirEntry, why: &str) {
    log::debug!("leaving out {}: {why}", entry.path().display());
}
