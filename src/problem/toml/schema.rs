//! Checking a TOML file against its JSON Schema.
//!
//! serde stops at its first error. So a file is first checked against its schema, and whatever is
//! wrong is reported and taken out; what remains can be read, and checked further.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::problem::mistakes::{closest, suggest};

/// Flattens a schema into its alternatives. A value must fit one of them.
fn choices(schema: &Value) -> Vec<&Value> {
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array()) {
        Some(inner) => inner.iter().flat_map(choices).collect(),
        None => vec![schema],
    }
}

fn types(schema: &Value) -> Vec<&str> {
    let all =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    all.iter().filter_map(Value::as_str).filter(|&name| name != "null").collect()
}

fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

pub struct SchemaCheck<'a> {
    /// This is called for each mistake, with its place in the file.
    pub report: &'a dyn Fn(Range<usize>, &str),
}

impl SchemaCheck<'_> {
    /// Reports and removes all that does not fit. `root` is the whole file's schema.
    pub fn conform_table(&self, table: &mut DeTable, schema: &Value, root: &Value) {
        for (key, mut value) in std::mem::take(table) {
            let name: &str = key.get_ref();
            let inner = schema["properties"]
                .get(name)
                .or(schema.get("additionalProperties").filter(|inner| inner.is_object()));
            let Some(inner) = inner else {
                (self.report)(
                    key.span(),
                    &format!("unknown key `{name}`; {}", remedy_for_key(name, schema, root)),
                );
                continue;
            };
            if self.conform(name, &mut value, inner, root) {
                table.insert(key, value);
            }
        }
    }

    fn conform(
        &self,
        name: &str,
        value: &mut Spanned<DeValue>,
        schema: &Value,
        root: &Value,
    ) -> bool {
        let span = value.span();
        // A JSON Schema has no type for TOML's own dates.
        if let ("due", DeValue::Datetime(date)) = (name, value.get_ref()) {
            *value.get_mut() = DeValue::String(date.to_string().into());
        }
        let fits: &[&str] = match value.get_ref() {
            DeValue::String(_) => &["string"],
            DeValue::Integer(number)
                if i64::from_str_radix(number.as_str(), number.radix()).is_ok() =>
            {
                &["integer", "number"]
            }
            DeValue::Float(_) => &["number"],
            DeValue::Boolean(_) => &["boolean"],
            DeValue::Array(_) => &["array"],
            DeValue::Table(_) => &["object"],
            DeValue::Datetime(_) | DeValue::Integer(_) => &[],
        };
        let all = choices(schema);
        let fitting: Vec<_> = all
            .iter()
            .filter(|choice| types(choice).iter().any(|name| fits.contains(name)))
            .collect();
        let Some(first) = fitting.first() else {
            (self.report)(span, &wrong_type(name, value.get_ref(), &all));
            return false;
        };
        match value.get_mut() {
            DeValue::Table(table) => {
                self.conform_table(table, first, root);
                let required =
                    first["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                let absent: Vec<_> = required.filter(|&key| !table.contains_key(key)).collect();
                for key in &absent {
                    (self.report)(span.clone(), &format!("`{name}` needs the key `{key}`"));
                }
                absent.is_empty()
            }
            DeValue::Array(items) => {
                items
                    .iter_mut()
                    .filter_map(|item| {
                        (!self.conform(name, item, &first["items"], root)).then_some(())
                    })
                    .count()
                    == 0
            }
            DeValue::String(text) => {
                let named = fitting.iter().flat_map(|choice| {
                    choice["enum"].as_array().into_iter().flatten().chain(choice.get("const"))
                });
                let named: Vec<_> = named.filter_map(Value::as_str).collect();
                let known = named.is_empty() || named.contains(&&**text);
                if !known {
                    (self.report)(
                        span,
                        &format!("`{name}` cannot be \"{text}\"; {}", suggest(text, named)),
                    );
                }
                known
            }
            _ => true,
        }
    }
}

fn remedy_for_key(name: &str, schema: &Value, root: &Value) -> String {
    let here = keys(schema);
    let has = |table: &&str| {
        choices(&root["properties"][table]).iter().any(|choice| keys(choice).contains(&name))
    };
    if ["output", "stdout", "answer"].contains(&name) && here.contains(&"expected") {
        return "did you mean `expected`?".into();
    }
    match (keys(root).into_iter().find(has), closest(name, &here)) {
        (Some(table), _) => format!("it belongs under [{table}]"),
        (None, None) if keys(root).contains(&name) => {
            "it belongs at the top of the file, above the first [table]".into()
        }
        _ => suggest(name, here),
    }
}

fn wrong_type(name: &str, value: &DeValue, choices: &[&Value]) -> String {
    let mut wanted: Vec<_> = choices.iter().flat_map(|choice| types(choice)).collect();
    wanted.dedup();
    let describe = |name: &&str| match *name {
        "string" => "text in quotes",
        "integer" => "a whole number",
        "number" => "a number",
        "boolean" => "true or false, without quotes",
        "array" => "a list",
        _ => "a table",
    };
    match value {
        DeValue::Table(_) if wanted == ["array"] => {
            format!("there can be many of these, so write [[{name}]] with two brackets")
        }
        _ => format!(
            "`{name}` must be {}, not this {}",
            wanted.iter().map(describe).collect::<Vec<_>>().join(" or "),
            value.type_str()
        ),
    }
}
