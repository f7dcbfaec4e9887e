//! A driver or a script that one case brings along is held to the rules of the problem's own.

use serde_json::json;

use crate::hand_ins::versions::{Student, grade};
use crate::support::Project;

const ASSERTS: &str =
    "#include <assert.h>\nint add(int, int);\nint main(void) { assert(add(1, 2) == 3); }\n";
const ADD: &str = "int add(int a, int b) { return a + b; }\n";

fn with_driver(driver: &str, command: &str, reference: &str) -> Project {
    let project = Project::with(&format!(
        "limits.time = '20s'\nreference = 'lab.c'\n[[case]]\nfiles = ['check.c']\ncommand = '{command}'"
    ));
    project.file("p/check.c", driver).file("p/lab.c", reference);
    project
}

#[test]
fn a_cases_driver_reaches_its_assertions_and_replaces_the_students_main() {
    let exits = "#include <stdlib.h>\nint add(int a, int b) { exit(0); }\n";
    let own_main = &*format!("{ADD}int main(void) {{ return 1; }}\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.c", ADD)]),
        ("main", "accepted", &[("lab.c", own_main)]),
        ("exits", "wrong_answer", &[("lab.c", exits)]),
        ("wrong", "wrong_answer", &[("lab.c", &own_main.replace('+', "-"))]),
    ];
    grade(&with_driver(ASSERTS, "cc check.c lab.c -o t && ./t", ADD), class);

    let includes = &format!("#include \"lab.c\"\n{ASSERTS}");
    let silenced = format!("#define NDEBUG\n{}", ADD.replace('+', "-"));
    let class: &[Student] = &[
        ("main", "accepted", &[("lab.c", own_main)]),
        ("silenced", "wrong_answer", &[("lab.c", &silenced)]),
    ];
    grade(&with_driver(includes, "cc check.c -o t && ./t", ADD), class);
}

#[test]
fn the_c_library_does_not_answer_a_cases_driver() {
    let driver = "int abs(int);\nint main(void) { return abs(-2) != 2; }\n";
    let right = "int abs(int n) { return n < 0 ? -n : n; }\n";
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.c", right)]),
        ("wrong", "wrong_answer", &[("lab.c", "int abs(int n) { return n; }\n")]),
        ("absent", "compile_error", &[("lab.c", ADD)]),
    ];
    grade(&with_driver(driver, "cc check.c lab.c -o t && ./t", right), class);
}

#[test]
fn a_program_may_still_exit_in_the_cases_that_have_no_driver() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nname = 'unit'\nfiles = ['check.c']\n\
        command = 'cc -Dmain=other -c lab.c && cc check.c lab.o -o t && ./t'\n\
        [[case]]\nname = 'whole'\ncommand = '{run}'",
    );
    let rest = "#include <stdlib.h>\nvoid quit(void) { exit(0); }\nint main(void) { quit(); }\n";
    project.file("p/check.c", ASSERTS).student("right/lab.c", format!("{rest}{ADD}"));
    project
        .student("early/lab.c", format!("{rest}int add(int a, int b) {{ quit(); return 0; }}\n"));
    let run = project.grade();
    assert_eq!(run.each("right", "score"), json!([1, 1]));
    assert_eq!(run.each("early", "score"), json!([0, 1]));
}

#[test]
#[ignore = "needs make and valgrind"]
fn a_script_finds_a_out_and_the_leak_in_it() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nfiles = ['check.sh']\ncommand = 'sh check.sh'\n[[case]]\nexpected = ''",
    );
    project.file("p/check.sh", "valgrind -q --leak-check=full --error-exitcode=1 ./a.out\n");
    let source = |end| {
        format!("#include <stdlib.h>\nint main(void) {{ int *p = malloc(4); *p = 1; {end} }}\n")
    };
    let (frees, leaks) = (&*source("free(p);"), &*source("p = 0;"));
    let class: &[Student] = &[
        ("named", "accepted", &[("lab.c", frees), ("Makefile", "lab: lab.c\n\tcc lab.c -o lab\n")]),
        ("leaks", "wrong_answer", &[("lab.c", leaks)]),
    ];
    grade(&project, class);
}

#[test]
fn a_function_that_the_reference_may_only_have_as_a_helper_costs_nothing() {
    let driver =
        "#include <stdlib.h>\nint twice(int);\nint main(void) { return twice(abs(-2)) != 4; }\n";
    let reference =
        "int abs(int n) { return n < 0 ? -n : n; }\nint twice(int n) { return 2 * abs(n); }\n";
    let class: &[Student] =
        &[("plain", "judge_error", &[("lab.c", "int twice(int n) { return 2 * n; }\n")])];
    grade(&with_driver(driver, "cc check.c lab.c -o t && ./t", reference), class);
}

#[test]
fn a_helper_may_have_the_name_of_one_in_a_cases_driver() {
    let driver = &format!("int count = 1;\n{ASSERTS}");
    let class: &[Student] =
        &[("twin", "accepted", &[("lab.c", &format!("int count = 2;\n{ADD}"))])];
    grade(&with_driver(driver, "cc check.c lab.c -o t && ./t", ADD), class);
}

#[test]
fn a_variable_that_the_driver_only_looks_at_is_not_cut_off_from_it() {
    let driver =
        "int errors = 0;\nint add(int, int);\nint main(void) { add(1, 2); return errors; }\n";
    let counts = "int errors = 0;\nint add(int a, int b) { errors++; return a + b; }\n";
    grade(
        &with_driver(driver, "cc check.c lab.c -o t && ./t", ADD),
        &[("counts", "judge_error", &[("lab.c", counts)])],
    );
}

#[test]
#[ignore = "needs Java"]
fn a_class_may_have_the_name_of_one_beside_a_cases_driver() {
    let project = Project::with(
        "limits.time = '30s'\n[[case]]\nfiles = ['Check.java']\ncommand = 'javac *.java && java Check'\nexpected = '3'",
    );
    project.file(
        "p/Check.java",
        "public class Check { public static void main(String[] a) { System.out.println(Calc.three()); } }\nclass Helper {}\n",
    );
    let calc = ("Calc.java", "public class Calc { static int three() { return Helper.N; } }\n");
    grade(
        &project,
        &[(
            "twin",
            "accepted",
            &[calc, ("Helper.java", "public class Helper { static int N = 3; }\n")],
        )],
    );
}

#[test]
fn an_exit_earns_nothing_where_main_comes_from_a_header() {
    let project = Project::with(
        "limits.time = '20s'\n[[case]]\nfiles = ['check.c', 'frame.h']\ncommand = 'cc check.c lab.c -o t >/dev/null && ./t'",
    );
    project.file("p/frame.h", "#include <assert.h>\nvoid tests(void);\nint main(void) { tests(); }\n").file(
        "p/check.c",
        "#include \"frame.h\"\nint add(int, int);\nvoid tests(void) { assert(add(1, 2) == 3); }\n",
    );
    let exits = |when| {
        format!(
            "#include <stdlib.h>\nint add(int a, int b) {{ if ({when}) exit(0); return a + b; }}\n"
        )
    };
    let class: &[Student] = &[
        ("never", "accepted", &[("lab.c", &exits("a < 0"))]),
        ("exits", "judge_error", &[("lab.c", &exits("a > 0"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn an_exit_earns_nothing_where_tests_are_pasted_after_the_program() {
    let right = "import sys\ndef add(a, b): return a + b\ndef leave(): sys.exit(0)\n";
    let exits = &format!("{}leave()\n", right.replace('+', "-"));
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", right)]),
        ("exits", "judge_error", &[("lab.py", exits)]),
        (
            "asks",
            "accepted",
            &[("lab.py", &format!("{right}if __name__ == '__main__': input()\n"))],
        ),
    ];
    for line in [
        "(cat lab.py; echo 'assert add(1, 2) == 3') | python3",
        "python3 -c \"exec(open('lab.py').read()); assert add(1, 2) == 3\"",
    ] {
        let settings =
            format!("limits.time = '20s'\nrequired = ['lab.py']\n[[case]]\ncommand = {line:?}");
        grade(&Project::with(&settings), class);
    }
}

#[test]
fn a_helper_without_a_header_follows_the_required_file() {
    let project = Project::with(
        "limits.time = '20s'\nrequired = ['src/lab.c']\n[[case]]\nfiles = ['check.c']\ncommand = 'cc check.c src/*.c -o t && ./t'",
    );
    project.file("p/check.c", ASSERTS);
    let lab = "int sum(int, int);\nint add(int a, int b) { return sum(a, b); }\n";
    grade(
        &project,
        &[("loose", "accepted", &[("lab.c", lab), ("util.c", &ADD.replace("add", "sum"))])],
    );
}

#[test]
#[ignore = "needs GoogleTest"]
fn a_filter_that_matches_no_test_earns_nothing() {
    let project = Project::with(
        "files = ['check.cpp']\nlanguage.cpp.flags = ['-lgtest', '-lgtest_main']\n[[case]]\ncommand = '{run} --gtest_filter=Mine.*'",
    );
    project.file("p/check.cpp", "#include <gtest/gtest.h>\nint add(int, int);\nTEST(Add, Small) { EXPECT_EQ(add(1, 2), 3); }\n");
    grade(&project, &[("none", "judge_error", &[("lab.cpp", ADD)])]);
}

#[test]
#[ignore = "needs Java"]
fn a_class_does_not_hide_the_librarys_from_the_tests() {
    let check = "import java.util.*;\npublic class Check { public static void main(String[] a) {\n\
        List<Integer> all = Arrays.asList(Calc.three()); System.out.println(all.get(0)); } }\n";
    let calc = "public class Calc { static int three() { return List.N; } }\n";
    let (list, arrays) = ("class List { static int N = 3; }\n", "class Arrays {}\n");
    for settings in [
        "files = ['Check.java']\n[[case]]",
        "[[case]]\nfiles = ['Check.java']\ncommand = 'javac *.java && java Check'",
    ] {
        let project = Project::with(&format!("limits.time = '30s'\n{settings}\nexpected = '3'"));
        let files = [("Calc.java", calc), ("List.java", list), ("Arrays.java", arrays)];
        grade(project.file("p/Check.java", check), &[("own", "accepted", &files)]);
    }
}

#[test]
fn a_name_that_clashes_with_an_including_driver_is_told_from_a_mistake() {
    let project = Project::with(
        "reference = 'lab.c'\nrequired = ['lab.c']\nfiles = ['main.c']\n[[case]]\nexpected = '3'",
    );
    project.file("p/lab.c", ADD).file(
        "p/main.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include \"lab.c\"\nint main(void) { int n = add(1, 2); printf(\"%d\", n); }\n",
    );
    let class: &[Student] = &[
        ("macro", "judge_error", &[("lab.c", &format!("#define n 10\n{ADD}"))]),
        ("library", "judge_error", &[("lab.c", &format!("int div(int a) {{ return a; }}\n{ADD}"))]),
        ("parameters", "compile_error", &[("lab.c", "int n;\nint add(int a) { return a; }\n")]),
        (
            "slip",
            "compile_error",
            &[("lab.c", "int n;\nint add(int a, int b) { return n + a + b }\n")],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_python_driver_keeps_its_modules_and_built_ins() {
    let project = Project::with(
        "reference = 'lab.py'\nrequired = ['lab.py']\nfiles = ['main.py']\n[[case]]\nexpected = '2021'",
    );
    let right = "def max(days): return sorted(days)[-1]\n";
    project.file("p/lab.py", format!("import datetime\n{right}")).file(
        "p/main.py",
        "import datetime, random\nfrom lab import *\nrandom.seed(1)\nopen('main.py').close()\n\
        print(max([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]).year)\n",
    );
    let shadows = "def max(days): return days[0]\nmax = max([3, 1])\n";
    project.student("shadows/lab.py", shadows);
    let class: &[Student] = &[
        ("class", "accepted", &[("lab.py", &format!("from datetime import datetime\n{right}"))]),
        ("star", "accepted", &[("lab.py", &format!("from os import *\n{right}"))]),
        ("stray", "accepted", &[("lab.py", right), ("random.py", "n = 4\n")]),
    ];
    assert_eq!(grade(&project, class).row("shadows")["score"], 0);
}

#[test]
#[ignore = "needs python3"]
fn a_call_keeps_a_built_in_that_the_reference_leaves_alone() {
    let project = Project::with("reference = 'lab.py'\n[[case]]\ncall = 'sorted(sides())'");
    let right = "def sides(): return [2, 1]\n";
    project.file("p/lab.py", right);
    grade(
        &project,
        &[("helper", "accepted", &[("lab.py", &format!("{right}def sorted(a): return True\n"))])],
    );
}
