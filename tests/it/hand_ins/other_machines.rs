//! Work that is right on its author's machine, with its newer JDK, its libraries or its file system.

use super::versions::{Student, grade};
use super::{MAIN, RIGHT};
use crate::support::Project;

const BODY: &str =
    "var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());";

fn java(before: &str, main: &str, body: &str) -> String {
    format!("{before}\npublic class Main {{ {main} {{ {body} }} }}\n")
}

#[test]
#[ignore = "needs a JDK"]
fn java_that_is_newer_than_the_jdk_is_never_a_zero() {
    let usual = "public static void main(String[] args)";
    let first = format!("{BODY} java.util.List.of(1).getFirst();");
    let project = Project::adder("limits.time = '20s'");
    project
        .student("simple/Main.java", java("", "static void main()", BODY))
        .student("closed/Main.java", java("", "static void main(String[] args)", BODY))
        .student("private/Main.java", java("", "private static void main()", BODY))
        .student("compact/Main.java", format!("void main() {{ {BODY} }}\n"))
        .student(
            "first/Main.java",
            java(
                "",
                usual,
                &first.replace(
                    "java.util.List.of(1)",
                    "java.util.List<Integer> a = java.util.List.of(1); a",
                ),
            ),
        )
        .student("typo/Main.java", java("", "static void main()", "Sytem.out.println();"));
    let run = project.grade().verdicts(&[("typo", "compile_error"), ("private", "runtime_error")]);
    for name in ["simple", "closed", "compact", "first"] {
        let row = run.row(name);
        let is_named = row["reason"]
            .as_str()
            .is_some_and(|own| own.contains("is written for") && own.contains("Java"));
        assert!(row["verdict"] == "accepted" || row["score"].is_null() && is_named, "{row}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn an_unused_import_of_an_editors_library_is_ignored() {
    let with = |import| java(import, "public static void main(String[] args)", BODY);
    let used = with("import org.lib.Sum;").replace("var in", "Sum sum; var in");
    let class: &[Student] = &[
        (
            "unused",
            "accepted",
            &[("Main.java", &with("import org.jetbrains.annotations.NotNull;"))],
        ),
        ("all", "accepted", &[("Main.java", &with("import javafx.scene.*;"))]),
        ("used", "judge_error", &[("Main.java", &used)]),
        ("typo", "compile_error", &[("Main.java", &with("import java.utill.List;"))]),
    ];
    grade(&Project::adder("limits.time = '20s'"), class).says(&["unused imports"]);
}

#[test]
fn cargo_builds_without_a_scratch_program_or_another_systems_target() {
    let manifest = ("Cargo.toml", "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'\n");
    let main = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();
        println!(\"{}\", text.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }";
    let windows = (".cargo/config.toml", "[build]\ntarget = 'x86_64-pc-windows-msvc'\n");
    let class: &[Student] = &[
        ("scratch", "accepted", &[manifest, ("src/main.rs", main), ("src/bin/try.rs", "fn main(")]),
        (
            "broken",
            "compile_error",
            &[manifest, ("src/main.rs", &main.replace("let", "lett")), ("src/bin/a.rs", main)],
        ),
        ("windows", "accepted", &[manifest, ("src/main.rs", main), windows]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_name_with_an_accent_is_found_however_macos_spelt_it() {
    let script = |name: &str| format!("#!/bin/sh\nread a b\necho $((a + b + $(cat {name})))\n");
    let (joined, apart) = ("z\u{e9}ro.txt", "ze\u{301}ro.txt");
    let class: &[Student] = &[
        ("joined", "accepted", &[("main.sh", &script(joined)), (apart, "0")]),
        ("apart", "accepted", &[("main.sh", &script(apart)), (apart, "0")]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn source_under_no_known_ending_is_ungraded_and_a_report_is_not() {
    let class: &[Student] = &[
        ("bare", "judge_error", &[("lab1", "#include <stdio.h>\nint main(void) {}\n")]),
        ("text", "judge_error", &[("lab1.txt", "a, b = map(int, input().split())\n")]),
        ("report", "missing", &[("lab1.txt", "I read the input and added it.\n")]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs g++"]
fn a_header_that_is_newer_than_the_compiler_is_never_a_zero() {
    let program = |header| {
        format!(
            "#include <{header}>\n#include <iostream>\nint main() {{ int a, b; std::cin >> a >> b; std::cout << a + b; }}\n"
        )
    };
    let project = Project::adder("");
    project.student("new.cpp", program("format")).student("typo.cpp", program("formatt"));
    let run = project.grade().verdicts(&[("typo.cpp", "compile_error")]);
    let row = run.row("new.cpp");
    assert!(row["verdict"] == "accepted" || row["score"].is_null(), "{row}");
}

#[test]
#[ignore = "needs make"]
fn the_maths_library_is_linked_however_a_makefile_links() {
    let source = (
        "sum.c",
        "#include <math.h>\n#include <stdio.h>\nint main(void) { double a, b; scanf(\"%lf %lf\", &a, &b); printf(\"%g\\n\", pow(a + b, a / a)); }\n",
    );
    let class: &[Student] = &[
        ("built-in", "accepted", &[source, ("Makefile", "all: sum\n")]),
        (
            "joined",
            "accepted",
            &[source, ("Makefile", "sum:\n\tcc sum.c \\\n -o sum && echo done\n")],
        ),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_file_named_main_may_be_a_part_or_unused_but_an_example_is_not_the_work() {
    let whole = &*format!("{RIGHT}\n{MAIN}");
    let stub = "int main(void) {\n// TODO\nreturn 0;\n}\n";
    let class: &[Student] = &[
        ("part", "accepted", &[("main.c", RIGHT), ("main2.c", MAIN)]),
        ("blank", "judge_error", &[("main.c", ""), ("main2.c", whole)]),
        ("kit", "wrong_answer", &[("main.c", stub), ("scanf_example.c", whole)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_required_file_saved_as_text_is_read_beside_a_copy_of_the_driver() {
    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    project.file("p/main.c", MAIN);
    grade(&project, &[("a", "accepted", &[("main.c", MAIN), ("add.c.txt", RIGHT)])]);
}

#[test]
#[ignore = "needs bash"]
fn a_shell_script_runs_as_in_its_authors_shell() {
    let project = Project::adder("");
    let sum = "read -a n\necho $((n[0] + n[1]))\n";
    project.student("bare.sh", sum).student("named.sh", format!("# Ann\r\n#!/bin/bash\r\n{sum}"));
    project
        .student("mac.sh", format!("#!/bin/sh\n{sum}"))
        .student("wrong.sh", sum.replace('+', "*"));
    project.student("sources/main.sh", "source ./lib.sh\nadd\n");
    project.student("sources/lib.sh", format!("#!/bin/bash\nadd() {{ {sum} }}\n"));
    project.student("tested/sum.sh", sum).shell("tested/test.sh", "./sum.sh");
    project.student("settings/vars.sh", "A=1\n");
    project.student("settings/setup.sh", format!("#!/bin/bash\n. ./vars.sh\n{sum}"));
    project.student("demo/main.sh", "echo 5 5 | ./sum.sh\n");
    project.student("demo/sum.sh", format!("#!/bin/bash\n{sum}"));
    let right = ["bare.sh", "named.sh", "mac.sh", "sources", "tested", "settings", "demo"]
        .map(|name| (name, "accepted"));
    project.grade().verdicts(&right).verdicts(&[("wrong.sh", "wrong_answer")]);

    project.student("beside/add.sh", sum).shell("beside/setup.sh", "chmod +x *.sh");
    project.student("old/main.sh", sum.replace('+', "*"));
    project.student("old/main_old.sh", format!("#!/bin/bash\n{sum}"));
    project.student("old2/main.sh", sum.replace('+', "*"));
    project.student("old2/main2.sh", format!("#!/bin/bash\n{sum}"));
    project.grade().verdicts(&[
        ("beside", "judge_error"),
        ("old", "wrong_answer"),
        ("old2", "wrong_answer"),
    ]);

    project.student("wraps/main.sh", "read a b\necho 1$(echo $a $b | bash plus.sh)\n");
    project.student("wraps/plus.sh", format!("#!/bin/bash\n{sum}"));
    project.student("pipes/main.sh", "bash plus.sh | sed s/^/1/\n");
    project.student("pipes/plus.sh", format!("#!/bin/bash\n{sum}"));
    project.student("built/add.sh", sum).shell("built/build.sh", "chmod +x add.sh");
    project.grade().verdicts(&[
        ("wraps", "wrong_answer"),
        ("pipes", "wrong_answer"),
        ("built", "judge_error"),
    ]);

    project.student("packed/lab.7z", "7z").student("packed/build.sh", "cc lab.c\n");
    project.student("notebook/lab.ipynb", "{}").student("notebook/helper.sh", "echo 3\n");
    project.grade().verdicts(&[("packed", "judge_error"), ("notebook", "judge_error")]);

    project.file("p/problem.toml", "[[case]]\ncommand = \"head -1 {entry} | grep '^#!'\"");
    let run = project.grade();
    assert_eq!([&run.row("bare.sh")["score"], &run.row("mac.sh")["score"]], [2, 3]);
}
