//! Carries the times of built files from one copy to the next, since `make` decides by them.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use serde::{Deserialize, Serialize};

use super::folder;

/// A file that a run writes is newer than one of this age, even where times are whole seconds.
const AGE: Duration = Duration::from_secs(2);

/// Returns a time that comes before anything that is written from now on.
pub fn a_moment_ago() -> SystemTime {
    SystemTime::now() - AGE
}

/// For each file and folder under some folder, how much older it is than the newest one.
#[derive(Default, Serialize, Deserialize)]
pub struct FileTimes(Vec<(PathBuf, Duration)>);

impl FileTimes {
    /// Reads the times under `dir`. No process of a run may be alive in it.
    pub fn of(dir: &Path) -> io::Result<Self> {
        let mut times = Vec::new();
        folder::visit(dir, |path, found| {
            // The cache can only store a path that is text.
            let inside = path.strip_prefix(dir).ok().filter(|inside| inside.to_str().is_some());
            times.extend(inside.map(Path::to_owned).zip(found.modified().ok()));
            Ok(())
        })?;
        let newest = times.iter().map(|&(_, time)| time).max().unwrap_or(UNIX_EPOCH);
        let with_age = |(path, time)| (path, newest.duration_since(time).unwrap_or_default());
        Ok(Self(times.into_iter().map(with_age).collect()))
    }

    /// Dates the copies under `dir` as if the last had been made a moment ago. The folder must hold
    /// no link. A file that was not copied is passed over.
    pub fn apply(&self, dir: &Path) {
        let newest = a_moment_ago().duration_since(UNIX_EPOCH).unwrap_or_default();
        let stays_inside = |path: &Path| path.to_str().is_some_and(crate::model::stays_inside);
        for (path, age) in self.0.iter().filter(|(path, _)| stays_inside(path)) {
            let Ok(time) = Timespec::try_from(newest.saturating_sub(*age)) else { continue };
            let times = Timestamps { last_access: time, last_modification: time };
            let _ = utimensat(CWD, dir.join(path), &times, AtFlags::SYMLINK_NOFOLLOW);
        }
    }
}

/// Copies all of `from` as [`folder::copy_except`] does, and keeps the order of its times.
pub fn copy_with_times(from: &Path, to: &Path, owner: Option<u32>, most: u64) -> io::Result<()> {
    folder::copy_except(from, to, owner, most, |_| false)?;
    // Nothing was copied if a program has put a link in place of the folder.
    if from.canonicalize().is_ok_and(|real| real == from) {
        FileTimes::of(from)?.apply(to);
    }
    Ok(())
}
