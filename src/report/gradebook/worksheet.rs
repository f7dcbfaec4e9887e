//! Reads what a Moodle worksheet says besides grades: when work came, who has an extension, what is
//! only a draft, and which grades are locked. These columns are known only in English.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::DateTime;

use super::ids::{remark_on, show_person};
use super::sheet::{Sheet, SheetRow};
use crate::model::{Cause, Lateness, Moment, ProblemResult, Remark, Results, lateness};

/// What the worksheet says of one student's or one team's work.
#[derive(Default)]
struct Handed {
    time: Option<DateTime>,
    extended_until: Option<DateTime>,
    /// Whether Moodle calls it late.
    is_late: bool,
    is_draft: bool,
    /// Whether some row has no extension.
    has_usual_due: bool,
    /// This is a date that could not be read.
    unreadable: Option<String>,
}

#[derive(Default)]
pub struct Worksheet {
    name: String,
    by_student: BTreeMap<String, Handed>,
    /// For a team's id, the member of another team who has that number as a participant.
    pub same_numbers: HashMap<String, String>,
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
        let mut locked = Vec::new();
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
            handed.is_draft |= cell(status).starts_with("Draft");
            handed.has_usual_due |= granted.or(overridden).is_none();
            locked.extend(cell(changeable).eq_ignore_ascii_case("no").then(|| who.clone()));
        }
        found.warnings.extend(remark_on(
            Cause::ImportInDoubt,
            "Moodle will not import a grade that is locked or overridden",
            &locked,
            "unlock it in Moodle's gradebook first",
        ));
        found
    }

    /// Gives each submission that has no time of its own the one in the worksheet. Returns warnings
    /// on the times that are in doubt.
    pub fn supply_times(&self, problem: &mut ProblemResult) -> Vec<Remark> {
        let (policy, mut unreadable) = (&problem.policy, Vec::new());
        for row in &mut problem.submissions {
            let Some((student, arrival)) = row.student.as_ref().zip(row.arrival.as_mut()) else {
                continue;
            };
            let Some(handed) = self.by_student.get(student) else { continue };
            let facts = &mut arrival.worksheet;
            facts.draft = handed.is_draft;
            facts.same_number = self.same_numbers.get(student).cloned();
            let is_silent = handed.time.is_none() && handed.unreadable.is_none();
            if is_silent || arrival.time.is_some() && !arrival.from_worksheet {
                continue;
            }
            facts.on_time = !handed.is_late;
            facts.partly_extended = handed.has_usual_due && handed.extended_until.is_some();
            facts.replaced &= handed.time <= arrival.time;
            let graded = facts.graded_as_of.or(arrival.time).filter(|_| !facts.regraded);
            facts.graded_as_of = graded.filter(|&time| Some(time) < handed.time);
            // An extension that cannot be read may cover the time, so nothing is charged.
            arrival.time = handed.time.filter(|_| handed.unreadable.is_none());
            arrival.timezone.clone_from(&policy.timezone);
            (arrival.from_worksheet, arrival.extended_until) = (true, handed.extended_until);
            let grant = problem.grants.get(student);
            if policy.due.is_none() || grant.is_some_and(|grant| grant.submitted.is_some()) {
                continue;
            }
            unreadable.extend(handed.unreadable.iter().map(|text| format!("{student} (`{text}`)")));
        }
        Vec::from_iter(remark_on(
            Cause::TimeInDoubt,
            &format!("{}: a date in {} cannot be read", problem.id, self.name),
            &unreadable,
            "download the worksheet again with Moodle in English, and use it as it comes",
        ))
    }
}

/// Tells whether a row says that Moodle has work to grade.
pub fn is_submitted(sheet: &Sheet, row: &SheetRow) -> bool {
    sheet.column("status").is_some_and(|status| row.get(status).starts_with("Submitted"))
}

/// Warns of what a worksheet has said about the work in `results`, in this command or an earlier one.
pub fn worksheet_warnings(results: &Results) -> Vec<Remark> {
    let names: HashMap<_, _> = results.students.iter().map(|own| (&own.id, &own.name)).collect();
    let shown = |id: &String| show_person(id, names.get(id).map_or("", |name| name.as_str()));
    let mut warnings = Vec::new();
    let mut warn = |cause, what: &str, remedy: &str, found: Vec<(&String, String)>| {
        let found = BTreeMap::from_iter(found);
        let remark = remark_on(cause, what, &Vec::from_iter(found.values().cloned()), remedy);
        warnings.extend(remark.map(|own| own.about(found.into_keys().cloned())));
    };
    let [mut drafts, mut redated, mut shared, mut ambiguous]: [Vec<_>; 4] = Default::default();
    for problem in &results.problems {
        let (mut disputed, mut replaced) = (Vec::new(), Vec::new());
        for (row, delay) in problem.submissions.iter().zip(lateness(problem)) {
            let Some((id, arrival)) = row.student.as_ref().zip(row.arrival.as_ref()) else {
                continue;
            };
            let (facts, grant) = (&arrival.worksheet, problem.grants.get(id));
            drafts.extend(facts.draft.then(|| (id, shown(id))));
            redated.extend(facts.graded_as_of.map(|_| (id, shown(id))));
            let other = facts.same_number.as_ref().filter(|_| grant.is_some());
            ambiguous.extend(other.map(|other| (id, format!("{}, not {other}", shown(id)))));
            if grant.is_some_and(|grant| grant.submitted.is_some()) {
                continue;
            }
            let is_dated = problem.policy.due.is_some() && arrival.time.is_some();
            replaced.extend((facts.replaced && is_dated).then(|| (id, shown(id))));
            let is_past_due = problem.policy.due.is_some_and(|due| arrival.time > Some(due));
            shared.extend((facts.partly_extended && is_past_due).then(|| (id, shown(id))));
            if facts.on_time && matches!(delay, Lateness::Minutes(_)) {
                disputed.push((id, id.clone()));
            }
        }
        warn(
            Cause::TimeInDoubt,
            &format!("{}: late by [policy], though the worksheet does not say so", problem.id),
            "check `due`, and that `timezone` is the one in your Moodle profile",
            disputed,
        );
        warn(
            Cause::TimeInDoubt,
            &format!("{}: new files were graded at the time of the earlier upload", problem.id),
            "name a newer worksheet with --gradebook, or give the time under `submitted` in the adjustments",
            replaced,
        );
    }
    warn(
        Cause::ImportInDoubt,
        "graded, though Moodle has the work only as a draft",
        "empty the cell if a draft does not count",
        drafts,
    );
    warn(
        Cause::NotDownloaded,
        "the worksheet now has a later time, so the graded work may have been replaced",
        "download the work again, and regrade with --student ID",
        redated,
    );
    warn(
        Cause::TimeInDoubt,
        "an extension that only some members have was applied to their whole team",
        "if it is theirs alone, lower the others' grades by hand",
        shared,
    );
    warn(
        Cause::AmbiguousAdjustment,
        "an adjustment went to the team with its number, which a participant has too",
        "if it is for that one member, remove it and change their grade by hand",
        ambiguous,
    );
    warnings
}

/// Returns the most common of `times`, or the earliest of those that are equally common.
fn most_common(times: impl Iterator<Item = DateTime>) -> Option<DateTime> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    times.for_each(|time| *counts.entry(time).or_default() += 1);
    let most = counts.into_iter().max_by_key(|&(time, count)| (count, std::cmp::Reverse(time)));
    most.map(|(time, _)| time)
}
