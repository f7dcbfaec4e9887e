//! A problem that is ready for grading, or is being prepared.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::build::{Builder, Built, BuiltSubmission};
use super::build_needs::BuildNeeds;
use super::checker::Checkers;
use super::grader::Grader;
use super::kinds::kind_of;
use super::outcome::EXCERPT;
use super::runner::Runner;
use super::second_try::SecondAnswer;
use super::suite;
use super::tools::Tools;
use crate::model::{
    Case, CaseInfo, Cause, Data, KIB, Problem, ProblemResult, Remark, ScoredCase, ScoringPlan,
    Worth, list, millis,
};

/// A problem whose cases are complete, except for those that have a fault.
pub struct Prepared {
    pub problem: Problem,
    /// This holds its cases, its faults and the reference's row, but no submissions yet.
    pub result: ProblemResult,
    pub(super) scoring_plan: ScoringPlan,
    pub(super) needs: BuildNeeds,
    pub(super) checkers: Checkers,
    pub(super) reference: Option<BuiltSubmission>,
    /// For each case of the problem, the cases of the result that its run decides.
    pub(super) scored: Vec<Range<usize>>,
    /// Why no submission can be graded on a scored case, by its name.
    pub(super) faults: BTreeMap<String, String>,
    /// Why a validator rejects the input of a case, by its name. A pass on such a case still counts.
    pub invalid_inputs: BTreeMap<String, String>,
    /// The cases that have a second right output, by name, each with that output as its answer.
    pub(super) terminal_answers: HashMap<String, SecondAnswer>,
}

impl Prepared {
    /// Whether the reference has a second output for the case called `name`.
    pub fn has_two_answers(&self, name: &str) -> bool {
        self.terminal_answers.contains_key(name)
    }

    pub(super) fn builder<'a>(&'a self, grader: &'a Grader) -> Builder<'a> {
        Builder { grader, problem: &self.problem, needs: &self.needs }
    }

    pub(super) fn runner<'a>(&'a self, grader: &'a Grader) -> Runner<'a> {
        Runner {
            executor: &grader.executor,
            checkers: &self.checkers,
            safeguards: &self.needs.safeguards,
            open_inputs: &self.needs.open_inputs,
            keyboard: self.needs.keyboard,
            terminal_answers: &self.terminal_answers,
        }
    }

    pub(super) fn tools<'a>(&'a self, grader: &'a Grader) -> Tools<'a> {
        Tools { executor: &grader.executor, problem: &self.problem, env: &self.needs.env }
    }

    pub(super) fn program_for<'a>(&self, built: &'a BuiltSubmission, case: &Case) -> &'a Built {
        &built.builds[self.needs.variant_of(case)]
    }

    /// What the case at this index in the result is worth.
    pub(super) fn worth(&self, index: usize) -> Worth {
        let in_package = self.problem.package.is_some();
        Worth { points: self.result.cases[index].points, in_package }
    }

    /// Records why some scored cases cannot be graded. Cases that share a cause share a message.
    pub(super) fn add_faults(&mut self, faults: Vec<(String, String)>) {
        let mut by_cause: Vec<(String, Vec<String>)> = Vec::new();
        for (case, cause) in faults {
            if self.faults.contains_key(&case) {
                continue;
            }
            self.faults.insert(case.clone(), cause.lines().next().unwrap_or_default().to_owned());
            match by_cause.iter_mut().rev().take(100).find(|(other, _)| *other == cause) {
                Some((_, cases)) => cases.push(case),
                None => by_cause.push((cause, vec![case])),
            }
        }
        for (cause, cases) in by_cause {
            let noun = if cases.len() > 1 { "cases" } else { "case" };
            let text = format!("{noun} {}: {cause}", list(&cases, 5));
            self.result.remarks.errors.push(Remark::new(Cause::FaultyCases { cases }, text));
        }
    }

    /// As [`Self::add_faults`], for whole runs. There is an item for each case of the problem.
    pub(super) fn add_run_faults(&mut self, causes: Vec<Option<String>>) {
        let mut faults = Vec::new();
        for (case, cause) in self.problem.cases.iter().zip(causes) {
            let Some(cause) = cause else { continue };
            faults.extend(case.scored().map(|scored| (scored.name().into_owned(), cause.clone())));
        }
        self.add_faults(faults);
    }

    /// Lists the cases in the result, as they now stand.
    pub(super) fn describe(&mut self, grader: &Grader) {
        let groups: Vec<Arc<str>> =
            self.problem.groups.iter().map(|group| group.name.as_str().into()).collect();
        let mut excerpts = grader.excerpts();
        let mut keep = |data: &Data| excerpts.keep_text(&data.excerpt(EXCERPT).unwrap_or_default());
        let info = |scored @ ScoredCase { case, .. }: ScoredCase| CaseInfo {
            name: scored.name().into(),
            group: scored.group().map(|group| Arc::clone(&groups[group])),
            hidden: scored.is_hidden(),
            extra_credit: false,
            points: scored.points().unwrap_or(1.0),
            time_limit_ms: millis(case.settings.limits.time),
            time_limit_derived: case.settings.auto_time,
            memory_limit_kib: case.settings.limits.memory / KIB,
            invocation: invocation(scored),
            feedback: scored.feedback().map(str::to_owned),
            seed: case.seed,
            input: keep(&case.input),
            expected: case.kind.expected().and_then(&mut keep),
            input_digest: Some(case.input.digest),
            expected_digest: case.kind.expected().map(|expected| expected.digest),
        };
        self.result.cases = self.problem.scored_cases().map(info).collect();
        self.index_cases();
        for warning in self.problem.cases.iter().flat_map(suite::warnings) {
            if self.result.remarks.warnings.iter().all(|known| known.text != warning) {
                self.result.remarks.warn(warning);
            }
        }
    }

    fn index_cases(&mut self) {
        let mut end = 0;
        let range = |case: &Case| {
            let start = end;
            end += case.scored().count();
            start..end
        };
        self.scored = self.problem.cases.iter().map(range).collect();
        self.scoring_plan =
            ScoringPlan::new(&self.result.groups, &self.result.cases).with_runs(&self.scored);
    }

    /// Keeps only the cases whose name or group `wanted` accepts, and says how many those are.
    pub fn select(&mut self, wanted: impl Fn(&str) -> bool) -> usize {
        let is_wanted =
            |case: &&CaseInfo| wanted(&case.name) || case.group.as_deref().is_some_and(&wanted);
        let kept = self.result.cases.iter().filter(is_wanted);
        let kept: HashSet<Arc<str>> = kept.map(|case| Arc::clone(&case.name)).collect();
        self.result.groups =
            self.scoring_plan.narrowed(|case| kept.contains(&self.result.cases[case].name));
        let is_kept = |scored: ScoredCase| kept.contains(&*scored.name());
        self.problem.cases.retain_mut(|case| case.keep_scored(is_kept));
        self.result.cases.retain(|case| kept.contains(&case.name));
        for row in &mut self.result.submissions {
            row.cases.retain(|case| kept.contains(&case.name));
        }
        // An example's declared verdict is for the whole problem, not for a part.
        self.problem.expect.clear();
        self.index_cases();
        self.result.cases.len()
    }
}

/// How a case is run. Only staff see that of a hidden test, so it also gives the test's whole name.
fn invocation(scored: ScoredCase) -> Option<String> {
    let invocation = kind_of(scored.case).invocation()?;
    Some(match scored.test.filter(|test| test.label != test.name) {
        Some(test) => format!("{invocation}\n# the test {}", test.name),
        None => invocation,
    })
}
