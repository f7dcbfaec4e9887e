//! Reads a problem's input so that every error names its line.

use std::ops::RangeInclusive;

const BOM: char = '\u{feff}';

/// Why an input was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    line: usize,
    message: String,
}

impl InputError {
    pub(super) fn new(line: usize, found: &str, expected: &str) -> Self {
        Self { line, message: format!("{found}; expected {expected}") }
    }
}

/// Quotes and escapes the start of an untrusted text.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 32;
    let text = text.as_ref();
    let piece = text[..text.len().min(SHOWN)].escape_ascii();
    let more = if text.len() > SHOWN { "..." } else { "" };
    format!("\"{piece}\"{more}")
}

/// Formats a count with its noun, as in "1 row" or "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn utf8(input: &[u8]) -> Result<&str, InputError> {
    str::from_utf8(input).map_err(|error| {
        let (good, bad) = input.split_at(error.valid_up_to());
        let line = 1 + memchr::memchr_iter(b'\n', good).count();
        InputError::new(line, &format!("found the byte {:#04x}", bad[0]), "UTF-8 text")
    })
}

/// Returns the input's text, without a BOM or final blank lines.
pub fn decode(input: &[u8]) -> Result<&str, InputError> {
    let text = utf8(input)?;
    Ok(text.strip_prefix(BOM).unwrap_or(text).trim_ascii_end())
}

/// Refuses the stray characters that the solvers forgive.
///
/// A counterexample is shrunk for as long as it stays valid. Without this check, it could end up
/// blaming a student for a blank line that the statement never allowed.
pub fn reject_stray_characters(input: &[u8]) -> Result<(), InputError> {
    for (line, number) in utf8(input)?.split_terminator('\n').zip(1..) {
        let (found, expected) = if line.starts_with(BOM) {
            ("found a byte order mark", "plain ASCII")
        } else if line.contains('\r') {
            ("found a carriage return", "LF line ends")
        } else if line.trim_ascii().is_empty() {
            ("the line is blank", "no blank lines")
        } else if line.trim_ascii_end() != line {
            ("the line ends with white space", "none there")
        } else {
            continue;
        };
        return Err(InputError::new(number, found, expected));
    }
    Ok(())
}

/// A cursor over the input's lines.
pub struct Lines<'a> {
    rest: std::str::Lines<'a>,
    taken: usize,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a [u8]) -> Result<Self, InputError> {
        Ok(Self { rest: decode(input)?.lines(), taken: 0 })
    }

    /// Returns the next line, or an error if there is none. `expected` says what belongs on the
    /// line.
    pub fn require(&mut self, expected: &str) -> Result<Line<'a>, InputError> {
        self.next().ok_or_else(|| InputError::new(self.taken + 1, "the input ends", expected))
    }

    pub fn finish(mut self) -> Result<(), InputError> {
        match self.find(|line| !line.text.is_empty()) {
            Some(line) => Err(line.unexpected("the end of the input")),
            None => Ok(()),
        }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let text = self.rest.next()?.trim_ascii_end();
        self.taken += 1;
        Some(Line { number: self.taken, text })
    }
}

/// The unread part of one line, without trailing white space.
pub struct Line<'a> {
    number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn error(&self, found: &str, expected: &str) -> InputError {
        InputError::new(self.number, found, expected)
    }

    /// Returns an error that quotes all of the unread text.
    pub fn unexpected(&self, expected: &str) -> InputError {
        match self.text.trim_ascii_start() {
            "" => self.error("found nothing", expected),
            _ => self.error(&format!("found {}", quote(self.text)), expected),
        }
    }

    /// Reads the next word as a number within `range`.
    pub fn number(
        &mut self,
        what: &str,
        range: RangeInclusive<usize>,
    ) -> Result<usize, InputError> {
        let text = self.text.trim_ascii_start();
        let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        self.text = rest;
        let found = match word.parse() {
            Ok(number) if range.contains(&number) => return Ok(number),
            _ if word.is_empty() => "the line ends".to_owned(),
            _ => format!("found {}", quote(word)),
        };
        let (low, high) = range.into_inner();
        Err(self.error(&found, &format!("{what}, from {low} to {high}")))
    }

    pub fn finish(&self) -> Result<(), InputError> {
        match self.text {
            "" => Ok(()),
            _ => Err(self.unexpected("the end of the line")),
        }
    }
}
