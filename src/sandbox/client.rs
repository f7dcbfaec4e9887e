//! The judge's end of a launcher.

use std::fs::File;
use std::io::{self, Seek};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags};
use serde::de::DeserializeOwned;

use super::wire::{self, Captured, Order, Placed, Ready, Reply, Request, Setup};
use super::{LAUNCHER_ARGUMENT, Scratch, os, wait_for};
use crate::model::{Data, Place, Ran, RunSpec};

/// A failure of the judge. Whatever a program does wrong is reported in [`Ran`] instead.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("interrupted")]
    Interrupted,
    #[error("the launcher process died")]
    Died,
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// A [`RunSpec`] with the places on this machine that it stands for.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub spec: &'a RunSpec,
    /// The folder of the built program.
    pub program: Option<&'a Path>,
    /// An empty folder to receive the working folder, if the run succeeds.
    pub keep: Option<&'a Path>,
}

impl<'a> Job<'a> {
    pub fn new(spec: &'a RunSpec, program: Option<&'a Path>) -> Self {
        Self { spec, program, keep: None }
    }
}

pub struct Launcher {
    socket: UnixStream,
    keeper: Child,
    dir: PathBuf,
}

impl Launcher {
    pub(super) fn start(
        mut setup: Setup,
        scratch: &Scratch,
    ) -> Result<(Self, Vec<String>), SandboxError> {
        setup.dir = scratch.new_dir()?;
        let (socket, theirs) = UnixStream::pair()?;
        // A group of its own keeps the terminal's Ctrl-C, and any kill of the judge's group, away
        // from it: it has to outlive the judge for a moment, to end the program.
        let keeper = Command::new(os::own_binary()?)
            .arg0("judge")
            .arg(LAUNCHER_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let launcher = Self { socket, keeper, dir: setup.dir.clone() };
        wire::send(&launcher.socket, &setup, &[]).map_err(|_| SandboxError::Died)?;
        let notes = launcher.receive::<Ready>()?.map_err(SandboxError::Failed)?;
        Ok((launcher, notes))
    }

    pub fn run(&mut self, job: &Job) -> Result<Ran, SandboxError> {
        let stdin = self.read_only([&job.spec.stdin])?;
        self.order(job, stdin.as_fd(), None)?;
        self.finish()
    }

    /// Starts a run on the caller's own pipes. The launcher becomes readable when it has ended.
    pub fn begin(
        &mut self,
        job: &Job,
        stdin: BorrowedFd,
        stdout: BorrowedFd,
    ) -> Result<(), SandboxError> {
        super::capture::share(stdin);
        super::capture::share(stdout);
        self.order(job, stdin, Some(stdout))
    }

    /// Ends the current run early. It must still be finished.
    pub fn stop(&self) {
        let _ = wire::send(&self.socket, &Order::Stop, &[]);
    }

    pub fn finish(&mut self) -> Result<Ran, SandboxError> {
        let report = self.receive::<Reply>()?.map_err(SandboxError::Failed)?;
        let files = report
            .files
            .into_iter()
            .map(|file| file.map(adopt).transpose())
            .collect::<io::Result<_>>()?;
        Ok(Ran { usage: report.usage, stdout: adopt(report.stdout)?, stderr: report.stderr, files })
    }

    /// Tells the launcher to exit, without waiting. Dropping it waits.
    pub fn dismiss(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn order(
        &self,
        job: &Job,
        stdin: BorrowedFd,
        stdout: Option<BorrowedFd>,
    ) -> Result<(), SandboxError> {
        let spec = job.spec;
        let contents = (!spec.files.is_empty())
            .then(|| self.read_only(spec.files.iter().map(|file| &file.data)))
            .transpose()?;
        let request = Request {
            argv: spec.argv.clone(),
            env: spec.env.clone().into_iter().collect(),
            program: job.program.map(Path::to_owned),
            in_program: spec.in_program,
            expose: spec.exposure.paths.clone(),
            private: spec.exposure.private,
            files: spec
                .files
                .iter()
                .map(|file| Placed {
                    path: file.path.clone(),
                    len: file.data.len,
                    executable: file.executable,
                })
                .collect(),
            collect: spec.collect.clone(),
            keep: job.keep.map(Path::to_owned),
            piped: stdout.is_some(),
            limits: spec.limits,
        };
        let fds: Vec<_> = [Some(stdin), contents.as_ref().map(AsFd::as_fd), stdout]
            .into_iter()
            .flatten()
            .collect();
        wire::send(&self.socket, &Order::Run(Box::new(request)), &fds)
            .map_err(|_| SandboxError::Died)
    }

    /// A copy of `parts` that has no path and cannot be changed.
    fn read_only<'a>(&self, parts: impl IntoIterator<Item = &'a Data>) -> io::Result<File> {
        let mut file = os::sealed_file(&self.dir, |file| {
            parts.into_iter().try_for_each(|part| part.write_to(file))
        })?;
        file.rewind()?;
        Ok(file)
    }

    fn receive<T: DeserializeOwned>(&self) -> Result<T, SandboxError> {
        wait_for(vec![PollFd::new(&self.socket, PollFlags::IN)], None)?;
        Ok(wire::receive(&self.socket).map_err(|_| SandboxError::Died)?.0)
    }
}

impl AsFd for Launcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.keeper.wait();
    }
}

fn adopt(captured: Captured) -> io::Result<Data> {
    Ok(match captured {
        Captured::Inline(bytes) => Data::new(bytes),
        Captured::Spooled { path, digest, len } => Data {
            digest,
            len,
            place: Place::File(Arc::new(tempfile::TempPath::try_from_path(path)?)),
        },
    })
}
