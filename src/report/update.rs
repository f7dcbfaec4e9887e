//! One update of a reports folder, which never loses a file that the judge did not write.
//!
//! The folder holds a list of the files that the judge wrote, each with its digest. A file that
//! differs from the list is somebody's own, or was edited. It is copied to `history/` before it is
//! replaced or removed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::staging::Staging;
use crate::content::with_path;
use crate::model::{Digest, split_extension};

const WRITTEN: &str = ".judge-written.json";
const HISTORY: &str = "history";

/// A file that the judge did not write, and the copy that was made of it.
pub struct Kept {
    pub original: PathBuf,
    pub copy: PathBuf,
}

pub struct Update {
    staging: Staging,
    state: Mutex<State>,
}

struct State {
    written: BTreeMap<String, Digest>,
    /// The highest number in `history/` for each stem.
    numbers: BTreeMap<String, u64>,
    kept: Vec<Kept>,
}

/// Hashes what is written through it.
struct Hashing<'a> {
    out: &'a mut dyn Write,
    hasher: &'a mut blake3::Hasher,
}

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn digest_of_file(path: &Path) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file)).map_err(with_path(path))?;
    Ok(hasher.finalize().into())
}

fn highest_numbers(history: &Path) -> BTreeMap<String, u64> {
    let mut numbers = BTreeMap::new();
    for entry in fs::read_dir(history).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let Some((stem, number)) = split_extension(&name).0.rsplit_once('-') else { continue };
        let highest: &mut u64 = numbers.entry(stem.to_owned()).or_default();
        *highest = number.parse().unwrap_or(0).max(*highest);
    }
    numbers
}

impl Update {
    pub fn new(dir: &Path) -> io::Result<Self> {
        let staging = Staging::new(dir)?;
        let written = match fs::read(staging.path(WRITTEN)) {
            Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
            Err(error) => return Err(with_path(&staging.path(WRITTEN))(error)),
        };
        let numbers = highest_numbers(&staging.path(HISTORY));
        Ok(Self { staging, state: Mutex::new(State { written, numbers, kept: Vec::new() }) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.staging.path(name)
    }

    /// Writes a report. The first release kept no list, so for a file that is not listed,
    /// `is_judges` says whether the judge wrote it.
    pub fn write(
        &self,
        name: &str,
        is_judges: impl FnOnce(&Path) -> bool,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut hasher = blake3::Hasher::new();
        self.staging.stage(name, |out| {
            // Hashing is slow on small pieces.
            let mut out = BufWriter::with_capacity(1 << 16, Hashing { out, hasher: &mut hasher });
            fill(&mut out).and_then(|()| out.flush())
        })?;
        let new = hasher.finalize().into();
        self.keep_if_foreign(name, Some(new), is_judges)?;
        self.record(name, new);
        Ok(())
    }

    /// Records that the judge would write exactly what the file `name` holds.
    pub fn record(&self, name: &str, digest: Digest) {
        self.state().written.insert(name.to_owned(), digest);
    }

    /// Removes a file that bears the judge's mark.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        self.keep_if_foreign(name, None, |_| true)?;
        self.state().written.remove(name);
        self.staging.stage_removal(name);
        Ok(())
    }

    fn keep_if_foreign(
        &self,
        name: &str,
        new: Option<Digest>,
        is_judges: impl FnOnce(&Path) -> bool,
    ) -> io::Result<()> {
        let path = self.path(name);
        if !path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
            return Ok(());
        }
        let (old, listed) = (digest_of_file(&path)?, self.state().written.get(name).copied());
        if Some(old) == new || listed == Some(old) {
            return Ok(());
        }
        if listed.is_none() && is_judges(&path) {
            // A page keeps its mark when it is edited, so it is copied in any case.
            return if name.ends_with(".html") { self.archive(name).map(drop) } else { Ok(()) };
        }
        self.keep_foreign(name)
    }

    /// As [`Self::archive`], for a file that the user is to be told of.
    pub fn keep_foreign(&self, name: &str) -> io::Result<()> {
        let kept = Kept { original: self.path(name), copy: self.archive(name)? };
        self.state().kept.push(kept);
        Ok(())
    }

    /// Copies the present file `name` to `history/`, under the next free number.
    pub fn archive(&self, name: &str) -> io::Result<PathBuf> {
        let flat = name.replace('/', "-");
        let (stem, extension) = split_extension(&flat);
        let mut state = self.state();
        let number = state.numbers.entry(stem.to_lowercase()).or_default();
        *number = number.saturating_add(1);
        let copy = format!("{HISTORY}/{stem}-{number:04}.{extension}");
        self.staging.stage_copy(name, &copy)?;
        Ok(self.path(&copy))
    }

    /// Writes the file that every report is made from.
    pub fn write_last(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.staging.stage(name, fill).map(drop)
    }

    /// Puts all the files in their places, and the one called `last` at the end. `check` has the last
    /// word before anything changes.
    pub fn commit(
        self,
        last: &str,
        check: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Vec<Kept>> {
        let State { written, mut kept, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.staging.stage(WRITTEN, |out| Ok(serde_json::to_writer(out, &written)?))?;
        check()?;
        self.staging.commit(last)?;
        kept.sort_by(|a, b| a.original.cmp(&b.original));
        Ok(kept)
    }
}
