//! Trying a submission on inputs that are not among the problem's cases.

use std::sync::Arc;

use super::tools::Ready;
use super::{Entrant, Grader, Prepared};
use crate::exec::{OutcomeCache, Program};
use crate::model::{
    Action, Case, Data, Digest, ExitCode, Mode, Problem, Seed, Settings, Submission, Verdict,
};

/// A problem's generator, validators and reference, ready for use.
pub struct Trials<'a> {
    grader: &'a Grader<'a>,
    prepared: &'a Prepared,
    generator: Ready,
    validators: Vec<Ready>,
    /// The problem's own, and never a group's or a case's, which may be hidden.
    settings: Arc<Settings>,
    exit_code: ExitCode,
}

/// Whether a generated input, under the problem's own settings, would be a case like this one.
fn is_plain(problem: &Problem, case: &Case) -> bool {
    let judging = |settings: &Settings| Digest::of(&(&settings.comparison, &settings.checker));
    matches!(case.action, Action::Run)
        && (case.input.len > 0 || case.seed.is_some())
        && (case.args.is_empty() && case.files.is_empty() && case.expected_files.is_empty())
        && matches!(case.exit_code, ExitCode::Is(0) | ExitCode::Any)
        && judging(&case.settings) == judging(&problem.settings)
}

/// Why trials would not be fair on a problem, as it was loaded.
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
        Mode::Contains => plain.all(|case| case.expected.is_some()),
        Mode::Lines | Mode::Tokens | Mode::Exact => false,
    };
    (is_search && !has_checker)
        .then_some("needs the reference's output as the answer, not a pattern or a part of it")
}

/// What a program made of one input.
pub struct Answer {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub output: Data,
}

impl<'a> Trials<'a> {
    pub fn new(grader: &'a Grader<'a>, prepared: &'a Prepared) -> Result<Self, String> {
        let problem = &prepared.problem;
        let build =
            |role, tool| grader.build_tool(prepared, role, tool).map_err(|error| error.to_string());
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
        let is_lenient = plain.any(|case| case.exit_code == ExitCode::Any);
        let exit_code = if is_lenient { ExitCode::Any } else { ExitCode::Is(0) };
        Ok(Self { grader, prepared, generator, validators, settings, exit_code })
    }

    pub fn generate(&self, seed: Seed) -> Result<Data, String> {
        self.grader.generate(self.prepared, &self.generator, &OutcomeCache::default(), seed)
    }

    pub fn can_validate(&self) -> bool {
        !self.validators.is_empty()
    }

    /// Says why `input` is not known to be legal.
    pub fn validate(&self, input: &Data) -> Result<(), String> {
        self.validators.iter().try_for_each(|validator| {
            let complaint = self.grader.validate(
                self.prepared,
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
        let case =
            Case { exit_code: self.exit_code, ..Case::new("generated", input, &self.settings) };
        if !case.takes_answers() {
            return Ok(case);
        }
        let answered = self.grader.answer(self.prepared, &OutcomeCache::default(), &case);
        Ok(answered.map_err(|outcome| outcome.reason.unwrap_or_default())?.pop().unwrap_or(case))
    }

    /// Makes sure that the reference itself passes `case`.
    pub fn verify(&self, case: &Case) -> Result<(), String> {
        let reference = self.prepared.reference.as_ref();
        let Some(Ok(program)) = reference.and_then(|own| own.builds.first()) else { return Ok(()) };
        match self.run(case, program) {
            Answer { verdict: Verdict::Accepted, .. } => Ok(()),
            answer => Err(format!(
                "the reference fails on its own answer to a generated input: {}",
                answer.reason.unwrap_or_default()
            )),
        }
    }

    /// `None` if it does not build.
    pub fn build(&self, submission: &Submission) -> Option<Arc<Program>> {
        self.grader.enter(self.prepared, Entrant::Submission(submission)).builds.swap_remove(0).ok()
    }

    /// A timeout that a busy machine could have caused is not held against the program.
    pub fn run(&self, case: &Case, program: &Program) -> Answer {
        let attempt = || match self.grader.spec(case, program) {
            Ok(spec) => self.grader.attempt(self.prepared, case, program, &spec),
            Err(unfit) => (unfit.into(), Data::default()),
        };
        let (mut outcome, mut output) = attempt();
        if outcome.doubtful && outcome.verdict == Verdict::TimeLimit {
            (outcome, output) = attempt();
            if outcome.ran.is_some_and(|(usage, _)| usage.timed_out() && !usage.stopped) {
                outcome.verdict = Verdict::Accepted;
            }
        }
        Answer { verdict: outcome.verdict, reason: outcome.reason, output }
    }
}
