//! Tests what the message and the diff show.

use std::io::Cursor;

use super::{folded, mismatch, near, plain};
use crate::model::Comparison;
use crate::model::Mode::{Exact, Lines, Tokens};

/// Draws each row as `expected actual text`, with emphasis in brackets. A last row of `...` means
/// that there is more.
fn drawn(how: &Comparison, expected: &str, actual: &str) -> Vec<String> {
    let diff = mismatch(how, expected, actual).unwrap().diff.unwrap();
    let number = |line: Option<u64>| line.map_or("-".to_owned(), |line| line.to_string());
    let rows = diff.rows.iter().map(|row| {
        let pieces = row.pieces.iter().enumerate();
        let text: String = pieces
            .map(|(n, piece)| if n % 2 == 0 { piece.clone() } else { format!("[{piece}]") })
            .collect();
        format!("{} {} {text}", number(row.expected), number(row.actual))
    });
    rows.chain(diff.more.then(|| "...".to_owned())).collect()
}

fn numbered(lines: std::ops::RangeInclusive<u32>) -> String {
    lines.map(|n| format!("{n}\n")).collect()
}

#[test]
fn the_message_names_the_line_and_both_texts() {
    for (mode, expected, actual, message) in [
        (Lines, "1\n2\n7\n", "1\n2\n8\n", r#"line 3: expected "7", got "8""#),
        (Lines, "1\n2\n", "1", r#"line 2: expected "2", but the output ended"#),
        (Lines, "1 2\n", "1", r#"line 1: expected "1 2", got "1""#),
        (Lines, "1\n", "1\n\n2\n", r#"line 3: expected the output to end, got "2""#),
        (Lines, "1\n2\n", "1\n\n2\n", r#"line 2: expected "2", got an empty line"#),
        (Tokens, "10 20 30", "10\n20\n31 40", r#"line 3: expected "30", got "31""#),
        (Tokens, "10 20", "10", r#"line 1: expected "20", but the output ended"#),
        (Tokens, "10", "1", r#"line 1: expected "10", got "1""#),
        (Exact, "a\n", "a", r#"line 1: expected "a␊", got "a""#),
        (Exact, "a\n", "a\n\n", "line 2: expected the output to end, got an empty line"),
        (Exact, "a\n", "\x1b[2J\n", r#"line 1: expected "a", got "␛[2J""#),
    ] {
        assert_eq!(mismatch(&plain(mode), expected, actual).unwrap().message, message);
    }
}

#[test]
fn the_diff_is_centred_on_a_late_difference() {
    let expected = numbered(1..=50_000);
    assert_eq!(
        drawn(&plain(Lines), &expected, &expected.replace("\n40000\n", "\n4\n")),
        [
            "39997 39997 39997",
            "39998 39998 39998",
            "39999 39999 39999",
            "40000 - [40000]",
            "- 40000 [4]",
            "40001 40001 40001",
            "40002 40002 40002",
            "40003 40003 40003",
            "...",
        ]
    );
}

#[test]
fn a_long_line_is_cut_around_its_difference() {
    let side = "ab ".repeat(20_000);
    let rows = drawn(&plain(Lines), &format!("{side}one {side}"), &format!("{side}seven {side}"));
    assert_eq!(rows.len(), 3);
    assert!(rows[0].contains(" [one] ") && rows[1].contains(" [seven] "));
    for row in &rows[..2] {
        assert_eq!((row.matches('…').count(), row.matches('[').count()), (2, 1), "{row}");
        assert!(row.chars().count() < 130);
    }
}

#[test]
fn lost_stray_and_changed_lines_are_told_apart() {
    let how = plain(Lines);
    assert_eq!(drawn(&how, "a\nb\nc\n", "a\nc\n"), ["1 1 a", "2 - b", "3 2 c"]);
    assert_eq!(drawn(&how, "a\n", "a\n\nb"), ["1 1 a", "- 2 [␊]", "- 3 b"]);
    assert_eq!(drawn(&how, "a\nb\n", "a"), ["1 1 a", "2 - b"]);
    assert_eq!(drawn(&how, "Y\nY\nN\n", "N\nY\nN\n"), ["1 - [Y]", "- 1 [N]", "2 2 Y", "3 3 N"]);
}

#[test]
fn neither_side_of_a_long_difference_hides_the_other() {
    let rows = drawn(&plain(Lines), &numbered(1..=100), &numbered(201..=300));
    assert_eq!((rows.len(), &*rows[0], &*rows[10]), (21, "1 - [1]", "- 1 [201]"));
}

#[test]
fn only_what_counts_is_shown_as_different() {
    assert_eq!(
        drawn(&near(Lines, 0.01), "1.0\n2.0 3.0 4.0\n5\n", "1.001 \r\n2.001 3.5 4.001\n5.0\n\n"),
        ["1 1 1.001", "2 - 2.0 [3.0] 4.0", "- 2 2.001 [3.5] 4.001", "3 3 5.0"]
    );
    assert_eq!(drawn(&folded(Lines), "A b C", "a x c"), ["1 - A [b] C", "- 1 a [x] c"]);
    assert_eq!(
        drawn(&plain(Tokens), "1 2 3\n", "1\n9\n\n3\n"),
        ["1 - 1 [2] 3", "- 2 [9]", "- 4 3"]
    );
    assert_eq!(drawn(&plain(Tokens), "1 2\n", "1  2 3\n"), ["1 - 1 2", "- 1 1  2 [3]"]);
}

#[test]
fn spaces_and_line_ends_show_when_they_are_the_difference() {
    assert_eq!(drawn(&plain(Lines), "a b\n", "a \tb\r\n"), ["1 - a b", "- 1 a [→]b"]);
    assert_eq!(drawn(&plain(Exact), "a\n", "a \n"), ["1 - a", "- 1 a[·]"]);
    assert_eq!(drawn(&plain(Exact), "a\n", "a\r\n"), ["1 - a[␊]", "- 1 a[␍␊]"]);
    assert_eq!(drawn(&plain(Exact), "a\n", "a"), ["1 - a[␊]", "- 1 a"]);
    assert_eq!(drawn(&plain(Exact), "a\n", "a b c\n"), ["1 - a", "- 1 a[ b c]"]);
}

#[test]
fn a_diff_alone_compares_as_lines() {
    let diff =
        |e: &str, a: &str| crate::compare::diff(&mut Cursor::new(e), &mut Cursor::new(a)).unwrap();
    assert_eq!(diff("a\n", "a \r\n\n"), None);
    assert_eq!(diff("a\n", "b\n").unwrap().rows.len(), 2);
}
