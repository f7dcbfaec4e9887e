//! Reads what a Moodle worksheet says besides grades: when work came, who has an extension, what is
//! only a draft, and which grades are locked. These columns are known only in English.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::DateTime;

use super::ids::remark_on;
use super::sheet::{Sheet, SheetRow};
use crate::model::{Cause, Lateness, Moment, ProblemResult, Remark};

/// What the worksheet says of one student's or one team's work.
#[derive(Default)]
struct Handed {
    time: Option<DateTime>,
    extended_until: Option<DateTime>,
    /// Whether Moodle calls it late.
    is_late: bool,
    /// This is a date that could not be read.
    unreadable: Option<String>,
}

#[derive(Default)]
pub struct Worksheet {
    name: String,
    by_student: BTreeMap<String, Handed>,
    pub warnings: Vec<Remark>,
}

fn clock_time(text: &str) -> Option<DateTime> {
    match Moment::parse(text) {
        // A date without a time would be read as the end of that day.
        Ok(Moment::Clock(time)) if text.contains(':') => Some(time),
        _ => None,
    }
}

impl Worksheet {
    /// Each of `rows` comes with its student's id, and with its id and name as messages show them.
    pub fn read(sheet: &Sheet, rows: &[(&SheetRow, &str, String)]) -> Self {
        let [status, modified, due, changeable] =
            ["status", "lastmodifiedsubmission", "duedate", "gradecanbechanged"]
                .map(|key| sheet.column(key));
        let usual_due = most_common(sheet.rows.iter().filter_map(|row| clock_time(row.get(due?))));
        let mut found = Self { name: sheet.name().to_string(), ..Self::default() };
        let (mut drafts, mut locked) = (Vec::new(), Vec::new());
        for (row, student, who) in rows {
            let cell = |column: Option<usize>| column.map_or("", |column| row.get(column));
            let handed = found.by_student.entry((*student).to_owned()).or_default();
            let mut read = |text: &str| {
                let time = clock_time(text);
                if time.is_none() && !["", "-"].contains(&text) {
                    handed.unreadable = Some(text.to_owned());
                }
                time
            };
            // A status is several phrases, such as `Submitted for grading - 9 hours late - Graded`.
            let extension = cell(status).split_once("Extension granted until:");
            let granted = extension.and_then(|(_, rest)| read(rest.split(" -").next()?.trim()));
            // A due date that is later than everyone else's is an override for this student.
            let overridden = read(cell(due)).filter(|&own| Some(own) > usual_due);
            let time = read(cell(modified));
            handed.time = handed.time.max(time);
            handed.extended_until = handed.extended_until.max(granted).max(overridden);
            handed.is_late |= cell(status).contains(" late");
            drafts.extend(cell(status).starts_with("Draft").then(|| who.clone()));
            locked.extend(cell(changeable).eq_ignore_ascii_case("no").then(|| who.clone()));
        }
        let warnings = [
            remark_on(
                Cause::ImportInDoubt,
                "graded, though Moodle has the work only as a draft",
                &drafts,
                "empty the cell if a draft does not count",
            ),
            remark_on(
                Cause::ImportInDoubt,
                "Moodle will not import a grade that is locked or overridden",
                &locked,
                "unlock it in Moodle's gradebook first",
            ),
        ];
        found.warnings.extend(warnings.into_iter().flatten());
        found
    }

    /// Gives each submission that has no time of its own the one in the worksheet. Returns warnings
    /// on the times that are in doubt.
    pub fn supply_times(&self, problem: &mut ProblemResult) -> Vec<Remark> {
        let (policy, mut unreadable, mut disputed) = (&problem.policy, Vec::new(), Vec::new());
        for row in &mut problem.submissions {
            let Some((student, arrival)) = row.student.as_ref().zip(row.arrival.as_mut()) else {
                continue;
            };
            let Some(handed) = self.by_student.get(student) else { continue };
            let is_silent = handed.time.is_none() && handed.unreadable.is_none();
            if is_silent || arrival.time.is_some() && !arrival.from_worksheet {
                continue;
            }
            // An extension that cannot be read may cover the time, so nothing is charged.
            arrival.time = handed.time.filter(|_| handed.unreadable.is_none());
            arrival.timezone.clone_from(&policy.timezone);
            (arrival.from_worksheet, arrival.extended_until) = (true, handed.extended_until);
            let grant = problem.grants.get(student);
            if policy.due.is_none() || grant.is_some_and(|grant| grant.submitted.is_some()) {
                continue;
            }
            unreadable.extend(handed.unreadable.iter().map(|text| format!("{student} (`{text}`)")));
            let lateness = policy.lateness(arrival, grant.and_then(|grant| grant.extension));
            if matches!(lateness, Lateness::Minutes(_)) && !handed.is_late {
                disputed.push(student.clone());
            }
        }
        let (id, name) = (&problem.id, &self.name);
        let warnings = [
            remark_on(
                Cause::TimeInDoubt,
                &format!("{id}: a date in {name} cannot be read"),
                &unreadable,
                "download the worksheet again with Moodle in English, and use it as it comes",
            ),
            remark_on(
                Cause::TimeInDoubt,
                &format!("{id}: late by [policy], though {name} does not say so"),
                &disputed,
                "check `due`, and that `timezone` is the one in your Moodle profile",
            ),
        ];
        warnings.into_iter().flatten().collect()
    }
}

/// Returns the most common of `times`, or the earliest of those that are equally common.
fn most_common(times: impl Iterator<Item = DateTime>) -> Option<DateTime> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    times.for_each(|time| *counts.entry(time).or_default() += 1);
    let most = counts.into_iter().max_by_key(|&(time, count)| (count, std::cmp::Reverse(time)));
    most.map(|(time, _)| time)
}
