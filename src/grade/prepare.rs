//! Getting a problem ready for grading: generated inputs, the reference's answers, and its own row.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::contestant::Contestant;
use super::outcome::EXCERPT;
use super::tools::{Ready, ToolError};
use super::{Entrant, Grader};
use crate::exec::{ExecError, ToolchainEnv};
use crate::language::exposure_of;
use crate::model::{
    Action, Case, CaseInfo, Checker, Data, KIB, Language, Problem, ProblemResult, ScoringPlan,
    list, millis,
};

/// A problem whose cases are complete, but for those that have a fault.
pub struct Prepared {
    pub problem: Problem,
    /// Its cases, its faults and the reference's row, but no submissions yet.
    pub result: ProblemResult,
    pub(super) scoring_plan: ScoringPlan,
    pub(super) tools: ToolchainEnv,
    /// The sets of languages that its cases use. The problem's own comes first.
    pub(super) variants: Vec<Arc<Vec<Language>>>,
    /// Whether any case starts the program itself.
    pub(super) needs_entry: bool,
    /// The words in its Python calls.
    pub(super) called: Vec<String>,
    /// The files that a program is to write, and is not given.
    pub(super) outputs: Vec<String>,
    /// A program that some case's command or wrapper starts with, and that is not installed.
    pub(super) lacks: Option<String>,
    /// Why no submission can be graded on a case, by the case's name.
    pub(super) faults: BTreeMap<String, String>,
    pub(super) reference: Option<Contestant>,
    checkers: BTreeMap<String, Result<Ready, ToolError>>,
}

impl Prepared {
    pub(super) fn checker(&self, checker: &Checker) -> Result<&Ready, ExecError> {
        let built = self
            .checkers
            .get(&checker.tool.name())
            .ok_or_else(|| ExecError::Other("the checker was not built".into()))?;
        built.as_ref().map_err(|error| ExecError::Other(error.to_string()))
    }

    pub(super) fn variant_of(&self, case: &Case) -> usize {
        let languages = &case.settings.languages;
        self.variants
            .iter()
            .position(|variant| Arc::ptr_eq(variant, languages) || variant == languages)
            .unwrap_or(0)
    }

    /// Records why some cases cannot be graded. Cases that share a cause share a message.
    pub(super) fn add_faults(&mut self, faults: impl IntoIterator<Item = (String, String)>) {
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
        let errors = by_cause.into_iter().map(|(cause, cases)| {
            format!("case{} {}: {cause}", if cases.len() > 1 { "s" } else { "" }, list(cases, 5))
        });
        self.result.errors.extend(errors);
    }

    /// Keeps only the cases whose name or group `wanted` accepts, and says how many those are.
    pub fn select(&mut self, wanted: impl Fn(&str) -> bool) -> usize {
        let kept = self
            .result
            .cases
            .iter()
            .filter(|case| wanted(&case.name) || case.group.as_deref().is_some_and(&wanted));
        let kept: HashSet<Arc<str>> = kept.map(|case| Arc::clone(&case.name)).collect();
        self.result.groups =
            self.scoring_plan.narrowed(|case| kept.contains(&self.result.cases[case].name));
        self.problem.cases.retain(|case| kept.contains(case.name.as_str()));
        self.result.cases.retain(|case| kept.contains(&case.name));
        self.result
            .submissions
            .iter_mut()
            .for_each(|row| row.cases.retain(|case| kept.contains(&case.name)));
        // What is declared of an example holds for the whole problem, not for a part.
        self.problem.expect.clear();
        self.scoring_plan = ScoringPlan::new(&self.result.groups, &self.result.cases);
        self.problem.cases.len()
    }
}

fn distinct(problem: &Problem, of: impl Fn(&Case) -> Vec<&str>) -> Vec<String> {
    let words: BTreeSet<_> = problem.cases.iter().flat_map(of).collect();
    words.into_iter().map(str::to_owned).collect()
}

impl Grader<'_> {
    /// With `afresh`, nothing that the reference does is taken from the cache.
    pub fn prepare(&self, problem: Problem, afresh: bool) -> Prepared {
        let mut variants: Vec<Arc<Vec<Language>>> = Vec::new();
        for languages in [&problem.settings]
            .into_iter()
            .chain(problem.cases.iter().map(|case| &case.settings))
            .map(|settings| &settings.languages)
        {
            if !variants.iter().any(|known| Arc::ptr_eq(known, languages) || known == languages) {
                variants.push(Arc::clone(languages));
            }
        }
        let Problem { id, title, weight, warnings, groups, .. } = problem.clone();
        let mut prepared = Prepared {
            result: ProblemResult {
                id,
                title,
                weight,
                warnings,
                groups,
                ..ProblemResult::default()
            },
            scoring_plan: ScoringPlan::default(),
            tools: ToolchainEnv::new(exposure_of(&problem.expose)),
            variants,
            needs_entry: problem.cases.iter().any(|case| {
                case.command().is_none_or(|line| line.contains("{run}") || line.contains("{entry}"))
            }),
            lacks: problem.cases.iter().find_map(|case| {
                match self.add_tools(case, &mut ToolchainEnv::default()) {
                    Err(ExecError::Missing(missing)) => Some(missing.0),
                    _ => None,
                }
            }),
            called: distinct(&problem, |case| match &case.action {
                Action::Call { code, .. } => {
                    code.split(|c: char| !c.is_alphanumeric() && c != '_').collect()
                }
                _ => Vec::new(),
            }),
            outputs: distinct(&problem, |case| case.outputs().collect()),
            faults: BTreeMap::new(),
            reference: None,
            checkers: BTreeMap::new(),
            problem,
        };
        let reference = prepared.problem.reference.as_ref();
        (prepared.checkers, prepared.reference) = rayon::join(
            || self.build_checkers(&prepared),
            || reference.map(|tool| self.enter(&prepared, Entrant::Reference(tool))),
        );
        let unchecked = |case: &Case| {
            Some((
                case.name.clone(),
                prepared.checker(case.settings.checker.as_ref()?).err()?.to_string(),
            ))
        };
        let faults: Vec<_> = prepared.problem.cases.iter().filter_map(unchecked).collect();
        prepared.add_faults(faults);

        self.generate_inputs(&mut prepared);
        self.take_answers(&mut prepared, afresh);
        self.describe(&mut prepared);
        self.try_reference(&mut prepared, afresh);
        self.derive_time_limits(&mut prepared);
        prepared.result.digest = Some(super::digest::problem_digest(&prepared.problem));
        prepared.result.starter = self.keep_sources(
            &[&prepared.problem.starter[..], &prepared.problem.handin.supplied].concat(),
        );
        prepared
    }

    fn build_checkers(&self, prepared: &Prepared) -> BTreeMap<String, Result<Ready, ToolError>> {
        let trials = prepared
            .problem
            .package
            .iter()
            .flat_map(|package| &package.trials)
            .map(|trial| &trial.case);
        let checkers = prepared
            .problem
            .cases
            .iter()
            .chain(trials)
            .filter_map(|case| case.settings.checker.as_ref());
        let distinct: BTreeMap<_, _> =
            checkers.map(|checker| (checker.tool.name(), checker)).collect();
        let role = |checker: &Checker| if checker.interactive { "interactor" } else { "checker" };
        distinct
            .into_par_iter()
            .map(|(name, checker)| (name, self.build_tool(prepared, role(checker), &checker.tool)))
            .collect()
    }

    fn generate_inputs(&self, prepared: &mut Prepared) {
        let problem = &prepared.problem;
        let Some(tool) = problem
            .generator
            .as_ref()
            .filter(|_| problem.cases.iter().any(|case| case.seed.is_some()))
        else {
            return;
        };
        let generator =
            self.build_tool(prepared, "generator", tool).map_err(|error| error.to_string());
        let pack = generator.as_ref().map(|generator| self.pack_of(generator)).unwrap_or_default();
        let inputs: Vec<_> = problem
            .cases
            .par_iter()
            .map(|case| {
                case.seed.map(|seed| self.generate(prepared, generator.as_ref()?, &pack, seed))
            })
            .collect();
        let mut faults = Vec::new();
        for (case, input) in prepared.problem.cases.iter_mut().zip(inputs) {
            match input {
                Some(Ok(input)) => case.input = input,
                Some(Err(cause)) => faults.push((case.name.clone(), cause)),
                None => {}
            }
        }
        prepared.add_faults(faults);
    }

    /// Lists the cases in the result, as they now stand.
    pub(super) fn describe(&self, prepared: &mut Prepared) {
        let groups: Vec<Arc<str>> =
            prepared.problem.groups.iter().map(|group| group.name.as_str().into()).collect();
        let mut excerpts = self.excerpts();
        let mut keep = |data: &Data| excerpts.keep_text(&data.excerpt(EXCERPT).unwrap_or_default());
        let info = |case: &Case| CaseInfo {
            name: case.name.as_str().into(),
            group: case.group.map(|group| Arc::clone(&groups[group])),
            hidden: case.hidden,
            extra_credit: false,
            points: case.points.unwrap_or(1.0),
            time_limit_ms: millis(case.settings.limits.time),
            time_limit_derived: case.settings.auto_time,
            memory_limit_kib: case.settings.limits.memory / KIB,
            invocation: match &case.action {
                Action::Run => shlex::try_join(case.args.iter().map(String::as_str))
                    .ok()
                    .filter(|args| !args.is_empty())
                    .map(|args| format!("PROGRAM {args}")),
                Action::Call { code, .. } => Some(code.trim().to_owned()),
                Action::Command { line, .. } | Action::Test { line, .. } => {
                    Some(line.trim().to_owned())
                }
            },
            feedback: case.feedback.clone(),
            seed: case.seed,
            input: keep(&case.input),
            expected: case.expected.as_ref().and_then(&mut keep),
            input_digest: Some(case.input.digest),
            expected_digest: case.expected.as_ref().map(|expected| expected.digest),
        };
        prepared.result.cases = prepared.problem.cases.iter().map(info).collect();
        prepared.scoring_plan = ScoringPlan::new(&prepared.result.groups, &prepared.result.cases);
    }
}
