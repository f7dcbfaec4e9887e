//! The kinds of case, each with the fields that only it has.
//!
//! `grade/kinds/` says how each is run and assessed. The methods here are all that the rest of the
//! judge needs to know of a kind.

use serde::Serialize;

use super::{Data, Digest, Suite, Test};

#[derive(Clone, Debug, Serialize)]
pub enum Kind {
    Run(Run),
    Call(Call),
    Command(Command),
    Suite(Suite),
}

/// The name of a file that a program must write, and its content. Content that the problem leaves
/// out is `None` until the reference supplies it.
pub type ExpectedFile = (String, Option<Data>);

/// Runs the program, and compares what it prints.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Run {
    pub args: Vec<String>,
    /// The arguments under which a submission's own data must not be found.
    pub absent: Vec<String>,
    /// Whether `expected` is an output of the reference's in which `extract` finds nothing.
    pub has_no_values: bool,
    /// This is `None` until the reference supplies it, and where the output is not compared.
    pub expected: Option<Data>,
    pub expected_files: Vec<ExpectedFile>,
}

/// Imports the submission, and evaluates `code`.
#[derive(Clone, Debug, Serialize)]
pub struct Call {
    pub setup: String,
    pub code: String,
    pub result: CallResult,
    /// What it must print. This is `None` where that is not compared.
    pub prints: Option<Data>,
    /// The submission must define these names itself, though Python has built-ins of these names.
    pub defines: Vec<String>,
    pub context: CallContext,
    pub expected_files: Vec<ExpectedFile>,
}

/// What a call learns from the rest of its problem. Nobody writes these in `problem.toml`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CallContext {
    /// The variables of the case that never replace a submission's own of the same name.
    pub arguments: Vec<String>,
    /// Whether a reference has shown that the functions do not read `arguments` as globals.
    pub has_reference: bool,
    /// The functions that the case defines for its own use, and not to stand in for a submission's.
    pub helpers: Vec<String>,
    /// The functions that this call and the visible ones test.
    pub tested: Vec<String>,
    /// If it is to raise `TypeError`, this is the code of visible calls that are not to.
    pub working: Vec<String>,
    /// The names in the call that the reference imports, and that a submission may therefore lack.
    pub imported: Vec<String>,
    /// The built-ins in the call that the reference defines in its own way.
    pub redefined: Vec<String>,
    /// The line of the call at which the reference raises the exception.
    pub raises_at: Option<u32>,
    /// Whether the case's checker is written for values, and not for a program's output.
    pub has_value_checker: bool,
    /// Whether the reference returned `None` from a call that is judged by what it prints.
    pub reference_returned_none: bool,
    /// Whether the call must return `None` too, because its function returns values elsewhere.
    pub must_return_none: bool,
    /// Whether the last digits of its floats depend only on the order of the arithmetic.
    pub has_rounding_noise: bool,
    /// Whether the problem has `forgive = false`.
    pub strict: bool,
}

#[derive(Clone, Debug, Serialize)]
pub enum CallResult {
    /// The value, as a literal. It is `None` until the reference supplies it.
    Returns(Option<Data>),
    /// The name of an exception.
    Raises(String),
    /// Any value will do, since the call is judged by what it prints.
    Unchecked,
}

/// Runs a shell command in the submission's folder. It passes by its exit code.
#[derive(Clone, Debug, Serialize)]
pub struct Command {
    pub line: String,
    pub expected: Option<Data>,
    /// Whether its output is judged even without `expected`, because the case has its own `compare`.
    pub compares_output: bool,
    pub expected_files: Vec<ExpectedFile>,
}

impl Call {
    pub fn returns_none(&self) -> bool {
        matches!(&self.result, CallResult::Returns(Some(value)) if value.digest == Digest::of_bytes(b"None"))
    }

    pub fn raises(&self) -> Option<&str> {
        match &self.result {
            CallResult::Raises(name) => Some(name),
            CallResult::Returns(_) | CallResult::Unchecked => None,
        }
    }
}

impl Kind {
    /// The text from the problem that says what is run: arguments, code or a command.
    pub fn source(&self) -> Vec<&str> {
        match self {
            Self::Run(run) => run.args.iter().map(String::as_str).collect(),
            Self::Call(call) => vec![&call.setup, &call.code],
            Self::Command(Command { line, .. }) | Self::Suite(Suite { line, .. }) => vec![line],
        }
    }

    /// The shell command that it runs, if it runs one.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Command(Command { line, .. }) | Self::Suite(Suite { line, .. }) => Some(line),
            Self::Run(_) | Self::Call(_) => None,
        }
    }

    /// The expected output or value, where it is known.
    pub fn expected(&self) -> Option<&Data> {
        match self {
            Self::Run(Run { expected, .. })
            | Self::Command(Command { expected, .. })
            | Self::Call(Call { result: CallResult::Returns(expected), .. }) => expected.as_ref(),
            Self::Call(_) | Self::Suite(_) => None,
        }
    }

    /// Whether the program is told of `path` in its arguments, so that it must not know that name.
    pub fn passes_path(&self, path: &str) -> bool {
        match self {
            Self::Run(run) => run.args.iter().any(|word| word == path),
            Self::Call(call) => call.code.contains(path),
            _ => self.command().is_some_and(|line| {
                let arguments = line
                    .split("{run}")
                    .skip(1)
                    .flat_map(|rest| rest.split([';', '|', '&', '<', '>']).next());
                arguments.flat_map(str::split_whitespace).any(|word| word == path)
            }),
        }
    }

    /// Replaces the output that a run or a command must have.
    pub fn set_expected(&mut self, output: Option<Data>) {
        if let Self::Run(Run { expected, .. }) | Self::Command(Command { expected, .. }) = self {
            *expected = output;
        }
    }

    /// Each text that the program must print or write.
    pub fn printed_answers_mut(&mut self) -> Vec<&mut Data> {
        match self {
            Self::Run(Run { expected: text, expected_files, .. })
            | Self::Command(Command { expected: text, expected_files, .. })
            | Self::Call(Call { prints: text, expected_files, .. }) => expected_files
                .iter_mut()
                .filter_map(|(_, data)| data.as_mut())
                .chain(text)
                .collect(),
            Self::Suite(_) => Vec::new(),
        }
    }

    /// What a call must print, where that is compared.
    pub fn prints(&self) -> Option<&Data> {
        if let Self::Call(call) = self { call.prints.as_ref() } else { None }
    }

    pub fn expected_files(&self) -> &[ExpectedFile] {
        match self {
            Self::Run(Run { expected_files, .. })
            | Self::Call(Call { expected_files, .. })
            | Self::Command(Command { expected_files, .. }) => expected_files,
            Self::Suite(_) => &[],
        }
    }

    /// The paths of the files that a run is to write.
    pub fn written_files(&self) -> Vec<&str> {
        match self {
            Self::Suite(suite) => suite.written_files().into(),
            _ => self.expected_files().iter().map(|(name, _)| name.as_str()).collect(),
        }
    }

    /// The tests that one run reports. Most kinds have none.
    pub fn tests(&self) -> &[Test] {
        if let Self::Suite(suite) = self { &suite.tests } else { &[] }
    }

    pub(super) fn tests_mut(&mut self) -> Option<&mut Vec<Test>> {
        if let Self::Suite(suite) = self { Some(&mut suite.tests) } else { None }
    }

    /// Whether the reference must supply its expected output.
    pub(super) fn needs_output_from_reference(&self) -> bool {
        matches!(
            self,
            Self::Run(Run { expected: None, .. })
                | Self::Call(Call { result: CallResult::Returns(None), .. })
                | Self::Command(Command { expected: None, compares_output: true, .. })
        )
    }

    /// Whether the reference must supply the content of a file, or the list of tests.
    pub fn needs_files_or_tests_from_reference(&self) -> bool {
        match self {
            Self::Suite(suite) => suite.tests.is_empty(),
            _ => self.expected_files().iter().any(|(_, content)| content.is_none()),
        }
    }
}
