//! Reads a hall and the rules that give a group its shape.

use super::puzzle::{DIRECTIONS, FREE, Hall, Person, Puzzle, TAKEN};
use crate::builtin::input::{InputError, Line, Lines, counted, quote};

/// Each person is named by a capital letter, so there cannot be more rules than this.
pub const MAX_RULES: usize = 25;

pub fn parse(input: &[u8], max_side: usize) -> Result<Puzzle, InputError> {
    let mut lines = Lines::new(input)?;
    let hall = hall(&mut lines, max_side)?;
    let people = people(&mut lines)?;
    lines.finish()?;
    Ok(Puzzle { hall, people })
}

fn hall(lines: &mut Lines, max_side: usize) -> Result<Hall, InputError> {
    let mut line = lines.require("the width and the height")?;
    let width = line.number("the width", 1..=max_side)?;
    let height = line.number("the height", 1..=max_side)?;
    line.finish()?;

    let mut seats = Vec::new();
    let expected = format!("a row of {}, each . or *", counted(width, "seat"));
    for _ in 0..height {
        let line = lines.require(&expected)?;
        let row = line.text.as_bytes();
        if let Some(stray) = row.iter().find(|seat| ![FREE, TAKEN].contains(seat)) {
            return Err(line.error(&format!("found {}", quote([*stray])), &expected));
        }
        if row.len() != width {
            let found = format!("found {}", counted(row.len(), "seat"));
            return Err(line.error(&found, &expected));
        }
        seats.extend_from_slice(row);
    }
    Ok(Hall { width, height, seats })
}

fn people(lines: &mut Lines) -> Result<Vec<Person>, InputError> {
    let expected = "the number of rules";
    let mut line = lines.require(expected)?;
    let rules = line.number(expected, 0..=MAX_RULES)?;
    line.finish()?;

    let expected = "the central person's capital letter";
    let line = lines.require(expected)?;
    let &[name @ b'A'..=b'Z'] = line.text.as_bytes() else {
        return Err(line.unexpected(expected));
    };
    let mut people = vec![Person::central(name)];
    for number in 1..=rules {
        let line = lines.require(&format!("rule {number} of {rules}"))?;
        people.push(parse_rule(&line, &people)?);
    }
    Ok(people)
}

/// Parses a rule, and returns the person whom it introduces.
fn parse_rule(line: &Line, people: &[Person]) -> Result<Person, InputError> {
    let &[name @ b'A'..=b'Z', letter, other @ b'A'..=b'Z'] = line.text.as_bytes() else {
        return Err(line.unexpected("a rule of three capital letters, such as XLY"));
    };
    let Some(direction) = DIRECTIONS.into_iter().find(|it| it.letter == letter) else {
        let found = format!("found the direction {}", quote([letter]));
        return Err(line.error(&found, "A, B, L or R"));
    };
    if people.iter().any(|person| person.name == name) {
        let found = format!("{} is introduced twice", char::from(name));
        return Err(line.error(&found, "a new name"));
    }
    let Some(anchor) = people.iter().position(|person| person.name == other) else {
        let found = format!("{} has not been introduced", char::from(other));
        return Err(line.error(&found, "a name from an earlier line"));
    };
    let offset = direction.beside(people[anchor].offset);
    if let Some(sitter) = people.iter().find(|person| person.offset == offset) {
        let [name, sitter] = [name, sitter.name].map(char::from);
        let found = format!("{name} would share a seat with {sitter}");
        return Err(line.error(&found, "a seat for each person"));
    }
    Ok(Person { name, offset, rule: Some((direction, anchor)) })
}
