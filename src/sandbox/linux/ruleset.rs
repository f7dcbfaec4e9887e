//! Builds Landlock rulesets, which list the files that a program may open.

use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use crate::sandbox::system::PathRule;

pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// Returns the kernel's Landlock version, or 0 if it has none. The kernel is asked directly,
/// because the `landlock` crate would silently skip missing features.
pub fn version() -> i32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads nothing.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }.max(0)
        as i32
}

/// Builds a ruleset that allows only reading and executing under `readable`, and everything under
/// `writable`. Under `listable` it allows only reading the names in folders. In `parent`, the
/// folder around the working folder, it allows plain files and new folders, but no folder can be
/// moved or removed.
pub fn ruleset<'a>(
    version: i32,
    readable: impl IntoIterator<Item = &'a Path>,
    writable: impl IntoIterator<Item = &'a Path>,
    listable: &'a [PathBuf],
    parent: &'a Path,
) -> io::Result<OwnedFd> {
    let abi = ABI::from(version);
    let build = || {
        let mut ruleset = Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(abi))?;
        if version >= 6 {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let mut ruleset = ruleset.create()?;
        let readable = readable.into_iter().map(|path| (path, AccessFs::from_read(abi)));
        let writable = writable.into_iter().map(|path| (path, AccessFs::from_all(abi)));
        let listable = listable.iter().filter(|path| path.is_dir());
        let listable = listable.map(|path| (path.as_path(), AccessFs::ReadDir.into()));
        let plain_files =
            AccessFs::from_file(abi) | AccessFs::ReadDir | AccessFs::MakeReg | AccessFs::RemoveFile;
        let parent = [(parent, plain_files | AccessFs::MakeDir)];
        for (path, mut access) in readable.chain(writable).chain(listable).chain(parent) {
            let Ok(fd) = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            else {
                continue;
            };
            if !rustix::fs::fstat(&fd)
                .is_ok_and(|found| FileType::from_raw_mode(found.st_mode).is_dir())
            {
                access &= AccessFs::from_file(abi);
            }
            ruleset = ruleset.add_rule(PathBeneath::new(fd, access))?;
        }
        Ok::<_, landlock::RulesetError>(ruleset)
    };
    Option::from(build().map_err(io::Error::other)?)
        .ok_or_else(|| io::Error::other("Landlock made no ruleset"))
}

/// Returns the paths to allow so that exactly the visible paths can be read. Landlock has no rules
/// that deny, so a folder with something hidden in it is replaced by its other entries.
pub fn allowed_paths(path_rules: &[PathRule]) -> Vec<PathBuf> {
    let hidden: Vec<_> =
        path_rules.iter().filter(|rule| !rule.visible).map(|rule| &rule.real_path).collect();
    let mut pending: Vec<_> =
        path_rules.iter().filter(|rule| rule.visible).map(|rule| rule.real_path.clone()).collect();
    let mut allowed = Vec::new();
    while let Some(path) = pending.pop() {
        if !hidden.iter().any(|hidden_path| hidden_path.starts_with(&path)) {
            allowed.push(path);
        } else if !hidden.contains(&&path) {
            // Symbolic links are skipped, because a rule on a link would apply to its target.
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            pending.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
                    .map(|entry| entry.path()),
            );
        }
    }
    allowed
}
