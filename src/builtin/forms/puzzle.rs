//! A hall, a group of people, and the places where the group fits.

/// The statement's bound on the width and the height.
pub const MAX_SIDE: usize = 30;
/// The largest width and height that the solver and the checker accept.
pub const MAX_SOLVED_SIDE: usize = 1000;

pub const FREE: u8 = b'.';
pub const TAKEN: u8 = b'*';
pub const DASHES: &str = "----------\n";

/// A number of rows down, and a number of columns to the right.
pub type Offset = (isize, isize);

#[derive(Clone, Copy)]
pub struct Direction {
    pub letter: u8,
    pub words: &'static str,
    pub step: Offset,
}

pub const DIRECTIONS: [Direction; 4] = [
    Direction::new(b'A', "above", (-1, 0)),
    Direction::new(b'B', "below", (1, 0)),
    Direction::new(b'L', "left of", (0, -1)),
    Direction::new(b'R', "right of", (0, 1)),
];

impl Direction {
    const fn new(letter: u8, words: &'static str, step: Offset) -> Self {
        Self { letter, words, step }
    }

    pub fn beside(self, (row, column): Offset) -> Offset {
        (row + self.step.0, column + self.step.1)
    }
}

/// Seats are numbered from 0, row by row.
pub struct Hall {
    pub width: usize,
    pub height: usize,
    pub seats: Vec<u8>,
}

impl Hall {
    pub fn position(&self, seat: usize) -> (usize, usize) {
        (seat / self.width, seat % self.width)
    }

    /// Returns the seat at an offset from another seat, if that is inside the hall.
    pub fn shifted(&self, seat: usize, (down, right): Offset) -> Option<usize> {
        let (row, column) = self.position(seat);
        let row = row.checked_add_signed(down)?;
        let column = column.checked_add_signed(right)?;
        (row < self.height && column < self.width).then_some(row * self.width + column)
    }

    pub fn header(&self) -> String {
        std::iter::once(' ').chain((0..self.width).map(digit)).collect()
    }
}

pub struct Person {
    pub name: u8,
    /// The offset of this person's seat from the central person's seat.
    pub offset: Offset,
    /// This person's direction from an earlier person, and the index of that person. The central
    /// person has no rule.
    pub rule: Option<(Direction, usize)>,
}

impl Person {
    pub fn central(name: u8) -> Self {
        Self { name, offset: (0, 0), rule: None }
    }
}

pub struct Puzzle {
    pub hall: Hall,
    /// The people are in the order of their introduction, so the central person is first.
    pub people: Vec<Person>,
}

impl Puzzle {
    /// Returns the central person's seat in each placement, in row-major order.
    pub fn placements(&self) -> Vec<usize> {
        let hall = &self.hall;
        let fits = |&centre: &usize| {
            self.people.iter().all(|person| {
                hall.shifted(centre, person.offset).is_some_and(|seat| hall.seats[seat] == FREE)
            })
        };
        (0..hall.seats.len()).filter(fits).collect()
    }

    pub fn draw(&self, centre: usize, answer: &mut String) {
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

pub fn digit(number: usize) -> char {
    char::from(b'0' + (number % 10) as u8)
}
