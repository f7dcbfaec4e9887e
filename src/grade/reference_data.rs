//! The data files that a reference had for its author, and that differ from those of its runs.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::forgotten_files::{DATA, LARGEST, MOST, is_known};
use crate::content::decode;
use crate::language::{self, pattern};
use crate::model::{Case, Data, File, Problem, file_name, stays_inside};

/// The name of a file in the problem's folder that the `reference` looks for where no run has it, and
/// the reference with that file in reach.
pub fn with_missed_file(problem: &Problem, reference: &[File]) -> Option<(String, Vec<File>)> {
    let is_code = |file: &File| {
        file.extension() == "sh" || language::is_own_code(file, &problem.settings.languages)
    };
    let text_of =
        |file: &File| file.data.head(1 << 18).map(|head| decode(&head)).unwrap_or_default();
    let text = String::from_iter(
        reference.iter().filter(|file| reference.len() == 1 || is_code(file)).map(text_of),
    );
    // The author's own trials may have left the file in which the reference keeps its state.
    // Or it reads that file in place of its input, where it finds one.
    if ["freopen", "= stdin", "=stdin", "stdin ="].iter().any(|sign| text.contains(sign))
        || language::writes_file(&text)
            && problem.cases.iter().all(|case| case.kind.written_files().is_empty())
    {
        return None;
    }
    let literals = pattern!(r#"(?-u)["']([\w./{}$:\\ -]*\w\.(?:txt|csv|tsv|json|dat))["']"#);
    let words = pattern!(r"(?m)^[^#>\n]*?[ <=](?-u)([\w./-]*\w\.(?:txt|csv|tsv|json|dat))\b");
    let scripts =
        String::from_iter(reference.iter().filter(|file| file.extension() == "sh").map(text_of));
    let named =
        literals.captures_iter(&text).chain(words.captures_iter(&scripts)).find_map(|found| {
            let written = found[1].trim_start_matches("./");
            let name = written.rsplit(['/', '\\']).next()?;
            // A path that starts with a slash is joined to a folder, unless it has folders of its own.
            let is_joined = written.contains(['{', '$']) || written.strip_prefix('/') == Some(name);
            let is_outside =
                !is_joined && (!stays_inside(written) || written.contains([':', '\\']));
            let path = if is_joined || is_outside { name } else { written };
            if !is_outside && is_known(problem, path) || is_outside && is_in_cases(problem, name) {
                return None;
            }
            let original = find_in_folder(problem, path)?;
            let named = File::new(path, original.data.clone());
            let mend = |file: &File| match is_outside && is_code(file) {
                true => {
                    File { data: Data::new(text_of(file).replace(written, name)), ..file.clone() }
                }
                false => file.clone(),
            };
            // The reference may put the file's real path together from its name.
            let is_new = original.path != path
                && !is_known(problem, &original.path)
                && language::climbs(&text);
            let rest = reference.iter().filter(|file| file.path != path).map(mend);
            Some((path.to_owned(), rest.chain([named]).chain(is_new.then_some(original)).collect()))
        });
    named.or_else(|| {
        let files = under_computed_names(problem, &text);
        Some((files.first()?.path.clone(), [reference, &files].concat()))
    })
}

/// The data in the problem's folder that no run has, and whose path the reference's `text` may put together.
fn under_computed_names(problem: &Problem, text: &str) -> Vec<File> {
    let literals = BTreeSet::from_iter(text.split(['"', '\'', '`']));
    let is_typed = |word: &str| {
        problem.cases.iter().any(|case| {
            let input = case.input.head(256).unwrap_or_default();
            decode(&input).split_whitespace().any(|own| own == word) || case.kind.passes_path(word)
        })
    };
    let may_be_named = |file: &File| {
        let ending = format!(".{}", file.extension());
        let start = match file.path.split_once('/') {
            Some((folder, _)) => folder,
            None => file.stem().trim_end_matches(char::is_numeric),
        };
        let is_begun = |literal: &&str| {
            let rest = literal.trim_start_matches("./").strip_prefix(start);
            start != file.stem()
                && !start.is_empty()
                && rest
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '%', '{', '$']))
        };
        let has_ending = literals.iter().any(|own| own.ends_with(&ending) && own.len() < 40);
        literals.iter().any(is_begun) && (has_ending || file.path.contains('/'))
            || match file.path.contains('/') {
                true => is_typed(start),
                false => has_ending && is_typed(file.stem()),
            }
    };
    let is_claimed = |path: &Path| {
        let name = path.file_name().unwrap_or_default();
        problem.own_files.iter().any(|own| own.ends_with(name))
            || ["cases", "tests"].iter().any(|own| name == *own)
    };
    let entries =
        WalkDir::new(&problem.dir).min_depth(1).max_depth(2).sort_by_file_name().into_iter();
    let read = |entry: DirEntry| {
        let file =
            File::new(entry.path().strip_prefix(&problem.dir).ok()?.to_str()?, Data::default());
        let is_wanted = DATA.contains(&file.extension())
            && may_be_named(&file)
            && entry.metadata().is_ok_and(|own| own.len() <= LARGEST)
            && !is_known(problem, &file.path);
        let data = Data::new(is_wanted.then(|| std::fs::read(entry.path()))?.ok()?);
        Some(File { data, ..file })
    };
    match problem.package {
        Some(_) => Vec::new(),
        None => entries
            .filter_entry(|entry| !is_claimed(entry.path()))
            .flatten()
            .filter_map(read)
            .take(MOST)
            .collect(),
    }
}

fn is_in_cases(problem: &Problem, name: &str) -> bool {
    problem.cases.iter().flat_map(|case| &case.files).any(|file| file.name() == name)
}

/// The file at `path` in the problem's folder, or else the only one of that name near its top.
fn find_in_folder(problem: &Problem, path: &str) -> Option<File> {
    let read =
        |path: &str| Some(File::new(path, Data::new(std::fs::read(problem.dir.join(path)).ok()?)));
    let elsewhere = || {
        let entries = WalkDir::new(&problem.dir).max_depth(2).into_iter().flatten();
        let mut found = entries.filter(|entry| entry.file_name() == file_name(path));
        let only = found
            .next()
            .filter(|_| found.next().is_none() && !is_in_cases(problem, file_name(path)))?;
        read(only.path().strip_prefix(&problem.dir).ok()?.to_str()?)
    };
    read(path).or_else(elsewhere)
}

/// The path of the `reference`'s own sample of a file that a case is about lacking, and the reference without it.
pub fn without_sample(problem: &Problem, reference: &[File]) -> Option<(String, Vec<File>)> {
    let has = |case: &Case, file: &File| case.files.iter().any(|own| own.path == file.path);
    let absence =
        pattern!(r"(?i-u)missing|absent|no[ _-]?(?:such[ _-]?)?file|not[ _-]?found|exist");
    let is_sample = |file: &&File| {
        problem.cases.iter().any(|case| has(case, file))
            && problem.cases.iter().any(|case| !has(case, file) && absence.is_match(&case.name))
    };
    let path = &reference.iter().find(is_sample)?.path;
    Some((path.clone(), reference.iter().filter(|file| file.path != *path).cloned().collect()))
}
