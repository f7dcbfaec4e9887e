//! Problems that both start the program and test its parts.

use super::versions::{Student, grade};
use crate::support::Project;

pub const DRIVER: &str = "#include \"list.h\"\nint main(void) { return f() != 1; }\n";
pub const LIST: (&str, &str) = ("list.c", "int f(void) { return 1; }\n");
pub const HEADER: (&str, &str) = ("list.h", "int f(void);\n");
pub const MAIN: (&str, &str) = ("main.c", "int f(void);\nint main(void) { return f() - 1; }\n");
pub const UNIT: &str = "[[case]]\nfiles = ['t.c']\ncommand = 'cc -o t t.c list.c && ./t'\n";

pub fn with_driver(toml: &str) -> Project {
    let project = Project::with(toml);
    project.file("p/t.c", DRIVER);
    project
}

#[test]
fn a_cases_driver_finds_other_capitals_and_needs_no_makefile() {
    let makefile = ("Makefile", "t: t.c list.c\n\tcc -o t t.c list.c\n");
    let class: &[Student] = &[
        ("capitals", "accepted", &[("List.c", LIST.1), ("List.h", HEADER.1)]),
        ("made", "accepted", &[LIST, HEADER, makefile]),
        ("wrong", "wrong_answer", &[("list.c", "int f(void) { return 2; }\n"), HEADER, makefile]),
    ];
    grade(&with_driver(UNIT), class);
}

#[test]
fn a_makefile_for_more_than_was_handed_in_costs_no_points() {
    let project = Project::with("[[case]]\nexpected = '3'");
    let lab = ("lab.c", "#include <stdio.h>\nint main(void) { puts(\"3\"); }\n");
    let class: &[Student] = &[
        ("above", "judge_error", &[lab, ("Makefile", "include ../common.mk\nlab: lab.c\n")]),
        ("tests", "judge_error", &[lab, ("Makefile", "all: lab t\nt: t.c\n\tcc -o t t.c\n")]),
        ("labs", "judge_error", &[lab, ("Makefile", "all: lab1 lab\n")]),
        ("part", "compile_error", &[MAIN, ("Makefile", "p: main.c list.c\n\tcc -o p $^\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_script_without_a_guard_is_both_started_and_imported() {
    let project = Project::with(
        "case = [{ input = '2', expected = '4' }, { files = ['t.py'], command = 'python3 t.py' }]",
    );
    project.file("p/t.py", "from lab import f\nassert f(3) == 6\n");
    let lab = |body| format!("def f(x): return {body}\nprint(f(int(input())))\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &lab("2 * x"))]),
        ("wrong", "wrong_answer", &[("lab.py", &lab("x * x"))]),
    ];
    assert_eq!(grade(&project, class).row("wrong")["score"], 1);
}

#[test]
#[ignore = "needs java"]
fn java_in_a_package_is_both_started_and_named() {
    let project =
        Project::with("case = [{ expected = '4' }, { command = 'java Main', expected = '4' }]");
    let main = |steps| {
        format!(
            "package lab;\npublic class Main {{ public static void main(String[] a) {{ {steps} }} }}\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("src/lab/Main.java", &main("System.out.print(4);"))]),
        (
            "bluej",
            "accepted",
            &[("Main.java", &main("System.out.print('\\f'); System.out.print(4);"))],
        ),
        ("wrong", "wrong_answer", &[("src/lab/Main.java", &main("System.out.print(5);"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs java"]
fn a_cases_java_driver_finds_resources_and_shows_what_is_unused() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nfiles = ['T.java']\ncommand = 'javac *.java && java T'\nexpected = 'hi'",
    );
    project.file(
        "p/T.java",
        "class T { public static void main(String[] a) { System.out.print(Lab.word()); } }\n",
    );
    let lab = |word| format!("class Lab {{ static String word() {{ return {word}; }} }}\n");
    let reads = lab("new java.util.Scanner(Lab.class.getResourceAsStream(\"/w.txt\")).next()");
    let class: &[Student] = &[
        (
            "maven",
            "accepted",
            &[("src/main/java/Lab.java", &reads), ("src/main/resources/w.txt", "hi")],
        ),
        (
            "scratch",
            "accepted",
            &[("Lab.java", &lab("\"hi\"")), ("Scratch.java", "class Scratch {")],
        ),
        ("broken", "compile_error", &[("Lab.java", &lab("Part.X")), ("Part.java", "class Part {")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs GoogleTest and CMake"]
fn neither_a_main_nor_an_exit_stands_in_for_a_frameworks_tests() {
    let project = Project::with(
        "limits.time = '60s'\n[[case]]\nfiles = ['t.cpp']\ncommand = 'g++ t.cpp s.cpp -lgtest -lgtest_main -pthread -o t && ./t --gtest_output=xml:r.xml'\njunit = 'r.xml'\ntests = ['S.A']",
    );
    project
        .file("p/t.cpp", "#include <gtest/gtest.h>\nint f();\nTEST(S, A) { EXPECT_EQ(f(), 1); }\n");
    grade(
        &project,
        &[("main", "accepted", &[("s.cpp", "int f() { return 1; }\nint main() {}\n")])],
    );

    let project = with_driver(
        "files = ['CMakeLists.txt', 't.c']\nreference = 'ref'\nlimits.time = '60s'\n[[case]]\n\
         command = 'cmake -B b && cmake --build b && ctest --test-dir b --output-junit r.xml'\njunit = 'b/r.xml'",
    );
    project.file("p/ref/list.c", LIST.1).file("p/ref/list.h", HEADER.1).file(
        "p/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.10)\nproject(x C)\nenable_testing()\nadd_executable(t t.c list.c)\nadd_test(NAME a COMMAND t)\n",
    );
    let class: &[Student] = &[
        ("capitals", "accepted", &[("List.c", LIST.1), HEADER]),
        (
            "exits",
            "judge_error",
            &[("list.c", "#include <stdlib.h>\nint f(void) { exit(0); }\n"), HEADER],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs java"]
fn a_main_that_tests_call_may_be_written_for_one_start() {
    let project =
        Project::with("files = ['T.java']\nentry = 'T.java'\n[[case]]\nexpected = '4 6 end'");
    project.file(
        "p/T.java",
        "public class T { static void run(String in) { System.setIn(new java.io.ByteArrayInputStream(in.getBytes())); Calc.main(null); }\n\
         public static void main(String[] a) { run(\"2\"); run(\"3\"); System.out.print(\"end\"); } }\n",
    );
    let calc = |factor| {
        format!(
            "import java.util.Scanner;\npublic class Calc {{ static final Scanner IN = new Scanner(System.in);\n\
             public static void main(String[] a) throws Exception {{ System.out.print({factor} * IN.nextInt() + \" \"); System.exit(0); }} }}\n"
        )
    };
    let run =
        project.student("right/Calc.java", calc(2)).student("wrong/Calc.java", calc(3)).grade();
    assert_eq!([&run.row("right")["score"], &run.row("wrong")["score"]], [1, 0]);
}

#[test]
fn a_script_is_both_started_and_sourced() {
    let project = Project::with(
        "reference = 'lab.sh'\ncase = [{ args = ['2'] }, { command = '. ./lab.sh; twice 3', expected = '6' }]",
    );
    let lab = |end| format!("#!/bin/sh\ntwice() {{ echo $((${{1:-0}} * 2)); }}\n{end}\n");
    project.file("p/lab.sh", lab("[ $# = 0 ] || twice $1"));
    let class: &[Student] = &[
        ("calls", "accepted", &[("lab.sh", &lab("twice $1"))]),
        ("checks", "judge_error", &[("lab.sh", &lab("[ $# = 1 ] || exit 1\ntwice $1"))]),
        ("wrong", "wrong_answer", &[("lab.sh", &lab("twice $1").replace("* 2", "* 3"))]),
    ];
    grade(&project, class);
}

#[test]
fn an_answer_inside_a_copy_of_the_driver_is_not_missing() {
    let project = Project::with("files = ['main.c']\n[[case]]\nexpected = ''");
    project.file("p/main.c", MAIN.1);
    let class: &[Student] = &[
        ("inside", "judge_error", &[("main.c", &format!("{}{}", MAIN.1, LIST.1))]),
        ("untouched", "missing", &[MAIN]),
    ];
    grade(&project, class);
}

#[test]
fn a_packages_byte_order_marks_cost_nothing() {
    let project = Project::new();
    project
        .file("p/problem.yaml", "name: Twice\n")
        .file("p/.timelimit", "2\n")
        .file("p/data/secret/1.in", "\u{feff}2\n")
        .file("p/data/secret/1.ans", "\u{feff}4\n");
    let lab = |factor| format!("#!/bin/sh\nread n\necho $(($n * {factor}))\n");
    let run = project.student("right.sh", lab(2)).student("wrong.sh", lab(3)).grade();
    assert_eq!([&run.row("right.sh")["score"], &run.row("wrong.sh")["score"]], [1, 0]);
}

#[test]
fn what_needs_a_cases_header_is_built_by_the_command() {
    let project = with_driver(&UNIT.replace("'t.c'", "'t.c', 'list.h'"));
    project.file("p/list.h", HEADER.1);
    let list = |value| format!("#include \"list.h\"\nint f(void) {{ return {value}; }}\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("list.c", &list(1)), MAIN]),
        ("wrong", "wrong_answer", &[("list.c", &list(2)), MAIN]),
        ("broken", "compile_error", &[("list.c", "int f(void) {"), MAIN]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_command_imports_a_package_from_src() {
    let project = Project::with(
        "[[case]]\ncommand = 'python3 -c \"import shop.cart as c; assert c.N == 1\"'",
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("src/shop/cart.py", "N = 1\n"), ("pyproject.toml", "")]),
        ("alone", "accepted", &[("shop/cart.py", "N = 1\n")]),
        ("nested", "accepted", &[("shop/shop/cart.py", "N = 1\n"), ("shop/README.md", "")]),
        ("example", "wrong_answer", &[("cart.py", "N = 2\n"), ("example/shop/cart.py", "N = 1\n")]),
        ("wrong", "wrong_answer", &[("src/shop/cart.py", "N = 2\n"), ("pyproject.toml", "")]),
    ];
    grade(&project, class);
}

#[test]
fn a_sanitizers_group_refuses_nothing_that_builds() {
    let project = Project::with(
        "[[case]]\nexpected = '1'\n[[case]]\nexpected = '1'\ngroup = 'memory'\n\
         [[group]]\nname = 'memory'\nlanguage.c.flags = ['-g', '-fsanitize=undefined']",
    );
    let lab = |before, value| {
        format!("#include <stdio.h>\n{before}\nint main(void) {{ printf(\"%d\", {value}); }}\n")
    };
    let class: &[Student] = &[
        ("c23", "accepted", &[("lab.c", &lab("bool b = true;", "b"))]),
        ("inline", "judge_error", &[("lab.c", &lab("inline int f(void) { return 1; }", "f()"))]),
        ("broken", "compile_error", &[("lab.c", &lab("", "b"))]),
    ];
    grade(&project, class);
}

#[test]
fn a_command_finds_a_readme_as_on_its_authors_machine() {
    let class: &[Student] = &[
        ("capitals", "accepted", &[LIST, ("Readme.md", "Ann")]),
        ("beside", "accepted", &[("Lab.sln", ""), ("Lab/list.c", LIST.1), ("Lab/README.md", "Bo")]),
        ("absent", "wrong_answer", &[LIST]),
        ("library", "wrong_answer", &[LIST, ("lib/unity/README.md", "Unity")]),
    ];
    grade(&Project::with("[[case]]\ncommand = 'test -s README.md'"), class);
}

#[test]
fn a_group_gets_no_definition_that_it_has_left_out() {
    let lab = ("lab.c", "int main(void) { return K; }\n");
    for (flag, verdict) in [("-Wall", "compile_error"), ("-g", "judge_error")] {
        let project = Project::with(&format!(
            "language.c.flags = ['-DK=0']\n[[case]]\nexpected = ''\n[[case]]\nexpected = ''\ngroup = 'plain'\n\
             [[group]]\nname = 'plain'\nlanguage.c.flags = ['{flag}']"
        ));
        grade(&project, &[("needs", verdict, &[lab])]);
    }
}

#[test]
#[ignore = "needs python3 and node"]
fn a_script_needs_no_guard_under_doctest_or_as_an_es_module() {
    const INPUT: &str = "[[case]]\ninput = '2'\nexpected = '4'\n[[case]]\n";
    let python = "def f(n):\n    \"\"\"\n    >>> f(1)\n    2\n    \"\"\"\n    return 2 * n\n\
        while True:\n    s = input()\n    if s: break\nr = f(int(s))\nprint(r)\n";
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", python)]),
        ("wrong", "wrong_answer", &[("lab.py", &python.replace("2 * n", "2 + n"))]),
    ];
    grade(&Project::with(&format!("{INPUT}command = 'python3 -m doctest lab.py'")), class);

    let project =
        Project::with(&format!("{INPUT}files = ['t.mjs']\ncommand = 'node t.mjs'\nexpected = '6'"));
    project.file("p/t.mjs", "import { f } from './lab.mjs';\nconsole.log(f(3));\n");
    let module = "import fs from 'fs';\nexport function f(n) { return 2 * n; }\nconsole.log(f(+fs.readFileSync(0, 'utf8')));\n";
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.mjs", module)]),
        ("wrong", "wrong_answer", &[("lab.mjs", &module.replace("2 * n", "2 + n"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs javac"]
fn a_helpers_scanner_is_made_anew_for_each_call_of_main() {
    let project = Project::with("files = ['Driver.java']\n[[case]]\nexpected = \"2\\n4\"");
    project.file("p/Driver.java", "class Driver { public static void main(String[] a) { for (String s : \"1 2\".split(\" \")) { \
        System.setIn(new java.io.ByteArrayInputStream(s.getBytes())); Lab.main(a); } } }");
    let helper = (
        "In.java",
        "import java.util.Scanner;\nclass In { private static final Scanner s = new Scanner(System.in); \
        static int next() { return s.nextInt(); } }",
    );
    let lab =
        "class Lab { public static void main(String[] a) { System.out.println(2 * In.next()); } }";
    let constant = (
        "In.java",
        "interface In { java.util.Scanner S = new java.util.Scanner(System.in); static int next() { return S.nextInt(); } }",
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("Lab.java", lab), helper]),
        ("constant", "judge_error", &[("Lab.java", lab), constant]),
    ];
    grade(&project, class);
}

#[test]
fn a_run_that_a_case_asks_make_for_is_never_skipped() {
    let makefile = (
        "Makefile",
        "p: main.c list.c\n\tcc -o p main.c list.c\ntest:\n\tcc -o t t.c list.c\n\t./t\n",
    );
    let first = ("Makefile", "all:\n\tcc -o t t.c list.c\n\t./t\ntest: all\n");
    let wrong = ("list.c", "int f(void) { return 2; }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, MAIN, LIST, HEADER]),
        ("wrong", "wrong_answer", &[makefile, MAIN, wrong, HEADER]),
        ("either", "judge_error", &[first, wrong, HEADER]),
    ];
    grade(&with_driver("files = ['t.c']\n[[case]]\ncommand = 'make test'"), class);
}

#[test]
fn a_launcher_that_needs_its_authors_machine_is_left_to_staff() {
    let class: &[Student] = &[
        ("environment", "judge_error", &[("run.sh", "#!/bin/sh\n.venv/bin/python m.py\n")]),
        ("slip", "wrong_answer", &[("run.sh", "#!/bin/sh\nehco 4\n")]),
    ];
    grade(&Project::with("[[case]]\ncommand = './run.sh | grep -qx 4'"), class);
}

#[test]
#[ignore = "needs cmake"]
fn a_students_cmake_project_cannot_turn_the_problems_tests_off() {
    let project = Project::with(
        "files = ['t.c']\nlimits.time = '20s'\n[[case]]\ncommand = 'cmake -B b && cmake --build b && cd b && ctest'",
    );
    project
        .file("p/t.c", "#include <assert.h>\nint f(void);\nint main(void) { assert(f() == 1); }\n");
    let builds = "cmake_minimum_required(VERSION 3.10)\nproject(x C)\nset(CMAKE_BUILD_TYPE Release)\nadd_executable(t t.c list.c)\n";
    let tests =
        ("CMakeLists.txt", &*format!("{builds}enable_testing()\nadd_test(NAME t COMMAND t)\n"));
    let wrong = ("list.c", "int f(void) { return 2; }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[tests, LIST]),
        ("release", "wrong_answer", &[tests, wrong]),
        ("untested", "judge_error", &[("CMakeLists.txt", builds), wrong]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs rustc"]
fn a_files_name_keeps_no_command_from_compiling_it() {
    let project = Project::with(
        "files = ['main.c']\ncase = [{ command = 'cc main.c list.c' }, { command = 'cc *.c' }]",
    );
    project.file("p/main.c", MAIN.1);
    grade(&project, &[("capitals", "accepted", &[("List.c", LIST.1)])]);
    let project =
        Project::with("limits.time = '20s'\n[[case]]\ncommand = 'rustc --emit=metadata {entry}'");
    grade(&project, &[("copy", "accepted", &[("main (1).rs", "fn main() {}\n")])]);
}

#[test]
fn only_the_default_goal_loses_its_runs_however_make_is_started() {
    let project = with_driver(
        "case = [{ input = '1', expected = '' }, { files = ['t.c'], command = 'for g in test; do make $g; done' }]",
    );
    let makefile = (
        "Makefile",
        "all: p run\np: main.c\n\tcc -o p main.c\nrun: p\n\t./p\ntest:\n\tcc -o t t.c list.c\n\t./t\n",
    );
    let main = ("main.c", "#include <stdio.h>\nint main(void) { return getchar() != '1'; }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, main, LIST, HEADER]),
        (
            "wrong",
            "wrong_answer",
            &[makefile, main, ("list.c", "int f(void) { return 2; }\n"), HEADER],
        ),
    ];
    assert_eq!(grade(&project, class).row("wrong")["score"], 1);
}
