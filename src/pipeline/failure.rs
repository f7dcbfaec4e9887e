//! The errors that end a job.

use std::fmt::Display;

pub struct Failure {
    pub stage: Stage,
    /// Each is a whole message, with its cause and its remedy.
    pub messages: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Stage {
    /// The job was refused, and nothing was graded.
    Refused,
    /// A failure of the judge or of the problem left something ungraded.
    Ungraded,
}

impl Failure {
    pub fn refused(message: impl Display) -> Self {
        Self::refused_for(vec![message.to_string()])
    }

    pub fn refused_for(messages: Vec<String>) -> Self {
        Self { stage: Stage::Refused, messages }
    }

    pub fn ungraded(message: impl Display) -> Self {
        Self { stage: Stage::Ungraded, messages: vec![message.to_string()] }
    }
}

/// Most errors come before anything is graded.
impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::refused(error)
    }
}
