//! Undoes what a platform did to the names of students' files.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;

use super::names::without_suffix;
use crate::content::decode;
use crate::model::{Problem, file_name, split_extension, stays_inside};
use crate::submission::archive;
use crate::submission::entries::Entry;

/// Reads the start of a file as text. For a folder or a link, the text is empty.
pub fn read_start(entry: &Entry) -> String {
    let mut bytes = Vec::new();
    if !entry.is_link {
        let _ = File::open(&entry.path).and_then(|file| file.take(1 << 18).read_to_end(&mut bytes));
    }
    // Any of the three kinds of line end may be in use.
    decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Removes the suffix, such as `-1`, that Canvas adds to a file's name. The suffix stays if a
/// problem asks for that name or another upload mentions it. Returns the entries that seem to be
/// versions of one program.
pub fn canvas_files(uploads: &mut [(String, Entry)], problems: &[Problem]) -> Vec<String> {
    let is_asked_for = |name: &str| {
        let stem = archive::stem(name).unwrap_or(split_extension(name).0);
        problems.iter().any(|problem| {
            let handin = &problem.handin;
            let mut names = [&problem.id].into_iter().chain(&problem.aliases);
            names.any(|own| own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(stem))
                || handin.required.iter().chain(&handin.entry).any(|own| file_name(own) == name)
        })
    };
    let original = |(name, own): &(String, Entry)| {
        let shorter = std::iter::successors(Some(name.clone()), |name| without_suffix(name));
        if let Some(asked) = shorter.clone().find(|name| is_asked_for(name)) {
            return asked;
        }
        let is_used = || {
            let others = uploads.iter().take(100).filter(|(_, other)| other.path != own.path);
            others.into_iter().any(|(_, other)| read_start(other).contains(name.as_str()))
        };
        without_suffix(name).filter(|_| !is_used()).unwrap_or_else(|| name.clone())
    };
    let originals: Vec<_> = uploads.iter().map(original).collect();
    let mut rivals = Vec::new();
    for ((name, own), original) in uploads.iter().zip(&originals) {
        let same = uploads.iter().zip(&originals).filter(|(_, other)| *other == original);
        let mut same = same.map(|(upload, _)| upload);
        let is_version = |(other_name, other): &(String, Entry)| {
            (name == original || other_name == original || is_asked_for(original))
                && other.path != own.path
                && read_start(other) != read_start(own)
        };
        if same.any(is_version) && problems.iter().any(|problem| own.is_runnable(problem)) {
            rivals.push(own.name.clone());
        }
    }
    for ((name, _), original) in uploads.iter_mut().zip(&originals) {
        // `part-1.py` and `part-2.py` are two files.
        if originals.iter().filter(|&other| other == original).count() == 1 {
            name.clone_from(original);
        }
    }
    rivals
}

/// Gives each of an attempt's files a name that can be stored and that no other has.
pub fn make_names_unique(uploads: &mut [(String, Entry)]) {
    let mut taken = HashSet::new();
    for (name, entry) in uploads.iter_mut().filter(|(name, _)| !name.is_empty()) {
        if !stays_inside(name) || !taken.insert(name.clone()) {
            name.clone_from(&entry.name);
        }
    }
}
