//! Tests that each hint is given where its cause is certain, and nowhere else.

use super::{mismatch, near, plain};
use crate::model::Comparison;
use crate::model::Mode::{Contains, Exact, Lines, Tokens};

#[track_caller]
fn hints(how: &Comparison, kind: Option<&str>, pairs: &[(&str, &str)]) {
    for (expected, actual) in pairs {
        let hint = mismatch(how, expected, actual).unwrap().hint;
        assert_eq!(
            hint.as_ref().map(|hint| &*hint.kind),
            kind,
            "{expected:.40?} and {actual:.40?}"
        );
    }
}

#[test]
fn whitespace() {
    let pairs = [("1 2\n", "1\n2\n"), ("a: 5", "a:5"), ("a\nb", "a\n\nb"), ("a", " a")];
    hints(&plain(Lines), Some("whitespace"), &pairs);
    hints(
        &plain(Exact),
        Some("whitespace"),
        &[("a\n", "a"), ("a", "a\n"), ("", "\n"), ("a\n", "a \n")],
    );
    hints(&plain(Contains), Some("whitespace"), &[("a b", "so a  b")]);
    hints(
        &plain(Lines),
        None,
        &[("1 23", "12 3"), ("1 2", "12"), ("1 -2", "1-2"), ("a b", "a  c")],
    );
}

#[test]
fn letter_case() {
    hints(&plain(Lines), Some("letter_case"), &[("YES", "Yes"), ("É", "é"), ("Sum: 5", "sum:5")]);
    hints(&plain(Contains), Some("letter_case"), &[("Yes", "it is YES")]);
    hints(&plain(Lines), None, &[("YES", "no"), ("A\n1", "a\n2")]);
}

#[test]
fn prompt() {
    let fires = [
        ("5\n", "Enter a number: 5\n"),
        ("5\n", "Enter number 1: Enter number 2: The sum is 5\n"),
        ("5\n6\n", "Please enter two numbers\n5\nNext?\n6\nBye!\n"),
        ("prime", "Number: prime"),
        ("3\n", "Introduza 3 números inteiros\n3\n"),
        ("1 2\n", "Insira 2 numeros: 1 2\n"),
        ("3\n", "O maior é 3\n"),
    ];
    hints(&plain(Lines), Some("prompt"), &fires);
    let wrong = [
        ("1", "3 1 2"),
        ("1", "Sum: 21"),
        ("1", "Sum: -1"),
        ("1", "Sum: 1.5 or so"),
        ("1", "max: 3 min: 1"),
        ("1", "Enter a number: 2\n1"),
        ("1", "0\n1"),
        ("1", "1\n2"),
        ("30", "12:30"),
        ("3", "mínimo 1 e máximo 3"),
        ("3", "O maior é 2"),
        ("3", "it is not 3"),
        ("prime", "not prime"),
        ("7", "Not prime: 7"),
        ("YES", "NO\nYES"),
        ("5", "Enter 5 numbers:"),
        ("", "Enter a number:"),
    ];
    hints(&plain(Lines), None, &wrong);
}

#[test]
fn padding() {
    hints(
        &plain(Lines),
        Some("padding"),
        &[("00:01:00", "0:1:0"), ("00:01", " 0: 1"), ("7", "007")],
    );
    hints(&plain(Lines), None, &[("01:00", "10:00"), ("1.05", "1.5"), ("100", "1")]);
}

#[test]
fn rounding() {
    let fires = [
        ("3.14", "3.14159"),
        ("2.67 1", "2.6 1"),
        ("-2.67", "-2.7"),
        ("0.67", "0.66"),
        ("3.00", "3"),
        ("0.00", "-0.00"),
    ];
    hints(&plain(Lines), Some("rounding"), &fires);
    hints(&near(Tokens, 1e-6), Some("rounding"), &[("1 0.333333", "1.0000001 0.33")]);
    let wrong = [
        ("3", "4"),
        ("0.3", "0.4"),
        ("0.01", "0.02"),
        ("3.14", "3.2"),
        ("3.50", "3.00"),
        ("1.5", "-1.5"),
        ("7", "070"),
        ("5.", "5"),
        ("1.25 3", "1.3 4"),
    ];
    hints(&plain(Lines), None, &wrong);
}

#[test]
fn order() {
    hints(&plain(Lines), Some("order"), &[("a\nb\n", "b\na"), ("1\n1\n2\n3", "3\n2\n1\n1")]);
    hints(&plain(Lines), None, &[("a\nb\nb", "b\na\na"), ("YES\nNO\nNO", "NO\nYES\nNO")]);
}

#[test]
fn incomplete() {
    for mode in [Lines, Tokens, Exact] {
        hints(
            &plain(mode),
            Some("incomplete"),
            &[("1\n2\n", "1\n"), ("1\n2\n", "1"), ("1 2 3\n", "1 2\n")],
        );
        hints(&plain(mode), None, &[("12\n", "1"), ("12\n", "1\n"), ("1\n2\n", "3\n")]);
    }
}

#[test]
fn no_output() {
    for mode in [Lines, Tokens, Exact, Contains] {
        hints(&plain(mode), Some("no_output"), &[("1\n", ""), ("1\n", " \n")]);
        hints(&plain(mode), None, &[("1\n", "2\n")]);
    }
}

#[test]
fn huge_outputs_get_only_the_cheap_hints() {
    let huge = "answer\n".repeat(200_000);
    hints(&plain(Lines), Some("incomplete"), &[(&huge, &huge[7..])]);
    hints(&plain(Lines), Some("no_output"), &[(&huge, "")]);
    hints(&plain(Exact), Some("whitespace"), &[(&huge, huge.trim_end())]);
    hints(&plain(Lines), None, &[(&huge, &huge.to_uppercase())]);
}
