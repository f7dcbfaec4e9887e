//! Finding the file at which a program starts.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use crate::model::{File, Language};

/// A file, with what planning needs to know of it.
pub struct Source<'a> {
    pub file: File,
    pub language: Option<&'a Language>,
    /// The text of a source file or script.
    pub text: String,
    /// Whether it is a native program.
    pub native: bool,
    /// Whether the problem supplied it.
    pub supplied: bool,
}

impl Source<'_> {
    /// Whether it holds what its language starts from. In most scripting languages any file does.
    pub fn has_main(&self) -> bool {
        self.language.is_some_and(|language| {
            language.main.as_ref().is_none_or(|pattern| matches(pattern, &code(&self.text)))
        })
    }

    /// Whether it has a `main` in a language where only some files have one.
    pub fn declares_main(&self) -> bool {
        self.language.is_some_and(|language| language.main.is_some()) && self.has_main()
    }

    pub fn is_script(&self) -> bool {
        self.text.starts_with("#!")
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.file.path == name || self.file.name() == name
    }

    fn imports(&self, other: &Self) -> bool {
        let names = |line: &str| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
                .any(|word| word == other.file.stem())
        };
        let mut lines = self.text.lines().filter(|line| {
            ["import", "require", "#include", "source "].iter().any(|word| line.contains(word))
        });
        self.file.path != other.file.path && !self.is_test() && lines.any(names)
    }

    fn is_test(&self) -> bool {
        let stem = self.file.stem().to_lowercase();
        stem.starts_with("test")
            || stem.ends_with("_test")
            || stem.ends_with(".test")
            || ["conftest", "setup", "__init__"].contains(&stem.as_str())
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Regex>>>> =
        LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    compiled
        .entry(pattern.to_owned())
        .or_insert_with(|| Regex::new(pattern).ok())
        .as_ref()
        .is_some_and(|regex| regex.is_match(text))
}

/// The text without the comments and strings of the C family.
pub fn code(text: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#)
            .expect("a valid pattern")
    });
    NOISE.replace_all(text, " ").into_owned()
}

/// The indices of the files that may be the entry point: none, the one, or the rivals.
pub fn candidates(sources: &[Source], wanted: &[String], problem: &str) -> Vec<usize> {
    let all = |test: &dyn Fn(&Source) -> bool| -> Vec<usize> {
        (0..sources.len())
            .filter(|&index| {
                !sources[index].file.path.contains("node_modules/") && test(&sources[index])
            })
            .collect()
    };
    let runnable =
        |source: &Source| source.language.is_some() || source.is_script() || source.native;
    let named = wanted
        .iter()
        .map(|name| all(&|source| source.is_called(name) && runnable(source)))
        .find(|found| !found.is_empty());
    let is_main = |source: &Source| {
        ["main", "__main__", "driver"].contains(&source.file.stem().to_lowercase().as_str())
    };
    let in_use = |source: &Source| {
        sources
            .iter()
            .any(|own| !own.supplied && own.language.is_some() && own.language == source.language)
    };
    let is_driver = |source: &Source| {
        source.supplied && (source.declares_main() || source.language.is_some() && is_main(source))
    };
    let tiers: [&dyn Fn(&Source) -> bool; 5] = [
        &|source| is_driver(source) && in_use(source),
        &is_driver,
        &|source| !source.supplied && source.has_main(),
        // Source comes before what may be a stale build of it, or a script that builds it.
        &|source| !source.supplied && source.language.is_some(),
        &|source| !source.supplied && runnable(source),
    ];
    let tier = || {
        tiers
            .iter()
            .enumerate()
            .map(|(tier, test)| (tier, all(test)))
            .find(|(_, found)| !found.is_empty())
    };
    let mut found = match named.map(|found| (0, found)).or_else(tier) {
        // No file has a `main`. Any will do: the compiler says what is wrong.
        Some((3, found)) => found[..1].to_vec(),
        Some((_, found)) => found,
        None => return Vec::new(),
    };
    let conventional = |source: &Source| {
        is_main(source)
            || [&problem.to_lowercase(), "solution", "index", "run"]
                .contains(&source.file.stem().to_lowercase().as_str())
    };
    let rivals = found.clone();
    let imported = |source: &Source| {
        rivals.len() <= 100 && rivals.iter().any(|&other| sources[other].imports(source))
    };
    let narrowings: [&dyn Fn(&Source) -> bool; 4] =
        [&|source| !source.is_test(), &is_main, &|source| !imported(source), &conventional];
    for keep in narrowings {
        if found.len() > 1 && found.iter().any(|&index| keep(&sources[index])) {
            found.retain(|&index| keep(&sources[index]));
        }
    }
    found
}
