//! Gives the students of a partial download the ids that they have in the earlier results.
//!
//! An id may depend on the whole download. Clones and Blackboard's files are named for the assignment
//! and the student, and only the start that all names share shows where the one ends. Only a second
//! student with the same Gradescope SID shows that the SID is a placeholder.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Roster;
use super::lms::blackboard_head;
use crate::model::{Results, Submission};

/// What the earlier results show of how ids are made.
struct KnownIds<'a> {
    ids: HashSet<&'a str>,
    /// Each student's id, by their second id.
    by_other_id: HashMap<&'a str, &'a str>,
    /// What comes before the id in the names of the class's entries, such as `lab1-`.
    prefixes: BTreeSet<String>,
    problems: Vec<&'a str>,
}

/// Returns the part of an entry's name that ends in the id, and the mark that comes before the id.
fn head(name: &str) -> (String, char) {
    blackboard_head(name).map_or_else(|| (name.to_owned(), '-'), |head| (head, '_'))
}

impl<'a> KnownIds<'a> {
    fn of(earlier: &'a Results) -> Self {
        let (mut by_other_id, mut prefixes) = (HashMap::new(), BTreeSet::new());
        for row in earlier.problems.iter().flat_map(|problem| &problem.submissions) {
            let Some((id, arrival)) = row.student.as_deref().zip(row.arrival.as_ref()) else {
                continue;
            };
            by_other_id.extend(arrival.other_id.as_deref().map(|other| (other, id)));
            let (head, mark) = head(&row.name);
            let prefix = head.strip_suffix(id).filter(|prefix| prefix.ends_with(mark));
            prefixes.extend(prefix.map(str::to_owned));
        }
        let ids = earlier.students.iter().map(|student| student.id.as_str()).collect();
        let problems = earlier.problems.iter().map(|problem| problem.id.as_str()).collect();
        Self { ids, by_other_id, prefixes, problems }
    }

    /// Returns the id that a run on the whole class would give to `work`, if that can be known.
    fn id_of(&self, work: &Submission) -> Option<String> {
        let other_id = work.arrival.as_ref()?.other_id.as_deref();
        if let Some(other) = other_id.filter(|other| self.ids.contains(other)) {
            return Some(other.to_owned());
        }
        let is_known = self.ids.contains(work.student.as_str());
        if let Some(&id) = self.by_other_id.get(work.student.as_str()).filter(|_| !is_known) {
            return Some(id.to_owned());
        }
        let (head, _) = head(&work.name);
        if !head.ends_with(&work.student) || self.ids.contains(head.as_str()) {
            return None;
        }
        let id = if self.prefixes.is_empty() {
            self.after_assignment(&head)
        } else {
            self.prefixes.iter().rev().find_map(|prefix| head.strip_prefix(prefix))
        };
        id.filter(|id| !id.is_empty()).map(str::to_owned)
    }

    /// Where the class had no clones, only a problem's id or a word such as `lab1` is taken for the
    /// assignment's name, and only a known id may follow it.
    fn after_assignment<'n>(&self, name: &'n str) -> Option<&'n str> {
        let after_problem =
            self.problems.iter().filter_map(|id| name.strip_prefix(id)?.strip_prefix('-'));
        let numbered = name.split_once('-').filter(|(word, _)| word.ends_with(char::is_numeric));
        after_problem.chain(numbered.map(|(_, id)| id)).find(|id| self.ids.contains(id))
    }
}

/// Corrects the ids in `roster`, and notes it for the students in `named`.
pub fn adopt_known_ids(roster: &mut Roster, earlier: &Results, named: &[String]) {
    let known = KnownIds::of(earlier);
    let mut new_ids = BTreeMap::new();
    for work in roster.submissions.iter().flatten() {
        let id = new_ids.entry(work.student.clone()).or_insert_with(|| work.student.clone());
        if let Some(known) = known.id_of(work) {
            *id = known;
        }
    }
    // Two people's work must never come under one id.
    let mut claims = HashMap::<String, usize>::new();
    new_ids.values().for_each(|id| *claims.entry(id.clone()).or_default() += 1);
    new_ids.retain(|old, new| old != new && claims[&*new] == 1);
    let mut notes = BTreeSet::new();
    for work in roster.submissions.iter_mut().flatten() {
        let Some(id) = new_ids.get(&work.student) else { continue };
        if work.arrival.is_none() {
            work.name.clone_from(id);
        } else if named.contains(id) {
            notes.insert(format!("{} was graded as the work of {id}", work.name));
        }
        if work.student_name == work.student {
            work.student_name.clone_from(id);
        }
        if let Some(arrival) = &mut work.arrival {
            arrival.other_id.take_if(|other| other == id);
        }
        work.student.clone_from(id);
    }
    for note in &mut roster.intake {
        let entries = note.entries.iter_mut().map(|entry| &mut entry.student);
        for student in entries.chain([&mut note.student]).flatten() {
            if let Some(id) = new_ids.get(student) {
                student.clone_from(id);
            }
        }
    }
    roster.notes.extend(notes);
}
