//! Finds the groups' patterns that match a case, without trying every pattern on every case.

use std::collections::HashMap;

use globset::{Glob, GlobMatcher};

const SPECIAL: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// Patterns are known by their numbers, in the order in which they were added.
#[derive(Default)]
pub struct PatternIndex {
    /// A pattern that is only a name needs no matcher.
    matchers: Vec<Option<GlobMatcher>>,
    by_name: HashMap<String, Vec<usize>>,
    /// Any other pattern is listed under the plain text that it starts with, or else ends with.
    by_start: HashMap<String, Vec<usize>>,
    by_end: HashMap<String, Vec<usize>>,
}

impl PatternIndex {
    pub fn add(&mut self, pattern: &str) -> Result<(), globset::Error> {
        let (table, text, matcher) =
            match (pattern.split_once(SPECIAL), pattern.rsplit_once(SPECIAL)) {
                (Some((start, _)), Some((_, end))) => {
                    // Beside `**`, a slash may match nothing.
                    let (start, end) = (start.trim_end_matches('/'), end.trim_start_matches('/'));
                    let matcher = Some(Glob::new(pattern)?.compile_matcher());
                    if start.len() >= end.len() {
                        (&mut self.by_start, start, matcher)
                    } else {
                        (&mut self.by_end, end, matcher)
                    }
                }
                _ => (&mut self.by_name, pattern, None),
            };
        table.entry(text.to_owned()).or_default().push(self.matchers.len());
        self.matchers.push(matcher);
        Ok(())
    }

    /// Returns the numbers of the patterns that match `name`.
    pub fn matches(&self, name: &str) -> Vec<usize> {
        let cuts = name.char_indices().map(|(at, _)| at).chain([name.len()]);
        let likely =
            cuts.flat_map(|at| [self.by_start.get(&name[..at]), self.by_end.get(&name[at..])]);
        let fits =
            |&number: &usize| self.matchers[number].as_ref().is_none_or(|glob| glob.is_match(name));
        likely.chain([self.by_name.get(name)]).flatten().flatten().copied().filter(fits).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_trying_every_pattern_finds() {
        let patterns =
            ["a", "a*", "*", "*-1", "**/b", "a/**", "a/**/b", "{a,é}-?", "[ab]", r"a\-1", "é*", ""];
        let mut index = PatternIndex::default();
        patterns.iter().for_each(|pattern| index.add(pattern).unwrap());
        for name in ["a", "b", "a-1", "é-1", "a/b", "a/x/b", "c"] {
            let fits =
                |&at: &usize| Glob::new(patterns[at]).unwrap().compile_matcher().is_match(name);
            let mut found = index.matches(name);
            found.sort();
            assert_eq!(found, Vec::from_iter((0..patterns.len()).filter(fits)), "{name}");
        }
    }
}
