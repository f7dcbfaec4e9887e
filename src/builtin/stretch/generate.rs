//! Makes random puzzles that have exactly one path.

use super::limits::STATEMENT_LIMITS;
use super::path::{Grid, PathError};
use crate::builtin::rng::Rng;

/// Up to this size, an input is one puzzle.
const SINGLE_SIZE: usize = 20;
/// Two columns are within the bounds, but no piece can cross them.
const MIN_COLUMNS: usize = 3;

pub fn generate(seed: u64, size: u32) -> String {
    let mut rng = Rng::new(seed, size);
    let puzzles = match rng.size() {
        ..=SINGLE_SIZE => 1,
        _ => rng.edge_biased(1, rng.scaled(1, STATEMENT_LIMITS.puzzles)),
    };
    (0..puzzles).map(|_| puzzle(&mut rng)).collect()
}

fn puzzle(rng: &mut Rng) -> String {
    // These are chosen once, so that retries do not favour empty grids or the easier direction.
    let runs_right = rng.percent(50);
    let crowding = rng.pick(&[0, 4, 8, 8, 12, 12, 16, 20]);
    let grid = loop {
        let grid = grid(rng, runs_right, crowding);
        if let Some(grid) = make_unambiguous(rng, grid) {
            break grid;
        }
    };
    let mut blocked = Vec::from_iter(grid.blocked);
    rng.shuffle(&mut blocked);
    let mut numbers = vec![grid.rows, grid.columns, grid.start, blocked.len()];
    numbers.extend(blocked);
    let words: Vec<String> = numbers.iter().map(usize::to_string).collect();
    words.join(" ") + "\n"
}

fn grid(rng: &mut Rng, runs_right: bool, crowding: usize) -> Grid {
    // Each side is the larger of two draws, because small grids have a path more often and test
    // less.
    let (tallest, widest) =
        (rng.scaled(6, STATEMENT_LIMITS.rows), rng.scaled(10, STATEMENT_LIMITS.columns));
    let mut side = |low, high| rng.edge_biased(low, high).max(rng.between(low, high));
    let (rows, columns) = (side(1, tallest), side(MIN_COLUMNS, widest));
    let start = rng.edge_biased(0, rows - 1) * columns + if runs_right { 1 } else { columns };
    Grid {
        rows,
        columns,
        start,
        blocked: (1..=rows * columns).filter(|_| rng.percent(crowding)).collect(),
    }
}

/// Blocks cells until no piece fits in two ways. Gives up on a grid without a path.
///
/// Discarding ambiguous grids instead would leave few long paths, and few with a B in open space.
fn make_unambiguous(rng: &mut Rng, mut grid: Grid) -> Option<Grid> {
    loop {
        match grid.path() {
            Ok(_) => return Some(grid),
            Err(PathError::NoFit { .. }) => return None,
            Err(PathError::TwoFits { ways, .. }) => {
                grid.blocked.insert(rng.pick(&ways.concat()));
            }
        }
    }
}
