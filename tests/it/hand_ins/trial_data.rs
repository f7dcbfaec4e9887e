//! What a student's own trials left in the hand-in, and the files that only look like that.

use super::versions::{SUM, Student, grade};
use crate::support::Project;

const SCRIPT: (&str, &str) = ("lab.sh", "#!/bin/sh\necho 4\n");

#[test]
fn a_file_that_a_command_reads_after_the_run_may_be_a_part_of_the_answer() {
    let project = Project::with("[[case]]\ncommand = '{run} && grep -q Name README.txt'");
    grade(&project, &[("ann", "accepted", &[SCRIPT, ("README.txt", "Name: Ann\n")])]);

    let project = Project::with("[[case]]\ncommand = 'sh lab.sh && grep -q 42 mine.txt'");
    grade(&project, &[("ann", "accepted", &[SCRIPT, ("mine.txt", "42\n")])]);

    let project = Project::with("[[case]]\ncommand = '{run} > got && diff got mine.txt'");
    let class: &[Student] = &[
        ("same", "accepted", &[SCRIPT, ("mine.txt", "4\n")]),
        ("other", "wrong_answer", &[SCRIPT, ("mine.txt", "5\n")]),
    ];
    grade(&project, class);
}

#[test]
fn what_the_reference_writes_earns_nothing_however_a_command_reads_it() {
    let project = Project::with(
        "reference = 'lab.sh'\ncase = [{ command = 'sh lab.sh && grep hi a.txt' }, \
         { command = '{run} && grep hi *.log' }, { command = '{run} && grep hi part?.txt' }]",
    );
    let writes = "#!/bin/sh\nfor i in 1 2; do for f in a.txt x.log part$i.txt; do echo hi >> $f; done; done\n";
    project.file("p/lab.sh", writes);
    let [a, log, part] = ["a.txt", "x.log", "part1.txt"].map(|path| (path, "hi\n"));
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.sh", writes), a, log, part]),
        ("idle", "wrong_answer", &[SCRIPT, a, log, part]),
    ];
    assert_eq!(grade(&project, class).row("idle")["score"], 0);
}

#[test]
#[ignore = "needs python3"]
fn a_sample_of_the_input_and_a_folder_from_a_trial_spoil_nothing() {
    let habit = "import os, sys\nif os.path.exists('input.txt'): sys.stdin = open('input.txt')\n";
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", &format!("{habit}{SUM}")), ("input.txt", "7 7\n")]),
        (
            "wrong",
            "wrong_answer",
            &[("lab.py", &format!("{habit}print(input())\n")), ("input.txt", "7 7\n")],
        ),
    ];
    grade(&Project::adder(""), class);

    let project = Project::with("[[case]]\ncommand = '{run} && test -d backup'");
    let makes = ("lab.py", "import os\nos.mkdir('backup')\n");
    grade(&project, &[("left", "accepted", &[makes, ("backup/b.txt", "old\n")])]);
}

#[test]
#[ignore = "needs python3"]
fn a_file_that_the_program_only_reads_is_not_lost_for_its_output() {
    let project = Project::with(
        "[[case]]\ncall = \"main()\\nlen(open('story.txt').read())\"\nexpected = '2'",
    );
    let lab = ("lab.py", "def main(): open('story.txt').read()\n");
    grade(&project, &[("reads", "judge_error", &[lab, ("story.txt", "hi")])]);
}

#[test]
fn a_list_that_a_script_keeps_beside_itself_starts_empty() {
    let project = Project::with(
        "[[case]]\ncommand = '{run} milk && {run} tea'\nexpected = \"milk\\nmilk\\ntea\"",
    );
    let keeps = "#!/bin/sh\nF=\"$(dirname \"$0\")/list.txt\"\necho $1 >> \"$F\"\ncat \"$F\"\n";
    grade(&project, &[("ann", "accepted", &[("lab.sh", keeps), ("list.txt", "eggs\n")])]);
}

#[test]
fn old_output_counts_neither_under_a_pattern_nor_after_a_commands_own_build() {
    let writes = "#include <stdio.h>\nint main(void) { return fputs(\"4\", fopen(\"out.txt\", \"w\")) < 0; }\n";
    let idle = ("lab.c", "int main(void) { return 0; }\n");
    for (line, old) in
        [("{run} && cat *.txt", "mine.txt"), ("cc -o p lab.c && ./p && cat out.txt", "out.txt")]
    {
        let class: &[Student] = &[
            ("right", "accepted", &[("lab.c", writes), (old, "9")]),
            ("idle", "wrong_answer", &[idle, (old, "4")]),
        ];
        grade(&Project::with(&format!("[[case]]\ncommand = '{line}'\nexpected = '4'")), class);
    }
}
