//! The cache folder: files named by the digest of everything that affects their content.
//!
//! The cache only makes runs faster, so nothing here fails: an entry that cannot be written is
//! dropped, and one that is damaged is a miss. Entries appear by rename, so judges may share the
//! folder.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::content::with_path;
use crate::model::{Digest, Isolation};

/// Marks the folder as a cache, for backup tools and for `--solution .`.
const TAG: &str = "CACHEDIR.TAG";

pub struct Cache {
    dir: PathBuf,
    most_bytes: u64,
    /// The hash of the judge's own version and the isolation.
    salt: Digest,
    /// An id that distinguishes this run's entries from those of earlier runs.
    pub(super) run: Digest,
    pub(super) grown: AtomicBool,
}

impl Cache {
    /// `$XDG_CACHE_HOME/judge`, or `~/.cache/judge`.
    pub fn location() -> Option<PathBuf> {
        let given =
            std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
        Some(given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("judge"))
    }

    /// Makes the folder. It holds answers and students' output, so only its owner may read it.
    pub fn create(dir: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(with_path(dir))?;
        if !dir.join(TAG).exists() {
            fs::write(dir.join(TAG), "Signature: 8a477f597d28d172789f06886806bc55\n")
                .map_err(with_path(dir))?;
        }
        Ok(())
    }

    /// `notes` says what the isolation lacks.
    pub fn new(
        dir: PathBuf,
        most_bytes: u64,
        isolation: Isolation,
        notes: &[String],
    ) -> io::Result<Self> {
        // Two builds may share a version number, so the binary itself counts too.
        let binary = crate::sandbox::own_binary()?.metadata()?;
        let salt = Digest::of(&(
            env!("CARGO_PKG_VERSION"),
            binary.len(),
            binary.mtime(),
            binary.mtime_nsec(),
            isolation,
            notes,
        ));
        let run = Digest::of(&(
            std::process::id(),
            SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).ok(),
        ));
        Ok(Self { dir, most_bytes, salt, run, grown: AtomicBool::new(false) })
    }

    pub(super) fn path(&self, kind: &str, key: Digest) -> PathBuf {
        self.dir.join(format!("{}.{kind}", Digest::of(&(self.salt, key))))
    }

    /// Opens an entry, and marks it as in use.
    pub(super) fn open(&self, kind: &str, key: Digest) -> Option<File> {
        let file = File::open(self.path(kind, key)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        Some(file)
    }

    pub(super) fn write(
        &self,
        kind: &str,
        key: Digest,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) {
        self.grown.store(true, Ordering::Relaxed);
        if let Ok(mut file) = tempfile::Builder::new().suffix(".part").tempfile_in(&self.dir)
            && fill(file.as_file_mut()).is_ok()
        {
            let _ = file.persist(self.path(kind, key));
        }
    }

    /// Removes the entries that have gone longest unused, until the rest fit.
    fn trim(&self) {
        let entries = fs::read_dir(&self.dir)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name() != TAG);
        let mut entries: Vec<_> = entries
            .filter_map(|entry| {
                Some((entry.metadata().ok().filter(fs::Metadata::is_file)?, entry.path()))
            })
            .collect();
        entries.sort_by_key(|(found, _)| std::cmp::Reverse((found.mtime(), found.mtime_nsec())));
        let mut total = 0;
        for (found, path) in entries {
            total += found.len().next_multiple_of(4096);
            let abandoned = path.extension().is_some_and(|kind| kind == "part")
                && found.modified().is_ok_and(|time| {
                    time.elapsed().is_ok_and(|age| age > Duration::from_secs(3600))
                });
            if total > self.most_bytes || abandoned {
                let _ = fs::remove_file(path);
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.grown.get_mut() {
            self.trim();
        }
    }
}

/// Encodes a value as its length, its digest and its bytes.
pub fn frame(value: &impl Serialize) -> Vec<u8> {
    let body = postcard::to_stdvec(value).expect("entries are plain data");
    [&(body.len() as u32).to_le_bytes()[..], &Digest::of_bytes(&body).0, &body].concat()
}

/// Decodes the next value. Returns `None` if it is cut short or damaged.
pub fn unframe<T: DeserializeOwned>(reader: &mut impl Read) -> Option<T> {
    let (mut len, mut digest, mut body) = ([0; 4], [0; 16], Vec::new());
    reader.read_exact(&mut len).and_then(|()| reader.read_exact(&mut digest)).ok()?;
    reader.take(u32::from_le_bytes(len).into()).read_to_end(&mut body).ok()?;
    (Digest::of_bytes(&body) == Digest(digest)).then(|| postcard::from_bytes(&body).ok())?
}
