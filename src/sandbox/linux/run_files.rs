//! The launcher's access to a run's files under `landlock`, on behalf of the program.
//!
//! The launcher is not confined, and the program may swap links around at any time. So a path is
//! first pinned by a descriptor, which is used only if it really lies inside the run's folder.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::accounts::{Account, GROUPS, USERS};
use super::caller::error;
use super::identity::as_user;
use crate::sandbox::folder::{make_dir, wipe};

/// The machine's shared folders, each with the folder of the run that stands in for it.
pub const SHARED_FOLDERS: [(&str, &str); 3] =
    [("/tmp", "tmp"), ("/var/tmp", "tmp"), ("/dev/shm", "shm")];

/// Folders that can be listed under `namespaces`. Landlock cannot allow that without also allowing
/// it for the hidden folders inside them.
pub const MACHINE_FOLDERS: [&str; 6] = ["/dev", "/etc", "/sys", "/usr", "/usr/local", "/var"];

/// The name of the stand-in for `/`, beside the run's folder.
const TOP: &str = "top";

pub struct RunFiles {
    /// The folder that holds everything that the run can write.
    pub run: PathBuf,
    pub owner: Option<u32>,
    /// Paths that the program uses where they really are, even inside a shared folder.
    pub real_paths: Vec<PathBuf>,
    /// The home that `/etc/passwd` gives the program's user. The run's `$HOME` stands in for it.
    pub home: Option<PathBuf>,
    /// Those of [`MACHINE_FOLDERS`] that the program cannot list.
    pub unlistable: Vec<&'static Path>,
    /// Whether the list of users gives the program's user the name in `$USER`, even if it has another.
    pub renames_user: bool,
}

/// A file that is known to lie inside the run's folder.
pub struct Pinned(pub OwnedFd);

impl Pinned {
    /// A path that leads to this very file.
    pub fn path(&self) -> String {
        format!("/proc/self/fd/{}", self.0.as_raw_fd())
    }
}

impl RunFiles {
    /// Returns the path that stands in for `path`, if that lies in a shared folder.
    pub fn redirect(&self, path: &Path) -> Option<PathBuf> {
        let shared = SHARED_FOLDERS.iter().map(|&(shared, own)| (Path::new(shared), own));
        shared.chain(self.home.as_deref().map(|home| (home, "tmp"))).find_map(|(shared, own)| {
            let inside = path.strip_prefix(shared).ok()?;
            let top = inside.iter().next().map(|name| shared.join(name));
            let is_real =
                top.is_some_and(|top| self.real_paths.iter().any(|real| real.starts_with(&top)));
            (!is_real).then(|| self.run.join(own).join(inside).components().collect())
        })
    }

    /// Returns whether `folder` is one of the machine's, or lies between the run's own and `/`.
    pub fn cannot_list(&self, folder: &Path) -> bool {
        let is_above =
            self.run.starts_with(folder) && folder != self.run && folder.parent().is_some();
        is_above || self.unlistable.contains(&folder)
    }

    /// Opens a stand-in for `/`, which names only the folders that every machine has. It lies
    /// outside the run, where the program can change nothing.
    pub fn open_top_folder(&self) -> io::Result<OwnedFd> {
        let top = self.run.with_file_name(TOP);
        if !top.exists() {
            make_dir(&top, 0o755)?;
            for name in ["bin", "dev", "etc", "lib", "proc", "tmp", "usr", "var"] {
                std::os::unix::fs::symlink(Path::new("/").join(name), top.join(name))?;
            }
        }
        let how = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(top, how, Mode::empty())?)
    }

    /// Opens a stand-in for the list of users or of groups, if `path` is one that lacks the program's.
    pub fn open_completed_accounts(&self, path: &Path) -> io::Result<Option<OwnedFd>> {
        let text = match path.to_str() {
            Some(USERS) if self.renames_user => {
                Some(Account::of(self.owner).renamed_users(&self.run.join("tmp")))
            }
            Some(USERS) => Account::of(self.owner).completed_users(&self.run.join("tmp")),
            Some(GROUPS) => Account::of(self.owner).completed_groups(),
            _ => None,
        };
        let Some(text) = text else { return Ok(None) };
        let mut file = super::sealed_file(&self.run, |file| file.write_all(text.as_bytes()))?;
        file.rewind()?;
        Ok(Some(file.into()))
    }

    /// Removes the stand-in for `/`, whose access times could carry a message to the next run.
    pub fn remove_top_folder(&self) -> io::Result<()> {
        wipe(&self.run.with_file_name(TOP))
    }

    /// Returns whether the machine has a file at `given` which the run's `own` path hides.
    pub fn hides(&self, given: &Path, own: &Path) -> bool {
        own.parent() != Some(&self.run) && self.as_program(|| given.symlink_metadata().is_ok())
    }

    /// Does `work` with the program's own rights to files.
    pub fn as_program<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.owner {
            Some(user) => as_user(user, work),
            None => work(),
        }
    }

    /// Pins a file. With `follow`, a symbolic link stands for its target.
    pub fn pin(&self, path: &Path, follow: bool) -> io::Result<Pinned> {
        let flags = if follow { OFlags::empty() } else { OFlags::NOFOLLOW };
        let flags = flags | OFlags::PATH | OFlags::CLOEXEC;
        let pinned = Pinned(rustix::fs::open(path, flags, Mode::empty())?);
        let real = fs::read_link(pinned.path())?;
        if real.starts_with(&self.run) && real != self.run {
            Ok(pinned)
        } else {
            error(libc::EACCES)
        }
    }

    /// Pins the folder that holds `path`, and returns it with the file's name.
    pub fn pin_parent<'a>(&self, path: &'a Path) -> io::Result<(OwnedFd, &'a OsStr)> {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else {
            return error(libc::EACCES);
        };
        Ok((self.pin(parent, true)?.0, name))
    }
}
