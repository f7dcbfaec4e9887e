//! Grading submissions, from loaded problems to written reports.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use globset::Glob;

use super::batch::{Batch, check_writable};
use super::failure::Failure;
use super::gradebook::{GradebookFiles, GradebookOptions};
use super::joined::control_whole_class;
use super::load::Loaded;
use super::observer::{Observer, lock_folder};
use super::other_lab::refuse_other_adjustments;
use super::publish::{Published, publish};
use super::selection;
use crate::content::with_path;
use crate::explain::{self, MissingCase};
use crate::grade::unfit_for_trials;
use crate::model::{Problem, ProblemResult, Results};
use crate::report::{ReportsFolder, read_results};
use crate::submission::adopt_known_ids;

pub struct RunOptions {
    /// Only the cases or groups that match are run, if any pattern is given.
    pub cases: Vec<Glob>,
    /// Only these students are graded, if any is named. The others' results are kept.
    pub students: Vec<String>,
    /// Only the Ith of N shares of the class is graded.
    pub shard: Option<(usize, usize)>,
    /// Derived time limits are taken from the results here.
    pub limits_from: Option<PathBuf>,
    /// Each submission is also tried on this many generated inputs.
    pub stress: Option<u32>,
    /// Whether an input that breaks a submission with full marks becomes a case.
    pub save_cases: bool,
    pub similarity: bool,
    pub gradebook: GradebookOptions,
}

/// What a run opens and checks before it grades, so that a mistake is found early.
struct Start {
    folder: ReportsFolder,
    /// The results that a regrade of some students is to join.
    earlier: Option<Results>,
    files: GradebookFiles,
    /// The problems that `--stress` applies to.
    stressed: Vec<String>,
}

/// Grades on this machine.
pub fn run(
    mut loaded: Loaded,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Published, Failure> {
    let Start { folder, earlier, files, stressed } = start(&mut loaded, options, observer)?;
    let class = || loaded.roster.submissions.iter().flatten();
    let class_size = class().count();
    let mut left_out: BTreeSet<_> = class().map(|work| work.student.clone()).collect();
    let is_whole_class = earlier.as_ref().is_some_and(|earlier| {
        selection::is_whole_class(&loaded.roster, earlier, &options.students)
    });
    selection::keep_students(&options.students, &mut loaded.roster)?;
    let shard = options.shard.map(|which| selection::keep_shard(which, &mut loaded));
    if let Some(problem) = selection::underived(&loaded.problems).filter(|_| shard.is_some()) {
        return Err(Failure::refused(format!(
            "the time limit of {} is derived, and shards must not each derive their own; run `judge check {} --out DIR` once, and give every shard `--limits-from DIR`",
            problem.id,
            problem.dir.display()
        )));
    }
    // A regrade reuses the stored time limit.
    earlier.iter().for_each(|earlier| selection::reuse_limits(&mut loaded.problems, earlier));

    check_writable(&folder)?;
    // A worker reads the folder's earlier results while the sandbox starts.
    let mut late_work = Vec::new();
    let mut batch = rayon::in_place_scope(|scope| {
        scope.spawn(|_| late_work = folder.late_work());
        Batch::prepare(loaded, observer, false)
    })?;
    if batch.roster.submissions.iter().flatten().any(|work| !work.example) {
        batch.try_accepted();
    }
    let partial = selection::keep_cases(&options.cases, &mut batch)?;
    let mut problems = batch.grade();
    stress(&mut batch, &mut problems, options, &stressed);
    let mut results = batch.into_results(problems);
    (results.shard, results.partial, results.similarity) = (shard, partial, options.similarity);
    if results.is_class() {
        explain::abridge(&mut results, class_size);
    }
    if let Some(mut earlier) = earlier {
        left_out.extend(std::mem::take(&mut earlier.students_left_out));
        results
            .keep_others(earlier, is_whole_class)
            .map_err(|why| Failure::refused(format!("{}: {why}", folder.dir().display())))?;
        control_whole_class(&mut results);
    } else {
        results.remember_late_work(late_work);
    }
    refuse_other_adjustments(&results, &folder, &options.gradebook)?;
    if !options.students.is_empty() {
        results.students.iter().for_each(|student| _ = left_out.remove(&student.id));
        results.students_left_out = left_out.into_iter().collect();
    }
    results.drop_unused_excerpts();
    publish(results, &folder, Some(&files))
}

/// As [`run`], but `grade` has the grading done on other machines.
pub fn run_elsewhere(
    mut loaded: Loaded,
    options: &RunOptions,
    observer: &dyn Observer,
    grade: impl FnOnce(Loaded, &ReportsFolder) -> Result<Results, Failure>,
) -> Result<Published, Failure> {
    let Start { folder, files, .. } = start(&mut loaded, options, observer)?;
    let mut results = grade(loaded, &folder)?;
    refuse_other_adjustments(&results, &folder, &options.gradebook)?;
    results.remember_late_work(folder.late_work());
    publish(results, &folder, Some(&files))
}

/// Derives the time limits that shards are to share, and stores them in `dir`. Returns false, and
/// does nothing, if no limit is derived.
pub fn derive_limits(loaded: Loaded, dir: &Path, observer: &dyn Observer) -> Result<bool, Failure> {
    if selection::underived(&loaded.problems).is_none() {
        return Ok(false);
    }
    let folder = lock_folder(dir, observer)?;
    check_writable(&folder)?;
    let mut batch = Batch::prepare(loaded, observer, false)?;
    let problems: Vec<_> = batch.prepared.iter().map(|prepared| prepared.result.clone()).collect();
    if let Some(error) = problems.iter().flat_map(|problem| &problem.remarks.errors).next() {
        return Err(Failure::ungraded(format!("{}\nNothing was submitted.", error.text)));
    }
    batch.roster = Default::default();
    folder.write_results(&batch.into_results(problems))?;
    Ok(true)
}

fn start(
    loaded: &mut Loaded,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Start, Failure> {
    selection::check_cases(&options.cases, &loaded.problems)?;
    let stressed = if options.stress.is_some() { fit_for_stress(loaded)? } else { Vec::new() };
    let folder = lock_folder(&loaded.out, observer)?;
    if let Some(dir) = &options.limits_from {
        selection::reuse_limits(&mut loaded.problems, &read_results(dir)?);
    }
    let earlier = if options.students.is_empty() { None } else { folder.results()? };
    if let Some(earlier) = &earlier {
        adopt_known_ids(&mut loaded.roster, earlier, &options.students);
    }
    let files = options.gradebook.before_grading(loaded, earlier.as_ref(), &folder)?;
    Ok(Start { folder, earlier, files, stressed })
}

/// Returns the names of the problems that can be stressed, and notes why the others cannot.
fn fit_for_stress(loaded: &mut Loaded) -> Result<Vec<String>, Failure> {
    let (mut fit, mut notes) = (Vec::new(), Vec::new());
    for problem in &loaded.problems {
        match unfit_for_trials(problem) {
            Some(why) => notes.push(format!("{}: --stress {why}", problem.id)),
            None => fit.push(problem.id.clone()),
        }
    }
    if fit.is_empty() {
        return Err(Failure::refused_for(notes));
    }
    loaded.roster.notes.append(&mut notes);
    Ok(fit)
}

fn stress(batch: &mut Batch, problems: &mut [ProblemResult], options: &RunOptions, fit: &[String]) {
    let Batch { prepared, roster, grader, .. } = batch;
    for ((prepared, submissions), result) in prepared.iter().zip(&roster.submissions).zip(problems)
    {
        let Some(count) = options.stress.filter(|_| fit.contains(&result.id)) else { continue };
        let missing_cases = explain::stress(grader, prepared, submissions, count, result);
        for case in missing_cases.iter().filter(|_| options.save_cases) {
            roster.notes.push(match save(&prepared.problem, case) {
                Ok(path) => format!("saved a new case: {}", path.display()),
                Err(error) => format!("cannot save a case: {error}"),
            });
        }
    }
}

/// Writes a case beside the problem's others, named for its input. It replaces no file.
fn save(problem: &Problem, case: &MissingCase) -> io::Result<PathBuf> {
    let dir = Some(problem.dir.join("cases"))
        .filter(|dir| dir.is_dir())
        .unwrap_or_else(|| problem.dir.clone());
    let input = dir.join(format!("stress-{}.in", &case.input.digest.to_string()[..8]));
    for (path, data) in
        [(input.clone(), Some(&case.input)), (input.with_extension("out"), case.kind.expected())]
    {
        data.map_or(Ok(()), |data| data.write_to(&mut File::create_new(&path)?))
            .map_err(with_path(&path))?;
    }
    Ok(input)
}
