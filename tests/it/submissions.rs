//! What students hand in: languages, folders, projects, and things that are not programs.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT};

const ADD_C: &str = "#include <stdio.h>\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + b); return 0; }\n";
const ADD_RS: &str = "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();\n println!(\"{}\", s.split_whitespace().map(|w| w.parse::<i32>().unwrap()).sum::<i32>()); }";
const USES_ADD_C: &str = "#include <stdio.h>\n#include \"add.h\"\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", add(a, b)); }\n";

#[test]
fn c_rust_scripts_and_executables_run() {
    let project = Project::adder("");
    project
        .student("c.c", ADD_C)
        .student("rust-1.0.rs", ADD_RS)
        .student("script", ADD)
        .student("-dash.c", ADD_C);
    project.student("windows.sh", format!("\u{feff}{}", ADD.replace('\n', "\r\n")));
    let built = std::process::Command::new("cc")
        .arg(project.path("class/c.c"))
        .arg("-o")
        .arg(project.path("class/binary"))
        .status();
    assert!(built.unwrap().success());
    let run = project.grade().exits(0);
    assert_eq!(run.results["students"].as_array().unwrap().len(), 6);
    assert!(run.row("c.c")["builds"][0]["command"].as_str().unwrap().contains("-O2"));
    assert!(!run.row("c.c")["builds"][0]["toolchain"].as_array().unwrap().is_empty());
}

#[test]
#[ignore = "needs g++, python3, a JDK and node"]
fn the_other_languages_run_and_report_compile_errors() {
    let project = Project::adder("limits.time = 10");
    let java = |class: &str| {
        format!(
            "{class} {{ public static void main(String[] x) {{ var s = new java.util.Scanner(System.in); System.out.println(s.nextInt() + s.nextInt()); }} }}"
        )
    };
    project.student(
        "cpp.cpp",
        "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }",
    );
    project.student("python.py", "print(sum(map(int, input().split())))");
    project
        .student("modules/app.py", "import helper\nprint(helper.total(input()))")
        .student("modules/helper.py", "def total(s): return sum(map(int, s.split()))");
    project.student("node.js", "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' '); console.log(+a + +b)");
    project.student("renamed.java", java("// public class Decoy\npublic class Adder"));
    project.student(
        "packaged/src/edu/lab/Sum.java",
        java("package edu.lab;\nclass Helper {}\npublic class Sum"),
    );
    let broken = [
        ("bad1.cpp", "int main() { oops }"),
        ("bad2.py", "def f(:"),
        ("bad3.js", "let let"),
        ("bad4.java", "class A {"),
        ("bad5.rs", "fn main() { oops }"),
    ];
    broken.iter().for_each(|(name, source)| _ = project.student(name, source));
    let right = ["cpp.cpp", "python.py", "modules", "node.js", "renamed.java", "packaged"]
        .map(|name| (name, "accepted"));
    project
        .grade()
        .exits(1)
        .verdicts(&right)
        .verdicts(&broken.map(|(name, _)| (name, "compile_error")));
}

#[test]
#[ignore = "needs make"]
fn a_makefile_builds_its_folder() {
    let project = Project::adder("");
    project
        .student("made/Makefile", "adder: a.c\n\t$(CC) -DPLUS=+ -o $@ a.c\n")
        .student("made/a.c", ADD_C.replace("a + b", "a PLUS b"));
    project
        .student("two/Makefile", "all:\n\tcc -o one a.c\n\tcc -o other a.c\n")
        .student("two/a.c", ADD_C);
    project.student("fails/Makefile", "all:\n\tfalse\n");
    project.student("lacks/Makefile", "all:\n\tno-such-compiler a.c\n");
    let verdicts = [
        ("made", "accepted"),
        ("two", "judge_error"),
        ("fails", "compile_error"),
        ("lacks", "judge_error"),
    ];
    project.grade().exits(3).verdicts(&verdicts).says(&["one, other", "entry"]);
    project
        .file("p/problem.toml", "entry = 'other'")
        .grade()
        .verdicts(&[("made", "accepted"), ("two", "accepted")]);
}

#[test]
fn folders_and_cargo_projects_build_without_being_written_to() {
    let project = Project::adder("");
    project
        .student("c/wrapper/main.c", USES_ADD_C)
        .student("c/wrapper/include/add.h", "int add(int, int);")
        .student("c/wrapper/lib/add.c", "int add(int a, int b) { return a + b; }");
    project
        .student(
            "crate/Cargo.toml",
            "[package]\nname = 'adder'\nversion = '0.1.0'\nedition = '2021'",
        )
        .student("crate/src/main.rs", ADD_RS);
    let listing = || {
        walkdir::WalkDir::new(project.path("class"))
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .collect::<Vec<_>>()
    };
    let before = listing();
    project.grade().exits(0).verdicts(&[("c", "accepted"), ("crate", "accepted")]);
    assert_eq!(listing(), before);
}

#[test]
fn sqrt_links_whatever_the_flags() {
    let project = Project::with("language.c.flags = ['-Wall', '-Werror']");
    project.case("root", "49", "7");
    let source = "#include <math.h>\n#include <stdio.h>\nint main(void) { double x; /* more */ if (scanf(\"%lf\", &x)) printf(\"%g\", sqrt(x)); }";
    project.student("a.c", source).student("b.c", source.replace("/* more */", "int unused;"));
    let run = project
        .grade()
        .exits(1)
        .verdicts(&[("a.c", "accepted"), ("b.c", "compile_error")])
        .says(&["b.c:3", "unused"]);
    assert_eq!(run.row("b.c")["score"], 0);
}

#[test]
fn flags_that_no_program_could_build_with_cost_nobody_points() {
    let project = Project::adder("language.c.flags = ['--no-such-flag']");
    project
        .student("a.c", ADD_C)
        .grade()
        .exits(3)
        .verdicts(&[("a.c", "judge_error")])
        .says(&["[language.c]", "no-such-flag"]);
}

#[test]
fn a_build_that_never_ends_has_a_limit_of_its_own() {
    let project = Project::adder(
        "limits.build_time = '300ms'\n[language.slow]\nextensions = 'slow'\nbuild = ['sh', '{entry}']\nrun = 'true'",
    );
    project.student("a.slow", "sleep 30").student("b.sh", ADD);
    project
        .grade()
        .verdicts(&[("a.slow", "compile_error"), ("b.sh", "accepted")])
        .says(&["300 ms", "build_time"]);
}

#[test]
fn a_language_is_added_in_toml_and_built_once() {
    let project = Project::with(
        "[language.stamp]\nextensions = ['.st']\nbuild = ['sh', '-c', 'head -c 9 /dev/urandom | od -An -tx1 > {output}']\nrun = ['cat', '{output}']",
    );
    let run = project
        .case("a", "1", "?")
        .case("b", "2", "?")
        .student("a.st", "")
        .grade()
        .verdicts(&[("a.st", "wrong_answer")]);
    assert_eq!(run.row("a.st")["language"], "stamp");
    assert_eq!(run.text(&run.case("a.st", "a")["output"]).len(), 28);
    assert_eq!(run.case("a.st", "a")["output_digest"], run.case("a.st", "b")["output_digest"]);
}

#[test]
fn a_missing_toolchain_skips_an_example_but_leaves_a_student_ungraded() {
    let project = Project::adder(
        "[language.rare]\nextensions = 'rare'\nrun = 'no-such-runtime {entry}'\n[expect]\n'a.rare' = 'accepted'",
    );
    project
        .file("p/submissions/a.rare", "")
        .judge("run p --out out")
        .exits(0)
        .verdicts(&[("a.rare", "skipped")])
        .says(&["`no-such-runtime` is not installed"]);
    let run = project
        .student("a.rare", "")
        .student("b.sh", ADD)
        .grade()
        .exits(3)
        .verdicts(&[("a.rare", "judge_error"), ("b.sh", "accepted")]);
    assert_eq!(run.student("a")["total"], json!(null));
}

#[test]
fn an_ambiguous_entry_point_lists_the_candidates_and_the_key() {
    let project = Project::adder("");
    project.student("two/first.c", ADD_C.replace("a + b", "0")).student("two/second.c", ADD_C);
    project
        .student("usual/main.c", ADD_C)
        .student("usual/scratch.c", "int main(void) { return 1; }");
    project
        .grade()
        .exits(3)
        .verdicts(&[("two", "judge_error"), ("usual", "accepted")])
        .says(&["first.c, second.c", "entry = "]);
    project.file("p/problem.toml", "entry = 'second.c'").grade().exits(0);
}

#[test]
fn clutter_is_never_a_submission_or_an_entry_point() {
    let project = Project::adder("");
    for clutter in ["README.md", "notes.pdf", ".DS_Store", "__MACOSX/._a.c", "._a.c"] {
        project
            .student(clutter, "int main() {}")
            .student(&format!("ann/{clutter}"), "int main() {}");
    }
    let run = project.student("ann/a.c", ADD_C).student("ben/report.pdf", "%PDF").grade().exits(1);
    let run = run
        .verdicts(&[("ann", "accepted"), ("ben", "missing")])
        .says(&["nothing runnable in report.pdf", "README.md, notes.pdf"]);
    assert_eq!(run.results["students"].as_array().unwrap().len(), 2);
}

#[test]
fn a_link_cannot_fetch_the_reference() {
    let project = Project::adder("");
    project
        .file("p/solution.sh", ADD)
        .student("thief/notes.txt", "")
        .student("fair/src/real.sh", ADD);
    symlink(project.path("p/solution.sh"), project.path("class/thief/main.sh")).unwrap();
    symlink("src/real.sh", project.path("class/fair/main.sh")).unwrap();
    symlink(project.path("p/solution.sh"), project.path("class/link.sh")).unwrap();
    project.grade().verdicts(&[
        ("thief", "missing"),
        ("fair", "accepted"),
        ("link.sh", "judge_error"),
    ]);
}

#[test]
fn students_whose_stems_collide_go_by_whole_names() {
    let project = Project::adder("");
    let run = project
        .student("ann.c", ADD_C)
        .student("ann.sh", ADD)
        .student("john.doe/a.sh", ADD)
        .grade()
        .exits(0);
    assert_eq!(
        ["ann.c", "ann.sh", "john.doe"].map(|name| run.row(name)["student"].clone()),
        ["ann.c", "ann.sh", "john.doe"]
    );
}

fn two_problems() -> Project {
    let project = Project::new();
    for (name, answer) in [("add", "3"), ("sub", "-1")] {
        project
            .file(&format!("problems/{name}/1.in"), "1 2\n")
            .file(&format!("problems/{name}/1.out"), answer);
    }
    project
}

#[test]
fn several_problems_make_one_total_in_either_layout() {
    for [ann_add, ann_sub, ben_add] in
        [["add/ann.sh", "sub/ann/x.sh", "add/ben.sh"], ["ann/add.sh", "ann/sub/x.sh", "ben/add.sh"]]
    {
        let project = two_problems();
        project.student(ann_add, ADD).student(ann_sub, SUBTRACT).student(ben_add, ADD);
        let run =
            project.judge("run problems --submissions class --out out").exits(1).says(&["Totals"]);
        assert_eq!(
            ["ann", "ben"]
                .map(|id| json!([run.student(id)["total"], run.student(id)["max_total"]])),
            [json!([2, 2]), json!([1, 2])]
        );
        assert_eq!(run.results["problems"][1]["submissions"][1]["verdict"], "missing");
    }
}

#[test]
fn problems_and_reports_are_no_part_of_a_solution() {
    let project = two_problems();
    project
        .file("add.sh", ADD)
        .file("sub.sh", SUBTRACT)
        .judge("run problems --solution . --out out")
        .exits(0);

    let project = Project::adder("reference = 'solution.sh'");
    project
        .file("p/solution.sh", ADD)
        .file(".git/config", "")
        .file("main.sh", "#!/bin/sh\nfind . -type f | grep -v cache");
    for _ in 0..2 {
        let run = project.judge("run p --solution . --out out").exits(1);
        let row = &run.results["problems"][0]["submissions"][1];
        assert_eq!(
            row["sources"]
                .as_array()
                .unwrap()
                .iter()
                .map(|source| &source["path"])
                .collect::<Vec<_>>(),
            ["main.sh"]
        );
    }
    let run = project.file("p/mine.sh", SUBTRACT).judge("run p --solution p --out out").exits(1);
    assert_eq!(run.row("p")["sources"].as_array().unwrap().len(), 1);
}

#[test]
fn leftovers_and_a_students_own_tests_do_not_break_the_build() {
    let project = Project::adder("");
    let (header, add) = ("int add(int, int);", "int add(int a, int b) { return a + b; }\n");
    let folders = [
        ("commented", format!("//#include \"add.c\"\n{USES_ADD_C}"), ("notes.txt", "")),
        ("included", format!("#include\"./add.c\"\n{USES_ADD_C}"), ("notes.txt", "")),
        ("assembly", USES_ADD_C.into(), ("add.s", ".globl add\nadd: ret\n")),
        ("tested", USES_ADD_C.into(), ("test_add.c", "#include <check.h>\nSTART_TEST(t) {}")),
        (
            "tried",
            USES_ADD_C.into(),
            ("test_it.c", "#include \"add.c\"\nint main(void) { return 1; }"),
        ),
        ("editor", USES_ADD_C.into(), ("tempCodeRunnerFile.c", "return a")),
    ];
    for (name, main, (extra, content)) in &folders {
        project
            .student(&format!("{name}/sum.c"), main)
            .student(&format!("{name}/{extra}"), content)
            .student(&format!("{name}/add.h"), header);
        project.student(
            &format!("{name}/add.c"),
            format!("{add}#ifdef TEST\nint main(void) {{ return 1; }}\n#endif\n"),
        );
    }
    project.student("script/sum.sh", ADD).student("script/test_sum.py", "assert False");
    project.grade().exits(0);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_cannot_leave_out_the_driver_or_a_groups_flags() {
    let project = Project::adder("files = ['main.c', 'add.h']");
    project.file("p/main.c", USES_ADD_C).file("p/add.h", "int add(int, int);");
    for (name, body, script) in [("cheat", "0", ADD), ("fair", "a + b", SUBTRACT)] {
        project.student(
            &format!("{name}/add.c"),
            format!("int add(int a, int b) {{ return {body}; }}"),
        );
        project
            .student(&format!("{name}/Makefile"), "all:\n\tcp x.sh main\n")
            .student(&format!("{name}/x.sh"), script);
    }
    project.grade().verdicts(&[("cheat", "wrong_answer"), ("fair", "accepted")]);

    let project = Project::adder(
        "[[group]]\nname = 'strict'\ncases = 'zero'\nlanguage.c.flags = ['-DSTRICT']",
    );
    let strict =
        "#ifdef STRICT\n__attribute__((destructor)) void f(void) { puts(\"!\"); }\n#endif\n";
    project.student("a/Makefile", "a: a.c\n").student("a/a.c", format!("{ADD_C}{strict}"));
    project
        .student("needs/Makefile", "a: a.c\n\tcc -DPLUS=+ a.c\n")
        .student("needs/a.c", ADD_C.replace("a + b", "a PLUS b"));
    project.student("chores/Makefile", "lint:\n\ttrue\n").student("chores/sum.sh", ADD);
    let run = project
        .grade()
        .verdicts(&[("needs", "judge_error"), ("chores", "accepted")])
        .says(&["language.make.flags"]);
    assert_eq!(run.each("a", "verdict"), json!(["accepted", "wrong_answer"]));
}

#[test]
#[ignore = "needs python3"]
fn the_python_file_that_is_meant_is_the_one_that_runs() {
    let right = "def total(): return sum(map(int, input().split()))\nif __name__ == '__main__': print(total())";
    let project = Project::adder("");
    project.file("assignment.toml", "problem.p.file = 'p1.py'");
    project
        .student("right/p1.py", "from main import total\nprint(total())")
        .student("right/main.py", right.replace("print(total())", "pass"));
    project.student("wrong/p1.py", "import main\nprint(99)").student("wrong/main.py", right);
    project.grade().verdicts(&[("right", "accepted"), ("wrong", "wrong_answer")]);

    let project = Project::with("[[case]]\ninput = '1 2'\ncall = 'total()'\nexpected = '3'");
    project.student("a/funcs.py", right).student("a/main.py", "import funcs").grade().exits(0);

    let project = Project::adder("");
    project
        .student("a/app/main.py", "from app.util import total\nprint(total())")
        .student("a/app/util.py", right)
        .grade()
        .exits(0);
}

#[test]
fn a_required_file_is_found_beside_a_readme_and_in_a_subfolder() {
    let project = Project::adder("required = ['sum.c']");
    for path in ["named/ann.c", "capital/Sum.c", "nested/src/sum.c"] {
        project
            .student(path, ADD_C)
            .student(&format!("{}/README.md", path.split('/').next().unwrap()), "");
    }
    project.student("nested/docs/notes.txt", "").grade().exits(0);
}

#[test]
fn a_lab_file_takes_along_what_it_needs_and_no_other_answer() {
    let project = two_problems();
    project
        .student("a/add.c", USES_ADD_C.replace("add.h", "util.h"))
        .student("a/util.h", "int add(int, int);");
    project.student("a/plus.c", "#include \"util.h\"\nint add(int a, int b) { return a + b; }");
    project
        .shell("a/sub.sh", ". ./lib.sh")
        .student("a/lib.sh", SUBTRACT)
        .student("a/unfinished.c", "oops");
    project
        .student("b/src/add.sh", ADD)
        .student("b/src/sub.sh", SUBTRACT)
        .student("b/docs/notes.txt", "");
    project.judge("run problems --submissions class --out out").exits(0);
}

#[test]
fn no_student_is_dropped_or_split_without_a_word() {
    let project = Project::adder("");
    project
        .student("p/a.sh", ADD)
        .student("bob/a.sh", SUBTRACT)
        .grade()
        .verdicts(&[("p", "accepted"), ("bob", "wrong_answer")]);
    let project = two_problems();
    project.student("add/Bob.sh", ADD).student("sub/bob.sh", SUBTRACT);
    project
        .judge("run problems --submissions class")
        .says(&["Bob, bob are graded as different students"]);
}

#[test]
#[ignore = "needs a JDK and python3"]
fn what_an_ide_adds_to_a_project_does_no_harm() {
    let project = Project::with("[[case]]\nexpected = 'ok'");
    let says = |word: &str| {
        format!("public static void main(String[] a) {{ System.out.println(\"{word}\"); }}")
    };
    project
        .student(
            "ide/src/Sum.java",
            format!("class Node {{ {} }} public class Sum {{ {} }}", says("no"), says("ok")),
        )
        .student("ide/src/module-info.java", "module lab { requires org.junit.jupiter.api; }")
        .student("ide/test/SumTest.java", "import junit.framework.TestCase;\nclass SumTest {}");
    project.grade().exits(0);

    let project = Project::with(
        "[[case]]\ncall = 'f()'\nexpected = '1'\n[[case]]\ncommand = 'test ! -e __init__.py'",
    );
    project.student("ide/hw.PY", "def f(): return 1").student("ide/__init__.py", "# my package");
    project.grade().exits(0);
}
