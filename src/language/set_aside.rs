//! Setting aside old versions, stray copies and side folders, before anything else is decided.
//!
//! Names decide what may be set aside, and what the rest of the work uses always stays. Whether a
//! file builds or passes plays no part, so the better of two versions is never picked.

use std::collections::{BTreeSet, HashSet};

use super::dependencies::{imports, read_text};
use super::source::{Source, is_own_code, module_names};
use super::versions::{Side, folder_of, is_copy_of, is_version, older_mark, side_of};
use super::{PlanRequest, Unplanned, c, java, scripts};
use crate::model::{File, Note, NoteKind, file_name, list};

/// Comparing each name with every other is too slow for more files than this.
const MOST_FILES_COMPARED: usize = 500;

/// Removes the code that is no part of the current program, and returns a note that names it.
pub fn set_aside(files: &mut Vec<File>, request: PlanRequest) -> Result<Option<Note>, Unplanned> {
    let is_marker = |file: &File| {
        request.languages.iter().flat_map(|own| &own.markers).any(|name| name == file.name())
    };
    let is_code = |file: &&File| is_own_code(file, request.languages);
    if files.iter().filter(is_code).count() < 2 {
        return Ok(None);
    }
    let read = |file: &File| Source::read(file.clone(), false, request.languages);
    let code = files.iter().filter(is_code).map(read).collect::<Result<Vec<_>, _>>()?;
    let work = Work {
        request,
        projects: files.iter().filter(|file| is_marker(file)).collect(),
        code: code.iter().collect(),
    };
    let folders = work.side_folders();
    let is_inside = |path: &str| folders.iter().any(|folder| path.starts_with(folder));
    let work = work.without(is_inside);
    let versions: Vec<_> = work.old_files().into_iter().map(str::to_owned).collect();
    if folders.is_empty() && versions.is_empty() {
        return Ok(None);
    }
    files.retain(|file| {
        let is_spare = is_inside(&file.path) && (is_code(&file) || is_marker(file));
        !is_spare && !versions.contains(&file.path)
    });
    let names = list(folders.iter().chain(&versions), 5);
    let text = format!("This code was set aside, as an old version, a copy or a sample: {names}.");
    Ok(Some(Note::new(NoteKind::OldVersionLeftOut, text)))
}

struct Work<'a> {
    request: PlanRequest<'a>,
    code: Vec<&'a Source<'a>>,
    /// These are its Makefiles and their like.
    projects: Vec<&'a File>,
}

impl<'a> Work<'a> {
    fn without(&self, is_gone: impl Fn(&str) -> bool) -> Self {
        Self {
            request: self.request,
            code: self.code.iter().copied().filter(|own| !is_gone(&own.file.path)).collect(),
            projects: self.projects.iter().copied().filter(|own| !is_gone(&own.path)).collect(),
        }
    }

    /// The words with which its code, its project files and the problem's files name other files.
    fn references(&self) -> HashSet<String> {
        let own = self.code.iter().filter(|own| !own.is_test());
        let mut texts: Vec<_> = own.map(|own| imports(&own.file, &own.text)).collect();
        texts.extend(self.projects.iter().map(|file| read_text(file)));
        let supplied = self.request.handin.supplied.iter();
        let supplied = supplied.filter(|file| is_own_code(file, self.request.languages));
        texts.extend(supplied.map(|file| imports(file, &read_text(file))));
        texts.iter().flat_map(|text| module_names(text)).map(str::to_owned).collect()
    }

    /// The outermost folder of `source` that is named as a side folder and does not hold all code.
    fn side_folder_of(&self, source: &'a Source) -> Option<(&'a str, Side)> {
        let path = &source.file.path;
        let package = java::is_source(&source.file).then(|| java::package_of(&source.text));
        let package = package.flatten().unwrap_or_default();
        path.match_indices('/').find_map(|(end, _)| {
            let (folder, name) = (&path[..=end], file_name(&path[..end]));
            let side = side_of(name)?;
            // The exercise itself may be to make backups.
            let is_meant = name.eq_ignore_ascii_case(self.request.problem)
                || side != Side::Old && package.split('.').any(|part| part == name)
                || self.code.iter().all(|own| own.file.path.starts_with(folder));
            (!is_meant).then_some((folder, side))
        })
    }

    fn side_folders(&self) -> Vec<String> {
        let named: BTreeSet<_> =
            self.code.iter().filter_map(|own| self.side_folder_of(own)).collect();
        if named.is_empty() {
            return Vec::new();
        }
        let current = self.without(|path| named.iter().any(|(own, _)| path.starts_with(own)));
        let references = current.references();
        let is_spare = |&&(folder, side): &&(&str, Side)| {
            let inside = self.code.iter().copied().filter(|own| own.file.path.starts_with(folder));
            current.can_do_without(folder, side, &Vec::from_iter(inside), &references)
        };
        named.iter().filter(is_spare).map(|(folder, _)| (*folder).to_owned()).collect()
    }

    fn can_do_without(
        &self,
        folder: &str,
        side: Side,
        inside: &[&Source],
        references: &HashSet<String>,
    ) -> bool {
        let (request, name) = (self.request, file_name(folder.trim_end_matches('/')));
        let programs = || self.code.iter().filter(|own| own.language.is_some() && !own.is_test());
        // Any variable of a Java program is among the references.
        let names_folder =
            |own: &&Source| !java::is_source(&own.file) || own.text.contains(&format!("{name}."));
        if inside.iter().any(|own| request.names(&own.file.path))
            || references.contains(name) && self.code.iter().any(names_folder)
        {
            return false;
        }
        let has_namesake = |own: &Source| self.code.iter().any(|other| own.is_namesake_of(other));
        let is_replaced = inside.iter().any(|own| !own.is_test() && has_namesake(own));
        if side == Side::Old {
            let has_driver = !request.handin.supplied.is_empty();
            let are_modules_enough = has_driver || !request.called.is_empty() || is_replaced;
            return programs().any(|own| are_modules_enough || !scripts::only_defines(own));
        }
        // Students also do their work in the folder of starter code, or use a library from it.
        let is_needed = |own: &&Source| {
            let mut named = request.handin.required.iter().chain(&request.handin.entry);
            !has_namesake(own)
                && (references.contains(own.file.stem())
                    || named.any(|path| file_name(path).eq_ignore_ascii_case(own.file.name()))
                    || own.is_c_family() && own.language.is_some() && !own.has_main())
        };
        !inside.iter().any(is_needed)
            && (is_replaced || programs().any(|own| own.has_main() && scripts::reads_input(own)))
    }

    /// The files that are named as an earlier version or a copy of another, and that nothing uses.
    fn old_files(&self) -> Vec<&'a str> {
        if self.code.len() > MOST_FILES_COMPARED {
            return Vec::new();
        }
        let is_old = |own: &&Source| {
            let handin = self.request.handin;
            let mut named = handin.required.iter().chain(&handin.entry).chain(self.request.focus);
            !named.any(|path| file_name(path) == own.file.name())
                && !own.file.stem().eq_ignore_ascii_case(self.request.problem)
                && self.code.iter().any(|current| gives_way(own, current, self.request))
        };
        let old = self.code.iter().copied().filter(is_old);
        let mut old: Vec<_> = old.map(|own| &own.file).collect();
        if !old.is_empty() {
            let references =
                self.without(|path| old.iter().any(|own| own.path == path)).references();
            old.retain(|file| !references.contains(file.stem()));
        }
        old.into_iter().map(|file| file.path.as_str()).collect()
    }
}

/// Whether `source` is an earlier version or a stray copy of `current`.
fn gives_way(source: &Source, current: &Source, request: PlanRequest) -> bool {
    let (path, original) = (&source.file.path, &current.file.path);
    if c::is_header(&source.file) != c::is_header(&current.file) || current.is_test() {
        return false;
    }
    if is_copy_of(path, original) {
        return folder_of(path) == folder_of(original);
    }
    // The problem has said which of `add.c` and `add2.c` counts.
    let is_passed_over = request.handin.required.contains(original) && is_version(path, original);
    let mark = older_mark(path, original).or(is_passed_over.then_some("other"));
    let Some(mark) = mark else { return false };
    let code = |source: &Source| c::without_comments_and_strings(&source.text);
    let stem = current.file.stem();
    if source.is_c_family() {
        // Nothing has to name a C file for it to be used, and `db_backup.c` may be a part of `db.c`.
        let (own, other) = (code(source), code(current));
        let (own, other) = (c::names_with_bodies(&own), c::names_with_bodies(&other));
        ["old", "bak"].contains(&mark)
            || source.has_main() && (current.has_main() || current.is_named_main())
            || !own.is_disjoint(&other)
            || other.is_empty() && !current.has_main()
    } else if java::is_source(&source.file) {
        let code = code(source);
        java::type_names(&code).any(|name| name == stem)
            || !module_names(&code).any(|name| name == stem)
    } else {
        !source.imports(current)
    }
}
