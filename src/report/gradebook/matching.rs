//! Finds the student that each row of a gradebook stands for.

use super::dialect::{self, Dialect};
use super::ids::{self, Person};
use super::sheet::{Sheet, SheetError, SheetRow, key};
use crate::model::list;

pub struct Matching {
    pub id_column: usize,
    /// Each row has the index of its student, if it has one.
    pub owners: Vec<Option<usize>>,
}

/// Lists the columns that hold the parts of a student's name.
pub fn name_columns(sheet: &Sheet, dialect: Dialect, id_column: usize) -> Vec<usize> {
    if matches!(dialect, Dialect::Moodle { .. }) && sheet.column("identifier").is_none() {
        return vec![1];
    }
    let is_name =
        |&column: &usize| column != id_column && dialect::is_name(sheet.header.get(column));
    (0..sheet.header.width()).filter(is_name).collect()
}

pub fn name_in(row: &SheetRow, columns: &[usize]) -> String {
    let parts: Vec<_> = columns.iter().map(|&column| row.get(column)).collect();
    parts.join(" ").trim().to_owned()
}

pub fn id_in(row: &SheetRow, dialect: Dialect, column: usize) -> &str {
    let cell = row.get(column);
    let is_participant = matches!(dialect, Dialect::Moodle { .. })
        && (column == 0 || cell.starts_with("Participant "));
    dialect::participant_number(cell).filter(|_| is_participant).unwrap_or(cell)
}

/// Tells whether some word of one name is in the other. Canvas runs the words of a name together.
pub fn may_be_same_name(listed: &str, downloaded: &str) -> bool {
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

/// Matches rows by the students' ids, or by their second ids if those match more rows.
pub fn match_rows(
    sheet: &Sheet,
    dialect: Dialect,
    named: Option<&str>,
    people: &[Person],
) -> Result<Matching, SheetError> {
    let first = match_ids(sheet, dialect, named, people);
    if people.iter().all(|person| person.other_id.is_none()) {
        return first;
    }
    let Ok(second) = match_ids(sheet, dialect, named, &ids::under_other_ids(people)) else {
        return first;
    };
    let matched = |found: &Matching| found.owners.iter().flatten().count();
    let is_longer =
        |own: &Person| own.other_id.is_some_and(|id| id.ends_with(&format!("-{}", own.id)));
    // Of two ids that both match, the one that holds more of a clone's name is no coincidence.
    let needed =
        matched(&second) + usize::from(matched(&second) > 0 && people.iter().all(is_longer));
    // A Brightspace gradebook never has the first id, so a match on that is a coincidence.
    match first {
        Ok(first) if matched(&first) >= needed && dialect != Dialect::Brightspace => Ok(first),
        _ => Ok(second),
    }
}

/// Finds the column that holds the students' ids, and the student of each row.
fn match_ids(
    sheet: &Sheet,
    dialect: Dialect,
    named: Option<&str>,
    people: &[Person],
) -> Result<Matching, SheetError> {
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
    Ok(Matching { id_column: *best, owners: owners.clone() })
}
