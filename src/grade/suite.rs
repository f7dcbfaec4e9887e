//! Test suites: reading a JUnit file, and making each of its tests a case.

use std::collections::HashMap;

use super::outcome::Outcome;
use crate::model::{Case, Ran, Verdict, escape_controls, shorten};

const SKIPPED: &str = "the test was skipped";

/// The outcome of a whole suite: accepted if it left a report, whatever that says.
pub fn outcome(junit: &str, ran: &Ran) -> Outcome {
    let report = ran
        .files
        .last()
        .and_then(Option::as_ref)
        .ok_or_else(|| format!("the suite ended without writing {junit}"));
    let parse = |bytes: &[u8]| {
        read(&crate::content::decode(bytes)).map_err(|error| {
            format!(
                "{junit} is not a JUnit report: {}",
                shorten(&escape_controls(error.to_string().as_bytes()), 200)
            )
        })
    };
    match report.map(|data| data.bytes()) {
        Ok(Err(error)) => Outcome::judge_error(error),
        Ok(Ok(bytes)) => parse(&bytes).map_or_else(
            |reason| Outcome::new(Verdict::RuntimeError, Some(reason)),
            |tests| Outcome { tests, ..Outcome::accepted() },
        ),
        Err(reason) => Outcome::new(Verdict::RuntimeError, Some(reason)),
    }
}

/// Each test's name, and its message if it did not pass.
fn read(xml: &str) -> Result<Vec<(String, Option<String>)>, roxmltree::Error> {
    let document = roxmltree::Document::parse_with_options(
        xml,
        roxmltree::ParsingOptions { nodes_limit: 1_000_000, ..Default::default() },
    )?;
    let mut seen: HashMap<String, usize> = HashMap::new();
    let mut tests: Vec<(String, Option<String>)> = Vec::new();
    for node in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let parts: Vec<_> = ["classname", "name"]
            .iter()
            .filter_map(|key| node.attribute(*key))
            .filter(|part| !part.is_empty())
            .collect();
        let name = crate::model::escape_line(&shorten(&parts.join("."), 200));
        let complaint = node.children().find(|child| {
            ["failure", "error", "skipped"].iter().any(|tag| child.has_tag_name(*tag))
        });
        let message = complaint.map(|complaint| {
            let text =
                [complaint.attribute("message"), complaint.text(), complaint.attribute("type")]
                    .into_iter()
                    .flatten()
                    .map(str::trim)
                    .find(|text| !text.is_empty());
            // Where pytest cannot load a suite, the cause is the last line of the text.
            let cause = complaint.text().and_then(|text| text.trim().lines().last());
            let text = cause.filter(|_| text == Some("collection failure")).or(text);
            if complaint.has_tag_name("skipped") {
                SKIPPED.into()
            } else {
                escape_controls(shorten(text.unwrap_or("the test failed"), 1000).as_bytes())
            }
        });
        let count = seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 {
            tests.push((name, message));
            continue;
        }
        // pytest lists a test again when its teardown fails.
        if let Some((_, first)) =
            tests.iter_mut().rev().take(1000).find(|(other, _)| *other == name)
        {
            *first = first.take().or_else(|| message.clone());
        }
        tests.push((format!("{name} #{count}"), message));
    }
    Ok(tests)
}

/// A case for each test that the reference did not skip.
pub fn expand(suite: &Case, reference: &Outcome) -> Vec<Case> {
    let run = reference.tests.iter().filter(|(_, message)| message.as_deref() != Some(SKIPPED));
    suite.tests(&run.map(|(test, _)| test.clone()).collect::<Vec<_>>()).collect()
}

/// The part of a suite's outcome that concerns one test.
pub fn outcome_of(test: &str, suite: &Outcome) -> Outcome {
    let with_output = |outcome: Outcome| Outcome {
        output: suite.output.clone(),
        stderr: suite.stderr.clone(),
        ..outcome
    };
    let outcome = match suite.tests.iter().find(|(name, _)| name == test) {
        _ if suite.verdict != Verdict::Accepted => {
            with_output(Outcome::new(suite.verdict, suite.reason.clone()))
        }
        Some((_, None)) => Outcome::accepted(),
        Some((_, Some(message))) => Outcome::wrong(message),
        None => with_output(Outcome::new(
            Verdict::RuntimeError,
            Some("the suite did not get as far as this test".into()),
        )),
    };
    // The suite's output holds timings, so a test stands for itself in the digest.
    Outcome {
        ran: suite.ran.map(|(usage, _)| (usage, crate::model::Digest::of(&outcome.reason))),
        ..outcome
    }
}
