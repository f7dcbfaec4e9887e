//! Judges a list of placements in any order, in one pass over the untrusted output.
//!
//! Messages count placements from 1, and rows and columns from 0 as the hall's numbering does.

use std::collections::HashMap;
use std::iter::Peekable;

use bstr::ByteSlice;

use super::parse::parse;
use super::puzzle::{Hall, MAX_SOLVED_SIDE, Puzzle, TAKEN, digit};
use crate::builtin::input::{counted, quote};
use crate::builtin::judgement::{CheckError, Judgement};

const NUMBERED: &str = "numbered";
/// The original task does not say how to number rows and columns beyond one digit.
const MAX_NUMBERED_SIDE: usize = 10;

pub fn check(input: &[u8], output: &[u8], args: &[String]) -> Result<Judgement, CheckError> {
    if let Some(unknown) = args.iter().find(|arg| *arg != NUMBERED) {
        return Err(CheckError::UnknownArgument { found: unknown.clone(), expected: NUMBERED });
    }
    let puzzle = parse(input, MAX_SOLVED_SIDE).map_err(CheckError::Input)?;
    let small = puzzle.hall.width.max(puzzle.hall.height) <= MAX_NUMBERED_SIDE;
    Ok(match judge(&puzzle, output, small && !args.is_empty()) {
        Ok(()) => Judgement::Right,
        Err(message) => Judgement::Wrong(message),
    })
}

fn judge(puzzle: &Puzzle, output: &[u8], numbered: bool) -> Result<(), String> {
    let output = output.trim_ascii_end();
    if output.is_empty() {
        return Err("the output is empty; it should end with the number of placements".into());
    }
    let (body, count) = split_count(output);
    let mut lines = body.lines().map(<[u8]>::trim_ascii_end).peekable();
    let mut seen = HashMap::new();
    // A mistake in the numbering is reported last, because a wrong placement matters more.
    let mut numbering = Ok(());
    while lines.peek().is_some() {
        let number = seen.len() + 1;
        let blame = |fault| format!("placement {number} {fault}");
        let drawing = Drawing::read(&mut lines, &puzzle.hall).map_err(blame)?;
        let centre = drawing.centre(puzzle).map_err(blame)?;
        if let Some(first) = seen.insert(centre, number) {
            return Err(blame(format!("repeats placement {first}")));
        }
        if numbered && numbering.is_ok() {
            numbering = drawing.numbering(&puzzle.hall).map_err(blame);
        }
    }
    require_all(puzzle, &seen)?;
    let total = seen.len();
    match count {
        Some(count) if count == total.to_string().as_bytes() => numbering,
        Some(count) => Err(format!(
            "the last line is {}, but the number of placements is {total}",
            quote(count)
        )),
        None => Err(format!("the output should end with the number of placements, {total}")),
    }
}

/// Splits off the last line as the count, unless it is clearly part of a drawing.
///
/// A count looks like the column numbers of another drawing, so only its position identifies it.
fn split_count(output: &[u8]) -> (&[u8], Option<&[u8]>) {
    let (body, last) = output.split_at(output.rfind_byte(b'\n').map_or(0, |end| end + 1));
    if is_dashes(last) || last.find_byteset(b".*").is_some() {
        (output, None)
    } else {
        (body, Some(last))
    }
}

/// Checks that no placement is missing. Those in `seen` are already known to be legal.
fn require_all(puzzle: &Puzzle, seen: &HashMap<usize, usize>) -> Result<(), String> {
    let all = puzzle.placements();
    let Some(&centre) = all.iter().find(|centre| !seen.contains_key(centre)) else {
        return Ok(());
    };
    let missing = all.len() - seen.len();
    let (verb, which) = match missing {
        1 => ("is", "it"),
        _ => ("are", "the first"),
    };
    Err(format!(
        "{missing} of {} {verb} missing; {which} has {} {}",
        counted(all.len(), "placement"),
        char::from(puzzle.people[0].name),
        describe_seat(&puzzle.hall, centre),
    ))
}

fn describe_seat(hall: &Hall, seat: usize) -> String {
    let (row, column) = hall.position(seat);
    format!("in row {row}, column {column}")
}

fn is_dashes(line: &[u8]) -> bool {
    !line.is_empty() && line.iter().all(|&byte| byte == b'-')
}

/// Splits a line into its numbering, in any usual style (`7`, ` 12 `, `3|`), and the rest.
fn split_label(line: &[u8]) -> (&[u8], &[u8]) {
    let end = line.find_not_byteset(b"0123456789 \t:|");
    let (label, rest) = line.split_at(end.unwrap_or(line.len()));
    if label.iter().any(u8::is_ascii_digit) { (label, rest) } else { (&[], line) }
}

fn is_header(line: &[u8]) -> bool {
    !line.is_empty() && split_label(line).1.is_empty()
}

/// One printed hall of the right size. Its error messages are worded to follow "placement N".
struct Drawing<'a> {
    headers: Vec<&'a [u8]>,
    labels: Vec<&'a [u8]>,
    seats: Vec<u8>,
}

impl<'a> Drawing<'a> {
    fn read(
        lines: &mut Peekable<impl Iterator<Item = &'a [u8]>>,
        hall: &Hall,
    ) -> Result<Self, String> {
        // A wide hall's column numbers may be stacked, the tens above the units.
        let headers = std::iter::from_fn(|| lines.next_if(|line| is_header(line)))
            .take(hall.width.to_string().len())
            .collect();
        let (mut labels, mut seats) = (Vec::new(), Vec::new());
        for row in 0..hall.height {
            let Some(line) = lines.next_if(|line| !is_dashes(line)) else {
                let rows = counted(row, "row");
                return Err(format!("has {rows}, but the hall has {}", hall.height));
            };
            let (label, rest) = split_label(line);
            if rest.len() != hall.width {
                let (line, width) = (quote(line), counted(hall.width, "seat"));
                return Err(format!("has {line} as row {row}, which needs {width}"));
            }
            labels.push(label);
            seats.extend_from_slice(rest);
        }
        match lines.next() {
            Some(line) if is_dashes(line) => Ok(Self { headers, labels, seats }),
            Some(line) => Err(format!("is followed by {}, not by a line of dashes", quote(line))),
            None => Err("is not followed by a line of dashes".into()),
        }
    }

    /// Returns the central person's seat, if this is a legal placement.
    fn centre(&self, puzzle: &Puzzle) -> Result<usize, String> {
        let Puzzle { hall, people } = puzzle;
        let seats = self.seating(puzzle)?;
        for (person, &seat) in people.iter().zip(&seats) {
            if let Some((direction, anchor)) = person.rule
                && hall.shifted(seats[anchor], direction.step) != Some(seat)
            {
                let [name, other] = [person.name, people[anchor].name].map(char::from);
                let words = direction.words;
                return Err(format!("does not put {name} directly {words} {other}"));
            }
        }
        Ok(seats[0])
    }

    /// Returns each person's seat, if everyone has exactly one free seat and the rest of the hall
    /// is unchanged.
    fn seating(&self, Puzzle { hall, people }: &Puzzle) -> Result<Vec<usize>, String> {
        let mut seats = vec![None; people.len()];
        for (seat, (&drawn, &was)) in self.seats.iter().zip(&hall.seats).enumerate() {
            if drawn == was {
                continue;
            }
            let place = || describe_seat(hall, seat);
            let Some(index) = people.iter().position(|person| person.name == drawn) else {
                let (drawn, was) = (quote([drawn]), quote([was]));
                return Err(format!("has {drawn} {}, where the hall has {was}", place()));
            };
            let name = char::from(drawn);
            if was == TAKEN {
                return Err(format!("puts {name} on a taken seat, {}", place()));
            }
            if seats[index].replace(seat).is_some() {
                return Err(format!("seats {name} twice"));
            }
        }
        std::iter::zip(people, seats)
            .map(|(person, seat)| {
                seat.ok_or_else(|| format!("leaves out {}", char::from(person.name)))
            })
            .collect()
    }

    fn numbering(&self, hall: &Hall) -> Result<(), String> {
        let header = hall.header();
        if self.headers != [header.as_bytes()] {
            let found = match self.headers.join(&b'\n') {
                lines if lines.is_empty() => "no column numbers".to_owned(),
                lines => format!("the column numbers {}", quote(lines)),
            };
            return Err(format!("has {found}; expected {}", quote(header)));
        }
        for (row, &label) in self.labels.iter().enumerate() {
            let expected = digit(row).to_string();
            if label != expected.as_bytes() {
                let found = match label {
                    [] => "no number".to_owned(),
                    _ => quote(label),
                };
                let expected = quote(expected);
                return Err(format!("has {found} before row {row}; expected {expected}"));
            }
        }
        Ok(())
    }
}
