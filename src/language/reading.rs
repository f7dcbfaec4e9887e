//! The ways in which a hand-in can be read.
//!
//! No reading corrects a mistake in the program, or puts another version of a file in its place.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    #[default]
    Usual,
    /// This undoes what is certainly the doing of the author's machine or editor.
    Tidied,
    TidiedWithoutUnused,
    /// This also undoes what probably is. It counts only if it passes more visible cases.
    Guessed,
    GuessedWithoutUnused,
}

impl Reading {
    /// The readings that are tried after the usual one, in order.
    pub const OTHERS: [Self; 4] =
        [Self::Tidied, Self::TidiedWithoutUnused, Self::Guessed, Self::GuessedWithoutUnused];

    pub fn tidies(self) -> bool {
        self != Self::Usual
    }

    pub fn guesses(self) -> bool {
        matches!(self, Self::Guessed | Self::GuessedWithoutUnused)
    }

    /// Whether it also leaves out what the program may well need: saved data, calls that show
    /// nothing, and a `main` that reads no input.
    pub fn is_bold(self) -> bool {
        self == Self::GuessedWithoutUnused
    }

    pub fn leaves_out_unused(self) -> bool {
        matches!(self, Self::TidiedWithoutUnused | Self::GuessedWithoutUnused)
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Usual => "the usual reading",
            Self::Tidied => "the tidied reading",
            Self::TidiedWithoutUnused => "the tidied reading without unused files",
            Self::Guessed => "the guessed reading",
            Self::GuessedWithoutUnused => "the guessed reading without unused files",
        })
    }
}

/// How much is forgiven in planning a student's files.
#[derive(Clone, Copy, Default)]
pub struct Leniency<'a> {
    pub reading: Reading,
    /// The paths of the files that cases give the program.
    pub case_files: &'a [String],
    /// The names in the scripts that cases bring along, such as a suite's tests.
    pub case_names: &'a [String],
    /// The names and patterns of the sources that commands look for.
    pub named_sources: &'a [String],
    /// Whether a command looks at all the sources that it finds, and so would see old versions too.
    pub searches_sources: bool,
    /// The shell functions that the problem calls.
    pub shell_functions: &'a [String],
    /// The paths of the folders that were handed in.
    pub folders: &'a [String],
}
