//! Decides the verdict for `lines`, `tokens` and `exact`, in one linear pass to the first
//! difference.
//!
//! [`Walk::step`] holds all the rules, and consumes one character, number or run of spaces at a
//! time. Between steps, the `skip_` methods are fast paths that skip whatever clearly agrees, at
//! the speed of `memcmp`.

use std::io::{self, Read};

use super::cursor::{Buffered, Cursor, InMemory};
use super::number::{self, Number, Preceding, SharedDigits};
use super::text::{
    common_prefix, differing_bits, first_char, fold_char, is_final_padding, is_padding, is_space,
};
use crate::model::{Comparison, Folding, Mode};

const LONGEST_CHAR: usize = 4;

/// A place in one output.
#[derive(Clone, Copy)]
pub struct Position {
    pub offset: u64,
    /// Lines are counted from 1.
    pub line: u64,
}

/// Returns the position in each output at which they first disagree.
pub fn first_difference(
    how: &Comparison,
    expected: &mut dyn Read,
    actual: &mut dyn Read,
) -> io::Result<Option<(Position, Position)>> {
    let (expected, actual) = (Buffered::new(expected), Buffered::new(actual));
    let mut walk = Walk::new(how, expected, actual, number_matcher(how));
    walk.shared_digits = how.tolerance.map(SharedDigits::of);
    Ok(walk.run()?.map(|(e, a)| {
        (
            Position { offset: e, line: walk.expected.line() },
            Position { offset: a, line: walk.actual.line() },
        )
    }))
}

/// Returns the offsets at which two texts in memory first disagree.
pub fn difference(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<(usize, usize)> {
    let (expected, actual) = (InMemory::new(expected), InMemory::new(actual));
    let Ok(found) = Walk::new(how, expected, actual, number_matcher(how)).run();
    found.map(|(e, a)| (e as usize, a as usize))
}

pub fn agree(how: &Comparison, expected: &[u8], actual: &[u8]) -> bool {
    difference(how, expected, actual).is_none()
}

/// Works like [`agree`], but `admits` replaces the tolerance for numbers that are written
/// differently.
pub fn agree_by(
    how: &Comparison,
    expected: &[u8],
    actual: &[u8],
    admits: impl FnMut(Number, Number) -> bool,
) -> bool {
    let (expected, actual) = (InMemory::new(expected), InMemory::new(actual));
    let Ok(found) = Walk::new(how, expected, actual, Some(admits)).run();
    found.is_none()
}

/// Returns a copy of `how` with another mode.
pub fn in_mode(how: &Comparison, mode: Mode) -> Comparison {
    Comparison { mode, ..how.clone() }
}

fn number_matcher(how: &Comparison) -> Option<impl Fn(Number, Number) -> bool + use<>> {
    let (tolerance, icpc) = (how.tolerance?, how.icpc);
    Some(move |expected: Number, actual: Number| expected.admits(actual, tolerance, icpc))
}

enum Step {
    Agreed,
    Finished,
    /// Holds the offsets of the difference. Each is on the line where its cursor now is.
    Differed(u64, u64),
}

struct Walk<C, F> {
    mode: Mode,
    folding: Folding,
    icpc: bool,
    /// Decides whether two numbers match. Without it, digits are compared like any other text.
    admits: Option<F>,
    /// This lets most numbers in a long output be accepted without being parsed.
    shared_digits: Option<SharedDigits>,
    expected: C,
    actual: C,
    /// One state serves both outputs, since they have agreed so far.
    after: Preceding,
    /// The offset in the expected output up to which the fast path last looked. It cannot always
    /// skip all that it looked at, and looking there again after every step would be quadratic.
    scanned_to: u64,
}

impl<C: Cursor, F: FnMut(Number, Number) -> bool> Walk<C, F> {
    fn new(how: &Comparison, expected: C, actual: C, admits: Option<F>) -> Self {
        let Comparison { mode, folding, icpc, .. } = *how;
        Self {
            mode,
            folding,
            icpc,
            admits,
            shared_digits: None,
            expected,
            actual,
            after: Preceding::Space,
            scanned_to: 0,
        }
    }

    fn run(&mut self) -> Result<Option<(u64, u64)>, C::Error> {
        loop {
            if self.admits.is_some() {
                self.skip_text_between_numbers()?;
                self.skip_close_numbers()?;
            } else {
                self.skip_equal_text()?;
            }
            match self.step()? {
                Step::Agreed => {}
                Step::Finished => return Ok(None),
                Step::Differed(expected, actual) => return Ok(Some((expected, actual))),
            }
        }
    }

    #[inline]
    fn skip_equal_text(&mut self) -> Result<(), C::Error> {
        let (e, a) = (self.expected.peek(1)?, self.actual.peek(1)?);
        let same = common_prefix(e, a);
        let (i, j) = match self.mode {
            Mode::Tokens => skip_equal_tokens(e, a, same, self.folding),
            _ => (same, same),
        };
        // A step must see a whole character, so this backs up if the last one may have been split.
        let tail = e[..i].iter().rev().take(LONGEST_CHAR - 1).take_while(|byte| !byte.is_ascii());
        let split = tail.enumerate().find(|&(_, &byte)| byte >= 0xc0).map_or(0, |(n, _)| n + 1);
        if let Some(&last) = e[..i - split].last() {
            self.after = if is_space(last) { Preceding::Space } else { Preceding::Word };
        }
        self.advance(i - split, j - split);
        Ok(())
    }

    /// Skips identical text, but stops before anything that may be the start of a number.
    #[inline]
    fn skip_text_between_numbers(&mut self) -> Result<(), C::Error> {
        let offset = self.expected.offset();
        if offset < self.scanned_to {
            return Ok(());
        }
        let (e, a) = (self.expected.peek(1)?, self.actual.peek(1)?);
        let same = common_prefix(e, a);
        self.scanned_to = offset + same as u64;
        if let Some(last) = e[..same].iter().rposition(|&byte| number::separates(byte)) {
            self.after = if is_space(e[last]) { Preceding::Space } else { Preceding::Punctuation };
            self.advance(last + 1, last + 1);
        }
        Ok(())
    }

    /// Skips plain decimals whose leading digits alone show that they are within the tolerance.
    #[inline]
    fn skip_close_numbers(&mut self) -> Result<(), C::Error> {
        let Some(shared_digits) = self.shared_digits.filter(|_| self.after == Preceding::Space)
        else {
            return Ok(());
        };
        let (e, a) = (self.expected.peek(1)?, self.actual.peek(1)?);
        let (mut i, mut j) = (0, 0);
        while let Some((m, n)) = shared_digits.passes(&e[i..], &a[j..]) {
            (i, j) = (i + m, j + n);
        }
        self.advance(i, j);
        Ok(())
    }

    #[inline]
    fn step(&mut self) -> Result<Step, C::Error> {
        let least = if self.admits.is_some() { number::LOOKAHEAD } else { LONGEST_CHAR };
        let (e, a) = (self.expected.peek(least)?, self.actual.peek(least)?);
        let (x, y) = (e.first().copied(), a.first().copied());
        let (x_ends, y_ends) = (x.is_none_or(is_space), y.is_none_or(is_space));
        if x_ends || y_ends {
            return match self.mode {
                _ if x.is_none() && y.is_none() => Ok(Step::Finished),
                Mode::Tokens if self.after == Preceding::Space || (x_ends && y_ends) => {
                    self.step_over_space()
                }
                _ if x == y => {
                    self.after = Preceding::Space;
                    Ok(self.advance(1, 1))
                }
                Mode::Lines => self.step_over_line_end(),
                _ => Ok(self.differed()),
            };
        }

        if let Some(admits) = &mut self.admits {
            let numbers =
                (Number::scan(e, self.after, self.icpc), Number::scan(a, self.after, self.icpc));
            match numbers {
                (None, None) => {}
                (Some(m), Some(n)) if admits(m, n) || same_text(m, n, self.folding) => {
                    // A dot that only one side has must belong to the number, as in `5.`
                    let (mut i, mut j) = (m.text.len(), n.text.len());
                    if m.has_trailing_dot && a.get(j) != Some(&b'.') {
                        i += 1;
                    } else if n.has_trailing_dot && e.get(i) != Some(&b'.') {
                        j += 1;
                    }
                    self.after = Preceding::Word;
                    return Ok(self.advance(i, j));
                }
                _ => return Ok(self.differed()),
            }
        }

        let ((c, i), (d, j)) = (first_char(e), first_char(a));
        let same = match (c, d) {
            (Some(c), Some(d)) => {
                c == d || fold_char(c, self.folding) == fold_char(d, self.folding)
            }
            (None, None) => x == y,
            _ => false,
        };
        if !same {
            return Ok(self.differed());
        }
        self.after = self.after.then(c);
        Ok(self.advance(i, j))
    }

    /// Skips the white space between two tokens, where any white space matches any other.
    #[inline]
    fn step_over_space(&mut self) -> Result<Step, C::Error> {
        self.after = Preceding::Space;
        let (x, y) = (self.expected.skip_while(is_space)?, self.actual.skip_while(is_space)?);
        Ok(if x.is_some() == y.is_some() { Step::Agreed } else { self.differed() })
    }

    /// Handles two lines that differ from here on. They still agree if only padding is left on
    /// both.
    fn step_over_line_end(&mut self) -> Result<Step, C::Error> {
        let difference_here = self.differed();
        self.after = Preceding::Space;
        let longer =
            match (self.expected.skip_while(is_padding)?, self.actual.skip_while(is_padding)?) {
                (Some(b'\n'), Some(b'\n')) => return Ok(self.advance(1, 1)),
                (Some(b'\n') | None, None) => &mut self.expected,
                (None, Some(b'\n')) => &mut self.actual,
                _ => return Ok(difference_here),
            };
        Ok(match longer.skip_while(is_final_padding)? {
            None => Step::Finished,
            Some(_) => self.differed(),
        })
    }

    #[inline]
    fn advance(&mut self, expected: usize, actual: usize) -> Step {
        self.expected.advance(expected);
        self.actual.advance(actual);
        Step::Agreed
    }

    #[inline]
    fn differed(&self) -> Step {
        Step::Differed(self.expected.offset(), self.actual.offset())
    }
}

fn same_text(m: Number, n: Number, folding: Folding) -> bool {
    m.text == n.text || (folding != Folding::None && m.text.eq_ignore_ascii_case(n.text))
}

/// Skips `same` identical bytes, and then tokens that agree apart from their spacing. It may stop
/// early, but only where both texts are past the same part of a token, or both are past white
/// space.
fn skip_equal_tokens(e: &[u8], a: &[u8], same: usize, folding: Folding) -> (usize, usize) {
    let (mut i, mut j) = (same, same);
    while let Some(bits) = differing_bits(&e[i..], &a[j..]) {
        if bits == 0 {
            (i, j) = (i + 8, j + 8);
            continue;
        }
        let same = bits.trailing_zeros() as usize / 8;
        (i, j) = (i + same, j + same);
        let (x, y) = (e[i], a[j]);
        let in_gap = || i > 0 && is_space(e[i - 1]);
        match (is_space(x), is_space(y)) {
            (true, true) => (i, j) = (i + 1, j + 1),
            (true, false) if in_gap() => i += 1,
            (false, true) if in_gap() => j += 1,
            _ if folding != Folding::None && x.eq_ignore_ascii_case(&y) => (i, j) = (i + 1, j + 1),
            _ => break,
        }
    }
    (i, j)
}
