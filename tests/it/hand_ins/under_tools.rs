//! Work that a problem gives to Make, valgrind or grep, and a reference that overflows.

use super::versions::{Student, grade};
use crate::support::Project;

#[test]
#[ignore = "needs make"]
fn a_broken_extra_costs_only_the_cases_that_make_it() {
    let three = "#include <stdio.h>\nint main(void) { puts(\"3\"); }";
    let files = [("Makefile", "all: extra lab\n"), ("lab.c", three), ("extra.c", "oops")];
    for (cases, top) in [
        ("{ command = 'make lab && ./lab' }, { command = 'make' }", ""),
        ("{ command = 'make lab && ./lab' }, { command = 'make extra' }, { command = 'make' }", ""),
        (
            "{ expected = '3' }, { command = 'make lab && ./lab', points = 0 }, { command = 'make extra && ./extra', group = 'x' }",
            "group = [{ name = 'x', extra_credit = true }]",
        ),
    ] {
        let project = Project::with(&format!("limits.time = 20\n{top}\ncase = [{cases}]"));
        super::hand_in(&project, "ann", &files);
        assert_eq!(project.grade().row("ann")["score"], 1.0, "{cases}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_is_found_in_a_script_that_another_reads() {
    let project = Project::with(
        "limits.time = 20\nfiles.'vg.sh' = 'VG=\"valgrind -q --error-exitcode=1\"'\nfiles.'t.sh' = '. ./vg.sh; $VG \"$@\"'\n\
         [[case]]\ncommand = 'sh t.sh {run}'\ninput = '1 7'\nexpected = '7'",
    );
    let largest = |start: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n, most{start}; while (scanf(\"%d\", &n) == 1) if (n > most) most = n; printf(\"%d\", most); }}"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.c", &largest(" = 0"))]),
        ("unset", "wrong_answer", &[("a.c", &largest(""))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs rustc"]
fn a_references_overflow_is_no_answer() {
    let project = Project::with("reference = 'r.rs'\n[[case]]\nargs = ['a', 'b']");
    let rust = |kind: &str| {
        format!("fn main() {{ println!(\"{{}}\", std::env::args().count() as {kind} * 100); }}")
    };
    for (kind, verdict) in [("u8", "judge_error"), ("u16", "accepted")] {
        project.file("p/r.rs", rust(kind));
        grade(&project, &[("ann", verdict, &[("a.sh", "#!/bin/sh\necho 300")])]);
    }
}

#[test]
fn a_name_that_looks_like_an_option_escapes_no_ban() {
    let class: &[Student] = &[
        ("right", "accepted", &[("-lab.c", "int main(void) { return 0; }")]),
        ("banned", "wrong_answer", &[("-lab.c", "int main(void) { goto a; a: return 0; }")]),
    ];
    grade(&Project::with("[[case]]\ncommand = '! grep -w goto *.c'"), class);
}

#[test]
#[ignore = "needs valgrind"]
fn a_large_local_array_is_no_error_to_valgrind() {
    let project = Project::with(
        "wrapper = 'valgrind -q --error-exitcode=1'\nlimits.time = 20\n[[case]]\nexpected = '3'",
    );
    let c = |body: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int big[1000000]; {body} printf(\"%d\", big[0] ? 3 : 3 + big[0]); }}"
        )
    };
    grade(
        &project,
        &[
            ("large", "accepted", &[("a.c", &c("big[0] = 1;"))]),
            ("unset", "runtime_error", &[("a.c", &c(""))]),
        ],
    );
}

#[test]
#[ignore = "needs make"]
fn an_old_build_does_not_pass_for_a_broken_part() {
    let project = Project::with(
        "limits.time = 20\ncase = [{ command = 'make lab && ./lab' }, { command = 'make extra && ./extra' }, \
         { command = 'make clean && test ! -e lab' }]",
    );
    let (makefile, empty) = (
        "all: lab extra\nlab: lab.o\nextra: extra.o\nclean:\n\trm -f lab\n",
        "int main(void) { return 0; }",
    );
    super::hand_in(
        &project,
        "ann",
        &[("Makefile", makefile), ("lab.c", empty), ("extra.c", empty)],
    );
    project.run(std::process::Command::new("make").current_dir(project.path("class/ann"))).exits(0);
    let run = project.file("class/ann/extra.c", "oops").grade();
    let cases = run.row("ann")["cases"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(cases.map(|case| case["verdict"] == "accepted")),
        [true, false, true]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_in_the_background_can_be_interrupted() {
    let project = Project::with(
        "[[case]]\ncommand = '{run} > o 2>&1 & until [ -s o ]; do sleep 0.05; done; kill -INT $!; wait $!; grep -q bye o'",
    );
    let script = |word: &str| {
        format!("#!/bin/sh\ntrap 'echo {word}; exit' INT\necho on\nwhile :; do sleep 0.05; done")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", &script("bye"))]),
        ("wrong", "wrong_answer", &[("a.sh", &script("no"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs java and python3"]
fn a_kept_stream_is_no_zero_where_the_tests_replace_it() {
    let project = Project::with(
        "files = ['t.py']\nrequired = ['lab.py']\n[[case]]\ncommand = 'python3 t.py'",
    );
    project.file(
        "p/t.py",
        "import io, sys, lab\nsys.stdin = io.StringIO('4')\nassert lab.twice() == 8\n",
    );
    let class: &[Student] = &[
        (
            "named",
            "judge_error",
            &[("lab.py", "from sys import stdin\ndef twice(): return int(stdin.read()) * 2\n")],
        ),
        (
            "method",
            "judge_error",
            &[(
                "lab.py",
                "import sys\nread = sys.stdin.read\ndef twice(): return int(read()) * 2\n",
            )],
        ),
        (
            "wrong",
            "wrong_answer",
            &[("lab.py", "from sys import stdin\ndef twice(): return int(stdin.read()) * 3\n")],
        ),
    ];
    grade(&project, class);

    let project =
        Project::with("files = ['T.java']\nentry = 'T.java'\n[[case]]\nexpected = '8 10'");
    project.file(
        "p/T.java",
        "public class T { static int of(String n) { System.setIn(new java.io.ByteArrayInputStream(n.getBytes())); return Lab.twice(); }\n\
         public static void main(String[] a) { System.out.println(of(\"4\") + \" \" + of(\"5\")); } }",
    );
    let lab = "import java.util.*;\npublic class Lab { private static final Scanner in = new Scanner(System.in);\n\
        static int twice() { return in.nextInt() * 2; } }";
    let class: &[Student] = &[
        ("kept", "judge_error", &[("Lab.java", lab)]),
        ("wrong", "runtime_error", &[("Lab.java", &lab.replace('2', "3"))]),
    ];
    grade(&project, class);
}

#[test]
fn what_the_c_standard_leaves_open_is_no_zero() {
    let project = Project::with("[[case]]\ninput = '-3 5'\nexpected = '-8'");
    let program = |body: &str| {
        format!(
            "#include <ctype.h>\n#include <stdio.h>\n#include <string.h>\n\
             int next(void) {{ int n = 0; return scanf(\"%d\", &n) > 0 ? n : 0; }}\n\
             int less(int a, int b) {{ return a - b; }}\nint main(void) {{ {body} }}"
        )
    };
    let sources = [
        r#"char s[9]; scanf("%s", s); puts(strcmp(s, "!") == 1 ? "-8" : "0");"#,
        r#"getchar(); puts(isdigit(getchar()) == 1 ? "-8" : "0");"#,
        r#"long b = 0; long a = b; scanf("%d", &a); printf("%ld\n", a - 5);"#,
        r#"printf("%d\n", less(next(), next()));"#,
        r#"getchar(); puts(isalpha(getchar()) == 1 ? "-8" : "0");"#,
    ]
    .map(program);
    let class: &[Student] = &[
        ("order", "judge_error", &[("a.c", &sources[0])]),
        ("digit", "judge_error", &[("a.c", &sources[1])]),
        ("long", "judge_error", &[("a.c", &sources[2])]),
        ("arguments", "judge_error", &[("a.c", &sources[3])]),
        ("wrong", "wrong_answer", &[("a.c", &sources[4])]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_helper_named_like_a_built_in_is_no_zero_without_a_reference() {
    let project = Project::with("[[case]]\ncall = 'sum(evens([1, 2, 4]))'\nexpected = '6'");
    let lab =
        "def sum(a, b): return a + b\ndef evens(all): return [n for n in all if n % 2 == 0]\n";
    let class: &[Student] = &[
        ("right", "judge_error", &[("a.py", lab)]),
        ("wrong", "runtime_error", &[("a.py", &lab.replace("== 0", "== 1"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs node"]
fn questions_that_a_command_answers_all_at_once_are_no_zero() {
    let project = Project::with(r#"case = [{ command = 'printf "1\n2\n" | {run} | grep -q 3' }]"#);
    let start = "const io = require('readline').createInterface(process.stdin, process.stdout);\n";
    let asks = "const ask = () => new Promise(done => io.question('', done));\n\
        (async () => { console.log(+await ask() + +await ask()); io.close(); })();";
    let class: &[Student] = &[
        ("right", "judge_error", &[("a.js", &format!("{start}{asks}"))]),
        (
            "wrong",
            "wrong_answer",
            &[("a.js", &format!("{start}io.question('', n => console.log(n));"))],
        ),
    ];
    grade(&project, class);
}
