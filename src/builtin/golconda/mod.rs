//! Golconda: draw three layers of evenly spaced men.

mod generate;
mod parse;
#[cfg(test)]
mod tests;

use super::input::{InputError, require_tidy};
pub use generate::generate;
use parse::parse;

/// The largest magnitudes allowed.
struct Limits {
    side: i64,
    coordinate: i64,
    often: i64,
}

const STATED: Limits = Limits { side: 200, coordinate: 10_000, often: 100 };

/// Far enough below `i64::MAX` that no sum in `Layer::men` overflows.
const SOLVED: Limits = Limits { side: 5000, coordinate: 10_i64.pow(18), often: 10_i64.pow(18) };

/// A closer spacing would put a head on the body above it.
const MIN_OFTEN: i64 = 2;

/// A man of each layer, from the head down; the nearest layer first.
const FIGURES: [&[u8]; 3] = [b"OA", b"!", b"."];

/// The input's keys, in the kata's order: three for each layer, then the picture's size.
const KEYS: [&str; 11] = [
    "1_men_x",
    "1_men_y",
    "1_men_often",
    "2_men_x",
    "2_men_y",
    "2_men_often",
    "3_men_x",
    "3_men_y",
    "3_men_often",
    "width",
    "height",
];

struct Scene {
    width: usize,
    height: usize,
    layers: [Layer; 3],
}

#[derive(Clone, Copy)]
struct Layer {
    x: i64,
    y: i64,
    often: i64,
}

impl Layer {
    /// The column and row of every visible point that lies `below` rows under a man.
    fn men(self, below: i64, scene: &Scene) -> impl Iterator<Item = (usize, usize)> {
        let Self { x, y, often } = self;
        [(x, y), (x + often, y + often / 2)].into_iter().flat_map(move |(x, y)| {
            repeats(y + below, often, scene.height).flat_map(move |row| {
                repeats(x, 2 * often, scene.width).map(move |column| (column, row))
            })
        })
    }
}

/// The numbers in `0..end` that differ from `origin` by a multiple of `period`.
fn repeats(origin: i64, period: i64, end: usize) -> impl Iterator<Item = usize> {
    let saturate = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
    (saturate(origin.rem_euclid(period))..end).step_by(saturate(period))
}

pub fn solve(input: &[u8]) -> Result<String, InputError> {
    let scene = parse(input, &SOLVED)?;
    let mut rows = vec![vec![b' '; scene.width]; scene.height];
    // The farthest layer first, so that nearer ones paint over it.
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
    parse(input, &STATED)?;
    require_tidy(input)
}
