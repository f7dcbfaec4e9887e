//! Defines spaces, words and letter case, for bytes that need not be UTF-8.

use std::io::{self, Read};
use std::ops::Range;

use bstr::ByteSlice;

use crate::model::Folding;

pub fn read_all(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Returns whether this is one of the six bytes that separate tokens. Unlike
/// `u8::is_ascii_whitespace`, it includes the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    const SPACES: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = matches!(byte as u8, b' ' | b'\t'..=b'\r');
            byte += 1;
        }
        table
    };
    SPACES[usize::from(byte)]
}

/// Returns whether this byte is ignored at the end of a line.
#[inline]
pub fn is_padding(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

/// Returns whether this byte is ignored at the end of an output.
pub fn is_final_padding(byte: u8) -> bool {
    byte == b'\n' || is_padding(byte)
}

pub fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_space(byte))
}

pub fn trim_end(text: &[u8], drop: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !drop(byte)).map_or(0, |last| last + 1)]
}

/// Returns the lines of `text`, without their padding and without the final blank ones.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    trim_end(text, is_final_padding).lines().map(|line| trim_end(line, is_padding))
}

pub fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_space(byte)).filter(|token| !token.is_empty())
}

/// Returns the first character and its length. A byte that is not UTF-8 gives `None` and a length
/// of 1.
#[inline]
pub fn first_char(text: &[u8]) -> (Option<char>, usize) {
    match text.first() {
        None => (None, 0),
        Some(&byte) if byte.is_ascii() => (Some(char::from(byte)), 1),
        Some(_) => match bstr::decode_utf8(text) {
            (None, _) => (None, 1),
            decoded => decoded,
        },
    }
}

#[inline]
pub fn is_word(c: char) -> bool {
    // Thai, Japanese, Chinese and Korean may put no space between a word and a number.
    let is_unspaced =
        matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    c.is_alphanumeric() && !is_unspaced || c == '_'
}

#[inline]
pub fn starts_with_word(text: &[u8]) -> bool {
    first_char(text).0.is_some_and(is_word)
}

/// Returns the start of the character that holds the byte at `index`.
pub fn char_start(text: &[u8], index: usize) -> usize {
    let continues = |at: usize| text.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
    (index.saturating_sub(3)..=index).rev().find(|&at| !continues(at)).unwrap_or(index)
}

/// Maps the upper and lower case of a letter to the same character. The result is always one
/// character, so `ß` does not match `SS`.
#[inline]
pub fn fold_char(c: char, folding: Folding) -> char {
    fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if chars.len() == 1 { chars.next() } else { None }
    }
    match folding {
        Folding::None => c,
        // The dotless ı is a letter of its own, though its capital is I.
        Folding::Unicode if !c.is_ascii() && c != 'ı' => {
            // Converting to upper case first makes the two lower-case forms of sigma equal.
            let upper = only(c.to_uppercase()).unwrap_or(c);
            only(upper.to_lowercase()).unwrap_or(upper)
        }
        _ => c.to_ascii_lowercase(),
    }
}

/// Appends `text` to `out`, with its letter case folded.
pub fn fold_into(out: &mut Vec<u8>, text: &[u8], folding: Folding) {
    if folding == Folding::None {
        return out.extend_from_slice(text);
    }
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            out.extend_from_slice(fold_char(c, folding).encode_utf8(&mut [0; 4]).as_bytes());
        }
        out.extend_from_slice(chunk.invalid());
    }
}

/// Returns the bits in which the first eight bytes differ, if both texts have that many.
#[inline]
pub fn differing_bits(a: &[u8], b: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*a.first_chunk()?) ^ u64::from_le_bytes(*b.first_chunk()?))
}

/// Returns how many bytes the two texts share at their start.
#[inline]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 1024;
    let mut same = 0;
    while let Some(bits) = differing_bits(&a[same..], &b[same..]) {
        if bits != 0 {
            return same + bits.trailing_zeros() as usize / 8;
        }
        same += 8;
        // Texts that have agreed this far probably agree much further, where `memcmp` is faster.
        if same == 64 {
            let blocks = a[same..].chunks_exact(BLOCK).zip(b[same..].chunks_exact(BLOCK));
            same += BLOCK * blocks.take_while(|(a, b)| a == b).count();
        }
    }
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

pub fn count_newlines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// Returns the offset that is `count` characters after `from`, or the end of the text.
pub fn forward(text: &[u8], from: usize, count: usize) -> usize {
    (0..count.min(text.len() - from)).fold(from, |at, _| at + first_char(&text[at..]).1)
}

/// Returns the part of `text` to show: at most `width` characters, which include `focus`.
pub fn clip(text: &[u8], focus: usize, width: usize) -> Range<usize> {
    if forward(text, 0, width) == text.len() {
        return 0..text.len();
    }
    let back = |at: usize, _| match bstr::decode_last_utf8(&text[..at]) {
        (Some(_), length) => at - length,
        (None, _) => at.saturating_sub(1),
    };
    let start = (0..width / 3).fold(focus, back);
    start..forward(text, start, width)
}
