//! Which files a rule on the source reads, and in which form.

use super::mixed_cases::{DRIVER, HEADER, LIST, MAIN, UNIT, with_driver};
use super::versions::{Student, grade};
use crate::support::Project;

const JUMPS: (&str, &str) = ("list.c", "int f(void) { goto x; x: return 1; }\n");
const WHOLE: &str = "int main(void) { return 0; }\n";
const BAN: &str = "[[case]]\ncommand = '! grep -w goto {entry}'\n";

/// A problem with one rule, whose reference is `lab.c` alone.
fn with_reference(rule: &str) -> Project {
    let project = Project::with(&format!("reference = 'lab.c'\n[[case]]\ncommand = '{rule}'"));
    project.file("p/lab.c", LIST.1);
    project
}

#[test]
fn a_rule_beside_a_cases_driver_needs_no_program() {
    let class: &[Student] = &[
        ("alone", "accepted", &[LIST, HEADER]),
        ("whole", "accepted", &[LIST, HEADER, MAIN]),
        ("banned", "wrong_answer", &[JUMPS, HEADER]),
        ("either", "judge_error", &[JUMPS, HEADER, MAIN]),
    ];
    grade(&with_driver(&format!("{UNIT}{BAN}")), class);
    let named = with_driver(&format!("required = ['list.c']\n{UNIT}{BAN}"));
    grade(&named, &[("either", "wrong_answer", &[JUMPS, HEADER, MAIN])]);

    let started = Project::with("[[case]]\ncommand = 'cc -o p {entry} list.c && ./p'");
    grade(&started, &[("whole", "accepted", &[LIST, MAIN])]);
}

#[test]
fn a_rule_reads_a_header_or_the_students_part_and_never_the_problems_main() {
    let project =
        with_driver(&format!("required = ['list.h']\n{}{BAN}", UNIT.replace(" list.c", "")));
    let class: &[Student] = &[
        ("right", "accepted", &[("list.h", LIST.1)]),
        ("banned", "wrong_answer", &[("list.h", JUMPS.1), ("main.c", DRIVER)]),
    ];
    grade(&project, class);

    let project = Project::with(&format!("files = ['main.c']\n[[case]]\nexpected = ''\n{BAN}"));
    project.file("p/main.c", MAIN.1);
    grade(&project, &[("right", "accepted", &[LIST]), ("banned", "wrong_answer", &[JUMPS])]);
}

#[test]
fn a_ban_reads_the_program_under_whatever_name() {
    let project = with_reference("! grep -w goto lab.c");
    let class: &[Student] = &[
        ("right", "accepted", &[LIST]),
        ("banned", "wrong_answer", &[JUMPS]),
        ("either", "judge_error", &[JUMPS, MAIN]),
    ];
    grade(&project, class);
    let project = Project::with("[[case]]\ncommand = '! grep -w goto *.c'");
    grade(&project, &[("apart", "wrong_answer", &[("a/list.c", JUMPS.1), ("b/main.c", MAIN.1)])]);
}

#[test]
fn a_rule_is_scored_only_where_all_that_it_may_mean_agrees() {
    for rule in [
        "if grep -w goto lab.c; then exit 1; fi",
        "! cat lab.c lab.py | grep -w goto",
        "grep -q int lab.c && ! grep -w goto lab.c lab.py",
    ] {
        let class: &[Student] =
            &[("two", "accepted", &[LIST, MAIN]), ("banned", "wrong_answer", &[JUMPS])];
        grade(&with_reference(rule), class);
    }
    let helper = Project::with("reference = 'ref'\n[[case]]\ncommand = '! grep -w main list.c'");
    helper.file("p/ref/list.c", LIST.1).file("p/ref/main.c", MAIN.1);
    let class: &[Student] = &[
        ("whole", "accepted", &[("main.c", WHOLE)]),
        ("renamed", "judge_error", &[("lab.c", WHOLE)]),
    ];
    grade(&helper, class);

    let class: &[Student] = &[
        ("right", "accepted", &[MAIN, ("lib/list.c", LIST.1)]),
        ("below", "judge_error", &[MAIN, ("lib/list.c", JUMPS.1)]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! grep -w goto *.c'"), class);

    let script =
        Project::with("files = ['main.c', 'rule.sh']\n[[case]]\ncommand = 'sh rule.sh {entry}'");
    script.file("p/main.c", MAIN.1).file("p/rule.sh", "! grep -w goto \"$1\"\n");
    grade(&script, &[("right", "accepted", &[LIST]), ("banned", "wrong_answer", &[JUMPS])]);
}

#[test]
fn a_rule_sees_the_habit_that_the_build_forgives() {
    let project =
        Project::with("case = [{ expected = '1' }, { command = '! grep \"void main\" {entry}' }]");
    let lab = "#include <stdio.h>\nvoid main() { puts(\"1\"); }\n";
    let run = grade(&project, &[("void", "wrong_answer", &[("lab.c", lab)])]);
    assert_eq!(run.row("void")["score"], 1);
    let project = Project::with("[[case]]\ncommand = 'cc -Wall -Werror -c {entry}'");
    grade(&project, &[("void", "judge_error", &[("lab.c", lab)])]);

    let project =
        with_driver(&format!("{UNIT}[[case]]\ncommand = 'cc -Wall -Werror -c {{entry}}'"));
    let class: &[Student] = &[
        ("right", "accepted", &[LIST, HEADER]),
        ("warns", "wrong_answer", &[("list.c", "int f(void) { int n; return 1; }\n"), HEADER]),
    ];
    grade(&project, class);
}

#[test]
fn a_search_of_absent_tests_or_of_a_scripts_output_reads_no_other_source() {
    let project = Project::with("[[case]]\ncommand = '! grep -w goto test_list.c'");
    grade(&project, &[("untested", "accepted", &[JUMPS])]);
    let project = Project::with("[[case]]\ncommand = 'grep -q return util.c'");
    grade(&project, &[("whole", "judge_error", &[("main.c", WHOLE)])]);
    let project = Project::with("[[case]]\ncommand = 'sh lab.sh | grep 4'");
    grade(&project, &[("misnamed", "wrong_answer", &[("other.sh", "#!/bin/sh\necho 4\n")])]);
}

#[test]
fn a_script_that_starts_the_entry_gets_the_problems_main() {
    let project =
        Project::with("files = ['main.c', 't.sh']\n[[case]]\ncommand = 'sh t.sh {entry}'");
    project.file("p/main.c", MAIN.1).file("p/t.sh", "CC=cc; $CC -o p \"$1\" list.c && ./p\n");
    grade(&project, &[("right", "accepted", &[LIST])]);
}
