//! Turns lines into the rows of a diff. It cuts them to fit, escapes them, and emphasises where
//! they differ.

use std::ops::Range;

use super::align::align;
use super::number::{Number, Preceding};
use super::text::{
    char_start, clip, first_char, forward, is_space, is_word, starts_with_word, trim_end,
};
use super::walk::{agree, difference, in_mode};
use super::window::Line;
use crate::model::{Comparison, DiffLine, Mode, escape_controls, escape_line};

/// At most this many characters of a line are shown.
const WIDTH: usize = 120;

/// The comparison goes this many characters past what is shown, so that the cut does not look like
/// a difference.
const OVERSCAN: usize = 24;

/// A word that is longer than this is compared letter by letter.
const LONGEST_WORD: usize = 24;

/// Returns the pieces of a line that has nothing to emphasise.
pub fn plain(line: &Line) -> Vec<String> {
    RowDraft::new(line, 0).pieces()
}

/// Returns the rows for lines that do not agree: first the expected lines, and then the program's.
pub fn rows<'a>(how: &Comparison, expected: &[Line<'a>], actual: &[Line<'a>]) -> Vec<DiffLine> {
    let (mut e, mut a) = (Vec::new(), Vec::new());
    for (x, y) in expected.iter().zip(actual) {
        let (i, j) = match (x.focus, y.focus) {
            (Some(i), Some(j)) => (i, j),
            // In `tokens` mode, a line without a focus here is the last line of an output that has
            // ended.
            (Some(i), None) if how.mode == Mode::Tokens => (i, y.text.len()),
            (None, Some(j)) if how.mode == Mode::Tokens => (x.text.len(), j),
            // Tokens may have moved between lines, and then a shared start means nothing.
            _ if how.mode == Mode::Tokens && expected.len() != actual.len() => (0, 0),
            _ => difference(how, x.text, y.text).unwrap_or((x.text.len(), y.text.len())),
        };
        let with_ending = x.ending != y.ending;
        e.push(RowDraft { with_ending, cut_short: splits_word(y.text, j), ..RowDraft::new(x, i) });
        a.push(RowDraft { with_ending, cut_short: splits_word(x.text, i), ..RowDraft::new(y, j) });
    }
    let pairs = e.len();
    let alone = |line| RowDraft::new(line, line.focus.unwrap_or(0));
    e.extend(expected[pairs..].iter().map(alone));
    a.extend(actual[pairs..].iter().map(alone));

    if how.mode == Mode::Tokens {
        // Line breaks do not count, so a token may match one on any line.
        emphasise(how, &mut e, &mut a);
    } else {
        for (x, y) in e.chunks_mut(1).zip(a.chunks_mut(1)) {
            emphasise(how, x, y);
        }
        e[pairs..].iter_mut().chain(&mut a[pairs..]).for_each(RowDraft::reveal_if_blank);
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

/// The smallest thing that can be emphasised: a number, a word or a single character.
struct Unit<'a> {
    draft: usize,
    start: usize,
    text: &'a [u8],
    /// In `tokens` mode spaces are not units, so this flag is what tells `a,b` from `a, b`.
    starts_token: bool,
}

fn emphasise<'a>(how: &Comparison, expected: &mut [RowDraft<'a>], actual: &mut [RowDraft<'a>]) {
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
        let spacing = non_space_bytes(e).eq(non_space_bytes(a));
        for (units, drafts) in [(e, &mut *expected), (a, &mut *actual)] {
            for run in units.chunk_by(|x, y| x.draft == y.draft) {
                let (first, last) = (&run[0], &run[run.len() - 1]);
                let range = first.start..last.start + last.text.len();
                drafts[first.draft].marks.push(Mark { range, spacing });
            }
        }
    }
}

fn non_space_bytes<'a>(units: &'a [Unit]) -> impl Iterator<Item = u8> + 'a {
    units.iter().flat_map(|unit| unit.text).copied().filter(|&byte| !is_space(byte))
}

/// Splits each line into units, from its focus on. What comes before the focus is known to agree.
fn units<'a>(how: &Comparison, drafts: &[RowDraft<'a>]) -> Vec<Unit<'a>> {
    let tokens = how.mode == Mode::Tokens;
    let mut units = Vec::new();
    for (index, draft) in drafts.iter().enumerate() {
        let text = &draft.line.text[..forward(draft.line.text, draft.shown.end, OVERSCAN)];
        let (mut start, mut after) = (draft.shown.start, Preceding::Space);
        while start < text.len() {
            let rest = &text[start..];
            let (c, length) = first_char(rest);
            let (length, next) = match Number::scan(rest, after, how.icpc) {
                Some(number) if number.text.len() <= LONGEST_WORD || how.tolerance.is_some() => {
                    (number.text.len(), Preceding::Word)
                }
                _ if after == Preceding::Word => (length, after.then(c)),
                _ => (short_word(rest).unwrap_or(length), after.then(c)),
            };
            let reaches = start + length + usize::from(draft.cut_short) > draft.focus;
            if reaches && !(tokens && next == Preceding::Space) {
                let starts_token = tokens && after == Preceding::Space;
                units.push(Unit { draft: index, start, text: &rest[..length], starts_token });
            }
            (start, after) = (start + length, next);
        }
    }
    units
}

/// Returns whether `at` lies inside a word or a number.
fn splits_word(text: &[u8], at: usize) -> bool {
    let (before, after) = text.split_at(at);
    match (before, after) {
        ([.., b'0'..=b'9'], [b'.', b'0'..=b'9', ..]) => true,
        _ => bstr::decode_last_utf8(before).0.is_some_and(is_word) && starts_with_word(after),
    }
}

/// Returns the length of the word that starts `text`, unless it is longer than [`LONGEST_WORD`].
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

/// A row of the diff while it is being built.
struct RowDraft<'a> {
    line: Line<'a>,
    focus: usize,
    /// Whether the other line's word continues past the focus. If so, a word that stops there is
    /// part of the difference.
    cut_short: bool,
    shown: Range<usize>,
    marks: Vec<Mark>,
    with_ending: bool,
}

impl<'a> RowDraft<'a> {
    fn new(line: &Line<'a>, focus: usize) -> Self {
        let focus = char_start(line.text, focus);
        let shown = clip(line.text, focus, WIDTH);
        Self { line: *line, focus, cut_short: false, shown, marks: Vec::new(), with_ending: false }
    }

    /// Makes a blank line visible. Any other line that only one output has needs no emphasis.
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
            // Spaces are drawn as symbols wherever no visible text after them would reveal them.
            let text_end = trim_end(marked, is_space).len();
            let symbols_from = if mark.spacing || text_end == 0 {
                0
            } else if end == line.text.len() {
                text_end
            } else {
                marked.len()
            };
            push(&escape_controls(&marked[..symbols_from]), true);
            push(
                &escape_controls(&marked[symbols_from..]).replace(' ', "·").replace('\t', "→"),
                true,
            );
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
