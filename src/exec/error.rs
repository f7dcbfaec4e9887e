//! The ways in which the judge can fail to build or run a program.

use std::io;

use crate::language::MissingProgram;
use crate::sandbox::SandboxError;

/// A failure of the judge or of the machine. It never counts against a submission.
#[derive(Debug, thiserror::Error)]
pub enum ExecError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Missing(#[from] MissingProgram),
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}
