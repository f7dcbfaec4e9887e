//! Limits on memory, processes, output and files, and how a crash is named.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

use super::setting::{Setting, asking, eventually, expect, figure};
use crate::support::Project;

in_each_setting!(memory_is_that_of_the_tree, the_other_limits_hold, small_limits_are_fair);

pub const NAME: &str = "greedy.c";

/// A problem with a case for each of the things that `greedy.c` can do.
pub fn greedy(settings: &str, words: &[&str]) -> Project {
    let project = asking(settings, words);
    project.student(NAME, include_str!("programs/greedy.c"));
    project
}

fn memory_is_that_of_the_tree(setting: Setting) {
    let sound = ["idle", "honest", "reserve", "recurse", "sharing", "read"];
    let too_large = ["hog", "bottomless", "family"];
    let project =
        greedy("[limits]\nmemory = '256MiB'\ntime = 20", &[&sound[..], &too_large].concat());
    project.case("read", format!("read\n{}", "0123456\n".repeat(4 << 20)), "ok\n");
    let run = setting.grade(&project, "");
    sound.iter().for_each(|case| expect(&run, NAME, case, "accepted", ""));
    too_large.iter().for_each(|case| expect(&run, NAME, case, "memory_limit", "256 MiB"));
    // Neither the judge, nor the launcher, nor 32 MiB of input is the program's.
    let bounds = [
        ("idle", 0.5..6.0),
        ("read", 0.5..6.0),
        ("honest", 149.0..160.0),
        ("sharing", 99.0..130.0),
        ("hog", 256.0..512.0),
    ];
    for (case, mib) in bounds {
        let used = figure(&run, NAME, case, "memory_kib") / 1024.0;
        assert!(mib.contains(&used), "{case} used {used} MiB");
    }
}

#[test]
#[ignore = "needs root, user namespaces and Landlock"]
fn detached_segments_and_files_in_memory_count_as_memory() {
    for setting in Setting::current() {
        let project = greedy("[limits]\nmemory = '256MiB'\ntime = 20", &["segments", "memfd"]);
        let run = setting.grade(&project, "");
        expect(&run, NAME, "segments", "memory_limit", "");
        expect(&run, NAME, "memfd", "memory_limit", "");
    }
}

#[test]
#[ignore = "needs root and Landlock"]
fn shared_pages_count_once_where_root_may_not_trace() {
    let project = greedy("[limits]\nmemory = '256MiB'\ntime = 20", &["sharing"]);
    let mut command = Setting { isolation: "landlock", ..Setting::HERE }.grading(&project, "");
    let lacking = [CapabilitySet::SYS_PTRACE, CapabilitySet::PERFMON, CapabilitySet::SYS_ADMIN];
    let as_in_docker =
        move || Ok(lacking.into_iter().try_for_each(remove_capability_from_bounding_set)?);
    // SAFETY: the closure only makes system calls.
    project.run(unsafe { command.pre_exec(as_in_docker) }).exits(0);
}

fn the_other_limits_hold(setting: Setting) {
    let table = [
        ("forks", "runtime_error", "more than 16 processes"),
        ("threads", "runtime_error", "more than 16 processes"),
        ("print", "output_limit", "printed more than the 1 MiB"),
        ("file", "output_limit", "4 MiB"),
        ("files", "output_limit", "4 MiB"),
        ("scribble", "accepted", ""),
        ("debug", "accepted", ""),
        ("signals", "accepted", ""),
        ("segfault", "runtime_error", "SIGSEGV (segmentation fault)"),
        ("abort", "runtime_error", "SIGABRT (aborted)"),
        ("exit", "runtime_error", "exited with code 7"),
    ];
    let limits = "[limits]\nprocesses = 16\noutput = '1MiB'\ndisk = '4MiB'\ntime = 5";
    let project = greedy(limits, &table.map(|row| row.0));
    let run = setting.grade(&project, "");
    table.iter().for_each(|(case, verdict, words)| expect(&run, NAME, case, verdict, words));
    assert!(project.read("out/results.json").len() < 200_000);
}

/// Nothing of the judge's own counts against a limit, however small.
fn small_limits_are_fair(setting: Setting) {
    let project = Project::with(
        "[limits]\nmemory = '4MiB'\ndisk = '1KiB'\n\
         [[case]]\nname = 'plain'\nexpected = ''\n\
         [[case]]\nname = 'command'\ncommand = 'exec {run}'",
    );
    let source =
        "#include <stdio.h>\nint main(void) { return fputs(\"hi\", fopen(\"note\", \"w\")) < 0; }";
    project.student("small.c", source);
    setting.grade(&project, "").exits(0);
}

#[test]
fn limits_hold_without_isolation() {
    let project =
        greedy("[limits]\nmemory = '256MiB'\noutput = '1MiB'\ntime = 20", &["hog", "print"]);
    let run = Setting::HERE.unconfined().grade(&project, "");
    expect(&run, NAME, "hog", "memory_limit", "");
    expect(&run, NAME, "print", "output_limit", "");
}

#[test]
fn endless_printing_leaves_the_judge_small() {
    let project = greedy("[limits]\noutput = '200MiB'\ntime = 20", &["print"]);
    let mut judge = Setting::HERE.grading(&project, "").stdout(Stdio::null()).spawn().unwrap();
    let (mut peak, status) = (0, format!("/proc/{}/status", judge.id()));
    eventually("the judge ends", || {
        let text = std::fs::read_to_string(&status).unwrap();
        let kib = text.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = kib.map_or(peak, |kib| kib.trim().parse().unwrap());
        judge.try_wait().unwrap()
    });
    assert!(project.read("out/results.json").contains("output_limit"));
    assert!((1..100 << 10).contains(&peak), "{peak} KiB");
}

#[test]
fn output_and_checker_messages_may_be_larger_than_a_pipe() {
    let project = Project::with("[compare]\nchecker = 'check.sh'");
    let chatter = "head -c 1000000 /dev/zero; head -c 1000000 /dev/zero >&2";
    project.case("big", "x\n".repeat(500_000), "");
    project.file(
        "p/check.sh",
        format!("#!/bin/sh\n{chatter}\n[ $(wc -c) = 2000000 ] && exit 42\nexit 43\n"),
    );
    project.shell("chatty.sh", &format!("{chatter}; cat"));
    project.grade().exits(0);
}
