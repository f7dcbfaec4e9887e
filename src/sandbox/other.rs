//! Replaces `linux/` on other Unix systems. It enforces limits, but it cannot isolate a program or
//! list its processes.

use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::Pid;

use super::process::Exec;
use super::run_dirs::RunDirs;
use super::sample::Sample;
use super::wire::{RunRequest, Setup};
use crate::model::{Isolation, Limits, Refusal, SharedFolders, SharedUse};

pub const WAIT_ALL: i32 = 0;
pub const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
pub const LISTS_DESCENDANTS: bool = false;

pub fn own_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn sealed_file(dir: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    fill(file.as_file_mut())?;
    File::open(file.path())
}

/// These systems have no subreapers, so a reaper could do nothing. This process does not fork, and
/// becomes the launcher itself.
pub fn fork_launcher(_: Isolation) -> io::Result<Option<Pid>> {
    Ok(None)
}

pub fn disable_aslr() -> Option<String> {
    Some("addresses stay random, and time and memory are measured only when a program ends".into())
}

pub fn enlarge_pipe(_: BorrowedFd) {}

pub fn splice(_: BorrowedFd, _: BorrowedFd) -> usize {
    0
}

pub fn add_permissions(_: &Path, path: &Path, bits: u32) {
    if let Ok(found) = fs::symlink_metadata(path) {
        let _ = fs::set_permissions(
            path,
            fs::Permissions::from_mode(found.permissions().mode() | bits),
        );
    }
}

pub fn may_wait_for(_: BorrowedFd) -> bool {
    true
}

pub fn descendants() -> Vec<Pid> {
    Vec::new()
}

pub fn unlinked_bytes(_: &Path) -> u64 {
    0
}

pub fn memory_file_bytes(_: u64) -> u64 {
    0
}

pub struct Footprint {}

impl Footprint {
    pub fn new() -> Self {
        Self {}
    }

    pub fn shrink(&self) {}

    pub fn shrink_if_large(&self) {}
}

#[derive(Default)]
pub struct TreeSampler {}

impl TreeSampler {
    pub fn sample(&mut self, reaped: Duration, _: u64, _: &Limits) -> Sample {
        Sample { cpu: reaped, ..Sample::default() }
    }
}

/// There is no isolation here, so there are no values of this type.
pub enum Isolator {}

impl Isolator {
    pub fn new(_: &Setup, _: &mut Vec<String>) -> io::Result<Self> {
        Err(io::Error::other("it needs Linux"))
    }

    pub fn prepare(&mut self, _: &RunRequest, _: SharedFolders) -> io::Result<RunDirs> {
        match *self {}
    }

    pub fn spawn(&mut self, _: &mut Exec, _: &RunDirs, _: &Limits) -> io::Result<Pid> {
        match *self {}
    }

    pub fn detached_memory(&self) -> u64 {
        match *self {}
    }

    pub fn seccomp_listener(&self) -> Option<BorrowedFd<'_>> {
        match *self {}
    }

    pub fn resume_calls(&mut self) {}

    pub fn answer_notification(&mut self, _: Pid) {
        match *self {}
    }

    pub fn may_restart(&self) -> bool {
        match *self {}
    }

    pub fn must_restart(&self) -> bool {
        match *self {}
    }

    pub fn shared_use(&self) -> SharedUse {
        match *self {}
    }

    pub fn refused(&self) -> Option<Refusal> {
        match *self {}
    }

    pub fn clean_up(&mut self) -> io::Result<()> {
        match *self {}
    }
}
