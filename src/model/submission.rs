//! A submission that has been found, but not yet read.

use std::path::PathBuf;

use super::{Arrival, Verdict};

/// One student's work on one problem, found but not yet read.
#[derive(Clone, Debug)]
pub struct Submission {
    /// A name that is unique among the problem's submissions.
    pub name: String,
    /// The student's id, which is the same across problems and in gradebooks.
    pub student: String,
    pub student_name: String,
    /// A file or a folder, or else the reason why there is none to grade.
    pub path: Result<PathBuf, Ungradable>,
    /// In a folder that holds work on several problems, the files that are named for this one. Only
    /// they, and what they refer to, are the submission.
    pub focus: Vec<String>,
    /// Whether it is one of the problem's own examples.
    pub example: bool,
    /// When it was handed in. Only a class's submissions have this.
    pub arrival: Option<Arrival>,
    /// What was forgiven in finding it.
    pub notes: Vec<super::Note>,
    /// Why it may not be all that the student meant. It is then graded only if it passes every case.
    pub incomplete: Option<String>,
}

/// Why a submission has no files to grade. A string is the reason in words.
#[derive(Clone, Debug, PartialEq)]
pub enum Ungradable {
    /// The student handed in text or a link, and no file.
    OnlyText,
    /// The student handed in files, but none for this problem.
    NothingForProblem(String),
    /// The work is missing in some other way.
    Missing(String),
    /// The judge could not read the work, which is not the student's fault.
    Unreadable(String),
    /// It is an example that cannot be run here.
    Skipped(String),
}

impl Ungradable {
    pub fn verdict_and_reason(&self) -> (Verdict, &str) {
        match self {
            Self::OnlyText => (Verdict::Missing, "no files were handed in, only text or a link"),
            Self::NothingForProblem(reason) | Self::Missing(reason) => (Verdict::Missing, reason),
            Self::Unreadable(reason) => (Verdict::JudgeError, reason),
            Self::Skipped(reason) => (Verdict::Skipped, reason),
        }
    }
}
