//! Decides the verdict of a run. No other code does this.
//!
//! Three things are kept apart: how the process ended ([`Ending`]), what the comparison or the
//! checker said ([`Assessment`]), and what the case is worth ([`Worth`]). Only [`decide`] joins them.

use serde::{Deserialize, Serialize};

use super::{End, ExitCode, Limits, Usage, Verdict, fault, round_score};

/// How a run ended, and how its case requires it to end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    pub usage: Usage,
    pub limits: Limits,
    pub wanted: ExitCode,
    /// Whether the process was the problem's shell command, and not the program itself.
    pub is_command: bool,
    /// Whether the language's runtime said that it ran out of memory.
    pub out_of_memory: bool,
    /// The kind of failure that ended the program, where its exit code alone would hide that.
    pub uncaught: Option<String>,
    /// Why the program could not succeed, if the machine or the problem was the cause.
    pub obstacle: Option<String>,
    /// Whether an interactor gave its verdict before it knew how the program ended.
    pub ruled_first: bool,
}

/// What the comparison, the checker or the suite said about a run's output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Assessment {
    /// The output was not looked at, since the run ended badly.
    #[default]
    NotMade,
    /// A checker may add a score, and a remark.
    Right {
        credit: Option<Credit>,
        remark: Option<String>,
    },
    Wrong(String),
    /// The process ended normally, but the student's code inside it crashed.
    Crashed(String),
    /// The checker, or the case itself, failed.
    Failed(String),
}

/// A score that a checker gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Credit {
    /// A number of points, out of the case's own points.
    Points(f64),
    /// A share of the case's points, from 0 to 1.
    Share(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Worth {
    pub points: f64,
    /// In an ICPC package, less than full credit still counts as accepted.
    pub in_package: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// The share of the points that it earns, where a checker gave less than all.
    pub share: Option<f64>,
    /// Whether the way the run ended decided the verdict, so that the assessment does not count.
    pub by_ending: bool,
}

impl Assessment {
    pub const RIGHT: Self = Self::Right { credit: None, remark: None };

    pub fn is_right(&self) -> bool {
        matches!(self, Self::Right { .. })
    }

    /// Whether it is right, and a checker did not give it a score of 0.
    pub fn earns_points(&self) -> bool {
        let is_some = |(Credit::Points(amount) | Credit::Share(amount)): Credit| amount > 0.0;
        matches!(self, Self::Right { credit, .. } if credit.is_none_or(is_some))
    }
}

impl Worth {
    /// The worth of a run that earns no points, such as one on a generated input. Any credit passes.
    pub const UNSCORED: Self = Self { points: f64::INFINITY, in_package: true };
}

impl Ending {
    /// Whether the run ended as its case requires, so that its output is worth assessing.
    pub fn is_as_required(&self) -> bool {
        self.fault().is_none()
    }

    fn fault(&self) -> Option<(Verdict, String)> {
        let Some(kind) = &self.uncaught else {
            return fault(&self.usage, &self.limits, self.wanted, self.out_of_memory);
        };
        let reason = format!("crashed ({kind}), and a crash does not count as an exit code");
        Some((Verdict::RuntimeError, reason))
    }

    /// How the program crashed, if it ended by itself but not as its case requires.
    pub fn crash(&self) -> Option<End> {
        self.usage.exceeded.is_none().then_some(self.usage.end).filter(|_| !self.is_as_required())
    }

    /// Whether it ran out of time, but finished before the sandbox had to stop it.
    pub fn is_narrow_timeout(&self) -> bool {
        self.usage.timed_out() && !self.usage.stopped
    }
}

pub fn decide(ending: &Ending, assessment: &Assessment, worth: Worth) -> Decision {
    // Once an interactor has rejected a program, it does not matter how the program ends.
    let is_overruled = ending.ruled_first && !assessment.is_right();
    if let Some((verdict, reason)) = ending.fault().filter(|_| !is_overruled) {
        let has_exited =
            ending.usage.exceeded.is_none() && matches!(ending.usage.end, End::Exited(_));
        let (verdict, reason) = match &ending.obstacle {
            Some(obstacle) => (Verdict::JudgeError, obstacle.clone()),
            // A command's non-zero exit is a wrong answer, not a crash.
            None if ending.is_command && has_exited && ending.uncaught.is_none() => {
                (Verdict::WrongAnswer, format!("the command {reason}"))
            }
            None => (verdict, reason),
        };
        return Decision { verdict, reason: Some(reason), share: None, by_ending: true };
    }
    let (verdict, reason, share) = match assessment {
        Assessment::Right { credit, remark } => apply_credit(*credit, remark.clone(), worth),
        Assessment::Wrong(reason) => (Verdict::WrongAnswer, Some(reason.clone()), None),
        Assessment::Crashed(reason) => (Verdict::RuntimeError, Some(reason.clone()), None),
        Assessment::Failed(reason) => (Verdict::JudgeError, Some(reason.clone()), None),
        Assessment::NotMade => {
            (Verdict::JudgeError, Some("its output was not assessed".into()), None)
        }
    };
    Decision { verdict, reason, share, by_ending: false }
}

/// Returns the verdict, the reason and the share of an answer that was accepted with `credit`.
fn apply_credit(
    credit: Option<Credit>,
    remark: Option<String>,
    worth: Worth,
) -> (Verdict, Option<String>, Option<f64>) {
    const EPSILON: f64 = 1e-9;
    let Worth { points: most, in_package } = worth;
    let share = match credit {
        Some(Credit::Points(points))
            if (in_package || most > 0.0) && points > most * (1.0 + EPSILON) =>
        {
            let remedy = match in_package {
                true => "put it in a group whose `range` or `max_score` allows that",
                false => "raise its `points`, or have the checker give a share",
            };
            let reason =
                format!("the checker gave {points} points, but the case is worth {most}; {remedy}");
            return (Verdict::JudgeError, Some(reason), None);
        }
        Some(Credit::Points(points)) => Some(points / most),
        Some(Credit::Share(share)) => Some(share),
        None => None,
    };
    match share.filter(|&share| share < 1.0 - EPSILON) {
        Some(share) if !in_package => {
            let default_reason =
                format!("the checker gave {}% of the points", round_score(share * 100.0));
            (Verdict::WrongAnswer, remark.or(Some(default_reason)), Some(share))
        }
        share => (Verdict::Accepted, remark, share),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Exceeded;
    use Verdict::*;

    fn ending(end: End, exceeded: Option<Exceeded>) -> Ending {
        let usage = Usage { end, exceeded, ..Usage::NOTHING };
        Ending {
            usage,
            limits: Limits::CASE,
            wanted: ExitCode::Is(0),
            is_command: false,
            out_of_memory: false,
            uncaught: None,
            obstacle: None,
            ruled_first: false,
        }
    }

    #[test]
    fn joins_the_ending_and_the_assessment() {
        let clean = ending(End::Exited(0), None);
        let failed = ending(End::Exited(1), None);
        let crashed = ending(End::Signaled(libc::SIGSEGV), None);
        let slow = ending(End::Signaled(libc::SIGKILL), Some(Exceeded::Cpu));
        let command = |ending: &Ending| Ending { is_command: true, ..ending.clone() };
        let blocked = |ending: &Ending| Ending { obstacle: Some("x".into()), ..ending.clone() };
        let ruled_first = |ending: &Ending| Ending { ruled_first: true, ..ending.clone() };
        let wanted = Ending { wanted: ExitCode::Is(1), ..failed.clone() };
        let raised = Ending { uncaught: Some("NameError".into()), ..wanted.clone() };
        let (right, wrong) = (Assessment::RIGHT, Assessment::Wrong("x".into()));
        let (broken, unmade) = (Assessment::Failed("x".into()), Assessment::NotMade);
        let table = [
            (clean.clone(), &right, Accepted),
            (clean.clone(), &wrong, WrongAnswer),
            (clean.clone(), &Assessment::Crashed("x".into()), RuntimeError),
            (clean.clone(), &broken, JudgeError),
            (clean.clone(), &unmade, JudgeError),
            (failed.clone(), &unmade, RuntimeError),
            (crashed.clone(), &right, RuntimeError),
            (wanted.clone(), &right, Accepted),
            (raised.clone(), &right, RuntimeError),
            (command(&raised), &right, RuntimeError),
            (slow.clone(), &wrong, TimeLimit),
            (command(&failed), &unmade, WrongAnswer),
            (command(&crashed), &unmade, RuntimeError),
            (command(&slow), &unmade, TimeLimit),
            (blocked(&command(&failed)), &unmade, JudgeError),
            (blocked(&slow), &right, JudgeError),
            (blocked(&clean), &wrong, WrongAnswer),
            (ruled_first(&crashed), &wrong, WrongAnswer),
            (ruled_first(&crashed), &broken, JudgeError),
            (ruled_first(&crashed), &right, RuntimeError),
        ];
        for (ending, assessment, verdict) in table {
            let found = decide(&ending, assessment, Worth { points: 1.0, in_package: false });
            assert_eq!(found.verdict, verdict, "{ending:?} {assessment:?}");
        }
    }

    #[test]
    fn weighs_a_checkers_score_against_the_case() {
        let table = [
            // The columns: credit, case's points, in a package, expected verdict, expected share.
            (Credit::Points(4.0), 4.0, false, Accepted, None),
            (Credit::Points(1.0), 4.0, false, WrongAnswer, Some(0.25)),
            (Credit::Points(1.0), 4.0, true, Accepted, Some(0.25)),
            (Credit::Points(5.0), 4.0, false, JudgeError, None),
            (Credit::Points(5.0), 0.0, false, Accepted, None),
            (Credit::Points(5.0), 0.0, true, JudgeError, None),
            (Credit::Share(0.5), 4.0, false, WrongAnswer, Some(0.5)),
            (Credit::Share(1.0), 4.0, false, Accepted, None),
        ];
        for (credit, points, in_package, verdict, share) in table {
            let assessment = Assessment::Right { credit: Some(credit), remark: None };
            let worth = Worth { points, in_package };
            let found = decide(&ending(End::Exited(0), None), &assessment, worth);
            assert_eq!((found.verdict, found.share), (verdict, share), "{credit:?} {worth:?}");
        }
    }
}
