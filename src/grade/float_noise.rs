//! Printed answers with a `-0.00` or a last digit that only the order of a formula has left there.

use crate::language::pattern;
use crate::model::{Case, Data};

pub const UNSURE: &str = "it differs from the answer only in the sign of a zero, or in the last digits of a float; \
    give a `tolerance`, or give the score in the adjustments file";

/// `case` and `output` as they would be without those, if the answer has any. With `is_unrounded`, which says that
/// the reference rounds nothing, the output's alone is enough.
pub fn without_noise(case: &Case, output: &Data, is_unrounded: bool) -> Option<(Case, Data)> {
    let text = |data: &Data| {
        String::from_utf8((data.len <= 1 << 16).then(|| data.bytes())?.ok()?.to_vec()).ok()
    };
    let answer = text(case.kind.expected().filter(|_| case.settings.checker.is_none())?)?;
    (answer.contains('.') || answer.contains("-0")).then_some(())?;
    let (output, plain_answer) = (text(output)?, plain(&answer));
    let plain_output = plain(&output);
    (plain_answer != answer || is_unrounded && plain_output != output).then(|| {
        let mut other = case.clone();
        other.kind.set_expected(Some(Data::new(plain_answer)));
        (other, Data::new(plain_output))
    })
}

/// `text` with its long floats rounded to 12 digits, and without the signs of its zeros.
fn plain(text: &str) -> String {
    let round = |found: &regex::Captures| {
        let number = found[0].parse::<f64>().ok().map(|own| if own < 1e-13 { 0.0 } else { own });
        let rounded = number.and_then(|own| format!("{own:.11e}").parse::<f64>().ok());
        rounded.map_or_else(|| found[0].to_owned(), |own| format!("{own:?}"))
    };
    let long =
        pattern!(r"[0-9]+\.[0-9]{12,17}(?:e-[0-9]+)?(?-u:\b)|[0-9]{4,11}\.[0-9]{9,11}(?-u:\b)");
    let zero = pattern!(r"(?m)(^|[ \t:=(\[,])-(0(?:\.0+)?(?:[^0-9.]|$))");
    zero.replace_all(&long.replace_all(text, round), "$1$2").into_owned()
}
