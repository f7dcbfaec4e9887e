//! The little that a lexer must know about a file in order to compare it with others.

use super::table::{Entry, Facts, entries, shared_words};

/// The syntax that is assumed for a file that is code only by its `#!` line.
const SCRIPT_EXTENSION: &str = "sh";

#[derive(Clone, Copy)]
pub struct Syntax {
    /// Whether comments start with `#`. If not, they start with `//` or `/*`.
    pub hash_comments: bool,
    /// Whether a lone `'` marks a lifetime, and not the start of a string.
    pub lifetimes: bool,
}

impl Syntax {
    /// The syntax of a file, or `None` if it is not code.
    pub fn of(extension: &str, text: &str) -> Option<Self> {
        let extensions =
            |entry: &'static Entry| entry.language.extensions.iter().chain(&entry.facts.headers);
        let is_code = entries().flat_map(extensions).any(|own| own.eq_ignore_ascii_case(extension));
        if !is_code && !text.starts_with("#!") {
            return None;
        }
        let extension = if is_code { extension } else { SCRIPT_EXTENSION };
        let has = |fact: fn(&Facts) -> bool| {
            entries()
                .any(|entry| fact(&entry.facts) && extensions(entry).any(|own| own == extension))
        };
        Some(Self {
            hash_comments: has(|facts| facts.hash_comments),
            lifetimes: has(|facts| facts.lifetimes),
        })
    }

    pub fn is_keyword(word: &str) -> bool {
        shared_words().keywords.contains(word)
    }

    /// Whether a line that starts with `word` only says what the program uses.
    pub fn is_import_keyword(word: &str) -> bool {
        shared_words().import_keywords.iter().any(|keyword| keyword == word)
    }

    /// Whether the text that follows a `#` only says what the program uses.
    pub fn is_import_directive(text: &str) -> bool {
        let text = text.trim_start();
        shared_words().import_directives.iter().any(|directive| text.starts_with(directive))
    }
}
