//! Makes random puzzles that have exactly one path.

use super::STATED;
use super::path::{Grid, Stuck};
use crate::builtin::dice::Dice;

/// Up to this size, an input is one puzzle.
const SINGLE_SIZE: usize = 20;
/// Two columns are within the bounds, but no piece can cross them.
const MIN_COLUMNS: usize = 3;

pub fn generate(seed: u64, size: u32) -> String {
    let mut dice = Dice::new(seed, size);
    let puzzles = match dice.size() {
        ..=SINGLE_SIZE => 1,
        _ => dice.edgy(1, dice.scaled(1, STATED.puzzles)),
    };
    (0..puzzles).map(|_| puzzle(&mut dice)).collect()
}

fn puzzle(dice: &mut Dice) -> String {
    // Chosen once, so that retries do not favour empty grids or the easier direction.
    let runs_right = dice.percent(50);
    let crowding = dice.pick(&[0, 4, 8, 8, 12, 12, 16, 20]);
    let grid = loop {
        let grid = grid(dice, runs_right, crowding);
        if let Some(grid) = settle(dice, grid) {
            break grid;
        }
    };
    let mut blocked = Vec::from_iter(grid.blocked);
    dice.shuffle(&mut blocked);
    let mut numbers = vec![grid.rows, grid.columns, grid.start, blocked.len()];
    numbers.extend(blocked);
    let words: Vec<String> = numbers.iter().map(usize::to_string).collect();
    words.join(" ") + "\n"
}

fn grid(dice: &mut Dice, runs_right: bool, crowding: usize) -> Grid {
    // The larger of two draws, since small grids survive more often and teach less.
    let (tallest, widest) = (dice.scaled(6, STATED.rows), dice.scaled(10, STATED.columns));
    let mut side = |low, high| dice.edgy(low, high).max(dice.between(low, high));
    let (rows, columns) = (side(1, tallest), side(MIN_COLUMNS, widest));
    let start = dice.edgy(0, rows - 1) * columns + if runs_right { 1 } else { columns };
    Grid {
        rows,
        columns,
        start,
        blocked: (1..=rows * columns).filter(|_| dice.percent(crowding)).collect(),
    }
}

/// Blocks cells until no piece fits in two ways. Gives up on a grid without a path.
///
/// Discarding such grids instead would leave few long paths, and few with a B in the open.
fn settle(dice: &mut Dice, mut grid: Grid) -> Option<Grid> {
    loop {
        match grid.path() {
            Ok(_) => return Some(grid),
            Err(Stuck::NoFit { .. }) => return None,
            Err(Stuck::TwoFits { ways, .. }) => {
                grid.blocked.insert(dice.pick(&ways.concat()));
            }
        }
    }
}
