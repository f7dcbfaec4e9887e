//! Builds the seccomp filter, which blocks system calls that would get around the rest of the
//! sandbox.
//!
//! The filter is assembled by hand, because it has to mix refusals, no-ops and notifications to the
//! launcher, which the seccomp crates cannot express.

use std::io;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

#[cfg(target_arch = "x86_64")]
use super::i386;
use super::syscall_result;
use crate::model::SharedFolders;

const ARCH: Option<u32> = match () {
    () if cfg!(target_arch = "x86_64") => Some(0xc000_003e),
    () if cfg!(all(target_arch = "aarch64", target_endian = "little")) => Some(0xc000_00b7),
    () if cfg!(target_arch = "riscv64") => Some(0xc000_00f3),
    () => None,
};

// These recent calls have the same number on every architecture, but `libc` does not name them on
// all.
pub const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// The bits of an `ioctl` request that hold its argument's size, which differs in 32-bit programs.
const IOCTL_SIZE: i32 = 0x3fff_0000;

/// The launcher is suspended until a run's first `execve`, and so cannot be asked about it. That
/// call has this value as an unused argument. A program gains nothing by passing it too.
pub const FIRST_EXEC: i32 = 0x6a75_6467;

/// The part of `O_TMPFILE` that is not `O_DIRECTORY`.
pub const UNNAMED: i32 = libc::O_TMPFILE & !libc::O_DIRECTORY;

/// Fails the call with `ENOSYS`. Runtimes take this to mean an old kernel, and use another call.
const NOT_IMPLEMENTED: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
const REFUSE: u32 = libc::SECCOMP_RET_ERRNO | libc::EPERM as u32;
/// Makes the call succeed without doing anything.
const FAKE_SUCCESS: u32 = libc::SECCOMP_RET_ERRNO;
/// Leaves the decision to the launcher, in `seccomp_notify.rs` or `namespace_calls.rs`.
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;

pub const SIGNAL_CALLS: [c_long; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

const PRIORITY_CALLS: [c_long; 2] = [libc::SYS_setpriority, libc::SYS_getpriority];

/// The size of an access control list that holds nothing but a file's mode.
const MODE_AS_ACL: i32 = 28;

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

/// The rules for the programs of one architecture. They name calls by their native numbers.
struct Rules {
    code: Vec<sock_filter>,
    is_32_bit: bool,
    /// A call that has a rule, but whose 32-bit number is not known.
    unknown: Option<c_long>,
}

impl Filter {
    /// Builds the filter for a program that has its own namespaces. The launcher runs under this
    /// filter too. POSIX message queues outlive a run, so they are only allowed `with_queues`.
    pub fn for_namespaces(with_queues: bool, with_listener: bool) -> io::Result<Self> {
        Self::assemble(|rules| rules.add_for_namespaces(with_queues, with_listener))
    }

    /// Builds the filter for a program that shares the machine's namespaces, under Landlock version
    /// `abi`.
    pub fn for_landlock(abi: i32, shared: SharedFolders) -> io::Result<Self> {
        Self::assemble(|rules| {
            rules.add_for_landlock(abi);
            if shared != SharedFolders::Closed {
                rules.add_for_paths(shared == SharedFolders::Redirected);
            }
        })
    }

    fn assemble(add: impl Fn(&mut Rules)) -> io::Result<Self> {
        let native = ARCH
            .ok_or_else(|| io::Error::other("there is no system call filter for this processor"))?;
        #[cfg(target_arch = "x86_64")]
        let architectures = [native, i386::ARCH];
        #[cfg(not(target_arch = "x86_64"))]
        let architectures = [native];
        let mut code = vec![load(4)];
        for arch in architectures {
            // Calls of x32 have other numbers, and would pass every rule.
            let start =
                [load(0), jump(libc::BPF_JGE, 0x4000_0000, 0, 1), return_action(NOT_IMPLEMENTED)];
            let mut rules = Rules { code: start.into(), is_32_bit: arch != native, unknown: None };
            rules.add_common();
            add(&mut rules);
            if let Some(call) = rules.unknown {
                return Err(io::Error::other(format!("system call {call} has no 32-bit number")));
            }
            rules.code.push(return_action(libc::SECCOMP_RET_ALLOW));
            code.extend([
                jump(BPF_JEQ, arch, 1, 0),
                jump(libc::BPF_JA, rules.code.len() as u32, 0, 0),
            ]);
            code.extend(rules.code);
        }
        // So would the calls of any other architecture.
        code.push(return_action(libc::SECCOMP_RET_KILL_PROCESS));
        Ok(Self(code))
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
        let install = |flags: libc::c_ulong| unsafe {
            syscall_result(libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            ))
        };
        // From Linux 5.19 on, a signal need not interrupt a call that the launcher is answering.
        let patient = if listen { libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV } else { 0 };
        Ok(install(flags | patient).or_else(|_| install(flags))? as i32)
    }
}

impl Rules {
    fn add_for_namespaces(&mut self, with_queues: bool, with_listener: bool) {
        if with_listener {
            self.always(&PRIORITY_CALLS, NOTIFY);
        } else {
            self.always(&[libc::SYS_setpriority], FAKE_SUCCESS);
        }
        // A program that shares the launcher's session must not join its group, which is never killed.
        self.when(libc::SYS_setpgid, &[arg_is(1, 1)], REFUSE);
        // Some address families, such as vsock, ignore network namespaces.
        let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]
            .map(|family| arg_is_not(0, family));
        self.when(libc::SYS_socket, &families, REFUSE);
        // Here the family is behind a pointer, where a filter cannot read it.
        #[cfg(target_arch = "x86_64")]
        if self.is_32_bit {
            let action = if with_listener { NOTIFY } else { REFUSE };
            self.add(i386::SOCKETCALL, &[arg_is(0, i386::SOCKET_CALLS[0].0)], action);
        }
        if !with_queues {
            self.always(&[libc::SYS_mq_open, libc::SYS_mq_unlink], NOT_IMPLEMENTED);
        }
    }

    /// Reports the calls that may create a file in `/tmp`, or with `redirect` all that may use one.
    fn add_for_paths(&mut self, redirect: bool) {
        use libc::*;
        let creates = |argument| arg_is_not(argument, 0).masked(O_CREAT | UNNAMED);
        let opens = |argument| if redirect { vec![] } else { vec![creates(argument)] };
        self.when(SYS_openat, &opens(2), NOTIFY);
        self.always(&[SYS_mkdirat, SYS_mknodat, SYS_renameat2, SYS_linkat, SYS_symlinkat], NOTIFY);
        #[cfg(not(target_arch = "riscv64"))]
        self.always(&[SYS_renameat], NOTIFY);
        #[cfg(target_arch = "x86_64")]
        {
            self.when(SYS_open, &opens(1), NOTIFY);
            self.always(
                &[SYS_creat, SYS_mkdir, SYS_mknod, SYS_rename, SYS_link, SYS_symlink],
                NOTIFY,
            );
        }
        if !redirect {
            return;
        }
        self.when(SYS_kill, &[arg_is(1, SIGTSTP)], NOTIFY);
        self.when(SYS_tgkill, &[arg_is(2, SIGTSTP)], NOTIFY);
        for signal in super::interruptions::SIGNALS {
            self.when(SYS_rt_sigaction, &[arg_is(0, signal), arg_is_not(1, 0)], NOTIFY);
        }
        let has_path = |argument| arg_is(argument, 0).masked(AT_EMPTY_PATH);
        self.when(SYS_newfstatat, &[has_path(3)], NOTIFY);
        self.when(SYS_statx, &[has_path(2)], NOTIFY);
        self.always(&[SYS_unlinkat, SYS_readlinkat, SYS_faccessat, SYS_faccessat2], NOTIFY);
        self.always(&[SYS_chdir, SYS_truncate, SYS_statfs], NOTIFY);
        self.when(SYS_execve, &[arg_is_not(3, FIRST_EXEC)], NOTIFY);
        self.always(&[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr], NOTIFY);
        self.always(&[SYS_openat2], NOT_IMPLEMENTED);
        #[cfg(target_arch = "x86_64")]
        self.always(
            &[SYS_unlink, SYS_rmdir, SYS_readlink, SYS_access, SYS_stat, SYS_lstat],
            NOTIFY,
        );
    }

    fn add_for_landlock(&mut self, abi: i32) {
        use libc::*;
        self.always(&PRIORITY_CALLS, NOTIFY);
        // The only sockets that work are connected pairs.
        self.always(&[SYS_socket, SYS_bind, SYS_listen, SYS_connect], NOTIFY);
        self.always(&[SYS_accept, SYS_accept4, SYS_getsockname], NOTIFY);
        // The socket that stands in for one of the Internet would reject these options.
        for level in [IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP] {
            self.when(SYS_setsockopt, &[arg_is(1, level)], FAKE_SUCCESS);
        }
        self.when(SYS_sendto, &[arg_is_not(5, 0)], NOTIFY);
        #[cfg(target_arch = "x86_64")]
        if self.is_32_bit {
            for (number, _) in i386::SOCKET_CALLS {
                self.add(i386::SOCKETCALL, &[arg_is(0, number)], NOTIFY);
            }
            self.add(i386::IPC, &[], NOTIFY);
        }
        self.when(SYS_socketpair, &[arg_is_not(0, AF_UNIX)], REFUSE);
        self.when(
            SYS_socketpair,
            &[arg_is_not(1, SOCK_STREAM).masked(0xf), arg_is_not(1, SOCK_SEQPACKET).masked(0xf)],
            NOTIFY,
        );
        // System V objects and message queues are shared with the host, and outlive the run.
        self.always(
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
                SYS_mq_open,
                SYS_mq_unlink,
            ],
            NOTIFY,
        );
        // Landlock does not guard a file's metadata.
        self.always(&[SYS_fchmod, SYS_fchmodat, FCHMODAT2, SYS_utimensat], NOTIFY);
        self.always(&[SYS_fchown, SYS_fchownat], FAKE_SUCCESS);
        #[cfg(target_arch = "x86_64")]
        {
            self.always(&[SYS_chmod], NOTIFY);
            self.always(
                &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
                FAKE_SUCCESS,
            );
        }
        // Before version 6, the launcher tells the run's processes from others by their session.
        self.always(&[SYS_setsid], if abi < 6 { FAKE_SUCCESS } else { NOTIFY });
        self.always(&[SYS_setpgid, SYS_fallocate], NOTIFY);
        // Like `fallocate`, the requests `FS_IOC_RESVSP`, `FS_IOC_RESVSP64` and `FS_IOC_ZERO_RANGE`
        // could fill the whole disk at once. Their numbers hold the size of their argument.
        for request in [0x4000_5828, 0x4000_582a, 0x4000_5839] {
            self.when(SYS_ioctl, &[arg_is(1, request).masked(!IOCTL_SIZE)], REFUSE);
        }
        // These calls would reveal activity in folders that the program cannot read.
        self.always(&[SYS_inotify_add_watch], NOTIFY);
        self.always(&[SYS_fanotify_init], NOT_IMPLEMENTED);
        if abi < 3 {
            // Before version 3, Landlock does not guard truncation.
            let read_and_truncate =
                |argument| arg_is(argument, O_TRUNC).masked(O_TRUNC | O_ACCMODE);
            let no_access = |argument| arg_is(argument, O_ACCMODE).masked(O_ACCMODE);
            self.always(&[SYS_truncate], REFUSE);
            self.always(&[SYS_openat2], NOT_IMPLEMENTED);
            self.when(SYS_openat, &[read_and_truncate(2)], REFUSE);
            self.when(SYS_openat, &[no_access(2)], REFUSE);
            #[cfg(target_arch = "x86_64")]
            for condition in [read_and_truncate(1), no_access(1)] {
                self.when(SYS_open, &[condition], REFUSE);
            }
        }
        if abi < 6 {
            // Before version 6, Landlock does not guard signals. A program can send one directly,
            // or by setting the owner of a descriptor.
            const F_SETOWN_EX: i32 = 15;
            const FIOSETOWN: i32 = 0x8901;
            const SIOCSPGRP: i32 = 0x8902;
            self.always(&SIGNAL_CALLS, NOTIFY);
            self.always(&[SYS_pidfd_open, SYS_pidfd_send_signal], NOT_IMPLEMENTED);
            for (call, command) in [
                (SYS_fcntl, F_SETOWN),
                (SYS_fcntl, F_SETOWN_EX),
                (SYS_ioctl, FIOSETOWN),
                (SYS_ioctl, SIOCSPGRP),
            ] {
                self.when(call, &[arg_is(1, command)], REFUSE);
            }
        }
    }

    /// Adds the rules that both kinds of isolation need. `ptrace` is allowed, because
    /// LeakSanitizer needs it and it cannot reach outside the run.
    fn add_common(&mut self) {
        use libc::*;
        // A new user namespace would give the program capabilities. `clone3` is blocked entirely,
        // because its flags are behind a pointer, where a filter cannot read them.
        for call in [SYS_clone, SYS_unshare] {
            self.when(call, &[arg_is(0, CLONE_NEWUSER).masked(CLONE_NEWUSER)], REFUSE);
        }
        self.always(&[SYS_clone3], NOT_IMPLEMENTED);
        // io_uring makes system calls that no filter sees.
        self.always(
            &[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register],
            NOT_IMPLEMENTED,
        );
        // Keyrings hold the user's secrets, and outlive the run.
        self.always(&[SYS_add_key, SYS_request_key, SYS_keyctl], NOT_IMPLEMENTED);
        // Memory in these files is not measured, so no limit would apply to it.
        self.always(&[SYS_memfd_secret], NOT_IMPLEMENTED);
        // These calls expose large parts of the kernel to attack, and no coursework needs them.
        self.always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog], NOT_IMPLEMENTED);
        // A program must not slow down the judge or another run. It must not slow itself down
        // either, since that would look like a busy machine. Each tier has its own rule for `setpriority`.
        self.always(
            &[SYS_ioprio_set, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr],
            FAKE_SUCCESS,
        );
        self.when(SYS_sched_setaffinity, &[arg_is_not(0, 0)], FAKE_SUCCESS);
        self.when(SYS_prlimit64, &[arg_is_not(0, 0)], REFUSE);
        // Asking for core dumps is harmless, but one would go to the machine's crash reporter.
        let core = RLIMIT_CORE as i32;
        self.when(SYS_prlimit64, &[arg_is(1, core), arg_is(3, 0)], FAKE_SUCCESS);
        self.when(SYS_setrlimit, &[arg_is(0, core)], FAKE_SUCCESS);
        // `cp -p` and `sed -i` set a mode as an attribute, and call `chmod` only if that is unsupported.
        for call in [SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr] {
            self.when(call, &[arg_is(3, MODE_AS_ACL)], SECCOMP_RET_ERRNO | EOPNOTSUPP as u32);
        }
        // Extended attributes could mark the host's files, or carry a message to the next run.
        self.always(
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
            let request = arg_is(1, command & !IOCTL_SIZE).masked(!IOCTL_SIZE);
            self.when(SYS_ioctl, &[request], REFUSE);
        }
        // Node asks that writes to a pipe never wait, and drops what is left over at `process.exit`.
        // Writes to a file or to a terminal always wait, and so they do here.
        for stream in [STDOUT_FILENO, STDERR_FILENO] {
            self.when(SYS_ioctl, &[arg_is(1, FIONBIO as i32), arg_is(0, stream)], FAKE_SUCCESS);
        }
        // A program that is given a terminal must not type on it, or load another driver for it.
        for request in [TIOCSTI, TIOCSETD] {
            self.when(SYS_ioctl, &[arg_is(1, request as i32)], REFUSE);
        }
    }

    fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.when(call, &[], action);
        }
    }

    fn when(&mut self, call: c_long, conditions: &[Condition], action: u32) {
        #[cfg(target_arch = "x86_64")]
        if self.is_32_bit {
            let numbers = i386::numbers_of(call);
            self.unknown = self.unknown.or(numbers.is_none().then_some(call));
            return numbers
                .into_iter()
                .flatten()
                .for_each(|call| self.add(call, conditions, action));
        }
        self.add(call, conditions, action);
    }

    /// Adds a rule for a call by this architecture's own number. That number is in the accumulator
    /// before the rule and after it.
    fn add(&mut self, call: c_long, conditions: &[Condition], action: u32) {
        let mut ahead = 3 * conditions.len() as u8 + 1;
        self.code.push(jump(BPF_JEQ, call as u32, 0, ahead));
        for condition in conditions {
            ahead -= 3;
            let (if_equal, if_not) = if condition.equal { (0, ahead) } else { (ahead, 0) };
            let mask = sock_filter {
                code: (BPF_ALU | BPF_AND | BPF_K) as u16,
                jt: 0,
                jf: 0,
                k: condition.mask,
            };
            self.code.extend([
                load(16 + 8 * condition.argument),
                mask,
                jump(BPF_JEQ, condition.value, if_equal, if_not),
            ]);
        }
        self.code.push(return_action(action));
        if !conditions.is_empty() {
            self.code.push(load(0));
        }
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
