//! Captures what a program writes, in a bounded amount of memory.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use tempfile::NamedTempFile;

use super::os;
use super::wire::Captured;
use crate::content::with_path;
use crate::model::{Data, escape_controls, show_size};

/// The size of the one buffer that all reads go through.
pub const BUFFER_SIZE: usize = 1 << 17;

/// Lets a program that runs as another user open this pipe again, as `/dev/stdout`.
pub fn allow_reopening(pipe: BorrowedFd) {
    let _ = rustix::fs::fchmod(pipe, rustix::fs::Mode::from_raw_mode(0o666));
}

/// The reading end of a pipe. It closes itself when every writer has closed the other end.
pub struct Pipe(Option<File>);

impl Pipe {
    pub const CLOSED: Self = Self(None);

    /// Creates a pipe, and returns its reading end and its writing end.
    pub fn new() -> io::Result<(Self, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        allow_reopening(writer.as_fd());
        Ok((Self(Some(OwnedFd::from(reader).into())), writer.into()))
    }

    /// Reads from `source`, which must not block.
    pub fn reading(source: File) -> Self {
        Self(Some(source))
    }

    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    /// Reads without blocking. The result is empty if no data is waiting.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        match self.0.as_ref().map(|mut pipe| pipe.read(buffer)) {
            Some(Ok(read @ 1..)) => return Ok(&buffer[..read]),
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            // This is how a terminal says that every writer has closed it.
            Some(Err(error)) if error.raw_os_error() == Some(libc::EIO) => self.0 = None,
            Some(Err(error)) => return Err(error),
            Some(Ok(0)) | None => self.0 = None,
        }
        Ok(&[])
    }
}

/// Stores a whole output. It stays in memory while it is small, and then moves to a file.
pub struct Spool<'a> {
    dir: &'a Path,
    head: Vec<u8>,
    file: Option<NamedTempFile>,
    pub len: u64,
}

impl<'a> Spool<'a> {
    pub fn new(dir: &'a Path) -> Self {
        Self { dir, head: Vec::new(), file: None, len: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.len += bytes.len() as u64;
        if self.len <= Data::INLINE as u64 {
            self.head.extend(bytes);
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(NamedTempFile::new_in(self.dir)?),
        };
        for bytes in [&std::mem::take(&mut self.head), bytes] {
            file.as_file().write_all(bytes).map_err(with_path(self.dir))?;
        }
        Ok(())
    }

    /// Moves what is waiting in `pipe` to the end of a large output, without a copy in between.
    /// Returns whether it moved anything. If not, the pipe is to be read as usual.
    pub fn take_from(&mut self, pipe: &Pipe) -> bool {
        let ends = pipe.fd().zip(self.file.as_ref());
        let moved = ends.map_or(0, |(pipe, file)| os::splice(pipe, file.as_fd()));
        self.len += moved as u64;
        moved > 0
    }

    pub fn finish(self) -> io::Result<Captured> {
        let Some(file) = self.file else { return Ok(Captured::Inline(self.head)) };
        Ok(Captured::Spooled(file.keep()?.1))
    }
}

/// Captures the contents of `file`. If they are large, they are copied to a new file in `dir`.
pub fn read_file(mut file: File, dir: &Path, buffer: &mut [u8]) -> io::Result<Captured> {
    let mut spool = Spool::new(dir);
    while let read @ 1.. = file.read(buffer)? {
        spool.push(&buffer[..read])?;
    }
    spool.finish()
}

/// Keeps the beginning and the end of a stream. Both matter, because compilers print the cause of
/// an error first, and runtimes print it last.
#[derive(Default)]
pub struct HeadAndTail {
    head: Vec<u8>,
    tail: Vec<u8>,
    dropped: usize,
}

impl HeadAndTail {
    const BYTES_PER_END: usize = 4096;

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(Self::BYTES_PER_END - self.head.len()));
        self.head.extend(head);
        let kept = &rest[rest.len().saturating_sub(Self::BYTES_PER_END)..];
        let stale = (self.tail.len() + kept.len()).saturating_sub(Self::BYTES_PER_END);
        self.tail.drain(..stale);
        self.tail.extend(kept);
        self.dropped += stale + rest.len() - kept.len();
    }

    pub fn text(mut self) -> String {
        if self.dropped > 0 {
            self.head
                .extend(format!("\n… ({} left out) …\n", show_size(self.dropped as u64)).bytes());
        }
        self.head.append(&mut self.tail);
        escape_controls(&self.head)
    }
}
