//! Finds a problem's own example submissions.

use std::path::{Path, PathBuf};

use super::FindError;
use super::entries::{Finder, make_ids_unique};
use crate::model::{Problem, Submission, list};

/// Finds the folder of examples. It is `submissions/` inside the problem, or else
/// `submissions/<problem>/` beside or inside the folder that holds the problem.
pub fn examples_folder(problem: &Problem) -> Option<PathBuf> {
    let up = |dir: &Path| {
        dir.file_name().and(dir.parent()).map_or_else(|| dir.join(".."), Path::to_owned)
    };
    let named = |dir: PathBuf| dir.join("submissions").join(&problem.id);
    [problem.dir.join("submissions"), named(up(&up(&problem.dir))), named(up(&problem.dir))]
        .into_iter()
        .find(|dir| dir.is_dir())
}

impl Finder<'_> {
    pub fn examples(&mut self, problem: &Problem) -> Result<Vec<Submission>, FindError> {
        let Some(dir) = examples_folder(problem) else {
            log::debug!("{} has no folder of example submissions", problem.id);
            return Ok(Vec::new());
        };
        log::debug!("the example submissions to {} are in {}", problem.id, dir.display());
        if let Some(package) = &problem.package {
            return Ok(package.examples.clone());
        }
        let mut found: Vec<_> = self
            .candidates(&dir, problem)?
            .iter()
            .map(|entry| Submission { example: true, ..entry.submission() })
            .collect();
        make_ids_unique(&mut found);
        let absent: Vec<_> = problem
            .expect
            .keys()
            .filter(|&name| !found.iter().any(|example| example.name == *name))
            .collect();
        if !absent.is_empty() {
            let (file, present) = (
                problem.dir.join("problem.toml"),
                list(found.iter().map(|example| &example.name), 20),
            );
            return Err(FindError::Invalid(format!(
                "{}: [expect] names {}, but {} holds only: {present}; \
                correct the name, or remove the line",
                file.display(),
                list(absent, 10),
                dir.display()
            )));
        }
        Ok(found)
    }
}
