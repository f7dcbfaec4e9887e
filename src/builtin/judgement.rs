//! What a built-in checker returns.

use super::input::InputError;

/// A checker's decision about an output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement {
    Right,
    /// Says what is wrong, in one short line that is safe to print.
    Wrong(String),
}

/// A fault in the problem that stops a checker from judging. A student's output can never cause
/// one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CheckError {
    #[error("the case's input is bad: {0}")]
    Input(InputError),
    #[error("unknown checker argument {found:?}; expected {expected:?} or none")]
    UnknownArgument { found: String, expected: &'static str },
}
