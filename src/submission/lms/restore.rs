//! Undoes what a platform did to the names of students and of their files.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;

use super::names::{EntryRole, Label, shared_prefix, without_suffix};
use crate::content::decode;
use crate::model::{Problem, file_name, split_extension, stays_inside};
use crate::submission::archive;
use crate::submission::entries::Entry;

/// Reads the start of a file as text. For a folder or a link, the text is empty.
fn read_start(entry: &Entry) -> String {
    let mut bytes = Vec::new();
    if !entry.is_link {
        let _ = File::open(&entry.path).and_then(|file| file.take(1 << 18).read_to_end(&mut bytes));
    }
    decode(&bytes)
}

/// Removes the suffix, such as `-1`, that Canvas adds to a file's name. The suffix stays if a
/// problem asks for that name or another upload mentions it.
pub fn canvas_files(uploads: &mut [(String, Entry)], problems: &[Problem]) {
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
    for ((name, _), original) in uploads.iter_mut().zip(&originals) {
        // `part-1.py` and `part-2.py` are two files.
        if originals.iter().filter(|&other| other == original).count() == 1 {
            name.clone_from(original);
        }
    }
}

/// Reads Blackboard's receipts for each student's name and username, and for the names of files.
pub fn blackboard(labelled: &mut [(Label, Entry)]) {
    let (mut people, mut files) = (HashMap::new(), HashMap::new());
    for (label, receipt) in labelled.iter().filter(|(label, _)| label.role == EntryRole::NoFiles) {
        let text = read_start(receipt);
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        // The first line looks like `Name: Jane Doe (jdoe)`.
        let person = lines
            .first()
            .and_then(|line| line.split_once(':')?.1.trim().strip_suffix(')')?.rsplit_once(" ("));
        if let Some((name, user)) =
            person.filter(|(_, user)| label.id.ends_with(&format!("_{user}")))
        {
            people.insert(label.id.clone(), (user.to_owned(), name.to_owned()));
        }
        for pair in lines.windows(2) {
            let original = pair[0].strip_prefix("Original filename: ");
            // A student's comments are in the receipt too, and must not rename another's files.
            let stored =
                pair[1].strip_prefix("Filename: ").filter(|name| name.starts_with(&label.attempt));
            if let Some((original, stored)) = original.zip(stored) {
                files.insert(stored.to_owned(), original.to_owned());
            }
        }
    }
    // Both an assignment's name and a username may hold underscores.
    let heads: Vec<_> = labelled.iter().map(|(label, _)| label.id.as_str()).collect();
    let assignment = match people.iter().min() {
        Some((head, (user, _))) => &head[..head.len() - user.len()],
        None => shared_prefix(&heads, '_'),
    }
    .to_owned();
    for (label, entry) in labelled {
        let user = label.id.strip_prefix(&assignment).filter(|user| !user.is_empty());
        let user = user.unwrap_or(&label.id).to_owned();
        (label.id, label.name) = people.get(&label.id).cloned().unwrap_or((user.clone(), user));
        if let (EntryRole::File(name), Some(original)) =
            (&mut label.role, files.remove(&entry.name))
            && original.len() < 250
            && !original.contains('/')
            && stays_inside(&original)
        {
            *name = original;
        }
    }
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
