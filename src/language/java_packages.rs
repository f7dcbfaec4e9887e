//! Moving a student's Java classes to the package in which the problem's own classes look for them.

use std::collections::{BTreeSet, HashSet};

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::{Plan, PlanRequest, c, java};
use crate::model::{Data, File, Note, NoteKind, list};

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
    if !(has_plain_driver || guess && (!request.needs_entry || request.tools.java)) {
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
    if packages.is_empty() || packages.len() > 1 && forgets_import(sources) {
        return;
    }
    let texts: Vec<_> = classes().map(|source| source.text.clone()).collect();
    for source in sources.iter_mut().filter(|own| !own.supplied && java::is_source(&own.file)) {
        let text = java::without_static_imports(&source.text, &packages, &texts);
        let text = java::without_packages(&text, &packages);
        source.rewrite(text);
    }
    let lines = list(packages.iter().map(|package| format!("`package {package};`")), 5);
    let text = format!("The problem expects classes in no package, so this was ignored: {lines}");
    notes.push(Note::new(NoteKind::PackageIgnored, text));
}

/// Whether a class uses one of another package without naming that package, or uses what that one does not make
/// public. In no package at all, the mistake would not show.
fn forgets_import(sources: &[Source]) -> bool {
    let own = sources.iter().filter(|own| !own.supplied && java::is_source(&own.file));
    let classes: Vec<_> = own
        .filter_map(|own| {
            Some((own.file.stem(), java::package_of(&own.text)?, c::blanked(&own.text)))
        })
        .collect();
    classes.iter().any(|(_, package, code)| {
        let used: HashSet<_> = identifiers(code).collect();
        let is_near = |name: &str| {
            java::type_names(code).any(|own| own == name)
                || classes.iter().any(|(other, place, _)| *other == name && place == package)
        };
        classes.iter().any(|(name, place, theirs)| {
            used.contains(name)
                && !is_near(name)
                && (!code.contains(&format!("{place}.")) || uses_private_part(code, name, theirs))
        })
    })
}

/// Whether `code` uses the class `name`, or calls a static method or a constructor of it, that `theirs` has but not as public.
fn uses_private_part(code: &str, name: &str, theirs: &str) -> bool {
    let declared = pattern!(
        r"(?-u)\b((?:(?:public|protected|static|final|abstract)\s+)*)(?:class\s+(\w+)|(?:[\w<>\[\]]+ +)??(\w+) *\([\w\s,<>\[\].]*\)\s*(?:throws[\w\s,.]*)?\{)"
    );
    let members = Vec::from_iter(declared.captures_iter(theirs).map(|found| {
        let key = found
            .get(2)
            .map_or_else(|| format!("{}(", &found[3]), |class| class.as_str().to_owned());
        (key, found[1].contains("public") || found[1].contains("protected"))
    }));
    let is_used = |key: &str| match key.strip_prefix(name) {
        Some("") => true,
        Some("(") => code.contains(&format!("new {key}")),
        _ => code.contains(&format!("{name}.{key}")),
    };
    let is_open = |key: &str| members.iter().any(|(own, is_public)| own == key && *is_public);
    !theirs.contains("interface ") && members.iter().any(|(key, _)| is_used(key) && !is_open(key))
}

/// Puts the student's classes in the package in which the problem's own look for them, if they are
/// all in no package or all in one that their editor made up.
pub fn move_to_package(sources: &mut [Source], notes: &mut Vec<Note>) {
    let classes = sources.iter().filter(|source| java::is_source(&source.file));
    let (supplied, own): (Vec<_>, Vec<_>) = classes.partition(|source| source.supplied);
    let places: BTreeSet<_> = own.iter().map(|source| java::package_of(&source.text)).collect();
    let mut names: Vec<_> = own.iter().map(|source| source.file.stem()).collect();
    names.retain(|name| supplied.iter().all(|source| source.file.stem() != *name));
    let users = supplied.iter().filter(|source| source.is_driver() || source.is_test());
    let wanted: BTreeSet<_> = users.flat_map(|source| packages_for(&names, &source.text)).collect();
    let (Some(place), Some(Some(package))) = (places.first(), wanted.first()) else { return };
    let is_known =
        |place: &String| supplied.iter().any(|own| java::names_package(&own.text, place));
    if places.len() > 1 || wanted.len() > 1 || place.as_ref().is_some_and(is_known) {
        return;
    }
    let left: BTreeSet<_> = place.iter().cloned().collect();
    let texts: Vec<_> = own.iter().map(|source| source.text.clone()).collect();
    for source in sources.iter_mut().filter(|own| !own.supplied && java::is_source(&own.file)) {
        let text = java::without_static_imports(&source.text, &left, &texts);
        source.rewrite(format!("package {package}; {}", java::without_packages(&text, &left)));
    }
    let text =
        format!("The problem expects classes in `package {package};`, and they were put there.");
    notes.push(Note::new(NoteKind::PackageIgnored, text));
}

/// Gives the student's classes back their own text, and has the problem's import them from their packages.
pub fn keep_packages(plan: &mut Plan) {
    let classes = plan.files.iter_mut().filter(|file| java::is_source(file));
    let (own, supplied): (Vec<_>, Vec<_>) =
        classes.partition(|file| plan.as_written.has(&file.path));
    let package_in = |file: &File| java::package_of(&read_text(file));
    let mut places = Vec::new();
    for file in own {
        if let Some(written) =
            plan.as_written.of_file(file).filter(|own| package_in(own) != package_in(file))
        {
            *file = written;
        }
        places.extend(package_in(file).map(|package| (package, file.stem().to_owned())));
    }
    for file in supplied {
        let text = read_text(file);
        let home = java::package_of(&text);
        let used = places.iter().filter(|(package, name)| {
            home.as_ref() != Some(package)
                && identifiers(&text).any(|word| word == name)
                && !text.contains(&format!(".{name};"))
        });
        let imports =
            String::from_iter(used.map(|(package, name)| format!("import {package}.{name}; ")));
        let start = pattern!(r"(?-u)\bpackage +[\w.]+ *;")
            .find(&c::blanked(&text))
            .map_or(0, |found| found.end());
        file.data = Data::new([&text[..start], &imports, &text[start..]].concat());
    }
}

/// The package in which `text` looks for each of these `names` that it uses.
fn packages_for(names: &[&str], text: &str) -> Vec<Option<String>> {
    let code = c::blanked(text);
    let imports = pattern!(r"(?-u)\bimport\s+(?:static\s+)?([a-z][\w.]*?)\.([A-Z]\w*)\b");
    let package_of = |name: &&str| {
        let import = imports.captures_iter(&code).find(|found| &found[2] == *name);
        import.map(|found| found[1].to_owned()).or_else(|| java::package_of(text))
    };
    let is_library =
        |own: &String| ["java.", "javax.", "org.junit"].iter().any(|start| own.starts_with(start));
    let used = names.iter().filter(|name| identifiers(&code).any(|word| word == **name));
    used.map(package_of).filter(|package| !package.as_ref().is_some_and(is_library)).collect()
}

/// Says so if these `errors` may come from fitting the classes that were `handed_in` to the `supplied` ones.
pub fn lack_of_moved_package(
    errors: &str,
    handed_in: &[File],
    supplied: &[File],
) -> Option<String> {
    supplied.iter().find(|file| java::is_source(file))?;
    let error = pattern!(r"(?-u)error: (?:package ([\w.]+) does not exist|duplicate class: (\w+))|symbol: +class (\w+)")
        .captures(errors)?;
    let (_, [name]) = error.extract();
    let declares = |file: &File| {
        let text = read_text(file);
        let mut nested = pattern!(r"(?m-u)^import [a-z.]+[A-Z]\w*\.(\w+);").captures_iter(&text);
        match error.get(1) {
            _ if error.get(3).is_some() => {
                nested.any(|found| &found[1] == name && !found[0].contains("java"))
            }
            Some(_) => java::package_of(&text)
                .is_some_and(|own| format!("{name}.").starts_with(&format!("{own}."))),
            None => {
                supplied.iter().any(|own| own.stem() == name)
                    && text.contains(&format!("interface {name}"))
            }
        }
    };
    handed_in.iter().filter(|file| java::is_source(file)).any(declares).then(|| {
        format!("its own {name} does not fit in with the problem's classes; correct that, or give the score in the adjustments file")
    })
}
