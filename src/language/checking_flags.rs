//! The problem's flags that check a program, which a student's Makefile must not switch off.

use super::PlanRequest;
use super::make::{self, is_makefile};
use super::pattern::pattern;
use super::source::Source;
use crate::model::{Note, NoteKind};

/// Gives the problem's sanitizers, and its warnings if they are errors, to each compiler that the
/// Makefile starts. A Makefile that the problem requires, or has flags for, builds in its own way.
pub fn add_to_makefile(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let flags_of = |name: &str| {
        let language = request.languages.iter().find(|own| own.name == name);
        language.map_or(&[][..], |own| &own.flags)
    };
    let is_cpp = sources.iter().any(|own| own.language.is_some_and(|own| own.name == "cpp"));
    let flags = flags_of(if is_cpp { "cpp" } else { "c" });
    let are_errors =
        flags.iter().any(|own| own.starts_with("-Werror") || own == "-pedantic-errors");
    let is_check = |flag: &&String| {
        pattern!(r"^-f(?:no-)?sanitize[a-z=,-]+$").is_match(flag)
            || are_errors && pattern!(r"^-(?:W[a-z0-9+=-]+|pedantic(?:-errors)?)$").is_match(flag)
    };
    let checks = Vec::from_iter(flags.iter().filter(is_check).map(String::as_str)).join(" ");
    let is_own = |own: &&mut Source| {
        let path = &own.file.path;
        !own.supplied && is_makefile(path) && !request.names(path) && !own.text.trim().is_empty()
    };
    let has_c = sources.iter().any(Source::is_c_family);
    let Some(makefile) = sources.iter_mut().find(is_own) else { return };
    if checks.is_empty() || !has_c || !flags_of(make::NAME).is_empty() {
        return;
    }
    let compiler = pattern!(r"(?m)^(\t@?(?:gcc|cc|g\+\+|c\+\+|clang|clang\+\+)) ");
    let text = compiler.replace_all(&makefile.text, format!("$1 {checks} "));
    if makefile.rewrite(format!("{text}\noverride CC += {checks}\noverride CXX += {checks}\n")) {
        let text = format!("{} was given the problem's {checks}.", makefile.file.path);
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}
