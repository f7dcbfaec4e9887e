//! Turning on the assertions in the problem's own source. A student's stay as their machine had them.

use std::borrow::Cow;

use regex::Regex;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shared_flags::{CMAKE_LISTS, is_build_file};
use super::source::{Source, identifiers};
use super::{Plan, c, java};
use crate::model::{Data, File, file_name};

/// Changes the problem's sources in which the build would otherwise leave the assertions out.
pub fn keep_assertions(sources: &mut [Source]) {
    if !sources.iter().any(|source| source.supplied) {
        return;
    }
    let is_turned_off = sources.iter().any(|own| !own.supplied && may_turn_off(&own.file));
    for source in sources.iter_mut().filter(|source| source.supplied) {
        let text = &source.text;
        if source.file.extension() == "rs" {
            source.rewrite(debug_assertion().replace_all(text, "$1").into_owned());
        } else if is_turned_off
            && source.is_c_family()
            && let Some(text) = with_assertions_on(text)
        {
            source.rewrite(text);
        }
    }
}

/// Whether `file` may define `NDEBUG`, as CMake does for a release.
pub fn may_turn_off(file: &File) -> bool {
    let is_read = c::is_source(file) || c::is_header(file) || is_build_file(file.name());
    is_read && {
        let text = read_text(file);
        text.contains("NDEBUG") || file.name() == CMAKE_LISTS && text.contains("Rel")
    }
}

/// The changed text of C or C++ whose assertions another file could turn off.
pub fn with_assertions_on(text: &str) -> Option<String> {
    let asserts = || identifiers(&c::blanked(text)).any(|word| word == "assert");
    (!text.contains("NDEBUG") && asserts()).then(|| without_ndebug(text))
}

/// Undoes an `NDEBUG` from a Makefile or from an included file. Every line keeps its number.
fn without_ndebug(text: &str) -> String {
    let restore = |line: usize| format!("\n#undef NDEBUG\n#include <assert.h>\n#line {line}\n");
    let mut result = String::from("#undef NDEBUG\n#line 1\n");
    for (index, line) in text.lines().enumerate() {
        let opens_comment = line.matches("/*").count() > line.matches("*/").count();
        result += line;
        match c::is_include_line(line.trim_start()) && !opens_comment {
            true => result += &restore(index + 2),
            false => result.push('\n'),
        }
    }
    result
}

/// The options with which `java` checks the `assert` statements of `files`, and of no other class.
pub fn java_assertion_options<'a>(files: impl Iterator<Item = &'a File>) -> Vec<String> {
    let mut options = Vec::new();
    for text in files.filter(|file| java::is_source(file)).map(read_text) {
        let code = c::blanked(&text);
        if identifiers(&code).any(|word| word == "assert") {
            let package = java::package_of(&text).map(|name| name + ".").unwrap_or_default();
            options.extend(java::type_names(&code).map(|name| format!("-ea:{package}{name}")));
        }
    }
    options
}

/// Turns on the assertions of a checker, or of another of the problem's own programs.
pub fn keep_assertions_of_tool(plan: &mut Plan) {
    if let Some(at) = plan.run.iter().position(|word| file_name(word) == "java") {
        plan.run.insert(at + 1, "-ea".into());
    }
    for file in &mut plan.files {
        let (old, new) = match file.extension() {
            "rs" => (debug_assertion(), "$1"),
            "js" | "mjs" | "cjs" => (
                pattern!(r"(?-u)\bconsole\.assert\("),
                "void ((holds, why = '') => { if (!holds) throw new Error('Assertion failed: ' + why) })(",
            ),
            _ => continue,
        };
        if let Cow::Owned(text) = old.replace_all(&read_text(file), new) {
            file.data = Data::new(text);
        }
    }
}

/// An optimised build leaves these out.
fn debug_assertion() -> &'static Regex {
    pattern!(r"(?-u)\bdebug_(assert(?:_eq|_ne)?!)")
}
