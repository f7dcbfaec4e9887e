//! Builds the root file system that a program sees under `namespaces`.
//!
//! It is one tmpfs of limited size. Its root is read-only, with the system and the toolchain bound
//! into it, and three of its folders can be written. Mounting takes longer than a small program
//! runs, so the file system is reused if the last run provably left it unchanged, and is rebuilt
//! otherwise.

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
use super::{name_step, syscall_result};
use crate::content::with_path;
use crate::sandbox::folder::{MOST_ENTRIES, round_up_to_pages};
use crate::sandbox::system::{is_visible, path_rules};

pub const WORK: &str = "/judge/work";
pub const PROGRAM: &str = "/judge/program";
const WRITABLE: [&str; 3] = [WORK, "/tmp", "/dev/shm"];

/// Everything that a root file system depends on, except for the program.
#[derive(PartialEq)]
pub struct RootFsPlan {
    pub expose: Vec<PathBuf>,
    pub disk: u64,
    pub owner: Option<u32>,
}

pub struct RootFs {
    pub plan: RootFsPlan,
    pub root: PathBuf,
    pub ruleset: Option<OwnedFd>,
    program: Option<PathBuf>,
    /// The folders that a program could change.
    watched: Vec<File>,
    /// What [`Self::state`] returned before any program ran.
    initial_state: Vec<i64>,
}

impl RootFs {
    /// Mounts a root file system on the empty folder `root`. A `landlock` version of 0 means that
    /// Landlock is not used.
    pub fn build(
        root: &Path,
        plan: RootFsPlan,
        hidden: &[PathBuf],
        landlock: i32,
    ) -> io::Result<Self> {
        // The size is one page over the limit, so that a full file system means that the limit was
        // exceeded.
        let size = round_up_to_pages(plan.disk) + 1;
        let options = CString::new(format!("mode=755,size={size},nr_inodes={MOST_ENTRIES}"))?;
        let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
        name_step("mount a tmpfs", mount("tmpfs", root, "tmpfs", flags, Some(&*options)))?;
        // From here on, dropping `rootfs` unmounts it.
        let mut rootfs = Self {
            plan,
            root: root.to_owned(),
            ruleset: None,
            program: None,
            watched: Vec::new(),
            initial_state: Vec::new(),
        };
        let writable = WRITABLE.map(|dir| rootfs.path(dir));
        fs::create_dir_all(rootfs.path(PROGRAM))?;
        for dir in &writable {
            fs::create_dir_all(dir)?;
            fs::set_permissions(
                dir,
                fs::Permissions::from_mode(if dir.ends_with("work") { 0o755 } else { 0o1777 }),
            )?;
            chown(dir, rootfs.plan.owner, rootfs.plan.owner)?;
            // The folder is bound onto itself, because a separate mount stays writable when the
            // root is made read-only.
            name_step("bind a folder", mount_bind(dir, dir))?;
        }
        for path in DEVICES.iter().chain(&["/proc"]).map(Path::new).filter(|path| path.exists()) {
            bind_read_only(path, &rootfs.path(path))?;
        }
        for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
            symlink(format!("/proc/self/fd{target}"), rootfs.path("/dev").join(name))?;
        }

        let (mut covers, mut watched) = (Vec::new(), writable.to_vec());
        let path_rules = path_rules(&rootfs.plan.expose, hidden);
        for rule in &path_rules {
            let target = rootfs.path(&rule.sandbox_path);
            // A path that is exposed under /tmp needs parent folders there. A program may own
            // those, so they are watched too.
            watched.extend(
                target
                    .ancestors()
                    .skip(1)
                    .take_while(|above| writable.iter().any(|dir| above.starts_with(dir)))
                    .map(Path::to_owned),
            );
            match (rule.visible, rule.real_path.is_dir()) {
                // A link stays a link, because a compiler follows the link by which it was started
                // to find its other parts.
                (true, false)
                    if rule.sandbox_path.is_symlink()
                        && is_visible(&path_rules, &rule.real_path)
                        && !target.exists() =>
                {
                    fs::create_dir_all(target.parent().unwrap_or(root))?;
                    symlink(&rule.real_path, &target)?;
                }
                (true, _) => bind_read_only(&rule.real_path, &target)?,
                (false, false) => bind_read_only(Path::new("/dev/null"), &target)?,
                (false, true) => {
                    let flags = MountFlags::NOSUID | MountFlags::NODEV;
                    let mounted = mount("tmpfs", &target, "tmpfs", flags, Some(c"mode=755"));
                    name_step("cover a folder", mounted)?;
                    covers.push(target);
                }
            }
        }
        for dir in covers.iter().chain([&rootfs.root]) {
            make_read_only(dir, false)?;
        }

        if landlock > 0 {
            let devices = rootfs.path("/dev");
            rootfs.ruleset = Some(ruleset(
                landlock,
                [root],
                writable.iter().chain([&devices]).map(PathBuf::as_path),
            )?);
        }
        rootfs.watched = watched.iter().map(File::open).collect::<Result<_, _>>()?;
        rootfs.initial_state = rootfs.state()?;
        Ok(rootfs)
    }

    /// Returns the launcher's path to what the program sees at `sandbox_path`.
    pub fn path(&self, sandbox_path: impl AsRef<Path>) -> PathBuf {
        self.root.join(sandbox_path.as_ref().strip_prefix("/").unwrap_or(sandbox_path.as_ref()))
    }

    pub fn bind_program(&mut self, program: Option<&Path>) -> io::Result<()> {
        if self.program.as_deref() == program {
            return Ok(());
        }
        if self.program.take().is_some() {
            unmount(self.path(PROGRAM), UnmountFlags::DETACH)?;
        }
        if let Some(program) = program {
            bind_read_only(program, &self.path(PROGRAM))?;
            self.program = Some(program.to_owned());
        }
        Ok(())
    }

    pub fn is_pristine(&self) -> bool {
        self.state().is_ok_and(|state| state == self.initial_state)
    }

    /// Returns numbers that change if a program leaves any trace. A file that is left behind uses
    /// an inode, so the free counts show it. The only other things that can change are the folders'
    /// own modes and times.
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

impl Drop for RootFs {
    fn drop(&mut self) {
        // If this fails, the next root file system is mounted over this one, which hides it just as
        // well.
        let _ = unmount(&self.root, UnmountFlags::DETACH);
    }
}

/// Binds `source` at `target`, read-only.
fn bind_read_only(source: &Path, target: &Path) -> io::Result<()> {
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
    name_step("show", bind().map_err(with_path(source)))
}

fn make_read_only(target: &Path, recursive: bool) -> io::Result<()> {
    const READ_ONLY_NO_SUID: u64 = 0x1 | 0x2;
    let attributes: [u64; 4] = [READ_ONLY_NO_SUID, 0, 0, 0];
    let path = CString::new(target.as_os_str().as_encoded_bytes())?;
    let flags = if recursive { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: `attributes` has the layout and the size of `struct mount_attr`.
    let result = syscall_result(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    });
    match result {
        Err(error) if error.raw_os_error() == Some(libc::ENOSYS) => {
            // Linux before 5.12 has no `mount_setattr`, so this remounts instead. A remount must
            // repeat the flags that the host has locked.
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
