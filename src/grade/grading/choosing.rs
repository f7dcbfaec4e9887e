//! The runs by which [`Readings`] compares the readings of a submission.

use std::collections::BTreeSet;

use super::Grading;
use crate::grade::build::{BuiltSubmission, HandIn};
use crate::grade::reading::{Doubt, Passes, Readings};
use crate::model::{Submission, SubmissionResult, Test, Verdict};

impl<'a> Grading<'a> {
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
    pub(super) fn beside(&self, built: &BuiltSubmission) -> Self {
        Self::new(self.grader, self.prepared, built.clone(), self.thorough, self.skip_cache)
    }

    /// Starts again with another reading of the submission, if that does better on the visible cases.
    pub fn choose_reading(
        &mut self,
        submission: &'a Submission,
        hand_in: Option<HandIn>,
        alone: bool,
    ) -> Result<(), Doubt> {
        self.submission = Some(submission).filter(|own| !own.example);
        let is_passed = |run| self.scored(run).all(|scored| self.has_passed(run, scored));
        let hand_in = hand_in.filter(|_| !(0..self.runs.len()).all(is_passed));
        let builder = self.builder();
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
    pub(super) fn doubt_about_reading(&mut self, row: &SubmissionResult) -> Option<String> {
        let has_failed = || row.passed_cases().count() < row.cases.len();
        self.readings
            .take()
            .filter(|_| has_failed())?
            .doubt_about(row, |built| self.passed_by(built))
    }

    /// Runs another build on every case, and names those that it passes.
    pub(super) fn passed_by(&self, built: &BuiltSubmission) -> BTreeSet<String> {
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
    }
}
