//! Checking a solution in CI, and what an installed copy offers.

use crate::support::{ADD, Project};

fn on_github(project: &Project, args: &str) -> crate::support::Run {
    let mut command = project.command(args);
    project.run(
        command
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_WORKSPACE", project.path(""))
            .env("GITHUB_STEP_SUMMARY", project.path("summary.md")),
    )
}

#[test]
fn github_gets_annotations_and_a_summary() {
    let project = Project::new();
    for name in ["add", "build", "fine"] {
        project
            .file(&format!("problems/{name}/1.in"), "1 2\n")
            .file(&format!("problems/{name}/1.out"), "3\n");
    }
    project
        .file("add.sh", "#!/bin/sh\necho 100%")
        .file("build/main.c", "int main(void) {\n  oops;\n}")
        .file("fine.sh", ADD);
    let run = on_github(&project, "run problems --solution .").exits(1);
    let annotations: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(annotations.len(), 2, "{}", run.stdout);
    assert!(
        annotations[0].starts_with("::error file=add.sh,line=1,title=add%3A ")
            && annotations[0].contains("::wrong_answer on 1%0A")
            && annotations[0].contains("100%25")
    );
    assert!(annotations[1].starts_with("::error file=build/main.c,line=2,"), "{}", annotations[1]);
    let summary = project.read("summary.md");
    assert!(
        summary.contains("| accepted | 1/1 |")
            && summary.contains("| compile_error | 0/1 |")
            && summary.contains("<details>")
    );
    assert!(!project.judge("run problems --solution .").stdout.contains("::error"));
}

#[test]
fn a_submission_cannot_form_a_workflow_command_or_markup() {
    let project = Project::with(
        "[[case]]\nexpected = 'x'\n[[case]]\ninput = 'MARKER'\nexpected = 'x'\nhidden = true",
    );
    let said = r"\n::warning::evil\r::warning::evil\n##[warning]evil\n</pre><img src=x>";
    for n in 0..12 {
        project.shell(
            &format!("::warning::{n}|<b>.sh"),
            &format!("cat; printf '{n}{said}'; printf '{said}' >&2"),
        );
    }
    for json in ["", "--json"] {
        let run = on_github(&project, &format!("run p --submissions class {json}")).exits(1);
        let log = run.stdout + &run.stderr;
        let commands: Vec<_> =
            log.split(['\n', '\r']).filter(|line| line.trim_start().starts_with("::")).collect();
        assert!(
            commands.len() == 10
                && commands
                    .iter()
                    .all(|line| line.starts_with("::error ") && !line.contains("MARKER")),
            "{log}"
        );
        assert!(!log.contains("##["));
    }
    let summary = project.read("summary.md");
    assert!(["<img", "<b>", "MARKER"].iter().all(|text| !summary.contains(text)), "{summary}");
}

#[test]
fn json_goes_to_stdout_alone() {
    let project = Project::adder("");
    let run = project.student("a.sh", format!("{ADD}##[x]")).grade_with("--json").exits(0);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap(), run.results);
    assert!(run.stderr.contains("1 accepted"));
}

#[test]
fn a_built_in_problem_is_written_out_with_its_examples() {
    let project = Project::new();
    project.judge("new demo --from golconda").exits(0);
    project
        .judge("run demo --out out")
        .exits(0)
        .verdicts(&[("right_per_cell.c", "accepted"), ("truncating_modulo.c", "wrong_answer")]);
    assert!(project.read("demo/statement.md").contains("Golconda"));
    project.judge("new other --from froms").exits(2).says(&["forms"]);
}

#[test]
fn completions_the_man_page_and_help_cover_the_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish"] {
        project.judge(&format!("completions {shell}")).exits(0).says(&["fail-under"]);
    }
    project.judge("man").exits(0).says(&[".TH judge 1", ".SH \"JUDGE RUN\"", r"\-\-fail\-under"]);
    project.judge("run --help").exits(0).says(&["Examples:"]);
}
