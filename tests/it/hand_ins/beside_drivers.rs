//! Hand-ins that build with the student's own files, and meet the problem's here.

use super::versions::{Student, grade};
use crate::support::Project;

#[test]
fn a_helper_may_have_the_name_of_the_drivers_and_a_changed_header_is_left_to_staff() {
    let project =
        Project::with("required = ['a.c']\nfiles = ['main.c', 'a.h']\ncase = [{ expected = '3' }]");
    let driver = "#include <stdio.h>\n#include \"a.h\"\n\
        void show(int n) { printf(\"%d\", n); }\nint main(void) { show(three()); }";
    project.file("p/main.c", driver).file("p/a.h", "int three(void);\n");
    let helped = |value| {
        format!("int show(void) {{ return {value}; }}\nint three(void) {{ return show(); }}")
    };
    let uses_macro = ("a.c", "#include \"a.h\"\nint three(void) { return THREE; }");
    let class: &[Student] = &[
        ("helper", "accepted", &[("a.c", &helped(3))]),
        ("wrong", "wrong_answer", &[("a.c", &helped(4))]),
        ("header", "judge_error", &[uses_macro, ("a.h", "#define THREE 3\nint three(void);")]),
        ("forgot", "compile_error", &[uses_macro, ("a.h", "int three(void); // mine")]),
    ];
    grade(&project, class).says(&["The student's own a.h was used"]);

    // A function that the problem offers must not be passed by.
    project.file("p/a.h", "int three(void);\nvoid show(int);\n");
    let own = "void show(int n) {}\nint three(void) { show(1); return 3; }";
    grade(&project, &[("helper", "judge_error", &[("a.c", own)])]);
}

#[test]
#[ignore = "needs Java and JUnit"]
fn a_students_class_test_does_not_hide_junits() {
    let project = Project::with(
        "limits.time = '30s'\nrequired = ['A.java']\nfiles = ['ATest.java']\n\
         language.java.flags = ['-cp', '/usr/share/java/junit-jupiter-api.jar']\n\
         case = [{ command = 'java ATest' }]",
    );
    let tests = "import org.junit.jupiter.api.*;\npublic class ATest {\n\
        @Test static void one() { assert A.one() == 1; }\n\
        public static void main(String[] a) { one(); } }";
    project.file("p/ATest.java", tests);
    let class = |value| format!("public class A {{ static int one() {{ return {value}; }} }}\n");
    let tries =
        |name| format!("class {name} {{ public static void main(String[] a) {{ A.one(); }} }}");
    let class: &[Student] = &[
        ("apart", "accepted", &[("A.java", &class(1)), ("Test.java", &tries("Test"))]),
        ("inside", "accepted", &[("A.java", &(class(1) + &tries("Test")))]),
        (
            "used",
            "accepted",
            &[
                ("A.java", &class(1).replace("1;", "Test.ONE;")),
                ("Test.java", "public class Test { static int ONE = 1; }"),
            ],
        ),
        ("string", "accepted", &[("A.java", &class(1)), ("String.java", "class String { oops }")]),
        ("twin", "accepted", &[("A.java", &(class(1) + &tries("ATest")))]),
        ("wrong", "wrong_answer", &[("A.java", &class(2)), ("Test.java", &tries("Test"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn the_problems_makefile_wins_and_a_required_one_is_not_mended() {
    let project = Project::with("files = ['Makefile', 'main.c']\ncase = [{ exit_code = 0 }]");
    project.file("p/Makefile", "lab: main.c a.c\n\tcc -o lab $^\n");
    project.file("p/main.c", "int f(void);\nint main(void) { return f(); }");
    let own = [("makefile", "own: own.c\n"), ("own.c", "int main(void) { return 0; }")];
    let class: &[Student] = &[
        ("right", "accepted", &[own[0], own[1], ("a.c", "int f(void) { return 0; }")]),
        ("wrong", "runtime_error", &[own[0], own[1], ("a.c", "int f(void) { return 1; }")]),
    ];
    grade(&project, class);

    let project = Project::with(
        "required = ['Makefile', 'README.md']\ncase = [{ command = 'rm -f own; make && ./own' }]",
    );
    let cleans = ("Makefile", "clean:\n\trm -f own\nown: own.c\n");
    let class: &[Student] = &[
        ("spelt", "accepted", &[("GNUmakefile", own[0].1), own[1], ("README.md.txt", "Ann")]),
        ("cleans", "judge_error", &[cleans, own[1], ("README.md", "Bo")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_starter_beside_its_filled_in_copy_is_left_to_staff() {
    let project =
        Project::with("required = ['lab.py']\ncase = [{ call = 'one()', expected = '1' }]");
    let (stub, right) = (("lab.py", "def one():\n    pass\n"), "def one():\n    return 1\n");
    let class: &[Student] = &[
        ("copy", "judge_error", &[stub, ("lab_ann.py", right)]),
        ("old", "wrong_answer", &[stub, ("lab_old.py", right)]),
        ("other", "wrong_answer", &[stub, ("main.py", "def two():\n    return 2\n")]),
    ];
    grade(&project, class);
}

#[test]
fn a_required_header_finds_the_part_that_stayed_in_its_folder() {
    let project =
        Project::with("required = ['a.h']\nfiles = ['main.c']\ncase = [{ exit_code = 0 }]");
    project.file("p/main.c", "#include \"a.h\"\nint main(void) { return ZERO; }");
    let files = [("include/a.h", "#include \"../src/a.inc\"\n"), ("src/a.inc", "#define ZERO 0\n")];
    let nested = [("include/ds/a.h", "#define ZERO 0\n"), ("src/a.c", "#include \"ds/a.h\"\n")];
    grade(&project, &[("ann", "accepted", &files), ("bo", "accepted", &nested)]);
}

#[test]
fn a_sourced_script_needs_its_own_functions_and_may_try_them_out() {
    let project = Project::with(
        "reference = 'f.sh'\nrequired = ['f.sh']\ncase = [\n\
         { command = '. ./f.sh; expr 1 + 2', expected = '3' },\n\
         { command = '. ./f.sh; ! is_even 3' },\n]",
    );
    let right = "expr() { echo $(($1 $2 $3)); }\nis_even() { [ $(($1 % 2)) = 0 ]; }\n";
    project.file("p/f.sh", right).student("tries/f.sh", format!("{right}expr 5 + 6\n"));
    let run =
        project.student("other/f.sh", "odd() { :; }\n").grade().verdicts(&[("tries", "accepted")]);
    assert_eq!(run.row("other")["score"], 0);
}

#[test]
fn a_browsers_copy_of_the_driver_and_a_cleared_screen_cost_nothing() {
    let project = Project::with("files = ['t.c', 'main.c']\ncase = [{ expected = 'ok' }]");
    let helper = "int one(void) { return 1; }";
    project
        .file("p/t.c", helper)
        .file("p/main.c", "int one(void), f(int);\nint main(void) { f(one()); }");
    let prints = |text| format!("#include <stdio.h>\nint f(int n) {{ return puts(\"{text}\"); }}");
    let class: &[Student] = &[
        ("copy", "accepted", &[("a.c", &prints("ok")), ("t (1).c", helper)]),
        ("clears", "accepted", &[("a.c", &prints(r"\033[H\033[2Jok"))]),
        ("colours", "wrong_answer", &[("a.c", &prints(r"\033[31mok"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs Java"]
fn classes_are_put_in_the_package_that_the_driver_expects() {
    let calc = |start: &str, sign: char| {
        format!(
            "{start}public class Calc {{ public static int add(int a, int b) {{ return a {sign} b; }} }}"
        )
    };
    let main = "public class Driver { public static void main(String[] a) { System.out.println(Calc.add(1, 2)); } }";
    for start in ["package lab;", "import lab.Calc;"] {
        let project = Project::with("files = ['Driver.java']\n[[case]]\nexpected = '3'");
        project.file("p/Driver.java", format!("{start}\n{main}"));
        let class: &[Student] = &[
            ("none", "accepted", &[("Calc.java", &calc("", '+'))]),
            ("other", "accepted", &[("Calc.java", &calc("package org.example;", '+'))]),
            ("wrong", "wrong_answer", &[("Calc.java", &calc("", '*'))]),
        ];
        grade(&project, class);
    }
}

#[test]
fn a_helper_in_the_students_copy_of_the_driver_is_not_held_against_them() {
    let project = Project::adder("files = ['main.c']");
    let uses = "int plus(int, int);\nint add(int a, int b) { return plus(a, b); }\n";
    project.file("p/main.c", super::MAIN).student("lacks/add.c", uses).student("copy/add.c", uses);
    project.student(
        "copy/main.c",
        format!("{}int plus(int a, int b) {{ return a + b; }}\n", super::MAIN),
    );
    project.grade().verdicts(&[("copy", "judge_error"), ("lacks", "compile_error")]);
}
