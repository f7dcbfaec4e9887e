//! Telling from its name that a file is a copy or another version of some other file.

use super::pattern::pattern;
use crate::model::{file_name, split_extension};

const OLD_MARKS: [&str; 7] = ["old", "backup", "bak", "orig", "original", "prev", "previous"];

/// The folder part of a path, with its final slash.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// `name` as seen from `folder`, without its `.` and `..` parts.
pub fn resolve(folder: &str, name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn stem(path: &str) -> String {
    split_extension(file_name(path)).0.to_lowercase()
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    folder_of(path).split_terminator('/')
}

/// Whether the name of a file or of one of its folders starts with a dot.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
}

/// Whether it lies in a folder such as `old/` or `lab backup/`.
pub fn is_in_old_folder(path: &str) -> bool {
    let is_old = |word: &str| {
        ["old", "backup", "backups", "bak"].iter().any(|old| word.eq_ignore_ascii_case(old))
    };
    folders(path).any(|folder| folder.split(|c: char| !c.is_alphabetic()).any(is_old))
}

/// Whether it lies in a folder such as `lab (1)/` or `lab - Copy/`.
pub fn is_in_copied_folder(path: &str) -> bool {
    folders(path).any(|folder| pattern!(r"(?i-u)\(\d+\)$|\bcopy\b").is_match(folder))
}

/// What the stem of `path` adds to the stem of `original`, before or after it.
fn addition(path: &str, original: &str) -> Option<String> {
    let (own, original) = (stem(path), stem(original));
    let added = own.strip_prefix(&original).or_else(|| own.strip_suffix(&original))?;
    Some(added.trim_matches([' ', '_', '-', '.', '—', '–', 'の']).to_owned())
}

/// Whether `path` is named as an earlier version of `original`, as `main_old.py` and `old.py` are of
/// `main.py`.
pub fn is_older_version(path: &str, original: &str) -> bool {
    let is_old = |added: String| {
        let word = added.trim_end_matches(|c: char| !c.is_alphabetic());
        OLD_MARKS.contains(&word)
    };
    // A program may well be called `backup`.
    addition(path, original).is_some_and(is_old)
        || stem(path) != "backup" && is_old(stem(path)) && !is_old(stem(original))
}

/// The word that marks `path` as an earlier version of `original`. `old.py` is one of any file.
pub fn older_mark(path: &str, original: &str) -> Option<&'static str> {
    let is_bare = stem(path) == "old" && stem(original) != "old";
    let added = if is_bare { stem(path) } else { addition(path, original)? };
    let word = added.trim_matches(|c: char| !c.is_alphabetic());
    OLD_MARKS.into_iter().find(|mark| *mark == word)
}

/// Whether a file manager or a syncing tool named `path` as a copy of `original`. A browser's
/// `lab (1).py` is not among these, since it is often the later download.
pub fn is_copy_of(path: &str, original: &str) -> bool {
    let copy = pattern!(
        r"^(?:(?:copy|kopie|copie|copia|cópia|kopia|kopi|kopio|копия|копія|副本|コピー|복사본)(?: of)?(?: ?\(?[0-9]+\)?)?|\(.*conflicted copy.*\))$"
    );
    // `list_copy.c` is a name that its author chose.
    file_name(path).contains(' ')
        && split_extension(path).1 == split_extension(original).1
        && addition(path, original).is_some_and(|added| copy.is_match(&added))
}

/// What the name of a folder or an archive says about the code in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// It was put away.
    Old,
    /// It is probably starter code, a sample, a first attempt or build output.
    Spare,
}

pub fn side_of(name: &str) -> Option<Side> {
    let name = name.to_lowercase();
    let words = name.trim_end_matches(".zip").replace(['_', '-', '.', '(', ')'], " ");
    let old = pattern!(
        r"^(?:(?:.* )?(?:old|backups?|bak)|(?:old(?:er)?|backup|prev|previous) ?(?:versions?|code|files|stuff|work|src|attempts?)?)[ 0-9]*$"
    );
    let spare = pattern!(
        r"^(?:(?:starter|skeleton|example|sample|template|draft|scratch)s? ?(?:code|files)?|archived?|alt|build|dist|(?:v|version|attempt|try) ?[01]|first ?(?:try|attempt|version))$"
    );
    // macOS calls any zip of several files `Archive.zip`.
    match words.trim() {
        words if old.is_match(words) => Some(Side::Old),
        words if spare.is_match(words) && name != "archive.zip" => Some(Side::Spare),
        _ => None,
    }
}

/// Whether `path` is named as any other version of `original`, which may well be a later one.
pub fn is_version(path: &str, original: &str) -> bool {
    let is_mark = |added: String| {
        // Jupyter adds `checkpoint`, and OneDrive adds the name of a computer.
        pattern!(
            r"^(?-u:[ _.()-]|\d|v\d|copy( of)?|new|final|draft|fixed|working|temp|tmp|broken|wip|(base|local|remote)_\d+|try|attempt|starter|skeleton|checkpoint|(desktop|laptop)-[0-9a-z]+)+$"
        )
        .is_match(&added)
    };
    let is_set_aside = |path| is_in_old_folder(path) || is_in_copied_folder(path);
    is_older_version(path, original)
        || addition(path, original).is_some_and(is_mark)
        || stem(path) == stem(original) && is_set_aside(path) && !is_set_aside(original)
}

/// Removes the mark that a browser or a file manager gives a copy, as in `helper (1).py`.
pub fn without_copy_mark(name: &str) -> Option<String> {
    let found =
        pattern!(r"^(.+?)(?: ?\([0-9]+\)| - Copy| copy(?: [0-9]+)?)+(\.[^.]+)?$").captures(name)?;
    Some(format!("{}{}", &found[1], found.get(2).map_or("", |ending| ending.as_str())))
}

/// Whether its name says that it is a student's trial or notes.
pub fn is_named_as_draft(file: &crate::model::File) -> bool {
    let stem = file.stem().to_lowercase();
    let word = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    ["attempt", "draft", "notes", "prototype", "scratch", "temp", "tmp", "try"].contains(&word)
}

/// Whether a folder around `path` is named as one of the course's examples, or of installed packages.
pub fn is_in_sample_folder(path: &str) -> bool {
    super::pattern::pattern!(
        r"(?i-u)site-packages/|(?:example|sample|starter|solution|template)s?/"
    )
    .is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_told_from_other_files() {
        for path in ["main_old.py", "OldMain.py", "main.bak2.py", "old.py"] {
            assert!(is_older_version(path, "main.py") && is_version(path, "main.py"), "{path}");
        }
        for path in ["main (1).py", "main - Copy.py", "Copy of main.py", "main_v2.py", "main2.py"] {
            assert!(!is_older_version(path, "main.py") && is_version(path, "main.py"), "{path}");
        }
        for path in ["main.py", "src/main.py", "domain.py", "main_menu.py", "old_maid.py"] {
            assert!(!is_version(path, "main.py"), "{path}");
        }
        assert!(is_version("lab backup/main.py", "main.py") && !is_in_old_folder("gold/a.py"));
    }
}
