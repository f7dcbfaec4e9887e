//! What stands in for `linux/` on other Unix systems: limits only, and no view of the process tree.

use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::Pid;

use super::process::{Exec, Sample};
use super::room::Places;
use super::wire::{Request, Setup};
use crate::model::{Isolation, Limits};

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

/// Without a subreaper a keeper could do nothing, so this process is the launcher.
pub fn split(_: Isolation) -> io::Result<Option<Pid>> {
    Ok(None)
}

pub fn steady_addresses() -> Option<String> {
    Some("addresses stay random, and time and memory are measured only when a program ends".into())
}

pub fn widen(_: BorrowedFd) {}

pub fn grant(_: &Path, path: &Path, bits: u32) {
    if let Ok(found) = fs::symlink_metadata(path) {
        let _ = fs::set_permissions(
            path,
            fs::Permissions::from_mode(found.permissions().mode() | bits),
        );
    }
}

pub fn descendants() -> Vec<Pid> {
    Vec::new()
}

pub fn unlinked_bytes(_: &Path) -> u64 {
    0
}

pub struct Footprint {}

impl Footprint {
    pub fn new() -> Self {
        Self {}
    }

    pub fn shrink(&self) {}
}

#[derive(Default)]
pub struct Tree {}

impl Tree {
    pub fn sample(&mut self, reaped: Duration, _: u64, _: &Limits) -> Sample {
        Sample { cpu: reaped, ..Sample::default() }
    }
}

/// There is no isolation here, so there are no values of this type.
pub enum Cell {}

impl Cell {
    pub fn new(_: &Setup, _: &mut Vec<String>) -> io::Result<Self> {
        Err(io::Error::other("it needs Linux"))
    }

    pub fn prepare(&mut self, _: &Request) -> io::Result<Places> {
        match *self {}
    }

    pub fn spawn(&mut self, _: &mut Exec, _: &Places, _: &Limits) -> io::Result<Pid> {
        match *self {}
    }

    pub fn detached_memory(&self) -> u64 {
        match *self {}
    }

    pub fn questions(&self) -> Option<BorrowedFd<'_>> {
        match *self {}
    }

    pub fn answer(&self, _: Pid, _: &Places) {
        match *self {}
    }

    pub fn tidy(&mut self) -> io::Result<()> {
        match *self {}
    }
}
