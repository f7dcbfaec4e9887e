//! The folders of a hand-in that have a Makefile of their own, as `cd part1 && make` needs.

use std::collections::{BTreeSet, HashMap};

use super::PlanRequest;
use super::make::is_makefile;
use super::source::Source;
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden};
use crate::model::File;

/// Each takes a pass over all sources.
const MOST: usize = 20;

/// Lets `fit` change the whole hand-in, and then each such folder that Make may enter, as if that were the whole.
/// It is also told the folder.
pub fn for_each<'a>(
    sources: &mut Vec<Source<'a>>,
    request: PlanRequest<'a>,
    mut fit: impl FnMut(&mut Vec<Source<'a>>, &str),
) {
    fit(sources, "");
    for folder in folders(sources, request).into_iter().take(MOST) {
        let places: HashMap<_, _> =
            sources.iter().map(|own| own.file.path.clone()).zip(0..).collect();
        let lift = |mut source: Source<'a>| {
            source.file.path.drain(..folder.len());
            let is_unread =
                !source.supplied && is_makefile(&source.file.path) && source.text.is_empty();
            let read =
                is_unread.then(|| Source::read(source.file.clone(), false, request.languages));
            read.and_then(Result::ok).unwrap_or(source)
        };
        let inside = sources.extract_if(.., |own| own.file.path.starts_with(&folder));
        let mut inside = Vec::from_iter(inside.map(lift));
        fit(&mut inside, &folder);
        inside.iter_mut().for_each(|own| own.file.path.insert_str(0, &folder));
        sources.append(&mut inside);
        sources.sort_by_key(|own| places.get(&own.file.path).copied().unwrap_or(usize::MAX));
    }
}

fn folders(sources: &[Source], request: PlanRequest) -> BTreeSet<String> {
    let descends = |own: &Source| {
        is_makefile(&own.file.path)
            && ["$(MAKE)", "make "].iter().any(|sign| own.text.contains(sign))
    };
    let may_enter = request.tools.make || sources.iter().any(descends);
    let is_project = |file: &&File| {
        let is_work = is_current(&file.path)
            || file.path.split('/').any(|name| request.layout.has_folder(name));
        may_enter
            && is_makefile(file.name())
            && is_work
            && !is_hidden(&file.path)
            && !is_vendored(&file.path)
    };
    let projects =
        sources.iter().filter(|own| !own.supplied).map(|own| &own.file).filter(is_project);
    projects
        .map(|file| folder_of(&file.path).to_owned())
        .filter(|folder| !folder.is_empty())
        .collect()
}
