//! Describes what can go wrong while submissions are found.

use std::io;

/// This error stops the whole run.
#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Invalid(String),
}
