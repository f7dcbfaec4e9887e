//! Work that lies in an odd place, or of which a part did not arrive.

use super::versions::{SUM, Student, grade};
use super::{MAIN, RIGHT, WRONG, zipped};
use crate::support::{ADD, Project};

#[test]
fn a_scratch_main_gives_way_only_to_the_file_named_for_the_problem() {
    let scratch =
        ("main.c", "#include <stdio.h>\nint main(void) { printf(\"%zu\", sizeof(long)); }\n");
    let (right, wrong) = (&*format!("{MAIN}{RIGHT}"), &*format!("{MAIN}{WRONG}"));
    let class: &[Student] = &[
        ("named", "accepted", &[scratch, ("p.c", right)]),
        ("other", "judge_error", &[scratch, ("borrowed.c", right)]),
        ("neither", "wrong_answer", &[scratch, ("borrowed.c", wrong)]),
        ("attempt", "judge_error", &[("main.c", wrong), ("p.c", right)]),
        (
            "flat",
            "accepted",
            &[("main.c", &format!("#include \"include/add.h\"\n{MAIN}")), ("add.h", RIGHT)],
        ),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn a_program_among_an_environments_scripts_is_found_and_an_example_is_not_the_work() {
    let project = Project::adder("");
    let environment = [(".venv/pyvenv.cfg", ""), (".venv/Scripts/activate_this.py", SUM)];
    let with_work = [&environment[..], &[(".venv/Scripts/lab.py", SUM)]].concat();
    project.student("packed.zip", zipped(&with_work));
    let class: &[Student] = &[
        ("plain", "accepted", &with_work),
        ("shown", "accepted", &[("venv/pyvenv.cfg", ""), ("venv/bin/lab.py", SUM)]),
        ("empty", "missing", &environment),
        (
            "kit",
            "wrong_answer",
            &[("main.py", "# Write your program here.\n"), ("example1.py", SUM)],
        ),
    ];
    grade(&project, class).verdicts(&[("packed.zip", "accepted")]);
}

#[test]
fn work_of_which_a_part_is_out_of_reach_is_ungraded() {
    let pointer =
        ("zero.txt", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    let reads = "#!/bin/sh\nread a b\necho $((a + b + $(cat zero.txt)))\n";
    let project = Project::adder("");
    project.student("up.zip", zipped(&[("../lab/main.sh", ADD)]));
    let class: &[Student] = &[
        ("needs", "judge_error", &[("main.sh", reads), pointer]),
        ("right", "accepted", &[("main.sh", ADD), pointer]),
        ("wrong", "wrong_answer", &[("main.sh", &ADD.replace('+', "*")), pointer]),
    ];
    grade(&project, class).verdicts(&[("up.zip", "judge_error")]).says(&["git lfs pull"]);

    let project = Project::adder("required = ['add.c']\nfiles = ['main.c']");
    project.file("p/main.c", MAIN);
    let class: &[Student] = &[
        ("text", "judge_error", &[("add.txt", RIGHT)]),
        ("notes", "missing", &[("add.txt", "I did not finish.\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make and python3"]
fn a_required_file_stays_where_its_program_counts_on_it() {
    let (right, wrong) = (&*format!("{MAIN}{RIGHT}"), &*format!("{MAIN}{WRONG}"));
    let in_src = ("Makefile", "lab: $(wildcard src/*.c)\n\tcc -o lab $^\n");
    let class: &[Student] = &[
        ("src", "accepted", &[in_src, ("src/lab.c", right)]),
        ("wrong", "wrong_answer", &[in_src, ("src/lab.c", wrong)]),
        ("named", "accepted", &[("Makefile", "lab1: lab1.o\n"), ("lab1.c", right)]),
    ];
    let rule = "[[case]]\ncommand = 'grep -q main lab.c'";
    grade(&Project::adder(&format!("required = ['lab.c']\n{rule}")), class);

    let opens =
        format!("import pathlib\nopen(pathlib.Path(__file__).parent.parent / 'data/a.txt')\n{SUM}");
    let class: &[Student] =
        &[("climbs", "accepted", &[("src/lab.py", &opens), ("data/a.txt", "1")])];
    grade(&Project::adder("required = ['lab.py']"), class);
}

#[test]
#[ignore = "needs make and valgrind"]
fn neither_a_sanitizer_nor_the_optimiser_gets_in_valgrinds_way() {
    let project = Project::adder(
        "limits.time = 30\nwrapper = 'valgrind -q --leak-check=full --error-exitcode=9'",
    );
    let makefile = ("Makefile", "lab: lab.c\n\tcc -fsanitize=address -o lab lab.c\n");
    let leaks = format!(
        "#include <stdlib.h>\n{MAIN}int add(int a, int b) {{ return a + b + !malloc(9); }}"
    );
    let class: &[Student] = &[
        ("right", "accepted", &[makefile, ("lab.c", &format!("{MAIN}{RIGHT}"))]),
        ("leaks", "runtime_error", &[makefile, ("lab.c", &leaks)]),
        (
            "stray",
            "runtime_error",
            &[(
                "lab.c",
                &leaks.replace(
                    "return a + b + !malloc(9);",
                    "int *c = malloc(4); c[1] = 0; free(c); return a + b;",
                ),
            )],
        ),
        ("optimised", "runtime_error", &[("lab.c", &leaks)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs cargo"]
fn rust_that_is_not_the_crate_which_the_tests_use_is_left_to_staff() {
    let project = Project::with(
        "limits.time = 60\nreference = 'r'\nfiles = ['tests/']\ncase = [{ command = 'cargo test --offline' }]",
    );
    let manifest =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let (right, wrong) = ("pub const ONE: i32 = 1;", "pub const ONE: i32 = 2;");
    project.file("p/r/Cargo.toml", manifest("my-lab")).file("p/r/src/lib.rs", right);
    project.file("p/tests/t.rs", "#[test] fn one() { assert_eq!(my_lab::ONE, 1); }");
    let class: &[Student] = &[
        ("loose", "judge_error", &[("lib.rs", right)]),
        ("flat", "accepted", &[("Cargo.toml", &manifest("my-lab")), ("lib.rs", right)]),
        ("renamed", "judge_error", &[("Cargo.toml", &manifest("lab3")), ("src/lib.rs", right)]),
        ("wrong", "wrong_answer", &[("Cargo.toml", &manifest("my_lab")), ("src/lib.rs", wrong)]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn the_cases_file_is_read_wherever_the_student_keeps_it() {
    let project = Project::with(
        "files = ['n.txt']\ncase = [{ expected = '1' }, { hidden = true, files = { 'n.txt' = '2' }, expected = '2' }]",
    );
    project.file("p/n.txt", "1\n");
    let joins = "import pathlib\nprint((pathlib.Path(__file__).parent.parent / 'data' / 'n.txt').read_text())";
    let shows = |path| format!("print(int(open('{path}').read()))\n");
    let class: &[Student] = &[
        ("copy", "accepted", &[("a.py", &shows("data/n.txt")), ("data/n.txt", "1\r\n")]),
        ("marked", "accepted", &[("a.py", &shows("n (1).txt")), ("n (1).txt", "1\n")]),
        ("joined", "accepted", &[("src/a.py", joins), ("data/n.txt", "1\n")]),
        ("above", "accepted", &[("a.py", &shows("Lab3/n.txt"))]),
        ("edited", "judge_error", &[("a.py", &shows("data/n.txt")), ("data/n.txt", "01")]),
        ("absolute", "runtime_error", &[("a.py", &shows("/home/ann/n.txt"))]),
    ];
    grade(&project, class);

    let project =
        Project::with("case = [{ args = ['n.txt'], files = { 'n.txt' = '1' }, expected = '1' }]");
    grade(
        &project,
        &[("fixed", "wrong_answer", &[("a.py", &shows("data/n.txt")), ("data/n.txt", "7")])],
    );

    let project = Project::with("case = [{ expected_files = { 'out.txt' = 'a' } }]");
    let writes = |path, mode| format!("open('{path}', '{mode}').write('a')\n");
    let class: &[Student] = &[
        ("project", "accepted", &[("a.py", &writes("src/out.txt", "w"))]),
        ("opened", "judge_error", &[("a.py", &writes("Lab 3/out.txt", "w"))]),
        ("updates", "accepted", &[("a.py", &writes("out.txt", "r+")), ("out.txt", "")]),
        ("stale", "wrong_answer", &[("a.py", "open('out.txt', 'r+')\n"), ("out.txt", "a")]),
        ("elsewhere", "wrong_answer", &[("a.py", &writes("x/out.txt", "w")), ("x/keep", "")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_need_not_build_the_program_first_and_keep_it() {
    let right = ("lab.c", &*format!("{MAIN}{RIGHT}"));
    let cleans = "all: lab clean\nlab: lab.c\nclean:\n\trm lab\n";
    let class: &[Student] = &[
        ("object", "accepted", &[right, ("Makefile", "lab.o: lab.c\nlab: lab.o\n")]),
        ("cleans", "accepted", &[right, ("Makefile", cleans)]),
        ("empty", "accepted", &[right, ("Makefile", "\n")]),
        ("template", "judge_error", &[("lab.c", "#include \"v.h\"\n"), ("v.h.in", "")]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
#[ignore = "needs python3"]
fn a_sample_or_a_helper_does_not_fill_in_for_a_broken_answer() {
    let class: &[Student] = &[
        ("broken", "judge_error", &[("lab.py", "def add(a, b)\n  pass\n"), ("demo.py", SUM)]),
        (
            "final",
            "judge_error",
            &[("p.py", "n = input()\n# TODO: print the sum.\n"), ("p_final.py", SUM)],
        ),
        ("blank", "judge_error", &[("p.py", ""), ("helper.py", SUM)]),
        ("excuse", "wrong_answer", &[("main.py", "print('Hello, sorry')\n"), ("example.py", SUM)]),
    ];
    grade(&Project::adder(""), class);
}

#[test]
fn a_shell_script_starts_without_the_list_that_its_trials_left() {
    let script = "#!/bin/sh\nF=todo.txt\necho milk >> $F\ncat $F\n";
    let class: &[Student] = &[("ann", "accepted", &[("todo.sh", script), ("todo.txt", "eggs\n")])];
    grade(&Project::with("case = [{ expected = 'milk' }]"), class);
}

#[test]
fn a_helper_that_has_lost_its_mode_can_be_started() {
    let files = [("main.sh", "#!/bin/sh\n./helper\n"), ("helper", "echo 3\n")];
    grade(&Project::with("case = [{ expected = '3' }]"), &[("ann", "accepted", &files)]);
}

#[test]
fn source_under_an_unknown_ending_is_ungraded_and_a_document_is_not() {
    let project = Project::adder("");
    project.student("ending/sum.ccp", super::MAIN).student("dotted/Lab 1.2", "print(input())\n");
    let run = project.student("report/notes.md", super::MAIN).grade();
    run.verdicts(&[("ending", "judge_error"), ("dotted", "judge_error"), ("report", "missing")]);
}
