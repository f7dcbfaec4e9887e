//! Decides whether an output states a message, such as `prime`, among prompts and other text.
//!
//! Nothing marks where a prompt ends. So only the plain forms are called right or wrong, and the
//! rest is left to staff.

use std::collections::HashSet;

use bstr::ByteSlice;

/// Only so many of the lines after the message are kept, which bounds the memory for a flood.
const MOST_LINES: usize = 10_000;
/// A line with more words than this before the message may be a banner that explains the answers.
const LONGEST_DENIAL: usize = 6;

const DENIALS: [&str; 9] =
    ["no", "non", "none", "not", "nothing", "never", "cannot", "neither", "nor"];
/// Each of these makes a word's opposite, as in `invalid`.
const PREFIXES: [&str; 6] = ["in", "im", "un", "il", "ir", "dis"];
/// A prompt that has no punctuation is known by one of these.
const REQUESTS: [&str; 7] = ["enter", "type", "input", "please", "give", "choose", "select"];
/// A line with one of these may follow the answer without being another one.
const FAREWELLS: [&str; 10] =
    ["bye", "goodbye", "thank", "thanks", "exit", "exiting", "again", "press", "done", "usage"];
/// The message after one of these is still the whole answer.
const APOLOGIES: [&str; 4] = ["sorry", "oops", "unfortunately", "error"];
const PROMPT_ENDS: [char; 6] = [':', '?', '>', '=', '$', ']'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    Made,
    /// The message is absent, or the output denies it.
    NotMade,
    Unclear,
}

pub fn find(message: &[u8], output: &[u8]) -> Statement {
    let (message, output) = (message.to_str_lossy(), output.to_str_lossy());
    let each: Vec<_> = filled_lines(&message).map(|line| find_line(line, &output)).collect();
    if each.contains(&Statement::NotMade) {
        return Statement::NotMade;
    }
    let last = filled_lines(&message).next_back().unwrap_or_default();
    let mut backwards = filled_lines(&output).rev();
    let later = backwards.by_ref().take_while(|line| before(line, last).is_none());
    let mut answers: HashSet<_> =
        later.filter(|line| may_be_answer(line)).take(MOST_LINES).collect();
    // A line that also comes before the message is part of a menu.
    for line in backwards {
        answers.remove(line);
    }
    match each.contains(&Statement::Unclear) || !answers.is_empty() {
        true => Statement::Unclear,
        false => Statement::Made,
    }
}

/// Whether `text` has several words on a line, or one that reports a failure.
pub fn reads_as_message(text: &[u8]) -> bool {
    const FAILURES: [&str; 7] =
        ["error", "invalid", "undefined", "impossible", "none", "empty", "overflow"];
    let text = text.to_str_lossy();
    text.lines().any(|line| words(line).count() > 1)
        || words(&text).any(|word| is_among(&FAILURES, word))
}

fn filled_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The text before `end`, if `line` ends with that in either case.
fn before<'a>(line: &'a str, end: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(line.len().checked_sub(end.len())?)?;
    rest.eq_ignore_ascii_case(end).then_some(start)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c)).filter(|word| !word.is_empty())
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|own| own.eq_ignore_ascii_case(word))
}

fn is_denial(word: &str) -> bool {
    is_among(&DENIALS, word) || ["n't", "n’t"].iter().any(|end| before(word, end).is_some())
}

fn find_line(wanted: &str, output: &str) -> Statement {
    let (mut is_made, mut is_unclear, mut may_be_denied) = (false, false, false);
    for line in filled_lines(output) {
        let Some(start) = before(line, wanted) else {
            // The line may say `valid` where `invalid` is wanted, or `prime` for `not prime`.
            let said = Some(after_prompt(line).trim()).filter(|said| !said.is_empty());
            let opposite = wanted.split_once(' ').filter(|(first, _)| is_denial(first));
            let sentence = line.trim_end_matches(['.', '!']);
            let ended = opposite.and_then(|(_, rest)| before(sentence, rest));
            may_be_denied |= ended.is_some_and(|start| !words(start).any(is_denial));
            let first_word = said.and_then(|said| words(said).next()).unwrap_or_default();
            may_be_denied |=
                opposite.is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(first_word));
            // Only staff know whether the final mark matters.
            is_unclear |= before(sentence, wanted).is_some_and(|start| {
                judge_lead(after_prompt(start), &sentence[start.len()..]) == Statement::Made
            });
            match said.and_then(|said| before(wanted, said)) {
                Some(dropped) if is_among(&PREFIXES, dropped) => return Statement::NotMade,
                Some(dropped) => may_be_denied |= is_denial(dropped.trim()),
                None => {}
            }
            continue;
        };
        let lead = after_prompt(start);
        match judge_lead(lead, &line[start.len()..]) {
            Statement::Made => is_made = true,
            Statement::Unclear => is_unclear = true,
            Statement::NotMade if words(lead).count() > LONGEST_DENIAL => may_be_denied = true,
            Statement::NotMade => return Statement::NotMade,
        }
    }
    match (is_made, is_unclear) {
        (false, false) => Statement::NotMade,
        (true, _) if !may_be_denied => Statement::Made,
        _ => Statement::Unclear,
    }
}

/// What follows the last punctuation that can end a prompt or a sentence.
fn after_prompt(text: &str) -> &str {
    let text = text.rsplit(PROMPT_ENDS).next().unwrap_or_default();
    let ends = [". ", "! ", " - "].into_iter();
    let text = ends.fold(text, |text, end| text.rsplit(end).next().unwrap_or_default());
    let is_closed = text.trim_end().ends_with([')', '.']);
    if is_closed { "" } else { text }
}

/// Says what the words directly before the message make of it.
fn judge_lead(lead: &str, message: &str) -> Statement {
    let starts_sentence = message.starts_with(char::is_uppercase);
    let all: Vec<_> = words(lead).collect();
    let Some(&last) = all.last() else { return Statement::Made };
    let is_joined = lead.ends_with(last) && !starts_sentence;
    let is_request = all.iter().take(2).any(|word| is_among(&REQUESTS, word));
    let verb = all.iter().rfind(|word| !is_among(&["a", "an", "the"], word));
    let follows_verb =
        !is_joined && verb.is_some_and(|verb| is_among(&["is", "are", "was", "it's"], verb));
    // `See if it is prime` states nothing. In `See if it is prime 7 is prime`, the question is over.
    let mut clause = lead.rsplit(message).next().into_iter().flat_map(words);
    if follows_verb && clause.any(|word| is_among(&["if", "whether"], word)) {
        return Statement::Unclear;
    }
    if is_request {
        // In `Enter yes or no Invalid input`, the capital letter shows where the prompt ends.
        let may_deny = |word: &&str| is_denial(word) && !(starts_sentence && *word == "no");
        let may_be_prefixed = is_joined && PREFIXES.iter().any(|own| last.ends_with(own));
        return match may_be_prefixed || all.iter().any(may_deny) {
            true => Statement::Unclear,
            false => Statement::Made,
        };
    }
    if all.iter().any(|word| is_denial(word)) || is_joined && is_among(&PREFIXES, last) {
        return Statement::NotMade;
    }
    // The number in `7 not found` is what the message is about. That in `0 found` may be a count.
    let is_subject = all.len() <= 3
        && last.chars().all(|c| c.is_ascii_digit())
        && words(message).next().is_some_and(|word| word.eq_ignore_ascii_case("not"));
    let is_apology = all.len() == 1 && is_among(&APOLOGIES, last);
    match follows_verb || !is_joined && (is_subject || is_apology) {
        true => Statement::Made,
        false => Statement::Unclear,
    }
}

/// Whether a line after the message could be a second answer, and not a prompt or a farewell.
fn may_be_answer(line: &str) -> bool {
    let is_harmless = |word| is_among(&FAREWELLS, word) || is_among(&["enter", "please"], word);
    line.contains(char::is_alphanumeric)
        && !line.ends_with(PROMPT_ENDS)
        && !words(line).any(is_harmless)
}
