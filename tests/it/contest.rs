//! Programs that belong to a problem, and `judge check`.

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT, shipped};

fn checked(compare: &str, checker: &str) -> Project {
    let project = Project::with(&format!(
        "compare = {{ checker = 'check.sh', {compare} }}\n[[case]]\nname = 'c'\ninput = '10'\nexpected = '5 5'\npoints = 4"
    ));
    project.file("p/check.sh", format!("#!/bin/sh\n{checker}"));
    project
        .shell("right.sh", "echo 3 7")
        .shell("half.sh", "echo 0 10")
        .shell("wrong.sh", "echo 1 1");
    project
}

#[test]
fn an_icpc_checker_gives_messages_and_partial_credit() {
    let checker = r#"read a b; test "$(cat $2) $4" = '5 5 flag' || exit 1
        if [ $((a + b)) != $(cat $1) ]; then echo "sum is off" > $3teammessage.txt; echo "for staff" > $3judgemessage.txt; exit 43; fi
        [ $a = 0 ] && echo 0.5 > $3score_multiplier.txt
        exit 42"#;
    let run = checked("checker_args = ['flag']", checker)
        .grade()
        .exits(1)
        .says(&["sum is off", "for staff"]);
    assert_eq!(
        ["right.sh", "half.sh", "wrong.sh"].map(|name| run.row(name)["score"].clone()),
        [4, 2, 0]
    );
    run.verdicts(&[("right.sh", "accepted"), ("half.sh", "wrong_answer")]);
}

#[test]
fn a_testlib_checker_gives_messages_and_points() {
    let checker = r#"read a b < $2; test "$(cat $3)" = '5 5' || exit 3
        if [ $((a + b)) != $(cat $1) ]; then echo "wrong answer sum is off" >&2; exit 1; fi
        if [ $a = 0 ]; then echo "points 1 a part is empty" >&2; exit 7; fi"#;
    let run = checked("protocol = 'testlib'", checker)
        .grade()
        .exits(1)
        .says(&["sum is off", "a part is empty"]);
    assert_eq!(
        ["right.sh", "half.sh", "wrong.sh"].map(|name| run.row(name)["score"].clone()),
        [4, 1, 0]
    );
}

#[test]
fn a_failing_checker_is_one_judge_error_and_nobodys_zero() {
    let table = [
        ("", "kill -SEGV $$", "SIGSEGV"),
        ("", "exit 0", "must exit 42"),
        (
            "protocol = 'testlib'",
            r"printf 'Traceback (most recent call last):\nKeyError' >&2; exit 1",
            "KeyError",
        ),
        ("", "echo nan > $3score.txt; exit 42", "not a score"),
        ("", "echo 5 > $3score.txt; exit 42", "worth 4"),
        ("protocol = 'testlib'", "echo bad jury answer >&2; exit 3", "bad jury answer"),
    ];
    for (compare, checker, cause) in table {
        let run = checked(compare, checker)
            .grade()
            .exits(3)
            .verdicts(&[("right.sh", "judge_error"), ("wrong.sh", "judge_error")]);
        assert_eq!(
            (run.stdout.matches(cause).count(), &run.student("wrong")["total"]),
            (1, &json!(null)),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_checker_has_limits_of_its_own() {
    let project = Project::adder("compare.checker = 'check.sh'\nlimits.tool_time = '100ms'");
    project
        .file("p/check.sh", "#!/bin/sh\nsleep 30")
        .student("a.sh", ADD)
        .grade()
        .exits(3)
        .says(&["the checker check.sh took"]);
}

#[test]
fn output_and_messages_larger_than_a_pipe_do_not_deadlock() {
    let project = checked(
        "",
        "seq 300000; seq 300000 >&2; seq 300000 > $3teammessage.txt; test $(wc -l) = 300000 && exit 42; exit 43",
    );
    project
        .shell("long.sh", "seq 300000")
        .grade()
        .verdicts(&[("long.sh", "accepted"), ("wrong.sh", "wrong_answer")]);
    assert!(project.read("out/results.json").len() < 100_000);
}

#[test]
fn the_courses_flags_do_not_apply_to_its_checker() {
    let project =
        Project::adder("compare.checker = 'check.c'\nlanguage.c.flags = ['-Wall', '-Werror']");
    project
        .file("p/check.c", "#include \"codes.h\"\nint main(void) { int unused; return ACCEPT; }")
        .file("p/codes.h", "#define ACCEPT 42");
    project.student("a.sh", ADD).grade().exits(0);
}

#[test]
fn an_interactor_rules_and_leaves_a_transcript() {
    let project = Project::new();
    project
        .student("right.c", std::fs::read(shipped("submissions/guess/right_halving.c")).unwrap());
    project.shell("stubborn.sh", "while echo 1; do read reply || exit 9; done");
    project
        .shell("rejected-then-crashes.sh", "echo words; kill -SEGV $$")
        .shell("rejected-then-sleeps.sh", "echo words; sleep 30");
    project
        .shell("crashes.sh", "echo 2; read reply; exit 9")
        .shell("silent.sh", "exit 0")
        .shell("waits.sh", "read reply");
    let run = project
        .judge(&format!(
            "run '{}' --submissions class --out out --case middle --jobs 4",
            shipped("problems/guess")
        ))
        .exits(1)
        .verdicts(&[
            ("right.c", "accepted"),
            ("stubborn.sh", "wrong_answer"),
            ("rejected-then-crashes.sh", "wrong_answer"),
            ("rejected-then-sleeps.sh", "wrong_answer"),
            ("crashes.sh", "runtime_error"),
            ("silent.sh", "wrong_answer"),
            ("waits.sh", "time_limit"),
        ]);
    assert_eq!(run.text(&run.case("right.c", "middle")["transcript"]), "> 500\n< correct\n");
    run.says(&["not found in 10 guesses", "< higher"]);
}

#[test]
fn a_failing_interactor_is_a_judge_error() {
    let project = Project::adder("interactor = 'talk.sh'");
    project.file("p/talk.sh", "#!/bin/sh\nexit 1").shell("a.sh", "read line || exit 1");
    project
        .grade()
        .exits(3)
        .verdicts(&[("a.sh", "judge_error")])
        .says(&["the interactor talk.sh exited with code 1"]);
}

#[test]
fn cases_are_made_from_seeds() {
    let project = Project::with(
        "reference = 'add.sh'\ngenerator = 'gen.sh'\n[[case]]\nname = 'big'\nseed = 7\nsize = 30\ncount = 2",
    );
    project
        .file("p/add.sh", ADD)
        .file("p/gen.sh", "#!/bin/sh\necho $1 $2")
        .student("add.sh", ADD)
        .student("sub.sh", SUBTRACT);
    let run = project.grade().verdicts(&[("add.sh", "accepted")]);
    assert_eq!(run.each("sub.sh", "name"), json!(["big-1", "big-2"]));
    assert_eq!(run.text(&run.results["problems"][0]["cases"][1]["expected"]), "38\n");
    project
        .file("p/gen.sh", "#!/bin/sh\nexit 5")
        .grade()
        .exits(3)
        .says(&["case big-1: the generator, given 7 30, exited with code 5"]);
}

#[test]
fn check_validates_every_input() {
    let project = Project::adder("validator = 'valid.sh'");
    project
        .file("p/valid.sh", "#!/bin/sh\nread a b; [ $b -ge 0 ] || { echo b is negative; exit 1; }");
    project.judge("check p").exits(0).says(&["all 2 inputs are valid"]);
    project
        .case("bad", "1 -1\n", "0")
        .judge("check p")
        .exits(3)
        .says(&["case bad: its input is not valid: b is negative"]);
    project
        .file("p/valid.sh", "#!/bin/sh\nkill -SEGV $$")
        .judge("check p")
        .exits(3)
        .says(&["the validator crashed"]);
}

#[test]
fn a_reference_that_varies_is_caught() {
    let project = Project::with("reference = 'random.sh'\n[[case]]\nname = 'open'");
    project
        .file("p/random.sh", "#!/bin/sh\nhead -c 12 /dev/urandom | od -An -tx1")
        .student("a.sh", ADD);
    project.judge("check p").exits(3).says(&["case open", "from run to run"]);
    project.grade().exits(3).verdicts(&[("a.sh", "judge_error")]);
    project.file(
        "p/problem.toml",
        "reference = 'random.sh'\ncompare.mode = 'regex'\n[[case]]\nexpected = '\\w'",
    );
    project.judge("check p").exits(0).says(&["warning: the reference is not deterministic"]);
}

#[test]
fn check_holds_examples_to_their_verdicts_and_warns_of_duplicates() {
    let project = Project::adder("[expect]\n'sub.sh' = 'accepted'");
    project.case("twin", "1 2\n", "3\n").file("p/submissions/sub.sh", SUBTRACT);
    project
        .judge("check p")
        .exits(1)
        .says(&["declared accepted", "duplicate cases, with the same input: small, twin"]);
}

/// Uses as many milliseconds of CPU time as it reads, however busy the machine is.
const SPIN: &str = "#include <stdio.h>\n#include <time.h>\nint main(void) { long ms; if (scanf(\"%ld\", &ms)) while (clock() < ms * (CLOCKS_PER_SEC / 1000)); }";

#[test]
fn check_warns_of_a_limit_close_to_the_references_time() {
    let project = Project::with("reference = 'spin.c'\nlimits.time = '500ms'");
    project
        .file("p/spin.c", SPIN)
        .case("slow", "300", "")
        .judge("check p")
        .exits(0)
        .says(&["close to the reference's time"]);
    let quick = project.case("slow", "1", "").judge("check p").exits(0).stdout;
    let warnings: Vec<_> = quick.lines().filter(|line| line.contains("warning")).collect();
    assert!(matches!(warnings[..], [only] if only.contains("a blank program passes")), "{quick}");
}

#[test]
fn an_automatic_limit_is_derived_recorded_and_scaled_by_language() {
    let project = Project::with("reference = 'spin.c'\nlimits.time = 'auto'");
    project.file("p/spin.c", SPIN).case("slow", "250", "").student("a.c", SPIN);
    let run = project.grade().exits(0).says(&["2 s (derived)"]);
    assert_eq!(run.results["problems"][0]["cases"][0]["time_limit_ms"], 2000);
    project
        .file("p/problem.toml", "limits.time = '100ms'")
        .grade()
        .verdicts(&[("a.c", "time_limit")]);
    project
        .file("p/problem.toml", "limits.time = '100ms'\nlanguage.c.time_factor = 5")
        .grade()
        .exits(0);
}
