//! Hints, shared bugs and similar code.

use std::fs;

use serde_json::{Value, json};

use crate::support::{ADD, Project, SUBTRACT, shipped};

#[test]
fn each_hint_fires_and_none_on_a_plainly_different_answer() {
    let project = Project::with("");
    project.case("only", "", "Total 2.67\nalpha\nbeta\n");
    let table = [
        (r"Total  2.67\nalpha\nbeta", json!("whitespace")),
        (r"total 2.67\nALPHA\nbeta", json!("letter_case")),
        (r"Enter a number: Total 2.67\nalpha\nbeta", json!("prompt")),
        (r"Total 2.666667\nalpha\nbeta", json!("rounding")),
        (r"beta\nTotal 2.67\nalpha", json!("order")),
        (r"Total 2.67\nalpha\n", json!("incomplete")),
        ("", json!("no_output")),
        (r"Total 3.10\nalpha\ngamma", Value::Null),
    ];
    table.iter().enumerate().for_each(|(n, (output, _))| {
        _ = project.shell(&format!("{n}.sh"), &format!("printf '{output}'"))
    });
    let run = project.grade().says(&["hint: Your"]);
    for (n, (output, kind)) in table.iter().enumerate() {
        assert_eq!(run.case(&format!("{n}.sh"), "only")["hint"]["kind"], *kind, "{output}");
    }
}

#[track_caller]
fn assert_crash_hints(table: &[(&str, &str, &str)]) {
    let project = Project::with("limits.time = 10");
    project.case("only", "", "3\n");
    table.iter().for_each(|(name, source, _)| _ = project.student(name, source));
    let run = project.grade();
    for (name, _, expected) in table {
        let hint = run.case(name, "only")["hint"]["text"].as_str().unwrap_or("none");
        assert!(hint.contains(expected), "{name}: {hint}");
    }
}

#[test]
fn native_crashes_are_explained() {
    assert_crash_hints(&[
        ("null.c", "int main(void) { return *(volatile int *)8; }", "not its own (SIGSEGV)"),
        (
            "right.c",
            "#include <stdio.h>\nint main(void) { return puts(\"3\") > 0; }",
            "must also exit with code 0",
        ),
        ("quits.c", "int main(void) { return 1; }", "none"),
        (
            "panics.rs",
            "fn main() {\n\"x\".parse::<u8>().unwrap();\n}",
            "a panic at line 2 of panics.rs",
        ),
    ]);
}

#[test]
#[ignore = "needs python3, a JDK, node and g++"]
fn exceptions_are_named_with_the_students_line() {
    assert_crash_hints(&[
        ("a.py", "import json\n\njson.loads('')", "JSONDecodeError at line 3 of a.py"),
        ("quits.py", "import sys\nsys.exit('ValueError: no')", "none"),
        (
            "b.java",
            "public class B { public static void main(String[] a) {\nnew java.util.Scanner(System.in).nextInt(); } }",
            "NoSuchElementException at line 2 of B.java",
        ),
        ("c.js", "\nnull.x", "TypeError at line 2 of c.js"),
        (
            "d.cpp",
            "#include <vector>\nint main() { return std::vector<int>().at(1); }",
            "std::out_of_range",
        ),
    ]);
}

#[test]
fn students_who_fail_alike_are_grouped_largest_first() {
    let project = Project::adder("");
    project.case("large", "9 4\n", "13\n").student("right.sh", ADD).shell("alone.sh", "echo 77");
    ["a", "b", "c"]
        .iter()
        .for_each(|name| _ = project.student(&format!("{name}.sh"), format!("{SUBTRACT}# {name}")));
    project.shell("x.sh", "read a b; echo $a").shell("y.sh", "cut -d' ' -f1");
    let run = project.grade().says(&["3 students fail exactly these 2 cases, alike"]);
    let cluster = |names: &[&str]| json!({ "submissions": names, "cases": ["large", "small"] });
    assert_eq!(
        run.results["problems"][0]["clusters"],
        json!([cluster(&["a.sh", "b.sh", "c.sh"]), cluster(&["x.sh", "y.sh"])])
    );
    assert_eq!(run.results["problems"][0]["warnings"], json!([]));
}

#[test]
fn a_case_that_the_best_agree_against_is_suspect() {
    let project = Project::adder("");
    project.case("typo", "2 2\n", "5\n").student("weak.sh", SUBTRACT);
    ["a", "b", "c"].iter().for_each(|name| _ = project.student(&format!("{name}.sh"), ADD));
    let run = project.grade().exits(1).says(&["suspect case typo: 3 of the 3"]);
    assert_eq!(run.results["problems"][0]["warnings"].as_array().unwrap().len(), 1);
    assert_eq!(
        project.judge("report out").results["problems"][0]["warnings"],
        run.results["problems"][0]["warnings"]
    );
}

/// `source` with other names, comments and layout, and its top-level blocks in reverse order.
fn disguise(source: &str, extension: &str) -> String {
    let comment = if extension == "py" { "#" } else { "//" };
    let kept = "|as|break|char|const|continue|def|elif|else|enum|false|fn|for|from|if|impl|import|in|include|int|is|let|long|loop|match|mut|not|and|or|return|self|static|struct|true|use|void|while|lambda|yield|class|sizeof|typedef|unsigned|bool|";
    let rename = |word: &regex::Captures| {
        if kept.contains(&format!("|{}|", &word[0])) {
            word[0].to_owned()
        } else {
            format!("my_{}", word[0].chars().rev().collect::<String>())
        }
    };
    let renamed = regex::Regex::new(r"\b[a-z_][a-z_0-9]*\b")
        .unwrap()
        .replace_all(source, rename)
        .replace(", ", " ,")
        .replace(" + ", "+");
    renamed.rsplit("\n\n").collect::<Vec<_>>().join(&format!("\n\n{comment} all my own work\n\n"))
}

#[test]
fn disguised_copies_rank_above_every_honest_pair() {
    // Nothing is run, so no toolchain is needed.
    let project = Project::with("entry = 'run.sh'\n[[case]]\nexpected = ''");
    // Solutions to three problems in three languages, and five more to one problem in one language.
    let examples = ["forms", "stretch", "golconda"].map(|problem| format!("submissions/{problem}"));
    let folders = examples.iter().map(String::as_str).chain(["tests/it/independent"]);
    let mut copied = Vec::new();
    for path in folders
        .flat_map(|dir| fs::read_dir(shipped(dir)).unwrap())
        .map(|entry| entry.unwrap().path())
    {
        let [name, extension] =
            [path.file_stem(), path.extension()].map(|part| part.unwrap().to_str().unwrap());
        // Each wrong example is a right one with a bug put in.
        if name.starts_with("right") {
            let source = fs::read_to_string(&path).unwrap();
            for (name, source) in
                [(format!("{name}-copy"), disguise(&source, extension)), (name.into(), source)]
            {
                project
                    .student(&format!("{name}/code.{extension}"), source)
                    .shell(&format!("{name}/run.sh"), "");
            }
            copied.push(name.to_owned());
        }
    }
    assert_eq!(project.grade().results["problems"][0]["similar"], json!([]));
    let run = project.grade_with("--similarity").exits(0).says(&["Similar code"]);
    let pairs = run.results["problems"][0]["similar"].as_array().unwrap();
    assert!(pairs.len() >= copied.len() && copied.len() == 14);
    for pair in &pairs[..copied.len()] {
        assert_eq!(format!("{}-copy", pair["a"].as_str().unwrap()), pair["b"], "{}", run.stdout);
        assert!(!pair["regions"].as_array().unwrap().is_empty());
    }
}

#[test]
fn starter_code_and_what_most_share_are_discounted() {
    let given = fs::read_to_string(shipped("submissions/forms/right_offsets.c")).unwrap();
    let pairs = |project: &Project| {
        project.grade_with("--similarity").results["problems"][0]["similar"]
            .as_array()
            .unwrap()
            .len()
    };
    let project = Project::adder("");
    assert_eq!(pairs(project.student("a.c", &given).student("b.c", &given)), 1);
    assert_eq!(
        pairs(project.file("p/given.c", &given).file("p/problem.toml", "starter = ['given.c']")),
        0
    );
    assert_eq!(
        pairs(
            project
                .file("p/problem.toml", "")
                .student("c.c", &given)
                .student("d.c", &given)
                .student("e.sh", ADD)
        ),
        0
    );
}

/// A script that adds, after so many lines that it shares with no other `seed`.
fn distinct_script(seed: usize, lines: usize) -> String {
    let number = |line: usize| seed * 100_000 + line;
    let line = |line| format!("x=$(({0} + {0} * {0}))\n", number(line));
    crate::support::ADD.to_owned() + &(0..lines).map(line).collect::<String>()
}

/// Compares so many copies of one script, and so many others. Returns the pairs and the warnings.
fn compare_copies(copies: usize, others: usize, lines: usize) -> (usize, String) {
    let project = Project::with("case = [{ input = '1 2', expected = '3' }]");
    (0..copies)
        .for_each(|n| _ = project.student(&format!("copy{n}.sh"), distinct_script(0, lines)));
    (1..=others).for_each(|n| _ = project.student(&format!("own{n}.sh"), distinct_script(n, 20)));
    project.grade_with("--similarity").exits(0);
    let problem = &project.judge("report out").results["problems"][0];
    (problem["similar"].as_array().unwrap().len(), problem["warnings"].to_string())
}

#[test]
fn every_pair_of_copies_is_listed_or_a_warning_says_what_was_left_out() {
    assert_eq!(compare_copies(12, 14, 20), (66, "[]".into()));
    let (pairs, warnings) = compare_copies(33, 33, 20);
    assert!(pairs == 500 && warnings.contains("only the closest 500 pairs"), "{warnings}");
    let (pairs, warnings) = compare_copies(5, 1, 20);
    assert!(pairs == 0 && warnings.contains("shares all of their code: copy0.sh"), "{warnings}");
}

#[test]
fn copies_of_a_large_file_are_found_with_a_warning() {
    let project = Project::with("case = [{ input = '1 2', expected = '3' }]");
    let large = |word: &str| format!("print(3)\n#{}\n", word.repeat(50_000));
    project.student("ann.py", large("one ")).student("ben.py", large("one "));
    let run = project.student("cy.py", large("two ")).grade_with("--similarity");
    let similar = run.results["problems"][0]["similar"].as_array().unwrap();
    let pairs = Vec::from_iter(similar.iter().map(|pair| [&pair["a"], &pair["b"], &pair["score"]]));
    assert_eq!(json!(pairs), json!([["ann.py", "ben.py", 1.0]]));
    run.says(&["too large to compare", "cy.py"]);
}
