//! A program that exits before the problem's checks does not pass them.

use serde_json::json;

use crate::own_checks::beside;
use crate::support::Project;

#[test]
#[ignore = "needs python3"]
fn an_exit_does_not_pass_a_python_driver() {
    let class = [
        ("right", "def add(a, b): return a + b\nif __name__ == '__main__':\n    exit()\n", 1),
        ("ends", "import sys\ndef add(a, b): return a + b\nsys.exit(0)\n", 1),
        ("exits", "def add(a, b): exit()\n", 0),
        ("raises", "def add(a, b): raise SystemExit\n", 0),
        ("tests", "import unittest\ndef add(a, b): return 0\nunittest.main()\n", 0),
    ];
    let driver = ("main.py", "from lib import add\nassert add(1, 2) == 3\nexit(0)\n");
    for case in ["", "command = 'python3 main.py'", "command = '{run}'"] {
        beside(driver, "lib.py", case, &class);
    }
    let class = [("right", "def stop(): exit()\n", 1), ("wrong", "def stop(): pass\n", 0)];
    beside(("main.py", "import lib\nlib.stop()\nassert False\n"), "lib.py", "", &class);
}

#[test]
#[ignore = "needs python3"]
fn an_exit_is_right_beside_a_driver_that_is_judged_by_its_output() {
    let driver = ("main.py", "import lib\nn = int(input())\nassert n >= 0\nlib.stars(n)\n");
    let class = [
        ("right", "def stars(n): print('*' * n, end='')\n", 2),
        ("exits", "def stars(n): print('*' * n) if n else exit()\n", 2),
        ("wrong", "def stars(n): exit()\n", 1),
    ];
    beside(driver, "lib.py", "input = '0'\n[[case]]\ninput = '2'", &class);
}

#[test]
fn an_exit_does_not_pass_a_driver_that_returns_its_failures() {
    let driver =
        "int pop(int);\nint main(void) { int bad = 0; bad += pop(0) != -1; return bad; }\n";
    let pop =
        |empty| format!("#include <stdlib.h>\nint pop(int n) {{ if (!n) {empty}; return n; }}\n");
    let class = [
        ("right", &*pop("return -1"), 1),
        ("exits", &pop("exit(0)"), 0),
        ("variable", &pop("exit(n)"), 0),
    ];
    for case in ["", "command = '{run}'"] {
        beside(("test.c", driver), "list.c", case, &class);
    }
}

#[test]
#[ignore = "needs cargo"]
fn an_exit_does_not_pass_cargos_tests() {
    let project = Project::with(
        "limits.time = '60s'\nfiles = ['tests/t.rs']\ncase = [{ command = 'cargo test --offline --test t' }]",
    );
    project.file("p/tests/t.rs", "#[test]\nfn one() { assert_eq!(lab::f(), 1); }\n");
    for (name, body) in [("right", "1"), ("exits", "std::process::exit(0)")] {
        let manifest = "[package]\nname = 'lab'\nversion = '0.1.0'\nedition = '2021'\n";
        project.student(&format!("{name}/Cargo.toml"), manifest);
        project.student(&format!("{name}/src/lib.rs"), format!("pub fn f() -> i32 {{ {body} }}\n"));
    }
    project.grade().verdicts(&[("right", "accepted"), ("exits", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn an_exit_does_not_pass_a_python_script_that_counts_its_failures() {
    let driver = "import sys, m\nbad = 0\nif m.f() != 1: bad += 1\nsys.exit(bad)\n";
    let class = [("right", "def f(): return 1\n", 1), ("exits", "def f(): exit()\n", 0)];
    beside(("t.py", driver), "m.py", "command = 'python3 t.py'", &class);
}

#[test]
#[ignore = "needs python3"]
fn a_script_does_not_pass_for_the_function_that_a_driver_calls() {
    let class = [
        ("right", "def twice(n): return 2 * n\n", 1),
        ("stub", "def twice(n): pass\nprint(2 * int(input()))\nexit()\n", 0),
        ("both", "def twice(n): return 2 * n\nprint(twice(int(input())))\nexit()\n", 1),
        ("script", "print(2 * int(input()))\nexit()\n", 0),
    ];
    let driver = ("main.py", "import lab\nprint(lab.twice(int(input())))\n");
    beside(driver, "lab.py", "input = '2'", &class);
    beside(
        ("main.py", "from lab import *\nprint(twice(int(input())))\n"),
        "lab.py",
        "input = '2'",
        &class,
    );
}

#[test]
#[ignore = "needs bash"]
fn an_exit_does_not_pass_a_script_that_sources_the_submission() {
    let driver = "#!/bin/bash\nsource ./lib.sh\n[ \"$(add 1 2)\" = 3 ] || exit 1\nexit 0\n";
    let class = [
        ("right", "#!/bin/bash\nadd() { echo $(($1 + $2)); }\n", 1),
        ("subshell", "#!/bin/bash\nadd() { echo $(($1 + $2)); exit 0; }\n", 1),
        ("exits", "#!/bin/bash\nadd() { echo 0; }\nexit 0\n", 0),
    ];
    beside(("t.sh", driver), "lib.sh", "command = 'bash t.sh'", &class);
}

#[test]
#[ignore = "needs node"]
fn a_students_handler_does_not_swallow_a_drivers_assertion() {
    let lib = |value| {
        format!("exports.f = () => {value};\nprocess.on('uncaughtException', () => {{}});\n")
    };
    let driver = "require('assert').strictEqual(require('./lib').f(), 1);\n";
    let resets = "exports.f = () => 2;\nprocess.on('exit', () => { process.exitCode = 0; });\n";
    let class = [("right", &*lib(1), 1), ("wrong", &lib(2), 0), ("resets", resets, 0)];
    beside(("main.js", driver), "lib.js", "", &class);
}

#[test]
fn a_driver_that_fails_at_its_end_asks_for_an_exit() {
    let project = Project::with("required = ['a.c']\nfiles = ['main.c']\n[[case]]\nexit_code = 0");
    project.file("p/main.c", "void leave(void);\nint main(void) { leave(); return 3; }");
    project.student("right.c", "#include <stdlib.h>\nvoid leave(void) { exit(0); }");
    project.student("wrong.c", "void leave(void) {}");
    project.grade().verdicts(&[("right.c", "accepted"), ("wrong.c", "runtime_error")]);
}

#[test]
fn an_exit_passes_no_driver_that_jumps_to_its_failure_or_whose_code_is_passed_on() {
    for case in [
        "exit_code = 0",
        "command = '{run} || exit 1'",
        "command = '{run}; test $? -eq 0'",
        "command = '{run} > log 2>&1 && echo passed'",
        "command = '{run} && echo PASS || echo FAIL'\nexpected = 'PASS'",
    ] {
        let project =
            Project::with(&format!("required = ['a.c']\nfiles = ['main.c']\n[[case]]\n{case}"));
        let driver =
            "int f(void);\nint main(void) { if (f()) goto bad; exit(0); bad: f(); return 1; }";
        project.file("p/main.c", format!("#include <stdlib.h>\n{driver}"));
        project.student("right.c", "int f(void) { return 0; }");
        project.student("leaves.c", "#include <stdlib.h>\nint f(void) { exit(0); }");
        let run = project.grade();
        assert_eq!([&run.row("right.c")["score"], &run.row("leaves.c")["score"]], [1, 0], "{case}");
    }
}

/// Grades a right module, and one that exits, on a command that asserts and a case that prints.
#[track_caller]
fn beside_a_printing_case(driver: (&str, &str), name: &str, right: &str, exits: &str) {
    let project = Project::with(&format!(
        "limits.time = '20s'\nfiles = ['{}']\nrequired = ['{name}']\n\
         case = [{{ command = '{{run}} check' }}, {{ expected = '0' }}]",
        driver.0
    ));
    project.file(&format!("p/{}", driver.0), driver.1);
    project.student(&format!("right/{name}"), right).student(&format!("exits/{name}"), exits);
    let run = project.grade().verdicts(&[("right", "accepted")]);
    assert_eq!(run.each("exits", "score"), json!([0, 1]), "{}", run.stdout);
}

const SHOWS_OR_ASSERTS: &str = "#include <assert.h>\n#include <stdio.h>\nint f(void);\n\
    int main(int count, char **words) { if (count > 1) assert(f() == 1); else puts(\"0\"), f(); }";
const RETURNS: &str = "int f(void) { return 1; }";
const EXITS: &str = "#include <stdlib.h>\n#define OK 0\nint f(void) { exit(OK); }";

#[test]
fn an_exit_fails_the_case_that_asserts_and_not_the_one_that_prints() {
    beside_a_printing_case(("main.c", SHOWS_OR_ASSERTS), "a.c", RETURNS, EXITS);
}

#[test]
#[ignore = "needs Java and rustc"]
fn in_java_and_rust_too_an_exit_fails_only_the_case_that_asserts() {
    let driver = "public class T { public static void main(String[] a) {\n\
        if (a.length == 0) System.out.println(0);\n if (A.f() != 1) throw new Error(); } }";
    let class = |body| format!("class A {{ static int OK = 0; static int f() {{ {body} }} }}");
    let (right, exits) = (class("return 1;"), class("System.exit(OK); return 0;"));
    beside_a_printing_case(("T.java", driver), "A.java", &right, &exits);

    let driver = "mod a;\nfn main() { if std::env::args().len() == 1 { println!(\"0\"); } assert!(a::f()); }";
    let exits = "pub fn f() -> bool { std::process::exit(0) }";
    beside_a_printing_case(("main.rs", driver), "a.rs", "pub fn f() -> bool { true }", exits);
}

#[test]
fn an_exit_where_the_right_output_is_empty_is_left_to_staff() {
    let project = Project::with(
        "files = ['main.c']\nrequired = ['a.c']\nreference = 'a.c'\ncase = [{ args = ['check'] }, {}]",
    );
    project.file("p/main.c", SHOWS_OR_ASSERTS).file("p/a.c", RETURNS);
    project.student("right.c", RETURNS).student("exits.c", EXITS);
    let run = project.grade().verdicts(&[("right.c", "accepted"), ("exits.c", "judge_error")]);
    run.says(&["exits before the driver has finished"]);
}

#[test]
#[ignore = "needs cargo"]
fn the_program_may_exit_where_a_students_own_cargo_test_starts_it() {
    let project = Project::with(
        "limits.time = '60s'\nfiles = ['tests/t.rs']\ncase = [{ command = 'cargo test --offline' }]",
    );
    let starts = "#[test]\nfn ends() {\n\
        assert!(std::process::Command::new(env!(\"CARGO_BIN_EXE_lab\")).status().unwrap().success());\n}";
    project
        .file("p/tests/t.rs", "#[test]\nfn one() { assert_eq!(lab::f(), 1); }\n")
        .student("ann/Cargo.toml", "[package]\nname = 'lab'\nversion = '0.1.0'\nedition = '2021'\n")
        .student(
            "ann/src/lib.rs",
            "pub fn f() -> i32 { 1 }\npub fn quit() { std::process::exit(0) }",
        )
        .student("ann/src/main.rs", "fn main() { lab::quit() }")
        .student("ann/tests/own.rs", starts);
    project.grade().exits(0);
}

#[test]
fn an_exit_does_not_pass_a_script_that_sh_runs() {
    let driver = ". ./lib.sh\nadd 1 2 &> sum || exit 1\ngrep -qx 3 sum\n";
    let class = [
        ("right", "add() { echo $(($1 + $2)); }\n", 1),
        ("fails", "add() { echo 3; false; }\n", 0),
        ("exits", "add() { echo 0; }\nexit 0\n", 0),
    ];
    beside(("t.sh", driver), "lib.sh", "command = 'sh t.sh'", &class);
}

#[test]
#[ignore = "needs c++, Java and rustc"]
fn only_the_librarys_exit_is_an_exit() {
    let lot = |body| {
        format!(
            "#include <cstdlib>\nstruct Lot {{ int exit(int n) {{ return n; }} }};\nint f(int n) {{ Lot lot, *p = &lot; {body}; }}"
        )
    };
    let class = [
        ("plain", "int f(int n) { return n; }", 1),
        ("own", &*lot("return p->exit(n) + lot.exit(0)"), 1),
        ("leaves", &lot("std::exit(n > 0 ? 0 : 1)"), 0),
    ];
    let driver = "#include <cassert>\nint f(int);\nint main() { assert(f(2) == 2); }";
    beside(("main.cpp", driver), "lot.cpp", "", &class);

    let lot = |body| {
        format!(
            "fn exit(n: i32) -> i32 {{ n }}\npub fn f(n: i32) -> i32 {{ if n < 0 {{ std::process::exit(1) }} {body} }}"
        )
    };
    let class = [("own", &*lot("exit(n)"), 1), ("leaves", &lot("std::process::exit(n - 2)"), 0)];
    let driver = "mod lot;\nfn main() { assert_eq!(lot::f(2), 2); }";
    let project = Project::with(
        "limits.time = 20\nfiles = ['main.rs']\nrequired = ['lot.rs']\ncase = [{ exit_code = 0 }]",
    );
    project
        .file("p/main.rs", driver)
        .student("own.rs", class[0].1)
        .student("leaves.rs", class[1].1);
    project.grade().verdicts(&[("own.rs", "accepted"), ("leaves.rs", "runtime_error")]);

    let lot = |body| {
        format!(
            "import static java.lang.System.exit;\nclass Lot {{ static int f() {{ {body} return 2; }} }}"
        )
    };
    let driver = "public class T { public static void main(String[] a) { assert Lot.f() == 2; } }";
    beside(
        ("T.java", driver),
        "Lot.java",
        "",
        &[("right", &lot(""), 1), ("leaves", &lot("exit(0);"), 0)],
    );
}

#[test]
fn a_look_for_the_shells_own_file_does_not_excuse_an_exit() {
    let driver = "#include <assert.h>\nint one(void);\nint main(void) { assert(one() == 1); }\n";
    let class = [
        ("right", "int one(void) { return 1; }\n", 1),
        ("exits", "#include <stdlib.h>\nint one(void) { exit(0); }\n", 0),
    ];
    beside(("test.c", driver), "one.c", "command = '{run} >log && test -f log'", &class);
}

#[test]
#[ignore = "needs pytest"]
fn a_submission_cannot_skip_the_tests() {
    let tests = "import unittest, lib\nclass Tests(unittest.TestCase):\n    \
        def test_add(self): self.assertEqual(lib.add(1, 2), 3)\n    \
        def test_later(self): self.skipTest('not yet')\n";
    let class = [
        ("right", "import unittest\ndef add(a, b): return a + b  # no SkipTest\n", 1),
        ("raises", "from unittest import SkipTest\ndef add(a, b): raise SkipTest\n", 0),
        ("skips", "import pytest\ndef add(a, b): pytest.skip('to do')\n", 0),
        ("expects", "from pytest import xfail\ndef add(a, b): xfail()\n", 0),
        ("exits", "import pytest\ndef add(a, b): pytest.exit('done', 0)\n", 0),
    ];
    beside(("test_lib.py", tests), "lib.py", "command = 'pytest'", &class);
    beside(("test_lib.py", tests), "lib.py", "command = 'python3 -m unittest'", &class[..2]);
}

#[test]
fn a_driver_must_reach_its_end_whatever_ends_the_process() {
    let driver =
        "#include <assert.h>\nint run(int);\nint main(void) { assert(run(3) == 3); return 0; }\n";
    let run = |body: &str| {
        format!(
            "#include <pthread.h>\n#include <unistd.h>\n#include <sys/wait.h>\nint run(int n) {{ int s; {body} }}\n"
        )
    };
    let class = [
        ("right", &*run("if (!fork()) _exit(n); wait(&s); return WEXITSTATUS(s);"), 1),
        ("parent", &run("if (fork()) { wait(&s); _exit(0); } return 0;"), 0),
        ("exec", &run("execlp(\"true\", \"true\", NULL); return 0;"), 0),
        ("thread", &run("pthread_exit(NULL);"), 0),
    ];
    for case in ["exit_code = 0", "command = 'cc -pthread main.c run.c -o t && ./t'"] {
        beside(("main.c", driver), "run.c", case, &class);
    }
    let redirects = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\nint run(int);\n\
        int main(void) { fclose(stderr); assert(1); assert(run(3) == 3); exit(0); }\n";
    beside(("main.c", redirects), "run.c", "command = '{run} 2>/dev/null'", &class);
    beside(
        ("main.c", driver),
        "run.c",
        "command = 'grep -q run run.c'",
        &[("exec", class[2].1, 1)],
    );
}

#[test]
fn a_script_may_not_exit_while_the_command_itself_sources_it() {
    let class = [
        ("right", "add() { echo $(($1 + $2)); }\n", 1),
        ("exits", "add() { echo 0; }\nexit 0\n", 0),
    ];
    for case in [
        r#"command = '. ./calc.sh; [ "$(add 1 2)" = 3 ]'"#,
        r#"command = "sh -c '. ./calc.sh && test $(add 1 2) = 3'""#,
    ] {
        beside(("notes.txt", ""), "calc.sh", case, &class);
    }
}

#[test]
#[ignore = "needs python3, Node and rustc"]
fn a_driver_in_the_command_is_guarded_like_one_in_a_file() {
    let class =
        [("right", "exports.add = (a, b) => a + b;\n", 1), ("exits", "process.exit(0);\n", 0)];
    let case =
        r#"command = '''node -e 'require("assert").equal(require("./calc").add(1, 2), 3)' '''"#;
    beside(("notes.txt", ""), "calc.js", case, &class);

    let class =
        [("right", "def add(a, b): return a + b\n", 1), ("exits", "def add(a, b): exit()\n", 0)];
    let check = ("check.py", "from calc import add\nassert add(1, 2) == 3\n");
    beside(check, "calc.py", "command = 'python3 < check.py'", &class);

    let add = |body| format!("pub fn add(a: i32, b: i32) -> i32 {{ {body} }}\n");
    let class = [
        ("right", &*add("a + b"), 1),
        ("tests", &(add("a + b") + "#[test]\nfn mine() { panic!() }\n"), 1),
        ("exits", &add("std::process::exit(0)"), 0),
    ];
    let check = ("check.rs", "mod calc;\n#[test]\nfn adds() { assert_eq!(calc::add(1, 2), 3); }\n");
    beside(check, "calc.rs", "command = 'rustc --test check.rs && ./check'", &class);
}

#[test]
fn the_references_exit_excuses_only_the_cases_that_reach_it() {
    let project = Project::with(
        "reference = 'lab.c'\nfiles = ['main.c']\ncase = [{ args = ['2'], exit_code = 0 }, { args = ['0'], exit_code = 0 }]",
    );
    let source = |when| {
        format!("#include <stdlib.h>\nint half(int n) {{ if ({when}) exit(0); return n / 2; }}\n")
    };
    project.file("p/lab.c", source("n == 0")).file(
        "p/main.c",
        "#include <assert.h>\n#include <stdlib.h>\nint half(int);\nint main(int n, char **a) { assert(half(atoi(a[1])) == 1); }\n",
    );
    let run = project.student("right.c", source("n < 1")).student("early.c", source("1")).grade();
    assert_eq!(run.each("right.c", "score"), json!([1, 1]));
    assert_ne!(run.each("early.c", "score")[0], 1);
}

#[test]
#[ignore = "needs python3"]
fn an_exit_that_no_case_reaches_in_a_python_reference_excuses_nobody() {
    let project = Project::with(
        "reference = 'lab.py'\nfiles = ['check.py']\n[[case]]\ncommand = 'python3 check.py'",
    );
    project
        .file("p/lab.py", "def one(): return 1\ndef leave(): quit()\n")
        .file("p/check.py", "import lab\nassert lab.one() == 1\n");
    project
        .student("right/lab.py", "def one(): return 1\n")
        .student("quits/lab.py", "def one(): quit()\n");
    project.grade().verdicts(&[("right", "accepted"), ("quits", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_python_driver_may_end_with_the_result_of_its_main() {
    for end in ["sys.exit(main())", "if main(): raise SystemExit('wrong')"] {
        let project = Project::with(
            "required = ['lab.py']\nfiles = ['check.py']\n[[case]]\ncommand = 'python3 check.py'",
        );
        project.file(
            "p/check.py",
            format!("import lab, sys\ndef main(): return int(lab.one() != 1)\n{end}\n"),
        );
        project
            .student("right.py", "def one(): return 1\n")
            .student("quits.py", "def one(): quit()\n");
        project.grade().verdicts(&[("right.py", "accepted"), ("quits.py", "wrong_answer")]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_python_driver_may_ask_for_one_exit_and_forbid_another() {
    let project = Project::with(
        "reference = 'lab.py'\nfiles = ['check.py']\n[[case]]\ncommand = 'python3 check.py'",
    );
    let source =
        |when| format!("import sys\ndef run(word):\n    if {when}: sys.exit(0)\n    return 1\n");
    project.file("p/lab.py", source("word == 'quit'")).file(
        "p/check.py",
        "import lab\nassert lab.run('x') == 1\ntry: lab.run('quit'); assert False\nexcept SystemExit as end: assert end.code == 0\n",
    );
    project.student("right/lab.py", source("word != 'x'")).student("always/lab.py", source("True"));
    project.grade().verdicts(&[("right", "accepted"), ("always", "wrong_answer")]);
}
