//! Checkers and interactors: calling them by their protocol, and reading their verdicts.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::outcome::Findings;
use super::tools::{BuiltTool, ToolError, Tools, describe_failure};
use crate::builtin::Judgement;
use crate::exec::{Conversation, ExecError, Executor, Lane, Program};
use crate::language::{shell, shows_uncaught_exception};
use crate::model::{
    Assessment, Case, Checker, Credit, Data, Digest, End, File, Limits, Protocol, Ran, RunSpec,
    Scores, Tool, Usage, file_name, shorten,
};

const FEEDBACK: [&str; 5] =
    ["teammessage.txt", "judgemessage.txt", "score.txt", "score_multiplier.txt", "nextpass.in"];

const REJECTED: &str = "the answer was rejected";
const DISAGREE: &str = "the interactor accepts it, and the checker rejects what it has printed; \
    move the checker's tests into the interactor, or remove `compare.checker`";

/// A problem's checkers and interactors, each built once.
pub struct Checkers {
    /// The key is the hash of the tool, since two levels may each have one of the same name.
    built: BTreeMap<Digest, Result<BuiltTool, ToolError>>,
    limits: Limits,
}

impl Checkers {
    pub fn build(tools: Tools) -> Self {
        let problem = tools.problem;
        let trials = problem.package.iter().flat_map(|package| &package.trials);
        let cases = problem.cases.iter().chain(trials.map(|trial| &trial.case));
        let checkers = cases.filter_map(|case| case.settings.checker.as_ref());
        let with_roles = checkers.flat_map(|own| own.tools().zip([own.role(), "checker"]));
        let distinct: BTreeMap<_, _> = with_roles.map(|own| (Digest::of(own.0), own)).collect();
        let build = |(key, (tool, role)): (Digest, (&Tool, _))| (key, tools.build(role, tool));
        Self {
            built: distinct.into_par_iter().map(build).collect(),
            limits: problem.own_limits.tools,
        }
    }

    pub fn get(&self, checker: &Checker) -> Result<&BuiltTool, ExecError> {
        let built = self.built.get(&Digest::of(&checker.tool));
        let built = built.ok_or_else(|| ExecError::Other("the checker was not built".into()))?;
        built.as_ref().map_err(|error| ExecError::Other(error.to_string()))
    }

    /// The hash of everything about a checker that its verdicts depend on.
    pub fn cache_key(&self, checker: &Checker) -> Digest {
        let tool = self.get(checker).ok().map(|built| match built {
            BuiltTool::Builtin(builtin) => Digest::of(&builtin.name),
            BuiltTool::Program(program) => Digest::of(&program.spec(self.limits)),
        });
        let next = checker.next_checker().map(|next| self.cache_key(&next));
        Digest::of(&(
            tool,
            checker.protocol,
            &checker.args,
            checker.interactive,
            checker.scores,
            next,
        ))
    }

    /// Runs the case's checker on `output`, and returns its findings.
    pub fn check(
        &self,
        executor: &Executor,
        case: &Case,
        checker: &Checker,
        output: &Data,
    ) -> Result<Findings, ExecError> {
        let program = match self.get(checker)? {
            BuiltTool::Program(program) => program,
            BuiltTool::Builtin(builtin) => {
                let check = builtin.check.ok_or_else(|| {
                    ExecError::Other(format!("builtin:{} has no checker", builtin.name))
                })?;
                return Ok(match check(&case.input.bytes()?, &output.bytes()?, &checker.args) {
                    Ok(Judgement::Right) => Findings::right(),
                    Ok(Judgement::Wrong(reason)) => Findings::wrong(reason),
                    Err(error) => Assessment::Failed(format!("the checker failed: {error}")).into(),
                });
            }
        };
        let spec = call(program.spec(self.limits), case, checker, output.clone());
        Ok(read_findings(checker, &executor.run(Lane::Tool, program, &spec)?, &spec))
    }

    /// Runs a program against the case's interactor. Also returns the interactor's findings.
    pub fn converse(
        &self,
        executor: &Executor,
        case: &Case,
        checker: &Checker,
        (program, spec): (&Program, &RunSpec),
    ) -> Result<(Conversation, Findings), ExecError> {
        let BuiltTool::Program(interactor) = self.get(checker)? else {
            return Err(ExecError::Other("a built-in problem has no interactor".into()));
        };
        let mut interactor_spec =
            call(interactor.spec(self.limits), case, checker, Data::default());
        // The interactor mostly waits, and must not time out before the program does.
        interactor_spec.limits.time = interactor_spec.limits.time.max(spec.limits.wall());
        if checker.next.is_some() && checker.protocol == Protocol::Testlib {
            interactor_spec.collect = vec!["team.out".into()];
        }
        let accepts = |usage: &Usage| {
            usage.exceeded.is_none()
                && matches!(
                    (checker.protocol, usage.end),
                    (Protocol::Icpc, End::Exited(42)) | (Protocol::Testlib, End::Exited(0 | 7))
                )
        };
        let conversation = executor.converse(
            (program, spec),
            (interactor, &interactor_spec),
            accepts,
            checker.next.is_some(),
        )?;
        let ruled = read_findings(checker, &conversation.interactor, &interactor_spec);
        Ok((conversation, ruled))
    }

    /// The same, with the findings of the checker that follows the interactor, if there is one.
    pub fn interact(
        &self,
        executor: &Executor,
        case: &Case,
        checker: &Checker,
        program_and_spec: (&Program, &RunSpec),
    ) -> Result<(Conversation, Findings), ExecError> {
        let (conversation, ruled) = self.converse(executor, case, checker, program_and_spec)?;
        let Some(next) = checker.next_checker().filter(|_| ruled.assessment.is_right()) else {
            return Ok((conversation, ruled));
        };
        let written = written_by(checker, &conversation);
        let checked = self.check(executor, case, &next, written.unwrap_or(&conversation.said))?;
        let findings = match checked.assessment {
            Assessment::Right { credit: None, .. } => ruled,
            // Nothing shows that this checker was written to read a conversation.
            Assessment::Wrong(_) if written.is_none() => Assessment::Failed(DISAGREE.into()).into(),
            _ => checked,
        };
        Ok((conversation, findings))
    }
}

/// What the `interactor` has written for the checker that follows it.
pub fn written_by<'a>(interactor: &Checker, conversation: &'a Conversation) -> Option<&'a Data> {
    let written = conversation.interactor.files.first()?.as_ref();
    written.filter(|own| interactor.protocol == Protocol::Testlib && own.len > 0)
}

/// Adds the arguments and files that the checker's protocol requires to `spec`.
fn call(mut spec: RunSpec, case: &Case, checker: &Checker, output: Data) -> RunSpec {
    spec.place([
        File::new("judge.in", case.input.clone()),
        File::new("judge.ans", case.kind.expected().cloned().unwrap_or_default()),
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
    spec.add_case_args(&checker.args);
    spec.case_name = Some(case.name.clone());
    spec
}

fn read_findings(checker: &Checker, ran: &Ran, spec: &RunSpec) -> Findings {
    const NO_VERDICT: &str = "exited with code 0, but must exit 42 to accept or 43 to reject (or set `protocol = \"testlib\"`)";
    let code = match (ran.usage.exceeded, ran.usage.end) {
        (None, End::Exited(code)) => Some(code),
        _ => None,
    };
    let failure = || Err(describe_failure(ran, &spec.limits));
    let name = checker.tool.name();
    // An error that Rust's `main` returns ends it with code 1, and one in a thread of Python's does not end it.
    let is_broken = shell::script_is_broken(file_name(&name), &ran.stderr)
        || code == Some(1) && name.ends_with(".rs") && ran.stderr.starts_with("Error: Os {")
        || ran.stderr.starts_with("Exception in thread Thread-");
    let lacks_program = || match &checker.tool {
        Tool::Source { files, .. } => {
            files.iter().any(|own| shell::lacks_program(own, &ran.stderr))
        }
        Tool::Builtin(_) => false,
    };
    let ruled = match (checker.protocol, code) {
        (Protocol::Icpc, Some(42)) | (Protocol::Testlib, Some(0)) if lacks_program() => failure(),
        (Protocol::Icpc, Some(43)) | (Protocol::Testlib, Some(1 | 2)) if is_broken => failure(),
        (Protocol::Icpc, Some(code @ (42 | 43))) => icpc(code == 42, ran),
        (Protocol::Icpc, Some(0)) => Err(NO_VERDICT.into()),
        // An uncaught exception exits with 1 too.
        (Protocol::Testlib, Some(1)) if shows_uncaught_exception(&ran.stderr) => failure(),
        (Protocol::Testlib, Some(code @ (0 | 1 | 2 | 4 | 7 | 8))) => {
            testlib(code, ran.stderr.trim()).map(Findings::from)
        }
        _ => failure(),
    };
    let mut findings = ruled.unwrap_or_else(|what| {
        Assessment::Failed(format!("the {} {} {what}", checker.role(), checker.tool.name())).into()
    });
    if let Assessment::Right { credit, .. } = &mut findings.assessment {
        *credit = match checker.scores {
            Scores::Ignored => None,
            Scores::Count => *credit,
            Scores::CountOr(points) => credit.or(Some(Credit::Points(points))),
        };
    }
    findings
}

fn icpc(accepted: bool, ran: &Ran) -> Result<Findings, String> {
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
    let assessment = match said(team) {
        remark if accepted => Assessment::Right { credit, remark },
        reason => Assessment::Wrong(reason.unwrap_or_else(|| REJECTED.into())),
    };
    // Simple checkers just print their message to standard error.
    let staff_message =
        said(staff).or_else(|| said(Some(shorten(ran.stderr.trim(), 2000))).filter(|_| !accepted));
    Ok(Findings { staff_message, ..assessment.into() })
}

/// Code 1 is a wrong answer, codes 2, 4 and 8 are kinds of bad format, and code 7 comes with "points N".
fn testlib(code: i32, message: &str) -> Result<Assessment, String> {
    let reason = Some(shorten(message, 2000)).filter(|message| !message.is_empty());
    match code {
        0 => Ok(Assessment::RIGHT),
        7 => {
            let points = message
                .trim_start_matches("points")
                .split_whitespace()
                .next()
                .and_then(|word| word.parse::<f64>().ok())
                .filter(|points| points.is_finite() && *points >= 0.0);
            let points = points
                .ok_or("exited with code 7, but did not say \"points N\" on standard error")?;
            Ok(Assessment::Right { credit: Some(Credit::Points(points)), remark: reason })
        }
        _ => Ok(Assessment::Wrong(reason.unwrap_or_else(|| REJECTED.into()))),
    }
}
