//! The settings that cases inherit, and the problem's own programs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Comparison, ExitCode, File, Language, Limits};

/// What a problem sets for all its cases, and a group or a case may override.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    pub comparison: Comparison,
    /// A checker judges the output in place of `comparison`.
    pub checker: Option<Checker>,
    pub exit_code: ExitCode,
    /// An uncaught exception of this kind counts as an exit, and not as a crash.
    pub may_raise: Option<String>,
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
            exit_code: ExitCode::Is(0),
            may_raise: None,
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
    /// The checker that has the last word once this interactor has accepted.
    pub next: Option<Tool>,
}

impl Checker {
    pub fn next_checker(&self) -> Option<Self> {
        Some(Self { tool: self.next.clone()?, interactive: false, next: None, ..self.clone() })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        [&self.tool].into_iter().chain(&self.next)
    }

    /// The word for it in messages.
    pub fn role(&self) -> &'static str {
        if self.interactive { "interactor" } else { "checker" }
    }
}

/// How a score that a checker gives is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Scores {
    Ignored,
    /// The score counts. An accepted case without a score earns all its points.
    Count,
    /// The score counts. An accepted case without a score earns this many points.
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
