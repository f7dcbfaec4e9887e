//! Which of a student's attempts counts, and what its lateness costs.

use serde_json::json;

use crate::intake::{PDF, POLICY, assignment, download, totals};
use crate::support::{ADD, Project, Run, SUBTRACT};

#[test]
fn a_later_report_or_comment_does_not_take_back_a_program() {
    let run = download(
        &Project::adder(POLICY),
        &[
            ("Lab_ann_attempt_2024-09-20-10-00-00_a.sh", ADD),
            ("Lab_ann_attempt_2024-09-26-10-00-00_report.pdf", PDF),
            ("Lab_bo_attempt_2024-09-20-10-00-00_a.sh", ADD),
            ("Lab_bo_attempt_2024-09-21-10-00-00.txt", "Name: Bo (bo)\n"),
            ("Lab_cy_attempt_2024-09-20-10-00-00_a.sh", ADD),
            ("Lab_cy_attempt_2024-09-21-10-00-00_a.zip", "PK, and no more"),
            ("Lab_di_attempt_2024-09-20-10-00-00_draft.pdf", PDF),
            ("Lab_di_attempt_2024-09-21-10-00-00_report.pdf", PDF),
        ],
    )
    .says(&["unlike another attempt): Lab_ann_attempt_2024-09-26-10-00-00_report.pdf"]);
    assert_eq!(totals(&run), json!({"ann": 2, "bo": 2, "cy": null, "di": 0}));
}

#[test]
fn work_that_came_another_way_replaces_only_an_upload_without_a_program() {
    let run = download(
        &Project::adder(POLICY),
        &[
            ("ann_1_text.html", "see my mail"),
            ("bo_LATE_2_12_report.pdf", PDF),
            ("cy_3_13_a.sh", SUBTRACT),
            ("di_4_14_a.sh", ADD),
            ("ed_5_15_a.sh", ADD),
            ("fay_6_16_a.sh", ADD),
            ("1.sh", ADD),
            ("2.sh", ADD),
            ("3.sh", ADD),
        ],
    )
    .says(&["1.sh is graded in place of ann_1", "has a student with this id): 3.sh"]);
    assert_eq!(totals(&run), json!({"1": 2, "2": 1.5, "3": 1, "4": 2, "5": 2, "6": 2}));
    assert_eq!(run.student("1")["name"], "ann");
}

#[test]
fn the_best_attempt_after_penalties_counts_and_an_extension_can_change_it() {
    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    let (early, late) = ("1-9 - Ann - Sep 24, 2024 926 PM", "1-9 - Ann - Sep 27, 2024 926 AM");
    project.student(&format!("{early}/a.sh"), SUBTRACT).student(&format!("{late}/a.sh"), ADD);
    let counted = |run: &Run| {
        let problem = &run.results["problems"][0];
        assert_eq!(problem["submissions"].as_array().unwrap().len(), 1);
        json!([
            problem["submissions"][0]["name"],
            problem["other_attempts"][0]["score"],
            totals(run)
        ])
    };
    let first = project.grade().says(&["attempt 1 counts; attempt 2 scores 0.5"]);
    assert_eq!(counted(&first), json!([early, 0.5, {"1": 1}]));
    std::fs::remove_dir_all(project.path("p")).unwrap();
    project.file("out/adjustments.csv", "student,extension\n1,2 days\n");
    assert_eq!(counted(&project.judge("report out").exits(0)), json!([late, 1, {"1": 1.5}]));
    project.file("out/adjustments.csv", "");
    assert_eq!(project.judge("report out").results, first.results);
}

#[test]
fn a_day_ends_at_the_same_hour_when_the_clocks_change() {
    let project = assignment(&format!("{POLICY}grace = '10 min'"));
    project.file(
        "p/b/problem.toml",
        "[policy]\ndue = 2024-11-02T23:59:00\nmax_penalty = '0.4 points'",
    );
    project.student("1-9 - Ann - Nov 4, 2024 1209 AM/b.sh", ADD);
    project.student("2-9 - Bo - Nov 4, 2024 1210 AM/b.sh", ADD);
    let run = project.grade().says(&["raw 1, final 0.75", "late: 1 day late, after the grace"]);
    assert_eq!(totals(&run), json!({"1": 0.75, "2": 0.6}));
}

#[test]
fn mistakes_in_a_policy_are_reported_together() {
    let policy = "[policy]\ndue = '2024-09-24'\ngrace = '15'\npenalty = '10'\nattempt = 'last'";
    Project::adder(policy).student("a.sh", ADD).grade().exits(2).says(&[
        "needs the course's time zone",
        "like \"15 min\"",
        "like \"10% per day\"",
        "did you mean `latest`?",
    ]);
    let policy = "[policy]\ntimezone = 'Boston'\ndue = '3/4/2026'";
    let run = Project::adder(policy).student("a.sh", ADD).grade().exits(2);
    run.says(&["no such time zone", "its day or its month first"]);
}

#[test]
fn a_later_build_file_joins_the_earlier_program() {
    let main = "#include <stdio.h>\nint main(void) { int a, b; \
        if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + K * b); }\n";
    let makefile = |flags: &str| format!("sum: main.c\n\tcc {flags} -o sum main.c\n");
    let (right, wrong, broken) = (makefile("-DK=1"), makefile("-DK=2"), makefile(""));
    let project = Project::adder(POLICY);
    for (student, first, (name, later)) in [
        ("fixed", Some(&broken), ("Makefile", &right)),
        ("forgot", None, ("Makefile", &right)),
        ("same", Some(&right), ("Makefile", &right)),
        ("spoilt", Some(&right), ("Makefile", &wrong)),
        ("text", Some(&broken), ("Makefile.txt", &right)),
        ("unnamed", Some(&wrong), ("main", &main.to_owned())),
    ] {
        let early = format!("Lab_{student}_attempt_2024-09-20-10-00-00");
        project.student(&format!("{early}_main.c"), main);
        first.inspect(|text| _ = project.student(&format!("{early}_Makefile"), text));
        project.student(&format!("Lab_{student}_attempt_2024-09-25-10-00-00_{name}"), later);
    }
    project.student("Lab_script_attempt_2024-09-20-10-00-00_a.sh", ADD);
    project.student("Lab_script_attempt_2024-09-25-10-00-00_Makefile", &right);
    assert_eq!(
        totals(&project.grade()),
        json!({"fixed": 1.5, "forgot": 2, "same": 2, "spoilt": 0.5, "text": null, "unnamed": null, "script": 2})
    );
}

#[test]
fn new_moodle_work_does_not_take_the_earlier_time_without_a_word() {
    const WARNING: &str = "new files were graded at the time of the earlier upload";
    let project = Project::adder(POLICY);
    let path = "Ann Lee_12_assignsubmission_file_/a.sh";
    project.student(path, SUBTRACT).file(&format!("late/{path}"), ADD);
    for (name, day) in [("old.csv", "Tuesday, 24"), ("new.csv", "Wednesday, 25")] {
        let header = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)";
        let row = format!("Participant 12,Ann Lee,Submitted,,2,\"{day} September 2024, 1:00 PM\"");
        project.file(name, format!("{header}\n{row}\n"));
    }
    let outcome =
        |run: Run| (totals(&run), run.results["mismatches"].to_string().contains(WARNING));
    assert_eq!(outcome(project.grade_with("--gradebook old.csv")), (json!({"12": 1}), false));
    assert_eq!(outcome(project.grade_with("--student 12")), (json!({"12": 1}), false));
    for (command, total, is_warned) in [
        ("run p --submissions late --student 12 --out out", json!(2), true),
        ("report out --gradebook old.csv", json!(2), true),
        ("report out --gradebook new.csv", json!(1.5), false),
    ] {
        assert_eq!(outcome(project.judge(command)), (json!({"12": total}), is_warned), "{command}");
    }
}

#[test]
#[ignore = "needs python3 and make"]
fn canvas_uploads_get_the_paths_that_the_program_names() {
    let sum = "print(sum(map(int, input().split())))\n";
    let opens = |path: &str| format!("open('{path}')\n{sum}");
    let run = download(
        &Project::adder(""),
        &[
            ("ann_1_10_main.py", "from pkg.u import f\nf()\n"),
            ("ann_1_11_u.py", &format!("def f():\n    {sum}")),
            ("bo_2_20_main.py", &opens("data/x.txt")),
            ("bo_2_21_x.txt", "1"),
            ("cy_3_30_main.py", &opens("d.txt")),
            ("cy_3_31_d (1).txt", "1"),
            ("di_4_40_main.py", &opens("data/y.txt")),
            ("di_4_41_x.txt", "1"),
            (
                "ed_5_50_main.py",
                &format!("import os\nos.mkdir('out')\nopen('out/x.txt', 'w')\n{sum}"),
            ),
            ("ed_5_51_x.txt", "1"),
            ("gil_7_70_Makefile", "lab: $(wildcard src/*.c)\n\tcc -o lab $^\n"),
            ("gil_7_71_main.c", "int main(void) {}"),
            ("fay_6_60_main.py", "from pkg import f\nf()\n"),
            ("fay_6_61___init__.py", "from .u import f\n"),
            ("fay_6_62_u.py", &format!("def f():\n    {sum}")),
        ],
    );
    assert_eq!(totals(&run), json!({"1": 2, "2": 2, "3": 2, "4": 0, "5": 2, "6": null, "7": null}));
    assert!(run.results.to_string().contains("x.txt was read as data/x.txt."));
}

#[test]
fn a_later_script_that_tries_the_program_does_not_replace_it() {
    const READS_AND_ADDS: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";
    let run = download(
        &Project::adder(POLICY),
        &[
            ("Lab_bo_attempt_2024-09-20-10-00-00_a.c", "int main(void) {}"),
            ("Lab_bo_attempt_2024-09-20-10-05-00_a_test.c", READS_AND_ADDS),
            ("Lab_ann_attempt_2024-09-20-10-00-00_s.sh", ADD),
            ("Lab_ann_attempt_2024-09-26-10-00-00_test.sh", "#!/bin/sh\necho 1 2 | sh s.sh\n"),
        ],
    );
    assert_eq!(totals(&run), json!({"ann": 2, "bo": 2}));
}

#[test]
fn a_later_program_under_another_name_replaces_the_required_one() {
    let run = download(
        &Project::adder(&format!("required = 'a.sh'\n{POLICY}")),
        &[
            ("Lab_ann_attempt_2024-09-20-10-00-00_a.sh", SUBTRACT),
            ("Lab_ann_attempt_2024-09-21-10-00-00_a_final.sh", ADD),
            ("Lab_bo_attempt_2024-09-20-10-00-00_a.sh", ADD),
            ("Lab_bo_attempt_2024-09-21-10-00-00_a2.sh", SUBTRACT),
        ],
    );
    assert_eq!(totals(&run), json!({"ann": 2, "bo": null}));
}

#[test]
fn a_time_that_may_have_been_given_for_an_earlier_attempt_is_named() {
    let project = Project::adder(POLICY);
    project.file(
        "out/adjustments.csv",
        "student,submitted\nann,2024-09-20 10:00\nbo,2024-09-20 10:00\n",
    );
    let uploads = [
        ("Lab_ann_attempt_2024-09-26-10-00-00_a.sh", SUBTRACT),
        ("Lab_ann_attempt_2024-09-29-10-00-00_a.sh", ADD),
        ("Lab_bo_attempt_2024-09-26-10-00-00_a.sh", ADD),
    ];
    download(&project, &uploads).says(&["of several attempts before its upload: ann"]);
}
