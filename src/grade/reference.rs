//! The reference: the answers that it supplies, and its own row.

use rayon::prelude::*;

use super::outcome::{EXCERPT, Outcome};
use super::{Grader, Prepared, suite, validate};
use crate::exec::OutcomeCache;
use crate::model::{Action, Case, Ran, SubmissionResult, Verdict, shorten};

impl Grader<'_> {
    /// Fills in what cases leave to the reference, and turns each suite into its tests.
    pub(super) fn take_answers(&self, prepared: &mut Prepared, afresh: bool) {
        let Some(reference) = &prepared.reference else { return };
        let pack =
            OutcomeCache::open(self.executor.cache.as_ref().filter(|_| !afresh), reference.key());
        let wanted =
            |case: &&Case| case.takes_answers() && !prepared.faults.contains_key(&case.name);
        let cases = &prepared.problem.cases;
        self.progress.expect(cases.iter().filter(wanted).count());
        let answer =
            |case| Some(case).filter(wanted).map(|case| self.answer(prepared, &pack, case));
        let mut answers: Vec<_> = cases
            .par_iter()
            .with_max_len(1)
            .map(|case| answer(case).inspect(|_| self.progress.advance(1)))
            .collect();
        // Alone this time, in case a busy machine was to blame.
        for (case, slot) in cases
            .iter()
            .zip(&mut answers)
            .filter(|(_, slot)| matches!(slot, Some(Err(outcome)) if outcome.doubtful))
        {
            *slot = answer(case);
        }
        let mut faults = Vec::new();
        for (case, answer) in std::mem::take(&mut prepared.problem.cases).into_iter().zip(answers) {
            match answer {
                Some(Ok(complete)) => prepared.problem.cases.extend(complete),
                unanswered => {
                    faults.extend(
                        unanswered
                            .and_then(Result::err)
                            .map(|outcome| (case.name.clone(), outcome.reason.unwrap_or_default())),
                    );
                    prepared.problem.cases.push(case);
                }
            }
        }
        prepared.add_faults(faults);
    }

    /// `case`, completed by the reference. A suite becomes many cases.
    pub(super) fn answer(
        &self,
        prepared: &Prepared,
        pack: &OutcomeCache,
        case: &Case,
    ) -> Result<Vec<Case>, Box<Outcome>> {
        let failed = |what: String| Box::new(Outcome::judge_error(format!("the reference {what}")));
        let reference = prepared.reference.as_ref().ok_or_else(|| failed("is not named".into()))?;
        let program = reference.builds[prepared.variant_of(case)]
            .as_ref()
            .map_err(|_| failed("cannot be run".into()))?;
        let spec = self.spec(case, program).map_err(|unfit| {
            failed(format!("cannot be run: {}", Outcome::from(unfit).reason.unwrap_or_default()))
        })?;
        let fault = |ran: &Ran| self.fault(case, program, &spec, ran);
        let ran = self
            .executor
            .produce(pack, program, &spec, |ran| fault(ran).is_none())
            .map_err(|error| failed(format!("cannot be run: {error}")))?;
        let last_words = || {
            [&ran.stderr, &ran.stdout.excerpt(EXCERPT).unwrap_or_default()]
                .iter()
                .find_map(|text| {
                    text.trim()
                        .lines()
                        .last()
                        .map(|line| format!(" ({})", shorten(line.trim(), 200)))
                })
                .unwrap_or_default()
        };
        if let Some(fault) = fault(&ran) {
            let doubtful = ran.usage.is_borderline(&spec.limits);
            return Err(Box::new(Outcome {
                doubtful,
                ..*failed(format!("{}{}", fault.reason.unwrap_or_default(), last_words()))
            }));
        }
        if let Action::Command { junit: Some(junit), .. } = &case.action {
            let outcome = suite::outcome(junit, &ran);
            let tests = suite::expand(case, &outcome);
            let cause = outcome.reason.unwrap_or_else(|| format!("{junit} lists no tests"));
            return if tests.is_empty() {
                Err(failed(format!("gives no tests: {cause}{}", last_words())))
            } else {
                Ok(tests)
            };
        }
        let mut case = case.clone();
        if case.takes_output() {
            if matches!(case.action, Action::Call { .. }) && !ran.usage.succeeded() {
                return Err(failed(format!("gives no value{}", last_words())));
            }
            case.expected = Some(ran.stdout.clone());
        }
        for ((name, expected), written) in case
            .expected_files
            .iter_mut()
            .zip(&ran.files)
            .filter(|((_, expected), _)| expected.is_none())
        {
            *expected = Some(
                written.clone().ok_or_else(|| failed(format!("did not write the file {name}")))?,
            );
        }
        validate(&case)
            .map_err(|error| failed(format!("gives an answer that cannot be used: {error}")))?;
        Ok(vec![case])
    }

    /// Grades the reference like anyone else. Where it fails, the problem is at fault.
    ///
    /// On cases that it answered itself this is its second run, so one that does not give the same
    /// answer twice is caught before it can cost anyone points.
    pub(super) fn try_reference(&self, prepared: &mut Prepared, afresh: bool) {
        let Some(reference) = prepared.reference.clone() else { return };
        if let Some(reason) = &reference.row.reason {
            let log = reference.row.builds.iter().find_map(|build| {
                self.excerpts().text(build.log).map(|log| format!("\n{}", log.trim_end()))
            });
            prepared.result.errors.insert(
                0,
                format!(
                    "the reference {} cannot be run: {reason}{}",
                    reference.row.name,
                    log.unwrap_or_default()
                ),
            );
        }
        let runnable: Vec<_> = reference.builds.iter().map(Result::is_ok).collect();
        let mut row: SubmissionResult = self.grade_one(prepared, reference, afresh);
        let mut faults = Vec::new();
        for (result, case) in
            row.cases.iter_mut().zip(&prepared.problem.cases).filter(|(result, _)| {
                !matches!(result.verdict, Verdict::Accepted | Verdict::Skipped)
            })
        {
            let reason = result.reason.as_deref().unwrap_or_default();
            let cause = match result.verdict {
                Verdict::WrongAnswer if matches!(case.action, Action::Test { .. }) => {
                    format!("the reference fails this test: {reason}")
                }
                Verdict::WrongAnswer => format!(
                    "the reference disagrees with the expected answer: {reason}; correct whichever is wrong (if the answer is the reference's own, it differs from run to run)"
                ),
                Verdict::JudgeError => reason.to_owned(),
                _ => format!("the reference {reason}"),
            };
            faults.extend(
                runnable[prepared.variant_of(case)].then(|| (result.name.to_string(), cause)),
            );
            result.verdict = Verdict::JudgeError;
        }
        prepared.add_faults(faults);
        prepared.result.submissions.push(row);
    }
}
