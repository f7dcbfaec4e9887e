//! Builds the root file system that a program sees under `namespaces`.
//!
//! It is one tmpfs of limited size, with the system and the toolchain bound into it read-only. The
//! working folder, `/tmp` and the program's copy lie on one mount, so that files can be renamed and
//! linked between them. Mounting takes longer than a small program runs, so the file system is
//! reused if the last run provably left it unchanged, and is rebuilt otherwise.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, StatVfsMountFlags};
use rustix::mount::{
    MountFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, mount_remount, unmount,
};

use super::accounts::{Account, GROUPS, USERS};
use super::ruleset::{DEVICES, ruleset};
use super::{name_step, syscall_result};
use crate::content::with_path;
use crate::sandbox::folder::{self, MOST_ENTRIES, round_up_to_pages};
use crate::sandbox::run_dirs::WORK;
use crate::sandbox::system::{is_visible, path_rules};

pub const PROGRAM: &str = "/judge/program";
const SHARED_MEMORY: &str = "/dev/shm";
const OTHER_TEMP: &str = "/var/tmp";
/// A shell that students write is tried on such folders as these.
const EMPTY: [&str; 2] = ["/var/lib", "/var/log"];
const WRITABLE: [&str; 4] = [WORK, PROGRAM, "/tmp", SHARED_MEMORY];
const FLAGS: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV).union(MountFlags::NOATIME);
/// The names of the run's own loopback network.
const HOSTS: &str = "127.0.0.1 localhost judge\n";

/// Everything that a root file system depends on, except for the program.
#[derive(PartialEq)]
pub struct RootFsPlan {
    pub expose: Vec<PathBuf>,
    pub owner: Option<u32>,
}

pub struct RootFs {
    pub plan: RootFsPlan,
    pub root: PathBuf,
    pub ruleset: Option<OwnedFd>,
    program: Option<PathBuf>,
    /// The bytes that it can hold.
    disk: u64,
    /// The bytes that its own files in `/etc` take.
    own_files: u64,
    /// The open root folder.
    top: File,
    /// What a program could change, as paths from the root.
    watched: Vec<PathBuf>,
    /// What [`Self::state`] returned before any program ran.
    initial_state: Vec<i64>,
    initially_used: [i64; 2],
}

impl RootFs {
    /// Mounts a root file system on the empty folder `root`. A `landlock` version of 0 means that
    /// Landlock is not used. `queues` is the folder of message queues, which Landlock must allow.
    pub fn build(
        root: &Path,
        plan: RootFsPlan,
        hidden: &[PathBuf],
        queues: Option<&Path>,
        landlock: i32,
    ) -> io::Result<Self> {
        let options = CString::new(format!("mode=755,size=1m,nr_inodes={MOST_ENTRIES}"))?;
        name_step("mount a tmpfs", mount("tmpfs", root, "tmpfs", FLAGS, Some(&*options)))?;
        // From here on, dropping `rootfs` unmounts it.
        let mut rootfs = Self {
            plan,
            root: root.to_owned(),
            ruleset: None,
            program: None,
            disk: 0,
            own_files: 0,
            top: File::open(root)?,
            watched: Vec::new(),
            initial_state: Vec::new(),
            initially_used: [0; 2],
        };
        let path_rules = path_rules(&rootfs.plan.expose, hidden);
        // The root stays writable. Each folder at the top that only holds other mounts is bound
        // onto itself, so that it can be made read-only and need not be watched.
        let shown = path_rules.iter().map(|rule| rule.sandbox_path.as_path());
        let mut covers = Vec::new();
        for path in shown.chain([SHARED_MEMORY, OTHER_TEMP].map(Path::new)) {
            let Some(top) = path.iter().nth(1).filter(|_| path.iter().count() > 2) else {
                continue;
            };
            let (is_shown, top) =
                (is_visible(&path_rules, &Path::new("/").join(top)), root.join(top));
            if !is_shown && !top.ends_with("tmp") && !top.ends_with("judge") && !top.exists() {
                fs::create_dir(&top)?;
                name_step("bind a folder", mount_bind(&top, &top))?;
                covers.push(top);
            }
        }
        let writable = WRITABLE.map(|dir| rootfs.path(dir));
        for (dir, name) in writable.iter().zip(WRITABLE) {
            let mode = if name.starts_with("/judge") { 0o755 } else { 0o1777 };
            fs::create_dir_all(dir)?;
            fs::set_permissions(dir, fs::Permissions::from_mode(mode))?;
            chown(dir, rootfs.plan.owner, rootfs.plan.owner)?;
        }
        // A separate mount stays writable when the folder around it is made read-only.
        let shared_memory = rootfs.path(SHARED_MEMORY);
        name_step("bind a folder", mount_bind(&shared_memory, &shared_memory))?;
        fs::create_dir_all(rootfs.path("/etc"))?;
        let account = Account::of(rootfs.plan.owner);
        let users = account.user_line(Path::new("/tmp")) + "root:x:0:0::/root:/bin/sh\n";
        let mut accounts = vec![(USERS, users)];
        if account.completed_groups().is_some() {
            accounts.push((GROUPS, account.group_line() + "root:x:0:\n"));
        }
        let names = [("/etc/hosts", HOSTS.to_owned()), ("/etc/hostname", "judge\n".to_owned())];
        for (path, text) in accounts.iter().chain(&names) {
            fs::write(rootfs.path(path), text)?;
            rootfs.own_files += round_up_to_pages(text.len() as u64);
        }
        // These terminals are apart from the machine's. A container may not allow them.
        fs::create_dir(rootfs.path("/dev/pts"))?;
        let (flags, options) =
            (MountFlags::NOSUID | MountFlags::NOEXEC, c"newinstance,ptmxmode=666,max=16");
        if mount("devpts", rootfs.path("/dev/pts"), "devpts", flags, Some(options)).is_ok() {
            symlink("pts/ptmx", rootfs.path("/dev/ptmx"))?;
        }
        for path in DEVICES.iter().chain(&["/proc"]).map(Path::new).filter(|path| path.exists()) {
            bind_read_only(path, &rootfs.path(path))?;
        }
        for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
            symlink(format!("/proc/self/fd{target}"), rootfs.path("/dev").join(name))?;
        }

        let mut watched = vec![root.to_owned(), rootfs.path("/judge")];
        watched.extend([WORK, "/tmp", SHARED_MEMORY].map(|dir| rootfs.path(dir)));
        let is_own = |path: &Path| accounts.iter().any(|(own, _)| path == Path::new(own));
        for rule in path_rules.iter().filter(|rule| !is_own(&rule.sandbox_path)) {
            let target = rootfs.path(&rule.sandbox_path);
            // A path that is exposed under /tmp needs parent folders there, and may be a link. A
            // program may own those, so they are watched too.
            let is_changeable = |path: &&Path| {
                path.starts_with(rootfs.path("/tmp"))
                    || path.starts_with(rootfs.path("/judge"))
                    || path.starts_with(&shared_memory)
                    || path.parent() == Some(root) && *path == target
            };
            // What is mounted there is read-only, and its times are the machine's business.
            let is_mounted = !rule.sandbox_path.is_symlink() || rule.real_path.is_dir();
            let own = target.ancestors().skip(usize::from(is_mounted));
            watched.extend(own.filter(is_changeable).map(Path::to_owned));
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
        // This is left out if something is exposed there.
        if !rootfs.path(OTHER_TEMP).exists() && covers.contains(&rootfs.path("/var")) {
            symlink("/tmp", rootfs.path(OTHER_TEMP))?;
        }
        for dir in EMPTY.map(|dir| rootfs.path(dir)) {
            if covers.iter().any(|top| dir.parent() == Some(top)) {
                fs::create_dir_all(dir)?;
            }
        }
        for dir in &covers {
            make_read_only(dir, false)?;
        }

        if landlock > 0 {
            // Landlock keeps the program from moving the folders in here.
            let parent = rootfs.path("/judge");
            chown(&parent, rootfs.plan.owner, rootfs.plan.owner)?;
            let devices = rootfs.path("/dev");
            rootfs.ruleset = Some(ruleset(
                landlock,
                [root],
                writable.iter().chain([&devices]).map(PathBuf::as_path).chain(queues),
                &[],
                &parent,
            )?);
        }
        watched.sort();
        watched.dedup();
        let from_root = |path: &PathBuf| Some(Path::new(".").join(path.strip_prefix(root).ok()?));
        rootfs.watched = watched.iter().filter_map(from_root).collect();
        rootfs.initial_state = rootfs.state()?;
        rootfs.initially_used = rootfs.used()?;
        Ok(rootfs)
    }

    /// Returns the launcher's path to what the program sees at `sandbox_path`.
    pub fn path(&self, sandbox_path: impl AsRef<Path>) -> PathBuf {
        self.root.join(sandbox_path.as_ref().strip_prefix("/").unwrap_or(sandbox_path.as_ref()))
    }

    pub fn resize(&mut self, disk: u64) -> io::Result<()> {
        if self.disk != disk {
            // The size is one page over the limit, so that a full file system means that the limit
            // was exceeded.
            let size = round_up_to_pages(disk) + self.own_files + 1;
            name_step("resize a tmpfs", mount_remount(&self.root, FLAGS, format!("size={size}")))?;
            self.disk = disk;
        }
        Ok(())
    }

    /// Shows a program's folder read-only. Without one, that folder is empty and can be written.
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

    /// Removes the run's copy of the program. Returns whether the file system is then as it was
    /// before any program ran.
    pub fn restore(&self) -> io::Result<bool> {
        // This comes first, since it shows that the path below has not been turned into a link.
        if self.state()? != self.initial_state {
            return Ok(false);
        }
        if self.program.is_some() {
            return Ok(self.used()? == self.initially_used);
        }
        let copy = self.path(PROGRAM);
        if !copy.symlink_metadata()?.is_dir() {
            return Ok(false);
        }
        fs::set_permissions(&copy, fs::Permissions::from_mode(0o755))?;
        folder::empty(&copy)?;
        let now = std::time::SystemTime::now();
        File::open(&copy)?.set_times(fs::FileTimes::new().set_accessed(now).set_modified(now))?;
        Ok(self.used()? == self.initially_used)
    }

    /// Returns the inodes and the blocks in use, which show any file that is left behind.
    fn used(&self) -> io::Result<[i64; 2]> {
        let found = rustix::fs::fstatvfs(&self.top)?;
        Ok([found.f_files - found.f_ffree, found.f_blocks - found.f_bfree].map(|used| used as i64))
    }

    /// Returns numbers that change if a program changes, moves or replaces a watched folder.
    fn state(&self) -> io::Result<Vec<i64>> {
        let mut state = Vec::with_capacity(8 * self.watched.len());
        for path in &self.watched {
            let found = rustix::fs::statat(&self.top, path, AtFlags::SYMLINK_NOFOLLOW)?;
            state.extend([
                found.st_ino as i64,
                found.st_mode.into(),
                found.st_atime,
                found.st_atime_nsec as i64,
                found.st_mtime,
                found.st_mtime_nsec as i64,
                found.st_ctime,
                found.st_ctime_nsec as i64,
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
