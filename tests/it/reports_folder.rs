//! The reports folder: its lock, and results that were stored without typed causes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT};

#[test]
fn a_regrade_waits_for_the_lock_before_it_reads() {
    let project = Project::adder("");
    project.student("ann.sh", SUBTRACT).student("ben.sh", SUBTRACT).grade().exits(1);
    project.student("ann.sh", ADD).student("ben.sh", ADD);
    let lock = File::open(project.path("out")).unwrap();
    lock.lock().unwrap();
    let start = |student: &str| {
        let args = format!("run p --submissions class --out out --student {student}");
        let mut command = project.command(&args);
        let mut judge = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(judge.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.starts_with("Another judge is using out."), "{said}");
        judge
    };
    let judges = [start("ann"), start("ben")];
    lock.unlock().unwrap();
    judges.into_iter().for_each(|mut judge| assert!(judge.wait().unwrap().success()));
    project.judge("report out").verdicts(&[("ann.sh", "accepted"), ("ben.sh", "accepted")]);
}

#[test]
fn a_refused_run_leaves_no_folder() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).judge("run p --submissions class --student nobody").exits(2);
    assert!(!project.path("reports").exists());
}

#[test]
fn causes_are_stored_and_are_recovered_from_older_results() {
    let project = Project::adder("reference = 'ref.sh'\ncase = [{ name = 'bad', expected = '9' }]");
    project.file("p/ref.sh", ADD).student("ann.sh", ADD);
    let mut results = project.grade().exits(3).results;
    let causes = json!([{ "kind": "faulty_cases", "cases": ["bad"] }]);
    let problem = results["problems"][0].as_object_mut().unwrap();
    assert_eq!(problem.remove("error_causes"), Some(causes.clone()));
    problem.insert("warnings".into(), json!(["suspect case zero: it is no longer", "kept"]));
    project.file("out/results.json", results.to_string());

    let again = project.judge("report out").exits(3).results;
    assert_eq!(again["problems"][0]["error_causes"], causes);
    assert_eq!(again["problems"][0]["warnings"], json!(["kept"]));
}
