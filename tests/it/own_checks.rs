//! A problem's own checks take effect: its assertions, its driver's end, its sanitizers and its suites.

use serde_json::json;

use crate::hand_ins::versions::{Student, grade};
use crate::support::{Project, Run};

/// Grades `class` on one case, for which `driver` tests the file called `required`. Each student is
/// a name, a program and a score. The first one's program is the reference.
#[track_caller]
pub fn beside(
    driver: (&str, &str),
    required: &str,
    case: &str,
    class: &[(&str, &str, u32)],
) -> Run {
    let (name, source) = driver;
    let project = Project::with(&format!(
        "limits.time = '20s'\nfiles = ['{name}']\nrequired = ['{required}']\nreference = '{required}'\n[[case]]\n{case}"
    ));
    project.file(&format!("p/{name}"), source).file(&format!("p/{required}"), class[0].1);
    for (student, program, _) in class {
        project.student(&format!("{student}/{required}"), program);
    }
    let run = project.grade();
    for (student, _, score) in class {
        assert_eq!(
            run.row(student)["score"],
            *score,
            "{student}, {case}:\n{}{}",
            run.stdout,
            run.stderr
        );
    }
    run
}

fn calc(body: &str) -> String {
    format!("public class Calc {{ static int add(int a, int b) {{ {body} }} }}")
}

#[test]
#[ignore = "needs Java"]
fn javas_assertions_are_on_in_the_problems_classes_only() {
    let driver = "public class Driver { public static void main(String[] a) { assert Calc.add(1, 2) == 3; } }";
    let class = [
        ("right", &*calc("assert false; return a + b;"), 1),
        ("wrong", &calc("return 0;"), 0),
        ("exits", &calc("System.exit(0); return 0;"), 0),
    ];
    for case in ["", "command = 'java Driver'"] {
        beside(("Driver.java", driver), "Calc.java", case, &class);
    }
}

#[test]
fn a_students_ndebug_leaves_the_drivers_assertions_on() {
    let driver =
        "#include \"add.h\"\n#include <assert.h>\nint main(void) { assert(add(1, 2) == 3); }\n";
    let add = |sign| {
        format!(
            "#define NDEBUG\n#include <assert.h>\nint add(int a, int b) {{ assert(0); return a {sign} b; }}\n"
        )
    };
    beside(("main.c", driver), "add.h", "", &[("right", &add('+'), 1), ("wrong", &add('-'), 0)]);
}

#[test]
#[ignore = "needs rustc"]
fn a_rust_driver_keeps_its_debug_assertions_and_reaches_them() {
    let add = |body| format!("pub fn add(a: i32, b: i32) -> i32 {{ {body} }}\n");
    let class = [
        ("right", &*add("a + b"), 1),
        ("wrong", &add("a - b"), 0),
        ("exits", &add("std::process::exit(0)"), 0),
    ];
    let driver = "mod calc;\nfn main() { assert!(true); debug_assert_eq!(calc::add(1, 2), 3); }\n";
    beside(("main.rs", driver), "calc.rs", "", &class);
}

#[test]
#[ignore = "needs node"]
fn a_javascript_driver_fails_at_a_false_assertion_an_exit_or_an_endless_wait() {
    let driver = "const { add } = require('./lib');\n(async () => { console.assert(await add(1, 2) === 3); })();\n";
    let class = [
        ("right", "exports.add = async (a, b) => { console.assert(false); return a + b; };", 1),
        (
            "later",
            "exports.add = (a, b) => new Promise((r) => { new Promise(() => {}); setTimeout(r, 5, a + b); });",
            1,
        ),
        ("wrong", "exports.add = () => 0;", 0),
        ("exits", "exports.add = () => process.exit(0);", 0),
        ("never", "exports.add = () => new Promise(() => {});", 0),
    ];
    for case in ["", "command = 'node main.js'", "command = '{run}'"] {
        beside(("main.js", driver), "lib.js", case, &class);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_returns_its_check_gets_a_warning_and_a_builtin_earns_nothing() {
    let tests = "import pytest\nfrom calc import *\n@pytest.fixture\ndef test_data(): return [1, 2]\n\
        def test_sum(test_data): assert sum(test_data) == 3\ndef test_one(): return one() == 1\n";
    let class = [
        ("right", "def one(): return 1\ndef sum(items): return items[0] + items[1]\n", 2),
        ("lacking", "def one(): return sum([1])\n", 1),
    ];
    let case = "command = 'pytest --junitxml=r.xml'\njunit = 'r.xml'";
    beside(("test_calc.py", tests), "calc.py", case, &class)
        .says(&["test_one in test_calc.py returns a value"]);
}

#[test]
#[ignore = "needs Java"]
fn javas_own_class_does_not_stand_in_for_the_students() {
    let project = Project::with(
        "limits.time = '20s'\nfiles = ['Driver.java']\nreference = 'Stack.java'\n[[case]]",
    );
    let driver = "import java.util.*;\npublic class Driver { public static void main(String[] a) { System.out.println(new Stack().size()); } }";
    let stack = |size| format!("public class Stack {{ public int size() {{ return {size}; }} }}");
    project
        .file("p/Driver.java", driver)
        .file("p/Stack.java", stack(0))
        .student("right/Stack.java", format!("package ds;\n{}", stack(0)))
        .student("wrong/Stack.java", format!("package ds;\n{}", stack(1)))
        .student("other/MyStack.java", "public class MyStack {}");
    let run = project.grade().verdicts(&[("right", "accepted"), ("wrong", "wrong_answer")]);
    assert_eq!(run.row("other")["score"], 0);
}

#[test]
#[ignore = "needs c++"]
fn work_that_leaves_a_function_to_the_cpp_library_is_ungraded() {
    let project =
        Project::with("files = ['main.cpp']\nrequired = ['f.h']\nreference = 'f.h'\n[[case]]");
    let driver = "#include <utility>\n#include \"f.h\"\nusing namespace std;\nint main() { int a = 1, b = 0; swap(a, b); return a; }\n";
    let right = "inline void swap(int &a, int &b) { int t = a; a = b; b = t; }\n";
    project.file("p/main.cpp", driver).file("p/f.h", right);
    project.student("right/f.h", right).student("lacking/f.h", "int other;\n");
    let run = project.grade().verdicts(&[("right", "accepted"), ("lacking", "judge_error")]);
    run.says(&["does not define swap"]);
}

#[test]
#[ignore = "needs UndefinedBehaviorSanitizer"]
fn a_report_of_undefined_behaviour_fails() {
    let project = Project::with(
        "language.c.flags = ['-fsanitize=undefined']\ncase = [{ expected = '' }, { expected = '', exit_code = 'any' }]",
    );
    let program = |start| format!("int main(void) {{ volatile int x = {start}; x++; }}\n");
    project.student("right.c", program(1)).student("wrong.c", program(i32::MAX));
    let run = project.grade().verdicts(&[("right.c", "accepted")]);
    assert_eq!(run.each("wrong.c", "score"), json!([0, 0]));
}

#[test]
fn a_suite_that_fails_with_a_clean_report_is_ungraded() {
    let project = Project::with(
        r#"reference = "right.sh"
        [[case]]
        command = "echo '<testsuite><testcase name=\"a\"/></testsuite>' > r.xml; {run}"
        junit = "r.xml""#,
    );
    project.file("p/right.sh", "#!/bin/sh\n").shell("right.sh", "true").shell("fails.sh", "false");
    let run = project.grade().verdicts(&[("right.sh", "accepted"), ("fails.sh", "judge_error")]);
    run.says(&["its report shows no failure"]);

    project.file("p/right.sh", "#!/bin/sh\nexit 1\n");
    project.grade().verdicts(&[("fails.sh", "accepted")]);
}

#[test]
fn a_pipe_does_not_hide_a_crash() {
    let project = Project::with(
        "case = [{ command = '{run} | sort', expected = '1' }, { command = '{run} > o; cat o', expected = '1' }]",
    );
    let program = |end| {
        format!(
            "#include <stdio.h>\nint main(void) {{ puts(\"1\"); fflush(stdout); return {end}; }}\n"
        )
    };
    project.student("right.c", program("0")).student("crash.c", program("*(volatile int *)0"));
    let run = project.grade().verdicts(&[("right.c", "accepted")]);
    assert_eq!(run.each("crash.c", "score"), json!([0, 0]));
}

#[test]
#[ignore = "needs Java"]
fn java_has_a_country_and_a_stack_that_can_overflow() {
    let driver = "public class Driver { public static void main(String[] a) {\n\
        try { Calc.add(1, 2); } catch (StackOverflowError e) {\n\
        System.out.println(java.text.NumberFormat.getCurrencyInstance().format(12.5)); } } }";
    let class = [("right", &*calc("return 1 + add(a, b);"), 1), ("wrong", &calc("return 0;"), 0)];
    for case in ["expected = '$12.50'", "expected = '$12.50'\ncommand = 'java Driver'"] {
        beside(("Driver.java", driver), "Calc.java", case, &class);
    }
}

#[test]
#[ignore = "needs Java"]
fn a_problems_own_locale_replaces_the_usual_country() {
    let driver = "public class Driver { public static void main(String[] a) {\n\
        System.out.println(java.util.Locale.getDefault().getCountry() + Calc.add(1, 2)); } }";
    let class = [("right", &*calc("return a + b;"), 1), ("wrong", &calc("return 0;"), 0)];
    let case = "expected = 'DE3'\nenv.JAVA_TOOL_OPTIONS = '-Duser.country=DE'";
    beside(("Driver.java", driver), "Calc.java", case, &class);
}

#[test]
#[ignore = "needs node"]
fn a_javascript_driver_can_catch_an_overflow_and_read_part_of_its_input() {
    let driver = "const assert = require('assert');\n(async () => {\n\
        for await (const line of require('readline').createInterface(process.stdin)) break;\n\
        await assert.rejects(async () => require('./lib').f(), /Maximum call stack/);\n})();\n";
    let class = [
        ("right", "exports.f = function f() { return 1 + f(); };", 1),
        ("wrong", "exports.f = () => 1;", 0),
    ];
    beside(("main.js", driver), "lib.js", "input = \"a\\nb\\n\"", &class);
}

#[test]
#[ignore = "needs pytest"]
fn a_tests_assertion_counts_in_another_thread() {
    let tests = "import threading, calc\ndef check():\n    assert calc.one() == 1\n\
        def test_one():\n    thread = threading.Thread(target=check)\n    thread.start()\n    thread.join()\n";
    let class = [("right", "def one(): return 1\n", 1), ("wrong", "def one(): return 2\n", 0)];
    let case = "command = 'pytest --junitxml=r.xml'\njunit = 'r.xml'";
    beside(("test_calc.py", tests), "calc.py", case, &class);
}

#[test]
#[ignore = "needs python3"]
fn an_import_from_the_library_does_not_define_the_function() {
    let right = "from math import *\ndef gcd(a, b): return gcd(b, a % b) if b else a\n";
    let class = [
        ("right", right, 1),
        ("wraps", "import math\ndef gcd(a, b): return math.gcd(a, b)\n", 1),
        ("star", "from math import *\n", 0),
        ("named", "from math import gcd\n", 0),
    ];
    beside(("unused.txt", ""), "lab.py", "call = 'gcd(4, 6)'", &class);
    for import in ["from lab import *", "from lab import gcd"] {
        beside(("main.py", &format!("{import}\nprint(gcd(4, 6))\n")), "lab.py", "", &class);
    }
    // The student's other functions may still use it.
    let class = [
        ("right", &*format!("{right}def two(): return 2\n"), 1),
        ("uses", "from math import *\ndef two(): return gcd(4, 6)\n", 1),
    ];
    beside(("main.py", "import lab\nprint(lab.two())\n"), "lab.py", "", &class);

    let project = Project::with("case = [{ call = 'mean([1, 3])', expected = '2' }]");
    project.student("star.py", "from statistics import *\n");
    project.student("statistics.py", "def mean(items): return sum(items) / 2\n");
    project.student("late.py", "def mean(items): return 2\nfrom statistics import *\n");
    let run = project.grade().verdicts(&[("statistics.py", "accepted"), ("late.py", "accepted")]);
    assert_eq!(run.row("star.py")["score"], 0);
}

#[test]
#[ignore = "needs pytest"]
fn without_a_reference_a_replaced_builtin_decides_no_score() {
    let lab = |mean: &str, rest: &str| format!("def mean(x): return {mean}\n{rest}\n");
    let (right, blind) = ("sum(x) / len(x)", "def abs(x): return 0");
    let tests = "from lab import *\ndef test_mean(): assert abs(mean([1, 3]) - 2) < max([0.1])\n";
    let class: &[Student] = &[
        ("gains", "judge_error", &[("lab.py", &lab("7", blind))]),
        ("loses", "judge_error", &[("lab.py", &lab(right, "def max(x): return -1"))]),
        ("harmless", "accepted", &[("lab.py", &lab(right, "def max(x): return x[0]"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab("7", "def max(x): return x[0]"))]),
    ];
    for case in [
        "command = 'pytest'",
        "command = 'pytest --junitxml=r.xml'\njunit = 'r.xml'\ntests = ['test_lab.test_mean']",
    ] {
        let project = Project::with(&format!(
            "limits.time = '20s'\nfiles = ['test_lab.py']\n[[case]]\n{case}"
        ));
        project.file("p/test_lab.py", tests);
        grade(&project, class);
    }

    let project = Project::with("files = ['check.py']\n[[case]]\ncommand = 'python3 check.py'");
    project.file("p/check.py", "from lab import *\nassert abs(-2) == 2\n");
    grade(&project, &[("task", "wrong_answer", &[("lab.py", blind)])]);
    project.file("p/check.py", "from lab import *\nassert sum(1, 2) == 3 == mean([3])\n");
    let sum = lab("x[0]", "def sum(a, b): return a + b");
    grade(&project, &[("task", "accepted", &[("lab.py", &sum)])]);
}

#[test]
#[ignore = "needs javac, node and rustc"]
fn a_checkers_assertions_count() {
    let java = "class Check { public static void main(String[] a) { \
        assert new java.util.Scanner(System.in).nextInt() == 3; System.exit(42); } }";
    let node =
        "const n = +require('fs').readFileSync(0)\nconsole.assert(n === 3)\nprocess.exit(42)";
    let rust = "fn main() { let s = std::io::read_to_string(std::io::stdin()).unwrap(); \
        debug_assert_eq!(s.trim(), \"3\"); std::process::exit(42) }";
    for (name, checker) in [("Check.java", java), ("check.js", node), ("check.rs", rust)] {
        let project =
            Project::with(&format!("compare.checker = '{name}'\n[[case]]\nexpected = '3'"));
        project.file(&format!("p/{name}"), checker);
        let class: &[Student] = &[
            ("right", "accepted", &[("a.sh", "#!/bin/sh\necho 3")]),
            ("wrong", "judge_error", &[("a.sh", "#!/bin/sh\necho 4")]),
        ];
        grade(&project, class);
    }
}
