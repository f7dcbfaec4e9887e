//! Fitting a student's files to the problem's driver, where they were written to run on their own.

use std::collections::{BTreeSet, HashSet};

use super::gather::leave_out;
use super::source::{Source, identifiers};
use super::versions::{is_in_old_folder, is_version};
use super::{PlanRequest, c, java};
use crate::model::{Note, NoteKind, list};

/// Leaves out the student's copies of the problem's sources, where they lie in another folder.
pub fn leave_out_own_drivers(sources: &mut Vec<Source>, notes: &mut Vec<Note>) {
    let is_compiled = |source: &Source| source.is_c_family() || java::is_source(&source.file);
    let supplied = sources.iter().filter(|source| source.supplied && is_compiled(source));
    let names: HashSet<_> = supplied.map(|source| source.file.name().to_lowercase()).collect();
    let is_replaced = |own: &Source| {
        !own.supplied && own.language.is_some() && names.contains(&own.file.name().to_lowercase())
    };
    // A file with the driver's name may yet hold all of the student's work.
    if !sources.iter().any(|own| !own.supplied && own.language.is_some() && !is_replaced(own)) {
        return;
    }
    for own in sources.iter().filter(|own| is_replaced(own)) {
        let text = format!("{} was left out, since the problem supplies its own.", own.file.path);
        notes.push(Note::new(NoteKind::CopyLeftOut, text));
    }
    leave_out(sources, "the problem supplies its own", is_replaced);
}

/// Lets the driver's `main` take the place of one in a C or C++ file that the driver needs.
pub fn set_aside_own_mains(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let is_driver = |source: &Source| source.is_driver() && source.is_c_family();
    if !sources.iter().any(is_driver) {
        return;
    }
    let code = |source: &Source| c::without_comments_and_strings(&source.text);
    let supplied = || sources.iter().filter(|source| source.supplied && source.is_c_family());
    let supplied_code: String = supplied().map(code).collect();
    let included: Vec<_> = supplied().flat_map(Source::includes).map(str::to_owned).collect();
    let own = || sources.iter().filter(|source| !source.supplied && source.is_c_family());
    let has_main = |source: &Source| c::find_main(&source.text).is_some();
    // What a file without a `main` defines is never taken from a file that has one.
    let libraries = own().filter(|source| source.language.is_some() && !has_main(source));
    let defined: HashSet<_> =
        libraries.flat_map(|source| c::defined_names(&code(source))).collect();
    let wanted: HashSet<_> =
        identifiers(&supplied_code).filter(|name| !defined.contains(*name)).collect();
    let is_needed = |source: &&Source| {
        let path = &source.file.path;
        let is_spare = source.is_test()
            || is_in_old_folder(path)
            || own().any(|other| is_version(path, &other.file.path));
        let defines_wanted = || {
            let defines = c::names_with_bodies(&code(source));
            defines.iter().any(|name| wanted.contains(name.as_str()))
        };
        request.names(path)
            || included.iter().any(|name| name == source.file.name())
            || !is_spare && defines_wanted()
    };
    let needed = own().filter(|source| has_main(source)).filter(is_needed);
    let needed: Vec<_> = needed.map(|source| source.file.path.clone()).collect();
    for source in sources.iter_mut().filter(|source| needed.contains(&source.file.path)) {
        let is_included = included.iter().any(|name| name == source.file.name());
        let Some(text) = c::with_main_set_aside(&source.text, is_included) else { continue };
        if source.rewrite(text) {
            source.is_library = true;
            let path = &source.file.path;
            let text = format!("The `main` in {path} was not run, since the problem has its own.");
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Takes the student's Java classes out of their packages, if the problem's own classes are in
/// none. With `guess`, that is also done for a problem whose commands name the classes.
pub fn remove_packages(
    sources: &mut [Source],
    request: PlanRequest,
    guess: bool,
    notes: &mut Vec<Note>,
) {
    let classes = || sources.iter().filter(|source| java::is_source(&source.file));
    let supplied: Vec<_> = classes().filter(|source| source.supplied).collect();
    let has_plain_driver = supplied.iter().any(|source| java::package_of(&source.text).is_none());
    if !(has_plain_driver || guess && !request.needs_entry) {
        return;
    }
    let is_asked_for = |package: &String| {
        let folder = format!("{}/", package.replace('.', "/"));
        supplied.iter().any(|source| java::names_package(&source.text, package))
            || request.handin.required.iter().any(|path| path.contains(&folder))
    };
    let own = classes().filter(|source| !source.supplied);
    let packages = own.filter_map(|source| java::package_of(&source.text));
    let packages: BTreeSet<_> = packages.filter(|package| !is_asked_for(package)).collect();
    if packages.is_empty() {
        return;
    }
    for source in sources.iter_mut().filter(|own| !own.supplied && java::is_source(&own.file)) {
        let text = java::without_packages(&source.text, &packages);
        source.rewrite(text);
    }
    let lines = list(packages.iter().map(|package| format!("`package {package};`")), 5);
    let text = format!("The problem expects classes in no package, so this was ignored: {lines}");
    notes.push(Note::new(NoteKind::PackageIgnored, text));
}
