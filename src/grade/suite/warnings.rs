//! What staff should know of a suite once its tests are listed. Students may read these too.

use crate::model::{Case, Kind, count};

pub fn warnings(case: &Case) -> Vec<String> {
    let Kind::Suite(suite) = &case.kind else { return Vec::new() };
    let name = &case.name;
    let mut warnings = Vec::new();
    if suite.is_partly_hidden() {
        warnings.push(format!(
            "the suite `{name}` has both visible and hidden tests in one working folder, so no kit can be made of it; for secrecy, put the hidden ones in a file and a case of their own"
        ));
    }
    if suite.skipped > 0 {
        warnings.push(format!(
            "the suite `{name}` is scored without {} that the reference skips; enable or remove what is skipped",
            count(suite.skipped, "test")
        ));
    }
    warnings
}
