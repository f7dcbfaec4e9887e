//! Nothing that is for staff reaches an output that students may read.

use crate::support::{ADD, Project, SUBTRACT};

/// Checks `solutions` as GitHub Actions would, and returns all that a student could read.
fn seen_by_students(project: &Project, solutions: &str, code: i32) -> String {
    let mut command = project.command(&format!("run p --out out {solutions}"));
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("summary.md"));
    let run = project.run(&mut command).exits(code);
    assert!(project.read("out/results.json").contains("SECRET"), "staff must still be told");
    let files = ["summary.md", "out/junit.xml", "out/feedback/ann.html"].map(|f| project.read(f));
    run.stdout + &run.stderr + &files.concat()
}

#[test]
fn a_checkers_message_for_staff_is_not_shown_with_a_shared_bug() {
    let project = Project::adder("compare.checker = 'check.sh'");
    project.file("p/check.sh", "#!/bin/sh\necho SECRET > $3/judgemessage.txt\nexit 43\n");
    project.file("ann.sh", SUBTRACT).file("ben.sh", SUBTRACT);
    let seen = seen_by_students(&project, "--solution ann.sh --solution ben.sh", 1);
    assert!(seen.contains("Shared bugs") && !seen.contains("SECRET"), "{seen}");
}

#[test]
fn what_a_failing_reference_printed_is_not_shown() {
    for (name, source) in
        [("ref.sh", "#!/bin/sh\necho SECRET >&2\nexit 1\n"), ("ref.c", "int SECRET(\n")]
    {
        let project = Project::with(&format!("reference = '{name}'\ncase = [{{ input = '1 2' }}]"));
        project.file(&format!("p/{name}"), source).file("ann.sh", ADD);
        let seen = seen_by_students(&project, "--solution ann.sh", 3);
        assert!(seen.contains("`judge check` says") && !seen.contains("SECRET"), "{seen}");
    }
}

#[test]
fn a_hidden_case_shows_neither_its_limits_nor_its_timings() {
    let project = Project::with("case = [{ expected = 'SECRET', hidden = true, limits.time = 7 }]");
    project.file("ann.sh", ADD);
    let seen = seen_by_students(&project, "--solution ann.sh", 1);
    for secret in ["SECRET", "7 s", " ms", "MiB"] {
        assert!(!seen.contains(secret), "{secret:?} is in:\n{seen}");
    }
}

#[test]
fn a_case_that_checks_nothing_is_not_pointed_out() {
    let project = Project::with(
        "case = [{ name = 'free', command = 'true', exit_code = 'any', hidden = true }]",
    );
    let run = project.file("ann.sh", ADD).judge("run p --solution ann.sh --out out").exits(0);
    assert_eq!(run.results["problems"][0]["warning_causes"][0]["kind"], "checks_nothing");
    assert!(!run.stdout.contains("warning") && !run.stdout.contains("free"), "{}", run.stdout);
}
