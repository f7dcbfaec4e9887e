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
