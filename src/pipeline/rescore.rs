//! Scoring stored results again and writing their reports, without running anything.

use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::gradebook::GradebookOptions;
use super::joined::control_whole_class;
use super::observer::{Observer, lock_folder};
use super::publish::{Published, publish};
use crate::model::{self, Results};
use crate::report::read_results;
use crate::sandbox::catch_interrupts;

/// `source` is a reports folder, or a file of its history.
pub fn report(
    source: &Path,
    out: &Path,
    options: &GradebookOptions,
    observer: &dyn Observer,
) -> Result<Published, Failure> {
    catch_interrupts()?;
    let folder = lock_folder(out, observer)?;
    let results = folder.read(source)?;
    let files = options.for_results(&results, source, &folder)?;
    publish(results, &folder, Some(&files))
}

/// Joins shards, and writes the reports that one run would have written.
pub fn merge(
    shards: &[PathBuf],
    out: &Path,
    similarity: bool,
    options: &GradebookOptions,
    observer: &dyn Observer,
) -> Result<Published, Failure> {
    catch_interrupts()?;
    let folder = lock_folder(out, observer)?;
    let mut results = merge_shards(shards)?;
    results.similarity |= similarity;
    results.remember_late_work(folder.late_work());
    let files = options.for_results(&results, out, &folder)?;
    publish(results, &folder, Some(&files))
}

pub fn merge_shards(shards: &[PathBuf]) -> Result<Results, Failure> {
    let read = |dir: &PathBuf| Ok((dir.display().to_string(), read_results(dir)?));
    let shards = shards.iter().map(read).collect::<Result<_, Failure>>()?;
    let mut results = model::merge(shards).map_err(Failure::refused_for)?;
    control_whole_class(&mut results);
    Ok(results)
}
