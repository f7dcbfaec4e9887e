//! Finding submissions, and saying whose they are and which problem they answer.

mod entries;
mod examples;
mod sorting;

use std::io;
use std::path::{Path, PathBuf};

pub use examples::examples_folder;

use crate::model::{Problem, Submission};

/// Where the submissions come from.
pub enum Origin<'a> {
    /// Each problem's own examples.
    Examples,
    /// A class: each entry is a submission.
    Class(&'a Path),
    /// Each path is a submission.
    Solutions(&'a [PathBuf]),
}

#[derive(Default)]
pub struct Roster {
    /// The submissions to each problem, in the order of the problems.
    pub submissions: Vec<Vec<Submission>>,
    /// What was found, and what was left out and why.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Invalid(String),
}

/// `without` are canonical folders, such as problems and reports, that are never submissions.
pub fn find(
    origin: &Origin,
    problems: &[Problem],
    without: &[PathBuf],
) -> Result<Roster, FindError> {
    let mut finder = entries::Finder { problems, without, notes: Vec::new() };
    let submissions = match origin {
        Origin::Examples => {
            problems.iter().map(|problem| finder.examples(problem)).collect::<Result<_, _>>()?
        }
        Origin::Class(dir) => finder.class(dir)?,
        Origin::Solutions(paths) => finder.solutions(paths)?,
    };
    Ok(Roster { submissions, notes: finder.notes })
}
