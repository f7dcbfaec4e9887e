//! Helpers that the tests of comparison share.

mod diffs;
mod hints;
mod properties;
mod searches;
mod verdicts;

use std::io::Cursor;

use proptest::test_runner::{Config, RngSeed};

use super::{Mismatch, compare};
use crate::model::{Comparison, Folding, Mode, Tolerance};

pub fn config() -> Config {
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn plain(mode: Mode) -> Comparison {
    Comparison { mode, ..Comparison::default() }
}

pub fn near(mode: Mode, tolerance: f64) -> Comparison {
    Comparison {
        tolerance: Some(Tolerance { absolute: tolerance, relative: tolerance }),
        ..plain(mode)
    }
}

pub fn folded(mode: Mode) -> Comparison {
    Comparison { folding: Folding::Unicode, ..plain(mode) }
}

fn mismatch(
    how: &Comparison,
    expected: impl AsRef<[u8]>,
    actual: impl AsRef<[u8]>,
) -> Option<Mismatch> {
    compare(how, &mut Cursor::new(expected), &mut Cursor::new(actual)).unwrap()
}

#[track_caller]
fn accepts(how: &Comparison, pairs: &[(&str, &str)]) {
    for (expected, actual) in pairs {
        assert_eq!(mismatch(how, expected, actual), None, "{expected:?} and {actual:?}");
    }
}

#[track_caller]
fn rejects(how: &Comparison, pairs: &[(&str, &str)]) {
    for (expected, actual) in pairs {
        assert!(mismatch(how, expected, actual).is_some(), "{expected:?} and {actual:?}");
    }
}
