//! The values that every other module passes around, and the pure rules on them. No I/O.

mod comparison;
mod data;
mod expectation;
mod findings;
mod merge;
mod moment;
mod policy;
mod problem;
mod results;
mod rubric;
mod run;
mod score;
mod units;
mod verdict;
mod visible;

pub use comparison::*;
pub use data::*;
pub use expectation::*;
pub use findings::*;
pub use merge::*;
pub use moment::*;
pub use policy::*;
pub use problem::*;
pub use results::*;
pub use rubric::*;
pub use run::*;
pub use score::*;
pub use units::*;
pub use verdict::*;
pub use visible::*;
