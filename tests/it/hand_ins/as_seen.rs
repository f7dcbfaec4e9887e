//! Programs and references as their authors saw them run: in a terminal, in a notebook, and without the optimiser.

use super::note_kinds;
use super::versions::{Student, grade};
use crate::support::Project;

fn c(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ int n = 0; {body} return 0; }}\n"
    )
}

#[test]
fn the_end_of_a_prompt_is_no_part_of_the_answer() {
    let project = Project::with("compare.mode = 'contains'\n[[case]]\ninput = '2'\nexpected = '3'");
    let asks = |prompt: &str, answer: &str| {
        c(&format!(r#"printf("{prompt}"); scanf("%d", &n); printf("%d", {answer});"#))
    };
    let class: &[Student] = &[
        ("dash", "accepted", &[("a.c", &asks("Number:-", "n + 1"))]),
        ("digit", "accepted", &[("a.c", &asks("Enter num1", "n + 1"))]),
        ("negative", "wrong_answer", &[("a.c", &asks("Number:", "-n - 1"))]),
        (
            "loop",
            "wrong_answer",
            &[("a.c", &c(r#"scanf("%d", &n); printf("Sum %d", n + 11); scanf("%d", &n);"#))],
        ),
        (
            "label",
            "wrong_answer",
            &[(
                "a.c",
                &c(r#"printf("Enter 1"); scanf("%d", &n); printf("\nYou Enter %d", n + 11);"#),
            )],
        ),
        ("inside", "wrong_answer", &[("a.c", &asks("Enter num3", "n"))]),
    ];
    let negative =
        Project::with("compare.mode = 'contains'\n[[case]]\ninput = '2'\nexpected = '-3'");
    grade(&negative, &[("dash", "judge_error", class[0].2), ("negative", "accepted", class[2].2)]);
    let answered =
        Project::with("reference = 'r.c'\ncompare.extract = '-?[0-9]+$'\n[[case]]\ninput = '2'");
    answered.file("p/r.c", class[0].2[0].1);
    grade(&answered, &class[..3]);
    assert_eq!(note_kinds(&grade(&project, class), "dash"), ["read_as"]);
}

#[test]
fn a_pause_for_a_key_leaves_the_input_alone() {
    let program = c(r#"getch(); scanf("%d", &n); printf("%d", n + strcmpi("a", "A"));"#);
    let program = format!("#include <conio.h>\n#include <string.h>\n{program}");
    grade(
        &Project::with("[[case]]\ninput = '12'\nexpected = '12'"),
        &[("right", "accepted", &[("a.c", &program)])],
    );
}

#[test]
fn a_shell_can_enter_the_usual_folders() {
    let program = c(r#"printf("%d", chdir("/var/lib") + chdir("/var/log"));"#);
    grade(
        &Project::with("[[case]]\nexpected = '0'"),
        &[("right", "accepted", &[("a.c", &program)])],
    );
    let shell = c(r#"char to[9]; scanf("cd %8s", to); printf("%d", chdir(to));"#);
    for folder in ["/opt", "/home"] {
        let project = Project::with(&format!("[[case]]\ninput = 'cd {folder}'\nexpected = '0'"));
        let run = project.student("ann.c", &shell).grade();
        assert_ne!(run.row("ann.c")["score"], 0.0, "{folder}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_sees_a_variable_that_was_never_set() {
    let project = Project::with(
        "wrapper = 'valgrind -q --error-exitcode=1'\nlimits.time = 20\n[[case]]\ninput = '1 7'\nexpected = '7'",
    );
    let largest = |start: &str| {
        c(&format!(
            r#"int most{start}; while (scanf("%d", &n) == 1) if (n > most) most = n; printf("%d", most);"#
        ))
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.c", &largest(" = 0"))]),
        ("unset", "runtime_error", &[("a.c", &largest(""))]),
    ];
    let run = grade(&project, class);
    let builds = run.row("right")["builds"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(builds.map(|own| own["command"].as_str().unwrap().contains("-O2"))),
        [true, false]
    );
}

#[test]
#[ignore = "needs c++ and python3"]
fn nobody_is_scored_by_an_answer_that_the_optimiser_or_a_hash_table_chose() {
    let overflows = c(r#"scanf("%d", &n); puts(n + 2147483647 < n ? "5 9" : "9 5");"#);
    let table = "#include <iostream>\n#include <unordered_set>\nint main() { for (int n : std::unordered_set<int>{5, 9}) std::cout << n << ' '; }";
    for (name, reference, verdict) in [
        (
            "r.c",
            &*overflows.replace("puts(n + 2147483647", "int sum = n + 2147483647; puts(sum"),
            "judge_error",
        ),
        ("r.cpp", table, "judge_error"),
        ("r.py", "print(*set([5, 9]))", "judge_error"),
        ("r.py", "print(*{n for n in [5, 9]})", "judge_error"),
        ("r.py", "print(*sorted(set([5, 9])))", "accepted"),
    ] {
        let project = Project::with(&format!("reference = '{name}'\n[[case]]\ninput = '1'"));
        project.file(&format!("p/{name}"), reference);
        grade(&project, &[("sorted", verdict, &[("a.sh", "#!/bin/sh\necho 5 9\n")])]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_function_counts_behind_a_prompt_and_in_a_notebooks_export() {
    let class: &[Student] = &[
        ("behind", "accepted", &[("a.py", "if int(input()) > 0:\n    def f(): return 3\n")]),
        (
            "default",
            "accepted",
            &[("a.py", "def f(): return 3\nif (n := input()):\n    def g(m=n): pass\n")],
        ),
        ("never", "runtime_error", &[("a.py", "if False:\n    def f(): return 3\n")]),
        ("export", "accepted", &[("a.py", "# lab.ipynb\ndef f(): return 3\ndisplay(f())\n")]),
        ("undefined", "runtime_error", &[("a.py", "def f(): return 3\ndisplay(f())\n")]),
    ];
    grade(&Project::with("[[case]]\ncall = 'f()'\nexpected = '3'"), class);
}

#[test]
#[ignore = "needs python3"]
fn staff_hear_of_a_float_whose_last_bits_may_cost_points() {
    let files = &[("a.py", "def f(c): return c * 1.8 + 32\ndef g(): return 0.0\n")];
    let stated = Project::with("[[case]]\ncall = 'f(37)'\nexpected = '98.6'");
    grade(&stated, &[("product", "wrong_answer", files)]).says(&["may miss this float"]);
    let noise = Project::with("reference = 'r.py'\n[[case]]\ncall = 'g()'");
    noise.file("p/r.py", "def g(): return 0.1 + 0.2 - 0.3\n");
    grade(&noise, &[("zero", "judge_error", files)]);
}

#[test]
fn a_tolerance_covers_a_fraction_before_its_unit() {
    let class: &[Student] = &[
        ("decimals", "accepted", &[("a.sh", "#!/bin/sh\necho 112.0F\n")]),
        ("label", "wrong_answer", &[("a.sh", "#!/bin/sh\necho 113F\n")]),
    ];
    grade(&Project::with("compare.tolerance = 0.01\n[[case]]\nexpected = '112F'"), class);
    let class: &[Student] = &[
        ("near", "accepted", &[("a.sh", "#!/bin/sh\necho 12.5664cm2\n")]),
        ("unit", "wrong_answer", &[("a.sh", "#!/bin/sh\necho 12.57cm3\n")]),
    ];
    grade(
        &Project::with("compare.absolute_tolerance = 0.01\n[[case]]\nexpected = '12.57cm2'"),
        class,
    );
}

#[test]
#[ignore = "needs python3"]
fn what_only_its_authors_python_has_is_no_zero() {
    let imports = ("a.py", "import toolz_\nprint(toolz_.N)\n");
    let class: &[Student] = &[
        ("environment", "judge_error", &[imports, (".venv/pyvenv.cfg", "")]),
        ("forgotten", "runtime_error", &[imports]),
        (
            "replit",
            "judge_error",
            &[("a.py", "from replit import clear\nclear()\n"), (".replit", "")],
        ),
        ("notepad", "accepted", &[imports, ("toolz_.py.txt", "N = 3\n")]),
        ("finder", "accepted", &[imports, ("toolz_ 2.py", "N = 3\n")]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
fn a_file_is_written_where_an_editor_has_it_below_two_folders() {
    let writes = |path: &str| {
        c(&format!(r#"FILE *file = fopen("{path}", "w"); if (file) fputs("3", file);"#))
    };
    let class: &[Student] = &[
        ("eclipse", "accepted", &[("a.c", &writes("src/lab/out.txt"))]),
        ("unknown", "judge_error", &[("a.c", &writes("my/lab/out.txt"))]),
        ("absolute", "wrong_answer", &[("a.c", &writes("/my/src/out.txt"))]),
    ];
    grade(&Project::with("[[case]]\nexpected_files = { 'out.txt' = '3' }"), class);
}

#[test]
#[ignore = "needs node"]
fn a_required_module_still_finds_what_lies_above_it() {
    let project =
        Project::with("required = ['lab.js']\nfiles = ['main.js']\n[[case]]\nexpected = '3'");
    project.file("p/main.js", "console.log(require('./lab').f())");
    let class: &[Student] = &[
        (
            "data",
            "accepted",
            &[("src/lab.js", "exports.f = () => require('../data/n.json')"), ("data/n.json", "3")],
        ),
        (
            "code",
            "accepted",
            &[
                ("src/lab.js", "exports.f = require('../lib/f')"),
                ("lib/f.js", "module.exports = () => 3"),
            ],
        ),
        (
            "sibling",
            "accepted",
            &[
                ("src/lab.js", "exports.f = require('./h')"),
                ("src/h.js", "module.exports = require('../lib/f')"),
                ("lib/f.js", "module.exports = () => 3"),
            ],
        ),
        (
            "pattern",
            "accepted",
            &[(
                "lab.js",
                "function f() { return /[(]/.test('(') ? 3 : 0 }\nconsole.log(f())\nexports.f = f\n",
            )],
        ),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_that_needs_its_authors_machine_is_no_zero() {
    let program = ("lab.c", &*c(r#"puts("3");"#));
    let class: &[Student] = &[
        (
            "course",
            "judge_error",
            &[program, ("Makefile", "include /course/Makefile.inc\nlab: lab.c\n")],
        ),
        (
            "library",
            "judge_error",
            &[program, ("Makefile", "lab: lab.c\n\tcc -o lab lab.c -lcourse\n")],
        ),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}
