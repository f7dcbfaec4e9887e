//! Gives a run a pseudo-terminal, on which C and Python write each line as soon as it is printed.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::ptr::null_mut;

use rustix::io::{FdFlags, fcntl_setfd};

use super::capture::Pipe;

const END_OF_INPUT: u8 = 4;
/// A terminal reports the end of its input once for each time that the key was pressed.
pub(super) const ENDS: [u8; 64] = [END_OF_INPUT; 64];
/// A terminal holds 4,095 bytes that have not been read.
const MOST_TYPED: usize = 4000;

pub struct Terminal {
    /// The launcher reads the output from this end, and types into it.
    pub(super) master: File,
    pub(super) slave: OwnedFd,
}

impl Terminal {
    /// Opens a terminal that echoes nothing, changes no byte and sends no signal.
    pub fn open() -> io::Result<Self> {
        let (mut master, mut slave) = (-1, -1);
        let mut size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the name and the settings may be null. On success both descriptors are new.
        let (master, slave) = unsafe {
            if libc::openpty(&mut master, &mut slave, null_mut(), null_mut(), &raw mut size) != 0 {
                return Err(io::Error::last_os_error());
            }
            (File::from_raw_fd(master), OwnedFd::from_raw_fd(slave))
        };
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        fcntl_setfd(&slave, FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&master, true)?;
        // SAFETY: the structure holds only numbers, and the descriptor is open.
        let is_set = unsafe {
            let mut settings: libc::termios = std::mem::zeroed();
            let is_read = libc::tcgetattr(slave.as_raw_fd(), &mut settings) == 0;
            (settings.c_iflag, settings.c_oflag, settings.c_lflag) = (0, 0, libc::ICANON);
            settings.c_cc.fill(libc::_POSIX_VDISABLE);
            settings.c_cc[libc::VEOF] = END_OF_INPUT;
            is_read && libc::tcsetattr(slave.as_raw_fd(), libc::TCSANOW, &settings) == 0
        };
        if is_set { Ok(Self { master, slave }) } else { Err(io::Error::last_os_error()) }
    }

    /// Types all of `input` ahead, and returns the descriptor to read it from. An input that cannot
    /// be typed is returned as it is.
    pub fn type_ahead(&mut self, input: OwnedFd) -> io::Result<OwnedFd> {
        let input = File::from(input);
        let found = input.metadata()?;
        if !found.is_file() || found.len() > MOST_TYPED as u64 {
            return Ok(input.into());
        }
        let mut keys = vec![0; found.len() as usize];
        input.read_exact_at(&mut keys, 0)?;
        if keys.contains(&END_OF_INPUT) {
            return Ok(input.into());
        }
        keys.extend(ENDS);
        match self.master.write_all(&keys) {
            Ok(()) => self.slave.try_clone(),
            Err(_) => Ok(input.into()),
        }
    }

    /// Returns the launcher's end and the program's, as [`Pipe::new`] does.
    pub fn into_ends(self) -> (Pipe, OwnedFd) {
        (Pipe::reading(self.master), self.slave)
    }
}
