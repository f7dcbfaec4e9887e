//! A cached build: one file, with a header that can be read alone and then the built files.

use std::fs::{self, Permissions};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cache::{Cache, frame, unframe};
use crate::content::with_path;
use crate::model::{Data, Digest, File, MIB, stays_inside};
use crate::sandbox::FileTimes;

const KIND: &str = "build";
/// A larger build is not cached, since it would push too many other entries out.
const LARGEST: u64 = 128 * MIB;

/// What came of running a build command.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub log: String,
    pub failure: Option<String>,
    /// The executables that it made.
    pub made: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    summary: Summary,
    /// Each file's path, whether it is executable, its length and its digest.
    files: Vec<(String, bool, u64, Digest)>,
    times: FileTimes,
}

/// Creates the folder `full` under `dir`, so that any user can enter it, whatever the umask.
pub fn create_folder(dir: &Path, full: &Path) -> io::Result<()> {
    fs::create_dir_all(full)?;
    let mut folders = full.ancestors().take_while(|&folder| folder != dir);
    folders.try_for_each(|folder| fs::set_permissions(folder, Permissions::from_mode(0o755)))
}

/// Creates a file under `dir` that any user can read, whatever the umask.
pub fn create(dir: &Path, path: &str, executable: bool) -> io::Result<fs::File> {
    let full = dir.join(path);
    let create = || {
        create_folder(dir, full.parent().unwrap_or(dir))?;
        let file = fs::File::create(&full)?;
        file.set_permissions(Permissions::from_mode(if executable { 0o755 } else { 0o644 }))?;
        Ok(file)
    };
    create().map_err(with_path(&full))
}

/// Every file and every empty folder under `dir`.
pub fn list(dir: &Path) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(dir).sort_by_file_name() {
        let entry = entry.map_err(|error| io::Error::other(error.to_string()))?;
        let path = entry.relative_path().to_string_lossy().into_owned();
        if entry.file_type().is_dir()
            && entry.depth() > 0
            && entry.path().read_dir()?.next().is_none()
        {
            files.push(File::new(path + "/", Data::default()));
        } else if entry.file_type().is_file() {
            let executable = entry.path().metadata()?.permissions().mode() & 0o111 != 0;
            files.push(File { path, data: Data::from_file(entry.path())?, executable });
        }
    }
    Ok(files)
}

pub fn store(cache: &Cache, key: Digest, summary: &Summary, files: &[File], times: FileTimes) {
    if files.iter().map(|file| file.data.len).sum::<u64>() > LARGEST {
        log::debug!("build {key} is too large to cache");
        return;
    }
    let listed = files
        .iter()
        .map(|file| (file.path.clone(), file.executable, file.data.len, file.data.digest))
        .collect();
    cache.write(KIND, key, |out| {
        out.write_all(&frame(&Header { summary: summary.clone(), files: listed, times }))?;
        files.iter().try_for_each(|file| file.data.write_to(out))
    });
}

pub fn summary(cache: &Cache, key: Digest) -> Option<Summary> {
    Some(unframe::<Header>(&mut cache.open(KIND, key)?)?.summary)
}

/// Writes the built files into `dir`. Returns `None` if the entry has gone, or is damaged.
pub fn unpack(cache: &Cache, key: Digest, dir: &Path) -> Option<()> {
    let mut archive = BufReader::new(cache.open(KIND, key)?);
    let Header { files, times, .. } = unframe(&mut archive)?;
    for (path, executable, len, digest) in files {
        if let Some(folder) = path.strip_suffix('/').filter(|folder| stays_inside(folder)) {
            create_folder(dir, &dir.join(folder)).ok()?;
            continue;
        }
        let mut file = create(dir, stays_inside(&path).then_some(&path)?, executable).ok()?;
        io::copy(&mut archive.by_ref().take(len), &mut file).ok()?;
        (Data::from_file(&dir.join(path)).ok()?.digest == digest).then_some(())?;
    }
    times.apply(dir);
    Some(())
}
