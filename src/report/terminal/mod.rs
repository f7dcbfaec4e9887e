//! The report in the terminal. It is text with colour codes, which `anstream` drops when it should.

mod adjustments;
mod details;
mod findings;
mod page;
mod table;

use std::collections::BTreeMap;

use page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN, style_of};

use super::Earlier;
use crate::model::{
    Isolation, KIB, ProblemResult, Results, Verdict, count, list, show_millis, show_size,
};

/// Lists of changes, faults and warnings stop here. The files have the rest.
const MOST_LISTED: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Sees hidden cases too.
    Staff,
    /// Whoever reads the log of a check on one solution.
    Student,
}

pub fn render(results: &Results, earlier: &Earlier, audience: Audience) -> String {
    let mut page = Page::default();
    for problem in &results.problems {
        heading(&mut page, problem);
        table::submissions(&mut page, problem);
        adjustments::adjustments(&mut page, problem);
        details::failures(&mut page, problem, &results.excerpts, audience);
        findings::show(&mut page, problem, &results.excerpts, audience);
        remarks(&mut page, problem, audience);
    }
    table::totals(&mut page, results);
    changes(&mut page, results, earlier);
    for note in &results.notes {
        page.remark("note", DIM, &crate::model::shorten(note, 600));
    }
    summary(&mut page, results);
    page.finish()
}

fn heading(page: &mut Page, problem: &ProblemResult) {
    page.put(BOLD, &problem.id);
    if problem.title != problem.id {
        page.put(BOLD, format!(": {}", problem.title));
    }
    let (time, memory) = problem.cases.iter().fold((0.0, 0), |(time, memory), case| {
        (case.time_limit_ms.max(time), case.memory_limit_kib.max(memory))
    });
    let varies = problem
        .cases
        .iter()
        .any(|case| (case.time_limit_ms, case.memory_limit_kib) != (time, memory));
    let derived =
        if problem.cases.iter().any(|case| case.time_limit_derived) { " (derived)" } else { "" };
    let limits = format!(
        "{}{}{derived}, {}",
        if varies { "up to " } else { "" },
        show_millis(time),
        show_size(memory * KIB)
    );
    page.put(DIM, format!("  {} · {limits}", count(problem.cases.len(), "case"))).end().end();
}

fn remarks(page: &mut Page, problem: &ProblemResult, audience: Audience) {
    // A fault may quote a hidden answer.
    let is_secret = |error: &str| {
        audience == Audience::Student
            && problem.cases.iter().any(|case| {
                case.hidden
                    && error.split(": ").next().is_some_and(|names| {
                        names.contains(&*case.name) || names.ends_with(" more")
                    })
            })
    };
    for (kind, style, remarks) in
        [("error", BAD, &problem.errors), ("warning", WARN, &problem.warnings)]
    {
        for remark in remarks.iter().take(MOST_LISTED) {
            match remark.split_once(": ") {
                Some((cases, _)) if kind == "error" && is_secret(remark) => page.remark(
                    kind,
                    style,
                    &format!("{cases}: the problem is at fault; `judge check` says how"),
                ),
                _ => page.remark(kind, style, remark),
            }
        }
        page.more(remarks.len().saturating_sub(MOST_LISTED), kind);
    }
    page.gap();
}

fn changes(page: &mut Page, results: &Results, earlier: &Earlier) {
    let (changes, [new, gone]) = (earlier.changes(results), earlier.turnover(results));
    if changes.is_empty() && new.is_empty() && gone.is_empty() {
        return;
    }
    let [gained, lost] =
        [1.0, -1.0].map(|sign| changes.iter().filter(|change| change.gain() * sign > 0.0).count());
    page.put(BOLD, "Since the last run")
        .put(DIM, format!("  {gained} gained, {lost} lost; the earlier results are in history/"))
        .end();
    let score = |score: Option<f64>| score.map_or("ungraded".into(), |score| score.to_string());
    for change in changes.iter().take(2 * MOST_LISTED) {
        let (style, problem) = (
            if change.gain() < 0.0 { BAD } else { GOOD },
            if results.problems.len() > 1 {
                format!(" ({})", change.problem)
            } else {
                String::new()
            },
        );
        page.put(style, format!("  {:>+6}", change.gain())).put(
            PLAIN,
            format!(
                "  {}{problem}: {} → {}",
                change.student,
                score(change.before),
                score(change.after)
            ),
        );
        page.put(DIM, format!("  {}", change.cases)).end();
    }
    page.more(changes.len().saturating_sub(2 * MOST_LISTED), "change");
    for (word, students) in [("new", new), ("no longer graded", gone)]
        .into_iter()
        .filter(|(_, students)| !students.is_empty())
    {
        page.put(PLAIN, format!("  {word}: {}", list(students, 10))).end();
    }
    page.gap();
}

fn summary(page: &mut Page, results: &Results) {
    let rows = || results.problems.iter().flat_map(ProblemResult::graded);
    let mut verdicts: BTreeMap<Verdict, usize> = BTreeMap::new();
    rows().for_each(|row| *verdicts.entry(row.verdict).or_default() += 1);
    page.put(BOLD, count(rows().count(), "submission"));
    for (index, (verdict, number)) in verdicts.into_iter().enumerate() {
        page.put(PLAIN, if index == 0 { ": " } else { ", " })
            .put(style_of(verdict), format!("{number} {verdict}"));
    }
    let declared = rows().filter(|row| row.declared.is_some() && row.score.is_some()).count();
    match rows().filter(|row| row.surprise.is_some()).count() {
        0 if declared > 0 => page.put(GOOD, format!("; {declared} as declared")),
        0 => page,
        surprises => page.put(BAD, format!("; {surprises} not as declared")),
    }
    .end();
    match results.isolation {
        Isolation::None => {
            page.put(WARN, "Isolation: none. Programs could read and change your files.")
        }
        isolation => page.put(DIM, format!("Isolation: {isolation}")),
    }
    .end();
    for note in &results.isolation_notes {
        page.remark("note", DIM, note);
    }
}
