//! The lines of "Before you publish": what staff should look at before a class's grades go out.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Cause, Remark, Results};

/// What an empty list says.
pub const NOTHING_TO_CHECK: &str = "Nothing needs your attention.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub kind: ConcernKind,
    /// What was found. It names only the first few students.
    pub text: String,
    /// What to do about it. This is empty if `text` already says so.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// All the work that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub submissions: Vec<WorkName>,
    /// Whether `text` gives in full the reason why that work is ungraded.
    #[serde(skip)]
    pub has_whole_reason: bool,
}

/// One student's work on one problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkName {
    pub problem: String,
    pub student: String,
}

/// The kinds, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConcernKind {
    Partial,
    ProblemError,
    Ungraded,
    /// The problem changed between the class's run and a regrade of some students.
    ProblemChanged,
    PolicyChanged,
    /// Something in the problem can cost a right program points.
    Setup,
    Zero,
    SuspectCase,
    PassedByBlank,
    ChecksNothing,
    /// The gradebook, the download, the times or the adjustments do not match the class.
    Mismatch,
    Forgiven,
    /// A later release wrote a kind that this one does not know.
    #[serde(other)]
    Other,
}

impl Concern {
    pub fn new(kind: ConcernKind, text: impl Into<String>, action: impl Into<String>) -> Self {
        let (text, action) = (text.into(), action.into());
        Self { kind, text, action, submissions: Vec::new(), has_whole_reason: false }
    }
}

impl Results {
    /// Tells whether `mismatch` only concerns ungraded work, which has its own lines in the list.
    pub fn is_said_by_ungraded(&self, mismatch: &Remark) -> bool {
        match mismatch.cause {
            Cause::CellOfUngraded => true,
            Cause::LostFile => {
                let students: HashSet<_> = mismatch.students.iter().collect();
                let rows = self.problems.iter().flat_map(|problem| problem.graded());
                let mut scored = rows.filter(|row| row.score.is_some());
                !scored.any(|row| row.student.iter().any(|id| students.contains(id)))
            }
            _ => false,
        }
    }
}

impl ConcernKind {
    /// The kind under which a problem's warning is listed, if it is.
    pub fn of_warning(cause: &Cause) -> Option<Self> {
        match cause {
            Cause::Setup => Some(Self::Setup),
            Cause::SuspectCase => Some(Self::SuspectCase),
            Cause::PassedByBlank { .. } => Some(Self::PassedByBlank),
            Cause::ChecksNothing { .. } => Some(Self::ChecksNothing),
            Cause::PolicyChanged => Some(Self::PolicyChanged),
            Cause::ProblemChanged => Some(Self::ProblemChanged),
            Cause::EarlierWork { .. } => Some(Self::Mismatch),
            _ => None,
        }
    }

    pub fn level(self) -> Level {
        match self {
            Self::ProblemError | Self::Ungraded => Level::Error,
            Self::Forgiven => Level::Note,
            _ => Level::Warning,
        }
    }
}

/// How much a line stands out.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Note,
}
