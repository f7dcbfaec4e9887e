//! Programs that depend on their author's compiler, library or optimiser, and the problem's checks on them.

use super::versions::{SUM, Student, grade};
use super::{MAIN, RIGHT};
use crate::support::Project;

#[test]
fn what_clang_and_visual_studio_accept_is_read_as_they_do() {
    let with = |start: &str| format!("{start}\n{MAIN}{RIGHT}");
    let class: &[Student] = &[
        ("size", "accepted", &[("main.c", &with("const int N = 4;\nint table[N + 1];"))]),
        ("variable", "compile_error", &[("main.c", &with("int n = 4;\nint table[n];"))]),
        ("space", "accepted", &[("main.c", &with("int\u{a0}unused;"))]),
        ("pi", "accepted", &[("main.c", &with("#include <math.h>\nconst double M_PI = 3.14;"))]),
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
