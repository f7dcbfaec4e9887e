//! Finding the file at which a program starts.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::PlanRequest;
use crate::model::{File, Language, file_name};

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
            language
                .main
                .as_ref()
                .is_none_or(|pattern| matches(pattern, &unconditional(&code(&self.text))))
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

    /// The names of the files that it includes in quotes.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        let paths = self.text.lines().filter_map(|line| {
            line.trim_start()
                .strip_prefix('#')?
                .trim_start()
                .strip_prefix("include")?
                .trim_start()
                .strip_prefix('"')?
                .split('"')
                .next()
        });
        paths.map(file_name)
    }

    fn is_test(&self) -> bool {
        let stem = self.file.stem().to_lowercase();
        stem.starts_with("test")
            || ["_test", "_tests", ".test"].iter().any(|end| stem.ends_with(end))
            || ["Test", "Tests"].iter().any(|end| self.file.stem().ends_with(end))
            || ["conftest", "setup", "__init__"].contains(&stem.as_str())
    }

    /// Whether it is a test that a compiler could not build without its framework.
    pub fn is_framework_test(&self) -> bool {
        const FRAMEWORK: &str = r#"(?m)^\s*(import\s+(static\s+)?(org\.junit|org\.testng|junit\.)|#\s*include\s*[<"](check\.h|gtest/|catch2?[/.]|unity\.h|CUnit/|criterion/|cmocka\.h|doctest))"#;
        self.is_test() && matches(FRAMEWORK, &self.text)
    }

    fn is_named_main(&self) -> bool {
        ["main", "__main__", "driver"].contains(&self.file.stem().to_lowercase().as_str())
    }

    /// Whether the problem supplied it for programs to start from.
    pub fn is_driver(&self) -> bool {
        self.supplied && (self.declares_main() || self.language.is_some() && self.is_named_main())
    }

    /// Whether, as Python, it defines one of `names` at its top level.
    fn defines(&self, names: &[String]) -> bool {
        let heads = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix("def ").or(line.strip_prefix("class ")));
        let mut defined = heads.filter_map(|head| head.trim_start().split(['(', ':', ' ']).next());
        defined.any(|name| names.iter().any(|called| called == name))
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

/// The lines outside `#if` and its like. A `main` inside one is usually there only for testing.
fn unconditional(code: &str) -> String {
    let mut depth = 0usize;
    let is_outside = |line: &&str| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        depth = (depth + usize::from(directive.starts_with("if")))
            .saturating_sub(directive.starts_with("endif").into());
        depth == 0
    };
    code.split_inclusive('\n').filter(is_outside).collect()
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
pub fn candidates(sources: &[Source], request: PlanRequest) -> Vec<usize> {
    let all = |test: &dyn Fn(&Source) -> bool| -> Vec<usize> {
        (0..sources.len())
            .filter(|&index| {
                !sources[index].file.path.contains("node_modules/") && test(&sources[index])
            })
            .collect()
    };
    let runnable =
        |source: &Source| source.language.is_some() || source.is_script() || source.native;
    let named = request
        .handin
        .entry
        .iter()
        .map(|name| all(&|source| source.is_called(name) && runnable(source)))
        .find(|found| !found.is_empty());
    let in_use = |source: &Source| {
        sources
            .iter()
            .any(|own| !own.supplied && own.language.is_some() && own.language == source.language)
    };
    let is_own = |source: &Source| !source.supplied && !source.is_test();
    let has_source = sources.iter().any(|source| is_own(source) && source.language.is_some());
    const WITHOUT_MAIN: usize = 6;
    let tiers: [&dyn Fn(&Source) -> bool; 8] = [
        &|source| source.is_driver() && in_use(source),
        &|source| source.is_driver(),
        &|source| {
            request.focus.contains(&source.file.path)
                && (source.has_main() || source.language.is_none() && runnable(source))
        },
        &|source| is_own(source) && source.has_main(),
        // Source comes before what may be a stale build of it, or a script that builds it.
        &|source| is_own(source) && runnable(source) && !has_source,
        &|source| !source.supplied && source.has_main(),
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
        Some((WITHOUT_MAIN, found)) => found[..1].to_vec(),
        Some((_, found)) => found,
        None => return Vec::new(),
    };
    let conventional = |source: &Source| {
        source.is_named_main()
            || [&request.problem.to_lowercase(), "solution", "index", "run"]
                .contains(&source.file.stem().to_lowercase().as_str())
    };
    let rivals = found.clone();
    let imported = |source: &Source| {
        rivals.len() <= 100 && rivals.iter().any(|&other| sources[other].imports(source))
    };
    let narrowings: [&dyn Fn(&Source) -> bool; 6] = [
        &|source| !source.is_test(),
        &|source| request.handin.required.contains(&source.file.path),
        &|source| source.defines(request.called),
        &|source| source.is_named_main(),
        &|source| !imported(source),
        &conventional,
    ];
    for keep in narrowings {
        if found.len() > 1 && found.iter().any(|&index| keep(&sources[index])) {
            found.retain(|&index| keep(&sources[index]));
        }
    }
    found
}
