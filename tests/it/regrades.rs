//! Grading part of a class, and joining that with the rest.

use crate::intake::{POLICY, zipped};
use crate::support::{ADD, Project, Run, SUBTRACT};

fn regrade(project: &Project, student: &str) -> Run {
    project.judge(&format!("run p --submissions late --out out --student {student}"))
}

fn listed(run: &Run) -> String {
    run.results["before_you_publish"].to_string()
}

#[test]
fn a_late_file_leaves_the_work_on_other_problems() {
    for late in ["late/two/ann.sh", "late/ann/two.sh"] {
        let project = Project::new();
        for name in ["one", "two"] {
            project.file(&format!("p/{name}/cases/a.in"), "1 2\n");
            project.file(&format!("p/{name}/cases/a.out"), "3\n");
        }
        project.student("one/ann.sh", ADD).student("two/ann.sh", SUBTRACT);
        project.student("one/bo.sh", SUBTRACT).student("two/bo.sh", ADD).grade();
        project.file(late, ADD);
        for _ in 0..2 {
            let run = regrade(&project, "ann");
            assert_eq!([&run.student("ann")["total"], &run.student("bo")["total"]], [2, 1]);
            assert_eq!(listed(&run).matches("the earlier work still counts").count(), 1);
            assert!(!listed(&run).contains("everyone"));
        }
        project.student("one/ann.sh", SUBTRACT);
        let run = project.grade_with("--student ann");
        assert_eq!(run.student("ann")["total"], 0);
        assert!(!listed(&run).contains("still counts"));
    }
}

#[test]
fn a_late_attempt_does_not_displace_the_best() {
    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    project.student("Lab_ann_attempt_2024-09-19-10-00-00_a.sh", ADD);
    project.student("Lab_bo_attempt_2024-09-19-10-00-00_a.sh", SUBTRACT).grade();
    project.file("late/Lab_ann_attempt_2024-09-20-10-00-00_a.sh", SUBTRACT);
    for _ in 0..2 {
        let run = regrade(&project, "ann").says(&["an attempt that was graded before"]);
        assert_eq!([&run.student("ann")["total"], &run.student("bo")["total"]], [2, 1]);
        assert_eq!(run.results["problems"][0]["other_attempts"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_regrade_that_loses_files_and_points_is_refused_or_listed() {
    let project = Project::adder("");
    project.student("ann/main.sh", ADD).student("ann/words.txt", "a").grade();
    project.file("late/ann/main.sh", ADD);
    assert!(!listed(&regrade(&project, "ann")).contains("lacks"));
    project.grade();
    project.file("late/ann/main.sh", SUBTRACT);
    let run = regrade(&project, "ann").exits(2).says(&["lacks words.txt", "work in class"]);
    assert_eq!(run.student("ann")["total"], 2);
    std::fs::remove_file(project.path("class/ann/words.txt")).unwrap();
    let run = project.student("ann/main.sh", SUBTRACT).grade_with("--student ann");
    assert!(listed(&run).contains("lacks its words.txt"));
    assert_eq!(run.student("ann")["total"], 1);
}

#[test]
fn a_lone_clone_is_known_by_its_students_id() {
    let project = Project::adder("");
    for login in ["ann-lee", "lee", "bo"] {
        project.student(&format!("{login}/add.sh"), SUBTRACT);
    }
    project.grade();
    project.file("late/lab1-ann-lee/add.sh", ADD);
    regrade(&project, "lee").exits(2);
    let run =
        regrade(&project, "ann-lee").says(&["lab1-ann-lee was graded as the work of ann-lee"]);
    assert_eq!([&run.student("ann-lee")["total"], &run.student("lee")["total"]], [2, 1]);
    assert_eq!(run.results["students"].as_array().unwrap().len(), 3);
}

#[test]
fn one_student_under_two_spellings_is_listed() {
    let project = Project::adder("");
    project.student("ann.sh", SUBTRACT).student("bo.sh", ADD).grade();
    project.file("late/Ann.sh", ADD);
    assert!(listed(&regrade(&project, "Ann")).contains("Ann is a new row beside ann"));

    let project = Project::new();
    for (name, number, accented) in [("one", "007", "Jos\u{e9}"), ("two", "7", "Jose\u{301}")] {
        project.file(&format!("p/{name}/cases/a.in"), "1 2\n");
        project.file(&format!("p/{name}/cases/a.out"), "3\n");
        project.student(&format!("{name}/{number}.sh"), ADD);
        project.student(&format!("{name}/{accented}.sh"), SUBTRACT);
    }
    assert_eq!(listed(&project.grade()).matches("are graded as different students").count(), 2);
}

#[test]
fn a_skip_does_not_outlast_its_rule() {
    let groups =
        "[[group]]\nname = 'g'\ncases = ['small']\n[[group]]\nname = 'h'\ncases = ['zero']\n";
    let project = Project::adder(&format!("{groups}requires = ['g']"));
    project.student("ann.sh", ADD).student("bo.sh", SUBTRACT).student("cy.sh", ADD).grade();
    project.grade_with("--student ann").verdicts(&[("bo.sh", "wrong_answer")]);
    project.file("p/problem.toml", groups);
    let run = project.grade_with("--student ann");
    run.verdicts(&[("bo.sh", "judge_error"), ("cy.sh", "accepted")]);
    assert_eq!(project.grade().student("bo")["total"], 1);
}

#[test]
#[ignore = "needs python3"]
fn a_broken_setup_is_found_in_joined_results() {
    for (setup, right, wrong) in
        [("x = undefined", "judge_error", "judge_error"), ("x = 1", "accepted", "wrong_answer")]
    {
        let project =
            Project::with(&format!("setup = '{setup}'\n[[case]]\ncall = 'f(1)'\nexpected = '1'"));
        for (name, value) in [("a", "n"), ("b", "n * n"), ("c", "n + 0"), ("d", "-n")] {
            project.student(&format!("{name}.py"), format!("def f(n):\n    return {value}\n"));
        }
        for shard in 1..=2 {
            project.judge(&format!("run p --submissions class --shard {shard}/2 --out s{shard}"));
        }
        let verdicts = [("a.py", right), ("d.py", wrong)];
        project.judge("merge s1 s2 --out out").verdicts(&verdicts);
        let run = project.grade_with("--student a").verdicts(&verdicts);
        let errors = run.results["problems"][0]["errors"].as_array().unwrap();
        assert_eq!(errors.len(), usize::from(right == "judge_error"));
    }
}

#[test]
fn an_attempt_under_an_old_answer_key_is_not_kept_as_the_best() {
    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    project.case("small", "1 2\n", "-1\n");
    project.student("Lab_ann_attempt_2024-09-19-10-00-00_a.sh", SUBTRACT).grade();
    project.case("small", "1 2\n", "3\n");
    project.file("late/Lab_ann_attempt_2024-09-20-10-00-00_a.sh", SUBTRACT);
    let run = regrade(&project, "ann").says(&["graded before the problem changed"]);
    assert!(run.student("ann")["total"].is_null());
}

fn upload(student: &str, day: u32, file: &str) -> String {
    format!("Lab_{student}_attempt_2024-09-{day}-10-00-00_{file}")
}

/// A project whose problems `one` and `two` each ask for a sum, and are worth one point.
fn lab() -> Project {
    let project = Project::new();
    for name in ["one", "two"] {
        project.file(&format!("p/{name}/cases/a.in"), "1 2\n");
        project.file(&format!("p/{name}/cases/a.out"), "3\n");
    }
    project
}

#[test]
fn a_late_upload_agrees_with_a_whole_run_or_is_refused() {
    for (day, file, content, is_refused, total) in [
        (21, "report.pdf", "%PDF-1.4", false, 2),
        (21, "test_a.sh", "#!/bin/sh\n./a.sh\n", true, 2),
        (19, "a.sh", SUBTRACT, false, 2),
        (21, "a.sh", SUBTRACT, false, 1),
    ] {
        let project = Project::adder(POLICY);
        project.student(&upload("ann", 20, "a.sh"), ADD).student(&upload("bo", 20, "a.sh"), ADD);
        project.grade();
        project.file(&format!("late/{}", upload("ann", day, file)), content);
        let run = regrade(&project, "ann");
        assert_eq!(run.code == Some(2), is_refused, "{file}: {}", run.stderr);
        assert_eq!(run.student("ann")["total"], total, "{day} {file}");
        let whole = project.student(&upload("ann", day, file), content).grade();
        assert_eq!(whole.student("ann")["total"], total, "{day} {file}");
        assert!(!listed(&whole).contains("no longer counts"));
    }
}

#[test]
fn a_new_download_with_every_attempt_may_drop_a_file() {
    let project = Project::adder(POLICY);
    project.student(&upload("ann", 20, "a.sh"), ADD).grade();
    project.file(&format!("late/{}", upload("ann", 20, "a.sh")), ADD);
    project.file(&format!("late/{}", upload("ann", 21, "b.sh")), SUBTRACT);
    assert_eq!(regrade(&project, "ann").student("ann")["total"], 1);
}

#[test]
fn the_best_attempt_stays_where_uploads_have_no_times() {
    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    project.student("ann_11_5_a.sh", ADD).student("bo_12_6_a.sh", ADD).grade();
    project.file("late/ann_LATE_11_9_a-1.sh", SUBTRACT);
    assert_eq!(regrade(&project, "11").exits(0).student("11")["total"], 2);

    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    project.student("ann.sh", ADD).student("bo.sh", ADD).grade();
    project.file("late/ann.sh", SUBTRACT);
    let run = regrade(&project, "ann").exits(2).says(&["whether it is another attempt"]);
    assert_eq!(run.student("ann")["total"], 2);
}

#[test]
fn work_on_another_problem_is_not_kept_under_an_old_answer_key() {
    let project = lab();
    project.file("p/one/cases/a.out", "-1\n");
    project.student("ann/one.sh", SUBTRACT).student("bo/one.sh", SUBTRACT).grade();
    project.file("p/one/cases/a.out", "3\n");
    project.file("late/ann/two.sh", ADD).file("late/bo/two.sh", ADD);
    // The second regrade finds the new key in the results, although bo was graded under the old one.
    for student in ["ann", "bo"] {
        let run = regrade(&project, student).says(&["graded before the problem changed"]);
        assert!(run.student(student)["total"].is_null());
    }
    assert_eq!(project.grade_with("--student ann").student("ann")["total"], 1);
    assert_eq!(regrade(&project, "ann").student("ann")["total"], 1);
}

#[test]
fn ungraded_work_is_cleared_only_from_the_folder_of_the_class() {
    let project = lab();
    project.student("ann/one.sh", ADD).student("ann/scratch.sh", ADD).student("bo/one.sh", ADD);
    project.grade();
    project.file("late/ann/one.sh", ADD);
    assert!(regrade(&project, "ann").student("ann")["total"].is_null());
    std::fs::remove_file(project.path("class/ann/scratch.sh")).unwrap();
    assert_eq!(project.grade_with("--student ann").student("ann")["total"], 1);
}

#[test]
fn late_work_that_a_whole_run_or_a_merge_lacks_stays_listed() {
    let project = Project::adder("");
    project.student("ann.sh", SUBTRACT).student("bo.sh", ADD).grade();
    project.file("late/ann.sh", ADD).file("late/cy.sh", ADD);
    assert!(!listed(&regrade(&project, "ann --student cy")).contains("no longer counts"));
    for shard in 1..=2 {
        project.judge(&format!("run p --submissions class --shard {shard}/2 --out s{shard}"));
    }
    for run in [project.grade(), project.judge("merge s1 s2 --out out"), project.grade()] {
        assert_eq!(run.student("ann")["total"], 1);
        assert!(listed(&run).contains("counts: ann on p (from late), cy on p (from late)"));
    }
    assert!(
        listed(&project.grade_with("--student ann")).contains("ann from late no longer counts")
    );
    assert!(!listed(&project.student("cy.sh", ADD).grade()).contains("no longer counts"));
}

#[test]
fn a_partial_download_has_the_ids_of_the_whole_class() {
    let project = Project::adder("");
    let clone = |place: &str, login: &str, program: &str| {
        project.file(&format!("{place}/lab1-{login}/add.sh"), program);
        project.file(&format!("{place}/lab1-{login}/.git/HEAD"), "ref: refs/heads/main\n");
    };
    ["lee", "bo", "ann-wu"].iter().for_each(|login| clone("class", login, SUBTRACT));
    project.grade();
    clone("late", "ann-lee", ADD);
    regrade(&project, "lee").exits(2);
    clone("late", "ann-wu", ADD);
    regrade(&project, "lee").exits(2);
    let run = regrade(&project, "ann-lee --student ann-wu");
    let totals = ["ann-lee", "ann-wu", "lee"].map(|id| &run.student(id)["total"]);
    assert_eq!(totals, [2, 2, 1]);

    let project = Project::adder("");
    project.student(&upload("ann_lee", 20, "a.sh"), SUBTRACT);
    project.student(&upload("lee", 20, "a.sh"), SUBTRACT).grade();
    project.file(&format!("late/{}", upload("ann_lee", 21, "a.sh")), ADD);
    regrade(&project, "lee").exits(2);
    assert_eq!(regrade(&project, "ann_lee").student("ann_lee")["total"], 2);
}

#[test]
fn a_placeholder_sid_is_known_in_a_partial_download() {
    let project = Project::adder("");
    let record = |name: &str| {
        format!(
            "s_{name}:\n  :submitters:\n  - :name: {name}\n    :sid: N/A\n    :email: {name}@x.edu\n"
        )
    };
    project.student("submission_metadata.yml", record("ann") + &record("bo"));
    project.student("s_ann/a.sh", SUBTRACT).student("s_bo/a.sh", SUBTRACT).grade();
    project.file("late/submission_metadata.yml", record("ann")).file("late/s_ann/a.sh", ADD);
    assert_eq!(regrade(&project, "ann@x.edu").student("ann@x.edu")["total"], 2);
}

#[test]
fn a_damaged_later_archive_is_no_zero() {
    let (project, archive) = (Project::adder(POLICY), zipped(&[("a.sh", ADD)]));
    let damaged = upload("ann", 21, "a.zip");
    project.student(&upload("ann", 20, "a.zip"), &archive).student(&damaged, &archive[..40]);
    let run = project.student(&upload("bo", 20, "a.sh"), ADD).grade().exits(3);
    assert!(run.student("ann")["total"].is_null());
    assert_eq!(run.stdout.matches("download it again").count(), 1);
    std::fs::remove_file(project.path(&format!("class/{damaged}"))).unwrap();
    assert_eq!(project.grade_with("--student ann").student("ann")["total"], 2);
}

#[test]
fn a_damaged_archive_may_hold_the_rest_of_the_work() {
    let (project, archive) = (lab(), zipped(&[("one.sh", ADD)]));
    project.student("ann/first.zip", &archive).student("ann/second.zip", &archive[..40]);
    let run = project.student("bo/first.zip", &archive).grade();
    let run = run.verdicts(&[("ann", "accepted")]).says(&["second.zip is damaged"]);
    assert!(run.student("ann")["total"].is_null());
    assert_eq!(run.student("bo")["total"], 1);
}

#[test]
fn a_late_answer_that_needs_an_earlier_file_is_no_zero() {
    let (project, program) = (lab(), "#!/bin/sh\ncat \"$(dirname \"$0\")/three.txt\"\n");
    project.student("ann/one.sh", program).student("ann/three.txt", "3\n");
    project.student("bo/one.sh", ADD).grade();
    project.file("late/ann/two.sh", program);
    regrade(&project, "ann").exits(2).says(&["may need three.txt of the earlier work"]);
    project.file("late/ann/two.sh", SUBTRACT);
    regrade(&project, "ann").exits(1);
    project.student("ann/two.sh", program);
    assert_eq!(project.grade_with("--student ann").student("ann")["total"], 2);
}

#[test]
fn a_plain_late_file_keeps_the_students_name() {
    let project = Project::adder("");
    project.student("Ann Lee_11_assignsubmission_file_/a.sh", SUBTRACT);
    let run = project.student("Bo Wu_12_assignsubmission_file_/a.sh", ADD).grade();
    let id = run.results["students"][0]["id"].as_str().unwrap();
    project.file(&format!("late/{id}.sh"), ADD);
    let run = regrade(&project, &format!("'{id}'"));
    assert_ne!(id, "Ann Lee");
    assert_eq!(run.student(id)["name"], "Ann Lee");
    assert_eq!(run.student(id)["total"], 2);
}

#[test]
fn a_remembered_file_does_not_adjust_another_lab() {
    let project = Project::adder("");
    project.file("first.csv", "student,points,comment\nann,-1,Copied\n");
    project.shell("ann.sh", "echo 3").grade_with("--adjustments first.csv");
    project.case("small", "3 3\n", "6\n").shell("ann.sh", "echo 6");
    project.grade().exits(2).says(&["first.csv was written for other work"]);
    project.grade_with("--student ann").exits(2).says(&["first.csv was written for other work"]);
}

#[test]
fn one_labs_adjustments_do_not_count_for_another_in_the_same_folder() {
    let project = Project::adder("");
    project.shell("ann.sh", "echo 3").grade();
    project.file("out/adjustments.csv", "student,points,comment\nann,-1,Copied\n").grade();
    project.case("small", "2 2\n", "4\n").grade().exits(1);
    project.case("small", "3 3\n", "6\n").shell("ann.sh", "echo 6");
    project.grade().exits(2).says(&["adjustments.csv was written for other work", "--out"]);
    project.grade_with("--adjustments out/adjustments.csv").exits(1);
}
