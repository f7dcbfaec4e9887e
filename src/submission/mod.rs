//! Finding submissions, and saying whose they are and which problem they answer.

mod archive;
mod class;
mod entries;
mod examples;
mod gather;
mod git;
mod lms;
mod sorting;

use std::io;
use std::path::{Path, PathBuf};

pub use examples::examples_folder;

use crate::content::SpillDir;
use crate::model::{Problem, Submission, Verdict};

/// The verdict of work that cannot be graded, and why.
type Unfit = (Verdict, String);

/// Where the submissions come from.
pub enum Origin<'a> {
    /// Each problem's own examples.
    Examples,
    /// A class: a folder or an archive of submissions, or a learning platform's download.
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

/// `excluded_paths` are canonical folders, such as problems and reports, that are never submissions.
/// Archives are unpacked in the folder of `spill_dir`, which must outlive the roster.
pub fn find(
    origin: &Origin,
    problems: &[Problem],
    excluded_paths: &[PathBuf],
    spill_dir: &SpillDir,
) -> Result<Roster, FindError> {
    let shelf = archive::Shelf::new(&spill_dir.0);
    let mut finder = entries::Finder { problems, excluded_paths, shelf, notes: Vec::new() };
    let submissions = match origin {
        Origin::Examples => {
            problems.iter().map(|problem| finder.examples(problem)).collect::<Result<_, _>>()?
        }
        Origin::Class(dir) => finder.class(dir)?,
        Origin::Solutions(paths) => finder.solutions(paths)?,
    };
    Ok(Roster { submissions, notes: finder.notes })
}
