//! Running one submission on the cases of one problem, and collecting its row of results.

mod choosing;
mod doubts;
mod other_programs;

use std::cell::OnceCell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::blame::excuse_failures;
use super::build::{Builder, BuiltSubmission};
use super::grader::{Grader, lock};
use super::outcome::{Attempt, NotRun, Outcome};
use super::prepared::Prepared;
use super::reading::Readings;
use super::retry;
use crate::exec::{OutcomeCache, interrupted};
use crate::model::{CaseResult, Skips, Submission, SubmissionResult, Test, Verdict};

/// The state of grading one submission on one problem.
pub struct Grading<'a> {
    grader: &'a Grader<'a>,
    prepared: &'a Prepared,
    built: BuiltSubmission,
    /// Whether every verdict is wanted, even where it cannot change the score.
    thorough: bool,
    skip_cache: bool,
    /// There is an item for each case of the problem, which is filled once the case has been run.
    runs: Vec<Option<Box<CaseRun>>>,
    /// The other ways to read the submission, if it has some and may need them.
    readings: Option<Readings<'a>>,
    /// A student's submission, once its reading has been chosen.
    submission: Option<&'a Submission>,
}

struct CaseRun {
    attempt: Attempt,
    cached: bool,
    /// Whether it was run alone, after the others.
    repeated: bool,
}

impl CaseRun {
    fn must_repeat(&self) -> bool {
        !self.repeated && retry::is_doubtful(&self.attempt)
    }
}

impl<'a> Grading<'a> {
    pub fn new(
        grader: &'a Grader,
        prepared: &'a Prepared,
        built: BuiltSubmission,
        thorough: bool,
        skip_cache: bool,
    ) -> Self {
        let (runs, readings, submission) = (Vec::new(), None, None);
        Self { grader, prepared, built, thorough, skip_cache, runs, readings, submission }
    }

    pub fn builder(&self) -> Builder<'a> {
        self.prepared.builder(self.grader)
    }

    fn skips(&self) -> Skips<'a> {
        let Prepared { scoring_plan, problem, .. } = self.prepared;
        if self.thorough {
            Skips::thorough(scoring_plan)
        } else {
            Skips::new(scoring_plan, problem.stop_after_timeouts)
        }
    }

    fn cache(&self) -> OutcomeCache<'a> {
        self.grader.cached_runs(self.built.key(), self.skip_cache)
    }

    /// The scored cases that the run at this index decides: their places in the result, and their tests.
    fn scored(&self, run: usize) -> impl Iterator<Item = (usize, Option<&'a Test>)> + use<'a> {
        let tests = self.prepared.problem.cases[run].scored().map(|scored| scored.test);
        self.prepared.scored[run].clone().zip(tests)
    }

    /// Says why the scored case at `index`, which belongs to `run`, needs no run.
    fn not_run(&self, run: usize, index: usize, skips: &Skips) -> Option<NotRun> {
        let prepared = self.prepared;
        let fault = || {
            let cause = prepared.faults.get(&*prepared.result.cases[index].name);
            cause.map(NotRun::judge_error)
        };
        match prepared.program_for(&self.built, &prepared.problem.cases[run]) {
            Err(unbuilt) if unbuilt.verdict == Verdict::Skipped => Some(unbuilt.briefly()),
            // What broke the reference may have broken this build too.
            Err(unbuilt) => Some(fault().unwrap_or_else(|| unbuilt.briefly())),
            Ok(_) => {
                let skipped = skips.reason(index).map(|why| NotRun::new(Verdict::Skipped, why));
                skipped.or_else(fault)
            }
        }
    }

    fn run(&self, run: usize, cache: &OutcomeCache) -> CaseRun {
        let case = &self.prepared.problem.cases[run];
        let (attempt, cached) = match self.prepared.program_for(&self.built, case) {
            _ if interrupted() => (Err(NotRun::judge_error("interrupted")), false),
            Err(unbuilt) => (Err(unbuilt.briefly()), false),
            Ok(program) => self.prepared.runner(self.grader).run_cached(case, program, cache),
        };
        let source = match (cached, cache.is_on()) {
            (true, _) => "a hit in the cache",
            (false, true) => "a miss in the cache",
            (false, false) if self.grader.executor.cache.is_some() => "run afresh on purpose",
            (false, false) => "the cache is off",
        };
        log::debug!(
            "{}: {} on {}: {source}",
            self.prepared.problem.id,
            self.built.row.name,
            case.name
        );
        CaseRun { attempt, cached, repeated: false }
    }

    /// Runs the cases in parallel. Each idle worker takes the next case.
    pub fn run_in_parallel(&mut self) {
        let count = self.prepared.problem.cases.len();
        let (next, cache) = (AtomicUsize::new(0), self.cache());
        let skips = Mutex::new(self.skips());
        let runs = Mutex::new(Vec::from_iter((0..count).map(|_| None)));
        let work = |_| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for run in taken.take_while(|&run| run < count) {
                let is_needed = |(index, _)| self.not_run(run, index, &lock(&skips)).is_none();
                if self.scored(run).any(is_needed) {
                    let made = self.run(run, &cache);
                    self.note_verdicts(run, &made, &mut lock(&skips));
                    lock(&runs)[run] = Some(Box::new(made));
                }
                self.grader.progress.advance(1);
            }
        };
        (0..rayon::current_num_threads().min(count)).into_par_iter().with_max_len(1).for_each(work);
        self.runs = std::mem::take(&mut lock(&runs));
    }

    /// Records a run's verdicts so that later cases can be skipped, unless its timing is in doubt.
    fn note_verdicts(&self, run: usize, made: &CaseRun, skips: &mut Skips) {
        for (index, test) in self.scored(run).filter(|_| !made.must_repeat()) {
            let verdict = match &made.attempt {
                Ok(outcome) => outcome.decide(test, self.prepared.worth(index)).verdict,
                Err(not_run) => not_run.verdict,
            };
            skips.note(index, verdict);
        }
    }

    pub fn conclude_alone(mut self) -> SubmissionResult {
        self.conclude(true).expect("alone, it makes every run that it needs")
    }

    /// Collects the results in case order. Unless `alone`, returns `None` if a case still has to
    /// run.
    pub fn conclude(&mut self, alone: bool) -> Option<SubmissionResult> {
        if !alone && self.runs.iter().flatten().any(|made| made.must_repeat()) {
            return None;
        }
        let (mut skips, cache) = (self.skips(), OnceCell::new());
        let mut cases = Vec::with_capacity(self.prepared.result.cases.len());
        for run in 0..self.runs.len() {
            for (index, test) in self.scored(run) {
                let result = match self.not_run(run, index, &skips) {
                    Some(not_run) => not_run.to_result(&self.prepared.result.cases[index]),
                    None => {
                        if self.runs[run].as_ref().is_none_or(|made| made.must_repeat()) {
                            alone.then(|| self.repeat(run, cache.get_or_init(|| self.cache())))?;
                        }
                        self.result(self.runs[run].as_ref()?, index, test)
                    }
                };
                skips.note(index, result.verdict);
                cases.push(result);
            }
        }
        let mut row = SubmissionResult { cases, ..self.built.row.clone() };
        let note = self.outcomes().find_map(|own| own.findings.note.clone());
        row.notes.extend(note.filter(|new| row.notes.iter().all(|own| own.kind != new.kind)));
        let doubt = self.built.incomplete.clone().or_else(|| self.lack_in_runs());
        let doubt = doubt.or_else(|| self.doubt_about_input(&row));
        let doubt = doubt.or_else(|| self.doubt_about_reading(&row));
        let doubt = doubt.or_else(|| self.doubt_about_compiler(&row));
        let doubt = doubt.or_else(|| self.doubt_about_caught_error(&row));
        let doubt = doubt.or_else(|| self.doubt_about_supplies(&row));
        let doubt = doubt.or_else(|| self.doubt_about_imports());
        let doubt = doubt.or_else(|| self.doubt_about_copies());
        let doubt = doubt.or_else(|| self.doubt_about_entry(&row));
        doubt.iter().for_each(|why| excuse_failures(&mut row, why));
        Some(row)
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.runs.iter().flatten().filter_map(|made| made.attempt.as_ref().ok())
    }

    fn lack_in_runs(&self) -> Option<String> {
        let Prepared { problem, needs, .. } = self.prepared;
        self.built.lack_shown_by(self.outcomes(), &problem.handin, needs)
    }

    fn repeat(&mut self, run: usize, cache: &OutcomeCache) {
        let case = &self.prepared.problem.cases[run].name;
        log::debug!(
            "{}: running {} on {case} alone",
            self.prepared.problem.id,
            self.built.row.name
        );
        let again = self.run(run, cache);
        let first = self.runs[run].take();
        let first = first.filter(|first| retry::first_run_counts(&first.attempt, &again.attempt));
        let counted = first.map_or(again, |first| *first);
        self.runs[run] = Some(Box::new(CaseRun { repeated: true, ..counted }));
    }

    fn result(&self, made: &CaseRun, index: usize, test: Option<&Test>) -> CaseResult {
        let (info, worth) = (&self.prepared.result.cases[index], self.prepared.worth(index));
        let result = match &made.attempt {
            Ok(outcome) => outcome.to_result(test, info, worth, &mut self.grader.excerpts()),
            Err(not_run) => not_run.to_result(info),
        };
        CaseResult { cached: made.cached, repeated: made.repeated, ..result }
    }
}
