//! Telling from a test runner's output which test was running when it stopped.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::{Test, function_of};

/// For each runner, a pattern that captures the name where a test begins, and captures nothing where
/// one ends.
const RUNNERS: [&str; 6] = [
    // GoogleTest
    r"\[ RUN      \] (\S+)|\[ +(?:OK|FAILED|SKIPPED) +\] ",
    // `go test -v`
    r"=== RUN +(\S+)|--- (?:PASS|FAIL|SKIP): ",
    // JUnit's console with `--details=verbose`
    r"uniqueId: .*?\[class:([^\]]+)\].*?/\[(?:method|test-template):([^\]]+)\]| status: ",
    // `unittest -v`
    r"(?m)^(\w+) \([\w.]+\)(?: \.\.\. |$)|(?:ok|FAIL|ERROR|skipped .*|expected failure)$",
    // `cargo test` with one thread
    r"(?m)^test (\S+) \.\.\. |(?:ok|FAILED|ignored.*)$",
    // CTest
    r"(?m)^ +Start +\d+: (.+)$| Test +#\d+: ",
];

/// The test that `output` shows to have begun and not ended, if just one of `tests` can be meant.
pub fn running_test<'a>(tests: &'a [Test], output: &[u8]) -> Option<&'a Test> {
    static PATTERNS: LazyLock<[Regex; 6]> =
        LazyLock::new(|| RUNNERS.map(|pattern| Regex::new(pattern).expect("a valid pattern")));
    PATTERNS.iter().find_map(|pattern| {
        let last = pattern.captures_at(output, pattern.find_iter(output).last()?.start())?;
        let parts = last.iter().skip(1).flatten();
        let parts: Vec<_> = parts.map(|part| String::from_utf8_lossy(part.as_bytes())).collect();
        named(tests, &parts.join("."))
    })
}

fn named<'a>(tests: &'a [Test], name: &str) -> Option<&'a Test> {
    let ends_with = |whole: &str, end: &str| {
        let before = whole.strip_suffix(end).filter(|_| !end.is_empty());
        before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
    };
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut found = tests.iter().filter(|test| fits(&test.name));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|own| own == name)
        .or_else(|| only(&|own| ends_with(own, name)))
        .or_else(|| only(&|own| ends_with(&own.replace("::", "."), &name.replace("::", "."))))
        .or_else(|| only(&|own| ends_with(function_of(own), function_of(name))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_test_that_began_and_did_not_end() {
        let names = ["Add.Small", "Add.Large", "sum.TestBig", "SumTest.zero()", "m.T.test_b"];
        let tests = names.map(|name| Test { name: name.into(), ..Test::default() });
        for (output, running) in [
            ("[ RUN      ] Add.Small\n[       OK ] Add.Small\n[ RUN      ] Add.Large\nx", Some(1)),
            ("[ RUN      ] Add.Small\n[  FAILED  ] Add.Small (0 ms)\n", None),
            ("[ RUN      ] Own.Test\n", None),
            ("=== RUN   TestBig\n", Some(2)),
            ("=== RUN   TestBig\n--- PASS: TestBig (0.00s)\n", None),
            ("uniqueId: [engine:junit-jupiter]/[class:SumTest]/[method:zero()]\n", Some(3)),
            ("test_a (m.T.test_a) ... ok\ntest_b (m.T.test_b) ... ", Some(4)),
            ("test_b (m.T.test_b) ... ok\n", None),
            ("test T::test_b ... ", Some(4)),
            ("", None),
        ] {
            let found = running_test(&tests, output.as_bytes()).map(|test| test.name.as_str());
            assert_eq!(found, running.map(|index| names[index]), "{output}");
        }
    }
}
