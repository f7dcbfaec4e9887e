//! Reads the JSON object that describes a picture.
//!
//! Keys and values are checked while they are parsed, since only then is their line known.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, Unexpected, Visitor};

use super::scene::{KEYS, Limits, MIN_OFTEN, MenLayer, Scene};
use crate::builtin::input::{InputError, decode, quote};

const OBJECT: &str = "one JSON object";

pub fn parse(input: &[u8], limits: &Limits) -> Result<Scene, InputError> {
    let mut json = serde_json::Deserializer::from_str(decode(input)?);
    let values = json.deserialize_any(Object(limits)).map_err(explain)?;
    json.end().map_err(explain)?;
    let [layers @ .., width, height] = values;
    Ok(Scene {
        width: width as usize,
        height: height as usize,
        layers: [0, 3, 6].map(|first| MenLayer {
            x: layers[first],
            y: layers[first + 1],
            often: layers[first + 2],
        }),
    })
}

/// Rewords serde's "FOUND, expected THIS at line L column C" to match the errors of the other
/// problems.
fn explain(error: serde_json::Error) -> InputError {
    let text = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    let text = text.strip_suffix(&position).unwrap_or(&text);
    let line = error.line().max(1);
    match text.rsplit_once(", expected ") {
        Some((found, expected)) if error.is_data() => InputError::new(line, found, expected),
        _ if error.is_eof() => InputError::new(line, "the input ends", "a whole JSON object"),
        _ => InputError::new(line, &format!("bad JSON ({text})"), OBJECT),
    }
}

/// Returns the error for a string in the wrong place. serde's own message would quote the whole
/// string, however long it is.
fn stray_string<E: Error>(text: &str, expected: &dyn serde::de::Expected) -> E {
    let found = format!("string {}", quote(text));
    E::invalid_type(Unexpected::Other(&found), expected)
}

/// Reads the whole object into values in the order of `KEYS`.
struct Object<'a>(&'a Limits);

impl<'de> Visitor<'de> for Object<'_> {
    type Value = [i64; KEYS.len()];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(OBJECT)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Err(stray_string(text, &self))
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let refuse = |key: &str, fault: &str, expected: &str| {
            let key = quote(key);
            M::Error::custom(format!("the key {key} is {fault}, expected {expected}"))
        };
        let mut values = [None; KEYS.len()];
        while let Some(key) = map.next_key::<String>()? {
            let Some(index) = KEYS.iter().position(|known| *known == key) else {
                let known = "width, height, L_men_x, L_men_y or L_men_often for L in 1, 2, 3";
                return Err(refuse(&key, "unknown", known));
            };
            if values[index].is_some() {
                return Err(refuse(&key, "repeated", "each key once"));
            }
            values[index] = Some(map.next_value_seed(Integer::new(KEYS[index], self.0))?);
        }
        match values.iter().position(Option::is_none) {
            Some(index) => Err(refuse(KEYS[index], "missing", "all eleven keys")),
            None => Ok(values.map(Option::unwrap_or_default)),
        }
    }
}

/// Reads one key's value.
struct Integer {
    key: &'static str,
    range: RangeInclusive<i64>,
}

impl Integer {
    fn new(key: &'static str, limits: &Limits) -> Self {
        let range = match key {
            "width" | "height" => 1..=limits.side,
            _ if key.ends_with("often") => MIN_OFTEN..=limits.often,
            _ => -limits.coordinate..=limits.coordinate,
        };
        Self { key, range }
    }

    fn accept<E: Error>(self, number: i128) -> Result<i64, E> {
        match i64::try_from(number) {
            Ok(number) if self.range.contains(&number) => Ok(number),
            _ => {
                let expected: &dyn serde::de::Expected = &self;
                Err(E::custom(format!("found {number}, expected {expected}")))
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for Integer {
    type Value = i64;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<i64, D::Error> {
        json.deserialize_any(self)
    }
}

impl Visitor<'_> for Integer {
    type Value = i64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (key, low, high) = (self.key, self.range.start(), self.range.end());
        write!(formatter, "{key} to be an integer from {low} to {high}")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<i64, E> {
        self.accept(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<i64, E> {
        self.accept(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<i64, E> {
        Err(stray_string(text, &self))
    }
}
