//! Describes what can go wrong while submissions are found.

use std::io;

use crate::model::Verdict;

/// This holds the verdict of one student's work that cannot be graded, and the reason. The rest of
/// the class is still graded.
pub type Ungradable = (Verdict, String);

/// This error stops the whole run.
#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Invalid(String),
}
