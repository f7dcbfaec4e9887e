//! Parses one string or bytes literal, with its prefix, quotes and escapes.

use std::str::Chars;

const UNCLOSED: &str = "a string has no closing quote";

pub struct Literal {
    pub is_bytes: bool,
    pub points: Vec<u32>,
    /// How many bytes of the source it took.
    pub length: usize,
}

/// Parses the literal that starts `source`, or returns `None` if `source` starts with something
/// else.
pub fn literal(source: &str) -> Result<Option<Literal>, &'static str> {
    let Some(start) = source.bytes().take(3).position(|byte| matches!(byte, b'\'' | b'"')) else {
        return Ok(None);
    };
    let (is_bytes, raw) = match source[..start].to_ascii_lowercase().as_str() {
        "" | "u" => (false, false),
        "r" => (false, true),
        "b" => (true, false),
        "br" | "rb" => (true, true),
        _ => return Ok(None),
    };
    let quoted = &source[start..];
    let quote =
        &quoted[..if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { 3 } else { 1 }];
    let mut chars = quoted[quote.len()..].chars();
    let mut points = Vec::new();
    while !chars.as_str().starts_with(quote) {
        match next(&mut chars, is_bytes)? {
            '\n' if quote.len() == 1 => return Err(UNCLOSED),
            // Even in a raw string, a backslash keeps the next quote from closing it.
            '\\' if raw => points.extend(['\\', next(&mut chars, is_bytes)?].map(u32::from)),
            '\\' => escape(&mut chars, is_bytes, &mut points)?,
            c => points.push(c.into()),
        }
    }
    let length = source.len() - chars.as_str().len() + quote.len();
    Ok(Some(Literal { is_bytes, points, length }))
}

/// Reads the next character. Any line ending is read as `\n`.
fn next(chars: &mut Chars, is_bytes: bool) -> Result<char, &'static str> {
    match chars.next().ok_or(UNCLOSED)? {
        '\r' => {
            if chars.as_str().starts_with('\n') {
                chars.next();
            }
            Ok('\n')
        }
        c if is_bytes && !c.is_ascii() => Err("bytes can hold only ASCII characters"),
        c => Ok(c),
    }
}

fn escape(chars: &mut Chars, is_bytes: bool, points: &mut Vec<u32>) -> Result<(), &'static str> {
    let point = match next(chars, is_bytes)? {
        '\n' => return Ok(()),
        c @ ('\\' | '\'' | '"') => c.into(),
        'a' => 0x07,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        first @ '0'..='7' => {
            let more = chars.clone().take(2).take_while(|c| c.is_digit(8)).count();
            let digits = [first].into_iter().chain(chars.take(more)).filter_map(|c| c.to_digit(8));
            let point = digits.fold(0, |sum, digit| sum * 8 + digit);
            if is_bytes { point & 0xff } else { point }
        }
        'x' => hexadecimal(chars, 2)?,
        'u' if !is_bytes => hexadecimal(chars, 4)?,
        'U' if !is_bytes => hexadecimal(chars, 8)?,
        'N' if !is_bytes => return Err("\\N{...} is not supported, so use the character itself"),
        // Python keeps an unknown escape as it stands.
        c => {
            points.push('\\'.into());
            c.into()
        }
    };
    points.push(point);
    Ok(())
}

fn hexadecimal(chars: &mut Chars, digits: usize) -> Result<u32, &'static str> {
    (0..digits)
        .try_fold(0, |sum, _| Some(sum * 16 + chars.next()?.to_digit(16)?))
        .filter(|&point| point <= char::MAX.into())
        .ok_or("an escape in a string is malformed")
}
