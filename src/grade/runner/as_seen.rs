//! Assesses an output as a person at the keyboard would have seen it.

use super::{Runner, Task};
use crate::exec::{ExecError, Lane, Program};
use crate::grade::kinds::{Finished, kind_of};
use crate::grade::outcome::Findings;
use crate::grade::typed_output::TypedOutput;
use crate::grade::{alternatives, float_noise, own_path, prompts, screen};
use crate::model::{Assessment, Case, Data, Ran, RunSpec};

fn is_wrong(findings: &Findings) -> bool {
    matches!(findings.assessment, Assessment::Wrong(_))
}

fn unsure(why: &str) -> Findings {
    Assessment::Failed(why.into()).into()
}

impl Runner<'_> {
    /// Tries the other readings of the output, then the run with typed input, and last the doubts about a failure.
    pub(super) fn assess_as_seen(&self, task: &Task, ran: &Ran) -> Result<Findings, ExecError> {
        let usual = self.assess_in_any_reading(task, ran)?;
        if !self.keyboard.is_allowed {
            return Ok(usual);
        }
        if usual.assessment.is_right() && self.only_offers_answer(task, ran)? {
            return Ok(unsure(alternatives::UNSURE));
        }
        let passes_by_dash = |findings: &Findings, without: fn(&Data, &Case, &Program) -> _| {
            let other =
                || self.assess_other(task, ran, without(&ran.stdout, task.case, task.program));
            findings.assessment.is_right()
                && prompts::may_gain_by_dash(task.case)
                && other().is_some_and(|own| is_wrong(&own))
        };
        if passes_by_dash(&usual, prompts::parted) {
            return Ok(unsure(prompts::UNSURE_DASH));
        }
        let findings = self.with_prompts_parted(task, ran, usual)?;
        if passes_by_dash(&findings, prompts::without_joined_dashes) {
            return Ok(unsure(prompts::UNSURE_DASH));
        }
        let doubt = is_wrong(&findings).then(|| self.doubt_about_failure(task, ran));
        Ok(doubt.flatten().map_or(findings, unsure))
    }

    fn assess(&self, case: &Case, ran: &Ran) -> Result<Findings, ExecError> {
        let Self { executor, checkers, .. } = *self;
        kind_of(case).assess(&Finished { case, ran, executor, checkers })
    }

    /// The findings on `ran`, had it printed `stdout`.
    fn assess_other(&self, task: &Task, ran: &Ran, stdout: Option<Data>) -> Option<Findings> {
        self.assess(task.case, &Ran { stdout: stdout?, ..ran.clone() }).ok()
    }

    /// An answer is also right if it differs only in what the program calls itself, by a byte-order mark,
    /// by the Enter after a prompt, or by clearing the screen.
    fn assess_in_any_reading(&self, task: &Task, ran: &Ran) -> Result<Findings, ExecError> {
        let (&Task { case, program, .. }, stdout) = (task, &ran.stdout);
        let findings = self.assess(case, ran)?;
        if !is_wrong(&findings) {
            return Ok(findings);
        }
        let if_right =
            |other| self.assess_other(task, ran, other).filter(|own| own.assessment.is_right());
        let renamed =
            own_path::under_other_names(stdout, case, program, &self.safeguards.reference_names);
        let mark = self.open_inputs.mark_of_answer(case);
        let marked = mark.and_then(|mark| Some(Data::new([mark, &stdout.bytes().ok()?].concat())));
        let at_keyboard = || {
            let parted = if_right(prompts::parted(stdout, case, program))
                .or_else(|| if_right(prompts::without_numbered_requests(stdout, case)));
            parted.map(|own| own.read_as(prompts::PARTED)).or_else(|| {
                Some(if_right(screen::without_clearing(stdout, case))?.read_as(screen::CLEARED))
            })
        };
        let other = renamed.into_iter().chain(marked).map(Some).find_map(if_right);
        Ok(other.or_else(|| self.keyboard.is_allowed.then(at_keyboard)?).unwrap_or(findings))
    }

    /// Runs the task again with its input typed.
    fn type_input(&self, task: &Task, ran: &Ran) -> Result<Option<TypedOutput>, ExecError> {
        let Some(spec) = prompts::with_enter_shown(&task.spec, task.case, task.program) else {
            return Ok(None);
        };
        let marked = self.executor.run(Lane::Submission, task.program, &spec)?.stdout;
        Ok(TypedOutput::of(&ran.stdout, &marked))
    }

    /// Whether an output with several answers passes only by a question, or by its opening, which no input can change.
    fn only_offers_answer(&self, task: &Task, ran: &Ran) -> Result<bool, ExecError> {
        let (case, answers) = (task.case, &self.safeguards.alternatives);
        if !answers.are_in(&ran.stdout, case) {
            return Ok(false);
        }
        let fails = |other| self.assess_other(task, ran, other).is_some_and(|own| is_wrong(&own));
        // A title may echo the input.
        let without_input = |output: &Data, spec: &RunSpec| {
            output.start_of_text(1 << 16).replace(spec.stdin.start_of_text(1 << 8).trim(), "")
        };
        let prints_same = |spec: RunSpec| {
            self.executor.run(Lane::Submission, task.program, &spec).is_ok_and(|own| {
                without_input(&own.stdout, &spec) == without_input(&ran.stdout, &task.spec)
            })
        };
        let is_constant = || match (answers.with_other_input(case), task.spec.case_args) {
            (Some(other), 0) => {
                self.task(&other, task.program).is_ok_and(|own| prints_same(own.spec))
            }
            (_, count @ 1..) if case.input.len == 0 => {
                let argv = task.spec.argv[..task.spec.argv.len() - count].to_vec();
                prints_same(RunSpec { argv, case_args: 0, ..task.spec.clone() })
            }
            _ => false,
        };
        Ok(fails(answers.without_questions(&ran.stdout))
            || answers.are_several_in(&ran.stdout) && is_constant()
            || self.type_input(task, ran)?.is_some_and(|typed| fails(typed.after_opening())))
    }

    /// The findings at a keyboard, where Enter parts a prompt from the answer, if they are not the `usual` ones.
    fn with_prompts_parted(
        &self,
        task: &Task,
        ran: &Ran,
        usual: Findings,
    ) -> Result<Findings, ExecError> {
        let (Task { case, program, .. }, was_right) = (task, usual.assessment.is_right());
        let may_differ = match was_right {
            true => prompts::may_complete_answer(&ran.stdout, case, program),
            false => is_wrong(&usual) && ran.stdout.len > 0,
        };
        let Some(typed) = may_differ.then(|| self.type_input(task, ran)).transpose()?.flatten()
        else {
            return Ok(usual);
        };
        let overturned = |stdout: Option<Data>| {
            let other = self.assess_in_any_reading(task, &Ran { stdout: stdout?, ..ran.clone() });
            other.ok().filter(|own| own.assessment.is_right() != was_right)
        };
        if was_right {
            return Ok(match overturned(typed.parted(false)) {
                Some(_) if self.type_input(task, ran)? != Some(typed) => {
                    unsure(prompts::UNSURE_END)
                }
                Some(other) => other.read_as(prompts::PARTED),
                None => usual,
            });
        }
        // The prompt itself must not pass for the answer, nor may a wrong value be dropped with it.
        let bare = overturned(Some(typed.without_prompts()));
        let passes_bare = bare.is_some();
        let bare =
            bare.filter(|_| typed.only_asks(case) || overturned(Some(typed.as_shown())).is_some());
        if let Some(other) = bare.or_else(|| overturned(typed.parted(true))) {
            return Ok(other.read_as(prompts::PARTED));
        }
        // A value that stands before a read may be an answer, or a part of a prompt.
        let is_unsure = case.settings.comparison.extract.is_some()
            && (passes_bare
                || overturned(typed.parted(false)).is_some()
                || overturned(Some(typed.without_possible_prompts())).is_some());
        Ok(if is_unsure { unsure(prompts::UNSURE_VALUE) } else { usual })
    }

    /// Says so if the answer is right but for the noise of floats, or without what may be the end of a prompt or of a label.
    fn doubt_about_failure(&self, task: &Task, ran: &Ran) -> Option<&'static str> {
        let (Task { case, program, .. }, stdout) = (task, &ran.stdout);
        let passes = |other| {
            self.assess_other(task, ran, other).is_some_and(|own| own.assessment.is_right())
        };
        if let Some((case, ran)) =
            float_noise::without_noise(case, ran, self.safeguards.prints_raw_floats)
            && self.assess(&case, &ran).is_ok_and(|own| own.assessment.is_right())
        {
            return Some(float_noise::UNSURE);
        }
        if prompts::has_asked_too_late(stdout, program) {
            return Some(prompts::UNSURE_DELAY);
        }
        if passes(prompts::without_dashes(stdout, case, program)) {
            return Some(prompts::UNSURE_LABEL);
        }
        if passes(alternatives::without_offers(stdout, case)) {
            return Some(prompts::UNSURE_VALUE);
        }
        let readings = [prompts::without_open_ends, prompts::without_known_prompts];
        readings
            .into_iter()
            .any(|read| passes(read(stdout, case, program)))
            .then_some(prompts::UNSURE_END)
    }
}
