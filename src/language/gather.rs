//! Reading a submission's files, and putting them under the names that their build expects.

use std::io;

use bstr::ByteSlice;

use super::entry::{self, Source};
use super::{PlanRequest, Unplanned, java};
use crate::content::decode;
use crate::model::{Data, File, Handin, Language, MIB, file_name, list, split_extension};

/// Larger files are data, whatever their names.
const LARGEST_SOURCE: u64 = 16 * MIB;

/// Whether a file on its own could be a program.
pub fn is_runnable(name: &str, head: &[u8], languages: &[Language]) -> bool {
    language_of(name, "", languages).is_some()
        || is_native(head)
        || crate::content::normalise(head).starts_with(b"#!")
}

fn is_native(head: &[u8]) -> bool {
    let magic: &[&[u8]] =
        if cfg!(target_vendor = "apple") { &[b"\xcf\xfa\xed\xfe"] } else { &[b"\x7fELF"] };
    magic.iter().any(|magic| head.starts_with(magic))
}

fn language_of<'a>(
    name: &str,
    first_line: &str,
    languages: &'a [Language],
) -> Option<&'a Language> {
    let extension = split_extension(name).1;
    let with = |extension: &str| {
        let fits = |language: &&Language| {
            language.extensions.iter().any(|own| own == extension)
                && language
                    .shebang
                    .as_ref()
                    .is_none_or(|word| first_line.starts_with("#!") && first_line.contains(word))
        };
        // The last wins, so that a problem's own language can take over an extension.
        languages.iter().rfind(fits)
    };
    with(extension).or_else(|| with(&extension.to_lowercase()))
}

/// The student's own files, under the names that the problem and the language ask for.
pub fn gather<'a>(files: &[File], request: PlanRequest<'a>) -> Result<Vec<Source<'a>>, Unplanned> {
    let required = &request.handin.required;
    let mut files = unwrap(files, request.handin);
    for name in required {
        bring_to(name, required.len() == 1, &mut files);
    }
    let has_modules = files
        .iter()
        .any(|file| file.extension().eq_ignore_ascii_case("py") && file.path != "__init__.py");
    let is_in_the_way = |file: &File| {
        // What an earlier run left behind is not this one's output.
        request.outputs.contains(&file.path)
            // It would make test runners take the working folder for a package.
            || file.path == "__init__.py" && (has_modules || file.data.len == 0)
            // Programs run from the class path, and an IDE's module may ask for its test framework.
            || file.name() == "module-info.java"
    };
    files.retain(|file| required.contains(&file.path) || !is_in_the_way(file));
    let mut sources = files
        .into_iter()
        .map(|file| read(file, false, request.languages))
        .collect::<Result<Vec<_>, _>>()?;
    let absent: Vec<_> = required
        .iter()
        .filter(|&name| !sources.iter().any(|source| source.file.path == *name))
        .collect();
    if !absent.is_empty() {
        let found = list(sources.iter().map(|source| &source.file.path), 5);
        return Err(Unplanned::Missing(format!(
            "{} must be handed in; found {}",
            list(absent, 5),
            if found.is_empty() { "no files" } else { &found }
        )));
    }
    // What was built elsewhere must not stand in for source that does not build here.
    if sources.iter().any(|source| source.language.is_some()) {
        sources.retain(|source| {
            !(source.native && ["", "out", "exe", "bin"].contains(&source.file.extension())
                || source.file.extension() == "class")
        });
    }
    // The student's own unit tests need a framework that the build does not have.
    sources.retain(|source| required.contains(&source.file.path) || !source.is_framework_test());
    for index in 0..sources.len() {
        let source = &sources[index];
        if source.file.extension() == "java"
            && let Some(public) = java::outline(&entry::code(&source.text)).public
        {
            let path = format!(
                "{}{public}.java",
                source.file.path.strip_suffix(source.file.name()).unwrap_or_default()
            );
            if !sources.iter().any(|other| other.file.path == path) {
                sources[index].file.path = path;
            }
        }
    }
    Ok(sources)
}

/// Takes away a folder that wraps everything but a README, as archives often have.
fn unwrap(files: &[File], handin: &Handin) -> Vec<File> {
    let is_document = |file: &File| {
        !file.path.contains('/')
            && (["md", "pdf", "doc", "docx"].contains(&file.extension())
                || file.stem().eq_ignore_ascii_case("readme"))
    };
    let mut files = files.to_vec();
    while let Some((folder, _)) = files.iter().find_map(|file| file.path.split_once('/')) {
        let prefix = format!("{folder}/");
        let mut named = handin.required.iter().chain(handin.supplied.iter().map(|file| &file.path));
        let imports = [
            format!("from {folder}."),
            format!("from {folder} import"),
            format!("import {folder}."),
        ];
        let is_in_package = |file: &File| {
            file.extension() == "py"
                && file
                    .data
                    .head(1 << 16)
                    .is_ok_and(|text| imports.iter().any(|line| text.contains_str(line)))
                && !files.iter().any(|other| {
                    other.path == format!("{prefix}{folder}.py")
                        || other.path.starts_with(&prefix.repeat(2))
                })
        };
        if named.any(|path| path.starts_with(&prefix))
            || !files.iter().all(|file| file.path.starts_with(&prefix) || is_document(file))
            || files.iter().any(is_in_package)
        {
            break;
        }
        files = lift(&prefix, files);
    }
    files
}

/// Moves the files under `prefix` up to the top, over any of the same names.
fn lift(prefix: &str, files: Vec<File>) -> Vec<File> {
    let (mut inner, mut outer): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.path.starts_with(prefix));
    inner.iter_mut().for_each(|file| drop(file.path.drain(..prefix.len())));
    outer.retain(|file| !inner.iter().any(|other| clashes(&file.path, &other.path)));
    inner.append(&mut outer);
    inner
}

/// Whether two paths cannot both exist.
pub fn clashes(a: &str, b: &str) -> bool {
    a == b
        || a.strip_prefix(b).or_else(|| b.strip_prefix(a)).is_some_and(|rest| rest.starts_with('/'))
}

/// Puts a required file where it belongs, if just one file can be meant: one in a subfolder, or in
/// other capitals; or, if it is `alone` in being required, the only file of its kind.
fn bring_to(name: &str, alone: bool, files: &mut Vec<File>) {
    let only = |test: &dyn Fn(&File) -> bool| match files
        .iter()
        .filter(|file| test(file))
        .collect::<Vec<_>>()[..]
    {
        [file] => Some(file.path.clone()),
        _ => None,
    };
    let namesake = only(&|file| file.name().eq_ignore_ascii_case(file_name(name)));
    let of_its_kind = || {
        only(&|file| {
            alone
                && file.extension() == split_extension(name).1
                && (files.len() == 1 || !["", "txt", "md"].contains(&file.extension()))
        })
    };
    let Some(path) = namesake
        .or_else(of_its_kind)
        .filter(|_| !files.iter().any(|file| clashes(&file.path, name)))
    else {
        return;
    };
    let folder = if name.contains('/') {
        ""
    } else {
        path.strip_suffix(file_name(&path)).unwrap_or_default()
    };
    *files = lift(folder, std::mem::take(files));
    if let Some(file) = files.iter_mut().find(|file| file.path == path[folder.len()..]) {
        name.clone_into(&mut file.path);
    }
}

/// Source and scripts become clean UTF-8, as their authors saw them.
pub fn read(mut file: File, supplied: bool, languages: &[Language]) -> io::Result<Source<'_>> {
    let head = file.data.head(256)?.into_owned();
    let first = decode(&head);
    let language = language_of(file.name(), first.lines().next().unwrap_or(""), languages);
    let native = is_native(&head) && !["o", "so"].contains(&file.extension());
    let is_marker = languages.iter().any(|language| language.markers.contains(&file.path));
    let mut text = String::new();
    if (language.is_some() || is_marker || first.starts_with("#!") || is_header(&file))
        && file.data.len <= LARGEST_SOURCE
        && !native
    {
        let bytes = file.data.bytes()?;
        text = decode(&bytes);
        // Python decodes such a file itself.
        let declares_encoding = std::str::from_utf8(&bytes).is_err()
            && !bytes.contains(&0)
            && text.lines().take(2).any(|line| line.starts_with('#') && line.contains("coding"));
        if text.as_bytes() != &*bytes && !declares_encoding {
            file.data = Data::new(&text);
        }
    }
    file.executable |= native || text.starts_with("#!");
    Ok(Source { file, language: language.filter(|_| !native), text, native, supplied })
}

pub fn is_header(file: &File) -> bool {
    ["h", "hpp", "hh"].contains(&file.extension())
}
