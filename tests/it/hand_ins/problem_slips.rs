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

#[test]
#[ignore = "needs python3"]
fn what_a_trial_left_in_the_references_folder_costs_and_earns_nothing() {
    const COUNTS: &str =
        "import os\nprint(len(open('todo.txt').read()) if os.path.exists('todo.txt') else 0)\n";
    let project = Project::with("reference = 'ref'\n[[case]]\ninput = '1'");
    project.file("p/ref/lab.py", COUNTS).file("p/ref/todo.txt", "milk");
    grade(&project, &[("same", "judge_error", &[("lab.py", COUNTS)])]);

    const WRITES: &str = "open('o.txt', 'w').write('hi')\n";
    let project = Project::with("reference = 'ref'\n[[case]]\ncommand = '{run} && grep hi o.txt'");
    project.file("p/ref/lab.py", WRITES).file("p/ref/o.txt", "hi");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", WRITES), ("o.txt", "hi")]),
        ("idle", "wrong_answer", &[("lab.py", "print(1)\n"), ("o.txt", "hi")]),
    ];
    grade(&project, class);
}

#[test]
fn a_prompt_that_only_a_terminal_shows_costs_nothing() {
    let script = |prompt, factor| format!("#!/bin/bash\n{prompt} n\necho $((n * {factor}))\n");
    let (hidden, shown) = ("read -rp 'n? '", "echo -n 'n? '\nread");
    for (reference, other) in [(hidden, shown), (shown, hidden)] {
        let project = Project::with("reference = 'ref.sh'\n[[case]]\ninput = \"2\\n\"");
        project.file("p/ref.sh", script(reference, 2));
        let class: &[Student] = &[
            ("same", "accepted", &[("lab.sh", &script(reference, 2))]),
            ("other", "judge_error", &[("lab.sh", &script(other, 2))]),
            ("wrong", "wrong_answer", &[("lab.sh", &script(other, 3))]),
        ];
        grade(&project, class);
    }
}

#[test]
fn a_reference_sets_no_answer_by_this_machines_order() {
    let lists = "#include <dirent.h>\n#include <stdio.h>\nint main(void) { DIR *d = opendir(\"d\"); struct dirent *e;\n\
        while ((e = readdir(d))) if (*e->d_name != '.') puts(e->d_name); return closedir(d); }\n";
    let counts = lists.replace("e->d_name);", "\"x\");");
    let files =
        "files = { 'd/c' = '', 'd/a' = '', 'd/f' = '', 'd/b' = '', 'd/e' = '', 'd/d' = '' }";
    for (name, reference, verdict) in [
        ("ref.c", lists, "judge_error"),
        ("ref.c", &counts, "accepted"),
        ("ref.sh", "#!/bin/sh\nsort\n", "judge_error"),
        ("ref.sh", "#!/bin/sh\nsort -f\n", "accepted"),
    ] {
        let project = Project::with(&format!(
            "reference = '{name}'\n[[case]]\ninput = \"a\\nB\\n\"\n{files}"
        ));
        project.file(&format!("p/{name}"), reference);
        let run = grade(&project, &[("same", verdict, &[(name, reference)])]);
        if verdict == "judge_error" {
            run.says(&["the reference's answer depends on"]);
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn without_a_reference_nothing_stands_in_for_the_students_work() {
    let project = Project::with("files = ['main.c']\n[[case]]\nexpected = ''");
    project.file("p/main.c", "int abs(int);\nint main(void) { return abs(-1) - 1; }\n");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.c", "int abs(int n) { return n < 0 ? -n : n; }\n")]),
        ("without", "judge_error", &[("lab.c", "int other(void) { return 0; }\n")]),
    ];
    grade(&project, class);

    let project = Project::with("[[case]]\ncall = \"push()\\npop()\"\nraises = 'IndexError'");
    let class: &[Student] = &[
        ("right", "accepted", &[("lab.py", "def push(): pass\ndef pop(): [].pop()\n")]),
        ("early", "judge_error", &[("lab.py", "def push(): [].pop()\ndef pop(): pass\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_file_that_the_reference_names_is_found_in_any_folder() {
    let project = Project::with("reference = 'ref.py'\n[[case]]\ninput = '1'");
    project
        .file("p/ref.py", READS.replace("input()", "'inputs/d.txt'"))
        .file("p/inputs/d.txt", "3");
    let run = grade(&project, &[("idle", "judge_error", &[("lab.py", "print('none')\n")])]);
    run.says(&["the reference's answer depends on inputs/d.txt"]);
}

#[test]
#[ignore = "needs python3"]
fn a_test_script_that_is_not_in_files_scores_nobody() {
    for line in ["python3 test_lab.py", "python3 -m unittest test_lab"] {
        let project = Project::with(&format!("[[case]]\ncommand = '{line}'"));
        project.file("p/test_lab.py", "import lab\nassert lab.f() == 1\n");
        grade(&project, &[("wrong", "judge_error", &[("lab.py", "def f(): return 2\n")])]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_references_hash_table_sets_no_order() {
    for (set, verdict) in [("HashSet", "judge_error"), ("TreeSet", "accepted")] {
        let project =
            Project::with("reference = 'R.java'\nlimits.time = 20\n[[case]]\ninput = '1'");
        let reference = format!(
            "import java.util.*;\nclass R {{ public static void main(String[] a) {{ \
             System.out.println(new {set}<>(List.of(\"apple\", \"fig\", \"kiwi\", \"pear\"))); }} }}"
        );
        project.file("p/R.java", reference);
        grade(
            &project,
            &[("right", verdict, &[("a.sh", "#!/bin/sh\necho '[apple, fig, kiwi, pear]'\n")])],
        );
    }
}

#[test]
fn data_that_a_reference_or_a_case_names_and_no_run_gets_scores_nobody() {
    let project = Project::with("reference = 'ref.sh'\n[[case]]\ninput = '1'");
    project.file("p/ref.sh", "#!/bin/sh\ncat words.txt | wc -l\n").file("p/words.txt", "a\nb\n");
    grade(&project, &[("constant", "judge_error", &[("a.sh", "#!/bin/sh\necho 0\n")])]);

    let project = Project::with("[[case]]\nargs = ['n.txt']\nexpected = '2'");
    project.file("p/data/n.txt", "2\n");
    grade(&project, &[("right", "judge_error", &[("a.sh", "#!/bin/sh\ncat \"$1\"\n")])]);
}
