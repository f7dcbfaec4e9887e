//! Checkers and interactors: calling them by their protocol, and reading what they rule.

use super::outcome::{Credit, Outcome};
use super::tools::{Ready, describe_failure};
use super::{Grader, Prepared};
use crate::builtin::Judgement;
use crate::exec::{Conversation, ExecError, Lane, Program};
use crate::model::{
    Case, Checker, Data, End, File, Protocol, Ran, RunSpec, Scores, Usage, Verdict, shorten,
};

const FEEDBACK: [&str; 5] =
    ["teammessage.txt", "judgemessage.txt", "score.txt", "score_multiplier.txt", "nextpass.in"];

const CRASH_SIGNS: [&str; 3] =
    ["Traceback (most recent call last):", "Exception in thread \"", "Node.js v"];

impl Grader<'_> {
    /// What the case's checker makes of `output`.
    pub(super) fn check(
        &self,
        prepared: &Prepared,
        case: &Case,
        checker: &Checker,
        output: &Data,
    ) -> Result<Outcome, ExecError> {
        let program = match prepared.checker(checker)? {
            Ready::Program(program) => program,
            Ready::Builtin(builtin) => {
                let check = builtin.check.ok_or_else(|| {
                    ExecError::Other(format!("builtin:{} has no checker", builtin.name))
                })?;
                return Ok(match check(&case.input.bytes()?, &output.bytes()?, &checker.args) {
                    Ok(Judgement::Right) => Outcome::accepted(),
                    Ok(Judgement::Wrong(reason)) => Outcome::wrong(reason),
                    Err(error) => Outcome::judge_error(format!("the checker failed: {error}")),
                });
            }
        };
        let spec = call(prepared, case, checker, program, Some(output));
        Ok(ruling(checker, &self.executor.run(Lane::Tool, program, &spec)?, &spec))
    }

    /// Runs a program against the case's interactor. Returns what the interactor ruled, too.
    pub(super) fn interact(
        &self,
        prepared: &Prepared,
        case: &Case,
        checker: &Checker,
        program: &Program,
        spec: &RunSpec,
    ) -> Result<(Conversation, Outcome), ExecError> {
        let Ready::Program(interactor) = prepared.checker(checker)? else {
            return Err(ExecError::Other("a built-in problem has no interactor".into()));
        };
        let mut theirs = call(prepared, case, checker, interactor, None);
        // It spends most of its time waiting, and must not give up before the program does.
        theirs.limits.time = theirs.limits.time.max(spec.limits.wall());
        let accepts = |usage: &Usage| {
            usage.exceeded.is_none()
                && matches!(
                    (checker.protocol, usage.end),
                    (Protocol::Icpc, End::Exited(42)) | (Protocol::Testlib, End::Exited(0 | 7))
                )
        };
        let conversation =
            self.executor.converse((program, spec), (interactor, &theirs), accepts)?;
        let ruled = ruling(checker, &conversation.interactor, &theirs);
        Ok((conversation, ruled))
    }
}

fn call(
    prepared: &Prepared,
    case: &Case,
    checker: &Checker,
    program: &Program,
    output: Option<&Data>,
) -> RunSpec {
    let mut spec = program.spec(prepared.problem.own_limits.tools);
    let output = output.cloned().unwrap_or_default();
    spec.place([
        File::new("judge.in", case.input.clone()),
        File::new("judge.ans", case.expected.clone().unwrap_or_default()),
    ]);
    match checker.protocol {
        Protocol::Icpc => {
            spec.argv.extend(["judge.in", "judge.ans", "feedback/"].map(String::from));
            spec.place([File::new("feedback/.keep", Data::default())]);
            spec.collect = FEEDBACK.map(|name| format!("feedback/{name}")).into();
            spec.stdin = output;
        }
        Protocol::Testlib => {
            spec.argv.extend(["judge.in", "team.out", "judge.ans"].map(String::from));
            spec.place([File::new("team.out", output)]);
        }
    }
    spec.argv.extend_from_slice(&checker.args);
    spec
}

fn ruling(checker: &Checker, ran: &Ran, spec: &RunSpec) -> Outcome {
    let role = if checker.interactive { "interactor" } else { "checker" };
    let ruled = match (ran.usage.exceeded, ran.usage.end, checker.protocol) {
        (None, End::Exited(code @ (42 | 43)), Protocol::Icpc) => icpc(code == 42, ran),
        // An uncaught exception exits with 1 too.
        (None, End::Exited(1), Protocol::Testlib) if CRASH_SIGNS.iter().any(|sign| ran.stderr.lines().any(|line| line.starts_with(sign))) => Err(describe_failure(ran, &spec.limits)),
        (None, End::Exited(code @ (0 | 1 | 2 | 4 | 7 | 8)), Protocol::Testlib) => testlib(code, ran.stderr.trim()),
        (None, End::Exited(0), Protocol::Icpc) => Err("exited with code 0, but must exit 42 to accept or 43 to reject (or set `protocol = \"testlib\"`)".into()),
        _ => Err(describe_failure(ran, &spec.limits)),
    };
    let ruled = ruled.map(|ruled| {
        let credit = match checker.scores {
            Scores::Ignored => None,
            Scores::CountOr(points) if ruled.verdict == Verdict::Accepted => {
                ruled.credit.or(Some(Credit::Points(points)))
            }
            Scores::Count | Scores::CountOr(_) => ruled.credit,
        };
        Outcome { credit, ..ruled }
    });
    ruled.unwrap_or_else(|what| {
        Outcome::judge_error(format!("the {role} {} {what}", checker.tool.name()))
    })
}

fn icpc(accepted: bool, ran: &Ran) -> Result<Outcome, String> {
    let text = |index: usize| {
        ran.files[index]
            .as_ref()
            .map(|data| data.excerpt(4096).unwrap_or_default().trim().to_owned())
    };
    let [team, staff, points, share, next_pass] = [0, 1, 2, 3, 4].map(text);
    let number = |name: &str, text: &str, most: f64| {
        text.parse()
            .ok()
            .filter(|number| (0.0..=most).contains(number))
            .ok_or_else(|| format!("wrote {:?} to {name}, which is not a score", shorten(text, 40)))
    };
    let credit = match (points, share) {
        _ if next_pass.is_some() => {
            return Err("asks for a second pass, and multi-pass problems are not supported".into());
        }
        _ if !accepted => None,
        (Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (Some(points), None) => Some(Credit::Points(number(FEEDBACK[2], &points, f64::MAX)?)),
        (None, Some(share)) => Some(Credit::Share(number(FEEDBACK[3], &share, 1.0)?)),
        (None, None) => None,
    };
    let said = |text: Option<String>| text.filter(|text| !text.is_empty());
    let reason = said(team).or_else(|| (!accepted).then(|| "the answer was rejected".into()));
    // Simple checkers just print their complaint.
    let staff_message =
        said(staff).or_else(|| said(Some(shorten(ran.stderr.trim(), 2000))).filter(|_| !accepted));
    Ok(Outcome {
        credit,
        staff_message,
        ..Outcome::new(if accepted { Verdict::Accepted } else { Verdict::WrongAnswer }, reason)
    })
}

/// 1 is a wrong answer; 2, 4 and 8 are kinds of bad format; 7 comes with "points N".
fn testlib(code: i32, message: &str) -> Result<Outcome, String> {
    let reason = Some(shorten(message, 2000)).filter(|message| !message.is_empty());
    match code {
        0 => Ok(Outcome::accepted()),
        7 => {
            let points = message
                .trim_start_matches("points")
                .split_whitespace()
                .next()
                .and_then(|word| word.parse::<f64>().ok())
                .filter(|points| points.is_finite() && *points >= 0.0);
            let points = points
                .ok_or("exited with code 7, but did not say \"points N\" on standard error")?;
            Ok(Outcome {
                credit: Some(Credit::Points(points)),
                ..Outcome::new(Verdict::Accepted, reason)
            })
        }
        _ => Ok(Outcome::wrong(reason.unwrap_or_else(|| "the answer was rejected".into()))),
    }
}
