//! Grading, in three parts.
//!
//! - Preparing (`prepare`) completes a problem: its inputs, its answers and its time limits.
//! - Running (`runner`, `kinds/`) tries one built program on one case.
//! - Scheduling (`schedule`) takes built submissions through all the cases.
//!
//! The reference goes through the same `build` and `schedule` as a student's files. The verdict of a
//! run comes from `model::decide` alone, and `retry` and `blame` are the steps after it.

mod accepted;
mod alternatives;
mod arguments;
mod audit;
mod blame;
mod blank;
mod build;
mod build_needs;
mod calls;
mod case_tools;
mod checker;
mod command_lacks;
mod data_copies;
mod digest;
mod doubtful_files;
mod driver;
mod early_exit;
mod extracts;
mod float_noise;
mod forgotten_files;
mod grader;
mod grading;
mod hand_in_files;
mod hidden_crash;
mod keyboard;
mod kinds;
mod line_ends;
mod memory_fit;
mod obstacle;
mod original_data;
mod outcome;
mod own_path;
mod prepare;
mod prepared;
mod prompts;
mod reading;
mod reference;
mod reference_data;
mod reference_surroundings;
mod retry;
mod runner;
mod safeguards;
mod schedule;
mod screen;
mod second_try;
mod shared_folders;
mod suite;
mod swallowed;
mod terminal_answers;
mod timing;
mod tools;
mod trial;
mod typed_output;
mod unchecked;

pub use accepted::try_accepted;
pub use audit::{audit, audit_margins, note_invalid_inputs};
pub use blank::try_blank;
pub use driver::{blame_driver, blame_setup};
pub use grader::{Grader, Progress};
pub use kinds::validate;
pub use prepare::prepare;
pub use prepared::Prepared;
pub use schedule::grade;
pub use timing::awaits_time_limit;
pub use trial::{Failure, Trials, unfit_for_trials};

pub use crate::exec::{Program, interrupted};
