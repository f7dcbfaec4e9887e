//! Finds a hint: one plain sentence on why an output is wrong. It is given only when the cause is
//! certain.
//!
//! Most causes are proved by comparing again with one rule relaxed. If the outputs then agree, that
//! rule was the only difference between them.

use std::io::{self, Read, Seek};

use bstr::ByteSlice;

use super::lookalike;
use super::text::{self, fold_into, is_blank, is_space, read_all};
use super::walk::{agree, agree_by, in_mode};
use super::window::Windows;
use crate::model::{Comparison, Folding, Hint, Mode};

/// Outputs larger than this are not compared again.
pub const LARGEST_OUTPUT: usize = 1 << 20;

/// At most this many prompts are looked for on one line.
const MOST_PROMPTS: usize = 256;

/// A phrase that starts with one of these words addresses the user, and is not an answer.
const PROMPT_WORDS: [&str; 10] =
    ["enter", "input", "please", "type", "give", "press", "welcome", "thank", "bye", "goodbye"];

pub fn find(
    how: &Comparison,
    windows: &Windows,
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> io::Result<Option<Hint>> {
    if let Some(hint) = at_end_of_output(windows) {
        return Ok(Some(hint));
    }
    if windows.expected.size.max(windows.actual.size) > LARGEST_OUTPUT as u64 {
        return Ok(None);
    }
    expected.rewind()?;
    actual.rewind()?;
    let (expected, actual) = (read_all(expected)?, read_all(actual)?);
    Ok(formatting(how, &expected, &actual)
        .or_else(|| order(how, &expected, &actual))
        .or_else(|| prompt(how, &expected, &actual))
        .or_else(|| sentences(how, &expected, &actual)))
}

/// Looks for a difference in formatting only: spacing, letter case, rounding or leading zeros. It
/// also works on single values.
pub fn formatting(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    if expected.len().max(actual.len()) > LARGEST_OUTPUT {
        return None;
    }
    let tokens = in_mode(how, Mode::Tokens);
    let (tight_e, tight_a) = (remove_spacing(expected), remove_spacing(actual));
    let agree_but_for_spacing =
        |how| agree(how, expected, actual) || agree(how, &tight_e, &tight_a);
    if agree_but_for_spacing(&tokens) {
        return Some(whitespace());
    }
    if agree(&ignoring_case(how), expected, actual) {
        return Some(letter_case());
    }
    if agree_but_for_spacing(&ignoring_case(&tokens)) {
        let text = "Your output differs only in its capital letters and its spacing.";
        return Some(Hint::new("letter_case", text));
    }
    rounding(how, expected, actual)
        .or_else(|| padding(&tokens, expected, actual))
        .or_else(|| lookalike::find(expected, actual, |e, a| agree(how, e, a)))
}

pub fn no_output(actual: &[u8]) -> Option<Hint> {
    let text = match actual {
        [] => "Your program printed nothing.",
        _ if is_blank(actual) => "Your program printed nothing but spaces or empty lines.",
        _ => return None,
    };
    Some(Hint::new("no_output", text))
}

fn whitespace() -> Hint {
    Hint::new("whitespace", "Your output differs only in its spaces or line breaks.")
}

fn letter_case() -> Hint {
    Hint::new("letter_case", "Your output differs only in its capital and small letters.")
}

pub fn ignoring_case(how: &Comparison) -> Comparison {
    Comparison { folding: Folding::Unicode, ..how.clone() }
}

/// Looks for a cause in how the outputs end. It needs only the windows, so it works on outputs of
/// any size.
fn at_end_of_output(Windows { expected, actual }: &Windows) -> Option<Hint> {
    if !actual.rest_is_blank() {
        return None;
    }
    if expected.rest_is_blank() {
        let text = match (expected.after(), actual.after()) {
            (b"\n", b"") if !actual.has_no_line() => {
                "Your output lacks only the newline at the end of its last line."
            }
            (b"", b"\n") => "Your output is right except for one newline too many at its end.",
            _ => return Some(whitespace()),
        };
        return Some(Hint::new("whitespace", text));
    }
    if actual.reaches_start() && is_blank(actual.before()) {
        return no_output(&[actual.before(), actual.after()].concat());
    }
    // The output must stop between two words: `1` is not a correct beginning of `12`.
    let between_words =
        expected.starts_token() || expected.after().first().is_some_and(|&byte| is_space(byte));
    (between_words && !is_blank(expected.after()) && !is_blank(actual.before())).then(|| {
        Hint::new("incomplete", "Your output is right as far as it goes, but it stops too early.")
    })
}

/// Removes all white space, except where it separates two numbers: `1 23` and `12 3` differ in more
/// than spacing.
fn remove_spacing(text: &[u8]) -> Vec<u8> {
    let numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    let mut tight = Vec::with_capacity(text.len());
    for token in text::tokens(text) {
        let (last, next) = (tight.last(), token.first());
        let digit = last.into_iter().chain(next).any(u8::is_ascii_digit);
        if digit && last.is_some_and(numeric) && next.is_some_and(numeric) {
            tight.push(b' ');
        }
        tight.extend_from_slice(token);
    }
    tight
}

fn rounding(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let mut rounded = false;
    let agreed = agree_by(how, expected, actual, |e, a| {
        if e.text == a.text || how.tolerance.is_some_and(|t| e.admits(a, t, how.icpc)) {
            return true;
        }
        rounded = e.differs_by_rounding(a);
        rounded
    });
    let text =
        "Your numbers differ only in how they are rounded or in how many decimals they show.";
    (agreed && rounded).then(|| Hint::new("rounding", text))
}

/// Detects numbers that differ only in leading zeros, such as `0:1:0` for `00:01:00`.
fn padding(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let unpadded = |text: &[u8]| {
        let (mut kept, mut digits) = (Vec::<u8>::new(), Vec::new());
        for run in remove_spacing(text).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            // Zeros after a decimal mark are part of the value.
            let is_whole = run[0].is_ascii_digit() && !matches!(kept.last(), Some(b'.' | b','));
            let zeros = run[..run.len() - 1].iter().take_while(|&&byte| is_whole && byte == b'0');
            digits.extend(is_whole.then_some(run.len()));
            kept.extend(&run[zeros.count()..]);
        }
        (kept, digits)
    };
    let ((expected, widths), (actual, own_widths)) = (unpadded(expected), unpadded(actual));
    let text = "Your numbers differ only in their leading zeros.";
    (widths != own_widths && agree(how, &expected, &actual)).then(|| Hint::new("padding", text))
}

fn order(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let sorted = |output| {
        let mut folded = Vec::new();
        fold_into(&mut folded, output, how.folding);
        let mut lines: Vec<&[u8]> = text::lines(&folded).collect();
        lines.sort_unstable();
        (lines.join(&b'\n'), lines.windows(2).all(|pair| pair[0] != pair[1]))
    };
    let ((expected, distinct), (actual, _)) = (sorted(expected), sorted(actual));
    // When there are only two repeated answers, such as YES and NO, two wrong ones look like a
    // swap. So the hint needs lines that are all different, or of more than two kinds.
    let varied = distinct || {
        let mut kinds: Vec<_> = expected.lines().collect();
        kinds.dedup();
        kinds.len() > 2
    };
    (varied && agree(how, &expected, &actual))
        .then(|| Hint::new("order", "Your output has the right lines, but in a different order."))
}

/// Detects an output that has every expected line, in order, and otherwise only prompts or labels.
fn prompt(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let non_blank_lines =
        |output| text::lines(output).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let mut wanted = non_blank_lines(expected).peekable();
    wanted.peek()?;
    let mut extra = false;
    for line in non_blank_lines(actual) {
        let mut rests =
            std::iter::successors(Some(line), |rest| past_prompt(rest)).take(MOST_PROMPTS);
        let answer = wanted.peek().and_then(|answer| {
            let label = rests.clone().last().and_then(|rest| past_label(rest, answer));
            rests.clone().chain(label).find(|rest| agree(how, answer, rest))
        });
        match answer {
            Some(rest) => {
                extra |= rest.len() < line.len();
                wanted.next();
            }
            None if rests
                .any(|rest| rest.is_empty() || addresses_user(rest) && !has_digit(rest)) =>
            {
                extra = true
            }
            None => return None,
        }
    }
    (extra && wanted.next().is_none()).then(extra_text)
}

/// Detects sentences before the numbers, when the expected output has only numbers. This works in
/// any human language.
fn sentences(how: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let has_letter = |word: &&[u8]| word.chars().any(char::is_alphabetic);
    if has_letter(&expected) || is_blank(expected) {
        return None;
    }
    let mut numbers: Vec<&[u8]> = Vec::new();
    for line in text::lines(actual) {
        let words: Vec<_> = text::tokens(line).collect();
        let (sentence, rest) =
            words.split_at(words.iter().rposition(has_letter).map_or(0, |at| at + 1));
        // A prompt such as "Insira 3 números:" may have a number as its second word. Any other
        // number in a sentence could be an answer.
        let asks = rest.is_empty() || sentence.last().is_some_and(|word| word.ends_with(b":"));
        let is_plain = |(position, word): (usize, &&[u8])| {
            !has_digit(word) || asks && position == 1 && sentence[0].len() > 4
        };
        let is_sentence = sentence.len() >= 3 && sentence.iter().enumerate().all(is_plain);
        if !sentence.is_empty() && (!is_sentence || has_negation(line)) {
            return None;
        }
        numbers.extend(rest);
    }
    agree(&in_mode(how, Mode::Tokens), expected, &bstr::join(" ", numbers)).then(extra_text)
}

fn extra_text() -> Hint {
    let text = "The right answer is there, but with extra text such as a prompt or a label; \
                print only what the task asks for.";
    Hint::new("prompt", text)
}

/// Returns what follows a leading prompt, such as `Enter a number:` or `Sum =`.
fn past_prompt(line: &[u8]) -> Option<&[u8]> {
    let (phrase, rest) = line.split_at(line.find_byteset(b":?>=")?);
    let worded = phrase.chars().any(char::is_alphabetic);
    // Only a phrase that addresses the user may hold numbers. In any other they could be answers,
    // as in `max: 3 min: 1`.
    let fits = addresses_user(phrase) || (worded && !has_digit(phrase) && !has_negation(phrase));
    fits.then(|| rest[1..].trim_ascii_start())
}

/// Returns what follows a label such as `The sum is`, or a prompt with no punctuation. It applies
/// only if the answer is a number.
fn past_label<'a>(line: &'a [u8], answer: &[u8]) -> Option<&'a [u8]> {
    let starts_number = |byte: &u8| byte.is_ascii_digit() || *byte == b'-';
    answer.first().filter(|byte| starts_number(byte))?;
    let (phrase, rest) = line.split_at(line.iter().position(starts_number)?);
    let states = [&b" is "[..], b" are ", b" equals "].iter().any(|verb| phrase.ends_with(verb));
    ((states && !has_negation(phrase)) || (addresses_user(phrase) && phrase.ends_with(b" ")))
        .then_some(rest)
}

fn has_digit(phrase: &[u8]) -> bool {
    phrase.iter().any(u8::is_ascii_digit)
}

fn addresses_user(phrase: &[u8]) -> bool {
    words(phrase).next().is_some_and(|first| is_among(first, &PROMPT_WORDS))
        && !has_negation(phrase)
}

/// Returns whether the phrase has a word such as "not", which changes the meaning of what follows.
fn has_negation(phrase: &[u8]) -> bool {
    words(phrase).any(|word| is_among(word, &["no", "not", "error", "invalid"]))
}

fn words(phrase: &[u8]) -> impl Iterator<Item = &[u8]> {
    phrase.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}
