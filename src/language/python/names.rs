//! The names that a call uses, and those that a reference defines.

use std::collections::BTreeSet;

use crate::language::pattern::pattern;
use crate::language::source::identifiers;
use crate::model::File;

const BUILTINS: &str = "abs all any ascii bin bool bytearray bytes callable chr compile complex \
    dict dir divmod enumerate eval exec exit filter float format frozenset hash help hex id input \
    int isinstance iter len list map max min next object oct open ord pow print quit range repr \
    reversed round set slice sorted str sum tuple type vars zip";

/// Functions of the standard modules that courses also have their students write.
const LIBRARY_FUNCTIONS: &str = "accumulate add ceil chain choice comb combinations concat contains \
    degrees dist exp fabs factorial floor gcd hypot isqrt lcm log mean median merge mod mode mul neg \
    perm permutations prod product radians reduce remainder repeat sample shuffle sqrt stdev sub \
    trunc variance cos sin tan";

pub fn is_library_function(name: &str) -> bool {
    LIBRARY_FUNCTIONS.split(' ').any(|known| known == name)
}

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| builtin == name)
}

/// Whether a call can fail whatever its value, because it asserts or raises something itself.
pub fn asserts(code: &str) -> bool {
    identifiers(code).any(|word| word.starts_with("assert") || word == "raise")
}

/// What `pattern` captures in the Python files among `files`.
fn captured(files: &[File], pattern: &regex::Regex) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for file in files.iter().filter(|file| file.extension() == "py") {
        let text = String::from_utf8_lossy(&file.data.bytes().unwrap_or_default()).into_owned();
        let groups =
            pattern.captures_iter(&text).filter_map(|own| own.iter().skip(1).flatten().next());
        found.extend(groups.map(|group| group.as_str().to_owned()));
    }
    found
}

/// The names of built-ins and of the library's functions that `files` define again at their top level.
pub fn redefined_builtins(files: &[File]) -> BTreeSet<String> {
    let definition = pattern!(r"(?m)^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *= *lambda\b)");
    captured(files, definition)
        .into_iter()
        .filter(|name| is_builtin(name) || is_library_function(name))
        .collect()
}

/// The names that `files` define or assign anywhere, apart from variables inside a block.
pub fn bound_names(files: &[File]) -> BTreeSet<String> {
    captured(files, pattern!(r"(?m)\b(?:def|class) +(\w+)|^(\w+) *[=:]"))
}

/// The global variables of `files`, and the names that they use and leave to others to set.
pub fn global_variables(files: &[File]) -> BTreeSet<String> {
    let binding =
        pattern!(r"(?:\bdef +\w+\(([^)]*)|\blambda\b([^:]*)|\bfor\b(.*?)\bin\b|([\w ,]+)=[^=])");
    let bindings = captured(files, binding);
    let bound: BTreeSet<_> = bindings.iter().flat_map(|text| identifiers(text)).collect();
    let mut names = captured(files, pattern!(r#"#.*|"[^"\n]*"|'[^'\n]*'|\.\w+|(\w+)"#));
    names.retain(|name| !bound.contains(name.as_str()));
    names.extend(captured(files, pattern!(r"(?m)^(\w+) *[=:]|\bglobal +(\w+)")));
    names
}

/// The functions that `code` defines at its top level.
pub fn defined_functions(code: &str) -> impl Iterator<Item = &str> {
    pattern!(r"(?m)^def +(\w+)").captures_iter(code).map(|found| found.extract::<1>().1[0])
}

/// The names that `files` import at their top level.
pub fn imported_names(files: &[File]) -> BTreeSet<String> {
    let lists = captured(files, pattern!(r"(?m)^(?:from +[\w.]+ +)?import +(\([^)]*\)|.*)"));
    let items = lists.iter().flat_map(|list| list.split('#').next().unwrap_or(list).split(','));
    let name_of = |item: &str| {
        let alias = item.split_once(" as ").map_or(item, |(_, alias)| alias);
        identifiers(alias).next().map(str::to_owned)
    };
    items.filter_map(name_of).collect()
}

/// A character that is the same for two sequences, two strings, two numbers, and so on.
pub fn kind_of_literal(literal: &str) -> char {
    match literal.trim_start().chars().next().unwrap_or(' ') {
        '[' | '(' => '[',
        '"' | '\'' => '"',
        '0'..='9' | '-' | '+' | '.' => '0',
        'T' | 'F' => 'T',
        'C' | 'O' => '{',
        other => other,
    }
}

/// Whether a literal holds `None` and nothing else, as a list of calls that only print does.
pub fn holds_only_none(literal: &str) -> bool {
    pattern!(r"^[\[(]*None(?:None|[\[\](), ])*$").is_match(literal)
}

/// The functions that `files` call at their top level to set themselves up, not to show a result.
pub fn setting_up(files: &[File]) -> BTreeSet<String> {
    captured(files, pattern!(r"(?m)^(?:\w+ *= *)?(\w+)\("))
}

/// Each word of `code`, with the text after it and the functions whose brackets it stands in.
fn visit_words<'a>(code: &'a str, mut visit: impl FnMut(&'a str, &str, &[&str])) {
    let (mut open, mut last) = (Vec::new(), "");
    for token in pattern!(r#""[^"\n]*"|'[^'\n]*'|\w+|\S"#).find_iter(code) {
        let text = token.as_str();
        let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match text {
            "(" => open.push(last),
            ")" => drop(open.pop()),
            _ if is_word => visit(text, code[token.end()..].trim_start(), &open),
            _ => {}
        }
        last = if is_word { text } else { "" };
    }
}

/// The variables that `code` passes to a function that is not built in.
pub fn passed_variables(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    visit_words(code, |word, rest, open| {
        let is_passed = open.iter().any(|name| !name.is_empty() && !is_builtin(name));
        found.extend((is_passed && !rest.starts_with(['(', '='])).then_some(word));
    });
    found
}

/// The functions and methods that `code` calls.
pub fn called_functions(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut last = "";
    visit_words(code, |word, rest, _| {
        found.extend((rest.starts_with('(') && last != "def").then_some(word));
        last = word;
    });
    found
}

/// The function that `code` calls last, outside any other call.
pub fn last_called(code: &str) -> Option<&str> {
    let mut found = None;
    visit_words(code, |word, rest, open| {
        if open.is_empty() && rest.starts_with('(') {
            found = Some(word);
        }
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_call_passes_and_what_it_calls_last() {
        let code = "s = Stack(size=n)\nlen(rest)\ns.push(list(data), 'x', g(1))";
        assert_eq!(passed_variables(code), ["n", "data"]);
        assert_eq!(last_called(code), Some("push"));
    }
}
