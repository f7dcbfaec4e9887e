//! The two kinds of isolation, each as the steps before, during and after a run.

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, Resource};

use super::filter::Filter;
use super::ruleset::{self, DEVICES};
use super::spawn::{Confinement, spawn};
use super::view::{self, Plan, View};
use super::{check, identity, questions, step};
use crate::model::{Isolation, Limits};
use crate::sandbox::folder::{NOBODY, make_dir};
use crate::sandbox::process::{Exec, rlimit};
use crate::sandbox::room::Places;
use crate::sandbox::system::layers;
use crate::sandbox::wire::{self, Request, Setup};

pub struct Cell {
    setup: Setup,
    /// The Landlock version in use, or 0.
    landlock: i32,
    has_nobody: bool,
    stack: Vec<u128>,
    tier: Tier,
}

enum Tier {
    Namespaces { view: Option<View> },
    Landlock(Box<Shared>),
}

/// For programs that share the machine's namespaces.
struct Shared {
    filter: Filter,
    /// What was last exposed, and the paths that Landlock must allow for it.
    grants: Option<(Vec<PathBuf>, Vec<PathBuf>)>,
    ruleset: Option<OwnedFd>,
    listener: Option<OwnedFd>,
}

impl Cell {
    /// Adds to `notes` what this kernel cannot enforce.
    pub fn new(setup: &Setup, notes: &mut Vec<String>) -> io::Result<Self> {
        let landlock = ruleset::version().min(setup.landlock_abi.unwrap_or(i32::MAX));
        // Version 1 refuses every move between folders, and namespaces hold without it.
        let landlock =
            if landlock == 1 && setup.isolation == Isolation::Namespaces { 0 } else { landlock };
        let has_nobody = identity::can_become_nobody();
        identity::renounce_gains()?;
        let tier = if setup.isolation == Isolation::Namespaces {
            step(
                "make mounts private",
                mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC),
            )?;
            step(
                "mount /proc",
                mount(
                    "proc",
                    "/proc",
                    "proc",
                    MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC,
                    None,
                ),
            )?;
            step("set the host name", rustix::system::sethostname(b"judge"))?;
            make_dir(&setup.dir.join("root"), 0o755)?;
            // Installed once and inherited: compiling a filter takes longer than a small run.
            step("install a seccomp filter", Filter::for_namespaces()?.install(false))?;
            if landlock < 1 {
                notes.push(
                    "this kernel has no Landlock of version 2 or later, so namespaces and seccomp stand alone".into(),
                );
            }
            Tier::Namespaces { view: None }
        } else {
            if landlock < 1 {
                return Err(io::Error::other(
                    "this kernel has no Landlock (it needs Linux 5.13, with landlock among its security modules)",
                ));
            }
            if landlock < 6 {
                notes.push(format!(
                    "Landlock version {landlock} does not cover {}, so seccomp does",
                    if landlock < 3 { "signals or truncation" } else { "signals" }
                ));
            }
            Tier::Landlock(Box::new(Shared {
                filter: Filter::for_landlock(landlock)?,
                grants: None,
                ruleset: None,
                listener: None,
            }))
        };
        if landlock == 1 {
            notes.push("Landlock version 1 lets no program move a file between folders".into());
        }
        Ok(Self { setup: setup.clone(), landlock, has_nobody, stack: vec![0; 4096], tier })
    }

    pub fn prepare(&mut self, request: &Request) -> io::Result<Places> {
        // Root stays root, without capabilities, where nobody could not read the toolchain.
        let mut owner = (self.has_nobody && !request.private).then_some(NOBODY);
        match &mut self.tier {
            Tier::Namespaces { view: slot } => {
                let plan =
                    Plan { expose: request.expose.clone(), disk: request.limits.disk, owner };
                let view = match slot.take().filter(|view| view.plan == plan) {
                    Some(view) => view,
                    None => View::build(
                        &self.setup.dir.join("root"),
                        plan,
                        &self.setup.hidden,
                        self.landlock,
                    )?,
                };
                let view = slot.insert(view);
                view.show_program(request.program.as_deref())?;
                let (seen_work, seen_temp, seen_program) =
                    (view::WORK.into(), "/tmp".into(), view::PROGRAM.into());
                Ok(Places {
                    work: view.path(view::WORK),
                    on_host: None,
                    owner,
                    seen_work,
                    seen_temp,
                    seen_program,
                })
            }
            Tier::Landlock(shared) => {
                owner = owner.filter(|_| {
                    request.expose.iter().chain([&self.setup.dir]).all(|path| nobody_reaches(path))
                });
                let places = Places::on_host(&self.setup.dir, request, owner)?;
                shared.grants.take_if(|(exposed, _)| *exposed != request.expose);
                let (_, grants) = shared.grants.get_or_insert_with(|| {
                    (
                        request.expose.clone(),
                        ruleset::grants(&layers(&request.expose, &self.setup.hidden)),
                    )
                });
                // Landlock keeps the private parts of other processes' /proc folders closed.
                let readable = grants
                    .iter()
                    .chain(&request.program)
                    .map(PathBuf::as_path)
                    .chain([Path::new("/proc")]);
                let writable = [&places.seen_work, &places.seen_temp]
                    .map(Path::new)
                    .into_iter()
                    .chain(DEVICES.map(Path::new));
                shared.ruleset = Some(ruleset::ruleset(self.landlock, readable, writable)?);
                Ok(places)
            }
        }
    }

    pub fn spawn(&mut self, exec: &mut Exec, places: &Places, limits: &Limits) -> io::Result<Pid> {
        let dir = CString::new(places.seen_work.as_str())?;
        let confinement =
            Confinement { root: None, dir: &dir, user: places.owner, ruleset: None, filter: None };
        match &mut self.tier {
            Tier::Namespaces { view } => {
                let view = view.as_ref().ok_or(io::ErrorKind::NotFound)?;
                if counts_processes_by_namespace() {
                    // Room for the launcher, and for the one too many that shows the limit was passed.
                    exec.rlimits.push(rlimit(Resource::Nproc, u64::from(limits.processes) + 2));
                }
                let root = CString::new(view.root.as_os_str().as_encoded_bytes())?;
                let ruleset = view.ruleset.as_ref().map(AsFd::as_fd);
                spawn(
                    exec,
                    &Confinement { root: Some(&root), ruleset, ..confinement },
                    &mut self.stack,
                )
            }
            Tier::Landlock(shared) => {
                let (ours, theirs) = UnixStream::pair()?;
                let ruleset = Some(shared.ruleset.as_ref().ok_or(io::ErrorKind::NotFound)?.as_fd());
                let pid = spawn(
                    exec,
                    &Confinement {
                        ruleset,
                        filter: Some((&shared.filter, &theirs)),
                        ..confinement
                    },
                    &mut self.stack,
                )?;
                drop(theirs);
                shared.listener =
                    wire::receive_bytes(&ours, &mut [0]).ok().and_then(|mut fds| fds.pop());
                Ok(pid)
            }
        }
    }

    /// System V segments need not be attached. Only a namespace's own can be told from the host's.
    pub fn detached_memory(&self) -> u64 {
        match self.tier {
            Tier::Namespaces { .. } => (segments().resident * rustix::param::page_size()) as u64,
            Tier::Landlock(_) => 0,
        }
    }

    pub fn questions(&self) -> Option<BorrowedFd<'_>> {
        match &self.tier {
            Tier::Namespaces { .. } => None,
            Tier::Landlock(shared) => shared.listener.as_ref().map(AsFd::as_fd),
        }
    }

    pub fn answer(&self, first: Pid, places: &Places) {
        if let Some((listener, run)) = self.questions().zip(places.on_host.as_deref()) {
            questions::answer(listener, first, run);
        }
    }

    pub fn tidy(&mut self) -> io::Result<()> {
        match &mut self.tier {
            Tier::Namespaces { view } => {
                view.take_if(|view| !view.is_pristine());
                if has_ipc_objects() {
                    // SAFETY: no pointers. The old namespace goes, with all that is in it.
                    check(unsafe { libc::unshare(libc::CLONE_NEWIPC) })?;
                }
            }
            Tier::Landlock(shared) => (shared.ruleset, shared.listener) = (None, None),
        }
        Ok(())
    }
}

/// Whether nobody may pass through every folder above `path`.
fn nobody_reaches(path: &Path) -> bool {
    let passable = |dir: &Path| {
        dir.metadata().is_ok_and(|found| {
            found.mode() & if found.gid() == NOBODY { 0o010 } else { 0o001 } != 0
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

/// `struct shm_info`: the System V shared memory of this IPC namespace. Sizes are in pages.
#[derive(Default)]
#[repr(C)]
struct Segments {
    count: libc::c_int,
    total: usize,
    resident: usize,
    swap: [usize; 3],
}

fn segments() -> Segments {
    const SHM_INFO: i32 = 14;
    let mut segments = Segments::default();
    // SAFETY: the pointer is to the structure that this call fills.
    unsafe { libc::syscall(libc::SYS_shmctl, 0, SHM_INFO, &raw mut segments) };
    segments
}

/// Whether this IPC namespace holds any System V shared memory, semaphores or queues.
fn has_ipc_objects() -> bool {
    const MSG_INFO: i32 = 12;
    const SEM_INFO: i32 = 19;
    let (mut sem, mut msg) = ([0i32; 32], [0i32; 32]);
    // SAFETY: each buffer is larger than the structure that its call fills.
    unsafe {
        libc::syscall(libc::SYS_semctl, 0, 0, SEM_INFO, sem.as_mut_ptr());
        libc::syscall(libc::SYS_msgctl, 0, MSG_INFO, msg.as_mut_ptr());
    }
    // `semusz` and `msgpool`: each a count of the objects that exist.
    segments().count > 0 || sem[7] > 0 || msg[0] > 0
}
