//! The first step of every job: loading problems, and finding their submissions.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::engine::EngineOptions;
use super::failure::Failure;
use crate::content::{SpillDir, settings_file, with_path};
use crate::exec::Cache;
use crate::grade;
use crate::model::{Problem, count};
use crate::problem::{self, folder_name, folder_of};
use crate::sandbox::Scratch;
use crate::submission::{self, Origin, Roster, examples_folder, is_packed_problem, unpack_problem};

/// The folder that holds the reports folders whose names the judge chooses.
const REPORTS: &str = "reports";

/// Returns `reports/<name of PROBLEM><suffix>`.
pub fn default_out(problems: &[PathBuf], suffix: &str) -> PathBuf {
    let name = |path: &PathBuf| match path.file_stem() {
        Some(stem) if is_packed_problem(path) => stem.to_string_lossy().into_owned(),
        _ => folder_name(folder_of(path)),
    };
    let names: Vec<_> = problems.iter().map(name).collect();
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
    let problems = load_problems(paths, &scratch.spill_dir())?;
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
    let mut excluded_paths = excluded_paths(&problems, &given, out)?;
    excluded_paths
        .extend(canonical(paths.iter().filter(|path| is_packed_problem(path)).cloned().collect()));
    let roster = submission::find(origin, &problems, &excluded_paths, &scratch.spill_dir())?;
    let secrets = excluded_paths.iter().chain(&given);
    let above = secrets.clone().flat_map(|path| path.ancestors());
    let repositories: BTreeSet<_> = above.map(|dir| dir.join(".git")).collect();
    let hidden_paths = secrets.cloned().chain(repositories).chain([out.to_owned()]).collect();
    let out = out.to_owned();
    let is_class = matches!(origin, Origin::Class(_));
    Ok(Loaded { problems, roster, is_class, out, engine, excluded_paths, hidden_paths, scratch })
}

/// Loads the problems, after unpacking those that are archives.
fn load_problems(paths: &[PathBuf], spill_dir: &SpillDir) -> Result<Vec<Problem>, Failure> {
    let (mut folders, mut unpacked) = (paths.to_vec(), Vec::new());
    for path in folders.iter_mut().filter(|path| is_packed_problem(path)) {
        let dir = unpack_problem(path, spill_dir)?;
        unpacked.push((dir.display().to_string(), path.display().to_string()));
        *path = dir;
    }
    // Messages name the archive, since the temporary folder is gone when they are read.
    let rename = |text: &mut String| {
        unpacked.iter().for_each(|(dir, archive)| *text = text.replace(dir, archive));
    };
    let mut problems = problem::load(&folders, spill_dir, grade::validate).map_err(|mistakes| {
        let mut messages = mistakes.messages();
        messages.iter_mut().for_each(rename);
        Failure::refused_for(messages)
    })?;
    problems.iter_mut().flat_map(|problem| &mut problem.warnings).for_each(rename);
    Ok(problems)
}

fn canonical(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Lists the reports, the cache, the problems and their examples. `given` are the submissions' paths.
fn excluded_paths(problems: &[Problem], given: &[PathBuf], out: &Path) -> io::Result<Vec<PathBuf>> {
    let mut excluded = vec![out.to_owned(), REPORTS.into()];
    excluded.extend(Cache::location());
    let mut parents = BTreeSet::new();
    let is_collection = |above: &Path| {
        above.ends_with("problems") || settings_file(above.join("assignment.toml")).exists()
    };
    for problem in problems {
        let dir = problem.dir.canonicalize().map_err(with_path(&problem.dir))?;
        let above =
            dir.parent().filter(|&above| parents.insert(above.to_owned()) && is_collection(above));
        excluded.extend(above.map(Path::to_owned));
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
