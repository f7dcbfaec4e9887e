//! Python: its packages, its interpreters and its tracebacks. Cases that call it are in [`call`].

mod call;
mod locate;
mod names;
pub mod pytest;
mod test_script;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use bstr::ByteSlice;

pub use call::{CallEnding, CallReport, CallRequest, add_call, read_call_report};
pub use call::{ascii_literal, is_kind_of, is_memory_error};
pub(super) use locate::locate;
pub use names::{
    asserts, bound_names, called_functions, defined_functions, global_variables, holds_only_none,
    imported_names, is_builtin, is_library_function, kind_of_literal, last_called,
    passed_variables, redefined_builtins, setting_up,
};
pub use test_script::replaced_builtin;
pub use test_script::{expects_no_exit, forbid_exit, guard_test_script, test_that_returns};
pub use test_script::{guard_imports, may_disturb_tests, may_exit, modules_used_by, name_answers};

use super::crash::{Crash, place};
use super::pattern::pattern;
use super::probe::on_path;
use crate::model::{File, Language, PROGRAM_DIR};

/// The folder into which Python writes whenever it is used.
pub(super) const BYTECODE_FOLDER: &str = "__pycache__";

/// The file that marks a folder as a virtual environment.
pub(super) const ENVIRONMENT_FILE: &str = "pyvenv.cfg";

/// The name of a blank program that cases can call.
pub(super) const BLANK_FILE: &str = "blank.py";

const PACKAGE_MARKER: &str = "__init__.py";

/// Whether `program` is `python` or `pypy`, with or without a version.
pub(super) fn is_interpreter(program: &str) -> bool {
    let version = program.strip_prefix("python").or_else(|| program.strip_prefix("pypy"));
    version.is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

/// Many systems have no `python`, so `python3` is used in its place.
pub(super) fn substitute_for(program: &str) -> Option<PathBuf> {
    if program == "python" { on_path("python3") } else { None }
}

/// Whether `file` is an `__init__.py` at the top that does not hold the program itself. It would
/// make test runners take the working folder for a package.
pub(super) fn is_stray_package_marker(file: &File, files: &[File]) -> bool {
    let is_module =
        |other: &File| other.extension().eq_ignore_ascii_case("py") && other.path != PACKAGE_MARKER;
    file.path == PACKAGE_MARKER && (file.data.len == 0 || files.iter().any(is_module))
}

/// Whether `files` import the top-level `folder` as a package, so that it has to keep its name.
pub(super) fn is_imported_package(folder: &str, files: &[File]) -> bool {
    let imports =
        [format!("from {folder}."), format!("from {folder} import"), format!("import {folder}.")];
    let imports_it = |file: &File| {
        let has_import = |text: &[u8]| imports.iter().any(|line| text.contains_str(line));
        file.extension() == "py" && file.data.head(1 << 16).is_ok_and(|text| has_import(&text))
    };
    // The imports may mean a module or a package of the same name inside the folder.
    let (module, package) = (format!("{folder}/{folder}.py"), format!("{folder}/{folder}/"));
    let is_namesake = |file: &File| file.path == module || file.path.starts_with(&package);
    files.iter().any(imports_it) && !files.iter().any(is_namesake)
}

/// Where a file that is not UTF-8 names its encoding, so that Python will decode it by itself.
/// `text` is the decoded form of `bytes`.
pub fn declared_encoding(bytes: &[u8], text: &str) -> Option<Range<usize>> {
    let declaration = pattern!(r"\A(?:.*\n)??#.*coding[:=][ \t]*([0-9A-Za-z_.-]+)");
    let is_legacy = std::str::from_utf8(bytes).is_err() && !bytes.contains(&0);
    Some(is_legacy.then(|| declaration.captures(text))??.get(1)?.range())
}

/// Whether `text` may take the place of `bytes`. If it names the encoding that it was decoded from, it then
/// names UTF-8. Any other is left to Python.
pub fn allows_conversion(bytes: &[u8], text: &mut String) -> bool {
    let Some(name) = declared_encoding(bytes, text) else { return true };
    let western = pattern!(r"(?i-u)^(?:latin[-_]?1|iso[-_]?8859[-_]1|(?:cp|windows-)1252)$");
    let is_western = western.is_match(&text[name.clone()]);
    if is_western {
        text.replace_range(name, "utf-8");
    }
    is_western
}

/// Lets a program that starts inside a package import from the top of the submission.
pub(super) fn set_import_path(language: &mut Language, entry: &str) {
    if entry.contains('/') {
        import_from_top(language);
    }
}

pub(super) fn import_from_top(language: &mut Language) {
    if language.name == "python" {
        language.env.entry("PYTHONPATH".into()).or_insert(PROGRAM_DIR.into());
    }
}

/// Lets a program also import from `folder`.
pub(super) fn add_import_path(language: &mut Language, folder: &str) {
    language.env.entry("PYTHONPATH".into()).or_default().push_str(&format!(":{folder}"));
}

/// Why `files` cannot be run, if one of them is Python 2 and does not say so. A file whose first
/// line names its version is left to the table of languages.
pub fn undeclared_python_2(files: &[File]) -> Option<&'static str> {
    static OLD_SYNTAX: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        regex::bytes::Regex::new(r#"(?m)^[^#\n]*\b(raw_input|xrange)\s*\(|^\s*print\s+[\w"'>]"#)
            .expect("a valid pattern")
    });
    let is_undeclared = |file: &File| {
        let text = file.data.head(1 << 16).unwrap_or_default();
        let first_line = text.lines().next().unwrap_or_default();
        let is_declared = first_line.contains_str("python2") || first_line.contains_str("python3");
        OLD_SYNTAX.is_match(&text) && !is_declared
    };
    let mut sources = files.iter().filter(|file| file.extension() == "py");
    sources.any(is_undeclared).then_some("it is written in Python 2")
}

pub(super) fn read_crash(stderr: &str) -> Option<Crash> {
    // A long traceback may have lost its first line when the output was cut.
    let start =
        stderr.rfind("Traceback (most recent call last):").or(stderr.rfind(" left out) …"))?;
    let trace = &stderr[start..];
    let exception = pattern!(r#"(?m)^  File .*\n(?:  .*\n)*([A-Za-z_][\w.]*)(?::(.*))?$"#);
    let exception = exception.captures_iter(trace).last()?;
    let own_frame = pattern!(r#"(?m)^  File "([^/<"][^"]*)", line (\d+)"#);
    let own_place = own_frame.captures_iter(trace).last().and_then(|frame| place(&frame));
    Some(Crash::from_captures(&exception, own_place))
}
