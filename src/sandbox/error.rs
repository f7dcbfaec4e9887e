//! The error that the sandbox returns to the rest of the judge.

use std::io;

/// A failure of the judge. Whatever a program does wrong is reported in [`crate::model::Ran`]
/// instead.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("interrupted")]
    Interrupted,
    #[error("the launcher process died")]
    Died,
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}
