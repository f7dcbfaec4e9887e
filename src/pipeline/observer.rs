//! Telling the user how a job is going.

use std::path::Path;

use super::failure::Failure;
use crate::grade::Progress;
use crate::report::ReportsFolder;
use crate::sandbox::interrupted;

pub trait Observer: Progress {
    /// Another command is using the reports folder, and this one waits for its turn.
    fn waits_for(&self, dir: &Path);
}

/// Locks a reports folder, and tells the observer if that means waiting.
pub fn lock_folder(dir: &Path, observer: &dyn Observer) -> Result<ReportsFolder, Failure> {
    let mut has_told = false;
    let keep_waiting = || {
        if !std::mem::replace(&mut has_told, true) {
            observer.waits_for(dir);
        }
        !interrupted()
    };
    let cannot_recover = |error| {
        Failure::refused(format!(
            "an earlier judge was stopped while it replaced the reports, and they cannot be put back: {error}; choose another folder with --out"
        ))
    };
    ReportsFolder::lock(dir, keep_waiting)
        .map_err(cannot_recover)?
        .ok_or_else(|| Failure::ungraded("interrupted; no report was written"))
}
