//! Answers that run into a prompt, a label, a unit or the codes of a screen.

use super::versions::{Student, grade};
use crate::support::Project;

fn contains(expected: &str) -> Project {
    Project::with(&format!(
        "compare.mode = 'contains'\n[[case]]\ninput = \"2\\n3\"\nexpected = '{expected}'"
    ))
}

#[test]
fn enter_parts_any_prompt_from_the_answer() {
    let asks = |prompt: &str, answer: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int a, b; char *p = \"Zahl\"; scanf(\"%d\", &a); \
             printf({prompt}); scanf(\"%d\", &b); printf(\"%d\", {answer}); }}"
        )
    };
    let class: &[Student] = &[
        ("counted", "accepted", &[("a.c", &asks("\"%s %d\", p, 12", "a + b"))]),
        ("value", "wrong_answer", &[("a.c", &asks("\"Max: %d\", a", "a + b"))]),
        ("dashed", "accepted", &[("a.c", &asks("\"%s -\", p", "a + b"))]),
        ("wrong", "wrong_answer", &[("a.c", &asks("\"%s %d\", p, 12", "a * b + 9"))]),
    ];
    grade(&contains("5"), class);
    let class: &[Student] = &[
        ("right", "accepted", &[("a.c", &asks("\"Enter num 2\"", "25"))]),
        ("joined", "wrong_answer", &[("a.c", &asks("\"Enter num 2\"", "5"))]),
    ];
    grade(&contains("25"), class);
    grade(&contains("-5"), &[("dash", "wrong_answer", &[("a.c", &asks("\"Second-\"", "5"))])]);
    let lines = Project::with(
        "compare.mode = 'contains'\n[[case]]\ninput = \"2\\n3\"\nexpected = \"is even\\nis odd\"",
    );
    let program = r#"#include <stdio.h>
        int main(void) { int n; while (scanf("%d", &n) == 1) printf(n % 2 ? "is odd" : "is even"); }"#;
    grade(&lines, &[("one_line", "wrong_answer", &[("a.c", program)])]);
    let answered = Project::with(
        "reference = 'r.c'\ncompare.extract = '([0-9]+)$'\n[[case]]\ninput = \"2\\n3\"",
    );
    answered.file("p/r.c", asks("\"%s %d\", p, 12", "a + b"));
    grade(&answered, &[("plain", "accepted", &[("a.c", &asks("\"b: \"", "a + b"))])]);
    let anchored = Project::with(
        "compare.mode = 'regex'\n[[case]]\ninput = \"2\\n3\"\nexpected = 'is prime$'",
    );
    grade(&anchored, &[("stub", "wrong_answer", &[("a.c", &asks("\"See if it is prime\"", "0"))])]);
    let one_line =
        Project::with("compare.mode = 'regex'\n[[case]]\ninput = '2 3'\nexpected = '\\bodd$'");
    let program = r#"#include <stdio.h>
        int main(void) { int a, b; scanf("%d", &a); printf("Next number"); scanf("%d", &b); printf("odd"); }"#;
    grade(&one_line, &[("word", "accepted", &[("a.c", program)])]);
    grade(&contains("num 25"), &[("whole", "accepted", &[("a.c", &asks("\"Enter num 2\"", "5"))])]);
    let spanning =
        Project::with("compare.mode = 'regex'\n[[case]]\ninput = \"2\\n3\"\nexpected = 'b: 5'");
    let program = r#"#include <stdio.h>
        int main(void) { int a, b; printf("Enter num1"); scanf("%d", &a); printf("b: "); scanf("%d", &b); printf("%d", a + b); }"#;
    grade(&spanning, &[("right", "accepted", &[("a.c", program)])]);
}

#[test]
fn the_dash_of_a_label_is_no_minus_sign() {
    let prints = |body: &str| format!("#include <stdio.h>\nint main(void) {{ int n = 5; {body} }}");
    let signed = r#"if (-n < 0) printf("Sum:-%d", n); else printf("Sum:%d", n);"#;
    let class: &[Student] = &[
        ("label", "accepted", &[("a.c", &prints(r#"printf("Sum of %d is:-%d", 2, n);"#))]),
        (
            "apart",
            "accepted",
            &[("a.c", &prints(r#"printf("Number: "); printf("\tSum\t:-%d", n);"#))],
        ),
        ("padded", "accepted", &[("a.c", &prints(r#"printf("Sum:-%.0f", n * 1.0);"#))]),
        ("loss", "judge_error", &[("a.c", &prints(r#"if (n > 0) printf("Loss:-%d", n);"#))]),
        ("framed", "accepted", &[("a.c", &prints(r#"printf("----%d----", n);"#))]),
        ("negative", "wrong_answer", &[("a.c", &prints(r#"printf("Sum is:-%d", -n);"#))]),
        ("signed", "judge_error", &[("a.c", &prints(signed))]),
    ];
    grade(&contains("5"), class);
    let loss = prints(r#"printf("Loss:-%d", n);"#);
    let answered =
        Project::with("reference = 'r.c'\ncompare.extract = '-?[0-9]+$'\n[[case]]\ninput = '1'");
    answered.file("p/r.c", loss);
    grade(&answered, &[("ann", "judge_error", &[("a.c", &prints(r#"printf("%d", n);"#))])]);
}

#[test]
#[ignore = "needs python3"]
fn enter_also_shows_for_a_program_that_reads_a_pipe() {
    let asks = |start: i32| {
        format!("print(sum([int(input('Nombre ' + str(i))) for i in (9, 10)], {start}))")
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.py", &asks(0))]),
        ("wrong", "wrong_answer", &[("a.py", &asks(10))]),
    ];
    grade(&contains("5"), class);
}

#[test]
fn a_tolerance_covers_any_unit_and_no_size_or_hexadecimal_number() {
    for (expected, printed, verdict) in [
        ("2.0µs 5.0Ω", "2µs 5.001Ω", "accepted"),
        ("5.0x + 3.0y", "5x + 3y", "accepted"),
        ("2.0µs", "2.0ms", "wrong_answer"),
        ("0x1F", "0.0x1F", "wrong_answer"),
        ("3x4", "3.0x4", "wrong_answer"),
    ] {
        let project = Project::with(&format!(
            "compare.absolute_tolerance = 0.01\n[[case]]\nexpected = '{expected}'"
        ));
        grade(&project, &[("ann", verdict, &[("a.sh", &format!("#!/bin/sh\necho '{printed}'"))])]);
    }
}

#[test]
fn a_captured_number_may_have_commas_under_a_tolerance() {
    for (expected, printed, verdict) in [
        ("1201.50", "1,201.5", "accepted"),
        ("1,201.50", "1201.50", "accepted"),
        ("1201.50", "1,202.50", "wrong_answer"),
        ("1201.50", "12,01.50", "wrong_answer"),
        ("1,200", "1200", "wrong_answer"),
    ] {
        let project = Project::with(&format!(
            "compare = {{ extract = 'is ([0-9,.]+)', absolute_tolerance = 0.01 }}\n[[case]]\nexpected = 'is {expected}'"
        ));
        grade(
            &project,
            &[("ann", verdict, &[("a.sh", &format!("#!/bin/sh\necho 'It is {printed}'"))])],
        );
    }
}

#[test]
fn a_screen_may_be_cleared_and_held_in_any_spelling() {
    let c =
        |body: &str| format!("#include <stdio.h>\n#include <conio.h>\nint main(void) {{ {body} }}");
    let class: &[Student] = &[
        ("computed", "accepted", &[("a.c", &c(r#"printf("%c[2J3", 27);"#))]),
        ("line", "accepted", &[("a.c", &c(r#"puts("\033[2J"); puts("3");"#))]),
        ("held", "accepted", &[("a.c", &c(r#"printf("3"); return _getch();"#))]),
        ("wrong", "wrong_answer", &[("a.c", &c(r#"printf("4%c[2J3", 27);"#))]),
    ];
    grade(&Project::with("[[case]]\nexpected = '3'"), class);
}

#[test]
fn an_end_that_no_enter_shows_is_left_to_staff() {
    let prints =
        |body: &str| format!("#include <stdio.h>\nint main(void) {{ int a = 2, b = 3; {body} }}");
    let class: &[Student] = &[
        ("joined", "judge_error", &[("a.c", &prints(r#"printf("Total-%d", a + b);"#))]),
        ("wrong", "wrong_answer", &[("a.c", &prints(r#"printf("Total-%d", a * b);"#))]),
        (
            "wordless",
            "accepted",
            &[("a.c", &prints(r#"printf("-"); scanf("%d", &a); printf("%d", a + b);"#))],
        ),
        (
            "kept",
            "judge_error",
            &[("a.c", &prints(r#"char *p = "Number 2"; printf("%s%d", p, a + b);"#))],
        ),
    ];
    grade(&contains("5"), class);
    let class: &[Student] = &[
        ("joined", "judge_error", &[("a.c", &prints(r#"printf("Total-%d", a + b);"#))]),
        ("signed", "accepted", &[("a.c", &prints(r#"printf("Total -%d", a + b);"#))]),
    ];
    grade(&contains("-5"), class);
    let plain = prints(r#"printf("Total: %d", a + b);"#);
    for (pattern, verdict) in [("-?[0-9]+$", "judge_error"), ("[0-9]+$", "accepted")] {
        let answered = Project::with(&format!(
            "reference = 'r.c'\ncompare.extract = '{pattern}'\n[[case]]\ninput = '1'"
        ));
        answered.file("p/r.c", prints(r#"printf("Total-%d", a + b);"#));
        grade(&answered, &[("ann", verdict, &[("a.c", &plain)])]);
    }
}

#[test]
fn a_line_is_typed_only_when_it_is_read() {
    let asks = |sum: &str| {
        format!(
            "#!/bin/sh\nfor i in 8 9; do printf 'Zahl '; sleep 0.05; printf $i; read a; s=$((s + a)); done\necho $(({sum}))"
        )
    };
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", &asks("s"))]),
        ("wrong", "wrong_answer", &[("a.sh", &asks("s + 10"))]),
    ];
    grade(&contains("5"), class);
}

#[test]
fn a_line_starts_after_a_prompt() {
    let asks = |prompt: &str, sum: &str| {
        format!("#!/bin/sh\nprintf '{prompt}'; read a; read b; echo \"Sum: $(({sum}))\"")
    };
    let (right, wrong) = (asks("Numbers", "a + b"), asks("Sum: 5", "a * b"));
    let class: &[Student] = &[
        ("right", "accepted", &[("a.sh", &right)]),
        ("plain", "accepted", &[("a.sh", &asks("", "a + b"))]),
        ("wrong", "wrong_answer", &[("a.sh", &wrong)]),
        ("running", "wrong_answer", &[("a.sh", &asks("2 ", "a + b"))]),
    ];
    let input = "[[case]]\ninput = \"2\\n3\"";
    grade(
        &Project::with(&format!("compare.mode = 'regex'\n{input}\nexpected = '^Sum: 5$'")),
        class,
    );
    let answered =
        Project::with(&format!("reference = 'r.sh'\ncompare.extract = '^Sum: (.*)'\n{input}"));
    answered.file("p/r.sh", &right);
    grade(&answered, &class[..3]);
}

#[test]
#[ignore = "needs python3"]
fn a_prompt_also_ends_in_a_function_that_is_called() {
    let project = Project::with(
        "compare.mode = 'contains'\n[[case]]\ncall = 'f()'\ninput = '2'\nprints = '5'",
    );
    let adds = |n: i32| format!("def f(): print(int(input('Zahl ' + str(1))) + {n})");
    let class: &[Student] = &[
        ("right", "accepted", &[("a.py", &adds(3))]),
        ("wrong", "wrong_answer", &[("a.py", &adds(13))]),
    ];
    grade(&project, class);
}

#[test]
fn a_number_in_a_request_is_no_value_and_a_row_of_dashes_no_sure_sign() {
    let asks = |prompt: &str, answer: &str| {
        format!("#!/bin/sh\nprintf '{prompt}'; read a; echo '{answer}'")
    };
    let numbered = asks("Enter number 1: ", "5");
    let class: &[Student] = &[
        ("numbered", "accepted", &[("a.sh", &numbered)]),
        ("plain", "accepted", &[("a.sh", &asks("n: ", "5"))]),
        ("ended", "accepted", &[("a.sh", &asks("Enter number 1:\\n", "5"))]),
        ("labelled", "accepted", &[("a.sh", &asks("num1 = ", "5"))]),
        ("unsure", "judge_error", &[("a.sh", &asks("Next (0 quits): ", "5"))]),
        ("extra", "wrong_answer", &[("a.sh", &asks("Enter number 1: ", "4 5"))]),
    ];
    let project =
        Project::with("reference = 'r.sh'\ncompare.extract = '-?[0-9]+'\n[[case]]\ninput = '2'");
    grade(project.file("p/r.sh", &numbered), class);
    let counted = asks("Enter a guess ('$((1 + 2))' left): ", "5");
    let class: &[Student] = &[
        ("numbered", "accepted", &[("a.sh", &counted)]),
        ("plain", "wrong_answer", &[("a.sh", &asks("Enter a guess (2 left): ", "5"))]),
    ];
    grade(project.file("p/r.sh", &counted), class);
    let class: &[Student] = &[
        ("row", "judge_error", &[("a.sh", &asks("", "Total----5"))]),
        ("minus", "wrong_answer", &[("a.sh", &asks("", "Total \u{2212}5"))]),
    ];
    grade(&contains("5"), class);
}
