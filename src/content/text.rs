//! Turns bytes into text, whichever encoding an editor or a spreadsheet saved them in.
//!
//! `encoding_rs` recognises byte-order marks (BOMs), validates and converts. The encoding is never
//! guessed from the letters, because a guess misreads Western text: even with the hint `uk`,
//! `chardetng` takes `áéíóú` for Hebrew and `ÀÉÎÕÜ` for Cyrillic.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{SpillDir, with_path};
use crate::model::Data;

/// The encoding that a file was saved in, kept so that the file can be written back in it.
#[derive(Clone, Copy)]
pub struct TextEncoding(&'static Encoding);

impl TextEncoding {
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn can_encode(self, text: &str) -> bool {
        let (_, _, has_unmappable) = self.0.encode(text);
        !has_unmappable
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        // `encoding_rs` reads UTF-16 but does not write it.
        match self.0 {
            own if own == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            own if own == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            own => own.encode(text).0.into_owned(),
        }
    }
}

/// Decodes `bytes` so that encoding the text again gives the same bytes, BOM included.
///
/// Bytes that are not valid in `expected` are Windows-1252, which is what "Latin-1" usually means.
/// It has a character for every byte, so text in other legacy encodings also survives unchanged.
fn decode_losslessly(bytes: &[u8], expected: &'static Encoding) -> (String, TextEncoding) {
    match expected.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => (text.into_owned(), TextEncoding(expected)),
        None => {
            let (text, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
            (text.into_owned(), TextEncoding(WINDOWS_1252))
        }
    }
}

/// Drops a BOM, converts UTF-16 that has one to UTF-8, and turns CRLF into LF. All other bytes stay
/// as they are, even if they are not valid text.
pub fn normalise(bytes: &[u8]) -> Cow<'_, [u8]> {
    let bytes = match Encoding::for_bom(bytes) {
        None => Cow::Borrowed(bytes),
        Some((encoding, bom)) if encoding == UTF_8 => Cow::Borrowed(&bytes[bom..]),
        Some((encoding, _)) => {
            let (text, _) = encoding.decode_with_bom_removal(bytes);
            Cow::Owned(text.into_owned().into_bytes())
        }
    };
    if bytes.contains_str("\r\n") { Cow::Owned(bytes.replace("\r\n", "\n")) } else { bytes }
}

/// Returns the text as its author saw it, with no BOM and with LF line ends.
///
/// Text that was pasted together may mix encodings, so each line and each quoted string is decoded
/// by itself.
pub fn decode(bytes: &[u8]) -> String {
    String::from_utf8(normalise(bytes).into_owned()).unwrap_or_else(|mixed| {
        let pieces = mixed.as_bytes().split_inclusive(|byte| b"\n\"'".contains(byte));
        pieces.map(|piece| decode_losslessly(piece, UTF_8).0).collect()
    })
}

/// Whether `bytes` are UTF-8, or UTF-16 with a BOM.
pub fn is_unicode(bytes: &[u8]) -> bool {
    str::from_utf8(&normalise(bytes)).is_ok()
}

/// Whether the UTF-8 text in `bytes` has a character that Windows-1252 lacks.
pub fn is_beyond_western(bytes: &[u8]) -> bool {
    <[u8]>::utf8_chunks(bytes).any(|chunk| !TextEncoding(WINDOWS_1252).can_encode(chunk.valid()))
}

/// Returns the text of a CSV file with its BOM and line ends, and the encoding to write it back in.
pub fn decode_sheet(bytes: &[u8]) -> (String, TextEncoding) {
    let expected = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        // A sheet may be UTF-16 without a BOM, which `encoding_rs` does not recognise.
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        (None, _) => UTF_8,
    };
    decode_losslessly(bytes, expected)
}

/// Tells whether a case's file must be refused as UTF-16 without a BOM. Plain text has no NUL
/// bytes, while UTF-16 has one in nearly every second byte.
fn is_utf16_without_bom(head: &[u8]) -> bool {
    let pairs = head.len() / 2;
    let zeros = |side: usize| head.chunks_exact(2).filter(|pair| pair[side] == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    pairs >= 2 && even.min(odd) == 0 && even.max(odd) * 4 >= pairs * 3
}

impl SpillDir {
    /// Reads a case's file, and normalises it unless it is `binary`. Most files need no change, and
    /// those are read once and not copied.
    pub fn read_case(&self, path: &Path, binary: bool) -> io::Result<Data> {
        if binary {
            return Data::from_file(path);
        }
        let (head, has_cr, has_lf) =
            (OnceLock::new(), AtomicBool::new(false), AtomicBool::new(false));
        let data = Data::scan(path, |offset, piece| {
            if offset == 0 {
                head.get_or_init(|| piece[..piece.len().min(64)].to_vec());
            }
            has_lf.fetch_or(piece.find_byte(b'\n').is_some(), Ordering::Relaxed);
            has_cr.fetch_or(piece.find_byte(b'\r').is_some(), Ordering::Relaxed);
        })?;
        let (head, has_cr, has_lf) =
            (head.into_inner().unwrap_or_default(), has_cr.into_inner(), has_lf.into_inner());
        let has_bom = Encoding::for_bom(&head).is_some();
        if !has_bom && is_utf16_without_bom(&head) {
            let cause = "it looks like UTF-16 without a byte-order mark; \
                save it as UTF-8, or set `binary = true`";
            return Err(with_path(path)(io::Error::other(cause)));
        }
        if has_cr && !has_lf && head.trim_ascii_end().contains(&b'\r') {
            let cause =
                "its lines end in CR alone; save it with LF or CRLF, or set `binary = true`";
            return Err(with_path(path)(io::Error::other(cause)));
        }
        if !has_bom && !has_cr {
            return Ok(data);
        }
        let text = self.keep(&normalise(&data.bytes()?))?;
        Ok(Data { saved: (text.digest != data.digest).then(|| data.into()), ..text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let saved: [&[u8]; 5] = [
            b"\xc3\xa9\n",
            b"\xef\xbb\xbf\xc3\xa9\r\n",
            b"\xff\xfe\xe9\0\r\0\n\0",
            b"\xfe\xff\0\xe9\0\n",
            b"\xe9\r\n",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes), "é\n", "{bytes:?}");
        }
        assert_eq!(*normalise(b"\xe9\r"), *b"\xe9\r");
    }

    #[test]
    fn a_stray_byte_spoils_no_other_text() {
        assert_eq!(decode(b"// \xe9\nputs(\"\xc3\xa9\"); // \xe9"), "// é\nputs(\"é\"); // é");
    }

    #[test]
    fn western_text_is_never_taken_for_another_script() {
        let short = ["£5", "é", "½", "€", "“it’s”", "áéíóú", "ÀÉÎÕÜ"];
        let names = ["Søren Åberg", "Þórður", "João Conceição", "Gül Öztürk", "Šimon Žák"];
        for text in short.into_iter().chain(names) {
            let bytes = TextEncoding(WINDOWS_1252).encode(text);
            assert_eq!(decode(&bytes), text);
            assert_eq!(decode_sheet(&bytes).0, text);
        }
    }

    #[test]
    fn a_sheet_is_written_back_byte_for_byte() {
        let check = |bytes: &[u8], name: &str| {
            let (text, encoding) = decode_sheet(bytes);
            assert_eq!((encoding.name(), encoding.encode(&text).as_slice()), (name, bytes));
        };
        check(b"\xef\xbb\xbf\xc3\xa9\r\n", "UTF-8");
        check(b"\xef\xbb\xbf\xe9\r\n", "windows-1252");
        check(b"\xff\xfei\0\xe9\0", "UTF-16LE");
        check(b"i\0\xe9\0", "UTF-16LE");
        check(b"\0i\0\xe9", "UTF-16BE");
        for byte in 0x80..=0xff {
            check(&[byte], "windows-1252");
        }
    }

    #[test]
    fn only_a_sheet_is_read_as_utf16_without_a_bom() {
        assert_eq!(decode_sheet(b"i\0d\0").0, "id");
        assert_eq!(decode(b"i\0d\0"), "i\0d\0");
    }
}
