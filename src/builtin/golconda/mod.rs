//! Golconda: draw three layers of evenly spaced men.

mod generate;
mod parse;
mod scene;
#[cfg(test)]
mod tests;

use super::input::{InputError, reject_stray_characters};
pub use generate::generate;
use parse::parse;
use scene::{FIGURES, SOLVER_LIMITS, STATEMENT_LIMITS};

pub fn solve(input: &[u8]) -> Result<String, InputError> {
    let scene = parse(input, &SOLVER_LIMITS)?;
    let mut rows = vec![vec![b' '; scene.width]; scene.height];
    // The farthest layer is drawn first, so that nearer layers paint over it.
    for (layer, figure) in std::iter::zip(scene.layers, FIGURES).rev() {
        for (below, &mark) in (0..).zip(figure) {
            for (column, row) in layer.men(below, &scene) {
                rows[row][column] = mark;
            }
        }
    }
    Ok(String::from_utf8_lossy(&rows.join(&b'\n')).into_owned())
}

pub fn validate(input: &[u8]) -> Result<(), InputError> {
    parse(input, &STATEMENT_LIMITS)?;
    reject_stray_characters(input)
}
