//! Choosing how a hand-in is read, when the usual reading does not build or passes no visible case.
//!
//! The choice depends on the files, their builds and the visible cases, and on nothing hidden.

use super::build::{Builder, BuiltSubmission, Sources};
use crate::language::Reading;
use crate::model::{NoteKind, Submission};

/// A run's timing was in doubt, so the choice has to be made again on a quiet machine.
pub struct Doubt;

/// Returns the submission as another reading builds it, if that is to be graded in place of
/// `usual`. `passes` says whether a build passes a visible case.
pub fn reconsider(
    builder: &Builder,
    submission: &Submission,
    usual: &BuiltSubmission,
    passes: impl Fn(&BuiltSubmission) -> Result<bool, Doubt>,
) -> Result<Option<BuiltSubmission>, Doubt> {
    // A package's labels are about its programs exactly as they are.
    let is_labelled = submission.example && builder.problem.package.is_some();
    if builder.problem.handin.strict || is_labelled {
        return Ok(None);
    }
    let Ok(hand_in) = builder.read(submission) else { return Ok(None) };
    let sources = |reading| Sources { reading, ..hand_in.sources(submission) };
    let mut seen = vec![builder.plan_key(sources(Reading::Usual))];
    let mut tried: Vec<(Reading, BuiltSubmission)> = Vec::new();
    let mut passing = None;
    for reading in Reading::OTHERS {
        let last = tried.last().map_or(usual, |(_, built)| built);
        // Unused files can spoil only a build.
        if reading.leaves_out_unused() && last.program().is_some() {
            continue;
        }
        let key = builder.plan_key(sources(reading));
        if seen.contains(&key) {
            continue;
        }
        seen.push(key);
        // Grading may have skipped visible cases because of hidden ones.
        if tried.is_empty() && passes(usual)? {
            return Ok(None);
        }
        log::debug!("{}: trying {reading} of {}", builder.problem.id, submission.name);
        let built = builder.build_hand_in(submission, &hand_in, reading);
        let has_passed = passes(&built)?;
        tried.push((reading, built));
        if has_passed {
            passing = tried.pop();
            break;
        }
    }
    let Some((reading, built)) = passing.or_else(|| without_a_pass(usual, tried)) else {
        return Ok(None);
    };
    log::debug!("{}: grading {reading} of {}", builder.problem.id, submission.name);
    builder.grader.record_reading(builder.problem, submission, reading);
    Ok(Some(built))
}

/// The reading to grade when none passes a visible case. A wrong program is still owed its own
/// errors and its points on other cases, so a reading that involves no guess may count.
fn without_a_pass(
    usual: &BuiltSubmission,
    mut tried: Vec<(Reading, BuiltSubmission)>,
) -> Option<(Reading, BuiltSubmission)> {
    tried.retain(|(reading, _)| !reading.guesses());
    let first_built = tried.iter().position(|(_, built)| built.program().is_some());
    // If none builds, the last has the fewest errors that are not the program's own.
    let (reading, other) = tried.swap_remove(first_built.or(tried.len().checked_sub(1))?);
    let adds = |kind| {
        other.row.notes.iter().any(|note| note.kind == kind && !usual.row.notes.contains(note))
    };
    // A Makefile that cannot run here may have had flags that the sources need.
    if adds(NoteKind::BuildFileLeftOut) && other.program().is_none() {
        return None;
    }
    let is_better = usual.program().is_none()
        || adds(NoteKind::TemplateLeftOut)
        || adds(NoteKind::NameCorrected) && other.program().is_some();
    is_better.then_some((reading, other))
}
