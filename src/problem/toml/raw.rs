//! The keys of `problem.toml` and `assignment.toml`, as they are written.
//!
//! These types give the JSON Schema, and the schema in turn finds unknown keys and wrong types. The
//! comments on their fields are what an editor shows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Deref, Range};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Value;

use crate::model::{Counted, Mode, Protocol, Scoring, Verdict};

pub fn problem_schema() -> Value {
    schema_of::<Problem>()
}

pub fn assignment_schema() -> Value {
    schema_of::<Assignment>()
}

pub fn schema_of<T: JsonSchema>() -> Value {
    SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

/// A value with its place in the file.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct At<T>(toml::Spanned<T>);

impl<T> At<T> {
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("At<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

pub type Key<T> = Option<At<T>>;

/// A number, or a string with its unit.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Quantity {
    Number(f64),
    Text(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Word {
    Text(String),
    Number(i64),
}

impl Word {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Words {
    One(String),
    Many(Vec<Word>),
}

impl Words {
    /// Returns the items. A single string counts as one item.
    pub fn items(&self) -> Vec<String> {
        match self {
            Self::One(item) => vec![item.clone()],
            Self::Many(items) => items.iter().map(Word::text).collect(),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Text {
    Inline(Word),
    Linked(Link),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// A path in the problem's folder.
    pub file: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Files {
    Names(Words),
    Contents(BTreeMap<String, Text>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// How outputs are compared. The default is "lines".
    pub mode: Key<Mode>,
    /// Numbers match within this, absolute or relative.
    pub tolerance: Key<f64>,
    /// Numbers match only within this, however large they are. It takes the place of `tolerance`.
    pub absolute_tolerance: Key<f64>,
    /// Whether upper and lower case count as the same.
    pub ignore_case: Key<bool>,
    /// A regular expression. Only what it captures in each output is compared.
    pub extract: Key<String>,
    /// A program, or "builtin:NAME", that judges the output in place of `mode`.
    pub checker: Key<String>,
    /// Further arguments for the checker or the interactor.
    pub checker_args: Key<Words>,
    /// How the checker or the interactor is called. The default is "icpc".
    pub protocol: Key<Protocol>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// CPU time: seconds, "500ms", or "auto" to derive it from the reference. The default is 2 s.
    pub time: Key<Quantity>,
    /// Memory, with its unit. The default is "512MiB".
    pub memory: Key<Quantity>,
    /// Standard output, with its unit. The default is "64MiB".
    pub output: Key<Quantity>,
    /// Files written, with its unit. The default is "256MiB".
    pub disk: Key<Quantity>,
    /// Processes and threads at one time. The default is 256.
    pub processes: Key<i64>,
    /// CPU time for a build. The default is 60 s. Not for a group or a case.
    pub build_time: Key<Quantity>,
    /// Memory for a build. The default is "2GiB". Not for a group or a case.
    pub build_memory: Key<Quantity>,
    /// CPU time for a checker, interactor, validator or generator. The default is 30 s. Not for a group or a case.
    pub tool_time: Key<Quantity>,
    /// Memory for those. The default is "2GiB". Not for a group or a case.
    pub tool_memory: Key<Quantity>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// The endings of its source files.
    pub extensions: Key<Words>,
    /// The command that builds a program. It may use {sources}, {entry}, {flags} and {output}.
    pub build: Key<Words>,
    /// The command that runs one. It may use {output}, {entry}, {dir}, {flags} and {memory}.
    pub run: Key<Words>,
    /// Replaces the default flags.
    pub flags: Key<Words>,
    /// A regular expression for the files that can start a program.
    pub main: Key<String>,
    /// File names that make a folder a project of this kind.
    pub markers: Key<Words>,
    /// Other installed programs that its commands start.
    pub needs: Key<Words>,
    /// Variables for its builds and runs.
    pub env: Key<BTreeMap<String, Word>>,
    /// What its runtime prints when it runs out of memory.
    pub out_of_memory: Key<Words>,
    /// Multiplies time limits for this language.
    pub time_factor: Key<f64>,
    /// Multiplies memory limits for this language.
    pub memory_factor: Key<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// The course's time zone, such as "America/New_York".
    pub timezone: Key<String>,
    /// The last minute that is on time, such as "2026-03-14 23:59".
    pub due: Key<String>,
    /// How long after that is still on time, such as "15 min".
    pub grace: Key<String>,
    /// What lateness costs: "10% per day", "1 point per 2 hours", or "25%" once. A percentage is of the maximum.
    pub penalty: Key<String>,
    /// The most that lateness can cost, such as "50%".
    pub max_penalty: Key<String>,
    /// Which of a student's attempts counts. The default is "latest".
    pub attempt: Key<Counted>,
}

/// The keys that every level may set, each overriding the level above.
pub struct InheritedKeys<'a> {
    pub compare: &'a Option<Compare>,
    pub limits: &'a Option<Limits>,
    pub language: &'a BTreeMap<String, At<Language>>,
    pub interactor: &'a Key<String>,
    pub wrapper: &'a Key<Words>,
    pub env: &'a Key<BTreeMap<String, Word>>,
    pub exit_code: &'a Key<Word>,
    pub may_raise: &'a Key<String>,
    pub setup: &'a Key<String>,
    pub binary: &'a Key<bool>,
}

/// Declares a table with the keys of [`InheritedKeys`] beside its own. `serde(flatten)` would lose
/// their positions in the file.
macro_rules! level {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$meta])*
        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($fields)*
            /// How output is judged.
            pub compare: Option<Compare>,
            /// What a program may use.
            pub limits: Option<Limits>,
            /// Changes a language, or adds one.
            #[serde(default)]
            pub language: BTreeMap<String, At<Language>>,
            /// A program that talks with the submission, and judges it.
            pub interactor: Key<String>,
            /// A command to run the program under, such as valgrind.
            pub wrapper: Key<Words>,
            /// Variables for the program.
            pub env: Key<BTreeMap<String, Word>>,
            /// The exit code that the program must give, or "any". The default is 0.
            pub exit_code: Key<Word>,
            /// An uncaught exception that counts as giving the exit code. The default is the reference's.
            pub may_raise: Key<String>,
            /// Python code to run after the submission is imported and before each `call`.
            pub setup: Key<String>,
            /// Take case text byte for byte, keeping any BOM and CRLF.
            pub binary: Key<bool>,
        }

        impl $name {
            pub fn layer(&self) -> InheritedKeys<'_> {
                let Self { compare, limits, language, interactor, wrapper, env, exit_code, may_raise, setup, binary, .. } = self;
                InheritedKeys { compare, limits, language, interactor, wrapper, env, exit_code, may_raise, setup, binary }
            }
        }
    };
}

level! {
    /// A problem for judge.
    Problem {
        /// The version of this file's format: 1.
        #[expect(dead_code, reason = "it is checked before the rest of the file is read")]
        pub format: Key<i64>,
        /// The name shown in reports.
        pub title: Key<String>,
        /// A program, or "builtin:NAME", that supplies any expected output that a case leaves out.
        pub reference: Key<String>,
        /// A program that is called with SEED SIZE and prints one input, or "builtin:NAME".
        pub generator: Key<String>,
        /// A program that reads an input and exits 0 if it is legal, or "builtin:NAME".
        pub validator: Key<String>,
        /// Files laid over each submission: a list of paths, or a table of names and contents.
        pub files: Key<Files>,
        /// Code that students were given to start from. `--similarity` discounts it.
        pub starter: Key<Files>,
        /// Files that must be handed in.
        pub required: Key<Words>,
        /// The file at which a submission starts, or several of which the first that exists counts.
        pub entry: Key<Words>,
        /// Extra paths that programs may read.
        pub expose: Key<Words>,
        /// Skip a submission's remaining cases after this many timeouts.
        pub stop_after_timeouts: Key<i64>,
        /// Whether other readings of a hand-in are tried when the usual one fails. The default is true.
        pub forgive: Key<bool>,
        /// The due date, what lateness costs, and which attempt counts.
        pub policy: Option<Policy>,
        /// Groups of cases.
        #[serde(default)]
        pub group: Vec<At<Group>>,
        /// Cases, and settings for those that are kept in files.
        #[serde(default)]
        pub case: Vec<At<Case>>,
        /// The verdict that each of the problem's own example submissions should get.
        #[serde(default)]
        pub expect: BTreeMap<String, At<Verdict>>,
    }
}

level! {
    Group {
        /// A subfolder of cases has its path as its name.
        pub name: Key<String>,
        /// Patterns for further cases that belong to it.
        pub cases: Key<Words>,
        /// What the whole group is worth. Its cases' points are then only weights.
        pub points: Key<f64>,
        /// How its cases make its score. The default is "sum".
        pub scoring: Key<Scoring>,
        /// Whether students see only the verdict and the points.
        pub hidden: Key<bool>,
        /// Whether it adds to the score without adding to the maximum.
        pub extra_credit: Key<bool>,
        /// Groups that must be passed for this one to count.
        pub requires: Key<Words>,
        /// Shown when one of its cases fails.
        pub feedback: Key<String>,
    }
}

level! {
    Case {
        /// With the name of a case that is kept in files, or of a suite's test as SUITE/TEST, this table adds to that case.
        pub name: Key<String>,
        /// The name of its group.
        pub group: Key<String>,
        /// What it is worth. The default is 1.
        pub points: Key<f64>,
        /// Whether students see only the verdict and the points.
        pub hidden: Key<bool>,
        /// Shown when it fails.
        pub feedback: Key<String>,
        /// Standard input.
        pub input: Key<Text>,
        /// The expected output; for a `call`, a Python literal.
        pub expected: Key<Text>,
        /// Have the generator make the input from this seed.
        pub seed: Key<i64>,
        /// The size that the generator is given, from 1 to 100. The default is 100.
        pub size: Key<i64>,
        /// Make this many cases, from consecutive seeds.
        pub count: Key<i64>,
        /// Command-line arguments.
        pub args: Key<Words>,
        /// Files placed in the working folder: a list of paths, or a table of names and contents.
        pub files: Key<Files>,
        /// Files that the program must write: a table of names and contents, or a list of names for the reference to supply.
        pub expected_files: Key<Files>,
        /// Python statements. The value of the last is compared with `expected`.
        pub call: Key<String>,
        /// What `call` must print. Without `expected`, its value is then not compared.
        pub prints: Key<Text>,
        /// Built-in names in `call`, such as "sum", that the submission must define itself. The default is those that the reference defines.
        pub defines: Key<Words>,
        /// The exception that `call` must raise.
        pub raises: Key<String>,
        /// A shell command, run in the built submission's folder. It passes by its exit code.
        pub command: Key<String>,
        /// A JUnit XML file that `command` writes, or a pattern with `*` for several. Each test in it becomes a case.
        pub junit: Key<String>,
        /// The tests that `junit` must list, as CLASSNAME.NAME. The default is those that the reference runs.
        pub tests: Key<Vec<String>>,
    }
}

level! {
    /// Defaults and weights for the problems in the folders beside this file.
    Assignment {
        /// The version of this file's format: 1.
        #[expect(dead_code, reason = "it is checked before the rest of the file is read")]
        pub format: Key<i64>,
        /// Extra paths that programs may read.
        pub expose: Key<Words>,
        /// Skip a submission's remaining cases after this many timeouts.
        pub stop_after_timeouts: Key<i64>,
        /// Whether other readings of a hand-in are tried when the usual one fails. The default is true.
        pub forgive: Key<bool>,
        /// The due date, what lateness costs, and which attempt counts.
        pub policy: Option<Policy>,
        /// Settings for each problem, by the name of its folder.
        #[serde(default)]
        pub problem: BTreeMap<String, At<Member>>,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Member {
    /// What full marks on it add to a student's total. The default is its own points.
    pub weight: Key<f64>,
    /// The name under which students hand it in, such as "p1.c", or several.
    pub file: Key<Words>,
}
