//! Stretch: lay a cycle of five pieces across a grid, one puzzle to a line.

mod generate;
mod limits;
mod path;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::input::{InputError, Line, Lines, reject_stray_characters};
pub use generate::generate;
use limits::{Limits, SOLVER_LIMITS, STATEMENT_LIMITS};
use path::{Grid, PathError};

pub fn solve(input: &[u8]) -> Result<String, InputError> {
    answer(input, &SOLVER_LIMITS)
}

/// Validates by solving, because only laying the pieces can show that a puzzle has exactly one
/// path.
pub fn validate(input: &[u8]) -> Result<(), InputError> {
    answer(input, &STATEMENT_LIMITS)?;
    reject_stray_characters(input)
}

fn answer(input: &[u8], limits: &Limits) -> Result<String, InputError> {
    let mut lines = Lines::new(input)?;
    let first = lines.require("a puzzle: ROWS COLS START N and N blocked cells")?;
    let mut answer = String::new();
    for (index, mut line) in std::iter::once(first).chain(lines).enumerate() {
        if index == limits.puzzles {
            let expected = format!("at most {}", limits.puzzles);
            return Err(line.error("found too many puzzles", &expected));
        }
        let grid = parse(&mut line, limits)?;
        answer += &grid.path().map_err(|error| explain(&line, error))?;
        answer.push('\n');
    }
    Ok(answer)
}

fn parse(line: &mut Line, limits: &Limits) -> Result<Grid, InputError> {
    let rows = line.number("the number of rows", 1..=limits.rows)?;
    let columns = line.number("the number of columns", 2..=limits.columns)?;
    let cells = rows * columns;
    let start = line.number("the starting cell", 1..=cells)?;
    let column = (start - 1) % columns + 1;
    if column != 1 && column != columns {
        return Err(line.error(
            &format!("the starting cell {start} is in column {column}"),
            &format!("column 1 or {columns}"),
        ));
    }
    let count = line.number("the number of blocked cells", 0..=cells)?;
    let blocked: BTreeSet<usize> =
        (0..count).map(|_| line.number("a blocked cell", 1..=cells)).collect::<Result<_, _>>()?;
    line.finish()?;
    Ok(Grid { rows, columns, start, blocked })
}

fn explain(line: &Line, error: PathError) -> InputError {
    match error {
        PathError::NoFit { placed } if placed.is_empty() => {
            line.error("no piece fits on the starting cell", "a puzzle that has a path")
        }
        PathError::NoFit { placed } => {
            line.error(&format!("no piece fits after {placed}"), "a puzzle that has a path")
        }
        PathError::TwoFits { letter, ways } => line.error(
            &format!("{letter} fits both on {:?} and on {:?}", ways[0], ways[1]),
            "no piece to fit in two ways",
        ),
    }
}
