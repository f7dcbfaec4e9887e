//! Reads the adjustments file: the extensions, times and points that an instructor gives to single
//! students.
//!
//! People edit it by hand or in a spreadsheet. The judge never writes it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;

use super::ids::{self, Person, remark_on};
use super::sheet::{Sheet, SheetError, SheetRow, key};
use crate::model::{Amount, Cause, Extension, Grant, Moment, Policy, Remark, list, parse_minutes};

/// `name` and `notes` are only for people to read. Any other column is refused, because it may be a
/// misspelling of one of these.
const COLUMNS: [&str; 9] =
    ["student", "name", "problem", "extension", "submitted", "score", "points", "comment", "notes"];

#[derive(Default)]
pub struct Adjustments {
    /// The grants are keyed by problem, and then by student.
    pub grants: BTreeMap<String, BTreeMap<String, Grant>>,
    pub warnings: Vec<Remark>,
}

fn column_name(header: &str) -> String {
    match key(header).as_str() {
        "id" | "studentid" => "student".into(),
        "comments" => "comment".into(),
        "note" | "remarks" => "notes".into(),
        other => other.into(),
    }
}

impl Adjustments {
    /// Reads the file, and reports all of its mistakes together.
    pub fn read(
        path: &Path,
        problems: &[(&str, &Policy)],
        people: &[Person],
    ) -> Result<Self, SheetError> {
        let mut found = Self::default();
        let Some(sheet) = Sheet::read(path, &|text| column_name(text) == "student")? else {
            return Ok(found);
        };
        let reader = RowReader::new(&sheet)?;
        let mut rows: Vec<_> =
            sheet.rows.iter().filter(|row| !row.get(0).starts_with("# ")).collect();
        // A row for one problem overrides a row for all.
        rows.sort_by_key(|row| !reader.cell(row, "problem").is_empty());
        let cells: Vec<_> = rows.iter().map(|row| reader.cell(row, "student")).collect();
        let (mut mistakes, mut unknown_students, mut unknown_problems) =
            (Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        let by_other_id = ids::identify(&cells, &ids::under_other_ids(people));
        let owners = ids::identify(&cells, people).into_iter().zip(by_other_id);
        let owners = owners.map(|(first, second)| first.or(second));
        for ((row, id), owner) in rows.iter().zip(&cells).zip(owners) {
            let named = reader.cell(row, "problem");
            let applies_to = |id: &str| named.is_empty() || named.eq_ignore_ascii_case(id);
            let student = owner.map(|index| people[index].id);
            match student {
                Some(id) => log::debug!("line {} of {} is student {id}", row.line, sheet.name()),
                None => log::debug!("line {} of {} matches no student", row.line, sheet.name()),
            }
            let mut apply = || {
                reader.check(row, problems.len())?;
                for column in ["extension", "submitted", "score"] {
                    let place = (student.unwrap_or(id), named.to_lowercase(), column);
                    if !reader.cell(row, column).is_empty() && !seen.insert(place) {
                        return Err(format!(
                            "{id} has `{column}` on an earlier line too; keep one"
                        ));
                    }
                }
                for (problem, policy) in problems.iter().filter(|(id, _)| applies_to(id)) {
                    let new = reader.grant(row, policy)?;
                    let Some(student) = student else { continue };
                    let grants = found.grants.entry((*problem).to_owned()).or_default();
                    let grant = grants.entry(student.to_owned()).or_default();
                    grant.extension = new.extension.or(grant.extension);
                    grant.submitted = new.submitted.or(grant.submitted);
                    grant.score = new.score.or(grant.score.take());
                    grant.manual.extend(new.manual);
                }
                Ok(())
            };
            if let Err(why) = apply() {
                mistakes.push((row.line, sheet.error_at(row, why).0));
            }
            if student.is_none() {
                unknown_students.push(format!("{id} (line {})", row.line));
            } else if !problems.iter().any(|(id, _)| applies_to(id)) {
                unknown_problems.push(format!("{named} (line {})", row.line));
            }
        }
        if !mistakes.is_empty() {
            mistakes.sort();
            let all: Vec<_> = mistakes.into_iter().take(60).map(|(_, text)| text).collect();
            return Err(SheetError(all.join("\nerror: ")));
        }
        let file = sheet.name();
        let unused = [
            remark_on(
                Cause::UnusedAdjustment,
                &format!("not applied from {file}, since no submission has this id"),
                &unknown_students,
                "give the id that grades.csv shows, or remove the line",
            ),
            remark_on(
                Cause::UnusedAdjustment,
                &format!("not applied from {file}, since this run has no such problem"),
                &unknown_problems,
                "give the name of the problem's folder, or remove the line",
            ),
        ];
        found.warnings.extend(unused.into_iter().flatten());
        Ok(found)
    }
}

struct RowReader<'a> {
    sheet: &'a Sheet,
    columns: Vec<String>,
}

impl<'a> RowReader<'a> {
    fn new(sheet: &'a Sheet) -> Result<Self, SheetError> {
        let columns: Vec<_> = sheet.header.texts().map(column_name).collect();
        let refuse = |why: String| {
            let why = format!("{why}; the header may have {}", list(COLUMNS, 10));
            Err(sheet.error_at(&sheet.header, why))
        };
        if !columns.iter().any(|name| name == "student") {
            return refuse("there is no column `student`".into());
        }
        for (index, name) in columns.iter().enumerate() {
            let header = sheet.header.get(index);
            if name.is_empty() && sheet.rows.iter().all(|row| row.get(index).is_empty()) {
                continue;
            } else if !COLUMNS.contains(&name.as_str()) {
                return refuse(format!("column {}, `{header}`, is unknown", index + 1));
            } else if columns[..index].contains(name) {
                return refuse(format!("the column `{header}` is there twice"));
            }
        }
        let used = columns.iter().filter(|name| !name.is_empty());
        log::debug!("{} holds adjustments, in the columns {}", sheet.name(), list(used, 10));
        Ok(Self { sheet, columns })
    }

    fn cell(&self, row: &'a SheetRow, name: &str) -> &'a str {
        self.columns.iter().position(|own| own == name).map_or("", |column| row.get(column))
    }

    /// Makes the checks on a row that do not depend on a problem's policy.
    fn check(&self, row: &'a SheetRow, problems: usize) -> Result<(), String> {
        let (id, is_empty) = (self.cell(row, "student"), |name| self.cell(row, name).is_empty());
        let why = if id.is_empty() {
            "`student` is empty; give the id that grades.csv shows"
        } else if ids::is_rounded(id) {
            "a spreadsheet has rounded this id; type it again, with ' before it"
        } else if self.cell(row, "score").starts_with(['-', '+', '−']) {
            "`score` is the whole score, without a sign; put a change under `points`"
        } else if is_empty("points") && is_empty("score") {
            return Ok(());
        } else if problems > 1 && is_empty("problem") {
            "with several problems, points belong to one of them; name it under `problem`"
        // An unquoted `-2,5` puts `5` under `comment`, which must not pass as a reason.
        } else if !self.cell(row, "comment").contains(char::is_alphabetic) {
            "points need a reason; give it in words under `comment`"
        } else {
            return Ok(());
        };
        Err(why.into())
    }

    fn grant(&self, row: &'a SheetRow, policy: &Policy) -> Result<Grant, String> {
        let given = |name| Some(self.cell(row, name)).filter(|text| !text.is_empty());
        let amount = |text: &str| match text.strip_suffix('%') {
            Some(percent) => self.sheet.number(percent).map(Amount::Percent),
            None => self.sheet.number(text).map(Amount::Points),
        };
        let with_comment = |amount| (amount, self.cell(row, "comment").to_owned());
        let points = given("points").map(amount).transpose()?;
        Ok(Grant {
            score: given("score").map(amount).transpose()?.map(with_comment),
            extension: given("extension").map(|text| parse_extension(text, policy)).transpose()?,
            submitted: given("submitted")
                .map(|text| course_time(parse_moment(text, policy)?, policy))
                .transpose()?,
            manual: points.map(with_comment).into_iter().collect(),
        })
    }
}

/// Reads a time, which may end in the name that the course's zone has then, such as `EST`. Any other
/// such name is refused, since several zones share it.
fn parse_moment(text: &str, policy: &Policy) -> Result<Moment, String> {
    let in_course_zone = || {
        let (time, name) = text.trim().rsplit_once(' ')?;
        let Moment::Clock(time) = Moment::parse(time).ok()? else { return None };
        let zone = TimeZone::get(policy.timezone.as_ref()?).ok()?;
        let then = zone.to_offset_info(zone.to_timestamp(time).ok()?);
        then.abbreviation().eq_ignore_ascii_case(name).then_some(Moment::Clock(time))
    };
    Moment::parse(text).or_else(|why| in_course_zone().ok_or(why))
}

/// Converts a time to the course's time zone. The policy must have a due date to compare it with.
fn course_time(moment: Moment, policy: &Policy) -> Result<DateTime, String> {
    let Some((name, _)) = policy.timezone.as_ref().zip(policy.due) else {
        return Err("a date here needs a due date; \
            set `due` and `timezone` under [policy], and run again"
            .into());
    };
    match moment {
        Moment::Clock(time) => Ok(time),
        Moment::Instant(_) => TimeZone::get(name).map(|zone| moment.on(&zone)).map_err(|_| {
            format!(
                "this machine does not know {name}; \
            install tzdata, or write the time without an offset"
            )
        }),
    }
}

fn parse_extension(text: &str, policy: &Policy) -> Result<Extension, String> {
    if text.eq_ignore_ascii_case("unlimited") {
        return Ok(Extension::Unlimited);
    }
    if let Some(minutes) = parse_minutes(text.trim_start_matches('+')) {
        return Ok(Extension::Minutes(minutes));
    }
    let moment = parse_moment(text, policy)
        .map_err(|why| format!("{why}, or give a length like `2 days`, or `unlimited`"))?;
    // Spreadsheets add 00:00 to a bare date, which would take a day off it.
    if matches!(moment, Moment::Clock(time) if time.time() == Time::midnight()) {
        return Err(format!(
            "`{text}` could mean the start or the end of that day; \
            write 23:59 on the last day allowed"
        ));
    }
    let until = course_time(moment, policy)?;
    match policy.due.filter(|&due| until < due) {
        Some(due) => {
            Err(format!("`{text}` is before the due date, {}; correct it", due.strftime("%F %R")))
        }
        None => Ok(Extension::Until(until)),
    }
}
