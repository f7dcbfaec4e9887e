//! What holds in a plain case holds too where a command starts the program, or a case brings the files.

use super::versions::{Student, grade};
use crate::support::Project;

fn in_c(body: &str) -> String {
    format!(
        "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {{ {body} }}"
    )
}

#[test]
fn an_abort_behind_a_pipe_counts_where_the_command_names_the_program() {
    let project = Project::with("[[case]]\ncommand = 'cc -o calc calc.c && ./calc | grep 42'");
    let class: &[Student] = &[
        ("right", "accepted", &[("calc.c", &in_c("puts(\"42\");"))]),
        (
            "aborts",
            "runtime_error",
            &[("calc.c", &in_c("puts(\"42\"); fflush(stdout); assert(0);"))],
        ),
    ];
    grade(&project, class);
}

#[test]
fn a_redirection_costs_nothing_that_a_terminal_would_not() {
    let project = Project::with(
        "[[case]]\ncommand = '{run} < a.in | cat'\nfiles = { 'a.in' = '21' }\nexpected = '42'",
    );
    let class: &[Student] = &[
        ("loop", "judge_error", &[("a.sh", "#!/bin/sh\nwhile read n; do echo $((n * 2)); done")]),
        ("forks", "judge_error", &[("a.c", &in_c("puts(\"42\"); fork();"))]),
        ("wrong", "wrong_answer", &[("a.c", &in_c("puts(\"41\"); fork();"))]),
    ];
    grade(&project, class);
}

#[test]
fn a_last_test_is_no_zero_where_a_command_only_compares_the_output() {
    let project = Project::with("[[case]]\ncommand = '{run}'\nexpected = '42'");
    let class: &[Student] = &[
        ("right", "judge_error", &[("a.sh", "#!/bin/sh\necho 42\n[ 1 = 0 ] && echo zero")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\necho 41\n[ 1 = 0 ] && echo zero")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_program_that_a_command_names_may_wait_for_enter_or_have_the_wrong_ending() {
    let project = Project::with(
        "required = ['calc.py']\n[[case]]\ncommand = 'python3 calc.py'\ninput = '21'\nexpected = '42'\ncompare.mode = 'contains'",
    );
    let waits = "print(int(input()) * 2)\ninput('Press Enter')\n";
    let class: &[Student] = &[
        ("waits", "accepted", &[("calc.py", waits)]),
        ("notebook", "judge_error", &[("calc.ipynb", "{\"cells\": [\"print(42)\"]}")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_lack_that_the_problems_script_swallows_is_no_zero() {
    let starts = "import subprocess\nassert subprocess.run(['python3', 'calc.py'], capture_output=True).stdout == b'42\\n'";
    let imports = "try:\n    import calc\nexcept Exception:\n    print('failed')";
    for (script, case) in [(starts, "command = 'python3 main.py'"), (imports, "expected = '42'")] {
        let project = Project::with(&format!(
            "required = ['calc.py']\nfiles = ['main.py']\n[[case]]\n{case}"
        ));
        project.file("p/main.py", script);
        let class: &[Student] = &[
            ("lacks", "judge_error", &[("calc.py", "import msvcrt\nprint(42)\nmsvcrt.getch()\n")]),
            ("wrong", "wrong_answer", &[("calc.py", "import maths\nprint(42 * maths.one)\n")]),
        ];
        grade(&project, class);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_built_in_does_not_answer_for_the_student_in_a_cases_own_tests() {
    for case in [
        "command = 'python3 t.py'\nfiles = ['t.py']",
        "command = 'python3 -m doctest t.txt'\nfiles = ['t.txt']",
        "command = \"python3 -c 'from lab import *; assert sum([1, 2]) == 3'\"",
    ] {
        let project = Project::with(&format!("reference = 'lab.py'\n[[case]]\n{case}"));
        let lab = "def sum(all): return all[0] + all[1]\n";
        project
            .file("p/lab.py", lab)
            .file("p/t.py", "from lab import *\nassert sum([1, 2]) == 3\n");
        project.file("p/t.txt", ">>> from lab import *\n>>> sum([1, 2])\n3\n");
        grade(
            &project,
            &[
                ("right", "accepted", &[("lab.py", lab)]),
                ("none", "wrong_answer", &[("lab.py", "x = 1\n")]),
            ],
        );
    }
}

#[test]
#[ignore = "needs java"]
fn garbage_is_collected_where_a_command_starts_java() {
    let project = Project::with(
        "limits = { time = 10, memory = '128MB' }\n[[case]]\ncommand = 'java Calc'\nexpected = '40000'",
    );
    let joins = "public class Calc { public static void main(String[] a) { String s = \"\";\n\
        for (int i = 0; i < 40000; i++) s += 'x'; System.out.println(s.length()); } }";
    grade(&project, &[("joins", "accepted", &[("Calc.java", joins)])]);
}

#[test]
#[ignore = "needs java"]
fn a_method_added_to_a_supplied_class_is_no_zero() {
    let project = Project::with("files = ['Node.java']\n[[case]]\nexpected = '4'");
    project.file("p/Node.java", "class Node { int n = 4; }");
    let main = "public class Main { public static void main(String[] a) { System.out.println(new Node().get()); } }";
    let class: &[Student] = &[
        (
            "adds",
            "judge_error",
            &[
                ("Main.java", main),
                ("Node.java", "class Node { int n = 4; int get() { return n; } }"),
            ],
        ),
        (
            "wrong",
            "compile_error",
            &[
                ("Main.java", main),
                ("Node.java", "class Node { int n = 4; int get() { return 5; } }"),
            ],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs valgrind"]
fn threads_fit_the_memory_limit_under_valgrind() {
    let project =
        Project::with("wrapper = 'valgrind -q'\nlimits.time = 10\n[[case]]\nexpected = 'ok'");
    let threads = in_c(
        "pthread_t all[8]; for (int i = 0; i < 8; i++) pthread_create(all + i, 0, idle, 0);\n\
         for (int i = 0; i < 8; i++) pthread_join(all[i], 0); puts(\"ok\");",
    );
    let source =
        format!("#include <pthread.h>\nvoid *idle(void *own) {{ return own; }}\n{threads}");
    grade(&project, &[("threads", "accepted", &[("a.c", &source)])]);
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn the_sanitizers_store_costs_nothing_and_its_report_in_a_child_counts() {
    let project = Project::with(
        "language.c.flags = ['-fsanitize=address']\nlimits = { time = 5, memory = '200MB' }\n[[case]]\nexpected = 'ok'",
    );
    let grows = in_c(
        "char *volatile p = 0; for (int i = 1; i < 30000; i++) p = realloc(p, i); free(p); puts(\"ok\");",
    );
    let child = in_c(
        "if (!fork()) { volatile char *volatile p = malloc(1); p[1] = 0; _exit(0); } wait(0); puts(\"ok\");",
    );
    let class: &[Student] = &[
        ("grows", "accepted", &[("a.c", &grows)]),
        ("child", "runtime_error", &[("a.c", &format!("#include <sys/wait.h>\n{child}"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_call_lends_no_name_and_finds_no_file_of_a_trial() {
    let project = Project::with(
        "reference = 'r.py'\ncase = [{ setup = 'scores = [1, 2]', call = 'total(scores)' }, \
         { call = \"import math\\nmath.floor(root(4))\" }, { call = \"add('a.txt')\" }]",
    );
    let adds = "def add(path):\n    with open(path, 'a') as file: file.write('x')\n    return open(path).read()\n";
    let right = format!(
        "import math\ndef total(all): return sum(all)\ndef root(n): return math.sqrt(n)\n{adds}"
    );
    project.file("p/r.py", &right).student("tries.py", format!("{right}print(add('a.txt'))\n"));
    project.student(
        "borrows.py",
        right.replace("sum(all)", "sum(scores)").replace("import math\n", ""),
    );
    let run = project.grade();
    assert_eq!(run.each("tries.py", "score"), serde_json::json!([1, 1, 1]));
    assert_eq!(run.each("borrows.py", "score"), serde_json::json!([0, 0, 1]));
}

#[test]
#[ignore = "needs python3"]
fn nobody_is_scored_on_the_references_time_or_order() {
    for (name, reference, cause) in [
        (
            "r.py",
            "import time\nt = time.time()\nprint(f'{time.time() - t:.1f} s')",
            "the time that it has taken",
        ),
        ("r.py", "print(*frozenset('abcdefgh'))", "the order of a"),
        (
            "r.sh",
            "#!/bin/sh\necho a b | awk '{ n[$1]; n[$2] } END { for (k in n) print k }'",
            "the order of a",
        ),
    ] {
        let project = Project::with(&format!("reference = '{name}'\n[[case]]\ninput = '1'"));
        project.file(&format!("p/{name}"), reference);
        grade(&project, &[("ann", "judge_error", &[("a.py", "print(1)")])]).says(&[cause]);
    }
}

#[test]
#[ignore = "needs python3"]
fn under_a_name_only_an_unmeant_exception_is_a_crash() {
    let project = Project::with("[[case]]\ncommand = 'timeout 5 python3 calc.py > o; grep 42 o'");
    let class: &[Student] = &[
        ("asks", "accepted", &[("calc.py", "print(42)\nif input('Again? '): print(1)\n")]),
        ("refuses", "accepted", &[("calc.py", "print(42)\nassert 1 < 0, 'negative'\n")]),
        ("slips", "runtime_error", &[("calc.py", "print(42)\n[][0]\n")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_built_in_that_may_only_serve_the_tests_decides_nothing() {
    let project =
        Project::with("reference = 'lab.py'\n[[case]]\ncommand = 'python3 t.py'\nfiles = ['t.py']");
    let root = "def root(n): return n ** 0.5\n";
    project.file("p/lab.py", format!("def abs(n): return max(n, -n)\n{root}"));
    project.file("p/t.py", "from lab import *\nr = root(4)\nassert abs(r - 2) < 1e-6\n");
    grade(&project, &[("plain", "judge_error", &[("lab.py", root)])]).says(&["only a helper"]);
}

#[test]
#[ignore = "needs java"]
fn javas_options_do_not_show_in_what_a_command_compares() {
    let project =
        Project::with("limits.time = 10\n[[case]]\ncommand = 'java Calc 2>&1'\nexpected = '42'");
    let prints =
        "public class Calc { public static void main(String[] a) { System.out.println(42); } }";
    grade(&project, &[("right", "accepted", &[("Calc.java", prints)])]);

    project.file("p/problem.toml", "limits.time = 10\nfiles = ['T.java']\n[[case]]\ncommand = 'java Calc 2>errors && sh -c \"java T\"'");
    project.file("p/T.java", "class T { public static void main(String[] a) { assert false; } }");
    assert_eq!(project.grade().each("right", "score"), serde_json::json!([0]));
}
