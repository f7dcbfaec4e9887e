//! Putting a student's sources where the problem's [`Layout`](super::Layout) has them.

use std::collections::{BTreeMap, BTreeSet};

use super::arrange::{clashes, is_meant_as};
use super::dependencies::read_text;
use super::gather::leave_out;
use super::layout_signs::has_name;
use super::leftovers::is_document;
use super::make::is_makefile;
use super::pattern::pattern;
use super::searches::is_named_as_test;
use super::shared_flags::is_build_file;
use super::source::{Source, is_own_code};
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden, is_in_sample_folder};
use super::{PlanRequest, Reading, c, java, javascript};
use crate::model::{Data, File, Note, NoteKind, file_name, split_extension};

/// Moves the sources to the folders in which the problem looks for them, if those have none of the student's.
/// An upload loses its folders, and an editor adds its own.
pub fn move_to_named_folders(files: &mut Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) {
    for named in request.layout.paths.iter().filter(|_| !request.layout.is_graded) {
        let Some(from) = folder_meant_as(named, files, request) else { continue };
        move_sources(named, &from, files, request);
        notes.push(read_as_if_in(folder_of(named)));
    }
}

fn read_as_if_in(folder: &str) -> Note {
    Note::new(NoteKind::ReadAs, format!("The sources were read as if they were in {folder}."))
}

/// Whether `file` is a source of the student's that the problem has not put in its place.
fn is_work(file: &File, request: PlanRequest) -> bool {
    let is_other = |own: &File| own.name() != file.name() || file.name() == "__init__.py";
    (is_own_code(file, request.languages) || file.extension() == "sh")
        && is_current(&file.path)
        && !java::is_module_descriptor(file)
        && !request.names(&file.path)
        && request.handin.supplied.iter().all(is_other)
}

fn is_test(file: &File) -> bool {
    Source::data(file.clone()).is_test()
}

/// The one folder that has the sources which the path or pattern `named` misses.
fn folder_meant_as(named: &str, files: &[File], request: PlanRequest) -> Option<String> {
    let (wanted, is_python) = (folder_of(named), named.ends_with(".py"));
    let work = || files.iter().filter(|file| is_work(file, request));
    let meant = work().filter(|file| has_name(named, &file.path) && !is_test(file));
    let mut folders = Vec::from_iter(BTreeSet::from_iter(meant.map(|file| folder_of(&file.path))));
    // An editor puts `src/` above or below the folder of each part.
    let is_of_part = |folder: &&str| {
        [format!("src/{wanted}"), format!("{wanted}src/")].iter().any(|own| own == folder)
    };
    if folders.iter().any(is_of_part) {
        folders.retain(is_of_part);
    }
    let [from] = folders[..] else { return None };
    let is_there = work()
        .filter(|file| !is_spare_copy(file, wanted, from, files))
        .any(|file| folder_of(&file.path) == wanted || is_python && file.path.starts_with(wanted));
    // A package in another folder stays there, and is installed as it is.
    let may_move = match from.ends_with(&format!("/{wanted}")) {
        true => !is_python,
        false => request.layout.may_move_to(named) || is_of_part(&from),
    };
    let is_named = request.layout.paths.iter().any(|other| folder_of(other) == from);
    (may_move && !is_there && !is_named && !is_test(&File::new(named, Data::default())))
        .then(|| from.to_owned())
}

/// Whether `file` lies in the folder `wanted`, and the same is in the folder `from` too.
fn is_spare_copy(file: &File, wanted: &str, from: &str, files: &[File]) -> bool {
    let is_original = |own: &File| {
        own.path == format!("{from}{}", file.name()) && own.data.digest == file.data.digest
    };
    folder_of(&file.path) == wanted
        && wanted != from
        && file.extension() == "py"
        && file.data.len > 0
        && files.iter().any(is_original)
}

/// Moves what `named` stands for out of the folder `from`, along with the sources and the data that it may need.
fn move_sources(named: &str, from: &str, files: &mut Vec<File>, request: PlanRequest) {
    let (wanted, ending) = (folder_of(named), split_extension(named).1);
    let all = files.clone();
    files.retain(|file| !is_spare_copy(file, wanted, from, &all));
    let code: String = files.iter().filter(|file| is_work(file, request)).map(read_text).collect();
    let copy_of_data = |file: &File| {
        let rest = file.path.strip_prefix(from)?;
        let is_used = ["py", "js"].contains(&ending)
            && (rest.contains('/') || !is_own_code(file, request.languages))
            && code.contains(split_extension(rest.split('/').next()?).0);
        let path = format!("{wanted}{rest}");
        let is_free = || files.iter().all(|own| !clashes(&own.path, &path));
        (is_used && !is_hidden(&file.path) && !is_test(file) && is_free())
            .then(|| File { path, ..file.clone() })
    };
    let mut copies = Vec::from_iter(files.iter().filter_map(copy_of_data));
    let is_helper = |file: &File| {
        file.stem() != "main"
            && !["h", "hpp"].contains(&ending)
            && (ending == "py") == (file.extension() == "py")
    };
    // A module that is imported by its bare name may be looked for in either folder.
    let lines = format!("\n{code}");
    let stays = |file: &File| {
        !has_name(named, &file.path)
            && ["import", "from"]
                .iter()
                .any(|word| lines.contains(&format!("\n{word} {}", file.stem())))
    };
    let is_named_elsewhere = |file: &File| {
        let mut others = request.layout.paths.iter().filter(|other| folder_of(other) != wanted);
        others.any(|other| {
            (!other.contains('*') || c::is_header(file)) && has_name(other, &file.path)
        })
    };
    for file in files.iter_mut().filter(|file| folder_of(&file.path) == from) {
        // It would no longer find its sources.
        let is_own_build = is_makefile(&file.path)
            && ["c", "cpp"].contains(&ending)
            && !request.tools.make
            && !request.names(&file.path);
        if is_own_build
            || is_work(file, request)
                && !is_test(file)
                && !is_named_elsewhere(file)
                && (has_name(named, &file.path) || is_helper(file))
        {
            copies.extend(stays(file).then(|| file.clone()));
            file.path = format!("{wanted}{}", file.name());
        }
    }
    files.extend(copies);
}

/// Puts a hand-in that lacks the folder in which the problem's commands work into that folder, and says whether it did.
pub fn move_home(files: &mut [File], request: PlanRequest, notes: &mut Vec<Note>) -> bool {
    let Some(home) = request.layout.home.as_ref().map(|name| format!("{name}/")) else {
        return false;
    };
    let is_due = !request.layout.is_graded
        && request.handin.required.is_empty()
        && !request.layout.packages.contains(home.trim_end_matches('/'))
        && files.iter().any(|file| is_work(file, request) && !file.path.contains('/'))
        && files.iter().all(|file| !clashes(&file.path, home.trim_end_matches('/')));
    if is_due {
        let is_loose = |file: &File| {
            is_document(file.name())
                || request.handin.supplied.iter().any(|own| own.path == file.path)
        };
        files
            .iter_mut()
            .filter(|file| !is_loose(file))
            .for_each(|file| file.path.insert_str(0, &home));
        notes.push(read_as_if_in(&home));
    }
    is_due
}

/// Gives a student's only source the name by which the problem looks for it, as `required` would, and says
/// whether it had quite another one. Without a reference, the name may be that of a second file, such as the student's tests.
pub fn rename_only_source(
    files: &mut [File],
    request: PlanRequest,
    reading: Reading,
    notes: &mut Vec<Note>,
) -> bool {
    let may_be_whole = |name: &&str| {
        request.layout.has_reference
            || (!request.needs_entry
                || reading.is_bold()
                || name.ends_with(".py")
                    && request.handin.supplied.iter().any(|own| own.name() == "main.py"))
                && request.called.is_empty()
                && !is_named_as_test(name)
    };
    let Some(wanted) = request.layout.only_source.as_deref().map(file_name).filter(may_be_whole)
    else {
        return false;
    };
    let is_source = |file: &File| {
        is_own_code(file, request.languages)
            && !c::is_header(file)
            && file.name() != "conftest.py"
            && request.handin.supplied.iter().all(|own| own.name() != file.name())
            && (files.len() == 1 || !is_named_as_test(file.name()))
    };
    let [index] = Vec::from_iter((0..files.len()).filter(|&index| is_source(&files[index])))[..]
    else {
        return false;
    };
    let file = &files[index];
    // Its author's Makefile or tests may need its own name.
    let names_it = |other: &File| {
        other.path != file.path
            && (is_build_file(other.name())
                || other.name() == javascript::MANIFEST
                || other.extension() == "sh"
                || is_named_as_test(other.name()))
            && read_text(other).contains(file.stem())
    };
    let is_sure =
        || request.layout.has_reference && !request.handin.strict && !files.iter().any(names_it);
    if !request.handin.required.is_empty()
        || !request.handin.entry.is_empty()
        || is_in_sample_folder(&file.path)
        || file.extension() != split_extension(wanted).1
        || files.iter().any(|own| own.name() == wanted)
        || !reading.tidies() && !is_sure()
    {
        return false;
    }
    let is_other_name = !is_meant_as(file, wanted) && !file.stem().eq_ignore_ascii_case(wanted);
    notes.push(Note::new(
        NoteKind::NameCorrected,
        format!("{} was taken for {wanted}.", file.name()),
    ));
    files[index].path = format!("{}{wanted}", folder_of(&file.path));
    is_other_name
}

/// Whether the source `text` has a path that leads above its own folder.
pub fn climbs(text: &str) -> bool {
    pattern!(r#"["'/]\.\.[/"']|\.parent\.parent|\.parents\[|dirname\([a-z.]*dirname"#)
        .is_match(text)
}

/// A file at the top that stands for the CommonJS module `file`, whether it is required or started. Unlike
/// a copy, it shares its state with the original.
pub fn link_to_module(file: &File, path: &str) -> File {
    let text = format!(
        "const place = require.resolve({:?});\n\
         if (require.main === module) require('module').runMain(place); else module.exports = require(place);",
        format!("./{}", file.path)
    );
    File::new(path, Data::new(text))
}

/// A copy at the top of the module `file`, which still finds what lies around its original.
pub fn copy_to_top(file: &File, path: String) -> File {
    let (text, place) = (read_text(file), &file.path);
    let is_script =
        !text.starts_with("#!") && !text.contains("from __future__") && place.contains('/');
    let start = match file.extension() {
        "py" if is_script && climbs(&text) && text.contains("__file__") => {
            format!("__file__ = __file__.removesuffix({path:?}) + {place:?}\n")
        }
        "js" if is_script
            && pattern!(r#"require\(["'](?:\.\./|[a-z@])|__dirname"#).is_match(&text)
            && !javascript::has_module_syntax(&text)
            && !text.contains("use strict") =>
        {
            format!(
                "__filename = __dirname + '/' + {place:?}; __dirname = require('path').dirname(__filename); \
                require = Object.assign(require('module').createRequire(__filename), {{ main: require.main }}); "
            )
        }
        "js" if is_script
            && climbs(&text)
            && !path.contains('/')
            && javascript::has_module_syntax(&text)
            && text.contains("export") =>
        {
            let default =
                if text.contains("export default") { "export { default } from PLACE;" } else { "" };
            let text = format!("export * from PLACE; {default}")
                .replace("PLACE", &format!("{:?}", format!("./{place}")));
            return File { path, data: Data::new(text), ..file.clone() };
        }
        _ => return File { path, ..file.clone() },
    };
    File { path, data: Data::new(start + &text), ..file.clone() }
}

/// Puts the problem's helpers and data beside a script in a subfolder, in place of the student's copies. Its
/// author has them there, unless the `files` that were handed in have them at the top.
pub fn supply_beside_scripts(sources: &mut Vec<Source>, files: &[File]) {
    let scripts =
        || sources.iter().filter(|own| !own.supplied && own.is_interpreted() && !own.is_test());
    if scripts().any(|own| !own.file.path.contains('/')) {
        return;
    }
    let has = |path: &str| sources.iter().any(|own| own.file.path == path);
    let mut copies = BTreeMap::new();
    for script in scripts().filter(|own| !is_vendored(&own.file.path)) {
        let folder = folder_of(&script.file.path);
        let is_used = |given: &&Source| {
            let is_imported = given.is_interpreted() && script.has_import_of(given);
            given.supplied
                && !given.file.path.contains('/')
                && !given.is_driver()
                && files.iter().all(|file| file.path != given.file.path)
                && !scripts().any(|own| own.text.contains(&format!("../{}", given.file.stem())))
                && !has(&format!("{folder}__init__.py"))
                && (is_imported
                    || given.language.is_none()
                        && script.text.contains(given.file.name())
                        && has(&format!("{folder}{}", given.file.path)))
        };
        copies.extend(
            sources
                .iter()
                .filter(is_used)
                .map(|given| (format!("{folder}{}", given.file.path), given.file.clone())),
        );
    }
    leave_out(sources, "the problem supplies its own", |own| {
        !own.supplied && copies.contains_key(&own.file.path)
    });
    copies.retain(|path, _| sources.iter().all(|own| !clashes(&own.file.path, path)));
    sources.extend(
        copies
            .into_iter()
            .map(|(path, file)| Source { supplied: true, ..Source::data(File { path, ..file }) }),
    );
}
