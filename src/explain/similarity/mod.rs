//! Ranks pairs of submissions by the code that they share. The ranking is evidence for a person to
//! read, and never a verdict.
//!
//! Each run of [`RUN`] tokens is hashed, and winnowing keeps the least hash in every [`WINDOW`] as
//! a fingerprint. Pairs are found through an index of fingerprints, so unrelated pairs cost
//! nothing, and the order of functions does not matter.

mod tokens;

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use tokens::{Token, hash, tokens};

use crate::language::Syntax;
use crate::model::{
    Excerpts, ProblemResult, Region, Similar, SourceInfo, file_name, split_extension,
};

const RUN: usize = 12;
const WINDOW: usize = 4;
/// A program with fewer fingerprints of its own than this cannot get the full score, because short
/// programs are always similar.
const FINGERPRINTS_FOR_FULL_SCORE: f64 = 12.0;
const LEAST_SCORE: f64 = 0.1;
const MOST_PARTNERS: usize = 8;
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

/// Hashes every run of tokens in each source file.
fn runs(sources: &[SourceInfo], excerpts: &Excerpts) -> Vec<Vec<(u64, Span)>> {
    let file = |(index, source): (usize, &SourceInfo)| {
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

/// Returns the pairs of similar submissions, the most similar first.
pub fn rank(problem: &ProblemResult, excerpts: &Excerpts) -> Vec<Similar> {
    let rows: Vec<_> = problem.graded().collect();
    let starter =
        runs(&problem.starter, excerpts).into_iter().flatten().map(|(hash, _)| hash).collect();
    let mut prints: Vec<_> =
        rows.par_iter().map(|row| fingerprints(&row.sources, excerpts, &starter)).collect();
    let mut index: HashMap<u64, Vec<usize>> = HashMap::new();
    for (owner, own) in prints.iter().enumerate() {
        own.keys().for_each(|&hash| index.entry(hash).or_default().push(owner));
    }
    // A fingerprint that most of the class has is dropped, and a common one counts for less.
    let class = prints.iter().filter(|own| !own.is_empty()).count();
    index.retain(|_, owners| owners.len() <= (class / 2).max(3));
    prints.iter_mut().for_each(|own| own.retain(|hash, _| index.contains_key(hash)));
    let rarity = |owners: usize| (1.0 + class as f64 / owners.max(2) as f64).ln();
    let sizes: Vec<f64> = prints
        .iter()
        .map(|own| {
            own.keys()
                .map(|hash| rarity(index[hash].len()))
                .sum::<f64>()
                .max(FINGERPRINTS_FOR_FULL_SCORE * rarity(2))
        })
        .collect();

    let partners = |a: usize| {
        let mut sums = vec![0.0; prints.len()];
        for owners in prints[a].keys().map(|hash| &index[hash]) {
            let weight = rarity(owners.len());
            owners.iter().for_each(|&b| sums[b] += weight);
        }
        // Two attempts of one student are no evidence of anything.
        let shared = sums
            .into_iter()
            .enumerate()
            .filter(|&(b, sum)| sum > 0.0 && rows[b].student != rows[a].student);
        let mut scored: Vec<_> = shared
            .map(|(b, sum)| (sum / (sizes[a] * sizes[b]).sqrt(), a.min(b), a.max(b)))
            .filter(|&(score, ..)| score >= LEAST_SCORE)
            .collect();
        scored.sort_by(|x, y| y.0.total_cmp(&x.0));
        scored.truncate(MOST_PARTNERS);
        scored
    };
    let mut pairs: Vec<_> = (0..rows.len()).into_par_iter().flat_map_iter(partners).collect();
    pairs.sort_by(|x, y| y.0.total_cmp(&x.0).then((x.1, x.2).cmp(&(y.1, y.2))));
    pairs.dedup_by_key(|&mut (_, a, b)| (a, b));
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
    pairs.iter().take(MOST_PAIRS).map(similar).collect()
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
