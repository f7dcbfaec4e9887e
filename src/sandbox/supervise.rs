//! Watching one run: draining its pipes, holding it to its limits, and measuring it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

use super::capture::{Ends, Pipe, Spool};
use super::os;
use super::process::{Children, Exec, Sample, rlimits};
use super::room::{Places, Room};
use super::wire::{self, Order, Report, Request};
use crate::model::{End, Exceeded, Limits, Usage, show_time};

/// How often the tree is sampled. A program can touch some tens of MiB in this time.
const TICK: Duration = Duration::from_millis(10);
/// A run that the machine has starved for this many times its wall limit is given up on.
const PATIENCE: u32 = 20;

pub struct Streams {
    pub stdin: OwnedFd,
    /// Where output goes, if the launcher is not to capture it.
    pub stdout: Option<OwnedFd>,
}

/// Runs the request in a prepared room. No process of the run is left when this returns.
pub fn supervise(
    judge: &UnixStream,
    room: &mut Room,
    places: &Places,
    children: &mut Children,
    buffer: &mut [u8],
    request: &Request,
    streams: Streams,
) -> io::Result<Report> {
    let (stdout_pipe, stdout) = match streams.stdout {
        Some(given) => (Pipe::CLOSED, given),
        None => Pipe::new()?,
    };
    let (stderr_pipe, stderr) = Pipe::new()?;
    let exec = Exec {
        argv: request.argv.iter().map(|arg| places.fill(arg)).collect(),
        env: request.env.iter().map(|(name, value)| (name.clone(), places.fill(value))).collect(),
        stdio: [streams.stdin.as_fd(), stdout.as_fd(), stderr.as_fd()],
        rlimits: rlimits(&request.limits),
    };
    let started = Instant::now();
    let first = room.spawn(exec, places, &request.limits)?;
    drop((streams.stdin, stdout, stderr));
    children.begin(first);

    let spool = room.spool();
    let mut run = Run {
        limits: &request.limits,
        first,
        pipes: [stdout_pipe, stderr_pipe],
        stdout: Spool::new(&spool),
        stderr: Ends::default(),
        meter: Meter::new(started, request.program.is_some()),
    };
    let watched = run.watch(judge, room, places, children, buffer);
    let (wall, stopped) = (started.elapsed(), children.end.is_none());
    children.end_all();
    let exceeded = watched?;
    while run.drain(0, buffer)? {}
    while run.drain(1, buffer)? {}

    let mut usage = Usage {
        end: children.end.unwrap_or(End::Signaled(libc::SIGKILL)),
        exceeded,
        stopped,
        cpu: children.cpu.max(run.meter.peak.cpu),
        wall,
        stalled: Duration::ZERO,
        memory: children.peak_within(request.limits.memory).max(run.meter.peak.memory),
    };
    usage.stalled = run.meter.stalled(wall, usage.cpu);
    let limits = &request.limits;
    let passed = [
        (Exceeded::Memory, usage.memory > limits.memory),
        (Exceeded::Processes, run.meter.peak.tasks > limits.processes),
        (Exceeded::Output, run.stdout.len > limits.output),
        (Exceeded::Cpu, usage.cpu > limits.time),
        (Exceeded::Disk, usage.end == End::Signaled(libc::SIGXFSZ) || room.is_full(places, limits)),
    ];
    usage.exceeded =
        exceeded.or_else(|| passed.into_iter().find(|&(_, passed)| passed).map(|(limit, _)| limit));
    room.check_host_disk(&usage, request)?;
    Ok(Report {
        usage,
        stdout: run.stdout.finish()?,
        stderr: places.strip(run.stderr.text()),
        files: Vec::new(),
    })
}

struct Run<'a> {
    limits: &'a Limits,
    first: Pid,
    /// Standard output, then standard error.
    pipes: [Pipe; 2],
    stdout: Spool<'a>,
    stderr: Ends,
    meter: Meter,
}

impl Run<'_> {
    /// Returns when the first process has ended, or has to be.
    fn watch(
        &mut self,
        judge: &UnixStream,
        room: &Room,
        places: &Places,
        children: &mut Children,
        buffer: &mut [u8],
    ) -> io::Result<Option<Exceeded>> {
        loop {
            let sources = [
                Some(judge.as_fd()),
                Some(children.as_fd()),
                self.pipes[0].fd(),
                self.pipes[1].fd(),
                room.questions(),
            ];
            let mut fds: Vec<_> =
                sources.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
            let timeout = Timespec::try_from(TICK.saturating_sub(self.meter.sampled.elapsed()))
                .map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| poll(&mut fds, Some(&timeout)))?;
            let mut events = fds.iter().map(PollFd::revents);
            let [order, child, stdout, stderr, question] = sources
                .map(|source| source.and_then(|_| events.next()).unwrap_or(PollFlags::empty()));

            for (index, events) in [stdout, stderr].into_iter().enumerate() {
                if !events.is_empty() {
                    self.drain(index, buffer)?;
                }
            }
            if self.stdout.len > self.limits.output {
                return Ok(Some(Exceeded::Output));
            }
            if question.contains(PollFlags::IN) {
                room.answer(self.first, places);
            }
            if !child.is_empty() {
                let others = children.reap();
                if children.end.is_some() {
                    if others {
                        self.meter.sample(children.cpu, self.limits, room);
                    }
                    return Ok(None);
                }
            }
            if !order.is_empty() {
                return wire::receive::<Order>(judge).map(|_| None);
            }
            if self.meter.sampled.elapsed() >= TICK {
                self.meter.sample(children.cpu, self.limits, room);
                let full =
                    self.meter.samples.is_multiple_of(5) && room.is_full(places, self.limits);
                if let Some(limit) =
                    self.meter.exceeded(self.limits)?.or(full.then_some(Exceeded::Disk))
                {
                    return Ok(Some(limit));
                }
            }
        }
    }

    /// Reads once from a pipe, and says whether there was anything.
    fn drain(&mut self, index: usize, buffer: &mut [u8]) -> io::Result<bool> {
        let bytes = self.pipes[index].read(buffer)?;
        if index == 1 {
            self.stderr.push(bytes);
        } else if self.stdout.len <= self.limits.output {
            let was_small = self.stdout.len < 1 << 16;
            self.stdout.push(bytes)?;
            if let Some(pipe) =
                self.pipes[0].fd().filter(|_| was_small && self.stdout.len >= 1 << 16)
            {
                os::widen(pipe);
            }
        }
        Ok(!bytes.is_empty())
    }
}

/// What sampling has seen of a run so far.
struct Meter {
    tree: os::Tree,
    peak: Sample,
    started: Instant,
    sampled: Instant,
    samples: u32,
    /// Time in which no thread wanted a CPU.
    idle: Duration,
    /// A build's memory is never shown, so it is only held to its limit.
    reported: bool,
}

impl Meter {
    fn new(started: Instant, reported: bool) -> Self {
        Self {
            tree: os::Tree::default(),
            peak: Sample::default(),
            started,
            sampled: started,
            samples: 0,
            idle: Duration::ZERO,
            reported,
        }
    }

    fn sample(&mut self, reaped: Duration, limits: &Limits, room: &Room) {
        let notable = if self.reported { self.peak.memory } else { limits.memory };
        let sample = self.tree.sample(reaped, notable, limits);
        let now = Instant::now();
        if !sample.runnable {
            self.idle += now - self.sampled;
        }
        self.peak.cpu = self.peak.cpu.max(sample.cpu);
        self.peak.memory = self.peak.memory.max(sample.memory).max(room.detached_memory());
        self.peak.tasks = self.peak.tasks.max(sample.tasks);
        self.sampled = now;
        self.samples += 1;
    }

    /// Time in which the program neither ran nor chose to wait. It is the machine's, not the program's.
    fn stalled(&self, wall: Duration, cpu: Duration) -> Duration {
        wall.saturating_sub(self.idle + cpu)
    }

    fn exceeded(&self, limits: &Limits) -> io::Result<Option<Exceeded>> {
        let wall = self.sampled - self.started;
        Ok(if self.peak.memory > limits.memory {
            Some(Exceeded::Memory)
        } else if self.peak.tasks > limits.processes {
            Some(Exceeded::Processes)
        } else if self.peak.cpu > limits.cutoff() {
            Some(Exceeded::Cpu)
        } else if wall - self.stalled(wall, self.peak.cpu) > limits.wall() {
            Some(if self.peak.cpu > limits.time { Exceeded::Cpu } else { Exceeded::Wall })
        } else if wall > limits.wall() * PATIENCE {
            let (cpu, wall) = (show_time(self.peak.cpu), show_time(wall));
            return Err(io::Error::other(format!(
                "the machine is too busy: the program got {cpu} of CPU time in {wall}; try again with fewer --jobs"
            )));
        } else {
            None
        })
    }
}
