//! Lining up the two windows into rows: which lines agree, and which stand alone.

use super::align::align;
use super::inline;
use super::walk::agree;
use super::window::{Line, Window, Windows};
use crate::model::{Comparison, Diff, DiffLine, Mode};

const CONTEXT: usize = 3;
const MOST_ROWS: usize = 20;

pub fn build(how: &Comparison, windows: &Windows) -> Diff {
    let (expected, actual) = (windows.expected.lines(), windows.actual.lines());
    let mut first_e = first_differing(how.mode, &expected.list, &windows.expected, &windows.actual);
    let mut first_a = first_differing(how.mode, &actual.list, &windows.actual, &windows.expected);
    if how.mode == Mode::Lines {
        first_e -= unmatched_blanks(&expected.list[..first_e], &actual.list[..first_a]);
        first_a -= unmatched_blanks(&actual.list[..first_a], &expected.list[..first_e]);
    }
    let (before_e, e) = expected.list.split_at(first_e);
    let (before_a, a) = actual.list.split_at(first_a);

    let earlier = before_e.iter().rev().zip(before_a.iter().rev()).take(CONTEXT);
    let mut rows: Vec<DiffLine> =
        earlier.take_while(|(e, a)| lines_agree(how, e, a)).map(|(e, a)| agreeing(e, a)).collect();
    rows.reverse();

    // As tokens, the lines that hold the difference may look alike and yet be out of step.
    let blocks = align(e.len(), a.len(), |i, j| (i, j) != (0, 0) && lines_agree(how, &e[i], &a[j]));
    let (mut i, mut j) = (0, 0);
    for (index, block) in blocks.iter().enumerate() {
        let room = MOST_ROWS - rows.len();
        let (mut m, mut n) = (block.expected.len(), block.actual.len());
        let last = index + 1 == blocks.len();
        if block.agrees {
            m = m.min(if last { room.min(CONTEXT) } else { room });
            n = m;
            rows.extend(e[i..i + m].iter().zip(&a[j..]).map(|(e, a)| agreeing(e, a)));
        } else {
            // Lines past the end of the other window may well have partners outside it.
            if last && expected.more {
                n = n.min(m.max(usize::from(index == 0)));
            }
            if last && actual.more {
                m = m.min(n.max(usize::from(index == 0)));
            }
            (m, n) = share(room, m, n);
            rows.extend(inline::rows(how, &e[i..i + m], &a[j..j + n]));
        }
        (i, j) = (i + m, j + n);
        if (i, j) != (block.expected.end, block.actual.end) {
            break;
        }
    }
    Diff { rows, more: i < e.len() || j < a.len() || expected.more || actual.more }
}

/// How many of `m` and `n` lines to show in `room` rows, so that neither side hides the other.
fn share(room: usize, m: usize, n: usize) -> (usize, usize) {
    let half = room / 2;
    (m.min(half.max(room.saturating_sub(n))), n.min(half.max(room.saturating_sub(m))))
}

/// The index of the first line that is not context.
fn first_differing(mode: Mode, lines: &[Line], window: &Window, other: &Window) -> usize {
    if mode != Mode::Exact && window.has_ended() {
        // Its last line is at fault only if the other output carries that line on.
        return lines.len().saturating_sub(usize::from(!other.starts_line()));
    }
    lines.partition_point(|line| line.number < window.place.line)
}

/// When one output has ended, the walk passes blank lines in the other before it meets any text.
/// They belong to the difference.
fn unmatched_blanks(before: &[Line], other: &[Line]) -> usize {
    let shared = other.last().map_or(0, |line| line.number);
    before.iter().rev().take_while(|line| line.number > shared && line.text.is_empty()).count()
}

fn lines_agree(how: &Comparison, e: &Line, a: &Line) -> bool {
    let cut = e.cut_before || e.cut_after || a.cut_before || a.cut_after;
    !cut && e.ending == a.ending && agree(how, e.text, a.text)
}

fn agreeing(expected: &Line, actual: &Line) -> DiffLine {
    DiffLine {
        expected: Some(expected.number),
        actual: Some(actual.number),
        pieces: inline::plain(actual),
    }
}
