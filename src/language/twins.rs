//! The names that came with a student's own `main`, and that the problem's driver defines too.

use std::collections::BTreeSet;

use super::other_compiler::{rename_words, top_level_names};
use super::source::Source;
use super::{c, java};
use crate::model::{Note, NoteKind, list};

/// Gives other names to those of a file with a `main` of its own, so that both can be built together.
pub fn rename_own_twins(sources: &mut [Source], notes: &mut Vec<Note>) {
    let names_in = |source: &Source| -> BTreeSet<String> {
        let code = c::blanked(&source.text);
        match java::is_source(&source.file) {
            true => java::type_names(&code).map(str::to_owned).collect(),
            false if source.is_c_family() => top_level_names(&code).collect(),
            false => BTreeSet::new(),
        }
    };
    let taken: BTreeSet<_> =
        sources.iter().filter(|own| own.is_driver()).flat_map(names_in).collect();
    let has_own_main = |own: &&mut Source| {
        !own.supplied && (own.is_library || java::is_source(&own.file) && own.has_main())
    };
    for source in sources.iter_mut().filter(|_| !taken.is_empty()).filter(has_own_main) {
        let mut twins = &names_in(source) & &taken;
        twins.retain(|name| name != "main" && name != source.file.stem());
        if !twins.is_empty() && rename_words(source, &twins) {
            let (names, path) = (list(&twins, 5), &source.file.path);
            let text =
                format!("The problem has its own {names}, so that in {path} was kept apart.");
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
