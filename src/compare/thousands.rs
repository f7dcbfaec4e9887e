//! Numbers such as `$12,000.00`, which a tolerance must take whole.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex};

use super::text::read_all;

/// A longer output is data, in which a comma separates numbers.
const LONGEST: u64 = 1 << 16;

/// A number of four digits or more, after a currency sign or a label.
static LARGE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"((?:^|[^,])(\$|€|£) *-?|[:=a-z] +-?)([1-9](?:[0-9]{0,2}(?:,[0-9]{3})+|[0-9]{3,})(?:\.[0-9]+)?)([^,0-9]|,[^0-9]|$)";
    Regex::new(number).expect("a valid pattern")
});

/// How sure it is that the commas in a number are not those of a list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// It only follows a label.
    Labelled,
    /// It also has two decimals.
    Amount,
    /// It has a currency sign.
    Money,
}

impl Form {
    fn of(found: &Captures) -> Self {
        match (found.get(2), found[3].iter().rev().nth(2)) {
            (Some(_), _) => Self::Money,
            (None, Some(b'.')) => Self::Amount,
            _ => Self::Labelled,
        }
    }
}

/// An expected output that has such numbers, and the actual one.
pub struct Grouped {
    texts: [Vec<u8>; 2],
    forms: Vec<Form>,
}

impl Grouped {
    pub fn read(
        expected: &mut (impl Read + Seek),
        actual: &mut (impl Read + Seek),
    ) -> io::Result<Option<Self>> {
        let Some(expected) = read_short(expected)?.filter(|text| text.contains(&b',')) else {
            return Ok(None);
        };
        // A list is more likely where all parts have three digits and none starts with a zero.
        let is_grouped = |found: &Captures| {
            let first = found[3].find_byte(b',');
            first.is_some_and(|digits| {
                Form::of(found) > Form::Labelled || digits < 3 || found[3].contains_str(",0")
            })
        };
        let grouped = LARGE.captures_iter(&expected).filter(is_grouped);
        let forms = Vec::from_iter(grouped.map(|found| Form::of(&found)));
        if forms.is_empty() {
            return Ok(None);
        }
        Ok(read_short(actual)?.map(|actual| Self { texts: [expected, actual], forms }))
    }

    pub fn has(&self, form: Form) -> bool {
        self.forms.contains(&form)
    }

    /// Both outputs without the commas in numbers of the `least` form or a surer one. A number that had no
    /// commas gets one after it, so that the two spellings still differ.
    pub fn joined(&self, least: Form) -> [Vec<u8>; 2] {
        let join = |found: &Captures| {
            if Form::of(found) < least {
                return found[0].to_vec();
            }
            let digits = Vec::from_iter(found[3].iter().copied().filter(|byte| *byte != b','));
            let mark: &[u8] = if digits.len() == found[3].len() { b"," } else { b"" };
            [&found[1], &digits, mark, &found[4]].concat()
        };
        self.texts.each_ref().map(|text| LARGE.replace_all(text, join).into_owned())
    }
}

/// Two captured values without their commas, if each is one number. An expected `1,200` may be a list, so it
/// needs decimals.
pub fn without_commas(expected: &[u8], actual: &[u8]) -> Option<[Vec<u8>; 2]> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^-?\$?(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?$")
            .expect("a valid pattern")
    });
    let may_be_list = expected.contains(&b',') && !expected.contains(&b'.');
    let values = [expected, actual];
    (!may_be_list && values.iter().all(|value| WHOLE.is_match(value)))
        .then(|| values.map(|value| value.replace(",", "")))
}

fn read_short(text: &mut (impl Read + Seek)) -> io::Result<Option<Vec<u8>>> {
    let is_short = text.seek(SeekFrom::End(0))? <= LONGEST;
    text.rewind()?;
    is_short.then(|| read_all(text)).transpose()
}
