//! Detects a run that failed because of the machine or the problem, not the submission.

use crate::language;
use crate::model::{Case, End, Exceeded, Isolation, Ran, shorten};

/// Says what kept the run from succeeding, if that was not the submission's fault.
pub fn in_run(case: &Case, ran: &Ran, isolation: Isolation) -> Option<String> {
    let End::Exited(code) = ran.usage.end else { return None };
    if isolation == Isolation::Landlock
        && ran.usage.exceeded.is_none()
        && let Some(feature) = language::lacks_shared_memory(&ran.stderr)
    {
        return Some(format!(
            "it uses {feature}, which `landlock` isolation cannot offer; grade it under `namespaces` (see `judge doctor`)"
        ));
    }
    let is_lacking = |line: &&str| {
        line.starts_with("sh: ")
            && (line.ends_with("not found") || line.ends_with("No such file or directory"))
            && !line.contains("a.out")
    };
    // This is the shell's code for a program that it cannot find.
    if code != 127 || case.kind.command().is_none() {
        return None;
    }
    let line = shorten(ran.stderr.lines().find(is_lacking)?, 200);
    Some(format!(
        "the command needs a program that is not there ({line}); install it, or supply it in `files`"
    ))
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
