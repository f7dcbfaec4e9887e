//! The values that every other module passes around, and the pure rules on them. No I/O.

mod comparison;
mod data;
mod escape;
mod expectation;
mod findings;
mod merge;
mod moment;
mod policy;
mod problem;
mod results;
mod run;
mod score;
mod scoring_plan;
mod units;
mod verdict;

pub use comparison::*;
pub use data::*;
pub use escape::*;
pub use expectation::*;
pub use findings::*;
pub use merge::*;
pub use moment::*;
pub use policy::*;
pub use problem::*;
pub use results::*;
pub use run::*;
pub use score::*;
pub use scoring_plan::*;
pub use units::*;
pub use verdict::*;
