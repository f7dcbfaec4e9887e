//! Downloads, gradebooks and packages as other systems really write them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::intake::{PDF, POLICY, download, totals};
use crate::support::{ADD, Project, Run, SUBTRACT};

const MOODLE: &str = "Identifier,Full name,Status,Group,Grade,Maximum Grade,\
                      Grade can be changed,Last modified (submission),Due date\n";

/// Grades with `sheet`, and returns the run and the cells of this column.
fn fill(project: &Project, sheet: &str, column: usize) -> (Run, Vec<String>) {
    let run = project.file("book.csv", sheet).grade_with("--gradebook book.csv");
    assert_ne!(run.code, Some(2), "{}", run.stderr);
    let filled = project.read("out/gradebook.csv");
    let rows = csv::Reader::from_reader(filled.as_bytes()).into_records();
    (run, rows.map(|row| row.unwrap()[column].to_owned()).collect())
}

fn causes(run: &Run) -> Value {
    let all = run.results["mismatches"].as_array().into_iter().flatten();
    all.map(|mismatch| mismatch["kind"].clone()).collect()
}

fn moodle_teams() -> Project {
    let project = Project::adder("");
    project
        .student("R D Team A_13_assignsubmission_file/a.sh", ADD)
        .student("Te\u{301}am B_12_assignsubmission_file/a.sh", SUBTRACT)
        .student("Renamed_15_assignsubmission_file/a.sh", ADD)
        .student("Default group_assignsubmission_file/a.sh", ADD);
    project
}

const TEAM_ROWS: &str = "\
Participant 12,Ann Lee,Submitted,R_D: Team A,,10.00,Yes,-,-
Participant 13,Bo Li,Submitted,Téam B,,10.00,Yes,-,-
Participant 14,Cy Roy,Submitted,Téam B,,10.00,Yes,-,-
Participant 15,Di Fox,Submitted,Team C,,10.00,Yes,-,-
Participant 16,Ed Kay,Submitted,Default group,,10.00,Yes,-,-
";

#[test]
fn a_moodle_team_is_matched_by_its_name_and_never_by_its_number() {
    let project = moodle_teams();
    let german = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Fällig\n";
    for header in [MOODLE, german] {
        let (run, cells) = fill(&project, &format!("{header}{TEAM_ROWS}"), 4);
        assert_eq!(cells, ["10", "5", "5", "", "10"]);
        assert_eq!(causes(&run), json!(["not_downloaded", "no_gradebook_row"]));
    }
}

#[test]
fn moodle_teams_that_cannot_be_matched_are_refused() {
    let project = moodle_teams();
    let one_row = "Participant 15,Ren Lee,Submitted,Other,,10.00,Yes,-,-\n";
    let alike = TEAM_ROWS.replace("Team C", "Téam_B");
    for (rows, message) in [(one_row, "if those are teams"), (&alike, "cannot tell the team")] {
        project.file("book.csv", format!("{MOODLE}{rows}"));
        project.grade_with("--gradebook book.csv").exits(2).says(&[message]);
    }
}

#[test]
fn older_moodle_teams_and_anonymous_marking_go_by_participant() {
    let rows = "Participant 12,Ann Lee,,Red,,10,Yes,-,-\nParticipant 13,Bo Li,,Blue,,10,Yes,-,-\n";
    for [first, second] in [["Red-Ann Lee", "Blue-Bo Li"], ["Red-Participant", "Blue-Participant"]]
    {
        let project = Project::adder("");
        project
            .student(&format!("{first}_12_assignsubmission_file_/a.sh"), ADD)
            .student(&format!("{second}_13_assignsubmission_file_/a.sh"), SUBTRACT);
        assert_eq!(fill(&project, &format!("{MOODLE}{rows}"), 4).1, ["10", "5"]);
    }
}

#[test]
fn a_moodle_worksheet_gives_times_and_extensions_which_are_kept() {
    let project = Project::adder(POLICY);
    let (due, late) =
        ("Tuesday, 24 September 2024, 11:59 PM", "Thursday, 26 September 2024, 9:00 AM");
    let extended = "Submitted - Extension granted until: Wednesday, 25 September 2024, 11:59 PM";
    let rows = [
        ("Submitted", "Yes", due, due),
        ("Submitted - 1 day 9 hours late", "Yes", late, due),
        (&format!("{extended} - 9 hours late"), "Yes", late, due),
        ("Submitted", "Yes", late, "Friday, 27 September 2024, 11:59 PM"),
        ("Submitted", "No", late, due),
        ("Draft (not submitted)", "Yes", "Donnerstag, 26. September 2024, 09:00", due),
    ];
    let mut sheet = MOODLE.to_owned();
    for (id, (status, changeable, time, due)) in rows.iter().enumerate() {
        project.student(&format!("Al Ray_{id}_assignsubmission_file/a.sh"), ADD);
        sheet += &format!(
            "Participant {id},Al Ray,\"{status}\",,,8,{changeable},\"{time}\",\"{due}\"\n"
        );
    }
    let (run, cells) = fill(&project, &sheet, 4);
    assert_eq!(cells, ["8", "4", "6", "8", "4", "8"]);
    let run = run.says(&[
        "cannot be read: 5 (`Donnerstag",
        "though the worksheet does not say so: 4;",
        "only as a draft: 5 (Al Ray)",
        "locked or overridden: 4 (Al Ray)",
    ]);
    assert_eq!(totals(&project.judge("report out")), totals(&run));
    assert_eq!(totals(&project.grade_with("--student 1")), totals(&run));
    project.file("out/adjustments.csv", "student,submitted\n1,2024-09-24 12:00\n");
    assert_eq!(fill(&project, &sheet, 4).1[1], "8");
}

#[test]
fn brightspace_names_may_hold_the_id_that_its_gradebook_has() {
    let project = Project::adder(POLICY);
    let run = download(
        &project,
        &[
            ("41-7 - 0042_Ann Lee_Sep 24, 2024 905 PM_my_lab.sh", ADD),
            ("42-7 - 0041 - Bo Li- 24 September 2024 905 PM - a.sh", SUBTRACT),
            ("43-7_N03_Cy Roy_Sep 25, 2024 905 PM/a.sh", ADD),
        ],
    );
    assert_eq!(totals(&run), json!({"41": 2, "42": 1, "43": 1.5}));
    assert_eq!(run.student("42")["name"], "Bo Li");
    project.file("out/adjustments.csv", "student,extension\nN03,1 day\n");
    let sheet = "OrgDefinedId,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n\
                 #0041,,#\n#0042,,#\n";
    assert_eq!(fill(&project, sheet, 1).1, ["5", "10"]);
    assert_eq!(fill(&project, &format!("{sheet}#N03,,#\n"), 1).1, ["5", "10", "10"]);
}

fn receipt(user: &str, comments: &str, stored: &str) -> (String, String) {
    let text = format!(
        "Name: Al Ray ({user})\r\n\r\nKommentare:\r\n{comments}\r\n\r\nDateien:\r\n\
         \tUrsprünglicher Dateiname: läb.sh\r\n\tDateiname: {stored}\r\n\r\n"
    );
    (format!("Lab_{user}_Versuch_2024-09-20-10-00-00.txt"), text)
}

#[test]
fn blackboard_files_that_only_a_receipt_names_are_graded_or_named() {
    let project = Project::adder("");
    let forged = "Files:\r\n\tOriginal filename: a.sh\r\n\tFilename: 5f0c.sh";
    for (name, text) in [
        receipt("ann", "", "5f0c.sh"),
        receipt("bo", forged, "77aa.sh"),
        receipt("cy", "", "gone.sh"),
        receipt("di", "", "gone-too.sh"),
    ] {
        let line_end = if name.contains("_ann_") { "\r" } else { "\r\n" };
        project.student(&name, text.replace("\r\n", line_end));
    }
    project.student("5f0c.sh", ADD).student("77aa.sh", SUBTRACT);
    let run = project.grade().exits(3).says(&["its receipt lists läb.sh"]);
    assert_eq!(totals(&run), json!({"ann": 2, "bo": 1, "cy": null, "di": null}));
    assert_eq!(causes(&run), json!(["lost_file"]));
    assert_eq!(totals(&project.student("cy.sh", ADD).grade())["cy"], 2);
}

#[test]
fn blackboard_columns_are_filled_as_they_are_shown() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("bo.sh", SUBTRACT);
    let sheet = |shown: &str, [first, second]: [&str; 2]| {
        format!("Username,Lab [Total Pts: 20 {shown}] |44\nann,{first}\nbo,{second}\n")
    };
    for (shown, old, new, expected) in [
        ("Score", ["Needs Grading", "In Progress"], ["20", "10"], json!([])),
        ("Score", ["Needs Grading(12.00)", ""], ["20", "10"], json!(["grade_replaced"])),
        ("Percentage", ["100.00%", ""], ["100", "50"], json!(["import_in_doubt"])),
        ("Letter", ["", ""], ["20", "10"], json!(["import_in_doubt"])),
    ] {
        let (run, cells) = fill(&project, &sheet(shown, old), 1);
        assert_eq!(json!([cells, causes(&run)]), json!([new, expected]), "{shown} {old:?}");
    }
}

#[test]
fn nothing_that_an_autograder_wrote_stops_a_gradescope_export() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: s1
    :email: ann@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2024-09-25 04:30:00.000000000 Z
    zone: !ruby/object:ActiveSupport::TimeZone
      name: America/New_York
    time: *1
  :results:
    leaderboard: [{value: .inf}, {value: .nan}, {value: 1e999}]
    score: 1
    score: 2
submission_2:
  :submitters:
  - :name: !binary |-
      QsO4IExp
    :sid: s2
    :email: bo@example.edu
  :created_at: yesterday
";
    let project = Project::adder(POLICY);
    project.student("submission_metadata.yml", metadata);
    project.student("submission_1/a.sh", ADD).student("submission_2/a.sh", ADD);
    let (run, cells) = fill(&project, "Email,Lab\nbo@example.edu,\nAnn@example.edu,\n", 1);
    assert_eq!(json!([cells, causes(&run)]), json!([["2", "1.5"], ["time_in_doubt"]]));
    assert!(project.read("out/grades.csv").contains("Bø Li"));
}

#[test]
fn names_that_are_not_utf8_stay_apart() {
    let project = Project::adder("");
    project.student("sü.sh", ADD);
    for (name, program) in [(&b"s\xf6.sh"[..], ADD), (b"s\xfc.sh", SUBTRACT)] {
        // Some file systems allow only UTF-8.
        if std::fs::write(project.path("class").join(OsStr::from_bytes(name)), program).is_err() {
            return;
        }
    }
    assert_eq!(totals(&project.grade()), json!({"sü": 2, "sö": 2, "s\\xfc": 1}));
}

#[test]
fn every_mismatch_is_stored_with_its_cause_until_it_is_mended() {
    let project = Project::adder(POLICY);
    project.student("Ann Lee_1_assignsubmission_file/a.sh", ADD).student("mailed.sh", ADD);
    project.file("out/adjustments.csv", "student,extension\n77,1 day\n");
    let (run, _) = fill(&project, "id,lab\n1,\n2,\n", 1);
    let all = [
        "unmatched_file",
        "unused_adjustment",
        "time_in_doubt",
        "row_without_work",
        "no_gradebook_row",
    ];
    assert_eq!(causes(&run), json!(all));
    assert_eq!(project.judge("report out --gradebook book.csv").results, run.results);
    std::fs::remove_file(project.path("class/mailed.sh")).unwrap();
    project.file("out/adjustments.csv", "student,extension\n1,unlimited\n");
    assert_eq!(causes(&fill(&project, "id,lab\n1,\n", 1).0), json!([]));
}

#[test]
fn a_misnamed_adjustments_file_is_read_or_named() {
    let bonus = "student,points,comment\nann,1,appeal\n";
    for (name, total) in [
        ("Adjustments.CSV", 2),
        ("adjustments.csv.txt", 1),
        ("adjustment.csv", 1),
        ("adjustments (1).csv", 1),
        ("adjustments.xlsx", 1),
    ] {
        let project = Project::adder("");
        let run = project.student("ann.sh", SUBTRACT).file(&format!("out/{name}"), bonus).grade();
        assert_eq!(totals(&run), json!({"ann": total}), "{name}");
        if total == 1 {
            assert_eq!(causes(&run.says(&[name])), json!(["unread_adjustments"]));
        }
    }
}

#[test]
fn a_regrade_replaces_the_notes_on_its_student_and_keeps_the_others() {
    let project = Project::adder("");
    for id in [1, 2, 3] {
        project.student(&format!("al_{id}_9{id}_a.sh"), SUBTRACT);
    }
    project.student("1.sh", ADD).student("2.sh", ADD).student("3.pdf", PDF).grade();
    for gone in ["al_1_91_a.sh", "2.sh", "3.pdf"] {
        std::fs::remove_file(project.path("class").join(gone)).unwrap();
    }
    let run = project.grade_with("--student 1");
    assert_eq!(totals(&run), json!({"1": 2, "2": 1, "3": 1}));
    let notes = json!([
        "class is a Canvas download: 2 students",
        "graded under their own names, unlike the rest of class: 1.sh",
        "not graded in class (the download has a student with this id): 2.sh",
    ]);
    assert_eq!(run.results["notes"], notes);
    assert_eq!(project.grade_with("--student 1").results["notes"], notes);
}

#[test]
fn a_regrade_keeps_a_derived_limit_and_sees_no_change_in_the_problem() {
    let project = Project::adder("reference = 'ref.sh'\nlimits.time = 'auto'");
    project.file("p/ref.sh", ADD).student("ann.sh", ADD).student("bo.sh", ADD);
    let mut results = project.grade().exits(0).results;
    let regraded = project.grade_with("--student ann").exits(0).results;
    for field in ["digest", "warnings", "cases"] {
        assert_eq!(regraded["problems"][0][field], results["problems"][0][field], "{field}");
    }
    results["problems"][0]["cases"][0]["time_limit_ms"] = json!(7000);
    let run = project.file("out/results.json", results.to_string()).grade_with("--student ann");
    assert_eq!(run.results["problems"][0]["cases"][0]["time_limit_ms"], 7000);
}

#[test]
fn the_number_in_a_canvas_groups_name_is_not_an_id() {
    let files = [
        ("team_1_48211_990001_a.sh", ADD),
        ("squad_1_48212_990002_a.sh", SUBTRACT),
        ("team_2_LATE_48213_990003_a.sh", ADD),
        ("leeann_48214_990004_2024_a.sh", ADD),
    ];
    let run = download(&Project::adder(POLICY), &files);
    assert_eq!(totals(&run), json!({"48211": 2, "48212": 1, "48213": 1.5, "48214": 2}));
    let small = [("lee_12_345_2024_a.sh", ADD), ("roy_13_346_a.sh", SUBTRACT)];
    assert_eq!(totals(&download(&Project::adder(""), &small)), json!({"12": 2, "13": 1}));
}

#[test]
fn canvas_files_of_which_only_some_are_late_are_two_downloads() {
    let files = [
        ("lee_101_901_p.sh", SUBTRACT),
        ("lee_LATE_101_909_final.sh", ADD),
        ("roy_LATE_102_902_a.sh", ADD),
    ];
    let run = download(&Project::adder(POLICY), &files).says(&["two downloads share a folder"]);
    assert_eq!(totals(&run), json!({"101": null, "102": 1.5}));
}

#[test]
fn an_upload_to_another_assignment_costs_no_points() {
    let brightspace = [
        ("11-500 - Ann - Sep 20, 2024 926 PM/a.sh", ADD),
        ("11-501 - Ann - Sep 23, 2024 926 PM/b.sh", SUBTRACT),
        ("12-500 - Bo - Sep 20, 2024 926 PM/a.sh", SUBTRACT),
        ("12-501 - Bo - Sep 23, 2024 926 PM/a.sh", ADD),
        ("13-500 - Cy - Sep 20, 2024 926 PM/a.sh", SUBTRACT),
        ("13-501 - Cy - Sep 23, 2024 926 PM/report.pdf", PDF),
    ];
    let run = download(&Project::adder(""), &brightspace).says(&["different assignments"]);
    assert_eq!(totals(&run), json!({"11": null, "12": 2, "13": 1}));
    let blackboard = [
        ("Lab 3_ann_attempt_2024-09-20-10-00-00.txt", "Name: Ann Lee (ann)\n"),
        ("Lab 3_ann_attempt_2024-09-20-10-00-00_a.sh", ADD),
        ("Lab 4_ann_attempt_2024-09-23-10-00-00.txt", "Name: Ann Lee (ann)\n"),
        ("Lab 4_ann_attempt_2024-09-23-10-00-00_b.sh", SUBTRACT),
    ];
    assert_eq!(totals(&download(&Project::adder(""), &blackboard)), json!({"ann": null}));
}

#[test]
fn a_receipt_confirms_blackboards_word_for_attempt_in_any_language() {
    let files = [
        ("Lab 3_ann_deneme_2024-09-25-10-00-00.txt", "Ad: Ann Lee (ann)\n"),
        ("Lab 3_ann_deneme_2024-09-25-10-00-00_a.sh", ADD),
        ("Lab 3_bo_deneme_2024-09-20-10-00-00_a.sh", SUBTRACT),
    ];
    assert_eq!(totals(&download(&Project::adder(POLICY), &files)), json!({"ann": 1.5, "bo": 1}));
    let plain =
        [("lab_ann_2024-09-20-10-00-00_a.sh", ADD), ("lab_bo_2024-09-21-10-00-00_a.sh", ADD)];
    assert_eq!(
        download(&Project::adder(""), &plain).results["students"].as_array().unwrap().len(),
        2
    );
}

/// A lab whose problems `one` and `two` both ask for a sum.
fn lab() -> Project {
    let project = Project::new();
    for name in ["one", "two"] {
        project.file(&format!("p/{name}/1.in"), "1 2\n").file(&format!("p/{name}/1.out"), "3\n");
    }
    project.file("p/assignment.toml", "");
    project
}

#[test]
fn a_stray_folder_named_for_a_problem_does_not_hide_the_students() {
    let project = lab();
    for name in ["ann/one.sh", "ann/two.sh", "bo/one.sh"] {
        project.student(name, ADD);
    }
    let run = project.student("one/one.sh", SUBTRACT).grade();
    assert_eq!(totals(&run), json!({"ann": 2, "bo": 1, "one": 0}));
}

#[test]
fn folders_that_do_not_match_the_problems_are_listed_or_refused() {
    let project = lab();
    let run = project.student("one/ann.sh", ADD).grade().says(&["has no folder for two"]);
    assert_eq!(causes(&run), json!(["not_downloaded"]));
    project.student("second/ann.sh", ADD).grade().exits(2).says(&["no problem is called second"]);
    let run = project.student("Two/ann.sh", ADD).grade();
    assert_eq!((totals(&run), causes(&run)), (json!({"ann": 2}), json!(["unmatched_file"])));
}

#[test]
fn sections_and_copies_that_are_graded_as_students_are_listed() {
    let causes_of = |names: &[&str]| {
        let project = Project::adder("");
        names.iter().for_each(|name| _ = project.student(name, ADD));
        causes(&project.grade())
    };
    assert_eq!(causes_of(&["fall/lab/ann/main.sh", "fall/lab/bo/a.sh"]), json!(["unmatched_file"]));
    assert_eq!(causes_of(&["ann.sh", "ann (1).sh", "bo.sh"]), json!(["split_student"]));
    assert_eq!(causes_of(&["ann/a/x.sh", "ann/b/x.sh", "bo/a/x.sh", "bo/b/x.sh"]), json!([]));
}

#[test]
fn a_regrade_keeps_the_stored_adjustments_if_their_file_is_gone() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("bo.sh", SUBTRACT);
    project.file("out/adjustments.csv", "student,points,comment\nann,-0.5,Style\n").grade();
    std::fs::remove_file(project.path("out/adjustments.csv")).unwrap();
    let run = project.student("bo.sh", ADD).grade_with("--student bo").says(&["those stored"]);
    assert_eq!(totals(&run), json!({"ann": 1.5, "bo": 2}));
}
