//! Tests what `contains`, `regex` and `extract` accept, and which checks are refused.

use super::{accepts, folded, mismatch, near, plain, rejects};
use crate::compare::validate;
use crate::model::Comparison;
use crate::model::Mode::{Contains, Exact, Lines, Regex};

fn extracting(pattern: &str, how: Comparison) -> Comparison {
    Comparison { extract: Some(pattern.to_owned()), ..how }
}

#[test]
fn contains_wants_the_text_in_one_piece() {
    accepts(&plain(Contains), &[("b\n\n", "abc"), ("a \r\nb\n", "> a\nb!"), ("a\nb", "a\t\r\nb")]);
    rejects(&plain(Contains), &[("a\nb", "a\nx\nb"), ("a b", "a  b"), ("é", "É")]);
    accepts(&folded(Contains), &[("été", "Un ÉTÉ")]);
}

#[test]
fn contains_does_not_look_inside_a_longer_number() {
    for actual in ["is 5.", "15, then 5", "x=5,", "3-5", "+5", "No.5", "...5", "5 eggs", "5e"] {
        accepts(&plain(Contains), &[("5", actual)]);
    }
    for actual in ["15", "51", "-5", "x-5", "5.5", "0.5", ".5", "5e3", "1e5", "1e-5"] {
        rejects(&plain(Contains), &[("5", actual)]);
    }
    rejects(&plain(Contains), &[("is 5.", "is 5.5"), (".5", "1.5")]);
    accepts(&plain(Contains), &[("1 1", "11 1 1")]);
    rejects(&plain(Contains), &[(&"1".repeat(50_000), &"1".repeat(200_000))]);
}

#[test]
fn a_pattern_is_searched_line_by_line() {
    accepts(&plain(Regex), &[("^b+$\n", "a\r\nbb\r\nc"), ("a\nb", "a\r\nb"), (r"\A\z", "")]);
    rejects(&plain(Regex), &[("^b$", "ab"), ("a.b", "a\nb"), ("yes", "YES")]);
    accepts(&folded(Regex), &[("yes", "YES")]);
    assert_eq!(mismatch(&plain(Regex), "a", b"\xffa"), None);
}

#[test]
fn a_line_end_closes_the_whole_number_that_ends_a_pattern() {
    accepts(&plain(Regex), &[("is 5\n", "is 5"), ("is 5\n", "is 5."), ("is 5\n", "is 5€")]);
    accepts(&plain(Regex), &[("is 5", "is 55"), ("3\\.14\n", "3.1416"), ("3[.,]1\n", "3,14")]);
    accepts(&plain(Regex), &[("is 5\n", "is 5.00"), ("is 5\n", "is 5, and")]);
    rejects(&plain(Regex), &[("is 5\n", "is 5.05"), ("is 5\n", "is 5,000")]);
    rejects(&plain(Regex), &[("is 5\n", "is 55\n"), ("is\\s*5\r\n", "is 50")]);
}

#[test]
fn extract_compares_every_capture_in_order() {
    let how = extracting(r"is (\d+)(?: of (\d+))?", plain(Lines));
    accepts(&how, &[("It is 2 of 3, is 4", "Enter: that is 2 of 3\nthis is 4!")]);
    rejects(&how, &[("is 2 is 3", "is 3 is 2"), ("is 2", "is 2 is 2"), ("is 2 is 3", "is 2")]);
    accepts(&extracting(r"[\d.]+", near(Lines, 0.01)), &[("pi 3.14", "about 3.1416")]);
    accepts(&extracting(r"(\d*)", plain(Lines)), &[("a 1", "longer 1")]);
    accepts(&extracting(r"say (\w+)", folded(Lines)), &[("say yes", "SAY YES")]);
    rejects(&extracting("say (.*)", plain(Regex)), &[("(a b)", "say a\nsay b")]);
    accepts(&extracting("say (.*)", plain(Regex)), &[("^y.s$", "say yes")]);
}

#[test]
fn the_expected_text_may_be_the_bare_values() {
    let how = extracting(r"is ([\w ]+)\.", plain(Exact));
    let two = "It is 2. It is 3.";
    accepts(
        &how,
        &[
            ("2\n", "It is 2."),
            ("2\n3\n", two),
            ("2 3", two),
            ("a b", "It is a b."),
            ("a b 3", "is a b. is 3."),
        ],
    );
    rejects(&how, &[("2", two), ("2 3 4", two), ("3 2", two), ("2\n3", "It is 2."), ("2", "2")]);
}

#[test]
fn extract_says_what_it_missed() {
    let how = extracting(r"is ([\d.]+)", plain(Lines));
    let said = |actual| mismatch(&how, "2.5", actual).unwrap();
    assert_eq!(said("2.5").message, r#"nothing in the output matches the pattern "is ([\d.]+)""#);
    assert_eq!(said("Hi\nis 7").message, r#"line 2: expected "2.5", got "7""#);
    assert_eq!(said("is 2.5 is 7").message, r#"line 1: expected no more values, got "7""#);
    assert_eq!(said("is 2.50").hint.unwrap().kind, "rounding");
}

#[test]
fn bad_patterns_and_checks_that_cannot_fail_are_refused() {
    for (how, expected, words) in [
        (plain(Regex), "(a", "unclosed group"),
        (plain(Regex), "\n", "every output matches"),
        (plain(Regex), "yes|", "every output matches"),
        (plain(Contains), " \n", "every output contains"),
        (extracting("[", plain(Lines)), "1", "not a regular expression"),
        (extracting("", plain(Lines)), "1", "`extract` is empty"),
        (extracting(r"is (\d)", plain(Lines)), "\n", "finds nothing"),
    ] {
        let error = validate(&how, expected.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(validate(&plain(Lines), b"").is_ok() && validate(&plain(Regex), b"^$").is_ok());
}
