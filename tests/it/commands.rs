//! A case's command means what its author meant: its placeholders, its quotes and its test runner.

use serde_json::json;

use crate::support::Project;

/// Asserts each student's score on every one of the `cases`.
#[track_caller]
fn scores(project: &Project, cases: usize, class: &[(&str, u32)]) {
    let run = project.grade();
    for (name, score) in class {
        let context = format!("{name}:\n{}{}", run.stdout, run.stderr);
        assert_eq!(run.each(name, "score"), json!(vec![score; cases]), "{context}");
    }
}

/// A problem with a case for each command, and these keys at its top and in each case.
fn with_commands(top: &str, each: &str, commands: &[&str]) -> Project {
    let cases = commands.iter().map(|line| format!("[[case]]\n{each}\ncommand = '''{line} '''\n"));
    Project::with(&format!("limits.time = '30s'\n{top}\n{}", String::from_iter(cases)))
}

#[test]
#[ignore = "needs python3 and bash"]
fn run_starts_the_program_inside_any_quotes() {
    let commands = [
        "bash -c 'cat <(echo 2 | {run})'",
        "timeout 9 sh -c 'cd /; echo 2 | {run}'",
        r#"bash -c "echo 2 | {run}""#,
        r#"echo 2 | "{run}""#,
        r#"env -i PATH="$PATH" sh -c 'echo 2 | {run}'"#,
        r#"env -i PATH="$PATH" bash -c "echo 2 | {run}""#,
        "cat > t.py <<'END'\nimport subprocess\nsubprocess.run([\"{run}\"], input=b'2')\nEND\npython3 t.py",
        r#"P="{run}"; echo 2 | $P"#,
        r#"echo "$(echo 2 | {run})""#,
        "twice() { echo $1 | {run}; }; twice 2",
        r#"echo 2 | python3 -c 'import subprocess; subprocess.run(["{run}"])'"#,
        "# It's a comment.\nbash <<'END'\necho 2 | {run}\nEND\n",
    ];
    let project = with_commands("", "expected = '4'", &commands);
    project
        .student("ann's lab.py", "print(int(input()) * 2)\n")
        .student("right.c", "#include <stdio.h>\nint main(void) { puts(\"4\"); }\n")
        .student("wrong.py", "print(5)\n");
    scores(&project, commands.len(), &[("ann's lab.py", 1), ("right.c", 1), ("wrong.py", 0)]);
}

#[test]
#[ignore = "needs python3"]
fn entry_is_one_word_inside_any_quotes() {
    let commands = [
        "grep -q good '{entry}'",
        "sh -c 'grep -q good {entry}'",
        r#"sh -c "grep -q good {entry}""#,
        r#"sh -c "grep -q good '{entry}'""#,
        r#"sh -c 'grep -q good "{entry}"'"#,
        r#"python3 -c 'assert "good" in open("{entry}").read()'"#,
        "grep good {entry} &>/dev/null",
    ];
    let project = with_commands("", "", &commands);
    project.shell("right/my lab.sh", "echo good").shell("wrong/my lab.sh", "echo bad");
    scores(&project, commands.len(), &[("right", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs python3 and bash"]
fn a_crash_counts_however_the_command_starts_the_program() {
    let commands = [
        "python3 {entry} | sort",
        "sh -c '{run} | sort'",
        "bash -c 'cat <(echo | {run})'",
        "echo $(echo | {run})",
    ];
    let project = with_commands("", "expected = '1'", &commands);
    project.student("right.py", "print(1)\n").student("crashes.py", "print(1)\n1 / 0\n");
    scores(&project, commands.len(), &[("right.py", 1), ("crashes.py", 0)]);

    let project = with_commands("", "", &["bash -c 'echo | {run} > out; true'"]);
    project
        .student("right.c", "int main(void) { return 0; }\n")
        .student("crashes.c", "int main(void) { *(volatile int *)0 = 1; }\n");
    scores(&project, 1, &[("right.c", 1), ("crashes.c", 0)]);
}

const RIGHT: &str = "def f(): return 1\n";
const TESTS: &str =
    "import m, unittest\nclass T(unittest.TestCase):\n    def test(self): assert m.f() == 1\n";
const STALE: &str = "from m import gone\n";

#[test]
#[ignore = "needs pytest"]
fn a_students_own_files_do_not_fail_the_problems_tests() {
    let top = "required = ['m.py']\nfiles = ['test_m.py']";
    let project = with_commands(top, "", &["python3 -m pytest", "python3 -m unittest"]);
    project.file("p/test_m.py", TESTS);
    for (name, module) in [("right", RIGHT), ("wrong", "def f(): return 2\n")] {
        project
            .student(&format!("{name}/m.py"), module)
            .student(&format!("{name}/test_mine.py"), STALE)
            .student(&format!("{name}/tests/test_m.py"), TESTS)
            .student(&format!("{name}/pytest.ini"), "[pytest]\naddopts = --no-such-option\n")
            .student(&format!("{name}/string.py"), "input()\n");
    }
    project
        .student("uses/m.py", "from test_data import ONE\ndef f(): return ONE\n")
        .student("uses/test_data.py", "ONE = 1\n");
    scores(&project, 2, &[("right", 1), ("wrong", 0), ("uses", 1)]);
}

#[test]
#[ignore = "needs pytest"]
fn an_unused_module_with_a_standard_name_does_not_stop_a_suite() {
    let top = "required = ['m.py']\nfiles = ['test_m.py']\nreference = 'm.py'";
    let project = with_commands(top, "junit = 'r.xml'", &["python3 -m pytest --junitxml=r.xml"]);
    project.file("p/test_m.py", TESTS).file("p/m.py", RIGHT);
    project.student("ann/m.py", RIGHT).student("ann/code.py", "input()\n");
    scores(&project, 1, &[("ann", 1)]);
}

#[test]
#[ignore = "needs python3"]
fn a_command_that_is_about_the_students_tests_keeps_them() {
    for (top, command) in [
        ("", "python3 -m unittest"),
        ("files = { 'test_helpers.py' = 'ONE = 1' }", "python3 -m unittest"),
        ("files = ['test_m.py']", "python3 -m unittest test_mine"),
        ("files = ['test_m.py']\nrequired = ['m.py', 'test_mine.py']", "python3 -m unittest"),
        ("files = ['test_m.py']\nreference = 'ref'", "python3 -m unittest"),
    ] {
        let project = with_commands(top, "", &[command]);
        project
            .file("p/test_m.py", TESTS)
            .file("p/ref/m.py", RIGHT)
            .file("p/ref/test_own.py", TESTS);
        project.student("right/m.py", RIGHT).student("right/test_mine.py", TESTS);
        project.student("wrong/m.py", RIGHT).student("wrong/test_mine.py", STALE);
        scores(&project, 1, &[("right", 1), ("wrong", 0)]);
    }
}

#[test]
#[ignore = "needs node"]
fn a_students_jest_test_does_not_fail_nodes_runner() {
    let project = with_commands("required = ['m.js']\nfiles = ['m.test.js']", "", &["node --test"]);
    project.file("p/m.test.js", "require('assert').equal(require('./m').one, 1);\n");
    for (name, value) in [("right", 1), ("wrong", 2)] {
        project.student(&format!("{name}/m.js"), format!("exports.one = {value};\n"));
        project.student(&format!("{name}/mine.test.js"), "expect(1).toBe(1);\n");
    }
    scores(&project, 1, &[("right", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs Java"]
fn a_stale_class_with_a_main_does_not_fail_the_problems_java_tests() {
    let top = "required = ['Calc.java']\nfiles = ['CalcTest.java']";
    let runner = "class Runner { public static void main(String[] a) { CalcTest.check(); } }";
    let files = format!("files = {{ 'Runner.java' = '{runner}' }}");
    let project = with_commands(top, &files, &["javac -cp . Runner.java && java Runner"]);
    project.file(
        "p/CalcTest.java",
        "public class CalcTest { static void check() { if (Calc.one() != 1) throw new Error(); } }",
    );
    for (name, body) in [("right", "1"), ("wrong", "2"), ("uses", "Main.one()")] {
        let calc = format!("public class Calc {{ static int one() {{ return {body}; }} }}");
        project.student(&format!("{name}/Calc.java"), calc).student(
            &format!("{name}/Main.java"),
            "public class Main { static int one() { return 1; }\npublic static void main(String[] a) { Calc.gone(); } }",
        );
    }
    scores(&project, 1, &[("right", 1), ("wrong", 0), ("uses", 0)]);
}

#[test]
fn a_tool_inside_quotes_is_given_a_compiled_program_itself() {
    let project = with_commands("", "", &["sh -c 'cmp {run} a.out'"]);
    project.student("a.c", "int main(void) { return 0; }\n");
    scores(&project, 1, &[("a.c", 1)]);
}

#[test]
#[ignore = "needs pytest"]
fn the_students_tests_that_run_keep_their_fixtures() {
    let project =
        with_commands("required = ['m.py']\nfiles = ['test_m.py']", "", &["pytest tests"]);
    let fixture = |value| format!("import pytest\n@pytest.fixture\ndef one(): return {value}\n");
    project.file("p/test_m.py", TESTS);
    for (name, value) in [("right", 1), ("wrong", 2)] {
        project.student(&format!("{name}/m.py"), RIGHT);
        project.student(&format!("{name}/tests/conftest.py"), fixture(value));
        project.student(&format!("{name}/tests/test_x.py"), "def test_x(one): assert one == 1\n");
    }
    project
        .student("chooses/m.py", RIGHT)
        .student("chooses/pytest.ini", "[pytest]\naddopts = -k good\n");
    project.student("chooses/tests/test_x.py", "def test_good(): pass\ndef test_bad(): assert 0\n");
    scores(&project, 1, &[("right", 1), ("wrong", 0), ("chooses", 0)]);
}

#[test]
#[ignore = "needs pytest"]
fn settings_that_stay_for_the_import_path_choose_no_tests() {
    let project = with_commands("required = ['m.py']\nfiles = ['test_m.py']", "", &["pytest"]);
    let settings = "[pytest]\npythonpath = src\ntestpaths = tests\naddopts = --cov=m\n";
    project.file("p/test_m.py", TESTS);
    for (name, module) in [("right", RIGHT), ("wrong", "")] {
        project.student(&format!("{name}/m.py"), "from inner import *\n");
        project.student(&format!("{name}/src/inner.py"), module);
        project.student(&format!("{name}/tests/test_x.py"), "def test_x(): pass\n");
        project.student(&format!("{name}/pytest.ini"), settings);
    }
    scores(&project, 1, &[("right", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs python3"]
fn a_hand_in_that_is_only_the_package_keeps_its_folder() {
    let project = with_commands("files = ['check.py']", "", &["python3 check.py"]);
    project.file("p/check.py", "from lab.m import one\nassert one == 1\n");
    project.student("right/lab/m.py", "one = 1\n").student("wrong/lab/m.py", "one = 2\n");
    project.student("wrapped/lab/lab/m.py", "one = 1\n");
    scores(&project, 1, &[("right", 1), ("wrapped", 1), ("wrong", 0)]);
}

#[test]
fn an_exit_is_right_where_a_later_step_checks_the_work() {
    let project =
        with_commands("required = ['a.c']\nfiles = ['main.c']", "", &["{run} && test -f o"]);
    project.file("p/main.c", "int run(void);\nint main(void) { if (run()) return 1; return 0; }");
    let run = |body| {
        format!("#include <stdio.h>\n#include <stdlib.h>\nint run(void) {{ {body} exit(0); }}")
    };
    project.student("right/a.c", run("fopen(\"o\", \"w\");")).student("wrong/a.c", run(""));
    scores(&project, 1, &[("right", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs pytest"]
fn a_students_settings_may_leave_out_their_own_tests_and_not_the_problems() {
    let project =
        with_commands("required = ['m.py', 'test_me.py']\nfiles = ['test_m.py']", "", &["pytest"]);
    let unfinished = "import pytest\n@pytest.mark.todo\ndef test_later(): assert 0\n";
    let done = "def test_own(): pass\n";
    project.file("p/test_m.py", TESTS);
    for (name, module, tests, path, settings) in [
        ("marks", RIGHT, unfinished, "pytest.ini", "[pytest]\naddopts = -m 'not todo'\n"),
        ("drops", RIGHT, unfinished, "pytest.ini", "[pytest]\naddopts = --ignore=test_me.py\n"),
        ("ignores", "", done, "pytest.ini", "[pytest]\naddopts = --ignore=test_m.py\n"),
        ("lists", "", done, "conftest.py", "collect_ignore = ['test_m.py']"),
    ] {
        project.student(&format!("{name}/m.py"), module);
        project.student(&format!("{name}/test_me.py"), tests);
        project.student(&format!("{name}/{path}"), settings);
    }
    scores(&project, 1, &[("marks", 1), ("drops", 1), ("ignores", 0), ("lists", 0)]);
}

#[test]
#[ignore = "needs make"]
fn a_required_makefile_builds_the_problems_driver() {
    let top = "required = ['Makefile', 'a.c']\nfiles = ['main.c']";
    let project = with_commands(top, "", &["make -q && {run}"]);
    project.file("p/main.c", "int f(void);\nint main(void) { return f(); }");
    for (name, value) in [("right", 0), ("wrong", 1)] {
        project.student(&format!("{name}/a.c"), format!("int f(void) {{ return {value}; }}"));
        project.student(&format!("{name}/Makefile"), "lab: main.o a.o\n\tcc -o lab $^\n");
    }
    project.student("below/src/a.c", "int f(void) { return 0; }");
    project.student("below/Makefile", "lab: src/main.c src/a.c\n\tcc -o lab $^\n");
    scores(&project, 1, &[("right", 1), ("below", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs pytest"]
fn a_copy_beside_the_tests_is_not_taken_for_the_module() {
    let top = "required = ['m.py']\nfiles = ['tests/']";
    let project = with_commands(top, "", &["python3 -m pytest tests"]);
    project.file("p/tests/test_m.py", TESTS);
    project.student("right/m.py", RIGHT).student("right/tests/m.py", "");
    project.student("wrong/m.py", "unrelated = 1\n").student("wrong/tests/m.py", RIGHT);
    scores(&project, 1, &[("right", 1), ("wrong", 0)]);
}

#[test]
#[ignore = "needs bash"]
fn a_script_that_a_command_starts_meets_only_the_commands_files() {
    let commands = ["mkdir d && touch d/a.txt && ./n.sh d", "touch a.txt && ./n.sh ."];
    let project = with_commands("required = ['n.sh']", "expected = '1'", &commands);
    let counts = |first| format!("#!{first}\nls $1/*.txt | wc -l\n");
    project.student("readme/n.sh", counts("/bin/sh")).student("readme/README.txt", "");
    project.student("trial/n.sh", counts("/bin/sh")).student("trial/d/b.txt", "");
    project.student("brew/n.sh", counts("/opt/homebrew/bin/bash"));
    project.shell("wrong/n.sh", "ls $1/*.txt | wc -c");
    scores(&project, 2, &[("readme", 1), ("trial", 1), ("brew", 1), ("wrong", 0)]);

    let project = with_commands("", "", &["{run}; test $? -ne 0"]);
    project.shell("refuses.sh", "exit 1").shell("typo.sh", "ehco no");
    scores(&project, 1, &[("refuses.sh", 1), ("typo.sh", 0)]);
}

#[test]
#[ignore = "needs python3"]
fn a_command_finds_the_source_that_it_names() {
    let project = with_commands("", "", &["python3 calc.py && ! grep -w eval *.py"]);
    project.student("capital/Calc.py", "pass").student("marked/calc (1).py", "pass");
    for (name, helper) in [("below", "pass"), ("banned", "eval('1')")] {
        project
            .student(&format!("{name}/src/calc.py"), "import helper")
            .student(&format!("{name}/src/helper.py"), helper);
        project.student(&format!("{name}/notes.txt"), "");
    }
    project.student("other/lab.py", "pass");
    scores(
        &project,
        1,
        &[("capital", 1), ("marked", 1), ("below", 1), ("banned", 0), ("other", 0)],
    );
}

#[test]
fn a_source_that_a_pattern_finds_keeps_its_headers() {
    let project = with_commands("", "", &["cc *.c -o w && ./w"]);
    for (name, include) in [("above", "../include/z.h"), ("plain", "z.h")] {
        project.student(&format!("{name}/include/z.h"), "#define ZERO 0\n");
        project.student(
            &format!("{name}/src/a.c"),
            format!("#include \"{include}\"\nint main(void) {{ return ZERO; }}"),
        );
    }
    scores(&project, 1, &[("above", 1), ("plain", 1)]);
}

#[test]
fn the_program_is_one_word_where_the_shell_takes_only_one() {
    let project = Project::with(
        "case = [{ command = 'R={run}; $R', expected = '1' }, { command = 'sh -c {run}', expected = '1' }]",
    );
    project.shell("my lab.sh", "echo 1").grade().verdicts(&[("my lab.sh", "accepted")]);
}
