//! What a program finds around it on its author's machine, apart from its data: empty folders, its
//! own sources, and what its build made.

use std::collections::BTreeSet;

use super::arrange::clashes;
use super::lost_folder;
use super::reading::Leniency;
use super::source::{Source, module_names};
use super::table::{builtin, is_vendored};
use super::versions::folder_of;
use super::{Plan, PlanRequest, c};
use crate::model::{Data, File, file_name};

/// Only so many of a hand-in's folders are looked for in its code.
const MOST_FOLDERS: usize = 200;

fn code<'s>(sources: &'s [Source]) -> impl Iterator<Item = &'s str> + Clone {
    let own = sources.iter().filter(|own| !own.text.is_empty() && !is_vendored(&own.file.path));
    own.map(|source| source.text.as_str())
}

/// Adds the folders that were handed in, that hold nothing now, and that the code names. The usual
/// reading adds none if the code makes folders, since that may fail on one that exists.
pub fn add_empty_folders(
    plan: &mut Plan,
    sources: &[Source],
    handed_in: &[File],
    leniency: Leniency,
) {
    if leniency.folders.is_empty() {
        return;
    }
    // Folders that wrap the program have been taken away.
    let mut own = sources.iter().filter(|own| !own.supplied && !own.text.is_empty());
    let wrapper = own.find_map(|source| {
        let rests = handed_in.iter().filter_map(|file| file.path.strip_suffix(&source.file.path));
        rests.filter(|rest| rest.is_empty() || rest.ends_with('/')).min_by_key(|rest| rest.len())
    });
    // A folder that the program makes may have been emptied of what a trial left there.
    let was_emptied = |folder: &File| {
        let path = format!("{}{}", wrapper.unwrap_or(""), folder.path);
        leniency.reading.is_bold() && handed_in.iter().any(|file| file.path.starts_with(&path))
    };
    let paths = leniency.folders.iter().filter_map(|path| path.strip_prefix(wrapper.unwrap_or("")));
    let is_empty = |path: &&str| !plan.files.iter().any(|file| clashes(&file.path, path));
    let is_named = |path: &&str| {
        let name = file_name(path);
        let starts_path = |text: &str| {
            let mut places = text.match_indices(name).map(|(start, _)| text.split_at(start));
            places.any(|(before, rest)| {
                rest[name.len()..].starts_with(['/', '\\'])
                    && (before.ends_with(['"', '\'', ' ', '>', '\n', '\t'])
                        || before.ends_with("./"))
            })
        };
        let is_word =
            |text| leniency.reading.guesses() && module_names(text).any(|word| word == name);
        code(sources).any(|text| text.contains(name) && (starts_path(text) || is_word(text)))
    };
    let wanted = paths.take(MOST_FOLDERS).filter(is_empty).filter(is_named);
    let wanted: Vec<_> =
        wanted.map(|path| File::new(format!("{path}/"), Data::default())).collect();
    let is_in_the_way = || {
        (!leniency.reading.tidies() || wanted.iter().any(was_emptied))
            && code(sources).any(lost_folder::makes_folders)
    };
    if !wanted.is_empty() && !is_in_the_way() {
        plan.files.extend_from_slice(&wanted);
        plan.data.extend(wanted);
    }
}

/// The words in the strings of `source`. Without `guess`, only a call that starts or opens something
/// counts, since a program that lists its folder must find nothing more there.
fn named_in<'s>(source: &'s Source, guess: bool) -> impl Iterator<Item = &'s str> {
    let acts =
        ["execl", "execv", "system(", "open(", "spawn", "ftok(", "Process", ".exec(", "fstream"];
    let lines = source.text.lines().map(str::trim_start);
    let lines = lines.filter(|line| !c::is_include_line(line) && !line.starts_with(['/', '*']));
    let calls = lines.flat_map(move |line| {
        let starts = acts.into_iter().flat_map(|word| line.match_indices(word));
        let calls = starts.filter_map(|(start, _)| line[start..].split(");").next());
        calls.chain(guess.then_some(line))
    });
    let strings = calls.flat_map(|call| call.split(['"', '\'']).skip(1).step_by(2));
    let words = strings
        .flat_map(|text| text.split([' ', '<', '>', '|', ';']))
        .filter(|word| !word.is_empty());
    words.chain(source.text.contains("(__FILE__").then_some(&*source.file.path))
}

/// Puts into the working folder the sources that the code starts or opens by their paths, and lists
/// what else it names that the build may make.
pub fn add_named_files(
    plan: &mut Plan,
    sources: &[Source],
    request: PlanRequest,
    Leniency { reading, folders, .. }: Leniency,
) {
    let own = sources.iter().filter(|own| own.language.is_some() || own.is_c_family());
    let own = own.filter(|own| !is_vendored(&own.file.path));
    let words = own.clone().flat_map(|own| named_in(own, reading.guesses()));
    // A bare word may be the program's name in a prompt.
    let words = words.filter(|word| {
        reading.guesses()
            || word.contains(['.', '/'])
            || *word == "java" && plan.language.name == "java"
    });
    let paths: BTreeSet<_> = words.map(|word| word.trim_start_matches("./")).collect();
    let is_free = |path: &str| !plan.data.iter().any(|file| clashes(&file.path, path));
    // A script that starts another script is given all of them elsewhere.
    let has_compiled = own.clone().any(|own| !own.is_interpreted());
    let is_named = |own: &&Source| {
        let path = own.file.path.as_str();
        paths.contains(path) && is_free(path) && (has_compiled || !own.is_interpreted())
    };
    let named: Vec<_> = sources.iter().filter(is_named).map(|own| own.file.clone()).collect();
    let made = plan.script.split(|c: char| c.is_whitespace() || ":=>".contains(c));
    let made: BTreeSet<_> = made.map(file_name).filter(|name| !name.is_empty()).collect();
    let may_be_made = |path: &&&str| {
        (**path == "a.out" || made.contains(file_name(path)))
            && !request.outputs.iter().any(|output| output == *path)
            && !request.leftovers.has(path)
    };
    let mut built: Vec<_> = paths.iter().filter(may_be_made).map(|path| path.to_string()).collect();
    if plan.language.name == "java" && paths.contains("java") {
        built.push(CLASSES.into());
    }
    let starts = |own: &Source| {
        ["execl", "execv", "popen(", "\"./", "posix_spawn"]
            .iter()
            .any(|word| own.text.contains(word))
    };
    if reading.guesses() && !made.is_empty() && own.clone().any(starts) {
        built.push(PROGRAMS.into());
    }
    plan.built_data = built;
    plan.data.extend(named);
    if reading.guesses() {
        add_named_folders(plan, sources, &paths, folders);
    }
}

/// Puts into the working folder each of the hand-in's `folders` that one of the code's `paths` lists or lies in. A
/// language that a problem has added may look there for any of its sources.
fn add_named_folders(
    plan: &mut Plan,
    sources: &[Source],
    paths: &BTreeSet<&str>,
    folders: &[String],
) {
    let is_added = !plan.language.extensions.is_empty()
        && builtin().iter().all(|own| own.name != plan.language.name);
    let is_listed = |file: &&File| {
        let folder = folder_of(&file.path).trim_end_matches('/');
        is_added
            || !folder.is_empty() && paths.iter().any(|path| path.trim_end_matches('/') == folder)
    };
    let own = sources.iter().filter(|own| !own.supplied && !is_vendored(&own.file.path));
    let listed = own.map(|own| &own.file).filter(is_listed).cloned();
    // A path may be joined from its parts, and the folders that wrap the program are in none.
    let parts = BTreeSet::from_iter(paths.iter().flat_map(|path| path.split('/')));
    let entered = folders.iter().take(MOST_FOLDERS).filter_map(|folder| {
        let named = Vec::from_iter(folder.split('/').skip_while(|part| !parts.contains(part)));
        let is_named = !named.is_empty() && named.iter().all(|part| parts.contains(part));
        is_named.then(|| File::new(named.join("/") + "/", Data::default()))
    });
    for added in listed.chain(entered) {
        if !plan
            .data
            .iter()
            .any(|own| own.path.starts_with(&added.path) || clashes(&own.path, &added.path))
        {
            plan.data.push(added);
        }
    }
}

/// This stands for every executable in [`Plan::built_data`].
const PROGRAMS: &str = "*";
/// This stands for every class file in [`Plan::built_data`].
const CLASSES: &str = "*.class";

impl Plan {
    /// Whether the program looks in its working folder for this file, which the build made.
    pub fn looks_for(&self, built: &File) -> bool {
        let is_it = |path: &String| {
            *path == built.path
                || path == PROGRAMS && built.executable
                || path == CLASSES && built.extension() == "class"
        };
        self.built_data.iter().any(is_it)
    }
}
