//! Reading a submission's files from disk, without the caches and packages that it does not need.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::content::{
    EDITOR_FOLDERS, SCRIPT_FOLDERS, TreeError, is_cache_folder, is_junk, is_own_script,
    read_hand_in,
};
use crate::language;
use crate::model::{File, Note, NoteKind, Problem, file_name};

/// Reads the files at `path`. If they are too many, only the installed packages that they import are
/// read, and a note says so.
pub fn read_files(
    problem: &Problem,
    excluded: &[PathBuf],
    path: &Path,
    boundary: &Path,
) -> Result<(Vec<File>, Option<Note>), TreeError> {
    // A command could use any of the packages.
    let has_commands = || problem.cases.iter().any(|case| case.kind.command().is_some());
    let is_cache = |folder: &str| is_cache_folder(&path.join(folder));
    let may_run = |file: &File| {
        let head = file.data.head(16).unwrap_or_default();
        language::is_runnable(file.name(), &head, &problem.settings.languages)
    };
    match read_hand_in(path, boundary, excluded, is_cache) {
        // A tool may have tagged the very folder that holds the work.
        Ok(files) if !files.iter().any(may_run) => {
            let whole = read_hand_in(path, boundary, excluded, |_| false);
            if let Some(all) = whole.ok().filter(|all| all.iter().any(may_run)) {
                return Ok((all, None));
            }
            let misplaced = work_in_editor_folder(problem, excluded, path, &files);
            return Ok(misplaced.map_or((files, None), |(all, note)| (all, Some(note))));
        }
        Ok(files)
            if files.iter().filter(|file| may_run(file)).all(|file| is_template(file, problem)) =>
        {
            let misplaced = work_in_editor_folder(problem, excluded, path, &files);
            return Ok(misplaced.map_or((files, None), |(all, note)| (all, Some(note))));
        }
        Err(TreeError::TooLarge(_)) if !has_commands() => {}
        whole => return Ok((whole?, None)),
    }
    let mut wanted = BTreeSet::new();
    loop {
        let is_unwanted = |folder: &str| {
            is_cache(folder)
                || language::package_in(folder).is_some_and(|name| !wanted.contains(name))
        };
        let files = read_hand_in(path, boundary, excluded, is_unwanted)?;
        let imported = language::imported_packages(&files);
        if imported.is_subset(&wanted) {
            let text = "It is too large with all of its installed packages, \
                    so those that the program does not import were left out.";
            return Ok((files, Some(Note::new(NoteKind::PackagesLeftOut, text))));
        }
        wanted.extend(imported);
    }
}

fn is_template(file: &File, problem: &Problem) -> bool {
    language::is_editors_template(file, &problem.settings.languages)
}

/// Whether a hand-in came with a virtual environment that has the Python `module`, or whose packages were not unpacked.
pub fn may_have_installed(path: &Path, module: &str) -> bool {
    let entries = WalkDir::new(path).max_depth(6).into_iter();
    let is_outside =
        |entry: &DirEntry| !entry.path().parent().is_some_and(|own| own.ends_with("site-packages"));
    let paths = Vec::from_iter(
        entries.filter_entry(is_outside).flatten().take(20_000).map(DirEntry::into_path),
    );
    match paths.iter().find(|own| own.ends_with("site-packages")) {
        Some(folder) => {
            folder.join(module).exists() || folder.join(format!("{module}.py")).exists()
        }
        None => paths.iter().any(|own| own.ends_with("pyvenv.cfg") || own.ends_with(".venv")),
    }
}

/// Says so if a source that is like none of the `files` lies where only tools keep theirs.
pub fn source_among_clutter(path: &Path, files: &[File], problem: &Problem) -> Option<String> {
    let of_tools = [
        "bin",
        "Scripts",
        "lib",
        "lib64",
        "Lib",
        "include",
        "Include",
        "share",
        "node_modules",
        ".git",
        "fileTemplates",
        ".ropeproject",
        "ropeproject",
        "extensions",
    ];
    let is_searched = |entry: &DirEntry| !of_tools.iter().any(|name| entry.file_name() == *name);
    let entries = WalkDir::new(path).min_depth(1).max_depth(4).sort_by_file_name().into_iter();
    let is_code = |file: &File| language::is_own_code(file, &problem.settings.languages);
    let seen = || files.iter().filter(|file| !file.path.starts_with('.'));
    let lost = entries.filter_entry(is_searched).flatten().take(5000).find_map(|entry| {
        let path = entry.relative_path().to_string_lossy().into_owned();
        let is_hidden =
            path.split('/').any(|part| [".venv", ".vscode", ".idea", ".dist"].contains(&part))
                || path.contains("tempCodeRunnerFile.") && !seen().any(is_code);
        (is_hidden && entry.file_type().is_file()).then_some(())?;
        let file = File::new(file_name(&path), Default::default());
        let is_new = !file.path.starts_with('.')
            && is_code(&file)
            && seen().all(|own| own.name() != file.path);
        is_new.then_some(path)
    })?;
    Some(format!(
        "its program may be {lost}, which is left out as an editor's; move that file, or give the score in the adjustments file"
    ))
}

/// The paths of the folders near the top of a hand-in, apart from those of tools.
pub fn folders_in(path: &Path) -> Vec<String> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && !name.starts_with('.')
            && !is_junk(&name)
            && name != "node_modules"
    };
    let entries = WalkDir::new(path).min_depth(1).max_depth(5).sort_by_file_name().into_iter();
    let folders = entries.filter_entry(is_own).flatten().take(1000);
    folders.map(|entry| entry.relative_path().to_string_lossy().into_owned()).collect()
}

/// The files that lie directly in a folder such as `.vscode/`, and then `others`, if that is the only
/// such folder with source in it.
fn work_in_editor_folder(
    problem: &Problem,
    excluded: &[PathBuf],
    path: &Path,
    others: &[File],
) -> Option<(Vec<File>, Note)> {
    let is_code = |file: &File| language::is_own_code(file, &problem.settings.languages);
    let entries = WalkDir::new(path).min_depth(1).max_depth(4).into_iter().flatten().take(20_000);
    let mut found = entries.filter_map(|entry| {
        let mut names = EDITOR_FOLDERS.into_iter().chain(SCRIPT_FOLDERS);
        let name = names.find(|name| entry.file_name() == *name)?;
        let folder = entry.file_type().is_dir().then(|| entry.path())?;
        let mut files = read_hand_in(folder, folder, excluded, |_| true).ok()?;
        files.retain(|file| !SCRIPT_FOLDERS.contains(&name) || is_own_script(file.name()));
        files.iter().any(is_code).then_some((name, files))
    });
    let (name, mut files) = found.next()?;
    // A file of the same name would be another version of it.
    let gives_way = |file: &File| {
        is_template(file, problem) && files.iter().all(|own| own.name() != file.name())
    };
    if found.next().is_some() || others.iter().any(|file| is_code(file) && !gives_way(file)) {
        return None;
    }
    let is_free = |other: &&File| {
        !files.iter().any(|own| other.path.split('/').next() == Some(own.path.as_str()))
    };
    let others: Vec<_> = others.iter().filter(is_free).cloned().collect();
    files.extend(others);
    let text = format!("The only program is in {name}/, so it was read from there.");
    Some((files, Note::new(NoteKind::ReadAs, text)))
}
