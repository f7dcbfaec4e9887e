//! End-to-end tests of the `judge` binary, a topic a file.
//!
//! Plain `cargo test` needs only Rust, a C compiler and `sh`. A test that needs more is ignored, with
//! the reason; `.ci/run` installs what those need and runs them too.

mod support;

mod attempts;
mod before_publishing;
mod builtin;
mod cache;
mod call_context;
mod calls;
mod case_drivers;
mod case_warnings;
mod ci;
mod class_report;
mod command_faults;
mod commands;
mod comparing;
mod contest;
mod controls;
mod coursework;
mod digests;
mod doubtful_work;
mod early_exits;
mod explain;
mod exports;
mod free_points;
mod gradebook;
mod hand_ins;
mod hidden_crashes;
mod intake;
mod intake_log;
mod isolation;
mod keyboard;
mod lacks;
mod loading;
mod machine;
mod manual;
mod own_checks;
mod packages;
mod platforms;
mod redaction;
mod regrades;
mod reporting;
mod reports_folder;
mod shards;
mod sheets;
mod stress;
mod submissions;
mod suites;
mod test_runners;
mod trial_lines;
mod verbose;
