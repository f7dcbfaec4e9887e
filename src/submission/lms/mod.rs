//! Recognises a learning platform's download, and reads it as students' attempts.

mod gradescope;
mod names;
mod receipts;
mod restore;
mod sections;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

pub use names::blackboard_head;
use names::{EntryRole, Label};

use super::entries::{Entry, Finder};
use super::error::FindError;
use super::git;
use crate::content::read_hand_in;
use crate::language::{is_runnable, pattern};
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

/// This is what one student handed in at one time.
pub struct Attempt {
    pub name: String,
    pub student: String,
    pub student_name: String,
    pub assignment: String,
    pub other_id: Option<String>,
    pub time: Option<Moment>,
    pub late: Option<bool>,
    /// Each upload has the name that the student gave it. A folder of uploads has an empty name.
    pub uploads: Vec<(String, Entry)>,
    /// These are the files that its receipt lists, and that the download does not have.
    pub absent: Vec<String>,
    /// These entries seem to be versions of one program.
    pub rivals: Vec<String>,
}

pub struct Download {
    pub layout: Layout,
    /// The attempts are sorted by student, and then from first to last.
    pub attempts: Vec<Attempt>,
    /// These entries are receipts, links and typed text. Each comes with its student's id.
    pub without_files: Vec<(String, Entry)>,
    /// These entries are not named as the platform names them.
    pub others: Vec<Entry>,
}

type LabelledEntries = Vec<(Label, Entry)>;

impl Finder<'_> {
    /// Reads `dir` as a platform's download, or returns `None` if it is not one.
    pub fn download(&self, dir: &Path) -> Result<Option<Download>, FindError> {
        self.download_of(dir, self.entries(dir)?)
    }

    fn download_of(&self, dir: &Path, entries: Vec<Entry>) -> Result<Option<Download>, FindError> {
        let Some((layout, mut labelled)) = self.recognise(dir, &entries)? else { return Ok(None) };
        if layout == Layout::Blackboard {
            receipts::apply(&mut labelled, &entries);
        }
        // Merging two people's files would be worse than not grading.
        if let Some([one, other]) = find_id_clash(&labelled) {
            return Err(FindError::Invalid(format!(
                "{} looks like a {layout:?} download, but {} and {} have the same id, {}, \
                and different names; correct or remove one of them",
                self.unpack_dirs.show(dir),
                one.1.name,
                other.1.name,
                one.0.id
            )));
        }
        let known: HashSet<_> = labelled.iter().map(|(_, entry)| entry.name.as_str()).collect();
        let is_known = |name: &str| known.contains(name) || name == gradescope::METADATA;
        let others = entries.iter().filter(|entry| !is_known(&entry.name)).cloned().collect();
        let mut download =
            Download { layout, attempts: Vec::new(), without_files: Vec::new(), others };
        let mut attempts = BTreeMap::new();
        for (label, entry) in labelled {
            // These two platforms export one attempt for each student, whatever its files are
            // called.
            let is_single = matches!(layout, Layout::Canvas | Layout::Moodle);
            let key = (label.id.clone(), label.time, (!is_single).then(|| label.attempt.clone()));
            let attempt = attempts.entry(key).or_insert_with(|| Attempt {
                name: label.attempt,
                student: label.id,
                student_name: label.name,
                assignment: label.assignment,
                other_id: label.other_id,
                time: label.time,
                late: None,
                uploads: Vec::new(),
                absent: Vec::new(),
                rivals: Vec::new(),
            });
            attempt.late = attempt.late.max(label.late);
            match label.role {
                EntryRole::File(name) => attempt.uploads.push((name, entry)),
                EntryRole::Folder if entry.is_dir => attempt.uploads.push((String::new(), entry)),
                EntryRole::Folder => attempt.uploads.push((entry.name.clone(), entry)),
                EntryRole::NoFiles => download.without_files.push((attempt.student.clone(), entry)),
                EntryRole::Absent(name) => attempt.absent.push(name),
            }
        }
        for mut attempt in attempts.into_values() {
            if layout == Layout::Canvas {
                attempt.rivals = restore::canvas_files(&mut attempt.uploads, self.problems);
                if attempt.rivals.is_empty() {
                    attempt.rivals = self.of_two_canvas_downloads(&attempt);
                }
            }
            restore::make_names_unique(&mut attempt.uploads);
            for (name, entry) in &attempt.uploads {
                self.log_once(|| {
                    let upload = if name.is_empty() { "a folder of work" } else { name };
                    let (path, student) = (self.unpack_dirs.show(&entry.path), &attempt.student);
                    format!("{path} is what student {student} handed in as {upload}")
                });
            }
            if let [(_, only)] = attempt.uploads.as_slice() {
                attempt.name.clone_from(&only.name);
            }
            // Nothing says which of two folders of one minute is the later.
            if let Some(twin) = download.attempts.last()
                && layout == Layout::Brightspace
                && (&twin.student, twin.time) == (&attempt.student, attempt.time)
                && self.disagree(twin, &attempt)
            {
                attempt.rivals = vec![twin.name.clone(), attempt.name.clone()];
            }
            download.attempts.push(attempt);
        }
        Ok(Some(download))
    }

    /// Lists the entries of an attempt at one problem, if only some of its programs are late. Canvas marks
    /// all the files of an attempt alike, so these come from two downloads.
    fn of_two_canvas_downloads(&self, attempt: &Attempt) -> Vec<String> {
        let is_program = |own: &&Entry| own.is_archive() || own.is_runnable(&self.problems[0]);
        let is_late = |own: &Entry| names::canvas(&own.name).and_then(|label| label.late);
        let programs = attempt.uploads.iter().map(|(_, own)| own).filter(is_program);
        let has = |late| programs.clone().any(|own| is_late(own) == Some(late));
        if self.problems.len() > 1 || !has(true) || !has(false) {
            return Vec::new();
        }
        attempt.uploads.iter().map(|(_, own)| own.name.clone()).collect()
    }

    /// Tells whether two attempts hold different files under one path.
    fn disagree(&self, one: &Attempt, other: &Attempt) -> bool {
        let files = |attempt: &Attempt| -> Vec<_> {
            let folders = attempt.uploads.iter().filter(|(_, own)| own.is_dir && !own.is_link);
            let read = |path| read_hand_in(path, path, self.excluded_paths, |_| false);
            folders.flat_map(|(_, own)| read(&own.path).unwrap_or_default()).collect()
        };
        let others = files(other);
        files(one).iter().any(|file| {
            let same = others.iter().find(|own| own.path == file.path);
            same.is_some_and(|own| own.data.bytes().ok() != file.data.bytes().ok())
        })
    }

    /// Moodle puts the files that are attached to a typed text beside that text. They are the work of
    /// a student who has uploaded nothing else.
    fn with_attachments(&self, mut labelled: LabelledEntries) -> LabelledEntries {
        let uploads = labelled.iter().filter(|(label, _)| label.role != EntryRole::NoFiles);
        let with_files: HashSet<_> = uploads.map(|(label, _)| label.attempt.clone()).collect();
        let is_program = |name: &str| is_runnable(name, b"", &self.problems[0].settings.languages);
        for (label, entry) in
            labelled.iter_mut().filter(|(own, _)| !with_files.contains(&own.attempt))
        {
            let Some((_, rest)) = entry.name.split_once("_assignsubmission_onlinetext") else {
                continue;
            };
            if !entry.is_dir && is_program(rest) {
                label.role = EntryRole::File(rest.trim_start_matches('_').to_owned());
            } else if entry.is_dir
                && self
                    .entries(&entry.path)
                    .is_ok_and(|all| all.iter().any(|own| is_program(&own.name)))
            {
                label.role = EntryRole::Folder;
            }
        }
        labelled
    }

    fn recognise(
        &self,
        dir: &Path,
        entries: &[Entry],
    ) -> Result<Option<(Layout, LabelledEntries)>, FindError> {
        if let Some(metadata) = entries.iter().find(|entry| entry.name == gradescope::METADATA) {
            return Ok(Some((Layout::Gradescope, self.gradescope(metadata, entries)?)));
        }
        let with = |read: fn(&str) -> Option<Label>| -> LabelledEntries {
            entries.iter().filter_map(|entry| Some((read(&entry.name)?, entry.clone()))).collect()
        };
        let distinctive = [
            (Layout::Moodle, self.with_attachments(with(names::moodle))),
            (Layout::Blackboard, receipts::label_entries(entries)),
            (Layout::Brightspace, with(names::brightspace)),
        ];
        // A name like `ann_2026_03_lab.py` fits Canvas by chance, but a whole class of such names
        // does not.
        let canvas = with_numbered_groups(with(names::canvas));
        let work = entries.iter().filter(|entry| entry.may_be_work(&self.problems[0])).count();
        let is_canvas = 2 * canvas.len() > work
            && find_id_clash(&canvas).is_none()
            && !is_numbered_by_assignment(&canvas);
        if !is_canvas && !canvas.is_empty() {
            self.log_once(|| {
                let dir = self.unpack_dirs.show(dir);
                format!("{dir} is not a Canvas download, although some names in it look like one")
            });
        }
        let canvas = is_canvas.then_some((Layout::Canvas, canvas));
        let git_clones = Some((Layout::Git, self.git_clones(dir, entries)))
            .filter(|(_, found)| 2 * found.len() > work);
        let all = git_clones.into_iter().chain(canvas).chain(distinctive);
        Ok(all.filter(|(_, found)| !found.is_empty()).max_by_key(|(_, found)| found.len()))
    }

    fn gradescope(
        &self,
        metadata: &Entry,
        entries: &[Entry],
    ) -> Result<LabelledEntries, FindError> {
        let refuse = |why: String| {
            let file = self.unpack_dirs.show(&metadata.path);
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
            let without_files =
                |label| (Label { role: EntryRole::NoFiles, ..label }, absent.clone());
            labelled.extend(members.into_iter().map(without_files));
        }
        Ok(labelled)
    }

    /// Labels the git clones in `dir`. If they are named `<assignment>-<login>`, the login is the
    /// student's id.
    fn git_clones(&self, dir: &Path, entries: &[Entry]) -> LabelledEntries {
        let is_problem = |entry: &Entry| self.problems.iter().any(|own| own.id == entry.name);
        let git_clones: Vec<_> = entries
            .iter()
            .filter(|entry| entry.is_dir && entry.path.join(".git").exists() && !is_problem(entry))
            .collect();
        let all: Vec<_> = git_clones.iter().map(|entry| entry.name.as_str()).collect();
        let shared = names::shared_prefix(&all, '-');
        let shown = self.unpack_dirs.show(dir);
        let assignment = crate::model::file_name(shown.trim_end_matches('/'));
        let hints = assignment.strip_suffix("-submissions").into_iter();
        let hints = hints.chain(self.problems.iter().map(|problem| problem.id.as_str()));
        let hinted = hints.map(|hint| format!("{hint}-")).find(|hint| shared.starts_with(hint));
        // A shared prefix means something only if there are at least two names.
        let prefix = hinted.map_or(if all.len() > 1 { shared.len() } else { 0 }, |hint| hint.len());
        // The logins of a few students may share their start too.
        let of_logins =
            pattern!(r"-((?:[A-Za-z]+-)+)$").captures(&shared[..prefix]).filter(|_| all.len() <= 5);
        let shorter_prefix = of_logins.map(|found| prefix - found[1].len());
        let documents_count = self.problems.iter().any(git::asks_for_document);
        let graded = self.problems.iter().flat_map(git::graded_names).collect();
        let staff = git::shared_authors(git_clones.iter().map(|entry| entry.path.as_path()));
        let commit_time = |entry: &Entry| {
            let time = git::commit_time(&entry.path, documents_count, &staff, &graded);
            self.log_once(|| {
                let clone = self.unpack_dirs.show(&entry.path);
                match time {
                    Some(time) => format!("the commit checked out in {clone} was made at {time}"),
                    None => format!("the commit checked out in {clone} cannot be read"),
                }
            });
            time
        };
        let label = |entry: &Entry| Label {
            id: entry.name[prefix..].to_owned(),
            name: entry.name[prefix..].to_owned(),
            assignment: String::new(),
            other_id: shorter_prefix.map(|length| entry.name[length..].to_owned()),
            attempt: entry.name.clone(),
            time: commit_time(entry).map(Moment::Instant),
            late: None,
            role: EntryRole::Folder,
        };
        git_clones.into_iter().map(|entry| (label(entry), entry.clone())).collect()
    }
}

/// Reads `team_7_4821_9900_sum.py` as the work of user 4821, and not as a file `9900_sum.py` of user
/// 7, unless the other names show that users have such small numbers.
fn with_numbered_groups(mut labelled: LabelledEntries) -> LabelledEntries {
    let read = |(_, entry): &(Label, Entry)| names::canvas_numbered_group(&entry.name);
    if !labelled.iter().any(|own| own.0.id.len() < 3 && read(own).is_none()) {
        for own in &mut labelled {
            if let Some(group) = read(own) {
                own.0 = group;
            }
        }
    }
    labelled
}

/// Finds two entries that have the same id but different names.
fn find_id_clash(labelled: &LabelledEntries) -> Option<[&(Label, Entry); 2]> {
    let mut seen = HashMap::new();
    labelled.iter().find_map(|own| {
        let first = *seen.entry(&own.0.id).or_insert(own);
        (first.0.name != own.0.name).then_some([first, own])
    })
}

/// Tells whether these are names like `lab_3_1001_sum.c`, which only look like Canvas's. Read as
/// Canvas names, they all have the name `lab`, and student `3` has the same file twice.
fn is_numbered_by_assignment(labelled: &LabelledEntries) -> bool {
    let mut seen = HashSet::new();
    let mut is_repeated = |label: &Label| match &label.role {
        EntryRole::File(name) => !seen.insert((label.id.clone(), name.clone())),
        EntryRole::Folder | EntryRole::NoFiles | EntryRole::Absent(_) => false,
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
