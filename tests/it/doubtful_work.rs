//! Work that is misnamed, split or incomplete, and packages that are at fault: none is a silent zero.

use serde_json::{Value, json};

use crate::intake::{POLICY, totals, zipped};
use crate::support::{ADD, Project, Run, SUBTRACT};

const USES_HELPER: &str = "#!/bin/sh\n. ./helper.sh\nread a b\nadd $a $b\n";
const HELPER: &str = "add() { echo $(($1 + $2)); }\n";

fn listed(run: &Run) -> String {
    run.results["before_you_publish"].to_string()
}

#[test]
fn a_misnamed_answer_is_matched_by_its_name_or_left_ungraded() {
    let project = Project::new();
    for id in ["add", "plus"] {
        project.file(&format!("lab/{id}/1.in"), "1 2\n").file(&format!("lab/{id}/1.out"), "3\n");
    }
    let class = [
        ("copy", "plus (1).sh", json!(2)),
        ("prefix", "di_plus.sh", json!(2)),
        ("folder", "Plus solution/main.sh", json!(2)),
        ("typo", "pluss.sh", Value::Null),
        ("text", "plus.c.txt", Value::Null),
        ("test", "test_plus.sh", Value::Null),
        ("two", "plus_a.sh", Value::Null),
        ("other", "add (1).sh", json!(1)),
        ("used", "helper.sh", json!(1)),
        ("second", "add_2.sh", Value::Null),
    ];
    for (student, file, _) in &class {
        project
            .student(&format!("{student}/add.sh"), ADD)
            .student(&format!("{student}/{file}"), ADD);
    }
    project.student("two/plus_b.sh", SUBTRACT).student("text/plus.c.txt", "int main() {}");
    project.student("second/add_2.sh", format!("{ADD}# The second part.\n"));
    project.student("used/add.sh", format!("{ADD}# ./helper.sh\n"));
    project.student("zip/add.sh", ADD).student("zip/rest.zip", zipped(&[("plus.sh", ADD)]));
    let run = project.judge("run lab/add lab/plus --submissions class --out out");
    for (student, _, total) in class {
        assert_eq!(totals(&run)[student], total, "{student}: {}", run.stdout);
    }
    assert_eq!(totals(&run)["zip"], 2);
    run.says(&["The answer to plus was taken from di_plus.sh", "may be in pluss.sh"]);
}

#[test]
fn later_uploads_complete_earlier_ones_and_only_a_program_replaces_one() {
    let project = Project::adder(POLICY);
    let c = |sign| {
        format!(
            "#include \"a.h\"\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a {sign} b); }}"
        )
    };
    let (right, wrong, header) = (c('+'), c('-'), "#include <stdio.h>\n");
    for (id, minute, name, content) in [
        (1, 10, "main.c", right.as_str()),
        (1, 20, "a.h", header),
        (2, 10, "main.c", &wrong),
        (2, 10, "a.h", header),
        (2, 20, "main.c", &right),
        (3, 10, "main.c", &right),
        (3, 10, "a.h", header),
        (3, 20, "main (1).c", &wrong),
        (4, 10, "a.sh", ADD),
        (4, 20, "report.pages", "text"),
        (4, 30, "Makefile", "all:\n"),
        (4, 40, "Main.class", "text"),
        (5, 10, "a.sh", ADD),
        (5, 20, "b.sh", SUBTRACT),
        (6, 10, "main.sh", USES_HELPER),
        (6, 20, "helper.sh", HELPER),
    ] {
        project.student(&format!("{id}-9 - Ann - Sep 24, 2024 9{minute} PM/{name}"), content);
    }
    let run = project.grade().says(&["From an earlier upload came a.h."]);
    assert_eq!(
        totals(&run),
        json!({"1": 2, "2": 2, "3": 1, "4": 2, "5": 1, "6": 2}),
        "{}",
        run.stdout
    );
}

#[test]
fn a_file_that_the_download_lost_costs_no_points() {
    let project = Project::adder("");
    for (id, program, lost) in
        [("ann", SUBTRACT, "helper.sh"), ("bo", ADD, "helper.sh"), ("cy", SUBTRACT, "report.pdf")]
    {
        let attempt = format!("Lab_{id}_attempt_2024-09-20-10-00-00");
        let files = ["a.sh", lost]
            .map(|name| format!("\tOriginal filename: {name}\n\tFilename: {attempt}_{name}\n"));
        project.student(&format!("{attempt}_a.sh"), program);
        project.student(
            &format!("{attempt}.txt"),
            format!("Name: N ({id})\nFiles:\n{}", files.concat()),
        );
    }
    let run = project.grade();
    assert_eq!(totals(&run), json!({"ann": null, "bo": 2, "cy": 1}));
    assert!(listed(&run).contains("its receipt lists helper.sh"));
}

#[test]
fn canvas_sections_quizzes_and_rival_versions_are_read() {
    let project = Project::adder("");
    project.student("one/ann_1_11_sum.sh", ADD).student("one/bo_2_12_sum.sh", ADD);
    project.student("one/bo_2_22_sum-1.sh", SUBTRACT);
    project.student("two/cy3_question_55_13_sum.sh", ADD).student("two.zip", "");
    let run = project.grade();
    assert_eq!(totals(&run), json!({"1": 2, "2": null, "3": 2}));
    assert!(listed(&run).contains("versions of one file") && listed(&run).contains("two.zip"));
    project.student("two/ann_1_31_sum.sh", ADD);
    project.grade().exits(2).says(&["student 1 is in more than one"]);
}

fn package(secret: &str, answer: &str) -> Project {
    let project = Project::new();
    project.file("p/problem.yaml", "").file("p/.timelimit", "5").student("ann.sh", ADD);
    project.file("p/data/sample/1.in", "7 0\n").file("p/data/sample/1.ans", "7\n");
    let ending = if secret.ends_with("IN") { "ANS" } else { "ans" };
    let (stem, _) = secret.split_once('.').unwrap();
    project.file(&format!("p/data/{secret}"), "1 2\n");
    if !secret.ends_with("txt") {
        project.file(&format!("p/data/{stem}.{ending}"), answer);
    }
    project
}

#[test]
fn a_package_whose_secret_cases_would_be_dropped_is_refused() {
    for input in ["secret/1.IN", "Secret/1.in", "secret/1.in.txt", "1.in", "hidden/1.in"] {
        package(input, "3\n").grade().exits(2).says(&["are not read", input]);
    }
}

#[test]
fn a_case_that_no_accepted_solution_passes_scores_nobody() {
    let project = package("secret/1.in", "4\n");
    project.file("p/submissions/accepted/b.sh", ADD);
    project.student("bo.sh", "#!/bin/sh\necho 7.0");
    let run = project.grade().says(&["no accepted solution of the package passes"]);
    assert_eq!(totals(&run), json!({"ann": null, "bo": null}));
    project.file("p/data/secret/1.ans", "3\n").file("p/submissions/accepted/a.sh", SUBTRACT);
    assert_eq!(project.grade().exits(1).row("ann.sh")["verdict"], "accepted");

    let project = package("secret/1.in", "3\n");
    project.file("p/submissions/accepted/a.kt", "").file("p/data/secret/testdata.yml", "");
    let run = project.grade().exits(0);
    assert!(
        listed(&run).contains("answers are unchecked") && listed(&run).contains("testdata.yml")
    );
}

#[test]
fn what_a_worksheet_says_of_teams_stays_listed() {
    let project = Project::adder(POLICY);
    for team in ["Red_1", "Blue_2"] {
        project.student(&format!("{team}_assignsubmission_file/a.sh"), ADD);
    }
    let sheet = |day| {
        format!(
            "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)\n\
            Participant 2,Ann,Draft (not submitted),Red,,10,2024-09-{day} 10:00\n\
            Participant 7,Bo,Submitted - Extension granted until: 2024-09-30 10:00,Blue,,10,2024-09-26 10:00\n\
            Participant 8,Cy,Submitted - 1 day late,Blue,,10,2024-09-26 10:00\n\
            Participant 9,Di,Submitted for grading,Green,,10,2024-09-20 10:00\n"
        )
    };
    project.file("old.csv", sheet(20)).file("new.csv", sheet(27));
    project.file("out/adjustments.csv", "student,points,comment\n2,-1,absent\n");
    let run = project.grade_with("--gradebook old.csv").says(&["not in the download"]);
    for run in [run, project.grade_with("--student 2")] {
        for text in ["2 (Blue), not Ann", "only as a draft", "whole team: 2 (Blue)"] {
            assert!(listed(&run).contains(text), "{text}: {}", run.stdout);
        }
    }
    project.judge("report out --gradebook new.csv").says(&["may have been replaced: 1 (Red)"]);
    let run = project.grade_with("--student 1 --gradebook new.csv");
    assert!(!listed(&run).contains("may have been replaced"));
}

#[test]
fn an_edited_page_of_a_release_that_kept_no_list_is_copied() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).grade();
    std::fs::remove_file(project.path("out/.judge-written.json")).unwrap();
    let edited = project.read("out/feedback/ann.html") + "Well done";
    project.file("out/feedback/ann.html", &edited).judge("report out").exits(0);
    assert_eq!(project.read("out/history/feedback-ann-0001.html"), edited);
}

/// Hands in each upload of a student a day after the one before it, so that only the first is on time.
fn upload(project: &Project, id: usize, uploads: &[&[(&str, &str)]]) {
    for (files, day) in uploads.iter().zip(24..) {
        for (name, content) in *files {
            project.student(&format!("{id}-9 - Ann - Sep {day}, 2024 900 PM/{name}"), content);
        }
    }
}

#[test]
fn a_whole_program_takes_only_the_earlier_files_that_it_lacks() {
    let project = Project::adder("");
    let main = "#include <stdio.h>\n#include \"a.h\"\n\
        int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
    let right = "#include \"a.h\"\nint add(int a, int b) { return a + b; }\n";
    let (wrong, inlined) = (right.replace('+', "-"), format!("{main}{right}"));
    let (main, header) = (("main.c", main), ("a.h", "int add(int, int);\n"));
    let first = [main, header, ("a.c", &wrong)];
    upload(&project, 1, &[&first, &[main, header, ("add.c", right)]]);
    upload(&project, 2, &[&first, &[("main.c", &inlined)]]);
    upload(&project, 3, &[&first, &[main]]);
    upload(&project, 4, &[&[("a.c", right)], &[header], &[main]]);
    upload(&project, 5, &[&first, &[("add.c", right)]]);
    let old = "#!/bin/sh\n. ./sum.sh\necho 0\n";
    upload(&project, 6, &[&[("main.sh", old), ("sum.sh", HELPER)], &[("sum.sh", ADD)]]);
    upload(&project, 7, &[&[("main.sh", USES_HELPER)], &[("helper.sh", SUBTRACT)]]);
    let run = project.grade().says(&["may be a whole program"]);
    let expected = json!({"1": 2, "2": 2, "3": 1, "4": 2, "5": 2, "6": 2, "7": null});
    assert_eq!(totals(&run), expected, "{}", run.stdout);
}

#[test]
fn a_later_side_file_replaces_nothing_and_is_not_late() {
    let project = Project::adder(POLICY);
    let side_files = [
        ("sum.c.pdf", "%PDF"),
        ("sum.c.txt", "text"),
        ("test_sum.sh", SUBTRACT),
        ("notes.ipynb", "{}"),
        ("__init__.py", ""),
        ("sum.sh", ""),
        ("unused.c", "int f() { return 1; }"),
    ];
    for (id, file) in side_files.into_iter().enumerate() {
        upload(&project, id, &[&[("sum.sh", ADD)], &[], &[], &[file]]);
    }
    upload(&project, 8, &[&[("sum.sh", SUBTRACT)], &[("sum.c.txt", "text")]]);
    upload(&project, 9, &[&[("sum.sh", SUBTRACT)], &[("sum.c.pdf", "%PDF")]]);
    let run = project.grade().says(&["sum.c.txt of a later upload"]);
    let expected =
        json!({"0": 2, "1": 2, "2": 2, "3": 2, "4": 2, "5": 2, "6": 2, "8": null, "9": 1});
    assert_eq!(totals(&run), expected, "{}", run.stdout);
}

#[test]
fn stray_files_hide_no_answer_in_a_lab() {
    let project = Project::new();
    for id in ["add", "plus"] {
        project.file(&format!("lab/{id}/1.in"), "1 2\n").file(&format!("lab/{id}/1.out"), "3\n");
    }
    let (add, plus) = (("add.sh", ADD), ("plus.sh", ADD));
    upload(&project, 1, &[&[add, plus], &[add, ("scratch.sh", SUBTRACT)]]);
    upload(&project, 2, &[&[add, plus], &[("test_plus.sh", SUBTRACT)]]);
    upload(&project, 3, &[&[add, ("plus.txt", "print(3)")]]);
    upload(&project, 4, &[&[add, ("plus", "print(3)")]]);
    upload(&project, 5, &[&[add, ("plus.o", "\x7fELF\0"), ("plus_v2.sh", ADD)]]);
    upload(&project, 6, &[&[add, ("plus/README.md", "text"), ("plus_v2.sh", ADD)]]);
    upload(&project, 8, &[&[add, ("backup/plus.sh", SUBTRACT), ("plus_final.sh", ADD)]]);
    let main = "#include <stdio.h>\nint f();\nint main() { printf(\"%d\\n\", f()); }";
    upload(&project, 9, &[&[add, ("plus.c", "int f() { return 3; }"), ("plus_main.c", main)]]);
    project.student("7-9 - Ann - Sep 24, 2024 900 PM/add.zip", zipped(&[add, plus]));
    let run = project.judge("run lab/add lab/plus --submissions class --out out");
    let expected =
        json!({"1": 2, "2": 2, "3": null, "4": null, "5": 2, "6": 2, "7": 2, "8": null, "9": 2});
    assert_eq!(totals(&run), expected, "{}", run.stdout);
}

#[test]
fn a_file_lost_from_an_earlier_step_costs_no_points() {
    let project = Project::adder("");
    for (id, lost) in [("ann", "helper.sh"), ("bo", "a.sh")] {
        let first = format!("Lab_{id}_attempt_2024-09-20-10-00-00");
        let files = format!("Files:\n\tOriginal filename: {lost}\n\tFilename: {first}_{lost}\n");
        project.student(&format!("{first}.txt"), format!("Name: N ({id})\n{files}"));
        project.student(&format!("Lab_{id}_attempt_2024-09-21-10-00-00_a.sh"), SUBTRACT);
    }
    assert_eq!(totals(&project.grade()), json!({"ann": null, "bo": 1}));
}

#[test]
fn sections_may_be_packed_or_lie_beside_added_work() {
    let project = Project::adder("");
    project.student("one.zip", zipped(&[("ann_1_11_a.sh", ADD), ("bo_2_12_a.sh", SUBTRACT)]));
    project.student("two/cy_3_13_a.sh", ADD).student("4.sh", ADD);
    assert_eq!(totals(&project.grade()), json!({"1": 2, "2": 1, "3": 2, "4": 2}));

    let project = Project::adder("");
    project.student("one/Ann_1_assignsubmission_file/a.sh", ADD);
    project.student("two/Bo_1_assignsubmission_file/a.sh", ADD);
    project.grade().exits(2).says(&["student 1 is in more than one"]);
}

#[test]
fn a_second_copy_of_a_brightspace_folder_is_the_same_student() {
    let project = Project::adder("");
    for (id, copy) in [(1, ADD), (2, SUBTRACT)] {
        let folder = format!("{id}-9 - Ann - Sep 24, 2024 926 PM");
        project
            .student(&format!("{folder}/a.sh"), ADD)
            .student(&format!("{folder} (1)/a.sh"), copy);
    }
    assert_eq!(totals(&project.grade()), json!({"1": 2, "2": null}));
}

#[test]
fn secret_cases_that_are_packed_or_beside_the_data_are_refused() {
    for (input, named) in [("secret.zip", "secret.zip"), ("../secret/1.in", "../secret")] {
        let project = package("sample/2.in", "3\n");
        project.file(&format!("p/data/{input}"), "1 2\n");
        project.grade().exits(2).says(&["are not read", named]);
    }
}

#[test]
#[ignore = "needs python3"]
fn an_accepted_solution_that_lacks_memory_scores_nobody_and_one_that_lacks_a_module_warns() {
    let project = package("secret/1.in", "3\n");
    project.file("p/submissions/accepted/a.py", "#!/usr/bin/env python3\nimport no_such_module\n");
    let run = project.grade().exits(0);
    assert!(listed(&run).contains("answers are unchecked"));
    project.file("p/problem.yaml", "limits:\n  memory: 32\n");
    project.file("p/submissions/accepted/a.py", "#!/usr/bin/env python3\nx = b'x' * (99 << 20)\n");
    let run = project.grade().says(&["stays within the memory limit"]);
    assert_eq!(totals(&run), json!({"ann": null}));
}

#[test]
#[ignore = "needs python3"]
fn an_earlier_main_file_does_not_replace_a_later_program() {
    let project = Project::adder("");
    let first = [("main.py", "from sol import add\nprint(0)\n"), ("sol.py", "def add(): pass\n")];
    let whole = "def add(): return sum(map(int, input().split()))\nif __name__==\"__main__\":\n print(add())\n";
    upload(&project, 1, &[&first, &[("sol.py", whole)]]);
    assert_eq!(totals(&project.grade()), json!({"1": 2}));
}

#[test]
fn source_in_an_unknown_encoding_is_ungraded_where_its_letters_count() {
    let program =
        |text: &[u8]| [b"#include <stdio.h>\nint main(void) { puts(\"", text, b"\"); }"].concat();
    for (expected, verdict) in [("你好", "judge_error"), ("café", "wrong_answer")] {
        let project = Project::with(&format!("case = [{{ expected = '{expected}' }}]"));
        project.student("gbk.c", program(b"\xc4\xe3\xba\xc3"));
        project.student("wrong.c", program("再见".as_bytes()));
        project.grade().verdicts(&[("gbk.c", verdict), ("wrong.c", "wrong_answer")]);
    }
}

#[test]
#[ignore = "needs python3 and Java"]
fn a_right_program_that_the_usual_one_hides_is_left_to_staff() {
    let project = Project::adder("limits.time = '20s'");
    let tester = "public class SumTest { public static void main(String[] a) {\n\
        var in = new java.util.Scanner(System.in); System.out.println(Sum.of(in.nextInt(), in.nextInt())); } }";
    let class = "public class Sum { static int of(int a, int b) { return a + b; }\n\
        public static void main(String[] a) {} }";
    project.student("java/Sum.java", class).student("java/SumTest.java", tester);
    for (name, answer) in [("named", "p.py"), ("unnamed", "brute.py")] {
        project.student(&format!("{name}/main.py"), "print('Hello', input())\n");
        project.student(&format!("{name}/{answer}"), "print(sum(map(int, input().split())))\n");
    }
    let verdicts = [("java", "judge_error"), ("named", "judge_error"), ("unnamed", "wrong_answer")];
    project.grade().verdicts(&verdicts);
}

#[test]
fn a_padded_number_names_the_same_problem() {
    let project = Project::new();
    for (id, answer) in [("q1", "3\n"), ("q10", "-1\n")] {
        project.file(&format!("lab/{id}/1.in"), "1 2\n").file(&format!("lab/{id}/1.out"), answer);
    }
    project
        .student("both/Q01.sh", ADD)
        .student("both/q010.sh", SUBTRACT)
        .student("one/q10.sh", SUBTRACT);
    let run = project.judge("run lab/q1 lab/q10 --submissions class --out out");
    assert_eq!([&totals(&run)["both"], &totals(&run)["one"]], [2, 1]);
}
