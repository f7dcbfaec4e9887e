//! Saying why submissions fail: hints on crashes, counterexamples, shared bugs and copied code.
//!
//! Nothing here changes a verdict or a score. Hints on wrong output come from `compare/`, which has
//! the whole outputs at hand.

mod abridge;
mod clusters;
mod concerns;
mod crash;
mod shrink;
mod similarity;
mod stress;

pub use abridge::abridge;
pub use concerns::concerns;
pub use stress::{MissingCase, stress};

use crate::model::{Cause, Results};

/// Adds the explanations that need only scored results, so merged shards get the same as one run.
pub fn explain(results: &mut Results) {
    for problem in &mut results.problems {
        crash::add_hints(problem, &results.excerpts);
        problem.clusters = clusters::find(problem, &results.excerpts);
        problem
            .remarks
            .warnings
            .retain(|warning| !matches!(warning.cause, Cause::SuspectCase | Cause::NotCompared));
        // A shard has too few submissions for conclusions about the whole class.
        if results.shard.is_none() {
            let suspects = clusters::suspects(problem, &results.excerpts);
            problem.remarks.warnings.extend(suspects);
            problem.similar.clear();
            if results.similarity {
                let (similar, left_out) = similarity::rank(problem, &results.excerpts);
                problem.similar = similar;
                problem.remarks.warnings.extend(left_out);
            }
        }
    }
}
