//! The parts of `results.json` that explain failures beyond the verdicts. None affects a score.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Seed, Verdict};

/// A small input on which a submission and the reference disagree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    pub expected: String,
    pub actual: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// What the generator was given, before shrinking.
    pub seed: Seed,
}

/// Submissions that fail the same cases in the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cluster {
    pub submissions: Vec<String>,
    pub cases: Vec<Arc<str>>,
}

/// Two submissions with much code in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Similar {
    pub a: String,
    pub b: String,
    /// From 0 to 1.
    pub score: f64,
    /// The matched regions, with their positions in `a` and in `b`.
    pub regions: Vec<(Region, Region)>,
}

/// Some lines of a source file, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub path: String,
    pub first: u32,
    pub last: u32,
}
