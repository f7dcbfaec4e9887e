//! The pieces in which every text report explains a failure.

use std::fmt;

use crate::model::{Counterexample, Diff, DiffLine};

/// A report says this in place of details that it has no room for.
pub const LEFT_OUT_OF_FILE: &str = "(The details are left out, to keep this file small.)";

#[derive(Clone, Copy)]
pub enum Detail<'a> {
    /// Why the case has its verdict.
    Reason(&'a str),
    /// A short remark, with the word that labels it.
    Remark(&'static str, &'a str),
    /// Some lines under a heading.
    Block(Heading, &'a str),
    Diff(&'a Diff),
}

#[derive(Clone, Copy)]
pub enum Heading {
    Run,
    Input,
    Expected,
    Output,
    Actual,
    Transcript,
    Stderr,
    Compiler,
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Run => "run",
            Self::Input => "input",
            Self::Expected => "expected",
            Self::Output => "output",
            Self::Actual => "actual",
            Self::Transcript => "transcript (> from the program, < to it)",
            Self::Stderr => "stderr",
            Self::Compiler => "compiler",
        })
    }
}

/// The details of a counterexample, with `output` as the heading of what the program printed.
pub fn of_counterexample(found: &Counterexample, output: Heading) -> Vec<Detail<'_>> {
    let Counterexample { input, expected, actual, reason, .. } = found;
    let blocks = [(Heading::Input, input), (Heading::Expected, expected), (output, actual)];
    let blocks = blocks.map(|(heading, text)| {
        Detail::Block(heading, if text.is_empty() { "(nothing)" } else { text })
    });
    reason.as_deref().map(Detail::Reason).into_iter().chain(blocks).collect()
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

/// Writes the details as plain text.
pub fn plain(details: &[Detail]) -> String {
    let lines = details.iter().map(|detail| match detail {
        Detail::Reason(text) => (*text).to_owned(),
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
