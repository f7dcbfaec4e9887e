//! Failed builds whose errors may be no mistake of the student's.

use crate::language::{self, Plan};
use crate::model::{File, Problem};

/// Says why the errors in `log` may be no mistake in the files that were `handed_in`.
pub fn doubt_about_errors(
    log: &str,
    plan: &Plan,
    handed_in: &[File],
    problem: &Problem,
) -> Option<String> {
    let (supplied, reference) =
        (&problem.handin.supplied, problem.reference_files().unwrap_or_default());
    language::clash_in_build(log, &plan.files, supplied, reference)
        .or_else(|| language::lack_of_folder(log, &plan.files))
        .or_else(|| language::missing_part(log, handed_in))
        .or_else(|| {
            let may_be_script = problem.handin.required.is_empty() && supplied.is_empty();
            may_be_script.then(|| language::script_beside_broken_source(handed_in))?
        })
        .or_else(|| language::lack_of_moved_package(log, handed_in, supplied))
        .or_else(|| {
            let has_usual_standard = !plan.script.is_empty()
                && !plan.script.contains("-std")
                && !plan.script.contains("-ansi")
                && !plan.script.contains("JUDGE_CHECKS");
            language::lack_of_c23(log).filter(|_| has_usual_standard)
        })
        .or_else(|| {
            let is_cpp = plan.language.name == "c" && log.contains("error: iostream: No such file");
            is_cpp.then(|| "it is C++ in a file for C; rename that file if C++ is allowed".into())
        })
        .or_else(|| {
            language::part_in_own_main(log, handed_in, supplied).filter(|_| !supplied.is_empty())
        })
}
