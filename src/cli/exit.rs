//! Exit codes, and the errors that end a command.

use std::io::Write;

use crate::model::{ProblemResult, Results, SubmissionResult, Verdict, escape_controls};
use crate::pipeline::{Failure, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// Some submission did worse than required.
    Short = 1,
    /// Nothing was graded.
    Refused = 2,
    /// A failure of the judge or of the problem left something ungraded.
    Ungraded = 3,
}

impl Exit {
    /// With `fail_under`, only a submission's share of the points counts.
    pub fn of(results: &Results, fail_under: Option<f64>) -> Self {
        let is_ungraded = |problem: &ProblemResult| {
            !problem.remarks.errors.is_empty()
                || problem
                    .submissions
                    .iter()
                    .any(|row| row.verdict == Verdict::JudgeError && row.score.is_none())
        };
        let falls_short = |row: &SubmissionResult| match fail_under {
            Some(percent) => {
                row.score.is_some_and(|score| score * 100.0 < percent * row.max_score - 1e-9)
            }
            None => row.fell_short(),
        };
        if results.problems.iter().any(is_ungraded) {
            Self::Ungraded
        } else if results.problems.iter().flat_map(ProblemResult::graded).any(falls_short) {
            Self::Short
        } else {
            Self::Success
        }
    }
}

/// Prints a failure to standard error, and returns its exit code.
pub fn print_failure(failure: &Failure) -> Exit {
    let red = anstyle::AnsiColor::Red.on_default().bold();
    for message in &failure.messages {
        let message = escape_controls(message.as_bytes());
        let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {message}");
    }
    match failure.stage {
        Stage::Refused => Exit::Refused,
        Stage::Ungraded => Exit::Ungraded,
    }
}
