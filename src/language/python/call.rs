//! Calling a function in a Python submission through `call.py`, and reading what that reports.

use crate::model::{Data, File, Language, PROGRAM_DIR, RunSpec};

const SCRIPT: &str = ".judge/call.py";
const REQUEST: &str = ".judge/call.json";

/// Turns a plain run of a program into one that imports it, runs `setup` and evaluates `code`.
/// Returns false, and leaves `spec` as it is, if the program is not Python.
pub fn add_call(
    spec: &mut RunSpec,
    language: &Language,
    entry: Option<&str>,
    setup: &str,
    code: &str,
) -> bool {
    let Some(entry) = entry.filter(|_| language.name == "python") else { return false };
    let entry = format!("{PROGRAM_DIR}/{entry}");
    let request = serde_json::json!({ "setup": setup, "call": code }).to_string();
    spec.place([
        File::new(SCRIPT, Data::new(include_str!("call.py"))),
        File::new(REQUEST, Data::new(request)),
    ]);
    spec.argv.retain(|word| *word != entry);
    spec.argv.extend([SCRIPT.into(), entry, REQUEST.into()]);
    true
}

/// What `call.py` wrote to standard output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallReport<'a> {
    /// The program stopped before the call could finish.
    Nothing,
    /// The problem's own code cannot be run, for this reason.
    Invalid(&'a str),
    /// The call raised an exception. These are the names of its class and its bases, with spaces
    /// between them.
    Raised(&'a str),
    /// The call returned the value of this literal.
    Returned(&'a str),
}

pub fn read_call_report(report: &str) -> CallReport<'_> {
    match report.split_once(' ') {
        _ if report.is_empty() => CallReport::Nothing,
        Some(("invalid", reason)) => CallReport::Invalid(reason),
        Some(("raise", names)) => CallReport::Raised(names),
        _ => CallReport::Returned(report),
    }
}

/// Whether the exception in a [`CallReport::Raised`] counts as `wanted`. A missing function raises
/// `NameError`, which must not pass for just any exception.
pub fn is_kind_of(names: &str, wanted: &str) -> bool {
    let wanted = wanted.rsplit('.').next().unwrap_or(wanted);
    names.split(' ').any(|name| name == wanted)
        && (wanted == "NameError" || !names.starts_with("NameError "))
}

/// Whether this is the exception that Python raises when it runs out of memory.
pub fn is_memory_error(exception_name: &str) -> bool {
    exception_name == "MemoryError"
}

/// The words in a call, among which are the names that it uses. Some of them may be empty.
pub fn words_in(code: &str) -> Vec<&str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_four_reports_apart() {
        for (text, report) in [
            ("", CallReport::Nothing),
            ("invalid no such module", CallReport::Invalid("no such module")),
            ("raise KeyError LookupError", CallReport::Raised("KeyError LookupError")),
            ("'raise it'", CallReport::Returned("'raise it'")),
        ] {
            assert_eq!(read_call_report(text), report);
        }
    }
}
