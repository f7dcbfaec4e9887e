//! What a student has added to their own copy of the driver, and loses when the problem's replaces it.

use std::collections::HashSet;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::identifiers;
use super::{c, java};
use crate::model::File;

/// Says so if another of the student's `files` uses something that only such a copy declares.
pub fn part_in_replaced_file(files: &[File], supplied: &[File]) -> Option<String> {
    let is_compiled =
        |file: &&File| c::is_source(file) || java::is_source(file) || file.extension() == "rs";
    let is_replaced = |file: &File| supplied.iter().any(|given| given.name() == file.name());
    let (copies, others): (Vec<_>, Vec<_>) =
        files.iter().filter(is_compiled).partition(|own| is_replaced(own));
    let is_changed =
        |copy: &&&File| supplied.iter().all(|given| given.data.digest != copy.data.digest);
    copies.iter().filter(is_changed).find_map(|copy| {
        let mut names = Vec::from_iter(declared_in(copy));
        for file in others.iter().copied().chain(supplied.iter().filter(is_compiled)) {
            let known = declared_in(file);
            names.retain(|name| !known.contains(name));
        }
        let is_used = |name: &String| others.iter().any(|own| identifiers(&c::blanked(&read_text(own))).any(|word| word == name));
        let name = names.into_iter().filter(is_used).min()?;
        Some(format!("it needs {name} from its own {}, which the problem's replaces; move that to another of its files", copy.path))
    })
}

fn declared_in(file: &File) -> HashSet<String> {
    let code = c::blanked(&read_text(file));
    if java::is_source(file) {
        java::type_names(&code).map(str::to_owned).collect()
    } else if c::is_source(file) {
        c::global_functions(&code).into_iter().collect()
    } else {
        pattern!(r"(?-u)\bmod (\w+);")
            .captures_iter(&code)
            .map(|found| found[1].to_owned())
            .collect()
    }
}
