//! Copies of a prepared problem that need no reference: a student's kit, and a Gradescope autograder.
//!
//! A copy is first made in the model (`freeze`), then written (`write`, `package`), and then loaded
//! again and compared with that model (`verify`). So a setting that the writer does not know of is
//! refused by name, and never silently changes a grade.

mod error;
mod files;
mod freeze;
pub mod gradescope;
mod keys;
mod package;
mod secrets;
mod suites;
mod verify;
mod write;

pub use error::ExportError;
pub use freeze::{freeze, total, without_hidden};
pub use secrets::{checkers, refuse_leaks};
pub use verify::verify;
pub use write::{write_assignment, write_problem};
