//! The top-level statements of a Python or JavaScript module, and the names in them.

use std::collections::HashSet;

use crate::language::c;
use crate::language::pattern::pattern;
use crate::language::source::identifiers;

/// Each top-level statement, as it is written and without its comments and strings.
pub fn statements<'a>(text: &'a str, code: &'a str, is_python: bool) -> Vec<(&'a str, &'a str)> {
    let start = pattern!(r"^[A-Za-z_$@(\[]");
    let continuation = pattern!(r"(?-u)^(?:else|elif|except|catch|finally)\b");
    let (mut starts, mut depth, mut position) = (vec![0], 0usize, 0);
    // In JavaScript, a statement can also be guarded in the middle of a line.
    let mut follows_semicolon = false;
    for line in code.split_inclusive(|c| c == '\n' || c == ';' && !is_python) {
        let first = if follows_semicolon { line.trim_start() } else { line };
        if depth == 0 && position > 0 && start.is_match(first) && !continuation.is_match(first) {
            starts.push(position + line.len() - first.len());
        }
        follows_semicolon = line.ends_with(';');
        depth += line.matches(['(', '[', '{']).count();
        depth = depth.saturating_sub(line.matches([')', ']', '}']).count());
        position += line.len();
    }
    starts.push(text.len());
    starts.windows(2).map(|ends| (&text[ends[0]..ends[1]], &code[ends[0]..ends[1]])).collect()
}

/// The text with spaces for its comments and strings.
pub fn blanked(text: &str, is_python: bool) -> String {
    if !is_python {
        // A regular expression may have a lone bracket or quote.
        let token = pattern!(
            r#"(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|((?:[=(,:!&|?\[]|=>|return|case)\s*)/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n*\[])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])*/"#
        );
        let without_pattern = |found: &regex::Captures| match found.get(1) {
            Some(before) => before.as_str().to_owned() + &" ".repeat(found[0].len() - before.len()),
            None => found[0].to_owned(),
        };
        return c::blanked(&token.replace_all(text, without_pattern));
    }
    let skipped =
        pattern!(r#"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#);
    skipped.replace_all(text, |found: &regex::Captures| " ".repeat(found[0].len())).into_owned()
}

/// The function or class that a statement defines.
pub fn defined_name(code: &str) -> Option<&str> {
    let definition = pattern!(
        r"^(?:export )?(?:async )?(?:def|class|function) +(\w+)|^(?:export )?(?:const |let |var |(?:module\.)?exports\.)(\w+) *= *(?:async )?(?:function|(?:\w+|\([^()]*\)) *=>)"
    );
    let found = definition.captures(code)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// The variables that `code` gives a value, or loops with.
pub fn assigned(code: &str) -> impl Iterator<Item = &str> {
    let target = pattern!(r"(?m)(?:^|[;:{])\s*([\w ,\[\]]+)=[^=>]|\bfor\W+([\w ,]+?) (?:in|of)\b");
    let lists = target.captures_iter(code).filter_map(|found| found.get(1).or(found.get(2)));
    let names = lists.flat_map(|list| identifiers(list.as_str()));
    names.filter(|name| !["const", "let", "var"].contains(name))
}

/// The names that a definition uses, other than its parameters and its own variables.
pub fn free_names(code: &str) -> impl Iterator<Item = &str> {
    let mut own = HashSet::new();
    if !identifiers(code).any(|word| word == "global") {
        own.extend(assigned(code));
    }
    let heads = pattern!(r"(?:def|function) *\w*\(([^)]*)|\(([^()]*)\) *=>|(\w+) *=>");
    for found in heads.captures_iter(code) {
        own.extend(found.iter().skip(1).flatten().flat_map(|list| identifiers(list.as_str())));
    }
    identifiers(code).filter(move |name| !own.contains(name))
}

/// The names in a test's `text`, without its own variables and the fields of its objects.
pub fn names_taken(text: &str) -> Vec<String> {
    let imports = text.lines().filter(|line| line.contains("import") || line.contains("require"));
    let imported: HashSet<_> = imports.flat_map(identifiers).collect();
    let free: HashSet<_> = free_names(text).collect();
    let uses = pattern!(r"(?-u)(?:(\w*)\.)?(\w+)(\()?").captures_iter(text);
    let is_taken = |found: &regex::Captures| {
        let is_reached = match found.get(1) {
            Some(owner) => imported.contains(owner.as_str()),
            None => free.contains(&found[2]),
        };
        is_reached || found.get(3).is_some() || imported.contains(&found[2])
    };
    let name_and_owner = |found: regex::Captures| {
        let owner = found.get(1).map(|own| own.as_str()).filter(|own| free.contains(own));
        let name = is_taken(&found).then(|| found[2].to_owned());
        owner.map(str::to_owned).into_iter().chain(name)
    };
    uses.flat_map(name_and_owner).collect()
}

/// Whether it checks a value, or prints more than a fixed text.
pub fn shows_value(code: &str) -> bool {
    let shows = ["print", "pprint", "assert", "console."].iter().any(|own| code.starts_with(own));
    shows && identifiers(code).any(|word| !["print", "console", "log"].contains(&word))
}
