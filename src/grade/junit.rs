//! Reading a JUnit XML report.

use std::collections::HashMap;

use roxmltree::{Document, Node, ParsingOptions};

use super::outcome::TestStatus;
use crate::model::{escape_controls, escape_line, shorten};

/// The name and the status of each test, in the order of the report.
pub fn read(xml: &str) -> Result<Vec<(String, TestStatus)>, roxmltree::Error> {
    let options = ParsingOptions { nodes_limit: 1_000_000, ..Default::default() };
    let document = Document::parse_with_options(xml, options)?;
    // For each name, this holds its first index and how often it has been seen.
    let mut seen: HashMap<String, (usize, usize)> = HashMap::new();
    let mut tests: Vec<(String, TestStatus)> = Vec::new();
    for node in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let (name, status) = (name_of(node), status_of(node));
        let (first, count) = seen.entry(name.clone()).or_insert((tests.len(), 0));
        *count += 1;
        if *count == 1 {
            tests.push((name, status));
            continue;
        }
        // A test is listed again when its teardown fails.
        if tests[*first].1 == TestStatus::Passed {
            tests[*first].1 = status.clone();
        }
        tests.push((format!("{name} #{count}"), status));
    }
    Ok(tests)
}

fn name_of(test: Node) -> String {
    let parts = ["classname", "name"].iter().filter_map(|key| test.attribute(*key));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    escape_line(&shorten(&parts.join("."), 200))
}

fn status_of(test: Node) -> TestStatus {
    let is_complaint =
        |child: &Node| ["failure", "error", "skipped"].iter().any(|tag| child.has_tag_name(*tag));
    let Some(complaint) = test.children().find(is_complaint) else { return TestStatus::Passed };
    if complaint.has_tag_name("skipped") {
        return TestStatus::Skipped;
    }
    let texts = [complaint.attribute("message"), complaint.text(), complaint.attribute("type")];
    let text = texts.into_iter().flatten().map(str::trim).find(|text| !text.is_empty());
    // Where a runner cannot load a suite, the cause is the last line of the text.
    let cause = complaint.text().and_then(|text| text.trim().lines().last());
    let text = cause.filter(|_| text == Some("collection failure")).or(text);
    TestStatus::Failed(escape_controls(shorten(text.unwrap_or("the test failed"), 1000).as_bytes()))
}
