//! The steps that `run` and `check` share, from the arguments to the reports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Failure, Show, engine};
use crate::content::with_path;
use crate::exec::{Cache, Executor};
use crate::explain;
use crate::grade::{self, Grader, Prepared};
use crate::model::{self, Excerpts, FORMAT, Problem, ProblemResult, Results, Student, Submission};
use crate::problem::{self, folder_name, folder_of};
use crate::report::{self, Earlier};
use crate::sandbox::{self, Scratch};
use crate::submission::{self, Origin, Roster, examples_folder};

/// `reports/<name of PROBLEM><suffix>`.
pub fn default_out(problems: &[PathBuf], suffix: &str) -> PathBuf {
    let names: Vec<_> = problems.iter().map(|path| folder_name(folder_of(path))).collect();
    let name =
        if names.len() > 3 { format!("{}+{}", names[0], names.len() - 1) } else { names.join("+") };
    Path::new("reports").join(name + suffix)
}

/// Problems and their submissions, found but not yet run.
pub struct Loaded {
    pub problems: Vec<Problem>,
    pub roster: Roster,
    /// Canonical paths that are never part of a submission.
    pub without: Vec<PathBuf>,
    /// Paths that no program may see.
    hidden: Vec<PathBuf>,
    /// Last, since the rest may have files in it.
    scratch: Arc<Scratch>,
}

impl Loaded {
    pub fn new(
        paths: &[PathBuf],
        origin: &Origin,
        out: &Path,
        options: &engine::Options,
    ) -> Result<Self, Failure> {
        let scratch = options.begin()?;
        let problems = problem::load(paths, &scratch.spill_dir(), grade::validate)?;
        let given: Vec<PathBuf> = match origin {
            Origin::Examples => Vec::new(),
            Origin::Class(path) => vec![path.to_path_buf()],
            Origin::Solutions(paths) => paths.to_vec(),
        };
        let canonical = |paths: Vec<PathBuf>| {
            paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>()
        };
        let given = canonical(given);
        let mut without = vec![out.to_owned(), "reports".into()];
        without.extend(Cache::location());
        for problem in &problems {
            let dir = problem.dir.canonicalize().map_err(with_path(&problem.dir))?;
            let collection = dir.parent().filter(|above| {
                above.ends_with("problems") || above.join("assignment.toml").exists()
            });
            without.extend(collection.map(Path::to_owned));
            without.extend(examples_folder(problem).map(|examples| {
                if examples.ends_with("submissions") { examples } else { examples.join("..") }
            }));
            // A student may work in the problem's own folder.
            if given.contains(&dir) {
                without.extend(problem.own_files.iter().cloned());
            }
            without.push(dir);
        }
        let without = canonical(without);
        let roster = submission::find(origin, &problems, &without, &scratch.spill_dir())?;
        let repositories = without
            .iter()
            .chain(&given)
            .flat_map(|path| path.ancestors())
            .map(|above| above.join(".git"))
            .collect::<std::collections::BTreeSet<_>>();
        let hidden = without
            .iter()
            .chain(&given)
            .cloned()
            .chain(repositories)
            .chain([out.to_owned()])
            .collect();
        Ok(Self { problems, roster, without, hidden, scratch })
    }

    /// Makes sure that reports can be written before any time is spent on them.
    pub fn executor(&mut self, options: &engine::Options, out: &Path) -> Result<Executor, Failure> {
        let writable = std::fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out));
        writable.map_err(|error| {
            Failure::refused(format!(
                "cannot write reports to {}; choose another folder with --out",
                with_path(out)(error)
            ))
        })?;
        options.executor(&self.scratch, self.hidden.clone(), &mut self.roster.notes)
    }

    pub fn prepare(&mut self, grader: &Grader, afresh: bool) -> Result<Vec<Prepared>, Failure> {
        Ok(self.problems.drain(..).map(|problem| grader.prepare(problem, afresh)).collect())
    }
}

/// Grades everyone on every problem at once, and holds the examples against what is declared.
pub fn grade(
    grader: &Grader,
    prepared: &[Prepared],
    submissions: &[Vec<Submission>],
) -> Vec<ProblemResult> {
    let work: Vec<_> = prepared
        .iter()
        .zip(submissions)
        .flat_map(|(prepared, all)| all.iter().map(move |submission| (prepared, submission)))
        .collect();
    let mut rows = grader.grade(&work).into_iter();
    let result = |(prepared, all): (&Prepared, &Vec<Submission>)| {
        let mut result = prepared.result.clone();
        result.policy.clone_from(&prepared.problem.policy);
        for (submission, mut row) in all.iter().zip(rows.by_ref()) {
            row.arrival.clone_from(&submission.arrival);
            result.submissions.push(row);
        }
        model::score_problem(&mut result);
        result.excuse_if_all_skipped();
        for example in all.iter().filter(|submission| submission.example) {
            prepared
                .problem
                .expect
                .get(&example.name)
                .inspect(|expected| expected.record(&example.name, &mut result));
        }
        result
    };
    prepared.iter().zip(submissions).map(result).collect()
}

pub fn results(
    executor: &Executor,
    roster: &Roster,
    problems: Vec<ProblemResult>,
    excerpts: Excerpts,
) -> Results {
    let names: BTreeMap<_, _> = roster
        .submissions
        .iter()
        .flatten()
        .map(|submission| (&submission.student, &submission.student_name))
        .collect();
    Results {
        format: FORMAT,
        judge_version: env!("CARGO_PKG_VERSION").into(),
        isolation: executor.sandbox.isolation(),
        isolation_notes: executor.sandbox.notes.clone(),
        notes: roster.notes.clone(),
        shard: None,
        partial: false,
        similarity: false,
        adjustments_file: None,
        students: names
            .into_iter()
            .map(|(id, name)| Student {
                id: id.clone(),
                name: name.clone(),
                total: None,
                max_total: 0.0,
            })
            .collect(),
        problems,
        excerpts,
    }
}

/// Scores, explains, writes and shows the results.
pub fn publish(results: &mut Results, out: &Path, show: Show) -> Result<(), Failure> {
    if sandbox::interrupted() {
        return Err(Failure::ungraded("interrupted; no report was written"));
    }
    model::score(results);
    explain::explain(results);
    let earlier = Earlier::read(out);
    let written = report::write_all(results, out, &earlier);
    show.results(results, &earlier);
    written.map_err(|error| {
        Failure::ungraded(format!(
            "cannot write {error}; make room or choose another folder with --out, and run again"
        ))
    })?;
    show.say(&format!("Reports: {}\n", model::escape_line(&out.join("").to_string_lossy())));
    Ok(())
}
