//! Tests that apply to every built-in problem, and helpers for each problem's own tests.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Asserts that each input is refused with a message that starts as given.
#[track_caller]
pub fn assert_refuses<T: std::fmt::Debug>(
    read: fn(&[u8]) -> Result<T, InputError>,
    table: &[(&str, &str)],
) {
    for (input, start) in table {
        let message = read(input.as_bytes()).expect_err(input).to_string();
        assert!(message.starts_with(start), "{input:?} gave: {message}");
    }
}

/// A list of edits. Each has a position, a number of bytes to remove, and the bytes to insert.
pub type Damage = Vec<(Index, usize, &'static [u8])>;

pub fn damage() -> impl Strategy<Value = Damage> {
    const SCRAPS: &[&[u8]] = &[
        b"",
        b"\n",
        b"\r",
        b" ",
        b"0",
        b"7",
        b"-",
        b"*",
        b".",
        b"A",
        b"\"",
        b"[",
        b"\0",
        b"\x1b",
        b"\xff",
        b"\xc3\xa9",
        b"9223372036854775807",
        b"99999999999999999999999999",
    ];
    let dropped = select(&[0, 0, 1, 1, 2, 5, usize::MAX][..]);
    prop::collection::vec((any::<Index>(), dropped, select(SCRAPS)), 1..4)
}

pub fn damaged(text: &str, damage: Damage) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (place, dropped, scrap) in damage {
        let start = place.index(bytes.len() + 1);
        let end = start.saturating_add(dropped).min(bytes.len());
        bytes.splice(start..end, scrap.iter().copied());
    }
    bytes
}

pub fn is_short_and_printable(message: &str) -> bool {
    message.len() < 300 && message.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

#[test]
fn finds_problems_by_their_exact_name() {
    for name in ["forms", "stretch", "golconda"] {
        assert_eq!(find(name).unwrap().name, name);
    }
    assert!(find("Forms").is_none());
}

/// Reports identify an input by its seed, so a generator's output must never change by accident.
#[test]
fn generated_inputs_are_pinned() {
    let fnv1a = |text: String| {
        text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    };
    let digests: Vec<String> = ALL
        .iter()
        .map(|builtin| {
            let sizes = (1..=25).chain([50, 100]);
            let inputs = sizes.map(|size| (builtin.generate)(7, size));
            format!("{} {:016x}", builtin.name, fnv1a(inputs.collect()))
        })
        .collect();
    assert_eq!(
        digests,
        ["forms 6fbeb097fc2b45ba", "stretch 43d620f722004090", "golconda d218a4e498b494e4"]
    );
}

#[test]
fn inputs_of_the_extreme_sizes_are_valid() {
    for builtin in ALL {
        for size in [0, 1, 100, u32::MAX] {
            let input = (builtin.generate)(u64::MAX, size);
            assert_eq!((builtin.validate)(input.as_bytes()), Ok(()));
        }
    }
}

#[test]
fn a_byte_that_is_not_utf8_is_reported_with_its_line() {
    for builtin in ALL {
        assert_eq!(
            (builtin.solve)(b"1 1\n\n\xff").unwrap_err().to_string(),
            "line 3: found the byte 0xff; expected UTF-8 text"
        );
    }
}

#[test]
fn an_empty_input_is_refused() {
    for builtin in ALL {
        let ends = "line 1: the input ends; expected ";
        assert_refuses(builtin.solve, &[("", ends), (" \n\r\n", ends)]);
    }
}

#[test]
fn validators_refuse_stray_characters_but_not_a_missing_last_newline() {
    for builtin in ALL {
        let input = (builtin.generate)(1, 1);
        let blank = format!("line {}: the line is blank", input.lines().count() + 1);
        let table: [(&str, &str); 4] = [
            (&format!("\u{feff}{input}"), "line 1: found a byte order"),
            (&input.replace('\n', "\r\n"), "line 1: found a carriage"),
            (&input.replace('\n', " \n"), "line 1: the line ends with"),
            (&format!("{input}\n"), &blank),
        ];
        assert_refuses(builtin.validate, &table);
        assert_eq!((builtin.validate)(input.trim_end().as_bytes()), Ok(()));
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn generated_inputs_are_valid(seed: u64, size in 1..=50_u32) {
        for builtin in ALL {
            let input = (builtin.generate)(seed, size);
            prop_assert_eq!((builtin.validate)(input.as_bytes()), Ok(()));
        }
    }

    #[test]
    fn solvers_forgive_what_editors_add(seed: u64, size in 1..=25_u32) {
        for builtin in ALL {
            let input = (builtin.generate)(seed, size);
            let edited = format!("\u{feff}{}\r\n \n", input.replace('\n', " \t\r\n"));
            let answer = (builtin.solve)(input.as_bytes())?;
            prop_assert_eq!((builtin.solve)(edited.as_bytes())?, answer);
        }
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn damaged_inputs_are_solved_or_explained(seed: u64, size in 1..=22_u32, damage in damage()) {
        for builtin in ALL {
            let input = damaged(&(builtin.generate)(seed, size), damage.clone());
            let valid = (builtin.validate)(&input).is_ok();
            if let Err(error) = (builtin.solve)(&input) {
                let message = error.to_string();
                prop_assert!(!valid, "{}", message);
                prop_assert!(message.contains("; expected "), "{}", message);
                prop_assert!(is_short_and_printable(&message), "{}", message);
            }
        }
    }
}
