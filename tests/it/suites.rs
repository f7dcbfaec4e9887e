//! Suites: each test has a verdict of its own.

use serde_json::json;

use crate::support::Project;

const SUITE: &str = "[[case]]\nname = 'suite'\ncommand = '{run} > r.xml'\njunit = 'r.xml'\n";

/// A program that stands in for a test runner, and reports these tests.
fn reporter(tests: &str) -> String {
    format!(
        "#!/bin/sh\ncat <<'END'\n<testsuites><testsuite>{tests}</testsuite></testsuites>\nEND\n"
    )
}

#[test]
fn a_test_that_the_reference_fails_is_the_problems_fault_wherever_it_stands() {
    let (good, bad) = ("<testcase name='good'/>", "<testcase name='bad'><failure/></testcase>");
    for (tests, verdicts) in
        [([good, bad], ["accepted", "judge_error"]), ([bad, good], ["judge_error", "accepted"])]
    {
        let project = Project::with(&format!("reference = 'ref.sh'\n{SUITE}"));
        let program = reporter(&tests.concat());
        let run = project.file("p/ref.sh", &program).student("ann.sh", &program).grade().exits(3);
        assert_eq!(run.each("ann.sh", "verdict"), json!(verdicts));
        assert_eq!(run.row("ann.sh")["score"], json!(null));
    }
}

#[test]
fn one_test_can_be_chosen_and_keeps_its_share_of_the_points() {
    let project = Project::with(&format!("{SUITE}tests = ['a', 'b', 'c']\npoints = 6"));
    project.student("ann.sh", reporter("<testcase name='b'/>"));
    let run = project.grade_with("--case suite/b").exits(0);
    assert_eq!(run.each("ann.sh", "name"), json!(["suite/b"]));
    assert_eq!(run.row("ann.sh")["score"], 2);
}
