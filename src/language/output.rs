//! Reading what compilers and runtimes print.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;
use super::table::{all_facts, facts_of};
use super::{Crash, c, java, javascript, python, rust};

/// Reads what a language's runtime printed as a program crashed. Paths in the student's own code
/// are relative, which tells them from those of libraries.
pub fn read_crash(language_name: &str, stderr: &str) -> Option<Crash> {
    match language_name {
        "python" | "python2" => python::read_crash(stderr),
        "java" => java::read_crash(stderr),
        "rust" | "cargo" => rust::read_crash(stderr),
        "javascript" => javascript::read_crash(stderr),
        _ => c::read_crash(stderr),
    }
}

/// Whether the language's programs are machine code with no checks, so that a signal explains a
/// crash.
pub fn is_native(language_name: &str) -> bool {
    facts_of(language_name).native
}

/// Whether `stderr` holds any runtime's report of an uncaught exception.
pub fn shows_uncaught_exception(stderr: &str) -> bool {
    let mut signs = all_facts().filter_map(|facts| facts.exception_sign.as_ref());
    signs.any(|sign| stderr.lines().any(|line| line.starts_with(sign)))
}

/// The last line of `stderr` that is no frame of a stack, and not a runtime's version.
pub fn last_message(stderr: &str) -> Option<&str> {
    let is_filler = pattern!(r"^\s+(?:at |\.\.\. \d+ more)|^Node\.js v|^\s*\}?$");
    stderr.lines().rev().find(|line| !is_filler.is_match(line)).map(str::trim)
}

/// The files and lines that a compiler's or a runtime's output names, in order.
pub fn places_in(log: &str) -> impl Iterator<Item = (&str, u32)> {
    static ANY_PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = all_facts().filter_map(|facts| facts.place.as_ref());
        let choices: Vec<_> = patterns.map(|pattern| format!("(?:{pattern})")).collect();
        Regex::new(&choices.join("|")).expect("a test compiles each pattern")
    });
    ANY_PLACE.captures_iter(log).filter_map(|found| {
        let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
        Some((groups.next()?, groups.next()?.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_students_own_line_and_not_the_librarys() {
        let table = [
            (
                "python",
                "Traceback (most recent call last):\n  File \"a.py\", line 9, in <module>\n    f()\n  \
                 File \"a.py\", line 4, in f\n    json.loads(x)\n  \
                 File \"/usr/lib/json.py\", line 346, in loads\n    raise\n\
                 json.JSONDecodeError: Expecting value\n",
                ("json.JSONDecodeError", "a.py", 4),
            ),
            (
                "java",
                "Exception in thread \"main\" java.util.NoSuchElementException\n\
                 \tat java.base/java.util.Scanner.next(Scanner.java:1594)\n\
                 \tat lab.Sum.main(Sum.java:7)\n",
                ("NoSuchElementException", "Sum.java", 7),
            ),
            (
                "rust",
                "\nthread 'main' (2) panicked at a.rs:3:5:\nindex out of bounds\n",
                ("a panic", "a.rs", 3),
            ),
            (
                "javascript",
                "TypeError: x is not a function\n    at Object.<anonymous> (a.js:2:1)\n    \
                 at Module._compile (node:internal/x:1:1)\n",
                ("TypeError", "a.js", 2),
            ),
        ];
        for (language, stderr, (kind, file, line)) in table {
            let crash = read_crash(language, stderr).unwrap();
            assert_eq!((crash.kind.as_str(), crash.place), (kind, Some((file.into(), line))));
            assert_eq!(read_crash(language, "Error: bad input\nValueError\n"), None);
        }
    }

    #[test]
    fn lists_the_places_of_every_language_in_order() {
        let log = " --> a.rs:3:5\nb.c:7:1: error\n  File \"c.py\", line 9\nsee d.c:1: too";
        assert_eq!(Vec::from_iter(places_in(log)), [("a.rs", 3), ("b.c", 7), ("c.py", 9)]);
    }
}
