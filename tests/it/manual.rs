//! The manual: its examples run, its links lead somewhere, and format 1 stays readable.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{ADD, Project, SUBTRACT, shipped};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(shipped("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([shipped("README.md").into()])
        .collect()
}

/// Writes a page's blocks that are marked `file=PATH`, and runs those marked `run`. Returns how many
/// commands that was.
fn follow(page: &Path, project: &Project) -> usize {
    let (text, mut commands) = (fs::read_to_string(page).unwrap(), 0);
    for (info, body) in
        text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if let Some((_, path)) = info.split_once(" file=") {
            project.file(path, body);
        } else if info == "sh run" {
            for line in body.lines() {
                project.judge(line.strip_prefix("judge ").unwrap()).exits(0);
                commands += 1;
            }
        }
    }
    commands
}

#[test]
#[ignore = "needs python3"]
fn the_examples_in_the_manual_run() {
    let commands: usize = pages().iter().map(|page| follow(page, &Project::new())).sum();
    assert!(commands >= 13, "{commands}");
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_workflow_is_sound() {
    let project = Project::new();
    follow(shipped("docs/ci.md").as_ref(), &project);
    project.run(&mut project.command_of("actionlint", ".github/workflows/judge.yml")).exits(0);
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let link = regex::Regex::new(r"\]\(([^):#]+)(?:#([^)]+))?\)").unwrap();
    let readme = fs::read_to_string(shipped("README.md")).unwrap();
    for page in pages() {
        assert!(
            page.ends_with("README.md")
                || readme.contains(&format!("(docs/{})", page.file_name().unwrap().display())),
            "{}",
            page.display()
        );
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = page.with_file_name(&found[1]);
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .replace('`', "")
                    .replace(' ', "-")
                    .to_lowercase()
            };
            assert!(
                fs::read_to_string(target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor.as_str()),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}

// The files under tests/format-1 are what users of format 1 have stored. Never edit them.

#[test]
fn a_problem_of_format_1_still_grades_alike() {
    let project = Project::new();
    project.student("ann/p1.sh", ADD).student("ben/p1.sh", SUBTRACT);
    let run = project
        .judge(&format!("run '{}' --submissions class --out out", shipped("tests/format-1/lab")))
        .exits(1);
    assert_eq!(
        json!([
            run.row("ann")["score"],
            run.row("ben")["score"],
            run.row("ben")["max_score"],
            run.student("ann")["total"]
        ]),
        json!([16, 4, 15, 32])
    );
}

#[test]
fn results_of_format_1_still_open_whole() {
    /// Whether all that `old` says is still in `new`.
    fn keeps(new: &serde_json::Value, old: &serde_json::Value) -> bool {
        match old {
            serde_json::Value::Object(fields) => {
                fields.iter().all(|(name, value)| keeps(&new[name], value))
            }
            serde_json::Value::Array(items) => new.as_array().is_some_and(|new| {
                new.len() == items.len() && new.iter().zip(items).all(|(new, old)| keeps(new, old))
            }),
            _ => new == old,
        }
    }
    let project = Project::new();
    for name in ["results.json", "adjustments.csv"] {
        project.file(
            &format!("out/{name}"),
            fs::read(shipped(&format!("tests/format-1/reports/{name}"))).unwrap(),
        );
    }
    let old = serde_json::from_str(&project.read("out/results.json")).unwrap();
    assert!(keeps(&project.judge("report out").exits(0).results, &old));
    assert!(project.read("out/grades.csv").contains("ann,ann,32,30"));
}
