//! Records which students the notes on a class concern, and which notes staff should act on.

use std::collections::HashMap;
use std::path::Path;

use super::entries::{Entry, Finder};
use crate::model::{Cause, IntakeNote, NotedEntry};

/// Makes a note that lists `entries`, or none if there are no entries.
pub fn listing(text: String, entries: impl IntoIterator<Item = NotedEntry>) -> Option<IntakeNote> {
    let entries = Vec::from_iter(entries);
    (!entries.is_empty()).then(|| IntakeNote { text, entries, ..IntakeNote::default() })
}

pub fn noted(name: &str, student: Option<&str>) -> NotedEntry {
    NotedEntry { name: name.to_owned(), student: student.map(str::to_owned) }
}

impl Finder<'_> {
    pub fn record(&mut self, note: Option<IntakeNote>) {
        let Some(note) = note else { return };
        self.note(note.sentence());
        self.intake.push(note);
    }

    /// Records that `entries` of `dir` are not graded, and that staff should look at them.
    pub fn record_unmatched<'e>(
        &mut self,
        dir: &Path,
        entries: impl Iterator<Item = &'e Entry>,
        why: &str,
        remedy: &str,
    ) {
        let text = format!("not graded in {} ({why})", self.unpack_dirs.show(dir));
        let note = listing(text, entries.map(|entry| noted(&entry.name, None)));
        self.record(note.map(|note| note.with_action(Cause::UnmatchedFile, remedy)));
    }

    /// Runs `step`, and records that the notes which it adds concern `student`.
    pub fn for_student<T>(&mut self, student: &str, step: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.notes.len();
        let outcome = step(self);
        self.intake.extend(self.notes[before..].iter().map(|text| IntakeNote {
            text: text.clone(),
            student: Some(student.to_owned()),
            ..IntakeNote::default()
        }));
        outcome
    }

    /// Gives each note its record. One that has none yet concerns the class as a whole.
    pub fn finish_intake(&mut self, class: &Path) {
        let class = class.components().as_path().display().to_string();
        let mut known: HashMap<_, _> =
            self.intake.drain(..).map(|note| (note.sentence(), note)).collect();
        self.intake.extend(self.notes.iter().map(|text| {
            let general = || IntakeNote { text: text.clone(), ..IntakeNote::default() };
            IntakeNote { class: class.clone(), ..known.remove(text).unwrap_or_else(general) }
        }));
    }
}
