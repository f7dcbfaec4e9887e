//! Grading on many machines: shards, their merge, and Slurm.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT, eventually, shipped};

fn class(settings: &str) -> Project {
    let project = Project::adder(settings);
    let copied = std::fs::read(shipped("submissions/forms/right_offsets.c")).unwrap();
    project
        .file("p/r.sh", ADD)
        .student("a-b.sh", ADD)
        .student("a.sh", SUBTRACT)
        .student("c.sh", SUBTRACT)
        .student("d.sh", SUBTRACT);
    project.student("e.c", &copied).student("f.c", &copied).shell("g.sh", "exit 1");
    project
}

fn shard(project: &Project, shard: &str, args: &str) -> crate::support::Run {
    project.judge(&format!(
        "run p --submissions class --fail-under 0 --shard {shard} --out s{} {args}",
        &shard[..1]
    ))
}

#[test]
fn merged_shards_are_a_single_run() {
    let project = class("reference = 'r.sh'");
    let single = project.grade_with("--similarity").exits(1).steady();
    assert_eq!(
        ["clusters", "similar"].map(|field| single["problems"][0][field].as_array().unwrap().len()),
        [2, 1]
    );
    let grades = project.read("out/grades.csv");
    std::fs::remove_dir_all(project.path("out")).unwrap();
    for (index, share) in [("1/3", 3), ("2/3", 2), ("3/3", 2)] {
        shard(&project, index, "--similarity").exits(0).says(&[&format!("{share} submissions")]);
    }
    assert_eq!(project.judge("merge s3 s1 s2 --out out").exits(1).steady(), single);
    assert_eq!(project.read("out/grades.csv"), grades);
}

#[test]
fn a_shard_may_be_empty_and_has_a_folder_of_its_own() {
    let project = Project::adder("");
    project.student("a.sh", ADD);
    for index in 1..=2 {
        project.judge(&format!("run p --submissions class --shard {index}/2")).exits(0);
    }
    project
        .judge("merge reports/p-shard-1-of-2 reports/p-shard-2-of-2 --out out")
        .exits(0)
        .verdicts(&[("a.sh", "accepted")]);
    for bad in ["0/2", "3/2", "1"] {
        project.grade_with(&format!("--shard {bad}")).exits(2).says(&["I/N"]);
    }
}

#[test]
fn merge_refuses_missing_repeated_and_mismatched_shards_by_name() {
    let project = class("");
    shard(&project, "1/3", "");
    shard(&project, "3/3", "");
    let merge = |shards: &str| project.judge(&format!("merge {shards} --out merged")).exits(2);
    merge("s1 s3").says(&["missing: shard 2/3"]);
    merge("s1 s3 s3").says(&["shard 3/3 (s3) is repeated"]);
    merge("s1 s2 s3").says(&["s2/results.json"]);
    shard(&project, "2/4", "");
    merge("s1 s2 s3").says(&["shard 2/4 (s2)", "the number of shards"]);
    shard(project.file("p/problem.toml", "limits.time = 3"), "2/3", "");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the time limits"]);
    shard(project.file("p/problem.toml", "compare.mode = 'exact'"), "2/3", "");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the problems"]);
    shard(project.file("p/problem.toml", "policy.penalty = '10%'"), "2/3", "");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the policy"]);
    shard(project.file("p/problem.toml", ""), "2/3", "--case zero");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the list of cases"]);
    project.file("mine.csv", "student,points,comment\na,1,neat\n");
    shard(&project, "2/3", "--adjustments mine.csv");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the adjustments"]);
    shard(project.student("c.sh", ADD), "2/3", "");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "their files"]);
    shard(project.student("c.sh", SUBTRACT).student("late.sh", ADD), "2/3", "");
    merge("s1 s2 s3").says(&["shard 2/3 (s2)", "the list of submissions"]);
    project.grade();
    merge("out").says(&["out is not a shard"]);
    assert!(!project.path("merged").exists());
}

#[test]
fn shards_never_derive_their_own_time_limit() {
    let project = class("reference = 'r.sh'\nlimits.time = 'auto'");
    shard(&project, "1/1", "").exits(2).says(&["--limits-from"]);
    project.judge("check p --out limits").exits(0);
    project.file(
        "limits/results.json",
        project
            .read("limits/results.json")
            .replace("\"time_limit_ms\":1000", "\"time_limit_ms\":5000"),
    );
    shard(&project, "1/1", "--limits-from limits").exits(0);
    assert_eq!(
        project.judge("merge s1 --out out").results["problems"][0]["cases"][0]["time_limit_ms"],
        5000
    );
}

/// Without a configuration, Slurm's commands would go looking for a controller on the network.
fn class_for_slurm(settings: &str) -> Project {
    assert!(std::env::var_os("SLURM_CONF").is_some(), "run this under .ci/slurm");
    class(settings)
}

fn queue(name: &str) -> String {
    let output = Command::new("squeue")
        .args(["--noheader", "--format=%T", "--name", name])
        .output()
        .unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs a running Slurm"]
fn slurm_grades_as_one_run_would() {
    let project = class_for_slurm("reference = 'r.sh'\nlimits.time = 'auto'");
    let single = project.grade().exits(1);
    std::fs::remove_dir_all(project.path("out")).unwrap();
    let run = project
        .grade_with("--slurm 3 -- --time=5")
        .exits(1)
        .says(&["Submitted 3 shards", "of 3 shards done"]);
    assert_eq!(
        json!([run.results["students"], run.results["problems"][0]["clusters"]]),
        json!([single.results["students"], single.results["problems"][0]["clusters"]])
    );
    project
        .grade_with("--slurm 2 -- --partition=no-such")
        .exits(2)
        .says(&["sbatch failed", "partition"]);
}

#[test]
#[ignore = "needs a running Slurm"]
fn a_failed_shard_is_named_and_can_be_repeated_alone() {
    let project = class_for_slurm("");
    let run = project
        .file("out/shards/2", "in the way")
        .grade_with("--slurm 2")
        .exits(3)
        .says(&["shard 2/2 failed", "out/shards/2.log"]);
    assert!(!run.stderr.contains("shard 1/2 failed"));
    std::fs::remove_file(project.path("out/shards/2")).unwrap();
    let commands: Vec<_> = run
        .stderr
        .lines()
        .filter(|line| line.starts_with("  "))
        .map(|line| line.trim().split_once(' ').unwrap().1)
        .collect();
    project.judge(commands[0]).exits(0);
    assert_eq!(
        project.judge(commands[1]).exits(1).results["students"].as_array().unwrap().len(),
        7
    );
}

#[test]
#[ignore = "needs a running Slurm"]
fn ctrl_c_cancels_the_array() {
    let (project, name) = (class_for_slurm(""), format!("cancel-{}", std::process::id()));
    let judge = project
        .command(&format!("run p --submissions class --slurm 2 -- --hold --job-name={name}"))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the array is queued", || !queue(&name).is_empty());
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&judge),
        rustix::process::Signal::INT,
    )
    .unwrap();
    assert!(
        String::from_utf8(judge.wait_with_output().unwrap().stderr)
            .unwrap()
            .contains("Cancelled Slurm job")
    );
    eventually("the queue is empty", || queue(&name).is_empty());
}
