//! Standard output. A closed pipe is no error, but a full disk must not pass for success.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use crate::pipeline::Failure;

static FIRST_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints text, with colour only where it is wanted.
pub fn say(text: &str) {
    remember(anstream::stdout().write_all(text.as_bytes()));
}

/// Prints data for another program.
pub fn write(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    remember(fill(&mut io::stdout().lock()));
}

/// The error is kept for the end, since the reports are worth writing all the same.
fn remember(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        let _ = FIRST_ERROR.set(error);
    }
}

/// Fails if anything that was printed got lost.
pub fn finish() -> Result<(), Failure> {
    remember(io::stdout().flush());
    let Some(error) = FIRST_ERROR.get() else { return Ok(()) };
    Err(Failure::ungraded(format!(
        "cannot write to standard output: {error}; make room or send it elsewhere, and run again"
    )))
}
