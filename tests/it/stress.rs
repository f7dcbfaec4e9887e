//! Counterexamples: finding them, shrinking them and saving them as cases.

use serde_json::{Value, json};

use crate::support::{ADD, Project, shipped};

/// Lists of numbers, whose sum is wanted. `capped.sh` stops adding at 50, which no case shows.
fn summing() -> Project {
    let project = Project::with(
        "reference = 'sum.sh'\ngenerator = 'gen.sh'\nvalidator = 'valid.sh'\n[[case]]\ninput = \"2\\n1 2\\n\"",
    );
    let sum = |term: &str| {
        format!(
            "#!/bin/sh\nread n; read list; s=0; for x in $list; do s=$((s + {term})); done; echo $s"
        )
    };
    project
        .file("p/sum.sh", sum("x"))
        .student("right.sh", sum("x"))
        .student("capped.sh", sum("(x > 50 ? 50 : x)"));
    project.file("p/gen.sh", "#!/bin/sh\necho 4; echo $1 $(($2 * 3)) 7 $2");
    project.file(
        "p/valid.sh",
        "#!/bin/sh\nread n; read list; set -- $list; [ \"$n\" = $# ] && [ $# -gt 0 ]",
    );
    project
}

#[test]
fn stress_exposes_a_submission_with_full_marks_and_can_save_the_input() {
    let project = summing();
    project.grade().exits(0);
    let run = project.grade_with("--stress 10").exits(1).says(&["the cases are too weak"]);
    let found = &run.row("capped.sh")["counterexample"];
    assert_eq!(
        json!([found["input"], found["expected"], found["actual"], run.row("capped.sh")["score"]]),
        json!(["1\n51\n", "51\n", "50\n", 1])
    );
    assert_eq!(run.row("right.sh")["counterexample"], Value::Null);
    let again = project
        .grade_with("--stress 10 --jobs 1 --fail-under 100 --save-cases")
        .exits(0)
        .says(&["saved a new case"]);
    assert_eq!(again.row("capped.sh")["counterexample"], *found);
    project.grade().exits(1).verdicts(&[("capped.sh", "wrong_answer"), ("right.sh", "accepted")]);
}

#[test]
fn stress_needs_a_sound_generator_and_edits_only_with_a_validator() {
    Project::adder("")
        .student("a.sh", ADD)
        .grade_with("--stress 5")
        .exits(2)
        .says(&["needs a `generator`"]);
    let project = summing();
    let without_validator = project.read("p/problem.toml").replace("validator", "# validator");
    project
        .file("p/gen.sh", "#!/bin/sh\necho 3; echo 99 $2")
        .grade_with("--stress 5")
        .exits(3)
        .says(&["with seed 1 and size 1, the input is not valid"]);
    let run = project.file("p/problem.toml", without_validator).grade_with("--stress 5");
    assert_eq!(run.row("capped.sh")["counterexample"]["input"], "3\n99 1\n");
}

#[test]
#[ignore = "needs python3"]
fn every_wrong_example_gets_a_small_counterexample() {
    let problems = ["forms", "stretch", "golconda"]
        .map(|name| format!("'{}'", shipped(&format!("problems/{name}"))));
    let run =
        Project::new().judge(&format!("run {} --stress 40 --out out", problems.join(" "))).exits(0);
    for problem in run.results["problems"].as_array().unwrap() {
        for row in problem["submissions"].as_array().unwrap() {
            let input = row["counterexample"]["input"].as_str();
            assert_eq!(input.is_some(), row["verdict"] != "accepted", "{}", row["name"]);
            if let Some(input) = input.filter(|_| problem["id"] == "forms") {
                let seats: u32 = input
                    .split_whitespace()
                    .take(2)
                    .map(|side| side.parse::<u32>().unwrap())
                    .product();
                assert!(seats <= 9, "{input}");
            }
        }
    }
}

#[test]
fn a_counterexample_is_never_a_hidden_case() {
    let project = Project::with(
        "reference = 'cat.sh'\ngenerator = 'gen.sh'\n\
         [[case]]\nname = 'made'\ncount = 3\nhidden = true\n\
         [[case]]\ninput = \"4\\n\"\nhidden = true",
    );
    project.file("p/cat.sh", "#!/bin/sh\ncat").file("p/gen.sh", "#!/bin/sh\necho $1");
    let run = project.shell("zero.sh", "echo 0").grade_with("--stress 5").exits(1);
    assert_eq!(run.row("zero.sh")["counterexample"]["input"], "5\n");
}

#[test]
fn stress_holds_nobody_to_other_rules_than_the_cases_do() {
    let graded = |top: &str, case: &str, body: &str| {
        let project = Project::with(&format!(
            "reference = 'cat.sh'\ngenerator = 'gen.sh'\n{top}\n[[case]]\ninput = '7'\n{case}"
        ));
        project.file("p/cat.sh", "#!/bin/sh\ncat").file("p/gen.sh", "#!/bin/sh\necho $1");
        project.shell("a.sh", body).grade_with("--stress 3")
    };
    for case in ["args = ['x']", "command = 'true'", "compare.extract = '(\\d+)'"] {
        graded("", case, "cat").exits(2).says(&["only reads standard input"]);
    }
    for mode in ["regex", "contains"] {
        let top = format!("compare.mode = '{mode}'");
        graded(&top, "expected = '7'", "cat").exits(2).says(&["not a pattern or a part"]);
    }
    graded("compare.mode = 'contains'", "", "echo It is $(cat)").exits(0);
    graded("exit_code = 'any'", "", "cat; exit 1").exits(0);
}

#[test]
fn an_input_that_the_reference_fails_is_no_counterexample() {
    let project = Project::with(
        "reference = 'cat.sh'\ngenerator = 'gen.sh'\ncompare.checker = 'check.sh'\n[[case]]\ninput = '7'",
    );
    project.file("p/cat.sh", "#!/bin/sh\ncat").file("p/gen.sh", "#!/bin/sh\necho $1");
    project
        .file("p/check.sh", "#!/bin/sh\n[ $(cat) = 7 ] && exit 42; exit 43")
        .shell("a.sh", "cat");
    let run = project.grade_with("--stress 3").exits(3).says(&["the reference fails"]);
    assert_eq!(run.row("a.sh")["counterexample"], Value::Null);
}
