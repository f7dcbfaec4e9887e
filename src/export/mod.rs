//! Copies of a prepared problem that need no reference: a student's kit, and a Gradescope autograder.
//!
//! A copy is first made in the model (`freeze`), then written (`write`, `package`), and then
//! loaded again and held against that model (`verify`). So a setting that the writer does not know of
//! is refused by name, and never changes a grade unseen.

mod freeze;
pub mod gradescope;
mod keys;
mod package;
mod secrets;
mod verify;
mod write;

use std::io;

pub use freeze::{freeze, total, without_hidden};
pub use secrets::{checkers, guard};
pub use verify::verify;
pub use write::{write_assignment, write_problem};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot export {problem}: {cause}")]
    Refused { problem: String, cause: String },
    #[error("cannot write the export: {0}; make room, or choose another place with --out")]
    Io(#[from] io::Error),
}

fn refuse<T>(problem: &crate::model::Problem, cause: impl Into<String>) -> Result<T, ExportError> {
    Err(ExportError::Refused { problem: problem.id.clone(), cause: cause.into() })
}
