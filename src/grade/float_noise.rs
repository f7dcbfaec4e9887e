//! Printed answers with a `-0.00` or a last digit that only the order of a formula has left there.

use bstr::ByteSlice;

use crate::language::pattern;
use crate::model::{Case, Data, Ran};

const LARGEST: u64 = 1 << 16;

pub const UNSURE: &str = "it differs from the answer only in the sign of a zero, or in the last digits of a float; \
    give a `tolerance`, or give the score in the adjustments file";

/// `case` and `ran` as they would be without those, if an answer has any. With `is_unrounded`, which says that
/// the reference rounds nothing, the output's alone is enough.
pub fn without_noise(case: &Case, ran: &Ran, is_unrounded: bool) -> Option<(Case, Ran)> {
    let may_have_any = |data: &Data| {
        data.len <= LARGEST
            && data.bytes().is_ok_and(|text| text.contains(&b'.') || text.contains_str("-0"))
    };
    let files = case.kind.expected_files().iter().filter_map(|(_, data)| data.as_ref());
    let mut answers = files.chain(case.kind.prints()).chain(case.kind.expected());
    (case.settings.checker.is_none() && answers.any(may_have_any)).then_some(())?;

    let (mut case, mut ran, mut is_changed) = (case.clone(), ran.clone(), false);
    let mut has_signed_zero = false;
    for answer in case.kind.printed_answers_mut() {
        has_signed_zero |= text_of(answer)
            .is_some_and(|text| pattern!(r"(?m)-0(?:\.0+)?(?:[^0-9.]|$)").is_match(&text));
        is_changed |= make_plain(answer, has_signed_zero);
    }
    for output in ran.files.iter_mut().flatten().chain([&mut ran.stdout]) {
        is_changed |= make_plain(output, has_signed_zero) && is_unrounded;
    }
    is_changed.then_some((case, ran))
}

fn text_of(data: &Data) -> Option<String> {
    String::from_utf8((data.len <= LARGEST).then(|| data.bytes())?.ok()?.to_vec()).ok()
}

/// Rounds the long floats in `data` to 12 digits, and says whether it has changed. With `drops_signs`, its
/// zeros lose their signs, and the padding that those take from.
fn make_plain(data: &mut Data, drops_signs: bool) -> bool {
    let Some(old) = text_of(data) else { return false };
    let round = |found: &regex::Captures| {
        let number = found[0].parse::<f64>().ok().map(|own| if own < 1e-13 { 0.0 } else { own });
        let rounded = number.and_then(|own| format!("{own:.11e}").parse::<f64>().ok());
        rounded.map_or_else(|| found[0].to_owned(), |own| format!("{own:?}"))
    };
    let long = pattern!(r"(?-u)(?:\d+\.\d{12,17}(?:e-\d+)?|\d{4,11}\.\d{9,11})\b");
    let mut text = long.replace_all(&old, round).into_owned();
    if drops_signs {
        let zero = pattern!(r"(?m-u)(?: +|^|\B)-?\b(0(?:\.0+)?)\b(\.\d)?");
        let unsigned = |found: &regex::Captures| match found.get(2) {
            Some(_) => found[0].to_owned(),
            None => format!(" {}", &found[1]),
        };
        text = zero.replace_all(&text, unsigned).into_owned();
    }
    *data = Data::new(&text);
    text != old
}
