//! The steps from a problem's folder to its reports: load, prepare, grade, score, explain and report.
//!
//! Each job (`run`, `check`, `rescore`, `export`) takes plain options, and returns what it made or a
//! [`Failure`]. Nothing here prints: an [`Observer`] is told how the work is going.

mod batch;
mod check;
mod engine;
mod export;
mod failure;
mod gradebook;
mod joined;
mod load;
mod observer;
mod other_lab;
mod publish;
mod rescore;
mod run;
mod selection;

pub use check::check;
pub use engine::EngineOptions;
pub use export::{export_autograder, export_kit};
pub use failure::{Failure, Stage};
pub use gradebook::GradebookOptions;
pub use load::{Loaded, default_out, load};
pub use observer::{Observer, lock_folder};
pub use publish::Published;
pub use rescore::{merge, merge_shards, report};
pub use run::{RunOptions, derive_limits, run, run_elsewhere};
