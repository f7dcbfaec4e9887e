//! Supervises one run: drains its pipes, enforces its limits, and measures it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

use super::capture::{HeadAndTail, Pipe, Spool};
use super::children::Children;
use super::locales::place_stand_in;
use super::os;
use super::process::{Exec, check_inherited_limits, rlimits};
use super::run_dirs::RunDirs;
use super::run_environment::RunEnvironment;
use super::sample::Sample;
use super::system::USER_NAME;
use super::terminal::Terminal;
use super::typist::Typist;
use super::user_name::listed_name;
use super::wire::{self, Instruction, RunReport, RunRequest};
use crate::model::{End, Exceeded, Limits, Provisions, Usage, show_time};

/// The time between two samples of the process tree. A program can touch some tens of MiB in this
/// time.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// The same while its input is being typed, since a sample shows whether it waits for a line.
const TYPING_INTERVAL: Duration = Duration::from_millis(1);
/// One sample can miss a process that hands over to another, and an Enter must show in its right place.
const WAITS_BEFORE_ENTER: u32 = 4;
/// The launcher gives up on a run that a busy machine has delayed to this many times its wall
/// limit.
const STARVATION_FACTOR: u32 = 20;
/// How long the processes that outlive the first may go on printing.
const GRACE: Duration = Duration::from_millis(1500);
/// That grace ends at this share of either time limit, so that a stray process cannot bring on a
/// timeout, or a run that is near enough to one to be repeated.
const GRACE_SHARE: f64 = 0.8;

pub struct Streams {
    pub stdin: OwnedFd,
    /// The descriptor that receives the output, if the launcher should not capture it.
    pub stdout: Option<OwnedFd>,
}

/// Runs the request in a prepared environment. No process of the run is left when this returns.
pub fn supervise(
    judge: &UnixStream,
    environment: &mut RunEnvironment,
    dirs: &RunDirs,
    children: &mut Children,
    buffer: &mut [u8],
    request: &RunRequest,
    mut streams: Streams,
) -> io::Result<RunReport> {
    let Provisions { terminal_output, typed_input, paced_input, shows_enter, .. } =
        request.provisions;
    // On a machine without terminals, the run has a pipe as usual.
    let mut terminal =
        (terminal_output && streams.stdout.is_none()).then(Terminal::open).and_then(Result::ok);
    let (keyboard, mut typist) = (terminal.as_mut().filter(|_| typed_input), None);
    if paced_input {
        let (own, theirs) = Typist::new(streams.stdin, keyboard.as_deref())?;
        (typist, streams.stdin) = (Some(own), theirs);
    } else if let Some(terminal) = keyboard {
        streams.stdin = terminal.type_ahead(streams.stdin)?;
    }
    let (stdout_pipe, stdout) = match streams.stdout {
        Some(given) => (Pipe::CLOSED, given),
        None => terminal.map_or_else(Pipe::new, |own| Ok(own.into_ends()))?,
    };
    let (stderr_pipe, stderr) = Pipe::new()?;
    let has_own_pwd = request.env.iter().any(|(name, _)| name == "PWD");
    let listed_name = request.provisions.listed_user.then(|| listed_name(dirs.owner)).flatten();
    let fill = |name: &str, value: &str| match &listed_name {
        Some(listed) if ["USER", "LOGNAME"].contains(&name) && value == USER_NAME => listed.clone(),
        _ => dirs.expand_placeholders(value),
    };
    let exec = Exec {
        argv: request.argv.iter().map(|arg| dirs.expand_placeholders(arg)).collect(),
        env: request
            .env
            .iter()
            .map(|(name, value)| (name.clone(), fill(name, value)))
            .chain((!has_own_pwd).then(|| ("PWD".into(), dirs.sandbox_work.clone())))
            .chain(place_stand_in(request, dirs)?)
            .collect(),
        stdio: [streams.stdin.as_fd(), stdout.as_fd(), stderr.as_fd()],
        rlimits: rlimits(&request.limits, request.provisions.small_stack),
        login: request.provisions.login,
    };
    let input_inode = rustix::fs::fstat(&streams.stdin)?.st_ino;
    let started = Instant::now();
    let first = environment.spawn(exec, dirs, &request.limits)?;
    drop((streams.stdin, stdout, stderr));
    children.begin(first);

    let spool = environment.spool();
    let mut run = Run {
        limits: &request.limits,
        first,
        pipes: [stdout_pipe, stderr_pipe],
        stdout: Spool::new(&spool),
        stderr: HeadAndTail::default(),
        is_build: request.program.is_none(),
        grace_ends: None,
        typist,
        shows_enter,
        waits: 0,
        meter: Meter::new(started, request.program.is_some(), input_inode),
    };
    let watched = run.watch(judge, environment, dirs, children, buffer);
    let (wall, stopped) = (started.elapsed(), children.end.is_none());
    children.kill_all();
    let exceeded = watched?;
    while run.drain(0, buffer)? {}
    while run.drain(1, buffer)? {}
    environment.last_run_was_brief = wall < SAMPLE_INTERVAL && run.stdout.len < 4096;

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
    if run.grace_ends.is_some() && run.is_out_of_grace_time() {
        // The launcher notices a little late, which must not count against the program.
        usage.cpu = limits.time.mul_f64(GRACE_SHARE);
    }
    let checks = [
        (Exceeded::Memory, usage.memory > limits.memory),
        (Exceeded::Processes, run.meter.peak.tasks > limits.processes),
        (Exceeded::Output, run.stdout.len > limits.output),
        (Exceeded::Cpu, usage.cpu > limits.time),
        (
            Exceeded::Disk,
            usage.end == End::Signaled(libc::SIGXFSZ) || environment.is_full(dirs, limits),
        ),
    ];
    let first_exceeded = checks.into_iter().find_map(|(limit, is_over)| is_over.then_some(limit));
    usage.exceeded = exceeded.or(first_exceeded);
    environment.check_host_disk(dirs, &usage, limits)?;
    check_inherited_limits(&usage, limits)?;
    Ok(RunReport {
        usage,
        stdout: run.stdout.finish()?,
        stderr: dirs.strip_paths(run.stderr.text()),
        refused: environment.refused(),
        shared_use: environment.shared_use(),
        files: Vec::new(),
    })
}

struct Run<'a> {
    limits: &'a Limits,
    first: Pid,
    /// The first pipe is standard output, and the second is standard error.
    pipes: [Pipe; 2],
    stdout: Spool<'a>,
    stderr: HeadAndTail,
    meter: Meter,
    is_build: bool,
    /// The running time at which the processes that have outlived the first are killed.
    grace_ends: Option<Duration>,
    typist: Option<Typist>,
    shows_enter: bool,
    /// How many samples in a row have shown it waiting for a line.
    waits: u32,
}

impl Run<'_> {
    /// Returns when the run has ended or must be killed, with the limit that it exceeded, if any.
    fn watch(
        &mut self,
        judge: &UnixStream,
        environment: &mut RunEnvironment,
        dirs: &RunDirs,
        children: &mut Children,
        buffer: &mut [u8],
    ) -> io::Result<Option<Exceeded>> {
        // One brief run tends to follow another. With its pipes left alone at first, it wakes the
        // launcher only once. At worst, a program that fills a pipe waits for the first sample.
        let mut is_quiet = environment.last_run_was_brief;
        loop {
            let sources = [
                Some(judge.as_fd()),
                Some(children.as_fd()),
                self.pipes[0].fd().filter(|_| !is_quiet),
                self.pipes[1].fd().filter(|_| !is_quiet),
                environment.seccomp_listener(),
            ];
            let mut fds: Vec<_> =
                sources.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
            is_quiet = false;
            let interval = if self.typist.is_some() { TYPING_INTERVAL } else { SAMPLE_INTERVAL };
            let timeout = interval.saturating_sub(self.meter.last_sampled.elapsed());
            let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| poll(&mut fds, Some(&timeout)))?;
            let mut events = fds.iter().map(PollFd::revents);
            let [instruction, child, stdout, stderr, notification] = sources
                .map(|source| source.and_then(|_| events.next()).unwrap_or(PollFlags::empty()));

            for (index, events) in [stdout, stderr].into_iter().enumerate() {
                if !events.is_empty() {
                    self.drain(index, buffer)?;
                }
            }
            if self.stdout.len > self.limits.output {
                return Ok(Some(Exceeded::Output));
            }
            if notification.contains(PollFlags::IN) {
                environment.answer_notification(self.first);
                if environment.must_restart() {
                    return Ok(None);
                }
            }
            environment.resume_calls();
            if !child.is_empty() {
                let others_remain = children.reap();
                if children.end.is_some() && !others_remain {
                    return Ok(None);
                }
                if let Some(end) = children.end.filter(|_| self.grace_ends.is_none()) {
                    self.meter.sample(children.cpu, self.limits, environment);
                    if !self.start_grace(end) {
                        return Ok(None);
                    }
                }
            }
            if self.grace_ends.is_some() && self.pipes[0].fd().is_none() {
                return Ok(None);
            }
            if !instruction.is_empty() {
                return wire::receive::<Instruction>(judge).map(|_| None);
            }
            if self.meter.last_sampled.elapsed() >= interval {
                let (idle, is_awaited) = (self.meter.idle, self.awaits_line());
                self.meter.sample(children.cpu, self.limits, environment);
                let is_waiting = is_awaited && self.meter.idle > idle;
                self.waits = if is_waiting { self.waits + 1 } else { 0 };
                if is_waiting {
                    // The wait for a line is not the program's own.
                    self.meter.idle = idle;
                    self.type_line_if_due(buffer)?;
                }
                if self.grace_ends.is_some_and(|end| {
                    self.meter.running_time() > end || self.is_out_of_grace_time()
                }) {
                    return Ok(None);
                }
                let full =
                    self.meter.samples.is_multiple_of(5) && environment.is_full(dirs, self.limits);
                if let Some(limit) =
                    self.meter.exceeded(self.limits)?.or(full.then_some(Exceeded::Disk))
                {
                    return Ok(Some(limit));
                }
            }
        }
    }

    fn awaits_line(&self) -> bool {
        self.typist
            .as_ref()
            .is_some_and(|own| own.is_awaited() && (!self.shows_enter || own.may_be_read()))
    }

    fn type_line_if_due(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let is_due = !self.shows_enter || self.waits >= WAITS_BEFORE_ENTER;
        let Some(typist) = self.typist.take_if(|_| is_due) else { return Ok(()) };
        self.waits = 0;
        if self.shows_enter {
            self.drain(0, buffer)?;
        }
        self.typist = typist.type_line()?;
        if self.shows_enter && self.typist.is_some() {
            self.stdout.push(&[Provisions::ENTER])?;
        }
        Ok(())
    }

    /// A parent need not wait for its children, and a terminal still shows what they print. Returns
    /// whether the run goes on for them.
    fn start_grace(&mut self, end: End) -> bool {
        if self.is_build || matches!(end, End::Signaled(_)) || self.is_out_of_grace_time() {
            return false;
        }
        let latest = self.limits.wall().mul_f64(GRACE_SHARE);
        self.grace_ends = Some(latest.min(self.meter.running_time() + GRACE));
        true
    }

    fn is_out_of_grace_time(&self) -> bool {
        self.meter.peak.cpu > self.limits.time.mul_f64(GRACE_SHARE)
    }

    /// Reads once from a pipe, and returns whether there was any data.
    fn drain(&mut self, index: usize, buffer: &mut [u8]) -> io::Result<bool> {
        let has_room = self.stdout.len <= self.limits.output;
        if index == 0 && has_room && self.stdout.take_from(&self.pipes[0]) {
            return Ok(true);
        }
        let bytes = self.pipes[index].read(buffer)?;
        if index == 1 {
            self.stderr.push(bytes);
        } else if has_room {
            let was_small = self.stdout.len < 1 << 16;
            self.stdout.push(bytes)?;
            if let Some(pipe) =
                self.pipes[0].fd().filter(|_| was_small && self.stdout.len >= 1 << 16)
            {
                os::enlarge_pipe(pipe);
            }
        }
        Ok(!bytes.is_empty())
    }
}

/// Collects the samples of one run.
struct Meter {
    tree: os::TreeSampler,
    peak: Sample,
    started: Instant,
    last_sampled: Instant,
    samples: u32,
    /// The time during which no thread was ready to run.
    idle: Duration,
    /// Whether the peak memory will be reported. For a build it is not, so the memory only needs to
    /// be checked against the limit.
    reports_memory: bool,
    /// The input is a file in memory, but not one that the program is charged for.
    input_inode: u64,
}

impl Meter {
    fn new(started: Instant, reports_memory: bool, input_inode: u64) -> Self {
        Self {
            tree: os::TreeSampler::default(),
            peak: Sample::default(),
            started,
            last_sampled: started,
            samples: 0,
            idle: Duration::ZERO,
            reports_memory,
            input_inode,
        }
    }

    fn sample(&mut self, reaped: Duration, limits: &Limits, environment: &RunEnvironment) {
        let memory_floor = if self.reports_memory { self.peak.memory } else { limits.memory };
        let sample = self.tree.sample(reaped, memory_floor, limits);
        let now = Instant::now();
        if !sample.runnable {
            self.idle += now - self.last_sampled;
        }
        self.peak.cpu = self.peak.cpu.max(sample.cpu);
        self.peak.memory = self.peak.memory.max(sample.memory).max(environment.detached_memory());
        if self.samples % 5 == 4 {
            self.peak.memory = self.peak.memory.max(os::memory_file_bytes(self.input_inode));
        }
        self.peak.tasks = self.peak.tasks.max(sample.tasks);
        self.last_sampled = now;
        self.samples += 1;
    }

    /// Returns the time during which the program was ready to run but got no CPU. The machine is to
    /// blame for that time, so it does not count against the program.
    fn stalled(&self, wall: Duration, cpu: Duration) -> Duration {
        wall.saturating_sub(self.idle + cpu)
    }

    /// Returns the time by the clock up to the last sample, less the time spent queued for a CPU.
    fn running_time(&self) -> Duration {
        let wall = self.last_sampled - self.started;
        wall - self.stalled(wall, self.peak.cpu)
    }

    fn exceeded(&self, limits: &Limits) -> io::Result<Option<Exceeded>> {
        let wall = self.last_sampled - self.started;
        Ok(if self.peak.memory > limits.memory {
            Some(Exceeded::Memory)
        } else if self.peak.tasks > limits.processes {
            Some(Exceeded::Processes)
        } else if self.peak.cpu > limits.cutoff() {
            Some(Exceeded::Cpu)
        } else if self.running_time() > limits.wall() {
            Some(if self.peak.cpu > limits.time { Exceeded::Cpu } else { Exceeded::Wall })
        } else if wall > limits.wall() * STARVATION_FACTOR {
            let (cpu, wall) = (show_time(self.peak.cpu), show_time(wall));
            return Err(io::Error::other(format!(
                "the machine is too busy: the program got {cpu} of CPU time in {wall}; \
                 try again with fewer --jobs"
            )));
        } else {
            None
        })
    }
}
