//! Verdicts, and the rule that reaches one from how a run ended and what the comparison said.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{End, Exceeded, Limits, Usage, show_size, show_time};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CompileError,
    Missing,
    Skipped,
    JudgeError,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::WrongAnswer => "wrong_answer",
            Self::TimeLimit => "time_limit",
            Self::MemoryLimit => "memory_limit",
            Self::OutputLimit => "output_limit",
            Self::RuntimeError => "runtime_error",
            Self::CompileError => "compile_error",
            Self::Missing => "missing",
            Self::Skipped => "skipped",
            Self::JudgeError => "judge_error",
        }
    }

    /// Whether the submission is to blame.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped | Self::JudgeError)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The exit code that a case asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ExitCode {
    Is(i32),
    Any,
}

/// The verdict on a run that did not end as its case asks, with the reason in plain words. `None`
/// leaves the verdict to the comparison.
///
/// Limits come before signals, since the sandbox's own kill looks like a crash. `out_of_memory` says
/// that the language's runtime reported running out, which it may do before the sandbox sees it.
pub fn fault(
    usage: &Usage,
    limits: &Limits,
    wanted: ExitCode,
    out_of_memory: bool,
) -> Option<(Verdict, String)> {
    let (cpu, wall) = (show_time(usage.cpu), show_time(usage.wall));
    let memory = || {
        (
            Verdict::MemoryLimit,
            format!("needed more than the {} of memory allowed", show_size(limits.memory)),
        )
    };
    Some(match (usage.exceeded, usage.end, wanted) {
        (Some(Exceeded::Cpu), ..) => (
            Verdict::TimeLimit,
            format!(
                "used {cpu} of CPU time ({wall} by the clock); the limit is {}",
                show_time(limits.time)
            ),
        ),
        (Some(Exceeded::Wall), ..) => (
            Verdict::TimeLimit,
            format!(
                "took {wall} by the clock but only {cpu} of CPU time: it is probably sleeping, or waiting for input that never comes"
            ),
        ),
        (Some(Exceeded::Memory), ..) => memory(),
        (Some(Exceeded::Output), ..) => (
            Verdict::OutputLimit,
            format!("printed more than the {} allowed", show_size(limits.output)),
        ),
        (Some(Exceeded::Disk), ..) => (
            Verdict::OutputLimit,
            format!("wrote too many files, or more than the {} allowed", show_size(limits.disk)),
        ),
        (Some(Exceeded::Processes), ..) => (
            Verdict::RuntimeError,
            format!("started more than {} processes and threads", limits.processes),
        ),
        (None, End::Exited(code), ExitCode::Is(wanted)) if code == wanted => return None,
        (None, end, _) if out_of_memory && end != End::Exited(0) => memory(),
        (None, End::Exited(_), ExitCode::Any) => return None,
        (None, End::Exited(code), ExitCode::Is(0)) => {
            (Verdict::RuntimeError, format!("exited with code {code}"))
        }
        (None, End::Exited(code), ExitCode::Is(wanted)) => (
            Verdict::WrongAnswer,
            format!("exited with code {code}, but this case expects {wanted}"),
        ),
        (None, End::Signaled(signal), _) => {
            (Verdict::RuntimeError, format!("crashed with {}", signal_name(signal)))
        }
    })
}

fn signal_name(signal: i32) -> String {
    let name = match signal {
        libc::SIGSEGV => "SIGSEGV (segmentation fault)",
        libc::SIGABRT => "SIGABRT (aborted)",
        libc::SIGFPE => "SIGFPE (arithmetic error)",
        libc::SIGBUS => "SIGBUS (bad memory access)",
        libc::SIGILL => "SIGILL (illegal instruction)",
        libc::SIGTRAP => "SIGTRAP (trap)",
        libc::SIGSYS => "SIGSYS (forbidden system call)",
        libc::SIGPIPE => "SIGPIPE (wrote to a closed pipe)",
        libc::SIGALRM => "SIGALRM (alarm)",
        libc::SIGINT => "SIGINT (interrupted)",
        libc::SIGTERM => "SIGTERM (terminated)",
        libc::SIGKILL => "SIGKILL (killed)",
        _ => return format!("signal {signal}"),
    };
    name.to_owned()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn joins_the_ending_and_the_case() {
        use {End::*, ExitCode::*, Verdict::*};
        let killed = Signaled(libc::SIGKILL);
        let table = [
            (None, Exited(0), Is(0), false, None),
            (None, Exited(0), Is(0), true, None),
            (None, Exited(3), Is(3), false, None),
            (None, Exited(3), Any, false, None),
            (None, Exited(3), Is(0), false, Some(RuntimeError)),
            (None, Exited(0), Is(3), false, Some(WrongAnswer)),
            (None, Exited(1), Any, true, Some(MemoryLimit)),
            (None, Signaled(libc::SIGSEGV), Any, false, Some(RuntimeError)),
            (None, Signaled(libc::SIGABRT), Is(0), true, Some(MemoryLimit)),
            (Some(Exceeded::Cpu), Exited(0), Is(0), false, Some(TimeLimit)),
            (Some(Exceeded::Wall), killed, Any, false, Some(TimeLimit)),
            (Some(Exceeded::Memory), killed, Is(0), false, Some(MemoryLimit)),
            (Some(Exceeded::Output), killed, Is(0), false, Some(OutputLimit)),
            (Some(Exceeded::Disk), Exited(1), Is(0), false, Some(OutputLimit)),
            (Some(Exceeded::Processes), killed, Is(0), false, Some(RuntimeError)),
        ];
        for (exceeded, end, wanted, out_of_memory, verdict) in table {
            let zero = Duration::ZERO;
            let usage = Usage {
                end,
                exceeded,
                stopped: false,
                cpu: zero,
                wall: zero,
                stalled: zero,
                memory: 0,
            };
            let found = fault(&usage, &Limits::CASE, wanted, out_of_memory);
            assert_eq!(
                found.map(|(verdict, _)| verdict),
                verdict,
                "{exceeded:?} {end:?} {wanted:?}"
            );
        }
    }
}
