//! The table of problems whose solver, validator, generator and checker ship in the binary.

mod forms;
mod golconda;
mod input;
mod judgement;
mod rng;
mod stretch;
#[cfg(test)]
mod tests;

pub use input::InputError;
pub use judgement::{CheckError, Judgement};

/// The programs behind `builtin:NAME`.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// Solves an input. It ignores the white space and the BOM that editors add, and accepts inputs
    /// well beyond the statement's bounds.
    pub solve: fn(&[u8]) -> Result<String, InputError>,
    /// Checks that an input follows the statement's bounds and layout, since a student must handle
    /// only such inputs.
    pub validate: fn(&[u8]) -> Result<(), InputError>,
    /// Generates a valid input, which is the same on every machine. `size` is from 1 to 100.
    pub generate: fn(seed: u64, size: u32) -> String,
    /// The checker, for a problem that has more than one right output.
    pub check: Option<Check>,
}

type Check = fn(input: &[u8], output: &[u8], args: &[String]) -> Result<Judgement, CheckError>;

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
