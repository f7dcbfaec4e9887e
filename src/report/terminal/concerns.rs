//! "Before you publish", and the notes on submissions that it points to.

use std::collections::HashMap;

use super::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};
use crate::model::{Concern, ConcernKind, Level, NOTHING_TO_CHECK, count, list, shorten};
use crate::report::view::{Audience, ProblemView, Staff, View};

/// The most lines of one kind. The report files have the rest.
const MOST_OF_A_KIND: usize = 4;
/// Mismatches and zeros have a line for each cause, and there are few causes.
const MOST_MISMATCHES: usize = 20;
const MOST_NOTES: usize = 20;
/// A longer line keeps this many characters at each end.
const END_LENGTH: usize = 300;

/// The list for staff, or nothing if the results are not a class's.
pub fn before_you_publish(view: View<Staff>) -> String {
    let mut page = Page::default();
    let Some(concerns) = view.before_you_publish() else { return page.finish() };
    page.end().put(BOLD, "Before you publish").end();
    if concerns.is_empty() {
        page.put(GOOD, format!("  {NOTHING_TO_CHECK}")).end();
    }
    for alike in concerns.chunk_by(|a, b| a.kind == b.kind) {
        let is_mismatch = alike[0].kind == ConcernKind::Mismatch;
        let most = if is_mismatch { MOST_MISMATCHES } else { MOST_OF_A_KIND };
        alike.iter().take(most).for_each(|concern| line(&mut page, concern));
        page.more(alike.len().saturating_sub(most), "such line");
    }
    page.finish()
}

fn line(page: &mut Page, concern: &Concern) {
    let (label, style) = match concern.kind.level() {
        Level::Error => ("error", BAD),
        Level::Warning => ("warning", WARN),
        Level::Note => ("note", DIM),
    };
    page.put(style, format!("  {label}: ")).put(PLAIN, without_middle(&concern.text)).end();
    if !concern.action.is_empty() {
        page.put(DIM, format!("    {}", concern.action)).end();
    }
}

/// Cuts the middle out of a long list of names, since the end of the line says what to do.
fn without_middle(text: &str) -> String {
    let length = text.chars().count();
    if length <= 3 * END_LENGTH {
        return text.to_owned();
    }
    let end: String = text.chars().skip(length - END_LENGTH).collect();
    format!("{} (index.html has them all) …{end}", shorten(text, END_LENGTH))
}

/// What was forgiven in each submission. Those with the same note share a line.
pub fn notes<A: Audience>(page: &mut Page, problem: ProblemView<A>) {
    let (mut notes, mut places): (Vec<(&str, Vec<&str>)>, HashMap<_, usize>) = Default::default();
    for work in problem.graded() {
        for note in work.notes {
            let place = *places.entry(&note.text).or_insert(notes.len());
            match notes.get_mut(place) {
                Some((_, names)) => names.push(work.name),
                None => notes.push((&note.text, vec![work.name])),
            }
        }
    }
    if notes.is_empty() {
        return;
    }
    page.gap();
    page.put(BOLD, "Notes").put(DIM, "  what was forgiven or chosen").end();
    for (text, names) in notes.iter().take(MOST_NOTES) {
        let names = if names.len() > 4 { count(names.len(), "submission") } else { list(names, 4) };
        page.put(PLAIN, "  ").remark("note", DIM, &format!("{names}: {}", shorten(text, 600)));
    }
    page.more(notes.len().saturating_sub(MOST_NOTES), "note");
    page.gap();
}
