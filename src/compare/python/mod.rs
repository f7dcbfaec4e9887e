//! Compares what a Python function returned with a literal, by value and without running Python.

mod equal;
mod number;
mod parse;
mod string;
#[cfg(test)]
mod tests;
mod value;

use super::hint::LARGEST_OUTPUT;
use super::lookalike;
use super::message::excerpt;
use super::mismatch::{CompareError, Mismatch};
use super::text::common_prefix;
use crate::model::Comparison;
use equal::Equality;
use value::{Kind, Value};

/// Values written in no more bytes than this are shown whole.
const LONGEST_SHOWN_WHOLE: usize = 48;

/// Compares the untrusted literal `actual` with `expected`, as Python's `==` would. The one
/// difference is that `nan` matches `nan`, since otherwise nobody could pass a case that expects
/// it.
pub fn compare_values(
    how: &Comparison,
    expected: &str,
    actual: &str,
) -> Result<Option<Mismatch>, CompareError> {
    let (expected, actual) = (expected.trim(), actual.trim());
    let mut wanted = parse_expected(expected)?;
    let message = match parse_actual(actual, expected) {
        Some(mut got) => {
            wanted.fold(how.folding);
            got.fold(how.folding);
            let equality = Equality::new(how.tolerance, expected.len());
            if equality.holds(&wanted, &got) {
                return Ok(None);
            }
            describe(&equality, (expected, &wanted), (actual, &got))
        }
        None => expected_but_got(expected, actual),
    };
    let is_small = expected.len().max(actual.len()) <= LARGEST_OUTPUT;
    let find = || lookalike::find(expected.as_bytes(), actual.as_bytes(), are_equal);
    Ok(Some(Mismatch { message, diff: None, hint: is_small.then(find).flatten() }))
}

fn are_equal(expected: &[u8], actual: &[u8]) -> bool {
    let (expected, actual) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    parse_expected(&expected).is_ok_and(|wanted| parse_actual(&actual, &expected) == Some(wanted))
}

/// Finds, before any grading, an expected value that is not a literal.
pub fn validate(expected: &str) -> Result<(), CompareError> {
    parse_expected(expected.trim()).map(drop)
}

fn parse_expected(text: &str) -> Result<Value, CompareError> {
    parse::literal(text, usize::MAX)
        .map_err(|reason| CompareError::BadLiteral { text: excerpt(text.as_bytes(), 0), reason })
}

/// Parses `text`, unless it is larger than any value equal to `expected` could be.
fn parse_actual(text: &str, expected: &str) -> Option<Value> {
    // A correct answer is longest, relative to the expected text, when it writes `1e308` out as an
    // integer.
    if text.len() > 100 * expected.len() + (64 << 10) {
        return None;
    }
    let words = expected.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let longest = words.map(str::len).max().unwrap_or(0);
    // A digit holds at most 4 bits, and the integer part of a float at most 1024.
    parse::literal(text, 4 * longest + 2048).ok()
}

/// Describes the difference. Long values are narrowed down to the part that differs, which could
/// otherwise lie beyond the excerpt.
fn describe(equality: &Equality, expected: (&str, &Value), actual: (&str, &Value)) -> String {
    let ((e_text, mut e), (a_text, mut a)) = (expected, actual);
    let mut path = String::new();
    let mut sizes = String::new();
    while e.span.len().max(a.span.len()) > LONGEST_SHOWN_WHOLE {
        let ((Kind::List(x), Kind::List(y))
        | (Kind::Tuple(x), Kind::Tuple(y))
        | (Kind::Set(x), Kind::Set(y))
        | (Kind::Dict(x), Kind::Dict(y))) = (&e.kind, &a.kind)
        else {
            break;
        };
        if e.class.is_some() && e.class == a.class {
            break;
        }
        if x.len() != y.len() {
            sizes = format!(" (length {} instead of {})", y.len(), x.len());
            break;
        }
        let Some(index) = x.iter().zip(y).position(|(x, y)| !equality.holds(x, y)) else {
            break;
        };
        match (&e.kind, x[index].items(), y[index].items()) {
            (Kind::List(_) | Kind::Tuple(_), ..) => {
                path += &format!("[{index}]");
                (e, a) = (&x[index], &y[index]);
            }
            (Kind::Dict(_), [key, x], [same, y]) if key == same => {
                path += &format!("[{}]", excerpt(e_text[key.span.clone()].as_bytes(), 0));
                (e, a) = (x, y);
            }
            _ => break,
        }
    }
    let summary = expected_but_got(&e_text[e.span.clone()], &a_text[a.span.clone()]);
    match path.as_str() {
        "" => format!("{summary}{sizes}"),
        _ => format!("at {}: {summary}{sizes}", excerpt(path.as_bytes(), 0)),
    }
}

fn expected_but_got(expected: &str, actual: &str) -> String {
    let (expected, actual) = (expected.as_bytes(), actual.as_bytes());
    let same = common_prefix(expected, actual);
    let got = if actual.is_empty() { "nothing".to_owned() } else { excerpt(actual, same) };
    format!("expected {}, got {got}", excerpt(expected, same))
}
