//! Selects those of a student's attempts that a problem's policy grades.

use jiff::tz::TimeZone;

use super::attempts::{Sent, TimedAttempt};
use super::entries::Finder;
use super::join::{History, Step};
use super::noting::{listing, noted};
use crate::model::{Arrival, Counted, Moment, Problem, Submission, Ungradable};

impl Finder<'_> {
    /// Selects the attempts at `problem` that its policy grades. With `is_all_for_problem`, `work`
    /// holds nothing for other problems, and so is not split.
    pub fn select_attempts(
        &mut self,
        problem: &Problem,
        work: &[TimedAttempt],
        is_all_for_problem: bool,
    ) -> Vec<Submission> {
        let (mut chosen, mut earlier, mut without_program) = (Vec::new(), Vec::new(), Vec::new());
        for attempts in work.chunk_by(|a, b| a.0.student == b.0.student) {
            let mut parts = Vec::<Submission>::new();
            let (mut history, mut then) = (History::default(), None);
            let is_one_problem = is_all_for_problem || self.problems.len() == 1;
            for (upload, Sent { time, .. }) in attempts {
                let step = match attempts.len() {
                    1 => Step::Attempt { work: Box::new(upload.clone()), is_new_code: true },
                    _ => self.next_upload(problem, &mut history, upload, is_one_problem),
                };
                let (whole, time) = &match step {
                    Step::Attempt { work, is_new_code: true } => (*work, *time),
                    Step::Attempt { work, .. } => (*work, then.or(*time)),
                    Step::Aside { doubt, is_for_other_problem } => {
                        if let Some(last) = parts.iter_mut().rfind(|part| part.path.is_ok()) {
                            last.incomplete = last.incomplete.take().or(doubt);
                        }
                        without_program.extend((!is_for_other_problem).then(|| upload.clone()));
                        continue;
                    }
                };
                let mut part = if is_all_for_problem {
                    whole.clone()
                } else {
                    self.for_student(&whole.student, |own| own.work_for_problem(problem, whole))
                };
                if let Some((arrival, time)) = part.arrival.as_mut().zip(*time) {
                    self.record_arrival(arrival, time, attempts, problem);
                }
                if attempts.len() > 1 && part.path.is_ok() && !self.has_only_documents(&part) {
                    self.make_current(&mut history, whole);
                    then = *time;
                }
                parts.push(part);
            }
            // An upload for one problem does not replace an earlier upload for another.
            let is_empty =
                |part: &Submission| matches!(part.path, Err(Ungradable::NothingForProblem(_)));
            if !parts.iter().all(is_empty) {
                for part in parts.extract_if(.., |part| is_empty(part)) {
                    log::debug!("leaving out {}: it holds nothing for {}", part.name, problem.id);
                }
            }
            // An upload of only a report or a comment does not replace a program.
            if parts.len() > 1 {
                let documents: Vec<_> =
                    parts.extract_if(.., |part| self.has_only_documents(part)).collect();
                if parts.is_empty() {
                    parts = documents;
                } else {
                    without_program.extend(documents);
                }
            }
            if problem.policy.attempt == Counted::Latest {
                if is_one_problem {
                    doubt_other_assignment(&mut parts, attempts);
                }
                earlier.extend(parts.drain(..parts.len() - 1));
            }
            chosen.extend(parts);
        }
        for (why, parts) in [
            ("a later attempt counts", earlier),
            ("no program, unlike another attempt", without_program),
        ] {
            let entries = parts.iter().map(|part| noted(&part.name, Some(&part.student)));
            self.record(listing(format!("not graded on {} ({why})", problem.id), entries));
        }
        chosen
    }

    /// Records `time`, and the times of all the student's `attempts`, in the course's time zone.
    fn record_arrival(
        &mut self,
        arrival: &mut Arrival,
        time: Moment,
        attempts: &[TimedAttempt],
        problem: &Problem,
    ) {
        let name = problem.policy.timezone.as_deref();
        if let (Moment::Clock(_), Some(name)) = (time, name) {
            self.note(format!(
                "the download's times name no zone, and are read as {name}, the policy's `timezone`"
            ));
        }
        let name = name.or(matches!(time, Moment::Instant(_)).then_some("UTC"));
        let zone = name.and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC);
        (arrival.time, arrival.timezone) = (Some(time.on(&zone)), name.map(str::to_owned));
        let times = attempts.iter().filter_map(|(_, sent)| sent.time);
        arrival.uploads = times.map(|time| time.on(&zone)).collect();
    }
}

/// Keeps the last of one student's `parts` from costing points, if an earlier one went to another of
/// the platform's assignments. It may then answer another problem.
fn doubt_other_assignment(parts: &mut [Submission], attempts: &[TimedAttempt]) {
    let [earlier @ .., last] = parts else { return };
    let assignment = |part: &Submission| {
        let number = |own: &Submission| own.arrival.as_ref()?.attempt;
        let same = attempts.iter().find(|(own, _)| number(own) == number(part));
        same.map(|(_, sent)| &sent.assignment)
    };
    if let Some(other) = earlier.iter().rfind(|part| assignment(part) != assignment(last)) {
        last.incomplete.get_or_insert(format!(
            "{} and {} went to different assignments; keep only the upload that counts",
            other.name, last.name
        ));
    }
}
