//! The names that a student defines for their own use, and that the problem's code has too.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::other_compiler::{rename_words, top_level_names};
use super::source::{Source, identifiers};
use super::{PlanRequest, c, java};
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
    // A class that shares the file of one of the problem's is no part of the task.
    let is_given = |own: &&Source| own.supplied && java::is_source(&own.file);
    let inner = |own: &Source| {
        Vec::from_iter(defined_in(own).into_iter().filter(|name| {
            own.text.contains(&format!("\nclass {name}")) && name != own.file.stem()
        }))
    };
    let own_classes: BTreeSet<_> = sources
        .iter()
        .filter(|own| !own.supplied && java::is_source(&own.file))
        .flat_map(defined_in)
        .collect();
    let classes =
        &sources.iter().filter(is_given).flat_map(inner).collect::<BTreeSet<_>>() & &own_classes;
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
        twins.extend(classes.iter().filter(|_| java::is_source(&source.file)).cloned());
        if hides_test && java::is_source(&source.file) && !source.text.contains("@Test") {
            twins.insert("Test".into());
        }
        if !twins.is_empty() && rename_words(source, &twins) {
            source.is_in_doubt |= !twins.is_disjoint(&offered);
            if java::is_source(&source.file) && twins.contains(source.file.stem()) {
                source.file.path = source.file.path.replace(".java", "_.java");
            }
            notes.push(note_on(source, &twins));
        }
    }
}

/// Renames the student's C and C++ helpers that the driver of some case defines too.
pub fn rename_twins_of_case_drivers(
    sources: &mut [Source],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let globals = |code: &str| {
        BTreeSet::from_iter(c::global_functions(code).into_iter().chain(top_level_names(code)))
    };
    let drivers = request.case_sources.iter().filter(|file| c::is_source(file));
    let taken: BTreeSet<_> =
        drivers.flat_map(|file| globals(&c::blanked(&read_text(file)))).collect();
    let own =
        sources.iter().filter(|own| !taken.is_empty() && !own.supplied && c::is_source(&own.file));
    let is_copy =
        |own: &&Source| request.case_sources.iter().any(|file| file.name() == own.file.name());
    let mut twins = &own
        .filter(|own| !is_copy(own))
        .flat_map(|own| globals(&c::blanked(&own.text)))
        .collect::<BTreeSet<_>>()
        & &taken;
    let headers = || sources.iter().filter(|own| own.supplied && c::is_header(&own.file));
    twins.retain(|name| {
        name != "main" && !headers().any(|own| identifiers(&own.text).any(|word| word == name))
    });
    for source in
        sources.iter_mut().filter(|own| !twins.is_empty() && !own.supplied && own.is_c_family())
    {
        if rename_words(source, &twins) {
            notes.push(note_on(source, &twins));
        }
    }
}

fn note_on(source: &Source, twins: &BTreeSet<String>) -> Note {
    let (names, path) = (list(twins, 5), &source.file.path);
    Note::new(
        NoteKind::ReadAs,
        format!("The problem has its own {names}, so that in {path} was kept apart."),
    )
}

fn defined_in(source: &Source) -> BTreeSet<String> {
    let code = c::blanked(&source.text);
    match java::is_source(&source.file) {
        true => java::type_names(&code).map(str::to_owned).collect(),
        false if source.is_c_family() => top_level_names(&code).collect(),
        false => BTreeSet::new(),
    }
}
