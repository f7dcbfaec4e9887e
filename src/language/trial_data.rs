//! Leaves out the data that a student's own trials left in the hand-in.

use std::collections::HashSet;

use super::dependencies::read_text;
use super::gather::leave_out;
use super::leftovers::{Leftovers, writes_file};
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden};
use super::{Plan, PlanRequest, Reading, c, lost_folder};
use crate::model::{Data, File, Note, NoteKind, file_name, list, may_be_needed};

fn is_own_data(source: &Source, request: PlanRequest) -> bool {
    !source.supplied
        && source.text.is_empty()
        && !source.is_runnable()
        && !c::is_header(&source.file)
        && !is_vendored(&source.file.path)
        && !request.names(&source.file.path)
}

/// Leaves out the files that the program is to write, so that an old one passes no case. A guess keeps
/// those that it only reads, and a bold one empties those that it may read first. It may as well be a
/// mistake to need such a file, so those readings are in doubt.
pub fn leave_out_old_output(
    sources: &mut Vec<Source>,
    request: PlanRequest,
    reading: Reading,
    notes: &mut Vec<Note>,
) {
    let code = || sources.iter().filter(|own| !own.supplied).map(|own| &own.text);
    let is_old = |own: &&Source| {
        let stem = own.file.stem().trim_end_matches(char::is_numeric);
        is_own_data(own, request)
            && (request.leftovers.written.contains(&own.file.path)
                || request.leftovers.matches_output(&own.file)
                || request.leftovers.is_written_by_reference(&own.file)
                    && !code().any(|text| text.contains(stem)))
    };
    let is_only_read = |path: &String| {
        let mut naming =
            code().flat_map(|text| text.lines()).filter(|line| line.contains(path)).peekable();
        naming.peek().is_some() && naming.all(|line| line.contains("open(") && !writes_file(line))
    };
    let old = sources.iter().filter(is_old).map(|own| own.file.path.clone());
    let (emptied, rest): (Vec<_>, Vec<_>) = old
        .partition(|path| reading.is_bold() && code().any(|text| text.contains(file_name(path))));
    let (kept, dropped): (Vec<_>, Vec<_>) = rest.into_iter().partition(|path| {
        let is_unnamed = || !code().any(|text| text.contains(file_name(path)));
        reading.guesses()
            && (request.leftovers.may_be_own_data && is_only_read(path)
                || request.leftovers.only_asked_for.contains(path) && is_unnamed())
    });
    for own in sources.iter_mut() {
        let path = &own.file.path;
        let text = if kept.contains(path) {
            format!("The program kept its {path}, which it does not write.")
        } else if emptied.contains(path) {
            own.file.data = Data::new(match read_text(&own.file).trim().chars().next() {
                Some('[') => "[]",
                Some('{') => "{}",
                _ => "",
            });
            format!("The program started with an empty {path}.")
        } else {
            continue;
        };
        notes.push(Note::new(NoteKind::ReadAs, text));
        own.is_in_doubt = true;
    }
    if !dropped.is_empty() {
        let paths = list(&dropped, 5);
        let text = format!("This was left out, since the program is to write it: {paths}.");
        notes.push(Note::new(NoteKind::UnusedLeftOut, text));
        let why = "the cases expect the program to write it";
        leave_out(sources, why, |own| dropped.contains(&own.file.path));
    }
}

/// Keeps a student's sample out of the working folder of the few cases that do not replace it. The
/// build still has it, since a Makefile may try the program on it.
pub fn withhold_usual_samples(plan: &mut Plan, request: PlanRequest, notes: &mut Vec<Note>) {
    let is_sample =
        |own: &mut File| request.leftovers.usual.contains(&own.path) && !request.names(&own.path);
    let paths = list(plan.data.extract_if(.., is_sample).map(|file| file.path), 5);
    if !paths.is_empty() {
        let text = format!("This was left out, since the cases bring their own: {paths}.");
        notes.push(Note::new(NoteKind::UnusedLeftOut, text));
    }
}

/// Leaves out the samples for every case alike. Were each case to choose, a wrong program could pass
/// some with its data and the others without.
pub fn leave_out_samples(sources: &mut Vec<Source>, request: PlanRequest, notes: &mut Vec<Note>) {
    let samples = samples(sources, request);
    if !samples.is_empty() {
        let text =
            format!("The program started without what its trials had left: {}.", list(&samples, 5));
        notes.push(Note::new(NoteKind::UnusedLeftOut, text));
        leave_out(sources, "a trial may have left it", |own| samples.contains(&own.file.path));
    }
}

/// The paths of the data that a program may do better without: a sample of what some case supplies,
/// or else what the program itself writes, such as the list that it keeps between runs.
fn samples(sources: &[Source], request: PlanRequest) -> Vec<String> {
    let data: Vec<_> = sources
        .iter()
        .filter(|own| {
            is_own_data(own, request) && !request.leftovers.written.contains(&own.file.path)
        })
        .collect();
    if data.is_empty() {
        return Vec::new();
    }
    let code = sources.iter().filter(|own| !own.supplied && !is_vendored(&own.file.path));
    let docstring = pattern!(r#"(?ms)^[ \t]*(?:""".*?"""|'''.*?''')"#);
    let texts: Vec<_> = code.map(|own| docstring.replace_all(&own.text, "")).collect();
    let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    let writing: Vec<_> = lines.iter().filter(|line| writes_file(line)).collect();
    let words: HashSet<_> = writing.iter().flat_map(|line| identifiers(line)).collect();
    // The name may be in a constant.
    let constant = pattern!(r#"(?-u)(\w+)(?:\[\])?[ =]+(?:Path\()?["']([\w./-]+)["']"#);
    let joined = pattern!(r#"(\w+) *= *(?:os\.)?[Pp]ath.*["']([0-9A-Za-z_-]+\.[0-9a-z]+)["']"#);
    let unquoted = pattern!(r"(?-u)^(\w+)=([\w./-]+\.\w+)$");
    let constants = lines.iter().flat_map(|line| {
        constant.captures_iter(line).chain(joined.captures(line)).chain(unquoted.captures(line))
    });
    let constants = constants.filter(|found| words.contains(&found[1]));
    let named: HashSet<_> = constants.map(|found| found[2].to_owned()).collect();
    let Leftovers { given, folders, has_wildcard, makes_files, made, .. } = request.leftovers;
    // A program that lists its folder finds a README there too.
    let lists = pattern!(
        r"listdir|scandir|iterdir|glob\b|os\.walk|(?:read|open)_?dir|directory_iterator|listFiles|Files\.(?:list|walk)|exec[lv]|(?m-u:(?:^\s*|\$\(|`)(?:ls|find)\b| in (?:[!-~]*/)?\*|/\*\.)"
    );
    let is_listed = (!given.is_empty() || *makes_files)
        && (*has_wildcard || lines.iter().any(|line| lists.is_match(line)));
    // A contest's habit is to read such a file in place of standard input, where it is found.
    let stands_for_input = |file: &File| {
        pattern!(r"(?i-u)^(?:(?:in|input|test|sample)[_\d]*\.txt|\w+\.inp?)$").is_match(file.name())
            && sources
                .iter()
                .any(|own| own.text.contains(file.name()) || own.text.contains(".inp\""))
    };
    let is_in_made_folder = |file: &File| {
        let mut making = lines.iter().filter(|line| lost_folder::makes_folders(line));
        let folder = file.path.split_once('/').map(|(folder, _)| folder);
        folder.is_some_and(|folder| making.any(|line| identifiers(line).any(|word| word == folder)))
    };
    let is_sample = |file: &&File| {
        let is_comment = |line: &str| {
            ["# ", "//", "/*", "* "].iter().any(|own| line.trim_start().starts_with(own))
        };
        let is_named = || lines.iter().any(|line| line.contains(file.stem()) && !is_comment(line));
        given.contains(&file.path)
            || stands_for_input(file)
            || is_in_made_folder(file) && !lines.iter().any(|line| line.contains(file.name()))
            || made.iter().any(|folder| file.path.starts_with(folder))
            || (is_listed || folders.contains(folder_of(&file.path))) && !is_named()
    };
    let is_saved = |file: &&File| {
        named.iter().any(|path| file_name(path) == file.name())
            || writing.iter().any(|line| line.contains(file.name()))
    };
    // Beside a sample, what the program writes may well be data that it needs.
    let files = data.iter().map(|own| &own.file);
    let has_sample = files.clone().any(|file| is_sample(&file));
    let has_saved = files.clone().any(|file| is_saved(&file));
    // The name may reach the line that writes by a longer way, and in parts.
    let strings = lines.iter().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let strings: String = strings.collect();
    let is_spelt = |file: &File| {
        file.stem().split(['_', '-']).any(|part| part.len() > 2 && strings.contains(part))
            || lines.iter().any(|line| {
                line.contains(file.name()) || line.split(['"', '\'']).any(|own| own == file.stem())
            })
    };
    let may_be_saved = |file: &&File| {
        !writing.is_empty() && may_be_needed(&file.path) && !is_hidden(&file.path) && is_spelt(file)
    };
    let is_left = |file: &&File| match (has_sample, has_saved) {
        (true, _) => is_sample(file),
        (false, true) => is_saved(file),
        (false, false) => may_be_saved(file),
    };
    let left: Vec<_> = files.clone().filter(is_left).collect();
    // A file may have been copied to the path by which the program knows it.
    let is_copy = |file: &&File| {
        left.iter()
            .any(|own| own.data.digest == file.data.digest && file.path.ends_with(own.name()))
    };
    files.filter(is_copy).map(|file| file.path.clone()).collect()
}
