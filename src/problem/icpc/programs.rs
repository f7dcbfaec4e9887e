//! Loads the programs in a package: validators, included files, and the languages that they may be
//! in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::yaml::{PackageError, PackageResult};
use crate::content::{is_junk, read_tree};
use crate::language;
use crate::model::{File, Language, Problem, Tool};
use crate::problem::folder_name;

/// Lists the entries of `dir` that the format does not ignore, in the format's order. A folder that
/// does not exist has none.
pub fn entries(dir: &Path) -> PackageResult<Vec<PathBuf>> {
    if !dir.is_dir() {
        return Ok(Vec::new());
    }
    let listed = std::fs::read_dir(dir).and_then(|entries| {
        entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    });
    let mut paths =
        listed.map_err(|error| PackageError::new(dir, format!("cannot read it: {error}")))?;
    paths
        .retain(|path| !(folder_name(path).starts_with(['.', '-']) || is_junk(&folder_name(path))));
    paths.sort();
    Ok(paths)
}

pub fn files(path: &Path, package: &Path) -> PackageResult<Vec<File>> {
    read_tree(path, package, &[]).map_err(|error| PackageError::new(path, error))
}

/// The usual languages, and folders that bring their own `build` script.
pub fn languages() -> Arc<Vec<Language>> {
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let scripts = Language {
        name: "build script".into(),
        markers: words(&["build"]),
        // The script's `#!` line chooses its shell. Archives often lose the right to execute.
        build: words(&["sh", "-c", "chmod +x build && ./build && chmod +x run"]),
        run: words(&["{dir}/run"]),
        ..Language::default()
    };
    Arc::new([scripts].into_iter().chain(language::builtin().iter().cloned()).collect())
}

/// The languages for submissions, given the codes that the package lists.
pub fn allowed(codes: &[String]) -> Arc<Vec<Language>> {
    if codes.is_empty() || codes == ["all"] {
        return language::builtin();
    }
    Arc::new(
        language::builtin()
            .iter()
            .filter(|language| {
                codes.iter().any(|code| language::name_of_icpc_code(code) == language.name)
            })
            .cloned()
            .collect(),
    )
}

/// Why a package's own program cannot be run, where building it would not show that.
pub fn obstacle(files: &[File], legacy: bool) -> Option<&'static str> {
    let head = |file: &File| file.data.head(1 << 16).unwrap_or_default().into_owned();
    match files {
        [file] if head(file).starts_with(b"\x7fELF") || head(file).starts_with(b"MZ") => {
            Some("it is a stray binary, not source")
        }
        // Old packages do not say which version of a language they mean.
        _ if legacy => language::python::undeclared_python_2(files),
        _ => None,
    }
}

fn tool(path: &Path, package: &Path) -> PackageResult<Tool> {
    let files = files(path, package)?;
    let entry = files.iter().find(|file| file.path == "run").map(|file| file.path.clone());
    Ok(Tool::Source {
        name: path.strip_prefix(package).unwrap_or(path).to_string_lossy().into_owned(),
        files: files.into(),
        entry,
    })
}

pub fn output_validator(package: &Path) -> PackageResult<Option<Tool>> {
    let (one, many) = (package.join("output_validator"), package.join("output_validators"));
    let mut paths = if one.is_dir() { vec![one] } else { entries(&many)? };
    paths.retain(|path| {
        !path.extension().is_some_and(|extension| {
            ["bin", "exe", "h", "md", "txt"].iter().any(|stray| extension == *stray)
        })
    });
    match paths.as_slice() {
        [] => Ok(None),
        [path] => tool(path, package).map(Some),
        _ => Err(PackageError::unsupported(&many, "more than one output validator")),
    }
}

pub fn input_validators(problem: &mut Problem, legacy: bool) -> PackageResult<()> {
    let current = entries(&problem.dir.join("input_validators"))?;
    let older = entries(&problem.dir.join("input_format_validators"))?;
    for path in current.into_iter().chain(older) {
        let tool = tool(&path, &problem.dir)?;
        match &tool {
            Tool::Source { name, files, .. } if let Some(why) = obstacle(files, legacy) => problem
                .skipped_checks
                .push(format!("skipped: the validator {name} cannot be run: {why}")),
            _ => problem.validators.push(tool),
        }
    }
    Ok(())
}

pub fn included(problem: &mut Problem) -> PackageResult<()> {
    for path in entries(&problem.dir.join("include"))?.into_iter().filter(|path| path.is_dir()) {
        let files = files(&path, &problem.dir)?;
        match language::name_of_icpc_code(&folder_name(&path)) {
            "default" => problem.handin.supplied = files,
            name => drop(problem.handin.supplied_for.insert(name.to_owned(), files)),
        }
    }
    Ok(())
}
