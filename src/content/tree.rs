//! Loading a program's file or folder as a list of files, within bounds and without leaving it.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::with_path;
use crate::model::{Data, File, MIB, show_size};

const MOST_FILES: usize = 5000;
const MOST_BYTES: u64 = 256 * MIB;

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
    #[error("{} holds more than {MOST_FILES} files or {}; remove what is not part of the program", .0.display(), show_size(MOST_BYTES))]
    TooLarge(PathBuf),
}

/// What editors, archivers and version control leave behind.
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

/// Whether a folder is a build tool's or a virtual environment's, by the file that marks it so.
fn is_generated(dir: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"].iter().any(|mark| dir.join(mark).exists())
}

/// The files at `root`, sorted by path, less junk and less the files and folders in `excluded_paths` (canonical paths).
///
/// A link counts as a copy of the file that it points to, if that lies inside `boundary`. Other
/// links are left out, so that a submission cannot have the judge fetch a file for it.
pub fn read_tree(
    root: &Path,
    boundary: &Path,
    excluded_paths: &[PathBuf],
) -> Result<Vec<File>, TreeError> {
    let own_name = root.file_name().unwrap_or_default().to_string_lossy();
    let boundary = boundary.canonicalize().map_err(with_path(boundary))?;
    let root = root.canonicalize().map_err(with_path(root))?;
    let excluded = |path: &Path| {
        excluded_paths.iter().any(|dir| path.starts_with(dir) && !root.starts_with(dir))
    };
    let walk = WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0
            || !(is_junk(&entry.file_name().to_string_lossy())
                || excluded(entry.path())
                || entry.file_type().is_dir() && is_generated(entry.path()))
    });
    let (mut found, mut bytes) = (Vec::new(), 0);
    for (seen, entry) in walk.enumerate() {
        let entry = entry.map_err(|error| io::Error::other(error.to_string()))?;
        let real =
            match entry.file_type() {
                kind if kind.is_symlink() => entry.path().canonicalize().ok().filter(|real| {
                    real.starts_with(&boundary) && !excluded(real) && real.is_file()
                }),
                kind => kind.is_file().then(|| entry.path().to_owned()),
            };
        if let Some(real) = real {
            let metadata = fs::metadata(&real).map_err(with_path(&real))?;
            bytes += metadata.len();
            let inside = entry.path().strip_prefix(&root).unwrap_or(entry.path()).to_string_lossy();
            let path = if entry.depth() == 0 { own_name.to_string() } else { inside.into_owned() };
            found.push((path, real, metadata.permissions().mode() & 0o111 != 0));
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
