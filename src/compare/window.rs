//! Reads a bounded part of each output around the first difference, and splits it into numbered
//! lines.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::text::{
    char_start, count_newlines, is_blank, is_final_padding, is_padding, is_space, trim_end,
};
use super::walk::{self, Position};
use crate::model::{Comparison, Mode};

/// This many bytes are read on each side of the difference.
const BYTES_EACH_SIDE: u64 = 16 * 1024;

/// This many lines are kept before and after the difference, which is enough to find where the
/// outputs agree again.
const LINES_BEFORE: usize = 12;
const LINES_AFTER: usize = 48;

pub struct Windows {
    pub expected: Window,
    pub actual: Window,
}

impl Windows {
    pub fn at_first_difference(
        how: &Comparison,
        expected: &mut (impl Read + Seek),
        actual: &mut (impl Read + Seek),
    ) -> io::Result<Option<Self>> {
        let Some((e, a)) = walk::first_difference(how, &mut *expected, &mut *actual)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            expected: Window::read(expected, e, how.mode)?,
            actual: Window::read(actual, a, how.mode)?,
        }))
    }
}

pub struct Window {
    bytes: Vec<u8>,
    /// Where the difference lies in `bytes`.
    at: usize,
    mode: Mode,
    pub position: Position,
    /// The size of the whole output.
    pub size: u64,
}

/// The part of a line that is inside the window and that matters in the comparison's mode.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
    /// This is `\n`, `\r\n` or empty. It is always empty unless the mode is `exact`.
    pub ending: &'a [u8],
    /// The offset in `text` of the first difference, if that is on this line.
    pub focus: Option<usize>,
    pub cut_before: bool,
    pub cut_after: bool,
}

/// The lines of a window.
pub struct Lines<'a> {
    pub list: Vec<Line<'a>>,
    /// Whether the output continues after the last of these lines.
    pub more: bool,
}

impl Window {
    fn read(reader: &mut (impl Read + Seek), position: Position, mode: Mode) -> io::Result<Self> {
        let size = reader.seek(SeekFrom::End(0))?;
        let start =
            reader.seek(SeekFrom::Start(position.offset.saturating_sub(BYTES_EACH_SIDE)))?;
        let end = size.clamp(position.offset, position.offset + BYTES_EACH_SIDE);
        let mut bytes = vec![0; (end - start) as usize];
        reader.read_exact(&mut bytes)?;
        Ok(Self { bytes, at: (position.offset - start) as usize, mode, position, size })
    }

    pub fn before(&self) -> &[u8] {
        &self.bytes[..self.at]
    }

    pub fn after(&self) -> &[u8] {
        &self.bytes[self.at..]
    }

    pub fn reaches_start(&self) -> bool {
        self.position.offset == self.at as u64
    }

    pub fn reaches_end(&self) -> bool {
        self.position.offset + self.after().len() as u64 == self.size
    }

    /// Returns whether nothing but white space is left of the output.
    pub fn rest_is_blank(&self) -> bool {
        self.reaches_end() && is_blank(self.after())
    }

    /// Returns whether the rest of the output is only what the mode ignores.
    pub fn has_ended(&self) -> bool {
        self.reaches_end() && self.significant_end() <= self.at
    }

    /// Returns whether the difference comes before any text on its line.
    pub fn starts_line(&self) -> bool {
        is_blank(&self.bytes[self.line_start(self.at)..self.at])
    }

    /// Returns whether the output ends here, without even a space on this line.
    pub fn has_no_line(&self) -> bool {
        self.after().is_empty() && self.before().last().is_none_or(|&byte| byte == b'\n')
    }

    pub fn starts_token(&self) -> bool {
        self.before().last().is_none_or(|&byte| is_space(byte))
    }

    /// Returns the line that holds the difference.
    pub fn focused_line(&self) -> Line<'_> {
        self.line(self.line_start(self.at)..self.line_end(self.at), self.position.line)
    }

    pub fn lines(&self) -> Lines<'_> {
        let end = if self.reaches_end() { self.significant_end() } else { self.bytes.len() };
        // Counting back from the last text, rather than from the end, skips any final blank lines.
        let mut start = self.line_start(self.at.min(end));
        for _ in 0..LINES_BEFORE {
            start = self.line_start(start.saturating_sub(1));
        }
        let mut number = self.position.line - count_newlines(&self.bytes[start..self.at]);
        let mut list = Vec::new();
        while start < end && list.len() < LINES_BEFORE + LINES_AFTER {
            let range = start..self.line_end(start);
            start = range.end;
            let line = self.line(range, number);
            number += 1;
            if line.cut_after && line.focus.is_none() {
                break;
            }
            if self.mode != Mode::Tokens || !line.text.is_empty() {
                list.push(line);
            }
        }
        Lines { list, more: start < end || !self.reaches_end() }
    }

    fn significant_end(&self) -> usize {
        match self.mode {
            Mode::Exact => self.bytes.len(),
            Mode::Tokens => trim_end(&self.bytes, is_space).len(),
            _ => trim_end(&self.bytes, is_final_padding).len(),
        }
    }

    fn line_start(&self, index: usize) -> usize {
        memchr::memrchr(b'\n', &self.bytes[..index]).map_or(0, |newline| newline + 1)
    }

    /// Returns the offset just past the newline that ends the line at `index`.
    fn line_end(&self, index: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[index..]).map_or(self.bytes.len(), |n| index + n + 1)
    }

    fn line(&self, range: Range<usize>, number: u64) -> Line<'_> {
        let whole = &self.bytes[range.clone()];
        let unended = whole.strip_suffix(b"\n");
        let cut_after = unended.is_none() && !self.reaches_end();
        let (text, ending) = match (self.mode, unended) {
            _ if cut_after => (whole, &[][..]),
            (Mode::Exact, Some(text)) => {
                whole.split_at(text.strip_suffix(b"\r").unwrap_or(text).len())
            }
            (Mode::Exact, None) => (whole, &[][..]),
            (Mode::Tokens, _) => (trim_end(whole, is_space), &[][..]),
            _ => (trim_end(unended.unwrap_or(whole), is_padding), &[][..]),
        };
        let focus = (number == self.position.line)
            .then(|| char_start(text, (self.at - range.start).min(text.len())));
        let cut_before = range.start == 0 && !self.reaches_start();
        Line { number, text, ending, focus, cut_before, cut_after }
    }
}
