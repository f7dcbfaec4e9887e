//! The lines with which students try out a module, wherever in the file they stand.

use serde_json::json;

use crate::hand_ins::versions::{Student, grade};
use crate::own_checks::beside;
use crate::support::Project;

#[test]
#[ignore = "needs python3"]
fn beside_a_python_driver_early_lines_that_read_or_print_are_not_run() {
    let add = "def add(a, b): return a + b\n";
    let class = [
        ("plain", add, 1),
        ("banner", &format!("print('Lab 3')\n{add}"), 1),
        ("asks", &format!("a = input()\nprint(a)\n{add}"), 1),
        (
            "between",
            &format!("{add}x = int(input())\ny = add(x, 4)\nprint(y)\ndef last(): pass\n"),
            1,
        ),
        (
            "parses",
            &format!(
                "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\nargs = p.parse_args()\n{add}"
            ),
            1,
        ),
        ("menu", &format!("def main(): input()\nmain()\n{add}"), 1),
        (
            "table",
            "ZERO = {}\nZERO[1] = 0\nprint(ZERO)\ndef add(a, b): return a + b + ZERO[1]\n",
            1,
        ),
        ("wrong", "print('Lab 3')\ndef add(a, b): return 0\n", 0),
        ("typo", &format!("print(Lab3)\n{add}"), 0),
        ("crash", &format!("print('a' + 1)\n{add}"), 0),
        ("local", &format!("{add}print(a)\ndef last(): pass\n"), 0),
        ("last", &format!("{add}print(ad(1, 2))\n"), 0),
        ("early", &format!("print(add(1, 2))\n{add}"), 0),
        ("tries", &format!("{add}print(add(3, 4))\n"), 1),
        ("quits", &format!("{add}print(add(3, 4))\nexit()\n"), 1),
        ("raises", &format!("{add}raise SystemExit\n"), 1),
        ("lambda", "add = lambda a, b: a + b\nprint(add(3, 4))\n", 1),
        ("pretty", &format!("{add}from pprint import pprint\npprint(add(3, 4))\n"), 1),
        ("listed", &format!("{add}[print(add(n, 4)) for n in (1, 2)]\n"), 1),
        ("too-few", &format!("{add}print(add(1))\n"), 0),
        ("divides", &format!("{add}print(add(1, 2) / 0)\n"), 0),
    ];
    beside(("main.py", "from lib import add\nprint(add(1, 2))\n"), "lib.py", "", &class);

    let reads = "from lib import add\nprint(add(*map(int, input().split())))\n";
    let quits = format!("{add}print(add(3, 4))\nquit()\n");
    beside(
        ("main.py", reads),
        "lib.py",
        "input = '1 2'",
        &[("plain", add, 1), ("quits", &quits, 1)],
    );
}

#[test]
#[ignore = "needs python3"]
fn beside_a_driver_a_trial_that_changes_the_module_is_skipped_and_what_sets_the_module_up_is_not() {
    let add = "items = []\ndef add(x):\n    items.append(x)\n    return len(items)\n";
    let loads = format!("{add}def load(): items.append(0)\nload()\n");
    let class = [
        ("plain", &*loads, 1),
        ("result", &format!("{loads}result = add(1)\nprint(result)\n"), 1),
        ("asserts", &format!("{loads}assert add(1) == 2\n"), 1),
        ("between", &format!("{loads}add(1)\nprint(items)\ndef last(): pass\n"), 1),
        ("checked", &format!("{loads}add(1)\nassert items == [0, 1]\ndef last(): pass\n"), 1),
        ("sentinel", &format!("{loads}add(1)\ndef last(): pass\n"), 0),
        ("block", &format!("{add}for n in [0]:\n    add(n)\n    print(n)\n"), 1),
        ("demo", &format!("{loads}for n in [0]:\n    add(n)\n    print(n)\n"), 1),
        ("fills", &format!("{add}for n in [0]:\n    items.append(n)\n    print(n)\n"), 1),
        ("seeds", &format!("{add}add(0)\nprint(items)\n"), 1),
        ("asserts-wrongly", &format!("{loads}assert add(1) == 7\n"), 0),
        ("wrong", add, 0),
    ];
    beside(("main.py", "from lib import add\nprint(add(1))\n"), "lib.py", "", &class);

    let project = Project::with(
        "required = ['lib.py']\ncase = [{ files = ['check.py'], command = 'python3 check.py' }]",
    );
    project.file("p/check.py", "from lib import add\nassert add(1) == 2\n");
    project.student("result.py", class[1].1).grade().exits(0);
}

#[test]
#[ignore = "needs node"]
fn beside_a_javascript_driver_a_banner_is_not_printed() {
    let class = [
        ("plain", "exports.add = (a, b) => a + b;\n", 1),
        ("banner", "console.log('Lab 3');\nexports.add = (a, b) => a + b;\n", 1),
        ("wrong", "console.log('Lab 3');\nexports.add = (a, b) => 0;\n", 0),
        ("tries", "exports.add = (a, b) => a + b;\nconsole.log(exports.add(2, 2));\n", 1),
        (
            "each",
            "function add(a, b) { return a + b; }\n[1].forEach(n => console.log(add(n, n)));\nexports.add = add;\n",
            1,
        ),
        (
            "alias",
            "function add(a, b) { return a + b; }\nconst { log } = console;\nlog(add(1, 1));\nexports.add = add;\n",
            1,
        ),
        ("line", "const add = (a, b) => a + b; console.log(add(1, 1)); exports.add = add;", 1),
        ("page", "exports.add = (a, b) => a + b;\ndocument.body.onclick = exports.add;\n", 1),
        ("bare", "exports.add = (a, b) => a + b\n;[1].forEach(n => console.log(n))\n", 1),
        ("typo", "exports.add = (a, b) => a + b;\nconsole.log(ad(2, 2));\n", 0),
    ];
    beside(("main.js", "console.log(require('./lib').add(1, 2));\n"), "lib.js", "", &class);
}

#[test]
#[ignore = "needs python3"]
fn a_last_call_that_shows_nothing_may_be_a_trial_or_a_mistake() {
    let module = |start| {
        format!(
            "total = {start}\ndef add(n):\n    global total\n    total += n\n    return total\n"
        )
    };
    for case in ["call = 'add(2)'", "files = ['t.py']\ncommand = 'python3 t.py'"] {
        let project =
            Project::with(&format!("required = ['m.py']\n[[case]]\n{case}\nexpected = '3'"));
        project.file("p/t.py", "import m\nprint(m.add(2))\n");
        project
            .student("unseen.py", module(1) + "add(5)\n")
            .student("shown.py", module(1) + "print(add(5))\n")
            .student("sets_up.py", module(0) + "add(1)\n")
            .student("wrong.py", module(0) + "add(5)\n")
            .student("typo.py", module(1) + "add(five)\n");
        let run = project
            .grade()
            .verdicts(&[("unseen.py", "judge_error"), ("wrong.py", "wrong_answer")])
            .verdicts(&[("shown.py", "accepted"), ("sets_up.py", "accepted")])
            .says(&["The lines that try out m.py were not run"]);
        assert_eq!(run.row("typo.py")["score"], 0);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_trials_variable_does_not_hide_a_builtin_from_the_functions() {
    let project = Project::with("[[case]]\ncall = 'total([1, 2])'\nexpected = '3'");
    let total = "def total(items): return sum(items)\n";
    project.student("after.py", format!("{total}sum = total([1])\nprint(sum)\n"));
    project.student("before.py", format!("sum = 0\n{total}"));
    let run = project.grade().verdicts(&[("after.py", "accepted")]);
    assert_eq!(run.each("before.py", "score"), json!([0]));
}

#[test]
#[ignore = "needs python3"]
fn skipped_lines_pass_no_case_that_is_about_them() {
    let project = Project::with(
        r#"required = ["lib.py"]
        case = [
            { command = "python3 -c 'import lib; assert lib.add(1, 2) == 3'" },
            { command = "python3 -c 'import lib' > shown && test ! -s shown" },
            { command = "grep -q __main__ lib.py" },
        ]"#,
    );
    let add = "def add(a, b): return a + b\n";
    project.student("prints.py", format!("{add}print(add(1, 2))\n"));
    let run = project.student("asks.py", format!("{add}input()\n")).grade();
    assert_eq!(run.each("prints.py", "score"), json!([1, 0, 0]));
    run.verdicts(&[("asks.py", "judge_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_may_exit_in_the_drivers_last_step() {
    let module = |sign| format!("def add(a, b): return a {sign} b\ndef menu(): exit()\n");
    let project = Project::with(
        "required = ['lib.py']\nfiles = ['check.py']\ncase = [{ command = 'python3 check.py' }]",
    );
    project.file("p/check.py", "import lib\nassert lib.add(1, 2) == 3\nlib.menu()\n");
    project.student("right.py", module("+")).student("wrong.py", module("*"));
    project.student("leaves.py", module("+ exit() +"));
    project.grade().verdicts(&[
        ("right.py", "accepted"),
        ("wrong.py", "wrong_answer"),
        ("leaves.py", "wrong_answer"),
    ]);
}

#[test]
#[ignore = "needs python3"]
fn one_passed_case_does_not_keep_the_trials_from_being_skipped() {
    let project = Project::with(
        "required = ['lib.py']\nfiles = ['main.py']\n\
         case = [{ expected = '3', compare.mode = 'contains' }, { expected = '3' }]",
    );
    project.file("p/main.py", "from lib import add\nprint(add(1, 2))\n");
    project.student("tries.py", "def add(a, b): return a + b\nprint(add(4, 4))\n");
    project.grade().exits(0);
}

#[test]
#[ignore = "needs python3"]
fn a_supplied_script_of_any_name_starts_the_students_module() {
    let add = "def add(a, b): return a + b\n";
    let class = [
        ("plain", add, 1),
        ("tries", &format!("{add}print(add(4, 4))\n"), 1),
        ("wrong", "def add(a, b): return 0\n", 0),
    ];
    for name in ["grader.py", "tester.py"] {
        beside(
            (name, "from lib import add\nprint(add(1, 2))\n"),
            "lib.py",
            "expected = '3'",
            &class,
        );
    }
    // A script that only lies beside a whole program does not take its place.
    let class = [("whole", &*format!("{add}print(add(4, 4))\n"), 1)];
    beside(
        ("demo.py", "from lib import add\nprint(add(1, 2))\n"),
        "lib.py",
        "expected = '8'",
        &class,
    );
}

#[test]
#[ignore = "needs python3 and node"]
fn a_trial_may_show_that_a_function_raises() {
    let half = "def half(n):\n    if n % 2: raise ValueError(n)\n    return n // 2\n";
    let class = [
        ("plain", half, 1),
        ("shows", &format!("{half}print(half(4))\nprint(half(3))\n"), 1),
        (
            "sleeps",
            &format!(
                "import time\n{half}for n in [2] * 99:\n    print(half(n))\n    time.sleep(1)\n"
            ),
            1,
        ),
        (
            "counts",
            &format!("import time\n{half}for n in range(99):\n    print(n)\n    time.sleep(1)\n"),
            1,
        ),
        ("slip", &format!("{half}print(half(4) + 'a')\n"), 0),
        ("wrong", "def half(n): raise ValueError\nprint(half(3))\n", 0),
    ];
    beside(("main.py", "from lib import half\nprint(half(8))\n"), "lib.py", "", &class);
    beside(("unused.txt", ""), "lib.py", "call = 'half(8)'", &class);

    let half =
        "function half(n) { if (n % 2) throw Error('odd'); return n / 2; }\nexports.half = half;\n";
    let class = [
        ("plain", half, 1),
        ("shows", &format!("{half}console.log(half(3));\n"), 1),
        ("slip", &format!("{half}console.log(half(4).a.b);\n"), 0),
    ];
    beside(("main.js", "console.log(require('./lib').half(8));\n"), "lib.js", "", &class);
}

#[test]
#[ignore = "needs python3"]
fn a_reading_that_would_also_pass_the_test_for_silence_is_not_chosen() {
    let project = Project::with(
        "[[case]]\nname = 'adds'\ncommand = 'python3 -c \"import lab; print(lab.add(1, 2))\"'\nexpected = '3'\n\
        [[case]]\nname = 'first'\ncommand = 'python3 -c \"import lab; print(0)\"'\nexpected = '0'",
    );
    project.student("tries/lab.py", "def add(a, b): return a + b\nprint(add(3, 4))\n");
    project.grade().verdicts(&[("tries", "judge_error")]);
}

#[test]
#[ignore = "needs python3"]
fn trials_that_change_state_go_with_the_lines_that_depend_on_them() {
    let project = Project::with("[[case]]\ncall = 'push(1)'\nexpected = '[1]'");
    let module = "class Full(Exception): pass\nitems = []\ndef push(n):\n    items.append(n)\n    return items\n";
    project.student("deletes.py", format!("{module}x = push(5)\nprint(x)\ndel x\n"));
    project.student(
        "catches.py",
        format!("{module}try:\n    push(5)\nexcept Full:\n    print('full')\n"),
    );
    project.grade().verdicts(&[("deletes.py", "accepted"), ("catches.py", "accepted")]);
}

#[test]
#[ignore = "needs python3 and Node"]
fn a_slow_trial_is_not_charged_to_the_cases() {
    let fib = "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\n";
    let slow = format!("{fib}print(fib(60))\n");
    let project = Project::with("[[case]]\ncall = 'fib(5)'\nexpected = '5'");
    project.student("slow.py", &slow).grade().verdicts(&[("slow.py", "accepted")]);

    let grade = |driver: (&str, &str), module: (&str, &str)| {
        let project = Project::with(&format!("files = ['{}']\n[[case]]\nexpected = '5'", driver.0));
        project
            .file(&format!("p/{}", driver.0), driver.1)
            .student(&format!("slow/{}", module.0), module.1);
        project.grade().verdicts(&[("slow", "accepted")]);
    };
    grade(("main.py", "from lib import fib\nprint(fib(5))\n"), ("lib.py", &slow));
    let slow = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nmodule.exports = fib;\nconsole.log(fib(70));\n";
    grade(("main.js", "console.log(require('./lib')(5));\n"), ("lib.js", slow));
}

#[test]
#[ignore = "needs python3"]
fn a_trial_of_a_later_class_is_undone_too() {
    let project = Project::with(
        "[[case]]\ncall = 'one()'\nexpected = '1'\n[[case]]\ncall = 'Account().id'\nexpected = '1'",
    );
    project.student(
        "both.py",
        "def one(): return 1\nprint(one())\nclass Account:\n    count = 0\n    def __init__(self):\n        \
        Account.count += 1\n        self.id = Account.count\nprint(Account().id)\n",
    );
    project.grade().verdicts(&[("both.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_slow_trial_may_be_what_fills_a_memo() {
    let project =
        Project::with("limits.time = '20s'\n[[case]]\ncall = 'depth(3000)'\nexpected = '3000'");
    let source = "memo = {0: 0}\ndef depth(n):\n    if n not in memo: memo[n] = depth(n - 1) + 1\n    return memo[n]\n";
    project.student("fills.py", format!("{source}print(max(depth(n) for n in range(900000)))\n"));
    project
        .student("deep.py", source)
        .grade()
        .verdicts(&[("fills.py", "accepted"), ("deep.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_trials_variable_may_have_the_name_of_one_in_the_tests() {
    let project = Project::with("files = ['check.py']\n[[case]]\ncommand = 'python3 check.py'");
    project.file(
        "p/check.py",
        "import lab\nitem = lab.Item()\nassert item.number == 1 and lab.MADE.number == 0\n",
    );
    let lab = |step: u8, name: &str| {
        format!(
            "class Item:\n    count = 0\n    def __init__(self):\n        self.number = Item.count\n        Item.count += {step}\n\
             MADE = Item()\n{name} = Item()\nprint({name})\n"
        )
    };
    let class: &[Student] = &[
        ("variable", "accepted", &[("lab.py", &lab(1, "item"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab(0, "item"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_loop_that_asks_again_costs_no_hidden_case() {
    let project = Project::with(
        "files = ['check.py']\nlimits.time = '1s'\n[[case]]\nhidden = true\ncommand = 'python3 check.py'",
    );
    project.file("p/check.py", "import lab\nassert lab.one() == 1\n");
    let source = "def one(): return 1\nwhile True:\n    try:\n        int(input())\n        break\n    except Exception:\n        pass\n";
    grade(&project, &[("asks", "judge_error", &[("lab.py", source)])]);
}

#[test]
#[ignore = "needs python3 and Node"]
fn a_trial_may_read_a_file_that_stayed_at_home_or_leave_its_input_open() {
    let project = Project::with("files = ['check.py']\n[[case]]\ncommand = 'python3 check.py'");
    project.file("p/check.py", "import lab\nassert lab.add(1, 2) == 3\n");
    let lab = |sum: &str| {
        format!(
            "def add(a, b): return {sum}\nwith open('n.txt') as f:\n    n = int(f.read())\nm = add(n, 1)\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &lab("a + b"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab("a - b"))]),
    ];
    grade(&project, class);

    let project = Project::with(
        "files = ['lab.test.js']\nlimits.time = '3s'\n[[case]]\ncommand = 'node --test'",
    );
    project.file("p/lab.test.js", "require('assert').equal(require('./lab').add(1, 2), 3);\n");
    let lab = "const lines = require('readline').createInterface({ input: process.stdin });\n\
        function main() { lines.close(); }\nexports.add = (a, b) => a + b;\n";
    grade(&project, &[("open", "accepted", &[("lab.js", lab)])]);
}

#[test]
fn a_sourced_scripts_own_program_is_no_certain_failure() {
    let project = Project::with(
        "reference = 'lib.sh'\n[[case]]\ncommand = '. ./lib.sh; add 2 3'\nexpected = '5'",
    );
    let add = |sign: char| format!("#!/bin/sh\nadd() {{\n  echo $(($1 {sign} $2))\n}}\n");
    project.file("p/lib.sh", add('+'));
    let main = "main() { [ $# = 2 ] || exit 1; add \"$@\"; }\nmain \"$@\"\n";
    let class: &[Student] = &[
        ("right", "judge_error", &[("lib.sh", &(add('+') + main))]),
        ("wrong", "wrong_answer", &[("lib.sh", &(add('*') + main))]),
    ];
    grade(&project, class);
}
