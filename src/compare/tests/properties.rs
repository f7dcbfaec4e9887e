//! The streaming pass agrees with naive comparisons of whole texts, however the bytes arrive.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;

use super::{config, mismatch, plain};
use crate::compare::compare;
use crate::model::{Comparison, Folding, Mode, Tolerance, escape_controls};

/// No two of the numbers below lie near this distance from each other.
const TOLERANCE: f64 = 0.0137;

/// Hands out at most `.1` bytes at a time.
struct Trickle<'a>(Cursor<&'a [u8]>, usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

impl Seek for Trickle<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

fn oracle(how: &Comparison, expected: &str, actual: &str) -> bool {
    let ((e, numbers_e), (a, numbers_a)) = (skeleton(how, expected), skeleton(how, actual));
    e == a && numbers_e.iter().zip(numbers_a).all(|(e, a)| (e - a).abs() <= TOLERANCE)
}

/// Returns the text without what the comparison ignores, and its numbers separately.
fn skeleton(how: &Comparison, text: &str) -> (String, Vec<f64>) {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w.+-]+").unwrap());
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\S+").unwrap());
    let text = match how.folding {
        Folding::None => text.to_owned(),
        Folding::Ascii => text.to_ascii_lowercase(),
        Folding::Unicode => text.to_lowercase(),
    };
    let text = match how.mode {
        Mode::Tokens => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Mode::Lines => {
            let lines = text.split('\n').map(|line| line.trim_end_matches([' ', '\t', '\r']));
            lines.collect::<Vec<_>>().join("\n").trim_end_matches('\n').to_owned()
        }
        _ => text,
    };
    let mut numbers = Vec::new();
    let words = if how.icpc { &TOKEN } else { &WORD };
    let text = words.replace_all(&text, |word: &regex::Captures| match word[0].parse() {
        Ok(number) if how.tolerance.is_some() => {
            numbers.push(number);
            "#".to_owned()
        }
        _ => word[0].to_owned(),
    });
    (text.into_owned(), numbers)
}

fn comparisons() -> impl Strategy<Value = Comparison> {
    let modes = select(&[Mode::Lines, Mode::Tokens, Mode::Exact][..]);
    let foldings = select(&[Folding::None, Folding::Ascii, Folding::Unicode][..]);
    (modes, foldings, any::<bool>(), any::<bool>()).prop_map(|(mode, folding, near, icpc)| {
        Comparison {
            mode,
            folding,
            tolerance: near.then_some(Tolerance { absolute: TOLERANCE, relative: 0.0 }),
            extract: None,
            icpc,
        }
    })
}

/// Returns two texts made of the same kinds of piece, so that they often agree, or nearly.
fn pairs(kinds: &'static [&'static [&'static str]]) -> impl Strategy<Value = (String, String)> {
    let piece = select(kinds).prop_flat_map(|kind| (select(kind), select(kind), 0..4));
    prop::collection::vec(piece, 0..16).prop_map(|pieces| {
        pieces.into_iter().map(|(e, a, roll)| (e, if roll == 0 { a } else { e })).unzip()
    })
}

const PIECES: &[&[&str]] = &[
    &[" ", "  ", "\t", "\n", "", "\x0b"],
    &["\n", " \n", "\r\n", "\t \r\n", "\n\n"],
    &["a", "A", "b"],
    &["é", "É", "è", "\u{212a}", "k"],
    &["wordiness", "WordinesS"],
    &[" 1 ", " 1.0 ", " 1.001 ", " +1e0 ", " 1.1 "],
    &["(0,", "(-0.001,", "(.001,", "(7,"],
    &["1", "01", "2"],
    &[",", "€"],
];

/// The oracle cannot read these pieces, in which numbers and text run into each other.
const TANGLE: &[&[&str]] = &[
    &["1", "1.", "1.0", "-1", ".", "-", "e", "1e+", ""],
    &[" ", "\n", "\n\n", "\r", "\r\n", ""],
    &["é", "É", "\x1b", "\u{202e}", "x"],
    &["a long stretch of words, to make some lines wider than a row of the diff is, ", ""],
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_verdict_is_the_oracles(
        how in comparisons(),
        (expected, actual) in pairs(PIECES),
        chunks in (1..40usize, 1..40usize),
        // With enough copies, the buffer has to grow and to move its contents during a lookahead.
        copies in prop_oneof![30 => Just(1usize), 1 => 100..400usize],
    ) {
        let repeat = |text: String| vec![text; copies].join(" ");
        let (expected, actual) = (repeat(expected), repeat(actual));
        let mut e = Trickle(Cursor::new(expected.as_bytes()), chunks.0);
        let mut a = Trickle(Cursor::new(actual.as_bytes()), chunks.1);
        let found = compare(&how, &mut e, &mut a).unwrap();
        prop_assert_eq!(found.is_none(), oracle(&how, &expected, &actual));
        prop_assert_eq!(found, mismatch(&how, &expected, &actual));
    }

    #[test]
    fn every_mismatch_has_a_safe_and_bounded_diff_that_shows_one(
        how in comparisons(),
        (expected, actual) in prop_oneof![pairs(PIECES), pairs(TANGLE)],
    ) {
        prop_assert_eq!(mismatch(&how, &expected, &expected), None);
        if let Some(found) = mismatch(&how, &expected, &actual) {
            prop_assert_eq!(escape_controls(found.message.as_bytes()), found.message);
            let rows = found.diff.unwrap().rows;
            prop_assert!(rows.len() <= 20);
            prop_assert!(rows.iter().any(|row| row.expected.is_none() || row.actual.is_none()));
            for row in rows {
                let text = row.pieces.concat();
                prop_assert!(!text.contains('\n') && escape_controls(text.as_bytes()) == text);
                if let (Some(e), Some(a)) = (row.expected, row.actual) {
                    let line = |text: &str, n| {
                        text.split('\n').nth(n as usize - 1).unwrap().to_owned()
                    };
                    prop_assert_eq!(mismatch(&how, line(&expected, e), line(&actual, a)), None);
                }
            }
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_match_only_themselves(
        how in comparisons(),
        expected in prop::collection::vec(select(&b"\xc3\xe2\x82\xf0\x9f\xffx"[..]), 0..6),
        actual in prop::collection::vec(select(&b"\xc3\xe2\x82\xf0\x9f\xffx"[..]), 0..6),
        shared in prop::collection::vec(any::<u8>(), 0..200),
    ) {
        let whole = |end: &[u8]| [&shared[..], b"x", end].concat();
        let agrees = mismatch(&how, whole(&expected), whole(&actual)).is_none();
        prop_assert_eq!(agrees, expected == actual);
    }

    #[test]
    fn contains_finds_whole_numbers_wherever_they_overlap(
        needle in "[12]{1,2}( [12]{1,2}){0,2}",
        haystack in "([12]{1,2} ){0,12}",
    ) {
        let found = mismatch(&plain(Mode::Contains), &needle, &haystack).is_none();
        prop_assert_eq!(found, format!(" {haystack}").contains(&format!(" {needle} ")));
    }
}
