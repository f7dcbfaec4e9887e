//! One project that answers several problems.

use serde_json::Value;

use super::versions::SUM;
use super::{MAIN, RIGHT, WRONG, hand_in, zipped};
use crate::support::{ADD, Project};

fn lab() -> Project {
    let project = Project::new();
    for problem in ["add", "sum"] {
        project
            .file(&format!("p/{problem}/problem.toml"), "[[case]]\ninput = '1 2'\nexpected = '3'");
    }
    project
}

#[test]
fn an_answer_gets_what_it_uses_of_the_project() {
    let project = lab();
    let main = &*format!("#include \"../common/add.h\"\n{MAIN}");
    let plain = &*format!("#include \"sub.h\"\n{MAIN}");
    hand_in(&project, "shares", &[("add/main.c", main), ("common/add.h", RIGHT)]);
    hand_in(&project, "unsure", &[("add/main.c", main), ("common/add.h", WRONG)]);
    hand_in(&project, "lacks", &[("add/main.c", main), ("other/sub.h", RIGHT)]);
    hand_in(&project, "include", &[("src/add.c", plain), ("include/sub.h", RIGHT)]);
    let declared = &*format!("#include \"../include/calc.h\"\n{MAIN}");
    let header = ("include/calc.h", "int add(int a, int b);\n");
    hand_in(&project, "split", &[("add/main.c", declared), header, ("src/calc.c", RIGHT)]);
    hand_in(&project, "declares", &[("add.c", MAIN), ("helper.c", RIGHT)]);
    hand_in(&project, "wrong", &[("add.c", MAIN), ("helper.c", WRONG)]);
    hand_in(&project, "borrows", &[("add/main.c", MAIN), ("solution/helper.c", RIGHT)]);
    hand_in(&project, "stub", &[("add.c", "// To do\n"), ("add/main.sh", ADD)]);
    let run = project.grade().verdicts(&[
        ("shares", "accepted"),
        ("unsure", "judge_error"),
        ("lacks", "compile_error"),
        ("include", "accepted"),
        ("split", "accepted"),
        ("declares", "accepted"),
        ("wrong", "wrong_answer"),
        ("borrows", "compile_error"),
        ("stub", "accepted"),
    ]);
    assert_eq!(run.student("unsure")["total"], Value::Null);
    run.says(&["it uses common, which lies outside add/"]);
}

#[test]
#[ignore = "needs python3, java and cargo"]
fn packages_and_data_of_the_project_are_found() {
    let project = lab();
    let opens = |path: &str| format!("import os\nopen({path})\n{SUM}");
    hand_in(
        &project,
        "joins",
        &[("add.py", &opens("os.path.join('data', 'd.txt')")), ("data/d.txt", "")],
    );
    hand_in(&project, "above", &[("add/main.py", &opens("'d.txt'")), ("d.txt", "")]);
    hand_in(
        &project,
        "itself",
        &[("add/main.py", "import os\nfrom add.work import *\n"), ("add/work.py", SUM)],
    );
    hand_in(&project, "absent", &[("add/main.py", &opens("'d.txt'")), ("e.txt", "")]);
    let main = "package add; import util.Three; public class Main { \
        public static void main(String[] x) { System.out.println(Three.N); } }";
    let three = "package util; public class Three { public static final int N = 3; }";
    hand_in(&project, "java", &[("src/add/Main.java", main), ("src/util/Three.java", three)]);
    let manifest = ("Cargo.toml", "[package]\nname = \"lab\"\nversion = \"0.1.0\"\n");
    let program = ("src/bin/add.rs", "fn main() { println!(\"{}\", lab::N); }");
    hand_in(&project, "cargo", &[manifest, program, ("src/lib.rs", "pub const N: i32 = 3;")]);
    project.grade().verdicts(&[
        ("joins", "accepted"),
        ("above", "accepted"),
        ("itself", "accepted"),
        ("absent", "runtime_error"),
        ("java", "accepted"),
        ("cargo", "judge_error"),
    ]);
}

#[test]
fn an_archive_beside_a_problems_folder_loses_no_student() {
    let project = lab();
    project.student("add/ann.sh", ADD).student("sum/ann.sh", ADD);
    project.student("sum.zip", zipped(&[("ann.sh", ADD)]));
    project.grade().exits(0);
    project.student("sum.zip", zipped(&[("ann.sh", ADD), ("bo.sh", ADD)]));
    project.grade().exits(2).says(&["sum.zip both hold work on sum, and only the second has bo"]);
}

#[test]
fn an_answer_gets_the_flags_that_the_shared_build_file_gives_it() {
    let project = lab();
    let main = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", K); }\n";
    let hashes = "#include <stdio.h>\n#include <resolv.h>\n\
        int main(void) { printf(\"%d\\n\", 3 + 0 * ns_get16((const unsigned char *)\"ab\")); }\n";
    let rules =
        "sum: sum.c\n\tcc -DK=4 -o sum sum.c\nadd: add.c\n\tcc $(D) -o add add.c\nD = -DK=3\n";
    let targets = "add_executable(one add.c)\nadd_executable(two sum.c)\n\
        target_compile_definitions(one PRIVATE K=3)\ntarget_compile_definitions(two PRIVATE K=4)\n";
    for (student, path, source, build_file) in [
        ("variable", "add.c", main, ("Makefile", "CFLAGS = -DK=3\ndebug: CFLAGS += -DK=4\n")),
        ("rule", "add.c", main, ("Makefile", rules)),
        ("folder", "add/main.c", main, ("Makefile", "CFLAGS = -DK=3\n")),
        ("library", "add.c", hashes, ("Makefile", "LDLIBS = -lresolv\n")),
        ("target", "add.c", main, ("CMakeLists.txt", targets)),
        ("global", "add.c", main, ("CMakeLists.txt", "add_compile_definitions(K=3)\n")),
        (
            "debug",
            "add.c",
            main,
            ("Makefile", "CFLAGS = -DK=3\nall: add\ndebug: add.c\n\tcc -DK=4 add.c\n"),
        ),
        ("wrong", "add.c", main, ("Makefile", "CFLAGS = -DK=4\n")),
        ("undefined", "add.c", main, ("Makefile", "CFLAGS = -DL=3\n")),
        ("unsure", "add.c", main, ("Makefile", "ifndef X\nCFLAGS = -DK=3\nendif\n")),
    ] {
        hand_in(&project, student, &[(path, source), build_file]);
    }
    project.grade().verdicts(&[
        ("variable", "accepted"),
        ("rule", "accepted"),
        ("folder", "accepted"),
        ("library", "accepted"),
        ("target", "accepted"),
        ("global", "accepted"),
        ("debug", "accepted"),
        ("wrong", "wrong_answer"),
        ("undefined", "compile_error"),
        ("unsure", "judge_error"),
    ]);
}

#[test]
fn an_answer_that_fails_for_want_of_what_stayed_behind_gets_no_zero() {
    let project = lab();
    let (data, computed) = (("three.cfg", "3\n"), "#!/bin/sh\nn=three\ncat $n.cfg\n");
    hand_in(&project, "word", &[("add.sh", "#!/bin/sh\ncat three.cfg\n"), data]);
    hand_in(&project, "computed", &[("add.sh", computed), data]);
    hand_in(&project, "absent", &[("add.sh", computed), ("four.cfg", "3\n")]);
    hand_in(&project, "wrong", &[("add.sh", "#!/bin/sh\necho 4\n"), data]);
    let old_style = "int\nadd(a, b)\nint a, b;\n{ return a + b; }\n";
    hand_in(&project, "linked", &[("add.c", MAIN), ("old_style.c", old_style)]);
    hand_in(&project, "other", &[("add.c", MAIN), ("sum.c", &format!("{MAIN}{RIGHT}"))]);
    let run = project.grade().verdicts(&[
        ("word", "accepted"),
        ("computed", "judge_error"),
        ("absent", "runtime_error"),
        ("wrong", "wrong_answer"),
        ("linked", "judge_error"),
        ("other", "compile_error"),
    ]);
    run.says(&["it fails without three.cfg"]);
}

#[test]
#[ignore = "needs python3 and java"]
fn resources_drivers_and_the_name_that_is_asked_for_are_found() {
    let project = lab();
    project.file("p/assignment.toml", "[problem.add]\nfile = 'q1.py'\n[problem.sum]\n");
    let helper = ("add.py", "def add(a, b):\n    return a + b\n");
    hand_in(&project, "asked", &[("q1.py", SUM), helper]);
    hand_in(&project, "mistaken", &[("q1.py", "print(4)\n"), helper]);
    hand_in(&project, "rival", &[("q1.py", "print(4)\n"), ("add.py", SUM)]);
    let matches = "import glob\nprint(open(glob.glob('*.csv')[0]).read())\n";
    hand_in(&project, "matches", &[("q1.py", matches), ("a.csv", "3")]);
    let loads = "print(__import__('th' + 'ree').N)\n";
    hand_in(&project, "loads", &[("q1.py", loads), ("three.py", "N = 3\n")]);
    let class = |name: &str, value: &str| {
        format!(
            "public class {name} {{\npublic static void main(String[] x) throws Exception {{\n\
            System.out.println({value}); }} }}"
        )
    };
    let reader = class("Add", "(char) Add.class.getResourceAsStream(\"/d.txt\").read()");
    let resource = ("src/main/resources/d.txt", "3");
    hand_in(&project, "maven", &[("src/main/java/Add.java", &reader), resource]);
    let driver = class("AddTest", "Add.to(new java.util.Scanner(System.in).nextInt())");
    let adds = ("Add.java", "public class Add { static int to(int a) { return a + 2; } }");
    hand_in(&project, "driver", &[("AddTest.java", &driver), adds]);
    project.grade().verdicts(&[
        ("asked", "accepted"),
        ("mistaken", "wrong_answer"),
        ("rival", "judge_error"),
        ("matches", "accepted"),
        ("loads", "judge_error"),
        ("maven", "accepted"),
        ("driver", "accepted"),
    ]);
}

#[test]
fn a_stub_beside_the_answer_gets_no_zero() {
    let (stub, whole) =
        ("int main(void) {\n    // To do\n    return 0;\n}\n", &*format!("{MAIN}{RIGHT}"));
    let project = lab();
    hand_in(&project, "nested", &[("add.c", stub), ("src/add.c", whole)]);
    hand_in(&project, "named", &[("add.c", stub), ("add_solution.c", whole)]);
    hand_in(&project, "old", &[("add.c", stub), ("old/add.c", whole)]);
    let reads = "#include <stdio.h>\nint main(void) { int a; scanf(\"%d\", &a); /* TODO */ }";
    hand_in(&project, "reads", &[("add.c", reads), ("src/add.c", whole)]);
    hand_in(&project, "undone", &[("add.c", stub), ("sum.c", whole)]);
    hand_in(&project, "wrong", &[("add.c", &format!("{MAIN}{WRONG}")), ("src/add.c", whole)]);
    project.grade().says(&["add.c is not filled in, and the answer may be src/add.c"]).verdicts(&[
        ("nested", "judge_error"),
        ("named", "judge_error"),
        ("old", "wrong_answer"),
        ("undone", "wrong_answer"),
        ("reads", "judge_error"),
        ("wrong", "wrong_answer"),
    ]);

    let project = Project::adder("required = ['lab.sh']\nentry = 'lab.sh'");
    let stub = ("lab.sh", "#!/bin/sh\n# To do\n");
    hand_in(&project, "starter", &[stub, ("Lab 3/lab.sh", ADD)]);
    hand_in(&project, "old", &[stub, ("old/lab.sh", ADD)]);
    project.grade().verdicts(&[("starter", "judge_error"), ("old", "wrong_answer")]);
}

#[test]
fn a_half_filled_starter_under_the_name_that_is_asked_for_gets_no_zero() {
    let project = Project::new();
    project.file("p/assignment.toml", "[problem.add]\nfile = 'q1.c'");
    for name in ["add", "sum"] {
        project
            .file(&format!("p/{name}/problem.toml"), "case = [{ input = '1 2', expected = '3' }]");
    }
    let (right, wrong) = (&*format!("{MAIN}{RIGHT}"), &*format!("{MAIN}{WRONG}"));
    hand_in(&project, "starter", &[("q1.c", wrong), ("add.c", right)]);
    hand_in(&project, "right", &[("q1.c", right), ("add.c", wrong)]);
    project.grade().verdicts(&[("starter", "judge_error"), ("right", "accepted")]);
}

#[test]
fn an_answer_takes_its_only_main_along_and_is_left_to_staff_where_there_are_two() {
    let project = Project::new();
    for id in ["add", "mul"] {
        project.file(&format!("lab/{id}/1.in"), "").file(&format!("lab/{id}/1.out"), "");
    }
    project.student("ann/add.c", "int main(void) {}").student("ann/mul.h", "int one(void);");
    project.student("ann/mul.c", "#include \"mul.h\"\nint one(void) { return 1; }");
    let main = "#include \"mul.h\"\nint main(void) { one(); }";
    let command = "run lab/add lab/mul --submissions class --out out";
    project.student("ann/main2.c", main).judge(command).exits(0);
    project
        .student("ann/main3.c", main)
        .judge(command)
        .exits(3)
        .says(&["it fails without main2.c"]);
}
