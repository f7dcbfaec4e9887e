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
