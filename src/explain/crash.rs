//! Hints for programs that crash: the exception and the student's line, or what the signal means.

use crate::language::{self, Crash};
use crate::model::{CaseInfo, CaseResult, End, Excerpts, Hint, ProblemResult, Verdict, shorten};

const SIGNAL_HINTS: [(i32, &str); 5] = [
    (
        libc::SIGSEGV,
        "Your program used memory that is not its own (SIGSEGV), usually through an index out of range, a null or dangling pointer, or endless recursion.",
    ),
    (libc::SIGBUS, "Your program used a bad address (SIGBUS), usually through a stray pointer."),
    (
        libc::SIGFPE,
        "Your program made an impossible integer operation (SIGFPE), usually a division or a remainder by zero.",
    ),
    (
        libc::SIGABRT,
        "Your program was aborted (SIGABRT), usually by a failed assertion, a double free, or a write past the end of an array.",
    ),
    (
        libc::SIGILL,
        "Your program reached code that the compiler took to be impossible (SIGILL), usually a function that ends without returning its value.",
    ),
];

/// Gives a hint to each crash that has none yet. An attempt that does not count gets its hints too,
/// since how a program ended is known only in the run that graded it.
pub fn add_hints(problem: &mut ProblemResult, excerpts: &Excerpts) {
    for row in problem.submissions.iter_mut().chain(&mut problem.other_attempts) {
        let language = row.language.as_deref().unwrap_or_default();
        for (info, case) in problem.cases.iter().zip(&mut row.cases) {
            if case.verdict == Verdict::RuntimeError && case.hint.is_none() {
                let stderr = excerpts.text(case.stderr).unwrap_or_default();
                case.hint = hint(language, info, case, stderr);
            }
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
    match case.crash? {
        End::Exited(_) => {
            let is_right = case.output_digest == info.expected_digest && info.expected.is_some();
            let text = "Your output is right, but your program must also exit with code 0.";
            is_right.then(|| Hint::new("exit_code", text))
        }
        End::Signaled(signal) => {
            let (_, text) = SIGNAL_HINTS.into_iter().find(|&(known, _)| known == signal)?;
            language::is_native(language).then(|| Hint::new("crash", text))
        }
    }
}
