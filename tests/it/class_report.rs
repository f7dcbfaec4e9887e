//! The class report in a real browser, and the pages that go to students.

mod browser;

use std::fs;

use serde_json::{Value, json};

use crate::support::{ADD, Project};
use browser::Browser;

const MARKUP: &str = "</script><img src=x onerror=document.title=1><!--";

/// Subtracts, at such length that a copy of it stands out.
const COPIED: &str = r#"#include <stdio.h>
static long minus(long a, long b) {
    while (b > 0) { a--; b--; }
    while (b < 0) { a++; b++; }
    return a;
}
int main(void) {
    long numbers[2] = {0, 0};
    for (int i = 0; i < 2; i++)
        if (scanf("%ld", &numbers[i]) != 1) return 1;
    printf("%ld\n", minus(numbers[0], numbers[1]));
}
"#;

/// Changes `out/results.json`, and renders the reports again.
fn rewrite(project: &Project, change: impl FnOnce(&mut Value)) {
    let mut results = serde_json::from_str(&project.read("out/results.json")).unwrap();
    change(&mut results);
    project.file("out/results.json", results.to_string());
    project.judge("report out").says(&["Reports: out/"]);
}

fn pages(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.path("out/feedback")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn counterexample() -> Value {
    json!({
        "input": "7 7\n", "expected": "14\n", "actual": "zero\n", "verdict": "wrong_answer",
        "reason": null, "seed": { "seed": 1, "size": 1 },
    })
}

#[test]
fn feedback_explains_visible_cases_and_nothing_of_others() {
    let project = Project::adder("[[case]]\nname = 'small'\nfeedback = 'Add them.'");
    project.student("ann.sh", ADD).student("bob.c", COPIED).student("cy.c", "int main( {");
    project.student("dee.c", COPIED);
    let problem = &project.grade_with("--similarity").exits(1).results["problems"][0];
    assert_eq!(problem["clusters"][0]["submissions"], json!(["bob.c", "dee.c"]));
    assert_eq!(problem["similar"][0]["b"], "dee.c");
    rewrite(&project, |results| {
        let bob = &mut results["problems"][0]["submissions"][1];
        bob["cases"][0]["hint"] = json!({ "kind": "order", "text": "Mind the sign." });
        bob["cases"][0]["staff_message"] = "for staff".into();
        bob["counterexample"] = counterexample();
    });
    assert_eq!(pages(&project), ["ann.html", "bob.html", "cy.html", "dee.html"]);
    let bob = project.read("out/feedback/bob.html");
    for text in ["1 / 2", "wrong answer", "Mind the sign.", "Add them.", "1 2\n", "7 7\n", "-1"] {
        assert!(bob.contains(text), "{text} is not in {bob}");
    }
    for text in ["ann.sh", "cy.c", "dee", "for staff", "<script"] {
        assert!(!bob.contains(text), "{text} is in {bob}");
    }
    assert!(project.read("out/feedback/cy.html").contains("int main( {"));
    assert!(!project.read("out/feedback/ann.html").contains("Add them."));
}

#[test]
fn students_see_only_the_verdict_and_points_of_a_hidden_case() {
    let project = Project::with(
        r#"
        [[case]]
        name = "open"
        input = "plain\n"
        expected = "plain\n"
        [[case]]
        name = "echoed"
        hidden = true
        input = "SECRET input\n"
        expected = "secret INPUT\n"
        args = ["SECRET"]
        feedback = "SECRET advice"
        [[case]]
        name = "checked"
        hidden = true
        input = "SECRET\n"
        compare = { checker = "check.sh" }
        [[case]]
        name = "built"
        hidden = true
        expected = ""
        language.c.flags = ["-DBROKEN=SECRET"]
        "#,
    );
    project.file("p/check.sh", "#!/bin/sh\ntee $3/teammessage.txt <$1 >&2\nexit 43\n");
    project.shell("echo.sh", "tee /dev/stderr");
    project.student("hard.c", "#ifdef BROKEN\nint x = BROKEN;\n#endif\nint main(void) {}\n");
    let run = project.grade().exits(1);
    assert_eq!(run.case("hard.c", "built")["verdict"], "compile_error");
    assert!(project.read("out/index.html").contains("SECRET input"));
    rewrite(&project, |results| {
        let case = &mut results["problems"][0]["submissions"][0]["cases"][1];
        (case["cpu_ms"], case["wall_ms"]) = (json!(777), json!(777));
    });
    for file in ["feedback/echo.html", "feedback/hard.html", "junit.xml"] {
        let text = project.read(&format!("out/{file}"));
        let body = text.rsplit("</style>").next().unwrap();
        assert!(!body.to_lowercase().contains("secret") && !body.contains("777"), "{body}");
        assert!(body.contains("echoed") && body.contains("wrong_answer"), "{body}");
    }
}

#[test]
fn a_fault_of_the_problem_is_neither_quoted_nor_a_zero() {
    let project = Project::adder("compare.checker = 'check.sh'");
    project.file("p/check.sh", "#!/bin/sh\necho SECRET >&2\nexit 1\n").student("ann.sh", ADD);
    project.grade().exits(3).says(&["SECRET"]);
    let page = project.read("out/feedback/ann.html");
    assert!(page.contains("Not graded yet") && !page.contains("0 / 2"), "{page}");
    assert!(!(page + &project.read("out/junit.xml")).contains("SECRET"));
}

#[test]
fn only_the_judges_own_pages_are_removed_or_replaced() {
    let project = Project::adder("");
    project.student("ann.sh", ADD).student("bob.sh", ADD).grade().exits(0);
    project.file("out/feedback/bob-marked.html", project.read("out/feedback/bob.html"));
    project.file("out/feedback/cy.html", "my notes");
    fs::remove_file(project.path("class/bob.sh")).unwrap();
    project.grade().exits(0);
    assert_eq!(pages(&project), ["ann.html", "bob-marked.html", "cy.html"]);

    project.student("cy.sh", ADD).grade().exits(3).says(&["cy.html", "did not write"]);
    assert_eq!(project.read("out/feedback/cy.html"), "my notes");
}

#[test]
fn any_id_gets_a_page_inside_the_folder_and_markup_stays_text() {
    let project = Project::adder("");
    project.shell("a.sh", &format!("echo '{MARKUP}'")).student("b.sh", ADD).grade().exits(1);
    rewrite(&project, |results| {
        for (index, id) in ["../index", MARKUP].into_iter().enumerate() {
            results["students"][index]["id"] = id.into();
            results["students"][index]["name"] = MARKUP.into();
            results["problems"][0]["submissions"][index]["student"] = id.into();
        }
    });
    let names = pages(&project);
    assert_eq!(names.len(), 2);
    for file in names.iter().map(|name| format!("feedback/{name}")).chain(["index.html".into()]) {
        let page = project.read(&format!("out/{file}"));
        assert!(page.contains("img src=x") && !page.contains("<img"), "{page}");
    }
    assert!(project.read("out/index.html").contains("Class report"));
}

const NAMES: &str = "[...document.querySelectorAll('.rows .who')].map(cell => cell.title)";
const DRAWER: &str = "document.querySelector('dialog').innerText";

#[test]
#[ignore = "needs chromium"]
fn the_page_sorts_searches_and_opens_a_diff() {
    let project = Project::adder("reference = 'add.sh'");
    project.file("p/add.sh", ADD).student("ann.c", COPIED).student("zoë.sh", ADD);
    project.student("bob.c", COPIED.replace("minus", "less"));
    project.shell("<b>mal.sh", &format!("echo '{MARKUP}'")).grade_with("--similarity").exits(1);
    rewrite(&project, |results| {
        results["problems"][0]["submissions"][2]["counterexample"] = counterexample();
    });
    let mut page = Browser::open(&project, "out/index.html");
    assert_eq!(page.eval(NAMES), json!(["Reference", "<b>mal", "ann", "bob", "zoë"]));
    page.click(".head .score");
    assert_eq!(page.eval(NAMES), json!(["Reference", "zoë", "ann", "bob", "<b>mal"]));

    page.press("/").enter("ZOE");
    assert_eq!(page.eval(NAMES), json!(["zoë"]));
    page.press("/").eval("document.querySelector('input').select()");
    page.enter("mal").eval("document.querySelector('.grid').focus()");
    page.press("ArrowDown").press("ArrowRight").press("Enter");
    let cells = "[...document.querySelectorAll('.diff .line')].map(cell => cell.textContent)";
    assert_eq!(page.eval(cells), json!(["3", MARKUP]));
    page.shows(DRAWER, &format!("echo '{MARKUP}'")).shows(DRAWER, "<b>mal").press("ArrowRight");
    assert_eq!(page.eval(cells), json!(["5", MARKUP]));
    assert_eq!(page.eval("document.images.length + ' ' + document.title"), "0 p: class report");

    page.click(".close").click(".finding button:last-of-type");
    assert_eq!(page.eval(NAMES), json!(["ann", "bob"]));
    page.click(".rows .who").shows(DRAWER, "Counterexample").shows(DRAWER, "7 7").click(".close");
    page.click(".cards:last-child .rate button");
    page.shows(DRAWER, "minus(numbers").shows(DRAWER, "less(numbers");

    // The policy lets the page's own style through, and no other script.
    assert_eq!(page.eval("getComputedStyle(document.querySelector('main')).display"), "grid");
    page.shows(
        "try { document.createElement('script').text = '1' } catch (e) { e.name }",
        "TypeError",
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_large_class_with_several_problems_draws_only_what_is_in_view() {
    let project = Project::new();
    for id in ["one", "two"] {
        project.file(
            &format!("problems/{id}/problem.toml"),
            "[[case]]\ninput = '1 2'\nexpected = '3'",
        );
    }
    (0..200).for_each(|n| _ = project.student(&format!("s{n}/one.sh"), ADD));
    project.file("class/s7/two.sh", ADD);
    project.judge("run problems --submissions class --out out").exits(1);
    rewrite(&project, |results| {
        results["problems"][1]["errors"] = json!(["the checker is broken"]);
        results["problems"][1]["submissions"][0]["cases"][0]["verdict"] = "judge_error".into();
    });
    let mut page = Browser::open(&project, "out/index.html");
    for text in
        ["two: the checker is broken", "1 submission not graded", "ungraded", "200 students"]
    {
        page.shows("document.body.innerText", text);
    }
    assert!(page.eval(NAMES).as_array().unwrap().len() < 100);
    page.click(".head .score").shows("document.querySelector('.rows .row').innerText", "s7\n2\n");
    page.click("nav button:last-child").eval("document.querySelector('.grid').focus()");
    (0..40).for_each(|_| _ = page.press("PageDown"));
    page.press("Enter").shows(DRAWER, "s199").shows(DRAWER, "missing");
}

/// Each student prints some kilobytes of their own, to both streams, on each of 50 cases. The two
/// twins print the same answers, with different amounts of stderr.
fn talkative_class(students: usize) -> Project {
    let project = Project::with("");
    (10..60).for_each(|n| _ = project.case(&format!("c{n}"), format!("{n}\n"), "right\n"));
    let print = |who: &str| format!(r#"read n; seq -f "{who} case $n line %g {:.<30}" 300"#, "");
    (0..students).for_each(|n| {
        _ = project.shell(&format!("s{n}.sh"), &(print(&format!("s{n}")) + " | tee /dev/stderr"))
    });
    project.shell("twin1.sh", &print("twin"));
    project.shell("twin2.sh", &(print("twin") + " | tee /dev/stderr"));
    project
}

#[test]
fn reports_stay_small_when_students_print_a_lot_and_say_what_they_leave_out() {
    let project = talkative_class(28);
    let run = project.shell("quiet.sh", "echo wrong").grade().exits(1);
    let size = |name: &str| project.read(name).len();
    assert!(size("out/index.html") < 3_000_000 && size("out/results.json") < 6_000_000);
    assert!(run.text(&run.case("s0.sh", "c10")["stderr"]).starts_with("s0 case 10 line 1 "));
    let last = run.case("s0.sh", "c59");
    assert!(last["abridged"].is_string() && last["stderr"].is_null() && last["reason"].is_string());
    assert!(project.read("out/feedback/s0.html").contains("printed so much"));
    assert!(run.case("quiet.sh", "c59")["diff"].is_string());
    let twins = json!(["twin1.sh", "twin2.sh"]);
    assert_eq!(run.results["problems"][0]["clusters"][0]["submissions"], twins);
    assert_eq!(project.judge("report out").results, run.results);

    let alone = project.judge("run p --solution class/s0.sh --out out");
    assert!(alone.text(&alone.case("s0.sh", "c59")["stderr"]).starts_with("s0 case 59"));
}

#[test]
fn the_page_stays_small_when_every_failure_is_different() {
    let project = Project::new();
    (0..50).for_each(|number| _ = project.case(&format!("c{number}"), "1 2\n", "4\n"));
    project.student("ann.sh", ADD).grade();
    rewrite(&project, |results| {
        let model = results["problems"][0]["submissions"][0].clone();
        let row = |number: usize| {
            let mut row = model.clone();
            (row["name"], row["student"]) =
                (json!(format!("{number}.sh")), json!(number.to_string()));
            for (index, case) in row["cases"].as_array_mut().unwrap().iter_mut().enumerate() {
                case["reason"] = json!(format!("failure {number}/{index}: {}", "x".repeat(400)));
            }
            row
        };
        results["problems"][0]["submissions"] = (0..400).map(row).collect();
    });
    let page = project.read("out/index.html");
    assert!(page.len() < 4 << 20, "{}", page.len());
    assert!(page.contains("failure 399/0:") && !page.contains("failure 399/49:"));
    assert!(page.contains(r#""bare":true"#));
    assert!(project.read("out/results.json").contains("failure 399/49:"));
}

#[test]
fn a_regrade_leaves_none_of_the_old_output_in_the_results() {
    let project = Project::adder("");
    project.shell("ann.sh", "echo FIRST").shell("ben.sh", "echo OTHER").grade();
    project.student("ann.sh", ADD).grade_with("--student ann").exits(0);
    let results = project.read("out/results.json");
    assert!(!results.contains("FIRST") && results.contains("echo OTHER"));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_opens_with_what_to_check_and_says_what_it_leaves_out() {
    let project = talkative_class(28);
    project.grade().exits(1);
    rewrite(&project, |results| {
        let note = json!([{ "kind": "copy_left_out", "text": MARKUP }]);
        results["problems"][0]["submissions"][0]["notes"] = note;
    });
    let mut page = Browser::open(&project, "out/index.html");
    let list = "document.querySelector('header + section').innerText";
    page.shows(list, "Before you publish")
        .shows(list, "30 zeros")
        .shows(list, "copy left out (s0)");
    page.click(".is-note summary").shows(list, MARKUP).click(".is-note li button");
    page.shows(DRAWER, MARKUP).shows(DRAWER, "s0 case 10 line 1 ");
    page.click(".strip button:last-child").shows(DRAWER, "printed too much to store");
    let cut = "report.problems[0].rows[0].cells.findIndex(([n]) => report.outcomes[n].cut) + 1";
    let tab = format!(".strip button:nth-child({})", page.eval(cut));
    page.click(&tab).shows(DRAWER, "It is in results.json");
}
