//! Starting, reaping and ending processes, by calls that every Unix has.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    Pid, Resource, Rlimit, Signal, getrlimit, kill_process, kill_process_group, setrlimit,
};

use super::os;
use crate::model::{End, GIB, Limits, show_size};

/// Threads reserve a whole stack each, so a huge one would make them fail to start.
const LARGEST_STACK: u64 = 2 * GIB;

/// A program, ready to start.
pub struct Exec<'a> {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdio: [BorrowedFd<'a>; 3],
    pub rlimits: Vec<(Resource, Rlimit)>,
}

impl Exec<'_> {
    /// Starts it in `dir`, in a session of its own, with no isolation.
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
        let rlimits = self.rlimits.clone();
        // SAFETY: the closure only makes system calls, and the launcher has no other threads.
        unsafe {
            command.pre_exec(move || {
                rustix::process::setsid()?;
                Ok(rlimits.iter().try_for_each(|&(resource, limit)| setrlimit(resource, limit))?)
            });
        }
        Ok(Pid::from_child(&command.spawn()?))
    }
}

/// The kernel's own limits. They back up the launcher's watch, which is what decides verdicts.
///
/// There is none on address space: that stops Java and Node from starting, and turns running out of
/// memory into a crash.
pub fn rlimits(limits: &Limits) -> Vec<(Resource, Rlimit)> {
    vec![
        rlimit(Resource::Cpu, limits.cutoff().as_secs() + 2),
        rlimit(Resource::Stack, limits.memory.min(LARGEST_STACK)),
        rlimit(Resource::Fsize, limits.disk + 1),
        rlimit(Resource::Nofile, 1024),
        // 1, unlike 0, also stops a dump from being piped to the system's crash reporter.
        rlimit(Resource::Core, 1),
    ]
}

/// `wanted`, or as near as the launcher's own hard limit lets it be.
pub fn rlimit(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let value = Some(getrlimit(resource).maximum.map_or(wanted, |most| most.min(wanted)));
    (resource, Rlimit { current: value, maximum: value })
}

/// A note for each hard limit that the judge was started under, and that could fail a sound program.
pub fn inherited_limits() -> Vec<String> {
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

/// Drops what came down from whoever started the judge, so that no program inherits it.
pub fn forget_inheritance() {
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
    for resource in [Resource::As, Resource::Data] {
        let _ = setrlimit(resource, rlimit(resource, u64::MAX).1);
    }
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
}

/// The keeper's whole job: wait for the launcher, then end whatever it left running.
pub fn outlive(launcher: Pid) -> io::Result<()> {
    let mut children = Children::new()?;
    children.begin(launcher);
    while children.reap() && children.end.is_none() {
        children.wait(None);
    }
    children.end_all();
    Ok(())
}

/// The children of this process, which as a subreaper inherits every orphan below it.
pub struct Children {
    /// Readable after a SIGCHLD.
    bell: UnixStream,
    first: Option<Pid>,
    /// How the first process ended, once it has.
    pub end: Option<End>,
    /// The CPU time of those reaped so far, and of those that they reaped.
    pub cpu: Duration,
    /// The peak resident bytes of the largest of them.
    memory: u64,
}

impl Children {
    pub fn new() -> io::Result<Self> {
        let (bell, ringer) = UnixStream::pair()?;
        bell.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, ringer)?;
        Ok(Self { bell, first: None, end: None, cpu: Duration::ZERO, memory: 0 })
    }

    pub fn begin(&mut self, first: Pid) {
        (self.first, self.end, self.cpu, self.memory) = (Some(first), None, Duration::ZERO, 0);
    }

    /// Reaps those that have ended, and says whether any are left.
    pub fn reap(&mut self) -> bool {
        let _ = self.bell.read(&mut [0; 256]);
        loop {
            let mut status = 0;
            // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, libc::WNOHANG | os::WAIT_ALL, &mut usage), usage)
            };
            if pid <= 0 {
                return pid == 0;
            }
            // A program that asked to be traced reports its stops to us. It stays stopped.
            if libc::WIFSTOPPED(status) {
                continue;
            }
            let time =
                |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.cpu += time(usage.ru_utime) + time(usage.ru_stime);
            self.memory = self.memory.max(usage.ru_maxrss as u64 * os::MAXRSS_UNIT);
            if self.end.is_none() && self.first == Pid::from_raw(pid) {
                let signaled = libc::WIFSIGNALED(status);
                self.end = Some(if signaled {
                    End::Signaled(libc::WTERMSIG(status))
                } else {
                    End::Exited(libc::WEXITSTATUS(status))
                });
            }
        }
    }

    /// The peak of the largest. The kernel starts that count from this process's own size, which
    /// must not take a program past `limit`.
    pub fn peak_within(&self, limit: u64) -> u64 {
        // SAFETY: all zeros is a valid `rusage`, and the pointer outlives the call.
        let own = || unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage.ru_maxrss as u64 * os::MAXRSS_UNIT
        };
        if self.memory > limit && self.memory <= own() { limit } else { self.memory }
    }

    /// Kills and reaps every descendant. Their time would be lost if a namespace's end did it.
    pub fn end_all(&mut self) {
        if !os::LISTS_DESCENDANTS
            && let Some(first) = self.first
        {
            let _ = kill_process_group(first, Signal::KILL);
        }
        while self.reap() {
            let own_group = group_of(rustix::process::getpid());
            for pid in os::descendants() {
                // A signal to a group also reaches the children that it is forking right now.
                if let Some(group) =
                    group_of(pid).filter(|&group| Some(group) != own_group && !group.is_init())
                {
                    let _ = kill_process_group(group, Signal::KILL);
                }
                let _ = kill_process(pid, Signal::KILL);
            }
            self.wait(Some(&Timespec { tv_sec: 0, tv_nsec: 2_000_000 }));
        }
    }

    fn wait(&self, timeout: Option<&Timespec>) {
        let _ = poll(&mut [PollFd::new(&self.bell, PollFlags::IN)], timeout);
    }
}

/// `None` also for a group that is led from outside this pid namespace, as the launcher's own is.
/// The kernel gives 0 for that, which `rustix` takes to be impossible.
fn group_of(pid: Pid) -> Option<Pid> {
    // SAFETY: no pointers.
    Pid::from_raw(unsafe { libc::getpgid(pid.as_raw_nonzero().get()) }.max(0))
}

impl AsFd for Children {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}

/// One look at a running process tree.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub tasks: u32,
    /// Whether any thread was running, or ready to.
    pub runnable: bool,
}
