//! Finds the closest pairs among sets of fingerprints, in time that grows with the class and not with
//! its square.
//!
//! An index lists the owners of each fingerprint. A submission is matched with only its neighbours in
//! each list, which in all but a large class are all the owners. That gives candidates, and the best
//! of those are then scored exactly.

use std::collections::HashMap;

use rayon::prelude::*;

/// A program with fewer fingerprints of its own than this cannot get the full score, because short
/// programs are always similar.
const FINGERPRINTS_FOR_FULL_SCORE: usize = 12;
const LEAST_SCORE: f64 = 0.1;
/// A submission is matched with this many of the owners that follow it in a fingerprint's list.
const NEIGHBOURS: usize = 64;

/// A score, and the indices of two submissions, the lower first.
pub type Pair = (f64, usize, usize);

pub struct Index {
    /// The owners of each fingerprint that counts, in order.
    owners: HashMap<u64, Vec<usize>>,
    /// Each submission's fingerprints that count, in order, with their weights.
    prints: Vec<Vec<(u64, f64)>>,
    sizes: Vec<f64>,
    /// The submissions of some length that have no fingerprint that counts.
    pub wholly_common: Vec<usize>,
}

impl Index {
    /// Each submission's fingerprints must be sorted.
    pub fn new(all: Vec<Vec<u64>>) -> Self {
        let mut owners: HashMap<u64, Vec<usize>> = HashMap::new();
        for (owner, own) in all.iter().enumerate() {
            own.iter().for_each(|&hash| owners.entry(hash).or_default().push(owner));
        }
        // A fingerprint that most of the class has is dropped, and a common one counts for less.
        let class = all.iter().filter(|own| !own.is_empty()).count();
        owners.retain(|_, owners| owners.len() <= (class / 2).max(3));
        let rarity = |owners: usize| (1.0 + class as f64 / owners.max(2) as f64).ln();
        let weigh = |&hash: &u64| Some((hash, rarity(owners.get(&hash)?.len())));
        let prints: Vec<Vec<_>> =
            all.iter().map(|own| own.iter().filter_map(weigh).collect()).collect();
        let least_size = FINGERPRINTS_FOR_FULL_SCORE as f64 * rarity(2);
        let size = |own: &Vec<(u64, f64)>| own.iter().map(|print| print.1).sum::<f64>();
        let sizes = prints.iter().map(|own| size(own).max(least_size)).collect();
        let is_common = |&owner: &usize| {
            all[owner].len() >= FINGERPRINTS_FOR_FULL_SCORE && prints[owner].is_empty()
        };
        let wholly_common = (0..all.len()).filter(is_common).collect();
        Self { owners, prints, sizes, wholly_common }
    }

    pub fn has(&self, hash: u64) -> bool {
        self.owners.contains_key(&hash)
    }

    /// Returns at most `most` pairs that `may_pair` allows, the closest first, and whether there are
    /// more.
    pub fn closest(
        &self,
        most: usize,
        may_pair: impl Fn(usize, usize) -> bool + Sync,
    ) -> (Vec<Pair>, bool) {
        let class = self.prints.len();
        let keep_best = |mut pairs: Vec<Pair>, most: usize| {
            pairs.sort_by(|x, y| y.0.total_cmp(&x.0).then((x.1, x.2).cmp(&(y.1, y.2))));
            pairs.truncate(most);
            pairs
        };
        // Spare candidates are kept, since the exact scores may change the order.
        let (candidates, spare) = (0..class, 4 * most);
        let candidates = candidates
            .into_par_iter()
            .map_init(|| vec![0.0; class], |sums, a| self.partners(a, sums, &may_pair))
            .reduce(Vec::new, |mut all, more| {
                all.extend(more);
                if all.len() > 4 * spare { keep_best(all, spare) } else { all }
            });
        let exact =
            keep_best(candidates, spare).into_iter().map(|(_, a, b)| (self.score(a, b), a, b));
        let pairs: Vec<_> = exact.collect();
        let has_more = pairs.len() > most;
        (keep_best(pairs, most), has_more)
    }

    /// The pairs of `a` with later submissions. `sums` is all zeros before and after.
    fn partners(
        &self,
        a: usize,
        sums: &mut [f64],
        may_pair: impl Fn(usize, usize) -> bool,
    ) -> Vec<Pair> {
        let mut met = Vec::new();
        for (hash, weight) in &self.prints[a] {
            let owners = &self.owners[hash];
            for &b in owners[owners.partition_point(|&b| b <= a)..].iter().take(NEIGHBOURS) {
                if sums[b] == 0.0 {
                    met.push(b);
                }
                sums[b] += weight;
            }
        }
        let pair = |b: usize| (self.share(std::mem::take(&mut sums[b]), a, b), a, b);
        let pairs = met.into_iter().map(pair);
        pairs.filter(|&(score, a, b)| score >= LEAST_SCORE && may_pair(a, b)).collect()
    }

    fn score(&self, a: usize, b: usize) -> f64 {
        let is_shared = |hash: &u64| self.prints[b].binary_search_by_key(hash, |own| own.0).is_ok();
        let shared = self.prints[a].iter().filter(|(hash, _)| is_shared(hash));
        self.share(shared.map(|(_, weight)| weight).sum(), a, b)
    }

    fn share(&self, shared: f64, a: usize, b: usize) -> f64 {
        shared / (self.sizes[a] * self.sizes[b]).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A submission with 20 fingerprints that only its `family` has.
    fn of_family(family: u64) -> Vec<u64> {
        (0..20).map(|print| family * 100 + print).collect()
    }

    #[test]
    fn every_pair_among_copies_is_found() {
        let class = (0..26).map(|n| of_family(if n < 12 { 0 } else { n })).collect();
        let (pairs, has_more) = Index::new(class).closest(500, |_, _| true);
        assert_eq!((pairs.len(), has_more), (66, false));
        assert!(pairs.iter().all(|&(_, a, b)| a < b && b < 12));
    }

    #[test]
    fn two_copies_far_apart_in_a_large_class_score_in_full() {
        // Everyone shares 20 fingerprints with a third of the class, and has 20 more.
        let own =
            |n: u64| [of_family(n % 3), of_family(if n == 999 { 10 } else { 10 + n })].concat();
        let (pairs, _) = Index::new((0..1000).map(own).collect()).closest(500, |_, _| true);
        assert_eq!(pairs[0], (1.0, 0, 999));
    }
}
