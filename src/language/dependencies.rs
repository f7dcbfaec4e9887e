//! Picking one program out of a folder that holds several.

use std::collections::HashSet;

use super::source::module_names;
use super::table::shared_words;
use super::{c, java, javascript, rust};
use crate::content::decode;
use crate::model::{File, split_extension};

/// The files named in `focus`, and those that they include, import or open, however indirectly.
pub fn reachable(files: Vec<File>, focus: &[String]) -> Vec<File> {
    let (mut kept, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| focus.contains(&file.path));
    let mut next = 0;
    while let Some(file) = kept.get(next) {
        let text = read_text(file);
        let imports = imports(file, &text);
        let imported: HashSet<_> = module_names(&imports).collect();
        let is_used = |other: &mut File| {
            let module = split_extension(other.path.split('/').next().unwrap_or_default()).0;
            imported.contains(module)
                || opens(&text, other)
                || c::may_implement(other, file, read_text)
        };
        let used: Vec<_> = others.extract_if(.., is_used).collect();
        kept.extend(used);
        next += 1;
    }
    for file in others {
        log::debug!("leaving out {}: the files named for this problem do not use it", file.path);
    }
    kept
}

fn read_text(file: &File) -> String {
    file.data.head(1 << 18).map(|bytes| decode(&bytes)).unwrap_or_default()
}

/// The parts of a file's text in which it may name other modules.
fn imports(file: &File, text: &str) -> String {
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

/// Whether `text` names `other` by its path, as it would in order to open it.
fn opens(text: &str, other: &File) -> bool {
    let follows = |before: &str| text.contains(&format!("{before}{}", other.path));
    !other.extension().is_empty() && ["\"", "'", "/", "source "].into_iter().any(follows)
}
