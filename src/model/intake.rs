//! The notes from reading a class, with the students that they concern.
//!
//! A regrade of one student replaces what was noted about that student, and keeps what was noted
//! about the others.

use serde::{Deserialize, Serialize};

use super::{Cause, Remark, list};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IntakeNote {
    /// The folder or archive of the class, as the command named it.
    pub class: String,
    /// A whole sentence, or the words that come before `entries`.
    pub text: String,
    /// The student that all of it concerns, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<NotedEntry>,
    /// The cause and the remedy, if staff should act on it before they publish grades.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Remark>,
}

/// A file or folder that a note lists, and the student who handed it in, if that is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotedEntry {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
}

impl IntakeNote {
    pub fn sentence(&self) -> String {
        if self.entries.is_empty() {
            return self.text.clone();
        }
        let names = list(self.entries.iter().map(|entry| &entry.name), usize::MAX);
        format!("{}: {names}", self.text)
    }

    pub fn with_action(self, cause: Cause, remedy: &str) -> Self {
        Self { action: Some(Remark::new(cause, remedy)), ..self }
    }

    /// Returns the sentence with its remedy, if staff should act on it.
    pub fn mismatch(&self) -> Option<Remark> {
        let Remark { cause, text: remedy, .. } = self.action.as_ref()?;
        let students = self.entries.iter().filter_map(|entry| entry.student.clone());
        Some(Remark::new(cause.clone(), format!("{}; {remedy}", self.sentence())).about(students))
    }

    /// Keeps what concerns the students that `is_kept` accepts, and says whether anything is left.
    fn narrow(&mut self, is_kept: impl Fn(Option<&str>) -> bool) -> bool {
        if self.entries.is_empty() {
            return is_kept(self.student.as_deref());
        }
        self.entries.retain(|entry| is_kept(entry.student.as_deref()));
        !self.entries.is_empty()
    }
}

/// Joins the notes of a regrade with the earlier ones. What concerns no student is replaced if the
/// same class was read again.
pub fn join_intake(
    mut new: Vec<IntakeNote>,
    earlier: Vec<IntakeNote>,
    is_regraded: impl Fn(&str) -> bool,
) -> Vec<IntakeNote> {
    let class = new.first().map(|note| note.class.clone());
    new.retain_mut(|note| note.narrow(|student| student.is_none_or(&is_regraded)));
    let fresh = new.len();
    for mut note in earlier {
        let is_read_again = class.as_ref().is_none_or(|class| *class == note.class);
        if !note.narrow(|student| student.map_or(!is_read_again, |id| !is_regraded(id))) {
            continue;
        }
        match new[..fresh].iter_mut().find(|other| other.text == note.text) {
            Some(same) => {
                same.entries.append(&mut note.entries);
                same.entries.sort_by(|a, b| a.name.cmp(&b.name));
                same.entries.dedup();
            }
            None => new.push(note),
        }
    }
    new
}
