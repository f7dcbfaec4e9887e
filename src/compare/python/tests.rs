//! Tests that literals are equal exactly when Python says so, and that no text from the sandbox
//! does harm.

use proptest::prelude::*;

use super::{compare_values, validate};
use crate::compare::tests::{config, folded, near};
use crate::model::{Comparison, Mode};

fn message(how: &Comparison, expected: &str, actual: &str) -> Option<String> {
    compare_values(how, expected, actual).unwrap().map(|mismatch| mismatch.message)
}

fn equal(how: &Comparison, expected: &str, actual: &str) -> bool {
    message(how, expected, actual).is_none()
}

#[test]
fn equal_values_match_however_they_are_written() {
    for (a, b) in [
        ("2", "2.0"),
        ("True", "1"),
        ("-0.0", "False"),
        ("1_000", "1e3"),
        ("0x_fF", "0b1111_1111"),
        ("-0o17", "- 15"),
        ("0x1e+2j", "(30+2j)"),
        ("1+0j", "1"),
        ("-1j", "(-0-1j)"),
        (".5", "5.e-1"),
        ("0x10000000000000001", "18446744073709551617"),
        ("18446744073709551616", "1.8446744073709552e+19"),
        ("-float('inf')", "-inf"),
        ("float('nan')", "nan"),
        (r"'\x41\101\u0041\U00000041\q\n'", r#""AAAA\\q\n""#),
        (r"r'\n\''", r#""\\n\\'""#),
        ("'''a\r\n'b''' \"c\"", r#""a\n'bc""#),
        ("'a\\\nb'", "u'ab'"),
        (r"'\ud800é'", r"'\ud800\xe9'"),
        (r"b'\u0041\377'", r"B'\\u0041\xff'"),
        ("1, 2", "(1, 2,)"),
        ("(1)", "1"),
        ("[1, # one\n 2,]", "[1,2]"),
        ("[1,'a']", "[1, 'a']"),
        ("{1, 2, 1.0}", "frozenset({2, True})"),
        ("set()", "frozenset()"),
        ("{'a': 0, (1, 2): None, 'a': [1]}", "{(1, 2.0): None, 'a': [1]}"),
    ] {
        let how = Comparison::default();
        assert!(equal(&how, a, b) && equal(&how, b, a), "{a} == {b}");
    }
}

#[test]
fn different_values_do_not() {
    let huge = format!("1{}", "0".repeat(400));
    for (a, b) in [
        ("2", "'2'"),
        ("[1]", "(1,)"),
        ("(1,)", "1"),
        ("{}", "set()"),
        ("None", "0"),
        ("'a'", "b'a'"),
        ("'a'", "'A'"),
        ("nan", "0"),
        ("1j", "1"),
        ("0.3", "0.30000000000000004"),
        ("9007199254740993", "9007199254740992"),
        ("9007199254740993", "9007199254740992.0"),
        ("9007199254740993", "-9007199254740993"),
        ("100000000000000000000000", "1e23"),
        (&huge, "inf"),
        ("{1: 2, 3: 4}", "{1: 4, 3: 2}"),
        ("{1: 2}", "{(1, 2)}"),
    ] {
        for how in [Comparison::default(), near(Mode::Lines, 0.0)] {
            assert!(!equal(&how, a, b) && !equal(&how, b, a), "{a} != {b}");
        }
    }
}

#[test]
fn the_tolerance_reaches_every_number_but_no_truth_value() {
    let how = near(Mode::Lines, 1e-6);
    assert!(equal(&how, "{'a': [0.3, 1j]}", "{'a': [0.30000000000000004, (1e-09+1j)]}"));
    assert!(equal(&how, "{(1.0, 'a'), (1.0, 'b')}", "{(1.0000001, 'a'), (1.0, 'b')}"));
    assert!(equal(&how, "{(0.0, 1e-6), (1e-9, 0.0)}", "{(0.0, 0.5e-6), (1e-9, 1.5e-6)}"));
    assert!(!equal(&how, "{1.0, 1.0000001}", "{1.0, 2.0}"));
    assert!(!equal(&how, "1.0", "nan") && !equal(&how, "inf", "1e308"));
    assert!(!equal(&near(Mode::Lines, 1.0), "True", "False"));
}

#[test]
fn folding_reaches_strings_and_keys() {
    let how = folded(Mode::Lines);
    assert!(equal(&how, "{'É': 'Yes', 'a': 1, 'B': 2}", "{'é': 'YES', 'A': 1, 'b': 2}"));
    assert!(!equal(&how, "{'a'}", "{'a', 'A'}") && !equal(&how, "b'a'", "b'A'"));
}

#[test]
fn large_sets_are_not_quadratic() {
    let set = |order: Vec<u32>| format!("{{{}}}", format!("{order:?}").trim_matches(['[', ']']));
    let (up, down) = (set((0..30_000).collect()), set((0..30_000).rev().collect()));
    assert!(equal(&Comparison::default(), &up, &down));
    assert!(equal(&near(Mode::Lines, 1e-9), &up, &down));
}

#[test]
fn what_is_no_literal_is_the_authors_error_but_the_students_mismatch() {
    let deep = "[".repeat(50_000);
    for text in [
        "",
        "hello",
        "<map object at 0x7f>",
        "1 + 2",
        "1 2",
        "007",
        "1__0",
        "0x",
        "[1",
        "[,]",
        "'a",
        "'a\nb'",
        "f'a'",
        "b'é'",
        r"'\x4'",
        r"'\U00110000'",
        "{[1]}",
        "{1: 2, 3}",
        "Nonesuch",
        "settle",
        "--1",
        "...",
        &deep,
    ] {
        assert!(validate(text).unwrap_err().to_string().contains("strings need quotes"), "{text}");
        assert!(message(&Comparison::default(), "1", text).unwrap().len() < 200);
    }
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let deep = format!("{}1{}", "{'a': ".repeat(200), "}".repeat(200));
    let how = Comparison { tolerance: near(Mode::Lines, 0.1).tolerance, ..folded(Mode::Lines) };
    assert!(equal(&how, &deep, &deep) && !equal(&how, &deep, &deep.replace('1', "2")));
}

#[test]
fn the_message_shows_the_difference_safely() {
    let said =
        |expected: &str, actual: &str| message(&Comparison::default(), expected, actual).unwrap();
    assert_eq!(said("2", "'2'"), "expected 2, got '2'");
    assert_eq!(said("2", "<\x1b\n>"), "expected 2, got <␛␊>");
    let long = format!("{{'k': {:?}}}", (0..100).collect::<Vec<_>>());
    assert_eq!(said(&long, &long.replace("77", "0")), "at ['k'][77]: expected 77, got 0");
    assert!(said(&long, &long.replace("77, ", "")).ends_with("(length 99 instead of 100)"));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_literal_equals_itself_and_no_text_panics(
        text in r#"([\[\](){},:'"\\ #+-]|[01.ejxbr_]|é|\n|set|None|inf){0,12}"#,
    ) {
        let how = Comparison::default();
        message(&how, "[1, 'a']", &text);
        prop_assert!(validate(&text).is_err() || equal(&how, &text, &text));
    }

    #[test]
    fn integers_are_exact_in_every_base(n: u128) {
        let how = Comparison::default();
        for written in [format!("{n:#x}"), format!("{n:#o}"), format!("{n:#b}")] {
            prop_assert!(equal(&how, &n.to_string(), &written));
            prop_assert!(!equal(&how, &(n ^ 1).to_string(), &written));
        }
    }
}
