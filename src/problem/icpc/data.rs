//! Loads a package's `data/` folder: its cases, and the settings that they inherit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::programs::{entries, files};
use super::rules::Rules;
use super::scoring::{self, DataFolder};
use super::yaml::{PackageError, PackageResult, Yaml};
use crate::model::{
    Case, Comparison, Data, Folding, Kind, Mode, Problem, Run, Settings, Tolerance, Tool, Trial,
    file_name, split_extension,
};
use crate::problem::{MOST_CASES, folder_name};

const DEEPEST: usize = 16;

/// The settings that a folder or a case inherits from the folders above it.
#[derive(Clone)]
struct Inherited {
    settings: Arc<Settings>,
    args: Vec<String>,
    validator_args: Vec<Vec<String>>,
    hidden: bool,
}

struct Walker<'a> {
    package: PathBuf,
    data: PathBuf,
    rules: &'a Rules,
    validators: &'a [Tool],
    cases: Vec<Case>,
}

/// Fills in the problem's cases and groups. Returns the data that tests its validators.
pub fn load(
    problem: &mut Problem,
    settings: &Settings,
    rules: &Rules,
) -> PackageResult<Vec<Trial>> {
    let data = problem.dir.join("data");
    let package =
        problem.dir.canonicalize().map_err(|error| PackageError::new(&problem.dir, error))?;
    let mut walker = Walker {
        package,
        data: data.clone(),
        rules,
        validators: &problem.validators,
        cases: Vec::new(),
    };
    let mut yaml = configuration(&data)?;
    let settings = with_flags(settings, &rules.flags)
        .map_err(|cause| PackageError::new(&problem.dir.join("problem.yaml"), cause))?;
    let top = walker.inherit(
        &Inherited { settings, args: Vec::new(), validator_args: Vec::new(), hidden: true },
        &mut yaml,
    )?;

    let mut trials = Vec::new();
    for (folder, valid) in
        [("invalid_input", false), ("invalid_output", false), ("valid_output", true)]
    {
        walker.folder(&data.join(folder), &top, 0)?;
        for case in std::mem::take(&mut walker.cases) {
            let output = (folder != "invalid_input")
                .then(|| walker.read(&data.join(format!("{}.out", case.name))))
                .transpose()?;
            trials.push(Trial { case, output, valid });
        }
    }
    let sample =
        walker.folder(&data.join("sample"), &Inherited { hidden: false, ..top.clone() }, 0)?;
    let secret = walker.folder(&data.join("secret"), &top, 0)?;
    problem.cases = walker.cases;
    if problem.cases.is_empty() {
        return Err(PackageError::new(
            &data,
            "it has no cases; put NAME.in and NAME.ans in data/secret/",
        ));
    }
    let root = DataFolder {
        name: "data".into(),
        yaml,
        cases: Vec::new(),
        children: sample.into_iter().chain(secret).collect(),
    };
    scoring::build_groups(problem, root, rules)?;
    Ok(trials)
}

/// Reads a folder's configuration file. Packages written between the two versions of the format may
/// use either name for it.
fn configuration(dir: &Path) -> PackageResult<Yaml> {
    let modern = dir.join("test_group.yaml");
    Yaml::read(if modern.exists() { modern } else { dir.join("testdata.yaml") })
}

impl Walker<'_> {
    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.data).unwrap_or(path).to_string_lossy().into_owned()
    }

    fn read(&self, path: &Path) -> PackageResult<Data> {
        match path.canonicalize() {
            Ok(real) if real.starts_with(&self.package) && real.is_file() => {
                Data::from_file(&real).map_err(|error| PackageError::new(path, error))
            }
            Ok(_) => {
                Err(PackageError::new(path, "it is not a file inside the package; copy it there"))
            }
            Err(error) => Err(PackageError::new(
                path,
                format!("cannot read it: {error}; every case needs both its files"),
            )),
        }
    }

    /// Adds the cases under `dir`, and returns the folder's node, or `None` if it has no cases.
    fn folder(
        &mut self,
        dir: &Path,
        above: &Inherited,
        depth: usize,
    ) -> PackageResult<Option<DataFolder>> {
        if depth > DEEPEST || self.cases.len() > MOST_CASES {
            let cause = format!(
                "the data is nested more than {DEEPEST} deep, or has more than {MOST_CASES} cases; \
                 look for a link that loops"
            );
            return Err(PackageError::new(dir, cause));
        }
        let mut node = DataFolder {
            name: self.name_of(dir),
            yaml: configuration(dir)?,
            cases: Vec::new(),
            children: Vec::new(),
        };
        let here = self.inherit(above, &mut node.yaml)?;
        let mut paths = entries(dir)?;
        paths.sort_by_cached_key(|path| {
            if path.is_dir() {
                folder_name(path)
            } else {
                split_extension(&folder_name(path)).0.to_owned()
            }
        });
        for path in paths {
            match split_extension(&folder_name(&path)).1 {
                "files" => {}
                _ if path.is_dir() => node.children.extend(self.folder(&path, &here, depth + 1)?),
                "in" => {
                    let case = self.case(&path, &here)?;
                    node.cases.extend(case.as_ref().map(|_| self.cases.len()));
                    self.cases.extend(case);
                }
                "ans" if !path.with_extension("in").exists() => {
                    return Err(PackageError::new(
                        &path,
                        "there is no .in file for it; add one, or remove it",
                    ));
                }
                _ => {}
            }
        }
        Ok((!node.cases.is_empty() || !node.children.is_empty()).then_some(node))
    }

    fn case(&self, input: &Path, above: &Inherited) -> PackageResult<Option<Case>> {
        let name = self.name_of(&input.with_extension(""));
        let answer = input.with_extension("ans");
        // A sample of an interactive problem that has no answer is only there to be printed in the
        // statement.
        if name.starts_with("sample/")
            && !answer.exists()
            && above.settings.checker.as_ref().is_some_and(|checker| checker.interactive)
        {
            return Ok(None);
        }
        let mut yaml = Yaml::read(input.with_extension("yaml"))?;
        let here = self.inherit(above, &mut yaml)?;
        let hint = std::fs::read(input.with_extension("hint"))
            .ok()
            .map(|bytes| crate::content::decode(&bytes).trim().to_owned());
        let feedback = yaml.text("hint")?.or(hint);
        yaml.ignore(&["description"]);
        yaml.finish()?;
        let folder = input.with_extension("files");
        let expected =
            (!name.starts_with("invalid_input/")).then(|| self.read(&answer)).transpose()?;
        Ok(Some(Case {
            kind: Kind::Run(Run { args: here.args, expected, ..Run::default() }),
            files: if folder.is_dir() { files(&folder, &self.package)? } else { Vec::new() },
            hidden: here.hidden,
            validator_args: here.validator_args,
            feedback,
            ..Case::new(name, self.read(input)?, &here.settings)
        }))
    }

    /// Returns `above`, changed by those keys of `yaml` that both folders and cases may have. It
    /// removes these keys from `yaml`.
    fn inherit(&self, above: &Inherited, yaml: &mut Yaml) -> PackageResult<Inherited> {
        let mut here = above.clone();
        yaml.ignore(&["input_visualizer_args", "output_visualizer_args"]);
        here.args = yaml.words("args")?.unwrap_or(here.args);
        here.hidden = yaml.take("full_feedback").map_or(here.hidden, |shown| shown != true);
        for key in ["output_validator_args", "output_validator_flags"] {
            if let Some(value) = yaml.take(key) {
                let own_flags = yaml.words_of(key, value.get("flags").unwrap_or(&value))?;
                let flags = [self.rules.flags.clone(), own_flags].concat();
                here.settings =
                    with_flags(&here.settings, &flags).map_err(|cause| yaml.refuse(cause))?;
            }
        }
        for key in ["input_validator_args", "input_validator_flags"] {
            let Some(value) = yaml.take(key) else { continue };
            let args_of = |tool: &Tool| {
                let name = tool.name();
                let names = [file_name(&name), split_extension(file_name(&name)).0];
                let own = match &value {
                    Value::Object(map) if map.contains_key("flags") => {
                        map.get("flags").filter(|_| {
                            map.get("name")
                                .is_none_or(|named| names.iter().any(|name| named == name))
                        })
                    }
                    Value::Object(map) => names.iter().find_map(|name| map.get(*name)),
                    all => Some(all),
                };
                own.map_or(Ok(Vec::new()), |words| yaml.words_of(key, words))
            };
            here.validator_args =
                self.validators.iter().map(args_of).collect::<PackageResult<_>>()?;
        }
        Ok(here)
    }
}

/// Returns `settings` with these arguments for the output validator, whether that is the package's
/// own or the default one.
fn with_flags(settings: &Settings, flags: &[String]) -> Result<Arc<Settings>, String> {
    let mut settings = settings.clone();
    if let Some(checker) = &mut settings.checker {
        checker.args = flags.to_vec();
        return Ok(Arc::new(settings));
    }
    let mut how = Comparison {
        mode: Mode::Tokens,
        folding: Folding::Ascii,
        icpc: true,
        ..Comparison::default()
    };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => how.folding = Folding::None,
            "space_change_sensitive" => how.mode = Mode::Exact,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let bound = flags
                    .next()
                    .and_then(|word| word.parse::<f64>().ok())
                    .filter(|bound| bound.is_finite() && *bound >= 0.0);
                let bound = bound.ok_or_else(|| {
                    format!("the validator flag `{flag}` must be followed by a number")
                })?;
                let tolerance =
                    how.tolerance.get_or_insert(Tolerance { absolute: 0.0, relative: 0.0 });
                if !flag.contains("relative") {
                    tolerance.absolute = bound;
                }
                if !flag.contains("absolute") {
                    tolerance.relative = bound;
                }
            }
            _ => {
                return Err(format!(
                    "the default output validator has no flag `{flag}`; \
                     correct it, or add the validator that knows it"
                ));
            }
        }
    }
    Ok(Arc::new(Settings { comparison: how, ..settings }))
}
