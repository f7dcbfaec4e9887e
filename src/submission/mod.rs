//! Finds submissions, and says whose they are and which problem they answer.

mod archive;
mod class;
mod entries;
mod error;
mod examples;
mod gather;
mod git;
mod lms;
mod match_problem;

use std::path::{Path, PathBuf};

pub use error::FindError;
pub use examples::examples_folder;

use crate::content::SpillDir;
use crate::model::{Problem, Submission};

/// This says where the submissions come from.
pub enum Origin<'a> {
    /// They are each problem's own examples.
    Examples,
    /// They are a class: a folder or an archive of submissions, or a learning platform's download.
    Class(&'a Path),
    /// Each path is a submission.
    Solutions(&'a [PathBuf]),
}

#[derive(Default)]
pub struct Roster {
    /// Each problem has a list of submissions, in the order of the problems.
    pub submissions: Vec<Vec<Submission>>,
    /// The notes tell the user what was found, and what was left out and why.
    pub notes: Vec<String>,
}

/// Finds the submissions to each of `problems`.
///
/// `excluded_paths` are canonical folders, such as problems and reports, that are never
/// submissions. Archives are unpacked in the folder of `spill_dir`, which must outlive the roster.
pub fn find(
    origin: &Origin,
    problems: &[Problem],
    excluded_paths: &[PathBuf],
    spill_dir: &SpillDir,
) -> Result<Roster, FindError> {
    let mut finder = entries::Finder::new(problems, excluded_paths, &spill_dir.0);
    let submissions = match origin {
        Origin::Examples => {
            problems.iter().map(|problem| finder.examples(problem)).collect::<Result<_, _>>()?
        }
        Origin::Class(dir) => finder.class(dir)?,
        Origin::Solutions(paths) => finder.solutions(paths)?,
    };
    for (problem, found) in problems.iter().zip(&submissions) {
        found.iter().for_each(|submission| finder.log_submission(problem, submission));
    }
    Ok(Roster { submissions, notes: finder.notes })
}
