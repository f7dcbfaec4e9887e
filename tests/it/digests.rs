//! The digest of a problem, which stored results are compared with. It must never change.
//!
//! The values are those that format 1's own binary gave. Never edit them.

use crate::support::{ADD, Project, shipped};

#[track_caller]
fn assert_digest(project: &Project, problem: &str, digest: &str) {
    project.student("ann.sh", ADD);
    let run = project.judge(&format!("run '{problem}' --submissions class --out out"));
    assert_eq!(run.results["problems"][0]["digest"], digest, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_plain_problem_keeps_its_digest() {
    assert_digest(&Project::adder(""), "p", "0eb1cc9f4ee958455bb29b19288329e1");
}

#[test]
fn a_problem_with_most_keys_keeps_its_digest() {
    assert_digest(
        &Project::new(),
        &shipped("tests/format-1/lab/add"),
        "7b0f383b749ee6ad962a9aeca861c874",
    );
}

#[test]
fn every_kind_of_case_keeps_its_digest() {
    let project = Project::with(
        r#"
        exit_code = 3
        setup = "import math"
        required = ["ann.sh"]
        stop_after_timeouts = 2
        language.ada = { extensions = ["adb"], run = ["ada", "{entry}"], env = { A = "b" } }
        group = [{ name = "g", points = 5, scoring = "min", language.c.flags = ["-O0"] }]
        [[case]]
        call = "f(1)"
        expected = "2"
        expected_files = { "log.txt" = "x" }
        group = "g"
        [[case]]
        call = "f(None)"
        raises = "TypeError"
        [[case]]
        command = "true"
        expected = "OK"
        compare = { mode = "contains", ignore_case = true }
        [[case]]
        command = "true"
        junit = "r.xml"
        tests = ["A.one", "A.two", "A.three"]
        points = 2
        hidden = true
        [[case]]
        input = "1"
        interactor = "talk.sh"
        [[case]]
        input = "1"
        compare = { checker = "builtin:forms", mode = "tokens" }
        "#,
    );
    project.file("p/talk.sh", "#!/bin/sh\nexit 42\n");
    assert_digest(&project, "p", "32a9869964d5e15b138d5579b6fa82ac");
}

#[test]
fn a_suite_that_the_reference_lists_keeps_its_digest() {
    let project = Project::with(
        "reference = 'report.sh'\ncase = [{ name = 'unit', command = '{run} > r.xml', junit = 'r.xml' }]",
    );
    let report = r#"<testsuite><testcase name="a"/><testcase name="b"/></testsuite>"#;
    project.file("p/report.sh", format!("#!/bin/sh\necho '{report}'\n"));
    assert_digest(&project, "p", "2587e4022d71a41e1fa9e82a6a110d40");
}

#[test]
fn a_package_keeps_its_digest() {
    let project = Project::new();
    project
        .file("p/problem.yaml", "type: scoring\nvalidation: custom score\nlanguages: c cpp\n")
        .file("p/.timelimit", "1\n")
        .file("p/output_validators/check.sh", "#!/bin/sh\nexit 42\n")
        .file("p/include/c/given.h", "int given;\n");
    for name in ["sample/1", "secret/group/1"] {
        project.file(&format!("p/data/{name}.in"), "1\n").file(&format!("p/data/{name}.ans"), "");
    }
    assert_digest(&project, "p", "dd6e612f83cf6240eb6caf9234da8d3a");
}
