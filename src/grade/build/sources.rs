//! What a build starts from.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::language::{LeftBehind, Plan, Reading};
use crate::model::{File, Note, Submission};

/// Any set of files that is to be built as a submission.
#[derive(Clone, Copy, Default)]
pub struct Sources<'a> {
    pub files: &'a [File],
    /// The paths of the folders that came with them, even those without files.
    pub folders: &'a [String],
    /// The files that are named for this problem, in a folder that holds several.
    pub focus: &'a [String],
    /// The rest of that folder.
    pub left_behind: Option<&'a LeftBehind>,
    /// An example that this machine cannot run is skipped, and is no error.
    pub is_example: bool,
    pub reading: Reading,
    /// What is done to the plan of a build that only serves to raise a doubt.
    pub change: Option<fn(&mut Plan)>,
    /// The file at which such a build starts.
    pub entry: Option<&'a str>,
    /// What such a build is supplied with, beside the problem's `files`.
    pub added: &'a [File],
}

/// The files of a submission, with a note on any that were left out for their size.
pub struct HandIn {
    pub(super) files: Vec<File>,
    pub(super) folders: Vec<String>,
    pub(super) note: Option<Note>,
    pub(super) left_behind: Arc<LeftBehind>,
}

impl HandIn {
    /// Whether a bold reading could find anything to change: a second file, a script's lines, or a folder to write to.
    pub fn has_more_than_a_program(&self) -> bool {
        let is_script = |file: &File| ["py", "js", "cjs", "mjs", "sh"].contains(&file.extension());
        let writes = |file: &File| {
            let head = file.data.head(1 << 16).unwrap_or_default();
            ["fopen", "Writer(", "ofstream", "File::create"]
                .iter()
                .any(|sign| head.contains_str(sign))
        };
        self.files.len() > 1 || self.files.iter().any(|file| is_script(file) || writes(file))
    }

    pub fn sources<'a>(&'a self, submission: &'a Submission) -> Sources<'a> {
        let (focus, is_example) = (&submission.focus, submission.example);
        Sources {
            files: &self.files,
            folders: &self.folders,
            focus,
            left_behind: Some(&self.left_behind),
            is_example,
            ..Sources::default()
        }
    }
}
