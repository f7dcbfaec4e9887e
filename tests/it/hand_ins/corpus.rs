//! The folders that editors leave, each with a right and a wrong program.
//!
//! In a file under `projects/`, `== NAME` starts a project and `-- PATH` starts one of its files.
//! `OP` stands for the operator. Stale copies and scratch files give the right answer, so a wrong
//! program passes if one of them is graded in its place.

use super::zipped;
use crate::support::Project;

fn grade_projects(editor: &str) {
    let project = Project::adder("limits.time = 20");
    let mut names = Vec::new();
    for section in format!("\n{editor}").split("\n== ").skip(1) {
        let mut parts = section.split("\n-- ");
        let name = parts.next().unwrap();
        let files: Vec<_> = parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect();
        let with = |operator| {
            let filled = |text: &str| text.replace(" OP ", operator) + "\n";
            Vec::from_iter(files.iter().map(|&(path, text)| (path, filled(text))))
        };
        project.student(&format!("{name}-right.zip"), zipped(&with(" + ")));
        for (path, text) in with(" * ") {
            project.student(&format!("{name}-wrong/{path}"), text);
        }
        names.push((name.to_owned(), section.contains("open(\"")));
    }
    assert!(!names.is_empty());
    let mut run = project.grade();
    for (name, opens_a_file) in names {
        let (right, wrong) = (format!("{name}-right.zip"), format!("{name}-wrong"));
        run = run.verdicts(&[(&right, "accepted")]);
        assert_eq!(run.row(&wrong)["score"], 0, "{wrong}:\n{}", run.stdout);
        let output = run.text(&run.case(&wrong, "small")["output"]);
        // Where only a guess finds the data file, a wrong program stays as it was first read.
        let needs_guess = opens_a_file && output.is_empty();
        assert!(output == "2\n" || needs_guess, "{wrong} printed {output:?}:\n{}", run.stdout);
    }
}

macro_rules! editors {
    ($($name:ident: $needs:literal,)*) => {$(
        #[test]
        #[ignore = $needs]
        fn $name() {
            grade_projects(include_str!(concat!("projects/", stringify!($name), ".txt")));
        }
    )*};
}

editors! {
    bluej: "needs a JDK",
    clion: "needs g++",
    eclipse: "needs a JDK",
    intellij: "needs a JDK",
    netbeans: "needs a JDK, g++ and make",
    pycharm: "needs python3",
    replit: "needs a JDK, make, node and python3",
    visual_studio: "needs g++",
    vs_code: "needs a JDK, node and python3",
    xcode: "needs g++",
}
