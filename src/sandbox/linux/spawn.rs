//! Starting a program inside its confinement, at the cost of a `vfork`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::process::{Gid, Pid, Signal, Uid, WaitOptions};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::check;
use super::filter::Filter;
use crate::sandbox::process::Exec;
use crate::sandbox::wire;

/// What a new process does to itself before it becomes the program.
pub struct Confinement<'a> {
    pub root: Option<&'a CStr>,
    pub dir: &'a CStr,
    pub user: Option<u32>,
    pub ruleset: Option<BorrowedFd<'a>>,
    /// A filter of its own, and the socket by which its listener goes to the launcher.
    pub filter: Option<(&'a Filter, &'a UnixStream)>,
}

/// Shared with the child, which runs in the launcher's memory until its `exec`.
struct Shared<'a> {
    exec: &'a Exec<'a>,
    confinement: &'a Confinement<'a>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    error: Option<io::Error>,
}

/// `stack` is the child's, and only needs to hold a few calls.
pub fn spawn(exec: &Exec, confinement: &Confinement, stack: &mut [u128]) -> io::Result<Pid> {
    let argv: Vec<_> = exec.argv.iter().cloned().map(CString::new).collect::<Result<_, _>>()?;
    let env = exec.env.iter().map(|(name, value)| CString::new(format!("{name}={value}")));
    let env: Vec<_> = env.collect::<Result<_, _>>()?;
    let pointers = |strings: &[CString]| {
        strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
    };
    let mut shared =
        Shared { exec, confinement, argv: pointers(&argv), env: pointers(&env), error: None };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned and unused. CLONE_VFORK suspends this, the only thread, until the
    // child has called `exec` or exited, so nothing else touches `shared` or the stack meanwhile.
    let pid = check(unsafe {
        libc::clone(child, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut shared).cast())
    })?;
    let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
    match shared.error {
        None => Ok(pid),
        Some(error) => {
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            Err(error)
        }
    }
}

extern "C" fn child(shared: *mut c_void) -> c_int {
    // SAFETY: `spawn` passed its own `Shared`, and is suspended.
    let shared = unsafe { &mut *shared.cast::<Shared>() };
    shared.error = confine(shared.exec, shared.confinement)
        // SAFETY: both lists end in a null pointer, and their strings live until `spawn` returns.
        .and_then(|()| {
            check(unsafe {
                libc::execve(shared.argv[0], shared.argv.as_ptr(), shared.env.as_ptr())
            })
        })
        .err();
    127
}

/// Only system calls: no allocation, no lock, no panic.
fn confine(exec: &Exec, confinement: &Confinement) -> io::Result<()> {
    rustix::process::setsid()?;
    rustix::stdio::dup2_stdin(exec.stdio[0])?;
    rustix::stdio::dup2_stdout(exec.stdio[1])?;
    rustix::stdio::dup2_stderr(exec.stdio[2])?;
    // `chroot` needs the capabilities that go below. Without them, or a descriptor that leads
    // outside, it cannot be left.
    if let Some(root) = confinement.root {
        rustix::process::chroot(root)?;
    }
    rustix::process::chdir(confinement.dir)?;
    // The group first, since changing the user gives up the right to change it.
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
    // After the change of user, which clears it.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if let Some(ruleset) = confinement.ruleset {
        // SAFETY: no pointers.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
    }
    // After `setsid`, which the filter turns into a no-op.
    if let Some((filter, launcher)) = confinement.filter {
        // SAFETY: the kernel has just opened it, and closes it at `exec`.
        let listener = unsafe { BorrowedFd::borrow_raw(filter.install(true)?) };
        wire::send_bytes(launcher, &[0], &[listener])?;
    }
    Ok(exec
        .rlimits
        .iter()
        .try_for_each(|&(resource, limit)| rustix::process::setrlimit(resource, limit))?)
}
