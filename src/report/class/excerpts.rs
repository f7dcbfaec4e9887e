//! Chooses the sources, outputs and diffs that the class report has room for.
//!
//! Every submission gets the same room, which is halved until the whole class fits. So those who
//! printed the most lose details first, and each keeps the case that best shows what is wrong.

use std::collections::HashSet;

use crate::model::{CaseResult, Digest, Excerpts, Results, SubmissionResult};

/// The bytes that outputs and diffs may take: so many, and a little more for each submission.
const OUTPUT_BYTES: (usize, usize) = (2 << 20, 4 << 10);
/// The same for sources.
const SOURCE_BYTES: (usize, usize) = (16 << 20, 8 << 10);

pub struct Selection {
    keys: HashSet<Digest>,
}

/// The excerpts that the page shows for a case. A diff takes the place of the output.
pub fn shown_keys(case: &CaseResult) -> [Option<Digest>; 4] {
    [case.output.filter(|_| case.diff.is_none()), case.stderr, case.transcript, case.diff]
}

impl Selection {
    pub fn of(results: &Results) -> Self {
        let excerpts = &results.excerpts;
        let rows: Vec<_> = results.problems.iter().flat_map(|own| &own.submissions).collect();
        let outputs = |row: &SubmissionResult, room: usize| {
            let keys = |case: &CaseResult| shown_keys(case).into_iter().flatten();
            let fits = row.cases_that_fit(room, |case| keys(case).map(|k| excerpts.size(k)).sum());
            let cases = row.cases.iter().zip(fits).filter(|&(_, fits)| fits);
            cases.flat_map(|(case, _)| keys(case)).collect()
        };
        let sources = |row: &SubmissionResult, mut room: usize| {
            let keys = row.sources.iter().filter_map(|source| source.text);
            let fits = |&key: &Digest| {
                room.checked_sub(excerpts.size(key)).map(|left| room = left).is_some()
            };
            keys.filter(fits).collect()
        };
        let mut keys = fit(&rows, excerpts, OUTPUT_BYTES, outputs);
        keys.extend(fit(&rows, excerpts, SOURCE_BYTES, sources));
        keys.extend(rows.iter().flat_map(|row| &row.builds).filter_map(|build| build.log));
        let cases = results.problems.iter().flat_map(|problem| &problem.cases);
        keys.extend(cases.flat_map(|case| [case.input, case.expected]).flatten());
        Self { keys }
    }

    pub fn has(&self, key: Digest) -> bool {
        self.keys.contains(&key)
    }
}

/// `choose` lists the excerpts of a row that fit in so many bytes.
fn fit(
    rows: &[&SubmissionResult],
    excerpts: &Excerpts,
    (base, per_row): (usize, usize),
    choose: impl Fn(&SubmissionResult, usize) -> Vec<Digest>,
) -> HashSet<Digest> {
    let budget = base + per_row * rows.len();
    let mut room = budget;
    loop {
        let (mut keys, mut total, mut largest) = (HashSet::new(), 0, 0);
        for row in rows {
            let mut own = 0;
            for key in choose(row, room) {
                let size = excerpts.size(key);
                own += size;
                total += if keys.insert(key) { size } else { 0 };
            }
            largest = own.max(largest);
        }
        if total <= budget || room <= per_row {
            return keys;
        }
        room = (room.min(largest) / 2).max(per_row);
    }
}
