//! What the judge forgave in a hand-in, or had to choose. Both staff and the student read these.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    /// A sentence that names only the student's own files and what the problem shows to students.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// A file was an identical copy of another.
    CopyLeftOut,
    /// The program does not use a file that kept it from building.
    UnusedLeftOut,
    /// A file, or some lines, came from an editor's template.
    TemplateLeftOut,
    /// A tool had written a Makefile for another machine.
    BuildFileLeftOut,
    /// A file was named as an earlier version of the program.
    OldVersionLeftOut,
    /// The hand-in was too large with packages that the program does not use.
    PackagesLeftOut,
    /// A file was found under other capitals, in another folder or by another name.
    NameCorrected,
    /// A `package` line kept the problem's code from finding a class.
    PackageIgnored,
    /// The student's `main` gave way to the problem's.
    OwnMainIgnored,
    /// Some files were read as another language, or another kind of module, than is usual.
    ReadAs,
    /// The file's own top-level code stopped before its end, and the calls went ahead.
    TopLevelStopped,
    /// Files of an earlier upload completed a later one.
    UploadsJoined,
    /// A later release wrote a kind that this one does not know.
    #[serde(other)]
    Other,
}

impl Note {
    pub fn new(kind: NoteKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }
}
