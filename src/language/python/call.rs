//! Calling a function in a Python submission through `call.py`, and reading what that reports.

use serde::{Deserialize, Serialize};

use crate::model::{
    CallContext, Data, File, Language, PROGRAM_DIR, RunSpec, file_name, split_extension,
};

const SCRIPT: &str = ".judge/call.py";
const REQUEST: &str = ".judge/call.json";

/// What `call.py` is to do.
#[derive(Serialize)]
pub struct CallRequest<'a> {
    pub setup: &'a str,
    pub call: &'a str,
    /// The submission must define these names itself, though Python has built-ins of these names.
    pub defines: &'a [String],
    /// Whether what the call prints is wanted. If not, that goes to standard error.
    pub prints: bool,
    #[serde(flatten)]
    pub context: &'a CallContext,
    /// The files that the case gives or expects. The import must leave them as they were.
    pub files: Vec<&'a str>,
    /// Whether the call may end the program, as a menu does when it has printed all.
    pub may_exit: bool,
}

/// Turns a plain run of a program into one that imports it and makes the call. Returns false, and
/// leaves `spec` as it is, if the program is not Python 3.
pub fn add_call(
    spec: &mut RunSpec,
    language: &Language,
    entry: Option<&str>,
    request: &CallRequest,
) -> bool {
    let Some(entry) = entry.filter(|_| language.name != "python2") else { return false };
    let is_python = language.name == "python"
        || split_extension(entry).1.eq_ignore_ascii_case("py")
        || language.run.first().is_some_and(|word| super::is_interpreter(file_name(word)));
    let entry = format!("{PROGRAM_DIR}/{entry}");
    // Other cases may start a program that imports the module.
    let is_script = |word: &String| word.starts_with(PROGRAM_DIR) && word.ends_with(".py");
    let position = spec.argv.iter().position(|word| *word == entry);
    let position = position.or_else(|| spec.argv.iter().rposition(is_script));
    let Some(position) = position.filter(|_| is_python) else { return false };
    let request = serde_json::to_vec(request).expect("a request is plain data");
    spec.place([
        File::new(SCRIPT, Data::new(include_str!("call.py"))),
        File::new(".judge/_judge_input.py", Data::new(include_str!("_judge_input.py"))),
        File::new(".judge/_judge_names.py", Data::new(include_str!("_judge_names.py"))),
        File::new(".judge/_judge_stand_ins.py", Data::new(include_str!("_judge_stand_ins.py"))),
        File::new(".judge/_judge_top_level.py", Data::new(include_str!("_judge_top_level.py"))),
        File::new(".judge/_judge_trials.py", Data::new(include_str!("_judge_trials.py"))),
        File::new(REQUEST, Data::new(request)),
    ]);
    spec.argv.splice(position..=position, [SCRIPT.into(), entry, REQUEST.into()]);
    true
}

/// What `call.py` reported.
#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct CallReport {
    pub ending: CallEnding,
    pub text: String,
    /// Whether the import went on after top-level code had stopped.
    pub top_level_stopped: bool,
    /// Whether the file was imported again, without the lines that try it out.
    #[serde(default)]
    pub trials_skipped: bool,
    /// Whether the call ended the program, which then counts as returning `None`.
    #[serde(default)]
    pub has_exited: bool,
    /// The line of the call that raised, unless that line only assigns a value.
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum CallEnding {
    /// The program stopped before the call could finish.
    #[default]
    Nothing,
    /// The problem's own code cannot be run. The text says why.
    Invalid,
    /// A built-in would have answered in place of the function that the text names.
    Missing,
    /// The text holds the names of the exception's class and its bases, with spaces between them.
    /// It is empty if the function does not take the arguments that it should.
    Raised,
    /// The call itself failed, on a function that is none or on a stub's `None`.
    Unusable,
    /// The text is the value, as a literal.
    Returned,
}

/// Splits the standard output of `call.py` into what the call printed, and the report.
pub fn read_call_report(output: &[u8]) -> (&[u8], CallReport) {
    let Some(end) = memchr::memrchr(0, output) else { return (output, CallReport::default()) };
    // A thread or a child process may print after the report.
    let mut reports = serde_json::Deserializer::from_slice(&output[end + 1..]).into_iter();
    (&output[..end], reports.next().and_then(Result::ok).unwrap_or_default())
}

/// Whether the exception in a [`CallEnding::Raised`] counts as `wanted`.
pub fn is_kind_of(names: &str, wanted: &str) -> bool {
    let wanted = wanted.rsplit('.').next().unwrap_or(wanted);
    names.split(' ').any(|name| name == wanted)
}

/// Whether this is the exception that Python raises when it runs out of memory.
pub fn is_memory_error(exception_name: &str) -> bool {
    exception_name == "MemoryError"
}

/// Writes a literal as Python's `ascii` would.
pub fn ascii_literal(literal: &str) -> String {
    let escape = |c: char| match u32::from(c) {
        0..0x80 => c.to_string(),
        code @ 0x80..0x100 => format!("\\x{code:02x}"),
        code @ 0x100..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    literal.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_report_from_what_was_printed() {
        let report = r#"{"ending": "returned", "text": "1", "top_level_stopped": false}"#;
        for (output, printed, ending) in [
            (String::new(), "", CallEnding::Nothing),
            (report.to_owned(), report, CallEnding::Nothing),
            ("a\0b".to_owned(), "a", CallEnding::Nothing),
            (format!("a\0b\n\0{report}late"), "a\0b\n", CallEnding::Returned),
        ] {
            let (found, report) = read_call_report(output.as_bytes());
            assert_eq!((found, report.ending), (printed.as_bytes(), ending));
        }
    }

    #[test]
    fn escapes_as_python_does() {
        assert_eq!(ascii_literal("'aé да😀\\n'"), r"'a\xe9 \u0434\u0430\U0001f600\n'");
    }
}
