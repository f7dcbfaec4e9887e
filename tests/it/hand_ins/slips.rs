//! Hand-ins with a file under the wrong name or in the wrong place, or made for another machine.

use std::io::Write;
use std::process::Stdio;

use flate2::Compression;
use flate2::write::GzEncoder;
use rustix::process::{Pid, Signal, kill_process};

use super::versions::{SUM, Student, grade};
use super::{MAIN, RIGHT, WRONG, note_kinds, zipped};
use crate::support::{Project, eventually};

const ADD_PY: &str = "def add(a, b):\n    return a + b\n";

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn tar_header(path: &str, size: usize) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(path).unwrap();
    header.set_size(size as u64);
    header.set_mode(0o644);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn another_version_is_not_linked_for_a_file_that_gives_nothing() {
    let slip = "int Add(int a, int b) { return a + b; }";
    let class: &[Student] = &[
        ("blank", "judge_error", &[("main.c", MAIN), ("add.c", ""), ("add2.c", RIGHT)]),
        ("below", "judge_error", &[("main.c", MAIN), ("add.c", "// TODO"), ("x/add.c", RIGHT)]),
        ("slip", "judge_error", &[("main.c", MAIN), ("add.c", slip), ("add_v1.c", RIGHT)]),
        ("parts", "accepted", &[("main.c", MAIN), ("vec.c", "void f() {}"), ("vec3.c", RIGHT)]),
        ("spare", "accepted", &[("main.c", MAIN), ("add.c", RIGHT), ("add2.c", "")]),
        ("starter", "accepted", &[("main.c", MAIN), ("add.c", RIGHT), ("add_starter.c", WRONG)]),
    ];
    grade(&Project::adder(""), class).says(&["gets nothing from add.c, and add2.c would"]);
}

#[test]
fn a_required_file_counts_wherever_it_lies_and_a_near_name_is_ungraded() {
    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    project.file("p/main.c", MAIN);
    let includes = &*format!("#include \"../include/add.h\"\n{RIGHT}");
    let class: &[Student] = &[
        ("wrapped", "compile_error", &[("lab/add.c", ""), ("lab/add2.c", RIGHT)]),
        ("twice", "accepted", &[("add.c", RIGHT), ("other.c", WRONG)]),
        ("wrong", "wrong_answer", &[("add.c", WRONG), ("other.c", RIGHT)]),
        ("moved", "accepted", &[("src/add.c", includes), ("include/add.h", "")]),
        ("ending", "judge_error", &[("add.cpp", RIGHT)]),
        ("prefix", "judge_error", &[("jo_add.c", RIGHT), ("util.c", "")]),
        ("header", "missing", &[("add.h", "int add(int, int);")]),
        ("report", "missing", &[("add.pdf", "%PDF")]),
    ];
    grade(&project, class).says(&["add.cpp may be meant as it"]);

    let right = &*format!("{MAIN}{RIGHT}");
    let class: &[Student] = &[("blank", "judge_error", &[("sum.c", ""), ("other.c", right)])];
    grade(&Project::adder("required = ['sum.c']"), class);
    let class: &[Student] = &[("copy", "accepted", &[("lab (1).c", right), ("main.c", MAIN)])];
    grade(&Project::adder("entry = 'lab.c'"), class);
}

#[test]
fn a_program_is_found_where_its_author_had_it() {
    let right = &*format!("{MAIN}{RIGHT}");
    let includes = &*format!("#include \"calc/add.h\"\n{MAIN}");
    let project = Project::adder("");
    let venv = [("main.c", MAIN), ("lib/add.c", RIGHT), ("pyvenv.cfg", "")];
    project.student("venv/a.zip", zipped(&venv));
    project.student("packed/a.zip", zipped(&[("lab/.vscode/main.c", right)]));
    project.student("bare/lab", zipped(&[("main.c", right)]));
    let mut tar = [tar_header("main.c", right.len()), right.into()].concat();
    tar.resize(2048, 0);
    project.student("again/lab.tar (1).gz", gzipped(&tar));
    let class: &[Student] = &[
        ("venv", "accepted", &[]),
        ("packed", "accepted", &[]),
        ("again", "accepted", &[]),
        ("bare", "judge_error", &[]),
        ("numbered", "judge_error", &[("main.c.1", right)]),
        ("picture", "missing", &[("main.c.png", "PNG")]),
        ("editor", "accepted", &[(".vscode/main.c", right), (".vscode/tasks.json", "{}")]),
        ("beside", "compile_error", &[(".vscode/main.c", right), ("main.c", "")]),
        ("nested", "accepted", &[("src/main.c", includes), ("include/calc/add.h", RIGHT)]),
        ("sibling", "accepted", &[("app/main.c", includes), ("calc/add.h", RIGHT)]),
        ("attempt", "judge_error", &[("main.c", &format!("{MAIN}{WRONG}")), ("lab.c", right)]),
        ("named-old", "judge_error", &[("old.c", MAIN), ("add.c", RIGHT)]),
    ];
    let run = grade(&project, class);
    assert_eq!(note_kinds(&run, "editor"), ["read_as"]);
}

#[test]
fn a_header_in_its_own_folder_goes_with_the_file_named_for_a_problem() {
    let project = Project::new();
    for problem in ["plus", "other"] {
        project.file(&format!("p/{problem}/1.in"), "1 2").file(&format!("p/{problem}/1.out"), "3");
        project.student(&format!("a/{problem}.c"), format!("#include \"add.h\"\n{MAIN}"));
    }
    project.student("a/include/add.h", RIGHT);
    assert_eq!(project.grade().student("a")["total"], 2);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_builds_as_it_did_for_its_author() {
    let right = ("main.c", &*format!("{MAIN}{RIGHT}"));
    let maths =
        format!("#include <math.h>\n{MAIN}int add(int a, int b) {{ return pow(a + b, !!a); }}");
    let rule = |flags: &str| format!("sum: main.c\n\tcc {flags} -o sum main.c\n");
    let folder = "obj/sum: main.c | obj\n\tcc -o $@ main.c\nobj:\n\tmkdir obj\n";
    let depends = "sum: main.o\n\tcc -o sum main.o\n-include main.d\n";
    let stale = ("main.d", "main.o: main.c /Library/stdio.h\n");
    let class: &[Student] = &[
        ("folder", "accepted", &[right, ("Makefile", folder), ("obj/main.o", "")]),
        ("stale", "accepted", &[right, ("Makefile", depends), stale]),
        ("apple", "accepted", &[right, ("Makefile", &rule("-arch arm64 -std=c23"))]),
        ("maths", "accepted", &[("main.c", &maths), ("Makefile", &rule(""))]),
        ("qmake", "accepted", &[right, ("Makefile", "# Generated by qmake\nsum: C:/Qt/a.pri\n")]),
        ("mistake", "compile_error", &[right, ("Makefile", &rule("absent.c"))]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn a_python_module_is_not_run_in_place_of_the_program() {
    let user = "from ops import add\nprint(add(*map(int, input().split())))\n";
    let template = "def print_hi(name):\n    print(f\"Hi, {name}\")\n\
        if __name__ == \"__main__\":\n    print_hi(\"PyCharm\")\n";
    let unfinished = "def main():\n    input()\n";
    let class: &[Student] = &[
        ("test", "accepted", &[("test.py", user), ("ops.py", ADD_PY)]),
        ("unfinished", "wrong_answer", &[("test.py", SUM), ("lab.py", unfinished)]),
        ("main", "accepted", &[("main.py", ADD_PY), ("lab.py", SUM)]),
        ("copy", "wrong_answer", &[("lab.py", ADD_PY), ("lab_old.py", SUM)]),
        ("formatted", "accepted", &[("main.py", template), ("lab.py", SUM)]),
        ("demo", "judge_error", &[("lab.py", ADD_PY), ("demo/sum.py", SUM)]),
        ("tests", "wrong_answer", &[("lab.py", ADD_PY), ("tests/lab.py", SUM)]),
        ("maid", "judge_error", &[("old_maid.py", SUM), ("maid.py", ADD_PY)]),
        ("checkpoint", "judge_error", &[("lab.py", ""), ("lab-checkpoint.py", SUM)]),
        ("notebook", "judge_error", &[("lab.ipynb", "{}")]),
    ];
    grade(&Project::adder(""), class);

    let stub = "def add(a, b):\n    \"\"\"Adds.\"\"\"\n    pass\n";
    let class: &[Student] = &[
        ("stub", "judge_error", &[("main.py", stub), ("lab.py", ADD_PY)]),
        ("version", "judge_error", &[("main.py", stub), ("main_v2.py", ADD_PY)]),
        ("filled", "accepted", &[("main.py", ADD_PY), ("lab.py", stub)]),
    ];
    grade(&Project::with("[[case]]\ncall = 'add(1, 2)'\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs node"]
fn an_index_that_only_exports_is_not_the_program() {
    let sum = "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\n\
        console.log(a + b);\n";
    let (user, index) = (&*format!("require('./lib');\n{sum}"), "module.exports = {};\n");
    let manifest = r#"{ "main": "index.js", "scripts": { "start": "node app.js" } }"#;
    let class: &[Student] = &[
        ("folder", "accepted", &[("app.js", user), ("lib/index.js", index)]),
        ("start", "accepted", &[("app.js", sum), ("index.js", index), ("package.json", manifest)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs javac"]
fn a_blank_class_is_not_filled_from_another_version() {
    let main = "class Main { public static void main(String[] a) { System.out.println(A.n); } }";
    let (main, filled) = (("Main.java", main), "class A { static int n = 3; }");
    let class: &[Student] = &[
        ("blank", "judge_error", &[main, ("A.java", ""), ("A2.java", filled)]),
        ("spare", "accepted", &[main, ("A.java", filled), ("A2.java", "")]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs rustc"]
fn a_cargo_project_works_under_a_driver_beside_its_manifest() {
    let project =
        Project::with("required = ['n.rs']\nfiles = ['main.rs']\n[[case]]\nexpected = '3'");
    project.file("p/main.rs", "mod n;\nfn main() { println!(\"{}\", n::N); }");
    let manifest = ("Cargo.toml", "[package]\nname = 'lab'\nversion = '0.1.0'\n");
    let class: &[Student] = &[
        ("right", "accepted", &[manifest, ("src/n.rs", "pub const N: u8 = 3;")]),
        ("wrong", "wrong_answer", &[manifest, ("src/n.rs", "pub const N: u8 = 4;")]),
    ];
    grade(&project, class);
}

#[test]
fn a_signal_stops_the_reading_of_an_archive() {
    const MIB: usize = 1 << 20;
    let project = Project::adder("");
    // What is left out is still decompressed, which takes seconds here.
    let mut archive = gzipped(&tar_header(".git/pack", 1024 * MIB));
    archive.extend(gzipped(&vec![0; MIB]).repeat(1025));
    project.student("a.tgz", archive).file("tmp/kept", "");
    let mut command = project.command("run p --submissions class --out out -v");
    let log = std::fs::File::create(project.path("log")).unwrap();
    command.env("TMPDIR", project.path("tmp")).stdout(Stdio::null()).stderr(log);
    let mut judge = command.spawn().unwrap();
    eventually("it unpacks", || project.read("log").contains("a.tgz go in the temporary folder"));
    kill_process(Pid::from_child(&judge), Signal::TERM).unwrap();
    assert_eq!(judge.wait().unwrap().code(), None);
    assert!(!project.read("log").contains("unpacked class/a.tgz"));
    assert!(!project.path("out/results.json").exists());
    assert_eq!(std::fs::read_dir(project.path("tmp")).unwrap().count(), 1);
}
