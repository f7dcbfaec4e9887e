//! What a regrade of some students keeps of the earlier results, and what it puts in doubt.
//!
//! The regrade may have been given only a late file, so work that it lacks was not withdrawn.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::{
    Cause, Counted, Group, IntakeNote, LateWork, ProblemResult, Remark, Results, Scoring, Student,
    SubmissionResult, Verdict, canonical_id, file_name, list, may_be_needed, split_extension,
};

const STALE: &str =
    "earlier work was graded before the problem changed; regrade with all of the student's work";

/// What a regrade was given, and the late work that it knows of.
pub struct Regrade<'a> {
    /// The folder or archive that it read, unless that is the whole class's.
    pub late_folder: Option<&'a str>,
    pub late_work: &'a mut Vec<LateWork>,
}

/// Why the earlier work on a problem counts, and the regrade's does not.
enum Kept {
    NothingNew,
    OnlyDocuments,
    OlderAttempt,
}

impl Regrade<'_> {
    /// Moves into `problem` those of `student`'s rows in `old` that the regrade does not replace,
    /// and returns whether there were any. The error says why the two must be graded together.
    pub fn keep_earlier_work(
        &mut self,
        student: &str,
        problem: &mut ProblemResult,
        old: &mut ProblemResult,
    ) -> Result<bool, String> {
        let is_theirs = |row: &SubmissionResult| row.student.as_deref() == Some(student);
        let mut earlier: Vec<_> = old.submissions.extract_if(.., |row| is_theirs(row)).collect();
        earlier.extend(old.other_attempts.extract_if(.., |row| is_theirs(row)));
        earlier.retain(|row| !is_empty(row));
        if self.late_folder.is_none() {
            // What could not be read before has since been put right or removed.
            earlier.retain(|row| !row.sources.is_empty());
        }
        let cause = Cause::EarlierWork { student: student.to_owned() };
        old.remarks.warnings.retain(|warning| warning.cause != cause);
        let mut rows: Vec<_> = problem.submissions.extract_if(.., |row| is_theirs(row)).collect();
        let kept = self
            .weigh(&rows, &earlier, problem.policy.attempt)
            .map_err(|why| format!("the work of {student} on {} {why}", problem.id))?;
        let loss = describe_loss(student, &rows, &earlier);
        if kept.is_some() {
            rows.clear();
        } else {
            self.record_late_work(&rows, &problem.id);
            let is_other = |old: &SubmissionResult| {
                rows.iter().all(|new| order(old, new).is_some_and(Ordering::is_ne))
            };
            earlier.retain(|old| problem.policy.attempt == Counted::Best && is_other(old));
        }
        for row in earlier.iter_mut().filter(|row| row.outdated) {
            row.leave_ungraded(STALE, |verdict| verdict != Verdict::Missing);
        }
        let is_kept = !earlier.is_empty();
        rows.append(&mut earlier);
        if is_kept && kept.is_none() {
            number_attempts(&mut rows);
        }
        problem.submissions.append(&mut rows);
        let what = match kept {
            Some(Kept::NothingNew) => "had no work on this problem, so the earlier work",
            Some(Kept::OnlyDocuments) => "had only documents, so the earlier work",
            Some(Kept::OlderAttempt) => "had only an older attempt, so the latest one",
            None => "lacked an attempt that was graded before, which",
        };
        let text = format!(
            "the regrade of {student} {what} still counts; to withdraw it, run without --student"
        );
        let withdrawn = self.withdraw_late_work(student, problem);
        let warning = withdrawn.or(is_kept.then_some(text)).or(loss);
        problem.remarks.warnings.extend(warning.map(|text| Remark::new(cause, text)));
        Ok(is_kept)
    }

    /// Decides between a student's `new` and `earlier` rows, as a run on both downloads would.
    fn weigh(
        &self,
        new: &[SubmissionResult],
        earlier: &[SubmissionResult],
        counted: Counted,
    ) -> Result<Option<Kept>, String> {
        if new.iter().all(is_empty) && !earlier.is_empty() {
            return Ok(Some(Kept::NothingNew));
        }
        let Some((old, last)) = earlier.iter().max_by_key(|row| row.attempt()).zip(new.last())
        else {
            return Ok(None);
        };
        if self.late_folder.is_none() || has_uploads_of(last, old) {
            return Ok(None);
        }
        if new.iter().all(has_only_documents) && old.verdict != Verdict::Missing {
            return Ok(Some(Kept::OnlyDocuments));
        }
        let order = order(old, last);
        if order == Some(Ordering::Greater) {
            check_stands_alone(old, last)?;
            return Ok((counted == Counted::Latest).then_some(Kept::OlderAttempt));
        }
        check_stands_alone(last, old)?;
        let is_better = |old: &SubmissionResult| old.raw_score > last.raw_score;
        if counted == Counted::Best && order.is_none() && earlier.iter().any(is_better) {
            return Err(
                "earns less than the earlier work, and no time shows whether it is another attempt"
                    .into(),
            );
        }
        Ok(None)
    }

    fn record_late_work(&mut self, rows: &[SubmissionResult], problem: &str) {
        let Some((from, row)) = self.late_folder.zip(rows.last()) else { return };
        let late = LateWork::of(row, problem, from);
        if !late.files.is_empty() {
            self.late_work.retain(|own| own.problem != problem || own.student != late.student);
            self.late_work.push(late);
        }
    }

    /// Forgets the late work that a regrade from the class's own folder has replaced, and says so.
    fn withdraw_late_work(&mut self, student: &str, problem: &ProblemResult) -> Option<String> {
        let is_replaced = |late: &LateWork| {
            late.student == student && late.problem == problem.id && late.is_absent_from(problem)
        };
        let index = self.late_work.iter().position(is_replaced);
        let LateWork { from, .. } =
            self.late_work.remove(index.filter(|_| self.late_folder.is_none())?);
        Some(format!(
            "the work of {student} from {from} no longer counts; if it should, put it with the class's work and regrade"
        ))
    }
}

fn is_empty(row: &SubmissionResult) -> bool {
    row.verdict == Verdict::Missing && row.sources.is_empty()
}

fn has_only_documents(row: &SubmissionResult) -> bool {
    row.verdict == Verdict::Missing && !row.sources.iter().any(|own| may_be_needed(&own.path))
}

/// Says which of two rows was handed in first, if the platform's times or its late marks tell.
fn order(old: &SubmissionResult, new: &SubmissionResult) -> Option<Ordering> {
    let (before, now) = old.arrival.as_ref().zip(new.arrival.as_ref())?;
    match old.upload_time().zip(new.upload_time()) {
        Some((old, new)) => (before.timezone == now.timezone).then(|| old.cmp(&new)),
        None => Some(before.late?.cmp(&now.late?)).filter(|order| order.is_ne()),
    }
}

/// Tells whether the download of `new` holds the upload of `old`, and all that came before it.
fn has_uploads_of(new: &SubmissionResult, old: &SubmissionResult) -> bool {
    let Some((arrival, time)) = new.arrival.as_ref().zip(old.upload_time()) else { return false };
    let until_then = arrival.uploads.iter().filter(|&&own| own <= time).count();
    arrival.uploads.contains(&time) && until_then >= old.attempt() as usize
}

/// Fails if `later` lost points that it might have earned beside the files of `first`.
fn check_stands_alone(later: &SubmissionResult, first: &SubmissionResult) -> Result<(), String> {
    // In a plain class, a file that is named for its student is the whole answer.
    let is_whole_answer = matches!(later.sources.as_slice(), [only]
        if Some(split_extension(&only.path).0) == later.student.as_deref());
    if is_whole_answer || later.cases.iter().all(|case| case.verdict == Verdict::Accepted) {
        return Ok(());
    }
    let is_unread = |row: &&SubmissionResult| row.sources.is_empty();
    if let Some(unread) = [later, first].into_iter().find(is_unread) {
        let reason = unread.reason.as_deref().unwrap_or("it has no files");
        return Err(format!("has an upload that could not be read ({reason})"));
    }
    let lost = list(lost_files(later, first).filter(|path| may_be_needed(path)), 5);
    if lost.is_empty() {
        return Ok(());
    }
    Err(format!("may be only a part, since the later upload fails and lacks {lost}"))
}

/// Fails if failing `late` work names a file that it lacks, and that came with the student's `earlier`
/// answer to another problem.
pub fn check_shared_files(late: &Results, earlier: &Results) -> Result<(), String> {
    for problem in &late.problems {
        for row in problem.graded().filter(|row| row.verdict != Verdict::Accepted) {
            let others = earlier.problems.iter().filter(|other| other.id != problem.id);
            let answers = others.flat_map(ProblemResult::graded);
            let answers = answers.filter(|old| old.student == row.student);
            let mut lost = answers.flat_map(|old| lost_files(row, old));
            let texts = || row.sources.iter().filter_map(|own| late.excerpts.text(own.text));
            let is_used = |path: &&String| {
                let name = file_name(path);
                may_be_needed(path)
                    && row.sources.iter().all(|own| file_name(&own.path) != name)
                    && texts().any(|text| names_file(text, name))
            };
            if let Some((path, student)) = lost.find(is_used).zip(row.student.as_ref()) {
                return Err(format!(
                    "the work of {student} on {} fails, and may need {path} of the earlier work",
                    problem.id
                ));
            }
        }
    }
    Ok(())
}

/// Tells whether source code has the name of a file, or imports it as a module.
fn names_file(text: &str, name: &str) -> bool {
    let stem = split_extension(name).0;
    let uses = ["import ", "from ", "mod ", "new ", "./"].map(|start| format!("{start}{stem}"));
    let ends_word = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let has = |sign: &str| text.split(sign).skip(1).any(ends_word);
    has(name) || uses.iter().any(|sign| has(sign))
}

/// Lists the paths of the files that `old` has and `new` lacks.
fn lost_files<'a>(
    new: &'a SubmissionResult,
    old: &'a SubmissionResult,
) -> impl Iterator<Item = &'a String> {
    let present: HashSet<_> = new.sources.iter().map(|source| &source.path).collect();
    old.sources.iter().map(|source| &source.path).filter(move |path| !present.contains(path))
}

fn number_attempts(rows: &mut [SubmissionResult]) {
    rows.sort_by_key(|row| row.arrival.as_ref().map(|arrival| (arrival.time, arrival.late)));
    for (arrival, number) in rows.iter_mut().filter_map(|row| row.arrival.as_mut()).zip(1..) {
        arrival.attempt = Some(number);
    }
}

/// Says so if the new work earns less, and has only some of the earlier work's files.
fn describe_loss(
    student: &str,
    new: &[SubmissionResult],
    old: &[SubmissionResult],
) -> Option<String> {
    let (new, old) = (new.last()?, old.first()?);
    let lost = list(lost_files(new, old), 5);
    let earns_less = new.raw_score.zip(old.raw_score).is_some_and(|(new, old)| new < old);
    (earns_less && !lost.is_empty()).then(|| {
        format!(
            "the regrade of {student} earns less than the earlier work, and lacks its {lost}; if it was only a late file, put all of the work together and regrade"
        )
    })
}

/// Leaves ungraded the cases in `old` that were skipped under a rule that `new` may not have.
pub fn doubt_skips(new: &ProblemResult, old: &mut ProblemResult) {
    const REASON: &str = "a case was skipped under a rule of its group that has changed since; run without --student";
    let still_skips = |before: &Group| {
        let now = new.groups.iter().find(|group| group.name == before.name);
        let required = now.iter().flat_map(|group| &group.requires);
        let required: Vec<_> = required.filter_map(|&index| new.groups.get(index)).collect();
        let mut was_required = before.requires.iter().filter_map(|&index| old.groups.get(index));
        was_required.all(|group| required.iter().any(|same| same.name == group.name))
            && (before.scoring != Scoring::All
                || now.is_some_and(|now| now.scoring == Scoring::All))
    };
    if old.groups.iter().all(still_skips) {
        return;
    }
    for row in old.submissions.iter_mut().chain(&mut old.other_attempts) {
        row.leave_ungraded(REASON, |verdict| verdict == Verdict::Skipped);
    }
}

/// Notes each regraded student whose id may be another spelling of one in the `earlier` results.
pub fn split_students(regraded: &[Student], earlier: &[Student]) -> Vec<IntakeNote> {
    let note = |Student { id, .. }: &Student| {
        let spellings = [id, split_extension(id).0].map(canonical_id);
        let is_new = earlier.iter().all(|other| other.id != *id);
        let is_alike = |other: &&Student| is_new && spellings.contains(&canonical_id(&other.id));
        let text = format!("{id} is a new row beside {}", earlier.iter().find(is_alike)?.id);
        let remedy = "if they are one student, keep one of their files, and run without --student";
        let note = IntakeNote { text, ..IntakeNote::default() };
        Some(note.with_action(Cause::SplitStudent, remedy))
    };
    regraded.iter().filter_map(note).collect()
}
