//! Tests that reach the student's code in a way that no guard follows: they paste it before themselves,
//! load it as a library, or get their `main` from a framework.
//!
//! A second run, in which every exit of the student's fails, shows whether one of them ended the tests.

use super::c;
use super::dependencies::read_text;
use super::pattern::pattern;
use crate::model::{Data, File};

/// Copies of the student's `own` files whose exits fail, if `line` and the `supplied` files test them so.
pub fn with_failing_exits(own: &[&File], line: &str, supplied: &[&File]) -> Vec<File> {
    if ["{run}", "{entry}", "./a.out", "$?"].iter().any(|own| line.contains(own)) {
        return Vec::new();
    }
    let tests: String =
        supplied.iter().map(|file| read_text(file) + "\n").collect::<String>() + line;
    let has = |signs: &[&str]| signs.iter().any(|sign| tests.contains(sign));
    // Such tests may be about the exit itself.
    if !has(&["assert", "CHECK", "REQUIRE", "add_test"])
        || has(&[
            "fork",
            "atexit",
            "SystemExit",
            "subprocess",
            "child_process",
            "_EXIT(",
            "_DEATH(",
        ])
    {
        return Vec::new();
    }
    let is_library =
        !own.iter().any(|file| c::is_source(file) && c::find_main(&read_text(file)).is_some());
    let is_unguarded =
        |file: &&File| if c::is_source(file) { is_library } else { is_pasted(file, &tests) };
    let changed =
        |file| with_failures(without_main_block(file, line, supplied).as_ref().unwrap_or(file));
    own.iter().copied().filter(is_unguarded).filter_map(changed).collect()
}

fn is_pasted(file: &File, tests: &str) -> bool {
    let signs = [
        "exec(",
        "runpy",
        "eval(",
        "vm.run",
        &format!("cat {}", file.path),
        &format!(">> {}", file.path),
    ];
    signs.iter().any(|sign| tests.contains(sign))
}

/// A copy of the student's Python `file` whose own program does not run before the tests that `line`
/// pastes after it.
pub fn without_main_block(file: &File, line: &str, supplied: &[&File]) -> Option<File> {
    let is_tested = || {
        line.contains("assert")
            || supplied
                .iter()
                .any(|own| line.contains(own.name()) && read_text(own).contains("assert"))
    };
    let is_before_tests = file.extension() == "py"
        && line.contains("python")
        && line.contains(&file.path)
        && !line.contains("__main__")
        && is_pasted(file, line)
        && is_tested();
    let text = is_before_tests.then(|| read_text(file))?;
    let changed =
        pattern!(r#"(?m)^if __name__ *== *["']__main__["']"#).replace_all(&text, "if False");
    (changed != text).then(|| File { data: Data::new(changed.into_owned()), ..file.clone() })
}

fn with_failures(file: &File) -> Option<File> {
    let (exit, failure) = match file.extension() {
        "py" => (
            pattern!(
                r"(?m-u)(^|[ \t:;(])(?:(?:sys\.|os\._)?(?:exit|quit)|raise SystemExit|unittest\.main) *\((?:0|None|\w+\(\))?\)"
            ),
            r#"${1}__import__("os")._exit(1)"#,
        ),
        "js" | "mjs" | "cjs" => (pattern!(r"process\.exit\(0?\)"), "process.exit(1)"),
        _ if c::is_source(file) => {
            (pattern!(r"(?-u)\b(_?exit|_Exit) *\( *(?:0|EXIT_SUCCESS) *\)"), "$1(1)")
        }
        _ => return None,
    };
    let text = read_text(file);
    let changed = exit.replace_all(&text, failure);
    (changed != text).then(|| File { data: Data::new(changed.into_owned()), ..file.clone() })
}
