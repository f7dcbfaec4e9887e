//! Running one built program.

use super::{ExecError, Executor, Lane, Program};
use crate::model::{Ran, RunSpec};
use crate::sandbox::Job;

impl Executor {
    /// Runs `spec`, with `program` at its place.
    pub fn run(&self, lane: Lane, program: &Program, spec: &RunSpec) -> Result<Ran, ExecError> {
        self.launch(lane, &Job::new(spec, Some(self.folder_of(program)?)))
    }
}
