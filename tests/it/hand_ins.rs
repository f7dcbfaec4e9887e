//! Hand-ins as students really upload them.

mod as_seen;
mod beside_drivers;
mod clones;
mod corpus;
mod entry_points;
mod faulty_problems;
mod imported;
mod java_packages;
mod labs;
mod layouts;
mod misplaced;
mod missing_parts;
mod mixed_cases;
mod other_compilers;
mod other_machines;
mod other_systems;
mod other_toolchains;
mod own_mains;
mod parts;
mod printed_answers;
mod problem_slips;
mod slips;
mod source_rules;
mod surroundings;
mod trial_data;
mod under_commands;
mod under_tools;
pub mod versions;

use std::io::{Cursor, Write};

use serde_json::json;

use crate::support::{ADD, Project, Run};

const MAIN: &str = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", add(a, b)); }\n";
const RIGHT: &str = "int add(int a, int b) { return a + b; }\n";
const WRONG: &str = "int add(int a, int b) { return a * b; }\n";
const BROKEN: &str = "int add(int a, int b) { return a + ; }\n";
const GREETS: &str = "#include <stdio.h>\nint main(void) { puts(\"A new project\"); return 0; }\n";

fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn hand_in(project: &Project, student: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        project.student(&format!("{student}/{path}"), text);
    }
}

fn note_kinds<'a>(run: &'a Run, name: &str) -> Vec<&'a str> {
    let notes = run.row(name)["notes"].as_array().into_iter().flatten();
    notes.map(|note| note["kind"].as_str().unwrap()).collect()
}

#[test]
fn copies_and_unused_files_are_left_out_but_no_other_version_comes_in() {
    let project = Project::adder("");
    let classmates: [(&str, &[_]); 8] = [
        ("copy", &[("add.c", RIGHT), ("add (1).c", RIGHT)]),
        (
            "copied-folder",
            &[("add.c", RIGHT), ("x - Copy/add.c", RIGHT), ("x - Copy/main.c", MAIN)],
        ),
        ("unused", &[("add.c", RIGHT), ("notes.c", "int scratch(void) { oops")]),
        ("tidy", &[("add.c", RIGHT), (".history/add_1.c", WRONG), (".old/add.c", WRONG)]),
        ("wrong", &[("add.c", WRONG), ("add_old.c", RIGHT)]),
        ("broken", &[("add.c", BROKEN), ("add_old.c", RIGHT)]),
        ("mangled", &[("add.c", "oops"), ("backup/add.c", RIGHT)]),
        ("rivals", &[("one.c", RIGHT), ("two.c", WRONG)]),
    ];
    for (student, files) in classmates {
        hand_in(&project, student, files);
        hand_in(&project, student, &[("main.c", MAIN)]);
    }
    let run = project.grade().verdicts(&[
        ("copy", "accepted"),
        ("copied-folder", "accepted"),
        ("unused", "accepted"),
        ("tidy", "accepted"),
        ("wrong", "wrong_answer"),
        ("broken", "compile_error"),
        ("mangled", "compile_error"),
        ("rivals", "compile_error"),
    ]);
    let text = "An identical copy was left out: add (1).c (of add.c).";
    assert_eq!(run.row("copy")["notes"], json!([{ "kind": "copy_left_out", "text": text }]));
    assert_eq!(note_kinds(&run, "unused"), ["unused_left_out"]);
    assert!(note_kinds(&run, "tidy").is_empty());

    project.file("p/problem.toml", "forgive = false").grade().verdicts(&[
        ("copy", "compile_error"),
        ("unused", "compile_error"),
        ("tidy", "accepted"),
    ]);
}

#[test]
fn no_other_program_takes_the_place_of_a_broken_main() {
    let project = Project::adder("");
    let program = format!("{MAIN}{RIGHT}");
    let mut verdicts = Vec::new();
    for (student, broken, text, other) in [
        ("old", "main.c", "int main( {", "main_old.c"),
        ("empty", "main.c", "", "main2.c"),
        ("backup", "lab.c", "int main( {", "backup/lab.c"),
        ("scratch", "lab.c", "int main( {", "scratch.c"),
    ] {
        hand_in(&project, student, &[(broken, text), (other, &program)]);
        // An empty file may just be unused, so only staff can say what counts.
        verdicts.push((student, if text.is_empty() { "judge_error" } else { "compile_error" }));
    }
    let main = format!("#include \"add.h\"\n{MAIN}");
    hand_in(
        &project,
        "helper",
        &[("main.c", &main), ("add.h", ""), ("add.c", "oops"), ("b.c", RIGHT)],
    );
    let gives_up = GREETS.replace("A new project", "I give up");
    hand_in(&project, "text", &[("main.c", &gives_up), ("lab.c", &program)]);
    project
        .grade()
        .verdicts(&verdicts)
        .verdicts(&[("helper", "compile_error"), ("text", "judge_error")]);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_is_used_in_a_subfolder_and_keeps_the_files_that_it_names() {
    let project = Project::adder("");
    let makefile = "sum:\n\tcc -DPLUS=+ -o sum Main.c plus.c\n";
    let add = RIGHT.replace('+', "PLUS");
    let files = [
        ("lab/Makefile", makefile),
        ("lab/main.c", MAIN),
        ("lab/plus.c", &add),
        ("lab/a.c", &add),
        ("notes.txt", ""),
    ];
    hand_in(&project, "a", &files);
    assert_eq!(
        note_kinds(&project.grade().exits(0), "a"),
        ["copy_left_out", "read_as", "name_corrected"]
    );
}

#[test]
#[ignore = "needs python3"]
fn a_python_project_starts_as_it_does_for_its_author() {
    let project = Project::with("[[case]]\nexpected = '3'");
    let module = "def f():\n    return 3\n";
    let classmates: [(&str, &[_]); 7] = [
        ("main-is-a-module", &[("main.py", module), ("app.py", "import main\nprint(main.f())")]),
        ("not-a-test", &[("h.py", module), ("testscores.py", "import h\nprint(h.f())")]),
        ("relative", &[("app/h.py", module), ("app/__main__.py", "from .h import f\nprint(f())")]),
        (
            "src",
            &[
                ("src/app/h.py", module),
                ("src/app/main.py", "from app.h import f\nprint(f())"),
                ("setup.py", ""),
            ],
        ),
        ("built", &[("lab.py", "print(3)"), ("setup.py", ""), ("build/lib/main.py", "print(2)")]),
        ("above", &[("src/a.py", "print(open('../data/n.txt').read())"), ("data/n.txt", "3")]),
        (
            "joined",
            &[
                ("a.py", "import os\nprint(open(os.path.join('Data', 'n.txt')).read())"),
                ("data/n.txt", "3"),
            ],
        ),
    ];
    classmates.iter().for_each(|(student, files)| hand_in(&project, student, files));
    project.grade().exits(0);
}

#[test]
fn a_backup_is_not_taken_for_a_required_file_that_is_misnamed() {
    let project = Project::adder("required = ['sum.c']");
    let (wrong, right) = (format!("{MAIN}{WRONG}"), format!("{MAIN}{RIGHT}"));
    hand_in(&project, "a", &[("lab1.c", &wrong), ("backup/sum.c", &right)]);
    let run = project.grade().verdicts(&[("a", "wrong_answer")]);
    assert_eq!(run.row("a")["notes"][0]["text"], "lab1.c was taken for sum.c.");
}

#[test]
fn only_a_visible_case_confirms_a_guess() {
    let program = format!("{MAIN}{RIGHT}");
    let grade = |visible: &str, hidden: &str| {
        let project = Project::with(&format!(
            "[[case]]\nname = 'h'\nhidden = true\ninput = '2 2'\nexpected = '{hidden}'\n\
             [[case]]\nname = 'v'\ninput = '1 2'\nexpected = '{visible}'\n\
             [[group]]\nname = 'both'\ncases = ['h', 'v']\nscoring = 'all'"
        ));
        hand_in(&project, "lab", &[("main.c", GREETS), ("lab.c", &program)]);
        hand_in(&project, "old", &[("main.c", GREETS), ("main_old.c", &program)]);
        hand_in(&project, "own", &[("main.c", &format!("{MAIN}{WRONG}")), ("lab.c", &program)]);
        project.grade()
    };
    let run = grade("3", "4").verdicts(&[
        ("lab", "accepted"),
        ("old", "wrong_answer"),
        ("own", "judge_error"),
    ]);
    assert_eq!(note_kinds(&run, "lab"), ["template_left_out"]);
    assert_eq!(note_kinds(&grade("3", "5"), "lab"), ["template_left_out"]);
    let run = grade("9", "4");
    assert!(note_kinds(&run, "lab").is_empty());
    assert_eq!(run.case("lab", "h")["verdict"], "wrong_answer");
}

#[test]
fn a_copy_costs_nothing_where_every_case_is_hidden() {
    let project = Project::with("[[case]]\nhidden = true\ninput = '1 2'\nexpected = '3'");
    hand_in(&project, "a", &[("main.c", MAIN), ("add.c", RIGHT), ("add (1).c", RIGHT)]);
    project.grade().exits(0);
}

#[test]
fn stress_tests_the_reading_that_was_graded() {
    let project = Project::adder("reference = 'add.sh'\ngenerator = 'generate.sh'");
    project.file("p/add.sh", ADD).file("p/generate.sh", "#!/bin/sh\necho 70 1\n");
    let program = |add: &str| format!("{MAIN}{add}");
    let sly = RIGHT.replace("a + b", "a < 9 ? a + b : 0");
    hand_in(&project, "right", &[("main.c", GREETS), ("lab.c", &program(RIGHT))]);
    hand_in(&project, "sly", &[("main.c", GREETS), ("lab.c", &program(&sly))]);
    let run = project.grade_with("--stress 2");
    assert_eq!(run.row("right")["counterexample"], json!(null));
    assert_eq!(run.row("sly")["counterexample"]["actual"], "0\n");
}

#[test]
fn a_main_of_ones_own_gives_way_to_the_driver_and_is_still_compiled() {
    for driver in [MAIN.to_owned(), format!("#include \"add.c\"\n{MAIN}")] {
        let project =
            Project::adder("files = ['driver.c']\nlanguage.c.flags = ['-Wall', '-Werror']");
        project.file("p/driver.c", driver);
        let own = "static int one(void) { return 1; }\nint main(void) { add(one(), 2); }\n";
        hand_in(&project, "right", &[("add.c", &format!("{RIGHT}{own}")), ("b.c", "int b;")]);
        hand_in(&project, "wrong", &[("add.c", &format!("{WRONG}{MAIN}"))]);
        hand_in(&project, "broken", &[("add.c", &format!("{RIGHT}int main(void) {{ oops; }}"))]);
        let run = project.grade().verdicts(&[
            ("right", "accepted"),
            ("wrong", "wrong_answer"),
            ("broken", "compile_error"),
        ]);
        assert_eq!(note_kinds(&run, "right"), ["own_main_ignored"]);
    }
}

#[test]
fn a_marker_hides_no_work_and_an_environment_counts_against_no_bound() {
    let project = Project::adder("");
    for marker in ["CMakeCache.txt", "pyvenv.cfg", "CACHEDIR.TAG"] {
        let files = [("lab/sum.sh", ADD), (&format!("lab/{marker}"), "")];
        project.student(&format!("{marker}.zip"), zipped(&files));
    }
    let paths: Vec<_> = (0..20_001).map(|index| format!("env/lib/{index}.py")).collect();
    let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), "")).collect();
    files.push(("sum.sh", ADD));
    project.student("large.zip", zipped(&files));
    files.push(("env/pyvenv.cfg", ""));
    let run = project.student("environment.zip", zipped(&files)).grade().verdicts(&[
        ("CMakeCache.txt.zip", "accepted"),
        ("pyvenv.cfg.zip", "accepted"),
        ("CACHEDIR.TAG.zip", "accepted"),
        ("environment.zip", "accepted"),
        ("large.zip", "judge_error"),
    ]);
    run.says(&["large.zip unpacks to more than"]);
}

#[test]
fn work_is_found_in_a_deeper_archive_and_in_an_exported_jar() {
    let project = Project::adder("");
    let archive = zipped(&[("sum.sh", ADD)]);
    project.student("deep/code/lab.zip", &archive).student("deep/report/lab.pdf", "%PDF");
    project.student("history/lab.zip", &archive).student("history/.history/a.sh", "#!/bin/sh");
    project.student("exported/lab.jar", &archive).grade().exits(0);
}

#[test]
fn a_data_file_is_found_in_other_capitals_and_the_cases_file_comes_first() {
    let project = Project::with("[[case]]\nfiles = { 'data.txt' = '7' }\nexpected = '7 data.txt'");
    let program = |opened: &str, printed: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{\nFILE *file = fopen(\"{opened}\", \"r\");\n\
             printf(\"%c %s\", file ? fgetc(file) : '?', \"{printed}\"); }}"
        )
    };
    hand_in(&project, "a", &[("a.c", &program("Data.txt", "data.txt")), ("Data.txt", "1")]);
    hand_in(&project, "prints", &[("a.c", &program("Data.txt", "Data.txt"))]);
    hand_in(&project, "misspelt", &[("a.c", &program("date.txt", "data.txt"))]);
    let run = project.grade().verdicts(&[
        ("a", "accepted"),
        ("prints", "wrong_answer"),
        ("misspelt", "wrong_answer"),
    ]);
    assert_eq!(run.row("a")["notes"][0]["text"], "In a.c, the path Data.txt was read as data.txt.");
}

#[test]
fn an_old_output_is_not_taken_for_the_programs() {
    let project = Project::with("[[case]]\nexpected_files = { 'out.txt' = '3' }");
    let program = "#include <stdio.h>\nint main(void) { return !fopen(\"out.txt\", \"a\"); }";
    hand_in(&project, "a", &[("a.c", program), ("Debug/out.txt", "3"), ("Out.txt", "3")]);
    project.grade().verdicts(&[("a", "wrong_answer")]);
}

#[test]
fn a_library_in_the_flags_is_linked_after_the_sources() {
    let project = Project::adder("");
    let lib = project.file("lib/add.c", RIGHT).path("lib");
    let make = "-c 'cd lib && cc -c add.c && ar rc libadd.a add.o'";
    project.run(&mut project.command_of("sh", make)).exits(0);
    let settings = format!("expose = [{lib:?}]\nlanguage.c.flags = ['-L', {lib:?}, '-l', 'add']");
    project.file("p/problem.toml", settings).student("a.c", MAIN).grade().exits(0);
}

#[test]
fn nobody_is_scored_where_the_reference_fails() {
    let project = Project::adder("reference = 'wrong.sh'");
    project.file("p/wrong.sh", "#!/bin/sh\necho 0\n").student("a.c", BROKEN);
    assert_eq!(project.grade().exits(3).row("a.c")["score"], json!(null));
}

#[test]
#[ignore = "needs a JDK"]
fn a_package_line_is_ignored_beside_a_driver_that_has_none() {
    let project = Project::with("files = ['Sum.java']\nlimits.time = 20\n[[case]]\nexpected = '3'");
    let driver =
        "public class Sum { public static void main(String[] a) { System.out.print(Calc.f()); } }";
    project.file("p/Sum.java", driver);
    let calc = "package lab;\nimport lab.util.Three;\npublic class Calc { static int f() { return Three.N; } }";
    for (student, number) in [("right", 3), ("wrong", 4)] {
        let three =
            format!("package lab.util;\npublic class Three {{ public static int N = {number}; }}");
        let own_driver = format!("package lab;\n{}", driver.replace("Calc.f()", "3"));
        hand_in(
            &project,
            student,
            &[
                ("src/lab/Calc.java", calc),
                ("src/lab/Sum.java", &own_driver),
                ("src/lab/util/Three.java", &three),
                ("lab.iml", ""),
            ],
        );
    }
    let run = project.grade().verdicts(&[("right", "accepted"), ("wrong", "wrong_answer")]);
    assert_eq!(note_kinds(&run, "right"), ["copy_left_out", "package_ignored"]);
}

#[test]
#[ignore = "needs python3"]
fn calls_go_to_the_file_that_offers_the_most_of_their_names() {
    let project = Project::with(
        "[[case]]\ncall = 'x = f(); x'\nexpected = '1'\n[[case]]\ncall = 'g()'\nexpected = '2'",
    );
    let (f, g) = ("def f(): return 1\n", "def g(): return 2\n");
    let both = format!("{f}{g}");
    hand_in(&project, "lambda", &[("a.py", "f = lambda: 1\ng = lambda: 2"), ("main.py", "x = 1")]);
    let imports = "from a import (\n    f,\n)\nfrom b import *\n";
    hand_in(&project, "split", &[("a.py", f), ("b.py", g), ("all.py", imports)]);
    hand_in(&project, "menu", &[("a.py", &both), ("main.py", "from a import f, g\nx = 1 / 0")]);
    hand_in(&project, "scratch", &[("a.py", &both), ("b.py", "f = 1\ng = 2")]);
    hand_in(&project, "draft", &[("main.py", f), ("main_v2.py", &both)]);
    let run = project.grade().verdicts(&[
        ("lambda", "accepted"),
        ("split", "accepted"),
        ("menu", "accepted"),
        ("scratch", "accepted"),
    ]);
    assert_eq!(run.row("draft")["score"], 1);
}

#[test]
#[ignore = "needs python3"]
fn a_renamed_module_keeps_its_importers_but_an_import_in_wrong_capitals_is_a_mistake() {
    let project = Project::with("required = ['main.py', 'ops.py']\n[[case]]\nexpected = '3'");
    hand_in(&project, "a", &[("main.py", "import Ops\nprint(Ops.n)"), ("Ops.py", "n = 3")]);
    hand_in(&project, "b", &[("main.py", "import Ops\nprint(Ops.n)"), ("ops.py", "n = 3")]);
    let run = project.grade().verdicts(&[("a", "accepted"), ("b", "runtime_error")]);
    assert_eq!(run.row("a")["notes"][0]["text"], "Ops.py was taken for ops.py.");
}

#[test]
#[ignore = "needs node"]
fn packages_that_are_too_many_are_narrowed_to_those_that_are_imported() {
    let project = Project::with("[[case]]\nexpected = '3'");
    hand_in(
        &project,
        "a",
        &[
            ("index.js", "console.log(require('three'))"),
            ("node_modules/three/index.js", "module.exports = require('@one/one') * 3"),
            ("node_modules/@one/one/index.js", "module.exports = 1"),
        ],
    );
    for index in 0..5001 {
        project.student(&format!("a/node_modules/linter/{index}.js"), "");
    }
    assert_eq!(note_kinds(&project.grade().exits(0), "a"), ["packages_left_out"]);
}

#[test]
#[ignore = "needs node"]
fn a_file_that_is_named_for_a_problem_takes_its_packages_along() {
    let project = Project::new();
    for name in ["one", "two"] {
        project.file(&format!("lab/{name}/problem.toml"), "[[case]]\nexpected = '3'");
        project.student(&format!("a/{name}.js"), "console.log(require('three'))");
    }
    project.student("a/node_modules/three/index.js", "module.exports = 3");
    project.judge("run lab --submissions class --out out").exits(0);
}
