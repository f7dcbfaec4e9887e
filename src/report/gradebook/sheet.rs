//! A CSV file as people and spreadsheets save it, and as it must be written back.
//!
//! Each cell remembers its place in the text, so that one can be changed and every other byte kept.

use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::model::{MIB, shorten, show_size};

const LARGEST: u64 = 64 * MIB;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SheetError(pub(super) String);

pub struct SheetRow {
    pub line: usize,
    /// Each cell's text, trimmed and unquoted, and its place as written.
    cells: Vec<(String, Range<usize>)>,
}

impl SheetRow {
    /// A row may stop short of its last, empty cells.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |(text, _)| text)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(text, _)| text.as_str())
    }

    /// Up to its last cell that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|(text, _)| !text.is_empty()).map_or(0, |last| last + 1)
    }
}

pub struct Sheet {
    path: PathBuf,
    /// With its byte-order mark, if it has one.
    text: String,
    encoding: &'static Encoding,
    delimiter: char,
    decimal_mark: char,
    pub header: SheetRow,
    /// The rows under the header that hold anything.
    pub rows: Vec<SheetRow>,
}

/// A header without its case, spaces and punctuation.
pub fn key(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Sheet {
    /// The header is the first row with a cell that `is_header`, or else the first of the widest.
    /// A file with nothing in it gives `None`.
    pub fn read(path: &Path, is_header: &dyn Fn(&str) -> bool) -> Result<Option<Self>, SheetError> {
        let refuse = |why: String| SheetError(format!("{}: {why}", path.display()));
        let (text, encoding) = load(path).map_err(refuse)?;
        let readings = ['|', '\t', ';', ','].map(|delimiter| {
            let (rows, unclosed) = split(&text, delimiter);
            let top = &rows[..rows.len().min(30)];
            let widest = top.iter().map(SheetRow::width).max().unwrap_or(0);
            // A title such as `Student: all` is narrower than the table under it.
            let known = top.iter().position(|row| {
                row.texts().any(is_header) && (row.width() > 2 || 2 * row.width() > widest)
            });
            let known = known.or_else(|| top.iter().position(|row| row.texts().any(is_header)));
            let header = known.or_else(|| top.iter().position(|row| row.width() == widest));
            let fit = (known.is_some(), header.map(|header| rows[header].width()));
            (fit, delimiter, header, rows, unclosed)
        });
        let best = readings.into_iter().max_by_key(|reading| reading.0);
        let Some((_, delimiter, Some(header), mut rows, unclosed)) = best else { return Ok(None) };
        if let Some(line) = unclosed {
            return Err(refuse(format!("line {line}: a quote is never closed; close it")));
        }
        let (rows, header) = (rows.split_off(header + 1), rows.swap_remove(header));
        if let Some(row) = rows.iter().find(|row| row.width() > header.cells.len()) {
            return Err(refuse(format!(
                "line {}: it has more cells than the header; put quotes around a cell that holds `{}`",
                row.line,
                delimiter.escape_default()
            )));
        }
        let decimal_mark = decimal_mark(&rows, delimiter);
        Ok(Some(Self {
            path: path.to_owned(),
            text,
            encoding,
            delimiter,
            decimal_mark,
            header,
            rows,
        }))
    }

    pub fn name(&self) -> std::path::Display<'_> {
        self.path.display()
    }

    pub fn error(&self, why: impl std::fmt::Display) -> SheetError {
        SheetError(format!("{}: {why}", self.name()))
    }

    pub fn error_at(&self, row: &SheetRow, why: impl std::fmt::Display) -> SheetError {
        self.error(format!("line {}: {why}", row.line))
    }

    /// The first column whose header has this [`key`].
    pub fn column(&self, wanted: &str) -> Option<usize> {
        self.header.texts().position(|header| key(header) == wanted)
    }

    /// Reads `-2`, `7,5` or `1,000.00`.
    pub fn number(&self, text: &str) -> Result<f64, String> {
        let shown = shorten(text, 40);
        let plain = text.trim_start_matches('\'').replace(['−', '–'], "-");
        let plain = plain.replace([' ', '\u{a0}', '\u{202f}'], "");
        // A spreadsheet writes `1.5E+01` for a cell in scientific format.
        let scientific = plain.contains('E').then(|| plain.replace(',', ".").parse::<f64>().ok());
        if let Some(number) = scientific.flatten().filter(|number| number.abs() <= 1e9) {
            return Ok(number);
        }
        let (whole, fraction) = plain.rsplit_once(['.', ',']).unwrap_or((&plain, ""));
        let mut groups = whole.trim_start_matches(['+', '-']).split(['.', ',']);
        let first = groups.next().unwrap_or("");
        let mark = plain[whole.len()..].chars().next().unwrap_or(self.decimal_mark);
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_sound = digits(first)
            && digits(fraction)
            && !whole.contains(mark)
            && groups.all(|group| group.len() == 3 && digits(group));
        let may_be_thousands = fraction.len() == 3
            && mark != self.decimal_mark
            && (1..=3).contains(&whole.trim_start_matches(['+', '-', '0']).len());
        match format!("{}.{fraction}", whole.replace(['.', ','], "")).parse::<f64>() {
            Ok(_) if is_sound && may_be_thousands => Err(format!(
                "`{shown}` could hold thousands or decimals; write it without a thousands mark, or with two decimals"
            )),
            Ok(number) if is_sound && number.abs() <= 1e9 => Ok(number),
            _ => Err(format!("`{shown}` is not a number; write one like 10 or -2.5")),
        }
    }

    pub fn show(&self, number: f64) -> String {
        number.to_string().replace('.', &self.decimal_mark.to_string())
    }

    /// Whether `text` can be written in this file's encoding.
    pub fn can_hold(&self, text: &str) -> bool {
        !self.encoding.encode(text).2
    }

    /// The file with new texts in `column`. The rows must be in their order.
    pub fn with<'a>(
        &self,
        column: usize,
        cells: impl Iterator<Item = (&'a SheetRow, String)>,
    ) -> Vec<u8> {
        let (mut text, mut done) = (String::new(), 0);
        for (row, new) in cells {
            let end = row.cells.last().map_or(done, |(_, place)| place.end);
            let place = row.cells.get(column).map_or(end..end, |(_, place)| place.clone());
            text += &self.text[done..place.start];
            text.extend(std::iter::repeat_n(
                self.delimiter,
                (column + 1).saturating_sub(row.cells.len()),
            ));
            if self.text[place.clone()].starts_with('"')
                || new.contains([self.delimiter, '"', '\n', '\r'])
            {
                text += &format!("\"{}\"", new.replace('"', "\"\""));
            } else {
                text += &new;
            }
            done = place.end;
        }
        text += &self.text[done..];
        match self.encoding {
            own if own == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            own if own == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            own => own.encode(&text).0.into_owned(),
        }
    }
}

/// Windows-1252 gives back every byte as it was, so it also carries the other legacy encodings.
fn load(path: &Path) -> Result<(String, &'static Encoding), String> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read it: {error}; name a CSV file"))?;
    if bytes.len() as u64 > LARGEST {
        return Err(format!("it is larger than {}; name a CSV file", show_size(LARGEST)));
    }
    let first = match (Encoding::for_bom(&bytes), bytes.as_slice()) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        _ => UTF_8,
    };
    let read = |encoding: &'static Encoding| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes)?;
        (!text.contains('\0')).then(|| (text.into_owned(), encoding))
    };
    read(first).or_else(|| read(WINDOWS_1252)).ok_or_else(|| {
        "it is not text; if it is a workbook, save it from the spreadsheet as CSV".to_owned()
    })
}

/// The rows that hold anything, and the line of a quote that is never closed.
fn split(text: &str, delimiter: char) -> (Vec<SheetRow>, Option<usize>) {
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    let (mut rows, mut row, mut line) = (Vec::new(), SheetRow { line: 1, cells: Vec::new() }, 1);
    loop {
        let (start, mut cell) = (at, String::new());
        if let Some(mut rest) = text[at..].trim_start_matches(' ').strip_prefix('"') {
            loop {
                let Some((inside, after)) = rest.split_once('"') else { return (rows, Some(line)) };
                cell += inside;
                rest = after;
                let Some(after) = after.strip_prefix('"') else { break };
                cell.push('"');
                rest = after;
            }
            at = text.len() - rest.len();
            line += cell.matches('\n').count();
        }
        let end = text[at..].find([delimiter, '\r', '\n']).map_or(text.len(), |length| at + length);
        cell += &text[at..end];
        let is_padding =
            |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\x1a');
        row.cells.push((cell.trim_matches(is_padding).to_owned(), start..end));
        at = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
        if !text[end..].starts_with(delimiter) {
            line += 1;
            let done = std::mem::replace(&mut row, SheetRow { line, cells: Vec::new() });
            rows.extend(Some(done).filter(|row| row.width() > 0));
            if at >= text.len() {
                return (rows, None);
            }
        }
    }
}

/// The mark that most numbers have. Where none has any, `;` between cells implies a comma.
fn decimal_mark(rows: &[SheetRow], delimiter: char) -> char {
    let count = |mark: char| {
        let digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let numbers = rows
            .iter()
            .flat_map(SheetRow::texts)
            .filter_map(|text| text.trim_start_matches(['-', '+']).split_once(mark));
        numbers.filter(|(whole, part)| digits(whole) && digits(part) && part.len() != 3).count()
    };
    let (points, commas) = (count('.'), count(','));
    if commas > points || commas == points && delimiter == ';' { ',' } else { '.' }
}
