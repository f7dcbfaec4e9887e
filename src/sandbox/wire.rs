//! What the judge and a launcher say to each other.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Digest, Isolation, Limits, Usage};

/// The first message. The launcher answers with what it cannot enforce, or why it cannot start.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    /// An empty folder that is the launcher's own.
    pub dir: PathBuf,
    /// Canonical paths that stay out of sight even inside an exposed folder.
    pub hidden: Vec<PathBuf>,
    /// Use no Landlock feature newer than this version.
    pub landlock_abi: Option<i32>,
}

pub type Ready = Result<Vec<String>, String>;

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Comes with descriptors: standard input; the contents of `files`, end to end, if there are
    /// any; and standard output, if `piped`.
    Run(Box<Request>),
    /// End the current run, if there still is one.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub program: Option<PathBuf>,
    pub in_program: bool,
    pub expose: Vec<PathBuf>,
    /// Whether only the judge's own user can read all of `expose`.
    pub private: bool,
    pub files: Vec<Placed>,
    pub collect: Vec<String>,
    /// Where to copy the working folder if the run succeeds.
    pub keep: Option<PathBuf>,
    pub piped: bool,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub struct Placed {
    pub path: String,
    pub len: u64,
    pub executable: bool,
}

/// An error is the judge's, never the program's.
pub type Reply = Result<Report, String>;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub usage: Usage,
    pub stdout: Captured,
    pub stderr: String,
    pub files: Vec<Option<Captured>>,
}

#[derive(Serialize, Deserialize)]
pub enum Captured {
    Inline(Vec<u8>),
    /// The judge deletes the file when it has done with it.
    Spooled {
        path: PathBuf,
        digest: Digest,
        len: u64,
    },
}

const MOST_FDS: usize = 3;

/// Sends a message, preceded by its length.
pub fn send(
    mut socket: &UnixStream,
    message: &impl Serialize,
    fds: &[BorrowedFd],
) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let len = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&len.to_le_bytes());
    let sent = send_bytes(socket, &bytes, fds)?;
    socket.write_all(&bytes[sent..])
}

/// Allocates nothing, so it is safe between `clone` and `exec`.
pub fn send_bytes(
    socket: &UnixStream,
    bytes: &[u8],
    fds: &[BorrowedFd],
) -> rustix::io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FDS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    retry_on_intr(|| sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::empty()))
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut len = [0; 4];
    let fds = receive_bytes(socket, &mut len)?;
    let mut bytes = vec![0; u32::from_le_bytes(len) as usize];
    socket.read_exact(&mut bytes)?;
    Ok((postcard::from_bytes(&bytes).map_err(io::Error::other)?, fds))
}

/// Fills `bytes`, and returns the descriptors that came with them.
pub fn receive_bytes(mut socket: &UnixStream, bytes: &mut [u8]) -> io::Result<Vec<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FDS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let read = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(bytes)], &mut control, RecvFlags::empty())
    })?
    .bytes;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            fds.extend(received);
        }
    }
    for fd in &fds {
        fcntl_setfd(fd, FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut bytes[read..])?;
    Ok(fds)
}
