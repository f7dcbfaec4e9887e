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
