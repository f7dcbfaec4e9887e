//! The names of files as people save them: in another encoding, with capitals, or slightly wrong.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::text::decode;
use crate::model::split_extension;

/// Returns the last part of `path` as text. Two entries of one folder never get the same text.
pub fn entry_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    if let Some(text) = name.to_str() {
        return text.to_owned();
    }
    let text = decode(name.as_bytes());
    let is_taken = path.with_file_name(&text).symlink_metadata().is_ok();
    if is_taken { name.as_bytes().escape_ascii().to_string() } else { text }
}

/// Returns the file at `wanted`, or else the only one whose name differs from it in capitals alone.
/// On Windows and macOS, the two are the same file.
pub fn settings_file(wanted: PathBuf) -> PathBuf {
    if wanted.symlink_metadata().is_ok() {
        return wanted;
    }
    let name = entry_name(&wanted);
    match files_beside(&wanted, |other| other.eq_ignore_ascii_case(&name)).as_slice() {
        [only] => only.clone(),
        _ => wanted,
    }
}

/// Lists the files that were probably meant to be `wanted`, and that [`settings_file`] passes over.
pub fn misnamed(wanted: &Path) -> Vec<PathBuf> {
    let (name, read) = (entry_name(wanted), settings_file(wanted.to_owned()));
    let mut found = files_beside(wanted, |other| is_near(other, &name));
    let is_read = |path: &Path| {
        let real = path.canonicalize();
        path == read || real.is_ok_and(|real| read.canonicalize().is_ok_and(|read| read == real))
    };
    // A workbook beside a CSV file is where that file was saved from.
    let is_source = |path: &Path| read.exists() && is_workbook(&entry_name(path).to_lowercase());
    found.retain(|path| !is_read(path) && !is_source(path));
    found
}

fn files_beside(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let names = names.filter(|name| name.to_str().is_some_and(&is_wanted));
    let mut found: Vec<_> = names.map(|name| path.with_file_name(name)).collect();
    found.retain(|path| path.is_file());
    found.sort();
    found
}

fn is_workbook(name: &str) -> bool {
    ["xlsx", "xls", "ods", "numbers"].contains(&split_extension(name).1)
}

/// Tells whether `name` is `wanted` with capitals, a slip in one letter, a related or an added
/// ending, or the mark that a browser or a file manager puts on a copy.
fn is_near(name: &str, wanted: &str) -> bool {
    static COPY_MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?: ?\([0-9]+\)| (?:- )?copy(?: [0-9]+)?| [0-9]+)$").expect("a valid pattern")
    });
    let (name, (wanted_stem, wanted_ending)) = (name.to_lowercase(), split_extension(wanted));
    let Some((stem, endings)) = name.trim().split_once('.') else { return false };
    let is_related = |ending: &str| match wanted_ending {
        "csv" => ["csv", "cvs", "tsv", "txt"].contains(&ending) || is_workbook(&name),
        "yaml" => ["yaml", "yml"].contains(&ending),
        "toml" => ["toml", "tml", "tmol"].contains(&ending),
        _ => ending == wanted_ending,
    };
    let mut endings = endings.split('.');
    endings.next().is_some_and(is_related)
        && endings.all(|added| added == "txt" || added == "rtf" || is_related(added))
        && strsim::damerau_levenshtein(COPY_MARK.replace(stem, "").trim(), wanted_stem) <= 1
}

#[cfg(test)]
mod tests {
    use super::is_near;

    #[test]
    fn near_names_are_told_from_other_files() {
        for name in ["Problem.TOML", "problem.toml.txt", "problems.toml", "problem (1).toml"] {
            assert!(is_near(name, "problem.toml"), "{name}");
        }
        for name in ["problem.txt", "problem.md", "problem", "problem.toml.bak", "Cargo.toml"] {
            assert!(!is_near(name, "problem.toml"), "{name}");
        }
        for name in ["adjustment.csv", "adjustments.xlsx", "adjustments - Copy.csv.csv"] {
            assert!(is_near(name, "adjustments.csv"), "{name}");
        }
    }
}
