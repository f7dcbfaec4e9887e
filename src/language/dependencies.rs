//! Picking one program out of a folder that holds several.

use std::collections::HashSet;

use super::entry::code;
use crate::content::decode;
use crate::model::{File, split_extension};

fn text(file: &File) -> String {
    file.data.head(1 << 18).map(|bytes| decode(&bytes)).unwrap_or_default()
}

/// The files named in `focus`, and those that they include, import or open, however indirectly.
pub fn reachable(files: Vec<File>, focus: &[String]) -> Vec<File> {
    let (mut kept, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| focus.contains(&file.path));
    let mut next = 0;
    while let Some(file) = kept.get(next) {
        let own = text(file);
        let is_import = |line: &&str| {
            let line = line.trim_start().trim_start_matches("pub ");
            ["import ", "from ", "mod "].iter().any(|word| line.starts_with(word))
                || line.starts_with('#') && line.contains("include")
                || line.contains("require(")
        };
        // Java needs no import for a class in the same folder.
        let imports = if file.extension() == "java" {
            code(&own)
        } else {
            own.lines().filter(is_import).collect::<Vec<_>>().join(" ")
        };
        let imported: HashSet<_> =
            imports.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').collect();
        let is_used = |other: &mut File| {
            let module = split_extension(other.path.split('/').next().unwrap_or_default()).0;
            let is_opened = |open: &str| own.contains(&format!("{open}{}", other.path));
            // What a header declares may be defined in a file of any name that includes it.
            let implements = || {
                let theirs = text(other);
                theirs.contains(&format!("{}\"", file.name())) && !code(&theirs).contains("main")
            };
            imported.contains(module)
                || !other.extension().is_empty()
                    && ["\"", "'", "/", "source "].into_iter().any(is_opened)
                || file.extension().starts_with('h')
                    && other.extension().starts_with('c')
                    && implements()
        };
        let used: Vec<_> = others.extract_if(.., is_used).collect();
        kept.extend(used);
        next += 1;
    }
    kept
}
