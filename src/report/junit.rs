//! `junit.xml`: a suite for each submission, and a test for each case.
//!
//! It is written as a stream, since a large class has too many cases to build as a tree. CI systems
//! show this file to students, so it is made from their view of the results.

use std::borrow::Cow;
use std::io::{self, Write};

use super::details;
use super::view::{CaseView, View};
use crate::model::{Verdict, escape_controls, shorten};

/// GitLab refuses a file over 30 MB, so details of failures are left out after this many bytes.
const DETAIL_BYTES: usize = 10_000_000;

/// Every file that the judge writes has this near its start.
pub const MARK: &str = "<testsuites name=\"judge\" ";

/// Escapes text for XML. [`escape_controls`] replaces every character that XML forbids.
fn escape(text: &str, attribute: bool) -> Cow<'_, str> {
    let is_plain = |byte| match byte {
        b'&' | b'<' | b'>' => false,
        b'"' | b'\n' => !attribute,
        _ => (b' '..=b'~').contains(&byte),
    };
    if text.bytes().all(is_plain) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in escape_controls(text.as_bytes()).chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if attribute => escaped.push_str("&quot;"),
            '\n' if attribute => escaped.push_str("&#10;"),
            _ => escaped.push(c),
        }
    }
    Cow::Owned(escaped)
}

/// The element that marks a case as not passed. Extra credit cannot fail a build.
fn element(case: &CaseView) -> Option<&'static str> {
    match case.verdict {
        Verdict::Accepted => None,
        Verdict::JudgeError => Some("error"),
        Verdict::Skipped => Some("skipped"),
        _ if case.extra_credit => Some("skipped"),
        _ => Some("failure"),
    }
}

fn seconds(case: &CaseView) -> f64 {
    case.measured().map_or(0.0, |measured| measured.wall_ms / 1000.0)
}

fn counts<'a>(cases: impl Iterator<Item = CaseView<'a>>) -> String {
    let (mut tests, mut marked, mut time) = (0, [0; 3], 0.0);
    for case in cases {
        (tests, time) = (tests + 1, time + seconds(&case));
        if let Some(index) =
            ["failure", "error", "skipped"].iter().position(|&name| Some(name) == element(&case))
        {
            marked[index] += 1;
        }
    }
    let [failures, errors, skipped] = marked;
    format!(
        r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.3}""#
    )
}

fn property(name: &str, value: &str) -> String {
    format!("<property name=\"{name}\" value=\"{}\"/>", escape(value, true))
}

pub fn write(view: View, out: &mut dyn Write) -> io::Result<()> {
    let works = view.works();
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{MARK}{}>",
        counts(works.clone().flat_map(|work| work.cases()))
    )?;
    let (mut room, partial) = (DETAIL_BYTES, view.partial());
    for work in works {
        // GitLab drops a test whose class and name it has seen before.
        let suite = format!("{}/{}", escape(work.problem, true), escape(work.name, true));
        writeln!(out, "<testsuite name=\"{suite}\" {}>", counts(work.cases()))?;
        write!(out, "<properties>{}", property("isolation", &view.isolation.to_string()))?;
        let partial = partial.iter().map(|text| property("partial", text));
        let notes = work.notes.iter().map(|note| property("note", &note.text));
        writeln!(out, "{}</properties>", partial.chain(notes).collect::<String>())?;
        let mut logs = work.logs().concat();
        for case in work.cases() {
            let (name, time) = (escape(case.name, true), seconds(&case));
            write!(out, "<testcase classname=\"{suite}\" name=\"{name}\" time=\"{time:.3}\"")?;
            let Some(element) = element(&case) else {
                writeln!(out, "/>")?;
                continue;
            };
            // Jenkins shows the message, and GitLab the body.
            let message =
                match case.reason().or(work.reason.filter(|_| case.verdict == work.verdict)) {
                    Some(reason) => format!("{}: {}", case.verdict, shorten(reason, 200)),
                    None => case.verdict.to_string(),
                };
            let details = match case.verdict {
                _ if room == 0 => format!("{message}\n{}", details::LEFT_OUT_OF_FILE),
                // The compiler's output is shown once, with the first case that has a compile
                // error.
                Verdict::CompileError => std::mem::take(&mut logs),
                _ => details::plain(&case.details()),
            };
            let body = escape(if details.is_empty() { &message } else { &details }, false);
            room = room.saturating_sub(body.len());
            writeln!(
                out,
                "><{element} type=\"{}\" message=\"{}\">{body}</{element}></testcase>",
                case.verdict,
                escape(&message, true)
            )?;
        }
        writeln!(out, "</testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
