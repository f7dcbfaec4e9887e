//! Implements the modes that look for something in the output: `contains` and `regex`.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use super::hint;
use super::message::{excerpt, quote};
use super::mismatch::{CompareError, Mismatch};
use super::text::{self, fold_into, is_word};
use crate::model::{Comparison, Folding, Hint, Mode, escape_line};

/// The cache of compiled patterns is emptied when it holds this many.
const MOST_PATTERNS: usize = 1024;

pub fn is_search(mode: Mode) -> bool {
    matches!(mode, Mode::Contains | Mode::Regex)
}

pub fn compare(
    how: &Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Result<Option<Mismatch>, CompareError> {
    if finds(how, expected, actual)? {
        return Ok(None);
    }
    let message = match how.mode {
        Mode::Regex => {
            format!("nothing in the output matches the pattern {}", quote(pattern_of(expected), 0))
        }
        _ => {
            format!("the output does not contain {}", quote(&normalise(expected, Folding::None), 0))
        }
    };
    Ok(Some(Mismatch { message, diff: None, hint: explain(how, expected, actual) }))
}

pub fn validate(how: &Comparison, expected: &[u8]) -> Result<(), CompareError> {
    if is_search(how.mode) {
        finds(how, expected, b"")?;
    }
    Ok(())
}

pub fn finds(how: &Comparison, expected: &[u8], actual: &[u8]) -> Result<bool, CompareError> {
    if how.mode == Mode::Regex {
        let mut regex = compile(pattern_of(expected), how.folding)?;
        if matches_anything(&regex) {
            return Err(CompareError::MatchesAnything(excerpt(pattern_of(expected), 0)));
        }
        if ends_line_with_number(expected) {
            const END: &[u8] = br"(?-u:\z|[^\d.,]|\.0*(?:\D|\z)|,(?:[^0]|0\D|\z))";
            regex = compile(&[pattern_of(expected), END].concat(), how.folding)?;
        }
        // `$` handles CRLF by itself, but a newline written in the pattern does not.
        return Ok(regex.is_match(actual)
            || (actual.contains_str("\r\n") && regex.is_match(&actual.replace("\r\n", "\n")))
            || without_trailing_spaces(actual).is_some_and(|text| regex.is_match(&text)));
    }
    let needle = normalise(expected, how.folding);
    if needle.is_empty() {
        return Err(CompareError::EmptyText);
    }
    Ok(contains(&normalise(actual, how.folding), &needle))
}

/// The output without the spaces at the ends of its lines, if it has any.
pub fn without_trailing_spaces(output: &[u8]) -> Option<Vec<u8>> {
    let is_space = |byte| matches!(byte, b' ' | b'\t' | b'\r');
    let mut trimmed = Vec::with_capacity(output.len() + 1);
    for line in output.split(|&byte| byte == b'\n') {
        trimmed.extend_from_slice(text::trim_end(line, is_space));
        trimmed.push(b'\n');
    }
    trimmed.pop();
    (trimmed.len() < output.len()).then_some(trimmed)
}

/// Compiles a pattern in multi-line mode. The result is cached, because compiling costs far more
/// than searching a small output, and every submission is checked with the same patterns.
pub fn compile(pattern: &[u8], folding: Folding) -> Result<Arc<Regex>, CompareError> {
    type Patterns = RwLock<HashMap<Vec<u8>, Arc<Regex>>>;
    static COMPILED: LazyLock<[Patterns; 2]> = LazyLock::new(Default::default);

    let ignore_case = folding != Folding::None;
    let compiled = &COMPILED[usize::from(ignore_case)];
    if let Some(regex) = compiled.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
        return Ok(Arc::clone(regex));
    }
    let bad = |reason: &str| CompareError::BadPattern {
        pattern: excerpt(pattern, 0),
        reason: escape_line(reason),
    };
    let source = str::from_utf8(pattern).map_err(|_| bad("it is not UTF-8"))?;
    let built =
        RegexBuilder::new(source).multi_line(true).crlf(true).case_insensitive(ignore_case).build();
    let regex = built.map_err(|error| {
        // The crate gives the reason on its last line. The lines before it only draw the pattern.
        bad(error.to_string().lines().last().unwrap_or("").trim_start_matches("error: "))
    })?;
    let regex = Arc::new(regex);
    let mut compiled = compiled.write().unwrap_or_else(PoisonError::into_inner);
    if compiled.len() >= MOST_PATTERNS {
        compiled.clear();
    }
    compiled.insert(pattern.to_vec(), Arc::clone(&regex));
    Ok(regex)
}

fn pattern_of(expected: &[u8]) -> &[u8] {
    // Dropping every final newline keeps a stray blank line from becoming part of the pattern.
    text::trim_end(expected, |byte| matches!(byte, b'\r' | b'\n'))
}

/// Whether the pattern spells out a whole number and then a line end, so that `5` is not to match `55`.
fn ends_line_with_number(expected: &[u8]) -> bool {
    let pattern = pattern_of(expected);
    let before = text::trim_end(pattern, |byte| byte.is_ascii_digit());
    pattern.len() < expected.len()
        && before.len() < pattern.len()
        && !matches!(before, [.., b'.' | b',' | b']'] | [.., b'\\', b'x' | b'u'])
}

/// A pattern that matches the empty text matches everywhere, unless an anchor holds it in place.
fn matches_anything(regex: &Regex) -> bool {
    const ANCHORS: [&str; 8] = ["^", "$", r"\A", r"\z", r"\b", r"\B", r"\<", r"\>"];
    regex.is_match(b"") && !ANCHORS.iter().any(|anchor| regex.as_str().contains(anchor))
}

/// Removes from the text what `contains` ignores.
fn normalise(output: &[u8], folding: Folding) -> Vec<u8> {
    let mut normalised = Vec::with_capacity(output.len() + 1);
    for line in text::lines(output) {
        fold_into(&mut normalised, line, folding);
        normalised.push(b'\n');
    }
    normalised.pop();
    normalised
}

fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    let stands_alone = |start: usize| {
        !joins_on_the_left(&haystack[..start], needle)
            && !is_negative_amount(&haystack[..start], needle)
            && !joins_on_the_right(needle, &haystack[start + needle.len()..])
    };
    let Some(first) = haystack.find(needle) else {
        return false;
    };
    stands_alone(first)
        || occurrences(&haystack[first..], needle).any(|at| stands_alone(first + at))
}

/// Finds every start of `needle`, including overlapping ones, with the Knuth-Morris-Pratt
/// algorithm. A new search after each rejected match would be quadratic on a long run of digits.
fn occurrences(haystack: &[u8], needle: &[u8]) -> impl Iterator<Item = usize> {
    let extend = |borders: &[usize], mut matched: usize, byte: u8| {
        while matched > 0 && needle.get(matched) != Some(&byte) {
            matched = borders[matched - 1];
        }
        matched + usize::from(needle[matched] == byte)
    };
    let mut borders = vec![0; needle.len()];
    for index in 1..needle.len() {
        borders[index] = extend(&borders, borders[index - 1], needle[index]);
    }
    let mut matched = 0;
    haystack.iter().enumerate().filter_map(move |(index, &byte)| {
        matched = extend(&borders, matched, byte);
        (matched == needle.len()).then(|| index + 1 - matched)
    })
}

/// Returns whether the number that starts `found` really starts in `before`.
fn joins_on_the_left(before: &[u8], found: &[u8]) -> bool {
    let ends_word = |text| bstr::decode_last_utf8(text).0.is_some_and(is_word);
    match (before, found) {
        ([.., b'0'..=b'9'], [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => true,
        (_, [b'0'..=b'9', ..]) => match before {
            [.., b'0'..=b'9', b'.' | b'e' | b'E'] | [.., b'0'..=b'9', b'e' | b'E', b'+' | b'-'] => {
                true
            }
            // A dot after a word or after another dot is not a decimal point. The dash in `3-5` is
            // not a minus sign.
            [rest @ .., b'.'] => !ends_word(rest) && !rest.ends_with(b"."),
            // The three bytes are those of the minus sign of typography.
            [rest @ .., b'-'] | [rest @ .., 0xe2, 0x88, 0x92] => {
                !rest.last().is_some_and(u8::is_ascii_digit)
            }
            _ => false,
        },
        _ => false,
    }
}

/// Returns whether `found` starts with an amount of money whose minus sign is in `before`, as in
/// `-$5.00`. A dash after a word, a number or another dash is no minus sign.
fn is_negative_amount(before: &[u8], found: &[u8]) -> bool {
    ["$", "€", "£", "¥", "₹"].into_iter().map(str::as_bytes).any(|currency| {
        let (before, number) = match found.strip_prefix(currency) {
            Some(number) => (before, number),
            None => (before.strip_suffix(currency).unwrap_or_default(), found),
        };
        let is_apart =
            |rest| !bstr::decode_last_utf8(rest).0.is_some_and(|c| is_word(c) || c == '-');
        number.first().is_some_and(u8::is_ascii_digit)
            && before.strip_suffix(b"-").is_some_and(is_apart)
    })
}

/// Returns whether the number that ends `found` really goes on in `after`.
fn joins_on_the_right(found: &[u8], after: &[u8]) -> bool {
    // `5,100` may be a list, but no item of a list is written as `000` or `050`.
    if let ([.., b'0'..=b'9'], [b',', b'0', b'0'..=b'9', b'0'..=b'9', rest @ ..]) = (found, after) {
        return !rest.first().is_some_and(u8::is_ascii_digit);
    }
    matches!(
        (found, after),
        ([.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'], [b'0'..=b'9', ..])
            | ([.., b'0'..=b'9'], [b'.' | b'e' | b'E', b'0'..=b'9', ..])
            | ([.., b'0'..=b'9'], [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..])
    )
}

fn explain(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    if let Some(hint) = hint::no_output(actual) {
        return Some(hint);
    }
    if expected.len().max(actual.len()) > hint::LARGEST_OUTPUT {
        return None;
    }
    let is_found = |expected: &[u8], actual: &[u8]| finds(how, expected, actual).unwrap_or(false);
    if let Some(hint) = super::lookalike::find(expected, actual, is_found) {
        return Some(hint);
    }
    if finds(&hint::ignoring_case(how), expected, actual).ok()? {
        let text = "The expected text is in your output, but with different capital letters.";
        return Some(Hint::new("letter_case", text));
    }
    let respaced = |output| text::tokens(output).collect::<Vec<_>>().join(&b' ');
    let text = "The expected text is in your output, but with different spaces or line breaks.";
    (how.mode == Mode::Contains && finds(how, &respaced(expected), &respaced(actual)).ok()?)
        .then(|| Hint::new("whitespace", text))
}
