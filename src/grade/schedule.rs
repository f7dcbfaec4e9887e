//! Runs submissions on cases, so that all workers stay busy and no result depends on the
//! scheduling.
//!
//! First everything runs in parallel, each submission's cases in their declared order. Then, with
//! the machine otherwise quiet, each submission that has a doubtful timing is walked through once
//! more: the doubtful runs are repeated, and whatever is to be skipped follows from the final verdicts.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::blame::excuse_failures;
use super::build::{BuiltSubmission, HandIn};
use super::grader::{Grader, lock};
use super::outcome::{Attempt, NotRun};
use super::prepared::Prepared;
use super::reading::{Doubt, Passes, Readings};
use super::retry;
use crate::exec::{OutcomeCache, interrupted};
use crate::model::{CaseResult, Skips, Submission, SubmissionResult, Test, Verdict};

/// Grades each submission on its problem. The rows are in the same order, and not yet scored.
pub fn grade<'a>(
    grader: &'a Grader,
    work: &[(&'a Prepared, &'a Submission)],
) -> Vec<SubmissionResult> {
    grader.progress.expect(work.iter().map(|(prepared, _)| prepared.problem.cases.len()).sum());
    grader.executor.expect_builds(work.len());
    let first_pass: Vec<_> = work
        .par_iter()
        .with_max_len(1)
        .map(|&(prepared, submission)| {
            let (built, hand_in) = prepared.builder(grader).read_and_build(submission);
            // A package's labels apply to every case, so its examples run on all of them.
            let thorough = submission.example
                && prepared.problem.package.is_some()
                && prepared.problem.stop_after_timeouts.is_none();
            let mut grading = Grading::new(grader, prepared, built, thorough, false);
            grading.run_in_parallel();
            if grading.choose_reading(submission, hand_in, false).is_err() {
                return Err((Box::new(grading), Some(submission)));
            }
            grading.conclude(false).ok_or_else(|| (Box::new(grading), None))
        })
        .collect();
    let finish = |(mut grading, unchosen): (Box<Grading<'a>>, Option<&'a Submission>)| {
        if let Some(submission) = unchosen {
            let hand_in = grading.prepared.builder(grader).read(submission).ok();
            let chosen = grading.choose_reading(submission, hand_in, true);
            assert!(chosen.is_ok(), "alone, no timing stays in doubt");
        }
        grading.conclude_alone()
    };
    first_pass.into_iter().map(|row| row.unwrap_or_else(finish)).collect()
}

/// Grades one built program on every case, even those that cannot change its score. With
/// `skip_cache`, the cache is not used.
pub fn grade_thoroughly(
    grader: &Grader,
    prepared: &Prepared,
    built: BuiltSubmission,
    skip_cache: bool,
) -> SubmissionResult {
    grader.progress.expect(prepared.problem.cases.len());
    let mut grading = Grading::new(grader, prepared, built, true, skip_cache);
    grading.run_in_parallel();
    grading.conclude_alone()
}

/// The state of grading one submission on one problem.
struct Grading<'a> {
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
    fn new(
        grader: &'a Grader,
        prepared: &'a Prepared,
        built: BuiltSubmission,
        thorough: bool,
        skip_cache: bool,
    ) -> Self {
        Self { grader, prepared, built, thorough, skip_cache, runs: Vec::new(), readings: None }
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
    fn run_in_parallel(&mut self) {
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

    /// The scored cases of `run` that students see, and on which the problem has no fault.
    fn visible(&self, run: usize) -> impl Iterator<Item = (usize, Option<&'a Test>)> + use<'a> {
        let prepared = self.prepared;
        self.scored(run).filter(move |&(index, _)| {
            let case = &prepared.result.cases[index];
            !case.hidden && !prepared.faults.contains_key(&*case.name)
        })
    }

    /// Whether the scored case at `index`, which belongs to `run`, has been run and passed.
    fn has_passed(&self, run: usize, (index, test): (usize, Option<&Test>)) -> bool {
        let outcome = self.runs[run].as_ref().and_then(|made| made.attempt.as_ref().ok());
        let worth = self.prepared.worth(index);
        outcome.is_some_and(|own| own.decide(test, worth).verdict == Verdict::Accepted)
    }

    /// The names of those of the scored cases that `among` lists for each run that have been passed.
    fn passed<I>(&self, among: impl Fn(usize) -> I) -> BTreeSet<String>
    where
        I: Iterator<Item = (usize, Option<&'a Test>)>,
    {
        let of_run = |run| among(run).filter(move |&scored| self.has_passed(run, scored));
        let name = |(index, _): (usize, _)| self.prepared.result.cases[index].name.to_string();
        (0..self.runs.len()).flat_map(of_run).map(name).collect()
    }

    /// Runs the visible cases that have not been run. Unlike grading, it skips none for a hidden
    /// case's sake.
    fn try_visible(&mut self, alone: bool) -> Result<Passes, Doubt> {
        let (problem, cache) = (&self.prepared.problem, self.cache());
        self.runs.resize_with(problem.cases.len(), || None);
        let (mut timeouts, mut end) = (0, 0);
        while end < problem.cases.len()
            && problem.stop_after_timeouts.is_none_or(|most| timeouts < most.max(1))
        {
            let run = end;
            end += 1;
            if self.visible(run).next().is_none() {
                continue;
            }
            let made = self.runs[run].take().unwrap_or_else(|| Box::new(self.run(run, &cache)));
            let is_doubtful = made.must_repeat();
            self.runs[run] = Some(made);
            if is_doubtful && !self.visible(run).all(|scored| self.has_passed(run, scored)) {
                alone.then(|| self.repeat(run, &cache)).ok_or(Doubt)?;
            }
            let outcome = self.runs[run].as_ref().and_then(|made| made.attempt.as_ref().ok());
            timeouts += usize::from(outcome.is_some_and(|own| own.verdict() == Verdict::TimeLimit));
        }
        // What ran after the last timeout depends on the scheduling.
        let cases = self.passed(|run| self.visible(run).filter(move |_| run < end));
        let visible = (0..self.runs.len()).flat_map(|run| self.visible(run)).count();
        Ok(Passes { are_all: visible > 0 && cases.len() == visible, cases })
    }

    /// The grading of another build on the same problem.
    fn beside(&self, built: &BuiltSubmission) -> Self {
        Self::new(self.grader, self.prepared, built.clone(), self.thorough, self.skip_cache)
    }

    /// Starts again with another reading of the submission, if that does better on the visible cases.
    fn choose_reading(
        &mut self,
        submission: &'a Submission,
        hand_in: Option<HandIn>,
        alone: bool,
    ) -> Result<(), Doubt> {
        let is_passed = |run| self.scored(run).all(|scored| self.has_passed(run, scored));
        let hand_in = hand_in.filter(|_| !(0..self.runs.len()).all(is_passed));
        let builder = self.prepared.builder(self.grader);
        let readings = hand_in.and_then(|own| Readings::of(builder, submission, own, &self.built));
        let Some(mut readings) = readings else { return Ok(()) };
        let usual = self.try_visible(alone)?;
        if let Some(built) =
            readings.choose(usual, |built| self.beside(built).try_visible(alone))?
        {
            self.grader.progress.expect(self.prepared.problem.cases.len());
            self.built = built;
            self.run_in_parallel();
        }
        self.readings = Some(readings);
        Ok(())
    }

    /// Says so if `row` has failures that the submission would not have in another reading.
    fn doubt_about_reading(&mut self, row: &SubmissionResult) -> Option<String> {
        let has_failed = || row.passed_cases().count() < row.cases.len();
        self.readings.take().filter(|_| has_failed())?.doubt_about(row, |built| {
            self.grader.progress.expect(self.prepared.problem.cases.len());
            let mut other = self.beside(built);
            other.run_in_parallel();
            let mut skips = other.skips();
            let mut passed = other.passed(|run| other.scored(run));
            // A case that is to be skipped may still have been run, depending on the scheduling.
            for (run, made) in other.runs.iter().enumerate() {
                for (index, _) in other.scored(run).filter(|own| skips.reason(own.0).is_some()) {
                    passed.remove(&*self.prepared.result.cases[index].name);
                }
                made.iter().for_each(|made| other.note_verdicts(run, made, &mut skips));
            }
            passed
        })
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

    fn conclude_alone(mut self) -> SubmissionResult {
        self.conclude(true).expect("alone, it makes every run that it needs")
    }

    /// Collects the results in case order. Unless `alone`, returns `None` if a case still has to
    /// run.
    fn conclude(&mut self, alone: bool) -> Option<SubmissionResult> {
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
        let outcomes = self.runs.iter().flatten().filter_map(|made| made.attempt.as_ref().ok());
        let note = outcomes.clone().find_map(|own| own.findings.note.clone());
        row.notes.extend(note.filter(|new| row.notes.iter().all(|own| own.kind != new.kind)));
        let doubt = self.built.incomplete.clone().or_else(|| self.built.lack_shown_by(outcomes));
        let doubt = doubt.or_else(|| self.doubt_about_reading(&row));
        doubt.iter().for_each(|why| excuse_failures(&mut row, why));
        Some(row)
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
