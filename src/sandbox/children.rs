//! Waits for child processes, adds up what they used, and kills those that are left.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::os;
use crate::model::End;

/// Does the reaper's whole job: it waits for the launcher, and then kills whatever is left running.
pub fn run_reaper(launcher: Pid) -> io::Result<()> {
    let mut children = Children::new()?;
    children.begin(launcher);
    while children.reap() && children.end.is_none() {
        children.wait(None);
    }
    children.kill_all();
    Ok(())
}

/// The children of this process. It is a subreaper, so they include every orphan below it.
pub struct Children {
    /// This socket becomes readable after a SIGCHLD.
    signal_reader: UnixStream,
    first: Option<Pid>,
    /// How the first process ended, once it has.
    pub end: Option<End>,
    /// The CPU time of the children reaped so far, including the children that they reaped.
    pub cpu: Duration,
    /// Whether the last look found no child, and none has been started since.
    are_gone: bool,
    /// The peak resident size, in bytes, of the largest reaped child.
    memory: u64,
}

impl Children {
    pub fn new() -> io::Result<Self> {
        let (signal_reader, signal_writer) = UnixStream::pair()?;
        signal_reader.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, signal_writer)?;
        Ok(Self {
            signal_reader,
            first: None,
            end: None,
            cpu: Duration::ZERO,
            are_gone: false,
            memory: 0,
        })
    }

    /// Resets the totals for a new run, whose first process is `first`.
    pub fn begin(&mut self, first: Pid) {
        (self.first, self.end, self.cpu, self.memory) = (Some(first), None, Duration::ZERO, 0);
        self.are_gone = false;
    }

    /// Reaps the children that have ended, and returns whether any are left.
    pub fn reap(&mut self) -> bool {
        let _ = self.signal_reader.read(&mut [0; 256]);
        loop {
            let mut status = 0;
            // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, libc::WNOHANG | os::WAIT_ALL, &mut usage), usage)
            };
            if pid <= 0 {
                self.are_gone = pid != 0;
                return pid == 0;
            }
            // A program that asked to be traced reports its stops to this process. It is left
            // stopped.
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

    /// Returns the peak memory of the largest child. The kernel starts a child's count from the
    /// size of this process, so a peak that may be only that size is capped at `limit`.
    pub fn peak_within(&self, limit: u64) -> u64 {
        // SAFETY: all zeros is a valid `rusage`, and the pointer outlives the call.
        let own = || unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage.ru_maxrss as u64 * os::MAXRSS_UNIT
        };
        if self.memory > limit && self.memory <= own() { limit } else { self.memory }
    }

    /// Kills and reaps every descendant. Their CPU time would be lost if they were left to die with
    /// their namespace.
    pub fn kill_all(&mut self) {
        if !os::LISTS_DESCENDANTS
            && let Some(first) = self.first
        {
            let _ = kill_process_group(first, Signal::KILL);
        }
        while !self.are_gone && self.reap() {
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
        let _ = poll(&mut [PollFd::new(&self.signal_reader, PollFlags::IN)], timeout);
    }
}

/// Returns the process group of `pid`. The result is also `None` if the group's leader is outside
/// this pid namespace, which is true of the launcher's own group. The kernel returns 0 in that
/// case, and `rustix` assumes that this cannot happen, so `libc` is used.
fn group_of(pid: Pid) -> Option<Pid> {
    // SAFETY: the call takes no pointers.
    Pid::from_raw(unsafe { libc::getpgid(pid.as_raw_nonzero().get()) }.max(0))
}

impl AsFd for Children {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.signal_reader.as_fd()
    }
}
