//! Suites: each test has a verdict of its own.

mod runners;

use serde_json::json;

use crate::support::Project;

const SUITE: &str = "[[case]]\nname = 'suite'\ncommand = '{run} > r.xml'\njunit = 'r.xml'\n";

/// A program that stands in for a test runner, and reports these tests.
fn reporter(tests: &str) -> String {
    format!(
        "#!/bin/sh\ncat <<'END'\n<testsuites><testsuite>{tests}</testsuite></testsuites>\nEND\n"
    )
}

#[test]
fn a_test_that_the_reference_fails_is_the_problems_fault_wherever_it_stands() {
    let (good, bad) = ("<testcase name='good'/>", "<testcase name='bad'><failure/></testcase>");
    for (tests, verdicts) in
        [([good, bad], ["accepted", "judge_error"]), ([bad, good], ["judge_error", "accepted"])]
    {
        let project = Project::with(&format!("reference = 'ref.sh'\n{SUITE}"));
        let program = reporter(&tests.concat());
        let run = project.file("p/ref.sh", &program).student("ann.sh", &program).grade().exits(3);
        assert_eq!(run.each("ann.sh", "verdict"), json!(verdicts));
        assert_eq!(run.row("ann.sh")["score"], json!(null));
    }
}

#[test]
fn one_test_can_be_chosen_and_keeps_its_share_of_the_points() {
    let project = Project::with(&format!("{SUITE}tests = ['a', 'b', 'c']\npoints = 6"));
    project.student("ann.sh", reporter("<testcase name='b'/>"));
    let run = project.grade_with("--case suite/b").exits(0);
    assert_eq!(run.each("ann.sh", "name"), json!(["suite/b"]));
    assert_eq!(run.row("ann.sh")["score"], 2);
}

/// Passing tests of these names, or failing ones where a name ends with `!`.
fn tests(names: &[&str]) -> String {
    let test = |name: &&str| match name.strip_suffix('!') {
        Some(name) => format!("<testcase name='{name}'><failure/></testcase>"),
        None => format!("<testcase name='{name}'/>"),
    };
    names.iter().map(test).collect()
}

/// A problem whose suite is followed by `more`, and whose reference passes tests of these names.
fn with_reference(more: &str, names: &[&str]) -> Project {
    let project = Project::with(&format!("reference = 'ref.sh'\n{SUITE}{more}"));
    project.file("p/ref.sh", reporter(&tests(names)));
    project
}

#[test]
fn tests_of_one_name_are_told_apart_by_their_suites() {
    let inner =
        |name: &str, test| format!("<testsuite name='{name}'>{}</testsuite>", tests(&[test]));
    let project = with_reference("", &[]);
    project
        .file("p/ref.sh", reporter(&(inner("add", "zero") + &inner("mul", "zero"))))
        .student("ann.sh", reporter(&(inner("add", "zero") + &inner("mul", "zero!"))))
        .student("ben.sh", reporter(&inner("mul", "zero")))
        .student(
            "cat.sh",
            reporter(&(inner("own", "zero") + &inner("add", "zero!") + &inner("mul", "zero"))),
        );
    let run = project.grade().exits(1);
    assert_eq!(run.each("ann.sh", "name"), json!(["suite/zero", "suite/zero #2"]));
    let scores = ["ann.sh", "ben.sh", "cat.sh"].map(|name| run.each(name, "score"));
    assert_eq!(json!(scores), json!([[1, 0], [0, 1], [0, 1]]));
}

#[test]
fn a_raw_message_a_disabled_test_and_another_id_cost_nothing() {
    let disabled = "<testcase name='DISABLED_big' status='notrun'/>";
    let project = with_reference("", &[]);
    let raw = "<testcase name='b'><failure message='\x1b[31m1 < 2 & 3'/></testcase>";
    project
        .file("p/ref.sh", reporter(&(tests(&["a", "b", "f[add]"]) + disabled)))
        .student("ann.sh", reporter(&(tests(&["a", "f[&lt;lambda>]"]) + raw + disabled)));
    let run = project.grade().exits(1).says(&["without 1 test that the reference skips"]);
    assert_eq!(run.each("ann.sh", "score"), json!([1, 0, 1]));
    assert_eq!(run.case("ann.sh", "suite/b")["reason"], "1 < 2 & 3");
}

#[test]
fn a_pattern_reads_every_report_but_none_that_was_handed_in() {
    let project = Project::with(
        "required = ['main.sh']\nfiles = { 'r/data.xml' = '<data/>' }\n[[case]]\njunit = 'r/*.xml'\ntests = ['a', 'b', 'c']\n\
         command = 'test -f r/data.xml && {run} a > r/1.xml && {run} b > r/2.xml # the end'",
    );
    project
        .shell("ann/main.sh", "echo \"<testsuite><testcase name='$1'/></testsuite>\"")
        .student("ann/r/old.xml", "<testsuite><testcase name='c'/></testsuite>");
    assert_eq!(project.grade().exits(1).each("ann", "score"), json!([1, 1, 0]));
}

#[test]
fn a_suite_that_hangs_is_one_timeout_keeps_what_it_reported_and_names_the_test() {
    let project = Project::with(&format!(
        "stop_after_timeouts = 2\nlimits.time = '300ms'\n{}tests = ['T.a', 'T.b', 'T.c']\n[[case]]\nexpected = '42'",
        SUITE.replace("{run} > r.xml", "{run} suite")
    ));
    let hang = "echo \"<testsuite><testcase name='T.a'/>\" > r.xml; echo '[ RUN      ] T.b'; while :; do :; done";
    project.shell("ann.sh", &format!("[ $# = 0 ] && echo 42 && exit\n{hang}"));
    let run = project.grade().exits(1);
    let verdicts = json!(["accepted", "time_limit", "time_limit", "accepted"]);
    assert_eq!(run.each("ann.sh", "verdict"), verdicts);
    let reason = |test| run.case("ann.sh", test)["reason"].as_str().unwrap();
    assert!(reason("suite/T.b").ends_with("; this test was running"));
    assert!(reason("suite/T.c").ends_with("; the test T.b was running"));
}

#[test]
fn a_runner_that_is_not_installed_is_no_students_fault() {
    let project = Project::with(
        "[[case]]\ncommand = 'cd . && no-such-runner'\njunit = 'r.xml'\ntests = ['a']",
    );
    let run = project.shell("ann.sh", "true").grade().exits(3).says(&["no-such-runner"]);
    assert_eq!(run.row("ann.sh")["score"], json!(null));
}

const ADDITIONS: &str = "points = 10
[[case]]
name = 'suite/b'
points = 4
feedback = 'Think of b.'
[[case]]
name = 'suite/f'
points = 2
group = 'basic'
[[case]]
name = 'after'
command = 'true'
group = 'later'
[[group]]
name = 'basic'
[[group]]
name = 'later'
cases = ['suite/a*']
requires = ['basic']
";

#[test]
fn tables_and_patterns_give_tests_points_and_groups_and_a_kit_keeps_them() {
    let project = with_reference(ADDITIONS, &["a", "b", "f[1]", "f[2]", "z"]);
    project
        .student("ann.sh", reporter(&tests(&["a", "b!", "f[1]", "f[2]", "z"])))
        .student("ben.sh", reporter(&tests(&["a", "b", "f[1]", "f[2]!", "z"])));
    project.judge("export kit p --out kit/p").exits(0);
    for problem in ["p", "kit/p"] {
        let run = project.judge(&format!("run {problem} --submissions class --out out")).exits(1);
        let names = ["suite/b", "suite/f[1]", "suite/f[2]", "suite/z", "suite/a", "after"];
        assert_eq!(run.each("ann.sh", "name"), json!(names));
        assert_eq!(run.each("ann.sh", "score"), json!([0, 1, 1, 2, 2, 1]));
        assert_eq!(run.each("ben.sh", "score"), json!([4, 1, 0, 2, 0, 0]));
        assert!(project.read("out/feedback/ann.html").contains("Think of b."));
    }
}

#[test]
fn an_addition_that_does_not_fit_leaves_nobody_scored() {
    for (more, code, message) in [
        ("[[case]]\nname = 'suite/c'\npoints = 2", 3, "no test matches `suite/c`"),
        ("tests = ['a']\n[[case]]\nname = 'suite/b'", 2, "no test matches `suite/b`"),
        ("[[group]]\nname = 'g'\ncases = ['suite/c*']", 3, "no test matches `suite/c*`"),
        ("points = 1\n[[case]]\nname = 'suite/a'\npoints = 2", 3, "add up to 2"),
        ("[[case]]\nname = 'suite/a'\nlimits.time = 9", 2, "may have only `points`"),
        ("[[group]]\nname = 'g'\ncases = ['suite/a']\nlimits.time = 9", 2, "settings of its own"),
        (
            "[[group]]\nname = 'g'\ncases = ['suite/*']\n[[group]]\nname = 'h'\ncases = ['suite/a']",
            3,
            "would be in both `g` and `h`",
        ),
    ] {
        let project = with_reference(more, &["a", "b"]);
        project
            .student("ann.sh", reporter(&tests(&["a", "b"])))
            .grade()
            .exits(code)
            .says(&[message]);
    }
}

#[test]
fn a_hidden_tests_parameters_reach_no_student() {
    let more = "[[case]]\nname = 'suite/f[SECRET]'\nhidden = true\npoints = 3";
    let project = with_reference(more, &["a", "f[1]", "f[SECRET]"]);
    project
        .student("ann.sh", reporter(&tests(&["a", "f[1]", "f[SECRET]!"])))
        .shell("ben.sh", "echo '[ RUN      ] f[SECRET]' >&2; exit 1");
    let run = project.grade().exits(1).says(&["both visible and hidden tests"]);
    assert_eq!(run.each("ann.sh", "name"), json!(["suite/a", "suite/f[1]", "suite/f[hidden 1]"]));
    assert_eq!(run.each("ann.sh", "max_score"), json!([1, 1, 3]));
    assert!(project.read("out/results.json").contains("the test f[SECRET]"));
    for file in ["junit.xml", "feedback/ann.html", "feedback/ben.html"] {
        assert!(!project.read(&format!("out/{file}")).contains("SECRET"), "{file}");
    }
    project.judge("export kit p --out kit").exits(2).says(&["both visible and hidden tests"]);
}

#[test]
fn a_kit_is_refused_if_a_shared_file_holds_a_hidden_test() {
    let problem = |shared: &str, own: &str| {
        let suite = |name: &str, test| {
            format!(
                "[[case]]\nname = '{name}'\ncommand = 'true'\njunit = 'r.xml'\ntests = ['{test}']\n"
            )
        };
        let (open, secret) = (suite("open", "test_a.test_one"), suite("secret", "test_b.test_two"));
        let project = Project::with(&format!(
            "files = [{shared}]\n{open}{secret}hidden = true\nfiles = [{own}]"
        ));
        project.file("p/test_a.py", "def test_one(): 1").file("p/test_b.py", "def test_two(): 2");
        project
    };
    let leaky = problem("'test_a.py', 'test_b.py'", "");
    leaky.judge("export kit p --out kit").exits(2).says(&["test_b.py, with the hidden test"]);
    let sound = problem("'test_a.py'", "'test_b.py'");
    sound.judge("export kit p --out kit").exits(0);
    assert!(!sound.read("kit/problem.toml").contains("test_two"));
}

#[test]
fn a_regrade_hides_the_parameters_that_older_results_show() {
    let project = with_reference("hidden = true", &["f[SECRET]"]);
    let program = reporter(&tests(&["f[SECRET]"]));
    project.student("ann.sh", &program).student("ben.sh", &program).grade().exits(0);
    let older = project.read("out/results.json").replace("f[hidden 1]", "f[SECRET]");
    let run = project.file("out/results.json", older).grade_with("--student ann").exits(0);
    assert_eq!(run.each("ben.sh", "name"), json!(["suite/f[hidden 1]"]));
    assert!(!project.read("out/feedback/ben.html").contains("SECRET"));
}

#[test]
#[ignore = "needs g++ and GoogleTest"]
fn the_main_of_googletests_library_runs_whatever_the_student_calls_main() {
    let project = Project::with(
        r##"required = ["one.cpp"]
        files = { "t.cpp" = "#include <gtest/gtest.h>\nint one();\nTEST(A, B) { EXPECT_EQ(one(), 1); }\n" }
        language.cpp.flags = ["-lgtest", "-lgtest_main"]
        case = [{ command = "{run} --gtest_output=xml:r.xml", junit = "r.xml", tests = ["A.B"] }]"##,
    );
    let mains = "struct Menu { void main(); };\nvoid Menu::main() {}\n\
        #ifdef _WIN32\nint main() {}\n#else\nint main() { Menu().main(); if (!one()) main(); }\n#endif\n";
    project
        .student("mains/one.cpp", format!("int one() {{ return 1; }}\n{mains}"))
        .student("helper/one.cpp", "int help();\nint one() { return help(); }\n")
        .student("helper/main.cpp", "int help() { return 1; }\nint main() {}\n")
        .student("wrong/one.cpp", "int one() { return 2; }\n")
        .student("wrong/main.cpp", "int one() { return 1; }\nint main() {}\n");
    let expected = [("mains", "accepted"), ("helper", "accepted"), ("wrong", "wrong_answer")];
    project.grade().verdicts(&expected);
}
