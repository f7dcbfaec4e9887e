//! A group of cases, as a problem declares it.

use serde::{Deserialize, Serialize};

/// How a group's cases make its score.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Each case earns its own points.
    #[default]
    Sum,
    /// Nothing, unless every case is accepted.
    All,
    /// The share that the worst case earns.
    Min,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// The index of the group around it, which comes earlier.
    pub parent: Option<usize>,
    /// If given, the points inside the group are only weights.
    pub points: Option<f64>,
    pub scoring: Scoring,
    pub extra_credit: bool,
    /// The indices of the groups that must be passed first.
    pub requires: Vec<usize>,
}
