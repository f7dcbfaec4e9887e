//! Reads a package's YAML files as maps, from which the loader must take every key.
//!
//! A key that is left over is refused by name, because it could change how the problem is judged.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::content::decode;
use crate::model::MIB;
use crate::problem::Mistakes;

/// Why a package cannot be loaded.
pub struct PackageError {
    pub path: PathBuf,
    pub cause: String,
}

pub type PackageResult<T> = Result<T, PackageError>;

impl PackageError {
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
    /// Reads a file. A file that does not exist gives an empty map.
    pub fn read(path: PathBuf) -> PackageResult<Self> {
        let bytes = match path.metadata() {
            Err(_) => return Ok(Self { path, map: Map::new() }),
            Ok(found) if found.len() > MIB => {
                return Err(PackageError::new(
                    &path,
                    "it is larger than 1 MiB, which no such file is",
                ));
            }
            Ok(_) => std::fs::read(&path)
                .map_err(|error| PackageError::new(&path, format!("cannot read it: {error}")))?,
        };
        let value = serde_saphyr::from_str(&decode(&bytes))
            .map_err(|error| PackageError::new(&path, format!("it is not valid YAML: {error}")))?;
        Self { path, map: Map::new() }.inner("the file", value)
    }

    /// Wraps `value`, a map nested in this file. `key` names it in the error if it is not a map.
    pub fn inner(&self, key: &str, value: Option<Value>) -> PackageResult<Self> {
        match value {
            None | Some(Value::Null) => Ok(Self { path: self.path.clone(), map: Map::new() }),
            Some(Value::Object(map)) => Ok(Self { path: self.path.clone(), map }),
            Some(_) => Err(self.refuse(format!("{key} must be a map of keys and values"))),
        }
    }

    pub fn refuse(&self, cause: impl ToString) -> PackageError {
        PackageError::new(&self.path, cause)
    }

    pub fn unsupported(&self, feature: &str) -> PackageError {
        PackageError::unsupported(&self.path, feature)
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

    pub fn table(&mut self, key: &str) -> PackageResult<Self> {
        let value = self.take(key);
        self.inner(&format!("`{key}`"), value)
    }

    pub fn text(&mut self, key: &str) -> PackageResult<Option<String>> {
        self.take(key)
            .map(|value| {
                scalar(&value).ok_or_else(|| self.refuse(format!("`{key}` must be a single value")))
            })
            .transpose()
    }

    /// Takes a number, which must be from 0 to a billion.
    pub fn number(&mut self, key: &str) -> PackageResult<Option<f64>> {
        let parse = |text: String| {
            text.parse().ok().filter(|number| (0.0..=1e9).contains(number)).ok_or(text)
        };
        self.text(key)?.map(parse).transpose().map_err(|text| {
            self.refuse(format!("`{key}` is `{text}`, but must be a number that is not negative"))
        })
    }

    pub fn words(&mut self, key: &str) -> PackageResult<Option<Vec<String>>> {
        self.take(key).map(|value| self.words_of(key, &value)).transpose()
    }

    /// Reads `value` as a list of words. It may be a YAML list, or one string with spaces between
    /// the words.
    pub fn words_of(&self, key: &str, value: &Value) -> PackageResult<Vec<String>> {
        let words = match value {
            Value::Array(items) => items.iter().map(scalar).collect(),
            other => scalar(other).map(|text| text.split_whitespace().map(str::to_owned).collect()),
        };
        words.ok_or_else(|| self.refuse(format!("`{key}` must be a list of words")))
    }

    /// Takes all the keys that are left.
    pub fn rest(&mut self) -> Map<String, Value> {
        std::mem::take(&mut self.map)
    }

    /// Fails if any key has not been taken.
    pub fn finish(self) -> PackageResult<()> {
        let Some(key) = self.map.keys().next() else { return Ok(()) };
        Err(self.refuse(format!(
            "the key `{key}` is unknown or not supported; remove it if it has no bearing on judging"
        )))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
