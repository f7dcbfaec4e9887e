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
        "echo 1 2 | {run} > out; echo 3 > want; test \"$(< out)\" = \"$(< want)\"",
        "sh check.sh",
        "declare -i n=3; test $(echo 1 2 | {run}) = $n",
        "function t { test $(echo $1 $2 | {run}) = $3; }; t 1 2 3",
        "a=(1 2); test \"$(echo ${a[@]} | {run})\" = 3",
        "x=1,2; echo ${x/,/ } | {run} |& grep -qx 3",
        "echo 1 2 | {run} >& out; grep -qx 3 out",
    ] {
        grade(&with_command(line, ("check.sh", script)), class);
    }
}

#[test]
fn a_command_does_not_pass_for_want_of_its_tool() {
    for (line, verdict) in [
        ("test -z \"$(absent-linter {entry})\"", "judge_error"),
        ("! absent-linter {entry} 2>&1 | grep -q error", "judge_error"),
        ("! sh -c 'absent-linter x' 2>&1 | grep -q error", "judge_error"),
        ("! ls | xargs absent-linter | grep .", "judge_error"),
        ("! /opt/absent/lint {entry} | grep .", "judge_error"),
        ("if absent-linter {entry} >/dev/null 2>&1; then true; else exit 1; fi", "judge_error"),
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
        ("cc -c check.c 2>/dev/null", "#include <absent/tests.h>\n"),
        ("cc -c check.c > log 2>&1", "int main(void) { return 0 }\n"),
        ("cc lab.c -labsent", ""),
        ("[ \"$({run})\" = \"$(cat want.txt)\" ]", ""),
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
    for helper in ["python3 compare.py", "diff --no-such-option \"$2\" -"] {
        project.file("p/check.sh", format!("#!/bin/sh\n{helper} && exit 42\nexit 43\n"));
        grade(&project, &[("right", "judge_error", &[("add.sh", ADD)])]);
    }
}

#[test]
#[ignore = "needs bash"]
fn a_crash_counts_under_bash_and_in_a_script() {
    let source = |end| {
        format!("#include <stdio.h>\nint main(void) {{ puts(\"3\"); fflush(stdout); {end} }}\n")
    };
    let (right, crashes) = (source(""), source("*(volatile int *) 0 = 1;"));
    for (line, script) in [
        ("[[ $({run}) == 3 ]]", ""),
        ("[ \"$({run})\" == 3 ]", ""),
        ("diff <(./a.out) <(echo 3)", ""),
        ("{run} | grep -q 3 || exit 1", ""),
        ("sh check.sh", "./a.out | grep -q 3\n"),
        ("bash check.sh", "[[ $(./a.out) == 3 ]]\n"),
    ] {
        let project = with_command(line, ("check.sh", script));
        let run = project.student("right.c", &right).student("crashes.c", &crashes).grade();
        assert_eq!(
            [&run.row("right.c")["score"], &run.row("crashes.c")["score"]],
            [1, 0],
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs bash"]
fn a_sourced_script_has_the_echo_and_the_forms_of_bash() {
    let script = |option| format!("#!/bin/bash\ntwo() {{ [[ 1 ]] && echo {option} 'a\\nb'; }}\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lib.sh", &script("-e"))]),
        ("wrong", "wrong_answer", &[("lib.sh", &script(""))]),
    ];
    grade(&with_command("true; . ./lib.sh; test $(two | wc -l) = 2", ("notes.txt", "")), class);
}

#[test]
#[ignore = "needs bash and make"]
fn the_forms_of_bash_also_work_in_a_recipe_and_one_script_further_down() {
    let class: &[Student] = &[
        ("right", "accepted", &[("add.sh", ADD)]),
        ("wrong", "wrong_answer", &[("add.sh", SUBTRACT)]),
    ];
    let check = "if [[ $(echo 1 2 | ./add.sh) != 3 ]]; then exit 1; fi\n";
    for recipe in ["sh -e check.sh\n".to_owned(), check.replace('$', "$$")] {
        let project =
            Project::with("[[case]]\nfiles = ['Makefile', 'check.sh']\ncommand = 'make -s check'");
        project.file("p/check.sh", check).file("p/Makefile", format!("check:\n\t{recipe}"));
        grade(&project, class);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_macs_option_late_in_a_command_leaves_work_ungraded() {
    let project =
        with_command("echo 1 2 | {run} | grep -x 3 > out && stat -f%z out", ("notes.txt", ""));
    grade(&project, &[("right", "judge_error", &[("add.sh", ADD)])]);
}

#[test]
#[ignore = "needs bash"]
fn a_shell_checker_has_the_forms_of_bash_and_cannot_hide_a_missing_tool() {
    for (check, verdicts) in [
        (r#"[[ "$(cat)" == "$(< "$2")" ]]"#, ["accepted", "wrong_answer"]),
        (r#"[ -z "$(absent-diff - "$2" 2>/dev/null)" ]"#, ["judge_error"; 2]),
    ] {
        let project = Project::adder("compare.checker = 'check.sh'");
        project.file("p/check.sh", format!("#!/bin/sh\nif {check}; then exit 42; fi\nexit 43\n"));
        let class: &[Student] = &[
            ("right", verdicts[0], &[("add.sh", ADD)]),
            ("wrong", verdicts[1], &[("add.sh", SUBTRACT)]),
        ];
        grade(&project, class);
    }
}

#[test]
#[ignore = "needs bash"]
fn what_sh_complains_of_is_run_by_bash() {
    let class: &[Student] = &[
        ("right", "accepted", &[("add.sh", ADD)]),
        ("wrong", "wrong_answer", &[("add.sh", SUBTRACT)]),
    ];
    let script = "trap 'exit 1' ERR\necho 1 2 | ./add.sh | grep -qx 3\ntrue\n";
    for line in [
        "if test \"$(echo 1 2 | {run})\" == -1; then exit 1; fi",
        "test $(echo 4 4 | {run}) = $((2**3))",
        "echo 1 2 | {run} > out; read < out; test $REPLY = 3",
        "sh check.sh",
    ] {
        grade(&with_command(line, ("check.sh", script)), class);
    }
}

#[test]
#[ignore = "needs g++"]
fn a_pattern_that_matches_nothing_does_not_turn_a_search_around() {
    let (plain, jumps) =
        ("int main(void) { return 0; }\n", "int main(void) { goto end; end: return 0; }\n");
    let class: &[Student] = &[
        ("plain", "accepted", &[("lab.c", plain)]),
        ("jumps", "wrong_answer", &[("lab.c", jumps)]),
        ("other", "wrong_answer", &[("lab.cpp", jumps)]),
    ];
    for line in [
        "! grep -w goto *.c *.h",
        "grep return *.c *.h > found && ! grep -w goto *.c",
        "! grep -E '(goto|gets)' *.{c,h}",
        "! grep -c goto *.c *.h | grep -v ':0$'",
        "! grep -r goto *.c include/",
        "sh rule.sh",
    ] {
        grade(&with_command(line, ("rule.sh", "! grep -w goto *.c util.h\n")), class);
    }
}

#[test]
fn a_command_does_not_pass_for_want_of_a_file_that_the_problem_forgot() {
    for line in [
        "! grep -f banned.txt {entry}",
        "! sh lint.sh {entry} 2>&1 | grep -q banned",
        "for f in data/*.txt; do [ -f $f ] || continue; false; done",
    ] {
        let project = with_command(line, ("notes.txt", ""));
        project
            .file("p/banned.txt", "read\n")
            .file("p/lint.sh", "echo banned\n")
            .file("p/data/a.txt", "1 2");
        grade(&project, &[("any", "judge_error", &[("add.sh", ADD)])]);
    }
}

#[test]
#[ignore = "needs bash"]
fn a_sourced_script_gets_no_arguments_and_earns_nothing_by_an_exit() {
    let add = "add() { echo $(($1 + $2)); }\n";
    let class: &[Student] = &[
        (
            "right",
            "accepted",
            &[("lib.sh", &format!("#!/bin/bash\n{add}if [ $# -gt 0 ]; then exit 1; fi\n"))],
        ),
        ("exits", "wrong_answer", &[("lib.sh", "#!/bin/bash\nexit 0\n")]),
    ];
    grade(
        &with_command("(source ./lib.sh >/dev/null; test $(add 1 2) = 3)", ("notes.txt", "")),
        class,
    );
}
