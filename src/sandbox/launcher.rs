//! The start of the reaper and launcher processes, and the launcher's loop that serves the judge.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::Duration;

use super::children::{self, Children};
use super::file_times::copy_with_times;
use super::input_pipe::through_pipe;
use super::process;
use super::run_environment::RunEnvironment;
use super::supervise::{Streams, supervise};
use super::wire::{
    self, Captured, Instruction, RunReply, RunReport, RunRequest, Setup, SetupReply,
};
use super::{capture, os, program_copy};
use crate::model::{Exceeded, Provisions, SharedFolders};

/// The argument with which the judge starts itself as a launcher.
pub const LAUNCHER_ARGUMENT: &str = "--internal-launcher";

/// A run that takes this long has made the launcher page in code that short runs do not need.
const LONG_RUN: Duration = Duration::from_millis(20);
/// Dropping that code from memory takes over a millisecond. It is not worth doing for a program
/// that uses this much memory, because the launcher's size cannot change that program's peak.
const LARGE_PROGRAM: u64 = 6 * crate::model::MIB;

pub fn launcher_main() -> ExitCode {
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn start() -> io::Result<()> {
    process::reset_inherited_state();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let (setup, _): (Setup, _) = wire::receive(&socket)?;
    let refuse = |error: io::Error| wire::send(&socket, &SetupReply::Err(error.to_string()), &[]);
    match os::fork_launcher(setup.isolation) {
        Err(error) => refuse(error),
        Ok(Some(launcher)) => {
            // The judge must see the socket close as soon as the launcher dies.
            drop(socket);
            children::run_reaper(launcher)
        }
        Ok(None) => match RunEnvironment::new(setup) {
            Err(error) => refuse(error),
            Ok((environment, notes)) => {
                wire::send(&socket, &SetupReply::Ok(notes), &[])?;
                serve(&socket, environment)
            }
        },
    }
}

/// Serves runs until the judge closes the socket, or until the environment cannot be cleaned.
fn serve(socket: &UnixStream, mut environment: RunEnvironment) -> io::Result<()> {
    let mut children = Children::new()?;
    let mut buffer = vec![0; capture::BUFFER_SIZE];
    let mut footprint = None;
    // This is set once a long run has paged in more of the launcher's code.
    let mut has_grown = false;
    // This holds the last program, if it was too large for the launcher's size to affect its peak.
    let mut large_program = None;
    loop {
        let (Instruction::Run(mut request), fds) = wire::receive(socket)? else { continue };
        // The footprint is only reduced when a built program runs. A launcher that only compiles,
        // or only tests the sandbox, does not need to spend time on it.
        if request.program.is_some() {
            let footprint = footprint.get_or_insert_with(os::Footprint::new);
            if has_grown && large_program != request.program {
                footprint.shrink();
                has_grown = false;
            }
        }
        let footprint = footprint.as_ref().filter(|_| request.program.is_some());
        let reply: RunReply =
            run(socket, &mut environment, &mut children, &mut buffer, &mut request, fds, footprint)
                .map_err(describe);
        wire::send(socket, &reply, &[])?;
        environment.clean_up()?;
        if let Ok(RunReport { usage, .. }) = reply {
            has_grown |= usage.wall > LONG_RUN;
            large_program = request.program.filter(|_| usage.memory > LARGE_PROGRAM);
        }
    }
}

/// Turns an error into a message. A launcher writes only to the temporary folder, so a full disk is
/// always the disk of that folder.
fn describe(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            format!("{error}; free some space, or set TMPDIR")
        }
        _ => error.to_string(),
    }
}

fn run(
    socket: &UnixStream,
    environment: &mut RunEnvironment,
    children: &mut Children,
    buffer: &mut [u8],
    request: &mut RunRequest,
    fds: Vec<OwnedFd>,
    footprint: Option<&os::Footprint>,
) -> io::Result<RunReport> {
    let mut fds = fds.into_iter();
    let mut next_fd =
        || fds.next().ok_or_else(|| io::Error::other("the launcher ran out of file descriptors"));
    let mut stdin = Some(next_fd()?);
    let contents = (!request.files.is_empty()).then(&mut next_fd).transpose()?.map(File::from);
    let mut stdout = request.piped.then(next_fd).transpose()?;
    // The judge makes these copies, so they do not count against the program's disk limit.
    request.limits.disk += program_copy::size(request);
    // The launcher cannot start a conversation again, so it does not wait to see a need.
    let mut shared = match request.shared_folders {
        SharedFolders::Watched if request.piped => SharedFolders::Redirected,
        asked => asked,
    };
    let (dirs, written, mut report) = loop {
        let mut dirs = environment.prepare(request, shared)?;
        program_copy::fill_folders(request, &mut dirs, contents.as_ref())?;
        let written = program_copy::WrittenFiles::before_run(request, &dirs);
        let input = stdin.take().ok_or(io::ErrorKind::NotFound)?;
        if matches!(shared, SharedFolders::Watched | SharedFolders::Closed)
            && !request.piped
            && environment.may_restart()
        {
            stdin = Some(input.try_clone()?);
        }
        let Provisions { piped_input, typed_input, paced_input, .. } = request.provisions;
        let is_piped = piped_input && !typed_input && !paced_input && !request.piped;
        let input = if is_piped { through_pipe(input, buffer)? } else { input };
        let streams = Streams { stdin: input, stdout: stdout.take() };
        if let Some(footprint) = footprint {
            footprint.shrink_if_large();
        }
        let report = supervise(socket, environment, &dirs, children, buffer, request, streams)?;
        let Some(input) = stdin.as_ref().filter(|_| environment.must_restart()) else {
            break (dirs, written, report);
        };
        environment.clean_up()?;
        rustix::fs::seek(input, rustix::fs::SeekFrom::Start(0))?;
        shared = SharedFolders::Redirected;
    };
    if request.program.is_some()
        && let Captured::Inline(output) = &mut report.stdout
    {
        dirs.fix_folder_name(output);
    }
    let limits = &request.limits;
    for file in written.open() {
        let too_large = file
            .as_ref()
            .is_some_and(|file| file.metadata().is_ok_and(|found| found.len() > limits.output));
        if too_large {
            report.usage.exceeded.get_or_insert(Exceeded::Output);
        }
        let captured = file
            .filter(|_| !too_large)
            .map(|file| capture::read_file(file, &environment.spool(), buffer));
        report.files.push(captured.transpose()?);
    }
    if let Some(keep) = request.keep.as_deref().filter(|_| report.usage.succeeded()) {
        match copy_with_times(&dirs.work, keep, None, limits.disk) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                report.usage.exceeded = Some(Exceeded::Disk)
            }
            other => other?,
        }
    }
    Ok(report)
}
