//! Refusing a kit that would give away a secret through a file that visible cases need.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use super::error::{ExportError, refuse};
use crate::content::normalise;
use crate::model::{Case, Data, Digest, File, Problem, Tool};

fn contents(case: &Case) -> impl Iterator<Item = &Data> {
    let written = case.kind.expected_files().iter().filter_map(|(_, data)| data.as_ref());
    let placed = case.files.iter().map(|file| &file.data);
    [&case.input]
        .into_iter()
        .chain(case.kind.expected())
        .chain(case.kind.prints())
        .chain(written)
        .chain(placed)
}

/// The digests of the file as it is, and as a case would read it: without a BOM or CRLF.
fn digests(file: &File) -> io::Result<[Digest; 2]> {
    Ok([file.data.digest, Digest::of_bytes(&normalise(&file.data.bytes()?))])
}

/// Whether the case's command, arguments or code has the file's name, or its stem, as a word.
fn names(case: &Case, file: &File) -> bool {
    let texts = case.kind.source();
    let is_break = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let stem = file.stem().split(is_break).next_back().unwrap_or_default();
    !stem.is_empty() && texts.iter().flat_map(|text| text.split(is_break)).any(|word| word == stem)
}

fn tools(kit: &Problem) -> BTreeMap<&str, &[File]> {
    let checkers = kit.cases.iter().flat_map(|case| &case.settings.checker);
    let sources = checkers.flat_map(|own| own.tools()).filter_map(|tool| match tool {
        Tool::Source { name, files, .. } => Some((name.as_str(), &**files)),
        Tool::Builtin(_) => None,
    });
    sources.collect()
}

/// The checkers and interactors whose source is in the kit.
pub fn checkers(kit: &Problem) -> impl Iterator<Item = &str> {
    tools(kit).into_keys()
}

/// Refuses a kit that holds a secret. `whole` is the prepared problem, and `kit` what students would get of it.
pub fn refuse_leaks(whole: &Problem, kit: &Problem) -> Result<(), ExportError> {
    super::suites::refuse_hidden_tests(whole, kit)?;
    let shared: Vec<_> =
        kit.handin.supplied.iter().chain(tools(kit).into_values().flatten()).collect();
    let open: HashSet<_> = kit.cases.iter().flat_map(contents).map(|data| data.digest).collect();
    let mut given = HashMap::new();
    for file in shared {
        given.extend(digests(file)?.map(|digest| (digest, file)));
    }
    let is_in_kit = |digest: &Digest| given.contains_key(digest) || open.contains(digest);

    for (role, tool) in [("reference", &whole.reference), ("generator", &whole.generator)] {
        let Some(Tool::Source { name, files, entry }) = tool else { continue };
        // Only the entry file is checked, since a header or a module may also be given to students.
        let own = files.iter().filter(|file| entry.as_ref().is_none_or(|e| *e == file.path));
        let own = own.map(digests).collect::<io::Result<Vec<_>>>()?;
        if own.iter().all(|digests| digests.iter().any(is_in_kit)) {
            return refuse(
                whole,
                format!(
                    "the kit would hold the {role} {name}, as a part of `files` or of a checker; keep it apart from those"
                ),
            );
        }
    }
    for case in whole.cases.iter().filter(|case| case.hidden) {
        let mut secret = contents(case).filter(|data| data.len > 0 && !open.contains(&data.digest));
        let copied = secret.find_map(|data| given.get(&data.digest).copied());
        let named = || {
            let is_own = |file: &&File| !kit.cases.iter().any(|visible| names(visible, file));
            kit.handin.supplied.iter().filter(|file| names(case, file)).find(is_own)
        };
        if let Some(file) = copied.or_else(named) {
            return refuse(
                whole,
                format!(
                    "the kit would hold {}, which belongs to the hidden case `{}`; give it in that case's own `files`, not in the problem's or with a checker",
                    file.path, case.name
                ),
            );
        }
    }
    Ok(())
}
