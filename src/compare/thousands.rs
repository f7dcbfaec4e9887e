//! Numbers such as `$12,000.00`, which a tolerance must take whole.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::text::read_all;

/// A longer output is data, in which a comma separates numbers.
const LONGEST: u64 = 1 << 16;

/// A currency sign, or a label and two decimals, tell such a number from a row of values.
static LARGE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"((?:^|[^,])(\$|€|£) *-?|[:=a-z] +-?)([1-9](?:[0-9]{0,2}(?:,[0-9]{3})+|[0-9]{3,})(?:\.[0-9]+)?)([^,0-9]|,[^0-9]|$)";
    Regex::new(number).expect("a valid pattern")
});

/// Two outputs without the commas in their numbers.
pub struct Joined {
    pub texts: [Vec<u8>; 2],
    /// Whether an expected number has a currency sign, so that its commas cannot be those of a list.
    pub is_money: bool,
}

/// Returns `None` unless `expected` has such a number.
pub fn joined(
    expected: &mut (impl Read + Seek),
    actual: &mut (impl Read + Seek),
) -> io::Result<Option<Joined>> {
    let Some(expected) = read_short(expected)?.filter(|text| text.contains(&b',')) else {
        return Ok(None);
    };
    let is_grouped = |found: &Captures| is_amount(found) && found[3].contains(&b',');
    let grouped = Vec::from_iter(LARGE.captures_iter(&expected).filter(is_grouped));
    let is_money = grouped.iter().any(|found| found.get(2).is_some());
    let actual = read_short(actual)?.filter(|_| !grouped.is_empty());
    Ok(actual.map(|actual| Joined { texts: [join(&expected), join(&actual)], is_money }))
}

fn is_amount(found: &Captures) -> bool {
    found.get(2).is_some() || found[3].iter().rev().nth(2) == Some(&b'.')
}

fn read_short(text: &mut (impl Read + Seek)) -> io::Result<Option<Vec<u8>>> {
    let is_short = text.seek(SeekFrom::End(0))? <= LONGEST;
    text.rewind()?;
    is_short.then(|| read_all(text)).transpose()
}

/// A number that had no commas gets one after it, so that the two forms still differ.
fn join(text: &[u8]) -> Vec<u8> {
    let join = |found: &Captures| {
        if !is_amount(found) {
            return found[0].to_vec();
        }
        let digits = Vec::from_iter(found[3].iter().copied().filter(|byte| *byte != b','));
        let mark: &[u8] = if digits.len() == found[3].len() { b"," } else { b"" };
        [&found[1], &digits, mark, &found[4]].concat()
    };
    LARGE.replace_all(text, join).into_owned()
}
