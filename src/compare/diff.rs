//! Builds a diff, by aligning the lines of the two windows.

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
    let mut rows: Vec<DiffLine> = earlier
        .take_while(|(e, a)| lines_agree(how, e, a))
        .map(|(e, a)| context_row(e, a))
        .collect();
    rows.reverse();

    // In `tokens` mode, the two lines that hold the difference may look alike although their tokens
    // are out of step. So these two lines never count as agreeing.
    let blocks = align(e.len(), a.len(), |i, j| (i, j) != (0, 0) && lines_agree(how, &e[i], &a[j]));
    let (mut i, mut j) = (0, 0);
    for (index, block) in blocks.iter().enumerate() {
        let rows_left = MOST_ROWS - rows.len();
        let (mut m, mut n) = (block.expected.len(), block.actual.len());
        let last = index + 1 == blocks.len();
        if block.agrees {
            m = m.min(if last { rows_left.min(CONTEXT) } else { rows_left });
            n = m;
            rows.extend(e[i..i + m].iter().zip(&a[j..]).map(|(e, a)| context_row(e, a)));
        } else {
            // The other output continues past its window, so the surplus lines here may match lines
            // that were not read. They are left out.
            if last && expected.more {
                n = n.min(m.max(usize::from(index == 0)));
            }
            if last && actual.more {
                m = m.min(n.max(usize::from(index == 0)));
            }
            (m, n) = divide_rows(rows_left, m, n);
            rows.extend(inline::rows(how, &e[i..i + m], &a[j..j + n]));
        }
        (i, j) = (i + m, j + n);
        if (i, j) != (block.expected.end, block.actual.end) {
            break;
        }
    }
    Diff { rows, more: i < e.len() || j < a.len() || expected.more || actual.more }
}

/// Returns how many of `m` and `n` lines to show in `rows_left` rows, so that neither side crowds
/// out the other.
fn divide_rows(rows_left: usize, m: usize, n: usize) -> (usize, usize) {
    let half = rows_left / 2;
    (m.min(half.max(rows_left.saturating_sub(n))), n.min(half.max(rows_left.saturating_sub(m))))
}

/// Returns the index of the first line that belongs to the difference rather than to the context
/// before it.
fn first_differing(mode: Mode, lines: &[Line], window: &Window, other: &Window) -> usize {
    if mode != Mode::Exact && window.has_ended() {
        // This output has ended. Its last line differs only if the other output continues that
        // line.
        return lines.len().saturating_sub(usize::from(!other.starts_line()));
    }
    lines.partition_point(|line| line.number < window.position.line)
}

/// Counts the blank lines at the end of `before` that the other output lacks. When one output has
/// ended, the comparison skips such lines before it finds any text, but they belong to the
/// difference.
fn unmatched_blanks(before: &[Line], other: &[Line]) -> usize {
    let shared = other.last().map_or(0, |line| line.number);
    before.iter().rev().take_while(|line| line.number > shared && line.text.is_empty()).count()
}

fn lines_agree(how: &Comparison, e: &Line, a: &Line) -> bool {
    let cut = e.cut_before || e.cut_after || a.cut_before || a.cut_after;
    !cut && e.ending == a.ending && agree(how, e.text, a.text)
}

fn context_row(expected: &Line, actual: &Line) -> DiffLine {
    DiffLine {
        expected: Some(expected.number),
        actual: Some(actual.number),
        pieces: inline::plain(actual),
    }
}
