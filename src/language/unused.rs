//! Leaving out the sources that a program does not use, where the compiler is given them all.
//!
//! In doubt a file counts as used, since leaving out a broken file that is used forgives a mistake.

use std::collections::HashSet;

use super::dependencies::read_text;
use super::gather::leave_out;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::versions::{folder_of, is_in_old_folder, is_older_version, is_version};
use super::{PlanRequest, c, entry, java, project_files};
use crate::model::{File, Note, NoteKind, list, split_extension};

/// A source, with the names that it offers to others and those that it mentions.
struct Unit<'a> {
    source: &'a Source<'a>,
    defines: HashSet<String>,
    mentions: HashSet<String>,
}

impl<'a> Unit<'a> {
    fn of(source: &'a Source<'a>) -> Self {
        let code = c::without_comments_and_strings(&source.text);
        let defines = match java::is_source(&source.file) {
            true => {
                java::type_names(&code).chain([source.file.stem()]).map(str::to_owned).collect()
            }
            // This may be the input of a program that reads C.
            false
                if pattern!(r"^(?:sample|input|example)[0-9_]*$").is_match(source.file.stem())
                    && !source.text.contains("#include") =>
            {
                c::names_with_bodies(&code)
            }
            false => c::defined_names(&code),
        };
        let mut mentions: HashSet<_> = identifiers(&code).map(str::to_owned).collect();
        // An import is a use, even if it went away with its package.
        if let Some(written) = source.as_written.as_ref().filter(|_| java::is_source(&source.file))
        {
            let text = c::without_comments_and_strings(&read_text(&File::new("", written.clone())));
            let imports = pattern!(r"(?-u)\bimport +(?:static +)?[a-z0-9_.]+\.([A-Z]\w*)\.")
                .captures_iter(&text);
            mentions.extend(imports.map(|found| found[1].to_owned()));
        }
        // JUnit's `@Test` is no use of a student's class `Test`.
        if source.supplied && code.contains("org.junit") {
            mentions.remove("Test");
        }
        // Nor does any program mean a class of its own by these.
        mentions.retain(|name| !["String", "System"].contains(&name.as_str()));
        Self { source, defines, mentions }
    }

    fn path(&self) -> &str {
        &self.source.file.path
    }

    /// Whether this is another version of `other`, and `other` is the one that counts.
    fn gives_way_to(&self, other: &Self, entry: Option<&str>) -> bool {
        let (path, original) = (self.path(), other.path());
        let is_beside_entry = |path| entry.is_some_and(|entry| folder_of(entry) == folder_of(path));
        let is_rival = is_version(path, original)
            || is_in_old_folder(path) && !is_in_old_folder(original)
            || self.source.file.name() == other.source.file.name()
                && is_beside_entry(original)
                && !is_beside_entry(path)
                && java::package_of(&self.source.text) == java::package_of(&other.source.text);
        self.source.language == other.source.language
            && (is_older_version(path, original)
                && self.source.file.stem().contains(other.source.file.stem())
                || is_rival && !self.defines.is_disjoint(&other.defines))
    }
}

pub fn leave_out_unused(sources: &mut Vec<Source>, request: PlanRequest, notes: &mut Vec<Note>) {
    let unused = find_unused(sources, request);
    if unused.is_empty() {
        return;
    }
    let (verb, pronoun) = if unused.len() == 1 { ("was", "it") } else { ("were", "them") };
    // A case may be about those very files.
    sources.iter_mut().for_each(|own| own.is_in_doubt |= request.layout.has_compile_check);
    let names = list(&unused, 5);
    let text = format!("{names} {verb} left out, since the program does not use {pronoun}.");
    notes.push(Note::new(NoteKind::UnusedLeftOut, text));
    leave_out(sources, "the program does not use it", |own| unused.contains(&own.file.path));
}

fn find_unused(sources: &[Source], request: PlanRequest) -> Vec<String> {
    // Where no case starts the program, the problem's Java tests show what is used.
    let of_cases =
        request.case_sources.iter().filter(|file| !request.needs_entry && java::is_source(file));
    let of_cases: Vec<_> = of_cases
        .filter_map(|file| Source::read(file.clone(), true, request.languages).ok())
        .collect();
    let has_java_tests =
        sources.iter().chain(&of_cases).any(|own| own.supplied && java::is_source(&own.file));
    let entry = match entry::candidates(sources, request)[..] {
        [entry] if has_java_tests && !request.needs_entry && !sources[entry].supplied => None,
        [entry] if sources[entry].has_main() => Some(sources[entry].file.path.as_str()),
        _ if request.needs_entry => return Vec::new(),
        _ => None,
    };
    // A project file says for itself what is compiled.
    let mut markers = request.languages.iter().flat_map(|language| &language.markers);
    let has_project_file = markers.any(|marker| sources.iter().any(|own| own.file.path == *marker));
    if has_project_file && !sources.iter().any(|own| java::is_source(&own.file) || own.is_driver())
    {
        return Vec::new();
    }
    let is_compiled = |source: &&Source| {
        source.language.is_some_and(|own| ["c", "cpp", "java"].contains(&own.name.as_str()))
    };
    let units: Vec<_> = sources.iter().chain(&of_cases).filter(is_compiled).map(Unit::of).collect();
    let is_root = |unit: &&Unit| {
        unit.source.supplied
            || Some(unit.path()) == entry
            || request.names(unit.path())
            || request.layout.started.contains(unit.source.file.name())
            || request.layout.compiled.contains(unit.source.file.name())
    };
    let (roots, mut others): (Vec<_>, Vec<_>) = units.iter().partition(is_root);
    if roots.is_empty() {
        return Vec::new();
    }
    let listing = entry.and_then(|entry| project_files::list_of_sources(sources, entry));
    let included: HashSet<_> = sources.iter().flat_map(Source::includes).collect();
    let required = sources.iter().filter(|own| {
        own.language.is_some_and(|own| own.name == "c") && request.names(&own.file.path)
    });
    let required_functions: HashSet<_> =
        required.flat_map(|own| c::global_functions(&own.text)).collect();
    let is_ruled_out = |unit: &mut &Unit| {
        let name = unit.source.file.name();
        let is_listed = |own: &Unit| {
            listing.as_ref().is_none_or(|text| project_files::lists(text, own.source.file.name()))
        };
        // The problem has said which of two files that define a function counts.
        let repeats_required = unit.source.is_c_family()
            && !c::global_functions(&unit.source.text).is_disjoint(&required_functions);
        // Java looks for a class in the file of its name, and never opens a file that nothing names.
        let repeats_class = java::is_source(&unit.source.file)
            && units.iter().all(|other| {
                other.path() == unit.path() || !other.mentions.contains(unit.source.file.stem())
            })
            && units.iter().any(|other| {
                other.path() != unit.path()
                    && folder_of(other.path()) == folder_of(unit.path())
                    && unit.defines.contains(other.source.file.stem())
                    && java::type_names(&other.source.text)
                        .any(|own| own == other.source.file.stem())
            });
        !included.contains(name)
            && (!is_listed(unit)
                || repeats_class
                || repeats_required
                || units.iter().any(|other| is_listed(other) && unit.gives_way_to(other, entry)))
    };
    let mut unused: Vec<_> = others.extract_if(.., is_ruled_out).collect();

    let mut pending = roots;
    let (mut read_headers, mut known_classes) = (HashSet::new(), HashSet::<&String>::new());
    while let Some(unit) = pending.pop() {
        let mut mentions = unit.mentions.clone();
        // Two programs in one folder may each have a helper class of one name.
        if java::is_source(&unit.source.file) {
            known_classes.extend(&unit.defines);
            mentions.retain(|name| !known_classes.contains(name));
        }
        let mut includes: Vec<_> = unit.source.includes().collect();
        let mut reached = HashSet::new();
        while let Some(name) = includes.pop() {
            reached.insert(name);
            let is_new = read_headers.insert(name);
            for header in sources.iter().filter(|own| is_new && own.file.name() == name) {
                let code = c::without_comments_and_strings(&header.text);
                mentions.extend(identifiers(&code).map(str::to_owned));
                includes.extend(header.includes());
            }
        }
        let is_used = |other: &mut &Unit| {
            let is_program = !java::is_source(&other.source.file) && other.source.declares_main();
            let (name, stem) = (other.source.file.name(), other.source.file.stem());
            reached.contains(name)
                || !is_program && reached.iter().any(|header| split_extension(header).0 == stem)
                || !is_program && !other.defines.is_disjoint(&mentions)
        };
        pending.extend(others.extract_if(.., is_used));
    }
    unused.append(&mut others);
    // A `main` may be too broken to be found, and then another program must not take its place.
    let first = sources.iter().find(|source| Some(source.file.path.as_str()) == entry);
    let is_in_doubt = |first: &Source| {
        let is_rival = |unit: &&Unit| {
            !unit.source.has_main()
                && !entry::is_superseded(unit.source, first, request)
                && !unit.source.is_test()
                && (unit.mentions.contains("main") || entry::has_usual_name(unit.source, request))
        };
        !first.supplied
            && !first.is_named_main()
            && !request.names(&first.file.path)
            && unused.iter().any(is_rival)
    };
    if first.is_some_and(is_in_doubt) {
        return Vec::new();
    }
    let mut paths: Vec<_> = unused.iter().map(|unit| unit.path().to_owned()).collect();
    paths.sort();
    paths
}
