//! One failure of each submission that did not pass, with its input and its diff.
//!
//! Submissions that fail alike share an entry, and only the first entries are shown, so that a whole
//! class still fits a few screens.

use std::collections::HashMap;

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN, style_of};
use crate::model::{Concern, Diff, Verdict, WorkName, count, list};
use crate::report::details::{self, Detail, Heading};
use crate::report::view::{Audience, CaseView, ProblemView, Work};

const MOST_ENTRIES: usize = 10;
const MOST_DIFF_ROWS: usize = 14;

struct Entry<'a, A> {
    names: Vec<&'a str>,
    work: Work<'a, A>,
    case: CaseView<'a, A>,
}

/// `listed` are the lines of "Before you publish", whose reasons are not given twice.
pub fn failures<A: Audience>(page: &mut Page, problem: ProblemView<A>, listed: &[Concern]) {
    let (mut entries, mut alike): (Vec<Entry<A>>, HashMap<_, usize>) = Default::default();
    let needs_attention = |work: &Work<A>| {
        !matches!(work.verdict, Verdict::Accepted | Verdict::Skipped) || work.surprise.is_some()
    };
    for work in problem.graded().filter(needs_attention) {
        // The problem's own faults are listed once, below.
        let Some(case) =
            work.representative_case().filter(|case| !work.is_explained_by_errors(case))
        else {
            continue;
        };
        let logs = (work.verdict == Verdict::CompileError).then(|| work.logs());
        let [output, stderr] = case.printed();
        let answer = (work.verdict != Verdict::JudgeError).then_some((case.name, output));
        // Different crashes all exit with 1, and only what they print tells them apart.
        let trace = stderr.filter(|_| work.verdict == Verdict::RuntimeError);
        let signature = (work.verdict, answer, case.reason(), logs, trace, work.surprise);
        let index = *alike.entry(signature).or_insert(entries.len());
        match entries.get_mut(index) {
            Some(entry) => entry.names.push(work.name),
            None => entries.push(Entry { names: vec![work.name], work, case }),
        }
    }
    entries.sort_by_key(|Entry { names, work, .. }| {
        (work.verdict != Verdict::JudgeError, !work.fell_short(), std::cmp::Reverse(names.len()))
    });
    entries.iter().take(MOST_ENTRIES).for_each(|entry| show(page, entry, listed));
    let more = entries.iter().skip(MOST_ENTRIES).map(|entry| entry.names.len());
    page.more(more.sum(), "failing submission");
}

fn show<A: Audience>(page: &mut Page, Entry { names, work, case }: &Entry<A>, listed: &[Concern]) {
    page.put(DIM, "── ")
        .put(BOLD, list(names, 4))
        .put(PLAIN, ": ")
        .put(style_of(work.verdict), work.verdict.name());
    let unbuilt = work.reason.filter(|_| !case.ran);
    if unbuilt.is_none() && work.verdict != Verdict::Accepted {
        page.put(
            PLAIN,
            format!(" on {}{}", case.name, if case.is_hidden { " (hidden)" } else { "" }),
        );
        let others =
            work.cases().filter(|case| case.verdict.is_failure()).count().saturating_sub(1);
        if others > 0 && names.len() == 1 {
            page.put(DIM, format!(", and fails {}", count(others, "more case")));
        }
    }
    page.end();
    if let Some((declared, surprise)) = work.declared.zip(work.surprise) {
        page.put(BAD, format!("  · it is declared {declared}, but {surprise}")).end();
    }
    let mut details = match unbuilt {
        Some(reason) => vec![Detail::Reason(reason)],
        None if work.verdict == Verdict::Accepted => Vec::new(),
        None => case.details(),
    };
    if work.verdict == Verdict::CompileError {
        details.extend(work.logs().first().map(|log| Detail::Block(Heading::Compiler, log)));
    }
    let is_this_work =
        |own: &WorkName| own.problem == work.problem && Some(&*own.student) == work.student;
    if listed.iter().any(|line| line.has_whole_reason && line.submissions.iter().any(is_this_work))
    {
        details.retain(|detail| !matches!(detail, Detail::Reason(_)));
    }
    if details.is_empty() && work.verdict == Verdict::JudgeError {
        details.push(Detail::Reason("the reason is under \"Before you publish\""));
    }
    show_details(page, &details);
    page.gap();
}

pub fn show_details(page: &mut Page, details: &[Detail]) {
    for detail in details {
        match *detail {
            // The dot makes sure that text from a program never starts a line.
            Detail::Reason(text) => {
                let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
                page.put(DIM, "  · ").put(PLAIN, first).end().block(rest, 8, 0);
            }
            Detail::Remark(kind, text) => page.put(PLAIN, "  ").remark(kind, WARN, text),
            Detail::Block(heading, text) => {
                let (head, tail) = match heading {
                    Heading::Stderr => (3, 6),
                    Heading::Output => (6, 4),
                    _ => (10, 0),
                };
                page.put(DIM, format!("  {heading}")).end().block(text, head, tail);
            }
            Detail::Diff(diff) => show_diff(page, diff),
        }
    }
}

fn show_diff(page: &mut Page, diff: &Diff) {
    page.put(DIM, "  diff (")
        .put(BAD, "- expected")
        .put(DIM, ", ")
        .put(GOOD, "+ actual")
        .put(DIM, ")")
        .end();
    let width = details::gutter_width(diff);
    // A long run of one side is cut short, so that the other side shows too.
    let runs = diff.rows.chunk_by(|a, b| details::gutter(a, 0).1 == details::gutter(b, 0).1);
    let most = if diff.rows.len() > MOST_DIFF_ROWS { 4 } else { usize::MAX };
    let (mut shown, mut cut) = (0, false);
    for run in runs {
        if shown >= MOST_DIFF_ROWS - 4 && details::gutter(&run[0], 0).1 != '+' && most < usize::MAX
        {
            cut = true;
            break;
        }
        if cut {
            page.put(DIM, format!("    {:1$} ┆ …", "", 2 * width + 1)).end();
        }
        for row in run.iter().take(most) {
            let (numbers, sign) = details::gutter(row, width);
            let style = match sign {
                '-' => BAD,
                '+' => GOOD,
                _ => PLAIN,
            };
            page.put(DIM, format!("    {numbers} │")).put(style, format!("{sign} "));
            for (index, piece) in row.pieces.iter().enumerate() {
                page.put(if index % 2 == 1 { style.invert() } else { style }, piece);
            }
            page.end();
            shown += 1;
        }
        cut = run.len() > most;
    }
    if cut || diff.more {
        page.put(DIM, format!("    {:1$} ┆ …", "", 2 * width + 1)).end();
    }
}
