//! A program that was started above its own folder, and handed in without it.

use std::collections::BTreeSet;

use super::pattern::pattern;
use super::source::Source;
use super::stubs::is_current;
use crate::model::{Data, File, Note, NoteKind};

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
    let written = pattern!(r#"(?-u)open\(["']([\w-]+)/[\w.]+["'], *["'][wa]"#);
    for found in sources.iter().filter(is_own).flat_map(|own| written.captures_iter(&own.text)) {
        let paths = sources.iter().map(|own| &own.file.path).chain(outputs);
        let is_made =
            sources.iter().any(|own| own.text.contains("mkdir") || own.text.contains("makedirs"));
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
