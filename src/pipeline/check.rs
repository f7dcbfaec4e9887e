//! Checks problems: their inputs, their references and their example submissions.

use super::batch::{Batch, check_writable};
use super::failure::Failure;
use super::load::Loaded;
use super::observer::{Observer, lock_folder};
use super::publish::{Published, publish};
use crate::grade;

/// Checks the problems. Also returns a sentence, starting with the problem's name, for each check
/// that passed.
pub fn check(loaded: Loaded, observer: &dyn Observer) -> Result<(Vec<String>, Published), Failure> {
    let folder = lock_folder(&loaded.out, observer)?;
    check_writable(&folder)?;
    let mut batch = Batch::prepare(loaded, observer, true)?;
    batch.tries_blank = true;
    let mut passed_checks = Vec::new();
    for prepared in &mut batch.prepared {
        let findings = grade::audit(&batch.grader, prepared);
        passed_checks
            .extend(findings.iter().map(|finding| format!("{}: {finding}", prepared.problem.id)));
    }
    let mut problems = batch.grade();
    for (prepared, result) in batch.prepared.iter_mut().zip(&mut problems) {
        grade::audit_margins(&batch.grader, prepared, result);
    }
    Ok((passed_checks, publish(batch.into_results(problems), &folder, None)?))
}
