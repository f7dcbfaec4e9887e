//! Picking one program out of a folder that holds several.

use crate::content::decode;
use crate::model::{File, split_extension};

/// The files named in `focus`, and those that they include, import or open, however indirectly.
pub fn reachable(files: Vec<File>, focus: &[String]) -> Vec<File> {
    let (mut kept, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| focus.contains(&file.path));
    let mut next = 0;
    while let Some(file) = kept.get(next) {
        let text = file.data.head(1 << 18).map(|bytes| decode(&bytes)).unwrap_or_default();
        let words = |text: &'_ str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        // Java needs no import for a class in the same folder.
        let is_import = |line: &&str| {
            file.extension() == "java"
                || ["#include", "import", "require", "mod "].iter().any(|word| line.contains(word))
        };
        let imported: std::collections::HashSet<_> =
            text.lines().filter(is_import).flat_map(words).collect();
        let module = |other: &File| {
            split_extension(other.path.split('/').next().unwrap_or_default()).0.to_owned()
        };
        let is_used = |other: &mut File| {
            imported.contains(&module(other))
                || !other.extension().is_empty() && text.contains(&format!("{}\"", other.path))
                || text.contains(&format!("'{}'", other.path))
        };
        let used: Vec<_> = others.extract_if(.., is_used).collect();
        kept.extend(used);
        next += 1;
    }
    kept
}
