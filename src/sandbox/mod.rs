//! Runs an untrusted program, with isolation, limits and measurement.
//!
//! ```text
//! judge ── a worker thread
//!   │          ⇅  one socket: requests with descriptors down, reports up
//!   └─ reaper ── launcher ── the program ── whatever it starts
//!                   ▲ stdout and stderr, by pipe
//! ```
//!
//! Each worker owns a launcher, which is this same binary running as a small process with one
//! thread. The launcher does the costly set-up once, and a program started from it inherits none of
//! the judge's size, descriptors or environment. When the socket closes, for whatever reason, the
//! launcher kills the program. If the launcher dies, its parent, the reaper, kills the program.
//!
//! All `unsafe` code and all Linux-only code is in this module.
#![allow(unsafe_code)]

mod capture;
mod children;
mod client;
mod error;
mod file_times;
mod folder;
mod input_pipe;
mod interrupt;
mod launcher;
mod locales;
mod login;
mod probe;
mod process;
mod program_copy;
mod run_dirs;
mod run_environment;
mod sample;
mod scratch;
mod supervise;
mod system;
mod terminal;
mod typist;
mod user_name;
mod wire;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod os;

pub use client::{Job, Launcher};
pub use error::SandboxError;
pub use file_times::{FileTimes, a_moment_ago};
pub use interrupt::{catch_interrupts, die_if_interrupted, interrupted, wait_for};
pub use launcher::{LAUNCHER_ARGUMENT, launcher_main};
pub use locales::{can_stand_in, has_locale};
pub use login::has_login_name;
pub use os::own_binary;
pub use probe::Sandbox;
pub use scratch::Scratch;
pub use system::{SYSTEM_PATH, USER_NAME, is_system};
