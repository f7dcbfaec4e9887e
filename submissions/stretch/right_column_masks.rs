// Keeps each column as a bit mask of rows, and slides a piece down until it connects.
use std::io;

/// Each piece's columns from the left, as (tiles, circles), with the top row in bit 0.
const PIECES: [(char, &[(u64, u64)]); 5] = [
    ('A', &[(1, 1), (1, 0), (1, 1)]),
    ('B', &[(0b111, 0b101)]),
    ('C', &[(0b11, 0b01), (0b10, 0b10)]),
    ('D', &[(1, 1), (0b111, 0b100)]),
    ('E', &[(1, 1), (0b11, 0), (0b10, 0b10)]),
];

fn solve(rows: usize, cols: usize, start: usize, blocked: &[usize]) -> String {
    let mut free = vec![(1u64 << rows) - 1; cols];
    for cell in blocked {
        free[(cell - 1) % cols] &= !(1 << ((cell - 1) / cols));
    }
    let leftward = (start - 1) % cols == cols - 1;
    if leftward {
        free.reverse();
    }

    // The first piece connects to an imaginary circle just outside the grid.
    let start_bit = 1u64 << ((start - 1) / cols);
    let (mut edge_tiles, mut edge_circles) = (start_bit, start_bit);
    let (mut col, mut skipped) = (0, 0);
    let mut path = String::new();
    for &(name, columns) in PIECES.iter().cycle() {
        if col == cols || skipped == PIECES.len() {
            break;
        }
        skipped += 1;
        let mut piece = columns.to_vec();
        if leftward {
            piece.reverse();
        }
        let (near, far) = (piece[0], piece[piece.len() - 1]);
        let end = col + piece.len();
        if end > cols || (col == 0 && near.0.count_ones() > 1) {
            continue;
        }
        if end == cols && far.0.count_ones() > 1 {
            continue;
        }
        let found = (0..rows).find(|&top| {
            let contact = (near.0 << top) & edge_tiles;
            contact.count_ones() == 1
                && contact & edge_circles & (near.1 << top) != 0
                && piece
                    .iter()
                    .zip(&free[col..])
                    .all(|(column, open)| (column.0 << top) & !open == 0)
        });
        if let Some(top) = found {
            (edge_tiles, edge_circles) = (far.0 << top, far.1 << top);
            (col, skipped) = (end, 0);
            path.push(name);
        }
    }
    path
}

fn main() {
    for line in io::stdin().lines() {
        let numbers: Vec<usize> = line
            .unwrap()
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        if let [rows, cols, start, _, blocked @ ..] = numbers.as_slice() {
            println!("{}", solve(*rows, *cols, *start, blocked));
        }
    }
}
