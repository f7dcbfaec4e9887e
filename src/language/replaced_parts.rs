//! What a student has added to their own copy of the driver, and loses when the problem's replaces it.

use std::collections::HashSet;

use super::clashes::defined_in;
use super::dependencies::read_text;
use super::pattern::pattern;
use super::source::identifiers;
use super::{c, java, python};
use crate::model::File;

/// Says so if the driver or another of the student's `files` uses something that only such a copy declares.
pub fn part_in_replaced_file(files: &[File], supplied: &[File]) -> Option<String> {
    let is_code =
        |file: &&File| c::is_source(file) || ["java", "rs", "py"].contains(&file.extension());
    let is_replaced = |file: &File| supplied.iter().any(|given| given.name() == file.name());
    let (copies, others): (Vec<_>, Vec<_>) =
        files.iter().filter(is_code).partition(|own| is_replaced(own));
    let is_changed =
        |copy: &&&File| supplied.iter().all(|given| given.data.digest != copy.data.digest);
    copies.iter().filter(is_changed).find_map(|copy| {
        let mut names = Vec::from_iter(declared_in(copy));
        let drivers = || supplied.iter().filter(is_code);
        for file in others.iter().copied().chain(drivers()) {
            let (known, text) = (declared_in(file), read_text(file));
            // A Python driver only imports what it asks for.
            let is_asked_for = |name: &str| {
                others.is_empty() && file.extension() == "py" && !defines(&text, name) && defines(&read_text(copy), name)
            };
            names.retain(|name| !known.contains(name) || is_asked_for(name));
        }
        let users = others.iter().copied().filter(|own| can_reach(own, copy));
        let users = users.chain(drivers().filter(|given| given.name() == copy.name()));
        let code: String = users.map(|own| c::blanked(&read_text(own)) + "\n").collect();
        let is_used = |name: &String| identifiers(&code).any(|word| word == name);
        let name = names.into_iter().filter(is_used).min()?;
        Some(format!("it needs {name} from its own {}, which the problem's replaces; move that to another of its files", copy.path))
    })
}

/// Says so if the first error in `log` is that one of the student's `files` lacks a variable, a macro
/// or a header that it got from their own main file, which the driver replaces.
pub fn part_in_own_main(log: &str, files: &[File], supplied: &[File]) -> Option<String> {
    let is_supplied = |name: &str| supplied.iter().any(|given| given.name() == name);
    let lack = pattern!(
        r"(?m)^(?:\S*/)?([^\s:/]+):\S* (?:error: [‘'](\w+)[’'] (?:undeclared|was not declared|does not name)|undefined reference to `(\w+)'|error: cannot find symbol\n.*\n.*\n *symbol: *[a-z]+ (\w+).*\n *location: class (\w+))|^error.*cannot find [a-z ,]+`(\w+)` in (?:the crate root|this scope)\n *--> (?:\S*/)?([^\s:/]+)"
    );
    let found = lack.captures(log)?;
    let group = |indices: &[usize]| {
        indices.iter().find_map(|&index| found.get(index)).map(|own| own.as_str())
    };
    let (user, name) = (group(&[1, 7])?, group(&[2, 3, 4, 6])?);
    let offers_it = |copy: &&File| {
        let is_changed = supplied.iter().all(|given| given.data.digest != copy.data.digest);
        let (text, code) = (read_text(copy), c::blanked(&read_text(copy)));
        let is_main =
            is_supplied(copy.name()) || c::is_source(copy) && c::find_main(&text).is_some();
        let is_member = || {
            let inherits = |file: &File| {
                let text = read_text(file);
                file.name() == user
                    && [format!("extends {}", copy.stem()), format!(".{}.*;", copy.stem())]
                        .iter()
                        .any(|sign| text.contains(sign))
            };
            (group(&[5]) == Some(copy.stem()) || files.iter().any(inherits))
                && code.split([';', '{', '}']).any(|own| {
                    own.contains("static ")
                        && identifiers(own)
                            .take_while(|word| *word != "main")
                            .any(|word| word == name)
                })
        };
        let is_of_library = || log.contains(&format!("std::{name}")) || name == "string";
        let opens_library = text
            .split_once("using namespace std")
            .or_else(|| text.split_once(&format!("using std::{name};")))
            .is_some_and(|(_, rest)| rest.contains(user));
        let is_out_of_reach = user.ends_with(".rs")
            && !files.iter().any(|file| {
                file.name() == user
                    && ["super::", "crate::"].iter().any(|sign| read_text(file).contains(sign))
            });
        let is_imported = code
            .lines()
            .any(|line| line.starts_with("use ") && identifiers(line).any(|word| word == name));
        is_changed
            && !is_out_of_reach
            && is_main
            && (is_member()
                || is_imported
                || opens_library && is_of_library()
                || defined_in([*copy].into_iter()).contains(name))
    };
    let copy = files.iter().find(offers_it).filter(|copy| {
        !is_supplied(user) && copy.name() != user && files.iter().any(|file| file.name() == user)
    })?;
    Some(format!(
        "it needs {name} from its own {}, which the driver replaces; move that to another of its files",
        copy.path
    ))
}

fn defines(python: &str, name: &str) -> bool {
    [format!("def {name}("), format!("class {name}")].iter().any(|sign| python.contains(sign))
}

/// A Python module sees another's names only by importing it.
fn can_reach(user: &File, copy: &File) -> bool {
    let imports = |word| read_text(user).contains(&format!("{word} {}", copy.stem()));
    copy.extension() != "py" || ["import", "from"].into_iter().any(imports)
}

fn declared_in(file: &File) -> HashSet<String> {
    let code = c::blanked(&read_text(file));
    if java::is_source(file) {
        java::type_names(&code).map(str::to_owned).collect()
    } else if file.extension() == "py" {
        python::bound_names(std::slice::from_ref(file)).into_iter().collect()
    } else if c::is_source(file) {
        c::global_functions(&code).into_iter().collect()
    } else {
        pattern!(r"(?-u)\bmod (\w+);")
            .captures_iter(&code)
            .map(|found| found[1].to_owned())
            .collect()
    }
}
