//! Finds submissions, and says whose they are and which problem they answer.

mod archive;
mod attempts;
mod class;
mod entries;
mod error;
mod examples;
mod gather;
mod git;
mod join;
mod known_ids;
mod lms;
mod lost_folders;
mod match_problem;
mod misnamed;
mod noting;
mod select;
mod shared_parts;
mod upload;

use std::path::{Path, PathBuf};

pub use error::FindError;
pub use examples::examples_folder;
pub use known_ids::adopt_known_ids;

use crate::content::{SpillDir, entry_name};
use crate::model::{IntakeNote, Problem, Submission, list, split_extension, stays_inside};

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
    /// For a class, these are the same notes with the students that they concern.
    pub intake: Vec<IntakeNote>,
    /// The folder or archive of the class, as the command named it.
    pub class: Option<String>,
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
        Origin::Class(dir) => {
            let found = finder.class(dir)?;
            finder.finish_intake(dir);
            found
        }
        Origin::Solutions(paths) => finder.solutions(paths)?,
    };
    for (problem, found) in problems.iter().zip(&submissions) {
        found.iter().for_each(|submission| finder.log_submission(problem, submission));
    }
    let class = match origin {
        Origin::Class(dir) => Some(dir.components().as_path().display().to_string()),
        Origin::Examples | Origin::Solutions(_) => None,
    };
    Ok(Roster { submissions, notes: finder.notes, intake: finder.intake, class })
}

/// Unpacks the archive of a problem into a new folder under `spill_dir`, and returns the problem's
/// folder. That is named for the archive, unless the archive holds a folder around the problem.
pub fn unpack_problem(path: &Path, spill_dir: &SpillDir) -> Result<PathBuf, FindError> {
    let refuse = |why: String| FindError::Invalid(format!("{} {why}", path.display()));
    let mut finder = entries::Finder::new(&[], &[], &spill_dir.0);
    let name = entry_name(path);
    let name = archive::stem(&name).unwrap_or(split_extension(&name).0);
    if !stays_inside(name) {
        return Err(refuse("has no name that a problem can take; rename it".into()));
    }
    let dir = finder.unpack_dirs.create(path.display().to_string())?.join(name);
    let refused = finder.unpack_dirs.unpack(path, &dir, archive::Bounds::CLASS);
    let refused = refused.map_err(|error| {
        refuse(format!("{error}; download it again, or unpack it and name the folder"))
    })?;
    if !refused.is_empty() {
        return Err(refuse(format!(
            "has paths or links that lead outside it ({}); put the files themselves in it",
            list(refused, 5)
        )));
    }
    Ok(match finder.entries(&dir)?.as_slice() {
        [only] if only.is_dir && only.name != "cases" => only.path.clone(),
        _ => dir,
    })
}

/// Tells whether `path` is a file with the name of a packed problem.
pub fn is_packed_problem(path: &Path) -> bool {
    let name = entry_name(path);
    path.is_file()
        && (archive::stem(&name).is_some() || split_extension(&name).1.eq_ignore_ascii_case("kpp"))
}
