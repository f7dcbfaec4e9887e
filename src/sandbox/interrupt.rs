//! Ctrl-C and SIGTERM. They only raise a flag that every wait watches, so the judge unwinds as it
//! does for any error: programs are ended, finished work is cached, and temporary files go.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::SandboxError;

struct Interrupts {
    signal: Arc<AtomicUsize>,
    /// Never read, so that once it is readable it wakes every thread.
    bell: UnixStream,
}

static INTERRUPTS: OnceLock<Interrupts> = OnceLock::new();

pub fn catch_interrupts() -> io::Result<()> {
    if INTERRUPTS.get().is_some() {
        return Ok(());
    }
    // SAFETY: SIG_DFL is no handler of ours. If SIGCHLD came to us ignored, no child could be awaited.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    let (bell, ringer) = UnixStream::pair()?;
    let (signal, second) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    for number in [SIGINT, SIGTERM] {
        // A second signal does not wait for the unwinding.
        signal_hook::flag::register_conditional_default(number, Arc::clone(&second))?;
        signal_hook::flag::register(number, Arc::clone(&second))?;
        signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        signal_hook::low_level::pipe::register(number, ringer.try_clone()?)?;
    }
    INTERRUPTS.get_or_init(|| Interrupts { signal, bell });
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
    fds.extend(INTERRUPTS.get().map(|interrupts| PollFd::new(&interrupts.bell, PollFlags::IN)));
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut fds, timeout.as_ref())).map_err(io::Error::from)?;
    if interrupted() {
        return Err(SandboxError::Interrupted);
    }
    Ok(fds[..asked].iter().map(PollFd::revents).collect())
}
