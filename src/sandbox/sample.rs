//! The result of measuring a run's processes once.

use std::time::Duration;

/// The usage of a running process tree at one moment.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub tasks: u32,
    /// Whether any thread was running or ready to run.
    pub runnable: bool,
}
