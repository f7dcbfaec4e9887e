//! Proving problems sound: their inputs, their references and their example submissions.

use super::batch::{Batch, check_writable};
use super::failure::Failure;
use super::load::Loaded;
use super::observer::{Observer, lock_folder};
use super::publish::{Published, publish};
use crate::grade;

/// Also returns what was found to be sound, as sentences that start with a problem's name.
pub fn check(loaded: Loaded, observer: &dyn Observer) -> Result<(Vec<String>, Published), Failure> {
    let folder = lock_folder(&loaded.out, observer)?;
    check_writable(&folder)?;
    let mut batch = Batch::prepare(loaded, observer, true)?;
    let mut sound = Vec::new();
    for prepared in &mut batch.prepared {
        let findings = grade::audit(&batch.grader, prepared);
        sound.extend(findings.iter().map(|finding| format!("{}: {finding}", prepared.problem.id)));
    }
    let mut problems = batch.grade();
    for (prepared, result) in batch.prepared.iter_mut().zip(&mut problems) {
        grade::audit_margins(&batch.grader, prepared, result);
    }
    Ok((sound, publish(batch.into_results(problems), &folder, None)?))
}
