//! Stranger forms: list every place in a cinema hall where a group's shape fits.

mod check;
mod generate;
mod parse;
#[cfg(test)]
mod tests;

use super::input::{InputError, require_tidy};
pub use check::check;
pub use generate::generate;
use parse::parse;

/// The statement's bound on the width and the height.
const MAX_SIDE: usize = 30;
const MAX_SOLVED_SIDE: usize = 1000;
/// The answer repeats the hall for each placement, so it can grow with the side's fourth power.
const MAX_ANSWER_MIB: usize = 128;

const FREE: u8 = b'.';
const TAKEN: u8 = b'*';
const DASHES: &str = "----------\n";

/// Rows down and columns to the right.
type Offset = (isize, isize);

#[derive(Clone, Copy)]
struct Direction {
    letter: u8,
    words: &'static str,
    step: Offset,
}

const DIRECTIONS: [Direction; 4] = [
    Direction::new(b'A', "above", (-1, 0)),
    Direction::new(b'B', "below", (1, 0)),
    Direction::new(b'L', "left of", (0, -1)),
    Direction::new(b'R', "right of", (0, 1)),
];

impl Direction {
    const fn new(letter: u8, words: &'static str, step: Offset) -> Self {
        Self { letter, words, step }
    }

    fn beside(self, (row, column): Offset) -> Offset {
        (row + self.step.0, column + self.step.1)
    }
}

/// Seats are numbered from 0, row by row.
struct Hall {
    width: usize,
    height: usize,
    seats: Vec<u8>,
}

impl Hall {
    fn position(&self, seat: usize) -> (usize, usize) {
        (seat / self.width, seat % self.width)
    }

    /// The seat at an offset from another, if that is inside the hall.
    fn shifted(&self, seat: usize, (down, right): Offset) -> Option<usize> {
        let (row, column) = self.position(seat);
        let row = row.checked_add_signed(down)?;
        let column = column.checked_add_signed(right)?;
        (row < self.height && column < self.width).then_some(row * self.width + column)
    }

    fn header(&self) -> String {
        std::iter::once(' ').chain((0..self.width).map(digit)).collect()
    }
}

struct Person {
    name: u8,
    /// From the central person.
    offset: Offset,
    /// The direction from an earlier person, and that one's index. The central person has none.
    rule: Option<(Direction, usize)>,
}

impl Person {
    fn central(name: u8) -> Self {
        Self { name, offset: (0, 0), rule: None }
    }
}

struct Puzzle {
    hall: Hall,
    /// In order of introduction, so the central person is first.
    people: Vec<Person>,
}

impl Puzzle {
    /// The central person's seat in each placement, in row-major order.
    fn placements(&self) -> Vec<usize> {
        let hall = &self.hall;
        let fits = |&centre: &usize| {
            self.people.iter().all(|person| {
                hall.shifted(centre, person.offset).is_some_and(|seat| hall.seats[seat] == FREE)
            })
        };
        (0..hall.seats.len()).filter(fits).collect()
    }

    fn draw(&self, centre: usize, answer: &mut String) {
        let mut seats = self.hall.seats.clone();
        for person in &self.people {
            if let Some(seat) = self.hall.shifted(centre, person.offset) {
                seats[seat] = person.name;
            }
        }
        answer.push_str(&self.hall.header());
        answer.push('\n');
        for (number, row) in seats.chunks(self.hall.width).enumerate() {
            answer.push(digit(number));
            answer.push_str(&String::from_utf8_lossy(row));
            answer.push('\n');
        }
        answer.push_str(DASHES);
    }
}

fn digit(number: usize) -> char {
    char::from(b'0' + (number % 10) as u8)
}

pub fn solve(input: &[u8]) -> Result<String, InputError> {
    let puzzle = parse(input, MAX_SOLVED_SIDE)?;
    let placements = puzzle.placements();
    let drawing = (puzzle.hall.width + 2) * (puzzle.hall.height + 1) + DASHES.len();
    if drawing.saturating_mul(placements.len()) > MAX_ANSWER_MIB << 20 {
        return Err(InputError::new(
            1,
            &format!("this hall has {} placements", placements.len()),
            &format!("few enough to draw in {MAX_ANSWER_MIB} MiB"),
        ));
    }
    let mut answer = String::new();
    for &centre in &placements {
        puzzle.draw(centre, &mut answer);
    }
    Ok(answer + &format!("{}\n", placements.len()))
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse(input, MAX_SIDE)?;
    require_tidy(input)
}
