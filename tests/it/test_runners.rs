//! A command's test runner runs the problem's tests, and no others.

use crate::hand_ins::versions::{Student, grade};
use crate::own_checks::beside;
use crate::support::Project;

#[test]
#[ignore = "needs pytest"]
fn a_star_import_brings_none_of_the_students_tests_along() {
    let add = |sign| format!("def add(a, b): return a {sign} b\ndef test_mine(): assert False\n");
    let class = [
        ("plain", "def add(a, b): return a + b\n", 1),
        ("tests", &add('+'), 1),
        ("wrong", &add('-'), 0),
    ];
    let tests = "from lab import *\ndef test_add(): assert add(1, 2) == 3\n";
    beside(("test_lab.py", tests), "lab.py", "command = 'pytest -q test_lab.py'", &class);
}

#[test]
#[ignore = "needs python3"]
fn a_runner_that_finds_no_test_gives_no_score() {
    let project = Project::with("files = ['checks.py']\n[[case]]\ncommand = 'python3 -m unittest'");
    project.file(
        "p/checks.py",
        "import unittest, lab\nclass T(unittest.TestCase):\n    def test_add(self): assert lab.add(1, 2) == 3\n",
    );
    grade(&project, &[("wrong", "judge_error", &[("lab.py", "def add(a, b): return 0\n")])]);
}

#[test]
#[ignore = "needs cargo"]
fn cargo_runs_the_problems_tests_and_not_the_students() {
    let project = Project::with(
        "limits.time = '60s'\nreference = 'solution'\nfiles = ['tests/add.rs']\n[[case]]\ncommand = 'cargo test --offline'",
    );
    let manifest = "[package]\nname = 'lab'\nversion = '0.1.0'\nedition = '2021'\n";
    let right = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n";
    project.file("p/tests/add.rs", "#[test]\nfn adds() { assert_eq!(lab::add(1, 2), 3); }\n");
    project.file("p/solution/Cargo.toml", manifest).file("p/solution/src/lib.rs", right);
    let (wrong, own_test) =
        (&*right.replace('+', "-"), format!("{right}#[test]\nfn mine() {{ panic!() }}\n"));
    let undeclared = format!("{manifest}autotests = false\n");
    let class: &[Student] = &[
        ("own", "accepted", &[("Cargo.toml", manifest), ("src/lib.rs", &own_test)]),
        ("wrong", "wrong_answer", &[("Cargo.toml", manifest), ("src/lib.rs", wrong)]),
        ("none", "judge_error", &[("Cargo.toml", &undeclared), ("src/lib.rs", wrong)]),
    ];
    grade(&project, class);
    project.file(
        "p/problem.toml",
        project.read("p/problem.toml").replace("cargo test", "cargo build && cargo test"),
    );
    project.grade().verdicts(&[("own", "accepted"), ("wrong", "wrong_answer")]);
}

#[test]
fn sh_takes_the_options_of_echo() {
    let project = Project::with("[[case]]\ncommand = 'echo -e \"1\\t2\" | {run}'\nexpected = '3'");
    grade(&project, &[("right", "accepted", &[("add.sh", crate::support::ADD)])]);
}

#[test]
#[ignore = "needs python3"]
fn a_search_of_the_sources_does_not_see_old_versions() {
    let project =
        Project::with("[[case]]\ncommand = '! grep -q eval *.py'\n[[case]]\nexpected = '3'");
    let (clean, forbidden) = ("print(3)\n", "print(eval('3'))\n");
    project.student("old/main.py", clean).student("old/main_old.py", forbidden);
    let run = project.student("uses/main.py", forbidden).grade();
    assert_eq!([&run.row("old")["score"], &run.row("uses")["score"]], [2, 1]);
}

#[test]
#[ignore = "needs pytest"]
fn a_star_import_leaves_the_tests_their_own_names() {
    let add = |start: &str| format!("{start}\ndef add(a, b): return a + b\n");
    let class = [
        ("plain", &*add(""), 1),
        ("random", &add("from random import *"), 1),
        ("sum", &add("sum = 0"), 1),
        ("helper", &add("def sum(): pass"), 1),
    ];
    let tests = "import random\nfrom lab import *\ndef test_add():\n    n = random.randint(1, 9)\n    assert add(n, 2) == sum([n, 2])\n";
    beside(("test_lab.py", tests), "lab.py", "command = 'pytest -q'", &class);
}

#[test]
#[ignore = "needs pytest"]
fn a_runner_in_a_script_runs_none_of_the_students_tests() {
    let project = Project::with(
        "limits.time = '20s'\nfiles = ['test_lab.py', 'run.sh']\n[[case]]\ncommand = 'sh run.sh'",
    );
    project.file("p/run.sh", "set -e\npython3 -m pytest\n");
    project.file("p/test_lab.py", "from lab import add\ndef test_add(): assert add(1, 2) == 3\n");
    let own = ("test_mine.py", "def test_mine(): assert False\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", "def add(a, b): return a + b\n"), own]),
        ("wrong", "wrong_answer", &[("lab.py", "def add(a, b): return 0\n"), own]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs GoogleTest"]
fn a_students_google_test_crashes_nothing_and_their_exit_passes_nothing() {
    let project = Project::with(
        "limits.time = '20s'\nfiles = ['tests.cpp']\nlanguage.cpp.flags = ['-lgtest_main', '-lgtest']\n[[case]]\nexit_code = 0",
    );
    let start = "#include <gtest/gtest.h>\nint add(int a, int b)";
    project.file(
        "p/tests.cpp",
        format!("{start};\nTEST(Add, Small) {{ EXPECT_EQ(add(1, 2), 3); }}\n"),
    );
    grade(
        &project,
        &[(
            "exits",
            "runtime_error",
            &[("add.cpp", "#include <cstdlib>\nint add(int, int) { exit(0); }\n")],
        )],
    );
    grade(
        &project,
        &[(
            "own",
            "accepted",
            &[(
                "add.cpp",
                &format!("{start} {{ return a + b; }}\nTEST(Add, Mine) {{ abort(); }}\n"),
            )],
        )],
    );
}

#[test]
#[ignore = "needs pytest and rustc"]
fn a_command_that_is_about_the_students_own_tests_runs_them() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nfiles = ['check.rs']\ncommand = 'rustc --test {entry} -o t && ./t'",
    );
    project.file("p/check.rs", "#[test]\nfn given() {}\n");
    let source = |sum| format!("#[test]\nfn adds() {{ assert_eq!(1 + 2, {sum}); }}\n");
    grade(
        &project,
        &[
            ("right", "accepted", &[("calc.rs", &source(3))]),
            ("wrong", "wrong_answer", &[("calc.rs", &source(4))]),
        ],
    );

    let project = Project::with(
        "files = ['test_lab.py']\nlimits.time = '20s'\n[[case]]\ncommand = 'test $(cat test_*.py | grep -c def) -ge 2 && pytest -q'",
    );
    let test = "def test_it(): assert True\n";
    grade(
        project.file("p/test_lab.py", test),
        &[("own", "accepted", &[("lab.py", "x = 1\n"), ("test_mine.py", test)])],
    );
}

#[test]
#[ignore = "needs python3"]
fn a_star_import_still_brings_a_name_that_the_driver_uses() {
    let driver =
        ("main.py", "import datetime\nfrom lab import *\nprint(datetime(2020, 1, 1).year)\n");
    beside(driver, "lab.py", "", &[("right", "from datetime import datetime\n", 1)]);
}
