//! From the runs of a suite's command to an outcome for each of its tests.
//!
//! - `script` wraps the command, so that only its own report and the problem's settings count.
//! - `junit` reads the report, with the help of `xml`.
//! - `matching` finds each of the suite's tests among those that were reported.
//! - `whole` assesses a command that is run once, and `running` says where it was stopped.
//! - `resume` starts pytest again after a test that hangs or exits, and `record` says which that was.

mod junit;
mod matching;
mod record;
mod resume;
mod running;
mod script;
mod warnings;
mod whole;
mod xml;

pub use record::Process;
pub use resume::{assess_runs, is_plain};
pub use script::{files_to_place, script};
pub use warnings::warnings;
pub use whole::{assess_whole, list_tests};
