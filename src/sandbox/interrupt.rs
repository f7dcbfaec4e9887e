//! Handles Ctrl-C and SIGTERM. They only set a flag that every wait checks, so the judge unwinds as
//! it does for any error: it kills programs, caches finished work and removes temporary files.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::error::SandboxError;

struct Interrupts {
    signal: Arc<AtomicUsize>,
    /// A signal makes this socket readable. Nothing ever reads it, so it then wakes every thread.
    signal_reader: UnixStream,
}

static INTERRUPTS: OnceLock<Interrupts> = OnceLock::new();

pub fn catch_interrupts() -> io::Result<()> {
    if INTERRUPTS.get().is_some() {
        return Ok(());
    }
    // SAFETY: SIG_DFL installs no handler. The reset is needed because the judge could not wait for
    // any child if it had inherited an ignored SIGCHLD.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    let (signal_reader, signal_writer) = UnixStream::pair()?;
    let (signal, second) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    for number in [SIGINT, SIGTERM] {
        // A second signal ends the process at once, without waiting for it to unwind.
        signal_hook::flag::register_conditional_default(number, Arc::clone(&second))?;
        signal_hook::flag::register(number, Arc::clone(&second))?;
        signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        signal_hook::low_level::pipe::register(number, signal_writer.try_clone()?)?;
    }
    INTERRUPTS.get_or_init(|| Interrupts { signal, signal_reader });
    Ok(())
}

fn caught() -> Option<i32> {
    Some(INTERRUPTS.get()?.signal.load(Ordering::SeqCst) as i32).filter(|&signal| signal != 0)
}

pub fn interrupted() -> bool {
    caught().is_some()
}

/// Ends the process by the signal that it caught, so that a calling shell stops too.
pub fn die_if_interrupted() {
    if let Some(signal) = caught() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// Waits until one of `fds` is ready or the time is up, and returns the events of each.
pub fn wait_for(
    mut fds: Vec<PollFd<'_>>,
    timeout: Option<Duration>,
) -> Result<Vec<PollFlags>, SandboxError> {
    let asked = fds.len();
    fds.extend(
        INTERRUPTS.get().map(|interrupts| PollFd::new(&interrupts.signal_reader, PollFlags::IN)),
    );
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut fds, timeout.as_ref())).map_err(io::Error::from)?;
    if interrupted() {
        return Err(SandboxError::Interrupted);
    }
    Ok(fds[..asked].iter().map(PollFd::revents).collect())
}
