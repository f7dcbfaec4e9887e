//! The tables of submissions and of totals.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, style_of};
use crate::model::{KIB, Role, Verdict, escape_line, shorten, show_millis, show_size};
use crate::report::view::{Audience, ProblemView, View, Work};

/// The most rows in a table. A longer one omits accepted submissions, and is then cut off.
const MOST_ROWS: usize = 400;

type Cell = (Style, String);

/// `right` has a letter for each column: `r` to align it right.
fn table(page: &mut Page, right: &str, rows: &[Vec<Cell>]) {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|(_, text)| text.width())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..right.len()).map(width).collect();
    for row in rows {
        let last = row.iter().rposition(|(_, text)| !text.is_empty()).unwrap_or(0);
        for (column, ((style, text), side)) in
            row.iter().zip(right.chars()).enumerate().take(last + 1)
        {
            let padding = " ".repeat(widths[column] - text.width());
            let (before, after) = if side == 'r' {
                (padding.as_str(), "")
            } else {
                ("", if column == last { "" } else { padding.as_str() })
            };
            page.put(PLAIN, if column == 1 { " " } else { "  " })
                .put(PLAIN, before)
                .put(*style, text)
                .put(PLAIN, after);
        }
        page.end();
    }
}

fn score(score: Option<f64>, most: f64) -> String {
    score.map_or("–".into(), |score| format!("{score}/{most}"))
}

fn name(text: &str) -> String {
    shorten(&escape_line(text), 60)
}

fn row<A: Audience>(submission: Work<A>) -> Vec<Cell> {
    let mark = match submission.verdict {
        Verdict::JudgeError => (style_of(Verdict::JudgeError), "!"),
        Verdict::Skipped => (DIM, "-"),
        _ if submission.fell_short() => (BAD, "✗"),
        _ => (GOOD, "✓"),
    };
    let peak = submission.peak().map(|(cpu, memory)| [show_millis(cpu), show_size(memory * KIB)]);
    let [time, memory] = peak.unwrap_or_default();
    let note = match (&submission.declared, &submission.surprise) {
        _ if submission.role == Role::Reference => (DIM, "reference".into()),
        _ if submission.verdict == Verdict::Skipped => {
            (DIM, submission.reason.unwrap_or_default().to_owned())
        }
        _ if submission.fails_only_generated_input() => (BAD, "fails a generated input".into()),
        (Some(declared), Some(_)) => (BAD, format!("declared {declared}")),
        (Some(_), None) if submission.verdict.is_failure() => (DIM, "as declared".into()),
        _ => (
            DIM,
            submission
                .adjustments
                .iter()
                .map(|adjustment| format!("{} {:+}", adjustment.kind, adjustment.points))
                .collect::<Vec<_>>()
                .join(", "),
        ),
    };
    vec![
        (mark.0, mark.1.into()),
        (PLAIN, name(submission.name)),
        (style_of(submission.verdict), submission.verdict.to_string()),
        (PLAIN, score(submission.score, submission.max_score)),
        (PLAIN, time),
        (PLAIN, memory),
        note,
    ]
}

pub fn submissions<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    let all = problem.works();
    let shown = problem
        .works()
        .filter(|row| {
            all.len() <= MOST_ROWS
                || row.role == Role::Reference
                || row.verdict != Verdict::Accepted
        })
        .take(MOST_ROWS);
    let header = ["", "submission", "verdict", "score", "time", "memory"]
        .map(|title| (DIM, title.to_owned()));
    let rows: Vec<_> = [header.to_vec()].into_iter().chain(shown.map(row)).collect();
    table(page, "lllrrrl", &rows);
    page.more(all.len() + 1 - rows.len(), "submission");
    page.gap();
}

/// Totals are shown only where students have more than one problem.
pub fn totals<A: Audience>(page: &mut Page, view: View<A>) {
    let rows = || view.graded();
    if rows().count() == view.students.len() || rows().any(|row| row.declared.is_some()) {
        return;
    }
    page.put(BOLD, "Totals").end();
    let rows: Vec<_> = view
        .students
        .iter()
        .take(MOST_ROWS)
        .map(|student| {
            vec![
                (DIM, "·".into()),
                (PLAIN, name(&student.name)),
                (PLAIN, score(student.total, student.max_total)),
                (DIM, if student.id == student.name { String::new() } else { name(&student.id) }),
            ]
        })
        .collect();
    table(page, "llrl", &rows);
    page.more(view.students.len() - rows.len(), "student");
    page.gap();
}
