//! The names of a suite's tests, into which test runners write the tests' parameters.

use std::collections::{HashMap, HashSet};

/// The name without the parameters that pytest and JUnit add, as in `add[1-2]` and `add(int)[1]`.
pub fn function_of(name: &str) -> &str {
    name.split(['[', '(']).next().unwrap_or(name)
}

/// Takes each test's name and whether it is hidden, and returns the names that students may see. All
/// of them differ.
pub fn public_names<'a>(tests: impl Iterator<Item = (&'a str, bool)> + Clone) -> Vec<String> {
    let taken: HashSet<_> = tests.clone().map(|(name, _)| name).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let public = |(name, hidden): (&'a str, bool)| {
        let Some(stem) = before_parameters(name).filter(|_| hidden) else { return name.to_owned() };
        let count = counts.entry(stem).or_default();
        loop {
            *count += 1;
            let label = format!("{stem}[hidden {count}]");
            if !taken.contains(label.as_str()) {
                return label;
            }
        }
    };
    tests.map(public).collect()
}

/// The part of a name that its author wrote as identifiers, unless that is all of it. Runners put
/// parameters in brackets, after a slash, after `_NUMBER_`, or anywhere in a sentence.
fn before_parameters(name: &str) -> Option<&str> {
    let name = name.strip_suffix("()").unwrap_or(name);
    let mut kept = 0;
    let mut start = 0;
    for part in name.split(['.', ':']) {
        let length = part.find(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
        let (word, rest) = part.split_at(length.unwrap_or(part.len()));
        let is_identifier = !word.starts_with(char::is_numeric)
            && (rest.is_empty() || rest.starts_with(['[', '(', '/']));
        let before_index = before_index(word);
        if is_identifier && !word.is_empty() {
            kept = start + before_index.unwrap_or(word).len();
        }
        if !is_identifier || !rest.is_empty() || before_index.is_some() {
            return Some(if kept == 0 { "test" } else { &name[..kept] });
        }
        start += part.len() + 1;
    }
    None
}

/// `ddt` and `parameterized` name a test `test_add_INDEX_PARAMETERS`. `test_1_add` is not such a name.
fn before_index(word: &str) -> Option<&str> {
    let is_at_index = |&(at, _): &(usize, &str)| {
        let (number, _) = word[at + 1..].split_once('_').unwrap_or_default();
        &word[..at] != "test" && number.parse::<u64>().is_ok()
    };
    word.match_indices('_').find(is_at_index).map(|(at, _)| &word[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_name_keeps_only_its_identifiers() {
        for (name, public) in [
            ("test_stack.test_pop", "test_stack.test_pop"),
            ("t.test_1_push", "t.test_1_push"),
            ("Outer$Inner.adds()", "Outer$Inner.adds()"),
            ("tests::adds", "tests::adds"),
            ("t.test_add[1.5-secret]", "t.test_add[hidden 1]"),
            ("SumTest.adds(int, int)[1] 17, 25", "SumTest.adds[hidden 1]"),
            ("SumTest.[1] 17, 25", "SumTest[hidden 1]"),
            ("sum.TestAdd/17+25", "sum.TestAdd[hidden 1]"),
            ("t.Sum.test_add_0_secret", "t.Sum.test_add[hidden 1]"),
            ("test.racecar is a palindrome", "test[hidden 1]"),
            ("racecar is a palindrome", "test[hidden 1]"),
            ("t.1234", "t[hidden 1]"),
        ] {
            assert_eq!(public_names([(name, true)].into_iter()), [public]);
            assert_eq!(public_names([(name, false)].into_iter()), [name]);
        }
    }

    #[test]
    fn public_names_never_collide() {
        let tests = [("f[a]", true), ("f[hidden 1]", false), ("f[b]", true)];
        assert_eq!(public_names(tests.into_iter()), ["f[hidden 2]", "f[hidden 1]", "f[hidden 3]"]);
    }
}
