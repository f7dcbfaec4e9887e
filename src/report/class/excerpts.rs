//! Chooses the sources, messages, outputs and diffs that the class report has room for.
//!
//! Every submission gets the same room, which is halved until the whole class fits. So those who
//! printed the most lose details first, and each keeps the case that best shows what is wrong.

use std::collections::HashSet;

use crate::model::{CaseResult, Digest, Excerpts, Results, SubmissionResult};

/// The bytes that outputs and diffs may take: so many, and a little more for each submission.
const OUTPUT_BYTES: (usize, usize) = (2 << 20, 4 << 10);
/// The same for sources.
const SOURCE_BYTES: (usize, usize) = (16 << 20, 8 << 10);
/// The same for what is said of each case: its reason, its hint and the checker's message.
const MESSAGE_BYTES: (usize, usize) = (2 << 20, 1 << 10);
/// About so many bytes go to the names and numbers around a case's messages.
const OUTCOME_OVERHEAD: usize = 120;
/// A key is written once in the case, and once beside its excerpt.
const KEY_OVERHEAD: usize = 80;

pub struct Selection {
    keys: HashSet<Digest>,
    /// The bytes that one submission's messages may take.
    message_room: usize,
}

/// The excerpts that the page shows for a case. A diff takes the place of the output.
pub fn shown_keys(case: &CaseResult) -> [Option<Digest>; 4] {
    [case.output.filter(|_| case.diff.is_none()), case.stderr, case.transcript, case.diff]
}

fn messages(case: &CaseResult) -> [Option<&str>; 3] {
    let hint = case.hint.as_ref().map(|hint| hint.text.as_str());
    [case.reason.as_deref(), case.staff_message.as_deref(), hint]
}

/// The bytes that a case takes beyond its verdict and its points, without its excerpts.
fn message_size(case: &CaseResult) -> usize {
    let texts: usize = messages(case).into_iter().flatten().map(str::len).sum();
    let size = texts + KEY_OVERHEAD * shown_keys(case).into_iter().flatten().count();
    if size == 0 { 0 } else { size + OUTCOME_OVERHEAD }
}

/// Finds the room for each of `rows` at which all their messages fit. Cases that are alike count once.
fn message_room(rows: &[&SubmissionResult]) -> usize {
    let (base, per_row) = MESSAGE_BYTES;
    let budget = base + per_row * rows.len();
    let fits = |room: usize| {
        let (mut seen, mut total) = (HashSet::new(), 0);
        let kept = rows
            .iter()
            .flat_map(|row| row.cases.iter().zip(row.cases_that_fit(room, message_size)));
        kept.filter(|&(_, fits)| fits).all(|(case, _)| {
            if seen.insert((messages(case), shown_keys(case))) {
                total += message_size(case);
            }
            total <= budget
        })
    };
    let mut room = usize::MAX;
    while room > per_row && !fits(room) {
        room = (room.min(budget) / 2).max(per_row);
    }
    room
}

impl Selection {
    pub fn of(results: &Results) -> Self {
        let excerpts = &results.excerpts;
        let rows: Vec<_> = results.problems.iter().flat_map(|own| &own.submissions).collect();
        let message_room = message_room(&rows);
        let outputs = |row: &SubmissionResult, room: usize| {
            let keys = |case: &CaseResult| shown_keys(case).into_iter().flatten();
            let fits = row.cases_that_fit(room, |case| keys(case).map(|k| excerpts.size(k)).sum());
            let is_described = row.cases_that_fit(message_room, message_size);
            let fits =
                fits.into_iter().zip(is_described).map(|(fits, is_described)| fits && is_described);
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
        Self { keys, message_room }
    }

    /// Says for each case of `row` whether the page has room for more than its verdict and points.
    pub fn described_cases(&self, row: &SubmissionResult) -> Vec<bool> {
        row.cases_that_fit(self.message_room, message_size)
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
