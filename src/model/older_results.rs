//! Reads older results, whose remarks have only a sentence and no typed cause.
//!
//! This is the only code that reads the judge's own English. The sentences here are those that the
//! first release wrote, so they must not change when the current messages are reworded.

use std::collections::HashSet;

use super::{Cause, End, ProblemResult, Verdict};

const SIGNALS: [(&str, i32); 5] = [
    ("crashed with SIGSEGV", libc::SIGSEGV),
    ("crashed with SIGBUS", libc::SIGBUS),
    ("crashed with SIGFPE", libc::SIGFPE),
    ("crashed with SIGABRT", libc::SIGABRT),
    ("crashed with SIGILL", libc::SIGILL),
];

/// Fills in each missing cause in `problem`, where the stored sentence shows what it is.
pub fn recover_causes(problem: &mut ProblemResult) {
    let cases = problem.submissions.iter().flat_map(|row| &row.cases);
    let ungraded: HashSet<_> = cases
        .filter(|case| case.verdict == Verdict::JudgeError)
        .filter_map(|case| Some((&case.name, case.reason.as_deref()?)))
        .collect();
    let remarks = problem.remarks.errors.iter_mut().chain(&mut problem.remarks.warnings);
    for remark in remarks.filter(|remark| remark.cause == Cause::Other) {
        let text = remark.text.as_str();
        if text.starts_with("suspect case ") {
            remark.cause = Cause::SuspectCase;
        } else if text.starts_with("the policy or the weight has changed") {
            remark.cause = Cause::PolicyChanged;
        } else if text.starts_with("the problem has changed since the other students") {
            remark.cause = Cause::ProblemChanged;
        } else if text.starts_with("the reference ") && text.contains(" cannot be run: ") {
            remark.cause = Cause::Reference;
        } else if text.starts_with("case ") || text.starts_with("cases ") {
            // The sentence names only the first few cases, but each of them repeats its reason.
            let quoted = ungraded.iter().filter(|(_, reason)| text.contains(reason));
            let meant: HashSet<_> = quoted.map(|&(name, _)| name).collect();
            let names = problem.cases.iter().map(|case| &case.name).filter(|n| meant.contains(n));
            remark.cause = Cause::FaultyCases { cases: names.map(|n| n.to_string()).collect() };
        }
    }
    // An attempt that did not count was stored without hints, which it needs if it counts later.
    for case in problem.other_attempts.iter_mut().flat_map(|row| &mut row.cases) {
        let Some(reason) = case.reason.as_deref().filter(|_| case.hint.is_none()) else { continue };
        let code = reason.strip_prefix("exited with code ").and_then(|code| code.parse().ok());
        let signal = SIGNALS.iter().find(|(words, _)| reason.starts_with(words));
        case.crash = code.map(End::Exited).or(signal.map(|&(_, signal)| End::Signaled(signal)));
    }
}
