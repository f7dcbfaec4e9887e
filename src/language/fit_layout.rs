//! Putting a student's sources where the problem's [`Layout`](super::Layout) has them.

use std::collections::{BTreeMap, BTreeSet};

use super::arrange::{clashes, is_meant_as};
use super::dependencies::read_text;
use super::gather::leave_out;
use super::layout::has_name;
use super::pattern::pattern;
use super::searches::is_named_as_test;
use super::source::{Source, is_own_code};
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden, is_in_sample_folder};
use super::{PlanRequest, Reading, c, javascript};
use crate::model::{Data, File, Note, NoteKind, file_name, split_extension};

/// Moves the sources to the folder in which the problem looks for them, if that has none of the student's.
/// An upload loses its folders, and an editor adds its own.
pub fn move_to_named_folders(files: &mut Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) {
    for named in request.layout.paths.iter().filter(|_| !request.layout.is_graded) {
        let (wanted, is_python) = (folder_of(named), named.ends_with(".py"));
        let is_work = |file: &File| {
            (is_own_code(file, request.languages) || file.extension() == "sh")
                && is_current(&file.path)
                && !request.names(&file.path)
                && request
                    .handin
                    .supplied
                    .iter()
                    .all(|own| own.name() != file.name() || file.name() == "__init__.py")
        };
        let is_test = |file: &File| Source::data(file.clone()).is_test();
        let meant = files
            .iter()
            .filter(|file| is_work(file) && has_name(named, &file.path) && !is_test(file));
        let folders =
            Vec::from_iter(BTreeSet::from_iter(meant.map(|file| folder_of(&file.path).to_owned())));
        let is_there = files.iter().any(|file| {
            is_work(file)
                && (folder_of(&file.path) == wanted || is_python && file.path.starts_with(wanted))
        });
        let [from] = &folders[..] else { continue };
        // A package in another folder stays there, and is installed as it is.
        if is_there
            || !request.layout.may_move_to(named) && !from.ends_with(&format!("/{wanted}"))
            || request.layout.paths.iter().any(|other| folder_of(other) == from)
            || is_python && from.ends_with(&format!("/{wanted}"))
            || is_test(&File::new(named, Data::default()))
        {
            continue;
        }
        let is_named_elsewhere = |file: &File| {
            request.layout.paths.iter().any(|other| {
                folder_of(other) != wanted && !other.contains('*') && has_name(other, &file.path)
            })
        };
        // A module that is imported from the top has to stay there.
        let code: String = files.iter().filter(|file| is_work(file)).map(read_text).collect();
        let stays = |file: &File| {
            ["import", "from"]
                .iter()
                .any(|word| format!("\n{code}").contains(&format!("\n{word} {}", file.stem())))
        };
        let is_script = is_python || named.ends_with(".js");
        let is_beside = |file: &&File| {
            let rest = file
                .path
                .strip_prefix(from.as_str())
                .filter(|_| is_script && !is_hidden(&file.path));
            rest.is_some_and(|rest| {
                (rest.contains('/') || !is_own_code(file, request.languages))
                    && code.contains(split_extension(rest.split('/').next().unwrap_or(rest)).0)
            }) && !is_test(file)
        };
        let copy = |file: &File| File {
            path: format!("{wanted}{}", &file.path[from.len()..]),
            ..file.clone()
        };
        let mut copies = Vec::from_iter(files.iter().filter(is_beside).map(copy));
        copies.retain(|copy| files.iter().all(|file| !clashes(&file.path, &copy.path)));
        let comes_along = |file: &File| {
            is_work(file)
                && folder_of(&file.path) == from
                && !is_test(file)
                && !is_named_elsewhere(file)
                && (has_name(named, &file.path) || file.stem() != "main" && !stays(file))
                && (is_python == (file.extension() == "py")
                    || split_extension(named).1 == file.extension())
        };
        for file in files.iter_mut().filter(|file| comes_along(file)) {
            file.path = format!("{wanted}{}", file.name());
        }
        files.extend(copies);
        let text = format!("The sources were read as if they were in {wanted}.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Spells the folders at the top as the problem does.
pub fn correct_capitals_of_folders(
    files: &mut [File],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let of_paths = request.layout.paths.iter().filter_map(|path| Some(path.split_once('/')?.0));
    for name in
        BTreeSet::from_iter(of_paths.chain(request.layout.entered.iter().map(String::as_str)))
    {
        let tops = || files.iter().filter_map(|file| Some(file.path.split_once('/')?.0));
        let other = tops()
            .find(|top| top.eq_ignore_ascii_case(name))
            .filter(|_| tops().all(|top| top != name));
        let Some(other) = other.map(|top| format!("{top}/")) else { continue };
        for file in files.iter_mut().filter(|file| file.path.starts_with(&other)) {
            file.path.replace_range(..name.len(), name);
        }
        notes.push(Note::new(NoteKind::NameCorrected, format!("{other} was read as {name}/.")));
    }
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
    let lone = files.len() == 1;
    let is_given =
        |file: &File| request.handin.supplied.iter().any(|own| own.name() == file.name());
    let mut sources = files.iter_mut().filter(|file| {
        is_own_code(file, request.languages)
            && !c::is_header(file)
            && !is_given(file)
            && (lone || !is_named_as_test(file.name()))
    });
    let (Some(file), None) = (sources.next(), sources.next()) else { return false };
    let is_meant = request.handin.required.is_empty()
        && request.handin.entry.is_empty()
        && !is_in_sample_folder(&file.path);
    let is_renamed =
        is_meant && file.extension() == split_extension(wanted).1 && file.name() != wanted;
    let is_other_name = !is_meant_as(file, wanted) && !file.stem().eq_ignore_ascii_case(wanted);
    if is_renamed {
        notes.push(Note::new(
            NoteKind::NameCorrected,
            format!("{} was taken for {wanted}.", file.name()),
        ));
        file.path = format!("{}{wanted}", folder_of(&file.path));
    }
    is_renamed && is_other_name
}

/// A copy at the top of the module `file`, which still finds what lies around its original.
pub fn copy_to_top(file: &File, path: String) -> File {
    let (text, place) = (read_text(file), &file.path);
    let is_script =
        !text.starts_with("#!") && !text.contains("from __future__") && place.contains('/');
    let start = match file.extension() {
        "py" if is_script
            && pattern!(
                r#"["'/]\.\.[/"']|\.parent\.parent|\.parents\[|dirname\([a-z.]*dirname"#
            )
            .is_match(&text)
            && text.contains("__file__") =>
        {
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
