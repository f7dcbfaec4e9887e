//! The texts that the results refer to: sources, excerpts of inputs and outputs, and diffs.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Diff, Digest};

/// About how many bytes a row of a diff takes, apart from its text.
const DIFF_ROW_BYTES: usize = 64;

/// Sources, excerpts and diffs, each stored once and named elsewhere by its key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpts {
    pub texts: BTreeMap<Digest, String>,
    pub diffs: BTreeMap<Digest, Diff>,
}

impl Excerpts {
    /// Stores a text, unless it is empty.
    pub fn keep_text(&mut self, text: &str) -> Option<Digest> {
        if text.is_empty() {
            return None;
        }
        let key = Digest::of_bytes(text.as_bytes());
        self.texts.entry(key).or_insert_with(|| text.to_owned());
        Some(key)
    }

    pub fn keep_diff(&mut self, diff: &Diff) -> Digest {
        let key = Digest::of(diff);
        self.diffs.entry(key).or_insert_with(|| diff.clone());
        key
    }

    pub fn text(&self, key: Option<Digest>) -> Option<&str> {
        self.texts.get(&key?).map(String::as_str)
    }

    pub fn diff(&self, key: Option<Digest>) -> Option<&Diff> {
        self.diffs.get(&key?)
    }

    /// About how many bytes the text or the diff with this key takes.
    pub fn size(&self, key: Digest) -> usize {
        let of_diff = |diff: &Diff| {
            let pieces = diff.rows.iter().flat_map(|row| &row.pieces);
            diff.rows.len() * DIFF_ROW_BYTES + pieces.map(String::len).sum::<usize>()
        };
        let text = self.texts.get(&key).map(String::len);
        text.or_else(|| self.diffs.get(&key).map(of_diff)).unwrap_or(0)
    }

    pub fn retain(&mut self, keys: &HashSet<Digest>) {
        self.texts.retain(|key, _| keys.contains(key));
        self.diffs.retain(|key, _| keys.contains(key));
    }
}
