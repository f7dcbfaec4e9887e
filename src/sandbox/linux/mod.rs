//! The Linux side of the sandbox. `other.rs` has the same names for other systems.

mod accounts;
mod caller;
mod executables;
mod fifos;
mod file_calls;
mod filter;
mod footprint;
#[cfg(target_arch = "x86_64")]
mod i386;
mod identity;
mod interruptions;
mod ipc_calls;
mod isolator;
mod leftovers;
mod namespace_calls;
mod priorities;
mod rootfs;
mod ruleset;
mod run_files;
mod seccomp_notify;
mod spawn;
mod tree;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, SealFlags};

pub use footprint::Footprint;
pub use identity::fork_launcher;
pub use isolator::Isolator;
pub use tree::{TreeSampler, descendants, may_wait_for, memory_file_bytes, unlinked_bytes};

/// This flag makes `wait4` also wait for children that were cloned with an unusual exit signal.
pub const WAIT_ALL: i32 = libc::__WALL;
pub const MAXRSS_UNIT: u64 = 1024;
pub const LISTS_DESCENDANTS: bool = true;

/// Returns a path that leads to the running binary, even after an upgrade has replaced the file.
pub fn own_binary() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Returns a sealed memfd with the contents that `fill` writes. Unlike a file or another user's
/// pipe, it can be opened again as `/dev/stdin`.
pub fn sealed_file(_: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let mut file = File::from(rustix::fs::memfd_create(
        "input",
        MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING,
    )?);
    fill(&mut file)?;
    rustix::fs::fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
    )?;
    Ok(file)
}

/// Turns address randomisation off for every program that this process starts, so that an
/// uninitialised variable has the same value in every run. Returns a note if the kernel refuses.
pub fn disable_aslr() -> Option<String> {
    // SAFETY: it takes no pointer, and changes only how later programs are laid out.
    let refused = unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as _) } == -1;
    let note = "addresses stay random, so a program with an uninitialised variable \
                may not get the same verdict twice";
    refused.then(|| note.into())
}

/// Enlarges a pipe, so that a program with much output can keep running while the launcher stores
/// it.
pub fn enlarge_pipe(pipe: BorrowedFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// Moves what is waiting in `pipe` to `file`, and returns how many bytes that was.
pub fn splice(pipe: BorrowedFd, file: BorrowedFd) -> usize {
    let flags = rustix::pipe::SpliceFlags::NONBLOCK;
    rustix::pipe::splice(pipe, None, file, None, 1 << 18, flags).unwrap_or(0)
}

/// Adds permission `bits` to `path` if it really lies under `root`, even while a program is
/// swapping links around.
pub fn add_permissions(root: &Path, path: &Path, bits: u32) {
    let Ok(pinned) =
        OpenOptions::new().read(true).custom_flags(libc::O_PATH | libc::O_NOFOLLOW).open(path)
    else {
        return;
    };
    let handle = format!("/proc/self/fd/{}", pinned.as_raw_fd());
    if let Ok(found) = pinned.metadata()
        && !found.is_symlink()
        && fs::read_link(&handle).is_ok_and(|real| real.starts_with(root))
    {
        let _ =
            fs::set_permissions(handle, fs::Permissions::from_mode(found.mode() & 0o777 | bits));
    }
}

/// Turns the return value of a raw system call into a `Result`.
fn syscall_result(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Adds to an error the name of the step that the kernel refused.
fn name_step<T, E: Into<io::Error>>(what: &str, result: Result<T, E>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("cannot {what}: {}", error.into())))
}
