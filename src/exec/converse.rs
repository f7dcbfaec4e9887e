//! Running a program and an interactor against each other.
//!
//! The judge relays every byte. So it has a transcript, neither side can be killed by a closed
//! pipe, and it decides when each side learns that the other has gone.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::{ExecError, Executor, Lane, Program};
use crate::model::{Data, Digest, Exceeded, Ran, RunSpec, Usage, escape_controls};
use crate::sandbox::{Job, Launcher, SandboxError, wait_for};

/// How long an interactor has to reject the output that a program wrote before it failed. Until
/// then the interactor is not told of the failure, which it would reject too.
const GRACE: Duration = Duration::from_millis(300);
const TRANSCRIPT_BYTES: usize = 8192;

pub struct Conversation {
    pub program: Ran,
    pub interactor: Ran,
    /// Whether the interactor ended without knowing that the program had.
    pub interactor_first: bool,
    /// All that the program has printed, if that was to be kept.
    pub said: Data,
    /// Lines from the program start with `>`, and lines to it with `<`.
    pub transcript: String,
}

/// The program or the interactor, and its output stream.
struct Side<'a> {
    launcher: &'a mut Launcher,
    from: Option<File>,
    /// The other side's input.
    onward: Option<File>,
    pending: Vec<u8>,
    output_hash: blake3::Hasher,
    ended: Option<(Ran, Instant)>,
    /// When its stream closed.
    closed_at: Option<Instant>,
}

impl Executor {
    /// `accepts` tells from the interactor's ending whether the program should be left to finish.
    pub fn converse(
        &self,
        program: (&Program, &RunSpec),
        interactor: (&Program, &RunSpec),
        accepts: impl Fn(&Usage) -> bool,
        keeps_output: bool,
    ) -> Result<Conversation, ExecError> {
        let jobs = [
            Job::new(program.1, Some(self.folder_of(program.0)?)),
            Job::new(interactor.1, Some(self.folder_of(interactor.0)?)),
        ];
        for (side, spec) in [program, interactor] {
            side.log_subject.added(|| log::debug!("running {}", spec.command_line()));
        }
        let attempt = || {
            self.with_launcher(Lane::Submission, |first| {
                self.with_launcher(Lane::Tool, |second| {
                    relay([first, second], &jobs, &accepts, keeps_output)
                })
            })
        };
        match attempt() {
            Err(SandboxError::Died) => Ok(attempt()?),
            other => Ok(other?),
        }
    }
}

fn relay(
    launchers: [&mut Launcher; 2],
    jobs: &[Job; 2],
    accepts: &dyn Fn(&Usage) -> bool,
    keeps_output: bool,
) -> Result<Conversation, SandboxError> {
    let nonblocking = |fd: OwnedFd| {
        rustix::io::ioctl_fionbio(&fd, true).map(|()| Some(File::from(fd))).map_err(io::Error::from)
    };
    let mut sides = launchers.map(|launcher| Side {
        launcher,
        from: None,
        onward: None,
        pending: Vec::new(),
        output_hash: blake3::Hasher::new(),
        ended: None,
        closed_at: None,
    });
    for index in 0..2 {
        let ((stdin, to), (from, stdout)) = (io::pipe()?, io::pipe()?);
        sides[index].launcher.begin(&jobs[index], stdin.as_fd(), stdout.as_fd())?;
        sides[index].from = nonblocking(from.into())?;
        sides[1 - index].onward = nonblocking(to.into())?;
    }
    let (mut transcript, mut buffer) = (
        Transcript { said: keeps_output.then(Vec::new), ..Transcript::default() },
        vec![0; 1 << 16],
    );
    let (mut interactor_told, mut interactor_first, mut over_output_limit) = (false, false, None);
    while sides.iter().any(|side| side.ended.is_none()) {
        let waits = sides.iter().flat_map(Side::waits).collect::<Vec<_>>();
        let fds = waits.iter().flatten().cloned().collect();
        let asked: Vec<_> = waits.iter().map(Option::is_some).collect();
        let closing = sides.iter().any(|side| side.from.is_none() && side.onward.is_some());
        let mut events = wait_for(fds, closing.then_some(Duration::from_millis(20)))?.into_iter();
        let ready: Vec<_> = asked
            .into_iter()
            .map(|asked| asked && events.next().is_some_and(|events| !events.is_empty()))
            .collect();
        for (index, side) in sides.iter_mut().enumerate() {
            if ready[3 * index] {
                let bytes = side.receive(&mut buffer)?;
                transcript.add(index, bytes);
                if side.output_hash.count() > jobs[index].spec.limits.output
                    && side.from.take().is_some()
                {
                    over_output_limit = Some(index);
                    side.launcher.stop();
                }
            }
            side.forward();
        }
        if ready[2] {
            sides[0].ended = Some((sides[0].launcher.finish()?, Instant::now()));
        }
        if ready[5] {
            let ran = sides[1].launcher.finish()?;
            interactor_first = !interactor_told;
            if !accepts(&ran.usage) {
                sides[0].launcher.stop();
            }
            sides[1].ended = Some((ran, Instant::now()));
        }
        for (index, side) in sides.iter_mut().enumerate() {
            if side.onward.is_some()
                && side.from.is_none()
                && side.pending.is_empty()
                && side.may_close_onward(index == 0)
            {
                side.onward = None;
                interactor_told |= index == 0;
            }
        }
    }
    while let bytes @ [_, ..] = sides[0].receive(&mut buffer)? {
        transcript.add(0, bytes);
    }
    let [Some(mut program), Some(mut interactor)] = sides.map(|side| {
        let stdout = Data { digest: Digest::from(side.output_hash.finalize()), ..Data::default() };
        side.ended.map(|(ran, _)| Ran { stdout, ..ran })
    }) else {
        return Err(SandboxError::Died);
    };
    if let Some(index) = over_output_limit {
        [&mut program, &mut interactor][index].usage.exceeded = Some(Exceeded::Output);
        interactor_first = index == 1;
    }
    let said = Data::new(transcript.said.take().unwrap_or_default());
    Ok(Conversation {
        program,
        interactor,
        interactor_first,
        said,
        transcript: transcript.finish(),
    })
}

impl Side<'_> {
    /// What to wait for: its stream, the other side's input and its launcher. Each is `None` if
    /// there is no reason to wait for it.
    fn waits(&self) -> [Option<PollFd<'_>>; 3] {
        [
            // What is pending is bounded by the output limit.
            self.from.as_ref().map(|from| PollFd::new(from, PollFlags::IN)),
            self.onward
                .as_ref()
                .filter(|_| !self.pending.is_empty())
                .map(|onward| PollFd::new(onward, PollFlags::OUT)),
            self.ended.is_none().then(|| PollFd::new(&*self.launcher, PollFlags::IN)),
        ]
    }

    fn receive<'b>(&mut self, buffer: &'b mut [u8]) -> io::Result<&'b [u8]> {
        let read = match self.from.as_ref().map(|mut from| from.read(buffer)) {
            Some(Ok(0)) => {
                (self.from, self.closed_at) = (None, Some(Instant::now()));
                0
            }
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => 0,
            Some(read) => read?,
            None => 0,
        };
        self.output_hash.update(&buffer[..read]);
        self.pending.extend(&buffer[..read]);
        Ok(&buffer[..read])
    }

    fn forward(&mut self) {
        match self
            .onward
            .as_ref()
            .filter(|_| !self.pending.is_empty())
            .map(|mut onward| onward.write(&self.pending))
        {
            Some(Ok(written)) => drop(self.pending.drain(..written)),
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The other side has stopped reading.
            Some(Err(_)) | None => self.pending.clear(),
        }
    }

    /// Whether to let the other side see the end of this one's stream.
    fn may_close_onward(&self, is_program: bool) -> bool {
        match &self.ended {
            Some((ran, when)) => !is_program || ran.usage.succeeded() || when.elapsed() > GRACE,
            // It has closed its output, but is still running.
            None => self.closed_at.is_some_and(|since| since.elapsed() > GRACE),
        }
    }
}

#[derive(Default)]
struct Transcript {
    bytes: Vec<u8>,
    speaker: Option<usize>,
    said: Option<Vec<u8>>,
}

impl Transcript {
    fn add(&mut self, speaker: usize, bytes: &[u8]) {
        if let Some(said) = self.said.as_mut().filter(|_| speaker == 0) {
            said.extend(bytes);
        }
        for &byte in bytes {
            if self.bytes.len() >= TRANSCRIPT_BYTES {
                return;
            }
            if self.speaker.is_some_and(|last| last != speaker) {
                self.bytes.push(b'\n');
            }
            if self.speaker != Some(speaker) {
                self.bytes.extend([b"> ", b"< "][speaker]);
            }
            self.bytes.push(byte);
            self.speaker = (byte != b'\n').then_some(speaker);
        }
    }

    fn finish(self) -> String {
        if self.bytes.is_empty() {
            return "(nothing was said)".into();
        }
        escape_controls(&self.bytes)
            + if self.bytes.len() >= TRANSCRIPT_BYTES { "\n…" } else { "" }
    }
}
