//! One student's page. It has no script, and its template escapes every value.

use std::sync::LazyLock;

use askama::Template;

use crate::model::{
    Diff, DiffLine, KIB, Verdict, escape_controls, round_score, show_millis, show_size,
};
use crate::report::details::{self, Detail, Heading};
use crate::report::html::{BASE_STYLE, policy};
use crate::report::view::{CaseView, OneStudent, Work};

/// A problem may have thousands of cases. Later failures get only their reason.
const MOST_EXPLAINED: usize = 50;

static STYLE: LazyLock<String> = LazyLock::new(|| [BASE_STYLE, include_str!("page.css")].concat());
static POLICY: LazyLock<String> = LazyLock::new(|| policy(&STYLE, None));

#[derive(Template)]
#[template(path = "page.html", config = "src/report/feedback/askama.toml")]
struct Page<'a> {
    view: &'a OneStudent<'a>,
    style: &'a str,
    policy: &'a str,
}

pub fn render(view: &OneStudent, html: &mut String) -> askama::Result<()> {
    Page { view, style: &STYLE, policy: &POLICY }.render_into(html)
}

struct Line<'a> {
    case: CaseView<'a>,
    details: Vec<Detail<'a>>,
    /// The first failure starts unfolded.
    open: bool,
}

fn lines<'a>(work: &Work<'a>) -> impl Iterator<Item = Line<'a>> {
    let (mut explained, has_reason, verdict) = (0, work.reason.is_some(), work.verdict);
    work.cases().map(move |case| {
        let mut details = case.details();
        // The submission's own reason is shown above the cases, and is not repeated for each.
        if has_reason && case.verdict == verdict && (!case.ran || verdict == Verdict::JudgeError) {
            details.clear();
        } else if explained >= MOST_EXPLAINED && details.len() > 1 {
            details.truncate(1);
            details.push(Detail::Remark("left out", "Only the first failures are shown in full."));
        }
        let is_failure = case.verdict.is_failure() && !details.is_empty();
        explained += usize::from(is_failure);
        Line { case, details, open: is_failure && explained == 1 }
    })
}

/// An expected line and what the program printed in its place, each as its number and its pieces.
type Pair<'a> = [Option<(u64, &'a [String])>; 2];

fn side_by_side(diff: &Diff) -> Vec<Pair<'_>> {
    let agrees = |row: &DiffLine| row.expected.is_some() && row.actual.is_some();
    let mut pairs = Vec::new();
    for run in diff.rows.chunk_by(|a, b| !agrees(a) && !agrees(b)) {
        let mut left = run.iter().filter_map(|row| Some((row.expected?, &row.pieces[..])));
        let mut right = run.iter().filter_map(|row| Some((row.actual?, &row.pieces[..])));
        pairs.extend(
            std::iter::repeat_with(|| [left.next(), right.next()])
                .take_while(|pair| pair.iter().any(Option::is_some)),
        );
    }
    pairs
}

/// Whether the two sides differ. A row that both outputs share is the same slice on both sides.
fn differs(pair: &Pair<'_>) -> bool {
    !matches!(pair, [Some((_, left)), Some((_, right))] if std::ptr::eq(*left, *right))
}

fn shown(text: &str) -> String {
    escape_controls(text.as_bytes())
}

fn label(verdict: Verdict) -> String {
    match verdict {
        Verdict::JudgeError => "not graded".into(),
        _ => verdict.name().replace('_', " "),
    }
}

fn points(score: Option<f64>, most: f64) -> String {
    let score = score.map_or("–".into(), |score| round_score(score).to_string());
    format!("{score} / {}", round_score(most))
}

fn usage(case: &CaseView) -> String {
    let shown = case.measured().map(|measured| {
        format!("{}, {}", show_millis(measured.cpu_ms), show_size(measured.memory_kib * KIB))
    });
    shown.unwrap_or_default()
}

fn weighted(work: &Work) -> String {
    points(work.score.map(|score| score * work.scale), work.max_score * work.scale)
}
