//! How plain values are written and read in `results.json`.

use serde::{Deserialize, Deserializer, Serializer};

pub fn is_false(value: &bool) -> bool {
    !value
}

/// Writes `9`, not `9.0`.
pub fn number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        serializer.serialize_i64(*value as i64)
    } else {
        serializer.serialize_f64(*value)
    }
}

pub fn optional_number<S: Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => number(value, serializer),
        None => serializer.serialize_none(),
    }
}

/// Reads a list and leaves it no spare room, which adds up where a class has many such lists.
pub fn exact_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let mut list = Vec::deserialize(deserializer)?;
    // Shrinking in place would leave gaps that are too small for the next list to grow in.
    let mut exact = Vec::with_capacity(list.len());
    exact.append(&mut list);
    Ok(exact)
}
