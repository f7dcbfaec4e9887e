//! Reading the tests in a JUnit XML report, or in several that follow each other.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::xml::{self, Piece, Tag};
use crate::content::{decode, normalise};
use crate::model::{Digest, escape_controls, escape_line, shorten};

/// A report is read no further than this many tests.
const MOST_TESTS: usize = 500_000;
/// The names of suites that lie deeper than this are not kept.
const MOST_SUITES: usize = 8;
/// A failure's text is read no further than this many bytes.
const MOST_TEXT: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Reported {
    /// `CLASSNAME.NAME`, which other tests may share.
    pub name: String,
    /// The hash of the names of the suites around it.
    pub scope: Option<Digest>,
    /// Those names themselves, from the outermost on.
    pub suites: Arc<[String]>,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Passed,
    Failed(String),
    Skipped,
}

/// The tests in the order of the report, or `None` if this is no report at all. A test whose element
/// is cut short counts only if it is seen to fail.
pub fn read(bytes: &[u8]) -> Option<Vec<Reported>> {
    let text = text_of(bytes);
    let mut reader = Reader::default();
    for piece in xml::pieces(&text) {
        match piece {
            _ if reader.tests.len() >= MOST_TESTS => break,
            Piece::Open(tag) => {
                reader.open(&tag);
                if tag.is_empty {
                    reader.close(tag.name);
                }
            }
            Piece::Close(name) => reader.close(name),
            Piece::Text(text) => reader.add_text(|| xml::unescape(text)),
            Piece::Verbatim(text) => reader.add_text(|| text.to_owned()),
        }
    }
    reader.finish_test(false);
    reader.is_report.then_some(reader.tests)
}

/// A report is UTF-8 unless it declares otherwise, so that a stray byte in one message cannot change
/// how the names of other tests are read.
fn text_of(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(60)]).to_lowercase();
    if start.starts_with("<?xml") && (start.contains("iso-8859") || start.contains("windows-")) {
        return decode(bytes);
    }
    String::from_utf8_lossy(&normalise(bytes)).into_owned()
}

/// A test's name as the results have it.
pub fn safe_name(name: &str) -> String {
    escape_line(&shorten(name, 200))
}

/// A failure's message as the results have it.
pub fn safe_message(message: &str) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\x1b|#x1B)\[[0-9;]*m").expect("a valid pattern"));
    escape_controls(shorten(COLOUR.replace_all(message, "").trim(), 1000).as_bytes())
}

#[derive(Default)]
struct Reader {
    is_report: bool,
    /// The scope of each suite that is open, and the names that lead to it.
    scopes: Vec<(Digest, Arc<[String]>)>,
    test: Option<OpenTest>,
    tests: Vec<Reported>,
}

#[derive(Default)]
struct OpenTest {
    name: String,
    is_skipped: bool,
    failure: Option<Failure>,
    /// The element inside it that is open. Tags within that one are the program's own text.
    inside: Option<String>,
    /// Whether that element is `failure`'s.
    is_in_failure: bool,
}

#[derive(Default)]
struct Failure {
    message: Option<String>,
    kind: Option<String>,
    text: String,
}

impl Reader {
    fn open(&mut self, tag: &Tag) {
        match (tag.name, &mut self.test) {
            ("testcase", _) => {
                self.finish_test(false);
                (self.is_report, self.test) = (true, Some(OpenTest::new(tag)));
            }
            (_, Some(test)) => test.open(tag),
            ("testsuite", None) => {
                self.is_report = true;
                let ((scope, outer), name) =
                    (self.scopes.last().cloned().unzip(), tag.attribute("name"));
                let scope = Digest::of(&(scope, &name));
                let outer = outer.unwrap_or_default();
                let names =
                    outer.iter().cloned().chain(name.as_deref().map(safe_name)).take(MOST_SUITES);
                self.scopes.push((scope, names.collect()));
            }
            (name, None) => self.is_report |= name == "testsuites",
        }
    }

    fn close(&mut self, name: &str) {
        match (name, &mut self.test) {
            ("testcase", _) => self.finish_test(true),
            (_, Some(test)) if test.inside.as_deref() == Some(name) => {
                (test.inside, test.is_in_failure) = (None, false);
            }
            ("testsuite", None) => drop(self.scopes.pop()),
            _ => {}
        }
    }

    fn add_text(&mut self, text: impl FnOnce() -> String) {
        if let Some(OpenTest { failure: Some(failure), is_in_failure: true, .. }) = &mut self.test
            && failure.text.len() < MOST_TEXT
        {
            failure.text += &text();
        }
    }

    fn finish_test(&mut self, is_whole: bool) {
        let Some(OpenTest { name, is_skipped, failure, .. }) = self.test.take() else { return };
        let status = match failure {
            _ if is_skipped => Status::Skipped,
            Some(failure) => Status::Failed(failure.message()),
            None if is_whole => Status::Passed,
            None => return,
        };
        let (scope, suites) = self.scopes.last().cloned().unzip();
        self.tests.push(Reported { name, scope, suites: suites.unwrap_or_default(), status });
    }
}

impl OpenTest {
    fn new(tag: &Tag) -> Self {
        let parts = ["classname", "name"].iter().filter_map(|key| tag.attribute(key));
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        // GoogleTest and CTest say in attributes how a test went.
        let states = ["status", "result"].map(|key| tag.attribute(key).unwrap_or_default());
        let is_any = |words: &[&str]| states.iter().any(|state| words.contains(&state.as_str()));
        Self {
            name: safe_name(&parts.join(".")),
            is_skipped: is_any(&["notrun", "suppressed", "disabled", "skipped"]),
            failure: is_any(&["fail", "failed"]).then(Failure::default),
            ..Self::default()
        }
    }

    fn open(&mut self, tag: &Tag) {
        if self.inside.is_some() {
            return;
        }
        let has_failed = self.failure.as_ref().is_some_and(|failure| failure.kind.is_some());
        match tag.name {
            "failure" | "error" if !has_failed => {
                let (message, kind) = (tag.attribute("message"), tag.attribute("type"));
                let kind = Some(kind.unwrap_or_default());
                self.failure = Some(Failure { message, kind, text: String::new() });
                self.is_in_failure = true;
            }
            "skipped" => self.is_skipped |= !has_failed,
            "failure" | "error" | "system-out" | "system-err" => {}
            name if name.starts_with("flaky") || name.starts_with("rerun") => {}
            _ => return,
        }
        self.inside = Some(tag.name.to_owned());
    }
}

impl Failure {
    fn message(&self) -> String {
        let texts = [self.message.as_deref(), Some(&self.text), self.kind.as_deref()];
        let text = texts.into_iter().flatten().map(str::trim).find(|text| !text.is_empty());
        // Where pytest cannot load a file, the cause is the last line of the text.
        let cause = self.text.trim().lines().last().filter(|_| text == Some("collection failure"));
        safe_message(cause.or(text).unwrap_or("the test failed"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statuses(xml: &[u8]) -> Vec<(String, Status)> {
        read(xml).unwrap().into_iter().map(|test| (test.name, test.status)).collect()
    }

    #[test]
    fn a_damaged_test_spoils_no_other() {
        let failed = |message: &str| Status::Failed(message.into());
        let table: [(&[u8], Status); 12] = [
            (b"<failure message='\x1b[31mred\x1b[0m'/>", failed("red")),
            (b"<failure message='&#27;&#x0;&#xd800;'/>", failed("␛␀&#xd800;")),
            (b"<failure message='a < b && \xff'/>", failed("a < b && \u{fffd}")),
            (b"<failure message=\"said \"no\" twice\">x</failure>", failed("said")),
            (b"<error>1 < 2 <!-- &amp; <![CDATA[</error>", failed("1 < 2 <!-- & <![CDATA[")),
            (
                b"<failure><![CDATA[<testcase name='x'/>]]></failure>",
                failed("<testcase name='x'/>"),
            ),
            (b"<failure type='Boom'/><skipped/>", failed("Boom")),
            (b"<system-out>x</system-out><failure/>", failed("the test failed")),
            (b"<skipped type='todo'/><failure/>", Status::Skipped),
            (b"<system-out>\0<error> <b</system-out>", Status::Passed),
            (b"<!-- <failure/> --><flakyFailure message='once'/>", Status::Passed),
            (b"<properties><property name='a' value='<failure/>'/></properties>", Status::Passed),
        ];
        for (inner, status) in table {
            let before = "noise <testsuite><testcase name='é'/><testcase classname='c' name='b'>";
            let xml = [before.as_bytes(), inner, b"</testcase><testcase name='z'/></testsuite>"];
            let wanted = [("é", Status::Passed), ("c.b", status), ("z", Status::Passed)];
            assert_eq!(statuses(&xml.concat()), wanted.map(|(name, status)| (name.into(), status)));
        }
    }

    #[test]
    fn a_test_that_is_cut_short_has_not_passed() {
        let xml = "<testsuite><testcase name='a'/><testcase name='b'><system-out>x</system-out></testcase>";
        for end in "<testsuite><testcase name='a'/>".len()..xml.len() - 1 {
            assert_eq!(statuses(&xml.as_bytes()[..end]), [("a".into(), Status::Passed)]);
        }
    }

    #[test]
    fn attributes_may_say_how_a_test_went() {
        let xml = b"<testcase name='a' status='notrun'/><testcase name='b' status='fail'/>";
        let failed = Status::Failed("the test failed".into());
        assert_eq!(statuses(xml), [("a".into(), Status::Skipped), ("b".into(), failed)]);
    }

    #[test]
    fn other_text_is_no_report() {
        assert_eq!(read(b"<html>3 passed</html>"), None);
        assert_eq!(read(b"<testsuites/>"), Some(Vec::new()));
    }
}
