//! ICPC problem packages, legacy and 2025-09.

use serde_json::json;

use crate::intake::zipped;
use crate::support::{ADD, Project, SUBTRACT};

const MODERN: &str = "problem_format_version: 2025-09\n";
const SPIN: &str = "#!/bin/sh\nread a b\nwhile [ $b != 0 ]; do :; done\necho $a";

/// A package in `p/` that asks for sums. `secret` names its secret cases: `zero`, which
/// [`SUBTRACT`] passes, or anything else.
fn package(yaml: &str, secret: &[&str]) -> Project {
    let project = Project::new();
    project.file("p/problem.yaml", yaml).file("p/submissions/accepted/add.sh", ADD);
    project.file("p/data/sample/1.in", "7 0\n").file("p/data/sample/1.ans", "7\n");
    for (index, name) in secret.iter().enumerate() {
        let b = if name.ends_with("zero") { 0 } else { 2 };
        project
            .file(&format!("p/data/secret/{name}.in"), format!("{index} {b}\n"))
            .file(&format!("p/data/secret/{name}.ans"), format!("{}\n", index + b));
    }
    project
}

#[test]
fn check_verifies_the_labels_of_a_legacy_package() {
    let project = package("name: Sums\nlimits:\n  time_safety_margin: 1.1", &["a", "zero"]);
    project
        .file("p/submissions/wrong_answer/sub.sh", SUBTRACT)
        .file("p/submissions/run_time_error/exit.sh", "#!/bin/sh\nexit 1");
    project
        .file("p/submissions/time_limit_exceeded/spin.sh", SPIN)
        .file("p/submissions/accepted/add.kt", "")
        .file("p/submissions/accepted/old.py", "print 3");
    project
        .file("p/input_validators/check.sh", "#!/bin/sh\nexit 42")
        .file("p/input_validators/check.ctd", "");
    let run = project.judge("check p --out out").exits(0).says(&[
        "p: Sums",
        "1 s (derived)",
        "all 3 inputs are valid",
        "check.ctd cannot be run",
        "Python 2",
    ]);
    run.verdicts(&[
        ("accepted/add.kt", "skipped"),
        ("accepted/old.py", "skipped"),
        ("time_limit_exceeded/spin.sh", "time_limit"),
    ]);

    let project = package("", &["a"]);
    project
        .file("p/submissions/wrong_answer/crashes-too.sh", "#!/bin/sh\nread a b; exit $b")
        .file("p/submissions/run_time_error/fine.sh", ADD);
    project
        .judge("check p")
        .exits(1)
        .says(&["runtime_error on secret/a is not permitted", "required verdicts (RTE)"]);
    project
        .file("p/input_validators/check.sh", "#!/bin/sh\nexit 0")
        .judge("check p")
        .exits(3)
        .says(&["its input is not valid"]);
}

#[test]
fn a_class_is_graded_on_a_package() {
    let project = package("", &["a", "zero"]);
    let run = project.student("ann.sh", ADD).student("ben.sh", SUBTRACT).grade().exits(1);
    assert_eq!(run.each("ben.sh", "hidden"), json!([false, true, true]));
    assert_eq!(["ann", "ben"].map(|id| run.student(id)["total"].clone()), [1, 0]);
    assert_eq!(run.results["problems"][0]["submissions"].as_array().unwrap().len(), 2);
}

#[test]
fn the_default_validator_honours_its_flags() {
    let table = [
        ("", "yes  1.0", "accepted"),
        ("", "Yes 1.00", "wrong_answer"),
        ("case_sensitive", "yes 1.0", "wrong_answer"),
        ("space_change_sensitive", "Yes  1.0", "wrong_answer"),
        ("float_absolute_tolerance 0.1", "Yes 1.05", "accepted"),
        ("float_relative_tolerance 0.01", "Yes 1.05", "wrong_answer"),
        ("float_tolerance 1e-6", "Yes 1e0", "accepted"),
    ];
    for (flags, output, verdict) in table {
        let project = package(&format!("validator_flags: {flags}"), &[]);
        project
            .file("p/.timelimit", "2\n")
            .file("p/data/sample/1.ans", "Yes 1.0\n")
            .file("p/submissions/accepted/add.sh", "#!/bin/sh\necho Yes 1.0")
            .shell("a.sh", &format!("echo '{output}'"));
        project.grade().verdicts(&[("a.sh", verdict)]);
    }
}

#[test]
fn package_data_is_never_touched() {
    let project = package(&format!("{MODERN}limits: {{ time_limit: 1 }}"), &["a"]);
    project
        .file("p/data/sample/1.in", "ab\r\n")
        .file("p/data/sample/1.ans", "4")
        .file("p/submissions/accepted/count.sh", "#!/bin/sh\nwc -c")
        .shell("a.sh", "wc -c");
    assert_eq!(project.grade().case("a.sh", "sample/1")["verdict"], "accepted");
}

#[test]
fn custom_validators_get_their_arguments_and_may_bring_a_build_script() {
    let project = package("validation: custom\nvalidator_flags: top", &["a"]);
    project
        .file("p/output_validators/v/build", "#!/bin/sh\ncp source run")
        .file("p/data/secret/testdata.yaml", "output_validator_flags: inner");
    project.file("p/output_validators/v/source", "#!/bin/sh\nread got; [ $got = $(cat $2) ] && exit 42; echo \"$4 $5\" > $3judgemessage.txt; exit 43");
    let run = project.student("ben.sh", SUBTRACT).grade().verdicts(&[("ben.sh", "wrong_answer")]);
    assert_eq!(run.case("ben.sh", "secret/a")["staff_message"], "top inner");
}

#[test]
fn interactive_validators_run_beside_the_submission() {
    let project = package(&format!("{MODERN}type: [pass-fail, interactive]"), &["a"]);
    project.file(
        "p/output_validator/talk.sh",
        "#!/bin/sh\ncat $1; read got; [ \"$got\" = $(cat $2) ] && exit 42; exit 43",
    );
    project.file("p/submissions/wrong_answer/sub.sh", SUBTRACT).judge("check p").exits(0).says(&[
        "< 0 2",
        "> -2",
        "2 as declared",
    ]);
}

#[test]
fn modern_groups_aggregate_and_require_each_other() {
    let project = package(
        &format!("{MODERN}type: scoring"),
        &["g1/a", "g1/zero", "g2/a", "g2/zero", "g3/zero", "g4/zero"],
    );
    let groups = [
        "max_score: 20\nscore_aggregation: sum",
        "max_score: 30",
        "max_score: 40\nrequire_pass: secret/g2",
        "max_score: 10\nrequire_pass: [sample]",
    ];
    for (index, yaml) in groups.iter().enumerate() {
        project.file(&format!("p/data/secret/g{}/test_group.yaml", index + 1), yaml);
    }
    let run = project.student("ann.sh", ADD).student("ben.sh", SUBTRACT).grade().exits(1);
    assert_eq!(
        json!([
            run.student("ann")["total"],
            run.student("ben")["total"],
            run.student("ben")["max_total"]
        ]),
        json!([100, 20, 100])
    );

    project.file("p/submissions/partial/sub.sh", SUBTRACT);
    let rules = |score: &str| {
        format!(
            "partial/*:\n  score: {score}\n  secret/g4:\n    permitted: [AC]\n  secret/g{{1,2}}:\n    required: [WA]"
        )
    };
    project
        .file("p/submissions/submissions.yaml", rules("[15, 25]"))
        .judge("check p")
        .exits(0)
        .says(&["2 as declared"]);
    project
        .file("p/submissions/submissions.yaml", rules("50"))
        .judge("check p")
        .exits(1)
        .says(&["it scores 20"]);
}

#[test]
fn a_validators_scores_count_by_the_groups_rule() {
    let project = package(&format!("{MODERN}type: scoring"), &["a", "zero"]);
    project.file("p/output_validator/v.sh", "#!/bin/sh\nread got; [ $got = $(cat $2) ] || echo 0.5 > $3score_multiplier.txt; exit 42").student("ben.sh", SUBTRACT);
    assert_eq!(project.grade().verdicts(&[("ben.sh", "accepted")]).row("ben.sh")["score"], 75);
    assert_eq!(
        project
            .file("p/data/secret/test_group.yaml", "score_aggregation: min")
            .grade()
            .row("ben.sh")["score"],
        50
    );
}

#[test]
fn legacy_subtasks_follow_the_default_grader() {
    let project = package("type: scoring", &["easy/zero", "hard/a", "hard/zero"]);
    project
        .file("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample")
        .file("p/data/secret/testdata.yaml", "grader_flags: always_accept");
    for (group, score) in [("easy", 30), ("hard", 70)] {
        project.file(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\ngrader_flags: min\naccept_score: {score}"),
        );
    }
    let run = project
        .file("p/submissions/partially_accepted/sub.sh", SUBTRACT)
        .judge("check p --out out")
        .exits(0);
    assert_eq!(
        ["accepted/add.sh", "partially_accepted/sub.sh"].map(|name| run.row(name)["score"].clone()),
        [100, 30]
    );
}

#[test]
fn a_legacy_validators_scores_are_out_of_the_range() {
    // The validator gives `points` on a secret case, and nothing on the sample.
    let scored = |cases: &[&str], points: &str| {
        let project = package("type: scoring\nvalidation: custom score", cases);
        let validator = format!(
            "#!/bin/sh\nread got; [ $got = $(cat $2) ] || exit 43\n\
             if [ $got = 7 ]; then echo 0 > $3score.txt; else {points}; fi; exit 42"
        );
        let grader =
            "on_reject: continue\ngrader_flags: always_accept\naccept_score: 10\nrange: 0 100";
        project.file("p/output_validators/v.sh", validator).file("p/data/testdata.yaml", grader);
        project.student("ann.sh", ADD).student("ben.sh", SUBTRACT);
        project
    };
    let scores = |project: &Project| {
        let run = project.grade();
        json!([
            run.row("ann.sh")["score"],
            run.row("ben.sh")["score"],
            run.row("ann.sh")["max_score"]
        ])
    };
    let fifty = "echo 50 > $3score.txt";
    assert_eq!(scores(&scored(&["a", "zero"], fifty)), json!([100, 50, 100]));
    assert_eq!(scores(&scored(&["g/a", "h/zero"], fifty)), json!([100, 50, 100]));
    assert_eq!(scores(&scored(&["a", "zero"], "true")), json!([20, 10, 100]));

    let project = scored(&["g/a", "h/zero"], "echo $((got * 40 - 10)) > $3score.txt");
    project.grade().exits(3).says(&["gave 70 points, but the case is worth 50", "`range`"]);
    project.file("p/data/secret/g/testdata.yaml", "range: 0 70");
    assert_eq!(scores(&project), json!([100, 30, 100]));
    project.file("p/data/secret/h/testdata.yaml", "range: 0 70");
    project.grade().exits(2).says(&["worth 140, but its `range` allows only 100"]);
}

#[test]
fn validation_data_tests_the_validators() {
    let project = package(MODERN, &["a"]);
    project
        .file("p/input_validators/v.sh", "#!/bin/sh\nread a b; [ $b -le $1 ] && exit 42")
        .file("p/data/test_group.yaml", "input_validator_args: [5]");
    project.file("p/data/invalid_input/big.in", "1 9\n").judge("check p").exits(0);
    for (ending, text) in [("in", "1 2\n"), ("ans", "3\n"), ("out", " 3")] {
        project.file(&format!("p/data/invalid_output/spaced.{ending}"), text);
    }
    project.judge("check p").exits(3).says(&["invalid_output/spaced: this output is accepted"]);
}

#[test]
fn included_files_arguments_and_case_files_reach_the_program() {
    let project = package(&format!("{MODERN}limits: {{ time_limit: 1, code: 1 }}"), &[]);
    project
        .file("p/include/default/one", "3")
        .file("p/data/sample/1.files/two", "4")
        .file("p/data/sample/1.yaml", "args: [two]");
    project.shell("a.sh", "echo $(($(cat one) + $(cat $1)))").shell("long.sh", &"#".repeat(2000));
    project.grade().verdicts(&[("a.sh", "accepted"), ("long.sh", "compile_error")]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let table = [
        ("problem.yaml", "problem_format_version: 2025-09\ntype: multi-pass", "multi-pass"),
        ("problem.yaml", "problem_format_version: 2025-09\ntype: submit-answer", "submit-answer"),
        ("problem.yaml", "problem_format_version: 2031-01", "2031-01"),
        ("problem.yaml", "constants: { n: 5 }", "constants"),
        ("problem.yaml", "grading: { objective: min }", "objective"),
        ("problem.yaml", "validation: custom", "has none"),
        ("problem.yaml", "validator_flags: float_tolerence 1", "float_tolerence"),
        ("problem.yaml", "limits: { stack: 5 }", "stack"),
        ("problem.yaml", "a: [", "not valid YAML"),
        ("data/testdata.yaml", "grading: custom", "custom grader"),
        ("data/secret/testdata.yaml", "grader_flags: max", "`max`"),
        ("data/secret/b.in", "", "b.ans"),
        ("static_validator/v.sh", "", "static validator"),
    ];
    for (file, content, name) in table {
        package("", &["a"])
            .file(&format!("p/{file}"), content)
            .judge("check p")
            .exits(2)
            .says(&[name]);
    }
}

#[test]
fn input_validators_get_the_arguments_and_the_files_of_a_case() {
    let project = package(MODERN, &["a"]);
    let check = "#!/bin/sh\nread a b\n[ $b = 0 ] && exit 42\n\
                 [ \"$* $(cat table.txt)\" = 'own --base 10 x' ] && exit 42\nexit 43";
    project.file("p/input_validators/check.sh", check).file("p/data/secret/a.files/table.txt", "x");
    project.file("p/data/secret/a.yaml", "args: [--base, '10']\ninput_validator_args: [own]");
    project.judge("check p --out out").exits(0).says(&["all 2 inputs are valid"]);
    project.file("p/data/secret/a.files/table.txt", "y");
    project.judge("check p --out out").says(&["secret/a: its input is not valid"]);
}

#[test]
fn a_packed_package_is_loaded_and_its_build_script_chooses_its_interpreter() {
    // `sed` is the interpreter, so a shell could not run this script.
    let build = "#!/bin/sed -nf\n1,$d\n";
    let files = [
        ("problem.yaml", MODERN),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "not used\n"),
        ("submissions/accepted/add.sh", ADD),
        ("submissions/wrong_answer/sub.sh", SUBTRACT),
        ("output_validator/build", build),
        ("output_validator/run", "#!/bin/sh\nread sum\n[ $sum = 3 ] && exit 42\nexit 43"),
    ];
    let wrapped = files.map(|(name, text)| (format!("sums/{name}"), text));
    let wrapped = wrapped.each_ref().map(|(name, text)| (name.as_str(), *text));
    let project = Project::new();
    project.file("sums.kpp", zipped(&wrapped)).file("sums.zip", zipped(&files));
    for name in ["sums.kpp", "sums.zip"] {
        let run = project.judge(&format!("check {name} --out out")).exits(0);
        assert_eq!(run.results["problems"][0]["id"], "sums");
        run.verdicts(&[("accepted/add.sh", "accepted"), ("wrong_answer/sub.sh", "wrong_answer")]);
    }
    project.judge("check sums.zip").exits(0).says(&["reports/sums-check/"]);
    project.file("bad.zip", zipped(&files[..2])).file("torn.kpp", "PK");
    project.judge("check bad.zip").exits(2).says(&["bad.zip/data/secret/1.ans: cannot read it"]);
    project.judge("check torn.kpp").exits(2).says(&["torn.kpp is damaged"]);
}

#[test]
fn misnamed_yaml_is_named() {
    let project = package(MODERN, &["a"]);
    project.file("p/data/secret/test_group.yml", "").file("p/data/secret/a.yml", "");
    let run = project.judge("check p --out out").exits(0);
    run.says(&["test_group.yml: it is not read", "a.yml: it is not read"]);
    std::fs::rename(project.path("p/problem.yaml"), project.path("p/problem.yml")).unwrap();
    project.judge("check p --out out").exits(2).says(&["problem.yml: a package's settings"]);
}

#[test]
fn a_pattern_that_matches_no_case_is_refused_before_a_limit_is_derived() {
    let project = package("", &["a"]);
    let mark = format!("#!/bin/sh\ntouch '{}'", project.path("ran").display());
    project.file("p/submissions/accepted/mark.sh", mark).student("a.sh", ADD);
    project.grade_with("--case typo --isolation none").exits(2).says(&["sample/1, secret/a"]);
    assert!(!project.path("ran").exists());
    project.grade_with("--case secret --isolation none").exits(0);
    assert!(project.path("ran").exists());
}

#[test]
fn a_package_that_is_not_read_as_one_does_not_lose_its_comparison() {
    let project = package("validator_flags: float_tolerance 0.01", &["a"]);
    project.file("p/data/secret/a.ans", "2.001\n").file("p/.timelimit", "5").student("a.sh", ADD);
    project.grade().verdicts(&[("a.sh", "accepted")]);
    project
        .file("p/problem.toml", "")
        .grade()
        .exits(1)
        .says(&["Before you publish", "p/problem.yaml: it says how output"]);
    let run = project.file("p/problem.toml", "compare.tolerance = 0.01").grade();
    run.verdicts(&[("a.sh", "accepted")]).says(&["its cases are shown to students"]);

    for name in ["p/problem.toml", "p/problem.yaml"] {
        std::fs::remove_file(project.path(name)).unwrap();
    }
    project.file("p/output_validators/v.sh", ADD).grade().exits(2).says(&["add a problem.yaml"]);
}

#[test]
fn a_comparison_on_a_domjudge_server_is_refused() {
    let project = package("", &["a"]);
    let ini = "timelimit='5'\nspecial_compare=''\n";
    project.student("a.sh", ADD).file("p/domjudge-problem.ini", ini).grade().exits(0);
    project.file("p/domjudge-problem.ini", ini.replace("''", "'float'"));
    project.grade().exits(2).says(&["domjudge-problem.ini: it says how output is compared"]);
}

#[test]
fn links_that_were_checked_out_as_text_are_refused() {
    let project = package("", &["a"]);
    project
        .file("p/data/secret/b.in", "../sample/1.in")
        .file("p/data/secret/b.ans", "../sample/1.ans");
    project.student("a.sh", ADD).grade().exits(2).says(&["secret/b are links"]);
}

#[test]
fn a_packages_crlf_costs_no_points() {
    let project = Project::new();
    project.file("p/problem.yaml", "name: Length\n").file("p/data/secret/1.in", "abc\r\n");
    project
        .file("p/.timelimit", "2\n")
        .file("p/data/secret/1.ans", "3\n")
        .shell("counts.sh", "read word; echo ${#word}");
    project
        .shell("wrong.sh", "echo 4")
        .grade()
        .verdicts(&[("counts.sh", "accepted"), ("wrong.sh", "wrong_answer")]);
}
