//! The first step of every job: loading problems, and finding their submissions.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::engine::EngineOptions;
use super::failure::Failure;
use crate::content::with_path;
use crate::exec::Cache;
use crate::grade;
use crate::model::{Problem, count};
use crate::problem::{self, folder_name, folder_of};
use crate::sandbox::Scratch;
use crate::submission::{self, Origin, Roster, examples_folder};

/// The folder that holds the reports folders whose names the judge chooses.
const REPORTS: &str = "reports";

/// Returns `reports/<name of PROBLEM><suffix>`.
pub fn default_out(problems: &[PathBuf], suffix: &str) -> PathBuf {
    let names: Vec<_> = problems.iter().map(|path| folder_name(folder_of(path))).collect();
    let name =
        if names.len() > 3 { format!("{}+{}", names[0], names.len() - 1) } else { names.join("+") };
    Path::new(REPORTS).join(name + suffix)
}

/// Problems and their submissions, found but not yet run.
pub struct Loaded {
    pub problems: Vec<Problem>,
    pub roster: Roster,
    /// Whether the submissions are a class's.
    pub(super) is_class: bool,
    /// Where the job's output goes.
    pub(super) out: PathBuf,
    pub(super) engine: EngineOptions,
    /// Canonical paths that are never part of a submission.
    pub(super) excluded_paths: Vec<PathBuf>,
    /// Paths that no program may see.
    pub(super) hidden_paths: Vec<PathBuf>,
    /// This comes last, so that it is dropped after the rest, which may have files in it.
    pub(super) scratch: Arc<Scratch>,
}

pub fn load(
    paths: &[PathBuf],
    origin: &Origin,
    out: &Path,
    engine: EngineOptions,
) -> Result<Loaded, Failure> {
    let scratch = engine.begin()?;
    let problems = problem::load(paths, &scratch.spill_dir(), grade::validate)
        .map_err(|mistakes| Failure::refused_for(mistakes.messages()))?;
    for problem in &problems {
        let (dir, cases) = (problem.dir.display(), count(problem.cases.len(), "case"));
        let format = if problem.package.is_some() { "an ICPC package" } else { "a problem" };
        log::debug!("{}: loaded {dir} as {format} with {cases}", problem.id);
    }
    let given = canonical(match origin {
        Origin::Examples => Vec::new(),
        Origin::Class(path) => vec![path.to_path_buf()],
        Origin::Solutions(paths) => paths.to_vec(),
    });
    let excluded_paths = excluded_paths(&problems, &given, out)?;
    let roster = submission::find(origin, &problems, &excluded_paths, &scratch.spill_dir())?;
    let secrets = excluded_paths.iter().chain(&given);
    let above = secrets.clone().flat_map(|path| path.ancestors());
    let repositories: BTreeSet<_> = above.map(|dir| dir.join(".git")).collect();
    let hidden_paths = secrets.cloned().chain(repositories).chain([out.to_owned()]).collect();
    let out = out.to_owned();
    let is_class = matches!(origin, Origin::Class(_));
    Ok(Loaded { problems, roster, is_class, out, engine, excluded_paths, hidden_paths, scratch })
}

fn canonical(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Lists the reports, the cache, the problems and their examples. `given` are the submissions' paths.
fn excluded_paths(problems: &[Problem], given: &[PathBuf], out: &Path) -> io::Result<Vec<PathBuf>> {
    let mut excluded = vec![out.to_owned(), REPORTS.into()];
    excluded.extend(Cache::location());
    for problem in problems {
        let dir = problem.dir.canonicalize().map_err(with_path(&problem.dir))?;
        let is_collection =
            |above: &&Path| above.ends_with("problems") || above.join("assignment.toml").exists();
        excluded.extend(dir.parent().filter(is_collection).map(Path::to_owned));
        excluded.extend(examples_folder(problem).map(|examples| {
            if examples.ends_with("submissions") { examples } else { examples.join("..") }
        }));
        // A student may work in the problem's own folder.
        if given.contains(&dir) {
            excluded.extend(problem.own_files.iter().cloned());
        }
        excluded.push(dir);
    }
    Ok(canonical(excluded))
}
