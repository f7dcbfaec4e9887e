//! Modules and classes that their authors started, and that the problem's code uses.

use super::versions::{Student, grade};
use crate::support::Project;

#[test]
#[ignore = "needs python3"]
fn a_block_that_stops_for_input_keeps_its_imports_and_constants() {
    let lab = |value: i32| {
        format!(
            "try:\n n = input()\n import math\n PAIR = (1, {value})\nexcept ValueError:\n pass\n\
             def f():\n return math.floor(sum(PAIR))\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &lab(2))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab(3))]),
        (
            "branch",
            "judge_error",
            &[("lab.py", "def f():\n return math.floor(3)\nif input():\n import math\n")],
        ),
        (
            "all",
            "judge_error",
            &[("lab.py", "def f():\n return floor(3)\nif input():\n from math import *\n")],
        ),
        (
            "star",
            "accepted",
            &[("lab.py", "def f():\n return pow(3, 1, 5)\nif input():\n from math import *\n")],
        ),
        (
            "older",
            "judge_error",
            &[("lab.py", "import math\ndef f():\n return math.factorial(4 / 2) + 1\n")],
        ),
    ];
    grade(&Project::with("[[case]]\ncall = 'f()'\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs node"]
fn a_module_keeps_its_exports_without_its_trials_and_can_be_started() {
    let project = Project::with(
        "required = ['lab.js']\nfiles.'main.js' = 'console.log(require(\"./lab\").f())'\n\
         [[case]]\ncommand = 'node main.js'\nexpected = '3'",
    );
    let block = "function f() { return 3 }\nif (typeof module !== 'undefined') {\n  console.log(f());\n  module.exports = { f };\n}\n";
    let list = "function f() { return 3 }\nconst t = [\n /[(]/\n];\nconsole.log(f());\nmodule.exports = { f };\n";
    grade(
        &project,
        &[("block", "accepted", &[("lab.js", block)]), ("list", "accepted", &[("lab.js", list)])],
    );
    let project = Project::with(
        "required = ['lab.js']\nfiles.'main.js' = 'console.log(require(\"./lab\").f())'\n\
         case = [{ command = 'node main.js', expected = '3' }, { command = 'node lab.js', expected = '4' }]",
    );
    let lab = "const f = exports.f = require('../lib/f')\nif (require.main === module) console.log(f() + 1)\n";
    grade(
        &project,
        &[("below", "accepted", &[("src/lab.js", lab), ("lib/f.js", "module.exports = () => 3")])],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_nested_class_may_be_the_program() {
    let main = |text: &str| {
        format!("public static void main(String[] a) {{ System.out.println(\"{text}\"); }}")
    };
    let file = |text: &str| {
        format!("public class Calc {{ {} static class App {{ {} }} }}", main("demo"), main(text))
    };
    let class: &[Student] = &[
        ("nested", "judge_error", &[("Calc.java", &file("3"))]),
        ("wrong", "wrong_answer", &[("Calc.java", &file("4"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs python3"]
fn timing_a_function_is_a_trial() {
    let lab = |value: i32, end: &str| format!("def f():\n return {value}\n{end}\n");
    let timer = "import timeit\nprint(timeit.timeit('f()', setup='from __main__ import f'))";
    let class: &[Student] = &[
        ("timer", "accepted", &[("lab.py", &lab(3, timer))]),
        ("profiler", "accepted", &[("lab.py", &lab(3, "import cProfile\ncProfile.run('f()')"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab(4, timer))]),
    ];
    grade(&Project::with("[[case]]\ncall = 'f()'\nexpected = '3'"), class);
    let driver = "required = ['lab.py']\nfiles.'main.py' = 'import lab; print(lab.f())'\n[[case]]\nexpected = '3'";
    grade(&Project::with(driver), &class[..2]);
}

#[test]
#[ignore = "needs python3"]
fn what_an_import_from_the_top_would_break_is_no_zero() {
    let project = Project::with(
        "required = ['lab.py']\nfiles.'t.py' = 'import lab; assert lab.f() == 3'\n[[case]]\ncommand = 'python3 t.py'",
    );
    let in_block = "try:\n n = input()\n def f():\n  return 3\nexcept ValueError:\n pass\n";
    let catches =
        "from .e import E\nfrom .u import g\ndef f():\n try:\n  g()\n except E:\n  return 3\n";
    let package = [
        ("shop/__init__.py", ""),
        ("shop/lab.py", catches),
        ("shop/e.py", "class E(Exception): pass"),
        ("shop/u.py", "from shop.e import E\ndef g():\n raise E\n"),
    ];
    grade(
        &project,
        &[("block", "judge_error", &[("lab.py", in_block)]), ("twice", "judge_error", &package)],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_call_that_its_packages_forbid_earns_nothing() {
    let project = Project::with(
        "files.'Main.java' = 'public class Main { public static void main(String[] a) { System.out.println(Lab.f()); } }'\n[[case]]\nexpected = '3'",
    );
    let lab = (
        "a/Lab.java",
        "package a;\nimport b.Sum;\npublic class Lab { public static int f() { return Sum.of(1); } }",
    );
    let sum = |class: &str, method: &str| {
        format!("package b;\n{class} class Sum {{ {method} static int of(int n) {{ return 3; }} }}")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[lab, ("b/Sum.java", &sum("public", "public"))]),
        ("method", "compile_error", &[lab, ("b/Sum.java", &sum("public", ""))]),
        ("class", "compile_error", &[lab, ("b/Sum.java", &sum("", "public"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs javac"]
fn a_helper_may_keep_state_and_exit_where_tests_call_main() {
    let project = Project::with(
        "files.'T.java' = 'public class T { public static void main(String[] a) { Lab.main(a); Lab.main(a); } }'\n\
         [[case]]\ncommand = 'java T'\nexpected = \"3\\n3\"",
    );
    let lab = "public class Lab { public static void main(String[] a) { System.out.println(Sum.add(3)); Sum.quit(); } }";
    let helper = |start: i32| {
        format!(
            "class Sum {{ static int n = {start}; static int add(int k) {{ return n += k; }} static void quit() {{ System.exit(0); }} }}"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("Lab.java", lab), ("Sum.java", &helper(0))]),
        ("wrong", "wrong_answer", &[("Lab.java", lab), ("Sum.java", &helper(1))]),
    ];
    grade(&project, class);
}
