//! Builds that fail because a name of the student's own is also used by the problem's source.

use std::collections::BTreeSet;

use super::c;
use super::dependencies::read_text;
use super::lacking_in_build::REMEDY;
use super::other_compiler::top_level_names;
use super::pattern::pattern;
use super::source::identifiers;
use crate::model::{File, file_name};

fn is_compiled(file: &&File) -> bool {
    c::is_source(file) || c::is_header(file) || ["java", "rs"].contains(&file.extension())
}

pub(super) fn defined_in<'a>(files: impl Iterator<Item = &'a File>) -> BTreeSet<String> {
    let definition = pattern!(
        r"(?m-u)(?:\b(?:class|interface|enum|record|struct|union) +(\w+)\s*[{<(:ei]|^(?:pub +)?(?:type|fn|const|static) +(\w+)[<( :]|#define +(\w+)|^(?:typedef [\w *]*?|\} *)(\w+);)"
    );
    let mut names = BTreeSet::new();
    for file in files.filter(is_compiled) {
        let code = c::blanked(&read_text(file));
        names.extend(
            definition.captures_iter(&code).map(|found| found.extract::<1>().1[0].to_owned()),
        );
        if c::is_source(file) || c::is_header(file) {
            names.extend(top_level_names(&code).chain(c::names_with_bodies(&code)));
        }
    }
    names
}

/// Says so if the first error in `log` is about a name that the student defines among `files`, and that
/// is no part of the task. Without a `reference`, only a second definition shows that.
pub fn clash_in_build(
    log: &str,
    files: &[File],
    supplied: &[File],
    reference: &[File],
) -> Option<String> {
    supplied.iter().find(is_compiled)?;
    let is_supplied = |name: &str| supplied.iter().any(|own| own.name() == file_name(name));
    if ["duplicate class", "multiple definition of"].iter().any(|sign| log.contains(sign)) {
        let own = || files.iter().filter(is_compiled).filter(|file| !is_supplied(&file.path));
        let twin = |file: &File| {
            own().find(|other| other.name() == file.name() && other.path != file.path)
        };
        let is_at_fault = |file: &&File| log.contains(file.name());
        if let Some((file, twin)) =
            own().filter(is_at_fault).find_map(|file| Some((file, twin(file)?)))
        {
            return Some(format!(
                "it has both {} and {}, and the driver can use only one; remove the other, {REMEDY}",
                file.path, twin.path
            ));
        }
    }
    let mut starts = pattern!(r"(?m)^(?:[^\s:]+:[0-9:]+ )?error(?:\[E[0-9]+\])?: ").find_iter(log);
    let first = &log[starts.next()?.start()..starts.next().map_or(log.len(), |next| next.start())];
    if let Some(found) = pattern!(r"file not found for module `([0-9A-Za-z_]+)`").captures(first) {
        let module = files.iter().find(|file| file.stem() == &found[1])?;
        return Some(format!(
            "the driver cannot reach its module {}; move that into its file, {REMEDY}",
            module.path
        ));
    }
    let expansion = pattern!(r"([^\s:]+):[0-9:]+ note: in expansion of macro").captures(first);
    let place = expansion.or_else(|| pattern!(r"([^\s:]+):[0-9]+").captures(first))?;
    let place = place.extract::<1>().1[0];
    let is_second = ["redefinition of", "follows non-static", "follows static"]
        .iter()
        .any(|sign| first.contains(sign))
        && supplied.iter().any(|own| first.contains(&format!("{}:", own.name())));
    let is_of_system = first.contains("conflicting types")
        && first.contains("/usr/include/")
        && supplied.iter().any(|own| log.contains(&format!("included from {}:", own.path)));
    if !is_second && !is_of_system && !is_supplied(place) {
        return None;
    }
    let given: String =
        supplied.iter().filter(is_compiled).map(|file| c::blanked(&read_text(file))).collect();
    let own = defined_in(files.iter().filter(|file| !is_supplied(&file.path)));
    let asked_for = defined_in(reference.iter().filter(|file| !is_supplied(&file.path)));
    // A line of source that the compiler quotes holds names which are not at fault.
    let said = first.lines().filter(|line| !pattern!(r"^ *[0-9]* *\||^ {4}|^\t").is_match(line));
    let said = said.map(|line| line.split_once(": ").map_or("", |(_, message)| message));
    let alias = pattern!(r"type alias defined here(?s:.*?)type ([0-9A-Za-z_]+)").captures(first);
    let said = said.chain(alias.map(|found| found.extract::<1>().1[0]));
    let of_problem = defined_in(supplied.iter());
    let is_taken = |name: &str| match reference.is_empty() && !is_second {
        true => {
            of_problem.contains(name)
                || given.contains(&format!("int {name}")) && !given.contains(&format!("{name}("))
        }
        false => identifiers(&given).any(|word| word == name),
    };
    let is_clash = |name: &&str| {
        *name != "main"
            && own.contains(*name)
            && !asked_for.contains(*name)
            && (is_of_system || is_taken(name))
    };
    let name = said.flat_map(identifiers).find(is_clash)?;
    Some(format!("its `{name}` clashes with a name in the problem's source; rename it, {REMEDY}"))
}
