//! What there is to say about a failed case, in the order in which every text report says it.

use crate::model::{CaseInfo, CaseResult, Counterexample, Diff, DiffLine, Excerpts};

pub enum Detail<'a> {
    /// A short remark, with what kind it is (or nothing).
    Remark(&'static str, &'a str),
    /// Some lines under a heading.
    Block(&'static str, &'a str),
    Diff(&'a Diff),
}

/// Only for staff, or for a case that is not hidden. `staff` adds what checkers say to staff alone.
pub fn parts<'a>(
    info: &'a CaseInfo,
    result: &'a CaseResult,
    excerpts: &'a Excerpts,
    staff: bool,
) -> Vec<Detail<'a>> {
    let block = |heading, key| excerpts.text(key).map(|text| Detail::Block(heading, text));
    let diff = excerpts.diff(result.diff);
    let transcript = block("transcript (> from the program, < to it)", result.transcript);
    let is_wrong = result.verdict == crate::model::Verdict::WrongAnswer;
    // An interactor's input holds the secret that the program is to find.
    let input = block("input", info.input).filter(|_| staff || transcript.is_none());
    let parts = [
        result.reason.as_deref().map(|reason| Detail::Remark("", reason)),
        result
            .staff_message
            .as_deref()
            .filter(|_| staff)
            .map(|message| Detail::Remark("checker", message)),
        result.hint.as_ref().map(|hint| Detail::Remark("hint", &hint.text)),
        info.feedback.as_deref().map(|feedback| Detail::Remark("feedback", feedback)),
        info.invocation.as_deref().map(|invocation| Detail::Block("run", invocation)),
        input,
        diff.map(Detail::Diff),
        block("expected", info.expected).filter(|_| {
            diff.is_none() && transcript.is_none() && is_wrong && result.output.is_some()
        }),
        block("output", result.output).filter(|_| diff.is_none()),
        transcript,
        block("stderr", result.stderr),
    ];
    parts.into_iter().flatten().collect()
}

pub fn counterexample(found: &Counterexample) -> Vec<Detail<'_>> {
    let blocks =
        [("input", &found.input), ("expected", &found.expected), ("output", &found.actual)];
    let reason = found.reason.as_deref().map(|reason| Detail::Remark("", reason));
    reason.into_iter().chain(blocks.map(|(heading, text)| Detail::Block(heading, text))).collect()
}

/// A row's two line numbers and its sign: `-` for expected, `+` for what the program printed.
pub fn gutter(row: &DiffLine, width: usize) -> (String, char) {
    let [expected, actual] = [row.expected, row.actual]
        .map(|number| number.map(|number| number.to_string()).unwrap_or_default());
    let sign = match (row.expected, row.actual) {
        (Some(_), None) => '-',
        (None, Some(_)) => '+',
        _ => ' ',
    };
    (format!("{expected:>width$} {actual:>width$}"), sign)
}

pub fn gutter_width(diff: &Diff) -> usize {
    diff.rows
        .iter()
        .flat_map(|row| [row.expected, row.actual])
        .flatten()
        .max()
        .unwrap_or(1)
        .to_string()
        .len()
}

/// The parts as plain text.
pub fn plain(parts: &[Detail]) -> String {
    let lines = parts.iter().map(|part| match part {
        Detail::Remark("", text) => (*text).to_owned(),
        Detail::Remark(kind, text) => format!("{kind}: {text}"),
        Detail::Block(heading, text) => format!("\n{heading}:\n{}", text.trim_end()),
        Detail::Diff(diff) => {
            diff.rows.iter().fold("\ndiff (- expected, + actual):".to_owned(), |text, row| {
                let (numbers, sign) = gutter(row, gutter_width(diff));
                format!("{text}\n{numbers} {sign} {}", row.pieces.concat())
            })
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn of_counterexample(counterexample: &crate::model::Counterexample) -> Vec<Detail<'_>> {
    let crate::model::Counterexample { input, expected, actual, reason, .. } = counterexample;
    let blocks =
        [("input", input), ("expected", expected), ("actual", actual)].map(|(heading, text)| {
            Detail::Block(heading, if text.is_empty() { "(nothing)" } else { text })
        });
    reason.iter().map(|reason| Detail::Remark("", reason)).chain(blocks).collect()
}
