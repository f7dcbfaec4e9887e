//! A throwaway folder with a problem and a class in it, and what the judge made of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

/// A right answer to [`Project::adder`].
pub const ADD: &str = "#!/bin/sh\nread a b\necho $((a + b))\n";
/// A wrong one, that still passes the case `zero`.
pub const SUBTRACT: &str = "#!/bin/sh\nread a b\necho $((a - b))\n";

/// A path in this repository.
pub fn shipped(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_string_lossy().into_owned()
}

/// Whether something that another process is about to do happens within about so many seconds.
pub fn within(seconds: u32, mut has_happened: impl FnMut() -> bool) -> bool {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
    (0..seconds * 50).any(|_| has_happened() || (pause(), false).1)
}

#[track_caller]
pub fn eventually(what: &str, has_happened: impl FnMut() -> bool) {
    assert!(within(60, has_happened), "waited in vain until {what}");
}

/// By custom the problem is in `p/`, the class in `class/` and the reports in `out/`.
pub struct Project {
    dir: tempfile::TempDir,
}

impl Project {
    pub fn new() -> Self {
        Self { dir: tempfile::tempdir().unwrap() }
    }

    /// A project with this `p/problem.toml`.
    pub fn with(problem: &str) -> Self {
        let project = Self::new();
        project.file("p/problem.toml", problem);
        project
    }

    /// A problem with `settings`, whose cases `small` and `zero` ask for the sum of two numbers.
    pub fn adder(settings: &str) -> Self {
        let project = Self::with(settings);
        project.case("small", "1 2\n", "3\n").case("zero", "5 0\n", "5\n");
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    /// Writes a file, executable if it starts with `#!`.
    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let (path, content) = (self.path(path), content.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        let mode = if content.starts_with(b"#!") { 0o755 } else { 0o644 };
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> &Self {
        self.file(&format!("p/cases/{name}.in"), input)
            .file(&format!("p/cases/{name}.out"), expected)
    }

    /// Hands in a file.
    pub fn student(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        self.file(&format!("class/{name}"), content)
    }

    /// Hands in a shell script.
    pub fn shell(&self, name: &str, body: &str) -> &Self {
        self.student(name, format!("#!/bin/sh\n{body}\n"))
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// `judge` with `args`, split as a shell would, in this folder and with a cache of its own.
    pub fn command(&self, args: &str) -> Command {
        self.command_of(JUDGE, args)
    }

    /// The same for another program.
    pub fn command_of(&self, program: impl AsRef<std::ffi::OsStr>, args: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(args).unwrap())
            .current_dir(self.dir.path())
            .env("XDG_CACHE_HOME", self.path("cache"));
        for variable in ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn judge(&self, args: &str) -> Run {
        self.run(&mut self.command(args))
    }

    /// Runs a command, and reads `out/results.json` if there is one.
    pub fn run(&self, command: &mut Command) -> Run {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let results = fs::read(self.path("out/results.json"))
            .map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap());
        Run {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
            results,
        }
    }

    /// Grades `class/` on `p/`.
    pub fn grade(&self) -> Run {
        self.grade_with("")
    }

    pub fn grade_with(&self, args: &str) -> Run {
        self.judge(&format!("run p --submissions class --out out {args}"))
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub results: Value,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that it printed each of `texts`, to either stream.
    #[track_caller]
    pub fn says(self, texts: &[&str]) -> Self {
        for text in texts {
            assert!(
                self.stdout.contains(text) || self.stderr.contains(text),
                "{text:?} is not in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    /// Asserts the verdict of each named submission to the first problem.
    #[track_caller]
    pub fn verdicts(self, expected: &[(&str, &str)]) -> Self {
        for (name, verdict) in expected {
            assert_eq!(
                self.row(name)["verdict"],
                *verdict,
                "{name}:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    /// A submission to the first problem.
    #[track_caller]
    pub fn row(&self, name: &str) -> &Value {
        self.find(&self.results["problems"][0]["submissions"], "name", name)
    }

    #[track_caller]
    pub fn case(&self, submission: &str, case: &str) -> &Value {
        self.find(&self.row(submission)["cases"], "name", case)
    }

    #[track_caller]
    pub fn student(&self, id: &str) -> &Value {
        self.find(&self.results["students"], "id", id)
    }

    /// One field of each of a submission's cases, in order.
    #[track_caller]
    pub fn each(&self, submission: &str, field: &str) -> Value {
        self.row(submission)["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case[field].clone())
            .collect()
    }

    /// The results, less what may differ from run to run.
    pub fn steady(&self) -> Value {
        let mut results = self.results.clone();
        let problems = results["problems"].as_array_mut().unwrap().iter_mut();
        let rows = problems.flat_map(|problem| problem["submissions"].as_array_mut().unwrap());
        for case in rows.flat_map(|row| row["cases"].as_array_mut().unwrap()) {
            let unsteady = ["cpu_ms", "wall_ms", "memory_kib", "cached", "repeated"];
            case.as_object_mut().unwrap().retain(|field, _| !unsteady.contains(&field.as_str()));
        }
        results
    }

    /// The stored text that a key names, or nothing.
    pub fn text(&self, key: &Value) -> &str {
        key.as_str().and_then(|key| self.results["texts"][key].as_str()).unwrap_or("")
    }

    #[track_caller]
    fn find<'a>(&self, list: &'a Value, field: &str, name: &str) -> &'a Value {
        match list.as_array().into_iter().flatten().find(|item| item[field] == name) {
            Some(item) => item,
            None => panic!("no {name} in the results of:\n{}{}", self.stdout, self.stderr),
        }
    }
}
