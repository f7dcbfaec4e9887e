//! Cases kept as `NAME.in` with `NAME.out` or `NAME.ans`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Mistakes;
use crate::content::is_junk;
use crate::model::{file_name, split_extension};

/// This is far above real use. Past it, something has gone wrong, and grading would take days.
pub const MOST_CASES: usize = 100_000;

#[derive(Default)]
pub struct Pair {
    pub input: Option<PathBuf>,
    pub expected: Option<PathBuf>,
}

/// Whether `dir` has an input file directly in it.
pub fn has_any(dir: &Path) -> bool {
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.any(|entry| {
        entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
    })
}

/// A key that sorts `2` before `10`.
pub fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
        .collect()
}

/// Finds a problem's input and output files, by case name. Samples come first, and a folder's cases
/// come before those of its subfolders. `claimed` are files and folders that the problem uses for
/// something else.
pub fn find(dir: &Path, claimed: &[PathBuf], mistakes: &mut Mistakes) -> Vec<(String, Pair)> {
    let has_cases = dir.join("cases").is_dir();
    let walk = WalkDir::new(dir).follow_links(true).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let other_folder = entry.depth() == 1
            && entry.file_type().is_dir()
            && (has_cases && name != "cases"
                || ["submissions", "reports", "target"].contains(&&*name));
        entry.depth() == 0
            || !(other_folder
                || is_junk(&name)
                || name.starts_with('.')
                || claimed.iter().any(|path| path == entry.path()))
    });
    let beside = std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_outside_cases = |path: &PathBuf| {
        has_cases
            && !claimed.contains(path)
            && !["cases", "submissions"].iter().any(|name| path.ends_with(name))
            && has_any(path)
    };
    for folder in beside.filter(is_outside_cases) {
        mistakes.in_file(
            &folder,
            "it holds .in files, but only cases/ is searched; move it there, or out of the problem",
        );
    }
    let mut pairs: BTreeMap<String, Pair> = BTreeMap::new();
    for (seen, entry) in walk.enumerate() {
        if pairs.len() > MOST_CASES || seen > 5 * MOST_CASES {
            mistakes.in_file(dir, format!("it holds more than {MOST_CASES} cases, or far too many other files; split the problem"));
            return Vec::new();
        }
        let entry = match entry {
            Ok(entry) if entry.file_type().is_file() => entry,
            Ok(_) => continue,
            Err(error) => {
                mistakes.in_file(dir, format!("cannot look for cases: {error}"));
                continue;
            }
        };
        let relative = entry.relative_path().to_string_lossy();
        let relative = relative.strip_prefix("cases/").unwrap_or(&relative);
        let (stem, extension) = split_extension(file_name(relative));
        let name = relative.strip_suffix(extension).unwrap_or(relative).trim_end_matches('.');
        let is_input = match extension.to_ascii_lowercase().as_str() {
            "in" => true,
            // `a.out` is a compiler's output, unless there is an `a.in` beside it.
            "out" if stem == "a" && !entry.path().with_extension("in").exists() => continue,
            "out" | "ans" => false,
            "txt" if ["in", "out", "ans"].contains(&split_extension(stem).1) => {
                mistakes.in_file(
                    entry.path(),
                    format!("an editor seems to have added `.txt`; rename it to {stem}"),
                );
                continue;
            }
            _ => continue,
        };
        let pair = pairs.entry(name.to_owned()).or_default();
        if let Some(other) = if is_input { &mut pair.input } else { &mut pair.expected }
            .replace(entry.path().to_owned())
        {
            mistakes.in_file(
                entry.path(),
                format!("{} belongs to the same case; keep one of them", other.display()),
            );
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by_cached_key(|(name, _)| {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        (
            !name.starts_with("sample"),
            folder.split_terminator('/').map(natural).collect::<Vec<_>>(),
            natural(name),
        )
    });
    pairs
}
