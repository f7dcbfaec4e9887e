//! Finds the files of a package that look like cases, and are not read as any.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::content::{entry_name, is_junk};
use crate::model::{Problem, list, split_extension};
use crate::problem::case_names::{self, Side};
use crate::problem::{MOST_CASES, Mistakes};

fn is_packed(name: &str) -> bool {
    let ending = split_extension(name).1.to_lowercase();
    ["zip", "tar", "tgz", "gz", "bz2", "xz", "zst", "7z", "rar"].contains(&ending.as_str())
}

/// Lists the folders and archives beside `data` that are named for secret cases.
fn secrets_beside_data(package: &Path) -> Vec<String> {
    let entries = super::programs::entries(package).unwrap_or_default();
    let is_secret = |path: &&PathBuf| {
        let name = entry_name(path).to_lowercase();
        ["secret", "hidden"].iter().any(|start| name.starts_with(start))
            && (is_packed(&name) || path.read_dir().is_ok_and(|mut own| own.next().is_some()))
    };
    entries.iter().filter(is_secret).map(|path| format!("../{}", entry_name(path))).collect()
}

/// Refuses a package that would be graded without cases that it clearly means to have, and warns of
/// any others.
pub fn report(problem: &Problem, mistakes: &mut Mistakes) {
    let data = problem.dir.join("data");
    let read: HashSet<_> = problem.cases.iter().map(|case| case.name.as_str()).collect();
    let has_secret = read.iter().any(|name| name.starts_with("secret/"));
    let walk = WalkDir::new(&data).follow_links(true).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        let name = entry_name(entry.path());
        let is_trial = entry.depth() == 1
            && (name.starts_with("invalid_") || ["valid_output", "bad"].contains(&name.as_str()));
        !(is_trial || is_junk(&name) || name.starts_with('.') || name.ends_with(".files"))
    });
    let (mut meant, mut others) = (Vec::new(), Vec::new());
    for entry in walk.flatten().take(5 * MOST_CASES).filter(|entry| entry.file_type().is_file()) {
        let path = entry.path().strip_prefix(&data).unwrap_or(Path::new(""));
        let (path, name) = (path.to_string_lossy().into_owned(), entry_name(entry.path()));
        let folder = path.split('/').next().unwrap_or_default();
        let (stem, ending) = split_extension(&name);
        let is_input =
            [ending, split_extension(stem).1].iter().any(|own| own.eq_ignore_ascii_case("in"));
        let case = path.strip_suffix(&name).unwrap_or_default().to_owned()
            + name.split_once(".in").map_or(stem, |(case, _)| case);
        if ending == "in" && ["sample", "secret"].contains(&folder) || read.contains(case.as_str())
        {
            continue;
        }
        let is_secret = folder.to_lowercase().starts_with("secret");
        let is_like_input = matches!(case_names::read(&path), Some((_, Some(Side::Input))));
        let is_like_input = is_like_input || is_packed(&name);
        if is_input && is_secret || (is_input || is_like_input) && !has_secret {
            meant.push(path);
        } else if is_input || is_like_input {
            others.push(path);
        }
    }
    let beside = if has_secret { &mut others } else { &mut meant };
    beside.extend(secrets_beside_data(&problem.dir));
    let text = |names: &[String]| {
        format!(
            "these look like cases, but are not read: {}; a case is NAME.in with NAME.ans, \
            unpacked in data/sample/ or data/secret/, all in small letters; \
            make them so, or move them out of the package",
            list(names, 5)
        )
    };
    if !meant.is_empty() {
        mistakes.in_file(&data, text(&meant));
    } else if !others.is_empty() {
        mistakes.warn(&data, text(&others));
    }
}
