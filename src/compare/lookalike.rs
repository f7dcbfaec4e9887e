//! The hint for texts that look the same, but are made of different characters.

use unicode_normalization::UnicodeNormalization;

use super::text::common_prefix;
use crate::model::Hint;

/// Cyrillic and Greek letters, and below them the Latin ones that they look like.
const LETTERS: [&str; 2] =
    ["аеорсухіјѕАВЕКМНОРСТХІοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsABEKMHOPCTXIoABEZHIKMNOPTYX"];

/// Returns a hint if `agree` holds of the texts once their look-alike characters are made the same.
pub fn find(expected: &[u8], actual: &[u8], agree: impl Fn(&[u8], &[u8]) -> bool) -> Option<Hint> {
    if expected.is_ascii() && actual.is_ascii() {
        return None;
    }
    let (expected, actual) = (str::from_utf8(expected).ok()?, str::from_utf8(actual).ok()?);
    let agree =
        |change: fn(&str) -> String| agree(change(expected).as_bytes(), change(actual).as_bytes());
    let text = if agree(|text| text.nfc().collect()) {
        "The two texts differ only in how their accents are stored in Unicode: as part of the letter, or as a combining character after it.".to_owned()
    } else if agree(plain) {
        let (expected, actual) = (expected.trim(), actual.trim());
        let same =
            expected.floor_char_boundary(common_prefix(expected.as_bytes(), actual.as_bytes()));
        let first = |text: &str| text[same..].chars().next();
        let place = match (first(actual), first(expected)) {
            (Some(own), Some(wanted)) if !own.is_ascii() || !wanted.is_ascii() => {
                format!(
                    ": yours has U+{:04X} where U+{:04X} is expected",
                    u32::from(own),
                    u32::from(wanted)
                )
            }
            _ => String::new(),
        };
        format!(
            "The two texts differ only in Unicode characters that look alike or cannot be seen{place}."
        )
    } else {
        return None;
    };
    Some(Hint::new("unicode", text))
}

fn plain(text: &str) -> String {
    let latin = |c: char| LETTERS[0].chars().zip(LETTERS[1].chars()).find(|pair| pair.0 == c);
    let change = |c: char| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => None,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '‘' | '’' | '´' | '′' => Some('\''),
        '“' | '”' | '″' => Some('"'),
        'º' | '˚' => Some('°'),
        'µ' => Some('μ'),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ if c.is_ascii() => Some(c),
        _ => Some(latin(c).map_or(c, |pair| pair.1)),
    };
    text.replace('…', "...").nfc().filter_map(change).collect()
}
