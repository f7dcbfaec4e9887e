//! How the tier is chosen, and what the user is told about it.

use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long};

use super::setting::Setting;
use crate::support::{ADD, Project};

/// Puts `command` under a seccomp filter that refuses `calls`, and user namespaces if asked.
fn refuse(command: &mut Command, user_namespaces: bool, calls: &[c_long]) {
    let step = |code: u32, k: u32, jt, jf| libc::sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let unless = |call: c_long, skip| step(BPF_JMP | BPF_JEQ, call as u32, 0, skip);
    let fail = |error: i32| step(BPF_RET, libc::SECCOMP_RET_ERRNO | error as u32, 0, 0);
    let mut filter = Vec::new();
    for &call in calls {
        filter.extend([load(0), unless(call, 1), fail(libc::EPERM)]);
    }
    if user_namespaces {
        let has_flag = step(BPF_JMP | BPF_JSET, libc::CLONE_NEWUSER as u32, 0, 1);
        filter.extend([load(0), unless(libc::SYS_clone3, 1), fail(libc::ENOSYS)]);
        for call in [libc::SYS_clone, libc::SYS_unshare] {
            filter.extend([load(0), unless(call, 3), load(16), has_flag, fail(libc::EPERM)]);
        }
    }
    filter.push(step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0));
    let install = move || {
        rustix::thread::set_no_new_privs(true)?;
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: `program` points to `len` instructions.
        match unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(install) };
}

fn class_of_one() -> Project {
    let project = Project::adder("");
    project.student("add.sh", ADD);
    project
}

fn falls_back(setting: Setting) {
    let project = class_of_one();
    // Docker refuses the namespace itself. Ubuntu lets it be made, and refuses the first mount.
    for (user_namespaces, calls) in [(true, &[][..]), (false, &[libc::SYS_mount])] {
        let run = |mut command: Command| {
            refuse(&mut command, user_namespaces, calls);
            project.run(&mut command)
        };
        let graded = run(setting.grading(&project, "")).exits(0).says(&["Isolation: landlock"]);
        assert_eq!(graded.results["isolation"], "landlock");
        run(Setting { isolation: "namespaces", ..setting }.grading(&project, ""))
            .exits(2)
            .says(&["namespaces isolation does not work here", "judge doctor"]);
        run(setting.command(&project, "doctor")).exits(0).says(&[
            "✗ namespaces",
            "user namespaces",
            "will use landlock",
        ]);
    }
}

#[test]
fn auto_falls_back_to_landlock() {
    falls_back(Setting::HERE);
}

#[test]
#[ignore = "needs root, user namespaces and Landlock"]
fn auto_prefers_namespaces_for_root_and_for_a_user() {
    for demoted in [false, true] {
        let setting = Setting { demoted, ..Setting::HERE };
        assert_eq!(setting.grade(&class_of_one(), "").exits(0).results["isolation"], "namespaces");
        falls_back(setting);
    }
}

#[test]
fn none_is_never_chosen_silently() {
    let project = class_of_one();
    let run = |mut command: Command| {
        refuse(&mut command, true, &[libc::SYS_landlock_create_ruleset]);
        project.run(&mut command)
    };
    let refused = run(Setting::HERE.grading(&project, "")).exits(2);
    assert!(refused.says(&["no Landlock", "--isolation none"]).results.is_null());
    run(project.command("doctor")).says(&["✗ landlock", "will stop here"]);
    run(Setting::HERE.unconfined().grading(&project, "")).exits(0).says(&["Isolation: none"]);
}

#[test]
fn what_cannot_be_enforced_is_reported() {
    let project = class_of_one();
    let setting = Setting { isolation: "landlock", abi: Some(1), demoted: false };
    let mut command = setting.grading(&project, "");
    refuse(&mut command, false, &[libc::SYS_personality]);
    let stack = rustix::process::Rlimit { current: Some(8 << 20), maximum: Some(8 << 20) };
    // SAFETY: the closure makes one system call.
    unsafe {
        command.pre_exec(move || {
            Ok(rustix::process::setrlimit(rustix::process::Resource::Stack, stack)?)
        })
    };
    let notes = ["Landlock version 1", "addresses stay random", "`ulimit -H -s` is 8 MiB"];
    let run = project.run(&mut command).exits(0).says(&notes);
    assert!(notes.iter().all(|note| run.results["isolation_notes"].to_string().contains(note)));
}

#[test]
fn a_mistyped_landlock_version_is_refused() {
    let project = class_of_one();
    project
        .run(Setting::HERE.grading(&project, "").env("JUDGE_LANDLOCK_ABI", "four"))
        .exits(2)
        .says(&["JUDGE_LANDLOCK_ABI is `four`"]);
}
