//! Finding problems and loading them, with all of their mistakes reported at once.

mod case_files;
mod folders;
mod icpc;
mod mistakes;
mod toml;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::toml::{ValidateCase, assignment_schema, kind_keys, problem_schema};
use case_files::MOST_CASES;
pub use folders::{folder_name, folder_of};
pub use mistakes::Mistakes;

use crate::content::{SpillDir, is_junk};
use crate::model::Problem;

/// Loads every problem that `paths` name: problem folders, `problem.toml` files, ICPC packages, and
/// folders of those.
pub fn load(
    paths: &[PathBuf],
    spill_dir: &SpillDir,
    validate: ValidateCase,
) -> Result<Vec<Problem>, Mistakes> {
    let mut mistakes = Mistakes::default();
    let mut problems: Vec<Problem> = Vec::new();
    for path in paths {
        for dir in find(path, &mut mistakes) {
            let same =
                |problem: &Problem| problem.dir.canonicalize().ok() == dir.canonicalize().ok();
            if problems.iter().any(same) {
                continue;
            }
            let is_package =
                dir.join("problem.yaml").is_file() && !dir.join("problem.toml").exists();
            let problem = if is_package {
                icpc::load(&dir, &mut mistakes)
            } else {
                toml::load(&dir, spill_dir, validate, &mut mistakes)
            };
            if let Some(duplicate) = problems.iter().find(|other| other.id == problem.id) {
                mistakes.in_file(
                    &dir,
                    format!(
                        "it has the same name as {}; rename one, or grade them in separate runs",
                        duplicate.dir.display()
                    ),
                );
            }
            problems.push(problem);
        }
    }
    if mistakes.is_empty() { Ok(problems) } else { Err(mistakes) }
}

fn find(path: &Path, mistakes: &mut Mistakes) -> Vec<PathBuf> {
    const NAMES: [&str; 3] = ["problem.toml", "problem.yaml", "assignment.toml"];
    if path.is_file() && !NAMES.iter().any(|name| path.ends_with(name)) {
        mistakes.in_file(path, "it is not a problem; name a problem's folder or its problem.toml (a program to grade goes after --solution)");
        return Vec::new();
    }
    let dir = folder_of(path);
    let entries = match fs::read_dir(dir) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()),
        Err(error) => {
            mistakes.in_file(path, format!("cannot read it: {error}; name a problem's folder, or start one with `judge new`"));
            return Vec::new();
        }
    };
    let is_marked = |dir: &Path| {
        ["problem.toml", "problem.yaml", "cases"].iter().any(|name| dir.join(name).exists())
    };
    let skipped = |name: &str| {
        is_junk(name) || name.starts_with('.') || ["submissions", "reports"].contains(&name)
    };
    let mut inside: Vec<_> = entries
        .filter(|entry| entry.is_dir() && !skipped(&folder_name(entry)))
        .filter(|dir| is_marked(dir) || case_files::has_any(dir))
        .collect();
    inside.sort_by_cached_key(|dir| case_files::natural(&folder_name(dir)));
    // Subfolders that hold only cases could be problems or groups. They count as groups, unless one
    // of these signs of a problem is present.
    let holds_problems = dir.join("assignment.toml").exists()
        || folder_name(dir) == "problems"
        || inside.iter().any(|dir| is_marked(dir) || dir.join("submissions").is_dir());
    if is_marked(dir) || case_files::has_any(dir) || !holds_problems || inside.is_empty() {
        return vec![dir.to_owned()];
    }
    inside
}
