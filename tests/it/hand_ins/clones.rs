//! Hand-ins that are git clones.

use super::versions::grade;
use crate::support::{ADD, Project};

/// Makes a clone with a program by one author on 20 September, and a change to `path` by another on the 25th.
fn commit_twice(project: &Project, student: &str, [first, second, path]: [&str; 3], then: &str) {
    let script = r#"export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; git init -q .
        commit() { git add -A; GIT_COMMITTER_DATE="$2 12:00 -0400" git -c user.name="$1" -c user.email=a@b commit -q -m work; }
        commit "$1" 2024-09-20 && mkdir -p "$(dirname "$3")" && echo '# more' >> "$3" && commit "$2" 2024-09-25 && $4"#;
    project.student(&format!("{student}/a.sh"), ADD);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, "sh", first, second, path, then]);
    project.run(shell.current_dir(project.path(&format!("class/{student}")))).exits(0);
}

#[test]
#[ignore = "needs git"]
fn somebody_elses_commit_counts_only_if_it_changes_the_work() {
    let project = Project::adder("");
    for (student, author, path, day) in [
        ("ann", "TA", "README.md", "20"),
        ("bo", "x[bot]", "a.sh", "25"),
        ("cy", "A", "README.md", "25"),
    ] {
        commit_twice(&project, student, ["A", author, path], "git repack -adq");
        let run = project.grade();
        assert_eq!(
            run.row(student)["arrival"]["time"].as_str().unwrap()[..10],
            format!("2024-09-{day}")
        );
    }
    let mut clone = std::process::Command::new("git");
    clone.args([
        "clone",
        "--depth=1",
        &format!("file://{}", project.path("class/bo").display()),
        "di",
    ]);
    project.run(clone.current_dir(project.path("class"))).exits(0);
    assert!(project.grade().row("di")["arrival"]["time"].is_null());
    let run = project.file("p/problem.toml", "[[case]]\ncommand = 'test -s README.md'").grade();
    assert_eq!(run.row("ann")["arrival"]["time"].as_str().unwrap()[..10], *"2024-09-25");
}

#[test]
#[ignore = "needs git"]
fn the_marks_and_tests_that_staff_commit_make_nobody_late() {
    let project = Project::adder("");
    let class = [
        ("ann", "TA", "marks.txt", "20"),
        ("bo", "TA", "tests/1.in", "20"),
        ("cy", "TA", "a.sh", "25"),
        ("ed", "TA", "Makefile", "20"),
        ("di", "partner", "tests/1.in", "25"),
        ("starter-1", "nameless", "tests/1.in", "25"),
        ("starter-2", "nameless", "tests/1.in", "25"),
    ];
    for (student, author, path, _) in class {
        let first = student.split('-').next().unwrap();
        commit_twice(&project, student, [first, author, path], "true");
    }
    let run = project.grade();
    for (student, .., day) in class {
        let time = run.row(student)["arrival"]["time"].as_str().unwrap();
        assert_eq!(time[..10], format!("2024-09-{day}"), "{student}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_question_to_git_neither_costs_nor_earns_points() {
    for command in [
        "test $(git rev-list --count HEAD) -ge 2",
        "! git ls-files | grep -q pyc",
        "! git ls-files 2>/dev/null | grep -q pyc",
        "git log >/dev/null 2>&1",
        "test -d .git",
    ] {
        let project = Project::with(&format!("[[case]]\ncommand = '{command}'"));
        grade(&project, &[("ann", "judge_error", &[("a.sh", ADD)])]).says(&["asks git"]);
    }
}

#[test]
fn a_start_that_the_logins_share_is_kept_where_the_roster_has_it() {
    let project = Project::adder("");
    project.student("lab1-bo-lee/a.sh", ADD).student("lab1-bo-lee/.git/HEAD", "");
    project.student("lab1-bo-ann/a.sh", "#!/bin/sh").student("lab1-bo-ann/.git/HEAD", "");
    project.file("r.csv", "login,L\nann,\nlee,\nbo-ann,\nbo-lee,\n");
    project.grade_with("--gradebook r.csv --column L");
    assert!(project.read("out/gradebook.csv").starts_with("login,L\nann,\nlee,\nbo-ann,0\n"));
}
