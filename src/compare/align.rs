//! Aligns two short sequences, using a test of agreement that need not be equality.

use std::ops::Range;

use similar::DiffTag;
use similar::algorithms::{Capture, Replace, myers};

/// A range of each sequence. Either the items in them agree one by one, or the ranges differ.
pub struct Block {
    pub agrees: bool,
    pub expected: Range<usize>,
    pub actual: Range<usize>,
}

/// Aligns two sequences of these lengths. Agreement within a tolerance cannot be hashed, so this
/// uses the plain Myers search. That is quadratic at worst, so callers keep the sequences short.
pub fn align(expected: usize, actual: usize, agree: impl Fn(usize, usize) -> bool) -> Vec<Block> {
    struct Probe<'a, F>(usize, &'a F);
    impl<F: Fn(usize, usize) -> bool> PartialEq<usize> for Probe<'_, F> {
        fn eq(&self, expected: &usize) -> bool {
            self.1(*expected, self.0)
        }
    }
    let old: Vec<_> = (0..expected).collect();
    let new: Vec<_> = (0..actual).map(|index| Probe(index, &agree)).collect();
    let mut hook = Replace::new(Capture::new());
    let Ok(()) = myers::diff_deadline_raw(&mut hook, &old, 0..expected, &new, 0..actual, None);

    let mut shortest = Vec::new();
    for op in hook.into_inner().into_ops() {
        let (tag, old, new) = op.as_tag_tuple();
        extend(&mut shortest, tag == DiffTag::Equal, old.len(), new.len());
    }
    let mut in_place = Vec::new();
    let shared = expected.min(actual);
    for index in 0..shared {
        extend(&mut in_place, agree(index, index), 1, 1);
    }
    extend(&mut in_place, false, expected - shared, actual - shared);

    // On a tie, pairing by position wins. Then one wrong YES among repeated answers shows as a
    // changed line, rather than as one missing line and one extra line.
    let matched = |blocks: &[Block]| -> usize {
        blocks.iter().filter(|block| block.agrees).map(|block| block.expected.len()).sum()
    };
    if matched(&in_place) >= matched(&shortest) { in_place } else { shortest }
}

fn extend(blocks: &mut Vec<Block>, agrees: bool, expected: usize, actual: usize) {
    match blocks.last_mut() {
        _ if expected + actual == 0 => {}
        Some(last) if last.agrees == agrees => {
            last.expected.end += expected;
            last.actual.end += actual;
        }
        last => {
            let (i, j) = last.map_or((0, 0), |last| (last.expected.end, last.actual.end));
            blocks.push(Block { agrees, expected: i..i + expected, actual: j..j + actual });
        }
    }
}
