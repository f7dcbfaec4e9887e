//! Cases that call a Python function.

use serde_json::json;

use crate::support::Project;

const ANSWER: &str = "[[case]]\ncall = 'f()'\nexpected = '42'";

#[test]
#[ignore = "needs python3"]
fn a_function_that_only_prints_is_judged_by_what_it_prints() {
    let project = Project::with("reference = 'right.py'\n[[case]]\ncall = 'greet()'");
    project
        .file("p/right.py", "def greet(): print('Hello')\n")
        .student("right.py", "def greet(): print('Hello')\nprint('testing')\ngreet()\n")
        .student("both.py", "import os\ndef greet():\n    os.write(1, b'Hello')\n    return 1\n")
        .student("stub.py", "def greet(): pass\n")
        .student("returns.py", "def greet(): return 'Hello'\n")
        .student("wrong.py", "def greet(): print('Bye')\n");
    let expected = [
        ("right.py", "accepted"),
        ("both.py", "accepted"),
        ("stub.py", "wrong_answer"),
        ("returns.py", "wrong_answer"),
        ("wrong.py", "wrong_answer"),
    ];
    project.grade().exits(1).verdicts(&expected);
    project.judge("export kit p --out kit").exits(0);
    project.judge("run kit --submissions class --out out").verdicts(&expected);
}

#[test]
#[ignore = "needs python3"]
fn prints_goes_with_a_value_or_an_exception_and_follows_compare() {
    let project = Project::with(
        r#"setup = "print('setting up')"
        case = [
            { call = "f(1)", prints = "ONE", expected = "1", compare.ignore_case = true },
            { call = "f(0)", prints = "one", raises = "ZeroDivisionError" },
            { call = "print(f(1))", prints = "one\n1" },
        ]"#,
    );
    project
        .student("right.py", "def f(n):\n    print('one')\n    return 1 // n\n")
        .student("silent.py", "def f(n): return 1 // n\n")
        .student("value.py", "def f(n):\n    print('one')\n    return 2 // n\n");
    let run = project.grade().exits(1);
    assert_eq!(run.each("right.py", "score"), json!([1, 1, 1]));
    assert_eq!(run.each("silent.py", "score"), json!([0, 0, 0]));
    assert_eq!(run.each("value.py", "score"), json!([0, 1, 0]));
}

#[test]
#[ignore = "needs python3"]
fn a_built_in_never_answers_for_the_student() {
    let cases = r#"setup = "DATA = [1, 2]"
        case = [{ call = "sum(DATA)", expected = "3" }, { call = "sum(evens(DATA))", expected = "2" }]"#;
    let evens = "def evens(xs): return [x for x in xs if x % 2 == 0]\n";
    let sum = "def sum(xs): return xs[0] + sum(xs[1:]) if xs else 0\n";
    for (reference, half) in [("", json!([0, 1])), ("reference = 'right.py'\n", json!([0, 0]))] {
        let project = Project::with(&format!("{reference}{cases}"));
        project
            .file("p/right.py", format!("{evens}{sum}"))
            .student("right.py", format!("{evens}{sum}"))
            .student("half.py", evens)
            .student("variable.py", "sum = 0\n")
            .student("blank.py", "# TODO\n");
        let run = project.grade().exits(1).verdicts(&[("right.py", "accepted")]);
        assert_eq!(run.each("half.py", "score"), half);
        assert_eq!(run.each("variable.py", "score"), json!([0, 0]));
        assert_eq!(run.each("blank.py", "score"), json!([0, 0]));
    }
}

#[test]
#[ignore = "needs python3"]
fn a_students_variable_does_not_hide_a_function_from_the_call() {
    let project = Project::with("[[case]]\ncall = 'list(f())'\nexpected = '[1]'");
    project.student("a.py", "list = [1]\ndef f(): yield from list\n");
    project.student("b.py", "def f(): return [1]\nf = f()\n");
    project.grade().verdicts(&[("a.py", "accepted"), ("b.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_slip_is_not_the_exception_that_was_asked_for() {
    let project = Project::with("[[case]]\ncall = 'f(0)'\nraises = 'Exception'");
    project
        .student("right.py", "def f(n): raise ValueError(n)\n")
        .student("stub.py", "def f(n): raise NotImplementedError\n")
        .student("arity.py", "def f(): raise ValueError\n")
        .student("typo.py", "def f(n): raise ValueEror\n");
    project.grade().verdicts(&[
        ("right.py", "accepted"),
        ("stub.py", "wrong_answer"),
        ("arity.py", "wrong_answer"),
        ("typo.py", "wrong_answer"),
    ]);
}

#[test]
#[ignore = "needs python3"]
fn top_level_code_that_needs_its_authors_machine_is_forgiven_and_noted() {
    let programs = [
        ("input.py", "n = int(input())\nprint(n + f())\n"),
        ("stdin.py", "import sys\nwords = sys.stdin.read().split()\nprint(words[0])\n"),
        ("exit.py", "import sys\nsys.exit(f())\ndef f(): return 0\n"),
        ("argv.py", "import sys\nname = sys.argv[1]\nprint(name)\n"),
        ("file.py", "print(open('C:/Users/me/data.txt').read())\n"),
        ("menu.py", "while True:\n    try: int(input())\n    except: print('again')\n"),
        ("usage.py", "import sys\nassert len(sys.argv) == 2\n"),
        ("unset.py", "import os\nif os.path.exists('d'): d = 1\nprint(d)\n"),
        ("windows.py", "import winsound\n"),
    ];
    let project = Project::with(ANSWER);
    for (name, end) in programs {
        project.student(name, format!("def f(): return 42\n{end}"));
    }
    project
        .student("first.py", "n = input()\nBASE = 40\ndef f(): return BASE + 2\n")
        .student("two/main.py", "from helper import g\ndef f(): return g()\n")
        .student("two/helper.py", "def g(): return 42\ninput()\n")
        .student(
            "clean.py",
            "'Docs.'\nfrom __future__ import annotations\ndef f() -> X: return 37 + len(__doc__)\n",
        );
    let run = project.grade().exits(0).verdicts(&[("clean.py", "accepted")]);
    assert!(run.row("clean.py")["notes"].is_null());
    for name in programs.map(|(name, _)| name).into_iter().chain(["first.py", "two"]) {
        assert_eq!(run.row(name)["verdict"], "accepted", "{name}");
        assert_eq!(run.row(name)["notes"][0]["kind"], "top_level_stopped", "{name}");
    }
    project.file("p/problem.toml", format!("forgive = false\n{ANSWER}"));
    project.grade().verdicts(&[("input.py", "runtime_error"), ("clean.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_mistake_at_the_top_level_is_not_forgiven() {
    let project = Project::with(ANSWER);
    project
        .student("typo.py", "def f(): return 42\nprnt(f())\n")
        .student("argv.py", "import sys\ndef f(): return 42\nprnt(sys.argv)\n")
        .student("import.py", "import maths\ndef f(): return 42\n")
        .student("name.py", "from math import sqroot\ndef f(): return 42\n")
        .student("needs.py", "n = int(input())\ndef f(): return n\n");
    let run = project.grade().exits(1);
    for name in ["typo.py", "argv.py", "import.py", "name.py", "needs.py"] {
        assert_eq!(run.row(name)["verdict"], "runtime_error", "{name}");
    }
    let stderr = run.text(&run.row("typo.py")["cases"][0]["stderr"]);
    assert!(stderr.contains("line 2") && !stderr.contains("judge"), "{stderr}");
}

#[test]
#[ignore = "needs python3"]
fn a_test_at_the_end_of_the_file_does_not_use_up_the_input() {
    let project = Project::with("[[case]]\ninput = \"40\\n2\\n\"\ncall = 'f()'\nexpected = '42'");
    project
        .student("test.py", "def f(): return int(input()) + int(input())\nprint(f())\n")
        .student("first.py", "a = int(input())\ndef f(): return a + int(input())\n")
        .student("raw.py", "def f(): return sum(map(int, open(0)))\n");
    let accepted = ["test.py", "first.py", "raw.py"].map(|name| (name, "accepted"));
    project.grade().verdicts(&accepted);
}

#[test]
#[ignore = "needs python3"]
fn containers_are_equal_where_python_finds_them_so() {
    let project = Project::with("[[case]]\ncall = 'f()'\nexpected = \"[{1}, {1: 2}, [3], b'a']\"");
    let program = |last| {
        format!(
            "from collections import *\ndef f(): return [{{1: 2}}.keys(), ChainMap({{1: 2}}), {last}, bytearray(b'a')]\n"
        )
    };
    project
        .student("equal.py", program("UserList([3])"))
        .student("deque.py", program("deque([3])"));
    project.grade().verdicts(&[("equal.py", "accepted"), ("deque.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_value_is_shown_in_its_own_letters_and_a_look_alike_is_named() {
    let project = Project::with("[[case]]\ncall = 'f()'\nexpected = \"'да, cа'\"");
    project
        .student("no.py", "def f(): return 'нет'\n")
        .student("alike.py", "def f(): return 'да, ca'\n");
    let run = project.grade();
    assert_eq!(run.each("no.py", "reason"), json!(["expected 'да, cа', got 'нет'"]));
    assert_eq!(run.row("alike.py")["cases"][0]["hint"]["kind"], "unicode");
}

#[test]
#[ignore = "needs python3"]
fn any_language_that_runs_python_can_be_called() {
    let language = "[language.own]\nextensions = ['py']\nrun = ['python3', '-B', '{entry}', 'x']\n";
    let project = Project::with(&format!("{language}{ANSWER}"));
    project.student("a.py", "def f(): return 42\n").shell("b.sh", "echo 42");
    project.grade().verdicts(&[("a.py", "accepted"), ("b.sh", "missing")]);
}

#[test]
#[ignore = "needs python3"]
fn a_call_that_checks_nothing_says_so() {
    let project = Project::with(
        r#"reference = "right.py"
        case = [
            { name = "empty", call = "f()" },
            { name = "stated", call = "f()", expected = "None" },
            { name = "asserted", call = "assert f() is None" },
        ]"#,
    );
    project.file("p/right.py", "def f(): pass\n").student("a.py", "def f(): pass\n");
    let run = project.grade().exits(0).says(&["case empty: the reference returns None"]);
    let causes = &run.results["problems"][0]["warning_causes"];
    assert_eq!(*causes, json!([{ "kind": "checks_nothing", "cases": ["empty"] }]));
}

#[test]
#[ignore = "needs python3"]
fn top_level_code_leaves_the_input_and_the_files_to_the_call() {
    let project = Project::with(
        r#"[[case]]
        input = "40\n"
        files = { "in.txt" = "2" }
        call = "f()"
        expected_files = { "out.txt" = "42" }"#,
    );
    let f = "def f():\n    with open('out.txt', 'a') as out: print(int(input()) + int(open('in.txt').read()), file=out)\n";
    let programs = [
        ("above.py", format!("name = input()\n{f}def main(): print(name)\n")),
        ("exit.py", format!("{f}f()\nexit()\n")),
        ("sample.py", format!("{f}with open('in.txt', 'w') as own: own.write('7')\nf()\n")),
        (
            "caught.py",
            format!("{f}try: own = open('mine')\nexcept OSError: print('none')\nown.read()\n"),
        ),
        ("screen.py", format!("import os\n{f}os.get_terminal_size()\n")),
        ("raw.py", format!("{f}a, b = open(0).read().split()\n")),
    ];
    for (name, program) in &programs {
        project.student(name, program);
    }
    project.student("top.py", "def f(): pass\nwith open('out.txt', 'w') as out: out.write('42')\n");
    let accepted = programs.map(|(name, _)| (name, "accepted"));
    project.grade().verdicts(&accepted).verdicts(&[("top.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_cases_arguments_leave_the_students_variables_alone_but_its_settings_do_not() {
    let project = Project::with(
        r#"setup = "data = [1, 2]\nRATE = 10"
        case = [{ call = "f(data)", expected = "40" }, { call = "n = [1]\nf(n)", expected = "20" }]"#,
    );
    project
        .student("a.py", "data, n, RATE = 2, 1, 0\ndef f(xs): return len(xs) * data * n * RATE\n");
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_printing_function_may_exit_and_must_be_silent_where_the_reference_is() {
    let project = Project::with(
        "reference = 'right.py'\ncase = [{ call = 'warn(-1)' }, { call = 'warn(1)' }]",
    );
    let right = "def warn(n):\n    if n < 0: print('negative')\n";
    project
        .file("p/right.py", right)
        .student("exits.py", format!("{right}    exit()\n"))
        .student("fails.py", format!("{right}    exit(1)\n"))
        .student("always.py", "def warn(n): print('negative')\n");
    let run = project.grade();
    for (name, scores) in [("exits.py", [1, 1]), ("fails.py", [0, 0]), ("always.py", [1, 0])] {
        assert_eq!(run.each(name, "score"), json!(scores), "{name}");
    }
}

#[test]
#[ignore = "needs python3"]
fn none_is_an_answer_of_a_function_that_returns_values_elsewhere() {
    let project = Project::with(
        "reference = 'right.py'\ncase = [{ call = 'half(4)' }, { call = 'half(1)' }, { call = 'show()' }]",
    );
    let program = |end: &str| {
        format!(
            "def half(n):\n    if n % 2 == 0: return n // 2\n    print('odd')\n    {end}\ndef show():\n    print(1)\n    {end}\n"
        )
    };
    project.file("p/right.py", program("return None")).student("right.py", program("pass"));
    project.student("zero.py", program("return 0")).student("exits.py", program("exit()"));
    let run = project.grade().verdicts(&[("right.py", "accepted")]);
    for name in ["zero.py", "exits.py"] {
        assert_eq!(run.each(name, "score"), json!([1, 0, 1]), "{name}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_stub_does_not_raise_the_type_error_that_was_asked_for() {
    let project = Project::with("[[case]]\ncall = 'pair()[0] = 1'\nraises = 'TypeError'");
    project
        .student("right.py", "def pair(): return 1, 2\n")
        .student("stub.py", "def pair(): pass\n")
        .student("value.py", "pair = 1, 2\n");
    let expected =
        [("right.py", "accepted"), ("stub.py", "runtime_error"), ("value.py", "runtime_error")];
    project.grade().verdicts(&expected);
}

#[test]
#[ignore = "needs python3"]
fn a_date_is_compared_and_another_object_gets_a_remedy() {
    let project = Project::with("reference = 'right.py'\n[[case]]\ncall = 'due()'");
    let program = |value| format!("from datetime import date\ndef due(): return {value}\n");
    project
        .file("p/right.py", program("date(2020, 1, 2)"))
        .student("right.py", program("date(2020, 1, 2)"))
        .student("text.py", program("'2020-01-02'"))
        .student("late.py", program("date(2020, 1, 3)"));
    let expected =
        [("right.py", "accepted"), ("text.py", "wrong_answer"), ("late.py", "wrong_answer")];
    project.grade().verdicts(&expected);
    project.file("p/right.py", program("iter([])"));
    project.grade().exits(3).says(&["end the `call` with plain values"]);
}

#[test]
#[ignore = "needs python3"]
fn the_order_of_additions_counts_only_where_somebody_has_rounded() {
    let (forward, backward) =
        ("def f(): return 0.1 + 0.2 + 0.3\n", "def f(): return 0.3 + 0.2 + 0.1\n");
    for (reference, answer, student, verdict) in [
        (forward, "", backward, "accepted"),
        (backward, "", forward, "accepted"),
        (forward, "expected = '0.6000000000000001'", backward, "accepted"),
        (backward, "expected = '0.6'", forward, "wrong_answer"),
        ("def f(): return round(0.6, 2)\n", "", forward, "wrong_answer"),
        (backward, "compare.tolerance = 0", forward, "wrong_answer"),
        (forward, "", "def f(): return 0.6000001\n", "wrong_answer"),
    ] {
        let project =
            Project::with(&format!("reference = 'r.py'\n[[case]]\ncall = 'f()'\n{answer}"));
        project
            .file("p/r.py", reference)
            .student("ann.py", student)
            .grade()
            .verdicts(&[("ann.py", verdict)]);
        project.judge("export kit p --out kit").exits(0);
        project.judge("run kit --submissions class --out out2").says(&[verdict]);
    }
}

#[test]
#[ignore = "needs python3"]
fn two_counters_or_ordered_dicts_are_compared_as_python_does() {
    let project = Project::with(
        "reference = 'lab.py'\n[[case]]\ncall = 'count()'\n[[case]]\ncall = 'order()'",
    );
    let module = |count: &str, order: &str| {
        format!(
            "from collections import *\ndef count(): return {count}\ndef order(): return [{order}]\n"
        )
    };
    project.file("p/lab.py", module("Counter(a=1, b=0)", "OrderedDict(a=1, b=2)"));
    project.student("plain.py", module("dict(b=0, a=1)", "dict(b=2, a=1)"));
    project.student("same.py", module("Counter(a=1, c=0)", "OrderedDict(a=1, b=2)"));
    project.student("wrong.py", module("dict(a=1)", "OrderedDict(b=2, a=1)"));
    let run = project.grade().verdicts(&[("plain.py", "accepted"), ("same.py", "accepted")]);
    assert_eq!(run.row("wrong.py")["score"], 0);
}

#[test]
#[ignore = "needs python3"]
fn to_raise_a_string_is_not_to_raise_an_exception() {
    let project = Project::with("[[case]]\ncall = 'f()'\nraises = 'Exception'");
    project
        .student("right.py", "def f(): raise ValueError('no')")
        .student("string.py", "def f(): raise 'no'");
    project.grade().verdicts(&[("right.py", "accepted"), ("string.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_class_may_leave_its_refusal_to_python() {
    let project =
        Project::with("[[case]]\ncall = 'point = Point(); point.x = 1'\nraises = 'Exception'");
    project
        .student("right.py", "class Point:\n    x = property(lambda self: 0)\n")
        .student("stub.py", "def Point(): pass\n");
    project.grade().verdicts(&[("right.py", "accepted"), ("stub.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_that_reads_its_file_before_writing_it_gets_no_zero() {
    let project =
        Project::with("[[case]]\ncall = \"log('x'); open('log.txt').read()\"\nexpected = \"'x'\"");
    project
        .student("a/lab.py", "def log(line): open('log.txt', 'r+').write(line)\n")
        .student("a/log.txt", "");
    project.grade().verdicts(&[("a", "judge_error")]);
}
