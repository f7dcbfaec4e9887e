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
        ("twin", "accepted", &[("A.java", &(class(1) + &tries("ATest")))]),
        ("wrong", "wrong_answer", &[("A.java", &class(2)), ("Test.java", &tries("Test"))]),
    ];
    grade(&project, class);
}
