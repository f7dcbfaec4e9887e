//! The reports folder: the names of its files, and the lock on it.
//!
//! A command takes the lock before it reads anything there, and holds it until it has written. So two
//! commands on one folder take turns, and neither overwrites what the other has just added. Where the
//! lock does not reach, as between two machines, the command that finishes second writes nothing.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::changes::Earlier;
use super::json::{self, ReadError};
use super::staging::Staging;
use super::update::{Kept, Update};
use super::view::View;
use super::{class, feedback, grades, junit};
use crate::content::with_path;
use crate::model::{LateWork, Results};

const RESULTS: &str = "results.json";
const JUNIT: &str = "junit.xml";
const CLASS_REPORT: &str = "index.html";
const GRADES: &str = "grades.csv";
const GRADEBOOK: &str = "gradebook.csv";
const ADJUSTMENTS: &str = "adjustments.csv";
const FEEDBACK: &str = "feedback";
const SHARDS: &str = "shards";
const SET_ASIDE: &str = "earlier.json";

/// Reads the results in a reports folder, or in a file of its history.
pub fn read_results(source: &Path) -> Result<Results, ReadError> {
    json::read(&if source.is_file() { source.to_owned() } else { source.join(RESULTS) })
}

/// Whether `source` names a file of results other than a folder's current one.
pub fn is_earlier_run(source: &Path) -> bool {
    source.is_file() && !source.ends_with(RESULTS)
}

/// The adjustments file that belongs to the reports in `dir`, whether or not it exists.
pub fn adjustments_in(dir: &Path) -> PathBuf {
    dir.join(ADJUSTMENTS)
}

pub struct ReportsFolder {
    dir: PathBuf,
    /// The lock. It is `None` where locks do not work, as on some network disks.
    lock: Option<File>,
    /// The folders that were made for it, innermost first. They are removed if nothing is written.
    made: Vec<PathBuf>,
    /// Which `results.json` the folder held when it was locked.
    version: Option<FileVersion>,
    /// These two are kept once they have been read from its results, which a large class makes slow.
    earlier: Mutex<Option<Earlier>>,
    adjustments_file: OnceLock<Option<String>>,
}

/// A file's inode, size and time of modification.
type FileVersion = (u64, u64, i64, i64);

fn version_of(path: &Path) -> Option<FileVersion> {
    // On a network disk, only opening a file shows what another machine has done to it.
    let file = File::open(path).and_then(|file| file.metadata()).ok()?;
    Some((file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
}

impl ReportsFolder {
    /// Makes the folder and locks it. While another command holds the lock, `keep_waiting` is
    /// called repeatedly, and if it returns false, the result is `None`.
    pub fn lock(dir: &Path, keep_waiting: impl FnMut() -> bool) -> io::Result<Option<Self>> {
        let Some(mut folder) = Self::wait_for_lock(dir, keep_waiting) else { return Ok(None) };
        if folder.lock.is_some() {
            Staging::recover(dir)?;
        }
        folder.version = version_of(&dir.join(RESULTS));
        Ok(Some(folder))
    }

    fn wait_for_lock(dir: &Path, mut keep_waiting: impl FnMut() -> bool) -> Option<Self> {
        let mut folder = Self {
            dir: dir.to_owned(),
            lock: None,
            made: Vec::new(),
            version: None,
            earlier: Mutex::default(),
            adjustments_file: OnceLock::new(),
        };
        loop {
            let absent = dir.ancestors().take_while(|above| above.symlink_metadata().is_err());
            folder.made.extend(absent.map(Path::to_owned));
            // A folder that cannot be made is reported when something is to be written to it.
            let Ok(file) = fs::create_dir_all(dir).and_then(|()| File::open(dir)) else {
                return Some(folder);
            };
            match file.try_lock() {
                Ok(()) if is_still_at(&file, dir) => {
                    folder.lock = Some(file);
                    return Some(folder);
                }
                Err(TryLockError::Error(_)) => return Some(folder),
                _ if keep_waiting() => std::thread::sleep(Duration::from_millis(50)),
                _ => return None,
            }
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Makes sure that reports can be written, before any time is spent on them.
    pub fn check_writable(&self) -> io::Result<()> {
        let trial = fs::create_dir_all(&self.dir).and_then(|()| tempfile::tempfile_in(&self.dir));
        trial.map(drop).map_err(with_path(&self.dir))
    }

    pub fn has_results(&self) -> bool {
        self.dir.join(RESULTS).exists()
    }

    /// The results that it holds, if it holds any.
    pub fn results(&self) -> Result<Option<Results>, ReadError> {
        self.has_results().then(|| self.read(&self.dir)).transpose()
    }

    /// Works like [`read_results`]. If `source` is this folder, it need not be read again.
    pub fn read(&self, source: &Path) -> Result<Results, ReadError> {
        let results = read_results(source)?;
        if source == self.dir {
            self.adjustments_file.get_or_init(|| results.adjustments_file.clone());
            *self.known() = Some(Earlier::of(&results));
        }
        Ok(results)
    }

    fn known(&self) -> MutexGuard<'_, Option<Earlier>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The adjustments file that the results in `dir` were last scored with, if it lies elsewhere.
    pub fn remembered_adjustments(&self, dir: &Path) -> Option<String> {
        let read = || json::read_adjustments_file(&dir.join(RESULTS));
        if dir == self.dir { self.adjustments_file.get_or_init(read).clone() } else { read() }
    }

    /// The work that its results took from outside the class's folder.
    pub fn late_work(&self) -> Vec<LateWork> {
        self.known().get_or_insert_with(|| Earlier::read(&self.dir.join(RESULTS))).late_work()
    }

    /// The scores that it holds, which is all that is needed to say what a new run changes.
    pub fn earlier(&self) -> Earlier {
        self.known().take().unwrap_or_else(|| Earlier::read(&self.dir.join(RESULTS)))
    }

    pub fn gradebook_path(&self) -> PathBuf {
        self.dir.join(GRADEBOOK)
    }

    /// The spreadsheets that it writes. A user's own file must not be one of them.
    pub fn written_sheets(&self) -> [PathBuf; 2] {
        [GRADEBOOK, GRADES].map(|name| self.dir.join(name))
    }

    /// The folder that holds a reports folder for each shard of a Slurm job.
    pub fn shards_dir(&self) -> PathBuf {
        self.dir.join(SHARDS)
    }

    /// Renames the results, so that they cannot be taken for those of a run that is about to start.
    pub fn set_results_aside(&self) {
        let _ = fs::rename(self.dir.join(RESULTS), self.dir.join(SET_ASIDE));
    }

    /// Writes the results, and no report.
    pub fn write_results(&self, results: &Results) -> io::Result<()> {
        let staging = Staging::new(&self.dir)?;
        staging.stage(RESULTS, |out| json::write(results, out))?;
        staging.commit(RESULTS)
    }

    /// Writes every report, and a filled `gradebook` if there is one. `earlier` is what the folder
    /// held before, which is kept in its history if the scores differ. Returns the files that
    /// were in the way, and that the judge did not write.
    pub fn write_reports(
        &self,
        results: &Results,
        earlier: &Earlier,
        gradebook: Option<&[u8]>,
    ) -> io::Result<Vec<Kept>> {
        let (update, view) = (Update::new(&self.dir)?, View::for_students(results));
        let junit = || update.write(JUNIT, has_mark(junit::MARK), |out| junit::write(view, out));
        let class =
            || update.write(CLASS_REPORT, has_mark(class::MARK), |out| class::write(results, out));
        let pages = || feedback::write(view, &update, FEEDBACK);
        let stored = || update.write_last(RESULTS, |out| json::write(results, out));
        let ((junit, class), (stored, pages)) =
            rayon::join(|| rayon::join(junit, class), || rayon::join(stored, pages));
        junit.and(class).and(pages).and(stored)?;
        update.write(
            GRADES,
            |old| self.are_stored_grades(old),
            |out| grades::write(results, out),
        )?;
        if let Some(bytes) = gradebook {
            update.write(GRADEBOOK, |_| false, |out| out.write_all(bytes))?;
        }
        if matches!(earlier, Earlier::Unreadable) {
            update.keep_foreign(RESULTS)?;
        } else if earlier.differs_from(results) {
            update.archive(RESULTS)?;
        }
        update.commit(RESULTS, || self.check_unchanged())
    }

    /// Whether the file at `path` is what the stored results give as `grades.csv`.
    fn are_stored_grades(&self, path: &Path) -> bool {
        let mut rendered = Vec::new();
        read_results(&self.dir).is_ok_and(|stored| grades::write(&stored, &mut rendered).is_ok())
            && fs::read(path).is_ok_and(|bytes| bytes == rendered)
    }

    fn check_unchanged(&self) -> io::Result<()> {
        let path = self.dir.join(RESULTS);
        if version_of(&path) == self.version {
            return Ok(());
        }
        Err(with_path(&path)(io::Error::other("something else changed it while this command ran")))
    }
}

/// Makes a test of whether a file has `mark` near its start.
fn has_mark(mark: &str) -> impl Fn(&Path) -> bool {
    move |path| {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
        read.is_ok() && String::from_utf8_lossy(&head).contains(mark)
    }
}

/// Whether `file` is still the folder at `path`. The previous command may have removed an empty
/// one.
fn is_still_at(file: &File, path: &Path) -> bool {
    let identity = |found: io::Result<fs::Metadata>| found.ok().map(|own| (own.dev(), own.ino()));
    identity(file.metadata()) == identity(path.metadata())
}

impl Drop for ReportsFolder {
    fn drop(&mut self) {
        // Only an empty folder can be removed.
        self.made.iter().for_each(|dir| drop(fs::remove_dir(dir)));
    }
}
