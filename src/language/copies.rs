//! Leaving out identical copies, such as the `Sum (1).java` that a second download leaves.

use std::collections::{HashMap, HashSet};

use super::PlanRequest;
use super::dependencies::{imports, read_text};
use super::source::{LARGEST_SOURCE, has_source_name, module_names};
use super::table::{is_listed, is_vendored};
use super::versions::{folder_of, is_hidden, is_in_copied_folder, is_in_old_folder, is_version};
use crate::content::decode;
use crate::model::{Digest, File, Note, NoteKind, list};

pub fn leave_out_copies(files: &mut Vec<File>, request: PlanRequest, notes: &mut Vec<Note>) {
    let is_source = |file: &File| has_source_name(file, request.languages);
    let is_set_aside =
        |file: &File| is_in_copied_folder(&file.path) || is_in_old_folder(&file.path);
    let own = || files.iter().filter(|file| !is_vendored(&file.path) && !is_hidden(&file.path));
    let mut twins: HashMap<_, Vec<&File>> = HashMap::new();
    // Each part is built on its own, and may need its copy of a helper.
    let is_in_place = |file: &File| {
        let layout = request.layout;
        layout.paths.contains(&file.path)
            || layout.enters_several_folders()
                && layout.entered.contains(folder_of(&file.path).trim_end_matches('/'))
    };
    for file in own().filter(|file| file.data.len > 0 && !is_in_place(file)) {
        let kind = if is_source(file) { file.extension() } else { file.name() };
        twins.entry((kind, content(file, is_source(file)))).or_default().push(file);
    }
    twins.retain(|_, same| same.len() > 1);
    if twins.is_empty() {
        return;
    }
    let sources = own().chain(&request.handin.supplied).filter(|file| is_source(file));
    let mut imports: Vec<_> = sources.map(|file| imports(file, &read_text(file))).collect();
    let is_project_file = |file: &&File| {
        request
            .languages
            .iter()
            .any(|language| language.markers.iter().any(|name| name == file.name()))
    };
    imports.extend(own().filter(is_project_file).map(read_text));
    let imported: HashSet<_> = imports.iter().flat_map(|text| module_names(text)).collect();
    // Where the compiler is given every file, it is the content that counts, and not the path.
    let is_compiled_anyway = |file: &File| {
        let mut languages = request.languages.iter();
        languages.any(|language| {
            language.extensions.iter().any(|own| own == file.extension())
                && language.build.iter().any(|word| word == "{sources}")
        })
    };
    let is_used = |file: &File| {
        imported.contains(file.stem()) || is_listed(file.stem(), |facts| &facts.test_stems)
    };

    let mut copies = Vec::new();
    for same in twins.values_mut() {
        same.sort_by_key(|file| {
            let standing = (!request.names(&file.path), is_set_aside(file), !is_used(file));
            (standing, !file.stem().eq_ignore_ascii_case("main"), file.path.len(), &file.path)
        });
        let original = same[0];
        let is_spare = |file: &&&File| match is_source(file) {
            _ if request.names(&file.path) => false,
            true if is_compiled_anyway(file) && file.name() == original.name() => true,
            true if !is_used(file) => true,
            true => is_set_aside(file) && is_version(&file.path, &original.path),
            false => is_set_aside(file) && !is_set_aside(original),
        };
        let spare = same[1..].iter().filter(is_spare);
        copies
            .extend(spare.map(|file| (file.path.clone(), original.path.clone(), is_source(file))));
    }
    copies.sort();
    let told = copies.iter().filter(|(.., is_source)| *is_source);
    let told: Vec<_> = told.map(|(copy, original, _)| format!("{copy} (of {original})")).collect();
    if told.is_empty() {
        return;
    }
    let text = match told.as_slice() {
        [only] => format!("An identical copy was left out: {only}."),
        _ => format!("Identical copies were left out: {}.", list(&told, 5)),
    };
    notes.push(Note::new(NoteKind::CopyLeftOut, text));
    let copies: HashSet<_> = copies.into_iter().map(|(copy, ..)| copy).collect();
    files.retain(|file| !copies.contains(&file.path));
}

/// The digest of a file. That of source does not depend on its encoding or its line ends.
fn content(file: &File, is_source: bool) -> Digest {
    let bytes = (is_source && file.data.len <= LARGEST_SOURCE).then(|| file.data.bytes().ok());
    bytes.flatten().map_or(file.data.digest, |bytes| Digest::of(&decode(&bytes).trim_end()))
}
