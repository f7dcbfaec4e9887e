//! Detects a run that failed because of the machine or the problem, not the submission.
//!
//! Nothing that a program prints is enough for that. Either the sandbox saw the refusal, or the
//! problem's own commands or the program's source name something that this machine really lacks.

use super::command_lacks::missing_program;
use super::outcome::{Findings, Outcome, TestState};
use crate::exec::{Executor, Program};
use crate::language::{self, pattern};
use crate::model::{Assessment, Case, Ending, Exceeded, File, Isolation, Kind, Ran, Refusal, Tool};

/// Says what stood in the way of the run, if that was not the submission's fault.
pub fn in_run(
    case: &Case,
    program: &Program,
    ran: &Ran,
    ending: &Ending,
    executor: &Executor,
) -> Option<String> {
    // A suite ends normally even where a refusal has crashed the student's code.
    let has_survived = ending.is_as_required() && !matches!(case.kind, Kind::Suite(_));
    let can_be_cause = |refusal: &Refusal| match refusal {
        Refusal::Survived => false,
        Refusal::Interrupted => true,
        _ => !has_survived,
    };
    if let Some(refusal) = ran.refused.filter(can_be_cause) {
        return Some(describe(refusal));
    }
    if let Some(lack) = program.needs().lack_with(&case.settings.env)
        && ran.usage.exceeded.is_none()
        && (!has_survived && may_be_for_lack(ran) || program.needs().prints_by_locale)
    {
        return Some(lack);
    }
    let name = missing_program(case, program, ran, executor)?;
    Some(format!(
        "the command needs `{name}`, which is not there; install it, or supply it in `files`"
    ))
}

/// Says so if a command's test runner has run none of the problem's tests. However it then ends, that
/// says nothing about the program.
pub fn idle_runner(case: &Case, program: &Program, ran: &Ran) -> Option<&'static str> {
    let line = case.kind.command().filter(|_| matches!(case.kind, Kind::Command(_)))?;
    let supplied: Vec<_> = program.supplied.iter().chain(&case.files).collect();
    let output = || ran.stderr.clone() + &ran.stdout.start_of_text(1 << 20);
    language::ran_no_tests(line, program.files(), &supplied, output)
}

/// Says so if `case` or its program needs a folder that every machine has, and that the sandbox hides.
pub fn unseen_folder(case: &Case, program: &Program, executor: &Executor) -> Option<String> {
    (executor.sandbox.isolation() == Isolation::Namespaces).then_some(())?;
    if program.habits().has_c
        && ["ftok(\"/home\"", "ftok(\"/home/\""].iter().any(|call| program.source_has(call))
    {
        return Some(
            "it takes a key from /home, which the sandbox hides; use \".\" in its place".into(),
        );
    }
    let input = Some(case.input.start_of_text(1 << 12)).filter(|text| text.contains('/'))?;
    let entered = pattern!(r"(?m)^(?:cd )?(/(?:boot|home|media|mnt|opt|run|srv|sys))/?\r?$")
        .captures(&input)?;
    program.source_has("chdir").then(|| {
        format!(
            "the case enters {}, which the sandbox hides; use /usr or /tmp in its place",
            &entered[1]
        )
    })
}

/// A crash that gives its own reason is not put down to a missing locale or login name. The
/// numbers are those of the errors that Python's `getlogin` raises.
fn may_be_for_lack(ran: &Ran) -> bool {
    ran.stderr.trim().is_empty()
        || ["locale", "getlogin", "[Errno 6]", "[Errno 25]"]
            .iter()
            .any(|word| ran.stderr.contains(word))
}

fn describe(refusal: Refusal) -> String {
    let what = match refusal {
        Refusal::Sockets => "connects to a socket of its own",
        Refusal::TempFolder => "starts a program or enters a folder in /tmp",
        Refusal::Inotify => "watches files with inotify",
        Refusal::Terminal => "opens a terminal",
        Refusal::Listing => "lists one of the machine's folders, such as /etc or ../..",
        Refusal::StopSignal => "stops a process with SIGTSTP",
        Refusal::MachineFacts | Refusal::Survived => "lists the network interfaces",
        Refusal::Interrupted => {
            "uses files or processes together with a signal handler that lacks SA_RESTART"
        }
    };
    format!(
        "it {what}, which `landlock` isolation cannot offer; \
         grade it under `namespaces` (see `judge doctor`)"
    )
}

/// Settles a refusal that the process survived. A wrong answer stands, and staff are told. A crash
/// inside the driver of a call is excused where any other crash would be.
pub fn after_refusal(
    refused: Option<Refusal>,
    ending: &Ending,
    mut findings: Findings,
) -> Findings {
    let Some(refusal) = refused else { return findings };
    let has_lost_points = ending.obstacle.is_none() && !ending.is_as_required()
        || matches!(
            findings.assessment,
            Assessment::Crashed(_)
                | Assessment::Wrong(_)
                | Assessment::Right { credit: Some(_), .. }
        );
    match findings.assessment {
        Assessment::Crashed(_) if refusal != Refusal::Survived => {
            findings.assessment = Assessment::Failed(describe(refusal));
        }
        _ if has_lost_points => {
            let told = format!("The program carried on after a refusal: {}", describe(refusal));
            let messages: Vec<_> =
                findings.staff_message.take().into_iter().chain([told]).collect();
            findings.staff_message = Some(messages.join("\n"));
            findings.refused = true;
        }
        _ => {}
    }
    findings
}

/// Takes back the finding that an answer is wrong, if an obstacle may be the cause. A command or
/// a suite can meet an error and still end normally.
pub fn excuse(ending: &Ending, mut findings: Findings) -> Findings {
    let take_back = |assessment: &mut Assessment, ending: &Ending| {
        if let (Assessment::Wrong(_) | Assessment::Crashed(_), Some(obstacle)) =
            (&assessment, &ending.obstacle)
        {
            *assessment = Assessment::Failed(obstacle.clone());
        }
    };
    take_back(&mut findings.assessment, ending);
    for state in findings.tests.values_mut() {
        match state {
            TestState::Reported(found) | TestState::ReportedBeforeFailure(found) => {
                take_back(found, ending);
            }
            TestState::Followed(own_ending, found) => take_back(found, own_ending),
            // Such a test takes the finding on the whole run.
            TestState::Unreported { .. } => {
                if let Some(obstacle) = &ending.obstacle {
                    findings.assessment = Assessment::Failed(obstacle.clone());
                }
            }
            TestState::NotRun(_) => {}
        }
    }
    findings
}

/// Turns a failure into a question for staff.
pub fn leave_to_staff(mut outcome: Outcome, why: &str) -> Outcome {
    outcome.ending.obstacle = Some(why.into());
    outcome.findings = excuse(&outcome.ending, outcome.findings);
    outcome
}

/// Returns a reason if the interactor used up the time of the program that it talked with.
pub fn in_conversation(program: &Ran, interactor: &Ran, tool: &Tool) -> Option<String> {
    const SLOW: &str = "the interactor kept the program waiting until its time was up; make it faster, or raise `time`";
    let (program, interactor) = (program.usage, interactor.usage);
    // A few hundredths of a second explain nothing.
    let sleeps = |file: &File| {
        let call = pattern!(
            r"(?-u)\bsleep[( ](?:[1-9A-Za-z_]|0?\.[1-9])|\busleep\((?:[0-9]{6}|[A-Za-z])|nanosleep|sleep_for"
        );
        call.is_match(&file.data.start_of_text(1 << 16))
    };
    let is_held_up = program.exceeded == Some(Exceeded::Wall)
        && (interactor.cpu > program.wall / 2 && interactor.cpu > program.cpu * 4
            || matches!(tool, Tool::Source { files, .. } if files.iter().any(sleeps)));
    is_held_up.then(|| SLOW.into())
}
