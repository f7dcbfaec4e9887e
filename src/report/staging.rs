//! Writing a folder of reports so that no file is ever seen half-written.
//!
//! Every file is first written in full under a temporary name. The files replace the old ones only
//! after all are written, so a full disk leaves the earlier reports as they were.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use crate::content::with_path;

const PREFIX: &str = ".judge-part-";

pub struct Staging {
    dir: PathBuf,
    staged: Mutex<Vec<(TempPath, PathBuf)>>,
    obsolete: Mutex<Vec<PathBuf>>,
}

fn push<T>(list: &Mutex<Vec<T>>, item: T) {
    list.lock().unwrap_or_else(PoisonError::into_inner).push(item);
}

impl Staging {
    pub fn new(dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(dir).map_err(with_path(dir))?;
        Ok(Self { dir: dir.to_owned(), staged: Mutex::default(), obsolete: Mutex::default() })
    }

    /// Removes the temporary files of a judge that was killed. The caller must hold the folder's lock.
    pub fn remove_abandoned(dir: &Path) {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        let parts = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        parts.for_each(|part| drop(fs::remove_file(part.path())));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn stage(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = self.path(name);
        let write = || {
            let part = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(&self.dir)?;
            let mut out = BufWriter::with_capacity(1 << 16, part.as_file());
            fill(&mut out).and_then(|()| out.flush())?;
            drop(out);
            Ok(part.into_temp_path())
        };
        push(&self.staged, (write().map_err(with_path(&target))?, target));
        Ok(())
    }

    /// Marks a file for removal. It is removed only after all the new files have been written.
    pub fn remove_on_commit(&self, name: &str) {
        push(&self.obsolete, self.path(name));
    }

    /// Keeps the present file of this name in the folder `history`, under the next free number.
    pub fn archive(&self, name: &str, history: &str) -> io::Result<()> {
        let history = self.dir.join(history);
        fs::create_dir_all(&history).map_err(with_path(&history))?;
        let (stem, extension) = crate::model::split_extension(name);
        let number = |entry: fs::DirEntry| {
            entry
                .path()
                .file_stem()?
                .to_str()?
                .strip_prefix(stem)?
                .strip_prefix('-')?
                .parse::<u64>()
                .ok()
        };
        let next = fs::read_dir(&history)?
            .flatten()
            .filter_map(number)
            .max()
            .unwrap_or(0)
            .saturating_add(1);
        let (source, target) =
            (self.dir.join(name), history.join(format!("{stem}-{next:04}.{extension}")));
        // A hard link is instant, and needs no disk space.
        fs::hard_link(&source, &target)
            .or_else(|_| fs::copy(&source, &target).map(drop))
            .map_err(with_path(&target))
    }

    pub fn commit(self) -> io::Result<()> {
        // Old files are removed first, since on a case-insensitive file system an old `Ann.html` is
        // also the new `ann.html`.
        for path in self.obsolete.into_inner().unwrap_or_else(PoisonError::into_inner) {
            fs::remove_file(&path).map_err(with_path(&path))?;
        }
        let staged = self.staged.into_inner().unwrap_or_else(PoisonError::into_inner);
        staged.into_iter().try_for_each(|(part, target)| {
            part.persist(&target).map_err(|error| with_path(&target)(error.error))
        })
    }
}
