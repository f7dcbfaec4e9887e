//! The limits on what the judge loads.

use std::fs::File;

use crate::support::{ADD, Project};

#[test]
fn a_problem_past_the_limits_is_refused() {
    let seeded = |name| format!("[[case]]\nname = '{name}'\nseed = 1\ncount = 60000\n");
    let generated = "generator = 'builtin:forms'\nreference = 'builtin:forms'\n";
    let table = [
        ("#".repeat(17 << 20), "larger than 16 MiB"),
        (format!("title = {}", "[".repeat(100_000)), "not valid TOML"),
        (format!("title = {}1{}", "{a=".repeat(20_000), "}".repeat(20_000)), "not valid TOML"),
        (format!("{}a = 1", "a.".repeat(100_000)), "not valid TOML"),
        (format!("{generated}{}{}", seeded("a"), seeded("b")), "more than 100000 cases"),
    ];
    for (problem, words) in table {
        let project = Project::with(&problem);
        project.student("add.sh", ADD);
        let run = project.grade().exits(2).says(&["problem.toml", words]);
        assert!(run.stderr.len() < 10_000);
    }
}

#[test]
fn a_submission_past_the_limits_is_left_ungraded() {
    let project = Project::adder("");
    project.student("sound.sh", ADD).student("large/add.sh", ADD).student("many/add.sh", ADD);
    File::create(project.path("class/large/data")).unwrap().set_len(1 << 40).unwrap();
    for number in 0..5000 {
        File::create(project.path(&format!("class/many/{number}"))).unwrap();
    }
    project
        .grade()
        .exits(3)
        .verdicts(&[("sound.sh", "accepted"), ("large", "judge_error"), ("many", "judge_error")])
        .says(&["more than 5000 files or 256 MiB"]);
}
