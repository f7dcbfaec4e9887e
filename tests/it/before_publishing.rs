//! The list that ends a class's run.

use serde_json::{Value, json};

use crate::support::{ADD, Project, Run, SUBTRACT, shipped};

/// Each line's kind, with the students that it is about.
fn lines(run: &Run) -> Value {
    let line = |line: &Value| {
        let works = line["submissions"].as_array().into_iter().flatten();
        json!([line["kind"], Vec::from_iter(works.map(|work| &work["student"]))])
    };
    run.results["before_you_publish"].as_array().unwrap().iter().map(line).collect()
}

fn printed_list(run: &Run) -> &str {
    run.stdout.split_once("Before you publish\n").unwrap().1
}

/// Changes the first problem in `out/results.json`.
fn edit(project: &Project, change: impl FnOnce(&mut Value)) {
    let mut results: Value = serde_json::from_str(&project.read("out/results.json")).unwrap();
    change(&mut results["problems"][0]);
    project.file("out/results.json", results.to_string());
}

#[test]
fn an_empty_list_says_so_and_only_a_class_has_one() {
    let project = Project::adder("");
    let run = project.student("ann.sh", ADD).student("ben.sh", SUBTRACT).grade();
    assert_eq!(lines(&run), json!([]));
    assert_eq!(printed_list(&run), "  Nothing needs your attention.\n");
    let run = project.judge("run p --solution class/ann.sh --out out");
    assert!(run.results["before_you_publish"].is_null() && !run.stdout.contains("publish"));
}

#[test]
fn zeros_and_ungraded_work_are_listed_by_cause_with_what_to_do() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).shell("ben.sh", "echo no").student("cy.c", "int main( {");
    project.student("dee/one.sh", ADD).student("dee/two.sh", ADD).student("eve.sh", ADD);
    project.student("fay/essay.txt", "no program").shell("gus.sh", "exit 1");
    let run = project
        .file("out/adjustments.csv", "student,points,comment\neve,-2,copied\n")
        .grade()
        .exits(3);
    let expected = json!([
        ["ungraded", ["dee"]],
        ["zero", ["fay"]],
        ["zero", ["cy"]],
        ["zero", ["ben", "gus"]],
        ["zero", ["eve"]],
    ]);
    assert_eq!(lines(&run), expected);
    for line in run.results["before_you_publish"].as_array().unwrap() {
        // The reason for ungraded work says what to do.
        let fields = if line["kind"] == "ungraded" { &["text"][..] } else { &["text", "action"] };
        for &field in fields {
            assert_eq!(run.stdout.matches(line[field].as_str().unwrap()).count(), 1);
        }
    }
    assert!(printed_list(&run).contains("1 zero where the program does not compile: cy\n"));
}

#[test]
fn a_problem_that_a_student_skipped_is_not_listed() {
    let project = Project::new();
    for id in ["one", "two"] {
        project.file(&format!("p/{id}/problem.toml"), "[[case]]\ninput = '1 2'\nexpected = '3'");
    }
    project.student("ann/one.sh", ADD).student("ben/one.sh", ADD).student("ben/two.sh", SUBTRACT);
    let run = project.grade().exits(1);
    assert_eq!(lines(&run), json!([["zero", ["ben"]]]));
    assert!(printed_list(&run).contains(": ben on two\n"));
}

#[test]
fn a_fault_of_the_problem_is_one_line_for_the_whole_class() {
    let project = Project::adder("reference = 'ref.sh'");
    project.file("p/ref.sh", SUBTRACT);
    (0..30).for_each(|n| _ = project.student(&format!("s{n}.sh"), ADD));
    let run = project.grade().exits(3);
    assert_eq!(lines(&run)[0][0], "problem_error");
    assert_eq!(lines(&run)[0][1].as_array().unwrap().len(), 30);
    assert_eq!(printed_list(&run).lines().count(), 2);
    assert!(printed_list(&run).contains("30 submissions not graded"));
}

#[test]
fn the_list_is_right_after_a_regrade_a_merge_and_a_report() {
    let project = Project::adder("");
    project.shell("ann.sh", "echo no").shell("ben.sh", "echo no!").student("cy.sh", ADD);
    let both = json!([["zero", ["ann", "ben"]]]);
    for shard in 1..=2 {
        project.judge(&format!("run p --submissions class --shard {shard}/2 --out s{shard}"));
    }
    assert_eq!(lines(&project.judge("merge s1 s2 --out out")), both);
    assert_eq!(lines(&project.judge("report out")), both);
    let run = project.student("ann.sh", ADD).grade_with("--student ann");
    assert_eq!(lines(&run), json!([["zero", ["ben"]]]));
    let run = project.file("p/problem.toml", "limits.time = 3").grade_with("--student ann");
    assert_eq!(lines(&run), json!([["problem_changed", []], ["zero", ["ben"]]]));
}

#[test]
fn results_of_the_first_release_get_a_list() {
    let project = Project::new();
    let run = project.judge(&format!("report '{}' --out out", shipped("tests/format-1/reports")));
    assert!(run.results["before_you_publish"].is_array());
    run.says(&["Before you publish"]);
}

#[test]
fn a_suspect_case_is_listed_once_and_is_not_shown_to_students() {
    let project = Project::adder("");
    project.case("more", "2 2\n", "4\n").case("typo", "2 3\n", "6\n");
    let run = project.student("ann.sh", ADD).student("ben.sh", ADD).grade();
    assert_eq!(lines(&run), json!([["suspect_case", []]]));
    assert_eq!(run.stdout.matches("suspect case typo").count(), 1);
    assert!(printed_list(&run).contains("suspect case typo"));
    let run = project.judge("run p --solution class/ann.sh --solution class/ben.sh");
    assert!(!run.stdout.contains("suspect"), "{}", run.stdout);
}

#[test]
fn cases_that_give_points_away_are_listed_for_staff_alone() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).grade();
    edit(&project, |problem| {
        problem["warnings"] = json!(["FREE for a blank", "FREE for anything"]);
        problem["warning_causes"] = json!([
            { "kind": "passed_by_blank", "cases": ["zero"] },
            { "kind": "checks_nothing", "cases": ["small"] },
        ]);
    });
    let run = project.judge("report out");
    assert_eq!(lines(&run), json!([["passed_by_blank", []], ["checks_nothing", []]]));
    assert_eq!(run.stdout.matches("FREE").count(), 2);
    let files = ["out/junit.xml", "out/feedback/ann.html"].map(|name| project.read(name));
    let gradescope = project.judge("export gradescope-results out").exits(0).stdout;
    assert!(!(files.concat() + &gradescope).contains("FREE"));
}

#[test]
fn a_note_reaches_staff_and_its_own_student() {
    const NOTE: &str = "main (1).sh is a copy, and was left out";
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("ben.sh", ADD).grade();
    let add_note = |problem: &mut Value| {
        problem["submissions"][0]["notes"] = json!([{ "kind": "copy_left_out", "text": NOTE }]);
    };
    edit(&project, add_note);
    let mut command = project.command("report out");
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("summary.md"));
    let run = project.run(&mut command);
    assert_eq!(lines(&run), json!([["forgiven", ["ann"]]]));
    run.says(&[
        "Something was forgiven in 1 submission: copy left out (ann)",
        &format!("note: ann.sh: {NOTE}"),
        &format!("::notice title=p%3A ann.sh::{NOTE}"),
    ]);
    for name in ["summary.md", "out/index.html", "out/junit.xml", "out/feedback/ann.html"] {
        assert!(project.read(name).contains(NOTE), "{name}");
    }
    assert!(!project.read("out/feedback/ben.html").contains(NOTE));

    project.judge("run p --solution class/ann.sh --out out");
    edit(&project, add_note);
    project.judge("export gradescope-results out").says(&[&format!("note: {NOTE}")]);
}

#[test]
fn mismatches_of_the_gradebook_and_the_times_are_listed_once() {
    let policy = "policy = { due = '2020-01-01 23:59', timezone = 'UTC', penalty = '10%' }";
    let project = Project::adder(policy);
    project.student("ann.sh", ADD).student("ben.sh", ADD).file("book.csv", "id,lab\nann,\nzed,\n");
    let run = project.grade_with("--gradebook book.csv").exits(0);
    assert_eq!(
        lines(&run),
        json!([["mismatch", ["ann", "ben"]], ["mismatch", []], ["mismatch", []]])
    );
    for text in ["no row in the gradebook: ben", "as it was: zed", "not known to be late"] {
        assert!(
            printed_list(&run).contains(text) && run.stdout.matches(text).count() == 1,
            "{text}"
        );
        assert!(project.read("out/index.html").contains(text));
    }
}
