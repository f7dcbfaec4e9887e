//! The judge's side of the connection to a launcher: it starts one, and sends it runs.

use std::fs::File;
use std::io::{self, Seek};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::event::{PollFd, PollFlags};
use serde::de::DeserializeOwned;

use super::error::SandboxError;
use super::interrupt::wait_for;
use super::launcher::LAUNCHER_ARGUMENT;
use super::scratch::Scratch;
use super::wire::{
    self, Captured, FileEntry, Instruction, RunReply, RunRequest, Setup, SetupReply,
};
use super::{os, program_copy};
use crate::model::{Data, Ran, RunSpec};

/// A [`RunSpec`], together with the folders on this machine that the run uses.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub spec: &'a RunSpec,
    /// The folder of the built program.
    pub program: Option<&'a Path>,
    /// An empty folder into which the working folder is copied, if the run succeeds.
    pub keep: Option<&'a Path>,
}

impl<'a> Job<'a> {
    pub fn new(spec: &'a RunSpec, program: Option<&'a Path>) -> Self {
        Self { spec, program, keep: None }
    }
}

/// A handle to a launcher process, which runs one program at a time.
pub struct Launcher {
    socket: UnixStream,
    reaper: Child,
    dir: PathBuf,
    /// The hidden folders, apart from the home folder.
    hidden: Vec<PathBuf>,
}

impl Launcher {
    /// Starts a launcher. Also returns its notes on what this kernel cannot enforce.
    pub(super) fn start(
        mut setup: Setup,
        scratch: &Scratch,
    ) -> Result<(Self, Vec<String>), SandboxError> {
        setup.dir = scratch.new_dir()?;
        let (socket, theirs) = UnixStream::pair()?;
        // The launcher gets its own process group, so that neither Ctrl-C nor a signal to the
        // judge's group reaches it. It must outlive the judge for a moment, to kill the program.
        let reaper = Command::new(os::own_binary()?)
            .arg0("judge")
            .arg(LAUNCHER_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let hidden = setup.hidden.iter().filter(|&path| Some(path) != home.as_ref());
        let launcher =
            Self { socket, reaper, dir: setup.dir.clone(), hidden: hidden.cloned().collect() };
        wire::send(&launcher.socket, &setup, &[]).map_err(|_| SandboxError::Died)?;
        let notes = launcher.receive::<SetupReply>()?.map_err(SandboxError::Failed)?;
        Ok((launcher, notes))
    }

    pub fn run(&mut self, job: &Job) -> Result<Ran, SandboxError> {
        let stdin = self.sealed_copy([&job.spec.stdin])?;
        self.send_request(job, stdin.as_fd(), None)?;
        self.finish()
    }

    /// Starts a run on the caller's own pipes. The launcher's descriptor becomes readable when the
    /// run has ended.
    pub fn begin(
        &mut self,
        job: &Job,
        stdin: BorrowedFd,
        stdout: BorrowedFd,
    ) -> Result<(), SandboxError> {
        super::capture::allow_reopening(stdin);
        super::capture::allow_reopening(stdout);
        self.send_request(job, stdin, Some(stdout))
    }

    /// Ends the current run early. The caller must still call [`Self::finish`].
    pub fn stop(&self) {
        let _ = wire::send(&self.socket, &Instruction::Stop, &[]);
    }

    /// Waits for the current run to end, and returns its result.
    pub fn finish(&mut self) -> Result<Ran, SandboxError> {
        let report = self.receive::<RunReply>()?.map_err(SandboxError::Failed)?;
        let files = report
            .files
            .into_iter()
            .map(|file| file.map(into_data).transpose())
            .collect::<io::Result<_>>()?;
        Ok(Ran {
            usage: report.usage,
            stdout: into_data(report.stdout)?,
            stderr: report.stderr,
            refused: report.refused,
            shared_use: report.shared_use,
            files,
        })
    }

    /// Tells the launcher to exit, and returns at once. Dropping the handle waits for the exit.
    pub fn dismiss(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn send_request(
        &self,
        job: &Job,
        stdin: BorrowedFd,
        stdout: Option<BorrowedFd>,
    ) -> Result<(), SandboxError> {
        let spec = job.spec;
        let contents = (!spec.files.is_empty())
            .then(|| self.sealed_copy(spec.files.iter().map(|file| &file.data)))
            .transpose()?;
        let is_shown = |library: &&PathBuf| {
            let is_hidden = |real: &Path| self.hidden.iter().any(|path| real.starts_with(path));
            library.canonicalize().is_ok_and(|real| !is_hidden(&real))
        };
        let libraries: Vec<_> = spec.exposure.libraries.iter().filter(is_shown).collect();
        let holds_nothing_hidden =
            |folder: &&PathBuf| !self.hidden.iter().any(|path| path.starts_with(folder));
        let listable = spec.exposure.listable.iter().filter(is_shown).filter(holds_nothing_hidden);
        let request = RunRequest {
            argv: spec.argv.clone(),
            env: spec.env.iter().map(|(name, value)| (name.clone(), value.clone())).collect(),
            program: job.program.map(Path::to_owned),
            in_program: spec.in_program,
            copy: job.program.and_then(|program| program_copy::plan(spec, program)),
            expose: spec.exposure.paths.iter().chain(libraries).cloned().collect(),
            listable: listable.cloned().collect(),
            private: spec.exposure.private,
            files: spec
                .files
                .iter()
                .map(|file| FileEntry {
                    path: file.path.clone(),
                    len: file.data.len,
                    executable: file.executable,
                })
                .collect(),
            collect: spec.collect.clone(),
            keep: job.keep.map(Path::to_owned),
            piped: stdout.is_some(),
            shared_folders: spec.shared_folders,
            provisions: spec.provisions,
            other_locales: spec.other_locales.clone(),
            limits: spec.limits,
        };
        let fds: Vec<_> = [Some(stdin), contents.as_ref().map(AsFd::as_fd), stdout]
            .into_iter()
            .flatten()
            .collect();
        wire::send(&self.socket, &Instruction::Run(Box::new(request)), &fds)
            .map_err(|_| SandboxError::Died)
    }

    /// Joins `parts` into a file that has no path and cannot be changed.
    fn sealed_copy<'a>(&self, parts: impl IntoIterator<Item = &'a Data>) -> io::Result<File> {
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
        let _ = self.reaper.wait();
    }
}

fn into_data(captured: Captured) -> io::Result<Data> {
    Ok(match captured {
        Captured::Inline(bytes) => Data::new(bytes),
        Captured::Spooled(path) => Data::from_temporary(tempfile::TempPath::try_from_path(path)?)?,
    })
}
