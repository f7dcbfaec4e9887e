//! Following a run of pytest test by test, through the plugin in `pytest_plugin.py`.
//!
//! The plugin is found as an installed one is, by an entry point on `PYTHONPATH`. So the command stays
//! as the problem wrote it, and where the plugin is not found, pytest simply runs without it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Data, File, Pytest, Suite};

/// The program's name, by which a command or a file shows that it may be run.
pub const NAME: &str = "pytest";

const FOLDER: &str = ".judge/pytest";
const MODULE: &str = "_judge_pytest";

/// Files that change which tests pytest runs, how it reports them, or what `-m pytest` starts.
const SETTINGS: [&str; 9] = [
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "pytest.py",
];

pub fn is_settings_file(file: &File) -> bool {
    SETTINGS.contains(&file.name())
}

/// Whether pytest loads the plugins that it finds, under this command and these variables.
pub fn autoloads(line: &str, env: &BTreeMap<String, String>) -> bool {
    const VARIABLE: &str = "PYTEST_DISABLE_PLUGIN_AUTOLOAD";
    !(env.contains_key(VARIABLE)
        || line.contains(VARIABLE)
        || line.contains("--disable-plugin-autoload"))
}

pub const NOT_INSTALLED: &str =
    "the command's Python has no pytest; install it with `python3 -m pip install pytest`";

/// Whether this is all that `python -m pytest` says where there is no pytest.
pub fn is_not_installed(stderr: &str) -> bool {
    let stderr = stderr.trim();
    stderr.ends_with(": No module named pytest") && !stderr.contains('\n')
}

/// Returns a script that removes a submission's own settings, and runs `line` with the plugin.
pub fn with_plugin(line: &str, known: &Pytest) -> String {
    let names = SETTINGS.map(|name| format!("-name {name}")).join(" -o ");
    let is_settings = |path: &&String| SETTINGS.contains(&crate::model::file_name(path));
    let kept = known.given.iter().filter(is_settings).map(|path| {
        let escaped = path.replace('\\', r"\\").replace('[', r"\[").replace('*', r"\*");
        format!(" ! -path ./{}", shlex::try_quote(&escaped).unwrap_or_default())
    });
    let mut script = format!(
        "find . -type f '(' {names} ')'{} -delete; export JUDGE_PLUGINS=\"$PWD/{FOLDER}\"; \
         export PYTHONPATH=\"$JUDGE_PLUGINS${{PYTHONPATH:+:$PYTHONPATH}}\"; ",
        String::from_iter(kept)
    );
    if !known.autoloads {
        script += &format!("export PYTEST_PLUGINS={MODULE}${{PYTEST_PLUGINS:+,$PYTEST_PLUGINS}}; ");
    }
    script + &line.replace("PYTHONPATH=", "PYTHONPATH=\"$JUDGE_PLUGINS\":")
}

pub fn plugin_files() -> [File; 3] {
    let file = |name: &str, text: &str| File::new(format!("{FOLDER}/{name}"), Data::new(text));
    [
        file(&format!("{MODULE}.py"), include_str!("pytest_plugin.py")),
        file("judge-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: judge\nVersion: 1\n"),
        file("judge-1.dist-info/entry_points.txt", &format!("[pytest11]\n{MODULE} = {MODULE}\n")),
    ]
}

/// A test, or a file of tests while it is imported.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// The report of the session that it is in. A command may start pytest several times.
    pub report: String,
    /// The path of its file in the working folder.
    pub path: String,
    /// Its name in that report. A file's name is the beginning of its tests' names.
    pub name: String,
    /// How many tests before it in the session have the same name. This is `None` for a file.
    pub copy: Option<u32>,
}

/// What one run of the command is to do.
#[derive(Serialize)]
pub struct Request<'a> {
    progress: &'static str,
    /// Only a session that writes this report is followed.
    report: &'a str,
    /// A file is imported only if the problem gives it, or it holds one of `tests`.
    given: &'a [String],
    tests: Vec<&'a str>,
    /// The names of tests that are left to a later run.
    pub held_back: Vec<&'a str>,
    /// Tests that have an outcome, and files that cannot be imported.
    pub done: Vec<Step>,
    /// The tests that earlier runs found. A parameter whose id changes from run to run takes its id
    /// from here.
    pub collected: Vec<Step>,
}

impl<'a> Request<'a> {
    /// The first run. Hidden tests do not share a process with visible ones, whose messages a
    /// program could fill with what it had seen.
    pub fn first(suite: &'a Suite) -> Self {
        let is_partly_hidden = suite.is_partly_hidden();
        let hidden = suite.listed.iter().filter(|test| test.hidden && is_partly_hidden);
        Self {
            progress: Suite::PROGRESS,
            report: &suite.report,
            given: suite.pytest.as_ref().map_or(&[], |known| &known.given),
            tests: suite.listed.iter().map(|test| test.name.as_str()).collect(),
            held_back: hidden.map(|test| test.name.as_str()).collect(),
            done: Vec::new(),
            collected: Vec::new(),
        }
    }

    pub fn to_file(&self) -> File {
        let text = serde_json::to_string(self).expect("a request is plain data");
        File::new(format!("{FOLDER}/request.json"), Data::new(text))
    }
}

/// A line of [`Suite::PROGRESS`].
#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// These are all of a session's tests, in order, even those that this run leaves out.
    Collected {
        steps: Vec<Step>,
    },
    Began {
        step: Step,
        used: Used,
    },
    /// This is about the step that began last.
    Ended {
        result: StepResult,
        message: String,
        /// The functions and classes of a file that cannot be imported.
        #[serde(default)]
        defines: Vec<String>,
        used: Used,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    Passed,
    Failed,
    Skipped,
}

/// What the process has used so far.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Used {
    pub cpu_ms: u32,
    pub wall_ms: u32,
    /// Its peak, in bytes.
    pub memory: u64,
}

/// Reads as much of the progress as was written whole.
pub fn read_events(progress: &[u8]) -> impl Iterator<Item = Event> {
    serde_json::Deserializer::from_slice(progress).into_iter().map_while(Result::ok)
}
