//! Recognising a learning platform's download, and reading it as students' attempts.

mod gradescope;
mod names;
mod restore;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use names::{Label, Part};

use super::entries::{Entry, Finder};
use super::{FindError, git};
use crate::model::{Moment, list};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
    Git,
}

/// What one student handed in at one time.
pub struct Attempt {
    pub name: String,
    pub student: String,
    pub student_name: String,
    pub time: Option<Moment>,
    pub late: Option<bool>,
    /// Each under the name that the student gave it. A folder of uploads has no name.
    pub uploads: Vec<(String, Entry)>,
}

pub struct Download {
    pub layout: Layout,
    /// By student, and then from first to last.
    pub attempts: Vec<Attempt>,
    /// Receipts, links and typed text.
    pub remarks: Vec<Entry>,
    /// Entries that are not named as the platform names them.
    pub others: Vec<Entry>,
}

type Labelled = Vec<(Label, Entry)>;

impl Finder<'_> {
    /// The download in `dir`, if that is what its entries are.
    pub fn download(&self, dir: &Path) -> Result<Option<Download>, FindError> {
        let entries = self.entries(dir)?;
        let Some((layout, mut labelled)) = self.recognise(dir, &entries)? else { return Ok(None) };
        if layout == Layout::Blackboard {
            restore::blackboard(&mut labelled);
        }
        // Merging two people's files would be worse than not grading.
        if let Some([one, other]) = clash(&labelled) {
            return Err(FindError::Invalid(format!(
                "{} looks like a {layout:?} download, but {} and {} have the same id, {}, and different names; correct or remove one of them",
                self.shelf.show(dir),
                one.1.name,
                other.1.name,
                one.0.id
            )));
        }
        let known: HashSet<_> = labelled.iter().map(|(_, entry)| entry.name.as_str()).collect();
        let is_known = |name: &str| known.contains(name) || name == gradescope::METADATA;
        let others = entries.iter().filter(|entry| !is_known(&entry.name)).cloned().collect();
        let mut download = Download { layout, attempts: Vec::new(), remarks: Vec::new(), others };
        let mut attempts = BTreeMap::new();
        for (label, entry) in labelled {
            // These two hold one attempt for each student, whatever its files are called.
            let is_single = matches!(layout, Layout::Canvas | Layout::Moodle);
            let key = (label.id.clone(), label.time, (!is_single).then(|| label.attempt.clone()));
            let attempt = attempts.entry(key).or_insert_with(|| Attempt {
                name: label.attempt,
                student: label.id,
                student_name: label.name,
                time: label.time,
                late: None,
                uploads: Vec::new(),
            });
            attempt.late = attempt.late.max(label.late);
            match label.part {
                Part::File(name) => attempt.uploads.push((name, entry)),
                Part::Folder if entry.is_dir => attempt.uploads.push((String::new(), entry)),
                Part::Folder => attempt.uploads.push((entry.name.clone(), entry)),
                Part::Remark => download.remarks.push(entry),
            }
        }
        for mut attempt in attempts.into_values() {
            if layout == Layout::Canvas {
                restore::canvas_files(&mut attempt.uploads, self.problems);
            }
            restore::tell_files_apart(&mut attempt.uploads);
            if let [(_, only)] = attempt.uploads.as_slice() {
                attempt.name.clone_from(&only.name);
            }
            download.attempts.push(attempt);
        }
        Ok(Some(download))
    }

    fn recognise(
        &self,
        dir: &Path,
        entries: &[Entry],
    ) -> Result<Option<(Layout, Labelled)>, FindError> {
        if let Some(metadata) = entries.iter().find(|entry| entry.name == gradescope::METADATA) {
            return Ok(Some((Layout::Gradescope, self.gradescope(metadata, entries)?)));
        }
        let with = |read: fn(&str) -> Option<Label>| -> Labelled {
            entries.iter().filter_map(|entry| Some((read(&entry.name)?, entry.clone()))).collect()
        };
        let distinctive = [
            (Layout::Moodle, with(names::moodle)),
            (Layout::Blackboard, with(names::blackboard)),
            (Layout::Brightspace, with(names::brightspace)),
        ];
        // A name like `ann_2026_03_lab.py` fits Canvas by chance, but a whole class of them does not.
        let canvas = with(names::canvas);
        let work = entries.iter().filter(|entry| entry.is_work(&self.problems[0])).count();
        let canvas = Some((Layout::Canvas, canvas)).filter(|(_, found)| {
            2 * found.len() > work && clash(found).is_none() && !is_numbered(found)
        });
        let clones = Some((Layout::Git, self.clones(dir, entries)))
            .filter(|(_, found)| 2 * found.len() > work);
        let all = clones.into_iter().chain(canvas).chain(distinctive);
        Ok(all.filter(|(_, found)| !found.is_empty()).max_by_key(|(_, found)| found.len()))
    }

    fn gradescope(&self, metadata: &Entry, entries: &[Entry]) -> Result<Labelled, FindError> {
        let refuse = |why: String| {
            let file = self.shelf.show(&metadata.path);
            FindError::Invalid(format!(
                "{file}: {why}; export the submissions from Gradescope again"
            ))
        };
        let mut labels = gradescope::labels(metadata).map_err(refuse)?;
        let mut labelled = Vec::new();
        for entry in entries {
            let members = labels.remove(&entry.name).unwrap_or_default();
            labelled.extend(members.into_iter().map(|label| (label, entry.clone())));
        }
        // A submission with no files has no folder.
        for (name, members) in labels {
            let path = metadata.path.with_file_name(&name);
            let absent = Entry { name, path, is_dir: true, is_link: false };
            let remark = |label| (Label { part: Part::Remark, ..label }, absent.clone());
            labelled.extend(members.into_iter().map(remark));
        }
        Ok(labelled)
    }

    /// Clones go by their logins, where their names are `<assignment>-<login>`.
    fn clones(&self, dir: &Path, entries: &[Entry]) -> Labelled {
        let is_problem = |entry: &Entry| self.problems.iter().any(|own| own.id == entry.name);
        let clones: Vec<_> = entries
            .iter()
            .filter(|entry| entry.is_dir && entry.path.join(".git").exists() && !is_problem(entry))
            .collect();
        let all: Vec<_> = clones.iter().map(|entry| entry.name.as_str()).collect();
        let shared = names::shared_prefix(&all, '-');
        let shown = self.shelf.show(dir);
        let assignment = crate::model::file_name(shown.trim_end_matches('/'));
        let hints = assignment.strip_suffix("-submissions").into_iter();
        let hints = hints.chain(self.problems.iter().map(|problem| problem.id.as_str()));
        let hinted = hints.map(|hint| format!("{hint}-")).find(|hint| shared.starts_with(hint));
        // What a lone name has in common with itself says nothing.
        let prefix = hinted.map_or(if all.len() > 1 { shared.len() } else { 0 }, |hint| hint.len());
        let label = |entry: &Entry| Label {
            id: entry.name[prefix..].to_owned(),
            name: entry.name[prefix..].to_owned(),
            attempt: entry.name.clone(),
            time: git::commit_time(&entry.path).map(Moment::Instant),
            late: None,
            part: Part::Folder,
        };
        clones.into_iter().map(|entry| (label(entry), entry.clone())).collect()
    }
}

/// Two entries with one id but different names.
fn clash(labelled: &Labelled) -> Option<[&(Label, Entry); 2]> {
    let mut seen = HashMap::new();
    labelled.iter().find_map(|own| {
        let first = *seen.entry(&own.0.id).or_insert(own);
        (first.0.name != own.0.name).then_some([first, own])
    })
}

/// Whether these are names like `lab_3_1001_sum.c`, where the student is what Canvas would call the
/// attachment: all have one "name", and one "student" has the same file twice.
fn is_numbered(labelled: &Labelled) -> bool {
    let mut seen = HashSet::new();
    let mut is_repeated = |label: &Label| match &label.part {
        Part::File(name) => !seen.insert((label.id.clone(), name.clone())),
        Part::Folder | Part::Remark => false,
    };
    labelled.iter().all(|(label, _)| label.name == labelled[0].0.name)
        && labelled.iter().any(|(label, _)| is_repeated(label))
}

impl Download {
    /// Says what was found in `place`.
    pub fn describe(&self, place: &str) -> String {
        let students = self.attempts.chunk_by(|a, b| a.student == b.student).count();
        let mut found = crate::model::count(students, "student");
        if self.attempts.len() > students {
            found += &format!(", {} attempts", self.attempts.len());
        }
        match self.layout {
            Layout::Git => {
                let ids = list(self.attempts.iter().map(|attempt| &attempt.student), 3);
                format!("{place} holds git clones: {found} ({ids})")
            }
            layout => format!("{place} is a {layout:?} download: {found}"),
        }
    }
}
