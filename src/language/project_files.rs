//! What the project files of IDEs and build tools say about a program. None of them is run.

use super::dependencies::read_text;
use super::pattern::{compiled, pattern};
use super::source::Source;
use super::table::{all_facts, is_vendored};
use crate::model::{File, file_name};

/// The text of the project files that list sources by name, without CMake's comments and the files
/// that Visual Studio excludes.
pub fn source_lists(sources: &[Source]) -> String {
    let is_list = |source: &&Source| {
        let mut endings = all_facts().flat_map(|facts| &facts.source_lists);
        !source.supplied && endings.any(|ending| source.file.name().ends_with(ending))
    };
    let text: String = sources.iter().filter(is_list).map(|own| read_text(&own.file)).collect();
    let excluded = pattern!(r"<ClCompile [^>]*[^/]>\s*<ExcludedFromBuild[^>]*>true");
    let text = excluded.replace_all(&text, "");
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect()
}

/// The text of the project files, if they list each source by name and `entry` is among them.
pub fn list_of_sources(sources: &[Source], entry: &str) -> Option<String> {
    let text = source_lists(sources);
    let has_wildcard = ["GLOB", "aux_source_directory", "*.c"].iter().any(|s| text.contains(s));
    (!has_wildcard && lists(&text, file_name(entry))).then_some(text)
}

/// Whether `text` holds the file name `name`, in any capitals, and not as a part of a longer name.
pub fn lists(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(&name).any(|(start, _)| {
        !text[..start].ends_with(is_part) && !text[start + name.len()..].starts_with(is_part)
    })
}

/// The stems of the files at which the project files say that the program starts.
pub fn start_stems(sources: &[Source]) -> Vec<String> {
    let mut stems = Vec::new();
    for (name, pattern) in all_facts().flat_map(|facts| &facts.start_patterns) {
        let is_it = |own: &&Source| own.file.name() == name && !is_vendored(&own.file.path);
        for project in sources.iter().filter(is_it) {
            let pattern = compiled(pattern).expect("a test checks the table's patterns");
            let text = read_text(&project.file);
            stems.extend(pattern.captures_iter(&text).map(|found| found[1].to_owned()));
        }
    }
    stems
}

/// Whether the Makefile `text` names `source` or its object file, or takes all such sources.
pub fn may_compile(text: &str, source: &File) -> bool {
    lists(text, source.name())
        || lists(text, &format!("{}.o", source.stem()))
        || text.contains(&format!("*.{}", source.extension()))
}
