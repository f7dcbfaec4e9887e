//! Reading `builtin.toml`: the built-in languages, and what else the judge knows about them.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::model::Language;

/// The `facts.` keys of a language. A problem cannot change them, and no digest includes them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// Other names that a problem's `[language.NAME]` table may use.
    pub aliases: Vec<String>,
    /// Its codes in the ICPC package format, where they differ from its name.
    pub icpc_codes: Vec<String>,

    /// Programs that are often installed outside the system's folders. They are found, and asked
    /// for their version, even when it is a submission's script that names them.
    pub toolchain: Vec<String>,
    /// For a program in `toolchain`, the programs that it starts in turn.
    pub starts: BTreeMap<String, Vec<String>>,
    /// For a program in `toolchain`, the variables that it needs when a script starts it.
    pub script_env: BTreeMap<String, BTreeMap<String, String>>,
    /// For the program that `run` starts, options that came after format 1 fixed that key.
    pub run_options: BTreeMap<String, Vec<String>>,
    /// Variables that every run gets, since any program may start this language's runtime.
    pub fixed_env: BTreeMap<String, String>,
    /// For each program, what `judge doctor` advises when it is missing.
    pub remedies: BTreeMap<String, String>,
    /// The Ubuntu packages that an exported autograder installs.
    pub packages: Vec<String>,
    /// For a program, the Ubuntu package that is installed only if a problem's commands name it.
    pub optional_packages: BTreeMap<String, String>,

    /// The extensions of files that its source includes.
    pub headers: Vec<String>,
    /// The extensions of libraries that may be handed in. They are not a case's data.
    pub libraries: Vec<String>,
    /// The extensions of its compiler's output, which is left out when source is handed in too.
    pub compiled: Vec<String>,
    /// The folders in which its package manager keeps other people's code.
    pub vendored: Vec<String>,
    /// For the ending of a project file's name, the folders beside it that hold build output.
    pub output_folders: BTreeMap<String, Vec<String>>,
    /// The endings of the names of project files that list each source.
    pub source_lists: Vec<String>,
    /// For a project file's name, a pattern that captures the stem of the entry point.
    pub start_patterns: BTreeMap<String, String>,
    /// What editors put into a new project, where that is more than a greeting.
    pub templates: Vec<String>,
    /// The headers of its standard library, which Windows and macOS find in any capitals.
    pub standard_headers: Vec<String>,
    /// File stems that mark the entry point as clearly as `main` does.
    pub main_stems: Vec<String>,
    /// File stems that are customary for an entry point. They only break a tie.
    pub usual_stems: Vec<String>,
    /// File stems that belong to tests or to packaging, and so are rarely the entry point.
    pub test_stems: Vec<String>,
    /// A pattern for the line with which a test loads a framework that the build does not have.
    pub test_framework: Option<String>,

    /// Whether the student's own project file is used even when the problem supplies a driver.
    pub builds_drivers: bool,
    /// Whether the project file is ignored when none of the sources compile to an executable.
    pub only_for_executables: bool,
    /// Whether a project is left unbuilt when only commands are run on it.
    pub built_by_commands: bool,

    /// Whether its programs are machine code with no checks, so that a signal explains a crash.
    pub native: bool,
    /// How a line starts when its runtime reports an uncaught exception.
    pub exception_sign: Option<String>,
    /// The ways in which its runtime ends a crashed program with an ordinary exit code.
    pub uncaught: Vec<Uncaught>,
    /// A pattern for a place in its tools' messages. It captures the file and then the line.
    pub place: Option<String>,

    /// Whether comments start with `#`. If not, they are read as in C.
    pub hash_comments: bool,
    /// Whether a lone `'` marks a lifetime, and not the start of a string.
    pub lifetimes: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uncaught {
    pub exit_codes: Vec<i32>,
    /// A pattern for the runtime's message. Its last group that matches is the kind of failure.
    pub pattern: String,
    /// A program whose source holds one of these texts can print the same message on purpose.
    #[serde(default)]
    pub unless_source_has: Vec<String>,
    /// If this is set, only a program whose source holds it ends in this way.
    pub if_source_has: Option<String>,
}

/// The `[shared]` table, whose words are looked for in every language.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedWords {
    pub import_signs: Vec<String>,
    pub import_starts: Vec<String>,
    pub greeting_words: HashSet<String>,
    pub template_words: HashSet<String>,
    pub keywords: HashSet<String>,
    pub import_keywords: Vec<String>,
    pub import_directives: Vec<String>,
}

/// One `[[language]]` or `[[other]]` table.
#[derive(Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Entry {
    pub language: Language,
    pub facts: Facts,
}

impl TryFrom<toml::Table> for Entry {
    type Error = toml::de::Error;

    fn try_from(mut keys: toml::Table) -> Result<Self, Self::Error> {
        let facts = keys.remove("facts").map(toml::Value::try_into).transpose()?;
        Ok(Self { language: keys.try_into()?, facts: facts.unwrap_or_default() })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    language: Vec<Entry>,
    other: Vec<Entry>,
    shared: SharedWords,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("builtin.toml")).expect("every test loads it"));

/// The languages that every problem starts from.
pub fn builtin() -> Arc<Vec<Language>> {
    static ALL: LazyLock<Arc<Vec<Language>>> = LazyLock::new(|| {
        Arc::new(TABLE.language.iter().map(|entry| entry.language.clone()).collect())
    });
    Arc::clone(&ALL)
}

/// Whether the first release had this language built in. A problem from then may define any other.
pub fn is_in_format_1(name: &str) -> bool {
    ["c", "cpp", "python", "python2", "java", "rust", "javascript", "cargo", "make"].contains(&name)
}

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    TABLE.language.iter().chain(&TABLE.other)
}

pub fn all_facts() -> impl Iterator<Item = &'static Facts> {
    entries().map(|entry| &entry.facts)
}

/// The facts of the language with this name. They are empty for a problem's own language.
pub fn facts_of(name: &str) -> &'static Facts {
    static EMPTY: LazyLock<Facts> = LazyLock::new(Facts::default);
    entries().find(|entry| entry.language.name == name).map_or(&EMPTY, |entry| &entry.facts)
}

pub fn shared_words() -> &'static SharedWords {
    &TABLE.shared
}

/// The first language that has `word` in the list that `list` picks from its facts.
fn listing(word: &str, list: fn(&Facts) -> &[String]) -> Option<&'static Entry> {
    entries().find(|entry| list(&entry.facts).iter().any(|listed| listed == word))
}

/// Whether any language has `word` in the list that `list` picks from its facts.
pub fn is_listed(word: &str, list: fn(&Facts) -> &[String]) -> bool {
    listing(word, list).is_some()
}

/// The name of the language that `alias` stands for. Any other word is returned as it is.
pub fn name_of_alias(alias: &str) -> &str {
    listing(alias, |facts| &facts.aliases).map_or(alias, |entry| &entry.language.name)
}

/// The judge's name for one of the ICPC package format's language codes.
pub fn name_of_icpc_code(code: &str) -> &str {
    listing(code, |facts| &facts.icpc_codes).map_or(code, |entry| &entry.language.name)
}

/// Whether `path` lies in a folder of other people's code, such as `node_modules/`.
pub fn is_vendored(path: &str) -> bool {
    all_facts().flat_map(|facts| &facts.vendored).any(|folder| path.contains(folder))
}

/// The variables that every run gets, so that runtimes behave the same each time.
pub fn fixed_env() -> impl Iterator<Item = (String, String)> {
    all_facts()
        .flat_map(|facts| &facts.fixed_env)
        .map(|(name, value)| (name.clone(), value.clone()))
}

/// How to get a program that is missing.
pub fn remedy(program: &str) -> &'static str {
    let known = all_facts().find_map(|facts| facts.remedies.get(program));
    known.map_or("put it on the PATH", String::as_str)
}

/// Ubuntu's packages for the built-in languages.
pub fn packages<'a>() -> impl Iterator<Item = &'a str> {
    all_facts().flat_map(|facts| &facts.packages).map(String::as_str)
}

/// Programs that a problem's commands often name, each with its Ubuntu package.
pub fn optional_packages() -> impl Iterator<Item = (&'static str, &'static str)> {
    let pairs = all_facts().flat_map(|facts| &facts.optional_packages);
    pairs.map(|(program, package)| (program.as_str(), package.as_str()))
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn every_pattern_is_valid() {
        for Entry { language, facts } in entries() {
            for pattern in language.main.iter().chain(&facts.test_framework) {
                Regex::new(pattern).unwrap();
            }
            for pattern in facts.start_patterns.values() {
                assert_eq!(Regex::new(pattern).unwrap().captures_len(), 2, "{pattern}");
            }
            if let Some(place) = &facts.place {
                assert_eq!(Regex::new(place).unwrap().captures_len(), 3, "{}", language.name);
            }
        }
    }

    #[test]
    fn a_misspelt_key_is_refused() {
        assert!(toml::from_str::<Entry>("name = 'a'\nfacts.native = true").is_ok());
        assert!(toml::from_str::<Entry>("name = 'a'\nfacts.nativ = true").is_err());
        assert!(toml::from_str::<Entry>("name = 'a'\nnative = true").is_err());
    }
}
