//! Writing a frozen problem as a `problem.toml` and the files that it names.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;

use std::path::Path;

use toml::{Table, Value};

use super::files::put;
use super::keys::{self, Keys};
use crate::content::with_path;
use crate::language;
use crate::model::{Case, Data, Digest, ExitCode, FORMAT, File, Problem, Scoring, Tool};
use crate::problem::kind_keys;

/// Keys that are written once at the top if every case has the same value. A key is never both at
/// the top and in a case, so a case inherits nothing that it would have to undo.
const SHARED: [&str; 6] = ["compare", "limits", "wrapper", "env", "exit_code", "setup"];

/// Writes each problem into a folder of its name, below an `assignment.toml`.
pub fn write_assignment(problems: &[Problem], dir: &Path) -> io::Result<()> {
    let (mut members, mut keys) = (Table::new(), Keys::default());
    for problem in problems {
        write_problem(problem, &dir.join(&problem.id))?;
        let member = keys.set("weight", problem.weight).set("file", &problem.aliases).take();
        members.insert(problem.id.clone(), member.into());
    }
    let text = keys.set("format", FORMAT).set("problem", members).take().to_string();
    put(&dir.join("assignment.toml"), &Data::new(text), false)
}

pub fn write_problem(problem: &Problem, dir: &Path) -> io::Result<()> {
    if problem.package.is_some() {
        return super::package::write(problem, dir);
    }
    // If this folder exists, the loader does not look for cases anywhere else.
    fs::create_dir_all(dir.join("cases")).map_err(with_path(dir))?;
    let mut writer = Writer::new(dir);
    let cases = problem.cases.iter().map(|case| writer.case(problem, case));
    let mut cases = cases.collect::<io::Result<Vec<_>>>()?;

    let reference = problem.reference.as_ref().map(|tool| writer.tool("reference", tool));
    let mut top = Keys::default();
    top.set("format", FORMAT)
        .set("title", &problem.title)
        // The files were normalised when the original was read, and must not be normalised again.
        .set("binary", true)
        .set("reference", reference.transpose()?)
        .set("files", writer.files("supplied", &problem.handin.supplied)?)
        .set("required", &problem.handin.required)
        .set("entry", &problem.handin.entry)
        .change("forgive", !problem.handin.strict, true)
        .set("expose", &problem.expose)
        .set("stop_after_timeouts", problem.stop_after_timeouts)
        .set("language", keys::languages(&problem.settings.languages, &language::builtin()));
    // A checker follows an interactor only from the same table.
    let has_pair = problem
        .cases
        .iter()
        .any(|case| case.settings.checker.as_ref().is_some_and(|own| own.next.is_some()));
    for key in SHARED.into_iter().filter(|key| *key != "compare" || !has_pair) {
        let first = cases.first().and_then(|case| case.0.get(key)).cloned();
        if cases.iter().all(|case| case.0.get(key) == first.as_ref()) {
            cases.iter_mut().for_each(|case| drop(case.0.remove(key)));
            top.set(key, first);
        }
    }
    let mut limits = keys::own_limits(&problem.own_limits);
    limits.extend(top.0.get("limits").and_then(Value::as_table).cloned().unwrap_or_default());
    top.set("limits", limits);

    let mut text = format!("# Written by `judge export`.\n{}", top.lines());
    for group in &problem.groups {
        let requires: Vec<_> = group.requires.iter().map(|&n| &problem.groups[n].name).collect();
        let lines = Keys::default()
            .set("name", &group.name)
            .set("points", group.points)
            .change("scoring", group.scoring, Scoring::default())
            .change("extra_credit", group.extra_credit, false)
            .set("requires", requires)
            .lines();
        text += &format!("\n[[group]]\n{lines}");
    }
    cases.extend(super::suites::test_tables(problem));
    text.extend(cases.iter().map(|case| format!("\n[[case]]\n{}", case.lines())));
    put(&dir.join("problem.toml"), &Data::new(text), false)
}

struct Writer<'a> {
    dir: &'a Path,
    /// The names in use, in lower case, since a copy may be put on a case-insensitive file system.
    taken: HashSet<String>,
    /// The folder of each set of files, which many cases may share.
    folders: HashMap<Digest, String>,
}

fn link(path: String) -> Value {
    Table::from_iter([("file".to_owned(), Value::String(path))]).into()
}

impl<'a> Writer<'a> {
    fn new(dir: &'a Path) -> Self {
        Self { dir, taken: HashSet::new(), folders: HashMap::new() }
    }

    /// Returns an unused name in `folder` that resembles `name`. It has no dot, so an ending can be
    /// added.
    fn unused_name(&mut self, folder: &str, name: &str) -> String {
        let kept = name
            .chars()
            .take(80)
            .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
        let mut path = format!("{folder}/{}", kept.collect::<String>());
        while !self.taken.insert(path.to_lowercase()) {
            path += &format!("-{}", self.taken.len());
        }
        path
    }

    /// Writes a set of files once, and returns its folder.
    fn folder(&mut self, kind: &str, name: &str, files: &[File]) -> io::Result<String> {
        let key = Digest::of(&files);
        if let Some(folder) = self.folders.get(&key) {
            return Ok(folder.clone());
        }
        let folder = self.unused_name(kind, name);
        for file in files {
            put(&self.dir.join(&folder).join(&file.path), &file.data, file.executable)?;
        }
        self.folders.insert(key, folder.clone());
        Ok(folder)
    }

    fn files(&mut self, name: &str, files: &[File]) -> io::Result<Table> {
        let folder = self.folder("files", name, files)?;
        let entry = |file: &File| (file.path.clone(), link(format!("{folder}/{}", file.path)));
        Ok(files.iter().map(entry).collect())
    }

    fn tool(&mut self, folder: &str, tool: &Tool) -> io::Result<String> {
        let Tool::Source { name, files, entry } = tool else { return Ok(tool.name()) };
        let stem = crate::model::split_extension(crate::model::file_name(name)).0;
        let folder = self.folder(folder, stem, files)?;
        // A lone file in a subfolder keeps its path only if the whole folder is named.
        Ok(entry
            .as_ref()
            .filter(|path| files.len() > 1 || !path.contains('/'))
            .map_or(folder.clone(), |entry| format!("{folder}/{entry}")))
    }

    /// The table of one case.
    fn case(&mut self, problem: &Problem, case: &Case) -> io::Result<Keys> {
        let (name, mut keys) = (&case.name, Keys::default());
        keys.set("name", name)
            .set("group", case.group.map(|group| &problem.groups[group].name))
            .set("points", case.points)
            .change("hidden", case.hidden, false)
            .set("feedback", &case.feedback);
        keys.0.extend(kind_keys(&case.kind));
        let stem = self.unused_name("cases", name);
        let input = Some(&case.input).filter(|input| input.len > 0);
        for (key, ending, data) in [
            ("input", "in", input),
            ("expected", "out", case.kind.expected()),
            ("prints", "printed", case.kind.prints()),
        ] {
            let Some(data) = data else { continue };
            let path = format!("{stem}.{ending}");
            put(&self.dir.join(&path), data, false)?;
            keys.set(key, link(path));
        }
        let written = case.kind.expected_files().iter();
        let written: Vec<_> =
            written.filter_map(|(path, data)| Some(File::new(path, data.clone()?))).collect();
        keys.set("files", self.files(name, &case.files)?)
            .set("expected_files", self.files(&format!("{name}-expected"), &written)?);
        match case.settings.exit_code {
            // Without an answer, the loader takes the case only if it states its exit code.
            ExitCode::Is(code) if case.needs_reference() => keys.set("exit_code", code),
            ExitCode::Is(code) => keys.change("exit_code", code, 0),
            ExitCode::Any => keys.set("exit_code", "any"),
        };

        let settings = &case.settings;
        let tool = settings
            .checker
            .as_ref()
            .map(|checker| self.tool("checkers", &checker.tool))
            .transpose()?;
        let interactive = settings.checker.as_ref().is_some_and(|checker| checker.interactive);
        let next = settings.checker.as_ref().and_then(|checker| checker.next.as_ref());
        let next = next.map(|tool| self.tool("checkers", tool)).transpose()?;
        keys.set(
            "compare",
            keys::compare(settings, if interactive { &next } else { &tool }.as_deref()),
        )
        .set("interactor", tool.filter(|_| interactive))
        .set("limits", keys::limits(&settings.limits))
        .set("language", keys::languages(&settings.languages, &problem.settings.languages))
        .set("may_raise", &settings.may_raise)
        .set("wrapper", &settings.wrapper)
        .set("env", &settings.env);
        Ok(keys)
    }
}
