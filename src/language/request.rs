//! What planning is asked for, and the ways in which it can fail.

use std::io;

use super::{EarlyExit, Layout, Leftovers};
use crate::model::{File, Handin, Language, file_name, list, show_size};

/// What the problem wants of a program.
#[derive(Clone, Copy)]
pub struct PlanRequest<'a> {
    pub problem: &'a str,
    pub handin: &'a Handin,
    pub languages: &'a [Language],
    /// This is false where only commands are run on the program, so that a library will do.
    pub needs_entry: bool,
    /// The files that are named for this problem, in a folder that holds several.
    pub focus: &'a [String],
    /// The names that the cases' calls use.
    pub called: &'a [String],
    /// The files that cases expect the program to write.
    pub outputs: &'a [String],
    pub leftovers: &'a Leftovers,
    pub layout: &'a Layout,
    pub early_exit: EarlyExit,
    pub tools: CaseTools,
    /// The sources that single cases bring along and compile.
    pub case_sources: &'a [File],
}

/// The tools that the cases use, and to which a build has to be fitted.
#[derive(Clone, Copy, Default)]
pub struct CaseTools {
    /// Whether any case has a command.
    pub commands: bool,
    pub valgrind: bool,
    /// Whether a command lists the functions that the built program calls.
    pub symbols: bool,
    /// Whether a command, or a script behind it, may start Make.
    pub make: bool,
    /// Whether each command builds all that it needs.
    pub build_alone: bool,
    /// Whether the commands build separate programs, so that one may be right while another does not compile.
    pub has_parts: bool,
    /// Whether the problem has compiled tests of its own.
    pub has_tests: bool,
    pub cmake: bool,
    /// Whether a command compares files.
    pub diff: bool,
    /// Whether a command asks for a build with a sanitizer.
    pub sanitizer: bool,
    /// Whether a command names a program with the ending that Windows gives it.
    pub exe: bool,
    pub rustc_test: bool,
    pub leak_check: bool,
    /// Whether a command has the shell read a script as a part of itself.
    pub sourcing: bool,
    /// Whether a command names Java's classes to its tools, and none is about `package` lines.
    pub java: bool,
    /// Whether a command may import the program's Python or JavaScript.
    pub importing: bool,
    /// Whether a command links the `main` of a framework of C++.
    pub library_main: bool,
}

impl PlanRequest<'_> {
    /// Whether the problem asks for the file at `path` by name, so that it is never left out.
    pub(super) fn names(&self, path: &str) -> bool {
        let mut named = self.handin.required.iter().chain(&self.handin.entry).chain(self.focus);
        named.any(|name| name == path)
    }

    /// Whether a required file has this name. Until files are arranged, their folders say nothing.
    pub(super) fn requires_name(&self, name: &str) -> bool {
        self.handin.required.iter().any(|path| file_name(path) == name)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Unplanned {
    /// Something that the student had to hand in is not there.
    #[error("{0}")]
    Missing(String),
    #[error("it is larger than the {} allowed", show_size(*.0))]
    TooLong(u64),
    /// Only the instructor can say which was meant.
    #[error(
        "cannot tell where the program starts: it could be {}; \
         settle it with `entry = \"{}\"` in problem.toml",
        list(.0, 8),
        .0[0]
    )]
    Ambiguous(Vec<String>),
    #[error(
        "cannot tell which file is the required {name}: it could be {}; \
         remove the others from the submission",
        list(.paths, 8)
    )]
    Rivals { name: String, paths: Vec<String> },
    #[error(
        "cannot tell which counts: the program gets nothing from {current}, and {other} would take \
         its place; remove one of them from the submission"
    )]
    StandIn { current: String, other: String },
    #[error("{name} must be handed in, and {path} may be meant as it; rename or remove that file")]
    Misnamed { name: String, path: String },
    #[error(
        "{0} may hold the program, but not in a form that can be run; put its source in its place"
    )]
    OtherForm(String),
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
}
