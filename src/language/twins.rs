//! The names that a student defines for their own use, and that the problem's code has too.

use std::collections::BTreeSet;

use super::other_compiler::{rename_words, top_level_names};
use super::source::{Source, identifiers};
use super::{c, java};
use crate::model::{Note, NoteKind, list};

/// Renames the student's twins, so that both can be built together. These are the names in a file with
/// a `main` of its own, and the functions and variables in any other C or C++ source.
pub fn rename_own_twins(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_problems = |own: &&Source| own.is_driver() || own.supplied && java::is_source(&own.file);
    let names = sources.iter().filter(is_problems).flat_map(defined_in);
    let taken: BTreeSet<_> = names.filter(|name| name != "main").collect();
    if taken.is_empty() {
        return;
    }
    let is_plain = |own: &&Source| {
        !own.supplied && c::is_source(&own.file) && !own.is_library && !own.has_main()
    };
    let globals = |own: &Source| c::global_functions(&own.text).into_iter().chain(defined_in(own));
    let helpers = sources.iter().filter(is_plain).flat_map(globals);
    let helpers: BTreeSet<_> = helpers.filter(|name| taken.contains(name)).collect();
    // The problem offers these to the student, perhaps to count their calls.
    let headers = sources.iter().filter(|own| own.supplied && c::is_header(&own.file));
    let offered: BTreeSet<_> =
        headers.flat_map(|own| identifiers(&own.text)).map(str::to_owned).collect();
    let is_junit_test = |own: &Source| own.supplied && own.text.contains("@Test");
    let hides_test = sources.iter().any(is_junit_test)
        && sources.iter().any(|own| {
            !own.supplied && java::is_source(&own.file) && defined_in(own).contains("Test")
        });
    for source in sources.iter_mut().filter(|own| !own.supplied) {
        let mut twins = BTreeSet::new();
        if source.is_library || java::is_source(&source.file) && source.has_main() {
            twins = &defined_in(source) & &taken;
            twins.remove(source.file.stem());
        }
        twins.extend(helpers.iter().filter(|_| source.is_c_family()).cloned());
        if hides_test && java::is_source(&source.file) && !source.text.contains("@Test") {
            twins.insert("Test".into());
        }
        if !twins.is_empty() && rename_words(source, &twins) {
            source.is_in_doubt |= !twins.is_disjoint(&offered);
            if hides_test && source.file.name() == "Test.java" {
                source.file.path = source.file.path.replace("Test.java", "Test_.java");
            }
            let (names, path) = (list(&twins, 5), &source.file.path);
            let text =
                format!("The problem has its own {names}, so that in {path} was kept apart.");
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

fn defined_in(source: &Source) -> BTreeSet<String> {
    let code = c::blanked(&source.text);
    match java::is_source(&source.file) {
        true => java::type_names(&code).map(str::to_owned).collect(),
        false if source.is_c_family() => top_level_names(&code).collect(),
        false => BTreeSet::new(),
    }
}
