//! Prompts such as `Even or odd?`, which hold every answer that a search could look for.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::compare::is_search;
use crate::language::pattern;
use crate::model::{Case, Data, Kind};

pub const UNSURE: &str = "the expected word is only in a title, a menu or a question; give the score in the adjustments file";
/// A case that looks for one of these is about the prompt.
const OF_PROMPTS: &str = "bye choice choose enter exit hello input menu name number option password please quit select usage username welcome";
const LARGEST: usize = 1 << 16;

/// The words and short phrases that a problem's cases search for, in small letters, each with an input and any command that lead to it.
#[derive(Default, Serialize)]
pub struct Alternatives(BTreeMap<String, (Data, Option<String>)>);

fn word_of(case: &Case) -> Option<String> {
    let how = &case.settings.comparison;
    let is_searched =
        is_search(how.mode) && how.extract.is_none() && case.settings.checker.is_none();
    let text = case
        .kind
        .prints()
        .or(case.kind.expected())
        .filter(|own| is_searched && own.len < 40)?
        .start_of_text(40);
    let words = pattern!(r"^(?:\(\?i\))?(?:\\b)?([A-Za-z]+(?: [A-Za-z]+){0,4})(?:\\b)?$");
    let words = words.captures(text.trim())?[1].to_lowercase();
    let asks = || pattern!(r"^(?:choose|enter|please|select|type|welcome) |menu").is_match(&words);
    (OF_PROMPTS.split(' ').all(|own| own != words) && !asks()).then_some(words)
}

impl Alternatives {
    pub fn of(cases: &[Case]) -> Self {
        // Cases with one input may well look for each word of a prompt.
        let words = Vec::from_iter(cases.iter().filter_map(|case| {
            Some((
                word_of(case)?,
                (
                    case.input.digest,
                    case.kind
                        .command()
                        .filter(|line| line.starts_with("echo ") || line.starts_with("printf ")),
                ),
            ))
        }));
        let has_own_inputs = |word: &String| {
            let inputs = || words.iter().filter(|own| own.0 == *word).map(|own| own.1);
            !words.iter().any(|(other, input)| other != word && inputs().any(|own| own == *input))
        };
        let distinct = BTreeSet::from_iter(words.iter().map(|own| own.0.clone()));
        // A phrase is one answer among several only beside one like it, as `is even` is beside `is odd`.
        let has_sibling = |phrase: &String| {
            let is_alike = |other: &String| {
                phrase.split(' ').next() == other.split(' ').next()
                    || phrase.contains(other)
                    || other.contains(phrase)
            };
            !phrase.contains(' ') || distinct.iter().any(|other| other != phrase && is_alike(other))
        };
        let with_input = |word: &String| {
            let case = cases.iter().find(|case| word_of(case).as_ref() == Some(word))?;
            Some((word.clone(), (case.input.clone(), case.kind.command().map(str::to_owned))))
        };
        Self(
            distinct
                .iter()
                .take(20)
                .filter(|own| has_own_inputs(own) && has_sibling(own))
                .filter_map(with_input)
                .collect(),
        )
    }

    /// Whether `case` looks for one of them.
    pub fn is_about(&self, case: &Case) -> bool {
        self.0.len() > 1 && word_of(case).is_some_and(|word| self.0.contains_key(&word))
    }

    /// Whether `output` holds the answer to `case`, and another's or what may be one.
    pub fn are_in(&self, output: &Data, case: &Case) -> bool {
        self.is_about(case) && {
            let text = output.start_of_text(LARGEST);
            self.among(&text) + usize::from(text.contains(" or ")) > 1
        }
    }

    pub fn are_several_in(&self, output: &Data) -> bool {
        self.among(&output.start_of_text(LARGEST)) > 1
    }

    /// `output` without each question or title that offers such a choice, wherever that stands.
    pub fn without_questions(&self, output: &Data) -> Option<Data> {
        let question = pattern!(
            r"(?i-u)[a-z]+(?: */ *| or (?:an? )?)[a-z]+(?: ?[?:)]| (?:checker|game|program))"
        );
        let old = (output.len <= LARGEST as u64).then(|| output.start_of_text(LARGEST))?;
        let text =
            question.replace_all(&old, |found: &regex::Captures| match self.among(&found[0]) {
                0 | 1 => found[0].to_owned(),
                _ => "?".into(),
            });
        (text != old).then(|| Data::new(&*text))
    }

    /// `case` with an input or a command whose answer is another, and does not hold its own.
    pub fn with_other_input(&self, case: &Case) -> Option<Case> {
        let word = word_of(case)?;
        let (_, (input, line)) = self.0.iter().find(|(other, _)| !other.contains(&word))?;
        let mut other = Case { input: input.clone(), ..case.clone() };
        match (&mut other.kind, line) {
            (Kind::Run(_), None) if input.len > 0 && case.input.len > 0 => {}
            (Kind::Command(own), Some(line)) => own.line.clone_from(line),
            _ => return None,
        }
        Some(other)
    }

    fn among(&self, text: &str) -> usize {
        let text = pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "");
        let words =
            Vec::from_iter(text.split(|c: char| !c.is_alphabetic()).filter(|own| !own.is_empty()));
        let text = format!(" {} ", words.join(" ").to_lowercase());
        self.0.keys().filter(|own| text.contains(&format!(" {own} "))).count()
    }
}

/// `output` without each label such as `Even or odd:`, in which `extract` would find both answers.
pub fn without_offers(output: &Data, case: &Case) -> Option<Data> {
    let is_extracted = case.settings.comparison.extract.is_some() && output.len <= LARGEST as u64;
    let old = is_extracted.then(|| output.start_of_text(LARGEST))?;
    let text = pattern!(r"(?i-u)[a-z]+(?: */ *| or )[a-z]+ ?[?:)]").replace_all(&old, "?");
    (text != old).then(|| Data::new(&*text))
}
