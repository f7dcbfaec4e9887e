//! Saying why submissions fail: hints on crashes, counterexamples, shared bugs and copied code.
//!
//! Nothing here changes a verdict or a score. Hints on wrong output come from `compare/`, which has
//! the whole outputs at hand.

mod clusters;
mod crash;
mod shrink;
mod similarity;
mod stress;

pub use stress::{Exposing, stress};

use crate::model::{Cause, Results};

/// Fills in all that follows from scored results alone, so merged shards get what one run would.
pub fn explain(results: &mut Results) {
    for problem in &mut results.problems {
        crash::add_hints(problem, &results.excerpts);
        problem.clusters = clusters::find(problem, &results.excerpts);
        problem.remarks.warnings.retain(|warning| warning.cause != Cause::SuspectCase);
        // A shard has too few of the class to say what the class does.
        if results.shard.is_none() {
            let suspects = clusters::suspects(problem);
            problem.remarks.warnings.extend(suspects);
            problem.similar = if results.similarity {
                similarity::rank(problem, &results.excerpts)
            } else {
                Vec::new()
            };
        }
    }
}
