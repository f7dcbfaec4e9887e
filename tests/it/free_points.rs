//! Points that something other than the student's own code would give, or take away.

use serde_json::json;

use crate::support::Project;

#[test]
fn the_c_library_and_the_compiler_never_answer_for_the_student() {
    let project =
        Project::with("files = ['main.c']\nrequired = ['own.c']\nreference = 'own.c'\n[[case]]");
    let right = "unsigned long strlen(const char *s) { return *s ? 1 + strlen(s + 1) : 0; }\n";
    let driver = "#include <stdio.h>\n#include <string.h>\nint main(void) { printf(\"%zu\", strlen(\"four\")); }\n";
    project
        .file("p/main.c", driver)
        .file("p/own.c", right)
        .student("right.c", right)
        .student("wrong.c", "unsigned long strlen(const char *s) { return 0; }\n")
        .student("blank.c", "/* strlen() { } */\n");
    let expected =
        [("right.c", "accepted"), ("wrong.c", "wrong_answer"), ("blank.c", "compile_error")];
    project.grade().verdicts(&expected).says(&["does not define strlen"]);

    // Without a reference, the blank program shows it.
    project.file(
        "p/problem.toml",
        "files = ['main.c']\nrequired = ['own.c']\n[[case]]\nexpected = '4'",
    );
    project.grade().says(&["a blank program passes"]);
}

#[test]
#[ignore = "needs python3"]
fn a_crash_is_no_exit_code_wherever_its_message_goes() {
    let project = Project::with(
        r#"case = [
            { exit_code = 1 },
            { command = "{run} 2>&1", exit_code = 1 },
            { command = "{run} 2>/dev/null", exit_code = 1 },
            { command = "{run} >/dev/null 2>&1", exit_code = 1 },
        ]"#,
    );
    project
        .student("right.py", "exit('usage')\n")
        .student("crash.py", "open('absent')\n")
        .student("joined.py", "import sys\nsys.stderr = sys.stdout\nopen('absent')\n")
        .student("group.py", "raise ExceptionGroup('tasks', [ValueError()])\n");
    let run = project.grade();
    assert_eq!(run.each("right.py", "score"), json!([1, 1, 1, 1]));
    for name in ["crash.py", "group.py"] {
        assert_eq!(run.each(name, "score"), json!([0, 0, 0, 0]), "{name}");
    }
    assert_eq!(run.case("joined.py", "case-1")["score"], 0);
}

#[test]
#[ignore = "needs valgrind"]
fn valgrinds_exit_code_is_not_the_programs() {
    let project = Project::with(
        "wrapper = 'valgrind -q --leak-check=full --error-exitcode=1'\nlimits.time = '30s'\n[[case]]\nexit_code = 1",
    );
    let program =
        |body| format!("#include <stdlib.h>\nchar *volatile p;\nint main(void) {{ {body} }}\n");
    project
        .student("right.c", program("return 1;"))
        .student("leak.c", program("p = malloc(4); p = 0;"))
        .student("write.c", program("p = malloc(4); p[9] = 1;"));
    let expected =
        [("right.c", "accepted"), ("leak.c", "runtime_error"), ("write.c", "runtime_error")];
    project.grade().verdicts(&expected);
}

#[test]
#[ignore = "needs python3"]
fn an_allowed_exception_includes_its_subclasses() {
    let project = Project::with("[[case]]\nexit_code = 1\nmay_raise = 'ValueError'");
    project
        .student("own.py", "class Bad(ValueError): pass\nraise Bad()\n")
        .student("standard.py", "import json\njson.loads('{')\n")
        .student("other.py", "class Bad(KeyError): pass\nraise Bad()\n");
    let expected =
        [("own.py", "accepted"), ("standard.py", "accepted"), ("other.py", "runtime_error")];
    project.grade().verdicts(&expected);
}

#[test]
#[ignore = "needs python3"]
fn an_exit_at_import_passes_no_assertion() {
    let project = Project::with(
        "required = ['lib.py']\n[[case]]\ncommand = \"python3 -c 'import lib; assert lib.f() == 1'\"",
    );
    project
        .student("right.py", "def f(): return 1\n")
        .student("exits.py", "def f(): pass\nexit()\n");
    project.grade().verdicts(&[("right.py", "accepted"), ("exits.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs make"]
fn a_makefiles_program_is_a_out_too() {
    let project = Project::with("[[case]]\ncommand = './a.out'\nexpected = '1'");
    project
        .student("a/Makefile", "prog: main.c\n\tcc -o prog main.c\n")
        .student("a/main.c", "#include <stdio.h>\nint main(void) { puts(\"1\"); }\n");
    project.grade().verdicts(&[("a", "accepted")]);
}

#[test]
fn a_command_that_cannot_work_gives_no_zeros() {
    let project = Project::with(
        r##"case = [
            { command = "{run} < in.dat" },
            { command = "{run} | diff - out.dat" },
            { command = "{run}; cat written.txt" },
        ]"##,
    );
    project.file("p/in.dat", "").file("p/out.dat", "1\n").shell("a.sh", "echo 1");
    assert_eq!(project.grade().exits(3).each("a.sh", "score"), json!([null, null, 0]));
}

#[test]
fn a_broken_checker_script_rejects_nobody() {
    for body in ["if true then exit 0; fi", "grep -qxf \"$2\" words.txt"] {
        let project = Project::adder("compare = { checker = 'check.sh', protocol = 'testlib' }");
        project.file("p/check.sh", format!("#!/bin/sh\n{body}\n")).shell("a.sh", "echo 3");
        project.grade().exits(3).verdicts(&[("a.sh", "judge_error")]);
    }
}

#[test]
fn a_usage_message_may_hold_the_programs_own_path() {
    let project = Project::with("reference = 'right.sh'\n[[case]]\nexit_code = 2");
    let right = "echo \"usage: $0 FILE\"; exit 2";
    project
        .file("p/right.sh", format!("#!/bin/sh\n{right}\n"))
        .shell("same.sh", right)
        .shell("wrong.sh", &right.replace("FILE", "DIR"));
    project.grade().verdicts(&[("same.sh", "accepted"), ("wrong.sh", "wrong_answer")]);
}

#[test]
fn a_students_sample_is_not_the_file_that_a_case_leaves_out() {
    let project = Project::with(
        r#"case = [
            { args = ["in.txt"], exit_code = 1 },
            { args = ["in.txt"], files = { "in.txt" = "given" }, expected = "given" },
        ]"#,
    );
    project.shell("a/main.sh", "cat \"$1\"").student("a/in.txt", "sample");
    assert_eq!(project.grade().each("a", "score"), json!([1, 1]));
}

#[test]
fn every_byte_of_a_binary_file_counts() {
    let project = Project::with("reference = 'right.sh'\n[[case]]\nexpected_files = ['out.bin']");
    let right = r"printf '\0\r\n\1 \n\n' > out.bin";
    project
        .file("p/right.sh", format!("#!/bin/sh\n{right}\n"))
        .shell("same.sh", right)
        .shell("short.sh", r"printf '\0\n\1' > out.bin");
    project.grade().verdicts(&[("same.sh", "accepted"), ("short.sh", "wrong_answer")]);
}

#[test]
fn a_number_is_not_found_in_its_thousands() {
    let project = Project::with("[[case]]\nexpected = '5'\ncompare.mode = 'contains'");
    project.shell("thousands.sh", "echo 5,000").shell("list.sh", "echo 5,100,7");
    project.grade().verdicts(&[("thousands.sh", "wrong_answer"), ("list.sh", "accepted")]);
}

#[test]
fn a_private_helper_of_the_reference_is_not_asked_of_students() {
    let project =
        Project::with("files = ['main.c']\nrequired = ['own.c']\nreference = 'own.c'\n[[case]]");
    let driver = "#include <stdio.h>\n#include <stdlib.h>\nint f(void);\nint main(void) { printf(\"%d\", abs(f())); }\n";
    project
        .file("p/main.c", driver)
        .file("p/own.c", "static int abs(int n) { return -n; }\nint f(void) { return abs(-2); }\n")
        .student("a.c", "int f(void) { return 2; }\n");
    project.grade().verdicts(&[("a.c", "accepted")]);
}

#[test]
#[ignore = "needs make"]
fn a_makefiles_program_may_print_its_own_path() {
    let project = Project::with("reference = 'right.c'\n[[case]]");
    let right =
        "#include <stdio.h>\nint main(int n, char **v) { printf(\"usage: %s N\", v[0]); }\n";
    project.file("p/right.c", right).student("a/prog.c", right).student("a/Makefile", "prog:\n");
    project.grade().verdicts(&[("a", "accepted")]);
}

#[test]
fn a_program_may_call_itself_by_its_path_or_by_the_handouts_name() {
    let says = |text: &str| format!("echo \"{text}\"");
    for case in
        ["", "expected = 'Usage: ./tool FILE'", "command = '{run} 2>&1'\ncompare.mode = 'lines'"]
    {
        let project = Project::with(&format!("reference = 'right.sh'\n[[case]]\n{case}"));
        project
            .file("p/right.sh", format!("#!/bin/sh\n{}\n", says("Usage: $0 FILE")))
            .shell("path.sh", &says("Usage: $0 FILE"))
            .shell("copy (1).sh", &says("Usage: $0 FILE"))
            .shell("name.sh", &says("Usage: ${0##*/} FILE"))
            .shell("literal.sh", &says("Usage: ./tool FILE"))
            .shell("wrong.sh", &says("Usage: $0 DIR"));
        project.grade().verdicts(&[
            ("path.sh", "accepted"),
            ("copy (1).sh", "accepted"),
            ("name.sh", "accepted"),
            ("literal.sh", "accepted"),
            ("wrong.sh", "wrong_answer"),
        ]);
    }
    let project = Project::with("[[case]]\ncommand = '{run} | grep \"Usage: ./tool\"'");
    project.shell("path.sh", &says("Usage: $0")).shell("wrong.sh", &says("Usage: ./other"));
    project.grade().verdicts(&[("path.sh", "judge_error"), ("wrong.sh", "wrong_answer")]);
    let project = Project::with("[[case]]\nexpected = 'Usage: ./tool'");
    project.student(
        "fixed.c",
        "#include <stdio.h>\nint main(int n, char **argv) { puts(\"Usage: ./a.out\"); }\n",
    );
    project.grade().verdicts(&[("fixed.c", "wrong_answer")]);
    let project = Project::with("[[case]]\nargs = ['./absent']\nexpected = 'no ./absent'");
    project.shell("slip.sh", &says("no $0")).grade().verdicts(&[("slip.sh", "wrong_answer")]);
}
