//! Reads a CSV file as people and spreadsheets save it, and writes it back in the same form.
//!
//! Each cell remembers its place in the text, so that one cell can be changed while every other
//! byte is kept.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::content::{TextEncoding, decode_sheet};
use crate::model::{MIB, shorten, show_size};

const LARGEST_FILE: u64 = 64 * MIB;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SheetError(pub(super) String);

pub struct SheetRow {
    pub line: usize,
    /// Each cell has its text, trimmed and unquoted, and its byte range in the sheet's text.
    cells: Vec<(String, Range<usize>)>,
}

impl SheetRow {
    /// Returns a cell's text. It is empty if the row ends before this column.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |(text, _)| text)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(text, _)| text.as_str())
    }

    /// Counts the cells up to the last one that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|(text, _)| !text.is_empty()).map_or(0, |last| last + 1)
    }
}

pub struct Sheet {
    path: PathBuf,
    /// This is the whole file, with its byte-order mark if it has one.
    text: String,
    encoding: TextEncoding,
    delimiter: char,
    decimal_mark: char,
    pub header: SheetRow,
    /// These are the rows under the header, without the empty ones.
    pub rows: Vec<SheetRow>,
}

/// Lowercases a header and drops its spaces and punctuation, so that headers can be compared.
pub fn key(header: &str) -> String {
    header.nfc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Sheet {
    /// Reads a sheet, or returns `None` if the file is empty. The header is the first row with a
    /// cell that `is_header` accepts, or else the first of the widest rows.
    pub fn read(path: &Path, is_header: &dyn Fn(&str) -> bool) -> Result<Option<Self>, SheetError> {
        let refuse = |why: String| SheetError(format!("{}: {why}", path.display()));
        let (text, encoding) = read_text(path).map_err(refuse)?;
        let readings = ['|', '\t', ';', ','].map(|delimiter| {
            let (rows, unclosed_quote) = split_rows(&text, delimiter);
            let top = &rows[..rows.len().min(30)];
            let widest = top.iter().map(SheetRow::width).max().unwrap_or(0);
            // A title such as `Student: all` is narrower than the table under it.
            let known = top.iter().position(|row| {
                row.texts().any(is_header) && (row.width() > 2 || 2 * row.width() > widest)
            });
            let known = known.or_else(|| top.iter().position(|row| row.texts().any(is_header)));
            let header = known.or_else(|| top.iter().position(|row| row.width() == widest));
            let fit = (known.is_some(), header.map(|header| rows[header].width()));
            (fit, delimiter, header, rows, unclosed_quote)
        });
        let best = readings.into_iter().max_by_key(|reading| reading.0);
        let Some((_, delimiter, Some(header), mut rows, unclosed_quote)) = best else {
            return Ok(None);
        };
        if let Some(line) = unclosed_quote {
            return Err(refuse(format!("line {line}: a quote is never closed; close it")));
        }
        let (rows, header) = (rows.split_off(header + 1), rows.swap_remove(header));
        if let Some(row) = rows.iter().find(|row| row.width() > header.cells.len()) {
            return Err(refuse(format!(
                "line {}: it has more cells than the header; \
                put quotes around a cell that holds `{}`",
                row.line,
                delimiter.escape_default()
            )));
        }
        let decimal_mark = decimal_mark(&rows, delimiter);
        log::debug!(
            "{} is encoded in {}, with `{}` between cells, `{decimal_mark}` as its decimal mark \
            and its header on line {}",
            path.display(),
            encoding.name(),
            delimiter.escape_default(),
            header.line
        );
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

    /// Finds the first column whose header has this [`key`].
    pub fn column(&self, wanted: &str) -> Option<usize> {
        self.header.texts().position(|header| key(header) == wanted)
    }

    /// Parses a number such as `-2`, `7,5` or `1,000.00`.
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
        let is_well_formed = digits(first)
            && digits(fraction)
            && !whole.contains(mark)
            && groups.all(|group| group.len() == 3 && digits(group));
        let may_be_thousands = fraction.len() == 3
            && mark != self.decimal_mark
            && (1..=3).contains(&whole.trim_start_matches(['+', '-', '0']).len());
        match format!("{}.{fraction}", whole.replace(['.', ','], "")).parse::<f64>() {
            Ok(_) if is_well_formed && may_be_thousands => Err(format!(
                "`{shown}` could hold thousands or decimals; \
                write it without a thousands mark, or with two decimals"
            )),
            Ok(number) if is_well_formed && number.abs() <= 1e9 => Ok(number),
            _ => Err(format!("`{shown}` is not a number; write one like 10 or -2.5")),
        }
    }

    pub fn show(&self, number: f64) -> String {
        number.to_string().replace('.', &self.decimal_mark.to_string())
    }

    /// Tells whether `text` can be written in this file's encoding.
    pub fn can_encode(&self, text: &str) -> bool {
        self.encoding.can_encode(text)
    }

    /// Returns the file's bytes with new texts in `column`. The rows must be in the file's order.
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
        self.encoding.encode(&text)
    }
}

/// Reads and decodes a file, unless it is too large or is not text.
fn read_text(path: &Path) -> Result<(String, TextEncoding), String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read it: {error}; name a CSV file"))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(format!("it is larger than {}; name a CSV file", show_size(LARGEST_FILE)));
    }
    let (text, encoding) = decode_sheet(&bytes);
    if text.contains('\0') {
        return Err(
            "it is not text; if it is a workbook, save it from the spreadsheet as CSV".into()
        );
    }
    Ok((text, encoding))
}

/// Returns the rows that are not empty, and the line of any quote that is never closed.
fn split_rows(text: &str, delimiter: char) -> (Vec<SheetRow>, Option<usize>) {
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

/// Finds the decimal mark that most numbers use. In a tie, `;` between cells implies a comma.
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
