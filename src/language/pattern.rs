//! Regular expressions that are compiled only once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;

/// A `&'static Regex` for a literal pattern.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// A pattern from a language's table, if it is valid.
pub fn compiled(pattern: &str) -> Option<Arc<Regex>> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Arc<Regex>>>>> =
        LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let compile = || Regex::new(pattern).ok().map(Arc::new);
    compiled.entry(pattern.to_owned()).or_insert_with(compile).clone()
}

/// Whether a pattern from a language's table matches `text`. An invalid pattern matches nothing.
pub fn is_match(pattern: &str, text: &str) -> bool {
    compiled(pattern).is_some_and(|regex| regex.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pattern is compiled when it is first used, which for some is on a rare hand-in.
    #[test]
    fn every_pattern_in_the_source_is_valid() {
        let literal = pattern!(r##"(?s)pattern!\(\s*(?:r"([^"]*)"|r#"(.*?)"#)\s*\)"##);
        let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let entries = walkdir::WalkDir::new(source).into_iter().flatten();
        let texts = entries.flat_map(|own| std::fs::read_to_string(own.path()));
        let mut count = 0;
        for text in texts {
            for found in literal.captures_iter(&text) {
                Regex::new(found.extract::<1>().1[0]).unwrap();
                count += 1;
            }
        }
        assert!(count > 100, "{count}");
    }
}
