//! The report in the terminal. It is text with colour codes, which `anstream` drops when it should.

mod adjustments;
mod concerns;
mod failures;
mod findings;
mod page;
mod table;

use std::collections::BTreeMap;

pub use concerns::before_you_publish;
use page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN, style_of};

use super::changes::Changes;
use super::view::{Audience, ProblemView, View};
use crate::model::{Isolation, KIB, Verdict, count, list, show_millis, show_size};

/// The most changes, errors or warnings that are listed. The report files have the rest.
const MOST_LISTED: usize = 20;

const WHERE_CAUSES_ARE: &str = "index.html among the reports says why work is ungraded, and `judge doctor` says what this machine lacks";

pub fn render<A: Audience>(view: View<A>, changed: &Changes) -> String {
    let mut page = Page::default();
    let has_list = view.before_you_publish().is_some();
    for problem in view.problems() {
        heading(&mut page, problem);
        table::submissions(&mut page, problem);
        adjustments::adjustments(&mut page, problem);
        concerns::notes(&mut page, problem);
        failures::failures(&mut page, problem, view.before_you_publish().unwrap_or_default());
        findings::show(&mut page, problem);
        remarks(&mut page, problem, has_list);
    }
    table::totals(&mut page, view);
    changes(&mut page, changed, view.problems().len() > 1);
    for note in view.notes() {
        page.remark("note", DIM, &crate::model::shorten(note, 600));
    }
    if !A::IS_STAFF && view.graded().any(|work| work.verdict == Verdict::JudgeError) {
        page.remark("note", DIM, WHERE_CAUSES_ARE);
    }
    if let Some(partial) = view.partial().filter(|_| !has_list) {
        page.remark("note", WARN, &partial);
    }
    summary(&mut page, view);
    page.finish()
}

fn heading<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    page.put(BOLD, problem.id);
    if problem.title != problem.id {
        page.put(BOLD, format!(": {}", problem.title));
    }
    page.put(DIM, format!("  {}", count(problem.case_count, "case")));
    let limits = problem.limits();
    let time = limits.iter().map(|case| case.time_ms).fold(0.0, f64::max);
    if let Some(memory) = limits.iter().map(|case| case.memory_kib).max() {
        let varies = limits.iter().any(|case| (case.time_ms, case.memory_kib) != (time, memory));
        let up_to = if varies { "up to " } else { "" };
        let derived = if limits.iter().any(|case| case.is_derived) { " (derived)" } else { "" };
        let (time, memory) = (show_millis(time), show_size(memory * KIB));
        page.put(DIM, format!(" · {up_to}{time}{derived}, {memory}"));
    }
    page.end().end();
}

fn remarks<A: Audience>(page: &mut Page, problem: ProblemView<A>, has_list: bool) {
    for (kind, style, remarks) in
        [("error", BAD, problem.errors()), ("warning", WARN, problem.warnings(has_list))]
    {
        remarks.iter().take(MOST_LISTED).for_each(|remark| page.remark(kind, style, remark));
        page.more(remarks.len().saturating_sub(MOST_LISTED), kind);
    }
    page.gap();
}

fn changes(page: &mut Page, changed: &Changes, names_problems: bool) {
    let Changes { scores: changes, new, gone } = changed;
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
            if names_problems { format!(" ({})", change.problem) } else { String::new() },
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

fn summary<A: Audience>(page: &mut Page, view: View<A>) {
    let rows = || view.graded();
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
    match view.isolation {
        Isolation::None => {
            page.put(WARN, "Isolation: none. Programs could read and change your files.")
        }
        isolation => page.put(DIM, format!("Isolation: {isolation}")),
    }
    .end();
    for note in view.isolation_notes {
        page.remark("note", DIM, note);
    }
}
