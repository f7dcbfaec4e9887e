//! Reading a submission's files as sources, and adding those that the problem supplies.

use super::arrange::{clashes, is_meant_as};
use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::source::{Source, has_source_name};
use super::versions::{folder_of, is_hidden};
use super::{PlanRequest, Unplanned, c, java, python};
use crate::model::{Data, File, Note, NoteKind, file_name, list};

/// Reads the student's own files, under the names that their language asks for.
pub fn gather<'a>(
    files: &[File],
    request: PlanRequest<'a>,
    notes: &mut Vec<Note>,
) -> Result<Vec<Source<'a>>, Unplanned> {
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
    check_required(&sources, request)?;
    // These ways of opening a file do not make it, so the program is given an empty one.
    let needs_old_file = |file: &&File| {
        let opens = |own: &Source| {
            own.text.contains(file.name())
                && pattern!(r#"(?-u)\bfstream +\w|["']r\+"#).is_match(&own.text)
        };
        request.outputs.contains(&file.path)
            && !required.contains(&file.path)
            && !request.handin.strict
            && sources.iter().any(opens)
    };
    let emptied =
        files.iter().filter(needs_old_file).map(|file| File::new(&file.path, Data::default()));
    sources.extend(Vec::from_iter(emptied.map(Source::data)));
    // What was built elsewhere must not stand in for source that does not build here.
    if sources.iter().any(|source| source.language.is_some()) {
        leave_out(&mut sources, "it was built elsewhere", Source::is_build_output);
        leave_out(&mut sources, "it was built on a Mac", |own| {
            own.is_from_mac() && !required.contains(&own.file.path)
        });
    }
    // Make's built-in rules would link an old object. A Makefile of the student's is run with `-B`.
    if !sources.iter().any(|own| is_makefile(&own.file.path)) {
        let compiled = sources.iter().filter(|own| c::is_source(&own.file));
        let objects: Vec<_> = compiled
            .map(|own| format!("{}{}.o", folder_of(&own.file.path), own.file.stem()))
            .collect();
        leave_out(&mut sources, "its source is there", |own| {
            objects.contains(&own.file.path) && !required.contains(&own.file.path)
        });
    }
    leave_out(&mut sources, "it needs a test framework that the build does not have", |source| {
        !required.contains(&source.file.path) && source.is_framework_test()
    });
    rename_as_language_requires(&mut sources, notes);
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
        let are_makefiles =
            |file: &File| [file, &source.file].iter().all(|own| is_makefile(&own.path));
        supplied.iter().any(|file| clashes(&file.path, &source.file.path) || are_makefiles(file))
    });
    let read = |file: &File| Source::read(file.clone(), true, request.languages);
    let mut sources = supplied.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    sources.append(&mut own);
    Ok(sources)
}

/// Puts the student's changed versions of the problem's headers in their place. The task may forbid
/// such a change, so the reading is in doubt.
pub fn use_own_headers(sources: &mut [Source], own: &[File], notes: &mut Vec<Note>) {
    for header in sources.iter_mut().filter(|source| source.supplied && c::is_header(&source.file))
    {
        let Some(file) = own.iter().find(|file| file.path == header.file.path) else { continue };
        let text = read_text(file);
        if !text.split_whitespace().eq(header.text.split_whitespace()) && header.rewrite(text) {
            header.is_in_doubt = true;
            let text = format!("The student's own {} was used, and not the problem's.", file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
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

fn check_required(sources: &[Source], request: PlanRequest) -> Result<(), Unplanned> {
    let required = &request.handin.required;
    let is_absent = |name: &&String| !sources.iter().any(|source| source.file.path == **name);
    let absent: Vec<_> = required.iter().filter(is_absent).collect();
    if absent.is_empty() {
        return Ok(());
    }
    for name in &absent {
        let files = sources.iter().map(|source| &source.file);
        let meant = files.filter(|file| is_meant_as(file, name) && !is_hidden(&file.path));
        let paths: Vec<_> = meant.map(|file| file.path.clone()).collect();
        if paths.len() > 1 {
            return Err(Unplanned::Rivals { name: (*name).clone(), paths });
        }
    }
    let misnamed = |name: &&String| {
        let source = sources.iter().find(|source| may_be_meant_as(source, name, request))?;
        Some(Unplanned::Misnamed { name: (*name).clone(), path: source.file.path.clone() })
    };
    // Renaming helps only if it would leave nothing missing.
    let misnamed: Option<Vec<_>> = absent.iter().map(misnamed).collect();
    if let Some(first) = misnamed.into_iter().flatten().next() {
        return Err(first);
    }
    let found = list(sources.iter().map(|source| &source.file.path), 5);
    let found = if found.is_empty() { "no files" } else { &found };
    Err(Unplanned::Missing(format!("{} must be handed in; found {found}", list(absent, 5))))
}

/// Whether `source` may be the required file `name` under another ending, as `add.cpp` may be
/// `add.c`, or with more in its name. Whether that is acceptable is for the instructor to say.
fn may_be_meant_as(source: &Source, name: &str, request: PlanRequest) -> bool {
    let (file, wanted) = (&source.file, &File::new(name, Data::new("")));
    let (stem, wanted_stem) = (file.stem().to_lowercase(), wanted.stem().to_lowercase());
    let role = |file: &File| (has_source_name(file, request.languages), c::is_header(file));
    let is_alike = if file.extension() == wanted.extension() {
        stem.split(|c: char| !c.is_alphanumeric()).any(|word| word == wanted_stem)
    } else {
        let is_code = || read_text(file).contains('{') || read_text(file).contains("def ");
        let is_text = file.extension() == "ipynb"
            || file.extension() == "txt" && role(wanted).0 && is_code()
            || file.extension().is_empty() && !source.native;
        stem == wanted_stem && (role(file) == role(wanted) || is_text)
    };
    is_alike
        && file.data.len > 0
        && !source.is_test()
        && !is_hidden(&file.path)
        && !request.requires_name(file.name())
        && !request.handin.supplied.iter().any(|own| own.name() == file.name())
}

fn rename_as_language_requires(sources: &mut [Source], notes: &mut Vec<Note>) {
    for index in 0..sources.len() {
        let Source { file, text, .. } = &sources[index];
        if let Some(path) = java::proper_path(file, text)
            && !sources.iter().any(|other| other.file.path == path)
        {
            log::debug!("renaming {} to {path}: its compiler requires that name", file.path);
            // Any other name may be the doing of an LMS, and not the student's.
            if is_meant_as(file, &path) {
                let text = format!("{} was read as {}.", file.name(), file_name(&path));
                notes.push(Note::new(NoteKind::NameCorrected, text));
            }
            sources[index].file.path = path;
        }
    }
}
