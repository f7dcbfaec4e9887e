//! C, and what other languages share with it: comments, the preprocessor and native crashes.

use std::collections::BTreeSet;

use super::crash::{Crash, place};
use super::pattern::pattern;
use super::table::is_listed;
use crate::model::File;

/// The text without the comments and strings of the C family.
pub(super) fn without_comments_and_strings(text: &str) -> String {
    let noise =
        pattern!(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#);
    noise.replace_all(text, " ").into_owned()
}

/// The lines outside `#if` and its like. A `main` inside one is usually there only for testing.
pub(super) fn unconditional_lines(code: &str) -> String {
    let mut depth = 0usize;
    let is_outside = |line: &&str| {
        let directive = directive(line).unwrap_or_default();
        depth += usize::from(directive.starts_with("if"));
        depth = depth.saturating_sub(directive.starts_with("endif").into());
        depth == 0
    };
    code.split_inclusive('\n').filter(is_outside).collect()
}

/// What follows the `#` of a preprocessor line.
fn directive(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start())
}

/// The path that a line includes in quotes.
pub(super) fn quoted_include(line: &str) -> Option<&str> {
    directive(line)?.strip_prefix("include")?.trim_start().strip_prefix('"')?.split('"').next()
}

/// The headers that one of a problem's own programs takes along from the folder that it is in.
///
/// `# include` with a space does not count. These headers are part of the problem's digest, so the
/// set must not grow.
pub fn local_headers(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| line.starts_with("#include")).filter_map(quoted_include)
}

pub(super) fn is_include_line(line: &str) -> bool {
    line.starts_with('#') && line.contains("include")
}

pub(super) fn is_header(file: &File) -> bool {
    is_listed(file.extension(), |facts| &facts.headers)
}

/// Whether `other` may define what `header` declares. It can have any name, as long as it includes
/// the header and is not a program of its own. `read` is called only if the extensions fit.
pub(super) fn may_implement(other: &File, header: &File, read: fn(&File) -> String) -> bool {
    if !header.extension().starts_with('h') || !other.extension().starts_with('c') {
        return false;
    }
    let text = read(other);
    text.contains(&format!("{}\"", header.name()))
        && !without_comments_and_strings(&text).contains("main")
}

/// The flags that let a compiler find the headers among `files`. `path` spells a folder.
pub(super) fn include_flags(files: &[File], path: impl Fn(&str) -> String) -> Vec<String> {
    let headers = files.iter().filter(|file| is_header(file));
    let folders: BTreeSet<_> = headers
        .map(|header| header.path.rsplit_once('/').map_or(".", |(folder, _)| folder))
        .collect();
    // They are searched last, so that a student's `string.h` does not replace the system's.
    folders.into_iter().map(|folder| format!("-idirafter{}", path(folder))).collect()
}

pub(super) fn is_object_file(file: &File) -> bool {
    file.extension() == "o"
}

pub(super) fn is_shared_library(file: &File) -> bool {
    file.extension() == "so"
}

/// Reads a sanitizer's report, or else what C++ prints for an uncaught exception.
pub(super) fn read_crash(stderr: &str) -> Option<Crash> {
    let own_place = || {
        let frame = pattern!(r"(?m)^ +#\d+ 0x\w+ in .* ([^\s/.][^\s:]*):(\d+)");
        place(&frame.captures(stderr)?)
    };
    if stderr.contains("ERROR: LeakSanitizer: detected memory leaks") {
        let kind = "a leak of memory that was allocated".into();
        return Some(Crash { kind, message: String::new(), place: own_place() });
    }
    let sanitizer = pattern!(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)");
    if let Some(found) = sanitizer.captures(stderr) {
        return Some(Crash::from_captures(&found, own_place()));
    }
    let thrown =
        pattern!(r"terminate called after throwing an instance of '(.*)'(?:\n  what\(\):(.*))?");
    Some(Crash::from_captures(&thrown.captures(stderr)?, None))
}
