//! Setting aside old versions, stray copies and side folders, before anything else is decided.
//!
//! Names decide what may be set aside, and what the rest of the work uses always stays. Whether a
//! file builds or passes plays no part, so the better of two versions is never picked.

use std::collections::{BTreeSet, HashSet};

use super::dependencies::{imports, read_text};
use super::linked_parts::linked_parts;
use super::named_code::names_in;
use super::source::{Source, is_own_code, module_names};
use super::versions::{Side, folder_of, is_copy_of, is_version, older_mark, side_of};
use super::{PlanRequest, Unplanned, c, java, scripts};
use crate::model::{File, Note, NoteKind, file_name, list};

/// Comparing each name with every other is too slow for more files than this.
const MOST_FILES_COMPARED: usize = 500;

/// What was taken out of a hand-in.
#[derive(Default)]
pub struct SetAside {
    /// This names the code that the program does not use.
    pub note: Option<Note>,
    /// The paths of the scripts that the program names.
    pub in_use: Vec<String>,
    /// A script runs only if the program names it, so these go back once all is decided.
    scripts: Vec<File>,
    /// The rest of the hand-in, under the paths that it had then.
    rest: Vec<File>,
}

impl SetAside {
    /// Its scripts, moved up as far as the files around them were to become `arranged`.
    pub fn scripts_beside(&self, arranged: &[File]) -> Vec<File> {
        let removed_folder = |old: &File| {
            let same = arranged.iter().filter(|new| new.data.digest == old.data.digest);
            let folders = same.filter_map(|new| {
                folder_of(&old.path).strip_suffix(folder_of(&new.path)).map(str::to_owned)
            });
            folders.filter(|own| own.is_empty() || own.ends_with('/')).min_by_key(String::len)
        };
        let removed: BTreeSet<_> = self.rest.iter().filter_map(removed_folder).collect();
        let moved = |file: &File| {
            let path = removed.iter().rev().find_map(|folder| file.path.strip_prefix(folder));
            File { path: path.unwrap_or(&file.path).to_owned(), ..file.clone() }
        };
        self.scripts.iter().map(moved).collect()
    }
}

/// Removes the code that has no say in what the current program is.
pub fn set_aside(files: &mut Vec<File>, request: PlanRequest) -> Result<SetAside, Unplanned> {
    let is_marker = |file: &File| {
        request.languages.iter().flat_map(|own| &own.markers).any(|name| name == file.name())
    };
    let is_code = |file: &&File| is_own_code(file, request.languages);
    if files.iter().filter(is_code).count() < 2 {
        return Ok(SetAside::default());
    }
    let read = |file: &File| Source::read(file.clone(), false, request.languages);
    let code = files.iter().filter(is_code).map(read).collect::<Result<Vec<_>, _>>()?;
    let work = Work {
        request,
        projects: files.iter().filter(|file| is_marker(file)).collect(),
        code: code.iter().collect(),
    };
    let folders = work.side_folders()?;
    let folder_around = |path: &str| folders.iter().find(|folder| path.starts_with(*folder));
    let versions = work.without(|path| folder_around(path).is_some()).old_files();
    let (mut spare, mut current): (Vec<_>, Vec<_>) = code.iter().partition(|own| {
        folder_around(&own.file.path).is_some() || versions.contains(&own.file.path.as_str())
    });
    if spare.is_empty() {
        return Ok(SetAside::default());
    }
    let supplied = request.handin.supplied.iter().filter(is_code);
    let supplied = supplied.map(read).collect::<Result<Vec<_>, _>>()?;
    current.retain(|own| !own.is_test());
    if let Some(rivals) = work.doubt_about_old_file(&versions, &current) {
        return Err(Unplanned::Ambiguous(rivals.map(|own| own.file.path.clone()).into()));
    }
    current.extend(&supplied);
    let parts = linked_parts(&current, &spare, request);
    spare.retain(|own| !parts.contains(&own.file.path.as_str()));
    let in_use = named_scripts(&current, &spare, &folders);
    let is_used = |path: &String| in_use.contains(path) || parts.contains(&path.as_str());
    let unused = spare.iter().map(|own| &own.file.path).filter(|path| !is_used(path));
    let is_all_unused = |folder: &&String| {
        !code.iter().any(|own| own.file.path.starts_with(*folder) && is_used(&own.file.path))
    };
    let names: BTreeSet<_> =
        unused.map(|path| folder_around(path).filter(is_all_unused).unwrap_or(path)).collect();
    let note = (!names.is_empty()).then(|| {
        let names = list(names, 5);
        let text =
            format!("This code was set aside, as an old version, a copy or a sample: {names}.");
        Note::new(NoteKind::OldVersionLeftOut, text)
    });
    // A test runner would find old tests by itself.
    let stays =
        |own: &&&Source| own.is_interpreted() && (!own.is_test() || is_used(&own.file.path));
    let scripts: Vec<_> = spare.iter().filter(stays).map(|own| own.file.clone()).collect();
    let gone: HashSet<_> = spare.iter().map(|own| &own.file.path).collect();
    files.retain(|file| {
        !(gone.contains(&file.path) || is_marker(file) && folder_around(&file.path).is_some())
    });
    let rest = if scripts.is_empty() { Vec::new() } else { files.clone() };
    Ok(SetAside { note, in_use, scripts, rest })
}

/// The paths of the scripts among `spare` that `current` names, however indirectly. A script in one
/// of `folders` is named by that folder.
fn named_scripts(current: &[&Source], spare: &[&Source], folders: &[String]) -> Vec<String> {
    let scripts = current.iter().filter(|own| own.is_interpreted());
    let mut names: HashSet<_> = scripts.flat_map(|own| names_in(own)).collect();
    let mut others: Vec<_> = spare.iter().filter(|own| own.is_interpreted()).collect();
    let mut named = Vec::new();
    while let Some(index) = others.iter().position(|own| {
        let folder = folders.iter().find(|folder| own.file.path.starts_with(*folder));
        let name = folder.map_or(own.file.stem(), |own| file_name(own.trim_end_matches('/')));
        module_names(name).all(|word| names.contains(word))
    }) {
        let script = others.swap_remove(index);
        names.extend(names_in(script));
        named.push(script.file.path.clone());
    }
    named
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
                || self.request.layout.has_folder(name)
                || side != Side::Old && package.split('.').any(|part| part == name)
                || self.code.iter().all(|own| own.file.path.starts_with(folder));
            (!is_meant).then_some((folder, side))
        })
    }

    fn side_folders(&self) -> Result<Vec<String>, Unplanned> {
        let named: BTreeSet<_> =
            self.code.iter().filter_map(|own| self.side_folder_of(own)).collect();
        if named.is_empty() {
            return Ok(Vec::new());
        }
        let current = self.without(|path| named.iter().any(|(own, _)| path.starts_with(own)));
        let references = current.references();
        let mut spare = Vec::new();
        for &(folder, side) in &named {
            let inside = self.code.iter().copied().filter(|own| own.file.path.starts_with(folder));
            let inside = Vec::from_iter(inside);
            if current.names_folder(folder, &inside, &references) {
                continue;
            }
            let is_spare = current.can_do_without(side, &inside, &references);
            if let Some(rivals) = current.doubt(folder, side, &inside, is_spare) {
                return Err(Unplanned::Ambiguous(rivals.map(|own| own.file.path.clone()).into()));
            }
            spare.extend(is_spare.then(|| folder.to_owned()));
        }
        Ok(spare)
    }

    fn programs(&self) -> impl Iterator<Item = &'a Source<'a>> {
        self.code.iter().copied().filter(|own| own.language.is_some() && !own.is_test())
    }

    fn is_tool(&self, source: &Source) -> bool {
        scripts::is_named_as_tool(source)
            && !source.file.stem().eq_ignore_ascii_case(self.request.problem)
    }

    /// Whether the problem leaves it to the hand-in where the program starts.
    fn starts_itself(&self) -> bool {
        let PlanRequest { handin, languages, focus, .. } = self.request;
        handin.entry.is_empty()
            && handin.required.is_empty()
            && focus.is_empty()
            && !handin.supplied.iter().any(|file| is_own_code(file, languages))
    }

    /// A file of its own and a program in a side folder, if either could be the student's work.
    fn doubt(
        &self,
        folder: &str,
        side: Side,
        inside: &[&'a Source<'a>],
        is_spare: bool,
    ) -> Option<[&'a Source<'a>; 2]> {
        let has_calls = !self.request.called.is_empty();
        let name = file_name(folder.trim_end_matches('/'));
        if !self.starts_itself()
            || !self.request.needs_entry && !has_calls
            || !self.projects.is_empty()
            || self.programs().any(|own| own.is_named_main() || names_in(own).contains(name))
        {
            return None;
        }
        let programs = || inside.iter().copied().filter(|own| own.has_main() && !own.is_test());
        let reads_input = inside.iter().any(|own| scripts::reads_input(own));
        let program = programs().find(|own| is_program(own)).or_else(|| programs().next())?;
        if side == Side::Old {
            let is_stray = |own: &Source| {
                let is_foreign = own.language != program.language;
                let is_deaf = !scripts::reads_input(own) && !scripts::is_blank(own);
                if self.is_tool(own) { is_foreign || is_deaf } else { is_foreign && is_deaf }
            };
            let is_in_doubt =
                is_spare && !has_calls && reads_input && self.programs().all(is_stray);
            return self.programs().next().filter(|_| is_in_doubt).map(|own| [own, program]);
        }
        if is_spare {
            return None;
        }
        let code = inside.iter().map(|own| c::without_comments_and_strings(&own.text));
        let code = code.collect::<Vec<_>>().join("\n");
        let (words, defined): (HashSet<_>, _) =
            (module_names(&code).collect(), c::names_with_bodies(&code));
        let is_used = |own: &Source| match own.is_c_family() {
            true => c::names_with_bodies(&own.text)
                .difference(&defined)
                .any(|name| words.contains(name.as_str())),
            false => {
                inside.iter().any(|user| names_in(user).contains(own.file.stem()))
                    || !own.is_interpreted() && words.contains(own.file.stem())
            }
        };
        let is_all_blank = self.programs().all(scripts::is_blank);
        let is_attempt = |own: &&Source| {
            let own_folder = folder_of(&own.file.path);
            let is_near = own_folder == "src/" || folder.starts_with(own_folder);
            (is_all_blank || reads_input && !has_calls && (is_program(own) || is_near))
                && !self.is_tool(own)
                && !is_used(own)
        };
        self.programs().find(is_attempt).map(|own| [own, program])
    }

    /// One of `versions` and a module, if the former may be the program and no version at all, as
    /// `old_maid.py` may be beside `maid.py`.
    fn doubt_about_old_file(
        &self,
        versions: &[&str],
        current: &[&'a Source<'a>],
    ) -> Option<[&'a Source<'a>; 2]> {
        let may_be_program = |own: &&Source| {
            is_program(own)
                || own.is_named_main()
                || scripts::is_blank(own)
                || scripts::reads_input(own)
        };
        if !self.starts_itself()
            || !self.request.needs_entry
            || !self.request.called.is_empty()
            || current.iter().any(may_be_program)
        {
            return None;
        }
        let program = self.programs().find(|own| {
            versions.contains(&own.file.path.as_str())
                && own.file.stem().to_lowercase().starts_with("old")
                && is_program(own)
                && scripts::reads_input(own)
        })?;
        Some([program, current.first()?])
    }

    /// Whether the problem or an import names `folder`, which holds `inside`.
    fn names_folder(&self, folder: &str, inside: &[&Source], references: &HashSet<String>) -> bool {
        let name = file_name(folder.trim_end_matches('/'));
        // Any variable of a Java program is among the references.
        let may_name =
            |own: &&Source| !java::is_source(&own.file) || own.text.contains(&format!("{name}."));
        inside.iter().any(|own| self.request.names(&own.file.path))
            || references.contains(name) && self.code.iter().any(may_name)
    }

    fn can_do_without(&self, side: Side, inside: &[&Source], references: &HashSet<String>) -> bool {
        let request = self.request;
        let has_namesake = |own: &Source| {
            self.code.iter().any(|other| !other.is_test() && own.is_namesake_of(other))
        };
        // A second copy of a header or a helper does not replace the program that uses it.
        let needs_program = self.starts_itself()
            && request.called.is_empty()
            && request.needs_entry
            && inside.iter().any(|own| is_program(own))
            && !self.programs().any(|own| is_program(own) && !self.is_tool(own));
        let is_replaced = inside
            .iter()
            .any(|own| !own.is_test() && has_namesake(own) && (!needs_program || is_program(own)));
        if side == Side::Old {
            let has_driver = !request.handin.supplied.is_empty();
            let are_modules_enough = has_driver || !request.called.is_empty() || is_replaced;
            return self.programs().any(|own| are_modules_enough || !scripts::only_defines(own));
        }
        // Students also do their work in the folder of starter code, or use a library from it.
        let is_needed = |own: &&Source| {
            let mut named = request.handin.required.iter().chain(&request.handin.entry);
            !has_namesake(own)
                && (references.contains(own.file.stem())
                    || named.any(|path| file_name(path).eq_ignore_ascii_case(own.file.name()))
                    || own.is_c_family() && own.language.is_some() && !own.has_main())
        };
        let is_foreign = |own: &Source| inside.iter().all(|other| other.language != own.language);
        let work = || self.programs().filter(|own| !(self.is_tool(own) && is_foreign(own)));
        !inside.iter().any(is_needed)
            && (is_replaced || work().any(Source::has_main) && work().any(scripts::reads_input))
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
                && !self.request.layout.has_source(own.file.name())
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

fn is_program(source: &Source) -> bool {
    source.has_main() && !source.is_test() && !scripts::only_defines(source)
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
    let is_passed_over = request.requires_name(current.file.name()) && is_version(path, original);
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
