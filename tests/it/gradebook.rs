//! Filling an instructor's gradebook, and the adjustments that change what goes into it.

use serde_json::json;

use crate::intake::{assignment, totals};
use crate::support::{ADD, Project, Run, SUBTRACT};

/// `{1}` and `{2}` stand for the cells of the students with those ids.
const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (301),Lab 30 (330),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,15.00,5.00,(read only)
\"Núñez, Zoë\",1,0071,zn,A,{1},4.50,90.00
\"Li, Bo\",2,0072,bl,A,{2},,
\"Roy, Cy\",3,0073,cr,A,EX,,
\"Fox, Di\",4,0074,df,A,9.00,,
\"Kay, Ed\",5,0075,ek,A,,,
";

/// Totals of 2 and 1 out of 2, then an excused student, an ungraded one, and one with no row.
fn canvas_class() -> Project {
    let project = Project::adder("");
    project
        .student("núñezzoë_1_11_a.sh", ADD)
        .student("libo_2_12_a.sh", SUBTRACT)
        .student("roycy_3_13_a.sh", ADD)
        .student("foxdi_4_14_a.rar", "Rar!")
        .student("oddal_6_15_a.sh", ADD);
    project
}

fn class(settings: &str, [first, second]: [&str; 2]) -> Project {
    let project = Project::adder(settings);
    project.student(first, ADD).student(second, SUBTRACT).grade().exits(1);
    project
}

fn with(template: &str, [first, second]: [&str; 2]) -> String {
    template.replace("{1}", first).replace("{2}", second)
}

/// Asserts that filling changes those two cells, and not a byte else.
#[track_caller]
fn fills(project: &Project, template: &str, args: &str, cells: [&str; 2]) -> Run {
    project.file("book.csv", with(template, ["", ""]));
    let run = project.judge(&format!("report out --gradebook book.csv {args}"));
    assert_eq!(run.stderr, "");
    assert_eq!(project.read("out/gradebook.csv"), with(template, cells));
    run
}

#[test]
fn a_canvas_export_gets_one_column_filled() {
    let project = canvas_class();
    project.file("book.csv", with(CANVAS, ["", "3.00"]));
    project.grade_with("--gradebook book.csv --column 'lab 3'").exits(3).says(&[
        "2 grades in `Lab 3 (301)`, out of 15; book.csv is a Canvas gradebook, matched by `ID`",
        "no submission, so the cell is as it was: 5 (Kay, Ed)",
        "ungraded, so the cell is as it was: 4 (Fox, Di)",
        "excused, and left so: 3 (Roy, Cy)",
        "an earlier grade was replaced: 2 (Li, Bo) from 3.00 to 7.5",
        "no row in the gradebook: 6 (oddal)",
    ]);
    assert_eq!(project.read("out/gradebook.csv"), with(CANVAS, ["15", "7.5"]));
    project.judge("report out").says(&["gradebook.csv is from an earlier run"]);
}

#[test]
fn it_is_written_back_as_the_spreadsheet_saved_it() {
    let project = canvas_class();
    project.grade();
    let german = CANVAS.replace(',', ";").replace("; ", ", ").replace('.', ",");
    let titled = format!("Course grades,,\n\n{CANVAS},,,,,,,\n");
    for (template, half) in [
        (format!("\u{feff}{}", CANVAS.replace('\n', "\r\n")), "7.5"),
        (format!("sep=;\n{german}"), "7,5"),
        (CANVAS.replace(',', "\t").replace('\n', "\r"), "7.5"),
        (CANVAS.replace("{2},,", "\"{2}\"").replace(".00", ""), "7.5"),
        (titled, "7.5"),
        (CANVAS.replace("15.00", "1.5E+01").replace("ú", "u\u{301}").replace("Zoë", ""), "7.5"),
    ] {
        let run = fills(&project, &template, "--column 'Lab 3 (301)'", ["15", half]);
        assert!(!run.stdout.contains("names differ"), "{}", run.stdout);
    }
    let latin: fn(&str) -> Vec<u8> = |text| text.chars().map(|c| c as u8).collect();
    let wide =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for save in [latin, wide] {
        project.file("book.csv", save(&with(&german, ["", ""])));
        project.judge("report out --gradebook book.csv --column 'Lab 3'").exits(3);
        let filled = std::fs::read(project.path("out/gradebook.csv")).unwrap();
        assert_eq!(filled, save(&with(&german, ["15", "7,5"])));
    }
}

#[test]
fn a_moodle_worksheet_is_capped_and_may_be_translated() {
    let names = ["Zoë Ay_1_assignsubmission_file/a.sh", "Bo Li_2_assignsubmission_file/a.sh"];
    let project = class("", names);
    project.file("out/adjustments.csv", "student,points,comment\n1,1,found a bug\n");
    let english =
        "\u{feff}Identifier,\"Full name\",\"Email address\",Status,Grade,\"Maximum Grade\",\
        \"Grade can be changed\",\"Last modified (grade)\",\"Feedback comments\"
\"Participant 1\",\"Zoë Ay\",z@example.edu,Submitted,{1},25.00,Yes,-,\"two
lines, \"\"quoted\"\"\"
\"Participant 2\",\"Bo Li\",b@example.edu,Submitted,{2},25.00,Yes,-,
";
    fills(&project, english, "", ["25", "12.5"])
        .says(&["a Moodle worksheet", "since the import refuses more: 1 (Zoë Ay) from 37.5"]);
    let german = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,\
        Bewertung kann geändert werden,Zuletzt geändert (Bewertung),Feedback als Kommentar
Teilnehmer/in1,Zoë Ay,z@example.edu,Abgegeben,{1},\"25,00\",Ja,-,
Teilnehmer/in2,Al Other,b@example.edu,Abgegeben,{2},\"25,00\",Ja,-,
";
    fills(&project, german, "", ["25", "\"12,5\""])
        .says(&["names differ, so check them: 2 (Bo Li"]);
}

#[test]
fn brightspace_and_blackboard_name_their_points_in_the_header() {
    let project = class("", ["ann.sh", "bo.sh"]);
    let brightspace = "OrgDefinedId,Username,Lab 3 Points Grade <Numeric MaxPoints:5 Weight:10>,\
                       End-of-Line Indicator\n#0071,#ann,{1},#\n#0072,#bo,{2},#\n";
    fills(&project, brightspace, "--column 'Lab 3'", ["5", "2.5"]).says(&["a Brightspace"]);
    let blackboard = "\"Last Name\"\t\"Username\"\t\"Lab 3 [Total Pts: 1,000.00 Score] |664617\"\n\
                      \"Lee\"\t\"ann\"\t\"{1}\"\n\"Li\"\t\"bo\"\t\"{2}\"\n";
    fills(&project, blackboard, "", ["1000", "500"]).says(&["a Blackboard"]);
}

#[test]
fn any_roster_with_ids_will_do() {
    let project = class("", ["0071.sh", "Bo.sh"]);
    fills(&project, "Name,Student ID,Lab\nAnn,71,{1}\nBo,bo,{2}", "", ["2", "1"])
        .says(&["not scaled"]);
    let args = "--id-column Kennung --column B --out-of 5";
    fills(&project, "Kennung;A;B\n0071;1;{1}\nBo;2;{2}\n", args, ["5", "2,5"]);
    project.file("book.csv", "id,name\n0071,Ann\nBo\n9,Cy\n");
    project.judge("report out --gradebook book.csv --column 'Lab, 3'").exits(0);
    let filled = "id,name,\"Lab, 3\"\n0071,Ann,2\nBo,,1\n9,Cy,\n";
    assert_eq!(project.read("out/gradebook.csv"), filled);
}

#[test]
fn a_bad_gradebook_is_refused_before_anything_is_graded() {
    let project = canvas_class();
    let canvas = with(CANVAS, ["", ""]);
    let lab = "--column 'Lab 3'";
    for (book, args, message) in [
        (canvas.as_str(), "", "give --column one of `Lab 3 (301)`, `Lab 30 (330)`"),
        (&canvas, "--column Lab", "no grade column `Lab`; give --column one of `Lab 3 (301)`"),
        (&canvas, "--column 'Current Score'", "no grade column"),
        (&canvas.replace("Lab 30", "Lab 3"), lab, "one of `Lab 3 (301)`, `Lab 3 (330)`"),
        (&canvas.replace("15.00", "0"), lab, "line 3: the points of `Lab 3 (301)`"),
        (&canvas.replace("15.00", "\"1,500\""), lab, "could hold thousands or decimals"),
        (&canvas.replace(",5,0075", ",2,0075"), lab, "line 8: 2 is on line 5 too"),
        (&canvas.replace("0075", "1"), lab, "give --id-column one of `ID`, `SIS User ID`"),
        (&canvas.replace("Kay, Ed\"", "Kay"), lab, "line 8: a quote is never closed"),
        (&canvas.replace("Points Possible", ""), lab, "none to scale to"),
        ("id,lab\n1,\n1.2E+11,\n", "", "line 3: a spreadsheet has rounded the id"),
        ("id,name,lab\n1,Li, Bo,3\n", "", "line 2: it has more cells than the header"),
        ("id,quiz\n1,7\n", "", "`quiz` is not empty"),
        ("id,name\n9,libo\n", "", "none of the students' ids (1, 2, 3, 4, 6) is in `id`"),
        ("who,lab\n1,\n", "", "no column of ids; give --id-column one of `who`, `lab`"),
        ("PK\x03\x04\0\0", "", "save it from the spreadsheet as CSV"),
        ("\n", "", "it is empty"),
    ] {
        project.file("book.csv", book);
        let run = project.grade_with(&format!("--gradebook book.csv {args}"));
        run.exits(2).says(&["book.csv", message]);
        assert!(!project.path("out").exists());
    }
    project.file("out/gradebook.csv", &canvas);
    project.grade_with("--gradebook out/gradebook.csv").exits(2).says(&["would be overwritten"]);
    project.grade_with("--gradebook book.csv --case small").exits(2).says(&["cannot be used with"]);
}

#[test]
fn a_total_of_several_problems_is_rounded_once() {
    let project = assignment("[problem.a]\nweight = 0.333\n[problem.b]\nweight = 0.667");
    project.student("ann/a.sh", ADD).student("ann/b.sh", ADD).student("bo/a.sh", ADD).grade();
    fills(&project, "id,lab\nann,{1}\nbo,{2}\n", "--out-of 100", ["100", "33.3"]);
}

const POLICY: &str = "[policy]\ntimezone = 'UTC'\ndue = '2026-03-14'\npenalty = '10% per day'\n";

#[test]
fn adjustments_survive_regrades_and_are_never_rewritten() {
    let project = Project::adder(POLICY);
    for (index, name) in ["ann", "bo", "cy", "di"].iter().enumerate() {
        project.student(&format!("{name}_LATE_{index}_9{index}_a.sh"), ADD);
    }
    let file = "Student;Extension;Submitted;Points;Comment\r\n\
                0;;;-0,5;no comments\r\n0;;;+10%;neat\r\n\
                1;2 days;;;doctor's note\r\n\
                2;16.03.2026;2026-03-18 23:30 -05:00;;\r\n\
                77;unlimited;;;\r\n";
    project.file("out/adjustments.csv", file);
    let run = project.grade().says(&[
        "ann_LATE_0_90_a.sh: raw 2, final 1.5",
        "-0.5  manual: no comments",
        "since no submission has this id: 77 (line 6)",
        "taken to be within the extension",
    ]);
    assert_eq!(totals(&run), json!({"0": 1.5, "1": 2, "2": 1.4, "3": 1.8}));
    let late =
        json!([{"kind": "late", "points": -0.6, "comment": "2 days 4 hours 31 minutes late"}]);
    assert_eq!(run.row("cy_LATE_2_92_a.sh")["adjustments"], late);
    assert!(!run.results.to_string().contains("doctor"));
    assert_eq!(project.judge("report out").results, run.results);
    assert_eq!(project.grade().steady(), run.steady());
    assert_eq!(project.read("out/adjustments.csv"), file);
    assert!(!project.path("out/history").exists());
}

#[test]
fn a_named_file_is_remembered() {
    let project = assignment(POLICY);
    project.student("ann/a.sh", ADD).student("ann/b.sh", ADD);
    let file = "student,problem,extension,submitted,points,comment\n\
                ann,b,1 day,,1,bonus\nann,,3 days,17 Mar 2026,,\nann,c,,,1,next week\n";
    project.file("mine.csv", file);
    let run = project.grade_with("--adjustments mine.csv").says(&["no such problem: c (line 4)"]);
    for run in [run, project.judge("report out"), project.grade()] {
        assert_eq!(totals(&run), json!({"ann": 2.8}));
    }
    std::fs::remove_file(project.path("mine.csv")).unwrap();
    project.grade().exits(2).says(&["mine.csv, which is gone"]);
}

#[test]
fn mistakes_in_the_adjustments_are_reported_together_before_grading() {
    let project = assignment(POLICY);
    project.student("ann/a.sh", ADD).file(
        "out/adjustments.csv",
        "student,problem,extension,points,comment\n\
         ann,,2,,\nann,a,4/5/2026,,\nann,b,2026-03-01,,\nbo,a,2026-03-20 00:00,,\n\
         ann,,,1,neat\nann,a,,-2,5\nann,a,,lots,why\n,a,,1,why\nann,,1 day,,\n",
    );
    let run = project.grade().exits(2).says(&[
        "adjustments.csv: line 2: `2` is not a date",
        "line 3: `4/5/2026` could have its day or its month first",
        "line 4: `2026-03-01` is before the due date",
        "line 5: `2026-03-20 00:00` could mean the start or the end",
        "line 6: with several problems",
        "line 7: points need a reason",
        "line 8: `lots` is not a number",
        "line 9: `student` is empty",
        "line 10: ann has `extension` on an earlier line too",
    ]);
    assert!(run.results.is_null());
    project.file("out/adjustments.csv", "student,point\nann,1\n");
    project.grade().exits(2).says(&["column 2, `point`, is unknown"]);
    project.grade_with("--adjustments absent.csv").exits(2).says(&["absent.csv: cannot read it"]);
}

#[test]
fn shards_and_single_regrades_keep_attempts_and_adjustments() {
    let project = Project::adder(&format!("{POLICY}attempt = 'best'"));
    for id in [1, 2] {
        project
            .student(&format!("{id}-9 - Al - Mar 1, 2026 926 PM/a.sh"), SUBTRACT)
            .student(&format!("{id}-9 - Al - Mar 24, 2026 926 PM/a.sh"), ADD);
    }
    for shard in [1, 2] {
        project
            .judge(&format!("run p --submissions class --shard {shard}/2 --out s{shard}"))
            .exits(1);
    }
    project.file("out/adjustments.csv", "student,extension\n2,unlimited\n");
    project.file("book.csv", "id,lab\n1,\n2,\n");
    let merged = project.judge("merge s1 s2 --out out --gradebook book.csv");
    assert_eq!(totals(&merged), json!({"1": 1, "2": 2}));
    assert_eq!(project.read("out/gradebook.csv"), "id,lab\n1,1\n2,2\n");
    // The other student's work need not be there any more.
    for day in [1, 24] {
        let attempt = format!("class/2-9 - Al - Mar {day}, 2026 926 PM");
        std::fs::remove_dir_all(project.path(&attempt)).unwrap();
    }
    for run in [project.grade_with("--student 1"), merged] {
        let others = run.results["problems"][0]["other_attempts"].as_array().unwrap();
        let others: Vec<_> = others.iter().map(|row| [&row["student"], &row["score"]]).collect();
        assert_eq!(json!([totals(&run), others]), json!([{"1": 1, "2": 2}, [["1", 0], ["2", 1]]]));
    }
}

#[test]
fn partial_results_fill_no_gradebook() {
    let project = Project::adder("");
    project.student("1.sh", SUBTRACT).file("book.csv", "id,lab\n1,\n");
    let fill = |command: &str| project.judge(&format!("{command} --gradebook book.csv"));
    project.grade_with("--case zero").exits(0);
    fill("report out").exits(2).says(&["some of the cases only"]);
    project.grade_with("--case zero --shard 1/1").exits(0);
    fill("merge out --out merged").exits(2).says(&["some of the cases only"]);
    project.grade_with("--shard 1/1").exits(1);
    fill("report out").exits(2).says(&["one shard of a class"]);
    assert!(!project.path("out/gradebook.csv").exists());
    project.grade_with("--case '*'").exits(1);
    fill("report out").exits(0);
}

#[test]
fn results_away_from_their_adjustments_file_keep_their_scores() {
    let project = Project::adder("");
    let bonus = |points: u32| format!("student,points,comment\nann,{points},appeal\n");
    project.student("ann.sh", SUBTRACT).file("mine.csv", bonus(2));
    project.grade_with("--adjustments mine.csv");
    assert_eq!(totals(&project.file("mine.csv", bonus(5)).grade()), json!({"ann": 6}));
    std::fs::rename(project.path("out"), project.path("old")).unwrap();
    let earlier = project.judge("report old/history/results-0001.json --out out");
    for run in [earlier, project.judge("report out")] {
        assert_eq!(totals(&run.says(&["stored in the results"])), json!({"ann": 3}));
    }
    let emptied = project.file("out/adjustments.csv", "").judge("report out");
    assert_eq!(totals(&emptied), json!({"ann": 1}));
}

#[test]
fn a_single_regrade_says_when_a_new_policy_reaches_everyone() {
    let project = Project::adder(POLICY);
    project.student("ann_1_11_a.sh", ADD).student("bo_LATE_2_12_a.sh", ADD).grade();
    project.file("p/problem.toml", POLICY.replace("10%", "50%"));
    let run = project.grade_with("--student 1").says(&["counts for the other students too"]);
    assert_eq!(totals(&run), json!({"1": 2, "2": 1}));
    assert_eq!(project.grade_with("--student 1").results["problems"][0]["warnings"], json!([]));
}

#[test]
fn a_score_by_hand_settles_ungraded_work_and_replaces_what_the_cases_earn() {
    let project = canvas_class();
    project.grade().exits(3);
    let sheet = |rows: &str| {
        project.file("out/adjustments.csv", format!("student,score,points,comment\n{rows}"))
    };
    let run = sheet("4,1.5,,Unpacked it myself\n4,,-0.5,Wrong format\n2,100%,,Appeal\n").grade();
    assert_eq!([&run.student("4")["total"], &run.student("2")["total"]], [1, 2]);
    let step = json!({ "kind": "manual", "points": 1, "comment": "scored by hand: Appeal" });
    assert_eq!(run.row("libo_2_12_a.sh")["adjustments"], json!([step]));
    assert!(!run.exits(1).stdout.contains("not graded"));

    sheet("1,1,,Stale\n2,40,,Slip\n").grade().says(&["below what the cases earn: 1, 2"]);
    sheet("4,-1,,Late\n2,1,,\n").grade().exits(2).says(&["without a sign", "need a reason"]);
    assert_eq!(sheet("4,,1,Effort\n").grade().exits(3).student("4")["total"], json!(null));
}
