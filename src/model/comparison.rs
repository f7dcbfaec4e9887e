//! How an output is compared with the expected one, and what a difference looks like.

use serde::{Deserialize, Serialize};

use super::json::exact_list;

/// The built-in ways to compare two outputs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Line by line. Trailing spaces, final blank lines and CRLF do not count.
    #[default]
    Lines,
    /// Word by word. The kind and amount of white space do not count.
    Tokens,
    /// Every byte counts.
    Exact,
    /// The expected text appears somewhere in the output.
    Contains,
    /// The expected text is a regular expression that matches somewhere in the output.
    Regex,
}

/// Two numbers match if they are within either bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    /// A share of the expected number.
    pub relative: f64,
}

impl Tolerance {
    /// This covers what the order of additions does to a float, and nothing that a task could be about.
    pub const ROUNDING: Self = Self { absolute: 1e-12, relative: 1e-12 };
}

/// Which letters count as the same in either case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Folding {
    #[default]
    None,
    /// Only A to Z, as in the ICPC default validator.
    Ascii,
    Unicode,
}

/// Everything that a built-in comparison needs to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: Mode,
    pub tolerance: Option<Tolerance>,
    pub folding: Folding,
    /// A regular expression: only what it captures in each output is compared.
    pub extract: Option<String>,
    /// Follow the ICPC default validator, where a number is always a whole word.
    pub icpc: bool,
}

/// A limited part of two outputs, around their first difference.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diff {
    #[serde(deserialize_with = "exact_list")]
    pub rows: Vec<DiffLine>,
    /// Whether either output goes on past the last row.
    pub more: bool,
}

/// One line of a diff. It has both line numbers where the outputs agree, and one where they do not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DiffLine {
    /// Its number in the expected output, from 1.
    pub expected: Option<u64>,
    /// Its number in the program's output, from 1.
    pub actual: Option<u64>,
    /// The line, safe to show. Pieces alternate between plain and emphasised; the first is plain.
    #[serde(deserialize_with = "exact_list")]
    pub pieces: Vec<String>,
}

/// One sentence on why a case failed, given only when the cause is certain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    pub kind: String,
    pub text: String,
}

impl Hint {
    pub fn new(kind: &str, text: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), text: text.into() }
    }
}
