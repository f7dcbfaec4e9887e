//! Moving a submission's files to the paths at which the problem and the build expect them.

use super::dependencies::{has_import, read_text};
use super::make::is_makefile;
use super::pattern::pattern;
use super::shared_flags::{CMAKE_LISTS, is_build_file};
use super::source::{Source, has_source_name, is_own_code, is_runnable, module_names};
use super::versions::{folder_of, is_hidden, is_in_old_folder, without_copy_mark};
use super::{PlanRequest, c, java, python};
use crate::model::{Data, File, Note, NoteKind, file_name, split_extension};

/// Puts the student's files under the paths that the problem asks for. `has_set_aside` says that
/// more was handed in than `files`, and `in_use` are the paths of what the program names of that.
pub fn arrange(
    files: Vec<File>,
    request: PlanRequest,
    has_set_aside: bool,
    in_use: &[String],
    notes: &mut Vec<Note>,
) -> Vec<File> {
    let required = &request.handin.required;
    let mut files = remove_wrapping_folders(files, request, in_use);
    for name in required {
        move_required_file(name, request, has_set_aside, &mut files, notes);
    }
    files
}

/// Renames `Sum.JAVA`, `lab.pyw`, `-lab.c` and `MakeFile`, and a `lab.py.txt` that is imported or has no source beside it.
pub fn correct_extensions(files: &mut [File], request: PlanRequest, notes: &mut Vec<Note>) {
    let is_given =
        |file: &File| request.handin.supplied.iter().any(|own| own.name() == file.name());
    let has_code = files.iter().any(|file| is_own_code(file, request.languages) && !is_given(file));
    let wants_code = request.needs_entry
        || !request.called.is_empty()
        || request.layout.only_source.is_some()
        || request.handin.supplied.iter().chain(request.case_sources).any(java::is_source);
    for index in 0..files.len() {
        let file = &files[index];
        let base = format!("{}{}", folder_of(&file.path), file.stem());
        let is_source = || is_runnable(file.stem(), b"", request.languages);
        let is_imported = || {
            let module = split_extension(file.stem()).0;
            let code = files.iter().filter(|own| is_own_code(own, request.languages));
            files.iter().chain(&request.handin.supplied).all(|own| own.name() != file.stem())
                && (file.stem().ends_with(".h")
                    || code.clone().all(|own| own.stem() != module || c::is_header(own)))
                && (code.clone().any(|own| has_import(own, module))
                    || c::is_source(&File::new(file.stem(), Data::default()))
                        && defines_lacking(file, &String::from_iter(code.map(read_text))))
        };
        let path = match file.extension().to_lowercase().as_str() {
            // A command would take this name for its options.
            _ if file.path.starts_with('-')
                && is_own_code(file, request.languages)
                && files
                    .iter()
                    .all(|own| own.path == file.path || !read_text(own).contains(&file.path)) =>
            {
                file.path.replacen('-', "_", 1)
            }
            "java" => format!("{base}.java"),
            "pyw" => format!("{base}.py"),
            "txt" if request.tools.cmake && file.name().eq_ignore_ascii_case(CMAKE_LISTS) => {
                format!("{}{CMAKE_LISTS}", folder_of(&file.path))
            }
            "txt" if wants_code && !has_code && !request.handin.strict && is_source() => base,
            "txt"
                if !request.handin.strict
                    && (is_source() || file.stem().ends_with(".h"))
                    && is_imported() =>
            {
                base
            }
            "" if request.tools.make
                && file.name().eq_ignore_ascii_case("makefile")
                && !files.iter().any(|own| {
                    is_makefile(own.name()) && folder_of(&own.path) == folder_of(&file.path)
                }) =>
            {
                format!("{}Makefile", folder_of(&file.path))
            }
            _ => continue,
        };
        if !request.names(&file.path) && !files.iter().any(|own| clashes(&own.path, &path)) {
            let text = format!("{} was read as {}.", file.name(), file_name(&path));
            notes.push(Note::new(NoteKind::NameCorrected, text));
            files[index].path = path;
        }
    }
}

/// Whether `file` defines a function that the C or C++ in `code` mentions, and neither `main` nor one that it defines.
fn defines_lacking(file: &File, code: &str) -> bool {
    let code = c::blanked(code);
    let functions = c::names_with_bodies(&c::blanked(&read_text(file)));
    !functions.contains("main")
        && functions.is_disjoint(&c::names_with_bodies(&code))
        && module_names(&code).any(|word| functions.contains(word))
}

/// Whether `file` has the name that `path` has, but for capitals and the mark of a copy.
pub fn is_meant_as(file: &File, path: &str) -> bool {
    let plain = without_copy_mark(file.name());
    plain.as_deref().unwrap_or(file.name()).eq_ignore_ascii_case(file_name(path))
        || file.name().eq_ignore_ascii_case(file_name(path))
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
        || outside.any(|file| {
            is_own_code(file, request.languages)
                && !(file.extension() == "py"
                    && request.tools.make
                    && Source::data(file.clone()).is_test())
        })
        || is_hidden(&folder)
        || !request.needs_entry && request.layout.entered.contains(folder.trim_end_matches('/'))
    {
        return files;
    }
    notes.push(Note::new(NoteKind::ReadAs, format!("The project in {folder} was built.")));
    move_to_top(&folder, files)
}

/// Moves the folder that holds all of the work to the top, where only pictures, notes and documents lie beside
/// it. A command looks for its paths there.
pub fn lift_work(files: Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) -> Vec<File> {
    let is_loose = |file: &File| {
        ["png", "jpg", "jpeg", "gif", "mp4", "txt", "md", "pdf", "doc", "docx"]
            .contains(&&*file.extension().to_lowercase())
            && !is_build_file(file.name())
    };
    let mut tops = files
        .iter()
        .filter(|file| !is_loose(file) && !is_hidden(&file.path))
        .map(|file| file.path.split_once('/').map(|(top, _)| top));
    let Some(top) = tops.next().flatten().filter(|top| tops.all(|own| own == Some(top))) else {
        return files;
    };
    let folder = format!("{top}/");
    let inner = Vec::from_iter(files.iter().filter(|file| file.path.starts_with(&folder)).cloned());
    let is_wrapper = |files| {
        remove_wrapping_folders(files, request, &[])
            .iter()
            .all(|file| !file.path.starts_with(&folder))
    };
    if !request.tools.commands || top == "src" || !is_wrapper(inner) || is_wrapper(files.clone()) {
        return files;
    }
    notes.push(Note::new(
        NoteKind::ReadAs,
        format!("The work in {folder} was read as the whole hand-in."),
    ));
    move_to_top(&folder, files)
}

/// Takes away each folder that wraps everything but a README, as archives often have.
pub fn remove_wrapping_folders(
    mut files: Vec<File>,
    request: PlanRequest,
    in_use: &[String],
) -> Vec<File> {
    let (handin, mut removed) = (request.handin, String::new());
    let is_document = |file: &File| {
        !file.path.contains('/')
            && (["md", "pdf", "doc", "docx"].contains(&file.extension())
                || file.stem().eq_ignore_ascii_case("readme"))
    };
    while let Some((folder, _)) = files.iter().find_map(|file| file.path.split_once('/')) {
        let prefix = format!("{folder}/");
        removed.push_str(&prefix);
        let mut named = handin.required.iter().chain(handin.supplied.iter().map(|file| &file.path));
        // A project is often named for its package.
        let is_one_deeper = |path: &String| {
            let has = |path: &str| files.iter().any(|file| file.path == path);
            !has(path) && has(&format!("{prefix}{path}"))
        };
        if named.any(|path| path.starts_with(&prefix)) && !handin.required.iter().any(is_one_deeper)
            || !in_use.iter().all(|path| path.starts_with(&removed))
            || is_hidden(folder)
            || !files.iter().all(|file| file.path.starts_with(&prefix) || is_document(file))
            || python::is_imported_package(folder, &files)
            || request.layout.names(folder, &files)
            || is_rust_module(folder, &files, request)
            || looks_above(&prefix, &files, request)
        {
            break;
        }
        log::debug!("moving the files in {prefix} to the top: that folder wraps the submission");
        files = move_to_top(&prefix, files);
    }
    files
}

/// Whether `folder` is a module that the problem's Rust declares.
fn is_rust_module(folder: &str, files: &[File], request: PlanRequest) -> bool {
    let declares = |file: &File| {
        file.extension() == "rs" && read_text(file).contains(&format!("mod {folder};"))
    };
    files.iter().any(|file| file.path == format!("{folder}/mod.rs"))
        && request.handin.supplied.iter().chain(request.case_sources).any(declares)
}

/// Whether a script in `folder` is the whole program, and finds its project's root by going up from there.
fn looks_above(folder: &str, files: &[File], request: PlanRequest) -> bool {
    let goes_up = pattern!(
        r#"\.parent\.parent|\.parents\[1\]|dirname\((?:os\.path\.)?dirname\(|dirname [^)\n]*\)"?/\.\.|(?:__dirname|__file__\)+) *[,+] *["']/?\.\."#
    );
    let is_code = |file: &&File| is_own_code(file, request.languages) || file.extension() == "sh";
    let supplied = || request.handin.supplied.iter().filter(is_code);
    let loads_supplied =
        |text: &str| supplied().any(|own| text.contains(&format!("../{}", own.stem())));
    let counts_on_place = |text: String| {
        if supplied().next().is_none() { goes_up.is_match(&text) } else { loads_supplied(&text) }
    };
    request.called.is_empty()
        && !request.tools.importing
        && files.iter().filter(is_code).any(|file| {
            folder_of(&file.path) == folder
                && !c::is_source(file)
                && counts_on_place(read_text(file))
        })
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

/// The path of the file that is meant as the required `name`, if that is not there and just one can be.
/// That is a file with the same name in a subfolder or in other capitals. If no other file is required,
/// it may also be the only file with the same extension.
pub fn find_required(name: &str, request: PlanRequest, files: &[File]) -> Option<String> {
    if files.iter().any(|file| clashes(&file.path, name)) {
        return None;
    }
    let only = |test: &dyn Fn(&File) -> bool| {
        let mut found =
            files.iter().filter(|file| test(file) && (!is_hidden(&file.path) || is_hidden(name)));
        found.next().filter(|_| found.next().is_none()).map(|file| file.path.clone())
    };
    let has_same_name = |file: &File| file.name().eq_ignore_ascii_case(file_name(name));
    // Notepad adds `.txt` to a name, and Make knows its file by several.
    let has_other_form = |file: &File| {
        file.path.strip_suffix(".txt") == Some(name) || is_makefile(&file.path) && is_makefile(name)
    };
    let has_same_kind = |file: &File| {
        request.handin.required.len() == 1
            && file.extension() == split_extension(name).1
            && (files.len() == 1 || !["", "txt", "md"].contains(&file.extension()))
    };
    let is_current = |file: &File| !is_in_old_folder(&file.path);
    let has_namesake = files.iter().any(|file| has_same_name(file) && is_current(file));
    let is_work = |file: &File| {
        !Source::data(file.clone()).is_test()
            && !request.handin.supplied.iter().any(|own| own.name() == file.name())
    };
    only(&|file| has_same_name(file) && is_current(file))
        .or_else(|| only(&|file| is_meant_as(file, name) && is_current(file)))
        .or_else(|| {
            only(&|file| {
                has_other_form(file)
                    && !has_source_name(&File::new(name, Data::default()), request.languages)
            })
        })
        .or_else(|| only(&|file| !has_namesake && has_same_kind(file) && is_work(file)))
        .or_else(|| only(&|file| !has_namesake && has_same_kind(file) && is_current(file)))
        .or_else(|| only(&has_same_name))
        .or_else(|| only(&has_same_kind))
}

/// Puts a required file where it belongs.
fn move_required_file(
    name: &str,
    request: PlanRequest,
    has_set_aside: bool,
    files: &mut Vec<File>,
    notes: &mut Vec<Note>,
) {
    let Some(path) = find_required(name, request, files) else { return };
    let (own_name, required_name) = (file_name(&path), file_name(name));
    // A lone file is often named for its author, and not by them.
    if own_name != required_name
        && (files.len() > 1 || has_set_aside || own_name.eq_ignore_ascii_case(required_name))
    {
        notes.push(Note::new(NoteKind::NameCorrected, format!("{path} was taken for {name}.")));
    }
    log::debug!("renaming {path} to {name}: the problem requires that file");
    let own_folder = path.strip_suffix(file_name(&path)).unwrap_or_default();
    let folder = if name.contains('/') { "" } else { own_folder };
    if !folder.is_empty() {
        log::debug!("moving the files in {folder} to the top, along with {name}");
        let package = copy_of_package(folder, files);
        // Inside a package, a bare import means the module at the top.
        let hides_top = |file: &File| {
            let name = file
                .path
                .strip_prefix(folder)
                .filter(|_| file.extension() == "py" && file.path != path);
            name.is_some_and(|name| files.iter().any(|own| own.path == name))
        };
        let kept = files.iter().filter(|file| package.is_empty() || !hides_top(file));
        *files = move_to_top(folder, kept.cloned().collect());
        if !package.iter().any(|copy| files.iter().any(|own| clashes(&own.path, &copy.path))) {
            files.extend(package);
        }
    }
    if let Some(file) = files.iter_mut().find(|file| file.path == path[folder.len()..]) {
        let old_path = std::mem::replace(&mut file.path, name.to_owned());
        keep_importable(&old_path, name, files);
        take_helpers_along(&old_path, name, request, files);
    }
}

/// Puts the sources that a required file names, and that lay beside it, in the folder to which it has moved.
fn take_helpers_along(old_path: &str, name: &str, request: PlanRequest, files: &mut Vec<File>) {
    let (from, to) = (folder_of(old_path), folder_of(name));
    let moved =
        files.iter().find(|file| file.path == name).filter(|_| !to.is_empty() && from != to);
    let Some(text) = moved.map(read_text) else { return };
    for index in 0..files.len() {
        let file = &files[index];
        let path = format!("{to}{}", file.name());
        let is_helper = folder_of(&file.path) == from
            && is_own_code(file, request.languages)
            && file.stem() != "main"
            && !request.requires_name(file.name())
            && (module_names(&text).any(|word| word == file.stem())
                || c::is_source(file) && defines_lacking(file, &text))
            && !files.iter().any(|other| clashes(&other.path, &path));
        // A compiler must not find a source twice, and anything else may still be looked for where it was.
        if is_helper && (c::is_source(file) || java::is_source(file)) {
            files[index].path = path;
        } else if is_helper {
            files.push(File { path, ..file.clone() });
        }
    }
}

/// The files of `folder` under the name by which they import each other, if it is a Python package.
fn copy_of_package(folder: &str, files: &[File]) -> Vec<File> {
    let name = file_name(folder.trim_end_matches('/'));
    let copy = |file: &File| {
        let path = format!("{name}/{}", file.path.strip_prefix(folder)?);
        Some(File { path, ..file.clone() })
    };
    let copies: Vec<_> = files.iter().filter_map(copy).collect();
    if python::is_imported_package(name, &copies) { copies } else { Vec::new() }
}

/// Lets the student's other Python files go on importing a renamed module by its old name.
fn keep_importable(old_path: &str, new_path: &str, files: &mut Vec<File>) {
    let (Some(old), Some(new)) = (old_path.strip_suffix(".py"), new_path.strip_suffix(".py"))
    else {
        return;
    };
    let imports_it = |file: &File| file.extension() == "py" && has_import(file, old);
    if old != new && !new.contains('/') && files.iter().any(imports_it) {
        let text = format!("import sys\nsys.modules[__name__] = __import__({new:?})\n");
        files.push(File::new(old_path, Data::new(text)));
    }
}
