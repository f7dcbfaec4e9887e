//! The keys that describe a language, whether it is built in or a problem defines it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How to recognise, build and run programs of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    /// Extensions of other files that are compiled with it, but do not select this language.
    pub companions: Vec<String>,
    /// File names that make a folder a project of this kind.
    pub markers: Vec<String>,
    /// If set, a file is in this language only if its `#!` line holds this text.
    pub shebang: Option<String>,
    /// A pattern for the files that can start a program.
    pub main: Option<String>,
    pub build: Vec<String>,
    pub run: Vec<String>,
    pub flags: Vec<String>,
    /// Programs that its commands start indirectly.
    pub needs: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// What its runtime prints when it runs out of memory.
    pub out_of_memory: Vec<String>,
    /// What a failed build prints when this machine, not the source, lacks something.
    pub lacking: Vec<String>,
    /// A source that must build. If it does not, the toolchain or the flags are at fault.
    pub sample: Option<String>,
    pub time_factor: f64,
    pub memory_factor: f64,
}

impl Default for Language {
    fn default() -> Self {
        Self {
            name: String::new(),
            extensions: Vec::new(),
            companions: Vec::new(),
            markers: Vec::new(),
            shebang: None,
            main: None,
            build: Vec::new(),
            run: Vec::new(),
            flags: Vec::new(),
            needs: Vec::new(),
            env: BTreeMap::new(),
            out_of_memory: Vec::new(),
            lacking: Vec::new(),
            sample: None,
            time_factor: 1.0,
            memory_factor: 1.0,
        }
    }
}
