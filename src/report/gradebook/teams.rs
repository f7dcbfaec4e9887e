//! Gives a Moodle team's grade to each of its members.
//!
//! A team's download carries the team's number where a student's has the participant's. The two
//! kinds of number overlap, so teams are matched by their names, in the worksheet's `Group` column.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::dialect::Dialect;
use super::ids::{self, Person, show_person};
use super::matching::{Matching, id_in, may_be_same_name, name_columns, name_in};
use super::sheet::{Sheet, SheetError, SheetRow, key};
use crate::model::list;

/// Writes a team's name without the characters that Moodle drops from the name of a folder.
fn folder_spelling(name: &str) -> String {
    // macOS may store an accent apart from its letter.
    let name = name.nfc().collect::<String>().replace("amp;", "");
    let kept = name.replace(['&', '<', '>', '"', '`', '|', '\'', ':', '\\', '/'], "");
    kept.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Finds the column of teams. In a translated worksheet, it is the one that has the download's names.
fn team_column(sheet: &Sheet, maximum: usize, people: &[Person]) -> Option<usize> {
    if sheet.column("identifier").is_some() {
        return sheet.column("group");
    }
    let named = people.iter().filter(|person| person.name != person.id);
    let names: HashSet<_> = named.map(|person| folder_spelling(person.name)).collect();
    let count_names = |column: usize| {
        let cells = sheet.rows.iter().map(|row| folder_spelling(row.get(column)));
        cells.filter(|cell| names.contains(cell)).collect::<HashSet<_>>().len()
    };
    // The first two columns hold the identifier and, unless marking is anonymous, the name.
    let best = (2..maximum).max_by_key(|&column| count_names(column));
    best.filter(|&column| count_names(column) > count_names(1))
}

/// Matches the rows of a worksheet for a team assignment. Returns `None` for any other sheet.
pub fn match_teams(
    sheet: &Sheet,
    dialect: Dialect,
    people: &[Person],
) -> Result<Option<(usize, Matching)>, SheetError> {
    let Dialect::Moodle { maximum } = dialect else { return Ok(None) };
    let Some(column) = team_column(sheet, maximum, people) else { return Ok(None) };
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for (index, person) in people.iter().enumerate() {
        by_name.entry(folder_spelling(person.name)).or_default().push(index);
    }
    let (mut teams, mut spellings) = (Vec::new(), HashMap::new());
    for row in &sheet.rows {
        let (name, spelling) = (row.get(column), folder_spelling(row.get(column)));
        let found = by_name.get(&spelling).filter(|_| !name.is_empty());
        let is_shared = *spellings.entry(spelling).or_insert(name) != name;
        if found.is_some_and(|found| found.len() > 1 || is_shared) {
            let why = format!(
                "the download cannot tell the team `{name}` from another; \
                rename one of them in Moodle, and download both the work and the worksheet again"
            );
            return Err(sheet.error_at(row, why));
        }
        teams.push(found.map(|found| found[0]));
    }
    if teams.iter().all(Option::is_none) {
        return Ok(None);
    }
    // Work that was added under a participant's number or name is that member's own.
    let id_column = sheet.column("identifier").unwrap_or(0);
    let names = name_columns(sheet, dialect, id_column);
    let cells: Vec<_> = sheet.rows.iter().map(|row| id_in(row, dialect, id_column)).collect();
    let rows = sheet.rows.iter().zip(ids::identify(&cells, people));
    let all_teams: HashSet<_> = teams.iter().flatten().collect();
    let owners = rows.zip(&teams).map(|((row, by_id), &team)| {
        let is_own = |index: &usize| {
            let person = people[*index];
            let is_named =
                person.name == person.id || key(person.name) == key(&name_in(row, &names));
            is_named && !all_teams.contains(index)
        };
        by_id.filter(is_own).or(team)
    });
    Ok(Some((column, Matching { id_column, owners: owners.collect() })))
}

/// Refuses a worksheet whose numbers match the download's only by chance, as those of teams or of
/// another assignment do.
pub fn check_participants(
    sheet: &Sheet,
    dialect: Dialect,
    matching: &Matching,
    people: &[Person],
) -> Result<(), SheetError> {
    if !matches!(dialect, Dialect::Moodle { .. }) {
        return Ok(());
    }
    let names = name_columns(sheet, dialect, matching.id_column);
    let rows = sheet.rows.iter().zip(&matching.owners);
    let pairs = rows.filter_map(|(row, &owner)| Some((row, people[owner?])));
    let pairs: Vec<_> = pairs.filter(|(_, person)| person.name != person.id).collect();
    let group = sheet.column("group");
    let is_same = |(row, person): &(&SheetRow, Person)| {
        let has = |part: &str| !part.is_empty() && key(person.name).contains(&key(part));
        let (name, team) = (name_in(row, &names), group.map_or("", |column| row.get(column)));
        // Where marking is anonymous, the download has the word `Participant` for a name.
        has(row.get(0).trim_end_matches(char::is_numeric))
            // Older versions of Moodle name a team's work `<team>-<member>`, once for each member.
            || if team.is_empty() { may_be_same_name(&without_initials(&name), person.name) } else { has(&name) }
    };
    if pairs.is_empty() || pairs.iter().any(is_same) {
        return Ok(());
    }
    Err(sheet.error(format!(
        "no participant has both a number and a name of the download ({}); \
        if those are teams, the worksheet needs its `Group` column, with the same names; \
        download the work and the worksheet again, from the same assignment",
        list(pairs.iter().map(|(_, person)| show_person(person.id, person.name)), 3)
    )))
}

/// Drops the words of one Latin letter, which nearly any other name has in it.
fn without_initials(name: &str) -> String {
    let words = name.split_whitespace().filter(|word| key(word).len() > 1);
    words.collect::<Vec<_>>().join(" ")
}
