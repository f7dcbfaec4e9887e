//! Starts a program inside its confinement, as cheaply as `vfork` does.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::process::{Gid, Pid, Signal, Uid, WaitOptions};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::filter::{FIRST_EXEC, Filter};
use super::syscall_result;
use crate::sandbox::login::log_in;
use crate::sandbox::process::Exec;
use crate::sandbox::wire;

/// The restrictions that a new process puts on itself before it calls `exec`.
pub struct Confinement<'a> {
    pub root: Option<&'a CStr>,
    pub dir: &'a CStr,
    pub user: Option<u32>,
    /// Without this, the program only gets a process group of its own, in the launcher's session.
    pub own_session: bool,
    pub ruleset: Option<BorrowedFd<'a>>,
    /// A filter for this process alone, and the socket over which it sends the filter's listener to
    /// the launcher.
    pub filter: Option<(&'a Filter, &'a UnixStream)>,
}

/// The data that the launcher shares with the child, which runs in the launcher's memory until its
/// `exec`.
struct ChildContext<'a> {
    exec: &'a Exec<'a>,
    confinement: &'a Confinement<'a>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    error: Option<io::Error>,
}

/// Starts the program. The child runs on `stack` until its `exec`, so that only needs to hold a few
/// calls.
pub fn spawn(exec: &Exec, confinement: &Confinement, stack: &mut [u128]) -> io::Result<Pid> {
    let argv: Vec<_> = exec.argv.iter().cloned().map(CString::new).collect::<Result<_, _>>()?;
    let env = exec.env.iter().map(|(name, value)| CString::new(format!("{name}={value}")));
    let env: Vec<_> = env.collect::<Result<_, _>>()?;
    let pointers = |strings: &[CString]| {
        strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
    };
    let mut context =
        ChildContext { exec, confinement, argv: pointers(&argv), env: pointers(&env), error: None };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned and unused. CLONE_VFORK suspends this, the only thread, until
    // the child has called `exec` or exited, so nothing else touches `context` or the stack
    // meanwhile.
    let pid = syscall_result(unsafe {
        libc::clone(child, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut context).cast())
    })?;
    let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
    match context.error {
        None => Ok(pid),
        Some(error) => {
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            Err(error)
        }
    }
}

extern "C" fn child(context: *mut c_void) -> c_int {
    // SAFETY: `spawn` passed its own `ChildContext`, and is suspended.
    let context = unsafe { &mut *context.cast::<ChildContext>() };
    let confined = confine(context.exec, context.confinement);
    let executed = confined.and_then(|()| {
        // SAFETY: both lists end in a null pointer, and their strings live until `spawn` returns.
        syscall_result(unsafe {
            let (argv, env) = (context.argv.as_ptr(), context.env.as_ptr());
            libc::syscall(libc::SYS_execve, context.argv[0], argv, env, FIRST_EXEC)
        })
    });
    context.error = executed.err();
    127
}

/// Applies the confinement in the child. It may only make system calls: it must not allocate, lock
/// or panic.
fn confine(exec: &Exec, confinement: &Confinement) -> io::Result<()> {
    if confinement.own_session {
        rustix::process::setsid()?;
    } else {
        rustix::process::setpgid(None, None)?;
    }
    rustix::stdio::dup2_stdin(exec.stdio[0])?;
    rustix::stdio::dup2_stdout(exec.stdio[1])?;
    rustix::stdio::dup2_stderr(exec.stdio[2])?;
    // Once the process is confined, `/proc` can only be read.
    if exec.login {
        log_in(confinement.user);
    }
    // `chroot` comes first, because it needs the capabilities that are dropped below. The program
    // cannot leave the new root without them, or without a descriptor that leads outside.
    if let Some(root) = confinement.root {
        rustix::process::chroot(root)?;
    }
    rustix::process::chdir(confinement.dir)?;
    // The group is changed first, because changing the user gives up the right to change the group.
    if let Some(id) = confinement.user {
        let (gid, uid) = (Gid::from_raw(id), Uid::from_raw(id));
        rustix::thread::set_thread_res_gid(gid, gid, gid)?;
        rustix::thread::set_thread_res_uid(uid, uid, uid)?;
    }
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?;
    // This must come after the change of user, which clears the death signal.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if let Some(ruleset) = confinement.ruleset {
        // SAFETY: the call takes no pointers.
        syscall_result(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })?;
    }
    // This must come after `setsid`, which the filter turns into a no-op.
    if let Some((filter, launcher)) = confinement.filter {
        // SAFETY: the kernel has just opened this descriptor, and it stays open until `exec`.
        let listener = unsafe { BorrowedFd::borrow_raw(filter.install(true)?) };
        wire::send_bytes(launcher, &[0], &[listener])?;
    }
    Ok(exec
        .rlimits
        .iter()
        .try_for_each(|&(resource, limit)| rustix::process::setrlimit(resource, limit))?)
}
