//! A program that was started above its own folder, and handed in without it.

use std::collections::BTreeSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::stubs::is_current;
use crate::model::{Data, File, Note, NoteKind};

/// Whether `code` may make a folder, which then need not have been handed in.
pub fn makes_folders(code: &str) -> bool {
    pattern!(r"mkdir|makedirs|create_dir|[Cc]reateDirector").is_match(code)
}

/// Puts copies of the student's files into a folder that the program names, and that is not there.
/// The name may as well be a mistake, so the reading is in doubt.
pub fn restore(sources: &mut Vec<Source>, outputs: &[String], notes: &mut Vec<Note>) {
    let is_own = |own: &&Source| !own.supplied && is_current(&own.file.path);
    let named = pattern!(
        r#"(?m-u)(?:(?:join|Path|get|of|File|chdir)\(|open\(f)["']([\w-]+)["'/]|< *([\w-]+)/\w+\.\w+(?:\s|$)|^(?:import (\w+)\.(\w+)|from (\w+) import (\w+))"#
    );
    let has_data =
        sources.iter().filter(is_own).any(|own| !own.is_runnable() && !own.is_c_family());
    let has_module = |name: &str| sources.iter().any(|own| own.file.path == format!("{name}.py"));
    let mut folders = BTreeSet::new();
    for found in sources.iter().filter(is_own).flat_map(|own| named.captures_iter(&own.text)) {
        let module = found.get(4).or(found.get(6));
        let folder = found.iter().skip(1).flatten().next().map_or("", |own| own.as_str());
        let is_there = sources.iter().any(|own| {
            own.file.path.split(['/', '.']).any(|part| part.eq_ignore_ascii_case(folder))
        });
        if !is_there && module.map_or(has_data, |name| has_module(name.as_str())) {
            folders.insert(folder.to_owned());
        }
    }
    // An archive drops an empty folder. One that a case looks into is the program's to make.
    let writes = pattern!(
        r#", *["'][wa]\+?b?["']|Writer\(|ofstream|filename=|writeFile|appendFile|File::create|listdir\("#
    );
    let written = pattern!(
        r#"(?-u)(?:["']|listdir\(["'])([\w-]+)(?:/[\w.]+["']|["'], *["']\w+\.\w+["']|["']\))"#
    );
    let lines = sources.iter().filter(is_own).flat_map(|own| own.text.lines());
    let lines = lines.filter(|line| writes.is_match(line));
    let is_folder =
        |found: &regex::Captures| !found[0].ends_with(')') || found[0].starts_with("listdir");
    for found in lines.flat_map(|line| written.captures_iter(line)).filter(is_folder) {
        let paths = sources.iter().map(|own| &own.file.path).chain(outputs);
        let is_made = sources.iter().any(|own| makes_folders(&own.text));
        if !is_made && !paths.into_iter().any(|path| path.starts_with(&format!("{}/", &found[1]))) {
            folders.insert(found[1].to_owned());
        }
    }
    let Some(folder) = folders.first() else { return };
    let files =
        sources.iter().filter(is_own).filter(|own| own.language.is_none() || own.is_interpreted());
    let mut copies: Vec<_> = files
        .map(|own| File { path: format!("{folder}/{}", own.file.path), ..own.file.clone() })
        .collect();
    if copies.is_empty() {
        copies.push(File::new(format!("{folder}/.keep"), Data::default()));
    }
    sources
        .extend(copies.into_iter().map(|file| Source { is_in_doubt: true, ..Source::data(file) }));
    notes.push(Note::new(
        NoteKind::ReadAs,
        format!("Its files were also put in a folder {folder}/."),
    ));
}

/// Says so if `errors` show that the program looks for one of its own `files` in a folder that is not there.
pub fn lack_of_folder(errors: &str, files: &[File]) -> Option<String> {
    let absent = |line: &&str| {
        ["No such file", "Cannot find module", "No module named"]
            .iter()
            .any(|sign| line.contains(sign))
    };
    let line = errors.lines().find(absent)?;
    let is_there = |folder: &str| {
        files.iter().any(|file| file.path.split(['/', '.']).any(|part| part == folder))
    };
    let is_code = |file: &&File| ["h", "hpp", "js", "py", "sh"].contains(&file.extension());
    let has_code = |stem: &str| files.iter().filter(is_code).any(|file| file.stem() == stem);
    let by_path = || {
        let mut paths = pattern!(
            r#"(?-u)[ '"](?:\.\.?/)*(?:[\w-]+/)*?([\w-]+)/([\w-]+)(?:\.(?:h|hpp|js|sh))?[:'"]"#
        )
        .captures_iter(line);
        Some(paths.find(|found| !is_there(&found[1]) && has_code(&found[2]))?[1].to_owned())
    };
    let by_module = || {
        let module = pattern!(r"(?-u)No module named '(\w+)'$").captures(line)?[1].to_owned();
        let texts =
            Vec::from_iter(files.iter().filter(|file| file.extension() == "py").map(read_text));
        let mut lines = texts.iter().flat_map(|text| text.lines());
        let added = pattern!(r#"(?-u)sys\.path\.\w+\((?:0, *)?["']([\w-]+)/"#);
        if has_code(&module) {
            return lines
                .find_map(|own| Some(added.captures(own)?[1].to_owned()))
                .filter(|own| !is_there(own));
        }
        let leads_to_own = |own: &str| {
            own.starts_with(&format!("from {module}.")) && identifiers(own).any(has_code)
        };
        lines.any(leads_to_own).then_some(module)
    };
    let folder = by_path().or_else(by_module)?;
    Some(format!(
        "it looks for its own files in a folder {folder}, which was not handed in; \
         put them there, or give the score in the adjustments file"
    ))
}
