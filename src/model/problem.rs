//! A loaded problem. TOML problems and ICPC packages both end up as these values.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Arrival, Comparison, Data, ExitCode, Expectation, File, Group, Limits, Policy, Verdict,
};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// The name of its folder.
    pub id: String,
    pub title: String,
    pub dir: PathBuf,
    /// The files and folders in `dir` that it was loaded from.
    pub own_files: Vec<PathBuf>,
    /// What it is worth in a student's total. Without one, it is worth its own points.
    pub weight: Option<f64>,
    /// Other names under which it is handed in, such as `p1.c`.
    pub aliases: Vec<String>,
    pub policy: Policy,
    pub groups: Vec<Group>,
    pub cases: Vec<Case>,
    pub reference: Option<Tool>,
    pub generator: Option<Tool>,
    pub validators: Vec<Tool>,
    /// What a case has unless it or its group says otherwise.
    pub settings: Arc<Settings>,
    pub handin: Handin,
    /// Code that every student was given, which is no sign of copying.
    pub starter: Vec<File>,
    /// Extra paths that programs may read.
    pub expose: Vec<PathBuf>,
    pub own_limits: OwnLimits,
    pub stop_after_timeouts: Option<usize>,
    /// What each of its own example submissions should get, by name.
    pub expect: BTreeMap<String, Expectation>,
    pub package: Option<Package>,
    pub warnings: Vec<String>,
}

/// Limits on what runs beside the submissions.
#[derive(Clone, Copy, Debug)]
pub struct OwnLimits {
    pub build: Limits,
    pub tools: Limits,
}

impl Default for OwnLimits {
    fn default() -> Self {
        Self { build: Limits::BUILD, tools: Limits::TOOL }
    }
}

/// How a student's files become a program.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Handin {
    /// Laid over each submission.
    pub supplied: Vec<File>,
    /// Laid over submissions in the named language, in place of `supplied`.
    pub supplied_for: BTreeMap<String, Vec<File>>,
    pub required: Vec<String>,
    /// File names that settle where a program starts. The first that exists counts.
    pub entry: Vec<String>,
    /// The most bytes that may be handed in.
    pub largest: Option<u64>,
}

/// What only an ICPC package has.
#[derive(Clone, Debug)]
pub struct Package {
    /// Its labelled submissions, named by their paths under `submissions/`.
    pub examples: Vec<Submission>,
    /// The time limit is at least this many times the slowest run that must pass.
    pub multiplier: f64,
    /// A run that must time out takes at least this many times the limit.
    pub margin: f64,
    /// Whether missing that margin fails the check, or only earns a warning.
    pub strict_margin: bool,
    /// A derived limit is a multiple of this.
    pub resolution: Duration,
    /// Inputs and outputs that test the package's own validators.
    pub trials: Vec<Trial>,
}

/// A test of a problem's validators or checker.
#[derive(Clone, Debug)]
pub struct Trial {
    pub case: Case,
    /// An output for the checker. Without one, the trial is of the input validators.
    pub output: Option<Data>,
    pub valid: bool,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// An index into [`Problem::groups`].
    pub group: Option<usize>,
    pub hidden: bool,
    /// One, if not given. The tests of a suite share it, or are worth one each.
    pub points: Option<f64>,
    /// Shown when the case fails.
    pub feedback: Option<String>,
    pub input: Data,
    /// Set where the generator must first supply `input`.
    pub seed: Option<Seed>,
    /// `None` until the reference supplies it, and where the output is not compared.
    pub expected: Option<Data>,
    pub args: Vec<String>,
    pub files: Vec<File>,
    /// As for `expected`, the reference supplies content that is left out.
    pub expected_files: Vec<(String, Option<Data>)>,
    pub exit_code: ExitCode,
    pub action: Action,
    pub settings: Arc<Settings>,
    /// Arguments for each of [`Problem::validators`], if any have some.
    pub validator_args: Vec<Vec<String>>,
}

impl Case {
    pub fn new(name: impl Into<String>, input: Data, settings: &Arc<Settings>) -> Self {
        Self {
            name: name.into(),
            group: None,
            hidden: false,
            points: None,
            feedback: None,
            input,
            seed: None,
            expected: None,
            args: Vec::new(),
            files: Vec::new(),
            expected_files: Vec::new(),
            exit_code: ExitCode::Is(0),
            action: Action::Run,
            settings: Arc::clone(settings),
            validator_args: Vec::new(),
        }
    }

    /// Whether a reference would supply its expected output.
    pub fn takes_output(&self) -> bool {
        self.expected.is_none()
            && match &self.action {
                Action::Run => !self.is_interactive(),
                Action::Call { raises, .. } => raises.is_none(),
                Action::Command { .. } | Action::Test { .. } => false,
            }
    }

    /// Whether a reference would supply anything for it.
    pub fn takes_answers(&self) -> bool {
        self.takes_output() || self.leaves_files_open()
    }

    /// Whether, without a reference, it would have nothing to check.
    pub fn needs_reference(&self) -> bool {
        let checks_otherwise = self.settings.checker.is_some()
            || !self.expected_files.is_empty()
            || matches!(self.exit_code, ExitCode::Is(1..));
        self.takes_output() && (self.action != Action::Run || !checks_otherwise)
            || self.leaves_files_open()
    }

    fn leaves_files_open(&self) -> bool {
        self.expected_files.iter().any(|(_, data)| data.is_none())
            || matches!(self.action, Action::Command { junit: Some(_), .. })
    }

    pub fn is_interactive(&self) -> bool {
        self.action == Action::Run
            && self.settings.checker.as_ref().is_some_and(|checker| checker.interactive)
    }

    /// The files that a program is to write: those that are compared, and then any JUnit report.
    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        let report = match &self.action {
            Action::Command { junit: Some(junit), .. } | Action::Test { junit, .. } => Some(junit),
            _ => None,
        };
        self.expected_files.iter().map(|(name, _)| name).chain(report).map(String::as_str)
    }

    /// A case for each of the `tests` in this suite.
    pub fn tests<'a>(&'a self, tests: &'a [String]) -> impl Iterator<Item = Self> + 'a {
        tests.iter().filter_map(move |test| {
            let Action::Command { line, junit: Some(junit) } = self.action.clone() else {
                return None;
            };
            Some(Self {
                name: format!("{}/{test}", self.name),
                points: self.points.map(|points| points / tests.len() as f64),
                action: Action::Test { line, junit, suite: self.name.clone(), test: test.clone() },
                ..self.clone()
            })
        })
    }

    /// The shell command that it runs, if it runs one.
    pub fn command(&self) -> Option<&str> {
        match &self.action {
            Action::Command { line, .. } | Action::Test { line, .. } => Some(line),
            Action::Run | Action::Call { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed {
    pub seed: u64,
    /// From 1 to 100.
    pub size: u32,
}

/// What a case does with a built submission.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Action {
    Run,
    /// Import it in Python, and evaluate `code`.
    Call {
        setup: String,
        code: String,
        raises: Option<String>,
    },
    /// Run a shell command in its folder. With `junit`, the command writes that file.
    Command {
        line: String,
        junit: Option<String>,
    },
    /// One test of a suite. The first case of the suite runs `line` for them all.
    Test {
        line: String,
        junit: String,
        suite: String,
        test: String,
    },
}

/// What a problem sets for all its cases, and a group or a case may override.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    pub comparison: Comparison,
    /// Replaces `comparison`.
    pub checker: Option<Checker>,
    pub limits: Limits,
    /// Whether `limits.time` is only a ceiling, until the real limit has been derived.
    pub auto_time: bool,
    pub languages: Arc<Vec<Language>>,
    /// A command to run the program under, such as valgrind.
    pub wrapper: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Settings {
    /// The time allowed to the programs from which a limit is derived.
    pub const AUTO_CEILING: Duration = Duration::from_secs(30);
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            comparison: Comparison::default(),
            checker: None,
            limits: Limits::CASE,
            auto_time: false,
            languages: Arc::default(),
            wrapper: Vec::new(),
            env: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Checker {
    pub tool: Tool,
    pub protocol: Protocol,
    pub args: Vec<String>,
    /// Whether it talks with the program while both run.
    pub interactive: bool,
    pub scores: Scores,
}

/// What becomes of a score that a checker gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Scores {
    Ignored,
    /// An accepted case without one earns all its points.
    Count,
    /// An accepted case without one earns this many.
    CountOr(f64),
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    /// `checker input answer feedback_dir/ < output`; exit 42 accepts and 43 rejects.
    #[default]
    Icpc,
    /// `checker input output answer`; exit 0 accepts, 1 and 2 reject, 7 gives points.
    Testlib,
}

/// A program that belongs to a problem.
#[derive(Clone, Debug, Serialize)]
pub enum Tool {
    Builtin(&'static str),
    Source { name: String, files: Arc<[File]>, entry: Option<String> },
}

impl Tool {
    pub fn name(&self) -> String {
        match self {
            Self::Builtin(name) => format!("builtin:{name}"),
            Self::Source { name, .. } => name.clone(),
        }
    }
}

/// How to recognise, build and run programs of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    /// Further extensions that are compiled along with it, but do not choose it.
    pub companions: Vec<String>,
    /// File names that make a folder a project of this kind.
    pub markers: Vec<String>,
    /// If set, a file is in this language only if its `#!` line holds this text.
    pub shebang: Option<String>,
    /// A pattern for the files that can start a program.
    pub main: Option<String>,
    pub build: Vec<String>,
    pub run: Vec<String>,
    pub flags: Vec<String>,
    /// Programs that its commands start in turn.
    pub needs: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// What its runtime prints when it runs out of memory.
    pub out_of_memory: Vec<String>,
    /// What a failed build prints when this machine, not the source, lacks something.
    pub lacking: Vec<String>,
    /// A source that must build. If it does not, the toolchain or the flags are at fault.
    pub sample: Option<String>,
    pub time_factor: f64,
    pub memory_factor: f64,
}

impl Default for Language {
    fn default() -> Self {
        Self {
            name: String::new(),
            extensions: Vec::new(),
            companions: Vec::new(),
            markers: Vec::new(),
            shebang: None,
            main: None,
            build: Vec::new(),
            run: Vec::new(),
            flags: Vec::new(),
            needs: Vec::new(),
            env: BTreeMap::new(),
            out_of_memory: Vec::new(),
            lacking: Vec::new(),
            sample: None,
            time_factor: 1.0,
            memory_factor: 1.0,
        }
    }
}

/// One student's work on one problem, found but not yet read.
#[derive(Clone, Debug)]
pub struct Submission {
    /// Unique in its problem.
    pub name: String,
    /// The id that joins problems and gradebooks.
    pub student: String,
    pub student_name: String,
    /// A file or a folder; or else the verdict that it gets, and why.
    pub path: Result<PathBuf, (Verdict, String)>,
    /// In a folder that holds work on several problems, the files that are named for this one. Only
    /// they, and what they refer to, are the submission.
    pub focus: Vec<String>,
    /// Whether it is one of the problem's own examples.
    pub example: bool,
    /// Only the work of a class has one.
    pub arrival: Option<Arrival>,
}
