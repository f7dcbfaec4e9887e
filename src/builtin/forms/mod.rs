//! Stranger forms: list every place in a cinema hall where a group's shape fits.

mod check;
mod generate;
mod parse;
mod puzzle;
#[cfg(test)]
mod tests;

use super::input::{InputError, reject_stray_characters};
pub use check::check;
pub use generate::generate;
use parse::parse;
use puzzle::{DASHES, MAX_SIDE, MAX_SOLVED_SIDE};

/// The answer repeats the hall for each placement, so it can grow with the side's fourth power.
const MAX_ANSWER_MIB: usize = 128;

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
    reject_stray_characters(input)
}
