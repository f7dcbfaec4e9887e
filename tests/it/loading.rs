//! Problems as people write them: cases, groups, points, references, and mistakes.

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT};

#[test]
fn a_bare_folder_of_cases_is_a_problem_and_subfolders_are_groups() {
    let project = Project::new();
    for (name, ending) in [("10", "out"), ("2", "ans"), ("big/1", "out")] {
        project.file(&format!("p/{name}.in"), "1 2\n").file(&format!("p/{name}.{ending}"), "3\n");
    }
    let run = project.student("a.sh", ADD).grade().exits(0);
    assert_eq!(run.each("a.sh", "name"), json!(["2", "10", "big/1"]));
    assert_eq!(run.each("a.sh", "group"), json!([null, null, "big"]));
    assert_eq!(*run.student("a"), json!({ "id": "a", "name": "a", "total": 3, "max_total": 3 }));
}

#[test]
fn groups_scale_points_and_extra_credit_cannot_fail() {
    let project = Project::adder(
        r#"
        group = [
            { name = "large", cases = ["big-*"], points = 40, hidden = true },
            { name = "strict", scoring = "all" },
            { name = "bonus", extra_credit = true },
        ]
        case = [
            { name = "small", points = 2.5 },
            { name = "big-1", input = "9 0", expected = "9", points = 3 },
            { name = "big-2", input = "9 1", expected = "10" },
            { name = "s1", group = "strict", input = "4 0", expected = "4" },
            { name = "s2", group = "strict", input = "4 1", expected = "5" },
            { name = "s3", group = "strict", input = "4 0", expected = "4" },
            { name = "b1", group = "bonus", input = "7 1", expected = "6", points = 5 },
        ]"#,
    );
    let run = project.student("add.sh", ADD).student("sub.sh", SUBTRACT).grade().exits(1);
    let run = run.verdicts(&[("add.sh", "accepted"), ("sub.sh", "wrong_answer")]);
    assert_eq!(run.each("add.sh", "max_score"), json!([2.5, 1, 30, 10, 1, 1, 1, 5]));
    assert_eq!(run.each("sub.sh", "score"), json!([0, 1, 30, 0, 0, 0, 0, 5]));
    assert_eq!(
        (&run.row("add.sh")["score"], &run.row("add.sh")["max_score"]),
        (&json!(46.5), &json!(46.5))
    );
    assert_eq!(run.case("sub.sh", "s3")["verdict"], "skipped");
    assert!(run.case("sub.sh", "s3")["reason"].as_str().unwrap().contains("all or nothing"));
    assert_eq!(run.case("sub.sh", "big-1")["hidden"], true);
}

#[test]
fn scores_are_rounded_once() {
    let project = Project::adder("[[group]]\nname = 'g'\ncases = '*'\npoints = 10");
    let run = project
        .case("third", "2 0", "2")
        .student("add.sh", ADD)
        .student("sub.sh", SUBTRACT)
        .grade();
    assert_eq!(
        [&run.row("add.sh")["score"], &run.row("sub.sh")["score"]],
        [&json!(10), &json!(6.67)]
    );
}

#[test]
fn results_do_not_depend_on_the_number_of_jobs() {
    let project = Project::with("[[group]]\nname = 'all'\nscoring = 'all'");
    for n in 0..20 {
        project.case(
            &format!("all/{n}"),
            format!("{n} {}", u8::from(n % 7 == 6)),
            (n + u8::from(n % 7 == 6)).to_string(),
        );
    }
    project.student("add.sh", ADD).student("sub.sh", SUBTRACT);
    let [one, many] =
        [1, 8].map(|jobs| project.grade_with(&format!("--no-cache --jobs {jobs}")).steady());
    assert_eq!(one, many);
    assert_eq!(one["problems"][0]["submissions"][1]["cases"][7]["verdict"], "skipped");
}

#[test]
fn the_reference_supplies_what_a_case_leaves_out() {
    let project =
        Project::with("reference = 'solution.sh'\n[[case]]\nname = 'open'\ninput = '20 22'");
    project.file("p/solution.sh", ADD).student("add.sh", ADD).student("sub.sh", SUBTRACT);
    let run = project.grade().exits(1).says(&["expected \"42\", got \"-2\""]);
    run.verdicts(&[
        ("solution.sh", "accepted"),
        ("add.sh", "accepted"),
        ("sub.sh", "wrong_answer"),
    ]);
}

#[test]
fn a_reference_that_disagrees_leaves_everyone_ungraded() {
    let project = Project::adder("reference = 'solution.sh'");
    project
        .case("typo", "2 2", "5")
        .file("p/solution.sh", ADD)
        .student("add.sh", ADD)
        .shell("five.sh", "echo 5");
    let run = project.grade().exits(3).says(&["case typo: the reference disagrees"]);
    let run = run.verdicts(&[("add.sh", "judge_error"), ("five.sh", "judge_error")]);
    assert_eq!([&run.row("add.sh")["score"], &run.student("five")["total"]], [&json!(null); 2]);
}

#[test]
fn a_reference_that_crashes_or_does_not_build_is_a_judge_error() {
    let project = Project::with("reference = 'solution.c'\n[[case]]\nname = 'open'\ninput = '1 2'");
    project.student("add.sh", ADD).file("p/solution.c", "int main(void) { return 7; }");
    project
        .grade()
        .exits(3)
        .says(&["case open: the reference exited with code 7"])
        .verdicts(&[("add.sh", "judge_error")]);
    project.file("p/solution.c", "int main(void) { oops }");
    project
        .grade()
        .exits(3)
        .says(&["the reference solution.c cannot be run", "oops"])
        .verdicts(&[("add.sh", "judge_error")]);
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line_and_remedy() {
    let project = Project::adder(
        "reference = 'solutoin.sh'\n[limits]\ntme = 1\nmemory = 256\n[compare]\nmode = 'token'\n\
         [[case]]\nname = 'x'\noutput = '1'\npoints = -1\nhidden = 'yes'\ngroup = 'nope'\n[language.pyhton]\nflags = []",
    );
    let run = project.file("p/solution.sh", ADD).student("a.sh", ADD).grade().exits(2).says(&[
        "did you mean `solution.sh`?",
        "unknown key `tme`; did you mean `time`?",
        "p/problem.toml:3:1",
        "a size needs its unit",
        "p/problem.toml:4:10",
        "did you mean `tokens`?",
        "unknown key `output`; did you mean `expected`?",
        "must be from 0",
        "true or false",
        "there is no group `nope`",
        "did you mean `python`?",
        "9 mistakes",
    ]);
    assert!(run.results.is_null());
}

#[test]
fn each_kind_of_mistake_is_refused() {
    let table = [
        ("title = 'open", "not valid TOML"),
        ("title = “curly”", "curly quotes"),
        ("format = 2\nnew_key = 1", "upgrade judge"),
        ("time = 1", "it belongs under [limits]"),
        ("[limits]\nreference = 'x'", "it belongs at the top"),
        ("[limits]\ntime = '1,5'", "must be a time"),
        ("[limits]\ntime = 'auto'", "name a `reference`"),
        ("[case]\nname = 'x'", "[[case]]"),
        ("[[case]]\nname = 'x'", "has no expected output"),
        ("[[case]]\nname = 'small'\ninput = '1'", "already gives its input"),
        (
            "case = [{ name = 'x', expected = '' }, { name = 'x', expected = '' }]",
            "already a case `x`",
        ),
        ("[[case]]\nexpected = ''\nfiles = { '../x' = '' }", "inside the working folder"),
        ("[[case]]\nexpected = '('\ncompare.mode = 'regex'", "not a regular expression"),
        ("[[case]]\ncall = 'f()'\nexpected = 'abc'", "strings need quotes"),
        ("[[group]]\nname = 'g'", "has no cases"),
        ("[[case]]\ncall = 'print(f())'\nexpected = 'None'", "always None"),
        ("[[group]]\nname = 'g'\ncases = ['smal']", "did you mean `small`?"),
        (
            "group = [{ name = 'a', cases = '*' }, { name = 'b', cases = 'zero' }]",
            "in both `a` and `b`",
        ),
        (
            "group = [{ name = 'a', cases = 'small', requires = 'b' }, { name = 'b', cases = 'zero', requires = 'a' }]",
            "require each other",
        ),
        ("[language.go]\nextensions = 'go'\nrun = '{ouptut}'", "did you mean `{output}`?"),
        ("[expect]\n'a.sh' = 'wrong-answer'", "did you mean `wrong_answer`?"),
    ];
    for (toml, remedy) in table {
        Project::adder(toml).student("a.sh", ADD).grade().exits(2).says(&["problem.toml", remedy]);
    }
}

#[test]
fn case_files_that_would_be_lost_or_misread_are_refused() {
    let table: [(&str, &[u8], &str); 6] = [
        ("small.out", b"3\r4\r", "CR alone"),
        ("../hidden/1.in", b"1", "only cases/ is searched"),
        ("lonely.out", b"1", "there is no lonely.in"),
        ("small.ans", b"3", "belongs to the same case"),
        ("next.in.txt", b"1", "added `.txt`"),
        ("small.out", b"3\0\n\0", "UTF-16"),
    ];
    for (name, content, cause) in table {
        Project::adder("")
            .file(&format!("p/cases/{name}"), content)
            .student("a.sh", ADD)
            .grade()
            .exits(2)
            .says(&[cause]);
    }
}

#[test]
fn nothing_to_grade_is_refused() {
    Project::with("title = 'Empty'")
        .student("a.sh", ADD)
        .grade()
        .exits(2)
        .says(&["it has no cases"]);
    Project::adder("")
        .student("README.md", "hi")
        .grade()
        .exits(2)
        .says(&["holds no submissions", "README.md"]);
    Project::adder("").judge("run p").exits(2).says(&["--submissions"]);
    Project::new().judge("run nowhere").exits(2).says(&["nowhere", "judge new"]);
    Project::adder("")
        .student("a.sh", ADD)
        .grade_with("--case 'x*'")
        .exits(2)
        .says(&["small, zero"]);
}

#[test]
fn limits_are_read_as_people_type_them() {
    let project = Project::with(
        r#"limits = { time = 1, memory = "256 MB" }
        case = [
            { name = "a", expected = "" },
            { name = "b", expected = "", limits.time = 1.5 },
            { name = "c", expected = "", limits = { time = "500ms", memory = "1g" } },
        ]"#,
    );
    let run = project.shell("a.sh", "").grade().exits(0);
    let limits =
        |case: &serde_json::Value| json!([case["time_limit_ms"], case["memory_limit_kib"]]);
    let limits: serde_json::Value =
        run.results["problems"][0]["cases"].as_array().unwrap().iter().map(limits).collect();
    assert_eq!(limits, json!([[1000, 262_144], [1500, 262_144], [500, 1_048_576]]));
}

#[test]
fn files_saved_on_windows_give_the_same_verdicts() {
    let utf16 = |text: &str| {
        [0xfeff]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let project = Project::new();
    project.file("p/problem.toml", utf16("compare.mode = 'exact'\r\n[[case]]\r\ninput = '''\r\n4 0\r\n'''\r\nexpected = '''\r\n4\r\n'''\r\n"));
    project.case("crlf", "1 2\r\n", "3\r\n").case("bom", "\u{feff}1 2\n", "\u{feff}3\n").case(
        "wide",
        utf16("1 2\r\n"),
        utf16("3\r\n"),
    );
    let run = project
        .student("add.sh", ADD)
        .student("sub.sh", SUBTRACT)
        .grade()
        .verdicts(&[("add.sh", "accepted")]);
    assert_eq!(run.each("sub.sh", "score"), json!([0, 0, 0, 1]));
}

#[test]
fn binary_cases_are_left_alone() {
    let project = Project::with("binary = true\ncompare.mode = 'exact'");
    project
        .case("raw", b"\xff\xfe\r\n\0", b"\xff\xfe\r\n\0")
        .shell("cat.sh", "cat")
        .shell("unix.sh", "tr -d '\\r'");
    project.grade().verdicts(&[("cat.sh", "accepted"), ("unix.sh", "wrong_answer")]);
}

#[test]
fn declared_verdicts_hold_only_for_the_problems_own_examples() {
    let project = Project::adder("[expect]\n'sub.sh' = 'wrong_answer'");
    project.file("p/submissions/sub.sh", SUBTRACT).judge("run p").exits(0).says(&["as declared"]);
    project.judge("run p --submissions p/submissions").exits(1);
    project
        .file("p/submissions/sub.sh", ADD)
        .judge("run p/problem.toml")
        .exits(1)
        .says(&["declared wrong_answer, but it got accepted"]);
    project
        .file("p/problem.toml", "[expect]\n'gone.sh' = 'accepted'")
        .judge("run p")
        .exits(2)
        .says(&["gone.sh", "sub.sh"]);
}

#[test]
fn chosen_cases_keep_their_worth() {
    let project = Project::adder("[[group]]\nname = 'g'\ncases = '*'\npoints = 10");
    assert_eq!(project.student("a.sh", ADD).grade_with("--case zero").row("a.sh")["max_score"], 5);
}

#[test]
fn case_files_may_have_other_common_names() {
    for (input, expected, name) in [
        ("input1.txt", "output1.txt", "1"),
        ("in/1.txt", "out/1.txt", "1"),
        ("in/1.in", "out/1.out", "1"),
        ("tests/01", "tests/01.a", "tests/01"),
        ("cases/big/input.txt", "cases/big/expected_output.txt", "big"),
        ("t.in", "t.expected", "t"),
    ] {
        let project = Project::new();
        project.file(&format!("p/{input}"), "1 2\n").file(&format!("p/{expected}"), "3\n");
        let run = project.student("a.sh", ADD).student("b.sh", SUBTRACT).grade();
        let run = run.verdicts(&[("a.sh", "accepted"), ("b.sh", "wrong_answer")]);
        assert_eq!(run.each("a.sh", "name"), json!([name]));
    }
}

#[test]
fn other_names_never_add_cases_to_a_problem_that_is_whole() {
    let project = Project::with("[[case]]\nname = '1'\npoints = 4");
    project.file("p/input1.txt", "1 2\n").file("p/output1.txt", "3\n").student("a.sh", ADD);
    project.file("p/stress-1f.in", "2 2\n").file("p/stress-1f.out", "4\n");
    assert_eq!(project.grade().student("a")["total"], 5);
    let run = project.file("p/problem.toml", "").file("p/x.in", "0 0").file("p/x.out", "0").grade();
    let run = run.says(&["look like cases, but are not used: input1.txt, output1.txt"]);
    assert_eq!(run.each("a.sh", "name"), json!(["stress-1f", "x"]));
}

#[test]
fn misnamed_settings_are_read_or_named() {
    let project = Project::new();
    project.file("p/a/1.in", "1 2\n").file("p/a/1.out", "3\n").student("ann/a.sh", ADD);
    project.file("p/a/Problem.toml", "[[case]]\nname = '1'\npoints = 10");
    project.file("p/Assignment.TOML", "[problem.a]\nweight = 30");
    project.file("p/a/problems.toml", "").file("p/assignment (1).toml", "");
    project.file("p/b/problem.toml.txt", "");
    let run = project.grade().exits(0).says(&[
        "p/a/problems.toml: it is not read",
        "p/assignment (1).toml: it is not read",
        "p/b: it is not graded",
    ]);
    assert_eq!(run.row("ann")["score"], 10);
    assert_eq!(run.student("ann")["total"], 30);
}

#[test]
fn invisible_characters_in_cases_are_named() {
    let project = Project::adder("");
    project.case("pasted", "1\n2\u{a0}3\n", "5\n").case("latin", b"2\xa03\n", "5\u{200b}\n");
    project.case("accents", "à Å\n", "à\n").student("a.sh", ADD).grade().says(&[
        "a no-break space (U+00A0) in the input of latin (line 1), pasted (line 2), so",
        "a zero-width space (U+200B) in the expected output of latin (line 1), so",
    ]);
}

#[test]
fn a_git_lfs_pointer_is_not_taken_for_a_cases_data() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 123456\n";
    for (settings, file) in [("", "p/cases/zero.in"), ("files = ['words.txt']", "p/words.txt")] {
        let project = Project::adder(settings);
        project.file(file, pointer).student("a.sh", ADD).grade().exits(2).says(&["git lfs pull"]);
    }
}

#[test]
fn case_files_that_are_not_read_as_meant_are_listed() {
    for (files, message) in [
        (["2.in.gz", "2.out.gz"].as_slice(), "not read: 2.in.gz"),
        (&["1.args"], "not read: 1.args"),
        (&["reports/1.in", "reports/1.out"], "its .in files are not read"),
        (&["1.out"], "is rich text"),
        (&["problem.xml", "check.cpp"], "check.cpp: it says how output is compared"),
    ] {
        let project = Project::new();
        project.file("p/1.in", "1 2\n").file("p/1.out", "3\n").student("a.sh", ADD);
        files.iter().for_each(|name| _ = project.file(&format!("p/{name}"), "{\\rtf1 3}"));
        let list = project.grade().results["before_you_publish"].to_string();
        assert!(list.contains(message), "{list}");
    }
}

#[test]
fn a_zipped_problem_among_a_labs_problems_is_named() {
    let project = Project::new();
    project.file("p/assignment.toml", "").file("p/one/1.in", "1 2\n").file("p/one/1.out", "3\n");
    project.file("p/two.zip", crate::intake::zipped(&[("two/problem.toml", "")]));
    project.student("a.sh", ADD).grade().exits(0).says(&["p/two.zip: it is not graded"]);
}

#[test]
fn a_case_may_ask_for_exit_code_0_alone() {
    let project = Project::with("case = [{ args = ['x'], exit_code = 0 }, { exit_code = 1 }]");
    project.shell("right.sh", "echo anything; [ $# = 1 ]").shell("wrong.sh", "exit 1");
    let run = project.grade().verdicts(&[("right.sh", "accepted")]);
    assert_eq!(run.each("wrong.sh", "score"), serde_json::json!([0, 1]));

    project.file("p/problem.toml", "exit_code = 0\ncase = [{ args = ['x'] }]");
    project.grade().exits(2).says(&["has no expected output"]);
}
