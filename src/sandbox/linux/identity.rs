//! Forks the launcher from the reaper, and manages the user ids and capabilities of the launcher
//! and its programs.

use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use rustix::process::{Pid, getegid, geteuid};
use rustix::thread::CapabilitySet;

use super::{name_step, syscall_result};
use crate::model::Isolation;
use crate::sandbox::folder::NOBODY;
use crate::sandbox::system::is_system;

/// Forks the launcher. It returns the launcher's pid in the reaper, and `None` in the launcher.
///
/// Under `namespaces`, the launcher starts as the first process of new namespaces. The reaper stays
/// outside them, because only a process outside can map more than one user id.
pub fn fork_launcher(isolation: Isolation) -> io::Result<Option<Pid>> {
    let namespaces = match isolation {
        Isolation::Namespaces => {
            libc::CLONE_NEWUSER
                | libc::CLONE_NEWNS
                | libc::CLONE_NEWPID
                | libc::CLONE_NEWNET
                | libc::CLONE_NEWIPC
                | libc::CLONE_NEWUTS
        }
        _ => 0,
    };
    let become_subreaper = || rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    become_subreaper()?;
    let (mut wait, mut go) = io::pipe()?;
    // SAFETY: with no stack and no shared memory this is `fork`, and this process has one thread.
    let cloned = syscall_result(unsafe {
        libc::syscall(libc::SYS_clone, namespaces | libc::SIGCHLD, 0, 0, 0, 0)
    });
    let action = if namespaces == 0 { "fork" } else { "create a user namespace" };
    match Pid::from_raw(name_step(action, cloned)? as i32) {
        Some(launcher) => {
            if namespaces != 0 {
                name_step("map user ids", map_ids(launcher))?;
            }
            go.write_all(&[1])?;
            Ok(Some(launcher))
        }
        None => {
            drop(go);
            if wait.read(&mut [0])? == 0 {
                // The reaper has failed, and will tell the judge why.
                std::process::exit(1);
            }
            become_subreaper()?;
            Ok(None)
        }
    }
}

/// Maps ids into the launcher's user namespace, where each keeps its number. Root maps all ids, so
/// that it can read any toolchain and can run programs as the user `nobody`.
fn map_ids(launcher: Pid) -> io::Result<()> {
    let file = |name: &str| format!("/proc/{}/{name}", launcher.as_raw_nonzero());
    let map_all = |name: &str| {
        let ranges =
            ranges(name).into_iter().map(|(first, count)| format!("{first} {first} {count}\n"));
        fs::write(file(name), ranges.collect::<String>())
    };
    if geteuid().is_root() && can_become_nobody() {
        return map_all("uid_map").and_then(|()| map_all("gid_map"));
    }
    fs::write(file("setgroups"), "deny")?;
    fs::write(file("uid_map"), format!("{0} {0} 1", geteuid().as_raw()))?;
    fs::write(file("gid_map"), format!("{0} {0} 1", getegid().as_raw()))
}

/// Returns the ranges of ids that exist in this user namespace, each as a first id and a count.
fn ranges(map: &str) -> Vec<(u64, u64)> {
    let text = fs::read_to_string(format!("/proc/self/{map}"))
        .unwrap_or_else(|_| format!("0 0 {}", u32::MAX));
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().map(str::parse);
        Some((numbers.next()?.ok()?, numbers.nth(1)?.ok()?))
    };
    text.lines().filter_map(range).collect()
}

/// Returns whether this process can run programs as the user `nobody`, and still kill them and
/// remove their files.
pub fn can_become_nobody() -> bool {
    let needed = CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::CHOWN
        | CapabilitySet::KILL
        | CapabilitySet::DAC_OVERRIDE;
    let exists = |map| {
        ranges(map).iter().any(|&(first, count)| (first..first + count).contains(&NOBODY.into()))
    };
    geteuid().is_root()
        && rustix::thread::capabilities(None).is_ok_and(|held| held.effective.contains(needed))
        && exists("uid_map")
        && exists("gid_map")
        && !fs::read_to_string("/proc/self/setgroups").is_ok_and(|rule| rule.starts_with("deny"))
}

/// Returns the home that `/etc/passwd` lists for a user, unless that is a folder of the system.
pub fn listed_home(user: u32) -> Option<PathBuf> {
    let users = fs::read_to_string("/etc/passwd").ok()?;
    let home = users.lines().find_map(|line| {
        let mut fields = line.split(':');
        (fields.nth(2)?.parse() == Ok(user)).then(|| fields.nth(2)).flatten()
    });
    let is_system = |home: &PathBuf| is_system(home) || home.starts_with("/dev");
    home.map(PathBuf::from).filter(|home| home.iter().count() > 1 && !is_system(home))
}

/// Calls `look`, which reads a program's `/proc` folder. If that fails for root, it tries again as
/// the user `nobody`, because root in a container may not be allowed to trace other users.
pub fn read_proc<T>(look: impl Fn() -> Option<T>) -> Option<T> {
    look().or_else(|| geteuid().is_root().then(|| as_user(NOBODY, &look))?)
}

/// Does `work` with the rights to files of this user and its group. The caller must be root.
pub fn as_user<T>(user: u32, work: impl FnOnce() -> T) -> T {
    // SAFETY: the calls take no pointers, and change only this thread's access to files.
    let open_files_as = |uid, gid| unsafe { (libc::setfsuid(uid), libc::setfsgid(gid)) };
    let (uid, gid) = open_files_as(user, user);
    let done = work();
    open_files_as(uid as u32, gid as u32);
    done
}

/// Makes sure that no `exec` below this process can gain privileges. The bounding set must be
/// emptied even with `no_new_privs`, because an `exec` that would have gained capabilities turns
/// address randomisation back on.
pub fn forbid_new_privileges() -> io::Result<()> {
    for capability in 0..64 {
        // SAFETY: the call takes no pointers. It fails harmlessly for a user without capabilities.
        unsafe { libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0) };
    }
    let _ = rustix::thread::set_thread_groups(&[]);
    name_step("set no_new_privs", rustix::thread::set_no_new_privs(true))
}
