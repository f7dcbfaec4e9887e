//! The reference and a blank program as controls, and cases that would give points for nothing.

use serde_json::{Value, json};

use crate::support::{ADD, Project, Run};

/// The cases that the run's warning of this kind names.
fn named(run: &Run, kind: &str) -> Value {
    let mut causes = run.results["problems"][0]["warning_causes"].as_array().into_iter().flatten();
    causes.find(|cause| cause["kind"] == kind).map_or(Value::Null, |cause| cause["cases"].clone())
}

#[test]
fn a_driver_that_the_reference_cannot_be_built_with_scores_nobody() {
    let project =
        Project::with("reference = 'right.c'\nfiles = ['main.c']\n[[case]]\nexpected = '42'");
    let right = "int answer(void) { return 42; }\n";
    project
        .file("p/main.c", "int answer(void);\nint main(void) { return answer() }\n")
        .file("p/right.c", right)
        .student("right.c", right)
        .student("broken.c", "int answer(void) {\n");
    let run = project.grade().exits(3).says(&["the reference right.c cannot be run"]);
    for name in ["right", "broken"] {
        assert!(run.student(name)["total"].is_null(), "{name}");
    }
}

#[test]
fn staff_see_what_a_command_printed_when_the_reference_failed_it() {
    let project = Project::with(
        "reference = 'right.sh'\n[[case]]\ncommand = 'echo one-$((6*7)); echo two-$((6*7)) >&2; exit 2'",
    );
    project.file("p/right.sh", ADD).student("a.sh", ADD);
    project.grade().exits(3).says(&["one-42", "two-42"]);
    let own = project.judge("run p --solution class/a.sh").exits(3);
    assert!(!own.stdout.contains("-42") && !own.stderr.contains("-42"), "{}", own.stdout);
}

#[test]
fn the_cases_that_a_blank_program_passes_are_named_and_keep_their_points() {
    let project = Project::with(
        r#"case = [
            { name = "sum", input = "1 2", expected = "3" },
            { name = "silent", expected = "" },
            { name = "usage", exit_code = 2 },
            { name = "lax", expected = "3", compare.checker = "lax.sh" },
            { name = "rule", command = "! grep goto {entry}", hidden = true },
            { name = "runs", command = "{run} | grep 3", input = "1 2" },
        ]"#,
    );
    project.file("p/lax.sh", "#!/bin/sh\nexit 42\n").shell("blank.sh", "");
    let run = project.grade().exits(1).says(&["a blank program passes 3 cases: silent, lax, rule"]);
    assert_eq!(named(&run, "passed_by_blank"), json!(["silent", "lax", "rule"]));
    assert_eq!(run.student("blank")["total"], 3);
    project.judge("check p").exits(0).says(&["a blank program passes 3 cases"]);
    let own = project.judge("run p --solution class/blank.sh --out out");
    assert_eq!(named(&own, "passed_by_blank"), Value::Null);
}

#[test]
fn a_blank_program_goes_through_the_driver_and_the_groups() {
    let project = Project::with(
        r##"required = ["work.sh"]
        entry = "main.sh"
        files = { "main.sh" = "#!/bin/sh\n. \"$(dirname \"$0\")/work.sh\"\necho \"[$answer]\"\n" }
        group = [{ name = "real" }, { name = "later", requires = ["real"] }]
        case = [
            { name = "empty", expected = "[]" },
            { name = "full", expected = "[1]", group = "real" },
            { name = "guarded", expected = "[]", group = "later" },
        ]"##,
    );
    project.shell("ann/work.sh", "answer=1");
    assert_eq!(named(&project.grade().exits(1), "passed_by_blank"), json!(["empty"]));
}

#[test]
fn a_command_with_its_own_compare_takes_its_answer_from_the_reference() {
    let cases = r#"case = [
        { name = "compared", command = "{run}", compare.mode = "tokens" },
        { name = "plain", command = "{run}" },
        { name = "nothing", command = "{run}", exit_code = "any" },
    ]"#;
    let project =
        Project::with(&format!("reference = 'right.sh'\ncompare.ignore_case = true\n{cases}"));
    project
        .file("p/right.sh", "#!/bin/sh\necho 42\n")
        .shell("a.sh", "echo ' 42'")
        .shell("b.sh", "echo 7");
    project.judge("export kit p --out kit").exits(0);
    for problem in ["p", "kit"] {
        let run = project.judge(&format!("run {problem} --submissions class --out out")).exits(1);
        assert_eq!(run.each("a.sh", "score"), json!([1, 1, 1]));
        assert_eq!(run.each("b.sh", "score"), json!([0, 1, 1]));
        assert_eq!(named(&run, "checks_nothing"), json!(["nothing"]));
    }
    project.file("p/problem.toml", cases);
    project.grade().exits(0).says(&["case compared: `compare` has nothing to compare"]);
}

#[test]
fn a_file_is_checked_beside_an_interactor() {
    let project = Project::with(
        "interactor = 'talk.sh'\n[[case]]\ninput = '1'\nexpected_files = { 'log.txt' = 'x' }",
    );
    project
        .file("p/talk.sh", "#!/bin/sh\nread line\nexit 42\n")
        .shell("writes.sh", "echo 1\necho x > log.txt")
        .shell("wrong.sh", "echo 1\necho y > log.txt")
        .shell("none.sh", "echo 1");
    project.grade().verdicts(&[
        ("writes.sh", "accepted"),
        ("wrong.sh", "wrong_answer"),
        ("none.sh", "wrong_answer"),
    ]);
}

#[test]
fn two_checkers_of_one_name_each_judge_their_own_cases() {
    let project = Project::with(
        "case = [{ expected = '1', compare.checker = 'check.sh' }, { expected = '1' }]",
    );
    project
        .file("assignment.toml", "compare.checker = 'check.sh'")
        .file("check.sh", "#!/bin/sh\nexit 42\n")
        .file("p/check.sh", "#!/bin/sh\nexit 43\n")
        .shell("a.sh", "echo 1");
    assert_eq!(project.grade().each("a.sh", "verdict"), json!(["wrong_answer", "accepted"]));
}

#[test]
fn a_crash_under_a_shell_is_not_an_exit_code() {
    let project = Project::with(
        "case = [{ command = '! {run}' }, { command = '{run}; test $? != 0' }, { exit_code = 2 }]",
    );
    project
        .student("exits.c", "int main(void) { return 2; }\n")
        .student("crashes.c", "#include <signal.h>\nint main(void) { raise(SIGSEGV); }\n")
        .shell("broken.sh", "if then");
    let run = project.grade().exits(1).verdicts(&[("exits.c", "accepted")]);
    for name in ["crashes.c", "broken.sh"] {
        assert_eq!(run.each(name, "score"), json!([0, 0, 0]), "{name}");
    }
}

#[test]
#[ignore = "needs python3, javac, node and rustc"]
fn an_uncaught_exception_is_not_an_exit_code() {
    let java = |body| format!("class A {{ public static void main(String[] a) {{ {body} }} }}");
    let project = Project::with("case = [{ exit_code = 1 }, { exit_code = 'any', expected = '' }]");
    project
        .student("crash.py", "undefined_name\n")
        .student("terse.py", "import sys\nsys.tracebacklimit = 0\n1 / 0\n")
        .student("deep.py", "def a(): b()\ndef b(): a()\na()\n")
        .student("crash.java", java("int n = a[0].length();"))
        .student("crash.js", "undefinedName\n")
        .student("crash.rs", "fn main() { panic!() }\n")
        .student("exit.py", "import sys\nsys.exit('ValueError: bad input')\n")
        .student("caught.py", "import sys, traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()\nsys.exit(1)\n")
        .student("exit.java", java("new Error().printStackTrace(); System.exit(1);"))
        .student("exit.js", "console.error(new Error('bad')); process.exit(1)\n");
    let run = project.grade().exits(1);
    for name in ["crash.py", "terse.py", "deep.py", "crash.java", "crash.js", "crash.rs"] {
        assert_eq!(run.each(name, "verdict"), json!(["runtime_error", "runtime_error"]), "{name}");
    }
    for name in ["exit.py", "caught.py", "exit.java", "exit.js"] {
        assert_eq!(run.row(name)["verdict"], "accepted", "{name}");
    }
}

#[test]
#[ignore = "needs python3"]
fn the_exception_that_ends_the_reference_is_a_right_ending() {
    let project = Project::with("reference = 'right.py'\n[[case]]\nexit_code = 1\nexpected = ''");
    project
        .file("p/right.py", "int('x')\n")
        .student("same.py", "raise ValueError\n")
        .student("exit.py", "raise SystemExit(1)\n")
        .student("typo.py", "raise ValueEror\n");
    let expected = [("same.py", "accepted"), ("exit.py", "accepted"), ("typo.py", "runtime_error")];
    project.grade().exits(1).verdicts(&expected);
    project.judge("export kit p --out kit").exits(0);
    project.judge("run kit --submissions class --out out").verdicts(&expected);
}

#[test]
fn a_hint_names_characters_that_look_alike() {
    let project = Project::with("[[case]]\nexpected = \"cafe\\u0301 it's\"");
    project
        .shell("accent.sh", "echo \"caf\u{e9} it's\"")
        .shell("quote.sh", "echo cafe\u{301} it\u{2019}s")
        .shell("other.sh", "echo \"caf\u{e8} it's\"");
    let run = project.grade();
    let hint = |name| run.row(name)["cases"][0]["hint"]["text"].as_str().unwrap_or_default();
    assert!(hint("accent.sh").contains("accents"));
    assert!(hint("quote.sh").contains("U+2019 where U+0027"));
    assert_eq!(hint("other.sh"), "");
}

#[test]
fn without_a_reference_a_mistake_in_the_driver_scores_nobody() {
    let grade = |driver: &str, header: &str| {
        let project =
            Project::with("files = ['main.c']\nrequired = ['f.h', 'f.c']\n[[case]]\nexpected = ''");
        project.file("p/main.c", driver).student("ann/f.h", header);
        project.student("ann/f.c", "int f(void) { return 0; }\n").grade().student("ann")["total"]
            .clone()
    };
    let sound = "#include \"f.h\"\nint main(void) { T t = f(); return t; }\n";
    let header = "typedef int T;\nint f(void);\n";
    assert_eq!(grade(sound, header), 1);
    assert_eq!(grade(&sound.replace("return t;", "return 0"), header), Value::Null);
    assert_eq!(grade("int f(void);\nint main(void) { return f() + typo; }\n", header), Value::Null);
    // These errors are in the driver too, but the student's header causes them.
    assert_eq!(grade(sound, ""), 0);
    assert_eq!(grade(sound, "typedef int T;\nstruct s { int a; }\n"), 0);
}

#[test]
#[ignore = "needs python3, javac and node"]
fn a_driver_that_does_not_parse_scores_nobody_in_any_language() {
    for (driver, source, own, work) in [
        ("main.py", "import work\nprint(work.f()\n", "work.py", "def f(): return 1\n"),
        ("main.js", "console.log(require('./work').f()\n", "work.js", "exports.f = () => 1\n"),
        (
            "Main.java",
            "class Main { public static void main(String[] a) { Work.f() } }",
            "Work.java",
            "class Work { static void f() {} }",
        ),
    ] {
        let project = Project::with(&format!("files = ['{driver}']\n[[case]]\nexpected = '1'"));
        project.file(&format!("p/{driver}"), source).student(&format!("ann/{own}"), work);
        project.grade().exits(3).verdicts(&[("ann", "judge_error")]);
    }
}

#[test]
#[ignore = "needs make"]
fn a_rule_reads_the_main_source_whatever_its_name_and_build() {
    let project = Project::with(
        r#"case = [{ command = "! grep -w goto {entry}" }, { command = "grep -w main \"{entry}\"" }]"#,
    );
    let (plain, jumps) =
        ("int main(void) { return 0; }\n", "int main(void) { goto e; e: return 0; }\n");
    let makefile = "m: m.c\n\tcc m.c -o m\n";
    project.student("spaced/lab (1).c", plain).student("spaced-jumps/lab (1).c", jumps);
    project.student("make/m.c", plain).student("make/Makefile", makefile);
    project.student("make-jumps/m.c", jumps).student("make-jumps/Makefile", makefile);
    let run = project.grade();
    for name in ["spaced", "make"] {
        assert_eq!(run.each(name, "score"), json!([1, 1]), "{name}");
        assert_eq!(run.each(&format!("{name}-jumps"), "score"), json!([0, 1]), "{name}");
    }
}

#[test]
#[ignore = "needs python3 and node"]
fn without_a_reference_what_the_problem_lacks_scores_nobody() {
    for (problem, own) in [
        ("case = [{ command = 'if then' }]", "work.py"),
        ("case = [{ command = 'python3 -m no_such_linter {entry}' }]", "work.py"),
        ("case = [{ command = 'python3 check.py' }]", "work.py"),
        ("files = { 'main.py' = 'import absent, work' }\ncase = [{ expected = '' }]", "work.py"),
        ("files = { 'main.js' = 'require(\"absent\")' }\ncase = [{ expected = '' }]", "work.js"),
    ] {
        let project = Project::with(problem);
        project.student(&format!("ann/{own}"), "x = 1\n");
        project.grade().exits(3).says(&["the problem's command or driver cannot run"]);
    }
    let project =
        Project::with("files = { 'main.py' = 'import work' }\ncase = [{ expected = '' }]");
    project.student("ann/work.py", "import absent\n");
    project.grade().exits(1);
}

#[test]
fn a_case_on_which_everyone_crashes_alike_is_suspect() {
    let project = Project::adder("[[case]]\nname = 'typo'\ninput = '1 +'\nexpected = '2'");
    project.student("ann.sh", ADD).student("bob.sh", ADD);
    project.grade().exits(1).says(&["suspect case typo"]);
}

#[test]
#[ignore = "needs python3"]
fn exiting_while_a_test_script_imports_it_passes_nothing() {
    let project = Project::with(
        "required = ['lab.py']\nfiles = ['test_lab.py']\n\
         case = [{ command = 'python3 test_lab.py' }, { command = 'python3 -m unittest test_lab' }]",
    );
    let tests = "import lab, unittest\nclass T(unittest.TestCase):\n    def test(self): assert lab.f() == 1\nif __name__ == '__main__': unittest.main()\n";
    project
        .file("p/test_lab.py", tests)
        .student("right.py", "def f(): return 1\n")
        .student("exits.py", "def f(): return 2\nexit()\n");
    let run = project.grade().verdicts(&[("right.py", "accepted")]);
    assert_eq!(run.each("exits.py", "score"), json!([0, 0]));
}

#[test]
fn a_checker_that_rejects_the_answer_is_named_and_one_that_lacks_a_program_scores_nobody() {
    for (checker, code, cause) in [
        ("exit 43", 1, "the checker rejects the expected output itself"),
        ("echo 1 | no-such-calculator || exit 43", 3, "no-such-calculator: not found"),
    ] {
        let project = Project::with("compare.checker = 'check.sh'\ncase = [{ expected = '3' }]");
        project.file("p/check.sh", format!("#!/bin/sh\n{checker}\n")).shell("a.sh", "echo 3");
        project.grade().exits(code).says(&[cause]);
    }
}

#[test]
#[ignore = "needs pytest, node and dash"]
fn without_a_reference_a_broken_test_or_wrapper_scores_nobody() {
    let suite = "junit = 'r.xml', tests = ['test_m.test_f']";
    let tests = "files = { 'test_m.py' = \"import m\\ndef test_f(absent): assert m.x\" }";
    for (problem, cause) in [
        (
            &*format!(
                "{tests}\ncase = [{{ command = 'pytest --absent --junitxml=r.xml', {suite} }}]"
            ),
            "unrecognized arguments: --absent",
        ),
        (
            &format!("{tests}\ncase = [{{ command = 'pytest --junitxml=r.xml', {suite} }}]"),
            "fixture 'absent' not found",
        ),
        (&format!("{tests}\ncase = [{{ command = 'pytest' }}]"), "fixture 'absent' not found"),
        ("files = { 't.py' = 'assert 1)' }\ncase = [{ command = 'python3 t.py' }]", "SyntaxError"),
        ("case = [{ command = 'sh t.sh', files = { 't.sh' = 'if then' } }]", "Syntax error"),
        ("case = [{ command = 'node t.js', files = { 't.js' = 'f())' } }]", "SyntaxError"),
        ("wrapper = 'env --absent'\ncase = [{ expected = '1' }]", "env: unrecognized option"),
    ] {
        let project =
            Project::with(&format!("limits.time = '20s'\nrequired = ['m.py']\n{problem}"));
        project.student("ann/m.py", "x = 1\nprint(x)\n");
        let run =
            project.grade().exits(3).says(&["the problem's command or driver cannot run", cause]);
        assert_eq!(run.each("ann", "score"), json!([null]), "{problem}");
    }
    let project =
        Project::with("files = { 't.py' = 'import m' }\ncase = [{ command = 'python3 t.py' }]");
    project.student("ann/m.py", "x = 1)\n");
    assert_eq!(project.grade().each("ann", "score"), json!([0]));
}

#[test]
fn a_checker_that_lacks_a_program_accepts_nobody_unless_it_provides_for_that() {
    for (checker, verdict) in [
        ("[ \"$(no-such-tool)\" = \"$(no-such-tool)\" ] && exit 42", "judge_error"),
        ("no-such-tool || grep -q 3 && exit 42", "accepted"),
    ] {
        let project = Project::with("compare.checker = 'check.sh'\ncase = [{ expected = '3' }]");
        project
            .file("p/check.sh", format!("#!/bin/sh\n{checker}\nexit 43\n"))
            .shell("a.sh", "echo 3");
        project.grade().verdicts(&[("a.sh", verdict)]);
    }
}
