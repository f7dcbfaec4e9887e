//! Making a failing input smaller, by lines, columns, words and numbers.
//!
//! Nothing here knows the input's format: a validator says which edits are legal. Most formats state
//! a count before a list, so each removal is also tried with an earlier number lowered to match.

use std::collections::HashSet;
use std::ops::Range;

/// The most candidates that are tried.
const BUDGET: usize = 20_000;

/// Some parts to take out of the text, in order, and how many items that removes.
struct Cut {
    parts: Vec<Range<usize>>,
    items: usize,
}

/// Returns the smallest text found for which `still_fails` holds.
pub fn shrink(
    mut text: String,
    in_time: impl Fn() -> bool,
    mut still_fails: impl FnMut(&str) -> bool,
) -> String {
    let mut tried = HashSet::new();
    loop {
        let fresh = candidates(&text).map_while(|candidate| {
            (tried.len() < BUDGET && in_time())
                .then(|| (tried.insert(crate::model::Digest::of(&candidate)), candidate))
        });
        let smaller = fresh
            .filter(|(is_new, _)| *is_new)
            .map(|(_, candidate)| candidate)
            .find(|candidate| still_fails(candidate));
        match smaller {
            Some(smaller) => text = smaller,
            None => return text,
        }
    }
}

/// Lists edits of `text`. Each is shorter, or has a number nearer to zero. The largest come first.
fn candidates(text: &str) -> impl Iterator<Item = String> {
    let lines: Vec<_> = spans(text, 0..text.len(), |part| part.split_inclusive('\n').collect());
    let words = |line: &Range<usize>| {
        spans(text, line.start..line.start + text[line.clone()].trim_end().len(), words_with_space)
    };
    let mut cuts: Vec<_> = runs(&lines).collect();
    // A grid is some lines with equally many characters, or equally many words.
    let letters = |line: &Range<usize>| {
        spans(text, line.clone(), |part| part.trim_end().split_inclusive(|_| true).collect())
    };
    for cells in [lines.iter().map(letters).collect::<Vec<_>>(), lines.iter().map(words).collect()]
    {
        for grid in cells.chunk_by(|a, b| a.len() == b.len()) {
            // The line that gives its size may look like one of its rows, and so may the line after it.
            for rows in [grid, &grid[1..], &grid[..grid.len() - 1]]
                .into_iter()
                .filter(|rows| rows.first().is_some_and(|row| row.len() <= 200))
            {
                cuts.extend((0..rows[0].len()).rev().map(|column| Cut {
                    parts: rows.iter().map(|row| row[column].clone()).collect(),
                    items: 1,
                }));
            }
        }
    }
    cuts.extend(lines.iter().flat_map(|line| runs(&words(line)).collect::<Vec<_>>()));
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.parts.iter().map(Range::len).sum::<usize>()));

    let numbers = numbers(text);
    let lowered = numbers.clone().into_iter().flat_map(move |(span, value)| {
        let mut nearer = vec![
            0,
            1,
            2,
            value / 10,
            value / 2,
            value - value / 4,
            value - 2 * value.signum(),
            value - value.signum(),
            -value,
        ];
        nearer.retain(|&other| other.abs() < value.abs() || other == -value && value < 0);
        nearer.into_iter().map(move |other| edit(text, Some((span.clone(), other)), &[]))
    });
    let removed = cuts.into_iter().flat_map(move |cut| {
        let before: Vec<_> = numbers
            .iter()
            .filter(|(span, value)| span.end <= cut.parts[0].start && *value >= cut.items as i128)
            .collect();
        // A count is usually at the top, or just before its list.
        let likely =
            before.iter().enumerate().filter(|&(place, _)| place < 4 || place + 4 >= before.len());
        let counts =
            likely.map(|(_, (span, value))| Some((span.clone(), value - cut.items as i128)));
        counts.chain([None]).map(|count| edit(text, count, &cut.parts)).collect::<Vec<_>>()
    });
    removed.chain(lowered)
}

/// The ranges of the pieces into which `split` divides a part of `text`.
fn spans(text: &str, within: Range<usize>, split: impl Fn(&str) -> Vec<&str>) -> Vec<Range<usize>> {
    let mut start = within.start;
    let span = |piece: &str| {
        start += piece.len();
        start - piece.len()..start
    };
    split(&text[within]).into_iter().map(span).collect()
}

/// Splits a line into words, each with the space before it.
fn words_with_space(line: &str) -> Vec<&str> {
    let mut ends: Vec<_> = line.match_indices(' ').map(|(at, _)| at).filter(|&at| at > 0).collect();
    ends.push(line.len());
    ends.iter()
        .scan(0, |start, &end| Some(&line[std::mem::replace(start, end)..end]))
        .filter(|word| !word.is_empty())
        .collect()
}

/// Lists cuts of neighbouring items: halves, quarters and so on, down to each item alone.
fn runs(items: &[Range<usize>]) -> impl Iterator<Item = Cut> {
    let lengths = std::iter::successors(Some(items.len() / 2), |length| Some(length / 2))
        .take_while(|&length| length > 0);
    lengths
        .flat_map(move |length| items.rchunks(length))
        .map(|run| Cut { parts: run.to_vec(), items: run.len() })
}

/// The whole numbers in the text that are not part of a word.
fn numbers(text: &str) -> Vec<(Range<usize>, i128)> {
    let is_inside = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let pieces =
        spans(text, 0..text.len(), |text| text.split_inclusive(|c| !is_inside(c)).collect());
    let number = |piece: Range<usize>| {
        let word = text[piece.clone()].trim_end_matches(|c| !is_inside(c));
        Some((piece.start..piece.start + word.len(), word.parse::<i64>().ok()?.into()))
    };
    pieces.into_iter().filter_map(number).collect()
}

/// Returns `text` with a number replaced, and then some later parts taken out.
fn edit(text: &str, number: Option<(Range<usize>, i128)>, parts: &[Range<usize>]) -> String {
    let mut edited = text.to_owned();
    for part in parts.iter().rev() {
        // Without its first word, a line would start with a space.
        let starts_line = text[..part.start].is_empty() || text[..part.start].ends_with('\n');
        let space = usize::from(
            starts_line
                && edited[part.end..].starts_with(' ')
                && !text[part.clone()].ends_with('\n'),
        );
        edited.replace_range(part.start..part.end + space, "");
    }
    if let Some((span, value)) = number {
        edited.replace_range(span, &value.to_string());
    }
    edited
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn keeps_a_count_in_step_with_its_list() {
        let fails = |text: &str| {
            let Some((count, list)) = text.split_once('\n') else { return false };
            let list: Result<Vec<i64>, _> = list.trim_end().split(' ').map(str::parse).collect();
            list.is_ok_and(|list| count.parse() == Ok(list.len()) && list.iter().any(|&n| n < -7))
                && text.ends_with('\n')
        };
        assert_eq!(shrink("6\n40 -3 17 -900 5 8\n".into(), || true, fails), "1\n-8\n");
    }

    #[test]
    fn takes_rows_and_columns_out_of_a_grid() {
        let fails = |text: &str| {
            let rows: Vec<_> = text.lines().skip(1).collect();
            let size = |row: &&str| text.starts_with(&format!("{} {}\n", row.len(), rows.len()));
            rows.iter().all(size)
                && rows.iter().any(|row| row.contains("**"))
                && text.ends_with('\n')
        };
        assert_eq!(shrink("5 3\n..*..\n.**..\n*...*\n".into(), || true, fails), "2 1\n**\n");
    }

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_candidate_is_longer(text in "[ \n\r0-9a.é-]{0,40}") {
            prop_assert!(candidates(&text).all(|candidate| candidate.len() <= text.len() && candidate != text));
        }
    }
}
