//! Tests of the stretch solver, validator and generator.

use proptest::prelude::*;

use super::*;
use crate::builtin::tests::{assert_refuses, config};

#[test]
fn reproduces_the_published_sample() {
    let input = include_bytes!("../../../problems/stretch/cases/sample.in");
    let output = include_str!("../../../problems/stretch/cases/sample.out");
    assert_eq!(validate(input), Ok(()));
    assert_eq!(solve(input).unwrap(), output);
}

#[test]
fn follows_each_rule() {
    for (rule, input, answer) in [
        ("the cycle comes round to the same piece", "1 6 1 0", "AA"),
        ("B and C cannot start rightward", "3 5 1 1 3", "DA"),
        ("C can start leftward", "2 5 10 1 8", "CA"),
        ("C can end rightward", "2 5 1 0", "AC"),
        ("D can end leftward", "6 8 40 3 25 11 28", "ABCD"),
        ("B offers the row it was entered by", "3 9 27 0", "ABCE"),
    ] {
        let solved = solve(input.as_bytes());
        assert_eq!(solved, Ok(format!("{answer}\n")), "{rule}");
    }
}

#[test]
fn names_the_bad_line() {
    let table = [
        ("0 3 1 0", "line 1: found \"0\"; expected the number of rows"),
        ("3 1 1 0", "line 1: found \"1\"; expected the number of col"),
        ("1 3 4 0", "line 1: found \"4\"; expected the starting cell"),
        ("2 3 5 0", "line 1: the starting cell 5 is in column 2"),
        ("2 3 1 2 4", "line 1: the line ends; expected a blocked cell"),
        ("2 3 1 1 -4", "line 1: found \"-4\"; expected a blocked cell"),
        ("2 3 1 1 4 5", "line 1: found \"5\"; expected the end of"),
        ("1 3 1 0\n\n1 3 1 0", "line 2: the line ends; expected the"),
        ("1 3 1 0\n1 3 1 1 1", "line 2: no piece fits on the starting"),
        ("9 2 1 0", "line 1: no piece fits on the starting cell"),
        ("3 4 1 0", "line 1: no piece fits after A;"),
        ("5 7 15 0", "line 1: B fits both on [4, 11, 18] and on [18,"),
    ];
    assert_refuses(solve, &table);
    assert_refuses(validate, &table);
}

#[test]
fn solves_past_the_bounds_that_the_validator_holds() {
    let many = "1 3 1 0\n".repeat(51);
    let table = [
        ("31 3 1 0", "line 1: found \"31\""),
        ("1 63 1 0", "line 1: found \"63\""),
        (&many, "line 51: found too many puzzles; expected at most 50"),
    ];
    assert_refuses(validate, &table);
    for (input, _) in table {
        assert!(solve(input.as_bytes()).is_ok());
    }
}

const PICTURES: [&str; 5] = ["O#O", "O/#/O", "O./#O", "O#/.#/.O", "O#./.#O"];

/// Each tile has a row, a column, and whether it is a circle.
type Tiles = Vec<(i32, i32, bool)>;

fn stamp(picture: &str, top: i32, left: i32) -> Tiles {
    let rows = picture.split('/').zip(top..);
    rows.flat_map(|(text, row)| text.chars().zip(left..).map(move |tile| (row, tile)))
        .filter(|(_, (mark, _))| *mark != '.')
        .map(|(row, (mark, column))| (row, column, mark == 'O'))
        .collect()
}

/// Tries each piece's picture everywhere, and applies the statement word for word.
fn path_by_search(rows: i32, columns: i32, start: i32, blocked: &[i32]) -> Option<String> {
    let cell = |row, column| row * columns + column + 1;
    let home = (start - 1) % columns;
    let goal = columns - 1 - home;
    let legal = |old: &Tiles, new: &Tiles| {
        let free = new.iter().all(|&(row, column, _)| {
            row < rows && column < columns && !blocked.contains(&cell(row, column))
        });
        let ends = [home, goal].into_iter().all(|end| {
            let there: Vec<_> = new.iter().filter(|tile| tile.1 == end).collect();
            matches!(there[..], [] | [(_, _, true)])
        });
        let Some(far) = old.iter().map(|tile| (tile.1 - home).abs()).max() else {
            return free && ends && new.contains(&((start - 1) / columns, home, true));
        };
        let touching: Vec<bool> = old
            .iter()
            .flat_map(|a| new.iter().map(move |b| (a, b)))
            .filter(|(a, b)| (a.0 - b.0).abs() + (a.1 - b.1).abs() == 1)
            .map(|(a, b)| a.2 && b.2)
            .collect();
        free && ends && touching == [true] && new.iter().all(|tile| (tile.1 - home).abs() > far)
    };
    let (mut letters, mut last, mut next) = (String::new(), Tiles::new(), 0);
    while last.iter().all(|tile| tile.1 != goal) {
        let (piece, ways) = (next..next + 5).find_map(|piece| {
            let ways: Vec<Tiles> = (0..rows * columns)
                .map(|at| stamp(PICTURES[piece % 5], at / columns, at % columns))
                .filter(|new| legal(&last, new))
                .collect();
            (!ways.is_empty()).then_some((piece % 5, ways))
        })?;
        [last] = ways.try_into().ok()?;
        letters.push(char::from(b"ABCDE"[piece]));
        next = piece + 1;
    }
    Some(letters + "\n")
}

fn assert_agrees_with_search(line: &str) {
    let words = line.split_whitespace();
    let numbers: Vec<i32> = words.map(|word| word.parse().unwrap()).collect();
    let searched = path_by_search(numbers[0], numbers[1], numbers[2], &numbers[4..]);
    assert_eq!(solve(line.as_bytes()).ok(), searched, "{line}");
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn solver_agrees_with_a_search_on_generated_puzzles(seed: u64, size in 1..=20_u32) {
        let input = generate(seed, size);
        prop_assert_eq!(input.lines().count(), 1);
        assert_agrees_with_search(&input);
    }

    #[test]
    fn solver_refuses_the_same_puzzles_as_a_search(
        rows in 1..=7_usize,
        columns in 2..=12_usize,
        row in 0..420_usize,
        leftward: bool,
        blocked in prop::collection::vec(0..1000_usize, 0..6),
    ) {
        let start = row % rows * columns + if leftward { columns } else { 1 };
        let mut line = format!("{rows} {columns} {start} {}", blocked.len());
        for cell in blocked {
            line += &format!(" {}", cell % (rows * columns) + 1);
        }
        assert_agrees_with_search(&line);
    }
}
