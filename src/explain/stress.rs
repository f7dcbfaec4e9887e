//! Looks for a small input on which a submission and the reference disagree.
//!
//! Every choice follows from fixed seeds and counts, so a search can be repeated. The deadlines are
//! only a safeguard against very slow programs.

use std::collections::HashSet;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::shrink::shrink;
use crate::grade::{Failure, Grader, Prepared, Program, Trials, interrupted};
use crate::model::{
    Case, Counterexample, Data, Digest, ProblemResult, Role, Seed, Submission, Verdict,
};

/// Each submission gets this long to try the N inputs, and then this long to shrink one.
const SEARCH_TIME: Duration = Duration::from_secs(120);
const SHRINK_TIME: Duration = Duration::from_secs(30);
/// This many seeds are tried at each smaller size.
const SEEDS: usize = 16;
const SIZES: [u32; 14] = [1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 20, 30, 45, 70];
/// Larger inputs are not edited, and are cut short in the results.
const LARGEST: usize = 16 * 1024;

/// A case that a submission with full marks fails.
pub type MissingCase = Case;

/// A generated case, made when the first submission needs it.
struct LazyCase(Seed, OnceLock<Result<Case, String>>);

struct Search<'a> {
    trials: Trials<'a>,
    inputs: Vec<LazyCase>,
    /// These are in order of rising size.
    small: Vec<LazyCase>,
    /// The inputs of hidden cases, which no student may be shown.
    secrets: HashSet<Digest>,
}

struct Found {
    seed: Seed,
    case: Case,
    failure: Failure,
}

impl Found {
    fn to_counterexample(&self) -> Counterexample {
        let text = |data: &Data| data.excerpt(LARGEST).unwrap_or_default();
        Counterexample {
            input: text(&self.case.input),
            expected: self.case.kind.expected().map(text).unwrap_or_default(),
            actual: text(&self.failure.output),
            verdict: self.failure.verdict,
            reason: self.failure.reason.clone(),
            seed: self.seed,
        }
    }
}

/// Tries each of `submissions` on `count` generated inputs, and adds what it finds to their rows.
pub fn stress(
    grader: &Grader,
    prepared: &Prepared,
    submissions: &[Submission],
    count: u32,
    result: &mut ProblemResult,
) -> Vec<MissingCase> {
    let trials = match Trials::new(grader, prepared) {
        Ok(trials) => trials,
        Err(error) => {
            result.remarks.error(format!("--stress: {error}"));
            return Vec::new();
        }
    };
    let lazy = |seed, size| LazyCase(Seed { seed, size }, OnceLock::new());
    // Sizes grow quadratically, so a third of the inputs are tiny.
    let size =
        |index: u32| 1 + (99.0 * (f64::from(index) / f64::from(count.max(2) - 1)).powi(2)) as u32;
    // Hidden cases' seeds are not used: even at another size, one may reveal a part of that input.
    let hidden = prepared.problem.cases.iter().filter(|case| case.hidden);
    let taken: HashSet<_> = hidden.clone().filter_map(|case| Some(case.seed?.seed)).collect();
    let free = |first: u64| (first..).filter(|seed| !taken.contains(seed));
    let search = Search {
        trials,
        secrets: hidden.map(|case| case.input.digest).collect(),
        inputs: free(1).zip(0..count).map(|(seed, index)| lazy(seed, size(index))).collect(),
        small: SIZES
            .iter()
            .flat_map(|&size| {
                free(1_000_000 * u64::from(size)).take(SEEDS).map(move |seed| lazy(seed, size))
            })
            .collect(),
    };
    let rows: Vec<_> = result
        .submissions
        .iter_mut()
        .filter(|row| row.role == Role::Submission)
        .zip(submissions)
        .filter(|(row, _)| row.ran() && row.score.is_some())
        .collect();
    grader.progress.expect(rows.len());
    let outcomes: Vec<_> = rows
        .par_iter()
        .with_max_len(1)
        .map(|(_, submission)| (search.examine(submission), grader.progress.advance(1)).0)
        .collect();

    let mut missing_cases: Vec<Case> = Vec::new();
    for ((row, _), outcome) in rows.into_iter().zip(outcomes) {
        match outcome {
            Ok(Some(found)) => {
                row.counterexample = Some(found.to_counterexample());
                let is_known = |known: &Case| known.input.digest == found.case.input.digest;
                if row.fails_only_generated_input() && !missing_cases.iter().any(is_known) {
                    missing_cases.push(found.case);
                }
            }
            Ok(None) => {}
            Err(Stopped::Slow(tried)) => result.remarks.warn(format!(
                "--stress: {} was tried on only {tried} of the {count} inputs before its time was up",
                row.name
            )),
            Err(Stopped::Fault(error)) => {
                let text = format!("--stress: {error}");
                if result.remarks.errors.iter().all(|known| known.text != text) {
                    result.remarks.error(text);
                }
            }
        }
    }
    missing_cases
}

enum Stopped {
    Slow(usize),
    Fault(String),
}

impl Search<'_> {
    fn case<'p>(&self, LazyCase(seed, case): &'p LazyCase) -> Result<&'p Case, String> {
        let make = || {
            let input = self.trials.generate(*seed)?;
            self.trials
                .validate(&input)
                .and_then(|()| self.trials.make_case(input))
                .map_err(|error| format!("with seed {} and size {}, {error}", seed.seed, seed.size))
        };
        case.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    fn examine(&self, submission: &Submission) -> Result<Option<Found>, Stopped> {
        let Some(program) = self.trials.build(submission) else { return Ok(None) };
        let started = Instant::now();
        for (tried, lazy) in self.inputs.iter().enumerate() {
            if started.elapsed() > SEARCH_TIME || interrupted() {
                return Err(Stopped::Slow(tried));
            }
            let case = self.case(lazy).map_err(Stopped::Fault)?;
            let Some(failure) = self.trials.find_failure(case, &program) else { continue };
            match failure.verdict {
                Verdict::JudgeError => {
                    return Err(Stopped::Fault(failure.reason.unwrap_or_default()));
                }
                _ if self.secrets.contains(&case.input.digest) => {}
                _ => {
                    let found = Found { seed: lazy.0, case: case.clone(), failure };
                    let found = self.minimise(&program, found);
                    self.trials.verify(&found.case).map_err(Stopped::Fault)?;
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn minimise(&self, program: &Program, mut best: Found) -> Found {
        let started = Instant::now();
        let in_time = || started.elapsed() < SHRINK_TIME && !interrupted();
        let (verdict, reason) = (best.failure.verdict, best.failure.reason.clone());
        let fails_alike = |case: &Case| {
            let is_open = !self.secrets.contains(&case.input.digest);
            is_open.then(|| self.trials.find_failure(case, program)).flatten().filter(|failure| {
                failure.verdict == verdict
                    && (verdict != Verdict::RuntimeError || failure.reason == reason)
            })
        };
        let first_size = best.seed.size;
        for lazy in self.small.iter().take_while(|_| in_time()) {
            // Once an input of one size fails, larger sizes cannot give a smaller one.
            if lazy.0.size > best.seed.size || lazy.0.size == first_size && first_size > SIZES[8] {
                break;
            }
            let Some(case) =
                self.case(lazy).ok().filter(|case| case.input.len < best.case.input.len)
            else {
                continue;
            };
            if let Some(failure) = fails_alike(case) {
                best = Found { seed: lazy.0, case: case.clone(), failure };
                if verdict == Verdict::TimeLimit {
                    break;
                }
            }
        }
        // A timeout is not shrunk, because an input that is only just too slow proves nothing.
        let is_editable = self.trials.can_validate()
            && best.case.input.len <= LARGEST as u64
            && verdict != Verdict::TimeLimit;
        let text = best
            .case
            .input
            .bytes()
            .ok()
            .and_then(|bytes| String::from_utf8(bytes.into_owned()).ok());
        if let Some(text) = text.filter(|_| is_editable) {
            shrink(text, in_time, |smaller| {
                let input = Data::new(smaller);
                let case =
                    self.trials.validate(&input).and_then(|()| self.trials.make_case(input)).ok();
                let Some((failure, case)) = case.and_then(|case| Some((fails_alike(&case)?, case)))
                else {
                    return false;
                };
                (best.case, best.failure) = (case, failure);
                true
            });
        }
        best
    }
}
