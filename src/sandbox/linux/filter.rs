//! The seccomp filter: the system calls that would get around the rest of the sandbox.
//!
//! It is assembled here because one filter has to mix refusals, no-ops and questions to the
//! launcher, which the seccomp crates cannot express.

use std::io;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

use super::check;

const ARCH: Option<u32> = match () {
    () if cfg!(target_arch = "x86_64") => Some(0xc000_003e),
    () if cfg!(all(target_arch = "aarch64", target_endian = "little")) => Some(0xc000_00b7),
    () if cfg!(target_arch = "riscv64") => Some(0xc000_00f3),
    () => None,
};

// Calls this new have one number on every architecture, and no name in `libc` on some.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// Runtimes take this for an old kernel, and fall back on something else.
const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
const REFUSE: u32 = libc::SECCOMP_RET_ERRNO | libc::EPERM as u32;
/// Succeeds without doing anything.
const IGNORE: u32 = libc::SECCOMP_RET_ERRNO;
/// Left to `questions.rs`.
const ASK: u32 = libc::SECCOMP_RET_USER_NOTIF;

pub const SIGNAL_CALLS: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// A condition on the low half of an argument.
#[derive(Clone, Copy)]
struct Test {
    argument: u32,
    mask: u32,
    value: u32,
    equal: bool,
}

fn is(argument: u32, value: i32) -> Test {
    Test { argument, mask: u32::MAX, value: value as u32, equal: true }
}

fn is_not(argument: u32, value: i32) -> Test {
    Test { equal: false, ..is(argument, value) }
}

impl Test {
    fn under(self, mask: i32) -> Self {
        Self { mask: mask as u32, ..self }
    }
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    /// For a program that has namespaces of its own. The launcher lives under this one too.
    pub fn for_namespaces() -> io::Result<Self> {
        let mut filter = Self::common()?;
        // Some families, such as vsock, take no notice of network namespaces.
        let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]
            .map(|family| is_not(0, family));
        filter.when(libc::SYS_socket, &families, REFUSE);
        Ok(filter.finish())
    }

    /// For a program that shares the machine's namespaces, under Landlock of version `abi`.
    pub fn for_landlock(abi: i32) -> io::Result<Self> {
        use libc::*;
        let mut filter = Self::common()?;
        // No sockets, but for a connected pair. A datagram pair could be pointed at the host's.
        filter.always(&[SYS_socket], REFUSE);
        filter.when(SYS_socketpair, &[is_not(0, AF_UNIX)], REFUSE);
        filter.when(
            SYS_socketpair,
            &[is_not(1, SOCK_STREAM).under(0xf), is_not(1, SOCK_SEQPACKET).under(0xf)],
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
        filter.always(&[SYS_fchmod, SYS_fchmodat, FCHMODAT2], ASK);
        filter.always(&[SYS_fchown, SYS_fchownat, SYS_utimensat], IGNORE);
        #[cfg(target_arch = "x86_64")]
        {
            filter.always(&[SYS_chmod], ASK);
            filter.always(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat], IGNORE);
        }
        // The whole run stays in one process group, which one signal can end.
        filter.always(&[SYS_setsid, SYS_setpgid], IGNORE);
        // It could take the whole disk between two looks at the folder's size.
        filter.always(&[SYS_fallocate], SECCOMP_RET_ERRNO | EOPNOTSUPP as u32);
        // The same, by the requests `FS_IOC_RESVSP`, `FS_IOC_RESVSP64` and `FS_IOC_ZERO_RANGE`.
        for request in [0x4030_5828, 0x4030_582a, 0x4030_5839] {
            filter.when(SYS_ioctl, &[is(1, request)], REFUSE);
        }
        // These would show what goes on in folders that cannot be read.
        filter.always(&[SYS_inotify_add_watch, SYS_fanotify_init], ABSENT);
        if abi < 3 {
            // Landlock does not yet guard truncation.
            let read_and_truncate = |argument| is(argument, O_TRUNC).under(O_TRUNC | O_ACCMODE);
            let no_access = |argument| is(argument, O_ACCMODE).under(O_ACCMODE);
            filter.always(&[SYS_truncate], REFUSE);
            filter.always(&[SYS_openat2], ABSENT);
            filter.when(SYS_openat, &[read_and_truncate(2)], REFUSE);
            filter.when(SYS_openat, &[no_access(2)], REFUSE);
            #[cfg(target_arch = "x86_64")]
            for test in [read_and_truncate(1), no_access(1)] {
                filter.when(SYS_open, &[test], REFUSE);
            }
        }
        if abi < 6 {
            // Landlock does not yet guard signals, whether sent outright or by owning a descriptor.
            const F_SETOWN_EX: i32 = 15;
            const FIOSETOWN: i32 = 0x8901;
            const SIOCSPGRP: i32 = 0x8902;
            filter.always(&SIGNAL_CALLS, ASK);
            filter.always(&[SYS_pidfd_open, SYS_pidfd_send_signal], ABSENT);
            for (call, command) in [
                (SYS_fcntl, F_SETOWN),
                (SYS_fcntl, F_SETOWN_EX),
                (SYS_ioctl, FIOSETOWN),
                (SYS_ioctl, SIOCSPGRP),
            ] {
                filter.when(call, &[is(1, command)], REFUSE);
            }
        }
        Ok(filter.finish())
    }

    /// `ptrace` stays: LeakSanitizer needs it, and it cannot reach outside the run.
    fn common() -> io::Result<Self> {
        use libc::*;
        let arch = ARCH
            .ok_or_else(|| io::Error::other("there is no system call filter for this processor"))?;
        // Calls of another architecture, or of x32, have other numbers and would pass every rule.
        let mut filter = Self(vec![
            load(4),
            jump(BPF_JEQ, arch, 1, 0),
            give(SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(BPF_JGE, 0x4000_0000, 0, 1),
            give(ABSENT),
        ]);
        // A new user namespace gives capabilities. `clone3` hides its flags behind a pointer.
        for call in [SYS_clone, SYS_unshare] {
            filter.when(call, &[is(0, CLONE_NEWUSER).under(CLONE_NEWUSER)], REFUSE);
        }
        filter.always(&[SYS_clone3], ABSENT);
        // io_uring makes system calls that no filter sees.
        filter.always(&[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register], ABSENT);
        // Keyrings hold the user's secrets. They and message queues outlive the run.
        filter.always(
            &[SYS_add_key, SYS_request_key, SYS_keyctl, SYS_mq_open, SYS_mq_unlink],
            ABSENT,
        );
        // What these hold is not resident memory, so no limit would see it.
        filter.always(&[SYS_memfd_create, SYS_memfd_secret], ABSENT);
        // Wide doors into the kernel, which no coursework needs.
        filter.always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog], ABSENT);
        // No slowing or starving of the judge or another run; nor of itself, to look starved.
        filter.always(
            &[
                SYS_setpriority,
                SYS_ioprio_set,
                SYS_sched_setscheduler,
                SYS_sched_setparam,
                SYS_sched_setattr,
            ],
            IGNORE,
        );
        filter.when(SYS_sched_setaffinity, &[is_not(0, 0)], IGNORE);
        filter.when(SYS_prlimit64, &[is_not(0, 0)], REFUSE);
        // Attributes would mark the host's files, or carry a message to the next run.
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
            IGNORE,
        );
        const FS_IOC_FSSETXATTR: i32 = 0x401c_5820;
        for command in [FS_IOC_SETFLAGS as i32, FS_IOC_FSSETXATTR] {
            filter.when(SYS_ioctl, &[is(1, command)], REFUSE);
        }
        Ok(filter)
    }

    fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.when(call, &[], action);
        }
    }

    /// Adds a rule. The call's number is in the accumulator before it and after it.
    fn when(&mut self, call: c_long, tests: &[Test], action: u32) {
        let mut ahead = 3 * tests.len() as u8 + 1;
        self.0.push(jump(BPF_JEQ, call as u32, 0, ahead));
        for test in tests {
            ahead -= 3;
            let (if_equal, if_not) = if test.equal { (0, ahead) } else { (ahead, 0) };
            let mask = sock_filter {
                code: (BPF_ALU | BPF_AND | BPF_K) as u16,
                jt: 0,
                jf: 0,
                k: test.mask,
            };
            self.0.extend([
                load(16 + 8 * test.argument),
                mask,
                jump(BPF_JEQ, test.value, if_equal, if_not),
            ]);
        }
        self.0.push(give(action));
        if !tests.is_empty() {
            self.0.push(load(0));
        }
    }

    fn finish(mut self) -> Self {
        self.0.push(give(libc::SECCOMP_RET_ALLOW));
        self
    }

    /// Puts this thread under the filter. With `listen`, returns the descriptor for its questions.
    /// Allocates nothing.
    pub fn install(&self, listen: bool) -> io::Result<i32> {
        let program =
            libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // Without SPEC_ALLOW, older kernels slow a filtered program down, which would count against it.
        let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
            | if listen { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        // SAFETY: `program` points to `len` instructions, which the kernel copies.
        Ok(check(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        })? as i32)
    }
}

/// Loads a word of `seccomp_data`: the call at 0, the architecture at 4, arguments from 16.
fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test | BPF_K) as u16, jt: if_true, jf: if_false, k: value }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: action }
}
