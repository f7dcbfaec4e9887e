//! Problems whose inputs, answers or tools would cost a right program points, or give a wrong one some.

use super::versions::{Student, grade};
use crate::support::Project;

fn echoes(text: &str) -> String {
    format!("#!/bin/sh\necho '{text}'")
}

#[test]
fn an_input_that_the_validator_rejects_costs_nothing() {
    let cases = "case = [{ input = '1', expected = '3' }, { input = '99', expected = '4' }]";
    let project = Project::with(&format!("validator = 'v.sh'\n{cases}"));
    let three = [("a.sh", &*echoes("3"))];
    project.file("p/v.sh", "#!/bin/sh\nread n; [ $n -lt 10 ]");
    grade(&project, &[("ann", "judge_error", &three)])
        .says(&["case-2, and its input is not valid"]);
    let both = [("a.sh", "#!/bin/sh\nread n; echo $((3 + n / 99))")];
    grade(&project, &[("bo", "accepted", &both)]);
    project.judge("export kit p --out kit").exits(3);
    project.file("p/v.sh", "#!/bin/sh\nexit 1");
    grade(&project, &[("ann", "wrong_answer", &three)]).says(&["rejects every input"]);
}

#[test]
fn an_address_or_a_seed_from_the_clock_is_no_answer() {
    for (body, cause) in [
        (r#"int n; printf("%p", (void *)&n);"#, "an address in memory"),
        (r#"int n; printf("%lu", (unsigned long)&n);"#, "an address in memory"),
        (r#"srand(time(NULL) / 100000); printf("%d", rand());"#, "a seed that it takes"),
    ] {
        let project = Project::with("reference = 'r.c'\n[[case]]\ninput = '1'");
        let headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>";
        project.file("p/r.c", format!("{headers}\nint main(void) {{ {body} }}"));
        grade(&project, &[("ann", "judge_error", &[("a.sh", &echoes("3"))])]).says(&[cause]);
    }
}

#[test]
fn the_noise_of_floats_in_the_answer_costs_nothing() {
    let class: &[Student] = &[
        ("same", "accepted", &[("a.sh", &echoes("x = -0.00 -0.05"))]),
        ("plain", "judge_error", &[("a.sh", &echoes("x = 0.00 -0.05"))]),
        ("wrong", "wrong_answer", &[("a.sh", &echoes("x = 0.00 0.05"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = 'x = -0.00 -0.05'"), class);
    let class: &[Student] = &[
        ("short", "judge_error", &[("a.sh", &echoes("0.2"))]),
        ("other", "wrong_answer", &[("a.sh", &echoes("0.2000001"))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '0.20000000000000004'"), class);
    let writes = [("a.sh", "#!/bin/sh\necho 'x:  0.00' > o")];
    grade(
        &Project::with("[[case]]\nexpected_files.o = 'x: -0.00'"),
        &[("padded", "judge_error", &writes)],
    );
    let long = [("a.sh", &*echoes("Mean: 0.19999999999999998"))];
    let project =
        Project::with("reference = 'r.sh'\ncompare.mode = 'contains'\n[[case]]\ninput = '1'");
    grade(project.file("p/r.sh", echoes("0.2")), &[("long", "judge_error", &long)]);
    grade(project.file("p/r.sh", "#!/bin/sh\nprintf %.1f 0.2"), &[("long", "wrong_answer", &long)]);
}

#[test]
fn a_prompt_that_lists_the_answers_gives_none() {
    let project = Project::with(
        "compare = { mode = 'contains', ignore_case = true }\n\
         case = [{ input = '2', expected = 'even' }, { input = '3', expected = 'odd' }]",
    );
    let asks = |zero: &str, one: &str| {
        format!(
            "#!/bin/sh\nprintf 'Even or odd? '; read n; [ $((n % 2)) = 0 ] && echo {zero} || echo {one}"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", &asks("even", "odd"))]),
        ("swapped", "judge_error", &[("a.sh", &asks("odd", "even"))]),
        (
            "titled",
            "judge_error",
            &[("a.sh", &asks("odd", "even").replace("or odd? ", "Odd Checker\\n"))],
        ),
        (
            "labelled",
            "judge_error",
            &[(
                "a.sh",
                &asks("odd", "even")
                    .replace("printf 'Even or odd? '; read n", "read n; printf 'Even or odd: '"),
            )],
        ),
        ("joined", "accepted", &[("a.sh", &asks("even", "odd").replace("odd? ", "odd, "))]),
    ];
    grade(&project, class);
    let settings = format!("reference = 'r.sh'\n{}", project.read("p/problem.toml"));
    project.file("p/problem.toml", settings).file("p/r.sh", asks("0", "1"));
    grade(&project, &[("swapped", "accepted", class[1].2)]);
}

#[test]
fn an_unseen_prompt_is_named() {
    let project = Project::with("interactor = 'i.sh'\nlimits.time = 0.2\n[[case]]\ninput = '3'");
    project.file(
        "p/i.sh",
        "#!/bin/sh\nhead -c 3 >/dev/null; echo 3; read n; [ $n = 3 ] && exit 42; exit 43",
    );
    let asks = |step: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n; printf(\"n: \"); {step} scanf(\"%d\", &n); printf(\"%d\\n\", n); }}"
        )
    };
    let class: &[Student] = &[
        ("flushed", "accepted", &[("a.c", &asks("fflush(stdout);"))]),
        ("plain", "judge_error", &[("a.c", &asks(""))]),
        ("line", "judge_error", &[("a.c", &asks("").replace("n: ", "n:\\n"))]),
        ("silent", "time_limit", &[("a.c", &asks("").replace("n: ", ""))]),
    ];
    grade(&project, class).says(&["as on a terminal"]);
}

#[test]
fn a_checker_has_the_last_word_after_an_interactor() {
    let pair = "interactor = 'i.sh'\ncompare.checker = 'c.sh'";
    let class = |verdict| -> [Student; 2] {
        [
            ("right", "accepted", &[("a.sh", "#!/bin/sh\nread n; echo $n")]),
            ("wrong", verdict, &[("a.sh", "#!/bin/sh\nread n; echo 4")]),
        ]
    };
    let project =
        Project::with(&format!("{pair}\ncompare.protocol = 'testlib'\n[[case]]\ninput = '3'"));
    project.file("p/i.sh", "#!/bin/sh\necho 3; read n; echo got $n > $2");
    project.file("p/c.sh", "#!/bin/sh\ngrep -q 'got 3' $2");
    grade(&project, &class("wrong_answer"));
    project.file("p/c.sh", "#!/bin/sh\ncmp -s $2 $3").file("p/r.sh", "#!/bin/sh\nread n; echo $n");
    project
        .file("p/problem.toml", format!("reference = 'r.sh'\n{}", project.read("p/problem.toml")));
    grade(&project, &class("wrong_answer"));
    project.judge("export kit p --out kit").exits(0);
    project.judge("run kit --submissions class/wrong").says(&["wrong_answer"]);

    let project = Project::with(&format!("{pair}\n[[case]]\ninput = '3'"));
    project.file("p/i.sh", "#!/bin/sh\necho 3; read n; exit 42");
    project.file("p/c.sh", "#!/bin/sh\ngrep -q 3 && exit 42; exit 43");
    grade(&project, &class("judge_error")).says(&["the checker rejects"]);
}

#[test]
fn a_header_may_count_on_the_order_of_its_own_mains_includes() {
    let project = Project::with("required = ['n.h']\nfiles = ['main.c']\n[[case]]\nexpected = '3'");
    let main = r#"int main(void) { printf("%d", f(0)); }"#;
    project.file("p/main.c", format!("#include \"n.h\"\n#include <stdio.h>\n{main}"));
    let own = ("main.c", &*format!("#include <stdio.h>\n#include \"n.h\"\n{main}"));
    let header = ("n.h", "static int f(FILE *in) { return 3; }");
    let class: &[Student] =
        &[("ordered", "judge_error", &[own, header]), ("alone", "compile_error", &[header])];
    grade(&project, class);
}

#[test]
#[ignore = "needs python3"]
fn a_helper_may_have_the_name_of_the_drivers() {
    let project = Project::with(
        "required = ['lab.py']\nfiles.'util.py' = 'def read(): return 2'\n\
         files.'main.py' = \"from util import read\\nfrom lab import *\\nprint(f(read()))\"\n[[case]]\nexpected = '3'",
    );
    let class: &[Student] = &[
        ("right", "judge_error", &[("lab.py", "read = 5\ndef f(n): return n + 1")]),
        ("wrong", "runtime_error", &[("lab.py", "read = 5\ndef f(n): return n")]),
    ];
    grade(&project, class);
}

#[test]
fn feedback_may_say_that_the_last_line_is_meant_to_be_open() {
    let counts = [("a.sh", "#!/bin/sh\nwc -l")];
    for (feedback, verdict) in [
        ("The last line has no newline. It must still be counted.", "wrong_answer"),
        ("Print the count with no newline.", "accepted"),
    ] {
        let case = format!("[[case]]\ninput = 'abc'\nexpected = '1'\nfeedback = '{feedback}'");
        grade(&Project::with(&case), &[("ann", verdict, &counts)]);
    }
}

#[test]
fn a_checkers_own_error_rejects_nobody() {
    for step in ["awk '{ if ( }' $2", "set -u; echo $typo"] {
        let project = Project::with(
            "compare = { checker = 'c.sh', protocol = 'testlib' }\n[[case]]\nexpected = '3'",
        );
        project.file("p/c.sh", format!("#!/bin/sh\ncmp -s $2 $3 && exit\n{step}"));
        grade(&project, &[("ann", "judge_error", &[("a.sh", &echoes("It is 3"))])]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_stand_in_counts_however_its_function_was_imported() {
    let class: &[Student] = &[
        (
            "named",
            "accepted",
            &[("a.py", "from random import randint as r\ndef f(): return r(1, 6)")],
        ),
        (
            "wrong",
            "wrong_answer",
            &[("a.py", "from random import randint\ndef f(): return randint(1, 5)")],
        ),
    ];
    for call in [
        "import random\nrandom.randint = lambda a, b: b + 10\nf()",
        "from unittest.mock import patch\nwith patch('random.randint', lambda a, b: b + 10): n = f()\nn",
    ] {
        grade(
            &Project::with(&format!("[[case]]\ncall = \"\"\"{call}\"\"\"\nexpected = '16'")),
            class,
        );
    }
    let project = Project::with(
        "[[case]]\nsetup = \"import datetime as d\\nclass F(d.date): today = lambda: 16\\nd.date = F\"\ncall = 'f()'\nexpected = '16'",
    );
    let helper = ("days.py", "from datetime import date\ndef now(): return date.today()");
    grade(
        &project,
        &[("ann", "accepted", &[("a.py", "import days\ndef f(): return days.now()"), helper])],
    );
}

#[test]
fn what_is_printed_before_any_input_is_no_answer() {
    for (prompt, [zero, one]) in
        [("Enter a no: ", ["yes", "no"]), ("See if it is odd: ", ["is even", "is odd"])]
    {
        let project = Project::with(&format!(
            "compare.mode = 'contains'\ncase = [{{ input = '2', expected = '{zero}' }}, {{ input = '3', expected = '{one}' }}]"
        ));
        let says = |other: &str| {
            format!(
                "#!/bin/sh\nprintf '{prompt}'; read n; [ $n = 2 ] && echo {zero} || echo {other}"
            )
        };
        let class: &[Student] = &[
            ("right", "accepted", &[("a.sh", &says(one))]),
            ("constant", "judge_error", &[("a.sh", &says(zero))]),
            ("banner", "judge_error", &[("a.sh", &format!("#!/bin/sh\necho {zero}, {one}"))]),
        ];
        grade(&project, class);
    }
}

#[test]
fn a_label_that_offers_both_answers_costs_no_points() {
    let project =
        Project::with("compare.extract = '(?i)even|odd'\n[[case]]\ninput = '2'\nexpected = 'even'");
    let class: &[Student] = &[
        ("right", "judge_error", &[("a.sh", "#!/bin/sh\nread n; echo Even or odd: even")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\nread n; echo Even or odd: odd")]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs java"]
fn an_interactor_in_java_need_not_flush() {
    let project = Project::with("interactor = 'I.java'\nlimits.time = 3\n[[case]]\ninput = '3'");
    project.file(
        "p/I.java",
        "import java.io.*;\npublic class I { public static void main(String[] a) {\n\
         PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out)); out.println(3);\n\
         System.exit(new java.util.Scanner(System.in).nextInt() == 3 ? 42 : 43); } }",
    );
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", "#!/bin/sh\nread n; echo $n")]),
        ("wrong", "wrong_answer", &[("a.sh", "#!/bin/sh\nread n; echo 4")]),
    ];
    grade(&project, class);
}

#[test]
fn one_unrounded_answer_shows_that_a_floats_last_digits_are_noise() {
    let project = Project::with(
        "case = [{ input = '1', expected = '0.3' }, { input = '2', expected = '0.6000000000000001' }]",
    );
    let says = |first: &str| {
        format!("#!/bin/sh\nread n; [ $n = 1 ] && echo {first} || echo 0.6000000000000001")
    };
    let class: &[Student] = &[
        ("noisy", "judge_error", &[("a.sh", &says("0.30000000000000004"))]),
        ("wrong", "wrong_answer", &[("a.sh", &says("0.31000000000000005"))]),
    ];
    grade(&project, class);
}

#[test]
#[ignore = "needs node"]
fn a_question_that_comes_after_its_answer_is_no_zero() {
    let project = Project::with("[[case]]\ninput = '2'\nexpected = 'n: 4'");
    let late = "const io = require('readline').createInterface(process.stdin, process.stdout);\n\
        io.on('line', () => { io.question('n: ', n => console.log(n * 2)); setTimeout(() => {}, 0); });";
    grade(&project, &[("late", "judge_error", &[("a.js", late)])]).says(&["after a delay"]);
}
