//! Reading a submission's files, and putting them under the names that their build expects.

use super::dependencies::{imports, read_text};
use super::source::{Source, is_own_code, module_names};
use super::versions::{folder_of, is_hidden, is_in_old_folder};
use super::{PlanRequest, Unplanned, java, python};
use crate::model::{Data, File, Handin, Note, NoteKind, file_name, list, split_extension};

/// Puts the student's files under the paths that the problem asks for.
pub fn arrange(files: Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) -> Vec<File> {
    let required = &request.handin.required;
    let mut files = remove_wrapping_folders(files, request.handin);
    for name in required {
        move_required_file(name, required.len() == 1, &mut files, notes);
    }
    files
}

/// Moves a project to the top, if its folder holds all of the source and only other files lie
/// beside it.
pub fn lift_project(files: Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) -> Vec<File> {
    let markers = || request.languages.iter().flat_map(|language| &language.markers);
    let projects = files.iter().filter(|file| markers().any(|marker| marker == file.name()));
    let Some(project) = projects.min_by_key(|file| file.path.len()) else { return files };
    let folder = folder_of(&project.path).to_owned();
    let is_outside = |file: &&File| !file.path.starts_with(&folder);
    let mut outside = files.iter().filter(is_outside).peekable();
    if outside.peek().is_none()
        || outside.any(|file| is_own_code(file, request.languages))
        || is_hidden(&folder)
    {
        return files;
    }
    notes.push(Note::new(NoteKind::ReadAs, format!("The project in {folder} was built.")));
    move_to_top(&folder, files)
}

/// Reads the student's own files, under the names that their language asks for.
pub fn gather<'a>(files: &[File], request: PlanRequest<'a>) -> Result<Vec<Source<'a>>, Unplanned> {
    let required = &request.handin.required;
    let is_lone = matches!(files, [only] if !only.path.contains('/'));
    let mut sources = Vec::new();
    for file in files {
        match reason_to_leave_out(file, files, request) {
            Some(reason) => log::debug!("leaving out {}: {reason}", file.path),
            None if is_hidden(&file.path) && !is_lone && !request.names(&file.path) => {
                sources.push(Source::data(file.clone()));
            }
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

/// The files that the problem supplies, and then those of the student's that they do not replace.
pub fn with_supplied<'a>(
    mut own: Vec<Source<'a>>,
    request: PlanRequest<'a>,
) -> Result<Vec<Source<'a>>, Unplanned> {
    let language = own.iter().find_map(|source| source.language);
    let for_language =
        language.and_then(|language| request.handin.supplied_for.get(&language.name));
    let supplied = for_language.unwrap_or(&request.handin.supplied);
    leave_out(&mut own, "the problem supplies its own", |source| {
        supplied.iter().any(|file| clashes(&file.path, &source.file.path))
    });
    let read = |file: &File| Source::read(file.clone(), true, request.languages);
    let mut sources = supplied.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    sources.append(&mut own);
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
fn remove_wrapping_folders(mut files: Vec<File>, handin: &Handin) -> Vec<File> {
    let is_document = |file: &File| {
        !file.path.contains('/')
            && (["md", "pdf", "doc", "docx"].contains(&file.extension())
                || file.stem().eq_ignore_ascii_case("readme"))
    };
    while let Some((folder, _)) = files.iter().find_map(|file| file.path.split_once('/')) {
        let prefix = format!("{folder}/");
        let mut named = handin.required.iter().chain(handin.supplied.iter().map(|file| &file.path));
        if named.any(|path| path.starts_with(&prefix))
            || is_hidden(folder)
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
fn move_required_file(
    name: &str,
    is_only_required: bool,
    files: &mut Vec<File>,
    notes: &mut Vec<Note>,
) {
    if files.iter().any(|file| clashes(&file.path, name)) {
        return;
    }
    let only = |test: &dyn Fn(&File) -> bool| {
        let mut found =
            files.iter().filter(|file| test(file) && (!is_hidden(&file.path) || is_hidden(name)));
        found.next().filter(|_| found.next().is_none()).map(|file| file.path.clone())
    };
    let has_same_name = |file: &File| file.name().eq_ignore_ascii_case(file_name(name));
    let has_same_kind = |file: &File| {
        is_only_required
            && file.extension() == split_extension(name).1
            && (files.len() == 1 || !["", "txt", "md"].contains(&file.extension()))
    };
    let is_current = |file: &File| !is_in_old_folder(&file.path);
    let has_namesake = files.iter().any(|file| has_same_name(file) && is_current(file));
    let found = only(&|file| has_same_name(file) && is_current(file))
        .or_else(|| only(&|file| !has_namesake && has_same_kind(file) && is_current(file)))
        .or_else(|| only(&has_same_name))
        .or_else(|| only(&has_same_kind));
    let Some(path) = found else { return };
    let (own_name, required_name) = (file_name(&path), file_name(name));
    // A lone file is often named for its author, and not by them.
    if own_name != required_name
        && (files.len() > 1 || own_name.eq_ignore_ascii_case(required_name))
    {
        notes.push(Note::new(NoteKind::NameCorrected, format!("{path} was taken for {name}.")));
    }
    log::debug!("renaming {path} to {name}: the problem requires that file");
    let own_folder = path.strip_suffix(file_name(&path)).unwrap_or_default();
    let folder = if name.contains('/') { "" } else { own_folder };
    if !folder.is_empty() {
        log::debug!("moving the files in {folder} to the top, along with {name}");
        *files = move_to_top(folder, std::mem::take(files));
    }
    if let Some(file) = files.iter_mut().find(|file| file.path == path[folder.len()..]) {
        let old_path = std::mem::replace(&mut file.path, name.to_owned());
        keep_importable(&old_path, name, files);
    }
}

/// Lets the student's other Python files go on importing a renamed module by its old name.
fn keep_importable(old_path: &str, new_path: &str, files: &mut Vec<File>) {
    let (Some(old), Some(new)) = (old_path.strip_suffix(".py"), new_path.strip_suffix(".py"))
    else {
        return;
    };
    let imports_it = |file: &File| {
        file.extension() == "py"
            && module_names(&imports(file, &read_text(file))).any(|name| name == old)
    };
    if old != new && !new.contains('/') && files.iter().any(imports_it) {
        let text = format!("import sys\nsys.modules[__name__] = __import__({new:?})\n");
        files.push(File::new(old_path, Data::new(text)));
    }
}
