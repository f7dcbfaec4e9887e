//! Cases in which a program is given the name of a file that is not there.

use super::forgotten_files::typed_names;
use crate::model::{ExitCode, File, Kind, Problem};

/// Lists for each plain run the arguments and the typed names that must name no file. A student's sample data could
/// otherwise be found under such a name.
pub fn settle_absent_files(problem: &mut Problem) {
    let reference = problem.reference_files().map(<[File]>::to_vec);
    let reference = reference.as_deref();
    let handin = &problem.handin;
    let has_data =
        problem.cases.iter().any(|case| !case.files.is_empty()) || !handin.supplied.is_empty();
    for case in &mut problem.cases {
        let typed = if has_data { typed_names(case) } else { Vec::new() };
        let Kind::Run(run) = &mut case.kind else { continue };
        // Without a reference, only a case that is to fail shows that the file is not the student's to write.
        if reference.is_none() && !matches!(case.settings.exit_code, ExitCode::Is(1..)) {
            continue;
        }
        let given = handin.supplied.iter().chain(&case.files).chain(reference.unwrap_or_default());
        let is_absent = |word: &&String| {
            let is_named = |file: &File| file.name() == crate::model::file_name(word);
            !given.clone().any(is_named) && !handin.required.contains(word)
        };
        run.absent = run.args.iter().chain(&typed).filter(is_absent).cloned().collect();
    }
}
