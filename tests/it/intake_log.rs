//! What `-v` says about finding submissions and reading a gradebook.

use crate::support::{ADD, Project};

#[test]
fn the_log_says_whose_each_entry_is_and_what_was_left_out() {
    let project = Project::adder("");
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["add.sh", "__MACOSX/one", "__MACOSX/two"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, ADD.as_bytes()).unwrap();
    }
    project
        .student("ann/add.sh", ADD)
        .student("ann/add.sh~", "private words")
        .student("bo.zip", zip.finish().unwrap().into_inner())
        .student(".hidden", "private words")
        .file("book.csv", b"name;id\nZo\xeb;ann\nCy;cy\n");
    let log = project.grade_with("-v --gradebook book.csv").exits(0).stderr;
    for line in [
        "class is laid out as <student>",
        "not taking class/.hidden for a submission: its name starts with a dot",
        "leaving out __MACOSX in class/bo.zip: it is clutter",
        "bo.zip is the work of student bo on p, and is read from class/bo.zip",
        "book.csv is encoded in windows-1252, with `;` between cells",
        "book.csv is a roster",
        "book.csv has its ids in column 2, `id`, and the grades go in a new column 3, `score`",
        "line 3 of book.csv matches no student",
    ] {
        assert_eq!(log.matches(line).count(), 1, "{line:?} in:\n{log}");
    }
    assert!(log.contains("ann/add.sh~: it is clutter"), "{log}");
    assert!(!log.contains("private words"), "{log}");
}
