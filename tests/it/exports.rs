//! `judge export`: a student's kit, and a Gradescope autograder.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod gradescope;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::{ADD, Project, Run, SUBTRACT, shipped};

/// The name and the content of every file under `dir`.
fn everything_in(project: &Project, dir: &str) -> String {
    let files = WalkDir::new(project.path(dir)).into_iter().flatten();
    let text = |file: walkdir::DirEntry| {
        let content = std::fs::read(file.path()).unwrap_or_default();
        format!("{}\n{}\n", file.relative_path().display(), String::from_utf8_lossy(&content))
    };
    files.map(text).collect()
}

/// What each student got on each visible case.
fn visible_marks(run: &Run) -> Vec<Value> {
    let rows = run.results["problems"][0]["submissions"].as_array().unwrap().iter();
    let marks = |row: &Value| {
        let cases = row["cases"].as_array().unwrap().iter().filter(|case| case["hidden"] == false);
        let mark = |case: &Value| {
            json!([row["name"], case["name"], case["verdict"], case["max_score"], case["score"]])
        };
        cases.map(mark).collect::<Vec<_>>()
    };
    rows.filter(|row| row["role"] == "submission").flat_map(marks).collect()
}

/// Exports `p/`, and asserts that the kit grades the class as it does.
fn kit_grades_alike(project: &Project) -> Run {
    let whole = project.grade().exits(1);
    project.judge("export kit p --out kit/p").exits(0);
    let kit = project.judge("run kit/p --submissions class --out out").exits(1);
    assert_eq!(visible_marks(&kit), visible_marks(&whole));
    kit
}

const EVERYTHING: &str = r#"
title = "All \"kinds\""
reference = "solution.sh"
generator = "make.sh"
files = ["data/table.txt"]
stop_after_timeouts = 3
env = { LEVEL = "top" }
limits = { time = "auto", memory = "100MiB", build_time = 20 }
compare = { tolerance = 0.01 }
language.c.flags = ["-O1", "-DX"]
language.shell = { extensions = ["sh"], run = ["sh", "{entry}"], time_factor = 2 }

[[group]]
name = "outer"
points = 60
[[group]]
name = "outer/inner"
points = 4
scoring = "min"
[[group]]
name = "secret"
hidden = true
feedback = "SECRET advice"
compare = { checker = "SECRET-check.sh" }
[[group]]
name = "bonus"
extra_credit = true
requires = ["secret", "outer/inner"]

[[case]]
name = "a b/../c"
input = "1 2\n"
group = "outer"
feedback = "two\nlines"
[[case]]
name = "made"
seed = 4
count = 2
group = "outer/inner"
[[case]]
name = "made-SECRET"
seed = 900
group = "outer/inner"
hidden = true
points = 2
[[case]]
name = "behind"
input = "1 2 SECRET\n"
group = "secret"
files = { "own.txt" = "SECRET" }
[[case]]
name = "pattern"
input = "1 2\n"
expected = "^3$"
compare = { mode = "regex", ignore_case = true }
group = "bonus"
[[case]]
name = "raw"
binary = true
input = "2 2 \r\n"
compare = { mode = "exact", extract = '(\d+)' }
limits = { time = "1500ms", output = "1000 bytes", disk = "3MiB", processes = 40 }
language.c.flags = []
wrapper = ["env", "A=b c"]
env = { LEVEL = "case" }
[[case]]
name = "writes"
input = "3 4\n"
args = ["save"]
exit_code = 3
files = { "given/x" = "1" }
expected_files = ["sum.txt"]
[[case]]
name = "checked"
input = "2 3\n"
points = 2.5
compare = { checker = "check.sh", protocol = "testlib", checker_args = ["5"] }
[[case]]
name = "talks"
interactor = "talk.sh"
[[case]]
name = "shell"
command = "test $(echo 1 1 | {run}) = 2 && test -s data/table.txt"
exit_code = 0
[[case]]
name = "suite"
command = "./suite.sh {run}"
junit = "report.xml"
files = ["suite.sh"]
points = 1
"#;

const SUITE: &str = r#"#!/bin/sh
for b in 0 1 2; do
    [ "$(echo 1 $b | "$@")" = $((1 + b)) ] && failure= || failure='<failure/>'
    tests="$tests<testcase name='plus$b'>$failure</testcase>"
done
echo "<testsuite>$tests</testsuite>" >report.xml
"#;

#[test]
fn a_kit_grades_every_kind_of_case_alike_and_holds_no_secret() {
    let solution = |sign: &str, note: &str| {
        format!(
            "#!/bin/sh\n# {note}\nread a b c\necho $((a {sign} b))\n[ $# = 0 ] && exit\necho $((a {sign} b)) >sum.txt\nexit 3\n"
        )
    };
    let project = Project::with(EVERYTHING);
    project
        .file("p/solution.sh", solution("+", "SECRET"))
        .file("p/make.sh", "#!/bin/sh\necho $1 $2 $([ $1 = 900 ] && echo SECRET)\n")
        .file("p/SECRET-check.sh", "#!/bin/sh\nexit 42\n")
        .file("p/check.sh", "#!/bin/sh\n[ \"$(cat $2)\" = $4 ]\n")
        .file("p/talk.sh", "#!/bin/sh\necho 4 5\nread sum\n[ $sum = 9 ] && exit 42\nexit 43\n")
        .file("p/suite.sh", SUITE)
        .file("p/data/table.txt", "1\n")
        .file("p/statement.md", "Add.")
        .file("p/submissions/SECRET.sh", ADD)
        .student("ann.sh", solution("+", ""))
        .student("bob.sh", solution("-", ""));
    let kit = kit_grades_alike(&project).verdicts(&[("ann.sh", "accepted")]);
    assert_eq!(kit.case("bob.sh", "suite/plus0")["verdict"], "accepted");
    assert_eq!(kit.case("ann.sh", "made-2")["max_score"], 12);
    let first = &kit.results["problems"][0]["cases"][0];
    assert!(
        first["time_limit_ms"].as_f64() < Some(30_000.0) && first["time_limit_derived"].is_null()
    );
    let all = everything_in(&project, "kit");
    assert!(all.contains("statement.md\nAdd.") && !all.to_lowercase().contains("secret"), "{all}");
}

#[test]
#[ignore = "needs python3"]
fn a_kit_keeps_calls_and_their_set_up() {
    let project = Project::with(
        "reference = 'right.py'\nrequired = 'm.py'\nsetup = 'x = 2'\n[[case]]\ncall = 'f(x)'\n[[case]]\nsetup = 'x -= 2'\ncall = 'f(x)'\nraises = 'ZeroDivisionError'",
    );
    project.file("p/right.py", "def f(x): return 4 // x\n");
    project
        .student("ann.py", "def f(x): return int(4 / x)\n")
        .student("bob.py", "def f(x): return x\n");
    assert_eq!(kit_grades_alike(&project).each("bob.py", "score"), json!([1, 0]));
}

#[test]
fn a_folder_of_problems_keeps_its_weights_and_file_names() {
    let project = Project::new();
    let cases = "[[case]]\ninput = '1 2'\nexpected = '3'\n[[case]]\nhidden = true\nexpected = '0'";
    project
        .file("hw/assignment.toml", "[problem.one]\nweight = 50\nfile = 'p1.sh'")
        .file("hw/one/problem.toml", cases)
        .file("hw/two/problem.toml", cases)
        .file("hw/three/problem.toml", "[[case]]\nhidden = true\nexpected = '0'")
        .file("ann/p1.sh", ADD)
        .file("ann/two.sh", SUBTRACT);
    project.judge("export kit hw --out kit").exits(0).says(&["2 cases", "three is left out"]);
    let run = project.judge("run kit --solution ann --out out").exits(1);
    assert_eq!([&run.student("ann")["total"], &run.student("ann")["max_total"]], [25, 26]);
}

/// A package whose default validator lets `3.01` pass for `3`, and whose time limit is derived.
fn package() -> Project {
    let project = Project::new();
    project
        .file("p/problem.yaml", "validator_flags: float_absolute_tolerance 0.1")
        .file("p/submissions/accepted/SECRET.sh", "#!/bin/sh\nread a b c\necho $((a + b))")
        .file("p/data/sample/1.in", "1 2\n")
        .file("p/data/sample/1.ans", "3\n")
        .file("p/data/secret/1.in", "2 2 SECRET\n")
        .file("p/data/secret/1.ans", "4\n")
        .file("three.sh", "#!/bin/sh\necho 3.01");
    project
}

#[test]
fn a_packages_kit_is_a_package_of_its_samples() {
    let project = package();
    project.file("p/data/secret/1.yaml", "full_feedback: true");
    project.judge("export kit p --out kit").exits(0);
    let run = project.judge("run kit --solution three.sh --out out").exits(0);
    assert_eq!(run.each("three.sh", "name"), json!(["sample/1"]));
    assert!(!everything_in(&project, "kit").to_lowercase().contains("secret"));
}

#[test]
fn an_export_says_that_it_keeps_todays_answers() {
    let project = Project::with("reference = 'r.sh'\n[[case]]\ninput = '1'");
    project.file("p/r.sh", "#!/bin/sh\ndate +%Y");
    project.judge("export kit p --out kit").exits(0).says(&["keeps today's answers"]);
}

#[test]
fn the_shipped_problems_make_a_kit() {
    let project = Project::new();
    let problems =
        ["forms", "golconda", "stretch", "guess"].map(|id| shipped(&format!("problems/{id}")));
    project.judge(&format!("export kit {} --out kit", problems.join(" "))).exits(0);
    let solution = shipped("submissions/forms/right_offsets.c");
    project.judge(&format!("run kit/forms --solution {solution}")).exits(0);
    let all = everything_in(&project, "kit");
    assert!(!all.contains("reference =") && !all.contains("whole-alphabet"));
}

#[test]
fn a_kit_that_would_leak_or_mislead_is_refused() {
    let hidden = "[[case]]\nname = 'h'\nhidden = true";
    let refusals = [
        (
            "reference = 'add.sh'\nfiles.copy.file = 'add.sh'".into(),
            2,
            "would hold the reference add.sh",
        ),
        (format!("files = ['add.sh']\n{hidden}\ncommand = 'sh add.sh'"), 2, "hidden case `h`"),
        (
            format!("files = ['add.sh']\n{hidden}\nexpected = {{ file = 'add.sh' }}"),
            2,
            "hidden case `h`",
        ),
        ("expose = ['cases']\n[[case]]\nexpected = ''".into(), 2, "in `expose`"),
        ("reference = 'subtract.sh'".into(), 3, "the reference disagrees"),
    ];
    for (problem, code, message) in refusals {
        let project = Project::adder(&problem);
        project.file("p/add.sh", ADD).file("p/subtract.sh", SUBTRACT);
        project.judge("export kit p --out new/kit").exits(code).says(&[message]);
        assert_eq!(std::fs::read_dir(project.path("new")).unwrap().count(), 0);
    }
    let project = Project::adder(&format!(
        "compare.checker = 'check'\n{hidden}\ninput = {{ file = 'check/data.txt' }}"
    ));
    project
        .file("p/check/main.sh", "#!/bin/sh\nexit 42")
        .file("p/check/data.txt", "\u{feff}4 4\r\n");
    project.judge("export kit p --out kit").exits(2).says(&["data.txt", "hidden case `h`"]);

    let project = Project::adder("");
    project
        .file("kit/notes", "mine")
        .judge("export kit p --out kit")
        .exits(2)
        .says(&["already exists"]);
    project.judge("export kit p --out p/kit").exits(2).says(&["inside the problem"]);
}

#[test]
fn a_list_of_tests_must_belong_to_a_suite() {
    for (keys, message) in [
        ("command = 'true'\ntests = ['a']", "goes with `command` and `junit`"),
        ("command = 'true'\njunit = 'r.xml'\ntests = ['a', 'a']", "each only once"),
    ] {
        let project = Project::with(&format!("[[case]]\n{keys}"));
        project.student("ann.sh", ADD).grade().exits(2).says(&[message]);
    }
}

#[test]
fn a_kit_leaves_out_a_message_that_only_the_reference_can_tell_from_its_prompt() {
    let project = Project::with(
        "reference = 'ref.sh'\ncompare.extract = 'Total: (\\d+)'\ncase = [{ input = \"2\\n\" }, { name = 'negative', input = \"-1\\n\" }]",
    );
    project.file("p/ref.sh", "#!/bin/sh\nprintf 'Enter n: '; read n\nif [ $n -lt 0 ]; then echo Error; else echo Total: $n; fi\n");
    project.judge("export kit p --out kit/p").exits(0).says(&["negative is left out"]);
    assert!(!everything_in(&project, "kit").contains("Enter n: Error"));
}
