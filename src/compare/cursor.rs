//! Cursors that move forward through an output, in memory or from a reader, with a bounded
//! lookahead.

use std::convert::Infallible;
use std::io::{self, ErrorKind, Read};

use super::text::count_newlines;

/// The buffer starts small, because most outputs are tiny and zeroing a large buffer would cost
/// more than comparing them. At their largest, two buffers still fit in one core's cache.
const SMALLEST_BUFFER: usize = 256;
const LARGEST_BUFFER: usize = 64 * 1024;

pub trait Cursor {
    type Error;

    /// Returns the next bytes without consuming them. There are at least `least`, unless the output
    /// ends sooner.
    fn peek(&mut self, least: usize) -> Result<&[u8], Self::Error>;

    /// Consumes bytes that [`Cursor::peek`] has returned.
    fn advance(&mut self, count: usize);

    /// Returns how many bytes have been consumed.
    fn offset(&self) -> u64;

    /// Consumes bytes for as long as `skip` accepts them, and returns the next byte.
    #[inline]
    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<Option<u8>, Self::Error> {
        loop {
            let peek = self.peek(1)?;
            let count = peek.iter().take_while(|&&byte| skip(byte)).count();
            let next = peek.get(count).copied();
            self.advance(count);
            if next.is_some() || count == 0 {
                return Ok(next);
            }
        }
    }
}

pub struct InMemory<'a> {
    text: &'a [u8],
    consumed: usize,
}

impl<'a> InMemory<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, consumed: 0 }
    }
}

impl Cursor for InMemory<'_> {
    type Error = Infallible;

    fn peek(&mut self, _least: usize) -> Result<&[u8], Infallible> {
        Ok(&self.text[self.consumed..])
    }

    fn advance(&mut self, count: usize) {
        self.consumed += count;
    }

    fn offset(&self) -> u64 {
        self.consumed as u64
    }
}

pub struct Buffered<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    exhausted: bool,
    dropped_bytes: u64,
    /// Newlines are counted while the bytes are still in the cache, which is far cheaper than
    /// reading them again.
    dropped_newlines: u64,
}

impl<'a> Buffered<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self {
            reader,
            buffer: vec![0; SMALLEST_BUFFER],
            start: 0,
            end: 0,
            exhausted: false,
            dropped_bytes: 0,
            dropped_newlines: 0,
        }
    }

    /// Returns the number of the current line, counted from 1.
    pub fn line(&self) -> u64 {
        1 + self.dropped_newlines + count_newlines(&self.buffer[..self.start])
    }

    #[cold]
    fn refill(&mut self, least: usize) -> io::Result<()> {
        debug_assert!(least <= LARGEST_BUFFER);
        while self.end - self.start < least && !self.exhausted {
            if self.end == self.buffer.len() {
                self.compact_and_grow();
            }
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn compact_and_grow(&mut self) {
        self.dropped_bytes += self.start as u64;
        self.dropped_newlines += count_newlines(&self.buffer[..self.start]);
        self.buffer.copy_within(self.start..self.end, 0);
        self.end -= self.start;
        self.start = 0;
        self.buffer.resize(LARGEST_BUFFER.min(self.buffer.len() * 4), 0);
    }
}

impl Cursor for Buffered<'_> {
    type Error = io::Error;

    #[inline]
    fn peek(&mut self, least: usize) -> io::Result<&[u8]> {
        if self.end - self.start < least && !self.exhausted {
            self.refill(least)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    #[inline]
    fn advance(&mut self, count: usize) {
        self.start += count;
    }

    #[inline]
    fn offset(&self) -> u64 {
        self.dropped_bytes + self.start as u64
    }
}
