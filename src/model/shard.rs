//! Divides a class into shards, which different machines grade.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Digest, Submission};

/// The place of each student's row among those of the whole class.
pub type Positions = BTreeMap<String, usize>;

/// Which part of a class some results are for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// The shard's number, counted from 1.
    pub index: usize,
    pub count: usize,
    /// The hash of the names, times and contents of all the submissions, in every shard.
    pub class: Digest,
    /// For each problem, the positions of this shard's rows among those of the whole class.
    pub positions: Vec<Positions>,
}

impl Shard {
    /// Keeps only this shard's submissions. Students go to the shards in turn, in the order of
    /// their ids, so shard sizes differ by at most one, and all of a student's work stays together.
    /// `contents` is the hash of everybody's files.
    pub fn take(
        (index, count): (usize, usize),
        contents: Digest,
        submissions: &mut [Vec<Submission>],
    ) -> Self {
        let names: Vec<Vec<_>> = submissions
            .iter()
            .map(|all| all.iter().map(|work| (&work.name, &work.student, &work.arrival)).collect())
            .collect();
        let class = Digest::of(&(names, contents));
        let mut students: Vec<_> =
            submissions.iter().flatten().map(|work| work.student.clone()).collect();
        students.sort();
        students.dedup();
        let is_ours = |work: &Submission| {
            students.binary_search(&work.student).is_ok_and(|place| place % count == index - 1)
        };
        let positions = submissions
            .iter()
            .map(|all| {
                all.iter()
                    .zip(0..)
                    .filter(|(work, _)| is_ours(work))
                    .map(|(work, place)| (work.student.clone(), place))
                    .collect()
            })
            .collect();
        submissions.iter_mut().for_each(|all| all.retain(is_ours));
        Self { index, count, class, positions }
    }
}
