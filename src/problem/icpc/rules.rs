//! The settings in `problem.yaml` that affect how the rest of a package is read.

pub struct Rules {
    /// Whether the package is in the legacy version of the format.
    pub legacy: bool,
    /// Whether the problem gives a score, rather than only a pass or a fail.
    pub scoring: bool,
    /// Whether the output validator gives scores.
    pub validator_scores: bool,
    /// Arguments for the output validator, which come before those of any group.
    pub flags: Vec<String>,
}
