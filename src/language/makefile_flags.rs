//! The flags with which a student's Makefile builds under a Mac's compiler, and not under this one.

use super::Plan;
use super::dependencies::read_text;
use super::make::{self, is_makefile};
use super::pattern::pattern;
use super::source::Source;
use crate::model::{Data, File, Note, NoteKind};

/// Under `-Wall -Wextra`, GCC gives these warnings and clang does not.
const ONLY_OF_GCC: &str =
    "format-truncation implicit-fallthrough stringop-truncation type-limits unused-result";

/// The plan of a Makefile that has failed with these `errors`, with a Mac's defaults if those could help.
pub fn with_flags_of_mac(plan: &Plan, errors: &str, supplied: &[File]) -> Option<(Plan, Note)> {
    let is_own =
        |file: &File| is_makefile(&file.path) && supplied.iter().all(|own| own.path != file.path);
    let index = plan.files.iter().position(is_own).filter(|_| plan.language.name == make::NAME)?;
    let text = read_text(&plan.files[index]);
    // The problem's own warnings count as this compiler gives them.
    if text.contains("JUDGE_CHECKS") {
        return None;
    }
    let mut changed = with_posix_names(&text);
    if errors.contains("[-Werror=") {
        // In C, both compilers give this one under `-Wextra`. In C++, GCC does under `-Wall`.
        let of_cpp = (!text.contains("-Wextra")).then_some("sign-compare");
        let warnings = ONLY_OF_GCC.split_whitespace().chain(of_cpp);
        let allowed: String = warnings.map(|name| format!(" -Wno-error={name}")).collect();
        changed = pattern!(r"(?m)-Werror( |$)")
            .replace_all(&changed, format!("-Werror{allowed}$1"))
            .into_owned();
    }
    if !text.contains("-std=") && needs_older_cpp(errors) {
        let compiler = pattern!(r"(?m)(^\t@?|= *)([gc]\+\+)( |$)");
        changed = compiler.replace_all(&changed, "$1$2 -std=gnu++14$3").into_owned();
        changed += "\nCXXFLAGS += -std=gnu++14\n";
    }
    (changed != text).then(|| {
        let mut plan = plan.clone();
        let file = &mut plan.files[index];
        file.data = Data::new(changed);
        let note = format!(
            "{} builds only with the defaults of a Mac's compiler, and got those.",
            file.path
        );
        (plan, Note::new(NoteKind::ReadAs, note))
    })
}

/// A Mac's headers declare `strdup` and its like under any standard.
fn with_posix_names(makefile: &str) -> String {
    pattern!(r"(?m)-std=c(?:89|99|11|17|18)(?: |$)")
        .replace_all(makefile, "-D_DEFAULT_SOURCE $0")
        .into_owned()
}

/// Gives those names to the Makefiles in subfolders, whose errors only a command meets.
pub fn declare_posix_in_parts(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_of_part = |own: &&mut Source| {
        !own.supplied && own.file.path.contains('/') && is_makefile(own.file.name())
    };
    for makefile in sources.iter_mut().filter(is_of_part) {
        if makefile.rewrite(with_posix_names(&makefile.text)) {
            let text = format!(
                "In {}, the names of POSIX were declared, as on a Mac.",
                makefile.file.path
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Whether `errors` may come from what C++17 has added or taken away.
pub fn needs_older_cpp(errors: &str) -> bool {
    ["is ambiguous", "dynamic exception", "must be invocable as const"]
        .iter()
        .any(|sign| errors.contains(sign))
}
