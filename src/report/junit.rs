//! `junit.xml`: a suite for each submission, and a test for each case.
//!
//! It is written as a stream, since a large class has too many cases to build as a tree. CI systems
//! show this file to students, so it says nothing of a hidden case but its verdict.

use std::io::{self, Write};

use super::failure;
use crate::model::{
    CaseInfo, CaseResult, Excerpts, Results, SubmissionResult, Verdict, shorten, visible,
};

/// GitLab refuses a file over 30 MB, so failures lose their details past this much.
const DETAIL_BYTES: usize = 10_000_000;

/// [`visible`] leaves nothing that XML forbids.
fn escape(text: &str, attribute: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in visible(text.as_bytes()).chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if attribute => escaped.push_str("&quot;"),
            '\n' if attribute => escaped.push_str("&#10;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The element that marks a case as not passed. Extra credit cannot fail a build.
fn element(info: &CaseInfo, result: &CaseResult) -> Option<&'static str> {
    match result.verdict {
        Verdict::Accepted => None,
        Verdict::JudgeError => Some("error"),
        Verdict::Skipped => Some("skipped"),
        _ if info.extra_credit => Some("skipped"),
        _ => Some("failure"),
    }
}

fn counts<'a>(rows: impl Iterator<Item = (&'a [CaseInfo], &'a SubmissionResult)>) -> String {
    let (mut tests, mut marked, mut ms) = (0, [0; 3], 0.0);
    for (info, result) in rows.flat_map(|(infos, row)| infos.iter().zip(&row.cases)) {
        (tests, ms) = (tests + 1, ms + result.wall_ms);
        if let Some(index) = ["failure", "error", "skipped"]
            .iter()
            .position(|&name| Some(name) == element(info, result))
        {
            marked[index] += 1;
        }
    }
    format!(
        r#"tests="{tests}" failures="{}" errors="{}" skipped="{}" time="{:.3}""#,
        marked[0],
        marked[1],
        marked[2],
        ms / 1000.0
    )
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let all = results
        .problems
        .iter()
        .flat_map(|problem| problem.submissions.iter().map(|row| (problem.cases.as_slice(), row)));
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"judge\" {}>",
        counts(all)
    )?;
    let mut room = DETAIL_BYTES;
    for problem in &results.problems {
        let names: Vec<_> = problem.cases.iter().map(|case| escape(&case.name, true)).collect();
        for row in &problem.submissions {
            // GitLab drops a test whose class and name it has seen before.
            let suite = escape(&format!("{}/{}", problem.id, row.name), true);
            writeln!(
                out,
                "<testsuite name=\"{suite}\" {}>",
                counts([(problem.cases.as_slice(), row)].into_iter())
            )?;
            writeln!(
                out,
                "<properties><property name=\"isolation\" value=\"{}\"/></properties>",
                results.isolation
            )?;
            for (index, (info, result)) in problem.cases.iter().zip(&row.cases).enumerate() {
                write!(
                    out,
                    "<testcase classname=\"{suite}\" name=\"{}\" time=\"{:.3}\"",
                    names[index],
                    result.wall_ms / 1000.0
                )?;
                let Some(element) = element(info, result) else {
                    writeln!(out, "/>")?;
                    continue;
                };
                // Jenkins shows the message, and GitLab the body.
                let message = match &result.reason {
                    Some(reason)
                        if !(info.hidden
                            && (result.ran() || result.verdict == Verdict::JudgeError)) =>
                    {
                        format!("{}: {}", result.verdict, shorten(reason, 200))
                    }
                    _ => result.verdict.to_string(),
                };
                let details = if room > 0 {
                    details(info, result, row, index == 0, &results.excerpts)
                } else {
                    String::new()
                };
                let body = escape(if details.is_empty() { &message } else { &details }, false);
                room = room.saturating_sub(body.len());
                writeln!(
                    out,
                    "><{element} type=\"{}\" message=\"{}\">{body}</{element}></testcase>",
                    result.verdict,
                    escape(&message, true)
                )?;
            }
            writeln!(out, "</testsuite>")?;
        }
    }
    writeln!(out, "</testsuites>")
}

fn details(
    info: &CaseInfo,
    result: &CaseResult,
    row: &SubmissionResult,
    first: bool,
    excerpts: &Excerpts,
) -> String {
    match result.verdict {
        Verdict::CompileError if first => row
            .builds
            .iter()
            .filter(|build| !build.hidden)
            .filter_map(|build| excerpts.text(build.log))
            .collect(),
        _ if info.hidden || !result.ran() => String::new(),
        _ => failure::plain(&failure::parts(info, result, excerpts, false)),
    }
}
