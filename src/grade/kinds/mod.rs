//! A file for each kind of case, which says how it is run, how it is assessed, and how the reference
//! supplies its answer. [`CaseKind`] lists what such a file must provide.

mod call;
mod command;
mod expected;
mod interface;
mod run;
mod suite;

pub use command::with_named_starts;
pub use interface::{CaseKind, Finished, Launch, last_line_suffix};

use crate::model::{Case, Kind};

pub fn kind_of(case: &Case) -> &dyn CaseKind {
    match &case.kind {
        Kind::Run(run) => run,
        Kind::Call(call) => call,
        Kind::Command(command) => command,
        Kind::Suite(suite) => suite,
    }
}

/// Returns an error if no program could match the expected answer, or if every program would.
pub fn validate(case: &Case) -> Result<(), String> {
    kind_of(case).validate(&case.settings).map_err(|error| error.to_string())
}
