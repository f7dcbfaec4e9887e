//! Gives a program its input as a person would: each line only when the program waits for it.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;

use super::capture::allow_reopening;

pub struct Typist {
    input: File,
    /// How much of the input has been typed.
    offset: u64,
    reader: PipeReader,
    writer: PipeWriter,
}

impl Typist {
    /// Also returns the descriptor from which the program reads.
    pub fn new(input: OwnedFd) -> io::Result<(Self, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        allow_reopening(reader.as_fd());
        let theirs = reader.try_clone()?.into();
        Ok((Self { input: input.into(), offset: 0, reader, writer }, theirs))
    }

    /// Whether the program has read all that was typed.
    pub fn is_awaited(&self) -> bool {
        rustix::io::ioctl_fionread(&self.reader).is_ok_and(|unread| unread == 0)
    }

    /// Types the next line, or as much of it as any pipe holds. After the last, it ends the input.
    pub fn type_line(mut self) -> io::Result<Option<Self>> {
        let mut keys = [0; 4096];
        let read = self.input.read_at(&mut keys, self.offset)?;
        let end = memchr::memchr(b'\n', &keys[..read]).map_or(read, |at| at + 1);
        self.writer.write_all(&keys[..end])?;
        self.offset += end as u64;
        Ok((end > 0).then_some(self))
    }
}
