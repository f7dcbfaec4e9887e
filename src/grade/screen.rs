//! Codes that clear the screen, where a program has put them together while it ran.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::{Case, Data, Kind};

pub const CLEARED: &str = "The codes that clear the screen were ignored.";
const LARGEST: u64 = 1 << 20;
const ESCAPE: u8 = 0x1b;

/// `output` without such codes, if it has any and the answer to `case` is plain text.
pub fn without_clearing(output: &Data, case: &Case) -> Option<Data> {
    static CLEARING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&r"(?m)^(?:CODE)+\n|CODE".replace("CODE", r"\x1b(?:\[(?:H|[23]?J|1;1H)|c)"))
            .expect("a valid pattern")
    });
    let expected = case
        .kind
        .expected()
        .filter(|_| matches!(case.kind, Kind::Run(_)) && output.len <= LARGEST)?;
    let output = output.bytes().ok().filter(|text| text.contains(&ESCAPE))?;
    let is_plain = !expected.head(LARGEST as usize).ok()?.contains(&ESCAPE);
    (is_plain && CLEARING.is_match(&output)).then(|| Data::new(CLEARING.replace_all(&output, b"")))
}
