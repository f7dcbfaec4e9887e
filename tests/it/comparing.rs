//! The ways to compare output, from the TOML to the verdict.

use crate::hand_ins::versions::{Student, grade};
use crate::support::Project;

/// Asserts which of `outputs` are accepted for `expected`.
#[track_caller]
fn judges(compare: &str, expected: &str, outputs: &[(&[u8], bool)]) {
    let project = Project::with(&format!("[compare]\n{compare}"));
    project.case("only", "", expected);
    for (index, (output, _)) in outputs.iter().enumerate() {
        project
            .shell(&format!("{index}/run.sh"), "cat said")
            .student(&format!("{index}/said"), output);
    }
    let run = project.grade();
    for (index, (output, right)) in outputs.iter().enumerate() {
        let verdict = if *right { "accepted" } else { "wrong_answer" };
        assert_eq!(
            run.row(&index.to_string())["verdict"],
            verdict,
            "{compare}: {}",
            output.escape_ascii()
        );
    }
}

#[test]
fn lines_is_the_default() {
    judges(
        "",
        "1 2\n3\n",
        &[
            (b"1 2  \r\n3\n\n", true),
            (b"1 2\n3", true),
            (b"1\n2\n3\n", false),
            (b"1  2\n3\n", false),
            (b"", false),
        ],
    );
}

#[test]
fn tokens_take_a_column_for_a_row() {
    judges(
        "mode = 'tokens'",
        "1 2 3\n",
        &[(b"1\n2\n3\n", true), (b"1 23\n", false), (b"1 2 3 4\n", false)],
    );
}

#[test]
fn exact_counts_every_byte() {
    judges("mode = 'exact'", "a\n", &[(b"a\n", true), (b"a", false), (b"a\r\n", false)]);
}

#[test]
fn a_tolerance_does_not_let_nan_through() {
    judges(
        "tolerance = 1e-3",
        "x = 1.5\n",
        &[
            (b"x = 1.5004\n", true),
            (b"x = 1.51\n", false),
            (b"x = nan\n", false),
            (b"x = inf\n", false),
        ],
    );
}

#[test]
fn case_can_be_ignored() {
    judges("ignore_case = true", "École\n", &[("éCOLE".as_bytes(), true), (b"Ecole", false)]);
}

#[test]
fn prompts_can_be_looked_past() {
    judges(
        "mode = 'contains'",
        "is 5\n",
        &[(b"Enter n: it is 5.\n", true), (b"it is 55\n", false)],
    );
    judges(
        "mode = 'regex'",
        "^sum: \\d+$\n",
        &[(b"n? \nsum: 12\n", true), (b"sum: twelve\n", false)],
    );
    let outputs: [(&[u8], bool); 3] =
        [(b"3 numbers? The median is 2", true), (b"median is 3", false), (b"2", false)];
    judges("extract = 'median is (\\d+)'", "The median is 2.\n", &outputs);
}

#[test]
fn output_that_is_not_utf8_is_wrong_and_shown_escaped() {
    let project = Project::adder("");
    project
        .shell("a.sh", r"printf '3\377\n'")
        .grade()
        .verdicts(&[("a.sh", "wrong_answer")])
        .says(&[r"3\xff"]);
}

#[test]
fn the_diff_is_centred_on_a_difference_far_into_the_output() {
    let project = Project::with("");
    project.case("long", "", (1..=200_000).map(|n| format!("{n}\n")).collect::<String>());
    let run = project.shell("a.sh", "seq 200000 | sed s/^150000$/oops/").grade().says(&[
        "line 150000",
        "149999 149999",
        "- 150000",
        "+ oops",
    ]);
    assert!(run.stdout.lines().count() < 40 && project.read("out/results.json").len() < 20_000);
}

#[test]
fn invisible_differences_are_made_visible() {
    let project = Project::with("compare.mode = 'exact'");
    project
        .case("only", "", "a b\n")
        .shell("space.sh", "echo 'a b '")
        .shell("cr.sh", r"printf 'a b\r\n'");
    project.grade().says(&["a b·", "a b␍"]);
}

#[test]
fn any_amount_of_stderr_is_harmless() {
    let project = Project::adder("limits.output = '1KiB'");
    let run = project.shell("a.sh", "seq 500000 >&2; read a b; echo $((a + b))").grade().exits(0);
    let kept = run.text(&run.case("a.sh", "small")["stderr"]);
    assert!(kept.starts_with("1\n2\n") && kept.len() < 10_000);
}

#[test]
fn a_pattern_does_not_mind_spaces_at_the_end_of_a_line() {
    for case in [
        "expected = '^Sum: 5$'\ncompare.mode = 'regex'",
        "expected = '5'\ncompare.extract = ': (\\d)$'",
    ] {
        let project = Project::with(&format!("[[case]]\n{case}"));
        project.shell("space.sh", "echo 'Sum: 5 '").shell("wrong.sh", "echo 'Sum: 5 x'");
        project.grade().verdicts(&[("space.sh", "accepted"), ("wrong.sh", "wrong_answer")]);
    }
}

#[test]
fn a_message_may_be_expected_where_extract_finds_nothing() {
    let program =
        |message: &str| format!("read n; [ -n \"$n\" ] && echo \"Sum: $n\" || echo '{message}'");
    for (expected, other) in [("expected = 'Error'", "wrong_answer"), ("", "judge_error")] {
        let project = Project::with(&format!(
            "reference = 'right.sh'\ncompare.extract = 'Sum: (\\d+)'\n[[case]]\ninput = '1'\n[[case]]\n{expected}"
        ));
        project
            .file("p/right.sh", format!("#!/bin/sh\n{}\n", program("Error")))
            .shell("prompts.sh", &program("Number? Error"))
            .shell("hedges.sh", &program("Error Sum: 0"))
            .shell("silent.sh", &program(""))
            .shell("other.sh", &program("Oops"));
        project
            .grade()
            .verdicts(&[("prompts.sh", "accepted"), ("other.sh", other)])
            .verdicts(&[("hedges.sh", "wrong_answer"), ("silent.sh", "wrong_answer")]);
    }

    let project =
        Project::with("reference = 'right.sh'\ncompare.extract = 'Sun: (\\d+)'\n[[case]]");
    project.file("p/right.sh", "#!/bin/sh\necho Sum: 1\n").shell("a.sh", "echo Sum: 1");
    project.grade().exits(3).says(&["correct the pattern"]);
}

#[test]
fn a_message_under_extract_is_not_found_inside_another() {
    let project =
        Project::with("compare.extract = 'Factor: (\\d+)'\ncase = [{ expected = 'prime' }]");
    project.shell("sentence.sh", "echo 9 is not a prime");
    project.shell("plain.sh", "echo prime").shell("asks.sh", "echo 'n = prime'");
    project.shell("denies.sh", "echo prime; echo not prime").grade().verdicts(&[
        ("plain.sh", "accepted"),
        ("asks.sh", "accepted"),
        ("denies.sh", "wrong_answer"),
        ("sentence.sh", "wrong_answer"),
    ]);
}

#[test]
fn a_message_under_extract_is_right_wrong_or_left_to_staff() {
    let (right, wrong, unclear) = ("accepted", "wrong_answer", "judge_error");
    let primes = [
        ("Enter a number (not 0): prime", right),
        ("Enter a number prime", right),
        ("Prime checker\n7 is a prime\nGoodbye", right),
        ("7 cannot be prime", wrong),
        ("7 is not_prime", wrong),
        ("nonprime", wrong),
        ("Is it prime? not prime", wrong),
        ("prime\ncomposite", unclear),
        ("7 fails to be prime", unclear),
        ("Enter n 7 is not prime", unclear),
        ("This checks whether a number is prime\nEnter a number:", unclear),
        ("This checks whether a number is prime\n7 is prime", right),
        ("composite\nEnter a number to see if it is prime", unclear),
        ("Enter a number to see if it is prime 7 is prime", right),
    ];
    let errors = [
        ("Enter roll no Invalid input", right),
        ("Enter yes or no Invalid input", right),
        ("Do not enter 0. Invalid input", right),
        ("Amount: $Invalid input\nAmount: $", right),
        ("1 Add\nChoice: Invalid input\n1 Add\nChoice:", right),
        ("Invalid input\nValid input", wrong),
        ("Enter a number that is not negative Invalid input", unclear),
    ];
    let refusals = [("Enter n:\nNo", right), ("Enter n:\nYes", wrong)];
    let searches = [
        ("7 not found", right),
        ("Sorry, not found", right),
        ("found", wrong),
        ("7 found\n7 not found", unclear),
        ("Found it\nnot found", unclear),
        ("7 was not found!", unclear),
    ];
    for (message, outputs) in [
        ("prime", &primes[..]),
        ("Invalid input", &errors),
        ("No", &refusals),
        ("not found", &searches),
    ] {
        let project = Project::with(&format!(
            "compare.extract = 'Factor: (\\d+)'\ncase = [{{ expected = '{message}' }}]"
        ));
        for (index, (output, _)) in outputs.iter().enumerate() {
            project.shell(&format!("{index}.sh"), &format!("echo '{output}'"));
        }
        let run = project.grade();
        for (index, (output, verdict)) in outputs.iter().enumerate() {
            assert_eq!(run.row(&format!("{index}.sh"))["verdict"], *verdict, "{output}");
            let reason = run.case(&format!("{index}.sh"), "case-1")["reason"].to_string();
            assert_eq!(reason.contains("captures each possible message"), *verdict == unclear);
        }
    }
}

#[test]
fn an_amount_is_not_found_inside_a_negative_one() {
    let project = Project::with(
        "compare.mode = 'contains'\ncase = [{ expected = '$5.00' }, { expected = '5.00' }]",
    );
    project.shell("minus.sh", "echo 'Total: -$5.00'").shell("dash.sh", "echo 'Tea - $5.00'");
    let run = project.shell("range.sh", "echo '$3-$5.00'").grade();
    for (name, score) in [("minus.sh", 0), ("dash.sh", 1), ("range.sh", 1)] {
        assert_eq!(run.each(name, "score"), serde_json::json!([score, score]), "{name}");
    }
}

#[test]
fn money_gets_an_absolute_tolerance_or_a_warning() {
    for (key, far) in [("tolerance", "accepted"), ("absolute_tolerance", "wrong_answer")] {
        let project =
            Project::with(&format!("compare.{key} = 0.01\ncase = [{{ expected = '1234.50' }}]"));
        project.shell("near.sh", "echo 1234.505").shell("far.sh", "echo 1240");
        let run = project.grade().verdicts(&[("near.sh", "accepted"), ("far.sh", far)]);
        assert_eq!(run.results.to_string().contains("is also relative"), key == "tolerance");
        project.judge("export kit p --out kit").exits(0);
        project.judge("run kit --submissions class --out out2").says(&[far]);
    }
    Project::with(
        "compare = { tolerance = 1, absolute_tolerance = 1 }\ncase = [{ expected = '1' }]",
    )
    .judge("check p")
    .exits(2)
    .says(&["give either"]);
}

#[test]
fn words_that_may_be_a_message_or_a_value_cost_no_points() {
    let project =
        Project::with("compare.extract = 'Result: (.*)'\n[[case]]\nexpected = 'Cannot divide'");
    let says = |text: &str| format!("#!/bin/sh\necho {text}\n");
    let class: &[Student] = &[
        ("message", "judge_error", &[("a.sh", &says("Cannot divide"))]),
        ("value", "accepted", &[("a.sh", &says("Result: Cannot divide"))]),
        ("wrong", "wrong_answer", &[("a.sh", &says("Result: 0"))]),
        ("other", "wrong_answer", &[("a.sh", &says("Done"))]),
    ];
    grade(&project, class);
    let project = Project::with("compare.extract = 'Grade: (.*)'\n[[case]]\nexpected = 'A'");
    grade(&project, &[("unlabelled", "wrong_answer", &[("a.sh", &says("A"))])]);
}

#[test]
fn a_tolerance_reaches_a_number_in_a_script_without_spaces() {
    let project = Project::with("compare.tolerance = 0.01\n[[case]]\nexpected = '平均1.33点'");
    project.shell("near.sh", "echo 平均1.3333点").shell("far.sh", "echo 平均1.5点");
    project.grade().verdicts(&[("near.sh", "accepted"), ("far.sh", "wrong_answer")]);
}
