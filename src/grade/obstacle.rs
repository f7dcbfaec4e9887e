//! Detects a run that failed because of the machine or the problem, not the submission.
//!
//! Nothing that a program prints is enough for that. Either the sandbox saw the refusal, or the
//! problem's own commands or the program's source name something that this machine really lacks.

use std::path::Path;

use super::outcome::{Findings, Outcome, TestState};
use crate::exec::{Executor, Program};
use crate::language::{self, pattern, shell};
use crate::model::{Assessment, Case, Ending, Exceeded, Kind, Ran, Refusal, RunSpec, file_name};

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
    let output = || ran.stderr.clone() + &ran.stdout.excerpt(1 << 20).unwrap_or_default();
    language::ran_no_tests(line, program.files(), &supplied, output)
}

/// The run that shows all errors, if the command of `spec` keeps some to itself.
pub fn with_errors_shown(spec: &RunSpec) -> Option<RunSpec> {
    let line = spec.case_command.as_ref().filter(|line| line.contains("2>"))?;
    let redirection = pattern!(r"(?:> ?[0-9A-Za-z_./]+ +)?2> ?(?:&1|[0-9A-Za-z_./]+)");
    let shown = redirection.replace_all(line, ">&2");
    (shown != *line).then(|| {
        let mut spec = spec.clone();
        spec.replace_command(shown.into_owned());
        spec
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

/// A program that the problem's command or scripts start, that the run missed, and that is not
/// installed.
fn missing_program(
    case: &Case,
    program: &Program,
    ran: &Ran,
    executor: &Executor,
) -> Option<String> {
    let line = case.kind.command()?;
    let reported: Vec<_> = shell::reported_missing(&ran.stderr).collect();
    if reported.is_empty() {
        return None;
    }
    // No build makes a shell script, so one that nobody has was most likely left out of `files`.
    let is_forgotten_script = |path: &&&str| {
        let name = file_name(path);
        name.ends_with(".sh")
            && line
                .split(|c: char| c.is_whitespace() || ";|&()".contains(c))
                .any(|word| word == **path)
            && !program.has_file_named(name)
            && !case.files.iter().any(|file| file.name() == name)
    };
    if let Some(path) = reported.iter().find(is_forgotten_script) {
        return Some((*path).to_owned());
    }
    absent_programs(case, program, executor)
        .into_iter()
        .find(|name| reported.contains(&name.as_str()))
}

/// The programs that seem to be started by the case's command or its scripts, and are not installed.
fn absent_programs(case: &Case, program: &Program, executor: &Executor) -> Vec<String> {
    let is_absent = |name: &String| {
        !Path::new(name).starts_with("/tmp") && executor.toolchains.find_untrusted(name).is_err()
    };
    // A command that changes the PATH may be looking for what the submission should have made.
    let scripts = scripts_of(case, program).into_iter().filter(|script| !script.contains("PATH="));
    scripts.flat_map(|script| shell::programs_started_by(&script)).filter(is_absent).collect()
}

/// The case's command, and those of the problem's files that it runs, or that one of those runs.
fn scripts_of(case: &Case, program: &Program) -> Vec<String> {
    let mut scripts = Vec::from_iter(case.kind.command().map(str::to_owned));
    let mut unused: Vec<_> = case.files.iter().chain(&program.supplied).collect();
    while let Some(index) =
        unused.iter().position(|file| scripts.iter().any(|script| shell::may_run(script, file)))
    {
        scripts.extend(shell::commands_in(unused.swap_remove(index)));
    }
    scripts
}

/// Whether a command that has passed could lack a tool, so that its errors are worth a look.
pub fn may_lack_tool(case: &Case, program: &Program, executor: &Executor) -> bool {
    let is_indirect = |line: &str| {
        [" -m ", " -jar ", " -exec ", "sh -c ", "; $", "! $"].iter().any(|sign| line.contains(sign))
    };
    case.kind.command().is_some_and(is_indirect)
        || !absent_programs(case, program, executor).is_empty()
}

/// Says so if these `errors` show that a command has passed without a tool that it starts, as
/// `! lint x | grep error` does.
pub fn in_pass(
    case: &Case,
    program: &Program,
    executor: &Executor,
    errors: &str,
) -> Option<String> {
    if errors.is_empty() {
        return None;
    }
    let of_runtime =
        pattern!(r"(?m)(?:python[0-9.]*: No module named|Unable to access jarfile) (\S+)$");
    let of_runtime = of_runtime.captures_iter(errors).map(|found| found.extract::<1>().1[0]);
    let is_absent = |name: &&str| {
        !name.contains(['.', '/'])
            && executor.toolchains.find_untrusted(name).is_err()
            && !errors.contains(&format!(": {name}: No such"))
            || errors.contains(&format!("make: {name}: No such"))
    };
    let scripts = scripts_of(case, program);
    let is_counted_on = |name: &&str| {
        let lines =
            || scripts.iter().flat_map(|script| script.lines()).filter(|line| line.contains(name));
        let provides = |line: &str| {
            ["||", "command -v", "which ", "type ", "source ", ". ./", "PATH="]
                .iter()
                .any(|sign| line.contains(sign))
        };
        lines().next().is_some()
            && !lines().any(provides)
            && !program.has_file_named(name)
            && !is_in_own_source(program, name)
    };
    let name =
        shell::reported_missing(errors).filter(is_absent).chain(of_runtime).find(is_counted_on)?;
    Some(format!(
        "the command passes without `{name}`, which is not there; install it, or supply it in `files`"
    ))
}

/// Such a name may be that of the student's own function, or of a program that their script starts.
fn is_in_own_source(program: &Program, name: &str) -> bool {
    let own = program
        .files()
        .iter()
        .filter(|file| program.supplied.iter().all(|given| given.path != file.path));
    own.filter_map(shell::commands_in).any(|script| script.contains(name))
}

/// The run of a failed command's pytest alone, if the command keeps its tracebacks from being seen.
pub fn with_tracebacks_shown(spec: &RunSpec) -> Option<RunSpec> {
    let line = spec.case_command.as_ref().filter(|line| line.contains("pytest"))?;
    let hiding =
        pattern!(r"(pytest[^|;&>\n]*)(?:> *[0-9A-Za-z_./]+|\|[^|;&\n][^;&\n]*)|--tb=(?:no|line)");
    let shown = hiding.replace_all(line, "$1");
    (shown != *line).then(|| {
        let mut spec = spec.clone();
        spec.replace_command(format!("exec >&2; {shown}"));
        spec
    })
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
pub fn in_conversation(program: &Ran, interactor: &Ran) -> Option<String> {
    const SLOW: &str = "the interactor kept the program waiting until its time was up; make it faster, or raise `time`";
    let (program, interactor) = (program.usage, interactor.usage);
    let is_held_up = program.exceeded == Some(Exceeded::Wall)
        && interactor.cpu > program.wall / 2
        && interactor.cpu > program.cpu * 4;
    is_held_up.then(|| SLOW.into())
}
