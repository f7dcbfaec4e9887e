//! Trying a submission on inputs that are not among the problem's cases.

use std::sync::Arc;

use super::grader::Grader;
use super::prepared::Prepared;
use super::reference::answer;
use super::tools::BuiltTool;
use crate::exec::{OutcomeCache, Program};
use crate::model::{
    Case, Data, Decision, Digest, ExitCode, Kind, Mode, Problem, Run, Seed, Settings, Submission,
    Verdict, Worth,
};

/// A problem's generator, validators and reference, ready for use.
pub struct Trials<'a> {
    grader: &'a Grader<'a>,
    prepared: &'a Prepared,
    generator: BuiltTool,
    validators: Vec<BuiltTool>,
    /// These are the problem's own settings, and never a group's or a case's, which may be hidden.
    settings: Arc<Settings>,
}

/// Whether a generated input, under the problem's own settings, would be a case like this one.
fn is_plain(problem: &Problem, case: &Case) -> bool {
    let judging = |settings: &Settings| Digest::of(&(&settings.comparison, &settings.checker));
    matches!(&case.kind, Kind::Run(Run { args, .. }) if args.is_empty())
        && (case.input.len > 0 || case.seed.is_some())
        && (case.files.is_empty() && case.kind.expected_files().is_empty())
        && matches!(case.settings.exit_code, ExitCode::Is(0) | ExitCode::Any)
        && judging(&case.settings) == judging(&problem.settings)
}

/// Says why generated inputs cannot fairly test this problem, as it was loaded, if they cannot.
pub fn unfit_for_trials(problem: &Problem) -> Option<&'static str> {
    let has_checker = problem.settings.checker.is_some();
    let mut plain = problem.cases.iter().filter(|case| is_plain(problem, case)).peekable();
    if problem.generator.is_none() || problem.reference.is_none() && !has_checker {
        return Some("needs a `generator` and a `reference` in problem.toml");
    }
    if plain.peek().is_none() {
        return Some(
            "needs a case that only reads standard input, under the problem's own `compare`",
        );
    }
    let is_search = match problem.settings.comparison.mode {
        Mode::Regex => true,
        Mode::Contains => plain.all(|case| case.kind.expected().is_some()),
        Mode::Lines | Mode::Tokens | Mode::Exact => false,
    };
    (is_search && !has_checker)
        .then_some("needs the reference's output as the answer, not a pattern or a part of it")
}

/// How a program failed on one input.
pub struct Failure {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub output: Data,
}

impl<'a> Trials<'a> {
    pub fn new(grader: &'a Grader<'a>, prepared: &'a Prepared) -> Result<Self, String> {
        let problem = &prepared.problem;
        let build = |role, tool| {
            prepared.tools(grader).build(role, tool).map_err(|error| error.to_string())
        };
        let generator =
            build("generator", problem.generator.as_ref().ok_or("the problem has no generator")?)?;
        let validators = problem
            .validators
            .iter()
            .map(|tool| build("validator", tool))
            .collect::<Result<_, _>>()?;
        let mut settings = Arc::clone(&problem.settings);
        if let Some(case) =
            problem.cases.iter().find(|case| settings.auto_time && case.settings.auto_time)
        {
            Arc::make_mut(&mut settings).limits.time = case.settings.limits.time;
        }
        let mut plain = problem.cases.iter().filter(|case| is_plain(problem, case));
        let is_lenient = plain.any(|case| case.settings.exit_code == ExitCode::Any);
        Arc::make_mut(&mut settings).exit_code =
            if is_lenient { ExitCode::Any } else { ExitCode::Is(0) };
        Ok(Self { grader, prepared, generator, validators, settings })
    }

    pub fn generate(&self, seed: Seed) -> Result<Data, String> {
        self.prepared.tools(self.grader).generate(&self.generator, &OutcomeCache::default(), seed)
    }

    pub fn can_validate(&self) -> bool {
        !self.validators.is_empty()
    }

    /// Returns an error if a validator rejects `input`, or fails.
    pub fn validate(&self, input: &Data) -> Result<(), String> {
        self.validators.iter().try_for_each(|validator| {
            let complaint = self.prepared.tools(self.grader).validate(
                validator,
                &OutcomeCache::default(),
                input,
                &[],
            )?;
            complaint.map_or(Ok(()), |why| Err(format!("the input is not valid: {why}")))
        })
    }

    /// A case for `input`, with the reference's answer.
    pub fn make_case(&self, input: Data) -> Result<Case, String> {
        let case = Case::new("generated", input, &self.settings);
        if !case.takes_answers() {
            return Ok(case);
        }
        answer(self.grader, self.prepared, &OutcomeCache::default(), &case)
            .map_err(|unanswered| unanswered.reason)
    }

    /// Makes sure that the reference itself passes `case`.
    pub fn verify(&self, case: &Case) -> Result<(), String> {
        let reference = self.prepared.reference.as_ref();
        let Some(Ok(program)) = reference.and_then(|own| own.builds.first()) else { return Ok(()) };
        let Some(failure) = self.find_failure(case, program) else { return Ok(()) };
        Err(format!(
            "the reference fails on its own answer to a generated input: {}",
            failure.reason.unwrap_or_default()
        ))
    }

    /// Returns `None` if the submission does not build.
    pub fn build(&self, submission: &Submission) -> Option<Arc<Program>> {
        self.prepared.builder(self.grader).build_submission(submission).builds.swap_remove(0).ok()
    }

    /// Runs `program` on `case`. A timeout that a busy machine could have caused is tried again,
    /// and does not count if the second run is only just over the limit.
    pub fn find_failure(&self, case: &Case, program: &Program) -> Option<Failure> {
        let run = || self.prepared.runner(self.grader).run(case, program);
        let mut ran = run();
        if ran
            .as_ref()
            .is_ok_and(|(first, _)| first.doubtful && first.verdict() == Verdict::TimeLimit)
        {
            ran = run();
            if ran.as_ref().is_ok_and(|(second, _)| second.ending.is_narrow_timeout()) {
                return None;
            }
        }
        match ran {
            Ok((outcome, output)) => {
                let Decision { verdict, reason, .. } = outcome.decide(None, Worth::UNSCORED);
                (verdict != Verdict::Accepted).then_some(Failure { verdict, reason, output })
            }
            Err(not_run) => Some(Failure {
                verdict: not_run.verdict,
                reason: Some(not_run.reason),
                output: Data::default(),
            }),
        }
    }
}
