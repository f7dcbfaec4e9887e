//! One failure of each submission that did not pass, with its input and its diff.
//!
//! Submissions that fail alike share an entry, and only the first entries are shown, so that a whole
//! class still fits a few screens.

use std::collections::HashMap;

use super::Audience;
use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN, style_of};
use crate::model::{
    CaseInfo, CaseResult, Diff, Excerpts, ProblemResult, SubmissionResult, Verdict, count, list,
};
use crate::report::failure::{self, Detail};

const MOST_ENTRIES: usize = 10;
const MOST_DIFF_ROWS: usize = 14;

struct Entry<'a> {
    names: Vec<&'a str>,
    row: &'a SubmissionResult,
    info: &'a CaseInfo,
    result: &'a CaseResult,
}

/// The case that best shows what is wrong: one with the submission's verdict, visible if possible.
fn telling_case<'a>(
    problem: &'a ProblemResult,
    row: &'a SubmissionResult,
) -> Option<(&'a CaseInfo, &'a CaseResult)> {
    let failed =
        problem.cases.iter().zip(&row.cases).filter(|(_, result)| result.verdict == row.verdict);
    failed.min_by_key(|(info, _)| (info.extra_credit, info.hidden))
}

pub fn failures(page: &mut Page, problem: &ProblemResult, excerpts: &Excerpts, audience: Audience) {
    let (mut entries, mut alike): (Vec<Entry>, HashMap<_, usize>) = Default::default();
    for row in problem.graded().filter(|row| {
        !matches!(row.verdict, Verdict::Accepted | Verdict::Skipped) || row.surprise.is_some()
    }) {
        let Some((info, result)) = telling_case(problem, row) else { continue };
        // The problem's own faults are listed once, below.
        let is_fault =
            |reason: &String| problem.errors.iter().any(|error| error.contains(reason.as_str()));
        if row.verdict == Verdict::JudgeError && result.reason.as_ref().is_some_and(is_fault) {
            continue;
        }
        let log = row
            .builds
            .iter()
            .map(|build| build.log)
            .filter(|_| row.verdict == Verdict::CompileError)
            .collect::<Vec<_>>();
        let case =
            (row.verdict != Verdict::JudgeError).then_some((&info.name, result.output_digest));
        // Unlike crashes all exit with 1, and only what they print tells them apart.
        let trace = result.stderr.filter(|_| row.verdict == Verdict::RuntimeError);
        let index = *alike
            .entry((row.verdict, case, &result.reason, log, trace, &row.surprise))
            .or_insert(entries.len());
        match entries.get_mut(index) {
            Some(entry) => entry.names.push(&row.name),
            None => entries.push(Entry { names: vec![&row.name], row, info, result }),
        }
    }
    entries.sort_by_key(|entry| {
        (
            entry.row.verdict != Verdict::JudgeError,
            !entry.row.fell_short(),
            std::cmp::Reverse(entry.names.len()),
        )
    });
    for entry in entries.iter().take(MOST_ENTRIES) {
        show(page, entry, excerpts, audience);
    }
    page.more(
        entries.iter().skip(MOST_ENTRIES).map(|entry| entry.names.len()).sum(),
        "failing submission",
    );
}

fn show(
    page: &mut Page,
    Entry { names, row, info, result }: &Entry,
    excerpts: &Excerpts,
    audience: Audience,
) {
    page.put(DIM, "── ")
        .put(BOLD, list(names, 4))
        .put(PLAIN, ": ")
        .put(style_of(row.verdict), row.verdict.name());
    let unbuilt = row.reason.as_ref().filter(|_| !result.ran());
    if unbuilt.is_none() && row.verdict != Verdict::Accepted {
        page.put(PLAIN, format!(" on {}{}", info.name, if info.hidden { " (hidden)" } else { "" }));
        let others =
            row.cases.iter().filter(|case| case.verdict.is_failure()).count().saturating_sub(1);
        if others > 0 && names.len() == 1 {
            page.put(DIM, format!(", and fails {}", count(others, "more case")));
        }
    }
    page.end();
    if let Some((declared, surprise)) = row.declared.as_ref().zip(row.surprise.as_ref()) {
        page.put(BAD, format!("  · it is declared {declared}, but {surprise}")).end();
    }
    let logs = row.builds.iter().filter(|build| {
        row.verdict == Verdict::CompileError && (audience == Audience::Staff || !build.hidden)
    });
    let parts = match unbuilt {
        Some(reason) => [Detail::Remark("", reason)]
            .into_iter()
            .chain(
                logs.filter_map(|build| excerpts.text(build.log))
                    .take(1)
                    .map(|log| Detail::Block("compiler", log)),
            )
            .collect(),
        None if row.verdict == Verdict::Accepted
            || info.hidden && audience == Audience::Student =>
        {
            Vec::new()
        }
        None => failure::parts(info, result, excerpts, audience == Audience::Staff),
    };
    show_parts(page, &parts);
    page.gap();
}

pub fn show_parts(page: &mut Page, parts: &[Detail]) {
    for part in parts {
        match *part {
            // The dot keeps a program's words from ever starting a line.
            Detail::Remark("", text) => {
                let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
                page.put(DIM, "  · ").put(PLAIN, first).end().block(rest, 8, 0);
            }
            Detail::Remark(kind, text) => page.put(PLAIN, "  ").remark(kind, WARN, text),
            Detail::Block(heading, text) => {
                let (head, tail) = match heading {
                    "stderr" => (3, 6),
                    "output" => (6, 4),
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
    let width = failure::gutter_width(diff);
    // A long run of one side is cut short, so that the other side shows too.
    let runs = diff.rows.chunk_by(|a, b| failure::gutter(a, 0).1 == failure::gutter(b, 0).1);
    let most = if diff.rows.len() > MOST_DIFF_ROWS { 4 } else { usize::MAX };
    let (mut shown, mut cut) = (0, false);
    for run in runs {
        if shown >= MOST_DIFF_ROWS - 4 && failure::gutter(&run[0], 0).1 != '+' && most < usize::MAX
        {
            cut = true;
            break;
        }
        if cut {
            page.put(DIM, format!("    {:1$} ┆ …", "", 2 * width + 1)).end();
        }
        for row in run.iter().take(most) {
            let (numbers, sign) = failure::gutter(row, width);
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
