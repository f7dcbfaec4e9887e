//! Completes the answer to one problem of a lab with what it uses of the rest of the student's project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::entries::{Entry, Finder};
use super::match_problem::is_named_for;
use crate::content::{entry_name, read_hand_in};
use crate::language::{
    Uploaded, is_header, needed_by, needs_project_above, reachable, shared_flags, used_from_above,
};
use crate::model::{File, Language, Note, NoteKind, Problem, Submission, list, may_be_needed};

/// Only so many of the entries beside an answer are read.
const MOST_SHARED: usize = 50;

/// The usual folders for what several answers share.
const SHARED: [&str; 9] =
    ["common", "data", "inc", "include", "lib", "node_modules", "shared", "util", "utils"];
/// An import of one of these means Python's own module, and not another exercise.
const STANDARD: [&str; 9] = [
    "copy.py",
    "csv.py",
    "json.py",
    "math.py",
    "queue.py",
    "random.py",
    "statistics.py",
    "string.py",
    "time.py",
];

/// Copies of a script's files under the `name` of their folder, if the script names that folder. Its
/// author then started it at the top of the project.
fn under_own_name(own: &[File], name: &str) -> Vec<File> {
    let signs = [format!("\"{name}/"), format!("'{name}/"), format!("from {name}.")];
    let has_sign = |file: &File| {
        let holds = |text: &[u8]| signs.iter().any(|sign| text.contains_str(sign));
        ["py", "js", "java"].contains(&file.extension())
            && file.data.head(1 << 18).is_ok_and(|text| holds(&text))
    };
    if !own.iter().any(has_sign) {
        return Vec::new();
    }
    let copy = |file: &File| File { path: format!("{name}/{}", file.path), ..file.clone() };
    own.iter().filter(|file| file.extension() != "java").map(copy).collect()
}

/// The files that Maven and Gradle put on the class path, if the answer asks for a resource.
fn java_resources(own: &[File], outside: &[File]) -> Vec<File> {
    let asks = |file: &File| {
        file.extension() == "java"
            && file.data.head(1 << 18).is_ok_and(|text| text.contains_str("getResource"))
    };
    let resources = outside.iter().filter(|file| file.path.starts_with("resources/"));
    if own.iter().any(asks) { resources.cloned().collect() } else { Vec::new() }
}

/// Those of the files `outside` that an answer can mean: loose ones, and those in a usual place for
/// shared work or in a folder that it names. An old version or another exercise is none of these.
fn within_reach(own: &[File], outside: &[File]) -> Vec<File> {
    let texts: Vec<_> = own.iter().filter_map(|file| file.data.head(1 << 18).ok()).collect();
    let is_named = |folder: &str| {
        let signs = [format!("{folder}/"), format!("import {folder}"), format!("from {folder}")];
        texts.iter().any(|text| signs.iter().any(|sign| text.contains_str(sign)))
    };
    let mut folders: BTreeSet<_> =
        outside.iter().filter_map(|file| Some(file.path.split_once('/')?.0)).collect();
    folders.retain(|folder| SHARED.contains(folder) || is_named(folder));
    let is_meant = |file: &&File| match file.path.split_once('/') {
        Some((folder, _)) => folders.contains(folder),
        None => !STANDARD.contains(&file.name()),
    };
    let headers = own.iter().chain(outside.iter().filter(is_meant)).filter(|own| is_header(own));
    let headers: BTreeSet<_> = headers.map(File::stem).collect();
    // By custom, `src/calc.c` defines what `include/calc.h` declares.
    let has_header = |file: &File| file.path.starts_with("src/") && headers.contains(file.stem());
    outside.iter().filter(|file| is_meant(file) || has_header(file)).cloned().collect()
}

/// If `own` uses anything `outside`, returns the name of one such thing, and the files that it needs.
fn used_outside(
    own: &[File],
    outside: &[File],
    languages: &[Language],
) -> Option<(String, Vec<File>)> {
    outside.first()?;
    let read = |files: &[File]| {
        Vec::from_iter(files.iter().map(|file| Uploaded::read(file.clone(), languages)))
    };
    let (program, offered) = (read(own), read(&within_reach(own, outside)));
    let needed = needed_by(&Vec::from_iter(&program), &Vec::from_iter(&offered));
    let is_new = |file: &File| !own.iter().any(|other| other.path == file.path);
    let needed: Vec<_> = needed.into_iter().map(|own| own.file.clone()).filter(is_new).collect();
    let mut tops = Vec::from_iter(outside.iter().filter_map(|file| file.path.split('/').next()));
    tops.dedup();
    tops.retain(|top| !STANDARD.contains(top));
    let mut paths = needed.iter().map(|file| file.path.as_str());
    let name = used_from_above(own, &tops, languages)
        .or_else(|| needs_project_above(own, outside))
        .or_else(|| paths.find(|path| *path != "package.json"))?;
    Some((name.to_owned(), needed))
}

impl Finder<'_> {
    /// Adds to `part` what it needs from the folders above it, up to `root`. The build may still
    /// miss something there, so such work counts only if it passes every case.
    pub fn with_shared_parts(
        &mut self,
        problem: &Problem,
        root: &Path,
        mut part: Submission,
    ) -> Submission {
        let is_inside = |dir: &PathBuf| dir != root && dir.starts_with(root) && dir.is_dir();
        let Some(dir) = part.path.clone().ok().filter(is_inside) else { return part };
        let Ok(mut own) = read_hand_in(&dir, &dir, self.excluded_paths, |_| false) else {
            return part;
        };
        if !part.focus.is_empty() {
            own = reachable(own, &part.focus);
        }
        let (name, outside) = (entry_name(&dir), self.files_around(&dir, root));
        let mut added = under_own_name(&own, &name);
        if let Some((used, needed)) = used_outside(&own, &outside, &problem.settings.languages) {
            let doubt = format!(
                "it uses {used}, which lies outside {name}/, and fails here; move all that it needs into that folder"
            );
            part.incomplete.get_or_insert(doubt);
            added.extend(needed);
        }
        if let Some(other) = self.other_answer_used_by(&own, &dir) {
            part.incomplete.get_or_insert(format!(
        "it uses the answer in {other}/, and fails here; copy all that it needs into {name}/"
    ));
        }
        added.extend(shared_flags(&own, &[&part.focus[..], &[name]].concat(), &outside));
        added.extend(java_resources(&own, &outside));
        if added.is_empty() {
            return part;
        }
        part.path = self.folder_with(&part.name, added.iter().chain(&own));
        let paths = list(added.iter().map(|file| &file.path), 5);
        let text = format!("From the rest of the project came {paths}.");
        part.notes.push(Note::new(NoteKind::ReadAs, text));
        part
    }

    /// The name of a folder beside `dir` that answers another problem, and that the `own` files reach into.
    fn other_answer_used_by(&self, own: &[File], dir: &Path) -> Option<String> {
        let is_answer = |entry: &&Entry| {
            entry.is_dir
                && entry.path != dir
                && self.problems.iter().any(|problem| is_named_for(entry, problem))
        };
        let entries = self.settled_entries(dir.parent()?).ok()?;
        let is_used = |name: &&String| {
            let reaches = |file: &File| {
                let sign = match file.extension() {
                    "md" | "txt" => return false,
                    "java" => format!("{name}."),
                    _ => format!("../{name}"),
                };
                file.data.head(1 << 18).is_ok_and(|text| {
                    let is_comment = |line: &[u8]| {
                        ["# ", "//", "/*", "* "]
                            .iter()
                            .any(|start| line.trim_ascii_start().starts_with_str(start))
                    };
                    !text.contains(&0)
                        && text.lines().any(|line| line.contains_str(&sign) && !is_comment(line))
                })
            };
            own.iter().any(reaches)
        };
        entries.iter().filter(is_answer).map(|entry| &entry.name).find(is_used).cloned()
    }

    /// The files that answer no problem, in the folders above `dir`. Each path starts from its folder.
    fn files_around(&self, dir: &Path, root: &Path) -> Vec<File> {
        let levels = dir.ancestors().skip(1).take_while(|level| level.starts_with(root));
        let entries =
            levels.flat_map(|level| self.settled_entries(level).unwrap_or_default().to_vec());
        let is_shared = |own: &Entry| {
            !dir.starts_with(&own.path)
                && !own.is_link
                && !own.name.starts_with('.')
                && may_be_needed(&own.name)
                && !self.problems.iter().any(|other| is_named_for(own, other))
        };
        let read = |entry: Entry| {
            let files = read_hand_in(&entry.path, &entry.path, self.excluded_paths, |_| false);
            let prefix = if entry.is_dir { format!("{}/", entry.name) } else { String::new() };
            let files = files.unwrap_or_default().into_iter();
            files.map(move |file| File { path: format!("{prefix}{}", file.path), ..file })
        };
        entries.filter(is_shared).take(MOST_SHARED).flat_map(read).collect()
    }
}
