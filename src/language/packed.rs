//! How the code in an archive relates to the loose files that were handed in beside it.

use super::new_project::is_editors_template;
use super::scripts;
use super::source::{Source, is_own_code};
use super::versions::{is_named_as_draft, side_of};
use crate::model::{File, Language};

pub enum Packed {
    /// The loose files are a program without it.
    Spare,
    /// The loose files are only its helpers, tests, copies, drafts or templates, or they import from it.
    Needed,
    /// It is needed, but has another version of this loose file.
    Conflicting(String),
}

pub fn role_of_archive(
    name: &str,
    packed: &[File],
    loose: &[File],
    languages: &[Language],
) -> Packed {
    let read = |files: &[File]| -> Vec<Source> {
        let code = files.iter().filter(|file| is_own_code(file, languages));
        code.filter_map(|file| Source::read(file.clone(), false, languages).ok()).collect()
    };
    let (packed, loose) = (read(packed), read(loose));
    let is_new =
        |own: &&Source| !own.is_test() && !loose.iter().any(|other| own.is_namesake_of(other));
    let added: Vec<_> = packed.iter().filter(is_new).collect();
    let is_idle = |own: &Source| {
        is_editors_template(&own.file, languages)
            || is_named_as_draft(&own.file) && !scripts::reads_input(own)
    };
    let is_part = |own: &Source| {
        own.is_test()
            || is_idle(own)
            || added.iter().any(|user| user.imports(own))
            || packed.iter().any(|other| own.is_namesake_of(other) && own.text == other.text)
            || scripts::only_defines(own) && !own.is_named_main()
    };
    let is_imported = |own: &&Source| loose.iter().any(|user| user.imports(own));
    if side_of(name).is_some()
        || added.is_empty() && (packed.is_empty() || !loose.iter().all(is_idle))
        || !(loose.iter().all(is_part) || added.iter().any(is_imported))
    {
        return Packed::Spare;
    }
    let differs = |own: &&Source| {
        let mut namesakes = packed.iter().filter(|other| own.is_namesake_of(other));
        !own.is_test() && namesakes.any(|other| own.text != other.text)
    };
    loose
        .iter()
        .find(differs)
        .map_or(Packed::Needed, |own| Packed::Conflicting(own.file.path.clone()))
}
