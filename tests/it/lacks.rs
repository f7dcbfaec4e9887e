//! What this machine lacks leaves work ungraded, in whichever way a case runs the program.

use crate::hand_ins::versions::{Student, grade};
use crate::support::Project;

#[test]
#[ignore = "needs pytest"]
fn a_missing_package_shows_through_pytest_and_redirections() {
    let (right, wrong) = ("def add(a, b): return a + b\n", "def add(a, b): return 0\n");
    let class: &[Student] = &[
        (
            "declared",
            "judge_error",
            &[("lab.py", &format!("import absent\n{right}")), ("requirements.txt", "absent")],
        ),
        ("slip", "wrong_answer", &[("lab.py", &format!("import absent\n{right}"))]),
        ("wrong", "wrong_answer", &[("lab.py", wrong)]),
    ];
    for case in [
        "command = 'pytest --junitxml=r.xml'\njunit = 'r.xml'",
        "command = 'pytest -q'",
        "command = 'pytest -q > log'",
        "command = 'pytest -q > log 2>&1'",
        "command = 'python3 -c \"import test_lab; test_lab.test_add()\" > log 2>&1'",
    ] {
        let project = Project::with(&format!(
            "limits.time = '20s'\nreference = 'lab.py'\nfiles = ['test_lab.py']\n[[case]]\n{case}"
        ));
        project
            .file("p/lab.py", right)
            .file("p/test_lab.py", "from lab import add\ndef test_add(): assert add(1, 2) == 3\n");
        grade(&project, class);
    }
}

#[test]
#[ignore = "needs Node"]
fn a_missing_package_shows_through_nodes_test_runner() {
    let right = "exports.add = (a, b) => a + b;\n";
    let needs = format!("const absent = require('absent');\nabsent();\n{right}");
    let manifest = r#"{ "dependencies": { "absent": "1" } }"#;
    let junit = "command = 'node --test --test-reporter=junit --test-reporter-destination=r.xml'\njunit = 'r.xml'";
    for case in ["command = 'node --test'", junit] {
        let project = Project::with(&format!(
            "limits.time = '20s'\nreference = 'lab.js'\nfiles = ['lab.test.js']\n[[case]]\n{case}"
        ));
        project.file("p/lab.js", right).student("slip/lab.js", &needs).file(
            "p/lab.test.js",
            "const { add } = require('./lab');\nrequire('node:test')('adds', () => require('assert').equal(add(1, 2), 3));\n",
        );
        let run = grade(
            &project,
            &[("declared", "judge_error", &[("lab.js", &needs), ("package.json", manifest)])],
        );
        assert_eq!(run.row("slip")["score"], 0);
    }
}

#[test]
fn a_script_may_need_a_common_tool_or_a_mac() {
    let add = |first: &str| format!("#!/bin/sh\n{first} || exit 1\nread a b\necho $((a + b))\n");
    let project = Project::adder("");
    let has = |line: &str| {
        project.command_of("sh", &format!("-c \"{line}\"")).output().unwrap().status.success()
    };
    let verdict = |line| if has(line) { "accepted" } else { "judge_error" };
    let (tool, option) = ("gsed --version >/dev/null", "date -j >/dev/null");
    let class: &[Student] = &[
        ("tool", verdict(tool), &[("add.sh", &add(tool))]),
        ("option", verdict(option), &[("add.sh", &add(option))]),
        ("slip", "runtime_error", &[("add.sh", &add("ehco"))]),
        ("itself", "accepted", &[("add.sh", &add("[ $# = 1 ] && exit; ./add.sh again"))]),
    ];
    grade(&project, class);
}

#[test]
fn a_compiler_that_a_script_starts_is_held_to_the_same_rules() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nfiles = ['check.c', 'check.sh']\ncommand = 'sh check.sh'",
    );
    project.file("p/check.c", "int three(void);\nint main(void) { return three() != 3; }\n");
    project.file("p/check.sh", "cc check.c lab.c && ./a.out\n");
    let class: &[Student] = &[
        (
            "moved",
            "accepted",
            &[("src/lab.c", "int three(void) { return 3; }\n"), ("notes.txt", "")],
        ),
        ("windows", "judge_error", &[("lab.c", "int three(void) { return max(1, 3); }\n")]),
        ("broken", "wrong_answer", &[("lab.c", "int three(void) { return 3 }\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs cargo"]
fn a_crate_for_the_students_own_tests_is_no_mistake() {
    let project = Project::with("limits.time = '60s'\n[[case]]\ncommand = 'cargo test --offline'");
    let manifest = "[package]\nname = 'lab'\nversion = '0.1.0'\n[dev-dependencies]\nabsent = '1'\n";
    grade(
        &project,
        &[("crate", "judge_error", &[("Cargo.toml", manifest), ("src/lib.rs", "pub fn f() {}\n")])],
    );
}

#[test]
fn a_program_that_opens_the_terminal_is_left_to_staff() {
    let script = "#!/bin/sh\nread a b < /dev/tty || exit 1\necho $((a + b))\n";
    grade(&Project::adder(""), &[("terminal", "judge_error", &[("add.sh", script)])]);
}
