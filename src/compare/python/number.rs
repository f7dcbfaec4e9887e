//! Represents all of Python's numbers with one type, so that `True`, `1`, `1.0` and `1+0j` are
//! equal, and integers of any size stay exact.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::compare::number::{FIRST_INEXACT, bound, within};
use crate::model::Tolerance;

const MALFORMED: &str = "a number is malformed";

#[derive(Default)]
pub struct Numeric {
    real: f64,
    imaginary: f64,
    /// The exact decimal digits of an integer that `real` can only approximate.
    digits: Option<Box<str>>,
    boolean: bool,
}

impl Numeric {
    pub fn boolean(value: bool) -> Self {
        Self { real: f64::from(value), boolean: true, ..Self::default() }
    }

    /// Reads one unsigned number. A number in a base other than ten may have at most `most_digits`
    /// digits, because converting it takes quadratic time.
    pub fn parse(word: &str, most_digits: usize) -> Result<Self, &'static str> {
        let radix = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => 16,
            [b'0', b'o' | b'O', ..] => 8,
            [b'0', b'b' | b'B', ..] => 2,
            _ => 10,
        };
        let is_digit = |c: char| c.is_digit(radix);
        let body =
            if radix == 10 { word } else { word[2..].strip_prefix('_').unwrap_or(&word[2..]) };
        let between_digits =
            |(at, _)| body[..at].ends_with(is_digit) && body[at + 1..].starts_with(is_digit);
        if body.is_empty() || !body.match_indices('_').all(between_digits) {
            return Err(MALFORMED);
        }
        let body = body.replace('_', "");
        if !body.chars().all(is_digit) {
            return match body.strip_suffix(['j', 'J']) {
                _ if radix != 10 => Err(MALFORMED),
                Some(imaginary) => {
                    Ok(Self { imaginary: Self::float(imaginary)?.real, ..Self::default() })
                }
                None => Self::float(&body),
            };
        }
        match (radix, body.trim_start_matches('0')) {
            (_, "") => Ok(Self::default()),
            (10, digits) if digits.len() < body.len() => Err("an integer cannot start with 0"),
            (10, digits) => Self::integer(digits),
            (_, digits) if digits.len() > most_digits => Err("a number is too long"),
            (_, digits) => Self::integer(&to_decimal(digits, radix)),
        }
    }

    /// Reads a string as Python's `float` does.
    pub fn float(text: &str) -> Result<Self, &'static str> {
        Ok(Self { real: text.parse().map_err(|_| MALFORMED)?, ..Self::default() })
    }

    fn integer(digits: &str) -> Result<Self, &'static str> {
        let near = Self::float(digits)?;
        let exact = near.real < FIRST_INEXACT || format!("{:.0}", near.real) == digits;
        Ok(Self { digits: (!exact).then(|| digits.into()), ..near })
    }

    pub fn negated(self) -> Self {
        Self { real: -self.real, imaginary: -self.imaginary, ..self }
    }

    /// Adds an imaginary number to this real one, which is how a complex number is written.
    pub fn with_imaginary(self, other: &Self) -> Self {
        Self { real: self.real, imaginary: other.imaginary, ..Self::default() }
    }

    /// Returns whether `actual` is close enough to this, the expected number.
    pub fn admits(&self, actual: &Self, tolerance: Tolerance) -> bool {
        if self == actual {
            return true;
        }
        let size = |number: &Self| number.real.hypot(number.imaginary);
        let (e, a) = (size(self), size(actual));
        // Unequal numbers this large are at least 1 apart, even where their floats are the same.
        let floats_too_coarse =
            (self.digits.is_some() || actual.digits.is_some()) && bound(e, tolerance) < 1.0;
        if self.boolean || actual.boolean || floats_too_coarse || !e.is_finite() || !a.is_finite() {
            return false;
        }
        within(e, a, (self.real - actual.real).hypot(self.imaginary - actual.imaginary), tolerance)
    }
}

impl Ord for Numeric {
    fn cmp(&self, other: &Self) -> Ordering {
        // The two zeros are equal to each other, and so are all nans.
        let order = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
        order(self.real, other.real)
            .then(order(self.imaginary, other.imaginary))
            .then_with(|| self.digits.cmp(&other.digits))
    }
}

impl PartialOrd for Numeric {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Numeric {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Numeric {}

/// `digits` must be valid in `radix`, and must not start with 0.
fn to_decimal(digits: &str, radix: u32) -> String {
    const LIMB: u64 = 1_000_000_000;
    // The least significant limb is first. Taking seven digits at a time keeps the products within
    // 64 bits.
    let mut limbs: Vec<u64> = Vec::new();
    for chunk in digits.as_bytes().chunks(7) {
        let scale = u64::from(radix).pow(chunk.len() as u32);
        let values = chunk.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        let mut carry = u64::from(values.fold(0, |sum, digit| sum * radix + digit));
        for limb in &mut limbs {
            let product = *limb * scale + carry;
            (*limb, carry) = (product % LIMB, product / LIMB);
        }
        if carry > 0 {
            limbs.push(carry);
        }
    }
    let mut decimal = limbs.pop().unwrap_or(0).to_string();
    for limb in limbs.iter().rev() {
        let _ = write!(decimal, "{limb:09}");
    }
    decimal
}
