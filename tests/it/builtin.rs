//! The problems that ship with the judge, and `judge solve`.

use std::fs::{self, File};

use crate::support::{Project, shipped};

const BUILTIN: [&str; 3] = ["forms", "stretch", "golconda"];

#[test]
fn solvers_reproduce_the_published_samples_byte_for_byte() {
    let (project, mut samples) = (Project::new(), 0);
    for name in BUILTIN {
        let files = fs::read_dir(shipped(&format!("problems/{name}/cases")))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for answer in
            files.filter(|path| path.extension().is_some_and(|extension| extension == "out"))
        {
            let input = File::open(answer.with_extension("in")).unwrap();
            let run = project.run(project.command(&format!("solve {name}")).stdin(input)).exits(0);
            assert_eq!(run.stdout, fs::read_to_string(&answer).unwrap(), "{}", answer.display());
            samples += 1;
        }
    }
    assert_eq!(samples, 5);
}

#[test]
fn a_solver_names_the_bad_line() {
    let project = Project::new();
    let input = File::open(project.file("bad", "2 2\n..\n.x\n0\nA\n").path("bad")).unwrap();
    project.run(project.command("solve forms").stdin(input)).exits(2).says(&["line 3"]);
    project.judge("solve froms").exits(2).says(&["forms"]);
}

#[test]
fn the_main_job_grades_the_examples_beside_the_reference() {
    let project = Project::new();
    let run = project.judge(&format!("run '{}'", shipped("problems/forms"))).exits(0);
    run.says(&[
        "builtin:forms",
        "reference",
        "placement 2 puts A on a taken seat",
        "diff (- expected, + actual)",
        "as declared",
    ]);
    for report in ["results.json", "junit.xml", "grades.csv"] {
        assert!(
            project.read(&format!("reports/forms/{report}")).contains("right_offsets"),
            "{report}"
        );
    }
}

#[test]
fn numbering_earns_extra_credit() {
    let solution = shipped("submissions/forms/right_offsets.c");
    let run = Project::new()
        .judge(&format!("run '{}' --solution '{solution}' --out out", shipped("problems/forms")))
        .exits(0);
    let row = run.row("right_offsets.c");
    assert_eq!(row["score"].as_f64().unwrap() - row["max_score"].as_f64().unwrap(), 2.0);
    assert_eq!(run.row("builtin:forms")["role"], "reference");
    assert_eq!(run.results["students"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs python3 with pytest, and AddressSanitizer"]
fn every_shipped_problem_is_sound_and_every_example_gets_its_verdict() {
    let run = Project::new().judge(&format!("check '{}' --out out", shipped("problems"))).exits(0);
    for problem in run.results["problems"].as_array().unwrap() {
        let id = problem["id"].as_str().unwrap();
        assert_eq!(problem["warnings"], serde_json::json!([]), "{id}");
        assert!(!BUILTIN.contains(&id) || problem["cases"].as_array().unwrap().len() > 15, "{id}");
        for row in problem["submissions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["role"] == "submission")
        {
            assert_eq!(row["verdict"], row["declared"], "{id}/{}", row["name"]);
        }
    }
}
