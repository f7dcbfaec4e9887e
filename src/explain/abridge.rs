//! Keeps a class's results small when its programs print a lot.
//!
//! Each submission has room for so many bytes of output, stderr and diffs. A case beyond that keeps
//! its verdict, its reason and its hint, and is marked so that every report can say what is missing.

use super::{clusters, crash};
use crate::model::{CaseResult, Results};

const CLASS_BYTES: usize = 16 << 20;
const LEAST_ROOM: usize = 12 << 10;
const MOST_ROOM: usize = 128 << 10;

/// Abridges freshly graded results. `class_size` counts the submissions of the whole class, so a
/// shard or a regrade keeps the same as one run would.
pub fn abridge(results: &mut Results, class_size: usize) {
    let room = (CLASS_BYTES / class_size.max(1)).clamp(LEAST_ROOM, MOST_ROOM);
    let Results { problems, excerpts, .. } = results;
    let size = |case: &CaseResult| case.excerpt_keys().map(|key| excerpts.size(key)).sum();
    for problem in problems {
        // The hints are read from stderr, so they must be made while it is there.
        crash::add_hints(problem, excerpts);
        let rows = problem.submissions.iter_mut().chain(&mut problem.other_attempts);
        for row in rows.filter(|row| row.student.is_some()) {
            let fits = row.cases_that_fit(room, size);
            for (case, _) in row.cases.iter_mut().zip(fits).filter(|(_, fits)| !fits) {
                case.abridged = Some(clusters::signature(case, row.language.as_deref(), excerpts));
                (case.output, case.stderr, case.transcript, case.diff) = (None, None, None, None);
            }
        }
    }
}
