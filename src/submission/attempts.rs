//! Collects each student's attempts from a folder or a platform's download.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::entries::{Entry, Finder, make_ids_unique};
use super::error::FindError;
use super::lms::{Attempt, Download, Layout};
use super::lost_folders::{doubt_about_folders, with_named_paths};
use super::noting::{listing, noted};
use crate::language::without_copy_mark;
use crate::model::{
    Arrival, Cause, Moment, Note, Problem, Submission, Ungradable, is_report, list, may_be_needed,
};

/// This is an attempt that is not yet split by problem. In a list, one student's attempts are
/// adjacent and run from first to last.
pub type TimedAttempt = (Submission, Sent);

/// When an attempt was handed in, and to which of the platform's assignments.
#[derive(Default)]
pub struct Sent {
    pub time: Option<Moment>,
    pub assignment: String,
}

impl Finder<'_> {
    /// Collects everyone's attempts in `dir`. With `is_one_problem`, they all answer the same
    /// problem.
    pub fn collect_attempts(
        &mut self,
        dir: &Path,
        download: Option<Download>,
        problem: &Problem,
        is_one_problem: bool,
    ) -> Result<Vec<TimedAttempt>, FindError> {
        let (mut work, mut loose) = (Vec::new(), self.entries(dir)?);
        let shown = self.unpack_dirs.show(dir);
        let layout = download.as_ref().map(|download| download.layout);
        if let Some(download) = download {
            self.note_download(&download, &shown);
            for attempts in download.attempts.chunk_by(|a, b| a.student == b.student) {
                self.for_student(&attempts[0].student, |finder| {
                    let is_flat = layout == Some(Layout::Canvas) && !problem.handin.strict;
                    for (own, sent) in finder.gather_attempts(attempts, is_one_problem, is_flat) {
                        work.push((finder.unpack_archives(own), sent));
                    }
                });
            }
            loose = download.others;
        }
        let documents: Vec<_> = loose.extract_if(.., |entry| !entry.may_be_work(problem)).collect();
        let is_unowned = |entry: &&Entry| {
            is_report(&entry.name) && !loose.iter().any(|own| own.stem() == entry.stem())
        };
        self.note_left_out(dir, documents.iter(), "not programs");
        let remedy = "if one is a student's work, grade it by hand";
        let reports = documents.iter().filter(is_unowned);
        self.record_unmatched(dir, reports, "documents of no student", remedy);
        let is_file = |entry: &mut Entry| !(is_one_problem || entry.is_dir || entry.is_archive());
        let files: Vec<_> = loose.extract_if(.., is_file).collect();
        self.record_unmatched(
            dir,
            files.iter(),
            "with several problems, a class is <problem>/<student> or <student>/<problem>",
            "move each into the folder of its student or its problem",
        );
        self.use_added_work(dir, &mut work, &mut loose);
        let mut plain: Vec<_> = loose.iter().map(Entry::submission).collect();
        make_ids_unique(&mut plain);
        if layout.is_none() {
            self.note_copies(&loose, &plain);
            self.note_plain_sections(&loose, problem);
        }
        if layout.is_some() {
            let text = format!("graded under their own names, unlike the rest of {shown}");
            let note = listing(text, plain.iter().map(|own| noted(&own.name, Some(&own.student))));
            // A folder among git clones is named for its student, as they are.
            let remedy = "check that each is named with its student's id, or remove it";
            self.record(match layout {
                Some(Layout::Git) => note,
                _ => note.map(|note| note.with_action(Cause::UnmatchedFile, remedy)),
            });
        }
        for own in plain {
            let (student, arrival) = (own.student.clone(), Some(Arrival::default()));
            let own = Submission { arrival, ..own };
            let own = self.for_student(&student, |finder| finder.unpack_archives(own));
            work.push((own, Sent::default()));
        }
        // The members of a group share one entry.
        let mut counts: HashMap<String, usize> = HashMap::new();
        work.iter().for_each(|(own, _)| *counts.entry(own.name.clone()).or_default() += 1);
        for (own, _) in work.iter_mut().filter(|(own, _)| counts[&own.name] > 1) {
            own.name = format!("{} ({})", own.name, own.student);
        }
        Ok(work)
    }

    /// Says what a download is, and which of its entries are not work.
    fn note_download(&mut self, download: &Download, place: &str) {
        self.note(download.describe(place));
        let why = match download.layout {
            Layout::Blackboard => "receipts",
            _ => "no files: text, links or nothing",
        };
        let entries = download.without_files.iter();
        let entries = entries.map(|(student, entry)| noted(&entry.name, Some(student)));
        self.record(listing(format!("not graded in {place} ({why})"), entries));
        let absent = download.attempts.iter().flat_map(|attempt| {
            let student = &attempt.student;
            attempt
                .absent
                .iter()
                .map(move |name| noted(&format!("{name} of {student}"), Some(student)))
        });
        let note = listing(format!("listed in a receipt, but not found in {place}"), absent);
        let remedy = "download each from the platform, and name it as its receipt does";
        self.record(note.map(|note| note.with_action(Cause::LostFile, remedy)));
    }

    /// Takes from `loose` what was added to a download under the id of one of its students. It
    /// replaces an upload that holds no program.
    fn use_added_work(&mut self, dir: &Path, work: &mut [TimedAttempt], loose: &mut Vec<Entry>) {
        let ids: HashSet<_> = work.iter().map(|(own, _)| own.student.clone()).collect();
        let mut added: HashMap<_, Vec<_>> = HashMap::new();
        for entry in std::mem::take(loose) {
            match ids.get(entry.stem()).or(ids.get(&entry.name)) {
                Some(id) => added.entry(id).or_default().push(entry),
                None => loose.push(entry),
            }
        }
        let mut unused = Vec::new();
        for attempts in work.chunk_by_mut(|a, b| a.0.student == b.0.student) {
            let id = attempts[0].0.student.clone();
            let Some(own) = added.remove(&id) else { continue };
            let has_program =
                attempts.iter().any(|(own, _)| own.path.is_ok() && !self.has_only_documents(own));
            match (own.as_slice(), attempts) {
                ([entry], [.., (last, _)]) if !has_program => self.for_student(&id, |finder| {
                    finder.note(format!("{} is graded in place of {}", entry.name, last.name));
                    let (name, path) = (entry.name.clone(), entry.submission().path);
                    *last = finder.unpack_archives(Submission { name, path, ..last.clone() });
                }),
                _ => unused.extend(own.iter().map(|entry| noted(&entry.name, Some(&id)))),
            }
        }
        let place = self.unpack_dirs.show(dir);
        let text = format!("not graded in {place} (the download has a student with this id)");
        let remedy = "to have one graded, remove the student's other work";
        let note = listing(text, unused);
        self.record(note.map(|note| note.with_action(Cause::UnmatchedFile, remedy)));
    }

    /// Gathers the files of each of one student's attempts in one place. `is_flat` says that the
    /// platform has dropped their folders.
    fn gather_attempts(
        &mut self,
        attempts: &[Attempt],
        is_one_problem: bool,
        is_flat: bool,
    ) -> Vec<TimedAttempt> {
        let is_unordered = attempts.len() > 1 && attempts.iter().any(|own| own.time.is_none());
        let mut gather =
            |attempt: &Attempt, notes: &mut Vec<Note>| -> Result<PathBuf, Ungradable> {
                if is_unordered {
                    let names = list(attempts.iter().map(|own| &own.name), 5);
                    let why =
                        format!("cannot read the dates of {names}; keep only the one that counts");
                    return Err(Ungradable::Unreadable(why));
                }
                if !attempt.rivals.is_empty() {
                    return Err(Ungradable::Unreadable(format!(
                        "{} seem to be versions of one file, as when two downloads share a folder; \
                    keep only the one that counts",
                        list(&attempt.rivals, 5)
                    )));
                }
                let may_be_work = |(name, entry): &(String, Entry)| {
                    Entry { name: name.clone(), ..entry.clone() }.may_be_work(&self.problems[0])
                };
                if !attempt.absent.is_empty() && !attempt.uploads.iter().any(may_be_work) {
                    return Err(Ungradable::Unreadable(lost_files(&attempt.absent)));
                }
                let mut uploads = attempt.uploads.clone();
                if is_flat {
                    (uploads, *notes) = with_named_paths(&uploads, &self.problems[0]);
                }
                let dir = self.assemble(&attempt.name, &uploads)?;
                Ok(match attempt.uploads.as_slice() {
                    // As in a plain folder, a lone file answers a lone problem whatever its name.
                    [(name, only)] if is_one_problem && !only.is_dir => dir.join(name),
                    _ => dir,
                })
            };
        // A file that an earlier attempt lost may be a part of a later program.
        let mut lost = Vec::<String>::new();
        let work = attempts.iter().zip(1..).map(|(attempt, number)| {
            lost.retain(|name| !attempt.uploads.iter().any(|(own, _)| own == name));
            let own = attempt.absent.iter().filter(|name| may_be_needed(name));
            let is_affected = own.clone().next().is_some()
                || attempt.uploads.iter().any(|(name, _)| may_be_needed(name));
            lost.extend(own.cloned());
            let incomplete = (is_affected && !lost.is_empty()).then(|| lost_files(&lost));
            let incomplete =
                incomplete.or_else(|| doubt_about_folders(&attempt.uploads).filter(|_| is_flat));
            let mut notes = Vec::new();
            let submission = Submission {
                name: attempt.name.clone(),
                student: attempt.student.clone(),
                student_name: attempt.student_name.clone(),
                path: gather(attempt, &mut notes),
                focus: Vec::new(),
                example: false,
                notes,
                incomplete,
                arrival: Some(Arrival {
                    late: attempt.late,
                    other_id: attempt.other_id.clone(),
                    attempt: (attempts.len() > 1).then_some(number),
                    ..Arrival::default()
                }),
            };
            (submission, Sent { time: attempt.time, assignment: attempt.assignment.clone() })
        });
        work.collect()
    }

    /// Warns of entries such as `ann (1).py` beside `ann.py`, and `ann.zip` beside `ann/`.
    fn note_copies(&mut self, entries: &[Entry], work: &[Submission]) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (entry, own) in entries.iter().zip(work) {
            let original = without_copy_mark(&entry.name);
            let is_copy = original.is_some() || entry.is_archive();
            let original = Entry { name: original.unwrap_or(entry.name.clone()), ..entry.clone() };
            alike.entry(original.stem().to_owned()).or_default().push((is_copy, own));
        }
        alike.retain(|_, all| all.len() > 1 && all.iter().any(|(is_copy, _)| *is_copy));
        let names = alike.values().flatten().map(|(_, own)| noted(&own.name, Some(&own.student)));
        let note = listing("graded as different students, though named alike".into(), names);
        let remedy = "where they are one student's, keep only the one that counts";
        self.record(note.map(|note| note.with_action(Cause::SplitStudent, remedy)));
    }
}

fn lost_files(names: &[String]) -> String {
    format!(
        "its receipt lists {}, which cannot be found among the student's files; \
        download it from the platform, or remove the receipt",
        list(names, 5)
    )
}
