//! Text as its author saw it, whatever their editor saved.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::{SpillDir, with_path};
use crate::model::Data;

/// Drops a BOM, decodes UTF-16 that has one, and turns CRLF into LF. Other bytes stay as they are.
pub fn normalise(bytes: &[u8]) -> Cow<'_, [u8]> {
    let bytes = match Encoding::for_bom(bytes) {
        None => Cow::Borrowed(bytes),
        Some((encoding, bom)) if encoding == UTF_8 => Cow::Borrowed(&bytes[bom..]),
        Some((encoding, bom)) => Cow::Owned(
            encoding.decode_without_bom_handling(&bytes[bom..]).0.into_owned().into_bytes(),
        ),
    };
    if bytes.contains_str("\r\n") { Cow::Owned(bytes.replace("\r\n", "\n")) } else { bytes }
}

/// As [`normalise`], and reads what is not UTF-8 as Windows-1252, the usual meaning of Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    String::from_utf8(normalise(bytes).into_owned()).unwrap_or_else(|error| {
        WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned()
    })
}

/// Plain text has no NULs; UTF-16 text has one in nearly every second byte.
fn is_bare_utf16(head: &[u8]) -> bool {
    let pairs = head.len() / 2;
    let zeros = |side: usize| head.chunks_exact(2).filter(|pair| pair[side] == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    pairs >= 2 && even.min(odd) == 0 && even.max(odd) * 4 >= pairs * 3
}

impl SpillDir {
    /// Reads a case's file, normalised unless it is `binary`. A clean file, which is the rule, is read
    /// once and not copied.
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
        if !has_bom && is_bare_utf16(&head) {
            let cause = "it looks like UTF-16 without a byte-order mark; save it as UTF-8, or set `binary = true`";
            return Err(with_path(path)(io::Error::other(cause)));
        }
        if has_cr && !has_lf && head.trim_ascii_end().contains(&b'\r') {
            let cause =
                "its lines end in CR alone; save it with LF or CRLF, or set `binary = true`";
            return Err(with_path(path)(io::Error::other(cause)));
        }
        if has_bom || has_cr { self.keep(&normalise(&data.bytes()?)) } else { Ok(data) }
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
}
