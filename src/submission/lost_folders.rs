//! Gives loose uploads the paths by which the student's program asks for them.
//!
//! Canvas keeps no folders, and a browser adds ` (1)` to a file that it has saved before.

use std::fs;

use super::entries::Entry;
use crate::content::decode;
use crate::language::{is_runnable, pattern, without_copy_mark};
use crate::model::{Note, NoteKind, Problem, split_extension};

const LARGEST_SOURCE: u64 = 1 << 18;

/// Returns `uploads`, and a copy of each under any other path that the code among them has for it.
/// A note tells of each copy.
pub fn with_named_paths(
    uploads: &[(String, Entry)],
    problem: &Problem,
) -> (Vec<(String, Entry)>, Vec<Note>) {
    let (mut all, mut notes) = (uploads.to_vec(), Vec::new());
    if uploads.len() < 2 || uploads.iter().any(|(_, entry)| entry.is_dir || entry.is_link) {
        return (all, notes);
    }
    let is_source = |name: &str| is_runnable(name, b"", &problem.settings.languages);
    let sources = uploads.iter().filter(|(name, _)| is_source(name));
    let texts: Vec<_> = sources.filter_map(|(name, entry)| Some((name, read(entry)?))).collect();
    let has_package = uploads.iter().any(|(name, _)| name == "__init__.py");
    let plain = |name: &str| without_copy_mark(name).unwrap_or_else(|| name.to_owned());
    for (user, text) in &texts {
        for path in paths_in(user, text, has_package) {
            let (top, name) = (path.split('/').next(), path.rsplit('/').next());
            let name = name.unwrap_or_default();
            let exact = uploads.iter().find(|(own, _)| own == name);
            let mut copies =
                uploads.iter().filter(|(own, _)| !is_source(own) && plain(own) == name);
            let only_copy = copies.next().filter(|_| copies.next().is_none());
            let Some((own, entry)) = exact.or(only_copy) else { continue };
            let is_in_the_way = |other: &str| {
                other == path || path.contains('/') && Some(split_extension(other).0) == top
            };
            // A second copy of a compiled source would be built as well.
            let is_compiled = is_source(own)
                && !["py", "js", "mjs", "cjs"].contains(&split_extension(own).1)
                || own.ends_with(".h") && path.starts_with("sys/");
            // The program may make that folder itself, or ask whether the file is there.
            let makes_it = pattern!(r"mkdir|makedirs|create_dir|[Cc]reateDirector|exists");
            let is_made = !is_source(own) && path.contains('/') && makes_it.is_match(text);
            if own != *user
                && !is_compiled
                && !is_made
                && !all.iter().any(|(other, _)| is_in_the_way(other))
            {
                notes
                    .push(Note::new(NoteKind::NameCorrected, format!("{own} was read as {path}.")));
                all.push((path, entry.clone()));
            }
        }
    }
    (all, notes)
}

/// Says so if `uploads` seem to have lain in folders in a way that copies cannot restore.
pub fn doubt_about_folders(uploads: &[(String, Entry)]) -> Option<String> {
    let has = |name: &str| uploads.iter().any(|(own, _)| own == name);
    let needs_folders = |(name, entry): &&(String, Entry)| {
        let text = || read(entry).unwrap_or_default();
        if name.ends_with(".py") {
            let text = text();
            let mut imports = pattern!(r"(?m-u)^ *from +(\w*)\.(\w*) +import").captures_iter(&text);
            imports.any(|found| {
                found[1].is_empty() || found[1] == found[2] && has(&format!("{}.py", &found[1]))
            })
        } else if name.eq_ignore_ascii_case("makefile") {
            let text = text();
            let mut sources = pattern!(r"(?-u)\w/(\w+\.c\w{0,2})\b").captures_iter(&text);
            sources.any(|found| has(&found[1]))
                || pattern!(r"(?m-u)\w/[*%]\.c|= *(?:\./)?src/? *$").is_match(&text)
        } else if name.ends_with(".js") && has("index.js") {
            let text = text();
            let mut loaded =
                pattern!(r#"(?-u)require\(["']\./([\w-]+)/?["']"#).captures_iter(&text);
            name != "index.js"
                && loaded.any(|found| uploads.iter().all(|(own, _)| !own.starts_with(&found[1])))
        } else {
            let is_module = name.ends_with(".rs") && !pattern!(r"^(?:main|lib)\b").is_match(name);
            name == "mod.rs"
                || is_module
                    && !text().contains("fn main")
                    && pattern!(r"(?m-u)^(?:pub )?mod \w+;").is_match(&text())
        }
    };
    let (name, _) = uploads.iter().filter(|_| uploads.len() > 1).find(needs_folders)?;
    Some(format!(
        "{name} expects folders, which Canvas has not kept; ask for the work as a zip file"
    ))
}

fn read(entry: &Entry) -> Option<String> {
    let is_small = fs::metadata(&entry.path).ok()?.len() <= LARGEST_SOURCE;
    Some(decode(&is_small.then(|| fs::read(&entry.path).ok())??))
}

/// The relative paths that the source `name` has in quotes, or imports from a package.
fn paths_in(name: &str, text: &str, has_package: bool) -> Vec<String> {
    let quoted = pattern!(r#"(?-u)["'](?:\./)?((?:[\w-]+/){0,4}[\w-]+\.\w{1,8})["']"#);
    let joined = pattern!(r#"(?-u)["']([\w-]+)["'] *(?:,|\)? */) *["']([\w-]+\.\w{1,8})["']"#);
    let mut paths: Vec<_> = quoted.captures_iter(text).map(|found| found[1].to_owned()).collect();
    let joins = text.lines().filter(|line| line.contains("join(") || line.contains("Path"));
    let joins = joins.flat_map(|line| joined.captures_iter(line));
    paths.extend(joins.map(|found| format!("{}/{}", &found[1], &found[2])));
    match split_extension(name).1 {
        "py" => {
            let import =
                pattern!(r"(?m-u)^ *(?:from|import) +(\w+(?:\.\w+){0,4})(?: +import +(\w+))?");
            for found in import.captures_iter(text) {
                let module = found[1].replace('.', "/");
                let member = found.get(2).filter(|_| has_package);
                paths.extend(member.map(|member| format!("{module}/{}.py", member.as_str())));
                paths.push(format!("{module}.py"));
            }
        }
        "js" => {
            let required = pattern!(r#"(?-u)["']\./((?:[\w-]+/){1,4}[\w-]+)["']"#);
            paths.extend(required.captures_iter(text).map(|found| format!("{}.js", &found[1])));
        }
        _ => {}
    }
    paths
}
