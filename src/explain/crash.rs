//! Hints for programs that crash: the exception and the student's line, or what the signal means.

use crate::language::{self, Crash};
use crate::model::{CaseInfo, CaseResult, Excerpts, Hint, ProblemResult, Verdict, shorten};

pub fn add_hints(problem: &mut ProblemResult, excerpts: &Excerpts) {
    for row in &mut problem.submissions {
        let language = row.language.as_deref().unwrap_or_default();
        for (info, case) in problem
            .cases
            .iter()
            .zip(&mut row.cases)
            .filter(|(_, case)| case.verdict == Verdict::RuntimeError)
        {
            case.hint = hint(language, info, case, excerpts.text(case.stderr).unwrap_or_default());
        }
    }
}

fn hint(language: &str, info: &CaseInfo, case: &CaseResult, stderr: &str) -> Option<Hint> {
    if let Some(Crash { kind, message, place }) = language::read_crash(language, stderr) {
        let place =
            place.map(|(file, line)| format!(" at line {line} of {file}")).unwrap_or_default();
        let message = if message.is_empty() {
            message
        } else {
            format!(": {}", shorten(message.trim_end_matches('.'), 120))
        };
        let stop = if message.ends_with(['?', '!']) { "" } else { "." };
        return Some(Hint::new(
            "crash",
            format!("Your program stopped with {kind}{place}{message}{stop}"),
        ));
    }
    let reason = case.reason.as_deref()?;
    if reason.starts_with("exited")
        && case.output_digest == info.expected_digest
        && info.expected.is_some()
    {
        return Some(Hint::new(
            "exit_code",
            "Your output is right, but your program must also exit with code 0.",
        ));
    }
    let meanings = [
        (
            "SIGSEGV",
            "Your program used memory that is not its own (SIGSEGV), usually through an index out of range, a null or dangling pointer, or endless recursion.",
        ),
        ("SIGBUS", "Your program used a bad address (SIGBUS), usually through a stray pointer."),
        (
            "SIGFPE",
            "Your program made an impossible integer operation (SIGFPE), usually a division or a remainder by zero.",
        ),
        (
            "SIGABRT",
            "Your program was aborted (SIGABRT), usually by a failed assertion, a double free, or a write past the end of an array.",
        ),
        (
            "SIGILL",
            "Your program reached code that the compiler took to be impossible (SIGILL), usually a function that ends without returning its value.",
        ),
    ];
    let is_native = language::is_native(language);
    meanings
        .into_iter()
        .find(|(signal, _)| is_native && reason.contains(signal))
        .map(|(_, text)| Hint::new("crash", text))
}
