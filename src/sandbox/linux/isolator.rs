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
use super::leftovers::{self, Leftovers};
use super::namespace_calls::NamespaceCalls;
use super::rootfs::{self, RootFs, RootFsPlan};
use super::ruleset::{self, DEVICES};
use super::run_files::{MACHINE_FOLDERS, RunFiles};
use super::seccomp_notify::Notifications;
use super::spawn::{Confinement, spawn};
use super::{identity, name_step};
use crate::model::{Isolation, Limits, Refusal, SharedFolders, SharedUse};
use crate::sandbox::folder::{NOBODY, make_dir, make_owned, make_run_dirs};
use crate::sandbox::process::{Exec, rlimit};
use crate::sandbox::run_dirs::{RunDirs, WORK};
use crate::sandbox::system::path_rules;
use crate::sandbox::wire::{self, RunRequest, Setup};

pub struct Isolator {
    setup: Setup,
    /// The Landlock version in use, or 0 if Landlock is not used.
    landlock: i32,
    /// Whether programs can be run as the user `nobody`.
    can_become_nobody: bool,
    counts_processes_by_namespace: bool,
    leads_session: bool,
    /// The stack that a new process uses until it calls `exec`.
    stack: Vec<u128>,
    tier: Tier,
}

enum Tier {
    Namespaces { rootfs: Option<Box<RootFs>>, leftovers: Leftovers, calls: NamespaceCalls },
    Landlock(Box<LandlockState>),
}

/// The state of Landlock isolation, under which programs share the machine's namespaces.
struct LandlockState {
    /// One filter for each kind of [`SharedFolders`] but the last, in its order.
    filters: [Filter; 3],
    shared: SharedFolders,
    /// The paths that the last run exposed, and the paths that Landlock must allow for them.
    allowed_paths: Option<(Vec<PathBuf>, Vec<PathBuf>)>,
    ruleset: Option<OwnedFd>,
    listener: Option<OwnedFd>,
    notifications: Option<Notifications>,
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
            let leftovers = Leftovers::new(&setup.dir)?;
            let calls = NamespaceCalls::install(leftovers.queues().is_some())?;
            if landlock < 1 {
                let note = "this kernel has no Landlock of version 2 or later, \
                            so namespaces and seccomp stand alone";
                notes.push(note.into());
            }
            Tier::Namespaces { rootfs: None, leftovers, calls }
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
                filters: [
                    Filter::for_landlock(landlock, SharedFolders::Watched)?,
                    Filter::for_landlock(landlock, SharedFolders::Closed)?,
                    Filter::for_landlock(landlock, SharedFolders::Redirected)?,
                ],
                shared: SharedFolders::default(),
                allowed_paths: None,
                ruleset: None,
                listener: None,
                notifications: None,
            }))
        };
        if landlock == 1 {
            notes.push("Landlock version 1 lets no program move a file between folders".into());
        }
        Ok(Self {
            setup: setup.clone(),
            landlock,
            can_become_nobody,
            leads_session: setup.isolation == Isolation::Namespaces && lead_session(),
            counts_processes_by_namespace: counts_processes_by_namespace(),
            stack: vec![0; 4096],
            tier,
        })
    }

    pub fn prepare(&mut self, request: &RunRequest, shared: SharedFolders) -> io::Result<RunDirs> {
        // If the user `nobody` could not read the toolchain, the program runs as root without
        // capabilities.
        let mut owner = (self.can_become_nobody && !request.private).then_some(NOBODY);
        match &mut self.tier {
            Tier::Namespaces { rootfs: slot, leftovers, .. } => {
                let plan = RootFsPlan { expose: request.expose.clone(), owner };
                let rootfs = match slot.take().filter(|rootfs| rootfs.plan == plan) {
                    Some(rootfs) => rootfs,
                    None => {
                        let root = self.setup.dir.join("root");
                        let (hidden, queues) = (&self.setup.hidden, leftovers.queues());
                        Box::new(RootFs::build(&root, plan, hidden, queues, self.landlock)?)
                    }
                };
                let rootfs = slot.insert(rootfs);
                rootfs.resize(request.limits.disk)?;
                rootfs.bind_program(request.shared_program())?;
                let (sandbox_work, sandbox_temp, sandbox_program) =
                    (WORK.into(), "/tmp".into(), rootfs::PROGRAM.into());
                Ok(RunDirs {
                    work: rootfs.path(WORK),
                    temp: rootfs.path("/tmp"),
                    program_copy: rootfs.path(rootfs::PROGRAM),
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
                let dirs = make_run_dirs(&self.setup.dir, request, owner)?;
                let run = self.setup.dir.join("run");
                if owner.is_some() {
                    std::os::unix::fs::chown(&run, owner, owner)?;
                }
                let forces_restart = shared == SharedFolders::Probed;
                let shared = if forces_restart { SharedFolders::Redirected } else { shared };
                state.shared = shared;
                let redirect = shared == SharedFolders::Redirected;
                let shared_memory = run.join("shm");
                if redirect {
                    make_owned(&shared_memory, owner)?;
                }
                state.allowed_paths.take_if(|(exposed, _)| *exposed != request.expose);
                let (_, allowed_paths) = state.allowed_paths.get_or_insert_with(|| {
                    (
                        request.expose.clone(),
                        ruleset::allowed_paths(&path_rules(&request.expose, &self.setup.hidden)),
                    )
                });
                // Landlock keeps the private parts of other processes' /proc folders closed.
                // Without the file of hosts, a program could not even look up `localhost`.
                let readable = allowed_paths
                    .iter()
                    .map(PathBuf::as_path)
                    .chain(request.shared_program())
                    .chain(["/proc", "/etc/hosts", "/etc/hostname"].map(Path::new));
                let writable = [&dirs.sandbox_work, &dirs.sandbox_temp]
                    .map(Path::new)
                    .into_iter()
                    .chain([&dirs.program_copy, &shared_memory].map(PathBuf::as_path))
                    .chain(DEVICES.map(Path::new));
                state.ruleset = Some(ruleset::ruleset(
                    self.landlock,
                    readable,
                    writable,
                    &request.listable,
                    &run,
                )?);
                let mut real_paths: Vec<_> = request.expose.iter().chain([&run]).cloned().collect();
                let (mut home, mut unlistable) = (None, Vec::new());
                if redirect {
                    let is_allowed = |folder| allowed_paths.iter().any(|path| path == folder);
                    unlistable.extend(MACHINE_FOLDERS.map(Path::new));
                    unlistable.retain(|&folder| !is_allowed(folder));
                    home =
                        identity::listed_home(owner.unwrap_or(rustix::process::geteuid().as_raw()));
                    let shown =
                        allowed_paths.iter().chain(&request.listable).chain(&request.program);
                    let is_in_home =
                        |path: &&PathBuf| home.iter().any(|home| path.starts_with(home));
                    real_paths.extend(shown.filter(is_in_home).cloned());
                    home.take_if(|home| allowed_paths.iter().any(|path| home.starts_with(path)));
                }
                let renames_user = request.provisions.renamed_user;
                let files = RunFiles { run, owner, real_paths, home, unlistable, renames_user };
                let mut notifications = Notifications::new(
                    files,
                    request.program.as_deref(),
                    redirect,
                    request.limits.disk,
                );
                notifications.interruptions.forces_restart = forces_restart;
                notifications.has_signal_scope = self.landlock >= 6;
                state.notifications = Some(notifications);
                Ok(dirs)
            }
        }
    }

    pub fn spawn(&mut self, exec: &mut Exec, dirs: &RunDirs, limits: &Limits) -> io::Result<Pid> {
        let dir = CString::new(dirs.sandbox_work.as_str())?;
        let confinement = Confinement {
            root: None,
            dir: &dir,
            user: dirs.owner,
            ruleset: None,
            filter: None,
            own_session: true,
        };
        match &mut self.tier {
            Tier::Namespaces { rootfs, .. } => {
                let rootfs = rootfs.as_ref().ok_or(io::ErrorKind::NotFound)?;
                if self.counts_processes_by_namespace {
                    // One extra process is the launcher. The other lets a program go over its
                    // limit, so that the launcher can see that it did.
                    exec.rlimits.push(rlimit(Resource::Nproc, u64::from(limits.processes) + 2));
                }
                let root = CString::new(rootfs.root.as_os_str().as_encoded_bytes())?;
                let ruleset = rootfs.ruleset.as_ref().map(AsFd::as_fd);
                let own_session = !self.leads_session;
                spawn(
                    exec,
                    &Confinement { root: Some(&root), ruleset, own_session, ..confinement },
                    &mut self.stack,
                )
            }
            Tier::Landlock(state) => {
                let (ours, theirs) = UnixStream::pair()?;
                let ruleset = Some(state.ruleset.as_ref().ok_or(io::ErrorKind::NotFound)?.as_fd());
                let filter = &state.filters[state.shared as usize];
                let pid = spawn(
                    exec,
                    &Confinement { ruleset, filter: Some((filter, &theirs)), ..confinement },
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
    /// process.
    pub fn detached_memory(&self) -> u64 {
        self.notifications().map_or_else(leftovers::shared_memory, |run| run.ipc.shared_memory())
    }

    fn notifications(&self) -> Option<&Notifications> {
        match &self.tier {
            Tier::Namespaces { .. } => None,
            Tier::Landlock(state) => state.notifications.as_ref(),
        }
    }

    pub fn may_restart(&self) -> bool {
        self.notifications().is_some()
    }

    pub fn must_restart(&self) -> bool {
        self.notifications().is_some_and(|run| run.files.must_restart)
    }

    pub fn shared_use(&self) -> SharedUse {
        self.notifications().map_or(SharedUse::NotAsked, Notifications::shared_use)
    }

    pub fn refused(&self) -> Option<Refusal> {
        self.notifications()?.refused()
    }

    pub fn seccomp_listener(&self) -> Option<BorrowedFd<'_>> {
        match &self.tier {
            Tier::Namespaces { calls, .. } => calls.listener(),
            Tier::Landlock(state) => state.listener.as_ref().map(AsFd::as_fd),
        }
    }

    pub fn answer_notification(&mut self, first: Pid) {
        match &mut self.tier {
            Tier::Namespaces { calls, .. } => calls.answer_next(),
            Tier::Landlock(state) => {
                if let Some((listener, run)) =
                    state.listener.as_ref().zip(state.notifications.as_mut())
                {
                    run.answer_next(listener.as_fd(), first);
                }
            }
        }
    }

    pub fn resume_calls(&mut self) {
        if let Tier::Landlock(state) = &mut self.tier
            && let Some((listener, run)) = state.listener.as_ref().zip(state.notifications.as_mut())
        {
            run.resume_calls(listener.as_fd());
        }
    }

    pub fn clean_up(&mut self) -> io::Result<()> {
        match &mut self.tier {
            Tier::Namespaces { rootfs, leftovers, calls } => {
                calls.forget_run();
                let has_new_queues = leftovers.remove()?;
                rootfs.take_if(|rootfs| has_new_queues || !rootfs.restore().unwrap_or(false));
            }
            Tier::Landlock(state) => {
                (state.ruleset, state.listener) = (None, None);
                if let Some(run) = state.notifications.take().filter(|run| run.files.has_listed_top)
                {
                    run.files.files.remove_top_folder()?;
                }
            }
        }
        Ok(())
    }
}

/// Makes the launcher the leader of a session that has no terminal, and returns whether it is one.
/// The kernel ignores `SIGTSTP` in a process group unless a member's parent is elsewhere in the same
/// session, and the launcher can then be that parent. Nor does each run then pay for a new session.
fn lead_session() -> bool {
    // SAFETY: the calls take no pointers.
    unsafe { libc::getsid(0) == libc::getpid() || libc::setsid() != -1 }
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
