//! Tests of the forms solver, validator, generator and checker.

use proptest::prelude::*;

use super::puzzle::{DASHES, Puzzle};
use super::*;
use crate::builtin::tests::{assert_refuses, config, damage, damaged, is_short_and_printable};
use crate::builtin::{CheckError, Judgement};

const SAMPLE_IN: &str = include_str!("../../../problems/forms/cases/sample.in");
const SAMPLE_OUT: &str = include_str!("../../../problems/forms/cases/sample.out");

/// Its placements are `AG*/...`, `..*/AG.` and `..*/.AG`.
const PAIR: &str = "3 2\n..*\n...\n1\nA\nGRA\n";

fn empty_hall(width: usize, height: usize) -> String {
    let rows = format!("{}\n", ".".repeat(width)).repeat(height);
    format!("{width} {height}\n{rows}0\nA\n")
}

/// Returns the checker's message, if it rejects the output. A slash in `output` stands for a
/// newline.
fn complaint(input: &str, output: &str, args: &[&str]) -> Option<String> {
    let args: Vec<String> = args.iter().map(ToString::to_string).collect();
    let output = output.replace('/', "\n");
    match check(input.as_bytes(), output.as_bytes(), &args).unwrap() {
        Judgement::Right => None,
        Judgement::Wrong(message) => Some(message),
    }
}

#[test]
fn reproduces_the_published_sample() {
    assert_eq!(validate(SAMPLE_IN.as_bytes()), Ok(()));
    assert_eq!(solve(SAMPLE_IN.as_bytes()).unwrap(), SAMPLE_OUT);
}

#[test]
fn prints_only_zero_when_nothing_fits() {
    assert_eq!(solve(b"2 2\n*.\n.*\n1\nA\nBRA\n").unwrap(), "0\n");
}

#[test]
fn numbers_modulo_ten() {
    let answer = solve(empty_hall(12, 11).as_bytes()).unwrap();
    let lines: Vec<&str> = answer.lines().collect();
    assert_eq!((lines[0], lines[11]), (" 012345678901", "0............"));
}

#[test]
fn names_the_bad_line() {
    let table = [
        ("0 1", "line 1: found \"0\"; expected the width, from 1 to"),
        ("1", "line 1: the line ends; expected the height"),
        ("1 99999999999999999999", "line 1: found \"9999"),
        ("1 1 1", "line 1: found \"1\"; expected the end of the line"),
        ("2 2\n..\n", "line 3: the input ends; expected a row of 2"),
        ("2 1\n...", "line 2: found 3 seats; expected a row of 2"),
        ("2 1\n.#", "line 2: found \"#\"; expected a row of 2"),
        ("1 1\n.\n26", "line 3: found \"26\"; expected the number of"),
        ("1 1\n.\n0\na", "line 4: found \"a\"; expected the central"),
        ("1 1\n.\n1\nA", "line 5: the input ends; expected rule 1"),
        ("1 1\n.\n1\nA\nBA", "line 5: found \"BA\"; expected a rule"),
        ("1 1\n.\n1\nA\nBUA", "line 5: found the direction \"U\""),
        ("1 1\n.\n1\nA\nALA", "line 5: A is introduced twice"),
        ("1 1\n.\n1\nA\nBLB", "line 5: B has not been introduced"),
        ("1 1\n.\n2\nA\nBLA\nCRB", "line 6: C would share a seat"),
        ("1 1\n.\n0\nA\n\nBLA", "line 6: found \"BLA\"; expected the"),
    ];
    assert_refuses(solve, &table);
}

#[test]
fn solves_past_the_bounds_until_the_answer_is_too_large() {
    assert_eq!(validate(empty_hall(30, 30).as_bytes()), Ok(()));
    for input in [empty_hall(31, 1), empty_hall(1, 31)] {
        assert_refuses(validate, &[(&input, "line 1: found \"31\"")]);
        assert!(solve(input.as_bytes()).unwrap().ends_with("\n31\n"));
    }
    let refusal = "line 1: this hall has 40000 placements";
    assert_refuses(solve, &[(&empty_hall(200, 200), refusal)]);
}

#[test]
fn checker_accepts_any_order_numbering_and_dashes() {
    for output in [
        "AG*/.../-/..*/AG./-/..*/.AG/-/3",
        "..*/.AG/---/AG*/.../-/..*/AG./--------------/3///",
        "AG* \r/...\r/-\t\r/..*/AG./-/..*/.AG/-/3 \r/\r/",
        "  123/1 AG*/2 .../-/012/..*/AG./-/ 0|..*/ 1|.AG/-/3",
    ] {
        assert_eq!(complaint(PAIR, output, &[]), None, "{output}");
    }
    assert_eq!(complaint("1 1\n*\n0\nA\n", "0/", &["numbered"]), None);
    assert_eq!(complaint(&empty_hall(1, 1), "1/A/-/1", &[]), None);
}

#[test]
fn checker_says_what_is_wrong() {
    let table = [
        (" /", "the output is empty"),
        ("0", "3 of 3 placements are missing; the first has A in"),
        ("AG*/.../-/..*/.AG/-/3", "1 of 3 placements is missing"),
        ("AG*/.../-/.AG/.../-/2", "placement 2 puts G on a taken"),
        ("AG*/.../-/AG*/.../-/2", "placement 2 repeats placement 1"),
        ("GA*/.../-/1", "does not put G directly right of A"),
        ("A.*/.../-/1", "placement 1 leaves out G"),
        ("AG*/G../-/1", "placement 1 seats G twice"),
        ("AG./.../-/1", "\".\" in row 0, column 2, where the hall"),
        ("AG*/..Z/-/1", "has \"Z\" in row 1, column 2"),
        ("AG*/-/1", "placement 1 has 1 row, but the hall has 2"),
        ("AG*/../-/1", "has \"..\" as row 1, which needs 3 seats"),
        (" AG*/ .../-/1", "has \" AG*\" as row 0"),
        ("AG*/.../1", "is not followed by a line of dashes"),
        ("AG*/...//1", "is followed by \"\", not by a line of dashes"),
        ("AG*/.../-/..*/AG./-/..*/.AG/-", "should end with the"),
        ("AG*/.../-/..*/AG./-/..*/.AG/-/4", "the last line is \"4\""),
        ("AG*/.../-/..*/AG./-/..*/.AG/-/3/3", "placement 4 has 0 rows"),
    ];
    for (output, part) in table {
        let message = complaint(PAIR, output, &[]).expect(output);
        assert!(message.contains(part), "{output:?} gave: {message}");
    }
}

#[test]
fn checker_does_not_let_a_shape_wrap_around() {
    assert!(complaint("2 2\n*.\n.*\n1\nA\nBRA\n", "*A/B*/-/1", &[]).is_some());
}

#[test]
fn numbering_counts_only_when_asked_and_on_small_halls() {
    let input = "2 1\n.*\n0\nA\n";
    for (output, fault) in [
        ("A*/-/1", "no column numbers; expected \" 01\""),
        ("01/0A*/-/1", "the column numbers \"01\"; expected \" 01\""),
        (" 01/A*/-/1", "no number before row 0; expected \"0\""),
        (" 01/1A*/-/1", "\"1\" before row 0; expected \"0\""),
    ] {
        let message = format!("placement 1 has {fault}");
        assert_eq!(complaint(input, output, &["numbered"]), Some(message));
        assert_eq!(complaint(input, output, &[]), None);
    }
    assert!(complaint(SAMPLE_IN, &SAMPLE_OUT.replace("\n9", "\n"), &["numbered"]).is_some());

    let wide = "11 1\n**********.\n0\nA\n";
    for header in ["", " 012345678910/", "           1/ 01234567890/"] {
        let output = format!("{header}17**********A/-/1");
        assert_eq!(complaint(wide, &output, &["numbered"]), None);
    }
}

#[test]
fn checker_blames_the_problem_for_bad_arguments_and_input() {
    let error = check(PAIR.as_bytes(), b"", &["numbred".into()]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown checker argument \"numbred\"; expected \"numbered\" or none"
    );
    assert!(matches!(check(b"3", b"0", &[]), Err(CheckError::Input(_))));
}

#[test]
fn checker_quotes_little_of_a_flood() {
    for scrap in [&b"\xff"[..], b"7", b"1\n", b"-\n", b"\x1b[2J."] {
        let judgement = check(PAIR.as_bytes(), &scrap.repeat(100_000), &[]).unwrap();
        assert!(matches!(judgement, Judgement::Wrong(text) if is_short_and_printable(&text)));
    }
}

/// Counts placements by seating people one rule at a time, straight from the text.
fn count_by_walking(input: &str) -> usize {
    let lines: Vec<&[u8]> = input.lines().skip(1).map(str::as_bytes).collect();
    let height = lines.iter().take_while(|row| b".*".contains(&row[0]));
    let (rows, rest) = lines.split_at(height.count());
    let fits = |row: usize, column: usize| {
        let mut seats = std::collections::HashMap::from([(rest[1][0], (row, column))]);
        for rule in &rest[2..] {
            let (row, column) = seats[&rule[2]];
            let seat = match rule[1] {
                b'A' => (row.wrapping_sub(1), column),
                b'B' => (row.wrapping_add(1), column),
                b'L' => (row, column.wrapping_sub(1)),
                _ => (row, column.wrapping_add(1)),
            };
            seats.insert(rule[0], seat);
        }
        seats
            .values()
            .all(|&(row, column)| rows.get(row).and_then(|row| row.get(column)) == Some(&b'.'))
    };
    (0..rows.len()).map(|row| (0..rows[0].len()).filter(|&at| fits(row, at)).count()).sum()
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn solver_agrees_with_the_rules_and_the_checker(seed: u64, size in 1..=50_u32) {
        let input = generate(seed, size);
        let answer = solve(input.as_bytes())?;
        let mut drawings: Vec<&str> = answer.split_inclusive(DASHES).collect();
        let count = drawings.pop().unwrap();
        prop_assert_eq!(count, format!("{}\n", count_by_walking(&input)));
        drawings.reverse();
        prop_assert_eq!(complaint(&input, &(drawings.concat() + count), &["numbered"]), None);
    }

    #[test]
    fn checker_accepts_damage_only_if_the_seats_survive(seed: u64, damage in damage()) {
        let input = generate(seed, 15);
        let answer = solve(input.as_bytes())?;
        let output = damaged(&answer, damage);
        let seats = |text: &[u8]| {
            let mut text = text.to_vec();
            text.retain(|byte| !b"0123456789- \r\n".contains(byte));
            text
        };
        match check(input.as_bytes(), &output, &[])? {
            Judgement::Right => prop_assert_eq!(seats(&output), seats(answer.as_bytes())),
            Judgement::Wrong(message) => prop_assert!(is_short_and_printable(&message)),
        }
    }

    #[test]
    fn small_sizes_give_tiny_inputs(seed: u64, size in 1..=10_u32) {
        let Puzzle { hall, people } = parse(generate(seed, size).as_bytes(), MAX_SIDE)?;
        prop_assert!(hall.seats.len() <= 9 && people.len() <= 4);
    }
}
