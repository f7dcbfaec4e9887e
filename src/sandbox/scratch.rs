//! The judge's temporary folder, which holds built programs, large outputs and the launchers' own
//! folders.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use super::folder::{NOBODY, make_dir, wipe};
use crate::content::{SpillDir, with_path};

const PREFIX: &str = "judge-run-";

pub struct Scratch {
    root: PathBuf,
    next: AtomicU32,
    /// The lock is held while this judge runs, so that a later judge can tell whether the folder
    /// was abandoned.
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let temp = std::env::temp_dir();
        let create = || {
            let temp = temp.canonicalize()?;
            remove_abandoned(&temp);
            let root = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(&temp)?
                .keep();
            let lock = File::open(&root)?;
            let _ = lock.try_lock();
            // When the judge is root, programs run as the user `nobody`, who must be able to pass
            // through this folder to reach their own.
            if rustix::process::geteuid().is_root()
                && std::os::unix::fs::chown(&root, None, Some(NOBODY)).is_ok()
            {
                fs::set_permissions(&root, Permissions::from_mode(0o710))?;
            }
            make_dir(&root.join("data"), 0o700)?;
            Ok(Self { root, next: AtomicU32::new(0), _lock: lock })
        };
        create().map_err(|error: io::Error| {
            io::Error::other(format!(
                "cannot make a temporary folder in {}; set TMPDIR to one that can be written",
                with_path(&temp)(error)
            ))
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn spill_dir(&self) -> SpillDir {
        SpillDir(self.root.join("data"))
    }

    /// Makes a new empty folder. All such paths have the same length, because a program may get one
    /// as an argument, and the length of its arguments changes the addresses on its stack.
    pub fn new_dir(&self) -> io::Result<PathBuf> {
        let dir = self.root.join(format!("{:08x}", self.next.fetch_add(1, Ordering::Relaxed)));
        make_dir(&dir, 0o755).map_err(with_path(&dir))?;
        Ok(dir)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = wipe(&self.root);
    }
}

/// Removes the folders that this user's earlier judges left behind when they were killed.
fn remove_abandoned(temp: &Path) {
    let entries = fs::read_dir(temp).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let ours = entry.metadata().is_ok_and(|found| {
            found.is_dir() && found.uid() == rustix::process::geteuid().as_raw()
        });
        // `data` is made after the lock is taken, so a judge that is just starting is left alone.
        if ours
            && entry.path().join("data").is_dir()
            && File::open(entry.path()).is_ok_and(|dir| dir.try_lock().is_ok())
        {
            let _ = wipe(&entry.path());
        }
    }
}
