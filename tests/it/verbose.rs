//! `-v`: the log of decisions and command lines.

use crate::support::Project;

#[test]
fn the_log_has_decisions_and_command_lines_but_no_data_of_a_case() {
    let project = Project::with(
        r#"case = [{ name = "one", input = "SECRET", expected = "SECRET", args = ["SECRET"], env.A = "SECRET" }]"#,
    );
    let program = "#include <stdio.h>\nint main(int n, char **words) { puts(words[1]); }\n";
    project.student("ann/echo.c", program);
    let first = project.grade_with("-v").exits(0);
    for line in [
        "p: building ann",
        "echo.c -o a.out",
        "p: ann: running PROGRAM/a.out [and 1 argument of the case] [for the case one]",
        "p: ann on one: a miss in the cache",
    ] {
        assert!(first.stderr.contains(line), "{line:?} is not in:\n{}", first.stderr);
    }
    assert!(!first.stderr.contains("SECRET"), "{}", first.stderr);
    assert!(!first.stdout.contains("judge: "), "{}", first.stdout);
    project.grade_with("--verbose").says(&["p: ann on one: a hit in the cache"]);
    assert_eq!(project.grade().exits(0).stderr, "");
    project.judge("-v report out").exits(0).says(&["writing the reports to out"]);
}

#[test]
fn the_log_names_whose_file_is_left_out_and_masks_a_cases_command() {
    let project = Project::with(
        r#"case = [{ name = "one", command = "{run} | grep SECRET", wrapper = "env" }]"#,
    );
    project.shell("ann/echo.sh", "echo SECRET").student("ann/.DS_Store", "");
    let run = project.grade_with("-v --no-cache").exits(0).says(&[
        "p: ann: possible entry points: echo.sh",
        "running /bin/sh -c [the case's command] sh ",
        "p: ann on one: the cache is off",
    ]);
    let is_named = |line: &str| line.starts_with("judge: p: ann: leaving out");
    assert!(run.stderr.lines().any(is_named), "{}", run.stderr);
    assert!(!run.stderr.contains("SECRET"), "{}", run.stderr);
}

#[test]
fn the_log_names_the_problems_own_programs_but_not_what_a_command_starts() {
    let project = Project::with(
        r#"reference = "right.sh"
        compare.checker = "check.sh"
        case = [{ name = "one" }, { name = "two", command = "sha256sum /dev/null" }]"#,
    );
    project.file("p/right.sh", "#!/bin/sh\necho 1\n").file("p/check.sh", "#!/bin/sh\nexit 42\n");
    let run = project.judge("check p -v").says(&["p: right.sh on one: run afresh on purpose"]);
    for start in
        ["judge: p: right.sh: running", "judge: p: right.sh: the checker check.sh: running"]
    {
        let is_named = |line: &str| line.starts_with(start) && line.ends_with("[for the case one]");
        assert!(run.stderr.lines().any(is_named), "{}", run.stderr);
    }
    assert!(!run.stderr.contains("sha256sum"), "{}", run.stderr);
}
