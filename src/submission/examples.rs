//! A problem's own example submissions.

use std::path::{Path, PathBuf};

use super::FindError;
use super::entries::{Finder, tell_apart};
use crate::model::{Problem, Submission, list};

/// `submissions/` inside the problem, or `submissions/<problem>/` beside the folder that holds it
/// (or in that folder).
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
        let Some(dir) = examples_folder(problem) else { return Ok(Vec::new()) };
        if let Some(package) = &problem.package {
            return Ok(package.examples.clone());
        }
        let mut found: Vec<_> = self
            .candidates(&dir, problem)?
            .iter()
            .map(|entry| Submission { example: true, ..entry.submission() })
            .collect();
        tell_apart(&mut found);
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
                "{}: [expect] names {}, but {} holds only: {present}; correct the name, or remove the line",
                file.display(),
                list(absent, 10),
                dir.display()
            )));
        }
        Ok(found)
    }
}
