//! When the judge is stopped or the machine fails it, nothing is left running and nobody gets a zero.

use std::ffi::CString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use super::setting::{
    Owned, Process, Setting, USER, asking, eventually, is_root, processes, tag, tagged,
};
use crate::support::{ADD, Project, Run};

in_each_setting!(
    a_signal_leaves_nothing_behind,
    a_dead_launcher_costs_no_points,
    a_strict_umask_changes_nothing,
);

/// Hands in a program that starts a child and waits, for up to two minutes.
fn add_sleeper(project: &Project) {
    let nap = format!("sh -c 'sleep 120; :' {}", tag(project));
    project.shell("sleeper.sh", &format!("{nap} &\n{nap}"));
}

/// Everything below `root`, parents first.
fn family(root: i32) -> Vec<Process> {
    let (all, mut found) = (processes(), Vec::new());
    let mut pending = vec![root];
    while let Some(parent) = pending.pop() {
        for child in all.iter().filter(|process| process.parent == parent) {
            pending.push(child.pid);
            found.push(child.clone());
        }
    }
    found
}

/// Waits until the sleeper is asleep, and returns all the judge's processes.
fn asleep(judge: &Owned) -> Vec<Process> {
    eventually("the program sleeps", || {
        let family = family(judge.0.id() as i32);
        let naps = family.iter().filter(|process| process.command.starts_with("sleep 120"));
        (naps.count() == 2).then_some(family)
    })
}

fn all_end(family: &[Process]) {
    let is_member = |now: &Process| {
        family.iter().any(|then| then.pid == now.pid && then.command == now.command)
    };
    eventually("they all end", || (!processes().iter().any(is_member)).then_some(()));
}

fn a_signal_leaves_nothing_behind(setting: Setting) {
    let project = asking("[limits]\ntime = 100", &["a"]);
    project.shell("sound.sh", "echo ok");
    setting.grade(&project, "").exits(0);
    let reports =
        || (project.read("out/results.json"), fs::read_dir(project.path("out")).unwrap().count());
    let temporary = || fs::read_dir(project.path("tmp")).unwrap().count();
    let before = reports();
    add_sleeper(&project);
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut judge = Owned(setting.grading(&project, "").process_group(0).spawn().unwrap());
        let family = asleep(&judge);
        // To the judge's whole group, as a terminal or a CI runner sends it.
        kill_process_group(Pid::from_child(&judge.0), signal).unwrap();
        assert_eq!(judge.0.wait().unwrap().signal(), Some(signal.as_raw()));
        all_end(&family);
        assert_eq!(reports(), before);
        assert_eq!(temporary(), usize::from(signal == Signal::KILL));
    }
    fs::remove_file(project.path("class/sleeper.sh")).unwrap();
    setting.grade(&project, "").exits(0);
    assert_eq!(temporary(), 0);
}

fn a_dead_launcher_costs_no_points(setting: Setting) {
    let project = asking("[limits]\ntime = 100", &["a"]);
    project.shell("sound.sh", "echo ok");
    add_sleeper(&project);
    let mut judge = Owned(setting.grading(&project, "").stdout(Stdio::null()).spawn().unwrap());
    // The first death is put down to chance, and the run is tried again.
    for _ in 0..2 {
        let mut family = asleep(&judge);
        let script = family.iter().find(|process| process.command.contains("sleeper.sh")).unwrap();
        kill_process(Pid::from_raw(script.parent).unwrap(), Signal::KILL).unwrap();
        family.retain(|process| !process.command.starts_with("judge "));
        all_end(&family);
    }
    let code = judge.0.wait().unwrap().code();
    let results = serde_json::from_str(&project.read("out/results.json")).unwrap();
    let run = Run { code, stdout: String::new(), stderr: String::new(), results };
    let run = ungraded(run, "sleeper.sh").verdicts(&[("sound.sh", "accepted")]);
    assert_eq!(run.case("sleeper.sh", "a")["reason"], "the launcher process died");
    assert!(tagged(&project).is_empty());
}

#[track_caller]
fn ungraded(run: Run, name: &str) -> Run {
    let run = run.exits(3).verdicts(&[(name, "judge_error")]);
    assert_eq!(run.row(name)["score"], Value::Null);
    run
}

fn a_strict_umask_changes_nothing(setting: Setting) {
    let project = Project::with(
        "[[case]]\nname = 'a'\nfiles = { 'data/given' = 'ok' }\nexpected_files = { made = 'ok' }",
    );
    project.shell("copy.sh", "cp data/given made");
    project.student(
        "copy.c",
        "#include <stdlib.h>\nint main(void) { return system(\"cp data/given made\"); }",
    );
    // The second run unpacks the build from the cache.
    for change in ["", "\nargs = ['again']"] {
        project.file("p/problem.toml", project.read("p/problem.toml") + change);
        let mut command = setting.grading(&project, "");
        // SAFETY: the closure makes one system call.
        unsafe { command.pre_exec(|| Ok(_ = libc::umask(0o077))) };
        project.run(&mut command).exits(0);
    }
}

#[test]
fn an_unreadable_file_is_nobodys_zero() {
    let setting = Setting { demoted: is_root(), ..Setting::HERE };
    let project = Project::adder("");
    project.student("sound.sh", ADD).student("locked.sh", ADD);
    let lock = |name| fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o0));
    lock("class/locked.sh").unwrap();
    ungraded(setting.grade(&project, ""), "locked.sh")
        .verdicts(&[("sound.sh", "accepted")])
        .says(&["locked.sh: Permission denied"]);
    lock("p/cases/zero.out").unwrap();
    setting.grade(&project, "").exits(2).says(&["zero.out", "Permission denied"]);
}

/// Grades with a tmpfs of `size` on the project's `dir`. Only the judge's own mount namespace has it.
fn with_small_disk(setting: Setting, project: &Project, dir: &str, size: &str) -> Run {
    fs::create_dir_all(project.path(dir)).unwrap();
    let usual = setting.grading(project, "--no-cache");
    let [target, options] = [project.path(dir).to_str().unwrap(), &format!("size={size}")]
        .map(|text| CString::new(text).unwrap());
    // `usual` would change the user before the mount, so this does it after.
    let mut command = Command::new(usual.get_program());
    command.args(usual.get_args()).current_dir(project.path(""));
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let enter = move || {
        // SAFETY: no pointers.
        if unsafe { libc::unshare(libc::CLONE_NEWNS) } != 0 {
            return Err(std::io::Error::last_os_error());
        }
        mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        mount(c"tmpfs", &target, c"tmpfs", MountFlags::empty(), Some(&*options))?;
        // SAFETY: no pointers.
        if setting.demoted && unsafe { libc::setgid(USER) != 0 || libc::setuid(USER) != 0 } {
            return Err(std::io::Error::last_os_error());
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls.
    project.run(unsafe { command.pre_exec(enter) })
}

#[test]
#[ignore = "needs root, user namespaces and Landlock"]
fn a_full_disk_is_nobodys_zero() {
    for setting in Setting::current() {
        let project = Project::with("[compare]\nmode = 'contains'");
        project.case("a", "", "ok\n");
        project.shell("printer.sh", "head -c 4000000 /dev/zero; echo ok");
        project.shell("writer.sh", "head -c 4000000 /dev/zero > file && echo ok");
        project
            .student("large.c", "char a[4000000] = {1}; int puts(); int main() { puts(\"ok\"); }");
        let run = with_small_disk(setting, &project, "tmp", "2m");
        let run = ungraded(ungraded(run, "printer.sh"), "large.c");
        for name in ["printer.sh", "large.c"] {
            assert!(run.row(name).to_string().contains("set TMPDIR"), "{}", run.stdout);
        }
        // Under namespaces, a program's files are not on that disk.
        let writer = if setting.isolation == "namespaces" { "accepted" } else { "judge_error" };
        run.verdicts(&[("writer.sh", writer)]);

        with_small_disk(setting, &project, "out", "4k").exits(3).says(&[
            "cannot write",
            "No space left",
            "--out",
        ]);
    }
}
