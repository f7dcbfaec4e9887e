//! The keeper and launcher processes: their start, and the loop that serves the judge.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::Duration;

use super::process::{self, Children};
use super::room::Room;
use super::supervise::{Streams, supervise};
use super::wire::{self, Order, Ready, Reply, Report, Request, Setup};
use super::{capture, folder, os};
use crate::model::Exceeded;

/// The argument with which the judge starts itself as a launcher.
pub const LAUNCHER_ARGUMENT: &str = "--internal-launcher";

/// A run this long has brought in code that short ones do not need.
const LONG_RUN: Duration = Duration::from_millis(20);
/// Dropping that code takes over a millisecond, and changes no figure of a program this large.
const LARGE_PROGRAM: u64 = 6 * crate::model::MIB;

pub fn launcher_main() -> ExitCode {
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn start() -> io::Result<()> {
    process::forget_inheritance();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let (setup, _): (Setup, _) = wire::receive(&socket)?;
    let refuse = |error: io::Error| wire::send(&socket, &Ready::Err(error.to_string()), &[]);
    match os::split(setup.isolation) {
        Err(error) => refuse(error),
        Ok(Some(launcher)) => {
            // The judge must see the socket close as soon as the launcher dies.
            drop(socket);
            process::outlive(launcher)
        }
        Ok(None) => match Room::new(setup) {
            Err(error) => refuse(error),
            Ok((room, notes)) => {
                wire::send(&socket, &Ready::Ok(notes), &[])?;
                serve(&socket, room)
            }
        },
    }
}

/// Ends when the judge goes away, or when the room cannot be made clean again.
fn serve(socket: &UnixStream, mut room: Room) -> io::Result<()> {
    let mut children = Children::new()?;
    let mut buffer = vec![0; capture::BUFFER];
    let mut footprint = None;
    // Whether a long run has brought in code, and the last program if it was too large to notice.
    let (mut grown, mut large) = (false, None);
    loop {
        let (Order::Run(mut request), fds) = wire::receive(socket)? else { continue };
        // Not sooner: a launcher that only builds, or proves the sandbox, need not pay for it.
        if request.program.is_some() {
            let footprint = footprint.get_or_insert_with(os::Footprint::new);
            if grown && large != request.program {
                footprint.shrink();
                grown = false;
            }
        }
        let reply: Reply =
            run(socket, &mut room, &mut children, &mut buffer, &mut request, fds).map_err(describe);
        wire::send(socket, &reply, &[])?;
        room.tidy()?;
        if let Ok(Report { usage, .. }) = reply {
            grown |= usage.wall > LONG_RUN;
            large = request.program.filter(|_| usage.memory > LARGE_PROGRAM);
        }
    }
}

/// All that a launcher writes goes to the temporary folder.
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
    room: &mut Room,
    children: &mut Children,
    buffer: &mut [u8],
    request: &mut Request,
    fds: Vec<OwnedFd>,
) -> io::Result<Report> {
    let mut fds = fds.into_iter();
    let mut next =
        || fds.next().ok_or_else(|| io::Error::other("the launcher ran out of file descriptors"));
    let stdin = next()?;
    let copied = request.program.as_deref().filter(|_| request.in_program);
    // The copy is the judge's doing, so it does not count against what the program may write.
    request.limits.disk += copied.and_then(folder::size).unwrap_or(0);
    let places = room.prepare(request)?;
    if let Some(program) = copied {
        folder::copy(program, &places.work, places.owner, u64::MAX)?;
    }
    if !request.files.is_empty() {
        folder::place(&places.work, &request.files, next()?.into(), places.owner)?;
    }
    let streams = Streams { stdin, stdout: request.piped.then(next).transpose()? };
    let mut report = supervise(socket, room, &places, children, buffer, request, streams)?;
    let limits = &request.limits;
    for name in &request.collect {
        let file = folder::open_inside(&places.work, name);
        let too_large = file
            .as_ref()
            .is_some_and(|file| file.metadata().is_ok_and(|found| found.len() > limits.output));
        if too_large {
            report.usage.exceeded.get_or_insert(Exceeded::Output);
        }
        report.files.push(
            file.filter(|_| !too_large)
                .map(|file| capture::file(file, &room.spool(), buffer))
                .transpose()?,
        );
    }
    if let Some(keep) = request.keep.as_deref().filter(|_| report.usage.succeeded()) {
        match folder::copy(&places.work, keep, None, limits.disk) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                report.usage.exceeded = Some(Exceeded::Disk)
            }
            other => other?,
        }
    }
    Ok(report)
}
