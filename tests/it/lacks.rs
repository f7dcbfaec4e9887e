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

#[test]
#[ignore = "needs python3 before 3.12"]
fn a_broad_except_does_not_hide_the_want_of_a_newer_function() {
    let source = |test: &str, sign: char| {
        format!(
            "try:\n    a, b = map(int, input().split())\n    if {test}: print(a {sign} b)\nexcept Exception:\n    print('Invalid')\n"
        )
    };
    let class: &[Student] = &[
        ("newer", "judge_error", &[("main.py", &source("a.is_integer()", '+'))]),
        ("wrong", "wrong_answer", &[("main.py", &source("float(a).is_integer()", '-'))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs g++"]
fn what_only_visual_studio_compiles_is_ungraded() {
    let source =
        |part: &str| format!("#include <string>\n#include <vector>\n{part}\nint main() {{}}\n");
    let class: &[Student] = &[
        ("qualified", "judge_error", &[("main.cpp", &source("struct A { int A::f(); };"))]),
        (
            "temporary",
            "judge_error",
            &[("main.cpp", &source("void f(std::string &); void g() { f(std::string()); }"))],
        ),
        (
            "base",
            "judge_error",
            &[(
                "main.cpp",
                &source(
                    "template <class T> struct B { T v; };\ntemplate <class T> struct D : B<T> { T f() { return v; } };",
                ),
            )],
        ),
        ("number", "compile_error", &[("main.cpp", &source("void f(int &); void g() { f(1); }"))]),
        ("slip", "compile_error", &[("main.cpp", &source("struct A { int f() { return v; } };"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn a_folder_that_may_be_a_slip_is_left_to_staff() {
    let project = Project::with("[[case]]\nfiles = { 'data/n.txt' = '3' }\nexpected = '3'");
    let class: &[Student] = &[
        ("misspelt", "judge_error", &[("main.py", "print(open('dta/n.txt').read())\n")]),
        ("own", "accepted", &[("main.py", "print(open('in/n.txt').read())\n"), ("in/n.txt", "7")]),
        ("empty", "judge_error", &[("main.py", "open('logs/run.txt', 'w')\nprint(3)\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs pytest"]
fn a_wrapped_output_and_a_variable_with_a_modules_name_spoil_no_suite() {
    let project = Project::with(
        "limits.time = '20s'\nreference = 'lab.py'\nfiles = ['test_lab.py']\n[[case]]\ncommand = 'pytest --junitxml=r.xml'\njunit = 'r.xml'",
    );
    let right = "def add(a, b): return a + b\n";
    project.file("p/lab.py", right).file(
        "p/test_lab.py",
        "import string\nfrom lab import *\ndef test_add(capsys): assert add(string.digits, '') == string.digits\n",
    );
    let wraps =
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\n";
    let class: &[Student] = &[
        ("wraps", "accepted", &[("lab.py", &format!("{wraps}{right}"))]),
        (
            "unimported",
            "wrong_answer",
            &[("lab.py", &format!("{}{right}", wraps.replace("io, ", "")))],
        ),
        ("string", "accepted", &[("lab.py", &format!("string = 'a'\n{right}"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_path_in_pieces_leads_to_the_cases_file() {
    let project = Project::with("[[case]]\nfiles = { 'n.txt' = '3' }\nexpected = '3'");
    let sample = ("data/n.txt", "7");
    let class: &[Student] = &[
        (
            "constant",
            "accepted",
            &[("main.py", "DIR = 'data/'\nprint(open(DIR + 'n.txt').read())\n"), sample],
        ),
        (
            "enters",
            "accepted",
            &[("main.py", "import os\nos.chdir('lab5')\nprint(open('n.txt').read())\n")],
        ),
        (
            "computed",
            "judge_error",
            &[("main.py", "print(open('/'.join(['data', 'n' + '.txt'])).read())\n"), sample],
        ),
        (
            "wrong",
            "wrong_answer",
            &[("main.py", "DIR = 'data/'\nprint(open(DIR + 'n.txt').read() * 2)\n"), sample],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs pytest"]
fn a_students_files_do_not_stop_pytest_itself() {
    let project = Project::with(
        "limits.time = '20s'\nreference = 'lab.py'\nfiles = ['test_lab.py']\n[[case]]\ncommand = 'python3 -m pytest -q'",
    );
    let right = "def add(a, b): return a + b\n";
    project
        .file("p/lab.py", right)
        .file("p/test_lab.py", "import lab\ndef test_add(): assert lab.add(1, 2) == 3\n");
    let class: &[Student] = &[
        ("scratch", "accepted", &[("lab.py", right), ("py.py", "print(input())\n")]),
        ("session", "accepted", &[("lab.py", right), ("tests.txt", ">>> add(1, 2)\n3\n")]),
        (
            "helper",
            "judge_error",
            &[("lab.py", "from numbers import add\n"), ("numbers.py", right)],
        ),
        ("leaves", "wrong_answer", &[("lab.py", "import os\ndef add(a, b): os._exit(0)\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make and g++"]
fn a_makefile_gets_the_defaults_of_a_macs_compiler() {
    let c = |step: &str| {
        format!("#include <math.h>\n#include <stdio.h>\nint main(void) {{ {step} puts(\"3\"); }}\n")
    };
    let make = |command: &str| format!("lab:\n\t{command} -o lab\n");
    let falls = c("switch (getchar()) { case 0: getchar(); default: getchar(); }");
    let strict = &make("cc -Wall -Wextra -Werror lab.c");
    let cpp =
        "#include <iostream>\nusing namespace std;\nint data = 3;\nint main() { cout << data; }\n";
    let class: &[Student] = &[
        ("falls", "accepted", &[("lab.c", &falls), ("Makefile", strict)]),
        ("unused", "compile_error", &[("lab.c", &c("int unused;")), ("Makefile", strict)]),
        (
            "posix",
            "accepted",
            &[("lab.c", &c("if (M_PI)")), ("Makefile", &make("cc -std=c99 lab.c"))],
        ),
        (
            "beyond",
            "compile_error",
            &[("lab.c", &c("char t[4]; sprintf(t, \"abcdefg\");")), ("Makefile", strict)],
        ),
        ("older", "accepted", &[("lab.cpp", cpp), ("Makefile", &make("g++ lab.cpp"))]),
        (
            "framework",
            "accepted",
            &[("lab.c", &c("")), ("Makefile", &make("cc lab.c -framework Cocoa"))],
        ),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs Java and python3"]
fn source_in_a_code_page_that_cannot_be_known_is_ungraded() {
    let project = Project::adder("");
    let java = b"public class Main { char c = '\xc4\xd0'; public static void main(String[] a) {} }";
    project
        .student("java/Main.java", java)
        .student("python.py", "open('n', 'w', encoding='ansi')\n");
    project.grade().verdicts(&[("java", "judge_error"), ("python.py", "judge_error")]);
}

#[test]
#[ignore = "needs python3 and Node"]
fn code_behind_a_folder_that_was_not_handed_in_is_left_to_staff() {
    let class: &[Student] = &[
        (
            "python",
            "judge_error",
            &[("main.py", "from labs.week3 import util\nprint(util.N)\n"), ("util.py", "N = 3\n")],
        ),
        (
            "node",
            "judge_error",
            &[
                ("main.js", "console.log(require('../lab3/util'))\n"),
                ("util.js", "module.exports = 3\n"),
            ],
        ),
        (
            "c",
            "judge_error",
            &[("main.c", "#include \"lab3/util.h\"\nint main(void) {}\n"), ("util.h", "")],
        ),
        ("lists", "judge_error", &[("main.py", "import os\nos.listdir('saves')\nprint(3)\n")]),
        ("absent", "compile_error", &[("main.c", "#include \"lab3/util.h\"\nint main(void) {}\n")]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs pytest"]
fn a_students_own_tests_cost_nothing_behind_any_command() {
    let right = "def add(a, b): return a + b\n";
    let own = ("test_mine.py", "def test_add_mine(): assert False\n");
    let class: &[Student] = &[
        ("right", "judge_error", &[("lab.py", right), own]),
        ("wrong", "wrong_answer", &[("lab.py", &right.replace('+', "-")), own]),
    ];
    for line in ["pytest -q -k add", "bash -c 'pytest -q'"] {
        let project = Project::with(&format!(
            "limits.time = '20s'\nfiles = ['test_lab.py']\n[[case]]\ncommand = {line:?}"
        ));
        grade(
            project
                .file("p/test_lab.py", "import lab\ndef test_add(): assert lab.add(1, 2) == 3\n"),
            class,
        );
    }
}

#[test]
fn an_option_that_a_tool_refuses_is_the_fault_of_the_command() {
    let project = Project::with("[[case]]\ncommand = '{run} > out && head -Y out'");
    grade(&project, &[("right", "judge_error", &[("lab.sh", "#!/bin/sh\necho 1\n")])]);
    let project = Project::with("[[case]]\ncommand = '{run}'");
    grade(&project, &[("own", "wrong_answer", &[("lab.sh", "#!/bin/sh\nhead -Y\n")])]);
}

#[test]
fn the_order_of_another_locale_is_no_zero() {
    let project = Project::with("[[case]]\ninput = \"B\\na\\n\"\nexpected = \"a\\nB\"");
    let class: &[Student] = &[
        ("plain", "judge_error", &[("a.sh", "#!/bin/sh\ncat | sort\n")]),
        ("lists", "judge_error", &[("a.sh", "#!/bin/sh\nmkdir d; cd d; touch a B; ls\n")]),
        ("bytes", "wrong_answer", &[("a.sh", "#!/bin/sh\nLC_ALL=C sort\n")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\nsort | head -1\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs Java"]
fn a_window_is_left_to_staff() {
    let source = "public class Main { public static void main(String[] words) { javax.swing.JOptionPane.showMessageDialog(null, 3); } }";
    grade(
        &Project::adder("limits.time = '20s'"),
        &[("window", "judge_error", &[("Main.java", source)])],
    );
}
