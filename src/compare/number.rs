//! Finds the numbers in a text, and decides whether two are close enough.

use super::text::{is_space, is_word, starts_with_word};
use crate::model::Tolerance;

/// A number longer than this is treated as text, which keeps the lookahead bounded.
const LONGEST: usize = 4096;

/// [`Number::scan`] must see this many bytes: a number, then a dot or the start of an exponent, and
/// then one character.
pub const LOOKAHEAD: usize = LONGEST + 8;

/// From this value on, neighbouring integers share one `f64`.
pub const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// What came just before a place in a text. It decides whether a number can start there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preceding {
    /// White space, or the start of the text.
    Space,
    Word,
    /// A dot that follows a word, as in `v1.`
    WordDot,
    Dot,
    Punctuation,
}

impl Preceding {
    /// Returns the state after one more character. `None` stands for a byte that is not UTF-8.
    #[inline]
    pub fn then(self, c: Option<char>) -> Self {
        match c {
            Some('.') if self == Self::Word => Self::WordDot,
            Some('.') => Self::Dot,
            Some(c) if c.is_ascii() && is_space(c as u8) => Self::Space,
            Some(c) if is_word(c) => Self::Word,
            _ => Self::Punctuation,
        }
    }
}

/// Returns whether this byte is a safe boundary: no number spans it, or depends on what lies beyond
/// it.
#[inline]
pub fn separates(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'.' | b'+' | b'-')
}

/// A decimal number, perhaps with an exponent. `nan`, `inf` and hexadecimal are only text.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub text: &'a [u8],
    value: f64,
    /// Whether a dot follows `text`. It may belong to the number, as in `5.`, or end a sentence.
    pub has_trailing_dot: bool,
    /// Whether a letter follows it.
    has_unit: bool,
}

impl<'a> Number<'a> {
    /// Reads the number that starts `text`, if there is one. Under `icpc`, it must be a whole
    /// token.
    #[inline(always)]
    pub fn scan(text: &'a [u8], after: Preceding, icpc: bool) -> Option<Self> {
        let may_start = match after {
            Preceding::Space => true,
            Preceding::Punctuation => !icpc,
            Preceding::Dot => !icpc && text.first() != Some(&b'.'),
            Preceding::Word | Preceding::WordDot => false,
        };
        // This also keeps `nan` and `inf` from the parser, which would take them.
        let has_digits =
            matches!(text, [b'0'..=b'9' | b'.', ..] | [b'+' | b'-', b'0'..=b'9' | b'.', ..]);
        if !may_start || !has_digits {
            return None;
        }
        let (value, length) =
            fast_float2::parse_partial(&text[..text.len().min(LOOKAHEAD)]).ok()?;
        if length > LONGEST {
            return None;
        }
        let has_trailing_dot = !icpc && text[length - 1] == b'.';
        let (text, rest) = text.split_at(length - usize::from(has_trailing_dot));
        let ends = match rest {
            [] => true,
            [next, ..] if is_space(*next) => true,
            _ if icpc => false,
            [b'.', beyond @ ..] => !starts_with_word(beyond),
            // These make a rank, a time of day, a size or a hexadecimal number.
            [b's', b't', ..]
            | [b'n' | b'r', b'd', ..]
            | [b't', b'h', ..]
            | [b'a' | b'p', b'm', ..]
            | [b'x', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => false,
            // A unit may follow, as in `12.5kg`.
            _ => !starts_with_word(rest) || starts_with_letter(rest),
        };
        let has_unit = starts_with_letter(rest);
        ends.then_some(Self { text, value, has_trailing_dot, has_unit })
    }

    /// Returns whether `actual` is close enough to this, the expected number.
    #[inline(always)]
    pub fn admits(self, actual: Number, tolerance: Tolerance, icpc: bool) -> bool {
        let (e, a) = (self.value, actual.value);
        if !e.is_finite() || !a.is_finite() {
            return false;
        }
        if icpc {
            return (e - a).abs() <= bound(e, tolerance);
        }
        // Without decimals on either side, `112A` may as well be a label.
        if self.has_unit && !self.text.contains(&b'.') && !actual.text.contains(&b'.') {
            return self.text == actual.text;
        }
        if e.abs() >= FIRST_INEXACT
            && bound(e, tolerance) < 1.0
            && let (Some(ours), Some(theirs)) = (self.integer_digits(), actual.integer_digits())
        {
            return e == a && ours == theirs;
        }
        within(e, a, (e - a).abs(), tolerance)
    }

    /// Returns whether one is the other rounded or cut to fewer decimals, or they differ by one in
    /// the last of several decimals.
    pub fn differs_by_rounding(self, other: Number) -> bool {
        let (Some(a), Some(b)) = (self.fixed_point(), other.fixed_point()) else {
            return false;
        };
        let ((few, short), (many, long)) = (a.min(b), a.max(b));
        if few == many {
            // 0.01 against 0.02 is off by half, not by rounding.
            let last_digit = few >= 2 && short.abs() >= 10 && long.abs() >= 10 && long - short == 1;
            let signed_zero = few >= 1 && short == 0 && long == 0;
            return last_digit || signed_zero;
        }
        let scale = 10i128.pow(many - few);
        short == long / scale || short == (long + long.signum() * scale / 2) / scale
    }

    fn integer_digits(self) -> Option<&'a [u8]> {
        let digits = &self.text[self.text.iter().position(|byte| !b"+-0".contains(byte))?..];
        digits.iter().all(u8::is_ascii_digit).then_some(digits)
    }

    /// Returns how many decimals the number has, and its value in units of the last decimal.
    fn fixed_point(self) -> Option<(u32, i128)> {
        // A longer number could overflow when it is scaled.
        let text = str::from_utf8(self.text).ok().filter(|text| text.len() <= 36)?;
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        Some((decimals.len() as u32, [whole, decimals].concat().parse().ok()?))
    }
}

#[inline]
fn starts_with_letter(text: &[u8]) -> bool {
    bstr::decode_utf8(text).0.is_some_and(char::is_alphabetic)
}

/// How many leading digits two decimals must share to be within a tolerance, whatever digits
/// follow. Numbers that share them need not be parsed.
#[derive(Clone, Copy)]
pub struct SharedDigits {
    decimals: usize,
    significant: usize,
}

impl SharedDigits {
    /// An `f64` is not precise enough beyond this many digits, so numbers that need more are parsed
    /// as usual.
    const MOST: usize = 12;

    pub fn of(tolerance: Tolerance) -> Self {
        // This asks for one digit more than is strictly needed, so that every pair that passes is
        // well inside the bound.
        let digits = |bound: f64| {
            (0..Self::MOST).find(|&n| 10f64.powi(1 - n as i32) <= bound).unwrap_or(usize::MAX - 1)
        };
        Self { decimals: digits(tolerance.absolute), significant: digits(tolerance.relative) + 1 }
    }

    /// Checks that both texts start with decimals that share enough digits and are followed by the
    /// same white space. If so, it returns how many bytes to skip in each.
    #[inline(always)]
    pub fn passes(self, e: &[u8], a: &[u8]) -> Option<(usize, usize)> {
        let (e, a) = (e.first_chunk::<48>()?, a.first_chunk::<48>()?);
        let sign = usize::from(e[0] == b'-');
        let dot = past_digits(e, sign).filter(|&dot| dot > sign && e[dot] == b'.')?;
        let by_size =
            if e[sign] == b'0' { usize::MAX } else { self.significant.saturating_sub(dot - sign) };
        let decimals = self.decimals.min(by_size).max(1);
        let shared =
            (decimals <= Self::MOST.saturating_sub(dot - sign)).then(|| dot + 1 + decimals)?;
        let differing =
            u128::from_le_bytes(*e.first_chunk()?) ^ u128::from_le_bytes(*a.first_chunk()?);
        if (differing.trailing_zeros() as usize) < shared * 8 {
            return None;
        }
        let (m, n) = (past_digits(e, dot + 1)?, past_digits(a, shared)?);
        (m >= shared && e[m] == a[n] && is_space(e[m])).then_some((m + 1, n + 1))
    }
}

/// Returns the offset of the first byte from `from` on that is no digit. It looks at eight bytes at
/// a time, and gives up when fewer are left.
#[inline(always)]
fn past_digits(text: &[u8], mut from: usize) -> Option<usize> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    loop {
        // A digit becomes 0 to 9, and any greater value sets its top bit when 118 is added.
        let values = u64::from_le_bytes(*text.get(from..)?.first_chunk()?) ^ (EACH * 0x30);
        let others = (values.wrapping_add(EACH * 118) | values) & (EACH * 0x80);
        if others != 0 {
            return Some(from + others.trailing_zeros() as usize / 8);
        }
        from += 8;
    }
}

/// Returns how far a number may lie from an expected number of this size.
#[inline]
pub fn bound(expected: f64, tolerance: Tolerance) -> f64 {
    tolerance.absolute.max(tolerance.relative * expected.abs())
}

/// Returns whether `distance`, between two finite numbers, is within the tolerance. A distance
/// equal to the bound passes, even if binary rounding puts it just outside, as it does for 1.1 -
/// 1.0 and a bound of 0.1.
#[inline]
pub fn within(expected: f64, actual: f64, distance: f64, tolerance: Tolerance) -> bool {
    let bound = bound(expected, tolerance);
    let float_error = 4.0 * f64::EPSILON * expected.abs().max(actual.abs());
    // The cap keeps a tolerance of zero exact.
    distance <= bound + float_error.min(bound / 1024.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const FOLLOWING: &str = "\n                                                ";

    #[test]
    fn shared_digits_settle_only_plain_close_decimals() {
        let shared_digits = SharedDigits::of(Tolerance { absolute: 1e-3, relative: 1e-3 });
        let passes = |e: &str, a: &str| {
            shared_digits
                .passes(format!("{e}{FOLLOWING}").as_bytes(), format!("{a}{FOLLOWING}").as_bytes())
        };
        assert_eq!(
            [passes("0.123456", "0.12349"), passes("-52000.19", "-52000.1")],
            [Some((9, 8)), Some((10, 9))]
        );
        for (e, a) in [
            ("0.1234", "0.1244"),
            ("0.12345", "0.12345e3"),
            ("1.5", "1.5"),
            ("10.5", "105."),
            ("0.12345x", "0.12345"),
        ] {
            assert_eq!(passes(e, a), None, "{e} {a}");
        }
    }

    fn config() -> Config {
        Config {
            cases: 3000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        }
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn what_shared_digits_pass_is_within_the_tolerance(
            start in "-?[019]{1,7}\\.[09]{0,8}",
            ends in ["[09]{0,9}", "[09]{0,9}"],
            powers in [0..9i32, 0..9i32],
            icpc: bool,
        ) {
            let to_bound = |power: i32| if power == 8 { 0.0 } else { 10f64.powi(-power) };
            let [absolute, relative] = powers.map(to_bound);
            let tolerance = Tolerance { absolute, relative };
            let [e, a] = ends.map(|end| format!("{start}{end}{FOLLOWING}"));
            if SharedDigits::of(tolerance).passes(e.as_bytes(), a.as_bytes()).is_some() {
                let scan = |text| Number::scan(text, Preceding::Space, icpc).unwrap();
                let [e, a] = [e.as_bytes(), a.as_bytes()].map(scan);
                prop_assert!(e.admits(a, tolerance, icpc));
            }
        }
    }
}
