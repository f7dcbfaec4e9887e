//! Tests of the golconda solver, validator and generator.

use std::collections::HashMap;

use proptest::prelude::*;

use super::scene::KEYS;
use super::*;
use crate::builtin::tests::{assert_refuses, config};

const SAMPLES: [(&str, &str); 3] = [
    (
        include_str!("../../../problems/golconda/cases/sample-1.in"),
        include_str!("../../../problems/golconda/cases/sample-1.out"),
    ),
    (
        include_str!("../../../problems/golconda/cases/sample-2.in"),
        include_str!("../../../problems/golconda/cases/sample-2.out"),
    ),
    (
        include_str!("../../../problems/golconda/cases/sample-3.in"),
        include_str!("../../../problems/golconda/cases/sample-3.out"),
    ),
];

/// Returns an input with key number N of `KEYS` on line N. Every value is 2, unless `changes` has
/// another.
fn scene(changes: &[(&str, &str)]) -> String {
    let members = KEYS.map(|key| {
        let change = changes.iter().find(|change| change.0 == key);
        format!("\"{key}\": {}", change.map_or("2", |change| change.1))
    });
    format!("{{{}\n}}\n", members.join(",\n"))
}

#[test]
fn reproduces_the_published_samples() {
    for (input, output) in SAMPLES {
        assert_eq!(validate(input.as_bytes()), Ok(()));
        assert_eq!(solve(input.as_bytes()).unwrap(), output);
    }
}

#[test]
fn a_body_shows_without_its_head() {
    let input = scene(&[("1_men_x", "0"), ("1_men_y", "-1"), ("1_men_often", "9")]);
    assert_eq!(solve(input.as_bytes()).unwrap(), "A \n! ");
}

#[test]
fn names_the_line_of_a_bad_value() {
    let long = format!("\"{}\"", "x".repeat(1000));
    for (key, value, start) in [
        ("2_men_often", "1", "line 6: found 1; expected 2_men_often"),
        ("height", "0", "line 11: found 0; expected height to be an"),
        ("width", "1000000000", "line 10: found 1000000000"),
        ("width", "2.5", "line 10: invalid type: floating point"),
        ("width", "null", "line 10: invalid type: null; expected"),
        ("width", &long, "line 10: invalid type: string \"xxx"),
        ("1_men_y", "18446744073709551615", "line 2: found 1844"),
        ("1_men_y", "1e999", "line 2: bad JSON (number out of range)"),
    ] {
        assert_refuses(solve, &[(&scene(&[(key, value)]), start)]);
    }
}

#[test]
fn names_the_line_of_a_bad_object() {
    let good = scene(&[]);
    let table = [
        ("[1, 2]", "line 1: invalid type: sequence; expected one JSON"),
        ("{\n\"width\": 3,", "line 2: the input ends"),
        ("{\n}", "line 2: the key \"1_men_x\" is missing"),
        ("{\n\"wdth\": 3}", "line 2: the key \"wdth\" is unknown"),
        (&good.replace("2_men_x", "1_men_x"), "line 4: the key \"1_men_x\" is repeated"),
        (&format!("{good}x"), "line 13: bad JSON (trailing char"),
    ];
    assert_refuses(solve, &table);
}

#[test]
fn solves_past_the_bounds_that_the_validator_holds() {
    for (key, inside, outside) in [
        ("width", "200", "201"),
        ("height", "200", "201"),
        ("1_men_x", "10000", "10001"),
        ("3_men_y", "-10000", "-10001"),
        ("2_men_often", "100", "101"),
    ] {
        assert_eq!(validate(scene(&[(key, inside)]).as_bytes()), Ok(()));
        let input = scene(&[(key, outside)]);
        assert!(validate(input.as_bytes()).is_err());
        assert!(solve(input.as_bytes()).is_ok());
    }
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let huge = SOLVER_LIMITS.often.to_string();
    let changes = ["1_men_x", "1_men_y", "1_men_often"].map(|key| (key, huge.as_str()));
    assert_eq!(solve(scene(&changes).as_bytes()).unwrap(), "  \n! ");
}

/// Draws the picture by asking which men stand on each cell. The solver instead steps from man to
/// man.
fn picture_by_cell(input: &str) -> String {
    let values: HashMap<String, i64> = serde_json::from_str(input).unwrap();
    let man = |layer: u8, column: i64, row: i64| {
        let [x, y, f] = ["x", "y", "often"].map(|name| values[&format!("{layer}_men_{name}")]);
        let (right, down) = (column - x, row - y);
        let shift = if right / f % 2 == 0 { 0 } else { f / 2 };
        right % f == 0 && (down - shift) % f == 0
    };
    let mark = |column, row| {
        [(1, row, 'O'), (1, row - 1, 'A'), (2, row, '!'), (3, row, '.')]
            .into_iter()
            .find(|&(layer, row, _)| man(layer, column, row))
            .map_or(' ', |(_, _, mark)| mark)
    };
    let rows: Vec<String> = (0..values["height"])
        .map(|row| (0..values["width"]).map(|at| mark(at, row)).collect())
        .collect();
    rows.join("\n")
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn solver_agrees_with_the_rule_for_each_cell(seed: u64, size in 1..=14_u32) {
        let input = generate(seed, size);
        prop_assert_eq!(solve(input.as_bytes())?, picture_by_cell(&input));
    }
}
