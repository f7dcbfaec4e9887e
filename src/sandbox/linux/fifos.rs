//! Opens FIFOs in a run's `/tmp`. Such a call waits for the other end, and the launcher must never
//! wait, so it keeps the call and tries again later.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, SpliceFlags, pipe_with, tee};

use super::caller::{Answer, Caller};
use super::run_files::{Pinned, RunFiles};

/// A call to open one end of a FIFO, which has not been answered.
pub struct FifoOpen {
    call_id: u64,
    fifo: Pinned,
    flags: i32,
    /// A reader's end is open while it waits, since that is what lets a writer in.
    end: Option<OwnedFd>,
}

impl FifoOpen {
    pub fn new(caller: &Caller, fifo: Pinned, flags: i32) -> Self {
        Self { call_id: caller.id, fifo, flags, end: None }
    }

    /// Answers the call if the other end has been opened. Returns whether it still waits.
    pub fn resume(&mut self, listener: BorrowedFd, files: &RunFiles) -> bool {
        let caller = Caller::kept(listener, self.call_id);
        if !caller.is_waiting() {
            return false;
        }
        let Some(end) = self.open(files).transpose() else { return true };
        caller.reply(end.map(|end| Answer::Descriptor(end, self.flags & libc::O_CLOEXEC != 0)));
        false
    }

    fn open(&mut self, files: &RunFiles) -> io::Result<Option<OwnedFd>> {
        let reads = self.flags & libc::O_ACCMODE == libc::O_RDONLY;
        let access = if reads { OFlags::RDONLY } else { OFlags::WRONLY };
        let how = access | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let open = || files.as_program(|| rustix::fs::open(self.fifo.path(), how, Mode::empty()));
        let end = match self.end.take().map_or_else(open, Ok) {
            Err(Errno::NXIO) => return Ok(None),
            end => end?,
        };
        if reads && !has_had_writer(&end)? {
            self.end = Some(end);
            return Ok(None);
        }
        rustix::io::ioctl_fionbio(&end, false)?;
        Ok(Some(end))
    }
}

fn has_had_writer(reader: &OwnedFd) -> io::Result<bool> {
    // `tee` takes nothing out of the FIFO, and returns 0 only if it is empty and has no writer.
    let (_kept_open, copy) = pipe_with(PipeFlags::CLOEXEC)?;
    let has_writer = tee(reader, copy, 1, SpliceFlags::NONBLOCK) != Ok(0);
    // A writer that has come and gone leaves a hang-up.
    Ok(has_writer
        || poll(&mut [PollFd::new(reader, PollFlags::IN)], Some(&Timespec::default()))? > 0)
}
