//! Leaving out the files that a tool wrote into a project, and that could be taken for the program.

use bstr::ByteSlice;

use super::pattern::pattern;
use super::source::has_source_name;
use super::table::{all_facts, is_listed, is_vendored};
use super::versions::{folder_of, is_hidden};
use super::{PlanRequest, java, javascript};
use crate::content::{MARKERS, decode};
use crate::model::{File, Note, NoteKind};

/// Removes the files that `is_unwanted` picks, unless the problem names them, and logs `reason`.
fn leave_out(
    files: &mut Vec<File>,
    request: PlanRequest,
    reason: &str,
    is_unwanted: impl Fn(&File) -> bool,
) -> Vec<File> {
    let is_left_out = |file: &mut File| is_unwanted(file) && !request.names(&file.path);
    let left_out: Vec<_> = files.extract_if(.., is_left_out).collect();
    for file in &left_out {
        log::debug!("leaving out {}: {reason}", file.path);
    }
    left_out
}

pub fn leave_out_generated(files: &mut Vec<File>, request: PlanRequest) {
    let is_source = |file: &File| {
        has_source_name(file, request.languages)
            && !is_hidden(&file.path)
            && !is_vendored(&file.path)
    };
    let markers = files.iter().filter(|file| MARKERS.contains(&file.name()));
    let holds_no_work = |marker: &&File| {
        let is_inside = |file: &File| file.path.starts_with(folder_of(&marker.path));
        let is_program = |file: &File| is_source(file) || file.executable;
        files.iter().any(|file| is_program(file) && !is_inside(file))
            && !files.iter().any(|file| is_source(file) && is_inside(file))
    };
    let marked: Vec<_> =
        markers.filter(holds_no_work).map(|marker| folder_of(&marker.path).to_owned()).collect();
    leave_out(files, request, "a build tool or a virtual environment made it", |file| {
        MARKERS.contains(&file.name()) || is_under(file, &marked)
    });
    leave_out_own_archives(files, request);

    let outputs = output_folders(files.iter());
    let written = files.iter().filter(|file| is_source(file) && !is_under(file, &outputs));
    let mut written: Vec<_> = written.map(|file| file.extension().to_owned()).collect();
    written.dedup();
    if written.is_empty() {
        return;
    }
    leave_out(files, request, "it is in a folder of build output", |file| {
        let is_foreign = is_source(file) && !written.iter().any(|own| own == file.extension());
        is_under(file, &outputs)
            && (is_foreign || is_listed(file.extension(), |facts| &facts.libraries))
    });

    // Javadoc, Doxygen and coverage tools write pages with scripts, in folders of their own.
    let pages = files.iter().filter(|file| file.name() == "index.html");
    let mut sites: Vec<_> = pages.map(|page| folder_of(&page.path).to_owned()).collect();
    let others: Vec<_> =
        files.iter().filter(|file| is_source(file) && !javascript::is_source(file)).collect();
    sites.retain(|site| {
        !others.is_empty() && !others.iter().any(|file| file.path.starts_with(site))
    });
    leave_out(files, request, "it belongs to a web page", |file| {
        let is_report =
            ["lcov-report/", "htmlcov/"].iter().any(|folder| file.path.contains(folder));
        javascript::is_source(file) && (is_report || is_under(file, &sites))
            || ["docs/conf.py", "docs/source/conf.py"].iter().any(|path| file.path.ends_with(path))
    });
}

/// An archive of an earlier build would fill in for a source that has since been lost.
fn leave_out_own_archives(files: &mut Vec<File>, request: PlanRequest) {
    if files.iter().all(|file| file.extension() != "jar") {
        return;
    }
    let sources = files.iter().filter(|file| java::is_source(file));
    let classes = Vec::from_iter(sources.map(|file| format!("{}.class", file.stem())));
    let archive = pattern!(r"(?:^|/)(?:dist|target|build/libs|out/artifacts/[^/]+)/[^/]+\.jar$");
    let has_own_class = |bytes: &[u8]| classes.iter().any(|name| bytes.contains_str(name));
    leave_out(files, request, "it is the project's own archive", |file| {
        archive.is_match(&file.path) && file.data.bytes().is_ok_and(|bytes| has_own_class(&bytes))
    });
}

pub fn is_under(file: &File, folders: &[String]) -> bool {
    folders.iter().any(|folder| file.path.starts_with(folder))
}

/// The folders into which the IDEs and build tools whose project files are among `files` build.
pub fn output_folders<'a>(files: impl Iterator<Item = &'a File> + Clone) -> Vec<String> {
    let mut folders = Vec::new();
    for (ending, names) in all_facts().flat_map(|facts| &facts.output_folders) {
        for project in
            files.clone().filter(|file| file.name().ends_with(ending) && !is_vendored(&file.path))
        {
            folders.extend(names.iter().map(|name| format!("{}{name}/", folder_of(&project.path))));
        }
    }
    folders
}

/// Leaves out a project file at the top that holds one of `signs`, which show that a tool wrote it
/// for the author's machine.
pub fn leave_out_build_file(
    files: &mut Vec<File>,
    request: PlanRequest,
    signs: &[&str],
    notes: &mut Vec<Note>,
) {
    let is_generated = |file: &File| {
        request.languages.iter().any(|language| language.markers.contains(&file.path))
            && file.data.head(1 << 14).is_ok_and(|head| {
                let text = decode(&head);
                signs.iter().any(|sign| text.contains(sign))
            })
    };
    for file in leave_out(files, request, "a tool wrote it for another machine", is_generated) {
        let text = format!(
            "{} was written by a tool for another machine, so the sources were compiled without it.",
            file.path
        );
        notes.push(Note::new(NoteKind::BuildFileLeftOut, text));
    }
}
