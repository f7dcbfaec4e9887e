//! Java that is right in its own packages and classes, and that the problem looks for elsewhere.

use super::versions::{Student, grade};
use crate::support::Project;

fn main_of(class: &str, body: &str) -> String {
    format!("class {class} {{ public static void main(String[] a) {{ {body} }} }}\n")
}

fn expects_three(keys: &str) -> Project {
    Project::with(&format!("limits.time = 20\n[[case]]\nexpected = '3'\n{keys}"))
}

#[test]
#[ignore = "needs a JDK"]
fn leaving_its_package_never_makes_a_class_a_compile_error() {
    let project =
        Project::with("files = ['Main.java']\nlimits.time = 20\n[[case]]\nexpected = '3'");
    project.file("p/Main.java", main_of("Main", "System.out.println(Lab.f());"));
    let lab = |imports: &str, body: &str| {
        format!("package a;\n{imports}\npublic class Lab {{ public static int f() {{ {body} }} }}")
    };
    let other = (
        "a/K.java",
        "package a;\npublic class K { static final int N = 3; int M = 3; enum Kind { X, Y } static int g() { return 3; } }",
    );
    let constant = lab("import static a.K.*;", "switch (3) { case N: return N; } return 0;");
    let inner = lab("import a.K.Kind;", "Kind k = Kind.Y; return switch (k) { case X, Y -> 3; };");
    let shadowed = lab("import static a.K.g;", "int g = 0; return g + g();");
    let variable = lab("", "K a = new K(); return a.M;");
    let resource = lab(
        "",
        "return new java.util.Scanner(Lab.class.getResourceAsStream(\"/a/n.txt\")).nextInt();",
    );
    let class: &[Student] = &[
        ("constant", "accepted", &[("a/Lab.java", &constant), other]),
        ("inner", "accepted", &[("a/Lab.java", &inner), other]),
        ("resource", "accepted", &[("src/a/Lab.java", &resource), ("src/a/n.txt", "3")]),
        ("shadowed", "judge_error", &[("a/Lab.java", &shadowed), other]),
        (
            "namesake",
            "judge_error",
            &[
                ("a/Lab.java", &lab("import java.util.*;", "return new Stack<Lab>().size() + 3;")),
                ("b/Stack.java", "package b;\nclass Stack {}"),
            ],
        ),
        ("variable", "judge_error", &[("a/Lab.java", &variable), other]),
        ("broken", "compile_error", &[("a/Lab.java", &lab("", "return N;")), other]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs a JDK"]
fn work_in_two_packages_is_no_zero_under_a_command() {
    let main =
        format!("package app;\nimport util.U;\n{}", main_of("Main", "System.out.println(U.N);"));
    let helper = ("src/util/U.java", "package util;\npublic class U { public static int N = 3; }");
    let project = expects_three("command = 'javac *.java && java Main'");
    grade(&project, &[("right", "judge_error", &[("src/app/Main.java", &main), helper])]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_second_main_is_no_reason_for_a_zero() {
    let uses = main_of("Sum", "new Node(); System.out.println(3);");
    let two = main_of("Main", "System.out.println(0);") + &main_of("Sum", "System.out.println(3);");
    let wrong = main_of("Main", "System.out.println(0);") + &main_of("Sum", "");
    let class: &[Student] = &[
        (
            "stub",
            "accepted",
            &[("Sum.java", &uses), ("Node.java", &main_of("Node extends Thread", ""))],
        ),
        ("two", "judge_error", &[("Main.java", &two)]),
        ("wrong", "wrong_answer", &[("Main.java", &wrong)]),
    ];
    grade(&expects_three(""), class);
}
