//! Decides whether an output is right, and says where and why it is not.
//!
//! The verdict comes from one pass over both outputs (`walk`), or from a search (`search`,
//! `extract`). The message, the diff and the hint are made afterwards, and cannot change it.

mod align;
mod cursor;
mod diff;
mod extract;
mod groups;
mod hint;
mod inline;
mod lookalike;
mod message;
mod mismatch;
mod number;
pub mod python;
mod search;
mod stated_message;
#[cfg(test)]
mod tests;
mod text;
mod thousands;
mod walk;
mod window;

use std::io::{self, Cursor, Read, Seek};

use crate::model::{Comparison, Diff};
pub use extract::{compare_without_values, has_values, values_in};
pub use mismatch::{CompareError, Mismatch};
pub use search::is_search;
use text::read_all;
use thousands::{Form, Grouped};
use window::Windows;

/// Compares `actual` with `expected`. Both readers must be at their start.
pub fn compare(
    how: &Comparison,
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> Result<Option<Mismatch>, CompareError> {
    let mut mismatch = compare_as_written(how, expected, actual)?;
    let may_join = how.tolerance.is_some() && !how.icpc;
    let Some(grouped) = may_join.then(|| Grouped::read(expected, actual)).transpose()?.flatten()
    else {
        return Ok(mismatch);
    };
    let compare_joined = |least| {
        let [mut ours, mut theirs] = grouped.joined(least).map(Cursor::new);
        compare_as_written(how, &mut ours, &mut theirs)
    };
    let is_due = match mismatch {
        Some(_) => grouped.has(Form::Money) || grouped.has(Form::Amount),
        None => grouped.has(Form::Money) && how.extract.is_none(),
    };
    // A pattern may find nothing without the commas.
    if is_due && let Ok(other) = compare_joined(Form::Amount) {
        mismatch = other.map(|other| mismatch.unwrap_or(other));
    }
    if mismatch.is_some()
        && grouped.has(Form::Labelled)
        && matches!(compare_joined(Form::Labelled), Ok(None))
    {
        return Err(CompareError::NumberOrList);
    }
    Ok(mismatch)
}

fn compare_as_written(
    how: &Comparison,
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> Result<Option<Mismatch>, CompareError> {
    if let Some(pattern) = &how.extract {
        return extract::compare(how, pattern, &read_all(expected)?, &read_all(actual)?);
    }
    if is_search(how.mode) {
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

/// Builds only a diff, for an output that a checker has rejected. It returns `None` if the two
/// agree in `lines` mode.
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
