//! Detects which platform exported a gradebook, and finds its ids, grades and maximum points.

use std::sync::LazyLock;

use regex::Regex;

use super::sheet::{Sheet, SheetError, SheetRow, key};
use crate::model::list;

const ID_HEADERS: &str = "id identifier sisuserid sisloginid integrationid orgdefinedid username \
    userid user login loginid sid studentid studentnumber studentno idnumber netid uid email \
    emailaddress githubusername github student participant participantid canvasid \
    matriculationnumber";
const NAME_HEADERS: &str = "student name fullname studentname lastname surname firstname";
const OTHER_HEADERS: &str = "section sections group team rootaccount institution department \
    lastaccess availability comment comments notes endoflineindicator lastdownloadedfromthiscourse";
const SCORE_HEADERS: &str = "score grade points total";

fn is_among(keys: &str, header: &str) -> bool {
    let own = key(header);
    keys.split(' ').any(|known| known == own)
}

pub fn is_id(header: &str) -> bool {
    is_among(ID_HEADERS, header)
}

pub fn is_name(header: &str) -> bool {
    is_among(NAME_HEADERS, header)
}

/// Tells whether a cell says that its student is excused, or was not given the assignment.
pub fn is_excused(cell: &str) -> bool {
    ["ex", "excused", "exempt", "exempted", "n/a"].contains(&cell.to_lowercase().as_str())
}

/// Returns the grade that a cell holds, if any. Blackboard writes the state of an attempt there,
/// and puts an earlier attempt's grade after it in brackets.
pub fn grade_in(cell: &str) -> Option<&str> {
    let (state, earlier) = cell.split_once('(').unwrap_or((cell, ""));
    let is_state = is_among("needsgrading inprogress needsmarking needsreconciliation", state);
    let grade = if is_state { earlier.trim_end_matches(')').trim() } else { cell };
    Some(grade).filter(|grade| !grade.is_empty() && *grade != "-")
}

/// This is how a Blackboard column shows its grades, which is also how it reads them on import.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Points,
    Percentage,
    /// It shows letters, text or a scheme of the course's own.
    Words,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Canvas,
    /// This is Moodle's offline grading worksheet. Its grades are in the column before `maximum`.
    Moodle {
        maximum: usize,
    },
    Brightspace,
    Blackboard,
    Roster,
}

/// This is the column to fill. If it is to be added, its index is just past the last column.
pub struct GradeColumn {
    pub index: usize,
    pub header: String,
}

impl GradeColumn {
    /// Reads the word that ends a header such as `Lab 3 [Total Pts: 20 Percentage]`.
    pub fn shown(&self) -> Shown {
        let header = self.header.to_lowercase();
        let inside = header.split_once("[total pts:").and_then(|(_, rest)| rest.split_once(']'));
        let after_points = inside.and_then(|(inside, _)| inside.split_once(char::is_numeric));
        let word =
            after_points.map_or("", |(_, rest)| rest.trim_matches(|c: char| !c.is_alphabetic()));
        match word {
            "" | "score" | "points" => Shown::Points,
            "percentage" | "percent" => Shown::Percentage,
            _ => Shown::Words,
        }
    }

    /// Tells whether the header, or another that starts like it, seems to state a maximum or to ask
    /// for a percentage.
    pub fn hints_at_scale(&self, sheet: &Sheet) -> bool {
        static SCALE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?i)[\[(<][^\])>]*[0-9]|(?:out of|/) *[0-9]|[0-9] *(?:points|pts)|percent|%",
            )
            .expect("a valid pattern")
        });
        let own = key(&self.header);
        let is_maximum = |other: &str| {
            let other = key(other);
            other.strip_prefix(&own).unwrap_or(&other).starts_with("max")
        };
        SCALE.is_match(&self.header) || sheet.header.texts().any(is_maximum)
    }

    fn new_column(sheet: &Sheet, header: &str) -> Result<Self, SheetError> {
        if sheet.column(&key(header)).is_some() || !sheet.can_encode(header) {
            return Err(sheet.error(format!(
                "a column `{header}` cannot be added to it; choose another name with --column"
            )));
        }
        let widths = sheet.rows.iter().chain([&sheet.header]).map(SheetRow::width);
        Ok(Self { index: widths.max().unwrap_or(0), header: header.to_owned() })
    }
}

/// Splits a header into the assignment's title and the maximum points, if it names them.
fn split_header(header: &str) -> (&str, Option<&str>) {
    static DECORATED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)^(.+?)\s+Points\s+Grade(?:\s*<(?:.*?Max\s?Points:\s*([0-9.,]+))?.*>)?$",
            r"(?i)^(.+?)\s*\[Total Pts:\s*(?:up to )?([0-9.,]+).*\]\s*(?:\|\s*[0-9]+)?$",
            r"(?i)^(?:[^:]+: )?(.+) \(Real\)$",
            r"^(.+?)\s*\([0-9]+\)$",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let found = DECORATED.iter().find_map(|pattern| pattern.captures(header));
    let part = |index| Some(found.as_ref()?.get(index)?.as_str());
    (part(1).unwrap_or(header), part(2))
}

/// Returns the number in Moodle's `Participant 123`. The word may be translated, but the number
/// always comes last.
pub fn participant_number(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_word = word.chars().count() > 2 && !word.contains(|c: char| c.is_ascii_digit());
    Some(&cell[word.len()..]).filter(|number| is_word && !number.is_empty())
}

pub fn points_row(sheet: &Sheet) -> Option<&SheetRow> {
    sheet.rows.iter().find(|row| row.texts().any(|text| key(text) == "pointspossible"))
}

/// Finds the column that holds a Moodle worksheet's maximum grade. If the headers are translated,
/// it is the column with the same number in every row, between the grades and a column of words.
fn moodle_maximum(sheet: &Sheet) -> Option<usize> {
    if let Some(column) =
        sheet.column("maximumgrade").filter(|_| sheet.column("identifier").is_some())
    {
        return Some(column);
    }
    let (first, is_number) = (sheet.rows.first()?, |text: &str| sheet.number(text).is_ok());
    let all = |test: &dyn Fn(&SheetRow) -> bool| sheet.rows.iter().all(test);
    if sheet.header.width() < 8 || !all(&|row| participant_number(row.get(0)).is_some()) {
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
    pub fn detect(sheet: &Sheet) -> Result<Self, SheetError> {
        let has = |key| sheet.column(key).is_some();
        let any = |text: &str| sheet.header.texts().any(|own| own.to_lowercase().contains(text));
        let has_assignments = points_row(sheet).is_some()
            || sheet.header.texts().any(|own| split_header(own).0 != own);
        Ok(if has("id") && has("section") && has_assignments {
            Self::Canvas
        } else if has("endoflineindicator") || any("maxpoints:") {
            Self::Brightspace
        } else if any("[total pts:") {
            Self::Blackboard
        } else if let Some(maximum) = moodle_maximum(sheet) {
            Self::Moodle { maximum }
        } else if has("identifier") && has("scale") && has("grade") {
            return Err(sheet.error(
                "this Moodle assignment is graded on a scale of words; \
                set its grade type to Point, and download the worksheet again",
            ));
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

    /// Tells whether the platform refuses a grade above the maximum.
    pub fn caps(self) -> bool {
        matches!(self, Self::Moodle { .. } | Self::Brightspace)
    }

    /// Lists the columns that may take grades.
    fn gradable_columns(self, sheet: &Sheet, id_column: usize) -> Vec<usize> {
        let points = points_row(sheet);
        let takes_grades = |column: usize| {
            let header = sheet.header.get(column);
            let is_decorated = split_header(header).0 != header;
            match self {
                Self::Moodle { maximum } => {
                    sheet.column("grade").unwrap_or(maximum.max(1) - 1) == column
                }
                Self::Canvas => {
                    let most = points.map_or("", |row| row.get(column));
                    is_decorated || sheet.number(most).is_ok()
                }
                Self::Brightspace | Self::Blackboard => is_decorated,
                Self::Roster => {
                    !(header.is_empty()
                        || is_id(header)
                        || is_name(header)
                        || is_among(OTHER_HEADERS, header))
                }
            }
        };
        (0..sheet.header.width())
            .filter(|&column| column != id_column && takes_grades(column))
            .collect()
    }

    /// Finds the column that `wanted` names by its whole header or by its title. Without `wanted`,
    /// there must be only one choice.
    pub fn grade_column(
        self,
        sheet: &Sheet,
        wanted: Option<&str>,
        id_column: usize,
    ) -> Result<GradeColumn, SheetError> {
        let (choices, header) =
            (self.gradable_columns(sheet, id_column), |column| sheet.header.get(column));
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
                && cells.all(|cell| !is_excused(cell) && cell.contains(char::is_alphabetic))
        };
        // In a roster, a column of words may be anything, and is only filled if it is named.
        let likely = among(&|column| self != Self::Roster || !holds_words(column));
        let found = match wanted {
            Some(name) => {
                let exact = among(&|column| header(column) == name.trim());
                let is_alike = |column| {
                    [header(column), split_header(header(column)).0]
                        .map(plain)
                        .contains(&plain(name))
                };
                if exact.is_empty() { among(&is_alike) } else { exact }
            }
            None => likely.clone(),
        };
        let names = |columns: &[usize]| {
            list(columns.iter().map(|&column| format!("`{}`", header(column))), 100)
        };
        let is_blank = |column| sheet.rows.iter().all(|row| row.get(column).is_empty());
        let may_overwrite = |column| is_blank(column) || is_among(SCORE_HEADERS, header(column));
        match (found.as_slice(), wanted) {
            // A roster's only column of numbers may belong to another assignment.
            (&[index], None) if self == Self::Roster && !may_overwrite(index) => {
                let name = names(&found);
                Err(sheet.error(format!(
                    "{name} is not empty; to fill it all the same, name it with --column"
                )))
            }
            (&[index], _) => Ok(GradeColumn { index, header: header(index).to_owned() }),
            ([], _) if likely.is_empty() && self == Self::Roster => {
                GradeColumn::new_column(sheet, wanted.unwrap_or("score"))
            }
            ([], _) if choices.is_empty() => Err(sheet.error(
                "it has no column for points; \
                make the assignment first, and export the gradebook again",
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

    /// Finds where the maximum points of `target` are written.
    pub fn maximum<'a>(self, sheet: &'a Sheet, target: &GradeColumn) -> Maximum<'a> {
        match (self, points_row(sheet)) {
            (Self::Moodle { maximum }, _) => Maximum::InColumn(maximum),
            (Self::Blackboard, _) if target.shown() == Shown::Percentage => {
                Maximum::ForAll("100", &sheet.header)
            }
            (Self::Brightspace | Self::Blackboard, _) => {
                let most = split_header(sheet.header.get(target.index)).1;
                Maximum::ForAll(most.unwrap_or(""), &sheet.header)
            }
            (Self::Canvas, None) => Maximum::ForAll("", &sheet.header),
            (_, Some(row)) if self == Self::Canvas || !row.get(target.index).is_empty() => {
                Maximum::ForAll(row.get(target.index), row)
            }
            // Gradescope writes `Lab - Max Points` beside `Lab`.
            _ => {
                let beside = sheet.column(&key(&format!("{} - Max Points", target.header)));
                let is_filled =
                    |&column: &usize| sheet.rows.iter().all(|row| !row.get(column).is_empty());
                beside.filter(is_filled).map_or(Maximum::Unstated, Maximum::InColumn)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Maximum<'a> {
    /// Each row has its own, in this column.
    InColumn(usize),
    /// This text, which is in this row, gives it for everyone.
    ForAll(&'a str, &'a SheetRow),
    Unstated,
}
