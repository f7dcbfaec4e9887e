//! Printed answers with a `-0.00` or a last digit that only the order of a formula has left there.

use std::sync::Arc;

use crate::language::pattern;
use crate::model::{Case, Data, Tolerance};

pub const UNSURE: &str = "it differs from the answer only in the sign of a zero, or in the last digits of a float; \
    give a `tolerance`, or give the score in the adjustments file";

/// `case` as it would be if those did not count, where its answer has any.
pub fn without_noise(case: &Case) -> Option<Case> {
    let answer = case.kind.expected().filter(|own| own.len <= 1 << 16)?.bytes().ok()?;
    let text =
        str::from_utf8(&answer).ok().filter(|text| text.contains('.') || text.contains("-0"))?;
    let unsigned =
        pattern!(r"(?m)(^|[ \t:=(\[,])-(0(?:\.0+)?(?:[^0-9.]|$))").replace_all(text, "$1$2");
    let is_long = case.settings.comparison.tolerance.is_none()
        && pattern!(r"[0-9]\.[0-9]{12}").is_match(text);
    (is_long || unsigned != text).then(|| {
        let mut other = case.clone();
        other.kind.set_expected(Some(Data::new(&*unsigned)));
        if is_long {
            Arc::make_mut(&mut other.settings).comparison.tolerance = Some(Tolerance::ROUNDING);
        }
        other
    })
}
