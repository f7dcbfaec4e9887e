//! Making the names by which sources refer to each other work as they do on Windows and macOS,
//! where capitals do not count and a backslash may separate folders.
//!
//! Python is not here, because its `import` minds capitals on every system.

use regex::{Captures, Regex};

use super::dependencies::{has_import, read_text};
use super::pattern::pattern;
use super::source::Source;
use super::table::{is_listed, is_vendored};
use super::versions::{folder_of, is_hidden, resolve, without_copy_mark};
use super::{PlanRequest, c, javascript, subprojects};
use crate::model::{File, Note, NoteKind, file_name, split_extension};

pub fn correct_references<'a>(
    sources: &mut Vec<Source<'a>>,
    handed_in: &[File],
    request: PlanRequest<'a>,
    notes: &mut Vec<Note>,
) {
    rename_imported_copies(sources, notes);
    subprojects::for_each(sources, request, |own, _| {
        rename_for_modules_and_makefiles(own, request.case_sources, notes)
    });
    let paths = sources.iter().map(|source| source.file.path.clone());
    let paths: Vec<_> = paths.filter(|path| !is_hidden(path) && !is_vendored(path)).collect();
    for source in sources.iter_mut().filter(|source| !is_vendored(&source.file.path)) {
        let folder = folder_of(&source.file.path).to_owned();
        if source.is_c_family() {
            // In quotes, a header beside the source comes before the system's `time.h`.
            let (quoted, text) =
                (pattern!(r#"(?m)^([ \t]*#[ \t]*include[ \t]*")([a-z]+\.h)"#), source.text.clone());
            let own_path = source.file.path.clone();
            correct(source, quoted, notes, |name| {
                let wanted = format!("{folder}{name}");
                let own = paths
                    .iter()
                    .find(|path| path.eq_ignore_ascii_case(&wanted) && **path != own_path)?;
                (!paths.contains(&wanted) && !text.contains(file_name(own)))
                    .then(|| file_name(own).to_owned())
            });
            let include = pattern!(r#"(?m)^([ \t]*#[ \t]*include[ \t]*[<"])([^>"\n]+)"#);
            correct(source, include, notes, |name| included_file(name, &folder, &paths, handed_in));
        } else if javascript::is_source(&source.file) {
            let import = javascript::import_pattern();
            correct(source, import, notes, |name| required_file(name, &folder, &paths));
        }
    }
}

/// Replaces the name in the second group of each match, where `meant` gives another.
fn correct(
    source: &mut Source,
    pattern: &Regex,
    notes: &mut Vec<Note>,
    meant: impl Fn(&str) -> Option<String>,
) {
    let mut corrected = Vec::new();
    let text = pattern.replace_all(&source.text, |found: &Captures| {
        let name = &found[2];
        let Some(meant) = meant(name).filter(|meant| meant != name) else {
            return found[0].to_owned();
        };
        // The problem's own files may be secret, so the note quotes nothing from them.
        corrected.push(match source.supplied {
            true => format!("{meant} was accepted, though the problem spells its name otherwise."),
            false => format!("In {}, the name {name} was read as {meant}.", source.file.path),
        });
        format!("{}{meant}", &found[1])
    });
    if !corrected.is_empty() && source.rewrite(text.into_owned()) {
        notes.extend(corrected.into_iter().map(|text| Note::new(NoteKind::NameCorrected, text)));
    }
}

/// `name` with the capitals of `path`, which ends as `name` does after its leading dots.
fn respell(name: &str, path: &str) -> String {
    let mut real = path.rsplit('/');
    let respelt = |part| match real.next() {
        Some(real) if real.eq_ignore_ascii_case(part) => real,
        _ => part,
    };
    let mut parts: Vec<_> = name.rsplit('/').map(respelt).collect();
    parts.reverse();
    parts.join("/")
}

fn with_slashes(name: &str) -> String {
    name.replace("\\\\", "/").replace('\\', "/")
}

fn included_file(name: &str, folder: &str, paths: &[String], handed_in: &[File]) -> Option<String> {
    let name = with_slashes(name);
    let (beside, ending) = (resolve(folder, &name).unwrap_or_default(), format!("/{name}"));
    let is_exact = |path: &String| *path == beside || format!("/{path}").ends_with(&ending);
    let is_standard = |name: &str| is_listed(name, |facts| &facts.standard_headers);
    if paths.iter().any(is_exact) || is_standard(&name) {
        return Some(name);
    }
    let ending = ending.to_ascii_lowercase();
    let ends_alike = |path: &&String| format!("/{}", path.to_ascii_lowercase()).ends_with(&ending);
    let own = paths.iter().find(|path| path.eq_ignore_ascii_case(&beside));
    let namesakes: Vec<_> =
        paths.iter().filter(|path| file_name(path) == file_name(&name)).collect();
    let has_moved =
        ["../", "include/", "inc/", "headers/", "src/"].iter().any(|own| name.starts_with(own))
            || handed_in.iter().any(|file| file.path.ends_with(&format!("/{name}")));
    match own.or_else(|| paths.iter().find(ends_alike)) {
        Some(path) => Some(respell(&name, path)),
        None if is_standard(&ending[1..]) => Some(ending[1..].to_owned()),
        // The judge or a platform has moved one of the two files out of its folder.
        None if has_moved && namesakes.len() == 1 => {
            Some(namesakes[0].strip_prefix(folder).unwrap_or(file_name(&name)).into())
        }
        None if has_moved && namesakes.contains(&&format!("{folder}{}", file_name(&name))) => {
            Some(file_name(&name).into())
        }
        None => Some(name),
    }
}

fn required_file(name: &str, folder: &str, paths: &[String]) -> Option<String> {
    let name = with_slashes(name);
    let target = resolve(folder, &name).filter(|_| name.starts_with('.'))?;
    let endings = ["", ".js", ".json", "/index.js"];
    if endings.iter().any(|ending| paths.contains(&format!("{target}{ending}"))) {
        return Some(name);
    }
    endings.iter().find_map(|ending| {
        let wanted = format!("{target}{ending}");
        let path = paths.iter().find(|path| path.eq_ignore_ascii_case(&wanted))?;
        Some(respell(&name, &path[..target.len()]))
    })
}

/// Gives a file the capitals that a build file, a case's driver or one of Rust's `mod` lines uses for it.
fn rename_for_modules_and_makefiles(
    sources: &mut [Source],
    case_sources: &[File],
    notes: &mut Vec<Note>,
) {
    let mut wanted = Vec::new();
    for file in sources.iter().map(|source| &source.file).chain(case_sources) {
        if file.extension() == "rs" {
            let text = read_text(file);
            let modules = pattern!(r"\bmod +([0-9A-Za-z_]+) *;").captures_iter(&text);
            wanted.extend(modules.map(|found| format!("{}.rs", &found[1])));
        } else if file.name().to_lowercase().ends_with("makefile")
            || file.name() == super::shared_flags::CMAKE_LISTS
        {
            let text = read_text(file);
            let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
            wanted.extend(words.filter(|word| word.contains('.')).map(str::to_owned));
        }
    }
    for text in case_sources.iter().map(read_text) {
        wanted.extend(
            text.lines().filter_map(c::quoted_include).map(|path| file_name(path).to_owned()),
        );
    }
    for name in &wanted {
        if sources.iter().any(|source| source.file.name() == name) {
            continue;
        }
        let is_opened =
            |own: &Source| own.text.to_lowercase().contains(&format!("{}\"", name.to_lowercase()));
        let is_input_of_recipe = name.ends_with(".txt") && !sources.iter().any(is_opened);
        let is_meant = |source: &&mut Source| {
            !source.supplied
                && (source.language.is_some() || c::is_header(&source.file) || is_input_of_recipe)
                && source.file.name().eq_ignore_ascii_case(name)
                && !wanted.iter().any(|other| other == source.file.name())
        };
        if let Some(source) = sources.iter_mut().find(is_meant) {
            let path = &mut source.file.path;
            let text = format!("{} was read as {name}.", file_name(path));
            notes.push(Note::new(NoteKind::NameCorrected, text));
            *path = format!("{}{name}", folder_of(path));
        }
    }
}

/// Renames `helper (1).py` where another file imports `helper`, and nothing else could be meant.
fn rename_imported_copies(sources: &mut [Source], notes: &mut Vec<Note>) {
    // The Finder only adds a number, and no module has a space in its name.
    let unmarked = |path: &str| {
        let numbered = || {
            pattern!(r"^(.+) [0-9]\.(py|rs|h|hpp)$")
                .captures(path)
                .map(|found| format!("{}.{}", &found[1], &found[2]))
        };
        without_copy_mark(path).or_else(numbered)
    };
    let original =
        |source: &Source| unmarked(&source.file.path).unwrap_or_else(|| source.file.path.clone());
    for index in 0..sources.len() {
        let Some(path) = unmarked(&sources[index].file.path) else { continue };
        let module = split_extension(file_name(&path)).0;
        let mut others = sources[..index].iter().chain(&sources[index + 1..]);
        let is_alone = others.clone().all(|other| original(other) != path);
        if is_alone && others.any(|other| has_import(&other.file, module)) {
            let text = format!("{} was read as {}.", sources[index].file.name(), file_name(&path));
            notes.push(Note::new(NoteKind::NameCorrected, text));
            sources[index].file.path = path;
        }
    }
}
