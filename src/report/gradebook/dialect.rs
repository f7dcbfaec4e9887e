//! Whose gradebook a sheet is: where its ids, its grades and their maximums stand.

use std::sync::LazyLock;

use regex::Regex;

use super::sheet::{Sheet, SheetError, SheetRow, key};
use crate::model::list;

const IDS: &str = "id identifier sisuserid sisloginid integrationid orgdefinedid username userid \
    user login loginid sid studentid studentnumber studentno idnumber netid uid email emailaddress \
    githubusername github student participant participantid canvasid matriculationnumber";
const NAMES: &str = "student name fullname studentname lastname surname firstname";
const OTHER: &str = "section sections group team rootaccount institution department lastaccess \
    availability comment comments notes endoflineindicator lastdownloadedfromthiscourse";

fn is_among(keys: &str, header: &str) -> bool {
    let own = key(header);
    keys.split(' ').any(|known| known == own)
}

pub fn is_id(header: &str) -> bool {
    is_among(IDS, header)
}

pub fn is_name(header: &str) -> bool {
    is_among(NAMES, header)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Canvas,
    /// The offline grading worksheet. Its grades are in the column before their maximum.
    Moodle {
        maximum: usize,
    },
    Brightspace,
    Blackboard,
    Roster,
}

/// The column to fill, which may be the one after the last.
pub struct Target {
    pub index: usize,
    pub header: String,
}

/// A header's own title, and the points that it names.
fn title(header: &str) -> (&str, Option<&str>) {
    static DECORATED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)^(.+?)\s+Points\s+Grade(?:\s*<(?:.*?Max\s?Points:\s*([0-9.,]+))?.*>)?$",
            r"(?i)^(.+?)\s*\[Total Pts:\s*(?:up to )?([0-9.,]+).*\]\s*\|[0-9]+$",
            r"(?i)^(?:[^:]+: )?(.+) \(Real\)$",
            r"^(.+?)\s*\([0-9]+\)$",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let found = DECORATED.iter().find_map(|pattern| pattern.captures(header));
    let part = |index| Some(found.as_ref()?.get(index)?.as_str());
    (part(1).unwrap_or(header), part(2))
}

/// The number in Moodle's `Participant 123`, which is translated, but always ends so.
pub fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_word = word.chars().count() > 2 && !word.contains(|c: char| c.is_ascii_digit());
    Some(&cell[word.len()..]).filter(|number| is_word && !number.is_empty())
}

pub fn points_row(sheet: &Sheet) -> Option<&SheetRow> {
    sheet.rows.iter().find(|row| row.texts().any(|text| key(text) == "pointspossible"))
}

/// The column of a Moodle worksheet's maximum. In translation it is known by its place: one number
/// all the way down, after the grades and before some words.
fn moodle_maximum(sheet: &Sheet) -> Option<usize> {
    if let Some(column) =
        sheet.column("maximumgrade").filter(|_| sheet.column("identifier").is_some())
    {
        return Some(column);
    }
    let (first, is_number) = (sheet.rows.first()?, |text: &str| sheet.number(text).is_ok());
    let all = |test: &dyn Fn(&SheetRow) -> bool| sheet.rows.iter().all(test);
    if sheet.header.width() < 8 || !all(&|row| participant(row.get(0)).is_some()) {
        return None;
    }
    (3..sheet.header.width() - 2).rev().find(|&column| {
        all(&|row| {
            let (grade, most, words) = (row.get(column - 1), row.get(column), row.get(column + 1));
            (grade.is_empty() || is_number(grade))
                && (is_number(most) && most == first.get(column))
                && words.contains(char::is_alphabetic)
        })
    })
}

impl Dialect {
    pub fn of(sheet: &Sheet) -> Result<Self, SheetError> {
        let has = |key| sheet.column(key).is_some();
        let any = |text: &str| sheet.header.texts().any(|own| own.to_lowercase().contains(text));
        let has_assignments =
            points_row(sheet).is_some() || sheet.header.texts().any(|own| title(own).0 != own);
        Ok(if has("id") && has("section") && has_assignments {
            Self::Canvas
        } else if has("endoflineindicator") || any("maxpoints:") {
            Self::Brightspace
        } else if any("[total pts:") {
            Self::Blackboard
        } else if let Some(maximum) = moodle_maximum(sheet) {
            Self::Moodle { maximum }
        } else if has("identifier") && has("scale") && has("grade") {
            return Err(sheet.error("this Moodle assignment is graded on a scale of words; set its grade type to Point, and download the worksheet again"));
        } else {
            Self::Roster
        })
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas gradebook",
            Self::Moodle { .. } => "a Moodle worksheet",
            Self::Brightspace => "a Brightspace gradebook",
            Self::Blackboard => "a Blackboard gradebook",
            Self::Roster => "a roster",
        }
    }

    /// Whether its platform refuses a grade above the maximum.
    pub fn caps(self) -> bool {
        matches!(self, Self::Moodle { .. } | Self::Brightspace)
    }

    /// The columns that may take grades.
    fn choices(self, sheet: &Sheet, id_column: usize) -> Vec<usize> {
        let takes_grades = |column: usize| {
            let header = sheet.header.get(column);
            let is_decorated = title(header).0 != header;
            match self {
                Self::Moodle { maximum } => {
                    sheet.column("grade").unwrap_or(maximum.max(1) - 1) == column
                }
                Self::Canvas => {
                    let most = points_row(sheet).map_or("", |row| row.get(column));
                    is_decorated || sheet.number(most).is_ok()
                }
                Self::Brightspace | Self::Blackboard => is_decorated,
                Self::Roster => {
                    !(header.is_empty()
                        || is_id(header)
                        || is_name(header)
                        || is_among(OTHER, header))
                }
            }
        };
        (0..sheet.header.width())
            .filter(|&column| column != id_column && takes_grades(column))
            .collect()
    }

    /// The column that `wanted` names by its whole header or its title, or else the only choice.
    pub fn target(
        self,
        sheet: &Sheet,
        wanted: Option<&str>,
        id_column: usize,
    ) -> Result<Target, SheetError> {
        let (choices, header) = (self.choices(sheet, id_column), |column| sheet.header.get(column));
        let plain =
            |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let among = |test: &dyn Fn(usize) -> bool| -> Vec<usize> {
            choices.iter().copied().filter(|&column| test(column)).collect()
        };
        let holds_words = |column| {
            let cells =
                sheet.rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty());
            let mut cells = cells.peekable();
            cells.peek().is_some()
                && cells.all(|cell| !super::is_excused(cell) && cell.contains(char::is_alphabetic))
        };
        // In a roster, a column of words may be anything, and is only filled if it is named.
        let likely = among(&|column| self != Self::Roster || !holds_words(column));
        let found = match wanted {
            Some(name) => Some(among(&|column| header(column) == name.trim()))
                .filter(|exact| !exact.is_empty())
                .unwrap_or_else(|| {
                    among(&|column| {
                        [header(column), title(header(column)).0].map(plain).contains(&plain(name))
                    })
                }),
            None => likely.clone(),
        };
        let names = |columns: &[usize]| {
            list(columns.iter().map(|&column| format!("`{}`", header(column))), 100)
        };
        let is_blank = |column| sheet.rows.iter().all(|row| row.get(column).is_empty());
        match (found.as_slice(), wanted) {
            // Nothing says that a roster's one column of numbers is for this assignment.
            (&[index], None) if self == Self::Roster && !is_blank(index) && !is_among("score grade points total", header(index)) => {
                Err(sheet.error(format!("{} is not empty; to fill it all the same, name it with --column", names(&found))))
            }
            (&[index], _) => Ok(Target { index, header: header(index).to_owned() }),
            ([], _) if likely.is_empty() && self == Self::Roster => {
                let header = wanted.unwrap_or("score").to_owned();
                if sheet.column(&key(&header)).is_some() || !sheet.can_hold(&header) {
                    return Err(sheet.error(format!("a column `{header}` cannot be added to it; choose another name with --column")));
                }
                let index = sheet.rows.iter().chain([&sheet.header]).map(SheetRow::width).max().unwrap_or(0);
                Ok(Target { index, header })
            }
            ([], _) if choices.is_empty() => Err(sheet.error(
                "it has no column for points; make the assignment first, and export the gradebook again",
            )),
            ([], _) => Err(sheet.error(format!(
                "it has no grade column `{}`; give --column one of {}",
                wanted.unwrap_or(""),
                names(&choices)
            ))),
            (several, _) => Err(sheet.error(format!(
                "more than one column could be meant; give --column one of {}",
                names(several)
            ))),
        }
    }

    /// What `target` is out of for the student in `row`, as written, and the row that says so.
    pub fn maximum<'a>(
        self,
        sheet: &'a Sheet,
        target: &Target,
        row: &'a SheetRow,
    ) -> Option<(&'a str, &'a SheetRow)> {
        match self {
            Self::Moodle { maximum } => Some((row.get(maximum), row)),
            Self::Canvas => Some(
                points_row(sheet).map_or(("", &sheet.header), |row| (row.get(target.index), row)),
            ),
            Self::Brightspace | Self::Blackboard => {
                Some((title(sheet.header.get(target.index)).1.unwrap_or(""), &sheet.header))
            }
            Self::Roster => points_row(sheet)
                .map(|row| (row.get(target.index), row))
                .filter(|(text, _)| !text.is_empty()),
        }
    }
}
