//! Prompts such as `Even or odd?`, which hold every answer that a search could look for.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::compare::is_search;
use crate::language::pattern;
use crate::model::{Case, Data};

const LARGEST: u64 = 1 << 16;
pub const LEFT_OUT: &str = "A list of the possible answers was not taken for an answer.";

/// The single words that a problem's cases search for, in small letters.
#[derive(Default, Serialize)]
pub struct Alternatives(BTreeSet<String>);

fn word_of(case: &Case) -> Option<String> {
    let how = &case.settings.comparison;
    let is_searched =
        is_search(how.mode) && how.extract.is_none() && case.settings.checker.is_none();
    let text = case.kind.expected().filter(|own| is_searched && own.len < 40)?.excerpt(40).ok()?;
    let word = pattern!(r"^(?:\(\?i\))?(?:\\b)?([A-Za-z]+)(?:\\b)?$").captures(text.trim())?;
    Some(word[1].to_lowercase())
}

impl Alternatives {
    pub fn of(cases: &[Case]) -> Self {
        // Cases with one input may well look for each word of a prompt.
        let words = Vec::from_iter(
            cases.iter().filter_map(|case| Some((word_of(case)?, case.input.digest))),
        );
        let has_own_inputs = |word: &String| {
            let inputs = || words.iter().filter(|own| own.0 == *word).map(|own| own.1);
            !words.iter().any(|(other, input)| other != word && inputs().any(|own| own == *input))
        };
        let distinct = BTreeSet::from_iter(words.iter().map(|own| own.0.clone()));
        Self(distinct.into_iter().take(20).filter(has_own_inputs).collect())
    }

    /// `output` without each list that holds the answer to `case` and another.
    pub fn without_lists(&self, output: &Data, case: &Case) -> Option<Data> {
        let word = (self.0.len() > 1 && output.len <= LARGEST).then(|| word_of(case))??;
        let list = pattern!(r"[A-Za-z]+(?:(?:, *| */ *|,? (?:or|OR|Or) (?:an? )?)[A-Za-z]+)+");
        let old = output.excerpt(LARGEST as usize).ok()?;
        let text = list.replace_all(&old, |found: &regex::Captures| {
            let words = found[0].split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
            let answers = BTreeSet::from_iter(words.filter(|own| self.0.contains(own)));
            let is_choice = pattern!(r"/| (?:or|OR|Or) ").is_match(&found[0]);
            if is_choice && answers.len() > 1 && answers.contains(&word) {
                "…".into()
            } else {
                found[0].to_owned()
            }
        });
        (text != old).then(|| Data::new(&*text))
    }
}
