//! Hints for programs that crash: the exception and the student's line, or what the signal means.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::{CaseInfo, CaseResult, Excerpts, Hint, ProblemResult, Verdict, shorten};

/// What a runtime said as it gave up.
#[derive(Debug, PartialEq)]
pub struct Crash {
    /// Such as `KeyError`. Crashes of one kind are taken to be alike.
    pub kind: String,
    message: String,
    /// The file and the line in the student's own code.
    place: Option<(String, String)>,
}

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

pub fn add_hints(problem: &mut ProblemResult, excerpts: &Excerpts) {
    for row in &mut problem.submissions {
        let language = row.language.as_deref().unwrap_or_default();
        for (info, case) in problem
            .cases
            .iter()
            .zip(&mut row.cases)
            .filter(|(_, case)| case.verdict == Verdict::RuntimeError)
        {
            case.hint = hint(language, info, case, excerpts.text(case.stderr).unwrap_or_default());
        }
    }
}

fn hint(language: &str, info: &CaseInfo, case: &CaseResult, stderr: &str) -> Option<Hint> {
    if let Some(Crash { kind, message, place }) = read(language, stderr) {
        let place =
            place.map(|(file, line)| format!(" at line {line} of {file}")).unwrap_or_default();
        let message = if message.is_empty() {
            message
        } else {
            format!(": {}", shorten(message.trim_end_matches('.'), 120))
        };
        let stop = if message.ends_with(['?', '!']) { "" } else { "." };
        return Some(Hint::new(
            "crash",
            format!("Your program stopped with {kind}{place}{message}{stop}"),
        ));
    }
    let reason = case.reason.as_deref()?;
    if reason.starts_with("exited")
        && case.output_digest == info.expected_digest
        && info.expected.is_some()
    {
        return Some(Hint::new(
            "exit_code",
            "Your output is right, but your program must also exit with code 0.",
        ));
    }
    let meanings = [
        (
            "SIGSEGV",
            "Your program used memory that is not its own (SIGSEGV), usually through an index out of range, a null or dangling pointer, or endless recursion.",
        ),
        ("SIGBUS", "Your program used a bad address (SIGBUS), usually through a stray pointer."),
        (
            "SIGFPE",
            "Your program made an impossible integer operation (SIGFPE), usually a division or a remainder by zero.",
        ),
        (
            "SIGABRT",
            "Your program was aborted (SIGABRT), usually by a failed assertion, a double free, or a write past the end of an array.",
        ),
        (
            "SIGILL",
            "Your program reached code that the compiler took to be impossible (SIGILL), usually a function that ends without returning its value.",
        ),
    ];
    let is_native = ["c", "cpp", "make", "executable"].contains(&language);
    meanings
        .into_iter()
        .find(|(signal, _)| is_native && reason.contains(signal))
        .map(|(_, text)| Hint::new("crash", text))
}

/// Reads what the language's runtime prints. Paths in the student's own code are relative.
pub fn read(language: &str, stderr: &str) -> Option<Crash> {
    let text = |found: &Captures, index| {
        found.get(index).map_or("", |part| part.as_str()).trim().to_owned()
    };
    let place = |found: Captures| (text(&found, 1), text(&found, 2));
    let crash =
        |found: Captures, place| Crash { kind: text(&found, 1), message: text(&found, 2), place };
    match language {
        "python" | "python2" => {
            let trace = &stderr[stderr
                .rfind("Traceback (most recent call last):")
                .or(stderr.rfind(" left out) …"))?..];
            let found = pattern!(r#"(?m)^  File .*\n(?:  .*\n)*([A-Za-z_][\w.]*)(?::(.*))?$"#)
                .captures_iter(trace)
                .last()?;
            Some(crash(
                found,
                pattern!(r#"(?m)^  File "([^/<"][^"]*)", line (\d+)"#)
                    .captures_iter(trace)
                    .last()
                    .map(place),
            ))
        }
        "java" => {
            let trace = &stderr[stderr.find("Exception in thread \"")?..];
            let found =
                pattern!(r#"(?m)^Exception in thread "[^"]*" (?:[\w$]+\.)*([\w$]+)(?::(.*))?$"#)
                    .captures(trace)?;
            // The library's frames start with their module and a slash.
            Some(crash(
                found,
                pattern!(r"(?m)^\tat [\w$.<>]+\(([\w$]+\.java):(\d+)\)").captures(trace).map(place),
            ))
        }
        "rust" | "cargo" => {
            let found =
                pattern!(r"(?m)^thread '.*panicked at (.+?):(\d+):\d+:\n(.*)").captures(stderr)?;
            let own = Some((text(&found, 1), text(&found, 2)))
                .filter(|(file, _)| !file.starts_with('/') && !file.starts_with("library/"));
            Some(Crash { kind: "a panic".into(), message: text(&found, 3), place: own })
        }
        "javascript" => {
            let found =
                pattern!(r"(?m)^(\w*Error)(?: \[\w+\])?: (.*)\n    at ").captures(stderr)?;
            Some(crash(
                found,
                pattern!(r"(?m)^    at (?:.* \()?(?:file://)?([^\s/():][^():]*\.[cm]?js):(\d+):")
                    .captures(stderr)
                    .map(place),
            ))
        }
        _ => {
            let own = || {
                pattern!(r"(?m)^ +#\d+ 0x\w+ in .* ([^\s/.][^\s:]*):(\d+)")
                    .captures(stderr)
                    .map(place)
            };
            if stderr.contains("ERROR: LeakSanitizer: detected memory leaks") {
                return Some(Crash {
                    kind: "a leak of memory that was allocated".into(),
                    message: String::new(),
                    place: own(),
                });
            }
            let sanitizer = pattern!(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)()")
                .captures(stderr)
                .map(|found| crash(found, own()));
            let thrown = || {
                pattern!(
                    r"terminate called after throwing an instance of '(.*)'(?:\n  what\(\):(.*))?"
                )
                .captures(stderr)
                .map(|found| crash(found, None))
            };
            sanitizer.or_else(thrown)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_students_own_line_and_not_the_librarys() {
        let table = [
            (
                "python",
                "Traceback (most recent call last):\n  File \"a.py\", line 9, in <module>\n    f()\n  File \"a.py\", line 4, in f\n    json.loads(x)\n  File \"/usr/lib/json.py\", line 346, in loads\n    raise\njson.JSONDecodeError: Expecting value\n",
                ("json.JSONDecodeError", "a.py", "4"),
            ),
            (
                "java",
                "Exception in thread \"main\" java.util.NoSuchElementException\n\tat java.base/java.util.Scanner.next(Scanner.java:1594)\n\tat lab.Sum.main(Sum.java:7)\n",
                ("NoSuchElementException", "Sum.java", "7"),
            ),
            (
                "rust",
                "\nthread 'main' (2) panicked at a.rs:3:5:\nindex out of bounds\n",
                ("a panic", "a.rs", "3"),
            ),
            (
                "javascript",
                "TypeError: x is not a function\n    at Object.<anonymous> (a.js:2:1)\n    at Module._compile (node:internal/x:1:1)\n",
                ("TypeError", "a.js", "2"),
            ),
        ];
        for (language, stderr, (kind, file, line)) in table {
            let crash = read(language, stderr).unwrap();
            assert_eq!(
                (crash.kind.as_str(), crash.place),
                (kind, Some((file.into(), line.into())))
            );
            assert_eq!(read(language, "Error: bad input\nValueError\n"), None);
        }
    }
}
