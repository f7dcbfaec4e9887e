//! Printed answers with a `-0.00` or a last digit that only the order of a formula has left there.

use bstr::ByteSlice;

use crate::language::pattern;
use crate::model::{Case, Data, File, Ran, Settings};

const LARGEST: u64 = 1 << 16;

pub const UNSURE: &str = "it differs from the answer only in the sign of a zero, or in the last digits of a float; \
    give a `tolerance`, or give the score in the adjustments file";

/// Whether the source in `file` may round a float that it prints.
pub fn rounds(file: &File) -> bool {
    let step =
        pattern!(r"(?-u)\bround\(|[:%][-<>,\d]*(?:\.\d|l?[fg]\b)|cout|toFixed|toPrecision|Decimal");
    step.is_match(&file.data.start_of_text(LARGEST as usize))
}

/// Whether the answer to `case` has a float that nobody has rounded.
pub fn has_raw_float(case: &Case) -> bool {
    let answer = case.kind.prints().or(case.kind.expected()).filter(|own| own.len <= LARGEST);
    let may_have = |own: &&Data| own.bytes().is_ok_and(|text| text.contains(&b'.'));
    answer.filter(may_have).is_some_and(|own| make_plain(&mut own.clone(), false))
}

/// `case` and `ran` as they would be without those, if an answer has any. With `is_unrounded`, which says that
/// the reference prints floats as they are, the output's alone is enough.
pub fn without_noise(case: &Case, ran: &Ran, is_unrounded: bool) -> Option<(Case, Ran)> {
    let Settings { checker, comparison, .. } = &*case.settings;
    (checker.is_none() && comparison.tolerance.is_none()).then_some(())?;
    let may_have_any = |data: &Data| {
        data.len <= LARGEST
            && data.bytes().is_ok_and(|text| text.contains(&b'.') || text.contains_str("-0"))
    };
    let files = case.kind.expected_files().iter().filter_map(|(_, data)| data.as_ref());
    let mut answers = files.chain(case.kind.prints()).chain(case.kind.expected());
    let may_differ = answers.any(may_have_any) || is_unrounded && may_have_any(&ran.stdout);
    may_differ.then_some(())?;

    let (mut case, mut ran, mut is_changed) = (case.clone(), ran.clone(), false);
    let mut has_signed_zero = false;
    for answer in case.kind.printed_answers_mut() {
        has_signed_zero |= text_of(answer).is_some_and(|text| {
            pattern!(r"(?m)(?:^|[^0-9A-Za-z])-0(?:\.0+)?(?:[^0-9.]|$)").is_match(&text)
        });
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

/// Spells the floats in `data` alike, and rounds the long ones to 12 digits. With `drops_signs`, its zeros lose
/// their signs, and the padding that those take from. Says whether it may have had any noise.
fn make_plain(data: &mut Data, drops_signs: bool) -> bool {
    let Some(whole) = text_of(data) else { return false };
    // A call's report follows a zero byte, and its value has rules of its own.
    let (old, report) = whole.split_at(whole.rfind('\0').unwrap_or(whole.len()));
    let mut is_changed = false;
    let round = |found: &regex::Captures| {
        let Ok(number) = found[0].parse::<f64>() else { return found[0].to_owned() };
        let digits =
            found[1].trim_start_matches(['0', '.']).bytes().filter(u8::is_ascii_digit).count();
        if !(14..=18).contains(&digits) {
            return number.to_string();
        }
        is_changed = true;
        let rounded = format!("{number:.11e}").parse().ok().filter(|_| number >= 1e-13);
        rounded.unwrap_or(0.0_f64).to_string()
    };
    let float = pattern!(r"(?-u)\b(\d+\.\d+|\d\B)(?:[eE][-+]?\d{1,2})?");
    let mut text = float.replace_all(old, round).into_owned();
    if drops_signs {
        let zero = pattern!(r"(?m-u)(?: +|^|\B)-?\b(0(?:\.0+)?)\b(\.\d)?");
        let unsigned = |found: &regex::Captures| match found.get(2) {
            Some(_) => found[0].to_owned(),
            None => format!(" {}", &found[1]),
        };
        text = zero.replace_all(&text, unsigned).into_owned();
        is_changed = true;
    }
    *data = Data::new(text + report);
    is_changed
}
