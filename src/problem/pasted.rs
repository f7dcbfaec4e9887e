//! Warns of invisible characters in cases, which come with text that is pasted from a web page or
//! a PDF.

use std::collections::BTreeMap;

use crate::content::decode;
use crate::model::{Case, Data, list};

/// Pasted text is short, and reading more would slow down loading.
const MOST_BYTES: usize = 1 << 16;

const INVISIBLE: [(char, &str); 7] = [
    ('\u{a0}', "a no-break space (U+00A0)"),
    ('\u{ad}', "a soft hyphen (U+00AD)"),
    ('\u{2007}', "a figure space (U+2007)"),
    ('\u{2009}', "a thin space (U+2009)"),
    ('\u{200b}', "a zero-width space (U+200B)"),
    ('\u{202f}', "a narrow no-break space (U+202F)"),
    ('\u{feff}', "a byte-order mark (U+FEFF)"),
];

/// Returns the line and the name of the first invisible character in text.
fn first_invisible(data: &Data) -> Option<(usize, &'static str)> {
    let head = data.head(MOST_BYTES).ok().filter(|head| !head.is_ascii())?;
    if head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return None;
    }
    // The cut may split a character, and the rest would then not be read as UTF-8.
    let end =
        if head.len() < MOST_BYTES { head.len() } else { head.iter().rposition(u8::is_ascii)? };
    decode(&head[..end]).lines().zip(1..).find_map(|(line, number)| {
        let (_, name) = INVISIBLE.iter().find(|(invisible, _)| line.contains(*invisible))?;
        Some((number, *name))
    })
}

pub fn warnings(cases: &[Case]) -> Vec<String> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in cases {
        for (part, data) in
            [("input", Some(&case.input)), ("expected output", case.kind.expected())]
        {
            if let Some((line, what)) = data.and_then(first_invisible) {
                found.entry((part, what)).or_default().push(format!("{} (line {line})", case.name));
            }
        }
    }
    let warning = |((part, what), places)| {
        format!(
            "there is {what} in the {part} of {}, so right programs may fail; \
            retype it, unless it is meant",
            list(places, 10)
        )
    };
    found.into_iter().map(warning).collect()
}
