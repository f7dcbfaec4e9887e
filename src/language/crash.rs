//! What a runtime said about a crash, and the helpers with which each language reads it.

use regex::Captures;

#[derive(Debug, PartialEq)]
pub struct Crash {
    /// The kind of failure, such as `KeyError`. Crashes of one kind are taken to be alike.
    pub kind: String,
    pub message: String,
    /// The file and the line in the student's own code.
    pub place: Option<(String, u32)>,
}

impl Crash {
    /// `found` has captured the kind and then, if there is one, the message.
    pub(super) fn from_captures(found: &Captures, place: Option<(String, u32)>) -> Self {
        Self { kind: group(found, 1), message: group(found, 2), place }
    }
}

/// The trimmed text of a captured group. It is empty if the group took no part in the match.
pub fn group(found: &Captures, index: usize) -> String {
    found.get(index).map_or("", |part| part.as_str()).trim().to_owned()
}

/// `found` has captured a file and then a line.
pub fn place(found: &Captures) -> Option<(String, u32)> {
    Some((group(found, 1), group(found, 2).parse().ok()?))
}
