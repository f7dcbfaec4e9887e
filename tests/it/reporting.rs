//! The terminal, the report files and the exit codes.

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT};

fn class() -> Project {
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("ben.sh", SUBTRACT);
    project
}

#[test]
fn results_have_the_fixed_fields() {
    let run = class().grade().exits(1);
    let (results, row, case) = (&run.results, run.row("ben.sh"), run.case("ben.sh", "small"));
    assert_eq!(json!([results["format"], results["problems"][0]["id"]]), json!([1, "p"]));
    assert!(
        results["isolation"].is_string()
            && results["problems"][0]["clusters"].is_array()
            && results["problems"][0]["similar"].is_array()
    );
    let fields = ["student", "role", "verdict", "raw_score", "adjustments", "score", "max_score"]
        .map(|field| &row[field]);
    assert_eq!(json!(fields), json!(["ben", "submission", "wrong_answer", 1, [], 1, 2]));
    let fields =
        ["group", "hidden", "verdict", "score", "max_score", "cached"].map(|field| &case[field]);
    assert_eq!(json!(fields), json!([null, false, "wrong_answer", 0, 1, false]));
    assert!(
        ["cpu_ms", "wall_ms", "memory_kib"].iter().all(|field| case[field].as_f64().unwrap() > 0.0)
    );
    assert_eq!(run.text(&row["sources"][0]["text"]), SUBTRACT);
    assert_eq!(case["output_digest"], blake3::hash(b"-1\n").to_hex()[..32]);
}

#[test]
fn fail_under_counts_only_the_share_of_points() {
    let project = class();
    for (percent, code) in [("0", 0), ("50", 0), ("50.1", 1), ("101", 2)] {
        project.grade_with(&format!("--fail-under {percent}")).exits(code);
    }
}

#[test]
fn report_renders_the_same_files_again_without_the_problem() {
    let project = class();
    project.grade();
    let names = ["results.json", "junit.xml", "grades.csv"].map(|name| format!("out/{name}"));
    let before = names.each_ref().map(|name| project.read(name));
    for gone in ["p", "class"] {
        std::fs::remove_dir_all(project.path(gone)).unwrap();
    }
    project
        .file("out/junit.xml", "")
        .file("out/grades.csv", "")
        .judge("report out")
        .exits(0)
        .says(&["expected \"3\", got \"-1\""]);
    assert_eq!(names.map(|name| project.read(&name)), before);
    assert!(!project.path("out/history").exists());
}

#[test]
fn report_refuses_what_it_cannot_read() {
    let project = Project::new();
    project.judge("report nowhere").exits(2).says(&["nowhere/results.json", "judge run"]);
    project
        .file("r/results.json", "{\"format\": 1, \"stud")
        .judge("report r")
        .exits(2)
        .says(&["damaged"]);
    project
        .file("r/results.json", "{\"format\": 2}")
        .judge("report r")
        .exits(2)
        .says(&["format 2", "upgrade"]);
}

#[test]
fn partial_runs_have_folders_of_their_own() {
    let project = class();
    project.judge("run p --submissions class").exits(1);
    let class_results = project.read("reports/p/results.json");
    project.judge("run p --solution class/ann.sh").exits(0).says(&["reports/p-solution/"]);
    project
        .judge("run p --submissions class --case 'z*'")
        .exits(0)
        .says(&["reports/p-cases/", "1 case"]);
    project.judge("check p").exits(0).says(&["reports/p-check/"]);
    assert_eq!(project.read("reports/p/results.json"), class_results);
}

#[test]
fn a_submissions_text_stays_text() {
    let project = Project::adder("");
    let name = "=SUM(1,2) \"x\" <b>&\u{1b}[2J";
    project.shell(
        &format!("{name}.sh"),
        r"printf '\033]0;title\007]]><evil/>\000\n'; printf '\033[31m' >&2",
    );
    let run = project.grade().exits(1).says(&["␛]0;title␇"]);
    assert!(!run.stdout.contains(|c: char| c.is_control() && c != '\n'));

    let xml = project.read("out/junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert!(xml.descendants().all(|node| !node.has_tag_name("evil")));
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(
        failure.text().unwrap().contains("]]><evil/>")
            && failure.attribute("message").unwrap().starts_with("wrong_answer")
    );

    let csv = project.read("out/grades.csv");
    let row = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!((&row[0], &row[2]), ("'=SUM(1,2) \"x\" <b>&␛[2J", "0"));
}

#[test]
fn an_ungraded_student_has_an_empty_cell_not_a_zero() {
    let project = class();
    project.student("cat/one.sh", ADD).student("cat/two.sh", ADD).grade().exits(3);
    let rows: Vec<_> = project
        .read("out/grades.csv")
        .lines()
        .map(|line| line.split(',').take(6).collect::<Vec<_>>().join(","))
        .collect();
    assert_eq!(
        rows,
        [
            "student,name,total,max_total,p,p verdict",
            "ann,ann,2,2,2,accepted",
            "ben,ben,1,2,1,wrong_answer",
            "cat,cat,,2,,judge_error"
        ]
    );
}

#[test]
fn colour_is_for_terminals_and_no_color_is_respected() {
    let project = class();
    let coloured = |variables: &[&str]| {
        let mut command = project.command("run p --submissions class");
        project
            .run(command.envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\u{1b}')
    };
    assert_eq!(
        [coloured(&[]), coloured(&["CLICOLOR_FORCE"]), coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn a_class_of_300_fits_a_line_each_and_a_few_screens() {
    let project = Project::with("");
    project.case("only", "", "right");
    for n in 0..300 {
        project.shell(&format!("s{n}.sh"), &format!("echo {n}"));
    }
    let run = project.grade().exits(1).says(&["s299.sh", "290 more failing submissions"]);
    assert!(run.stdout.lines().count() < 420);
}

#[test]
fn hidden_cases_are_shown_to_staff_but_not_in_a_solutions_log() {
    let project = Project::with("[[case]]\ninput = 'MARKER'\nexpected = 'x'\nhidden = true");
    project.shell("a.sh", "cat").grade().says(&["MARKER"]);
    assert!(!project.read("out/junit.xml").contains("MARKER"));
    assert!(!project.judge("run p --solution class/a.sh").exits(1).stdout.contains("MARKER"));
}

#[test]
fn unlike_crashes_are_not_shown_as_one() {
    let project = Project::adder("");
    project.shell("a.sh", "echo first >&2; exit 1").shell("b.sh", "echo second >&2; exit 1");
    project.grade().says(&["── a.sh: runtime_error", "── b.sh: runtime_error", "second"]);
}
