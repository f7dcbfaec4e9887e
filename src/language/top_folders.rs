//! Giving the folders at the top of a hand-in the names and the places that the problem has for them.

use super::PlanRequest;
use super::leftovers::is_document;
use crate::model::{File, Note, NoteKind};

/// Takes away the wrapper around each folder in which the problem works, as in `part1.zip/part1/`.
pub fn lift_named_folders(files: &mut Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) {
    for name in request.layout.top_folders() {
        let folder = format!("{name}/");
        let wrappers =
            [format!("{name}.zip/{name}/"), format!("{name}.zip/"), format!("{name}/{name}/")];
        let holds_all = |wrapper: &&String| {
            let mut own = files.iter().filter(|file| {
                file.path.starts_with(&folder) || file.path.starts_with(&wrappers[1])
            });
            own.clone().any(|file| file.path.starts_with(*wrapper))
                && own.all(|file| file.path.starts_with(*wrapper) || is_document(file.name()))
        };
        let is_meant =
            |wrapper: &&String| request.layout.paths.iter().all(|path| !path.starts_with(*wrapper));
        let Some(wrapper) = wrappers.iter().filter(is_meant).find(holds_all) else { continue };
        let inner = Vec::from_iter(
            files
                .iter()
                .filter_map(|file| Some(format!("{folder}{}", file.path.strip_prefix(wrapper)?))),
        );
        files.retain(|file| file.path.starts_with(wrapper) || !inner.contains(&file.path));
        for file in files.iter_mut().filter(|file| file.path.starts_with(wrapper)) {
            file.path.replace_range(..wrapper.len(), &folder);
        }
        notes.push(Note::new(NoteKind::NameCorrected, format!("{wrapper} was read as {folder}.")));
    }
}

/// Spells the folders at the top as the problem does, where they differ in capitals, spaces or dashes.
pub fn correct_names_of_folders(files: &mut [File], request: PlanRequest, notes: &mut Vec<Note>) {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    for name in request.layout.top_folders() {
        let tops = || files.iter().filter_map(|file| Some(file.path.split_once('/')?.0));
        let other =
            tops().find(|top| plain(top) == plain(name)).filter(|_| tops().all(|top| top != name));
        let Some(other) = other.map(|top| format!("{top}/")) else { continue };
        for file in files.iter_mut().filter(|file| file.path.starts_with(&other)) {
            file.path.replace_range(..other.len() - 1, name);
        }
        notes.push(Note::new(NoteKind::NameCorrected, format!("{other} was read as {name}/.")));
    }
}

/// Spells the sources in those folders as the problem does, where they differ in capitals.
pub fn correct_names_in_folders(files: &mut [File], request: PlanRequest, notes: &mut Vec<Note>) {
    let layout = request.layout;
    let entered = layout
        .entered
        .iter()
        .flat_map(|folder| layout.modules.iter().map(move |name| format!("{folder}/{name}")));
    for path in entered.chain(layout.paths.iter().cloned()) {
        if files.iter().all(|file| file.path != path)
            && let Some(file) = files.iter_mut().find(|file| file.path.eq_ignore_ascii_case(&path))
        {
            notes.push(Note::new(
                NoteKind::NameCorrected,
                format!("{} was read as {path}.", file.path),
            ));
            file.path = path;
        }
    }
}

/// Moves a folder out of the way of a file that the problem makes. An IDE names a folder for the program.
pub fn make_room_for_products(files: &mut [File], request: PlanRequest, notes: &mut Vec<Note>) {
    for name in &request.layout.products {
        let folder = format!("{name}/");
        let is_inside = |file: &File| file.path.starts_with(&folder);
        if files.iter().any(is_inside)
            && !request.handin.supplied.iter().any(is_inside)
            && !request.handin.required.iter().any(|path| path.starts_with(&folder))
        {
            files
                .iter_mut()
                .filter(|file| is_inside(file))
                .for_each(|file| file.path.insert_str(0, "own/"));
            notes.push(Note::new(
                NoteKind::ReadAs,
                format!(
                    "{folder} was moved into own/, since the problem makes a file of that name."
                ),
            ));
        }
    }
}
