//! Ranks pairs of submissions by the code that they share. The ranking is evidence for a person to
//! read, and never a verdict.
//!
//! Each run of [`RUN`] tokens is hashed, and winnowing keeps the least hash in every [`WINDOW`] as
//! a fingerprint. Pairs are found through an index of fingerprints, so unrelated pairs cost
//! nothing, and the order of functions does not matter.

mod pairs;
mod tokens;

use std::collections::{BTreeMap, HashSet};

use pairs::Index;
use rayon::prelude::*;
use tokens::{Token, hash, tokens};

use crate::language::{Syntax, is_vendored};
use crate::model::{
    Cause, Digest, Excerpts, ProblemResult, Region, Remark, Similar, SourceInfo, count, file_name,
    list, split_extension,
};

const RUN: usize = 12;
const WINDOW: usize = 4;
/// A source that is too large to store counts as this many fingerprints, made from its digest.
const FINGERPRINTS_OF_LARGE_FILE: usize = 1000;
const MOST_PAIRS: usize = 500;
const MOST_REGIONS: usize = 40;

/// The position of a run of tokens: the index of its file, and its first and last lines.
type Span = (usize, u32, u32);

/// Hashes a run of tokens. A name is hashed as the position of its previous use in the run, so
/// renaming changes nothing, but `a = a + b` still differs from `a = b + c`.
fn run_hash(run: &[Token]) -> u64 {
    let shape: [u64; RUN] = std::array::from_fn(|index| match run[index] {
        Token { is_name: true, hash, .. } => run[..index]
            .iter()
            .rposition(|earlier| earlier.hash == hash)
            .map_or(0, |at| at as u64 + 1),
        Token { hash, .. } => hash,
    });
    hash(shape)
}

/// Whether this is code whose text the results had no room for.
fn is_unstored(source: &SourceInfo) -> bool {
    source.text.is_none()
        && source.digest != Digest::of_bytes(b"")
        && !is_vendored(&source.path)
        && Syntax::of(split_extension(file_name(&source.path)).1, "").is_some()
}

/// Hashes every run of tokens in each source file.
fn runs(sources: &[SourceInfo], excerpts: &Excerpts) -> Vec<Vec<(u64, Span)>> {
    let file = |(index, source): (usize, &SourceInfo)| {
        if is_unstored(source) {
            let print = |number| (hash((source.digest, number)), (index, 1, 1));
            return Some((0..FINGERPRINTS_OF_LARGE_FILE).map(print).collect());
        }
        let text = excerpts.text(source.text)?;
        let extension = split_extension(file_name(&source.path)).1;
        let tokens = tokens(text, Syntax::of(extension, text)?);
        let locate = |run: &[Token]| (run_hash(run), (index, run[0].line, run[RUN - 1].line));
        Some(tokens.windows(RUN).map(locate).collect())
    };
    sources.iter().enumerate().filter_map(file).collect()
}

fn fingerprints(
    sources: &[SourceInfo],
    excerpts: &Excerpts,
    starter: &HashSet<u64>,
) -> BTreeMap<u64, Span> {
    let mut prints = BTreeMap::new();
    for file in runs(sources, excerpts) {
        let least =
            file.windows(WINDOW.min(file.len()).max(1)).filter_map(|window| window.iter().min());
        for &(hash, span) in least.filter(|(hash, _)| !starter.contains(hash)) {
            prints.entry(hash).or_insert(span);
        }
    }
    prints
}

/// Returns the pairs of similar submissions, the most similar first, and a warning for each kind of
/// thing that was left out.
pub fn rank(problem: &ProblemResult, excerpts: &Excerpts) -> (Vec<Similar>, Vec<Remark>) {
    let rows: Vec<_> = problem.graded().collect();
    let starter =
        runs(&problem.starter, excerpts).into_iter().flatten().map(|(hash, _)| hash).collect();
    let mut prints: Vec<_> =
        rows.par_iter().map(|row| fingerprints(&row.sources, excerpts, &starter)).collect();
    let index = Index::new(prints.iter().map(|own| own.keys().copied().collect()).collect());
    // Two attempts of one student are no evidence of anything.
    let (pairs, has_more) = index.closest(MOST_PAIRS, |a, b| rows[a].student != rows[b].student);
    prints.iter_mut().for_each(|own| own.retain(|&hash, _| index.has(hash)));
    let similar = |&(score, a, b): &(f64, usize, usize)| {
        let region = |owner: usize, (file, first, last): Span| Region {
            path: rows[owner].sources[file].path.clone(),
            first,
            last,
        };
        let regions = matches(&prints[a], &prints[b])
            .into_iter()
            .map(|(here, there)| (region(a, here), region(b, there)))
            .collect();
        Similar {
            a: rows[a].name.clone(),
            b: rows[b].name.clone(),
            score: (score * 1000.0).round() / 1000.0,
            regions,
        }
    };
    let large = rows.iter().flat_map(|row| {
        let sources = row.sources.iter().filter(|source| is_unstored(source));
        sources.map(|source| format!("{} ({})", row.name, source.path))
    });
    let common = index.wholly_common.iter().map(|&owner| &rows[owner].name);
    let (large, common) = (list(large, 10), list(common, 10));
    let left_out = [
        (!large.is_empty()).then(|| {
            format!("these files are too large to compare, so only exact copies of them are found: {large}")
        }),
        (!common.is_empty()).then(|| {
            format!("these are in no pair, since more than half the class shares all of their code: {common}")
        }),
        pairs.last().filter(|_| has_more).map(|&(least, ..)| {
            let (listed, least) = (count(pairs.len(), "pair"), least * 100.0);
            format!("only the closest {listed} are listed, down to {least:.0}% alike; there are more")
        }),
    ];
    let warn = |text| Remark::new(Cause::NotCompared, format!("--similarity: {text}"));
    (pairs.iter().map(similar).collect(), left_out.into_iter().flatten().map(warn).collect())
}

/// Returns the regions that share fingerprints. Regions that touch in both submissions are joined.
fn matches(a: &BTreeMap<u64, Span>, b: &BTreeMap<u64, Span>) -> Vec<(Span, Span)> {
    let mut spans: Vec<_> =
        a.iter().filter_map(|(hash, &here)| Some((here, *b.get(hash)?))).collect();
    spans.sort_unstable();
    let touches = |x: Span, y: Span| x.0 == y.0 && y.1 <= x.2 + 3 && x.1 <= y.2 + 3;
    let join = |x: Span, y: Span| (x.0, x.1.min(y.1), x.2.max(y.2));
    let mut joined: Vec<(Span, Span)> = Vec::new();
    for (here, there) in spans {
        match joined.iter_mut().rev().take(4).find(|(x, y)| touches(*x, here) && touches(*y, there))
        {
            Some((x, y)) => (*x, *y) = (join(*x, here), join(*y, there)),
            None => joined.push((here, there)),
        }
    }
    joined.sort_by_key(|(here, _)| std::cmp::Reverse(here.2 - here.1));
    joined.truncate(MOST_REGIONS);
    joined.sort_unstable();
    joined
}
