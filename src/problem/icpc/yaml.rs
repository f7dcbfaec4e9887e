//! A package's YAML files, read as maps whose every key must be asked for.
//!
//! A key that nobody takes is refused by name: it could change how the problem is judged.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::content::decode;
use crate::model::MIB;
use crate::problem::Mistakes;

/// Why a package cannot be loaded.
pub struct Refusal {
    pub path: PathBuf,
    pub cause: String,
}

pub type Loaded<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn unsupported(path: &Path, feature: &str) -> Self {
        Self::new(
            path,
            format!("{feature} is not supported, so this package cannot be judged as it is"),
        )
    }

    pub fn report(self, mistakes: &mut Mistakes) {
        mistakes.in_file(&self.path, self.cause);
    }
}

#[derive(Clone, Default)]
pub struct Yaml {
    pub path: PathBuf,
    map: Map<String, Value>,
}

impl Yaml {
    /// A file that does not exist is an empty map.
    pub fn read(path: PathBuf) -> Loaded<Self> {
        let bytes = match path.metadata() {
            Err(_) => return Ok(Self { path, map: Map::new() }),
            Ok(found) if found.len() > MIB => {
                return Err(Refusal::new(&path, "it is larger than 1 MiB, which no such file is"));
            }
            Ok(_) => std::fs::read(&path)
                .map_err(|error| Refusal::new(&path, format!("cannot read it: {error}")))?,
        };
        let value = serde_saphyr::from_str(&decode(&bytes))
            .map_err(|error| Refusal::new(&path, format!("it is not valid YAML: {error}")))?;
        Self { path, map: Map::new() }.inner("the file", value)
    }

    /// `value` as a map of its own, in this file.
    pub fn inner(&self, key: &str, value: Option<Value>) -> Loaded<Self> {
        match value {
            None | Some(Value::Null) => Ok(Self { path: self.path.clone(), map: Map::new() }),
            Some(Value::Object(map)) => Ok(Self { path: self.path.clone(), map }),
            Some(_) => Err(self.refuse(format!("{key} must be a map of keys and values"))),
        }
    }

    pub fn refuse(&self, cause: impl ToString) -> Refusal {
        Refusal::new(&self.path, cause)
    }

    pub fn unsupported(&self, feature: &str) -> Refusal {
        Refusal::unsupported(&self.path, feature)
    }

    pub fn has(&self, key: &str) -> bool {
        self.map.contains_key(key)
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.map.remove(key).filter(|value| !value.is_null())
    }

    pub fn ignore(&mut self, keys: &[&str]) {
        self.map.retain(|key, _| !keys.contains(&key.as_str()));
    }

    pub fn table(&mut self, key: &str) -> Loaded<Self> {
        let value = self.take(key);
        self.inner(&format!("`{key}`"), value)
    }

    pub fn text(&mut self, key: &str) -> Loaded<Option<String>> {
        self.take(key)
            .map(|value| {
                scalar(&value).ok_or_else(|| self.refuse(format!("`{key}` must be a single value")))
            })
            .transpose()
    }

    /// A number from 0 up to a billion.
    pub fn number(&mut self, key: &str) -> Loaded<Option<f64>> {
        let parse = |text: String| {
            text.parse().ok().filter(|number| (0.0..=1e9).contains(number)).ok_or(text)
        };
        self.text(key)?.map(parse).transpose().map_err(|text| {
            self.refuse(format!("`{key}` is `{text}`, but must be a number that is not negative"))
        })
    }

    pub fn words(&mut self, key: &str) -> Loaded<Option<Vec<String>>> {
        self.take(key).map(|value| self.words_of(key, &value)).transpose()
    }

    /// A list, or a string of words.
    pub fn words_of(&self, key: &str, value: &Value) -> Loaded<Vec<String>> {
        let words = match value {
            Value::Array(items) => items.iter().map(scalar).collect(),
            other => scalar(other).map(|text| text.split_whitespace().map(str::to_owned).collect()),
        };
        words.ok_or_else(|| self.refuse(format!("`{key}` must be a list of words")))
    }

    /// Takes all that is left.
    pub fn rest(&mut self) -> Map<String, Value> {
        std::mem::take(&mut self.map)
    }

    pub fn finish(self) -> Loaded<()> {
        self.map.keys().next().map_or(Ok(()), |key| Err(self.refuse(format!("the key `{key}` is unknown or not supported; remove it if it has no bearing on judging"))))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
