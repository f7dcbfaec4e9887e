//! The two ways in which a comparison can fail: the output is wrong, or it cannot be compared.

use std::io;

use crate::model::{Diff, Hint};

/// How an output differs from the expected one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// One short sentence that is safe to show.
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
    #[error(
        "`extract` finds nothing in the reference's output or in this one, and the two differ; \
         set the case's `expected` to the message that must appear"
    )]
    NoValuesInReference,
    #[error(
        "the output has the expected message among other words, which may change its meaning; \
         give the case an `extract` that captures each possible message, \
         or give the score in the adjustments file"
    )]
    UnclearMessage,
    #[error(
        "the output has the expected text where `extract` does not find it; if that is a message, \
         give the case an `extract` that captures it, and if it is a value, write its label in `expected` too"
    )]
    ValueOrMessage,
    #[error(
        "the output is within the tolerance if its commas mark thousands, and not if they separate numbers; \
         give the case a checker, or give the score in the adjustments file"
    )]
    NumberOrList,
    #[error("`extract` is empty; give it a pattern such as 'median is (\\d+)', or remove it")]
    EmptyExtract,
    #[error(
        "`{text}` is not a Python literal: {reason}; write a value such as 42, 2.5, True, None, \
         [1, 2], {{'a': 1}} or 'text' (strings need quotes)"
    )]
    BadLiteral { text: String, reason: &'static str },
}
