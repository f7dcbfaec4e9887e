//! Isolates programs, either with namespaces or with Landlock. Each kind has steps before, during
//! and after a run.

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, Resource};

use super::filter::Filter;
use super::rootfs::{self, RootFs, RootFsPlan};
use super::ruleset::{self, DEVICES};
use super::spawn::{Confinement, spawn};
use super::{identity, name_step, seccomp_notify, syscall_result};
use crate::model::{Isolation, Limits};
use crate::sandbox::folder::{NOBODY, make_dir, make_run_dirs};
use crate::sandbox::process::{Exec, rlimit};
use crate::sandbox::run_dirs::RunDirs;
use crate::sandbox::system::path_rules;
use crate::sandbox::wire::{self, RunRequest, Setup};

pub struct Isolator {
    setup: Setup,
    /// The Landlock version in use, or 0 if Landlock is not used.
    landlock: i32,
    /// Whether programs can be run as the user `nobody`.
    can_become_nobody: bool,
    /// The stack that a new process uses until it calls `exec`.
    stack: Vec<u128>,
    tier: Tier,
}

enum Tier {
    Namespaces { rootfs: Option<RootFs> },
    Landlock(Box<LandlockState>),
}

/// The state of Landlock isolation, under which programs share the machine's namespaces.
struct LandlockState {
    filter: Filter,
    /// The paths that the last run exposed, and the paths that Landlock must allow for them.
    allowed_paths: Option<(Vec<PathBuf>, Vec<PathBuf>)>,
    ruleset: Option<OwnedFd>,
    listener: Option<OwnedFd>,
}

impl Isolator {
    /// Sets up the isolation, and adds to `notes` what this kernel cannot enforce.
    pub fn new(setup: &Setup, notes: &mut Vec<String>) -> io::Result<Self> {
        let landlock = ruleset::version().min(setup.landlock_abi.unwrap_or(i32::MAX));
        // Landlock version 1 refuses every move between folders. Namespaces are safe without
        // Landlock, so that version is not used with them.
        let landlock =
            if landlock == 1 && setup.isolation == Isolation::Namespaces { 0 } else { landlock };
        let can_become_nobody = identity::can_become_nobody();
        identity::forbid_new_privileges()?;
        let tier = if setup.isolation == Isolation::Namespaces {
            name_step(
                "make mounts private",
                mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC),
            )?;
            let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
            name_step("mount /proc", mount("proc", "/proc", "proc", flags, None))?;
            name_step("set the host name", rustix::system::sethostname(b"judge"))?;
            make_dir(&setup.dir.join("root"), 0o755)?;
            // The filter is installed once and every program inherits it, because compiling a
            // filter takes longer than a small run.
            name_step("install a seccomp filter", Filter::for_namespaces()?.install(false))?;
            if landlock < 1 {
                let note = "this kernel has no Landlock of version 2 or later, \
                            so namespaces and seccomp stand alone";
                notes.push(note.into());
            }
            Tier::Namespaces { rootfs: None }
        } else {
            if landlock < 1 {
                return Err(io::Error::other(
                    "this kernel has no Landlock \
                     (it needs Linux 5.13, with landlock among its security modules)",
                ));
            }
            if landlock < 6 {
                notes.push(format!(
                    "Landlock version {landlock} does not cover {}, so seccomp does",
                    if landlock < 3 { "signals or truncation" } else { "signals" }
                ));
            }
            Tier::Landlock(Box::new(LandlockState {
                filter: Filter::for_landlock(landlock)?,
                allowed_paths: None,
                ruleset: None,
                listener: None,
            }))
        };
        if landlock == 1 {
            notes.push("Landlock version 1 lets no program move a file between folders".into());
        }
        Ok(Self { setup: setup.clone(), landlock, can_become_nobody, stack: vec![0; 4096], tier })
    }

    pub fn prepare(&mut self, request: &RunRequest) -> io::Result<RunDirs> {
        // If the user `nobody` could not read the toolchain, the program runs as root without
        // capabilities.
        let mut owner = (self.can_become_nobody && !request.private).then_some(NOBODY);
        match &mut self.tier {
            Tier::Namespaces { rootfs: slot } => {
                let plan =
                    RootFsPlan { expose: request.expose.clone(), disk: request.limits.disk, owner };
                let rootfs = match slot.take().filter(|rootfs| rootfs.plan == plan) {
                    Some(rootfs) => rootfs,
                    None => RootFs::build(
                        &self.setup.dir.join("root"),
                        plan,
                        &self.setup.hidden,
                        self.landlock,
                    )?,
                };
                let rootfs = slot.insert(rootfs);
                rootfs.bind_program(request.program.as_deref())?;
                let (sandbox_work, sandbox_temp, sandbox_program) =
                    (rootfs::WORK.into(), "/tmp".into(), rootfs::PROGRAM.into());
                Ok(RunDirs {
                    work: rootfs.path(rootfs::WORK),
                    host_dir: None,
                    owner,
                    sandbox_work,
                    sandbox_temp,
                    sandbox_program,
                })
            }
            Tier::Landlock(state) => {
                owner = owner.filter(|_| {
                    request
                        .expose
                        .iter()
                        .chain([&self.setup.dir])
                        .all(|path| is_reachable_by_user_nobody(path))
                });
                let dirs = make_run_dirs(&self.setup.dir, request.program.as_deref(), owner)?;
                state.allowed_paths.take_if(|(exposed, _)| *exposed != request.expose);
                let (_, allowed_paths) = state.allowed_paths.get_or_insert_with(|| {
                    (
                        request.expose.clone(),
                        ruleset::allowed_paths(&path_rules(&request.expose, &self.setup.hidden)),
                    )
                });
                // Landlock keeps the private parts of other processes' /proc folders closed.
                let readable = allowed_paths
                    .iter()
                    .chain(&request.program)
                    .map(PathBuf::as_path)
                    .chain([Path::new("/proc")]);
                let writable = [&dirs.sandbox_work, &dirs.sandbox_temp]
                    .map(Path::new)
                    .into_iter()
                    .chain(DEVICES.map(Path::new));
                state.ruleset = Some(ruleset::ruleset(self.landlock, readable, writable)?);
                Ok(dirs)
            }
        }
    }

    pub fn spawn(&mut self, exec: &mut Exec, dirs: &RunDirs, limits: &Limits) -> io::Result<Pid> {
        let dir = CString::new(dirs.sandbox_work.as_str())?;
        let confinement =
            Confinement { root: None, dir: &dir, user: dirs.owner, ruleset: None, filter: None };
        match &mut self.tier {
            Tier::Namespaces { rootfs } => {
                let rootfs = rootfs.as_ref().ok_or(io::ErrorKind::NotFound)?;
                if counts_processes_by_namespace() {
                    // One extra process is the launcher. The other lets a program go over its
                    // limit, so that the launcher can see that it did.
                    exec.rlimits.push(rlimit(Resource::Nproc, u64::from(limits.processes) + 2));
                }
                let root = CString::new(rootfs.root.as_os_str().as_encoded_bytes())?;
                let ruleset = rootfs.ruleset.as_ref().map(AsFd::as_fd);
                spawn(
                    exec,
                    &Confinement { root: Some(&root), ruleset, ..confinement },
                    &mut self.stack,
                )
            }
            Tier::Landlock(state) => {
                let (ours, theirs) = UnixStream::pair()?;
                let ruleset = Some(state.ruleset.as_ref().ok_or(io::ErrorKind::NotFound)?.as_fd());
                let pid = spawn(
                    exec,
                    &Confinement { ruleset, filter: Some((&state.filter, &theirs)), ..confinement },
                    &mut self.stack,
                )?;
                drop(theirs);
                state.listener =
                    wire::receive_bytes(&ours, &mut [0]).ok().and_then(|mut fds| fds.pop());
                Ok(pid)
            }
        }
    }

    /// Returns the size of the run's System V shared memory, which need not be attached to any
    /// process. Without an IPC namespace, the run's segments cannot be told from the host's.
    pub fn detached_memory(&self) -> u64 {
        match self.tier {
            Tier::Namespaces { .. } => (shm_info().resident * rustix::param::page_size()) as u64,
            Tier::Landlock(_) => 0,
        }
    }

    pub fn seccomp_listener(&self) -> Option<BorrowedFd<'_>> {
        match &self.tier {
            Tier::Namespaces { .. } => None,
            Tier::Landlock(state) => state.listener.as_ref().map(AsFd::as_fd),
        }
    }

    pub fn answer_notification(&self, first: Pid, dirs: &RunDirs) {
        if let Some((listener, run)) = self.seccomp_listener().zip(dirs.host_dir.as_deref()) {
            seccomp_notify::answer_notification(listener, first, run);
        }
    }

    pub fn clean_up(&mut self) -> io::Result<()> {
        match &mut self.tier {
            Tier::Namespaces { rootfs } => {
                rootfs.take_if(|rootfs| !rootfs.is_pristine());
                if has_ipc_objects() {
                    // SAFETY: the call takes no pointers. It destroys the old namespace and all
                    // that is in it.
                    syscall_result(unsafe { libc::unshare(libc::CLONE_NEWIPC) })?;
                }
            }
            Tier::Landlock(state) => (state.ruleset, state.listener) = (None, None),
        }
        Ok(())
    }
}

/// Returns whether the user `nobody` may pass through every folder above `path`.
fn is_reachable_by_user_nobody(path: &Path) -> bool {
    let passable = |dir: &Path| {
        dir.metadata().is_ok_and(|found| {
            let search_bit = if found.gid() == NOBODY { 0o010 } else { 0o001 };
            found.mode() & search_bit != 0
        })
    };
    path.ancestors().skip(1).all(passable)
}

/// Before Linux 5.14, `RLIMIT_NPROC` counts all of a user's processes, on the whole machine.
fn counts_processes_by_namespace() -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(['.', '-']).map(|number| number.parse::<u32>().unwrap_or(0));
    (numbers.next(), numbers.next()) >= (Some(5), Some(14))
}

/// The kernel's `struct shm_info`, which describes the System V shared memory of this IPC
/// namespace. Sizes are in pages.
#[derive(Default)]
#[repr(C)]
struct ShmInfo {
    count: libc::c_int,
    total: usize,
    resident: usize,
    swap: [usize; 3],
}

fn shm_info() -> ShmInfo {
    const SHM_INFO: i32 = 14;
    let mut shm_info = ShmInfo::default();
    // SAFETY: the pointer is to the structure that this call fills.
    unsafe { libc::syscall(libc::SYS_shmctl, 0, SHM_INFO, &raw mut shm_info) };
    shm_info
}

/// Returns whether this IPC namespace holds any System V shared memory, semaphores or queues.
fn has_ipc_objects() -> bool {
    const MSG_INFO: i32 = 12;
    const SEM_INFO: i32 = 19;
    let (mut sem, mut msg) = ([0i32; 32], [0i32; 32]);
    // SAFETY: each buffer is larger than the structure that its call fills.
    unsafe {
        libc::syscall(libc::SYS_semctl, 0, 0, SEM_INFO, sem.as_mut_ptr());
        libc::syscall(libc::SYS_msgctl, 0, MSG_INFO, msg.as_mut_ptr());
    }
    // These fields are `semusz` and `msgpool`. Each counts the objects that exist.
    shm_info().count > 0 || sem[7] > 0 || msg[0] > 0
}
