//! Turning lines into rows: cut to fit, made visible, and emphasised where they differ.

use std::ops::Range;

use super::align::align;
use super::in_mode;
use super::number::{After, Number};
use super::text::{
    char_start, clip, first_char, forward, is_space, is_word, starts_with_word, trim_end,
};
use super::walk::{agree, difference};
use super::window::Line;
use crate::model::{Comparison, DiffLine, Mode, escape_controls, escape_line};

/// The most characters shown of a line.
const WIDTH: usize = 120;

/// How far to compare past what is shown, so that the cut does not look like a difference.
const OVERSCAN: usize = 24;

/// A longer word is compared letter by letter.
const LONGEST_WORD: usize = 24;

/// The pieces of a line with nothing to emphasise.
pub fn plain(line: &Line) -> Vec<String> {
    Draft::new(line, 0).pieces()
}

/// The rows for lines that do not agree: the expected ones, then the program's.
pub fn rows<'a>(how: &Comparison, expected: &[Line<'a>], actual: &[Line<'a>]) -> Vec<DiffLine> {
    let (mut e, mut a) = (Vec::new(), Vec::new());
    for (x, y) in expected.iter().zip(actual) {
        let (i, j) = match (x.focus, y.focus) {
            (Some(i), Some(j)) => (i, j),
            // As tokens, a line that lacks the focus here is the last of an output that has ended.
            (Some(i), None) if how.mode == Mode::Tokens => (i, y.text.len()),
            (None, Some(j)) if how.mode == Mode::Tokens => (x.text.len(), j),
            // Tokens may have moved between lines, and then a shared start means nothing.
            _ if how.mode == Mode::Tokens && expected.len() != actual.len() => (0, 0),
            _ => difference(how, x.text, y.text).unwrap_or((x.text.len(), y.text.len())),
        };
        let with_ending = x.ending != y.ending;
        e.push(Draft { with_ending, cut_short: splits_word(y.text, j), ..Draft::new(x, i) });
        a.push(Draft { with_ending, cut_short: splits_word(x.text, i), ..Draft::new(y, j) });
    }
    let pairs = e.len();
    let alone = |line| Draft::new(line, line.focus.unwrap_or(0));
    e.extend(expected[pairs..].iter().map(alone));
    a.extend(actual[pairs..].iter().map(alone));

    if how.mode == Mode::Tokens {
        // Line breaks do not count, so a token may find its partner on any line.
        emphasise(how, &mut e, &mut a);
    } else {
        for (x, y) in e.chunks_mut(1).zip(a.chunks_mut(1)) {
            emphasise(how, x, y);
        }
        e[pairs..].iter_mut().chain(&mut a[pairs..]).for_each(Draft::reveal_if_blank);
    }
    let e = e.iter().map(|d| DiffLine {
        expected: Some(d.line.number),
        actual: None,
        pieces: d.pieces(),
    });
    let a = a.iter().map(|d| DiffLine {
        expected: None,
        actual: Some(d.line.number),
        pieces: d.pieces(),
    });
    e.chain(a).collect()
}

/// A number, a word or a single character: the least that is emphasised.
struct Unit<'a> {
    draft: usize,
    start: usize,
    text: &'a [u8],
    /// As tokens, spaces are not units, yet `a,b` is not `a, b`.
    starts_token: bool,
}

fn emphasise<'a>(how: &Comparison, expected: &mut [Draft<'a>], actual: &mut [Draft<'a>]) {
    let (e, a) = (units(how, expected), units(how, actual));
    let exactly = in_mode(how, Mode::Exact);
    let lenient = *how != Comparison { mode: how.mode, ..Comparison::default() };
    let same = |i: usize, j: usize| {
        let (x, y) = (&e[i], &a[j]);
        x.starts_token == y.starts_token
            && (x.text == y.text || (lenient && agree(&exactly, x.text, y.text)))
    };
    for block in align(e.len(), a.len(), same).into_iter().filter(|block| !block.agrees) {
        let (e, a) = (&e[block.expected], &a[block.actual]);
        let spacing = ink(e).eq(ink(a));
        for (units, drafts) in [(e, &mut *expected), (a, &mut *actual)] {
            for run in units.chunk_by(|x, y| x.draft == y.draft) {
                let (first, last) = (&run[0], &run[run.len() - 1]);
                let range = first.start..last.start + last.text.len();
                drafts[first.draft].marks.push(Mark { range, spacing });
            }
        }
    }
}

fn ink<'a>(units: &'a [Unit]) -> impl Iterator<Item = u8> + 'a {
    units.iter().flat_map(|unit| unit.text).copied().filter(|&byte| !is_space(byte))
}

/// The units of each line from its focus on. What comes before the focus is known to agree.
fn units<'a>(how: &Comparison, drafts: &[Draft<'a>]) -> Vec<Unit<'a>> {
    let tokens = how.mode == Mode::Tokens;
    let mut units = Vec::new();
    for (index, draft) in drafts.iter().enumerate() {
        let text = &draft.line.text[..forward(draft.line.text, draft.shown.end, OVERSCAN)];
        let (mut start, mut after) = (draft.shown.start, After::Space);
        while start < text.len() {
            let rest = &text[start..];
            let (c, length) = first_char(rest);
            let (length, next) = match Number::scan(rest, after, how.icpc) {
                Some(number) if number.text.len() <= LONGEST_WORD || how.tolerance.is_some() => {
                    (number.text.len(), After::Word)
                }
                _ if after == After::Word => (length, after.then(c)),
                _ => (short_word(rest).unwrap_or(length), after.then(c)),
            };
            let reaches = start + length + usize::from(draft.cut_short) > draft.focus;
            if reaches && !(tokens && next == After::Space) {
                let starts_token = tokens && after == After::Space;
                units.push(Unit { draft: index, start, text: &rest[..length], starts_token });
            }
            (start, after) = (start + length, next);
        }
    }
    units
}

/// Whether `at` lies inside a word or a number.
fn splits_word(text: &[u8], at: usize) -> bool {
    let (before, after) = text.split_at(at);
    match (before, after) {
        ([.., b'0'..=b'9'], [b'.', b'0'..=b'9', ..]) => true,
        _ => bstr::decode_last_utf8(before).0.is_some_and(is_word) && starts_with_word(after),
    }
}

/// The length of the word that starts `text`, unless it is a long one.
fn short_word(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    for _ in 0..=LONGEST_WORD {
        match first_char(&text[length..]) {
            (Some(c), size) if is_word(c) => length += size,
            _ => return (length > 0).then_some(length),
        }
    }
    None
}

struct Mark {
    range: Range<usize>,
    /// Whether white space is all that differs here.
    spacing: bool,
}

/// A row in the making.
struct Draft<'a> {
    line: Line<'a>,
    focus: usize,
    /// The other line's word goes on past the focus, so a word that stops there is at fault.
    cut_short: bool,
    shown: Range<usize>,
    marks: Vec<Mark>,
    with_ending: bool,
}

impl<'a> Draft<'a> {
    fn new(line: &Line<'a>, focus: usize) -> Self {
        let focus = char_start(line.text, focus);
        let shown = clip(line.text, focus, WIDTH);
        Self { line: *line, focus, cut_short: false, shown, marks: Vec::new(), with_ending: false }
    }

    /// A line with no partner needs no emphasis, unless there would be nothing to see.
    fn reveal_if_blank(&mut self) {
        if self.line.text.is_empty() {
            self.line.ending = if self.line.ending.is_empty() { b"\n" } else { self.line.ending };
            self.with_ending = true;
        } else if trim_end(self.line.text, is_space).is_empty() {
            self.marks.push(Mark { range: self.shown.clone(), spacing: true });
        }
    }

    fn pieces(&self) -> Vec<String> {
        let Self { line, shown, .. } = self;
        let mut pieces = vec![String::new()];
        let mut push = |text: &str, emphasised: bool| {
            if !text.is_empty() && (pieces.len() % 2 == 0) != emphasised {
                pieces.push(String::new());
            }
            let last = pieces.len() - 1;
            pieces[last].push_str(text);
        };
        if line.cut_before || shown.start > 0 {
            push("…", false);
        }
        let mut at = shown.start;
        for mark in self.marks.iter().take_while(|mark| mark.range.start < shown.end) {
            let end = mark.range.end.min(shown.end);
            push(&escape_controls(&line.text[at..mark.range.start]), false);
            let marked = &line.text[mark.range.start..end];
            // Spaces with nothing beside them to give them away must be drawn, too.
            let ink = trim_end(marked, is_space).len();
            let drawn = if mark.spacing || ink == 0 {
                0
            } else if end == line.text.len() {
                ink
            } else {
                marked.len()
            };
            push(&escape_controls(&marked[..drawn]), true);
            push(&escape_controls(&marked[drawn..]).replace(' ', "·").replace('\t', "→"), true);
            at = end;
        }
        push(&escape_controls(&line.text[at..shown.end]), false);
        if line.cut_after || shown.end < line.text.len() {
            push("…", false);
        } else if self.with_ending {
            push(&escape_line(&escape_controls(line.ending)), true);
        }
        pieces
    }
}
