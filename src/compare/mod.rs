//! Deciding whether an output is right, and saying where and why it is not.
//!
//! The verdict comes from one pass over both outputs (`walk`), or from a search (`search`,
//! `extract`). The message, the diff and the hint are made afterwards, and cannot change it.

mod align;
mod cursor;
mod diff;
mod extract;
mod hint;
mod inline;
mod message;
mod number;
pub mod python;
mod search;
#[cfg(test)]
mod tests;
mod text;
mod walk;
mod window;

use std::io::{self, Read, Seek};

use crate::model::{Comparison, Diff, Hint, Mode};
use window::Windows;

/// How an output differs from the expected one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// One short sentence, safe to show.
    pub message: String,
    pub diff: Option<Diff>,
    pub hint: Option<Hint>,
}

/// A failure of the judge or of the problem, never of the student.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("cannot read an output: {0}")]
    Io(#[from] io::Error),
    #[error(
        "`{pattern}` is not a regular expression: {reason}; \
         to match one of ( ) [ ] {{ }} . * + ? | ^ $ itself, put a backslash before it"
    )]
    BadPattern { pattern: String, reason: String },
    #[error("every output contains an empty text; set `expected` to the text that must appear")]
    EmptyText,
    #[error(
        "every output matches the pattern `{0}`; \
         make it require some text, or anchor it with \\A and \\z"
    )]
    MatchesAnything(String),
    #[error(
        "`extract` finds nothing in the expected output, which is empty; \
         set `expected` to the value that the pattern should capture"
    )]
    NothingToExtract,
    #[error("`extract` is empty; give it a pattern such as 'median is (\\d+)', or remove it")]
    EmptyExtract,
    #[error(
        "`{text}` is not a Python literal: {reason}; write a value such as 42, 2.5, True, None, \
         [1, 2], {{'a': 1}} or 'text' (strings need quotes)"
    )]
    BadLiteral { text: String, reason: &'static str },
}

/// Holds `actual` against `expected`. Both readers must stand at their start.
pub fn compare(
    how: &Comparison,
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> Result<Option<Mismatch>, CompareError> {
    if let Some(pattern) = &how.extract {
        return extract::compare(how, pattern, &read_all(expected)?, &read_all(actual)?);
    }
    if search::is_search(how.mode) {
        return search::compare(how, &read_all(expected)?, &read_all(actual)?);
    }
    let Some(windows) = Windows::at_first_difference(how, expected, actual)? else {
        return Ok(None);
    };
    Ok(Some(Mismatch {
        message: message::describe(how, &windows),
        diff: Some(diff::build(how, &windows)),
        hint: hint::find(how, &windows, expected, actual)?,
    }))
}

/// A diff alone, for when a checker has rejected an output. `None` if the two agree as `lines`.
pub fn diff(
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> io::Result<Option<Diff>> {
    let how = Comparison::default();
    let windows = Windows::at_first_difference(&how, expected, actual)?;
    Ok(windows.map(|windows| diff::build(&how, &windows)))
}

/// Finds, before any grading, a bad pattern or a check that no output could fail.
pub fn validate(how: &Comparison, expected: &[u8]) -> Result<(), CompareError> {
    match &how.extract {
        Some(pattern) => extract::validate(how, pattern, expected),
        None => search::validate(how, expected),
    }
}

/// `how`, in another mode.
fn in_mode(how: &Comparison, mode: Mode) -> Comparison {
    Comparison { mode, ..how.clone() }
}

fn read_all(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
