//! Reads the instructor's own sheets: the gradebook, in which one column is filled, and the
//! adjustments.

mod adjustments;
mod dialect;
mod ids;
mod sheet;

use std::collections::{BTreeMap, HashMap};

use std::path::Path;

pub use adjustments::{Adjustments, lateness_warnings};
use dialect::{Dialect, GradeColumn, is_excused};
pub use ids::Person;
use ids::warning_on;
pub use sheet::SheetError;
use sheet::{Sheet, SheetRow, key};

use super::grades::as_text;

use crate::model::{Total, count, list, round_score};

/// These are the instructor's options for a gradebook.
pub struct Request<'a> {
    pub path: &'a Path,
    pub column: Option<&'a str>,
    pub id_column: Option<&'a str>,
    pub out_of: Option<f64>,
}

/// This is a gradebook whose rows are matched with a class. All of its checks have passed, so
/// filling it cannot fail.
pub struct Gradebook {
    sheet: Sheet,
    dialect: Dialect,
    target: GradeColumn,
    id_column: usize,
    /// Each row of the sheet has an item here, which is `None` if the row matches no student.
    matched_rows: Vec<Option<MatchedRow>>,
    warnings: Vec<String>,
}

struct MatchedRow {
    student: String,
    /// This is the maximum to scale the total to. Without one, the total is written unscaled.
    out_of: Option<f64>,
}

/// A filled copy of a gradebook.
pub struct Filled {
    pub bytes: Vec<u8>,
    pub summary: String,
    pub warnings: Vec<String>,
}

fn show_person(id: &str, name: &str) -> String {
    if name.is_empty() || name == id { id.to_owned() } else { format!("{id} ({name})") }
}

impl Gradebook {
    pub fn open(request: &Request, people: &[Person]) -> Result<Self, SheetError> {
        let named = request.id_column.map(key);
        let is_header = |text: &str| dialect::is_id(text) || named == Some(key(text));
        let sheet = Sheet::read(request.path, &is_header)?.ok_or_else(|| {
            SheetError(format!("{}: it is empty; export it again", request.path.display()))
        })?;
        let dialect = Dialect::detect(&sheet)?;
        log::debug!("{} is {}", sheet.name(), dialect.describe());
        let (id_column, owners) = match_rows(&sheet, dialect, request.id_column, people)?;
        let target = dialect.grade_column(&sheet, request.column, id_column)?;
        log::debug!(
            "{} has its ids in column {}, `{}`, and the grades go in {}column {}, `{}`",
            sheet.name(),
            id_column + 1,
            sheet.header.get(id_column),
            if target.index < sheet.header.width() { "" } else { "a new " },
            target.index + 1,
            target.header
        );
        let mut book = Self {
            sheet,
            dialect,
            target,
            id_column,
            matched_rows: Vec::new(),
            warnings: Vec::new(),
        };
        let (mut lines, mut name_mismatches) = (HashMap::new(), Vec::new());
        for (row, owner) in book.sheet.rows.iter().zip(owners) {
            let Some(person) = owner.map(|index| people[index]) else {
                log::debug!("line {} of {} matches no student", row.line, book.sheet.name());
                book.matched_rows.push(None);
                continue;
            };
            if let Some(first) = lines.insert(person.id, row.line) {
                let why = format!("{} is on line {first} too; remove one of the rows", person.id);
                return Err(book.sheet.error_at(row, why));
            }
            log::debug!("line {} of {} is student {}", row.line, book.sheet.name(), person.id);
            let name = book.name_in(row);
            if person.name != person.id && !may_be_same_name(&name, person.name) {
                name_mismatches
                    .push(format!("{} ({} in the download, {name} here)", person.id, person.name));
            }
            let out_of = request.out_of.map_or_else(|| book.out_of(row), |most| Ok(Some(most)))?;
            book.matched_rows.push(Some(MatchedRow { student: person.id.to_owned(), out_of }));
        }
        let without_row = people.iter().filter(|person| !lines.contains_key(person.id));
        let without_row: Vec<_> =
            without_row.map(|person| show_person(person.id, person.name)).collect();
        book.warnings.extend(warning_on("no row in the gradebook", &without_row));
        book.warnings.extend(warning_on(
            "the ids match but the names differ, so check them",
            &name_mismatches,
        ));
        Ok(book)
    }

    fn out_of(&self, row: &SheetRow) -> Result<Option<f64>, SheetError> {
        let Some((text, source)) = self.dialect.maximum(&self.sheet, &self.target, row) else {
            return Ok(None);
        };
        let why = match self.sheet.number(text) {
            Ok(most) if most > 0.0 => return Ok(Some(most)),
            Err(why) if !text.is_empty() => why,
            _ => "it has none to scale to; set them and export again".into(),
        };
        let why = format!("the points of `{}`: {why}, or give --out-of", self.target.header);
        Err(self.sheet.error_at(source, why))
    }

    fn name_in(&self, row: &SheetRow) -> String {
        let is_name = |&column: &usize| match self.dialect {
            Dialect::Moodle { .. } if self.sheet.column("identifier").is_none() => column == 1,
            _ => column != self.id_column && dialect::is_name(self.sheet.header.get(column)),
        };
        let parts = (0..self.sheet.header.width()).filter(is_name).map(|column| row.get(column));
        parts.collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    /// Returns a filled copy, with each student's total scaled to the column's points.
    pub fn fill(&self, totals: &BTreeMap<String, Total>) -> Filled {
        let (sheet, column) = (&self.sheet, self.target.index);
        let [mut absent, mut ungraded, mut excused, mut capped, mut replaced]: [Vec<String>; 5] =
            Default::default();
        let (mut cells, mut filled) = (Vec::new(), 0);
        let is_new = column >= sheet.header.width();
        cells.extend(is_new.then(|| (&sheet.header, as_text(&self.target.header))));
        for (row, matched) in sheet.rows.iter().zip(&self.matched_rows) {
            let (id, old) = (id_in(row, self.dialect, self.id_column), row.get(column));
            let who = show_person(id, &self.name_in(row));
            let total =
                matched.as_ref().and_then(|matched| Some((totals.get(&matched.student)?, matched)));
            let mut new = None;
            match total {
                _ if id.is_empty() || key(id) == "pointspossible" => {}
                _ if is_excused(old) => excused.push(who),
                None => absent.push(who),
                Some((Total { points: None, .. }, _)) => ungraded.push(who),
                Some((&Total { points: Some(points), most }, &MatchedRow { out_of, .. })) => {
                    let scaled = out_of.filter(|_| most > 0.0).map(|out_of| points / most * out_of);
                    let mut grade = round_score(scaled.unwrap_or(points));
                    if let Some(limit) = out_of.filter(|&most| self.dialect.caps() && grade > most)
                    {
                        capped.push(format!("{who} from {grade}"));
                        grade = limit;
                    }
                    if !old.is_empty() && old != "-" && sheet.number(old) != Ok(grade) {
                        replaced.push(format!("{who} from {old} to {}", sheet.show(grade)));
                    }
                    new = Some(sheet.show(grade));
                    filled += 1;
                }
            }
            cells.extend(new.or(is_new.then(String::new)).map(|text| (row, text)));
        }
        let bytes = sheet.with(column, cells.into_iter());
        let warnings = [
            warning_on("no submission, so the cell is as it was", &absent),
            warning_on("ungraded, so the cell is as it was", &ungraded),
            warning_on("excused, and left so", &excused),
            warning_on("capped at the maximum, since the import refuses more", &capped),
            warning_on("an earlier grade was replaced", &replaced),
        ];
        let warnings = warnings.into_iter().flatten().chain(self.warnings.clone()).collect();
        Filled { bytes, summary: self.summary(filled), warnings }
    }

    fn summary(&self, filled: usize) -> String {
        let out_of = self.matched_rows.iter().flatten().find_map(|matched| matched.out_of);
        format!(
            "{} in `{}`, {}; {} is {}, matched by `{}`",
            count(filled, "grade"),
            self.target.header,
            out_of.map_or("not scaled".into(), |most| format!("out of {most}")),
            self.sheet.name(),
            self.dialect.describe(),
            self.sheet.header.get(self.id_column)
        )
    }
}

fn id_in(row: &SheetRow, dialect: Dialect, column: usize) -> &str {
    let cell = row.get(column);
    let is_participant = matches!(dialect, Dialect::Moodle { .. })
        && (column == 0 || cell.starts_with("Participant "));
    dialect::participant_number(cell).filter(|_| is_participant).unwrap_or(cell)
}

/// Tells whether some word of one name is in the other. Canvas runs the words of a name together.
fn may_be_same_name(listed: &str, downloaded: &str) -> bool {
    let shares = |spell: fn(&str) -> String| {
        let (whole, words) =
            (spell(downloaded), listed.split(|c: char| c.is_whitespace() || c == ','));
        words.map(spell).any(|word| !word.is_empty() && whole.contains(&word))
    };
    listed.is_empty() || shares(key) || shares(unaccented)
}

/// Keeps only the letters without an accent, which are the same in every encoding and normal form.
fn unaccented(name: &str) -> String {
    let followers = name.chars().skip(1).chain([' ']);
    let plain = name.chars().zip(followers).filter(|(letter, next)| {
        letter.is_ascii_alphabetic() && !('\u{300}'..='\u{36f}').contains(next)
    });
    plain.map(|(letter, _)| letter.to_ascii_lowercase()).collect()
}

/// Finds the column that holds the students' ids, and the student of each row.
fn match_rows(
    sheet: &Sheet,
    dialect: Dialect,
    named: Option<&str>,
    people: &[Person],
) -> Result<(usize, Vec<Option<usize>>), SheetError> {
    let header = |column: usize| sheet.header.get(column);
    let names = |columns: &mut dyn Iterator<Item = usize>| {
        list(columns.map(|column| format!("`{}`", header(column))), 20)
    };
    let is_candidate = |&column: &usize| match named {
        Some(name) => key(header(column)) == key(name),
        None => {
            dialect::is_id(header(column))
                || column == 0 && matches!(dialect, Dialect::Moodle { .. })
        }
    };
    let mut readings = Vec::new();
    for column in (0..sheet.header.width()).filter(is_candidate) {
        let cells: Vec<_> = sheet.rows.iter().map(|row| id_in(row, dialect, column)).collect();
        readings.push((column, ids::identify(&cells, people)));
    }
    readings.sort_by_key(|(_, owners)| std::cmp::Reverse(owners.iter().flatten().count()));
    let Some((best, owners)) = readings.first() else {
        return Err(sheet.error(format!(
            "it has no {}; give --id-column one of {}",
            named.map_or("column of ids".into(), |name| format!("column `{name}`")),
            names(&mut (0..sheet.header.width()))
        )));
    };
    let is_empty = owners.iter().all(Option::is_none);
    for (column, _) in readings.iter().filter(|(column, _)| is_empty || column == best) {
        if let Some(row) = sheet.rows.iter().find(|row| ids::is_rounded(row.get(*column))) {
            let why = format!(
                "a spreadsheet has rounded the id `{}`; use the export as it was downloaded",
                row.get(*column)
            );
            return Err(sheet.error_at(row, why));
        }
    }
    if is_empty {
        return Err(sheet.error(format!(
            "none of the students' ids ({}) is in {}; \
            name the column that holds them with --id-column, adding one if need be",
            list(people.iter().map(|person| person.id), 5),
            names(&mut readings.iter().map(|(column, _)| *column))
        )));
    }
    let differs = |others: &[Option<usize>]| {
        others.iter().zip(owners).any(|(other, own)| other.is_some() && other != own)
    };
    let conflicting = readings.iter().filter(|(column, others)| column == best || differs(others));
    if conflicting.clone().count() > 1 {
        return Err(sheet.error(format!(
            "the students' ids are in more than one column, on different rows; \
            give --id-column one of {}",
            names(&mut conflicting.map(|(column, _)| *column))
        )));
    }
    Ok((*best, owners.clone()))
}
