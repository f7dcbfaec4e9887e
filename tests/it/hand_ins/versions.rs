//! Hand-ins that hold more than the current program, or that were written to run on their own.

use super::{BROKEN, MAIN, RIGHT, WRONG, hand_in, note_kinds, zipped};
use crate::support::{Project, Run};

pub const SUM: &str = "print(sum(map(int, input().split())))\n";
const ZERO: &str = "input()\nprint(0)\n";

/// A student's name, the verdict that is due, and the files.
pub type Student<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

pub fn grade(project: &Project, class: &[Student]) -> Run {
    class.iter().for_each(|(student, _, files)| hand_in(project, student, files));
    let verdicts: Vec<_> = class.iter().map(|&(student, verdict, _)| (student, verdict)).collect();
    project.grade().verdicts(&verdicts)
}

#[test]
fn old_code_supplies_nothing_and_what_is_used_stays() {
    let (right, wrong) = (&*format!("{MAIN}{RIGHT}"), &*format!("{MAIN}{WRONG}"));
    let includes = &*format!("#include \"add.h\"\n{MAIN}");
    let cmake = "# add_executable(l main.c)\nadd_executable(l lab.c)";
    let class: &[Student] = &[
        ("stub", "compile_error", &[("main.c", MAIN), ("add.c", ""), ("add_old.c", RIGHT)]),
        ("header", "compile_error", &[("main.c", includes), ("backup/add.h", RIGHT)]),
        (
            "capitals",
            "accepted",
            &[("main.c", includes), ("Add.h", RIGHT), ("archive/add.h", BROKEN)],
        ),
        ("language", "wrong_answer", &[("lab.c", wrong), ("old/main.py", SUM)]),
        ("starter", "accepted", &[("lab.c", right), ("starter/main.c", wrong)]),
        ("library", "accepted", &[("main.c", MAIN), ("starter/add.c", RIGHT)]),
        ("part", "accepted", &[("main.c", MAIN), ("db.c", "void f() {}"), ("db_backup.c", RIGHT)]),
        ("copy", "accepted", &[("lab.c", right), ("lab - Kopie.c", wrong)]),
        ("cmake", "accepted", &[("lab.c", right), ("main.c", wrong), ("CMakeLists.txt", cmake)]),
        ("unknown", "judge_error", &[("lab.c", wrong), ("other/main.c", right)]),
        ("dos", "accepted", &[("main.c", &format!("{right}\x1a"))]),
        ("venv", "accepted", &[("main.c", MAIN), ("lib/add.c", RIGHT), ("pyvenv.cfg", "")]),
    ];
    let run = grade(&Project::adder(""), class);
    assert_eq!(note_kinds(&run, "starter"), ["old_version_left_out"]);
}

#[test]
fn a_required_file_is_found_among_others_or_the_work_is_ungraded() {
    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    project.file("p/main.c", MAIN);
    let uses = "int u(int, int);\nint add(int a, int b) { return u(a, b); }\n";
    let helper = "int u(int a, int b) { return a + b; }\nint main(void) { return 0; }\n";
    let class: &[Student] = &[
        ("marked", "accepted", &[("add (1).c", RIGHT), ("main.c", MAIN)]),
        ("starter", "accepted", &[("starter/add.c", WRONG), ("lab/add.c", RIGHT)]),
        ("two", "judge_error", &[("a/add.c", WRONG), ("b/add.c", RIGHT)]),
        ("helper", "accepted", &[("add.c", uses), ("util.c", helper)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_python_program_is_told_from_its_helpers() {
    let project = Project::adder("");
    let main = format!("import u\n{SUM}");
    for student in ["packed", "conflict"] {
        project
            .student(&format!("{student}/lab.zip"), zipped(&[("main.py", &*main), ("u.py", "")]));
    }
    let class: &[Student] = &[
        ("scores", "accepted", &[("test_scores.py", SUM), ("h.py", "def f():\n    return 1\n")]),
        (
            "replit",
            "accepted",
            &[("lab.py", SUM), ("main.py", ZERO), (".replit", "run = 'python lab.py'")],
        ),
        ("text", "accepted", &[("lab.py.txt", SUM)]),
        ("packed", "accepted", &[("main.py", &main)]),
        ("conflict", "judge_error", &[("main.py", "import u\nprint(0)")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_trial_call_is_forgiven_beside_a_driver_and_a_mistake_is_not() {
    let project = Project::adder("required = ['add.py']\nfiles = ['main.py']");
    project.file("p/main.py", "from add import add\nprint(add(*map(int, input().split())))");
    let add = |rest: &str| format!("def add(a, b):\n    return a {rest}\n");
    let packaged = format!("from lab.u import z\n{}", add("+ b + z"));
    let class: &[Student] = &[
        ("trial", "accepted", &[("add.py", &add("+ b\nn = int(input())\nprint(add(n, 2))"))]),
        ("wrong", "wrong_answer", &[("add.py", &add("* b\nprint(add(1, 2))"))]),
        ("typo", "runtime_error", &[("add.py", &add("+ b\nprint(add(1, 2)"))]),
        ("package", "accepted", &[("lab/add.py", &packaged), ("lab/u.py", "z = 0")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs javac"]
fn static_imports_survive_the_loss_of_their_package() {
    let project = Project::with("files = ['Main.java']\n[[case]]\nexpected = '3'");
    let main = "class Main { public static void main(String[] a) { System.out.println(A.n()); } }";
    project.file("p/Main.java", main);
    let user = "package lab; import static lab.U.*; class A { static int n() { return f(ONE); } }";
    let used = "package lab; class U { static int ONE = 1; static int f(int n) { return n + 2; } }";
    grade(&project, &[("a", "accepted", &[("A.java", user), ("U.JAVA", used)])]);
}

#[test]
fn a_part_is_linked_whatever_its_name_and_a_sample_is_not_the_work() {
    let right = &*format!("{MAIN}{RIGHT}");
    let class: &[Student] = &[
        ("folder", "accepted", &[("main.c", MAIN), ("backup/store.c", RIGHT)]),
        ("bare", "accepted", &[("main.c", MAIN), ("old.c", RIGHT)]),
        ("slip", "compile_error", &[("main.c", MAIN), ("u.c", "void ad() {}"), ("old.c", RIGHT)]),
        ("two", "compile_error", &[("main.c", MAIN), ("old/a.c", RIGHT), ("old/b.c", WRONG)]),
        ("header", "accepted", &[("starter/main.c", right), ("starter/a.h", ""), ("inc/a.h", "")]),
        ("tool", "judge_error", &[("backup/main.c", right), ("gen.py", "print(1, 2)")]),
        ("stub", "judge_error", &[("lab.c", "int main() {}"), ("example/main.c", right)]),
        ("blank", "judge_error", &[("lab.c", "// TODO"), ("example/main.c", right)]),
    ];
    let run = grade(&Project::adder(""), class);
    assert!(note_kinds(&run, "folder").is_empty());
}

#[test]
#[ignore = "needs python3"]
fn a_python_program_reaches_the_code_that_it_names() {
    let path = |folder: &str| format!("import sys\nsys.path.append('{folder}')\nimport calc\n");
    let (wrapped, exec) = ("from p import (\n  db_backup,\n)\n", "exec(open('h.py').read())");
    let child = "import subprocess\nsubprocess.run(['python3', 'h.py'])";
    let module = "def f():\n    return 1\n";
    let (user, package) = ("from p import old\nold.run()", &*format!("def run():\n    {SUM}"));
    let class: &[Student] = &[
        ("wrapped", "accepted", &[("main.py", wrapped), ("p/db.py", ""), ("p/db_backup.py", SUM)]),
        ("lib", "accepted", &[("main.py", &path("lib")), ("lib/calc.py", SUM)]),
        ("old", "accepted", &[("w/main.py", &path("old")), ("w/old/calc.py", SUM)]),
        ("above", "accepted", &[("src/main.py", &path("../old")), ("old/calc.py", SUM)]),
        ("unnamed", "runtime_error", &[("main.py", "import calc"), ("old/calc.py", SUM)]),
        ("package", "accepted", &[("main.py", user), ("p/old/__init__.py", package)]),
        ("exec", "accepted", &[("main.py", exec), ("h.py", SUM)]),
        ("child", "accepted", &[("main.py", child), ("h.py", SUM)]),
        ("blank", "judge_error", &[("lab.py", ""), ("v1/sum.py", SUM)]),
        ("partial", "judge_error", &[("lab.py", module), ("example/main.py", SUM)]),
        ("tests", "accepted", &[("starter/lab.py", SUM), ("tests/lab.py", "import unittest")]),
        ("module", "accepted", &[("how_old.py", SUM), ("helpers.py", module)]),
    ];
    let run = grade(&Project::adder(""), class);
    for student in ["wrapped", "old", "package"] {
        assert!(note_kinds(&run, student).is_empty(), "{student}");
    }
}

#[test]
#[ignore = "needs node"]
fn javascript_reaches_an_old_folder_by_any_import() {
    let sum = "import fs from 'fs';\n\
        const [a, b] = fs.readFileSync(0, 'utf8').split(' ').map(Number);\nconsole.log(a + b);";
    let (again, late) = ("export * from './old/a.mjs';", "await import('./old/a.mjs');");
    let class: &[Student] = &[
        ("again", "accepted", &[("main.mjs", again), ("old/a.mjs", sum)]),
        ("late", "accepted", &[("main.mjs", late), ("old/a.mjs", sum)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs java"]
fn what_comes_with_an_own_main_does_not_clash_with_the_driver() {
    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    let helpers = "int fails = 0;\nvoid show(int n) { fails += n; }\n";
    project.file("p/main.c", format!("{helpers}{MAIN}"));
    let own = |add| format!("{add}{helpers}int main(void) {{ show(add(1, 2)); }}");
    let class: &[Student] = &[
        ("right", "accepted", &[("add.c", &own(RIGHT))]),
        ("wrong", "wrong_answer", &[("add.c", &own(WRONG))]),
    ];
    grade(&project, class);

    let project =
        Project::with("limits.time = 20\nfiles = ['Main.java']\ncase = [{ expected = '3' }]");
    let main = |value| {
        format!(
            "class Main {{ public static void main(String[] a) {{ System.out.print({value}); }} }}"
        )
    };
    project.file("p/Main.java", main("Lab.n"));
    let lab = format!("public class Lab {{ static int n = 3; }}\n{}", main("0"));
    grade(&project, &[("inline", "accepted", &[("Lab.java", &lab)])]);
}

#[test]
fn a_temporary_version_and_a_copy_in_any_language_give_way() {
    let project = Project::adder("");
    for (student, other) in [
        ("a", "add_temp.c"),
        ("b", "add_BASE_12.c"),
        ("c", "add — копия.c"),
        ("d", "add のコピー.c"),
    ] {
        hand_in(&project, student, &[("main.c", MAIN), ("add.c", RIGHT), (other, WRONG)]);
    }
    let files = [("main.c", MAIN), ("add.c", WRONG), ("add_fixed.c", RIGHT)];
    hand_in(&project, "e", &files);
    hand_in(&project, "e", &[("CMakeLists.txt", "add_executable(s main.c add_fixed.c)")]);
    project.grade().exits(0);
}

#[test]
#[ignore = "needs python3"]
fn what_only_a_template_or_a_lost_file_passes_decides_nothing() {
    let sums = "{ input = '1 2', expected = '3' }, { input = '2 2', expected = '4' }";
    let project = Project::with(&format!("case = [{sums}, {{ input = 'x', exit_code = 0 }}]"));
    let class: &[Student] = &[
        ("template", "runtime_error", &[("main.py", ""), ("lab.py", SUM)]),
        ("broken", "compile_error", &[("main.py", ""), ("lab.py", "print(input()")]),
    ];
    assert_eq!(grade(&project, class).row("template")["score"], 2);

    let project = Project::with(
        "case = [{ files = { 'n.txt' = '1' }, expected = '1' }, { files = { 'n.txt' = '2' }, expected = '2' }, { files = { 'n.txt' = '-1' }, expected = 'Error' }]",
    );
    let source = "try: print(open('Lab3/n.txt').read())\nexcept OSError: print('Error')\n";
    grade(&project, &[("folder", "judge_error", &[("lab.py", source)])]);
}

#[test]
#[ignore = "needs python3"]
fn a_file_that_only_hidden_cases_have_is_found_too() {
    let project =
        Project::with("[[case]]\nhidden = true\nfiles = { 'n.txt' = '1' }\nexpected = '1'");
    let class: &[Student] = &[
        ("capitals", "accepted", &[("lab.py", "print(open('N.txt').read())"), ("N.txt", "7")]),
        ("folder", "judge_error", &[("lab.py", "print(open('Lab3/n.txt').read())")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3 and Java"]
fn a_scratch_file_a_demo_or_a_template_does_not_stand_for_the_program() {
    let project = Project::with(
        "limits.time = '10s'\ncase = [{ args = ['1'], expected = '2' }, { args = ['3'], expected = '6' }, { args = ['-2'], expected = '4' }]",
    );
    let right = "import sys\ndef twice(n): return 2 * abs(n)\nif __name__ == '__main__': print(twice(int(sys.argv[1])))\n";
    let (half, scratch) = (right.replace("abs", ""), ("main.py", "print(7 + 2)\n"));
    let java = |name: &str, value: &str| {
        format!(
            "public class {name} {{ public static void main(String[] args) {{ System.out.println({value}); }} }}"
        )
    };
    let template = java("Main", "\"Hello world!\"");
    let tester = java("TestTwice", "2 * Math.abs(Integer.parseInt(args[0]))");
    let script = ("twice.sh", "#!/bin/sh\necho $((2 * ${1#-}))\n");
    let class: &[Student] = &[
        ("scratch", "judge_error", &[scratch, ("lab.py", right)]),
        ("half", "judge_error", &[scratch, ("lab.py", &half)]),
        ("none", "wrong_answer", &[scratch, ("lab.py", "print(0)\n")]),
        (
            "demo",
            "judge_error",
            &[("demo.py", "from lab import twice\nprint(twice(50))\n"), ("lab.py", right)],
        ),
        ("runs", "judge_error", &[("run.sh", "#!/bin/sh\nsh twice.sh 50\n"), script]),
        ("tester", "accepted", &[("Main.java", &template), ("TestTwice.java", &tester)]),
    ];
    grade(&project, class);
}
