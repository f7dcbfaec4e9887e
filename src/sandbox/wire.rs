//! The messages between the judge and a launcher, and how they are sent.

use std::collections::BTreeMap;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Isolation, Limits, Provisions, Refusal, SharedFolders, SharedUse, Usage};

/// The judge's first message to a launcher.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub isolation: Isolation,
    /// An empty folder for the launcher's own use.
    pub dir: PathBuf,
    /// Canonical paths that stay hidden even inside an exposed folder.
    pub hidden: Vec<PathBuf>,
    /// The launcher uses no Landlock feature that is newer than this version.
    pub landlock_abi: Option<i32>,
}

/// The launcher's answer to [`Setup`]: notes on what it cannot enforce, or why it cannot start.
pub type SetupReply = Result<Vec<String>, String>;

#[derive(Serialize, Deserialize)]
pub enum Instruction {
    /// Starts a run. Up to three descriptors come with this message, in this order: standard input;
    /// the joined contents of `files`, if there are any; and standard output, if `piped` is set.
    Run(Box<RunRequest>),
    /// Ends the current run, if there still is one.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub program: Option<PathBuf>,
    pub in_program: bool,
    /// Without this, the program's folder is read-only.
    pub copy: Option<ProgramCopy>,
    pub expose: Vec<PathBuf>,
    /// Folders whose names may be listed, so that an interpreter finds what is exposed in them.
    pub listable: Vec<PathBuf>,
    /// Whether only the judge's own user can read all of `expose`.
    pub private: bool,
    pub files: Vec<FileEntry>,
    pub collect: Vec<String>,
    /// The folder into which the working folder is copied, if the run succeeds.
    pub keep: Option<PathBuf>,
    pub piped: bool,
    pub shared_folders: SharedFolders,
    pub provisions: Provisions,
    pub other_locales: Vec<String>,
    pub limits: Limits,
}

impl RunRequest {
    /// The program's folder, if the run reads it where it is.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn shared_program(&self) -> Option<&Path> {
        self.program.as_deref().filter(|_| self.copy.is_none())
    }
}

/// Where a run's own copy of the program is.
#[derive(Serialize, Deserialize)]
pub enum ProgramCopy {
    /// It is the copy that a command finds in its working folder.
    InWork,
    /// It has a folder to itself.
    Apart {
        /// The folder of the script that starts the program, if that is not the top one.
        entry_folder: Option<String>,
        /// For each path in the copy, the file of the working folder that it is a link to.
        links: BTreeMap<String, String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub len: u64,
    pub executable: bool,
}

/// The launcher's answer to a run. An error is a failure of the judge, never of the program.
pub type RunReply = Result<RunReport, String>;

#[derive(Serialize, Deserialize)]
pub struct RunReport {
    pub usage: Usage,
    pub stdout: Captured,
    pub stderr: String,
    pub refused: Option<Refusal>,
    pub shared_use: SharedUse,
    pub files: Vec<Option<Captured>>,
}

#[derive(Serialize, Deserialize)]
pub enum Captured {
    Inline(Vec<u8>),
    /// The output is in a file, which the judge deletes when it no longer needs it.
    Spooled(PathBuf),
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

/// Sends bytes with descriptors. It allocates nothing, so it is safe between `clone` and `exec`.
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
