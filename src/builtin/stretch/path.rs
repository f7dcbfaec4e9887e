//! The rules for laying pieces across one grid.
//!
//! Pieces are never flipped, so a leftward path is not a mirror image of a rightward one: it enters
//! each piece at the other end. The code counts columns as depths from the starting column, so that
//! this is the only difference between the two directions.

use std::collections::BTreeSet;

/// Cells are numbered from 1, row by row. `start` is in the first or the last column.
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
    pub start: usize,
    pub blocked: BTreeSet<usize>,
}

/// Why a grid is not a valid puzzle.
pub enum PathError {
    NoFit { placed: String },
    TwoFits { letter: char, ways: [Vec<usize>; 2] },
}

struct Piece {
    letter: char,
    width: usize,
    /// The row and column of each tile, from one end of the piece to the other. The two ends are
    /// the circles.
    tiles: &'static [(usize, usize)],
}

const PIECES: [Piece; 5] = [
    Piece::new('A', &[(0, 0), (0, 1), (0, 2)]),
    Piece::new('B', &[(0, 0), (1, 0), (2, 0)]),
    Piece::new('C', &[(0, 0), (1, 0), (1, 1)]),
    Piece::new('D', &[(0, 0), (0, 1), (1, 1), (2, 1)]),
    Piece::new('E', &[(0, 0), (0, 1), (1, 1), (1, 2)]),
];

impl Piece {
    const fn new(letter: char, tiles: &'static [(usize, usize)]) -> Self {
        Self { letter, width: tiles[tiles.len() - 1].1 + 1, tiles }
    }
}

#[derive(Clone, Copy)]
struct Tile {
    row: usize,
    depth: usize,
    circle: bool,
}

impl Grid {
    /// Returns the letters of the pieces in the order that they are placed. A placed piece is never
    /// taken back.
    pub fn path(&self) -> Result<String, PathError> {
        // The start acts as a lone circle just outside the grid.
        let mut edge = vec![Tile { row: (self.start - 1) / self.columns, depth: 0, circle: true }];
        let mut placed = String::new();
        let mut cycle = PIECES.iter().cycle();
        while edge[0].depth < self.columns {
            let fitting = cycle.by_ref().take(PIECES.len()).find_map(|piece| {
                let mut ways = self.ways(piece, &edge);
                Some((piece, ways.next()?, ways.next()))
            });
            let Some((piece, mut tiles, second_way)) = fitting else {
                return Err(PathError::NoFit { placed });
            };
            if let Some(second_way) = second_way {
                return Err(PathError::TwoFits {
                    letter: piece.letter,
                    ways: [tiles, second_way]
                        .map(|way| way.iter().map(|tile| self.cell(tile)).collect()),
                });
            }
            placed.push(piece.letter);
            tiles.retain(|tile| tile.depth == edge[0].depth + piece.width);
            edge = tiles;
        }
        Ok(placed)
    }

    /// Returns every legal position of `piece` beyond `edge`, which is the previous piece's far
    /// column.
    fn ways(&self, piece: &Piece, edge: &[Tile]) -> impl Iterator<Item = Vec<Tile>> {
        // No piece is more than three rows high, so a piece that starts outside these rows cannot
        // touch the edge.
        let highest = edge[0].row.saturating_sub(2);
        let lowest = edge[edge.len() - 1].row;
        (highest..=lowest)
            .map(|top| self.lay(piece, top, edge[0].depth))
            .filter(|tiles| joins(edge, tiles) && self.allows(tiles))
    }

    /// Returns the tiles of `piece`, from the top down, in the columns just beyond `depth`.
    fn lay(&self, piece: &Piece, top: usize, depth: usize) -> Vec<Tile> {
        let tile = |(index, &(row, column)): (usize, &(usize, usize))| Tile {
            row: top + row,
            depth: if self.runs_right() {
                depth + 1 + column
            } else {
                depth + piece.width - column
            },
            circle: index == 0 || index == piece.tiles.len() - 1,
        };
        piece.tiles.iter().enumerate().map(tile).collect()
    }

    fn allows(&self, tiles: &[Tile]) -> bool {
        let free = |tile: &Tile| {
            tile.row < self.rows
                && tile.depth <= self.columns
                && !self.blocked.contains(&self.cell(tile))
        };
        // Each piece has a circle in its near and its far column, so a lone tile is a circle.
        let uncrowded = |depth| tiles.iter().filter(|tile| tile.depth == depth).count() <= 1;
        tiles.iter().all(free) && uncrowded(1) && uncrowded(self.columns)
    }

    fn runs_right(&self) -> bool {
        self.start % self.columns == 1
    }

    fn cell(&self, tile: &Tile) -> usize {
        let column = if self.runs_right() { tile.depth } else { self.columns + 1 - tile.depth };
        tile.row * self.columns + column
    }
}

/// Returns whether exactly one pair of tiles shares an edge, and both are circles.
fn joins(edge: &[Tile], tiles: &[Tile]) -> bool {
    let mut contacts = edge.iter().flat_map(|old| {
        tiles
            .iter()
            .filter(|new| new.row == old.row && new.depth == old.depth + 1)
            .map(|new| old.circle && new.circle)
    });
    (contacts.next(), contacts.next()) == (Some(true), None)
}
