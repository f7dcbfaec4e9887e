//! The tests of suites in a copy: the tables that add to them, and keeping hidden ones out of a kit.

use std::collections::HashSet;

use super::error::{ExportError, refuse};
use super::keys::Keys;
use crate::model::{Case, File, Kind, Problem, Test, function_of};

/// A `[[case]]` table for each test that differs from the rest of its suite.
pub fn test_tables(problem: &Problem) -> Vec<Keys> {
    let mut tables = Vec::new();
    for case in &problem.cases {
        for test in case.kind.tests() {
            let mut keys = Keys::default();
            let group = test.group.filter(|_| test.group != case.group);
            keys.set("group", group.map(|group| &problem.groups[group].name))
                .set("points", test.points.filter(|_| test.has_own_points))
                .change("hidden", test.hidden, case.hidden)
                .change("feedback", &test.feedback, &case.feedback);
            if !keys.0.is_empty() {
                keys.set("name", format!("{}/{}", case.name, test.name));
                tables.push(keys);
            }
        }
    }
    tables
}

/// A kit has no reference, so the settings that a suite takes from it become the case's own files.
pub fn keep_settings(case: &mut Case) {
    if let Kind::Suite(suite) = &mut case.kind
        && let Some(pytest) = &mut suite.pytest
    {
        case.files.append(&mut pytest.settings);
    }
}

/// Refuses a kit that would hold a hidden test.
pub fn refuse_hidden_tests(whole: &Problem, kit: &Problem) -> Result<(), ExportError> {
    const REMEDY: &str = "put the hidden tests in a file of their own, in the `files` of a case that is hidden as a whole";
    let is_partly_hidden =
        |case: &&Case| matches!(&case.kind, Kind::Suite(suite) if suite.is_partly_hidden());
    if let Some(case) = kit.cases.iter().find(is_partly_hidden) {
        let name = &case.name;
        return refuse(
            whole,
            format!("the suite `{name}` has both visible and hidden tests; {REMEDY}"),
        );
    }
    let visible = kit.cases.iter().flat_map(|case| case.kind.tests());
    let visible: HashSet<_> = visible.map(|test| function_of(&test.name)).collect();
    let is_secret = |test: &&Test| test.hidden && !visible.contains(function_of(&test.name));
    let given = kit.handin.supplied.iter().chain(kit.cases.iter().flat_map(|case| &case.files));
    for file in given {
        let bytes = file.data.bytes()?;
        let Ok(text) = std::str::from_utf8(&bytes) else { continue };
        let words: HashSet<_> = words_in(text).collect();
        for case in &whole.cases {
            let mut secret = case.kind.tests().iter().filter(is_secret);
            let is_replaced =
                |own: &File| own.path == file.path && own.data.digest != file.data.digest;
            if let Some(test) = secret.find(|test| defines(file, &words, test))
                && !case.files.iter().any(is_replaced)
            {
                let (path, name) = (&file.path, format!("{}/{}", case.name, test.name));
                let cause = format!("the kit would hold {path}, with the hidden test `{name}`");
                return refuse(whole, format!("{cause}; {REMEDY}"));
            }
        }
    }
    Ok(())
}

fn words_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether the file, which has these words, names both the test's function and its class or module.
fn defines(file: &File, words: &HashSet<&str>, test: &Test) -> bool {
    let names = words_in(function_of(&test.name)).rev();
    let mut names = names.filter(|name| !name.starts_with(char::is_numeric));
    let (Some(function), Some(around)) = (names.next(), names.next()) else { return false };
    // GoogleTest writes `TEST(Stack, Pop)`, and a header with `Stack` and `Pop` is not that test.
    let is_test_file = file.path.to_lowercase().contains("test") || words.contains("TEST");
    words.contains(function) && (file.stem() == around || is_test_file && words.contains(around))
}
