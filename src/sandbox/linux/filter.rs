//! Builds the seccomp filter, which blocks system calls that would get around the rest of the
//! sandbox.
//!
//! The filter is assembled by hand, because it has to mix refusals, no-ops and notifications to the
//! launcher, which the seccomp crates cannot express.

use std::io;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

use super::syscall_result;

const ARCH: Option<u32> = match () {
    () if cfg!(target_arch = "x86_64") => Some(0xc000_003e),
    () if cfg!(all(target_arch = "aarch64", target_endian = "little")) => Some(0xc000_00b7),
    () if cfg!(target_arch = "riscv64") => Some(0xc000_00f3),
    () => None,
};

// These recent calls have the same number on every architecture, but `libc` does not name them on
// all.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// Fails the call with `ENOSYS`. Runtimes take this to mean an old kernel, and use another call.
const NOT_IMPLEMENTED: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
const REFUSE: u32 = libc::SECCOMP_RET_ERRNO | libc::EPERM as u32;
/// Makes the call succeed without doing anything.
const FAKE_SUCCESS: u32 = libc::SECCOMP_RET_ERRNO;
/// Leaves the decision to the launcher, in `seccomp_notify.rs`.
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;

pub const SIGNAL_CALLS: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// A condition on the low 32 bits of an argument.
#[derive(Clone, Copy)]
struct Condition {
    argument: u32,
    mask: u32,
    value: u32,
    equal: bool,
}

fn arg_is(argument: u32, value: i32) -> Condition {
    Condition { argument, mask: u32::MAX, value: value as u32, equal: true }
}

fn arg_is_not(argument: u32, value: i32) -> Condition {
    Condition { equal: false, ..arg_is(argument, value) }
}

impl Condition {
    fn masked(self, mask: i32) -> Self {
        Self { mask: mask as u32, ..self }
    }
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    /// Builds the filter for a program that has its own namespaces. The launcher runs under this
    /// filter too.
    pub fn for_namespaces() -> io::Result<Self> {
        let mut filter = Self::common()?;
        // Some address families, such as vsock, ignore network namespaces.
        let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]
            .map(|family| arg_is_not(0, family));
        filter.when(libc::SYS_socket, &families, REFUSE);
        Ok(filter.finish())
    }

    /// Builds the filter for a program that shares the machine's namespaces, under Landlock version
    /// `abi`.
    pub fn for_landlock(abi: i32) -> io::Result<Self> {
        use libc::*;
        let mut filter = Self::common()?;
        // The only sockets allowed are connected pairs. Datagram pairs are refused, because they
        // could send to the host's sockets.
        filter.always(&[SYS_socket], REFUSE);
        filter.when(SYS_socketpair, &[arg_is_not(0, AF_UNIX)], REFUSE);
        filter.when(
            SYS_socketpair,
            &[arg_is_not(1, SOCK_STREAM).masked(0xf), arg_is_not(1, SOCK_SEQPACKET).masked(0xf)],
            REFUSE,
        );
        // System V objects are shared with the host, and outlive the run.
        filter.always(
            &[
                SYS_shmget,
                SYS_shmat,
                SYS_shmctl,
                SYS_semget,
                SYS_semop,
                SYS_semtimedop,
                SYS_semctl,
                SYS_msgget,
                SYS_msgsnd,
                SYS_msgrcv,
                SYS_msgctl,
            ],
            REFUSE,
        );
        // Landlock does not guard a file's metadata. Linkers and `cp -p` must still succeed.
        filter.always(&[SYS_fchmod, SYS_fchmodat, FCHMODAT2], NOTIFY);
        filter.always(&[SYS_fchown, SYS_fchownat, SYS_utimensat], FAKE_SUCCESS);
        #[cfg(target_arch = "x86_64")]
        {
            filter.always(&[SYS_chmod], NOTIFY);
            filter.always(
                &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
                FAKE_SUCCESS,
            );
        }
        // The whole run stays in one process group, which one signal can end.
        filter.always(&[SYS_setsid, SYS_setpgid], FAKE_SUCCESS);
        // `fallocate` could fill the whole disk between two checks of the folder's size.
        filter.always(&[SYS_fallocate], SECCOMP_RET_ERRNO | EOPNOTSUPP as u32);
        // The requests `FS_IOC_RESVSP`, `FS_IOC_RESVSP64` and `FS_IOC_ZERO_RANGE` could do the
        // same.
        for request in [0x4030_5828, 0x4030_582a, 0x4030_5839] {
            filter.when(SYS_ioctl, &[arg_is(1, request)], REFUSE);
        }
        // These calls would reveal activity in folders that the program cannot read.
        filter.always(&[SYS_inotify_add_watch, SYS_fanotify_init], NOT_IMPLEMENTED);
        if abi < 3 {
            // Before version 3, Landlock does not guard truncation.
            let read_and_truncate =
                |argument| arg_is(argument, O_TRUNC).masked(O_TRUNC | O_ACCMODE);
            let no_access = |argument| arg_is(argument, O_ACCMODE).masked(O_ACCMODE);
            filter.always(&[SYS_truncate], REFUSE);
            filter.always(&[SYS_openat2], NOT_IMPLEMENTED);
            filter.when(SYS_openat, &[read_and_truncate(2)], REFUSE);
            filter.when(SYS_openat, &[no_access(2)], REFUSE);
            #[cfg(target_arch = "x86_64")]
            for condition in [read_and_truncate(1), no_access(1)] {
                filter.when(SYS_open, &[condition], REFUSE);
            }
        }
        if abi < 6 {
            // Before version 6, Landlock does not guard signals. A program can send one directly,
            // or by setting the owner of a descriptor.
            const F_SETOWN_EX: i32 = 15;
            const FIOSETOWN: i32 = 0x8901;
            const SIOCSPGRP: i32 = 0x8902;
            filter.always(&SIGNAL_CALLS, NOTIFY);
            filter.always(&[SYS_pidfd_open, SYS_pidfd_send_signal], NOT_IMPLEMENTED);
            for (call, command) in [
                (SYS_fcntl, F_SETOWN),
                (SYS_fcntl, F_SETOWN_EX),
                (SYS_ioctl, FIOSETOWN),
                (SYS_ioctl, SIOCSPGRP),
            ] {
                filter.when(call, &[arg_is(1, command)], REFUSE);
            }
        }
        Ok(filter.finish())
    }

    /// Builds the rules that both kinds of isolation need. `ptrace` is allowed, because
    /// LeakSanitizer needs it and it cannot reach outside the run.
    fn common() -> io::Result<Self> {
        use libc::*;
        let arch = ARCH
            .ok_or_else(|| io::Error::other("there is no system call filter for this processor"))?;
        // Calls of another architecture, or of x32, have other numbers and would pass every rule.
        let mut filter = Self(vec![
            load(4),
            jump(BPF_JEQ, arch, 1, 0),
            return_action(SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(BPF_JGE, 0x4000_0000, 0, 1),
            return_action(NOT_IMPLEMENTED),
        ]);
        // A new user namespace would give the program capabilities. `clone3` is blocked entirely,
        // because its flags are behind a pointer, where a filter cannot read them.
        for call in [SYS_clone, SYS_unshare] {
            filter.when(call, &[arg_is(0, CLONE_NEWUSER).masked(CLONE_NEWUSER)], REFUSE);
        }
        filter.always(&[SYS_clone3], NOT_IMPLEMENTED);
        // io_uring makes system calls that no filter sees.
        filter.always(
            &[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register],
            NOT_IMPLEMENTED,
        );
        // Keyrings hold the user's secrets. Both keyrings and message queues outlive the run.
        filter.always(
            &[SYS_add_key, SYS_request_key, SYS_keyctl, SYS_mq_open, SYS_mq_unlink],
            NOT_IMPLEMENTED,
        );
        // Memory in these files does not count as resident, so no limit would apply to it.
        filter.always(&[SYS_memfd_create, SYS_memfd_secret], NOT_IMPLEMENTED);
        // These calls expose large parts of the kernel to attack, and no coursework needs them.
        filter
            .always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog], NOT_IMPLEMENTED);
        // A program must not slow down the judge or another run. It must not slow itself down
        // either, since that would look like a busy machine.
        filter.always(
            &[
                SYS_setpriority,
                SYS_ioprio_set,
                SYS_sched_setscheduler,
                SYS_sched_setparam,
                SYS_sched_setattr,
            ],
            FAKE_SUCCESS,
        );
        filter.when(SYS_sched_setaffinity, &[arg_is_not(0, 0)], FAKE_SUCCESS);
        filter.when(SYS_prlimit64, &[arg_is_not(0, 0)], REFUSE);
        // Extended attributes could mark the host's files, or carry a message to the next run.
        filter.always(
            &[
                SYS_setxattr,
                SYS_lsetxattr,
                SYS_fsetxattr,
                SETXATTRAT,
                SYS_removexattr,
                SYS_lremovexattr,
                SYS_fremovexattr,
                REMOVEXATTRAT,
                FILE_SETATTR,
            ],
            FAKE_SUCCESS,
        );
        const FS_IOC_FSSETXATTR: i32 = 0x401c_5820;
        for command in [FS_IOC_SETFLAGS as i32, FS_IOC_FSSETXATTR] {
            filter.when(SYS_ioctl, &[arg_is(1, command)], REFUSE);
        }
        Ok(filter)
    }

    fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.when(call, &[], action);
        }
    }

    /// Adds a rule. The call's number is in the accumulator before it and after it.
    fn when(&mut self, call: c_long, conditions: &[Condition], action: u32) {
        let mut ahead = 3 * conditions.len() as u8 + 1;
        self.0.push(jump(BPF_JEQ, call as u32, 0, ahead));
        for condition in conditions {
            ahead -= 3;
            let (if_equal, if_not) = if condition.equal { (0, ahead) } else { (ahead, 0) };
            let mask = sock_filter {
                code: (BPF_ALU | BPF_AND | BPF_K) as u16,
                jt: 0,
                jf: 0,
                k: condition.mask,
            };
            self.0.extend([
                load(16 + 8 * condition.argument),
                mask,
                jump(BPF_JEQ, condition.value, if_equal, if_not),
            ]);
        }
        self.0.push(return_action(action));
        if !conditions.is_empty() {
            self.0.push(load(0));
        }
    }

    fn finish(mut self) -> Self {
        self.0.push(return_action(libc::SECCOMP_RET_ALLOW));
        self
    }

    /// Installs the filter on this thread. With `listen`, it returns the descriptor on which
    /// notifications arrive. It allocates nothing.
    pub fn install(&self, listen: bool) -> io::Result<i32> {
        let program =
            libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // Without SPEC_ALLOW, older kernels slow a filtered program down, which would count against
        // it.
        let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
            | if listen { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        // SAFETY: `program` points to `len` instructions, which the kernel copies.
        Ok(syscall_result(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        })? as i32)
    }
}

/// Loads a word of `seccomp_data`. The call's number is at offset 0, the architecture is at 4, and
/// the arguments start at 16.
fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn jump(condition: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | condition | BPF_K) as u16, jt: if_true, jf: if_false, k: value }
}

fn return_action(action: u32) -> sock_filter {
    sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: action }
}
