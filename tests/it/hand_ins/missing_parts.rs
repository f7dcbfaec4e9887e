//! Hand-ins that need a library, a compiled part or a version that is not here.

use super::versions::{Student, grade};
use crate::support::Project;

fn expects_three() -> Project {
    Project::with("[[case]]\nexpected = '3'")
}

#[test]
#[ignore = "needs javac"]
fn a_library_or_a_compiled_helper_is_no_mistake() {
    let main = |import: &str| {
        format!(
            "{import} class Main {{ public static void main(String[] a) {{ System.out.println(Tool.f()); }} }}"
        )
    };
    let plain = ("Main.java", &*main(""));
    let class: &[Student] = &[
        ("star", "judge_error", &[("Main.java", &main("import com.acme.tools.*;"))]),
        ("named", "judge_error", &[("Main.java", &main("import net.acme.Tool;"))]),
        (
            "own",
            "compile_error",
            &[("Main.java", &main("package net.acme; import net.acme.util.Tool;"))],
        ),
        ("compiled", "judge_error", &[plain, ("Tool.class", "\0")]),
        ("stale", "compile_error", &[plain, ("Tool.class", "\0"), ("Tool.java", "")]),
        ("lost", "compile_error", &[plain]),
    ];
    grade(&expects_three(), class);
}

#[test]
#[ignore = "needs javac"]
fn an_old_archive_fills_in_for_no_source() {
    let project = expects_three();
    let main =
        "class Main { public static void main(String[] a) { System.out.println(Tool.f()); } }";
    project.file("Tool.java", "class Tool { static int f() { return 3; } }");
    let script = "javac Tool.java && mkdir -p class/old/dist class/user/lib && \
        jar cf class/old/dist/lab.jar Tool.class && cp class/old/dist/lab.jar class/user/lib";
    project.run(project.command_of("sh", "-c").arg(script)).exits(0);
    let class: &[Student] = &[
        ("old", "compile_error", &[("src/Main.java", main), ("src/Tool.java", "")]),
        ("user", "accepted", &[("src/Main.java", main)]),
    ];
    grade(&project, class);
}

#[test]
fn an_empty_submodule_is_the_fault_of_the_clone() {
    let list = (".gitmodules", "[submodule \"lib\"]\n\tpath = lib\n");
    let main =
        ("a.c", "#include <stdio.h>\n#include \"lib/n.h\"\nint main(void) { printf(\"%d\", N); }");
    let class: &[Student] = &[
        ("empty", "judge_error", &[list, main]),
        ("wrong", "wrong_answer", &[list, main, ("lib/n.h", "#define N 4")]),
    ];
    grade(&expects_three(), class);
}

#[test]
#[ignore = "needs python3"]
fn a_data_file_is_also_given_as_it_was_saved() {
    let project = Project::with("[[case]]\nfiles = ['d.csv']\nexpected = '3'");
    project.file("p/d.csv", "\u{feff}n\n3\n");
    let reads =
        |key: &str| format!("import csv\nprint(next(csv.DictReader(open('d.csv')))['{key}'])");
    let class: &[Student] = &[
        ("plain", "accepted", &[("a.py", &reads("n"))]),
        ("marked", "accepted", &[("a.py", &reads("\\ufeffn"))]),
        ("windows", "judge_error", &[("a.py", &reads("\u{ef}\u{bb}\u{bf}n"))]),
        ("wrong", "runtime_error", &[("a.py", &reads("m"))]),
    ];
    grade(&project, class);
    grade(project.file("p/problem.toml", "files = ['d.csv']\n[[case]]\nexpected = '3'"), class);
}

#[test]
fn an_output_may_equal_the_expected_file_as_it_was_saved() {
    let project =
        Project::with("compare.mode = 'exact'\n[[case]]\nexpected = { file = 'want.csv' }");
    project.file("p/want.csv", "a\r\n");
    let same = [("a.sh", "#!/bin/sh\nprintf 'a\\r\\n'")];
    grade(&project, &[("same", "accepted", &same)]);
    project.file("p/want.csv", "a\n");
    grade(&project, &[("same", "wrong_answer", &same)]);
}

#[test]
fn a_checker_that_was_meant_for_a_file_costs_nothing() {
    let project =
        Project::with("compare.checker = 'c.sh'\n[[case]]\nexpected_files.'o.txt' = \"a\\nb\\n\"");
    project.file("p/c.sh", "#!/bin/sh\n[ \"$(sort)\" = \"$(sort $2)\" ] && exit 42; exit 43");
    let class: &[Student] = &[
        ("same", "accepted", &[("a.sh", "#!/bin/sh\nprintf 'a\\nb\\n' > o.txt")]),
        ("other", "judge_error", &[("a.sh", "#!/bin/sh\nprintf 'b\\na\\n' > o.txt")]),
        ("talks", "judge_error", &[("a.sh", "#!/bin/sh\nprintf 'a\\nb\\n' > o.txt; echo done")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\necho a > o.txt")]),
    ];
    grade(&project, class);
}

#[test]
fn an_interactor_need_not_flush_and_is_to_blame_for_its_sleep() {
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", "#!/bin/sh\nread n; echo $n")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\nread n; echo 4")]),
    ];
    let project = Project::with("interactor = 'i.c'\nlimits.time = 0.2\n[[case]]\ninput = '3'");
    let interactor = |start: &str| {
        format!(
            "#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ int n = 0; {start} puts(\"3\"); scanf(\"%d\", &n); return n == 3 ? 42 : 43; }}"
        )
    };
    grade(project.file("p/i.c", interactor("")), class);
    grade(project.file("p/i.c", interactor("sleep(2);")), &[("right", "judge_error", class[0].2)]);
}

#[test]
#[ignore = "needs python3"]
fn an_interactor_in_python_flushes_before_it_waits() {
    let project = Project::with("interactor = 'i.py'\n[[case]]\ninput = '3'");
    project.file(
        "p/i.py",
        "from sys import stdin\nprint(3)\nexit(42 if int(stdin.readline()) == 3 else 43)",
    );
    grade(&project, &[("right", "accepted", &[("a.sh", "#!/bin/sh\nread n; echo $n")])]);
}

#[test]
fn work_in_an_editors_folder_is_no_zero() {
    let prints = |n: &str| format!("#include <stdio.h>\nint main(void) {{ printf(\"%d\", {n}); }}");
    let (right, wrong) = (&*prints("3"), &*prints("4"));
    let includes = &*format!("#include \".vscode/n.h\"\n{}", prints("N"));
    let cmake =
        ("CMakeLists.txt", "add_executable(a a.c)\ntarget_precompile_headers(a PRIVATE n.h)");
    let class: &[Student] = &[
        ("deep", "judge_error", &[(".vscode/lab/a.c", right)]),
        ("runner", "judge_error", &[("tempCodeRunnerFile.c", right)]),
        ("named", "judge_error", &[("a.c", includes), (".vscode/n.h", "#define N 3")]),
        ("step", "judge_error", &[cmake, ("a.c", &prints("N")), ("n.h", "#define N 3")]),
        (
            "copy",
            "wrong_answer",
            &[("a.c", wrong), (".vscode/a.c", right), ("tempCodeRunnerFile.c", right)],
        ),
    ];
    grade(&expects_three(), class);
}

#[test]
fn a_program_finds_the_folders_that_held_only_its_sources() {
    let program = |step: &str| {
        format!(
            "#include <stdio.h>\n#include <dirent.h>\nint main(void) {{ if ({step}) puts(\"3\"); }}"
        )
    };
    let part = ("parts/n.c", "int n;");
    let class: &[Student] = &[
        ("saves", "accepted", &[("src/app/a.c", &program(r#"fopen("src/app/save.txt", "w")"#))]),
        ("lists", "accepted", &[("a.c", &program(r#"opendir("parts")"#)), part]),
        ("misspells", "wrong_answer", &[("a.c", &program(r#"opendir("prats")"#)), part]),
    ];
    grade(&expects_three(), class);
}

#[test]
#[ignore = "needs python3"]
fn an_answer_in_text_is_not_spoilt_by_what_lies_beside_it() {
    let project = Project::with(
        "required = ['a.txt']\n[[case]]\ncommand = 'cat a.txt >> log; python3 -c \"print(int(open(0).read()))\" < log'\nexpected = '3'",
    );
    let three = ("a.txt", "3\n");
    let class: &[Student] = &[
        ("scratch", "accepted", &[three, ("try.py", "def")]),
        ("tried", "accepted", &[three, ("log", "3\n")]),
        ("marked", "judge_error", &[("a.txt", "\u{feff}3\n")]),
        ("wrong", "wrong_answer", &[("a.txt", "\u{feff}4\n"), ("try.py", "def")]),
    ];
    grade(&project, class);
    let broken = ("notes.c", "int main(void) { oops }");
    let class: &[Student] = &[
        ("script", "judge_error", &[("a.sh", "#!/bin/sh\nread n; echo 3"), broken]),
        ("starter", "compile_error", &[("a.sh", "#!/bin/sh\nread n; cc notes.c; ./a.out"), broken]),
    ];
    grade(&expects_three(), class);
}

#[test]
#[ignore = "needs python3"]
fn a_cases_module_reaches_tests_that_import_it_from_src() {
    let project = Project::with(
        "required = ['test_n.py']\n[[case]]\nfiles.'n.py' = 'N = 3'\ncommand = 'python3 test_n.py'\nexpected = '3'",
    );
    let files = [("test_n.py", "from src.n import N\nprint(N)"), ("src/n.py", "N = 4")];
    grade(&project, &[("ann", "accepted", &files)]);
}
