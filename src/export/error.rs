//! Why an export cannot be made.

use std::io;

use crate::model::Problem;

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot export {problem}: {cause}")]
    Refused { problem: String, cause: String },
    #[error("cannot write the export: {0}; make room, or choose another place with --out")]
    Io(#[from] io::Error),
}

pub fn refuse<T>(problem: &Problem, cause: impl Into<String>) -> Result<T, ExportError> {
    Err(ExportError::Refused { problem: problem.id.clone(), cause: cause.into() })
}
