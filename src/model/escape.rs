//! Turns untrusted bytes into text that cannot control a terminal or hide anything from a reader.

use std::fmt::Write;

/// Escapes bytes for display. Newlines and tabs stay. Other control characters become their
/// pictures (`␛`), invisible ones `\u{200b}`, and bytes that are not UTF-8 `\xff`. Applying it
/// twice changes nothing.
pub fn escape_controls(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\n' | '\t' => text.push(c),
                '\0'..='\x1f' => text.extend(char::from_u32(0x2400 + u32::from(c))),
                '\x7f' => text.push('␡'),
                _ if is_invisible(c) => text.extend(c.escape_unicode()),
                _ => text.push(c),
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// As [`escape_controls`], for a name or a phrase that must stay on one line.
pub fn escape_line(text: &str) -> String {
    escape_controls(text.as_bytes()).replace('\n', "␊").replace('\t', "␉")
}

/// Returns at most `most` characters of `text`, with an ellipsis where it was cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Matches C1 controls, look-alike spaces, zero-width and direction marks, and what XML forbids.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{80}'..='\u{a0}' | '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{2000}'..='\u{200f}'
        | '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_what_a_terminal_would_obey_or_hide() {
        let shown = escape_controls(b"\x1b[2J\r\0\xff\xc2\x9b\xe2\x80\xae caf\xc3\xa9\n");
        assert_eq!(shown, "␛[2J␍␀\\xff\\u{9b}\\u{202e} café\n");
        assert_eq!(escape_controls(shown.as_bytes()), shown);
        assert_eq!(escape_line("a\nb"), "a␊b");
    }
}
