//! The table of problems whose solver, validator, generator and checker ship in the binary.

mod dice;
mod forms;
mod golconda;
mod input;
mod stretch;
#[cfg(test)]
mod tests;

pub use input::InputError;

/// The programs behind `builtin:NAME`.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// Forgives what editors add to a file, and goes well past the statement's bounds.
    pub solve: fn(&[u8]) -> Result<String, InputError>,
    /// Holds an input to the statement's bounds and layout, which are all a student must handle.
    pub validate: fn(&[u8]) -> Result<(), InputError>,
    /// Always gives a valid input, and the same one on every machine. `size` is 1 to 100.
    pub generate: fn(seed: u64, size: u32) -> String,
    /// Present where more than one output is right.
    pub check: Option<Check>,
}

type Check = fn(input: &[u8], output: &[u8], args: &[String]) -> Result<Judgement, CheckError>;

/// What a checker made of an output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement {
    Right,
    /// Says what is wrong, in one short line that is safe to print.
    Wrong(String),
}

/// A fault of the problem that left a checker unable to judge. No output can cause one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CheckError {
    #[error("the case's input is bad: {0}")]
    Input(InputError),
    #[error("unknown checker argument {found:?}; expected {expected:?} or none")]
    UnknownArgument { found: String, expected: &'static str },
}

pub const ALL: &[Builtin] = &[
    Builtin {
        name: "forms",
        solve: forms::solve,
        validate: forms::validate,
        generate: forms::generate,
        check: Some(forms::check),
    },
    Builtin {
        name: "stretch",
        solve: stretch::solve,
        validate: stretch::validate,
        generate: stretch::generate,
        check: None,
    },
    Builtin {
        name: "golconda",
        solve: golconda::solve,
        validate: golconda::validate,
        generate: golconda::generate,
        check: None,
    },
];

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}
