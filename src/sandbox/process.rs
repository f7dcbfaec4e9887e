//! Sets up a program's process and its resource limits, with calls that every Unix has.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::login::log_in;
use crate::model::{End, GIB, Limits, Usage, show_size};

/// Each thread reserves a whole stack, so threads would fail to start under a huge stack limit.
const LARGEST_STACK: u64 = 2 * GIB;
/// Valgrind gives the first thread no more than this anyway.
const SMALL_STACK: u64 = 16 << 20;

/// Everything that is needed to start a program.
pub struct Exec<'a> {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdio: [BorrowedFd<'a>; 3],
    pub rlimits: Vec<(Resource, Rlimit)>,
    /// Whether the program asks who has logged in.
    pub login: bool,
}

impl Exec<'_> {
    /// Starts the program in `dir`, in a session of its own, with no isolation.
    pub fn spawn(&self, dir: &Path) -> io::Result<Pid> {
        let [stdin, stdout, stderr] = self.stdio.map(|fd| fd.try_clone_to_owned());
        let mut command = Command::new(&self.argv[0]);
        command
            .args(&self.argv[1..])
            .env_clear()
            .envs(self.env.clone())
            .current_dir(dir)
            .stdin(stdin?)
            .stdout(stdout?)
            .stderr(stderr?);
        let (rlimits, login) = (self.rlimits.clone(), self.login);
        // SAFETY: the closure only makes system calls, and the launcher has no other threads.
        unsafe {
            command.pre_exec(move || {
                rustix::process::setsid()?;
                if login {
                    log_in(None);
                }
                Ok(rlimits.iter().try_for_each(|&(resource, limit)| setrlimit(resource, limit))?)
            });
        }
        Ok(Pid::from_child(&command.spawn()?))
    }
}

/// Returns the limits that the kernel enforces. They are only a backstop: verdicts come from the
/// launcher's own measurements.
///
/// Address space is not limited, because such a limit stops Java and Node from starting, and makes
/// running out of memory look like a crash.
pub fn rlimits(limits: &Limits, small_stack: bool) -> Vec<(Resource, Rlimit)> {
    // A program may raise these, since the launcher measures its time and its memory anyway.
    let soft = |resource, wanted: u64| {
        let maximum = hard_limit(resource);
        let current = Some(maximum.map_or(wanted, |most| most.min(wanted)));
        (resource, Rlimit { current, maximum })
    };
    vec![
        soft(Resource::Cpu, limits.cutoff().as_secs() + 2),
        soft(
            Resource::Stack,
            limits.memory.min(if small_stack { SMALL_STACK } else { LARGEST_STACK }),
        ),
        rlimit(Resource::Fsize, limits.disk + 1),
        rlimit(Resource::Nofile, 1024),
    ]
}

/// The launcher's own hard limit. Those that every run needs are asked for only once.
fn hard_limit(resource: Resource) -> Option<u64> {
    static USUAL: LazyLock<[(Resource, Option<u64>); 5]> = LazyLock::new(|| {
        [Resource::Cpu, Resource::Stack, Resource::Fsize, Resource::Nofile, Resource::Nproc]
            .map(|own| (own, getrlimit(own).maximum))
    });
    let known = USUAL.iter().find(|(own, _)| *own == resource);
    known.map_or_else(|| getrlimit(resource).maximum, |(_, most)| *most)
}

/// Returns a limit of `wanted`, or the launcher's own hard limit if that is lower.
pub fn rlimit(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let value = Some(hard_limit(resource).map_or(wanted, |most| most.min(wanted)));
    (resource, Rlimit { current: value, maximum: value })
}

/// Returns a note for each hard limit that the judge inherited and that could make a correct
/// program fail.
pub fn inherited_limit_notes() -> Vec<String> {
    let limits = [
        (Resource::Stack, LARGEST_STACK, "-s", "deep recursion may crash"),
        (Resource::As, u64::MAX, "-v", "Java and Node may not start"),
        (Resource::Data, u64::MAX, "-d", "an allocation within the limit may fail"),
    ];
    let note = |(resource, wanted, flag, effect)| {
        let most = show_size(getrlimit(resource).maximum.filter(|&most| most < wanted)?);
        Some(format!("`ulimit -H {flag}` is {most}, so {effect}; start the judge without it"))
    };
    limits.into_iter().filter_map(note).collect()
}

/// Fails if a run may have been ended by a hard limit that the judge inherited, which is lower than
/// the run's own.
pub fn check_inherited_limits(usage: &Usage, limits: &Limits) -> io::Result<()> {
    if usage.stopped || usage.succeeded() {
        return Ok(());
    }
    let below = |resource, wanted| getrlimit(resource).maximum.filter(|&most| most < wanted);
    // The kernel's count of CPU time is coarser than the one in `usage`.
    let is_out_of_time = |most: u64| usage.cpu.as_secs_f64() >= most as f64 * 0.9;
    let flag = if usage.end == End::Signaled(libc::SIGXFSZ)
        && below(Resource::Fsize, limits.disk).is_some()
    {
        "-f"
    } else if usage.exceeded.is_none()
        && below(Resource::Cpu, limits.cutoff().as_secs() + 1).is_some_and(is_out_of_time)
    {
        "-t"
    } else if usage.exceeded.is_none() && is_short_of_processes(limits) {
        "-u"
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!(
        "`ulimit -H {flag}` leaves programs less than their limits allow; start the judge without it"
    )))
}

/// Returns whether the user's limit on processes leaves no room for the threads of a runtime such
/// as Java's. That limit does not bind root, and a large one is not worth the time to test.
fn is_short_of_processes(limits: &Limits) -> bool {
    const LARGE: u64 = 10_000;
    if rustix::process::geteuid().is_root()
        || getrlimit(Resource::Nproc).maximum.is_none_or(|most| most > LARGE)
    {
        return false;
    }
    let gate = std::sync::RwLock::new(());
    // The scope joins these threads, so the launcher has none when it next starts a program.
    std::thread::scope(|scope| {
        let _closed = gate.write();
        (0..limits.processes.min(32)).any(|_| {
            let thread = std::thread::Builder::new().stack_size(1 << 16);
            thread.spawn_scoped(scope, || drop(gate.read())).is_err()
        })
    })
}

/// Resets the descriptors, signals, limits and umask that came from whoever started the judge, so
/// that no program inherits them.
pub fn reset_inherited_state() {
    let open: Vec<i32> = std::fs::read_dir("/dev/fd")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    // SAFETY: this process has just started, so nothing in it owns a descriptor above 2 or a signal
    // handler that it still needs. An empty signal set is valid.
    unsafe {
        for fd in open.into_iter().filter(|&fd| fd > 2) {
            libc::close(fd);
        }
        for signal in 1..=64 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
    for resource in [Resource::As, Resource::Data, Resource::Nproc] {
        let _ = setrlimit(resource, rlimit(resource, u64::MAX).1);
    }
    // Programs inherit this, since the filter lets nobody set it. A limit of 1, unlike 0, also
    // stops a core dump from being piped to the crash reporter.
    let _ = setrlimit(Resource::Core, rlimit(Resource::Core, 1).1);
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
}
