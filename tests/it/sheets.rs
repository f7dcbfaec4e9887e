//! Ids, lengths of time and maximum points, as people and platforms write them.

use crate::support::{ADD, Project, SUBTRACT};

#[test]
fn a_column_of_maximum_points_gives_the_scale() {
    let project = Project::adder("");
    project.student("1.sh", ADD).student("2.sh", SUBTRACT);
    project.file("book.csv", "SID,Lab,Lab - Max Points\n1,,50.0\n2,,50.0\n");
    let run = project.grade_with("--gradebook book.csv --column Lab");
    assert_eq!(
        project.read("out/gradebook.csv"),
        "SID,Lab,Lab - Max Points\n1,50,50.0\n2,25,50.0\n"
    );
    assert!(!run.results["before_you_publish"].to_string().contains("--out-of"));
}

#[test]
fn a_maximum_that_is_not_read_is_listed() {
    let project = Project::adder("");
    project.student("1.sh", ADD).student("2.sh", SUBTRACT);
    for (column, others, is_listed) in [
        ("Lab [Gesamtpunktzahl: 25 Punktzahl] |123", "", true),
        ("Assignment: Lab (Percentage)", "", true),
        ("Lab [50]", "", true),
        ("Lab", ",Maximum", true),
        ("Lab 3", ",Quiz - Max Points", false),
    ] {
        let cells = if others.is_empty() { "," } else { ",,50" };
        project.file("book.csv", format!("id,{column}{others}\n1{cells}\n2{cells}\n"));
        let is_in_list = |flags: &str| {
            let run =
                project.grade_with(&format!("--gradebook book.csv --column '{column}' {flags}"));
            run.results["before_you_publish"].to_string().contains("--out-of")
        };
        assert_eq!((is_in_list(""), is_in_list("--out-of 50")), (is_listed, false), "{column}");
        assert!(project.read("out/gradebook.csv").contains("\n2,25"));
    }
}

#[test]
fn students_who_share_a_placeholder_are_known_by_email() {
    let project = Project::adder("");
    let mut metadata = String::new();
    for (number, name, work) in [(1, "ann", ADD), (2, "bo", SUBTRACT)] {
        project.student(&format!("submission_{number}/add.sh"), work);
        metadata += &format!(
            "submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: N/A\n    :email: {name}@example.org\n"
        );
    }
    let run = project.student("submission_metadata.yml", metadata).grade();
    let total = |id| &run.student(id)["total"];
    assert_eq!([total("ann@example.org"), total("bo@example.org")], [2, 1]);
}

#[test]
fn adjustments_take_lengths_in_parts_and_the_courses_own_zone() {
    let project = Project::adder(
        "[policy]\ndue = '2026-03-01 12:00'\ntimezone = 'America/New_York'\npenalty = '50%'",
    );
    project.student("ann.sh", ADD).student("bo.sh", ADD).student("cy.sh", SUBTRACT);
    let adjust = |zone: &str| {
        let rows = format!(
            "student,extension,submitted\nann,1 day 12 hours,2026-03-02 23:30 {zone}\n\
             bo,1 day 11 hours,2026-03-02 23:30\ncy,2026-03-03 08:00 EST,2026-03-03 07:00\n"
        );
        project.file("out/adjustments.csv", rows).grade()
    };
    let run = adjust("EST");
    assert_eq!(["ann", "bo", "cy"].map(|id| &run.student(id)["total"]), [2, 1, 1]);
    adjust("PST").exits(2);
}
