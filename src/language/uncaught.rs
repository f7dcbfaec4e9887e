//! Telling a crash from an exit. Most runtimes end a crashed program with an ordinary exit code.

use std::sync::LazyLock;

use regex::Regex;

use super::dependencies::read_text;
use super::pattern::pattern;
use super::table::{Uncaught, entries, facts_of};
use crate::model::{File, file_name, shorten};

/// What a shell says of a program that has called `abort`.
pub const ABORTED: &str = "Aborted";

/// What is known of a program that has exited.
pub struct Exited<'a> {
    pub language_name: &'a str,
    /// This is `None` where a shell stood between the program and the judge.
    pub code: Option<i32>,
    pub stderr: &'a str,
}

/// The kind of failure that ended the program, such as `NameError`, if its runtime reported one.
/// `source_has` says whether the program's source holds a text.
pub fn uncaught_failure(exited: &Exited, source_has: impl Fn(&str) -> bool) -> Option<String> {
    static ALL: LazyLock<Vec<(bool, &Uncaught, Regex)>> = LazyLock::new(|| {
        let own =
            entries().flat_map(|entry| entry.facts.uncaught.iter().map(move |sign| (entry, sign)));
        let compile = |pattern| Regex::new(pattern).expect("a test compiles each pattern");
        own.map(|(entry, sign)| (entry.facts.native, sign, compile(&sign.pattern))).collect()
    });
    if exited.stderr.is_empty() {
        return None;
    }
    // Machine code that prints an interpreter's crash has started that interpreter, and outlived it.
    let is_native = facts_of(exited.language_name).native;
    ALL.iter().filter(|(native, ..)| *native || !is_native).find_map(|(_, sign, pattern)| {
        if exited.code.is_some_and(|code| !sign.exit_codes.contains(&code)) {
            return None;
        }
        let found = pattern.captures_iter(exited.stderr).last()?;
        let kind = found.iter().skip(1).flatten().last()?.as_str();
        let is_own_message = sign.unless_source_has.iter().any(|text| source_has(text))
            || sign.if_source_has.as_ref().is_some_and(|text| !source_has(text));
        (!is_own_message).then(|| shorten(kind, 80))
    })
}

/// What a shell or Make said of a program that a fault killed. No program dies in these ways on purpose.
pub fn signal_reported_by_shell(stderr: &str) -> Option<&'static str> {
    let faults =
        ["Segmentation fault", "Floating point exception", "Bus error", "Illegal instruction"];
    let mut lines = stderr.lines().map(|line| line.trim_end_matches(" (core dumped)"));
    let says = |line: &str, fault| {
        line.strip_suffix(fault)
            .is_some_and(|start| start.is_empty() || start.starts_with("make: *** ["))
    };
    lines.find_map(|line| faults.into_iter().find(|fault| says(line, *fault)))
}

/// The exit codes by which a case can ask for `failure`. A shell adds 128 to a signal's number, so
/// a comparison with 128 or 129 asks for any signal.
pub fn exit_codes_asking_for(failure: &str) -> Vec<i32> {
    let signal = match failure {
        "panic" => return vec![101],
        ABORTED => libc::SIGABRT,
        "Segmentation fault" => libc::SIGSEGV,
        "Floating point exception" => libc::SIGFPE,
        "Bus error" => libc::SIGBUS,
        "Illegal instruction" => libc::SIGILL,
        _ => return Vec::new(),
    };
    vec![128 + signal, 128, 129]
}

/// Whether a runtime says that the reader of the program's output has gone.
pub fn reports_broken_pipe(stderr: &str) -> bool {
    ["Broken pipe", "EPIPE"].iter().any(|sign| stderr.contains(sign))
}

/// Whether a program ends with the exception `kind` when it reads past the end of its input.
pub fn is_end_of_input(kind: &str) -> bool {
    ["EOFError", "NoSuchElementException"].contains(&kind)
}

/// The exception that ended a Java or Python thread, other than the main one, while that thread was
/// at an assertion in one of `files`. Such an exception leaves the exit code at 0.
pub fn assertion_failed_in_thread<'a>(
    stderr: &str,
    files: impl Iterator<Item = &'a File> + Clone,
) -> Option<String> {
    let mut reports = stderr.split("Exception in thread ").skip(1);
    let is_at_assertion = |frame: regex::Captures| {
        let [path, number] = frame.extract().1;
        let index = number.parse::<usize>().unwrap_or_default().saturating_sub(1);
        files.clone().filter(|file| file.name() == file_name(path)).any(|file| {
            read_text(file)
                .lines()
                .nth(index)
                .is_some_and(|line| pattern!("[Aa]ssert").is_match(line))
        })
    };
    reports.find_map(|report| {
        let in_java = pattern!(
            r#"\A"(?<thread>[^"]*)" (?:[\w$]+\.)*(?<kind>[\w$]+).*\n(?:.*\n)*?(?<frames>(?:\tat .*\n?)+)"#
        );
        let in_python =
            pattern!(r"\A.*:\nTraceback .*\n(?<frames>(?:  .*\n)+)(?:\w+\.)*(?<kind>\w+)");
        let found = in_java.captures(report).or_else(|| in_python.captures(report))?;
        let is_main = found.name("thread").is_some_and(|name| name.as_str() == "main");
        let frame = pattern!(r#"\(([\w$]+\.java):(\d+)\)|File "([^"]+)", line (\d+)"#);
        (!is_main && frame.captures_iter(&found["frames"]).any(is_at_assertion))
            .then(|| shorten(&found["kind"], 80))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "Traceback (most recent call last):\n  File \"a.py\", line 2, in";

    #[test]
    fn tells_a_crash_from_a_message() {
        let table = [
            (
                "python",
                Some(1),
                format!("{HEAD} <module>\n    f()\nNameError: f\n"),
                Some("NameError"),
            ),
            ("python", Some(2), format!("{HEAD} <module>\n    f()\nNameError: f\n"), None),
            ("python", Some(1), format!("{HEAD} main\n    f()\nNameError: f\n"), None),
            ("c", Some(1), format!("{HEAD} <module>\n    f()\nNameError: f\n"), None),
            (
                "python",
                Some(1),
                "a\n… (9 KiB left out) …\nx\n  File \"a.py\"\n    f()\nRecursionError: f\n".into(),
                Some("RecursionError"),
            ),
            ("python", Some(1), "ValueError: bad input\n".into(), None),
            (
                "java",
                Some(1),
                "Exception in thread \"main\" java.io.IOException: x\n".into(),
                Some("IOException"),
            ),
            ("java", Some(1), "java.io.IOException: x\n\tat A.main(A.java:3)\n".into(), None),
            (
                "java",
                Some(1),
                "Error: Main method not found in class A\n".into(),
                Some("Main method not found"),
            ),
            (
                "javascript",
                Some(1),
                "TypeError: x\n    at a.js:1:1\n\nNode.js v20.1.0\n".into(),
                Some("TypeError"),
            ),
            ("javascript", Some(1), "throw 'x'\n\nNode.js v20.1.0\n".into(), Some("Node.js")),
            ("javascript", Some(1), "TypeError: x\n    at a.js:1:1\n".into(), None),
            (
                "rust",
                Some(101),
                "\nthread 'main' (2) panicked at a.rs:3:5:\n".into(),
                Some("panic"),
            ),
            ("go", Some(2), "panic: x\n\ngoroutine 1 [running]:\n".into(), Some("panic")),
            ("c", Some(1), "==7==ERROR: AddressSanitizer: SEGV\n".into(), Some("AddressSanitizer")),
            ("c", None, "Segmentation fault (core dumped)\n".into(), Some("Segmentation fault")),
            ("c", Some(1), "Aborted\n".into(), None),
            (
                "script",
                Some(1),
                "a.sh: line 2: inptu: unbound variable\n".into(),
                Some("unbound variable"),
            ),
            ("script", Some(1), "a.sh: line 2: $1: unbound variable\n".into(), None),
            (
                "script",
                Some(1),
                "a.sh: line 2: ${1 }: bad substitution\n".into(),
                Some("bad substitution"),
            ),
            (
                "script",
                Some(2),
                "a.sh: 3: Syntax error: \"(\" unexpected\n".into(),
                Some("Syntax error"),
            ),
            (
                "script",
                Some(2),
                "a.sh: line 2: unexpected EOF while looking for matching `\"'\n".into(),
                Some("unexpected EOF"),
            ),
        ];
        for (language_name, code, stderr, kind) in table {
            let exited = Exited { language_name, code, stderr: &stderr };
            assert_eq!(uncaught_failure(&exited, |_| false).as_deref(), kind, "{stderr}");
        }
    }

    #[test]
    fn a_program_that_prints_tracebacks_itself_is_believed() {
        let stderr = &format!("{HEAD} <module>\n    f()\nOSError: f\n");
        let exited = Exited { language_name: "python", code: Some(1), stderr };
        assert_eq!(uncaught_failure(&exited, |text| text == "print_exc"), None);
    }
}
