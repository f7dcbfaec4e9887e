//! A driver that tests with `assert`, and passes by its exit code. Code that calls `exit(0)` would
//! pass it by ending the program before the assertions.
//!
//! Compiled code is changed here. Python and JavaScript are watched while they run.

use std::ops::Range;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::{PlanRequest, c, java};
use crate::model::{File, Note, NoteKind};

/// What becomes of an `exit(0)` in a student's compiled code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EarlyExit {
    Allowed,
    Fails,
    /// It fails in a run that has the variable [`FAIL_ON_EXIT`], since only some cases forbid it.
    FailsOnRequest,
}

pub const FAIL_ON_EXIT: &str = "JUDGE_FAIL_ON_EXIT";

fn is_java_or_rust(file: &File) -> bool {
    java::is_source(file) || file.extension() == "rs"
}

fn mentions(files: &[File], is_in_language: fn(&File) -> bool, words: &[&str]) -> bool {
    let sources = files.iter().filter(|file| is_in_language(file));
    let mut codes = sources.map(|file| c::blanked(&read_text(file)));
    codes.any(|code| identifiers(&code).any(|own| words.contains(&own)))
}

/// Whether the compiled source among `files` may write to standard output.
pub fn prints(files: &[File]) -> bool {
    mentions(files, c::is_source, &["printf", "puts", "putchar", "cout", "stdout", "write"])
        || mentions(files, is_java_or_rust, &["out", "IO", "print", "println", "stdout"])
}

/// Whether the problem's compiled source can fail, and does not show that a program may exit.
pub fn forbids_early_exit(supplied: &[File]) -> bool {
    let checks = ["assert", "assert_eq", "assert_ne", "panic", "throw", "exit"];
    (mentions(supplied, c::is_source, &["assert", "abort", "exit"])
        || supplied.iter().any(returns_failure)
        || supplied.iter().any(holds_tests)
        || mentions(supplied, is_java_or_rust, &checks))
        && !supplied.iter().any(ends_in_failure)
        && !mentions(supplied, c::is_source, &["fork", "atexit"])
        && !mentions(supplied, is_java_or_rust, &["addShutdownHook", "setSecurityManager"])
}

/// Whether `file` has a C or C++ `main` that may return something other than 0.
fn returns_failure(file: &File) -> bool {
    let code = if c::is_source(file) { c::blanked(&read_text(file)) } else { return false };
    let Some(main) = body_of_main(&code) else { return false };
    let mut returned = pattern!(r"return([^;]*);").captures_iter(&code[main]);
    returned.any(|found| !["0", "EXIT_SUCCESS"].contains(&found[1].trim_matches([' ', '(', ')'])))
}

/// Whether the last step of a C or C++ `main` is to fail, so that a right program must exit before it.
fn ends_in_failure(file: &File) -> bool {
    let code = if c::is_source(file) { c::blanked(&read_text(file)) } else { return false };
    let last = pattern!(r"(?-u)\)\s*;\s*return\s*(?:[1-9]\d*|EXIT_FAILURE)\s*;\s*\}?\s*$");
    body_of_main(&code).is_some_and(|main| {
        last.is_match(&code[main])
            && !["return 0", "exit(0", "EXIT_SUCCESS"].iter().any(|end| code.contains(end))
    })
}

/// Whether `file` holds tests for Cargo, JUnit or a framework of C++, and these start no other process.
fn holds_tests(file: &File) -> bool {
    if c::is_source(file) {
        let text = read_text(file);
        return text.contains("TEST")
            && pattern!(r"(?m)^TEST(?:_F|_P|_CASE)? *\(").is_match(&text)
            && !text.contains("_EXIT(");
    }
    let text = if is_java_or_rust(file) { read_text(file) } else { return false };
    ["#[test]", "@Test", "@org.junit.", "@ParameterizedTest"].iter().any(|mark| text.contains(mark))
        && !["Command", "ProcessBuilder"].iter().any(|word| text.contains(word))
}

/// Whether the problem's tests ask that a program dies, which a failing exit would pass for.
pub fn has_death_tests(supplied: &[File]) -> bool {
    supplied.iter().any(|file| c::is_source(file) && read_text(file).contains("_DEATH("))
}

/// Whether the problem's compiled source has a `main` of its own, or gets one from a framework of C++.
pub fn has_compiled_driver(supplied: &[File]) -> bool {
    mentions(supplied, |file| c::is_source(file) || is_java_or_rust(file), &["main"])
        || supplied
            .iter()
            .any(|file| c::is_source(file) && holds_tests(file) || is_header_with_main(file))
}

fn is_header_with_main(file: &File) -> bool {
    c::is_header(file) && c::find_main(&c::blanked(&read_text(file))).is_some()
}

/// Whether any of `files` may end the program with code 0, outside the part that only runs when
/// that file is the program.
pub fn may_exit_early(files: &[File]) -> bool {
    let exit = pattern!(r"(?-u)\b(?:_?exit|_Exit|quit|halt)\s*\(\s*([!-~]?\w*)|raise SystemExit");
    let is_failure = pattern!(r#"^(?:[-1-9"']|EXIT_FAILURE)"#);
    let can_succeed = |code: &str, main: Option<Range<usize>>| {
        exit.captures_iter(code).any(|found| {
            !main.as_ref().is_some_and(|main| main.contains(&found.get_match().start()))
                && !found.get(1).is_some_and(|argument| is_failure.is_match(argument.as_str()))
        })
    };
    files.iter().any(|file| match file.extension() {
        "py" | "js" | "mjs" | "cjs" => {
            let own_part =
                pattern!(r"(?m)^if\b.*(?:__name__|require\.main).*\n?(?:[ \t].*\n?|\n)*");
            can_succeed(&own_part.replace_all(&read_text(file), ""), None)
        }
        "sh" | "bash" => pattern!(r"(?m-u)\bexit *(?:$|[0;$}])").is_match(&read_text(file)),
        _ if c::is_source(file) || is_java_or_rust(file) => {
            let code = c::blanked(&read_text(file));
            can_succeed(&code, body_of_main(&code))
        }
        _ => false,
    })
}

pub(super) fn body_of_main(code: &str) -> Option<Range<usize>> {
    let method = || Some(pattern!(r"\b(?:void|fn)\s+main\s*\(").find(code)?.range());
    let name = c::find_main(code).or_else(method)?;
    Some(name.end..name.end + c::length_of_body(&code[name.end..])?)
}

fn is_compiled(source: &Source) -> bool {
    source.is_c_family() || is_java_or_rust(&source.file)
}

/// The exit code that `function` is to get in `source` in place of 0, if one can be written.
fn code_for(rule: EarlyExit, source: &Source, function: &str, has_driver: bool) -> Option<String> {
    let is_rust = source.file.extension() == "rs";
    Some(match rule {
        EarlyExit::Allowed => return None,
        // Cargo keeps tests in `deps`. The program itself may exit, where a test starts it.
        EarlyExit::Fails if is_rust && !has_driver => {
            r#"(cfg!(test) || ::std::env::current_exe().is_ok_and(|own| own.with_file_name("").ends_with("deps"))) as i32"#.into()
        }
        // Another thread may end the program once the driver has finished.
        EarlyExit::Fails if java::is_source(&source.file) => {
            r#"Thread.getAllStackTraces().keySet().stream().anyMatch(own_ -> own_.getName().equals("main")) ? 1 : 0"#.into()
        }
        EarlyExit::Fails => "1".into(),
        _ if is_rust => format!(r#"::std::env::var_os("{FAIL_ON_EXIT}").is_some() as i32"#),
        _ if java::is_source(&source.file) => {
            format!(r#"System.getenv("{FAIL_ON_EXIT}") == null ? 0 : 1"#)
        }
        // The header that declares `_exit` does not declare `getenv`.
        _ if function == "_exit" => return None,
        _ => format!(r#"!!getenv("{FAIL_ON_EXIT}")"#),
    })
}

/// Undoes Rust's `use std::process::exit as quit`.
fn with_exit_spelt_out(text: &str) -> String {
    let alias = || pattern!(r"(?-u)process::(?:\{[\w, ]*)?exit as (\w+)").captures(text);
    match text.contains("exit as ").then(alias).flatten() {
        Some(found) => text.replace(&format!("{}(0)", &found[1]), "std::process::exit(0)"),
        None => text.to_owned(),
    }
}

/// Turns the student's successful exits into failures, outside a `main` that is never run.
pub fn fail_on_exit(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let PlanRequest { early_exit: rule, case_sources, .. } = request;
    let makes_checks = |own: &Source| {
        own.is_driver()
            || own.supplied && (holds_tests(&own.file) || is_header_with_main(&own.file))
    };
    if rule == EarlyExit::Allowed
        || case_sources.is_empty()
            && !sources.iter().any(|own| is_compiled(own) && makes_checks(own))
    {
        return;
    }
    let has_driver = sources.iter().any(Source::is_driver) || has_compiled_driver(case_sources);
    let declares_exit = |own: &Source| {
        let declaration =
            pattern!(r"(?-u)\b(?:fn|void|int|bool|boolean|double)[\s*&]+(?:\w+::)?exit\s*\(");
        is_compiled(own) && own.text.contains("exit") && {
            let code = c::blanked(&own.text);
            declaration.is_match(&code)
                || own.is_c_family() && c::names_with_bodies(&code).contains("exit")
        }
    };
    let has_own_exit = sources.iter().any(declares_exit);
    for source in sources.iter_mut().filter(|own| !own.supplied && is_compiled(own)) {
        let mut text = with_exit_spelt_out(&source.text);
        let code = c::blanked(&text);
        // A child process has every reason to exit.
        if source.is_c_family()
            && identifiers(&code).any(|word| ["fork", "vfork", "atexit"].contains(&word))
        {
            continue;
        }
        let is_java = java::is_source(&source.file);
        let is_bare_standard =
            !has_own_exit && (!is_java || code.contains("static java.lang.System."));
        let exit = pattern!(
            r"(?-u)((?:\w+(?:\(\))?\s*)?(?:\.|->|::))?\b(_?exit|_Exit|quick_exit|halt)\s*\(\s*([\w\s<>=!?:&|*+-]+?)\s*\)"
        );
        let calls_main = pattern!(r"(?-u)\bmain *\(").find_iter(&code).count() > 1 && is_java;
        let main = body_of_main(&code).filter(|_| !calls_main).unwrap_or_default();
        for found in Vec::from_iter(exit.captures_iter(&code)).iter().rev() {
            let owner =
                found.get(1).map(|owner| String::from_iter(owner.as_str().split_whitespace()));
            let is_runtime =
                |owner: &str| code.contains(&format!("Runtime {}", owner.trim_end_matches('.')));
            let is_standard = match owner.as_deref() {
                None => is_bare_standard && &found[2] != "halt",
                Some(owner) if owner == "getRuntime()." || is_java && is_runtime(owner) => true,
                Some(owner) => {
                    ["System.", "std::", "process::", "::"].contains(&owner) && &found[2] != "halt"
                }
            };
            let Some(argument) =
                found.get(3).filter(|own| is_standard && !main.contains(&own.start()))
            else {
                continue;
            };
            let Some(failure) = code_for(rule, source, &found[2], has_driver) else { continue };
            if pattern!(r"(?-u)^(?:0|NULL|\w*(?:OK|SUCCESS))$").is_match(argument.as_str()) {
                text.replace_range(argument.range(), &failure);
            } else if !pattern!(r"^-?[0-9A-Z_]+$").is_match(argument.as_str()) {
                text.insert_str(argument.end(), &format!(") | ({failure})"));
                text.insert(argument.start(), '(');
            }
        }
        if source.rewrite(text) && rule == EarlyExit::Fails {
            let path = &source.file.path;
            let text = format!(
                "In {path}, `exit(0)` was read as `exit(1)`, since it would end the tests early."
            );
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
