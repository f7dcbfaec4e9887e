//! Compares only the values that a pattern captures in each output.

use std::sync::Arc;

use regex::bytes::{Match, Regex};

use super::message::{excerpt, quote};
use super::mismatch::{CompareError, Mismatch};
use super::stated_message::{self, Statement};
use super::text::{self, count_newlines, is_blank, is_final_padding};
use super::{groups, hint, search, thousands, walk};
use crate::model::{Comparison, Hint, Mode};

pub fn compare(
    how: &Comparison,
    pattern: &str,
    expected: &[u8],
    actual: &[u8],
) -> Result<Option<Mismatch>, CompareError> {
    let mismatch = compare_as_written(how, pattern, expected, actual)?;
    if mismatch.is_none() || how.mode == Mode::Exact {
        return Ok(mismatch);
    }
    // A space at the end of a line would keep a pattern that ends with `$` from matching.
    let trimmed = [expected, actual].map(search::without_trailing_spaces);
    let [e, a] = [0, 1].map(|index| trimmed[index].as_deref());
    let agrees = e.or(a).is_some()
        && compare_as_written(how, pattern, e.unwrap_or(expected), a.unwrap_or(actual))
            .is_ok_and(|found| found.is_none());
    Ok(mismatch.filter(|_| !agrees))
}

/// Whether the pattern captures anything in `output`.
pub fn has_values(how: &Comparison, output: &[u8]) -> Result<bool, CompareError> {
    let regex = compile(how, how.extract.as_deref().unwrap_or_default())?;
    let finds = |text: &[u8]| captures(&regex, text).next().is_some();
    Ok(finds(output) || search::without_trailing_spaces(output).is_some_and(|text| finds(&text)))
}

/// The values that the pattern captures in `output`.
pub fn values_in(how: &Comparison, output: &[u8]) -> Result<Vec<Vec<u8>>, CompareError> {
    let regex = compile(how, how.extract.as_deref().unwrap_or_default())?;
    Ok(captures(&regex, output).map(|value| value.as_bytes().to_vec()).collect())
}

/// Compares with an output of the reference's in which the pattern finds nothing, such as an error
/// message. Nothing shows which part of that output is the answer, and which is a prompt.
pub fn compare_without_values(
    how: &Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Result<Option<Mismatch>, CompareError> {
    let (message, hint) = if has_values(how, actual)? {
        let pattern = excerpt(how.extract.as_deref().unwrap_or_default().as_bytes(), 0);
        (format!("nothing in the output should match the pattern \"{pattern}\" here"), None)
    } else if is_blank(actual) {
        (
            format!("expected {}, got nothing", quote(expected.trim_ascii(), 0)),
            hint::no_output(actual),
        )
    } else if statement(how, expected, actual)? == Statement::Made {
        return Ok(None);
    } else {
        return Err(CompareError::NoValuesInReference);
    };
    Ok(Some(Mismatch { message, diff: None, hint }))
}

/// Says whether `actual` states the message `expected`.
fn statement(how: &Comparison, expected: &[u8], actual: &[u8]) -> Result<Statement, CompareError> {
    let has_words = expected.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    let is_there =
        has_words && search::finds(&walk::in_mode(how, Mode::Contains), expected, actual)?;
    Ok(if is_there { stated_message::find(expected, actual) } else { Statement::NotMade })
}

fn compare_as_written(
    how: &Comparison,
    pattern: &str,
    expected: &[u8],
    actual: &[u8],
) -> Result<Option<Mismatch>, CompareError> {
    let regex = compile(how, pattern)?;
    let wanted = ExpectedValues::read(how, &regex, expected)?;
    // One value too many is already wrong, so no more are collected. This bounds the memory that a
    // flood of matches can take.
    let found: Vec<Match> = captures(&regex, actual).take(wanted.most() + 1).collect();
    if found.is_empty() {
        if let ExpectedValues::Bare(text) = wanted {
            let may_be_value = groups::could_capture(pattern, text);
            match statement(how, text, actual)? {
                _ if may_be_value && !stated_message::reads_as_message(text) => {}
                Statement::Made | Statement::Unclear if may_be_value => {
                    return Err(CompareError::ValueOrMessage);
                }
                Statement::Made => return Ok(None),
                Statement::Unclear => return Err(CompareError::UnclearMessage),
                Statement::NotMade => {}
            }
        }
        let pattern = excerpt(pattern.as_bytes(), 0);
        let message = format!("nothing in the output matches the pattern \"{pattern}\"");
        return Ok(Some(Mismatch { message, diff: None, hint: hint::no_output(actual) }));
    }
    let values: Vec<&[u8]> = found.iter().map(Match::as_bytes).collect();
    if let ExpectedValues::Bare(text) = wanted
        && values.len() <= wanted.most()
        && walk::agree(how, text, &values.join(&b' '))
    {
        return Ok(None);
    }

    let wanted = wanted.split(values.len());
    let line = |value: &Match| 1 + count_newlines(&actual[..value.start()]);
    for (e, a) in wanted.iter().zip(&found) {
        if !matches(how, e, a.as_bytes())? {
            let (i, j) = walk::difference(how, e, a.as_bytes()).unwrap_or_default();
            let (e, got) = (quote(e, i), quote(a.as_bytes(), j));
            let message = format!("line {}: expected {e}, got {got}", line(a));
            return Ok(Some(Mismatch {
                message,
                diff: None,
                hint: explain(how, &wanted, &values),
            }));
        }
    }
    let message = match (wanted.get(found.len()), found.get(wanted.len())) {
        (Some(missing), _) => {
            format!("expected another value, {}, but found no more", quote(missing, 0))
        }
        (_, Some(extra)) => {
            format!(
                "line {}: expected no more values, got {}",
                line(extra),
                quote(extra.as_bytes(), 0)
            )
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(Mismatch { message, diff: None, hint: None }))
}

pub fn validate(how: &Comparison, pattern: &str, expected: &[u8]) -> Result<(), CompareError> {
    ExpectedValues::read(how, &*compile(how, pattern)?, expected).map(drop)
}

fn compile(how: &Comparison, pattern: &str) -> Result<Arc<Regex>, CompareError> {
    if pattern.is_empty() {
        return Err(CompareError::EmptyExtract);
    }
    search::compile(pattern.as_bytes(), how.folding)
}

/// The values that the expected text holds.
enum ExpectedValues<'a> {
    /// The pattern captured these values from the expected text.
    Listed(Vec<&'a [u8]>),
    /// The pattern finds nothing in the expected text, so that text is taken to be the values
    /// themselves.
    Bare(&'a [u8]),
}

impl<'a> ExpectedValues<'a> {
    fn read(how: &Comparison, regex: &Regex, expected: &'a [u8]) -> Result<Self, CompareError> {
        let mut values: Vec<_> = captures(regex, expected).map(|value| value.as_bytes()).collect();
        if values.is_empty() {
            if is_blank(expected) {
                return Err(CompareError::NothingToExtract);
            }
            if !search::is_search(how.mode) {
                return Ok(Self::Bare(text::trim_end(expected, is_final_padding)));
            }
            // Here each value is a pattern, and one word of it might not be a valid pattern. So the
            // text is always split into lines.
            values.extend(text::lines(expected));
        }
        values.iter().try_for_each(|value| search::validate(how, value))?;
        Ok(Self::Listed(values))
    }

    /// Returns the largest number of values that a correct output can have.
    fn most(&self) -> usize {
        match self {
            Self::Listed(values) => values.len(),
            Self::Bare(text) => text::tokens(text).count().max(text::lines(text).count()),
        }
    }

    /// Returns the values. Bare text is split into words if that gives `count` values and splitting
    /// into lines does not. Otherwise it is split into lines.
    fn split(self, count: usize) -> Vec<&'a [u8]> {
        match self {
            Self::Listed(values) => values,
            Self::Bare(text)
                if text::lines(text).count() != count && text::tokens(text).count() == count =>
            {
                text::tokens(text).collect()
            }
            Self::Bare(text) => text::lines(text).collect(),
        }
    }
}

/// Returns each group that took part in each match, or the whole match if the pattern has no
/// groups.
fn captures<'a>(regex: &Regex, output: &'a [u8]) -> impl Iterator<Item = Match<'a>> {
    let groups = regex.captures_len();
    regex
        .captures_iter(output)
        // `(\d*)` matches between any two letters, and those matches hold no value.
        .filter(|found| !found.get_match().is_empty())
        .flat_map(move |found| (usize::from(groups > 1)..groups).filter_map(move |n| found.get(n)))
}

fn matches(how: &Comparison, expected: &[u8], actual: &[u8]) -> Result<bool, CompareError> {
    if search::is_search(how.mode) {
        search::finds(how, expected, actual)
    } else {
        Ok(walk::agree(how, expected, actual)
            || how.tolerance.is_some()
                && thousands::without_commas(expected, actual)
                    .is_some_and(|[e, a]| walk::agree(how, &e, &a)))
    }
}

fn explain(how: &Comparison, wanted: &[&[u8]], values: &[&[u8]]) -> Option<Hint> {
    if search::is_search(how.mode) || wanted.len() != values.len() {
        return None;
    }
    hint::formatting(how, &wanted.join(&b'\n'), &values.join(&b'\n'))
}
