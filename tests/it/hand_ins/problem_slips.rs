//! Slips in a problem or in its reference that would otherwise be charged to students.

use super::versions::{Student, grade};
use crate::support::Project;

const READS: &str = "try: print(open(input()).read())\nexcept OSError: print('none')\n";

#[test]
#[ignore = "needs python3"]
fn a_file_that_is_not_in_files_costs_and_earns_nothing() {
    let project = Project::with("reference = 'ref.py'\n[[case]]\ninput = 'd.txt'");
    project.file("p/ref.py", READS).file("p/d.txt", "3");
    let run = grade(&project, &[("idle", "judge_error", &[("lab.py", "print('none')\n")])]);
    run.says(&["the reference's answer depends on d.txt"]);

    let project = Project::with("[[case]]\ninput = 'd.txt'\nexpected = '3'");
    project.file("p/d.txt", "3").file("p/helper.py", "N = 3\n");
    let class: &[Student] = &[
        ("reads", "judge_error", &[("lab.py", READS)]),
        ("imports", "judge_error", &[("lab.py", "import helper\nprint(helper.N)\n")]),
        ("wrong", "wrong_answer", &[("lab.py", "print(4)\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_reference_sets_no_answer_by_chance_or_by_doing_nothing() {
    for (reference, verdict) in [
        ("print(*set('a b c d e f'.split()))\n", "judge_error"),
        ("def main(): print('a b c d e f')\n", "judge_error"),
        ("print('\\033[2J\\033[Ha b c d e f')\n", "judge_error"),
        ("print(*sorted(set('f e d c b a'.split())))\n", "accepted"),
    ] {
        let project = Project::with("reference = 'ref.py'\n[[case]]\ninput = '1'");
        project.file("p/ref.py", reference);
        grade(&project, &[("right", verdict, &[("lab.py", "print('a b c d e f')\n")])]);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_order_of_a_folder_and_an_editors_folder_cost_nothing() {
    let project = Project::with(
        "[[case]]\nexpected = 'a b c d e f'\nfiles = { 'd/c' = '', 'd/a' = '', 'd/f' = '', 'd/b' = '', 'd/e' = '', 'd/d' = '' }",
    );
    let run = project.student("lists.py", "import os\nprint(*os.listdir('d'))\n").grade();
    assert_ne!(run.row("lists.py")["score"], 0);

    let project = Project::with(
        "reference = 'ref.py'\ncase = [{ input = 'a.txt', files = { 'a.txt' = '3' } }, { input = 'test.txt' }]",
    );
    project.file("p/ref.py", READS);
    let class: &[Student] = &[
        ("folder", "judge_error", &[("lab.py", &READS.replace("input()", "'src/' + input()"))]),
        ("sample", "accepted", &[("lab.py", READS), ("test.txt", "5")]),
    ];
    grade(&project, class);
}
