//! The names that a student defines for their own use, and that the problem's code has too.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::other_compiler::{rename_words, top_level_names};
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::{PlanRequest, c, java};
use crate::model::{File, Note, NoteKind, list};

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
    let is_given = |own: &&Source| own.supplied && java::is_source(&own.file);
    let inner = |own: &Source| inner_classes(&own.text, own.file.stem());
    let own_classes: BTreeSet<_> = sources
        .iter()
        .filter(|own| !own.supplied && java::is_source(&own.file))
        .flat_map(defined_in)
        .collect();
    let classes =
        &sources.iter().filter(is_given).flat_map(inner).collect::<BTreeSet<_>>() & &own_classes;
    let drivers: String = sources
        .iter()
        .filter(|own| own.is_driver() && own.is_c_family())
        .map(|own| &*own.text)
        .collect();
    let given =
        sources.iter().filter(is_given).flat_map(|own| library_classes_in(&own.text, sources));
    let hidden = &given.collect::<BTreeSet<_>>() & &own_classes;
    for source in sources.iter_mut().filter(|own| !own.supplied) {
        let mut twins = BTreeSet::new();
        if source.is_library || java::is_source(&source.file) && source.has_main() {
            twins = &defined_in(source) & &taken;
            twins.remove(source.file.stem());
        }
        twins.extend(helpers.iter().filter(|_| source.is_c_family()).cloned());
        twins.extend(classes.iter().filter(|_| java::is_source(&source.file)).cloned());
        let is_own =
            |name: &&String| java::is_source(&source.file) && !means_library(&source.text, name);
        twins.extend(hidden.iter().filter(is_own).cloned());
        if !twins.is_empty() && rename_words(source, &twins) {
            source.is_in_doubt |= !twins.is_disjoint(&offered) || watches_any(&drivers, &twins);
            follow_class_name(source, &twins);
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
        // C++ may have one function of a name in the driver, and ask the student for another.
        let is_asked_for = |file: &File| {
            let code = c::blanked(&read_text(file));
            let mut declared =
                pattern!(r"(?-u)\b(?:void|int|bool|double|string) +(\w+) *\((?u:[^;{}]*)\) *;")
                    .captures_iter(&code);
            file.extension() != "c" && declared.any(|found| found[1] == **name)
        };
        name != "main"
            && !request.case_sources.iter().any(is_asked_for)
            && !headers().any(|own| identifiers(&own.text).any(|word| word == name))
    });
    for source in
        sources.iter_mut().filter(|own| !twins.is_empty() && !own.supplied && own.is_c_family())
    {
        if rename_words(source, &twins) {
            let mut drivers = request.case_sources.iter().map(read_text);
            source.is_in_doubt |= drivers.any(|driver| watches_any(&driver, &twins));
            notes.push(note_on(source, &twins));
        }
    }
}

/// Whether `driver` looks at one of these variables and never counts it up, which may be the student's job.
fn watches_any(driver: &str, names: &BTreeSet<String>) -> bool {
    let code = c::blanked(driver);
    let dense = code.replace(' ', "");
    names.iter().any(|name| {
        let is_own =
            [format!("{name}("), format!("{name}++"), format!("++{name}"), format!("{name}+=")];
        identifiers(&code).filter(|word| word == name).count() > 1
            && !is_own.iter().any(|form| dense.contains(form))
    })
}

/// Renames a student's Java class that would hide a library's from a case's tests, and any class
/// that shares the file of a case's driver.
pub fn rename_classes_of_case_drivers(
    sources: &mut [Source],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let mut taken = BTreeSet::new();
    for file in request.case_sources.iter().filter(|file| java::is_source(file)) {
        let text = read_text(file);
        taken.extend(inner_classes(&text, file.stem()));
        taken.extend(library_classes_in(&text, sources));
    }
    let is_own = |own: &Source| {
        !taken.is_empty()
            && !own.supplied
            && java::is_source(&own.file)
            && !own.text.contains("@Test")
            && request.case_sources.iter().all(|file| file.name() != own.file.name())
    };
    let twins = &sources.iter().filter(|own| is_own(own)).flat_map(defined_in).collect() & &taken;
    for source in sources.iter_mut().filter(|own| !twins.is_empty() && is_own(own)) {
        let mut twins = twins.clone();
        twins.retain(|name| !means_library(&source.text, name));
        if rename_words(source, &twins) {
            follow_class_name(source, &twins);
            notes.push(note_on(source, &twins));
        }
    }
}

/// The classes that the problem's Java plainly takes from a library, and that one of a student's would hide.
fn library_classes_in(text: &str, sources: &[Source]) -> Vec<String> {
    let uses: [(&str, &[&str]); 7] = [
        ("Arrays", &["Arrays.asList(", "Arrays.toString(", "Arrays.equals(", "Arrays.stream("]),
        ("Collections", &["Collections.sort(", "Collections.emptyList(", "Collections.shuffle("]),
        ("List", &["new ArrayList<", "= Arrays.asList(", " List.of(", "(List.of("]),
        ("Map", &["new HashMap<", " Map.of(", "(Map.of("]),
        ("Set", &["new HashSet<", " Set.of(", "(Set.of("]),
        ("Random", &["new Random("]),
        ("Scanner", &["new Scanner(System.in"]),
    ];
    // Collections of the student's own may be the task.
    let is_task = |name: &str| {
        let parts = [
            format!("interface {name}"),
            format!("class Array{name}"),
            format!("class Hash{name}"),
        ];
        sources.iter().any(|own| parts.iter().any(|part| own.text.contains(part)))
    };
    let is_used = |(name, signs): &&(&str, &[&str])| {
        text.contains("import java.util.*;")
            && identifiers(text).any(|word| word == *name)
            && signs.iter().any(|sign| text.contains(sign))
            && !is_task(name)
    };
    let names = uses.iter().filter(is_used).map(|(name, _)| *name);
    names.chain(text.contains("@Test").then_some("Test")).map(str::to_owned).collect()
}

/// Whether a student's Java means a library's class by `name`, though the student has one too.
fn means_library(text: &str, name: &str) -> bool {
    text.contains(&format!("java.util.{name}")) || name == "Test" && text.contains("@Test")
}

/// The classes that share a Java file with its own, and so are no part of the task.
fn inner_classes(text: &str, stem: &str) -> Vec<String> {
    let code = c::blanked(text);
    let is_beside = |name: &&str| *name != stem && code.contains(&format!("\nclass {name}"));
    java::type_names(&code).filter(is_beside).map(str::to_owned).collect()
}

fn follow_class_name(source: &mut Source, renamed: &BTreeSet<String>) {
    if java::is_source(&source.file) && renamed.contains(source.file.stem()) {
        source.file.path = source.file.path.replace(".java", "_.java");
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
