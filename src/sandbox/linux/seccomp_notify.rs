//! Answers seccomp notifications: the system calls that the `landlock` filter leaves to the
//! launcher.
#![allow(non_upper_case_globals, reason = "system calls keep the names that `libc` gives them")]

use std::io;
use std::os::fd::BorrowedFd;
use std::path::Path;

use libc::*;
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::caller::{Answer, Caller, error, status_field};
use super::file_calls::FileCalls;
use super::filter::SIGNAL_CALLS;
use super::interruptions::Interruptions;
use super::ipc_calls::IpcCalls;
use super::priorities::Priorities;
use super::run_files::RunFiles;
use crate::model::{Refusal, SharedUse};

/// What the launcher has done for one run.
pub struct Notifications {
    pub files: FileCalls,
    pub ipc: IpcCalls,
    priorities: Priorities,
    /// The bytes that `fallocate` may still reserve.
    reservable: u64,
    has_bound_socket: bool,
    has_used_socket: bool,
    /// Whether it has made a call on its processes or their IPC objects that every run has watched.
    has_managed_processes: bool,
    /// What came of asking for the network interfaces.
    interfaces: Option<Refusal>,
    pub interruptions: Interruptions,
    /// Whether Landlock keeps signals inside the run.
    pub has_signal_scope: bool,
}

impl Notifications {
    pub fn new(files: RunFiles, program: Option<&Path>, redirects: bool, disk: u64) -> Self {
        let own_folders = program.into_iter().chain([files.run.as_path()]).map(Path::to_owned);
        Self {
            interruptions: Interruptions::new(own_folders.collect()),
            interfaces: None,
            has_signal_scope: false,
            priorities: Priorities::default(),
            ipc: IpcCalls::new(files.owner),
            files: FileCalls {
                files,
                redirects,
                must_restart: false,
                refused: None,
                is_needed: false,
                has_listed_top: false,
                has_changed_metadata: false,
                fifo_opens: Default::default(),
            },
            reservable: disk,
            has_bound_socket: false,
            has_used_socket: false,
            has_managed_processes: false,
        }
    }

    pub fn refused(&self) -> Option<Refusal> {
        let refusal = self.has_used_socket.then_some(Refusal::Sockets).or(self.files.refused);
        let is_interrupted = self.interruptions.may_have_lost_call();
        refusal.or(is_interrupted.then_some(Refusal::Interrupted)).or(self.interfaces)
    }

    /// Says whether a run without redirection may have failed because of the sandbox. Some calls are
    /// watched even there, so a signal may have interrupted one.
    pub fn shared_use(&self) -> SharedUse {
        // Many programs that manage processes have such a handler, so for them it is not enough.
        let is_exposed = self.files.has_changed_metadata && self.interruptions.has_handler()
            || self.has_managed_processes && self.interruptions.has_lost_call();
        if self.files.is_needed || is_exposed {
            SharedUse::Seen
        } else if self.interruptions.may_have_lost_call() {
            SharedUse::Unsure
        } else {
            SharedUse::NotSeen
        }
    }

    /// Answers one notification from the run whose first process is `first`.
    pub fn answer_next(&mut self, listener: BorrowedFd, first: Pid) {
        if let Some(caller) = Caller::receive(listener) {
            self.interruptions.note_call(&caller);
            caller.reply(self.answer(&caller, first));
        }
    }

    /// Answers the kept calls that need wait no longer.
    pub fn resume_calls(&mut self, listener: BorrowedFd) {
        let FileCalls { files, fifo_opens, .. } = &mut self.files;
        // Opening one end may release a call that came before it.
        for _ in 0..2 {
            fifo_opens.get_mut().retain_mut(|open| open.resume(listener, files));
        }
    }

    fn answer(&mut self, caller: &Caller, first: Pid) -> io::Result<Answer> {
        let args = caller.args;
        self.has_managed_processes |=
            matches!(caller.call, SYS_setsid | SYS_setpgid) || SIGNAL_CALLS.contains(&caller.call);
        if self.files.redirects && is_lost_stop_signal(caller, first) {
            (self.files.refused, self.files.is_needed) = (Some(Refusal::StopSignal), true);
            if stop_other_process(caller, first).is_some() {
                return Ok(Answer::Value(0));
            }
        }
        match caller.call {
            // Landlock guards signals itself, and this one was only reported to be looked at.
            call if SIGNAL_CALLS.contains(&call) && self.has_signal_scope => Ok(Answer::Continue),
            call if SIGNAL_CALLS.contains(&call) => match targets_own_run(args[0] as i32, first) {
                true => Ok(Answer::Continue),
                // A parent that signals a child which has already gone expects this error.
                false => error(ESRCH),
            },
            // The first process leads its group already, but the kernel refuses a session's leader.
            SYS_setpgid if asks_for_own_group(caller, first) => Ok(Answer::Value(0)),
            // These wait while the launcher kills a run, so no process can slip into a new group.
            SYS_setsid | SYS_setpgid => Ok(Answer::Continue),
            // Without a bound, this could fill the whole disk between two checks of the folder.
            SYS_fallocate => match self.reservable.checked_sub(args[3]) {
                Some(rest) if !caller.is_32_bit => {
                    self.reservable = rest;
                    Ok(Answer::Continue)
                }
                _ => error(EOPNOTSUPP),
            },
            SYS_socket
                if [args[0], args[2]].map(|arg| arg as i32) == [AF_NETLINK, NETLINK_ROUTE] =>
            {
                self.interfaces = Some(Refusal::MachineFacts);
                error(EAFNOSUPPORT)
            }
            SYS_socket => {
                // Looking up a name asks for the interfaces, does without, and opens another socket.
                self.interfaces = self.interfaces.and(Some(Refusal::Survived));
                dead_socket(args[0] as i32, args[1] as i32)
            }
            SYS_rt_sigaction => {
                self.interruptions.note_handler(caller);
                Ok(Answer::Continue)
            }
            SYS_socketpair => socket_pair(caller),
            SYS_bind | SYS_listen => {
                if caller.call == SYS_bind {
                    self.files.mark_bound_socket(caller);
                }
                self.has_bound_socket = true;
                Ok(Answer::Value(0))
            }
            // Runtimes try to reach the machine's services by themselves, and carry on without.
            // Only a run that has bound a socket can be trying to reach itself.
            SYS_getsockname if !self.has_bound_socket => Ok(Answer::Continue),
            SYS_connect | SYS_sendto if !self.has_bound_socket => error(ECONNREFUSED),
            SYS_accept | SYS_accept4 | SYS_connect | SYS_sendto | SYS_getsockname => {
                self.has_used_socket |= self.has_bound_socket;
                error(EPERM)
            }
            _ => {
                let answer = self.priorities.answer(caller).or_else(|| self.ipc.answer(caller));
                self.has_managed_processes |= answer.is_some();
                answer.unwrap_or_else(|| self.files.answer(caller))
            }
        }
    }
}

/// Returns a socket that can never reach anything. Merely opening one is then no failure, which
/// leaves only real use to be refused.
fn dead_socket(family: i32, kind: i32) -> io::Result<Answer> {
    if ![AF_UNIX, AF_INET, AF_INET6].contains(&family) {
        return error(EAFNOSUPPORT);
    }
    let (socket, _) = rustix::net::socketpair(
        AddressFamily::UNIX,
        SocketType::STREAM,
        SocketFlags::CLOEXEC,
        None,
    )?;
    Ok(Answer::Descriptor(socket, kind & SOCK_CLOEXEC != 0))
}

/// A pair of datagram sockets could send to the machine's sockets. A pair of packet sockets keeps
/// messages apart in the same way, and cannot.
fn socket_pair(caller: &Caller) -> io::Result<Answer> {
    let [family, kind, _, address, ..] = caller.args;
    if family as i32 != AF_UNIX {
        return error(EOPNOTSUPP);
    }
    let is_stream = kind as i32 & 0xf == SOCK_STREAM;
    let safe_kind = if is_stream { SocketType::STREAM } else { SocketType::SEQPACKET };
    let flags = SocketFlags::from_bits_retain((kind as i32 & SOCK_NONBLOCK) as u32);
    let (first, second) = rustix::net::socketpair(
        AddressFamily::UNIX,
        safe_kind,
        flags | SocketFlags::CLOEXEC,
        None,
    )?;
    let mut numbers = Vec::new();
    for socket in [first, second] {
        let number = caller.add_descriptor(&socket, kind as i32 & SOCK_CLOEXEC != 0)?;
        numbers.extend((number as i32).to_ne_bytes());
    }
    caller.write(address, &numbers).map(|()| Answer::Value(0))
}

/// Returns whether a signal to a process or a group stays in the run, which is one session.
fn targets_own_run(target: i32, first: Pid) -> bool {
    let first = first.as_raw_nonzero().get();
    // SAFETY: the call takes no pointers.
    let is_in_session = |pid: i32| unsafe { getsid(pid) } == first;
    target == 0 || target == -first || target != -1 && is_in_session(target.saturating_abs())
}

fn asks_for_own_group(caller: &Caller, first: Pid) -> bool {
    let first = first.as_raw_nonzero().get();
    caller.thread as i32 == first
        && caller.args[..2].iter().all(|&id| [0, first].contains(&(id as i32)))
}

/// Returns whether the call sends `SIGTSTP` to a process that it would stop in a terminal. The
/// kernel drops that signal in the group of `first`, which leads its session.
fn is_lost_stop_signal(caller: &Caller, first: Pid) -> bool {
    let (target, signal) = match caller.call {
        SYS_kill => (caller.args[0] as i32, caller.args[1] as i32),
        SYS_tgkill => (caller.args[0] as i32, caller.args[2] as i32),
        _ => return false,
    };
    let is_in_mask = |field| {
        let mask = status_field(target as u32, field);
        let mask = mask.and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        mask.is_some_and(|mask| mask & 1 << (SIGTSTP - 1) != 0)
    };
    // SAFETY: the call takes no pointers.
    let is_in_first_group = || unsafe { getpgid(target) } == first.as_raw_nonzero().get();
    signal == SIGTSTP
        && target > 0
        && is_in_first_group()
        && !["SigCgt", "SigIgn", "SigBlk"].into_iter().any(is_in_mask)
}

/// Sends `SIGSTOP` in place of a lost `SIGTSTP`. A caller that stops itself is left out, because an
/// older kernel would repeat its call once it is continued.
fn stop_other_process(caller: &Caller, first: Pid) -> Option<()> {
    let target = Pid::from_raw(caller.args[0] as i32)?;
    let own = Pid::from_raw(caller.status("Tgid")?.parse().ok()?)?;
    // The process is pinned before its group is checked, so its id cannot pass to one outside the run.
    let pinned = pidfd_open(target, PidfdFlags::empty()).ok()?;
    let is_in_run = rustix::process::getpgid(Some(target)) == Ok(first);
    (target != own && is_in_run).then(|| pidfd_send_signal(pinned, Signal::STOP).ok())?
}
