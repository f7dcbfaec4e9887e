//! Leaving required files where their author has them, if the program counts on that.

use super::arrange::{clashes, find_required, remove_wrapping_folders};
use super::dependencies::read_text;
use super::fit_layout::{climbs, copy_to_top, link_to_module};
use super::make::is_makefile;
use super::project_files::lists;
use super::searches::is_named_as_test;
use super::source::has_source_name;
use super::versions::folder_of;
use super::{PlanRequest, Reading};
use crate::model::{File, Handin, Note, NoteKind};

pub struct InPlace {
    pub files: Vec<File>,
    /// This requires the files by the paths that they have.
    pub handin: Handin,
    /// Each of them with the path that the problem has for it, where a command may look.
    copies: Vec<(String, File)>,
    has_code: bool,
}

impl InPlace {
    /// Adds to the `planned` files the required ones under the problem's paths.
    pub fn add_copies(&self, planned: &mut Vec<File>) {
        for (path, original) in &self.copies {
            let file = planned.iter().find(|own| own.path == original.path).unwrap_or(original);
            let copy = match self.has_code {
                true if file.extension() == "js"
                    && !path.contains('/')
                    && read_text(file).contains("require(") =>
                {
                    link_to_module(file, path)
                }
                true => copy_to_top(file, path.clone()),
                false => File { path: path.clone(), ..file.clone() },
            };
            // This one knows the place of its original, which a plain copy of a module does not.
            planned.retain(|own| own.path != *path || !["py", "js"].contains(&own.extension()));
            if !planned.iter().any(|own| clashes(&own.path, path)) {
                planned.push(copy);
            }
        }
    }
}

/// Returns `None` unless a Makefile names a required file by its own path, or, as a guess, the file
/// looks above its folder. Beside the problem's code, only the latter counts, and only for Python and JavaScript.
pub fn leave_in_place(
    files: &[File],
    request: PlanRequest,
    reading: Reading,
    notes: &mut Vec<Note>,
) -> Option<InPlace> {
    let Handin { required, supplied, .. } = request.handin;
    let has_code = supplied.iter().any(|file| has_source_name(file, request.languages));
    if !reading.tidies() || required.is_empty() {
        return None;
    }
    let files = remove_wrapping_folders(files.to_vec(), request, &[]);
    let makefile = files.iter().find(|file| is_makefile(&file.path));
    let makefile = makefile.map(read_text).unwrap_or_default();
    let find = |name: &String| {
        let path = find_required(name, request, &files)?;
        Some((name.clone(), files.iter().find(|file| file.path == path)?))
    };
    let moved: Vec<_> = required.iter().filter_map(find).collect();
    let is_near = |own: &File, file: &File| {
        own.path == file.path
            || own.extension() == "js"
                && folder_of(&own.path) == folder_of(&file.path)
                && !is_named_as_test(own.name())
    };
    let counts_on_place = |(_, file): &(String, &File)| match file.path.split_once('/') {
        None => lists(&makefile, &file.path) || lists(&makefile, &format!("{}.o", file.stem())),
        Some((folder, _)) => {
            lists(&makefile, folder)
                || reading.guesses()
                    && files.iter().any(|own| is_near(own, file) && climbs(&read_text(own)))
        }
    };
    let is_script = |(_, file): &(String, &File)| {
        ["py", "js"].contains(&file.extension()) && file.path.contains('/')
    };
    if !moved
        .iter()
        .any(|own| counts_on_place(own) && (!has_code || reading.guesses() && is_script(own)))
    {
        return None;
    }
    let (mut handin, mut copies) = (request.handin.clone(), Vec::new());
    for (name, file) in moved {
        notes.push(Note::new(
            NoteKind::NameCorrected,
            format!("{} was taken for {name}.", file.path),
        ));
        let paths = handin.required.iter_mut().chain(&mut handin.entry);
        paths.filter(|path| **path == name).for_each(|path| path.clone_from(&file.path));
        if !supplied.iter().any(|own| clashes(&own.path, &name)) {
            copies.push((name, file.clone()));
        }
    }
    Some(InPlace { files, handin, copies, has_code })
}
