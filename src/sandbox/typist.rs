//! Gives a program its input as a person would: each line only when the program waits for it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::capture::allow_reopening;
use super::os;
use super::terminal::{ENDS, Terminal};

pub struct Typist {
    input: File,
    /// How much of the input has been typed.
    offset: u64,
    reader: OwnedFd,
    writer: File,
    /// The keys that end the input. A pipe needs none, since it is closed.
    end: &'static [u8],
}

impl Typist {
    /// Types on `terminal`, or else into a pipe. Also returns the descriptor from which the program reads.
    pub fn new(input: OwnedFd, terminal: Option<&Terminal>) -> io::Result<(Self, OwnedFd)> {
        let (reader, writer, end): (OwnedFd, File, &[u8]) = match terminal {
            Some(terminal) => (terminal.slave.try_clone()?, terminal.master.try_clone()?, &ENDS),
            None => {
                let (reader, writer) = io::pipe()?;
                allow_reopening(reader.as_fd());
                (reader.into(), OwnedFd::from(writer).into(), &[])
            }
        };
        let theirs = reader.try_clone()?;
        Ok((Self { input: input.into(), offset: 0, reader, writer, end }, theirs))
    }

    /// Whether the program has read all that was typed.
    pub fn is_awaited(&self) -> bool {
        poll(&mut [PollFd::new(&self.reader, PollFlags::IN)], Some(&Timespec::default())) == Ok(0)
    }

    /// Whether the program may be reading now, as far as the system shows.
    pub fn may_be_read(&self) -> bool {
        os::may_wait_for(self.reader.as_fd())
    }

    /// Types the next line, or as much of it as any pipe holds. After the last, it ends the input.
    pub fn type_line(mut self) -> io::Result<Option<Self>> {
        let mut keys = [0; 4096];
        let read = self.input.read_at(&mut keys, self.offset)?;
        let end = memchr::memchr(b'\n', &keys[..read]).map_or(read, |at| at + 1);
        self.writer.write_all(if end > 0 { &keys[..end] } else { self.end })?;
        self.offset += end as u64;
        Ok((end > 0).then_some(self))
    }
}
