//! Which files a rule on the source reads, and in which form.

use super::mixed_cases::{DRIVER, HEADER, LIST, MAIN, UNIT, with_driver};
use super::versions::{Student, grade};
use crate::support::Project;

const JUMPS: (&str, &str) = ("list.c", "int f(void) { goto x; x: return 1; }\n");
const WHOLE: &str = "int main(void) { return 0; }\n";
const BAN: &str = "[[case]]\ncommand = '! grep -w goto {entry}'\n";

/// A problem with one rule, whose reference is `lab.c` alone.
fn with_reference(rule: &str) -> Project {
    let project = Project::with(&format!("reference = 'lab.c'\n[[case]]\ncommand = '{rule}'"));
    project.file("p/lab.c", LIST.1);
    project
}

#[test]
fn a_rule_beside_a_cases_driver_needs_no_program() {
    let class: &[Student] = &[
        ("alone", "accepted", &[LIST, HEADER]),
        ("whole", "accepted", &[LIST, HEADER, MAIN]),
        ("banned", "wrong_answer", &[JUMPS, HEADER]),
        ("either", "judge_error", &[JUMPS, HEADER, MAIN]),
    ];
    grade(&with_driver(&format!("{UNIT}{BAN}")), class);
    let named = with_driver(&format!("required = ['list.c']\n{UNIT}{BAN}"));
    grade(&named, &[("either", "wrong_answer", &[JUMPS, HEADER, MAIN])]);

    let started = Project::with("[[case]]\ncommand = 'cc -o p {entry} list.c && ./p'");
    grade(&started, &[("whole", "accepted", &[LIST, MAIN])]);
}

#[test]
fn a_rule_reads_a_header_or_the_students_part_and_never_the_problems_main() {
    let project =
        with_driver(&format!("required = ['list.h']\n{}{BAN}", UNIT.replace(" list.c", "")));
    let class: &[Student] = &[
        ("right", "accepted", &[("list.h", LIST.1)]),
        ("banned", "wrong_answer", &[("list.h", JUMPS.1), ("main.c", DRIVER)]),
    ];
    grade(&project, class);

    let project = Project::with(&format!("files = ['main.c']\n[[case]]\nexpected = ''\n{BAN}"));
    project.file("p/main.c", MAIN.1);
    grade(&project, &[("right", "accepted", &[LIST]), ("banned", "wrong_answer", &[JUMPS])]);
}

#[test]
fn a_ban_reads_the_program_under_whatever_name() {
    let project = with_reference("! grep -w goto lab.c");
    let class: &[Student] = &[
        ("right", "accepted", &[LIST]),
        ("banned", "wrong_answer", &[JUMPS]),
        ("either", "judge_error", &[JUMPS, MAIN]),
    ];
    grade(&project, class);
    let project = Project::with("[[case]]\ncommand = '! grep -w goto *.c'");
    grade(&project, &[("apart", "wrong_answer", &[("a/list.c", JUMPS.1), ("b/main.c", MAIN.1)])]);
}

#[test]
fn a_rule_is_scored_only_where_all_that_it_may_mean_agrees() {
    for rule in [
        "if grep -w goto lab.c; then exit 1; fi",
        "! cat lab.c lab.py | grep -w goto",
        "grep -q int lab.c && ! grep -w goto lab.c lab.py",
    ] {
        let class: &[Student] =
            &[("two", "accepted", &[LIST, MAIN]), ("banned", "wrong_answer", &[JUMPS])];
        grade(&with_reference(rule), class);
    }
    let helper = Project::with("reference = 'ref'\n[[case]]\ncommand = '! grep -w main list.c'");
    helper.file("p/ref/list.c", LIST.1).file("p/ref/main.c", MAIN.1);
    let class: &[Student] = &[
        ("whole", "accepted", &[("main.c", WHOLE)]),
        ("renamed", "judge_error", &[("lab.c", WHOLE)]),
    ];
    grade(&helper, class);

    let class: &[Student] = &[
        ("right", "accepted", &[MAIN, ("lib/list.c", LIST.1)]),
        ("below", "judge_error", &[MAIN, ("lib/list.c", JUMPS.1)]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! grep -w goto *.c'"), class);

    let script =
        Project::with("files = ['main.c', 'rule.sh']\n[[case]]\ncommand = 'sh rule.sh {entry}'");
    script.file("p/main.c", MAIN.1).file("p/rule.sh", "! grep -w goto \"$1\"\n");
    grade(&script, &[("right", "accepted", &[LIST]), ("banned", "wrong_answer", &[JUMPS])]);
}

#[test]
fn a_rule_sees_the_habit_that_the_build_forgives() {
    let project =
        Project::with("case = [{ expected = '1' }, { command = '! grep \"void main\" {entry}' }]");
    let lab = "#include <stdio.h>\nvoid main() { puts(\"1\"); }\n";
    let run = grade(&project, &[("void", "wrong_answer", &[("lab.c", lab)])]);
    assert_eq!(run.row("void")["score"], 1);
    let project = Project::with("[[case]]\ncommand = 'cc -Wall -Werror -c {entry}'");
    grade(&project, &[("void", "judge_error", &[("lab.c", lab)])]);

    let project =
        with_driver(&format!("{UNIT}[[case]]\ncommand = 'cc -Wall -Werror -c {{entry}}'"));
    let class: &[Student] = &[
        ("right", "accepted", &[LIST, HEADER]),
        ("warns", "wrong_answer", &[("list.c", "int f(void) { int n; return 1; }\n"), HEADER]),
    ];
    grade(&project, class);
}

#[test]
fn a_search_of_absent_tests_or_of_a_scripts_output_reads_no_other_source() {
    let project = Project::with("[[case]]\ncommand = '! grep -w goto test_list.c'");
    grade(&project, &[("untested", "accepted", &[JUMPS])]);
    let project = Project::with("[[case]]\ncommand = 'grep -q return util.c'");
    grade(&project, &[("whole", "judge_error", &[("main.c", WHOLE)])]);
    let project = Project::with("[[case]]\ncommand = 'sh lab.sh | grep 4'");
    grade(&project, &[("misnamed", "wrong_answer", &[("other.sh", "#!/bin/sh\necho 4\n")])]);
}

#[test]
fn a_script_that_starts_the_entry_gets_the_problems_main() {
    let project =
        Project::with("files = ['main.c', 't.sh']\n[[case]]\ncommand = 'sh t.sh {entry}'");
    project.file("p/main.c", MAIN.1).file("p/t.sh", "CC=cc; $CC -o p \"$1\" list.c && ./p\n");
    grade(&project, &[("right", "accepted", &[LIST])]);
}

#[test]
#[ignore = "needs python3"]
fn a_run_shows_whether_a_script_starts_the_problems_main_or_reads_the_students_part() {
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", "def f(): return 1\n")]),
        ("wrong", "wrong_answer", &[("lab.py", "def f(): return eval('2')\n")]),
    ];
    for script in [
        "import sys\nassert not any(word in open(sys.argv[1]).read() for word in ['eval(', 'exec('])\n",
        "import subprocess, sys\nassert subprocess.check_output([sys.executable, sys.argv[1]]) == b'1\\n'\n",
    ] {
        let project = Project::with(
            "files = ['main.py', 't.py']\n[[case]]\ncommand = 'python3 t.py {entry}'",
        );
        project.file("p/main.py", "from lab import f\nprint(f())\n").file("p/t.py", script);
        grade(&project, class);
    }
}

#[test]
fn a_ban_reads_what_was_written_beside_a_run_and_in_a_sourced_script() {
    let class: &[Student] = &[
        ("right", "accepted", &[("main.c", WHOLE)]),
        ("banned", "wrong_answer", &[("main.c", "void main(void) {}\n")]),
    ];
    for rule in ["! grep \"void main\" {entry} && {run}", "f={entry}; ! grep \"void main\" $f"] {
        grade(
            &Project::with(&format!("[[case]]\nexpected = ''\n[[case]]\ncommand = '{rule}'")),
            class,
        );
    }
    let project = Project::with(
        "reference = 'lab.sh'\ncase = [{ command = '. ./lab.sh; f && g' }, { command = '! grep exit lab.sh' }]",
    );
    project.file("p/lab.sh", "#!/bin/sh\nf() { true; }\ng() { true; }\n");
    let run =
        grade(&project, &[("half", "wrong_answer", &[("lab.sh", "#!/bin/sh\nf() { true; }\n")])]);
    assert_eq!(run.row("half")["score"], 1);
}

#[test]
fn a_rule_finds_a_file_in_other_capitals_and_a_header_in_its_folder() {
    let project =
        Project::with("[[case]]\ncommand = 'test -s report.pdf && grep -q ^clean: Makefile'");
    let makefile = ("makefile", "p: main.c\n\tcc -o p main.c\nclean:\n\trm p\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("main.c", WHOLE), makefile, ("Report.pdf", "x")]),
        ("without", "wrong_answer", &[("main.c", WHOLE), makefile]),
    ];
    grade(&project, class);

    let project = Project::with(
        "case = [{ command = '! grep goto List.h' }, { command = 'cc -Wall -Werror -c {entry}' }]",
    );
    let main = ("src/main.c", "#include \"list.h\"\nint main(void) { return 0; }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[main, ("include/list.h", HEADER.1)]),
        ("banned", "wrong_answer", &[main, ("include/list.h", JUMPS.1)]),
    ];
    grade(&project, class);
}

#[test]
fn a_ban_is_not_scored_by_a_header_a_readme_a_package_or_the_judges_own_build() {
    let includes = ("list.c", "#include \"list.h\"\nint f(void) { return 1; }\n");
    let header = ("list.h", "static void g(void) { goto x; x: ; }\nint f(void);\n");
    let class: &[Student] = &[
        ("right", "accepted", &[includes, HEADER]),
        ("header", "judge_error", &[includes, header]),
    ];
    grade(&with_driver(&format!("{UNIT}{BAN}")), class);

    let main = ("main.c", WHOLE);
    let class: &[Student] = &[
        ("readme", "judge_error", &[main, ("README.md", "It has no goto.")]),
        ("package", "accepted", &[main, ("node_modules/a/index.js", "// goto")]),
        ("banned", "wrong_answer", &[main, JUMPS, ("README.md", "It has a goto.")]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! grep -rw goto .'"), class);
    grade(
        &Project::with("[[case]]\ncommand = '! ls *.o'"),
        &[("built", "judge_error", &[main, ("main.o", "")])],
    );
}

#[test]
#[ignore = "needs javac"]
fn a_rule_finds_the_tests_that_the_build_leaves_out() {
    let main = ("src/main/java/Main.java", "class Main { public static void main(String[] a) {} }");
    let test = (
        "src/test/java/MainTest.java",
        "import org.junit.Test;\nclass MainTest { @Test void a() {} }",
    );
    for rule in ["grep -rq @Test .", "grep -q @Test MainTest.java", "grep -q @Test *Test.java"] {
        let class: &[Student] =
            &[("tested", "accepted", &[main, test]), ("untested", "wrong_answer", &[main])];
        grade(&Project::with(&format!("[[case]]\ncommand = '{rule}'")), class);
    }
}

#[test]
fn a_rule_reads_text_as_an_editor_shows_it_and_calls_as_they_were_written() {
    let class: &[Student] = &[
        ("notepad", "accepted", &[("answers.txt", "\u{feff}42\r\n")]),
        ("wrong", "wrong_answer", &[("answers.txt", "421\r\n")]),
    ];
    grade(&Project::with("[[case]]\ncommand = 'grep -qx 42 answers.txt'"), class);

    let counts = "int main(int c, char **v) { int n = 0; while (v[0][n]) n++; return !n; }\n";
    let calls = "#include <string.h>\nint main(void) { char s[] = \"a\"; return !strlen(s); }\n";
    let project =
        Project::with("case = [{ expected = '' }, { command = '! nm -u a.out | grep -w strlen' }]");
    grade(
        &project,
        &[("right", "accepted", &[("a.c", counts)]), ("banned", "wrong_answer", &[("a.c", calls)])],
    );
}

#[test]
fn the_problems_own_source_satisfies_no_rule() {
    let project = Project::with("files = ['main.c']\n[[case]]\ncommand = 'grep -q // *.c'");
    project.file("p/main.c", format!("// A driver.\n{}", MAIN.1));
    let commented = ("list.c", &*format!("// One.\n{}", LIST.1));
    grade(&project, &[("right", "accepted", &[commented]), ("bare", "judge_error", &[LIST])]);
}

#[test]
fn a_rule_that_counts_sees_each_file_once() {
    let project = Project::with(
        "case = [{ command = 'cc -c list.c' }, { command = 'test $(grep -r // --include=*.c . | wc -l) -eq 1' }]",
    );
    let commented = &*format!("// One.\n{}", LIST.1);
    let class: &[Student] = &[
        ("capitals", "accepted", &[("List.c", commented), HEADER, ("b.c", WHOLE)]),
        ("below", "accepted", &[("src/list.c", commented), ("b.c", WHOLE)]),
    ];
    grade(&project, class);
}

#[test]
fn a_rule_on_line_ends_or_a_checksum_gets_the_bytes_that_were_saved() {
    let windows = ("main.c", "int main(void) { return 0; }\r\n");
    let class: &[Student] =
        &[("unix", "accepted", &[("main.c", WHOLE)]), ("windows", "wrong_answer", &[windows])];
    grade(&Project::with(r#"case = [{ command = "! grep -P '\\r' {entry}" }]"#), class);

    let project =
        Project::with("[[case]]\nfiles = ['first.txt']\ncommand = 'cmp main.c first.txt'");
    project.file("p/first.txt", windows.1);
    let changed = ("main.c", "int main(void) { return 1; }\r\n");
    grade(&project, &[("same", "accepted", &[windows]), ("changed", "wrong_answer", &[changed])]);
}

#[test]
#[ignore = "needs python3"]
fn a_rule_can_read_python_that_names_its_encoding() {
    let project = Project::with(
        r#"case = [{ command = """python3 -c "open('lab.py').read()" && {run}""", expected = "é" }]"#,
    );
    project.student("a/lab.py", b"# coding: latin-1\nprint('\xe9')\n").grade().exits(0);
}

#[test]
#[ignore = "needs python3"]
fn the_problems_helper_beside_a_script_is_not_the_students_work() {
    let project =
        Project::with("files = ['util.py']\n[[case]]\ncommand = 'grep -r --include=*.py def .'");
    project.file("p/util.py", "def f(): pass\n");
    let files = [("code/lab.py", "import util\n"), ("data/n.txt", "1")];
    grade(&project, &[("none", "judge_error", &files)]);
}

#[test]
fn a_ban_counts_what_it_finds_though_one_of_its_folders_is_missing() {
    let jumps = ("src/main.c", "int main(void) { goto x; x: return 0; }\n");
    let class: &[Student] =
        &[("right", "accepted", &[("src/main.c", WHOLE)]), ("banned", "wrong_answer", &[jumps])];
    for rule in ["! grep -rw goto src include", "if grep -rw goto src include; then exit 1; fi"] {
        grade(&Project::with(&format!("[[case]]\ncommand = '{rule}'")), class);
    }
}

#[test]
fn the_problems_diff_reads_a_students_own_answers_as_windows_does() {
    let project = Project::with("[[case]]\ncommand = '{run} | diff - tests/1.out'");
    let main = ("main.sh", "#!/bin/sh\necho 3\n");
    let class: &[Student] = &[
        ("windows", "accepted", &[main, ("tests/1.out", "3\r\n")]),
        ("wrong", "wrong_answer", &[main, ("tests/1.out", "4\r\n")]),
    ];
    grade(&project, class);
}
