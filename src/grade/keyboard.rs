//! Programs that are right at a keyboard, where lines come one at a time and Enter can always be pressed.

use bstr::ByteSlice;
use serde::Serialize;

use super::kinds::{kind_of, with_named_starts};
use super::obstacle;
use super::outcome::Outcome;
use crate::exec::Program;
use crate::language;
use crate::model::{Case, Data, File, Kind, Note, NoteKind, Problem, RunSpec};

/// Nobody types a longer input.
const MOST_LINES: usize = 5000;
const LARGEST: u64 = 1 << 16;

const PACED: &str = "The program loses input that arrives all at once, so it was given one line at a time. \
    Make one reader, and use it for every line.";
const ENTER: &str = "The program waits for Enter before it ends, so that was pressed.";
const CRLF: &str = "The program counts on the line ends of Windows, so its input was given those.";
const CUTS_TWO: &str = "it passes only with the line ends of a Windows console; \
    give its `score` in the adjustments file";
const RAW: &str = "it passes only if each `read` gets one line, as at a keyboard; \
    give its `score` in the adjustments file";
const IN_COMMAND: &str = "it was written for a keyboard, and the command gives it all input at once; \
    move that to the case's `input`, or give its `score` in the adjustments file";

const SPLITS_IN_COMMAND: &str = "it counts on the line ends of Windows, and the command writes its input without them; \
    move that to the case's `input` or `files`, or give its `score` in the adjustments file";
const SKIPS: &str = "it drops the input that is waiting, of which a keyboard has none; give its `score` in the adjustments file";
const IN_CONVERSATION: &str = "it may only be waiting for Enter before it ends, which the interactor does not press; \
    give its `score` in the adjustments file";

/// How far a problem lets a program count on a keyboard.
#[derive(Clone, Copy, Serialize)]
pub struct Keyboard {
    /// This is false for a package, and under `forgive = false`.
    pub is_allowed: bool,
    /// The reference calls `read` itself, so that to split lines is a part of the task.
    is_about_reading: bool,
    /// Some case has CRLF or speaks of it, so that to know both line ends is a part of the task.
    is_about_line_ends: bool,
}

impl Keyboard {
    pub fn of(problem: &Problem) -> Self {
        let calls_read = |file: &File| {
            language::c::is_source(file)
                && file.data.head(1 << 20).is_ok_and(|text| text.contains_str("read("))
        };
        let has_any = |data: &Data, signs: &[&str]| {
            data.len <= LARGEST
                && data.bytes().is_ok_and(|text| signs.iter().any(|sign| text.contains_str(sign)))
        };
        let minds_line_ends = |case: &Case| {
            let mut given = case.files.iter().map(|file| &file.data).chain([&case.input]);
            given.any(|data| has_any(data, &["\r\n"]))
                || case.kind.expected().is_some_and(|data| {
                    has_any(data, &["CRLF"])
                        || data.head(3).is_ok_and(|text| text.trim_ascii() == b"LF")
                })
                || ["crlf", "unix"].iter().any(|sign| case.name.to_lowercase().contains(sign))
        };
        Self {
            is_about_line_ends: problem.cases.iter().any(minds_line_ends),
            is_allowed: !problem.handin.strict && problem.package.is_none(),
            is_about_reading: problem.reference_files().unwrap_or_default().iter().any(calls_read),
        }
    }

    /// Whether a program that counts on the line ends of Windows is given them.
    pub fn gives_crlf(self) -> bool {
        self.is_allowed && !self.is_about_line_ends
    }

    /// The run of `spec` at a keyboard, if that could undo this `failure`.
    pub fn run(
        self,
        case: &Case,
        program: &Program,
        spec: &RunSpec,
        failure: &Outcome,
    ) -> Option<RunSpec> {
        let habits = program.habits();
        let counts_on_crlf = habits.counts_on_crlf && self.gives_crlf();
        let may_pace = habits.takes_one_line
            || habits.mixes_readers
            || habits.reads_descriptor && !self.is_about_reading;
        let presses_enter = (habits.waits_for_enter && has_run_out(failure)
            || habits.ends_by_waiting && !failure.ending.is_as_required())
            && (kind_of(case).starts_program() || with_named_starts(case, program).is_some());
        let is_typed = self.is_allowed
            && case.input.len <= LARGEST
            && case.interactor().is_none()
            && !matches!(case.kind, Kind::Suite(_));
        let input = (is_typed && (may_pace || presses_enter || counts_on_crlf))
            .then(|| case.input.bytes().ok())??;
        let mut typed = spec.clone();
        typed.provisions.paced_input =
            may_pace && (2..=MOST_LINES).contains(&input.lines().count());
        let end: &[u8] = if input.is_empty() || input.ends_with(b"\n") { b"" } else { b"\n" };
        let waits_twice = || {
            ["input();input()", "input(); input()", "\ninput()\ninput()"]
                .iter()
                .any(|own| program.source_has(own))
        };
        let enters = match presses_enter {
            true if waits_twice() => 3,
            true => 1,
            false => 0,
        };
        let keys = [&input[..], end, &b"\n".repeat(enters)].concat();
        let has_crlf = counts_on_crlf && !input.is_empty() && !input.contains(&b'\r');
        typed.stdin = Data::new(if has_crlf { keys.replace("\n", "\r\n") } else { keys });
        let files = program.supplied.iter().chain(&case.files);
        typed.place(files.filter(|_| counts_on_crlf).filter_map(with_crlf));
        let has_crlf = has_crlf || typed.files.len() > spec.files.len();
        (presses_enter || has_crlf || typed.provisions.paced_input).then_some(typed)
    }

    /// What counts, where the `usual` run fails and the `typed` one, of `spec`, passes.
    pub fn settle(
        program: &Program,
        spec: &RunSpec,
        usual: (Outcome, Data),
        mut typed: (Outcome, Data),
    ) -> (Outcome, Data) {
        let is_paced = spec.provisions.paced_input;
        if program.habits().counts_on_crlf && !is_paced {
            // To cut two characters off a line may as well be a mistake.
            if !program.source_has(r"\r") {
                return (obstacle::leave_to_staff(usual.0, CUTS_TWO), usual.1);
            }
            typed.0.findings.note = Some(Note::new(NoteKind::ReadAs, CRLF));
            return typed;
        }
        if is_paced && !program.habits().takes_one_line {
            return (obstacle::leave_to_staff(usual.0, RAW), usual.1);
        }
        // A program that waits before it has printed anything has read a line too many.
        if !is_paced && has_run_out(&usual.0) && usual.1.len == 0 && typed.1.len > 0 {
            return usual;
        }
        typed.0.findings.note =
            Some(Note::new(NoteKind::ReadAs, if is_paced { PACED } else { ENTER }));
        typed
    }

    /// Leaves a failure to staff if a command or an interactor supplies the input, which therefore cannot be typed.
    pub fn doubt_in_command(self, case: &Case, program: &Program, failure: Outcome) -> Outcome {
        let is_fed = |line: &str| {
            let line = language::with_named_starts_as_run(line, |_| false);
            language::pattern!(r"(?:\|[^;|&]*|do )\{run\}|\{run\}[^;|&]*<").is_match(&line)
                || case.kind.command().is_some_and(|own| own.contains(".sh"))
                || program.supplied.iter().chain(&case.files).any(|own| {
                    own.extension() == "py" && own.data.start_of_text(1 << 16).contains("input=")
                })
        };
        if self.is_allowed && has_run_out(&failure) && program.source_has("System.in.available()") {
            return obstacle::leave_to_staff(failure, SKIPS);
        }
        let loses_input_silently = || {
            failure.stderr.contains("kind: Empty")
                || program.source_has("readline/promises")
                || program.own_files().into_iter().any(language::keyboard::asks_several_questions)
        };
        let is_in_doubt = self.is_allowed
            && case.kind.command().is_some_and(is_fed)
            && (language::identifiers(&failure.errors()).any(language::is_end_of_input)
                || loses_input_silently())
            && (program.habits().takes_one_line || program.habits().waits_for_enter);
        if self.is_allowed
            && case.interactor().is_some()
            && program.habits().waits_for_enter
            && has_run_out(&failure)
        {
            return obstacle::leave_to_staff(failure, IN_CONVERSATION);
        }
        let writes_text =
            |line: &str| line.contains("printf ") || line.contains("echo ") || is_fed(line);
        if self.gives_crlf()
            && case.kind.command().is_some_and(writes_text)
            && [r#"split("\r\n")"#, r#"useDelimiter("\r\n")"#, r"split('\r\n')"]
                .iter()
                .any(|sign| program.source_has(sign))
        {
            return obstacle::leave_to_staff(failure, SPLITS_IN_COMMAND);
        }
        if is_in_doubt { obstacle::leave_to_staff(failure, IN_COMMAND) } else { failure }
    }
}

/// A text file of data, as an editor on Windows would have saved it.
fn with_crlf(file: &File) -> Option<File> {
    let is_data = ["txt", "csv", "tsv", "dat", "in", "log", ""].contains(&file.extension());
    let text = (is_data && file.data.len <= LARGEST).then(|| file.data.bytes().ok())??;
    let has_lf =
        text.contains(&b'\n') && text.find_byteset(b"\r\0").is_none() && !text.starts_with(b"#!");
    has_lf.then(|| File { data: Data::new(text.replace("\n", "\r\n")), ..file.clone() })
}

fn has_run_out(failure: &Outcome) -> bool {
    language::identifiers(&failure.stderr).any(language::is_end_of_input)
}
