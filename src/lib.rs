//! An automated grader. Its interfaces are the command line and the file formats, so this library
//! offers only the entry point. `docs/architecture.md` says how the modules fit together.
#![deny(unsafe_code)]

mod builtin;
mod cli;
mod compare;
mod content;
mod exec;
mod explain;
mod export;
mod grade;
mod language;
mod model;
mod pipeline;
mod problem;
mod report;
mod sandbox;
mod submission;

pub use cli::main;
