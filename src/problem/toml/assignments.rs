//! Reads and checks each `assignment.toml` once, however many problems it has.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::document::Document;
use super::raw;
use crate::content::{SpillDir, misnamed, settings_file};
use crate::problem::mistakes::suggest;
use crate::problem::{Mistakes, folder_name};

type Assignment<'a> = (Document<'a>, raw::Assignment);

pub struct Assignments<'a> {
    pub spill_dir: &'a SpillDir,
    pub mistakes: &'a RefCell<Mistakes>,
    /// A file that cannot be parsed has `None`.
    by_folder: HashMap<PathBuf, Option<Assignment<'a>>>,
}

impl<'a> Assignments<'a> {
    pub fn new(spill_dir: &'a SpillDir, mistakes: &'a RefCell<Mistakes>) -> Self {
        Self { spill_dir, mistakes, by_folder: HashMap::new() }
    }

    /// Returns the assignment in the folder that holds the problem `dir`.
    pub fn above(&mut self, dir: &Path) -> Option<&Assignment<'a>> {
        let above =
            dir.file_name().and(dir.parent()).map_or_else(|| dir.join(".."), Path::to_owned);
        let read = |above: &PathBuf| {
            let path = above.join("assignment.toml");
            for other in misnamed(&path) {
                self.mistakes.borrow_mut().not_read(&other, "assignment.toml");
            }
            let (document, raw) =
                Document::read(settings_file(path), self.spill_dir, self.mistakes)?;
            check_members(&document, &raw, above);
            Some((document, raw))
        };
        self.by_folder.entry(above).or_insert_with_key(read).as_ref()
    }
}

/// Checks that each `[problem.NAME]` table has a folder, and file names of its own.
fn check_members(document: &Document, raw: &raw::Assignment, above: &Path) {
    let mut taken = HashSet::new();
    for (name, member) in &raw.problem {
        if !above.join(name).is_dir() {
            let entries = std::fs::read_dir(above.join(".")).into_iter().flatten().flatten();
            let folders = entries.map(|entry| entry.path()).filter(|path| path.is_dir());
            let mut folders: Vec<_> = folders.map(|path| folder_name(&path)).collect();
            folders.sort();
            let remedy = suggest(name, folders.iter().map(String::as_str));
            let why = format!("there is no problem `{name}` beside this file; {remedy}");
            document.mistake(member.span(), &why);
        }
        let Some(at) = &member.file else { continue };
        if let Some(file) = at.items().iter().find(|&file| taken.contains(file)) {
            let why = format!("`{file}` belongs to another problem too; give each its own name");
            document.mistake(at.span(), &why);
        }
        taken.extend(at.items());
    }
}
