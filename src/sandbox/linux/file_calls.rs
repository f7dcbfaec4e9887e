//! Answers the calls on files that Landlock alone would refuse, or would not guard.
//!
//! A run's `/tmp` and `/dev/shm` are folders of its own, to which the launcher redirects each call.
//! That is slow, so a run starts without it; see [`crate::model::SharedFolders`].
#![allow(non_upper_case_globals, reason = "system calls keep the names that `libc` gives them")]

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{self as files, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::process::umask;

use super::caller::{Answer, Caller, error};
use super::fifos::FifoOpen;
use super::filter::{FCHMODAT2, UNNAMED};
use super::identity::read_proc;
use super::run_files::{Pinned, RunFiles, SHARED_FOLDERS};
use super::syscall_result;
use crate::model::Refusal;

pub struct FileCalls {
    pub files: RunFiles,
    /// Whether the filter reports every call that takes a path.
    pub redirects: bool,
    pub must_restart: bool,
    /// Whether redirection changed what the run found, or the run was refused a path.
    pub is_needed: bool,
    pub refused: Option<Refusal>,
    pub has_listed_top: bool,
    pub has_changed_metadata: bool,
    pub fifo_opens: RefCell<Vec<FifoOpen>>,
}

/// Rewrites an older call as the one that replaced it, which starts with a folder and a path.
fn newest_form(call: c_long, [a, b, c, d, e, _]: [u64; 6]) -> (c_long, [u64; 5]) {
    let here = AT_FDCWD as u64;
    #[cfg(target_arch = "x86_64")]
    match call {
        SYS_open => return (SYS_openat, [here, a, b, c, 0]),
        SYS_creat => return (SYS_openat, [here, a, (O_CREAT | O_WRONLY | O_TRUNC) as u64, b, 0]),
        SYS_mkdir => return (SYS_mkdirat, [here, a, b, 0, 0]),
        SYS_mknod => return (SYS_mknodat, [here, a, b, 0, 0]),
        SYS_unlink => return (SYS_unlinkat, [here, a, 0, 0, 0]),
        SYS_rmdir => return (SYS_unlinkat, [here, a, AT_REMOVEDIR as u64, 0, 0]),
        SYS_rename => return (SYS_renameat2, [here, a, here, b, 0]),
        SYS_link => return (SYS_linkat, [here, a, here, b, 0]),
        SYS_symlink => return (SYS_symlinkat, [here, b, a, 0, 0]),
        SYS_readlink => return (SYS_readlinkat, [here, a, b, c, 0]),
        SYS_access => return (SYS_faccessat2, [here, a, b, 0, 0]),
        SYS_stat => return (SYS_newfstatat, [here, a, b, 0, 0]),
        SYS_lstat => return (SYS_newfstatat, [here, a, b, AT_SYMLINK_NOFOLLOW as u64, 0]),
        SYS_chmod => return (FCHMODAT2, [here, a, b, 0, 0]),
        _ => {}
    }
    match call {
        #[cfg(not(target_arch = "riscv64"))]
        SYS_renameat => (SYS_renameat2, [a, b, c, d, 0]),
        SYS_symlinkat => (call, [b, c, a, 0, 0]),
        SYS_faccessat => (SYS_faccessat2, [a, b, c, 0, 0]),
        SYS_fchmod => (FCHMODAT2, [a, 0, b, 0, 0]),
        SYS_fchmodat => (FCHMODAT2, [a, b, c, 0, 0]),
        SYS_chdir | SYS_execve | SYS_truncate | SYS_getxattr | SYS_lgetxattr | SYS_listxattr
        | SYS_llistxattr | SYS_statfs => (call, [here, a, b, 0, 0]),
        _ => (call, [a, b, c, d, e]),
    }
}

fn follows(flags: u64) -> bool {
    flags as i32 & AT_SYMLINK_NOFOLLOW == 0
}

/// A file on the machine's disk must never become set-user-id.
fn permissions(mode: u64) -> Mode {
    Mode::from_raw_mode(mode as u32 & 0o1777)
}

fn kind(file: &Pinned) -> io::Result<FileType> {
    Ok(FileType::from_raw_mode(files::fstat(&file.0)?.st_mode))
}

impl FileCalls {
    pub fn answer(&mut self, caller: &Caller) -> io::Result<Answer> {
        let (call, args) = newest_form(caller.call, caller.args);
        match call {
            FCHMODAT2 | SYS_utimensat => {
                self.has_changed_metadata = true;
                return self.change_metadata(caller, call, args);
            }
            SYS_inotify_add_watch => return self.watch(caller),
            SYS_openat | SYS_mkdirat | SYS_mknodat | SYS_unlinkat | SYS_renameat2 | SYS_linkat
            | SYS_symlinkat | SYS_readlinkat | SYS_faccessat2 | SYS_newfstatat | SYS_statx
            | SYS_chdir | SYS_execve | SYS_truncate | SYS_getxattr | SYS_lgetxattr
            | SYS_listxattr | SYS_llistxattr | SYS_statfs => {}
            _ => return error(ENOSYS),
        }
        // Landlock guards all of these, so the kernel may go on with any that is not redirected.
        let has_two_paths = matches!(call, SYS_renameat2 | SYS_linkat);
        let first = caller.path(args[0], args[1]);
        let second = if has_two_paths { caller.path(args[2], args[3]) } else { first.clone() };
        let Some(given) = first.zip(second).map(<[PathBuf; 2]>::from) else {
            return Ok(Answer::Continue);
        };
        let paths = given.clone().map(|path| self.files.redirect(&path).unwrap_or(path));
        let is_shared_folder =
            SHARED_FOLDERS.iter().any(|(shared, _)| given[0] == Path::new(shared));
        if call == SYS_openat && given[0] == Path::new("/dev/ptmx") {
            (self.refused, self.is_needed) = (Some(Refusal::Terminal), true);
        }
        let lists = args[2] as i32 & (O_DIRECTORY | O_PATH | O_ACCMODE) == O_DIRECTORY;
        if call == SYS_openat && lists && self.redirects && self.files.cannot_list(&paths[0]) {
            (self.refused, self.is_needed) = (Some(Refusal::Listing), true);
        }
        if call == SYS_openat && lists && given[0] == Path::new("/") {
            (self.has_listed_top, self.is_needed) = (true, true);
            let top = self.files.open_top_folder()?;
            return Ok(Answer::Descriptor(top, args[2] as i32 & O_CLOEXEC != 0));
        }
        if call == SYS_openat
            && args[2] as i32 & O_ACCMODE == O_RDONLY
            && let Some(accounts) = self.files.open_completed_accounts(&given[0])?
        {
            self.is_needed = true;
            return Ok(Answer::Descriptor(accounts, args[2] as i32 & O_CLOEXEC != 0));
        }
        // The kernel follows a link by itself, so the link must name the stand-in.
        let links_to_shared = call == SYS_symlinkat
            && caller.string(args[2]).is_ok_and(|to| self.files.redirect(Path::new(&to)).is_some());
        if paths == given && !links_to_shared
            || is_shared_folder && matches!(call, SYS_chdir | SYS_mkdirat)
        {
            return Ok(Answer::Continue);
        }
        let is_unnamed = call == SYS_openat && args[2] as i32 & UNNAMED != 0;
        if !self.redirects && (!is_unnamed || !paths[0].exists()) {
            self.must_restart = true;
            return error(EACCES);
        }
        // Without redirection, a look-up finds the machine's own file.
        self.is_needed = self.is_needed
            || !matches!(call, SYS_newfstatat | SYS_statx | SYS_readlinkat | SYS_faccessat2)
            || self.files.hides(&given[0], &paths[0]);
        let creates = matches!(call, SYS_mkdirat | SYS_mknodat)
            || call == SYS_openat && args[2] as i32 & (O_CREAT | UNNAMED) != 0;
        let mask = creates.then(|| u32::from_str_radix(&caller.status("Umask")?, 8).ok()).flatten();
        let own_mask = mask.map(|mask| umask(Mode::from_raw_mode(mask)));
        let answer = self.files.as_program(|| self.perform(caller, call, args, &paths));
        if let Some(mask) = own_mask {
            umask(mask);
        }
        answer?.map_or_else(
            || {
                self.refused = Some(Refusal::TempFolder);
                error(EACCES)
            },
            Ok,
        )
    }

    /// Makes a redirected call. The result is `None` if only the program itself could make it.
    fn perform(
        &self,
        caller: &Caller,
        call: c_long,
        [_, _, third, fourth, fifth]: [u64; 5],
        [path, second]: &[PathBuf; 2],
    ) -> io::Result<Option<Answer>> {
        let pin = |follow| self.files.pin(path, follow);
        let parent = || self.files.pin_parent(path);
        match call {
            SYS_openat => {
                return self.open(caller, path, third as i32, permissions(fourth)).map(Some);
            }
            // A call that would fail on any machine is the program's mistake, and no refusal.
            SYS_chdir | SYS_execve => {
                let file = pin(true)?;
                let is_folder = kind(&file)? == FileType::Directory;
                let has_execute_bit = files::fstat(&file.0)?.st_mode & 0o111 != 0;
                return match (call, is_folder) {
                    (SYS_chdir, false) => error(ENOTDIR),
                    (SYS_execve, true) => error(EACCES),
                    _ if !has_execute_bit => error(EACCES),
                    _ => Ok(None),
                };
            }
            SYS_mkdirat => {
                let (folder, name) = parent()?;
                files::mkdirat(folder, name, permissions(third))?;
            }
            SYS_mknodat if third as u32 & S_IFMT == S_IFIFO => {
                let (folder, name) = parent()?;
                files::mknodat(folder, name, FileType::Fifo, permissions(third), 0)?;
            }
            SYS_unlinkat => {
                let (folder, name) = parent()?;
                files::unlinkat(folder, name, AtFlags::from_bits_retain(third as u32))?;
            }
            SYS_symlinkat => {
                let (folder, name) = parent()?;
                let target = PathBuf::from(caller.string(third)?);
                files::symlinkat(self.files.redirect(&target).unwrap_or(target), folder, name)?;
            }
            SYS_renameat2 | SYS_linkat => {
                let ((from, old), (to, new)) = (parent()?, self.files.pin_parent(second)?);
                let how = RenameFlags::from_bits_retain(fifth as u32) - RenameFlags::WHITEOUT;
                match call {
                    SYS_linkat => files::linkat(from, old, to, new, AtFlags::empty())?,
                    _ => files::renameat_with(from, old, to, new, how)?,
                }
            }
            SYS_readlinkat => {
                let (folder, name) = parent().or_else(|error| match pin(false) {
                    Ok(_) => self::error(EINVAL),
                    Err(_) => Err(error),
                })?;
                let target = files::readlinkat(folder, name, Vec::new())?.into_bytes();
                let target = &target[..target.len().min(fourth as usize)];
                caller.write(third, target)?;
                return Ok(Some(Answer::Value(target.len() as i64)));
            }
            SYS_faccessat2 => {
                let mode = files::fstat(pin(follows(fourth))?.0)?.st_mode;
                if (third as u32 & 0o7) << 6 & !mode != 0 {
                    return error(EACCES);
                }
            }
            SYS_newfstatat | SYS_statx => {
                let is_statx = call == SYS_statx;
                let file = pin(follows(if is_statx { third } else { fourth }))?;
                let (fd, mut found) = (file.0.as_raw_fd(), [0u8; size_of::<statx>()]);
                // SAFETY: `found` is as large as the larger of the two structures.
                syscall_result(unsafe {
                    let (name, found) = (c"".as_ptr(), found.as_mut_ptr());
                    match is_statx {
                        true => syscall(call, fd, name, AT_EMPTY_PATH, fourth, found),
                        false => syscall(call, fd, name, found, AT_EMPTY_PATH),
                    }
                })?;
                match is_statx {
                    true => caller.write(fifth, &found)?,
                    false => caller.write(third, &found[..size_of::<stat>()])?,
                }
            }
            SYS_statfs => {
                let (file, mut found) = (pin(true)?, [0u8; size_of::<statfs>()]);
                // SAFETY: `found` is as large as the structure.
                syscall_result(unsafe {
                    syscall(SYS_fstatfs, file.0.as_raw_fd(), found.as_mut_ptr())
                })?;
                caller.write(third, &found)?;
            }
            SYS_truncate => {
                let (file, flags) =
                    (pin(true)?, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC);
                files::ftruncate(files::open(file.path(), flags, Mode::empty())?, third)?;
            }
            SYS_getxattr | SYS_lgetxattr => return pin(false).and(error(ENODATA)),
            SYS_listxattr | SYS_llistxattr => drop(pin(false)?),
            _ => return error(EPERM),
        }
        Ok(Some(Answer::Value(0)))
    }

    fn open(&self, caller: &Caller, path: &Path, flags: i32, mode: Mode) -> io::Result<Answer> {
        let may_wait = flags & (O_NONBLOCK | O_PATH | O_RDWR | O_DIRECTORY) == 0;
        // The launcher must never wait, and cannot pass on a descriptor that is only a path.
        let how = OFlags::from_bits_retain((flags & !(O_PATH | O_NOFOLLOW)) as u32)
            | OFlags::NONBLOCK
            | OFlags::CLOEXEC;
        let file = match self.files.pin(path, flags & O_NOFOLLOW == 0) {
            Ok(_) if how.contains(OFlags::CREATE | OFlags::EXCL) => return error(EEXIST),
            Ok(file) if may_wait && kind(&file)? == FileType::Fifo => {
                self.fifo_opens.borrow_mut().push(FifoOpen::new(caller, file, flags));
                return Ok(Answer::Later);
            }
            Ok(file) => files::open(file.path(), how - OFlags::CREATE, mode)?,
            Err(missing) if missing.kind() == io::ErrorKind::NotFound && flags & O_CREAT != 0 => {
                let (folder, name) = self.files.pin_parent(path)?;
                files::openat(folder, name, how | OFlags::EXCL, mode)?
            }
            Err(error) => return Err(error),
        };
        rustix::io::ioctl_fionbio(&file, flags & O_NONBLOCK != 0)?;
        Ok(Answer::Descriptor(file, flags & O_CLOEXEC != 0))
    }

    /// Leaves the file that binding a Unix socket makes, since programs wait for it or set its mode.
    /// Nothing ever listens there.
    pub fn mark_bound_socket(&mut self, caller: &Caller) {
        let address = caller.args[1];
        let is_unix = caller.words(address).is_ok_and(|[head]| head as u16 == AF_UNIX as u16);
        let path = caller.path(AT_FDCWD as u64, address.wrapping_add(2)).filter(|_| is_unix);
        let Some(path) = path else { return };
        let redirected = self.files.redirect(&path);
        self.must_restart |= redirected.is_some() && !self.redirects;
        self.is_needed |= redirected.is_some();
        let path = redirected.unwrap_or(path);
        // A program that goes on to use the socket is refused anyway.
        let _ = self.files.as_program(|| {
            let (folder, name) = self.files.pin_parent(&path)?;
            io::Result::Ok(files::mknodat(folder, name, FileType::Socket, permissions(0o755), 0)?)
        });
    }

    /// Pins the file that a call names. An `address` of 0 names the descriptor itself. The result
    /// is `None` for a file outside the run.
    fn pin_argument(
        &self,
        caller: &Caller,
        [fd, address]: [u64; 2],
        follow: bool,
    ) -> io::Result<Option<Pinned>> {
        if address == 0 {
            return Ok(read_proc(|| self.files.pin(&caller.link_to(fd), true).ok()));
        }
        let Some(path) = caller.path(fd, address) else { return Ok(None) };
        let path = self.files.redirect(&path).unwrap_or(path);
        match self.files.as_program(|| self.files.pin(&path, follow)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            pinned => pinned.map(Some),
        }
    }

    /// Landlock does not guard a file's mode and times. Outside the run, a change succeeds and does
    /// nothing.
    fn change_metadata(&self, caller: &Caller, call: c_long, args: [u64; 5]) -> io::Result<Answer> {
        let [fd, address, value, flags, _] = args;
        let Some(file) = self.pin_argument(caller, [fd, address], follows(flags))? else {
            if call == FCHMODAT2 && address != 0 && caller.string(address).is_err() {
                super::executables::make_programs_executable(&self.files.run);
            }
            return Ok(Answer::Value(0));
        };
        if kind(&file)? == FileType::Symlink {
            return Ok(Answer::Value(0));
        }
        if call == FCHMODAT2 {
            self.files.as_program(|| files::chmod(file.path(), permissions(value)))?;
            return Ok(Answer::Value(0));
        }
        // A 32-bit program's times come in one of two sizes, so its files are only touched.
        let now = [0, UTIME_NOW as u64, 0, UTIME_NOW as u64];
        let times = if value == 0 || caller.is_32_bit { now } else { caller.words(value)? };
        let time =
            |at: usize| files::Timespec { tv_sec: times[at] as _, tv_nsec: times[at + 1] as _ };
        let times = files::Timestamps { last_access: time(0), last_modification: time(2) };
        self.files
            .as_program(|| files::utimensat(files::CWD, file.path(), &times, AtFlags::empty()))?;
        Ok(Answer::Value(0))
    }

    /// A watch outside the run would reveal activity in folders that the program cannot read.
    fn watch(&mut self, caller: &Caller) -> io::Result<Answer> {
        let [fd, address, mask, ..] = caller.args;
        let Some(file) = self.pin_argument(caller, [AT_FDCWD as u64, address], true)? else {
            return error(EACCES);
        };
        let Some(instance) = borrow_descriptor(caller, fd) else {
            self.refused = Some(Refusal::Inotify);
            return error(ENOSYS);
        };
        let mask = files::inotify::WatchFlags::from_bits_retain(mask as u32 & !IN_DONT_FOLLOW);
        Ok(Answer::Value(files::inotify::add_watch(instance, file.path(), mask)?.into()))
    }
}

/// Copies one of the caller's descriptors. A container may forbid that.
fn borrow_descriptor(caller: &Caller, fd: u64) -> Option<OwnedFd> {
    let process: i32 = caller.status("Tgid")?.parse().ok()?;
    let process = rustix::process::Pid::from_raw(process)?;
    let process =
        rustix::process::pidfd_open(process, rustix::process::PidfdFlags::empty()).ok()?;
    caller.is_waiting().then_some(())?;
    // SAFETY: the call takes no pointers.
    let copy = unsafe { syscall(SYS_pidfd_getfd, process.as_raw_fd(), fd as i32, 0) };
    // SAFETY: the kernel has just opened this descriptor.
    (copy >= 0).then(|| unsafe { OwnedFd::from_raw_fd(copy as i32) })
}
