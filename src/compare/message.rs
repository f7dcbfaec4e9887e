//! Writes the one sentence that says what was expected and what came instead.

use super::text::{char_start, clip, is_space};
use super::window::{Window, Windows};
use crate::model::{Comparison, Mode, escape_controls, escape_line};

/// At most this many characters of each output are shown.
const WIDTH: usize = 48;

pub fn describe(how: &Comparison, windows: &Windows) -> String {
    let Windows { expected, actual } = windows;
    let line = actual.position.line;
    let (e, a) = (expected.focused_line(), actual.focused_line());
    // Line endings are shown only if they differ, and both outputs have a line here.
    let endings = e.ending != a.ending && !expected.has_no_line() && !actual.has_no_line();
    let show = |window| quote_difference(window, how.mode, endings);
    let is_missing = |ended: &Window, other: &Window| match how.mode {
        Mode::Tokens => ended.has_ended() && other.starts_token(),
        Mode::Exact => ended.has_no_line(),
        _ => ended.has_ended() && other.starts_line(),
    };
    if is_missing(actual, expected) {
        format!(
            "line {}: expected {}, but the output ended",
            expected.position.line,
            show(expected)
        )
    } else if is_missing(expected, actual) {
        format!("line {line}: expected the output to end, got {}", show(actual))
    } else {
        format!("line {line}: expected {}, got {}", show(expected), show(actual))
    }
}

/// Quotes the token or the line that holds the difference.
fn quote_difference(window: &Window, mode: Mode, with_ending: bool) -> String {
    let line = window.focused_line();
    let focus = line.focus.unwrap_or(0);
    if mode == Mode::Tokens {
        let (before, after) = line.text.split_at(focus);
        let start = before.iter().rposition(|&byte| is_space(byte)).map_or(0, |space| space + 1);
        let end = focus + after.iter().take_while(|&&byte| !is_space(byte)).count();
        quote(&line.text[start..end], focus - start)
    } else if with_ending {
        quote(&[line.text, line.ending].concat(), focus)
    } else if line.text.is_empty() {
        "an empty line".to_owned()
    } else {
        quote(line.text, focus)
    }
}

pub fn quote(text: &[u8], focus: usize) -> String {
    format!("\"{}\"", excerpt(text, focus))
}

/// Returns a short part of `text` around `focus`, on one line and safe to show.
pub fn excerpt(text: &[u8], focus: usize) -> String {
    let range = clip(text, char_start(text, focus), WIDTH);
    let before = if range.start > 0 { "…" } else { "" };
    let after = if range.end < text.len() { "…" } else { "" };
    format!("{before}{}{after}", escape_line(&escape_controls(&text[range])))
}
