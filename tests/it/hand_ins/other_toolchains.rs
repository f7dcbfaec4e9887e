//! Programs that depend on their author's compiler, library or optimiser, and the problem's checks on them.

use super::versions::{SUM, Student, grade};
use super::{MAIN, RIGHT, hand_in};
use crate::support::Project;

#[test]
fn what_clang_and_visual_studio_accept_is_read_as_they_do() {
    let with = |start: &str| format!("{start}\n{MAIN}{RIGHT}");
    let class: &[Student] = &[
        ("size", "accepted", &[("main.c", &with("const int N = 4;\nint table[N + 1];"))]),
        ("variable", "compile_error", &[("main.c", &with("int n = 4;\nint table[n];"))]),
        ("space", "accepted", &[("main.c", &with("int\u{a0}unused;"))]),
        ("pi", "accepted", &[("main.c", &with("#include <math.h>\nconst double M_PI = 3.14;"))]),
        (
            "mac",
            "accepted",
            &[(
                "main.c",
                &format!(
                    "#include <string.h>\n{MAIN}int add(int a, int b) {{ char s[] = \"aB\"; return *strcasestr(s, \"b\") == 'B' ? a + b : 0; }}\n"
                ),
            )],
        ),
        ("process", "accepted", &[("main.c", &with("#include <process.h>"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_students_variable_may_have_the_name_of_one_in_the_driver() {
    let project = Project::adder("files = ['main.c']");
    project.file("p/main.c", format!("int calls = 1;\n{MAIN}"));
    grade(&project, &[("twin", "accepted", &[("add.c", &format!("int calls = 2;\n{RIGHT}"))])]);
}

#[test]
#[ignore = "needs g++ and make"]
fn a_failure_that_the_author_could_not_see_leaves_the_work_ungraded() {
    let source = |sign| {
        format!(
            "#include <cstdio>\nint show(int n) {{ printf(\"%d\\n\", n); }}\n\
        int main() {{ int a, b; scanf(\"%d %d\", &a, &b); show(a {sign} b); }}\n"
        )
    };
    let makefile = "lab: main.c\n\tcc -Wno-such-thing -Wmost main.c -o lab\n";
    let project = Project::adder("");
    project.student("wrong/main.cpp", source("* 0 * a *"));
    let class: &[Student] = &[
        ("return", "judge_error", &[("main.cpp", &source("+"))]),
        ("flag", "judge_error", &[("main.c", &format!("{MAIN}{RIGHT}")), ("Makefile", makefile)]),
    ];
    assert_eq!(grade(&project, class).row("wrong")["score"], 0);
}

#[test]
#[ignore = "needs g++"]
fn a_sanitizer_for_c_also_checks_cpp() {
    let project = Project::adder("limits.time = '20s'\nlanguage.c.flags = ['-fsanitize=address']");
    let source = |size| {
        format!(
            "#include <cstdio>\nint main() {{ int *n = new int[{size}]; scanf(\"%d %d\", n, n + 1); \
        printf(\"%d\\n\", n[0] + n[1]); delete[] n; }}\n"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("main.cpp", &source(2))]),
        ("overflows", "runtime_error", &[("main.cpp", &source(1))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn another_program_that_passes_all_leaves_the_work_ungraded() {
    let other = "print(input()[::-1])\n";
    let class: &[Student] = &[
        ("other", "judge_error", &[("main.py", other), ("totals.py", SUM)]),
        ("neither", "wrong_answer", &[("main.py", other), ("totals.py", other)]),
        ("old", "wrong_answer", &[("main.py", other), ("main_old.py", SUM)]),
        ("windows", "judge_error", &[("main.py", &format!("import msvcrt\n{SUM}"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_script_may_work_in_the_temporary_folder() {
    let project = Project::adder("");
    project.shell(
        "script/add.sh",
        "cd /tmp || exit 1\ncat > numbers.$$\nread a b < /tmp/numbers.$$\necho $((a + b))",
    );
    project.grade_with("--isolation landlock").verdicts(&[("script", "accepted")]);
}

#[test]
#[ignore = "needs g++"]
fn a_member_may_have_the_name_of_its_type_and_a_cast_two_words() {
    let with = |start: &str| format!("{start}\n{MAIN}{RIGHT}");
    let member = "enum Color { RED }; struct Car { Color Color; };";
    let class: &[Student] = &[
        ("member", "accepted", &[("main.cpp", &with(member))]),
        ("mistake", "compile_error", &[("main.cpp", &with(&format!("{member} int *p = 5;")))]),
        ("cast", "accepted", &[("main.cpp", &with("unsigned n = unsigned int(2.5);"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs make and cmake"]
fn build_files_from_a_mac_or_from_clion_work() {
    let copies = "#include <string.h>\nint add(int a, int b) { return *strdup(\"x\") == 'x' ? a + b : 0; }\n";
    let project = Project::adder("");
    let cmake =
        "cmake_minimum_required(VERSION 9.1)\nproject(lab C)\nadd_executable(lab main.c add.c)\n";
    let makefiles = [
        ("bash", "all:\n\tmkdir -p {obj,bin}\n\tcc main.c add.c -o bin/lab\n"),
        (
            "dylib",
            "lab: libadd.dylib\n\tcc main.c -L. -ladd -o lab\nlibadd.dylib:\n\tcc -dynamiclib add.c -o $@\n",
        ),
        ("packs", "submit:\n\ttar czf lab.tgz *.c\n"),
        ("installs", "all:\n\tcc main.c add.c -o lab\n\tcp lab ~/bin/\n"),
        ("strict", "all:\n\tcc -std=c99 -fno-builtin main.c add.c -o lab\n"),
        ("cmake", "all:\n\tcmake -B b && cmake --build b && mv b/lab . && rm -r b\n"),
    ];
    for (student, makefile) in makefiles {
        let files = [
            ("main.c", MAIN),
            ("add.c", copies),
            ("Makefile", makefile),
            ("CMakeLists.txt", cmake),
        ];
        hand_in(&project, student, &files);
    }
    project.grade().verdicts(&makefiles.map(|(student, _)| (student, "accepted")));
}

#[test]
#[ignore = "needs g++"]
fn what_other_libraries_declare_unasked_costs_nothing() {
    let source = |include: &str, sum: &str| {
        format!(
            "#include <iostream>\n{include}\nint main() {{ int a, b; std::cin >> a >> b; std::cout << {sum}; }}\n"
        )
    };
    let class: &[Student] = &[
        ("abs", "accepted", &[("main.cpp", &source("#include <cmath>", "a + b + abs(0.5) - 0.5"))]),
        ("header", "judge_error", &[("main.cpp", &source("", "a + b + INT_MAX % 1"))]),
        ("wrong", "compile_error", &[("main.cpp", &source("", "INT_MAX"))]),
        ("slip", "compile_error", &[("main.cpp", &source("", "a + c"))]),
        ("library", "judge_error", &[("main.cpp", &source("#include <cs50.h>", "a + b"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn imports_that_an_editor_wrote_or_resolved_work() {
    let module = "def add(a, b): return a + b\n";
    let main =
        |from: &str| format!("from {from} import add\nprint(add(*map(int, input().split())))\n");
    let class: &[Student] = &[
        (
            "package",
            "judge_error",
            &[("main.py", &format!("from lab3 import calc\n{SUM}")), ("calc.py", module)],
        ),
        ("standard", "runtime_error", &[("main.py", &main("math.calc")), ("calc.py", module)]),
        ("folder", "accepted", &[("main.py", &main("lab3.calc")), ("calc.py", module)]),
        ("root", "judge_error", &[("main.py", &main("calc")), ("lib/calc.py", module)]),
        (
            "null",
            "accepted",
            &[("main.py", &format!("from asyncio.windows_events import NULL\n{SUM}"))],
        ),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs Node"]
fn a_loose_upload_keeps_its_helpers_and_its_package_type_to_itself() {
    let project =
        Project::with("files = ['main.js']\nrequired = ['src/calc.js']\n[[case]]\nexpected = '3'");
    project.file("p/main.js", "console.log(require('./src/calc.js').add(1, 2));\n");
    let add = "exports.add = (a, b) => a + b;\n";
    let class: &[Student] = &[
        (
            "loose",
            "accepted",
            &[("calc.js", "exports.add = require('./util').add;\n"), ("util.js", add)],
        ),
        ("typed", "accepted", &[("src/calc.js", add), ("package.json", r#"{ "type": "module" }"#)]),
    ];
    grade(&project, class);
}

#[test]
fn a_programs_own_data_is_found_below_a_folder_that_stayed_behind() {
    let source =
        "#include <stdio.h>\nint main(void) { putchar(fgetc(fopen(\"lab3/n.txt\", \"r\"))); }\n";
    grade(
        &Project::with("[[case]]\nexpected = '3'"),
        &[("lost", "accepted", &[("main.c", source), ("n.txt", "3")])],
    );
}

#[test]
fn what_another_stdlib_brings_along_is_no_zero() {
    let source = |sum: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", {sum}); }}\n"
        )
    };
    let class: &[Student] = &[
        ("limit", "judge_error", &[("main.c", &source("a + b + INT_MAX % 1"))]),
        ("type", "judge_error", &[("main.c", &source("(uint8_t) 0 + a + b"))]),
        ("wrong", "compile_error", &[("main.c", &source("INT_MAX"))]),
        ("slip", "compile_error", &[("main.c", &source("a + c"))]),
    ];
    grade(&Project::adder(""), class);
}
