//! C, and what other languages share with it: comments, the preprocessor and native crashes.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use regex::{Captures, Regex};

use super::crash::{Crash, place};
use super::pattern::pattern;
use super::table::{is_listed, shared_words};
use super::versions::{is_hidden, is_in_old_folder};
use crate::model::File;

fn comment_or_string() -> &'static Regex {
    pattern!(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#)
}

/// The text without the comments and strings of the C family.
pub(super) fn without_comments_and_strings(text: &str) -> String {
    comment_or_string().replace_all(text, " ").into_owned()
}

/// The text with spaces for its comments and strings, so that all else keeps its position.
pub fn blanked(text: &str) -> String {
    comment_or_string()
        .replace_all(text, |found: &Captures| " ".repeat(found[0].len()))
        .into_owned()
}

/// Where the name is in the first definition of `main`.
pub(super) fn find_main(text: &str) -> Option<Range<usize>> {
    mains(&blanked(text)).into_iter().next()
}

/// Where the name is in each definition of `main`, of which `#if` may choose one. A method of that
/// name is none.
pub(super) fn mains(code: &str) -> Vec<Range<usize>> {
    let found = pattern!(r"\b(main)\s*\([^;{}]*\)[\w\s>-]*\{").captures_iter(code);
    let is_global = |name: &Range<usize>| {
        let before = &code[..name.start];
        // A method's definition is indented, or follows its class on the same line.
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_inside = before.matches('{').count() > before.matches('}').count()
            && (line.starts_with([' ', '\t']) || line.contains('{'));
        !before.trim_end().ends_with("::") && !is_inside
    };
    found.filter_map(|found| Some(found.get(1)?.range())).filter(is_global).collect()
}

/// Where the brace is that closes the first block of `code`.
pub(super) fn length_of_body(code: &str) -> Option<usize> {
    let mut depth = 0;
    code.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == '}' && depth == 0
    })
}

/// The text with a `main` that gives way to another. It is still compiled, so that a mistake in it
/// counts. Only if both are in one unit, or the other is in a library, must it be `renamed`.
pub(super) fn with_main_set_aside(text: &str, renamed: bool) -> Option<String> {
    let (code, mut changed) = (blanked(text), text.to_owned());
    for name in mains(&code).into_iter().rev() {
        if renamed {
            let end = name.end + length_of_body(&code[name.end..])?;
            // Only `main` may end without a `return`.
            let is_void = code[..name.start].trim_end().ends_with("void");
            changed.insert_str(end, if is_void { "" } else { "return 0; " });
            // It may call itself, to start again.
            let calls = pattern!(r"[^\w.>:](main)\s*\(").captures_iter(&code[name.end..end]);
            let starts: Vec<_> = calls.filter_map(|call| Some(call.get(1)?.start())).collect();
            starts.iter().rev().for_each(|start| changed.insert_str(name.end + start, "students_"));
        }
        let prefix = if renamed { "students_" } else { "" };
        changed.insert_str(name.start, &format!("__attribute__((weak)) {prefix}"));
    }
    (changed != text).then_some(changed)
}

fn is_own_name(name: &str) -> bool {
    name != "main" && name != "std" && !shared_words().keywords.contains(name)
}

/// The functions that `code` gives a body.
pub(super) fn names_with_bodies(code: &str) -> HashSet<String> {
    let definition = pattern!(r"(\w+)\s*\([^;{}]*\)[\w\s]*\{");
    let names = definition.captures_iter(code).map(|found| found[1].to_owned());
    names.filter(|name| is_own_name(name)).collect()
}

/// The functions of a C file that no other file may define as well.
pub(super) fn global_functions(text: &str) -> HashSet<String> {
    let code = without_comments_and_strings(text);
    let mut names = names_with_bodies(&code);
    for found in pattern!(r"\bstatic\b[^;{}()=]*?(\w+)\s*\(").captures_iter(&code) {
        names.remove(&found[1]);
    }
    names
}

/// The names that `code` may offer to other files. The code need not be valid.
pub(super) fn defined_names(code: &str) -> HashSet<String> {
    let mut names = names_with_bodies(code);
    let lines = code.split_inclusive('\n').filter(|line| directive(line).is_none());
    let code: String = lines.collect();
    let mut depth = 0usize;
    for found in pattern!(r"(\w+)\s*(::|[(=;,\[{])|[{}()]").captures_iter(&code) {
        let name = found.get(1).map(|name| name.as_str());
        names.extend(name.filter(|name| depth == 0 && is_own_name(name)).map(str::to_owned));
        depth += usize::from(found[0].ends_with(['(', '{']));
        depth = depth.saturating_sub(found[0].ends_with([')', '}']).into());
    }
    names
}

/// The text without what Visual Studio's templates add. `exists` says whether a header, named in
/// small letters, was handed in.
pub(super) fn without_visual_studio(text: &str, exists: impl Fn(&str) -> bool) -> String {
    let include = pattern!(
        r#"(?mi-u)^[ \t]*#[ \t]*include[ \t]*[<"]((?:stdafx|pch|targetver|sdkddkver|tchar)\.h)[>"]"#
    );
    let text = include.replace_all(text, |found: &Captures| {
        if exists(&found[1].to_lowercase()) { found[0].to_owned() } else { String::new() }
    });
    if !text.contains("_tmain") {
        return text.into_owned();
    }
    text.replace("int _tmain(", "int main(").replace("_TCHAR", "char")
}

/// Splits flags into those for the compiler and those that have to follow the sources, because a
/// linker takes from a library only what the files before it need.
pub(super) fn split_link_flags(flags: &[String]) -> (Vec<String>, Vec<String>) {
    let is_library = |flag: &String| {
        flag.starts_with("-l")
            || !flag.starts_with('-') && [".a", ".so"].iter().any(|end| flag.ends_with(end))
    };
    if !flags.iter().any(is_library) {
        return (flags.to_vec(), Vec::new());
    }
    let mut is_argument = false;
    flags.iter().cloned().partition(|flag| {
        let takes_argument = flag == "-l" || flag == "-Xlinker";
        let follows = std::mem::replace(&mut is_argument, takes_argument);
        !(follows || takes_argument || is_library(flag) || flag.starts_with("-Wl,"))
    })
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

pub fn is_header(file: &File) -> bool {
    is_listed(file.extension(), |facts| &facts.headers)
}

/// Whether `file` has an extension of C or C++, other than a header's.
pub fn is_source(file: &File) -> bool {
    let languages = super::table::builtin();
    let mut own = languages.iter().filter(|language| ["c", "cpp"].contains(&&*language.name));
    own.any(|language| language.extensions.iter().any(|known| known == file.extension()))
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
    let mut folders = Vec::from_iter(folders);
    folders.sort_by_key(|&folder| {
        folder != "." && (is_hidden(folder) || is_in_old_folder(&format!("{folder}/")))
    });
    // `#include "calc/add.h"` needs a folder above the header's own.
    let above = folders.iter().flat_map(|own| own.match_indices('/').map(|(end, _)| &own[..end]));
    let above = above.chain(folders.first().map(|_| "."));
    let above: BTreeSet<_> = above.filter(|folder| !folders.contains(folder)).collect();
    folders.extend(above);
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
