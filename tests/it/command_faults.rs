//! What is wrong with a case's own command costs no points, and earns none.

use crate::hand_ins::versions::{Student, grade};
use crate::support::{ADD, Project, SUBTRACT};

fn with_command(line: &str, file: (&str, &str)) -> Project {
    let project = Project::with(&format!(
        "limits.time = '20s'\n[[case]]\nfiles = ['{}']\ncommand = {line:?}",
        file.0
    ));
    project.file(&format!("p/{}", file.0), file.1);
    project
}

#[test]
#[ignore = "needs bash"]
fn the_forms_of_bash_mean_what_they_do_there() {
    let class: &[Student] = &[
        ("right", "accepted", &[("add.sh", ADD)]),
        ("wrong", "wrong_answer", &[("add.sh", SUBTRACT)]),
    ];
    let script =
        "#!/bin/bash\nfails=0\n[ \"$(echo 1 2 | ./add.sh)\" == 3 ] || ((fails++))\nexit $fails\n";
    for line in [
        "for n in {1..3}; do echo 0 $n | {run} | grep -qx $n || exit 1; done",
        "if [[ $(echo 1 2 | {run}) != 3 ]]; then exit 1; fi",
        "set -o pipefail; echo $'1\\t2' | {run} | grep -qx 3",
        "[ \"$(echo 1 2 | {run})\" == 3 ]",
        "sh check.sh",
    ] {
        grade(&with_command(line, ("check.sh", script)), class);
    }
}

#[test]
fn a_command_does_not_pass_for_want_of_its_tool() {
    for (line, verdict) in [
        ("test -z \"$(absent-linter {entry})\"", "judge_error"),
        ("! absent-linter {entry} 2>&1 | grep -q error", "judge_error"),
        ("true; absent-linter {entry} || true", "accepted"),
    ] {
        grade(&with_command(line, ("notes.txt", "")), &[("any", verdict, &[("add.sh", ADD)])]);
    }
}

#[test]
fn a_step_that_cannot_work_for_anyone_leaves_work_ungraded() {
    let class: &[Student] =
        &[("any", "judge_error", &[("lab.c", "int main(void) { return 0; }\n")])];
    for (line, driver) in [
        ("cc -c check.c", "#include <absent/tests.h>\n"),
        ("cc -c check.c", "int main(void) { return 0 }\n"),
        ("cc lab.c -labsent", ""),
        ("{run} < absent.txt", ""),
        ("{run} | diff - absent.txt", ""),
    ] {
        grade(&with_command(line, ("check.c", driver)), class);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_checker_whose_helper_cannot_run_rejects_nobody() {
    let project = Project::adder("compare.checker = 'check.sh'");
    project.file("p/check.sh", "#!/bin/sh\npython3 compare.py && exit 42\nexit 43\n");
    grade(&project, &[("right", "judge_error", &[("add.sh", ADD)])]);
}
