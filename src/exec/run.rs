//! Running one built program.

use super::{ExecError, Executor, Lane, Program};
use crate::model::{Ran, RunSpec};
use crate::sandbox::Job;

impl Executor {
    /// Runs `spec`, with the files of `program` at `PROGRAM_DIR`.
    pub fn run(&self, lane: Lane, program: &Program, spec: &RunSpec) -> Result<Ran, ExecError> {
        let run = || self.launch(lane, &Job::new(spec, Some(self.folder_of(program)?)));
        program.log_subject.added(run)
    }
}
