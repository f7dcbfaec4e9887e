//! Landlock rulesets: the files that a program may open.

use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use crate::sandbox::system::Layer;

pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// The kernel's Landlock version, or 0. The crate would skip what is missing without a word.
pub fn version() -> i32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads nothing.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }.max(0)
        as i32
}

/// A ruleset that denies all but reading and running under `readable`, and anything under `writable`.
pub fn ruleset<'a>(
    version: i32,
    readable: impl IntoIterator<Item = &'a Path>,
    writable: impl IntoIterator<Item = &'a Path>,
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
        for (path, mut access) in
            readable.chain(writable.into_iter().map(|path| (path, AccessFs::from_all(abi))))
        {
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

/// The paths to allow so that exactly the shown layers can be read. Landlock can only allow, so a
/// folder with something hidden in it is replaced by its other entries.
pub fn grants(layers: &[Layer]) -> Vec<PathBuf> {
    let hidden: Vec<_> =
        layers.iter().filter(|layer| !layer.shown).map(|layer| &layer.real).collect();
    let mut pending: Vec<_> =
        layers.iter().filter(|layer| layer.shown).map(|layer| layer.real.clone()).collect();
    let mut granted = Vec::new();
    while let Some(path) = pending.pop() {
        if !hidden.iter().any(|secret| secret.starts_with(&path)) {
            granted.push(path);
        } else if !hidden.contains(&&path) {
            // A rule on a link would apply to its target.
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            pending.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
                    .map(|entry| entry.path()),
            );
        }
    }
    granted
}
