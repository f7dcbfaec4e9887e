//! A run that shows the errors which the problem's own scripts keep to themselves.

use crate::exec::Program;
use crate::language;
use crate::model::{Case, RunSpec};

/// The run of a command with such scripts changed, if it has any.
pub fn with_errors_shown(spec: &RunSpec, case: &Case, program: &Program) -> Option<RunSpec> {
    case.kind.command()?;
    let given = program.supplied.iter().chain(&case.files);
    let changed = Vec::from_iter(given.filter_map(language::showing_errors));
    (!changed.is_empty()).then(|| {
        let mut spec = spec.clone();
        spec.files.retain(|own| changed.iter().all(|file| file.path != own.path));
        spec.place(changed);
        spec.env_mut().entry("PYTEST_ADDOPTS".into()).or_default().push_str(" -s");
        spec
    })
}
