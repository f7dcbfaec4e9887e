//! Tests what `lines`, `tokens` and `exact` accept.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use super::{accepts, folded, mismatch, near, plain, rejects};
use crate::compare::{CompareError, compare};
use crate::model::Mode::{Exact, Lines, Tokens};
use crate::model::{Comparison, Folding, Tolerance};

#[test]
fn lines_ignores_padding_and_final_blank_lines_only() {
    for how in [plain(Lines), near(Lines, 0.1)] {
        accepts(&how, &[("1\r\n2\r\n", "1\n2"), ("a\nb", "a \t\nb\n \n\r\n"), ("", "\n \n")]);
        rejects(
            &how,
            &[
                ("1 2", "1  2"),
                ("a", " a"),
                ("a", "\na"),
                ("a\nb", "a\n\nb"),
                ("a", "a\x0c"),
                ("a\nb", "a\rb"),
                ("a", "a\n\nb"),
            ],
        );
    }
}

#[test]
fn a_column_for_a_row_is_right_only_as_tokens() {
    rejects(&plain(Lines), &[("1 2 3\n", "1\n2\n3\n")]);
    accepts(&plain(Tokens), &[("1 2 3\n", "1\n2\n3\n"), ("a b", "\x0b a\x0c\r\nb")]);
    rejects(&plain(Tokens), &[("1 2", "12"), ("12", "1 2"), ("1", "1 1"), ("a b", "a\u{a0}b")]);
}

#[test]
fn exact_counts_every_byte() {
    accepts(&plain(Exact), &[("", ""), ("a\r\n", "a\r\n")]);
    rejects(&plain(Exact), &[("a\n", "a"), ("a\n", "a\r\n"), ("a\n", "a \n"), ("", "\n")]);
}

#[test]
fn folding_joins_the_cases_of_a_letter() {
    accepts(
        &folded(Lines),
        &[("YES", "yes"), ("ÉTÉ", "été"), ("ΟΔΟΣ", "οδος"), ("\u{212a}m", "kM")],
    );
    rejects(&folded(Lines), &[("é", "e"), ("i", "ı"), ("[", "{")]);
    rejects(&Comparison { folding: Folding::Ascii, ..plain(Tokens) }, &[("É", "é")]);
}

#[test]
fn numbers_match_within_either_bound_even_beside_punctuation() {
    for mode in [Lines, Tokens, Exact] {
        accepts(
            &near(mode, 1e-3),
            &[
                ("0", "-0.0005"),
                ("1000000", "1.0005e6"),
                ("x=1.0001,", "x=1,"),
                ("(0.5, 2)", "(.5001, +2.0)"),
                ("It is 5.", "It is 5.0001."),
                ("[1.0 2.0]", "[1. 2.]"),
                ("€3.50", "€3.5"),
                ("Total...3.0", "Total...3"),
                ("nan 1e999", "nan 1e999"),
            ],
        );
        rejects(
            &near(mode, 1e-3),
            &[("1", "1.002"), ("1", "-1"), ("3-1", "3+1"), ("5.0.", "5.0"), ("x=1", "y=1")],
        );
    }
}

#[test]
fn digits_inside_a_word_are_text() {
    rejects(
        &near(Lines, 0.5),
        &[
            ("case12", "case13"),
            ("v1.2.3", "v1.2.4"),
            ("1.2.3", "1.2.4"),
            ("é12", "é13"),
            ("12th", "13th"),
            ("a_10", "a_11"),
        ],
    );
}

#[test]
fn what_is_not_finite_never_matches_a_number() {
    for odd in ["nan", "-nan", "NaN", "inf", "Infinity", "0x1", "0x1p0", "1e999", "", "."] {
        rejects(&near(Tokens, 1e300), &[("1", odd), (odd, "1")]);
    }
    rejects(&near(Tokens, 0.5), &[("1e+999", "1e+998")]);
}

#[test]
fn the_bound_itself_passes_and_no_more() {
    let how =
        Comparison { tolerance: Some(Tolerance { absolute: 0.1, relative: 0.0 }), ..plain(Lines) };
    accepts(&how, &[("0.1", "0.2"), ("1.0", "1.1"), ("1000000.1", "1000000.2")]);
    rejects(&how, &[("1.0", "1.1000000001"), ("9007199254740992", "9007199254740993")]);
    rejects(&Comparison { icpc: true, ..how }, &[("1.0", "1.1")]);
    rejects(&near(Lines, 0.0), &[("0.3", "0.30000000000000004")]);
}

#[test]
fn under_icpc_only_whole_tokens_are_numbers() {
    let how = |mode| Comparison { icpc: true, folding: Folding::Ascii, ..near(mode, 0.01) };
    accepts(&how(Tokens), &[("Yes 1.0", "YES\n1."), ("100", "+.1005E3"), ("INF", "inf")]);
    rejects(&how(Tokens), &[("1.0,", "1.00,"), ("(1.0", "(1.00"), ("1", "1f"), ("1.0", "1.0.")]);
    accepts(&how(Exact), &[("a  1\n", "A  1.001\n")]);
    rejects(&how(Exact), &[("1\n", "1"), ("1 2", "1\t2")]);
}

#[test]
fn output_that_is_not_utf8_is_wrong_and_shown_escaped() {
    let found = mismatch(&folded(Lines), "café\n", b"caf\xe9\n").unwrap();
    assert_eq!(found.message, r#"line 1: expected "café", got "caf\xe9""#);
    assert!(found.diff.unwrap().rows[1].pieces.concat().contains(r"\xe9"));
    assert!(mismatch(&folded(Lines), b"\xfe", b"\xff").is_some());
    assert!(mismatch(&folded(Lines), b"A\xff", b"a\xff").is_none());
}

#[test]
fn runs_far_longer_than_the_buffer_take_linear_time() {
    for filler in [" ", "x", "7", "1-", "é"] {
        let long = filler.repeat(200_000 / filler.len());
        let (b, c) = (format!("a{long}b"), format!("a{long}c"));
        for how in [plain(Lines), folded(Tokens), near(Exact, 0.1)] {
            accepts(&how, &[(&b, &b)]);
            let message = mismatch(&how, &b, &c).unwrap().message;
            assert!(message.ends_with("c\"") && message.len() < 250, "{message}");
        }
    }
    let padded = format!("a{}\nb{}", " ".repeat(200_000), "\n".repeat(200_000));
    accepts(&plain(Lines), &[("a\nb", &padded), (&padded, "a\nb")]);
}

#[test]
fn a_failed_read_is_an_error_and_never_a_verdict() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("bad disk"))
        }
    }
    impl Seek for Broken {
        fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
            Ok(0)
        }
    }
    let outcome = compare(&plain(Lines), &mut Cursor::new(""), &mut Broken);
    assert!(matches!(outcome, Err(CompareError::Io(_))));
}

#[test]
fn a_tolerance_takes_a_number_with_thousands_marks_whole() {
    let how = Comparison {
        tolerance: Some(Tolerance { absolute: 1e-3, relative: 1e-3 }),
        ..plain(Lines)
    };
    accepts(
        &how,
        &[
            ("$12,000.00", "$11,999.99"),
            ("Sum: 1,000.00", "Sum: 999.99"),
            ("at 1,100.0", "at 1,99.9999"),
        ],
    );
    rejects(
        &how,
        &[
            ("$12,000.00", "$12,0.00"),
            ("$12,000.00", "$12000.00"),
            ("1,200,300", "1,200,301"),
            ("Widget,$25,100", "Widget,$25,120"),
            ("Point: 100,200.5", "Point: 100,250.5"),
            ("RGB: 255,128,100", "RGB: 255,128,900"),
        ],
    );
}

#[test]
fn commas_that_may_mark_thousands_or_a_list_decide_nothing() {
    let how =
        Comparison { tolerance: Some(Tolerance { absolute: 0.0, relative: 1e-4 }), ..plain(Lines) };
    let outcome =
        compare(&how, &mut Cursor::new("People: 1,000,000"), &mut Cursor::new("People: 999,999"));
    assert!(matches!(outcome, Err(CompareError::NumberOrList)));
    rejects(
        &how,
        &[("People: 1,000,000", "People: 990,000"), ("People: 1,000,000", "People: 1000000")],
    );
}
