//! The file system that a program sees under `namespaces`.
//!
//! It is one size-limited tmpfs. Its root is read-only, with the system and the toolchain bound into
//! it, and three of its folders can be written. Mounting costs more than a small program does, so a
//! view is kept for the next run if the last one provably left it as it was, and is rebuilt if not.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use rustix::mount::{
    MountFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, mount_remount, unmount,
};

use super::ruleset::{DEVICES, ruleset};
use super::{check, step};
use crate::content::with_path;
use crate::sandbox::folder::{MOST_ENTRIES, in_pages};
use crate::sandbox::system::{is_shown, layers};

pub const WORK: &str = "/judge/work";
pub const PROGRAM: &str = "/judge/program";
const WRITABLE: [&str; 3] = [WORK, "/tmp", "/dev/shm"];

/// All that a view depends on, but for the program.
#[derive(PartialEq)]
pub struct Plan {
    pub expose: Vec<PathBuf>,
    pub disk: u64,
    pub owner: Option<u32>,
}

pub struct View {
    pub plan: Plan,
    pub root: PathBuf,
    pub ruleset: Option<OwnedFd>,
    program: Option<PathBuf>,
    /// The folders that a program could change.
    watched: Vec<File>,
    pristine: Vec<i64>,
}

impl View {
    /// Mounts a view on the empty folder `root`. A `landlock` version of 0 means that there is none.
    pub fn build(root: &Path, plan: Plan, hidden: &[PathBuf], landlock: i32) -> io::Result<Self> {
        // One page more, so that a full view means that the limit was passed.
        let size = in_pages(plan.disk) + 1;
        let options = CString::new(format!("mode=755,size={size},nr_inodes={MOST_ENTRIES}"))?;
        step(
            "mount a tmpfs",
            mount(
                "tmpfs",
                root,
                "tmpfs",
                MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME,
                Some(&*options),
            ),
        )?;
        // From here on, dropping the view unmounts it.
        let mut view = Self {
            plan,
            root: root.to_owned(),
            ruleset: None,
            program: None,
            watched: Vec::new(),
            pristine: Vec::new(),
        };
        let writable = WRITABLE.map(|dir| view.path(dir));
        fs::create_dir_all(view.path(PROGRAM))?;
        for dir in &writable {
            fs::create_dir_all(dir)?;
            fs::set_permissions(
                dir,
                fs::Permissions::from_mode(if dir.ends_with("work") { 0o755 } else { 0o1777 }),
            )?;
            chown(dir, view.plan.owner, view.plan.owner)?;
            // A mount of its own stays writable when the root is made read-only.
            step("bind a folder", mount_bind(dir, dir))?;
        }
        for path in DEVICES.iter().chain(&["/proc"]).map(Path::new).filter(|path| path.exists()) {
            show(path, &view.path(path))?;
        }
        for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
            symlink(format!("/proc/self/fd{target}"), view.path("/dev").join(name))?;
        }

        let (mut covers, mut watched) = (Vec::new(), writable.to_vec());
        let layers = layers(&view.plan.expose, hidden);
        for layer in &layers {
            let target = view.path(&layer.seen);
            // A path exposed under /tmp needs folders there, and a program may own those.
            watched.extend(
                target
                    .ancestors()
                    .skip(1)
                    .take_while(|above| writable.iter().any(|dir| above.starts_with(dir)))
                    .map(Path::to_owned),
            );
            match (layer.shown, layer.real.is_dir()) {
                // A compiler follows the link by which it was started, to find its other parts.
                (true, false)
                    if layer.seen.is_symlink()
                        && is_shown(&layers, &layer.real)
                        && !target.exists() =>
                {
                    fs::create_dir_all(target.parent().unwrap_or(root))?;
                    symlink(&layer.real, &target)?;
                }
                (true, _) => show(&layer.real, &target)?,
                (false, false) => show(Path::new("/dev/null"), &target)?,
                (false, true) => {
                    step(
                        "cover a folder",
                        mount(
                            "tmpfs",
                            &target,
                            "tmpfs",
                            MountFlags::NOSUID | MountFlags::NODEV,
                            Some(c"mode=755"),
                        ),
                    )?;
                    covers.push(target);
                }
            }
        }
        for dir in covers.iter().chain([&view.root]) {
            make_read_only(dir, false)?;
        }

        if landlock > 0 {
            let devices = view.path("/dev");
            view.ruleset = Some(ruleset(
                landlock,
                [root],
                writable.iter().chain([&devices]).map(PathBuf::as_path),
            )?);
        }
        view.watched = watched.iter().map(File::open).collect::<Result<_, _>>()?;
        view.pristine = view.state()?;
        Ok(view)
    }

    /// Where the launcher finds what the program sees at `seen`.
    pub fn path(&self, seen: impl AsRef<Path>) -> PathBuf {
        self.root.join(seen.as_ref().strip_prefix("/").unwrap_or(seen.as_ref()))
    }

    pub fn show_program(&mut self, program: Option<&Path>) -> io::Result<()> {
        if self.program.as_deref() == program {
            return Ok(());
        }
        if self.program.take().is_some() {
            unmount(self.path(PROGRAM), UnmountFlags::DETACH)?;
        }
        if let Some(program) = program {
            show(program, &self.path(PROGRAM))?;
            self.program = Some(program.to_owned());
        }
        Ok(())
    }

    pub fn is_pristine(&self) -> bool {
        self.state().is_ok_and(|state| state == self.pristine)
    }

    /// Any file that is left takes an inode. What remains to be changed is the folders themselves.
    fn state(&self) -> io::Result<Vec<i64>> {
        let free = rustix::fs::fstatvfs(&self.watched[0])?;
        let mut state = vec![free.f_ffree as i64, free.f_bfree as i64];
        for dir in &self.watched {
            let found = dir.metadata()?;
            state.extend([
                found.mode().into(),
                found.atime(),
                found.atime_nsec(),
                found.mtime(),
                found.mtime_nsec(),
                found.ctime(),
                found.ctime_nsec(),
            ]);
        }
        Ok(state)
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // Should this fail, the next view is mounted over it, and hides it just as well.
        let _ = unmount(&self.root, UnmountFlags::DETACH);
    }
}

/// Binds `source` at `target`, read-only.
fn show(source: &Path, target: &Path) -> io::Result<()> {
    let bind = || {
        if source.is_dir() {
            fs::create_dir_all(target)?;
        } else if !target.exists() {
            fs::create_dir_all(target.parent().unwrap_or(target))?;
            File::create(target)?;
        }
        mount_bind_recursive(source, target)?;
        make_read_only(target, true)
    };
    step("show", bind().map_err(with_path(source)))
}

fn make_read_only(target: &Path, recursive: bool) -> io::Result<()> {
    const READ_ONLY_NO_SUID: u64 = 0x1 | 0x2;
    let attributes: [u64; 4] = [READ_ONLY_NO_SUID, 0, 0, 0];
    let path = CString::new(target.as_os_str().as_encoded_bytes())?;
    let flags = if recursive { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: `attributes` has the layout and the size of `struct mount_attr`.
    match check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    }) {
        Err(error) if error.raw_os_error() == Some(libc::ENOSYS) => {
            // Before Linux 5.12. A remount must repeat the flags that the host has locked.
            let locked = rustix::fs::statvfs(target)?.f_flag
                & (StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC);
            let flags = MountFlags::BIND
                | MountFlags::RDONLY
                | MountFlags::NOSUID
                | MountFlags::from_bits_retain(locked.bits() as u32);
            Ok(mount_remount(target, flags, "")?)
        }
        other => other.map(drop),
    }
}
