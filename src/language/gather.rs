//! Reading a submission's files, and putting them under the names that their build expects.

use super::source::Source;
use super::{PlanRequest, Unplanned, java, python};
use crate::model::{File, Handin, file_name, list, split_extension};

/// The student's own files, under the names that the problem and the language ask for.
pub fn gather<'a>(files: &[File], request: PlanRequest<'a>) -> Result<Vec<Source<'a>>, Unplanned> {
    let required = &request.handin.required;
    let mut files = remove_wrapping_folders(files, request.handin);
    for name in required {
        move_required_file(name, required.len() == 1, &mut files);
    }
    let mut sources = Vec::new();
    for file in &files {
        match reason_to_leave_out(file, &files, request) {
            Some(reason) => log::debug!("leaving out {}: {reason}", file.path),
            None => sources.push(Source::read(file.clone(), false, request.languages)?),
        }
    }
    check_required(&sources, required)?;
    // What was built elsewhere must not stand in for source that does not build here.
    if sources.iter().any(|source| source.language.is_some()) {
        leave_out(&mut sources, "it was built elsewhere", Source::is_build_output);
    }
    leave_out(&mut sources, "it needs a test framework that the build does not have", |source| {
        !required.contains(&source.file.path) && source.is_framework_test()
    });
    rename_as_language_requires(&mut sources);
    Ok(sources)
}

/// Why `file`, which is one of `files`, would get in the way of a build or a run.
fn reason_to_leave_out(file: &File, files: &[File], request: PlanRequest) -> Option<&'static str> {
    if request.handin.required.contains(&file.path) {
        None
    } else if request.outputs.contains(&file.path) {
        Some("the cases expect the program to write it")
    } else if python::is_stray_package_marker(file, files) {
        Some("it would make the working folder a package")
    } else if java::is_module_descriptor(file) {
        Some("programs run from the class path, and not as modules")
    } else {
        None
    }
}

/// Removes the sources that `is_unwanted` picks, and logs `reason` for each.
pub fn leave_out<'a>(
    sources: &mut Vec<Source<'a>>,
    reason: &str,
    is_unwanted: impl Fn(&Source<'a>) -> bool,
) {
    for source in sources.extract_if(.., |source| is_unwanted(source)) {
        log::debug!("leaving out {}: {reason}", source.file.path);
    }
}

fn check_required(sources: &[Source], required: &[String]) -> Result<(), Unplanned> {
    let is_absent = |name: &&String| !sources.iter().any(|source| source.file.path == **name);
    let absent: Vec<_> = required.iter().filter(is_absent).collect();
    if absent.is_empty() {
        return Ok(());
    }
    let found = list(sources.iter().map(|source| &source.file.path), 5);
    let found = if found.is_empty() { "no files" } else { &found };
    Err(Unplanned::Missing(format!("{} must be handed in; found {found}", list(absent, 5))))
}

fn rename_as_language_requires(sources: &mut [Source]) {
    for index in 0..sources.len() {
        let Source { file, text, .. } = &sources[index];
        if let Some(path) = java::proper_path(file, text)
            && !sources.iter().any(|other| other.file.path == path)
        {
            log::debug!("renaming {} to {path}: its compiler requires that name", file.path);
            sources[index].file.path = path;
        }
    }
}

/// Takes away each folder that wraps everything but a README, as archives often have.
fn remove_wrapping_folders(files: &[File], handin: &Handin) -> Vec<File> {
    let is_document = |file: &File| {
        !file.path.contains('/')
            && (["md", "pdf", "doc", "docx"].contains(&file.extension())
                || file.stem().eq_ignore_ascii_case("readme"))
    };
    let mut files = files.to_vec();
    while let Some((folder, _)) = files.iter().find_map(|file| file.path.split_once('/')) {
        let prefix = format!("{folder}/");
        let mut named = handin.required.iter().chain(handin.supplied.iter().map(|file| &file.path));
        if named.any(|path| path.starts_with(&prefix))
            || !files.iter().all(|file| file.path.starts_with(&prefix) || is_document(file))
            || python::is_imported_package(folder, &files)
        {
            break;
        }
        log::debug!("moving the files in {prefix} to the top: that folder wraps the submission");
        files = move_to_top(&prefix, files);
    }
    files
}

/// Moves the files under `prefix` up to the top, where they replace any of the same names.
fn move_to_top(prefix: &str, files: Vec<File>) -> Vec<File> {
    let (mut inner, mut outer): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.path.starts_with(prefix));
    inner.iter_mut().for_each(|file| drop(file.path.drain(..prefix.len())));
    let is_replaced = |file: &mut File| inner.iter().any(|other| clashes(&file.path, &other.path));
    for file in outer.extract_if(.., is_replaced) {
        log::debug!("leaving out {}: a file from {prefix} takes its place", file.path);
    }
    inner.append(&mut outer);
    inner
}

/// Whether two paths cannot both exist.
pub fn clashes(a: &str, b: &str) -> bool {
    a == b
        || a.strip_prefix(b).or_else(|| b.strip_prefix(a)).is_some_and(|rest| rest.starts_with('/'))
}

/// Puts a required file where it belongs, if just one file can be meant. That is a file with the
/// same name in a subfolder or in other capitals. If no other file is required, it may also be the
/// only file with the same extension.
fn move_required_file(name: &str, is_only_required: bool, files: &mut Vec<File>) {
    if files.iter().any(|file| clashes(&file.path, name)) {
        return;
    }
    let only = |test: &dyn Fn(&File) -> bool| {
        let mut found = files.iter().filter(|file| test(file));
        found.next().filter(|_| found.next().is_none()).map(|file| file.path.clone())
    };
    let has_same_name = |file: &File| file.name().eq_ignore_ascii_case(file_name(name));
    let has_same_kind = |file: &File| {
        is_only_required
            && file.extension() == split_extension(name).1
            && (files.len() == 1 || !["", "txt", "md"].contains(&file.extension()))
    };
    let Some(path) = only(&has_same_name).or_else(|| only(&has_same_kind)) else { return };
    log::debug!("renaming {path} to {name}: the problem requires that file");
    let own_folder = path.strip_suffix(file_name(&path)).unwrap_or_default();
    let folder = if name.contains('/') { "" } else { own_folder };
    if !folder.is_empty() {
        log::debug!("moving the files in {folder} to the top, along with {name}");
        *files = move_to_top(folder, std::mem::take(files));
    }
    if let Some(file) = files.iter_mut().find(|file| file.path == path[folder.len()..]) {
        name.clone_into(&mut file.path);
    }
}
