//! An output with the places at which its program was given a line, which tell its prompts from its answers.

use bstr::ByteSlice;

use super::prompts::{values, without_requests};
use crate::language::pattern;
use crate::model::{Case, Data, Provisions};

const LARGEST: u64 = 1 << 20;

/// What was printed before the first line of input, between each two, and after the last.
#[derive(PartialEq)]
pub struct TypedOutput(Vec<Vec<u8>>);

impl TypedOutput {
    /// Splits the `usual` output, if `marked` is the same with a mark for each Enter.
    pub fn of(usual: &Data, marked: &Data) -> Option<Self> {
        let marked =
            (usual.len <= marked.len && marked.len <= LARGEST).then(|| marked.bytes())?.ok()?;
        let parts = Vec::from_iter(marked.split(|byte| *byte == Provisions::ENTER).map(Vec::from));
        (parts.concat() == *usual.bytes().ok()?).then_some(Self(parts))
    }

    /// Each line, and whether it is a prompt, which has no end but that of an Enter.
    fn lines(&self) -> impl Iterator<Item = (&[u8], bool)> {
        self.0.iter().enumerate().flat_map(move |(index, part)| {
            let is_prompt = move |line: &[u8]| index + 1 < self.0.len() && !line.ends_with(b"\n");
            part.lines_with_terminator().map(move |line| (line, is_prompt(line)))
        })
    }

    /// The output as a terminal shows it, less the input.
    pub fn as_shown(&self) -> Data {
        let ended =
            self.lines().flat_map(|(line, is_prompt)| [line, if is_prompt { b"\n" } else { b"" }]);
        Data::new(bstr::concat(ended))
    }

    /// What follows the first read, without the lines of the opening that a menu shows again.
    pub fn after_opening(&self) -> Option<Data> {
        let (opening, rest) = self.0.split_first()?;
        let shown = opening.lines().map(<[u8]>::trim_ascii).filter(|line| line.contains(&b' '));
        Some(Data::new(shown.take(40).fold(rest.concat(), |rest, line| rest.replace(line, " "))))
    }

    pub fn without_prompts(&self) -> Data {
        // A lone word is an answer, unless the program has printed one before it had any input.
        let asks_first = self.0[0].last().is_some_and(|end| *end == b' ');
        let has_value = |line: &[u8]| {
            pattern!(r"(?-u)^[ ,\t]*(?:-?\d+(?:\.\d+)?[ ,\t]*)+$|^ *-?\d+(?:\.\d+)?(?:,? |[A-Za-z][: ]|[A-Z][a-z])")
                .is_match(&line.to_str_lossy())
                || !asks_first && pattern!(r"^[a-z]+,? $").is_match(&line.to_str_lossy())
        };
        let kept = self
            .lines()
            .filter(|(line, is_prompt)| !is_prompt || starts_value(line) || has_value(line));
        Data::new(bstr::concat(kept.map(|(line, _)| line)))
    }

    /// The output without its opening, and without the last line before each later read, even if that is ended.
    pub fn without_possible_prompts(&self) -> Data {
        let without_last = |part: &Vec<u8>| {
            let start = part.trim_ascii_end().rfind_byte(b'\n').map_or(0, |at| at + 1);
            part[..start].to_vec()
        };
        let Some((last, earlier)) = self.0.split_last() else { return Data::default() };
        Data::new(bstr::concat(earlier.iter().skip(1).map(without_last).chain([last.clone()])))
    }

    /// Whether each prompt in which `extract` finds a value does nothing but ask.
    pub fn only_asks(&self, case: &Case) -> bool {
        self.has_no_values_in_prompts(case, without_requests)
    }

    /// Whether `extract` finds nothing in what `read` leaves of the prompts, apart from labels such as `Number 1: `.
    fn has_no_values_in_prompts(&self, case: &Case, read: fn(&[u8]) -> Vec<u8>) -> bool {
        let label = pattern!(
            r"(?i-u)^ *(?:element|grade|integer|item|mark|num|number|score|side|value) ?#?[1-9] ?[:=>] *$"
        );
        let is_harmless = |(line, is_prompt): (&[u8], bool)| {
            !is_prompt
                || label.is_match(&line.to_str_lossy())
                || values(case, &Data::new(read(line))).is_some_and(|found| found.is_empty())
        };
        case.settings.comparison.extract.is_some() && self.lines().all(is_harmless)
    }

    /// The reference's output without its prompts, if that gives `extract` other values, and takes none of the answer's.
    pub fn as_answer(&self, case: &Case) -> Option<Data> {
        let bare = self.without_prompts();
        let [in_usual, in_shown, in_bare] =
            [&Data::new(self.0.concat()), &self.as_shown(), &bare].map(|text| values(case, text));
        let is_whole = in_bare == in_shown
            || in_bare.as_ref().is_some_and(|found| !found.is_empty())
                && self.has_no_values_in_prompts(case, <[u8]>::to_vec);
        (is_whole && in_bare != in_usual).then_some(bare)
    }

    /// The output with a gap after each prompt whose number, dash or dot runs into a number, if it has one. With
    /// `drops_ends`, those ends are left out, and so is a word that runs into a word.
    /// No line end is added, since a program may have forgotten it.
    pub fn parted(&self, drops_ends: bool) -> Option<Data> {
        let (usual, mut offset, mut text) = (self.0.concat(), 0, Vec::new());
        for (prompt, is_prompt) in self.lines() {
            offset += prompt.len();
            if !is_prompt {
                text.extend(prompt);
                continue;
            }
            let rest = &usual[offset..];
            let before_word = prompt.trim_end_with(char::is_alphabetic);
            if drops_ends
                && before_word.ends_with(b" ")
                && before_word.len() < prompt.len()
                && rest.first().is_some_and(u8::is_ascii_alphabetic)
            {
                text.extend(before_word);
                continue;
            }
            let words = without_end(prompt);
            let is_open = words.len() < prompt.len()
                && !starts_value(prompt)
                && words.chars().any(char::is_alphabetic)
                && matches!(rest, [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..]);
            text.extend(if is_open && drops_ends { words } else { prompt });
            text.extend(if is_open { &b": "[..] } else { b"" });
        }
        (text != usual).then(|| Data::new(text))
    }
}

fn without_end(prompt: &[u8]) -> &[u8] {
    prompt.trim_end_with(|c| c.is_ascii_digit() || c == '-' || c == '.')
}

/// After a colon, a number is the start of a value.
fn starts_value(prompt: &[u8]) -> bool {
    let (words, end) = prompt.split_at(without_end(prompt).len());
    match words {
        [.., b':' | b'=', b' '] => !end.is_empty(),
        [.., b':' | b'='] => end.iter().any(u8::is_ascii_digit),
        _ => false,
    }
}
