//! Running a stranger's program: isolation, limits and measurement.
//!
//! ```text
//! judge ── a worker thread
//!   │          ⇅  one socket: requests with descriptors down, reports up
//!   └─ keeper ── launcher ── the program ── whatever it starts
//!                   ▲ stdout and stderr, by pipe
//! ```
//!
//! Each worker owns a launcher: this binary again, small and single-threaded. It does the costly
//! set-up once, and a program started from it inherits none of the judge's size, descriptors or
//! environment. When the socket closes, for whatever reason, the launcher ends the program. When the
//! launcher dies, the keeper does.
//!
//! All `unsafe` code and all Linux-only code is in this module.
#![allow(unsafe_code)]

mod capture;
mod client;
mod folder;
mod interrupt;
mod launcher;
mod probe;
mod process;
mod room;
mod scratch;
mod supervise;
mod system;
mod wire;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod os;

pub use client::{Job, Launcher, SandboxError};
pub use interrupt::{catch_interrupts, die_if_interrupted, interrupted, wait_for};
pub use launcher::{LAUNCHER_ARGUMENT, launcher_main};
pub use os::own_binary;
pub use probe::Sandbox;
pub use scratch::Scratch;
pub use system::{SYSTEM_PATH, is_system};
