//! Running submissions on cases, so that all workers stay busy and no result depends on how.
//!
//! First everything runs in parallel, each submission's cases in their declared order. Then, with
//! the machine otherwise quiet, each submission that has a doubtful timing is walked through once
//! more: the doubtful runs are repeated, and whatever is to be skipped follows from the final verdicts.

use std::borrow::Cow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::contestant::Contestant;
use super::outcome::Outcome;
use super::{Entrant, Grader, Prepared, lock, suite};
use crate::exec::{OutcomeCache, interrupted};
use crate::model::{Action, CaseResult, Skips, Submission, SubmissionResult, Verdict};

/// One submission on its way through a problem.
struct Row<'a> {
    prepared: &'a Prepared,
    contestant: Contestant,
    /// Whether every verdict is wanted, even where it cannot change the score.
    thorough: bool,
    afresh: bool,
    /// For each case that has been run, its outcome and whether that came from the cache.
    slots: Vec<Option<Box<(Outcome, bool)>>>,
}

impl<'a> Row<'a> {
    fn skips(&self) -> Skips<'a> {
        let Prepared { scoring_plan, problem, .. } = self.prepared;
        if self.thorough {
            Skips::thorough(scoring_plan)
        } else {
            Skips::new(scoring_plan, problem.stop_after_timeouts)
        }
    }

    /// The case whose run decides this one: the first of its suite, or else itself.
    fn leader(&self, index: usize) -> usize {
        let suite = |index: usize| {
            if let Action::Test { suite, .. } = &self.prepared.problem.cases[index].action {
                Some(suite)
            } else {
                None
            }
        };
        (0..index)
            .rev()
            .take_while(|&earlier| suite(index).is_some() && suite(earlier) == suite(index))
            .last()
            .unwrap_or(index)
    }
}

impl Grader<'_> {
    /// Grades each submission on its problem. The rows are in the same order, and not yet scored.
    pub fn grade(&self, work: &[(&Prepared, &Submission)]) -> Vec<SubmissionResult> {
        self.progress.expect(work.iter().map(|(prepared, _)| prepared.problem.cases.len()).sum());
        self.executor.expect_builds(work.len());
        let rows: Vec<_> = work
            .par_iter()
            .with_max_len(1)
            .map(|&(prepared, submission)| {
                let contestant = self.enter(prepared, Entrant::Submission(submission));
                // A package's labels speak of every case.
                let thorough = submission.example
                    && prepared.problem.package.is_some()
                    && prepared.problem.stop_after_timeouts.is_none();
                let mut row = self.in_parallel(Row {
                    prepared,
                    contestant,
                    thorough,
                    afresh: false,
                    slots: Vec::new(),
                });
                self.conclude(&mut row, false).ok_or_else(|| Box::new(row))
            })
            .collect();
        rows.into_iter()
            .filter_map(|row| row.or_else(|mut row| self.conclude(&mut row, true).ok_or(())).ok())
            .collect()
    }

    /// Grades the reference, on every case.
    pub(super) fn grade_one(
        &self,
        prepared: &Prepared,
        contestant: Contestant,
        afresh: bool,
    ) -> SubmissionResult {
        self.progress.expect(prepared.problem.cases.len());
        let mut row = self.in_parallel(Row {
            prepared,
            contestant,
            thorough: true,
            afresh,
            slots: Vec::new(),
        });
        self.conclude(&mut row, true).unwrap_or(row.contestant.row)
    }

    fn pack(&self, row: &Row) -> OutcomeCache<'_> {
        OutcomeCache::open(
            self.executor.cache.as_ref().filter(|_| !row.afresh),
            row.contestant.key(),
        )
    }

    /// Each worker that has nothing else to do joins in, and takes the next case.
    fn in_parallel<'a>(&self, mut row: Row<'a>) -> Row<'a> {
        let cases = row.prepared.problem.cases.len();
        let (next, pack) = (AtomicUsize::new(0), self.pack(&row));
        let shared = Mutex::new((row.skips(), vec![None; cases]));
        (0..rayon::current_num_threads().min(cases)).into_par_iter().with_max_len(1).for_each(
            |_| {
                for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|&index| index < cases)
                {
                    if row.leader(index) == index && lock(&shared).0.reason(index).is_none() {
                        let (outcome, cached) = self.outcome(&row, &pack, index);
                        let (skips, slots) = &mut *lock(&shared);
                        if !outcome.doubtful {
                            skips.note(index, outcome.verdict);
                        }
                        slots[index] = Some(Box::new((outcome, cached)));
                    }
                    self.progress.advance(1);
                }
            },
        );
        row.slots = std::mem::take(&mut lock(&shared).1);
        row
    }

    /// The outcome of one case, and whether it came from the cache.
    fn outcome(&self, row: &Row, pack: &OutcomeCache, index: usize) -> (Outcome, bool) {
        let prepared = row.prepared;
        let case = &prepared.problem.cases[index];
        let program = match (
            &row.contestant.builds[prepared.variant_of(case)],
            prepared.faults.get(&case.name),
        ) {
            _ if interrupted() => return (Outcome::judge_error("interrupted"), false),
            (Err((verdict, reason)), _) => {
                return (Outcome::new(*verdict, reason.lines().next().map(str::to_owned)), false);
            }
            (_, Some(fault)) => return (Outcome::judge_error(fault), false),
            (Ok(program), None) => program,
        };
        let spec = match self.spec(case, program) {
            Ok(spec) => spec,
            Err(unfit) => return (unfit.into(), false),
        };
        let key = self.key(prepared, case, program, &spec);
        if let Some(outcome) = pack.get(key) {
            return (outcome, true);
        }
        let (outcome, _) = self.attempt(prepared, case, program, &spec);
        if !outcome.doubtful && outcome.verdict != Verdict::JudgeError {
            pack.put(key, &outcome);
        }
        (outcome, false)
    }

    /// Walks through the cases in order. Unless it is `alone`, it gives up where one has to be run.
    fn conclude(&self, row: &mut Row, alone: bool) -> Option<SubmissionResult> {
        let prepared = row.prepared;
        let (mut skips, mut results, mut repeated) =
            (row.skips(), Vec::with_capacity(row.slots.len()), Vec::new());
        if !alone && row.slots.iter().flatten().any(|slot| slot.0.doubtful) {
            return None;
        }
        let pack = std::cell::OnceCell::new();
        for (index, (case, info)) in
            prepared.problem.cases.iter().zip(&prepared.result.cases).enumerate()
        {
            let unbuilt = row.contestant.builds[prepared.variant_of(case)].as_ref().err();
            let mut result = if let Some((verdict, reason)) = unbuilt {
                CaseResult::unrun(info, *verdict, reason.lines().next().map(str::to_owned))
            } else if let Some(reason) = skips.reason(index) {
                CaseResult::unrun(info, Verdict::Skipped, Some(reason))
            } else {
                let leader = row.leader(index);
                if row.slots[leader]
                    .as_ref()
                    .is_none_or(|slot| slot.0.doubtful && !repeated.contains(&leader))
                {
                    if !alone {
                        return None;
                    }
                    let mut again = self.outcome(row, pack.get_or_init(|| self.pack(row)), leader);
                    if let Some(first) = row.slots[leader].take() {
                        // Noise only ever adds time, so a run that made it within the limit stands.
                        if again.0.verdict == Verdict::TimeLimit
                            && first
                                .0
                                .ran
                                .is_some_and(|(usage, _)| !usage.stopped && !usage.timed_out())
                        {
                            again = *first;
                        }
                    }
                    repeated.push(leader);
                    row.slots[leader] = Some(Box::new(again));
                }
                let (outcome, cached) = row.slots[leader].as_deref()?;
                let outcome = if let Action::Test { test, .. } = &case.action {
                    Cow::Owned(suite::outcome_of(test, outcome))
                } else {
                    Cow::Borrowed(outcome)
                };
                CaseResult {
                    cached: *cached,
                    ..outcome.to_result(
                        info,
                        prepared.problem.package.is_some(),
                        &mut self.excerpts(),
                    )
                }
            };
            result.repeated = repeated.contains(&index);
            skips.note(index, result.verdict);
            results.push(result);
        }
        Some(SubmissionResult { cases: results, ..row.contestant.row.clone() })
    }
}
