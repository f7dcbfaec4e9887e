//! Answers seccomp notifications: the system calls that the `landlock` filter leaves to the
//! launcher. Nothing here reads the program's memory, because the program could change it between
//! the decision and the call.

use std::fs::OpenOptions;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::process::Pid;

use super::add_permissions;
use super::filter::SIGNAL_CALLS;
use crate::sandbox::folder;

/// Answers one notification from the run whose session is `first`, and whose files are under `run`.
pub fn answer_notification(listener: BorrowedFd, first: Pid, run: &Path) {
    // SAFETY: all zeros is a valid `seccomp_notif`, and the kernel requires a zeroed one.
    let mut notification: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to the type that this request fills.
    let status = unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification)
    };
    if status != 0 {
        // The process that made the call has died.
        return;
    }
    let mut reply = libc::seccomp_notif_resp { id: notification.id, val: 0, error: 0, flags: 0 };
    if !SIGNAL_CALLS.contains(&notification.data.nr.into()) {
        make_programs_executable(run);
    } else if targets_own_run(notification.data.args[0] as i32, first) {
        reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    } else {
        // A parent that signals a child which has already gone expects this error and no other.
        reply.error = -libc::ESRCH;
    }
    // SAFETY: the pointer is to the type that this request reads.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) };
}

/// Returns whether a signal to `target` stays in the run, which is one session and one process
/// group.
fn targets_own_run(target: i32, first: Pid) -> bool {
    let first = first.as_raw_nonzero().get();
    // SAFETY: the call takes no pointers.
    target == 0 || target == -first || target > 0 && unsafe { libc::getsid(target) } == first
}

/// Runs in place of every `chmod`. Builds only need `chmod` so that a linked program, or a script
/// that a Makefile wrote, can be run.
fn make_programs_executable(run: &Path) {
    let _ = folder::visit(run, |path, found| {
        let open = || {
            OpenOptions::new()
                .read(true)
                .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
                .open(&path)
        };
        if found.is_file()
            && found.mode() & 0o100 == 0
            && open().is_ok_and(|file| is_program(&file))
        {
            add_permissions(run, &path, 0o111);
        }
        Ok(())
    });
}

/// Returns whether a file starts like a native program or a script. An object file is neither.
fn is_program(file: &std::fs::File) -> bool {
    let mut head = [0; 18];
    let kind = |head: &[u8; 18]| u16::from_ne_bytes([head[16], head[17]]);
    std::os::unix::fs::FileExt::read_at(file, &mut head, 0).is_ok()
        && (head.starts_with(b"\x7fELF") && kind(&head) != libc::ET_REL || head.starts_with(b"#!"))
}
