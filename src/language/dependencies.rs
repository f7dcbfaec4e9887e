//! Picking one program out of a folder that holds several.

use std::collections::HashSet;

use super::pattern::pattern;
use super::shared_flags::{FLAGS_FILE, shared_flags};
use super::source::{is_own_code, module_names};
use super::table::{builtin, is_vendored, shared_words};
use super::uploads::{Uploaded, needed_by};
use super::{c, java, javascript, rust};
use crate::content::decode;
use crate::model::{File, Language, file_name, split_extension};

/// The files named in `focus`, and those that they include, import or open, however indirectly.
pub fn reachable(files: Vec<File>, focus: &[String]) -> Vec<File> {
    let at_top: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
    let (mut kept, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| focus.contains(&file.path));
    let mut next = 0;
    while let Some(file) = kept.get(next) {
        let text = read_text(file);
        let lower_text = text.to_lowercase();
        let imports = imports(file, &text);
        let imported: HashSet<_> = module_names(&imports).collect();
        // Python minds capitals on every system, and Java's names are not those of files.
        let minds_capitals = file.extension() == "py" || java::is_source(file);
        // The build finds a header in any folder, such as `include/`.
        let includes: Vec<_> = text.lines().filter_map(c::quoted_include).map(file_name).collect();
        let is_included = |other: &File| c::is_header(other) && includes.contains(&other.name());
        let arguments = shell_words(file, &text);
        let reads_resources = java::is_source(file) && text.contains("getResource");
        let is_used = |other: &mut File| {
            if is_vendored(&other.path) {
                return false;
            }
            let module = split_extension(other.path.split('/').next().unwrap_or_default()).0;
            imported.contains(module)
                || !minds_capitals && imported.iter().any(|name| name.eq_ignore_ascii_case(module))
                || opens(&text, &lower_text, other)
                || !other.extension().is_empty() && arguments.contains(other.path.as_str())
                || reads_resources && other.path.starts_with("resources/")
                || may_compute_path(&text, other)
                || is_included(other) && !at_top.contains(other.name())
                || c::may_implement(other, file, read_text)
        };
        let used: Vec<_> = others.extract_if(.., is_used).collect();
        kept.extend(used);
        next += 1;
        if next == kept.len() {
            let linked = completing(&kept, &others);
            kept.extend(others.extract_if(.., |other| linked.contains(&other.path)));
        }
    }
    if kept.iter().any(javascript::is_source) {
        let is_for_node =
            |file: &mut File| file.path == javascript::MANIFEST || is_vendored(&file.path);
        kept.extend(others.extract_if(.., is_for_node));
    }
    kept.extend(others.extract_if(.., |file| file.path == FLAGS_FILE));
    kept.extend(shared_flags(&kept, focus, &others));
    for file in others {
        log::debug!("leaving out {}: the files named for this problem do not use it", file.path);
    }
    kept
}

/// The words of a shell script, outside its comments. It needs no quotes to name a file.
fn shell_words<'t>(file: &File, text: &'t str) -> HashSet<&'t str> {
    let is_shell = file.extension() == "sh"
        || text.lines().next().is_some_and(|line| line.starts_with("#!") && line.ends_with("sh"));
    let lines = text.lines().filter(|line| is_shell && !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split([' ', '\t', '<', '=', ';', '|', '(', ')', '`'])).collect()
}

/// Whether `text` names the folder of the data file `other`, its name up to a number, or all files
/// with its ending.
fn may_compute_path(text: &str, other: &File) -> bool {
    let is_data = ["txt", "csv", "tsv", "json", "dat", "in"].contains(&other.extension());
    let start = match other.path.split_once('/') {
        Some((folder, _)) => folder,
        None => other.stem().trim_end_matches(|c: char| c.is_ascii_digit()),
    };
    let is_named = |(index, _): (usize, _)| {
        text[..index].ends_with(['"', '\'', '`'])
            && text[index + start.len()..].starts_with(['"', '\'', '/', '\\', '{', '%', '$'])
    };
    let is_matched =
        || !other.path.contains('/') && text.contains(&format!("*.{}", other.extension()));
    is_data && (!start.is_empty() && text.match_indices(start).any(is_named) || is_matched())
}

/// The paths of those `others` that define a function of C or a class of Java that `kept` lacks.
fn completing(kept: &[File], others: &[File]) -> Vec<String> {
    let is_compiled = |file: &&File| super::c::is_source(file) || file.extension() == "java";
    if !kept.iter().any(|file| is_compiled(&file)) {
        return Vec::new();
    }
    // Only a file that declares a function, or names a class, can need another.
    let code: String =
        kept.iter().map(|file| c::without_comments_and_strings(&read_text(file))).collect();
    let is_java = kept.iter().any(java::is_source);
    let declares =
        || pattern!(r"(?m-u)^(?:extern\b|\w[\w \t*&:<>]*\((?u:[^;{}]*)\)\s*;)").is_match(&code);
    if !is_java && !declares() {
        return Vec::new();
    }
    let languages = builtin();
    let read = |files: &[File]| {
        let files = files.iter().filter(|file| is_compiled(file) || c::is_header(file));
        Vec::from_iter(files.map(|file| Uploaded::read(file.clone(), &languages)))
    };
    let (program, offered) = (read(kept), read(others));
    let needed = needed_by(&Vec::from_iter(&program), &Vec::from_iter(&offered));
    needed.into_iter().map(|own| own.file.path.clone()).collect()
}

/// The first of `names` that the code among `files` looks for in the folder above its own.
pub fn used_from_above<'a>(
    files: &[File],
    names: &[&'a str],
    languages: &[Language],
) -> Option<&'a str> {
    let is_code = |file: &&File| {
        is_own_code(file, languages) || languages.iter().any(|own| own.markers.contains(&file.path))
    };
    let is_own =
        |stem: &str| files.iter().any(|own| own.path.split(['/', '.']).any(|part| part == stem));
    files.iter().filter(is_code).find_map(|file| {
        let text = read_text(file);
        let imports = if file.extension() == "py" { imports(file, &text) } else { String::new() };
        names.iter().copied().find(|name| {
            let stem = split_extension(name).0;
            let is_module = *name == stem || name.ends_with(".py");
            !is_own(stem)
                && (text.contains(&format!("../{name}"))
                    || javascript::is_source(file) && text.contains(&format!("../{stem}"))
                    || is_module && module_names(&imports).any(|module| module == stem))
        })
    })
}

pub(super) fn read_text(file: &File) -> String {
    file.data.head(1 << 18).map(|bytes| decode(&bytes)).unwrap_or_default()
}

/// The parts of a file's text in which it may name other modules.
pub(super) fn imports(file: &File, text: &str) -> String {
    // Java needs no import for a class in the same folder.
    if java::is_source(file) {
        return c::without_comments_and_strings(text);
    }
    let is_import = |line: &&str| {
        let line = rust::without_visibility(line.trim_start());
        shared_words().import_starts.iter().any(|start| line.starts_with(start))
            || c::is_include_line(line)
            || javascript::is_require_line(line)
    };
    text.lines().filter(is_import).collect::<Vec<_>>().join(" ")
}

/// Whether `file` imports or includes something called `module`.
pub(super) fn has_import(file: &File, module: &str) -> bool {
    module_names(&imports(file, &read_text(file))).any(|name| name == module)
}

/// Whether `text` names `other` by its path, as it would in order to open it. Within quotes,
/// capitals do not count.
pub(super) fn opens(text: &str, lower_text: &str, other: &File) -> bool {
    let follows = |before: &str| text.contains(&format!("{before}{}", other.path));
    let path = other.path.to_lowercase();
    let is_quoted =
        || ['"', '\''].iter().any(|quote| lower_text.contains(&format!("{quote}{path}{quote}")));
    !other.extension().is_empty()
        && (["\"", "'", "/", "source "].into_iter().any(follows) || is_quoted())
}
