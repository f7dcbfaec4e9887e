//! Fills, measures, reads and removes folders that an untrusted program may have changed.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, chown, fchown};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::os;
use super::run_dirs::RunDirs;
use super::wire::{FileEntry, ProgramCopy, RunRequest};
use crate::content::with_path;

/// The user and group that programs run as when the judge is root.
pub const NOBODY: u32 = 65534;
/// The most files and folders that one run may make.
pub const MOST_ENTRIES: u64 = 50_000;

/// Makes a folder with exactly this mode, whatever the umask.
pub fn make_dir(dir: &Path, mode: u32) -> io::Result<()> {
    fs::create_dir(dir)
        .and_then(|()| fs::set_permissions(dir, Permissions::from_mode(mode)))
        .map_err(with_path(dir))
}

/// Makes a folder that belongs to `owner`, and any missing folders above it.
pub fn make_owned(dir: &Path, owner: Option<u32>) -> io::Result<()> {
    match fs::create_dir(dir) {
        Ok(()) if owner.is_some() => chown(dir, owner, owner),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && dir.is_dir() => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            make_owned(dir.parent().ok_or(error)?, owner)?;
            make_owned(dir, owner)
        }
        other => other.map_err(with_path(dir)),
    }
}

/// Makes a run's working folder and temporary folder under `dir`, on the host's file system.
pub fn make_run_dirs(dir: &Path, request: &RunRequest, owner: Option<u32>) -> io::Result<RunDirs> {
    let run = dir.join("run");
    let [work, temp, program_copy] = ["work", "tmp", "program"].map(|name| run.join(name));
    make_dir(&run, 0o755)?;
    make_owned(&work, owner)?;
    make_owned(&temp, owner)?;
    let mut program = request.program.as_deref();
    if let Some(ProgramCopy::Apart { .. }) = request.copy {
        make_owned(&program_copy, owner)?;
        program = Some(&program_copy);
    }
    let text = |path: &Path| path.to_string_lossy().into_owned();
    Ok(RunDirs {
        sandbox_work: text(&work),
        sandbox_temp: text(&temp),
        sandbox_program: program.map(text).unwrap_or_default(),
        work,
        temp,
        program_copy,
        host_dir: Some(run),
        owner,
    })
}

fn create(path: &Path, executable: bool, owner: Option<u32>) -> io::Result<File> {
    make_owned(path.parent().unwrap_or(path), owner)?;
    // A later file replaces whatever is at its path, even a folder.
    if fs::remove_file(path).is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
        fs::remove_dir_all(path)?;
    }
    let file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(if executable { 0o755 } else { 0o644 })
        .open(path)?;
    if owner.is_some() {
        fchown(&file, owner, owner)?;
    }
    Ok(file)
}

/// Writes `files` under `dir`, taking their contents in turn from `contents`. With `time`, they all
/// date from then.
pub fn write_files(
    dir: &Path,
    files: &[FileEntry],
    contents: &File,
    owner: Option<u32>,
    time: Option<SystemTime>,
) -> io::Result<()> {
    for file in files {
        if file.path.ends_with('/') {
            make_owned(&dir.join(&file.path), owner)?;
            continue;
        }
        let copy = || {
            let mut copy = create(&dir.join(&file.path), file.executable, owner)?;
            io::copy(&mut contents.take(file.len), &mut copy)?;
            // Root in a container may lack the right to date another user's file.
            let _ = time.map(|time| copy.set_modified(time));
            Ok(())
        };
        copy().map_err(with_path(Path::new(&file.path)))?;
    }
    Ok(())
}

/// Calls `each` for every entry under `root`, without following links. It restores access to
/// folders that the program has locked, and fails after [`MOST_ENTRIES`] entries.
pub fn visit(
    root: &Path,
    mut each: impl FnMut(PathBuf, fs::Metadata) -> io::Result<()>,
) -> io::Result<()> {
    let (mut pending, mut seen) = (vec![root.to_owned()], 0);
    while let Some(dir) = pending.pop() {
        // While the program runs, entries may vanish at any point.
        let entries = match fs::read_dir(&dir) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                continue;
            }
            other => other?,
        };
        for entry in entries.flatten() {
            seen += 1;
            if seen > MOST_ENTRIES {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            let Ok(found) = entry.metadata() else { continue };
            if found.is_dir() {
                if found.mode() & 0o700 != 0o700 {
                    os::add_permissions(root, &entry.path(), 0o700);
                }
                pending.push(entry.path());
            }
            each(entry.path(), found)?;
        }
    }
    Ok(())
}

/// Rounds a file's length up to whole pages, which is the space that the file takes.
pub fn round_up_to_pages(len: u64) -> u64 {
    len.next_multiple_of(rustix::param::page_size() as u64)
}

/// Returns the space that the files under `dir` take, or `None` if they cannot all be counted. It
/// counts their lengths, as a tmpfs does, so that a verdict does not depend on the kind of disk.
/// Holes in sparse files are not counted.
pub fn size(dir: &Path) -> Option<u64> {
    let (mut total, mut linked) = (0, HashSet::new());
    visit(dir, |_, found| {
        if found.is_file() && (found.nlink() == 1 || linked.insert(found.ino())) {
            total += round_up_to_pages(found.len().min(found.blocks() * 512));
        }
        Ok(())
    })
    .ok()?;
    Some(total)
}

/// Copies the files under `from`, failing with `FileTooLarge` past `most` bytes. A link becomes a
/// copy of its target if that lies inside `from`. No process of the run may be alive.
/// Each file whose path under `from` is `unwanted` is left out.
pub fn copy_except(
    from: &Path,
    to: &Path,
    owner: Option<u32>,
    mut most: u64,
    unwanted: impl Fn(&Path) -> bool,
) -> io::Result<()> {
    // A program may have put a link in place of the folder, or of one above it.
    if !from.canonicalize().is_ok_and(|real| real == from) {
        return Ok(());
    }
    visit(from, |path, found| {
        let inside = path.strip_prefix(from).map_err(io::Error::other)?;
        if found.is_dir() {
            return make_owned(&to.join(inside), owner);
        }
        let source = if unwanted(inside) { None } else { open_inside(from, inside) };
        let Some(mut source) = source else { return Ok(()) };
        let found = source.metadata()?;
        most = most.checked_sub(found.len()).ok_or(io::ErrorKind::FileTooLarge)?;
        let executable = found.mode() & 0o111 != 0;
        io::copy(&mut source, &mut create(&to.join(inside), executable, owner)?)
            .map(drop)
            .map_err(with_path(to))
    })
}

/// Opens a plain file under `dir`, unless a link leads out of it. No process of the run may be
/// alive.
pub fn open_inside(dir: &Path, name: impl AsRef<Path>) -> Option<File> {
    let real = dir
        .join(name)
        .canonicalize()
        .ok()
        .filter(|real| real.starts_with(dir) && real.is_file())?;
    File::open(&real).ok().or_else(|| {
        // A common mistake, calling `open(name, O_CREAT)` without a mode, can make a file
        // unreadable.
        os::add_permissions(dir, &real, 0o600);
        File::open(&real).ok()
    })
}

/// Removes `dir`, if it exists, with all that is in it. No process of the run may be alive.
///
/// A program can lock its folders. It can also nest them so deeply that following them would
/// overflow a path, the stack or the table of descriptors. So deep folders are first moved up.
pub fn wipe(dir: &Path) -> io::Result<()> {
    if !dir.exists() {
        return Ok(());
    }
    empty(dir)?;
    fs::remove_dir(dir)
}

/// Works like [`wipe`], but leaves the folder itself.
pub fn empty(dir: &Path) -> io::Result<()> {
    let mut next = 0;
    let mut move_up = |deep: &Path| loop {
        next += 1;
        let target = dir.join(format!("deep-{next}"));
        if target.symlink_metadata().is_err() {
            return fs::rename(deep, target);
        }
    };
    loop {
        let mut moved_any = false;
        remove_contents(dir, 0, &mut |deep| move_up(deep).map(|()| moved_any = true))?;
        if !moved_any {
            return Ok(());
        }
    }
}

/// Removes what is in `dir`. A folder that is too deep to enter is passed to `move_up` instead.
fn remove_contents(
    dir: &Path,
    depth: u32,
    move_up: &mut impl FnMut(&Path) -> io::Result<()>,
) -> io::Result<()> {
    const DEEPEST: u32 = 8;
    for entry in fs::read_dir(dir)?.collect::<io::Result<Vec<_>>>()? {
        let path = entry.path();
        if !entry.file_type()?.is_dir() {
            fs::remove_file(path)?;
        } else if fs::remove_dir(&path).is_err() {
            let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
            if depth == DEEPEST {
                move_up(&path)?;
            } else {
                remove_contents(&path, depth + 1, move_up)?;
                fs::remove_dir(path)?;
            }
        }
    }
    Ok(())
}
