//! The autograder, unpacked and run as Gradescope does it.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{ADD, JUDGE, Project, SUBTRACT};

const HIDDEN: &str = "[[case]]\nname = 'h'\nhidden = true\ninput = '4 4 SECRET'\nexpected = '8'\nfeedback = 'SECRET'\npoints = 3\n";

fn unpack(project: &Project, args: &str) {
    project.judge(&format!("export gradescope {args} --out a.zip")).exits(0);
    let mut zip = zip::ZipArchive::new(File::open(project.path("a.zip")).unwrap()).unwrap();
    // A process of its own writes the binary: were it open here, other tests' forks would keep it busy.
    zip.extract(project.path("unpacked")).unwrap();
    fs::create_dir_all(project.path("auto")).unwrap();
    let copy = Command::new("cp")
        .arg("-Rp")
        .args(["unpacked", "auto/source"].map(|path| project.path(path)))
        .status();
    assert!(copy.unwrap().success());
}

fn script(project: &Project, name: &str) -> Command {
    let mut command = Command::new(project.path(&format!("auto/source/{name}")));
    command.env("AUTOGRADER_DIR", project.path("auto")).current_dir(project.path("auto"));
    command
}

fn submit(project: &Project, name: &str, content: &str) -> Value {
    let _ = fs::remove_dir_all(project.path("auto/submission"));
    project.file(&format!("auto/submission/{name}"), content);
    project.run(&mut script(project, "run_autograder")).exits(0);
    serde_json::from_str(&project.read("auto/results/results.json")).unwrap()
}

#[track_caller]
fn assert_ungraded(results: &Value, message: &str) {
    assert!(!results.to_string().contains("score\""), "{results}");
    assert!(results["output"].as_str().unwrap().contains(message), "{results}");
}

#[test]
fn it_grades_and_keeps_hidden_cases_hidden() {
    let project = Project::adder(HIDDEN);
    project.file("assignment.toml", "[problem.p]\nweight = 10");
    unpack(&project, "p");
    let results = submit(&project, "main.sh", SUBTRACT.replace("a b", "a b c").as_str());
    let tests = results["tests"].as_array().unwrap().iter();
    let row = |test: &Value| {
        json!(["name", "status", "score", "max_score", "visibility"].map(|key| &test[key]))
    };
    assert_eq!(
        tests.map(row).collect::<Value>(),
        json!([
            ["small", "failed", 0.0, 2.0, "visible"],
            ["zero", "passed", 2.0, 2.0, "visible"],
            ["h", "failed", 0.0, 6.0, "hidden"]
        ])
    );
    assert_eq!([&results["score"], &results["output_format"]], [&json!(2.0), &json!("text")]);
    assert!(results["tests"][0]["output"].as_str().unwrap().contains("+ -1"), "{results}");

    let echoed = submit(&project, "main.sh", "#!/bin/sh\ntee /dev/stderr\n").to_string();
    assert!(echoed.contains("1 2") && !echoed.contains("SECRET"), "{echoed}");
    let broken = submit(&project, "main.c", "int main( {");
    assert!(broken["score"] == 0.0 && broken["output"].as_str().unwrap().contains("int main( {"));
    assert_eq!(submit(&project, "essay.pdf", "%PDF")["score"], 0.0);
}

#[test]
fn it_grades_a_package_by_the_packages_rules() {
    let project = super::package();
    unpack(&project, "p");
    let results = submit(&project, "main.sh", &project.read("three.sh"));
    assert_eq!(
        [&results["tests"][0]["status"], &results["tests"][1]["status"]],
        ["passed", "failed"]
    );
    assert_eq!(results["score"], 0.0);
}

#[test]
fn a_failure_of_the_judge_is_no_zero() {
    let project = Project::adder("compare.checker = 'check.sh'\nlimits.time = 100");
    project.file("p/check.sh", "#!/bin/sh\nread sum\n[ $sum = 3 ] && exit 42\necho SECRET >&2\n");
    unpack(&project, "p");
    let results = submit(&project, "main.sh", ADD);
    assert_ungraded(&results, "could not be graded");
    assert!(!results.to_string().contains("SECRET"));
    // Only staff see what the script prints.
    project.run(&mut script(&project, "run_autograder")).says(&["must exit 42 to accept"]);

    project.file("auto/source/judge.new", "#!/bin/sh\nkill -9 $$\n");
    fs::rename(project.path("auto/source/judge.new"), project.path("auto/source/judge")).unwrap();
    assert_ungraded(&submit(&project, "main.sh", ADD), "stopped before it had finished");
}

#[test]
fn it_gives_up_before_gradescope_does() {
    let project = Project::adder("limits = { time = 1000, memory = '1GiB' }");
    project.judge("export gradescope p --out a.zip").says(&["never ends", "768 MB", "Points to 2"]);
    unpack(&project, "p --deadline 1");
    assert_ungraded(&submit(&project, "main.sh", "#!/bin/sh\nsleep 1000\n"), "more than 1 seconds");
}

#[test]
fn it_goes_without_isolation_only_if_allowed_and_says_so() {
    let refusing = format!(
        "#!/bin/sh\ncase \"$*\" in *'--isolation auto') exit 2 ;; esac\nexec '{JUDGE}' \"$@\"\n"
    );
    let results = ["", "--allow-unisolated --reveal after_published"].map(|flags| {
        let project = Project::adder(&HIDDEN.replace(" SECRET", ""));
        unpack(&project, &format!("p {flags}"));
        submit(project.file("auto/source/judge", &refusing), "main.sh", ADD)
    });
    assert_ungraded(&results[0], "could not start");
    assert_eq!(results[1]["score"], 5.0);
    assert_eq!(results[1]["tests"][2]["visibility"], "after_published");
    assert!(results[1]["output"].as_str().unwrap().contains("Isolation: none"));
}

#[test]
#[ignore = "needs patchelf"]
fn setup_installs_toolchains_and_frees_the_judge_from_the_systems_libraries() {
    let project = Project::adder("");
    unpack(&project, "p --package ghc");
    project.file("bin/apt-get", "#!/bin/sh\necho apt-get \"$@\"\n");
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    project.run(script(&project, "setup.sh").env("PATH", path)).exits(0).says(&[" g++ ", " ghc "]);

    let listing = project.run(script(&project, "judge").env("LD_TRACE_LOADED_OBJECTS", "1")).stdout;
    let files: Vec<_> = listing.lines().filter(|line| line.contains('/')).collect();
    assert!(
        files.len() > 1 && files.iter().all(|line| line.contains("auto/source/lib/")),
        "{listing}"
    );
    assert_eq!(submit(&project, "main.sh", ADD)["score"], 2.0);
}

#[test]
fn where_the_reference_fails_in_the_container_nobody_is_scored() {
    let project = Project::adder("reference = 'right.sh'\nexpose = ['../installed']");
    let program = format!("#!/bin/sh\n. {}\n", project.path("installed/add").display());
    project.file("installed/add", ADD).file("p/right.sh", &program);
    unpack(&project, "p");
    assert_eq!(submit(&project, "main.sh", &program)["score"], 2.0);
    project.file("installed/add", "exit 1");
    let results = submit(&project, "main.sh", &program);
    assert!(!results.to_string().contains("score\""), "{results}");
}

#[test]
fn each_program_that_the_problem_needs_is_installed_or_named() {
    let project = Project::with(
        "[language.go]\nextensions = ['go']\nneeds = ['cmake']\nrun = ['go', 'run', '{entry}']\n\
         [[case]]\ncommand = 'cat q.sql | sqlite3 | own-linter'",
    );
    project.judge("export gradescope p --out b.zip").says(&["may not install own-linter;"]);
    unpack(&project, "p");
    let setup = project.read("auto/source/setup.sh");
    assert!(["golang-go", "cmake", "sqlite3"].iter().all(|name| setup.contains(name)), "{setup}");
}

#[test]
fn it_accepts_both_outputs_of_a_reference_that_buffers() {
    let project = Project::with(
        "reference = 'r.c'\ncase = [{}, { command = '{run}', compare.mode = 'tokens' }]",
    );
    let program = |first| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ {first}; system(\"echo b\"); }}"
        )
    };
    project.file("p/r.c", program("puts(\"a\")"));
    unpack(&project, "p");
    for (first, score) in [("puts(\"a\")", 2.0), ("puts(\"a\"); fflush(stdout)", 2.0), ("", 0.0)] {
        assert_eq!(submit(&project, "main.c", &program(first))["score"], score, "{first}");
    }
}

#[test]
fn the_references_path_and_message_mean_what_they_do_in_a_run() {
    let project = Project::with(
        "reference = 'right.sh'\ncompare.extract = '([0-9]+)$'\ncase = [{ input = '1' }, { input = '0' }, { compare.extract = '(.+)' }]",
    );
    let source = |message: &str| {
        format!(
            "#!/bin/sh\nread n\ncase $n in 1) echo 1 ;; 0) echo {message} ;; *) echo Usage: $0 N ;; esac\n"
        )
    };
    project.file("p/right.sh", source("Cannot divide"));
    unpack(&project, "p");
    assert_eq!(submit(&project, "main.sh", &source("Cannot divide"))["score"], 3.0);
    let results = submit(&project, "main.sh", &source("No division"));
    assert!(results.get("score").is_none(), "{results}");
}
