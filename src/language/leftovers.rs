//! The data that a student's own trials left in the hand-in, where a case expects no such file.

use std::collections::{HashMap, HashSet};

use super::dependencies::read_text;
use super::gather::leave_out;
use super::pattern::pattern;
use super::source::{Source, identifiers, is_own_code};
use super::table::is_vendored;
use super::versions::{folder_of, is_hidden};
use super::{Plan, PlanRequest, c};
use crate::model::{
    Case, Data, File, Kind, Note, NoteKind, Problem, file_name, list, may_be_needed,
};

/// The paths in the working folder about which the cases have something to say.
#[derive(Default)]
pub struct Leftovers {
    /// The files that some case supplies.
    given: HashSet<String>,
    /// Those of them that most cases supply, so that the others are about their absence.
    usual: HashSet<String>,
    /// The folders of those files, each with its final slash.
    folders: HashSet<String>,
    /// Whether some command gives the program the files that match a pattern.
    has_wildcard: bool,
    /// Whether some command starts the program among files that it has just made.
    makes_files: bool,
    /// The folders that commands make, each with its final slash.
    made: HashSet<String>,
    /// The files that some case names in the program's arguments.
    pub(super) passed: HashSet<String>,
    /// The files that a case or a driver has the program write, and then reads.
    pub(super) written: HashSet<String>,
}

impl Leftovers {
    pub(super) fn has(&self, path: &str) -> bool {
        self.given.contains(path) || self.written.contains(path)
    }

    /// What the reference has may be a part of the answer, and so is no leftover.
    pub fn of(problem: &Problem) -> Self {
        let (reference, supplied) = (problem.reference_files(), &problem.handin.supplied);
        let kept: HashSet<_> =
            reference.unwrap_or_default().iter().chain(supplied).map(File::name).collect();
        let is_free = |path: &String| !kept.contains(file_name(path));
        let given = problem.cases.iter().flat_map(|case| &case.files);
        let mut counts = HashMap::<&String, usize>::new();
        given.for_each(|file| *counts.entry(&file.path).or_default() += 1);
        let given: HashSet<_> = counts.keys().map(|path| (*path).clone()).collect();
        let is_rule =
            |case: &&Case| case.kind.command().is_some_and(|line| !line.contains("{run}"));
        let runs = problem.cases.iter().filter(|case| !is_rule(case)).count();
        counts.retain(|path, count| (runs / 2 + 1..runs).contains(count) && is_free(path));
        let has_reference = reference.is_some();
        let folders = given.iter().map(|path| folder_of(path)).filter(|folder| !folder.is_empty());
        let drivers = supplied.iter().filter(|file| is_own_code(file, &problem.settings.languages));
        let written = drivers.flat_map(|file| written_in(&read_text(file), has_reference));
        let written = written.chain(problem.cases.iter().flat_map(|case| match &case.kind {
            Kind::Call(call) => {
                [written_in(&call.code, has_reference), read_after_call(&call.code)].concat()
            }
            Kind::Command(own) if own.line.contains("{run}") && !own.line.contains('!') => {
                read_after_run(&own.line)
            }
            _ => Vec::new(),
        }));
        let commands = || problem.cases.iter().filter_map(|case| case.kind.command());
        let made = commands()
            .flat_map(|line| pattern!(r"(?-u)\bmkdir(?: -p)? ([\w-]+)").captures_iter(line));
        let made = made.map(|found| format!("{}/", &found[1]));
        let is_answer = |folder: &String| {
            let files = reference.unwrap_or_default().iter().map(|file| &file.path);
            files.chain(&problem.handin.required).any(|path| path.starts_with(folder))
        };
        Self {
            passed: problem
                .cases
                .iter()
                .flat_map(|case| {
                    let paths = case.files.iter().chain(supplied).map(|file| &file.path);
                    let outputs = case.kind.expected_files().iter().map(|(path, _)| path);
                    paths.chain(outputs).filter(|path| case.kind.passes_path(path)).cloned()
                })
                .collect(),
            makes_files: commands().any(|line| line.contains("touch ") || line.contains("mkdir ")),
            made: made.filter(|folder| !is_answer(folder)).collect(),
            has_wildcard: problem
                .cases
                .iter()
                .filter_map(|case| case.kind.command())
                .any(|line| line.contains("{run}") && line.contains(" *")),
            usual: counts.into_keys().cloned().collect(),
            folders: folders.map(str::to_owned).collect(),
            written: written.filter(|path| is_free(path) && !given.contains(path)).collect(),
            given: given.into_iter().filter(is_free).collect(),
        }
    }
}

/// Each name of a data file in `code`, and whether the code around it shows that it is for output.
fn data_files_in(code: &str) -> impl Iterator<Item = (&str, bool)> {
    let path = pattern!(
        r#"(?i-u)((?:save|writ|export|dump|append)\w*\([\w ,&]*["']|\b(?:out|save|dest|te?mp)\w*(?:\[\])?[ =]+(?:Path\()?["'])?([\w/-]+\.(?:txt|csv|tsv|json|dat|bin|db|log|pkl|out|ppm|pgm|html))\b"#
    );
    path.captures_iter(code).filter_map(|found| {
        let path = found.get(2)?.as_str();
        let name = file_name(path).to_lowercase();
        let is_named_so = ["out.", "output", "result"].iter().any(|start| name.starts_with(start));
        Some((path, found.get(1).is_some() || is_named_so))
    })
}

/// The files that the problem's `code` has the program write. With `is_any`, these are all that it
/// names: a reference has passed without them, so none is a part of the answer.
fn written_in(code: &str, is_any: bool) -> Vec<String> {
    let written = data_files_in(code).filter(|&(_, is_output)| is_any || is_output);
    written.map(|(path, _)| path.to_owned()).collect()
}

/// The files that a command looks at once the program has run, or that are named as its output.
fn read_after_run(line: &str) -> Vec<String> {
    let (before, rest) = line.split_once("{run}").unwrap_or_default();
    let steps = rest.split([';', '\n']).flat_map(|step| step.split("&&"));
    let later = steps.skip(1).filter(|step| !step.contains("{run}"));
    // What is given as input, or compared with a pipe's output, may be the student's own.
    let is_input = |path: &String| {
        before.contains(path.as_str())
            || rest
                .split([';', '&', '\n'])
                .take(1)
                .flat_map(|run| run.split('<').skip(1))
                .any(|own| own.trim_start().starts_with(path.as_str()))
    };
    let named_in = |step: &str| {
        let paths = pattern!(r"(?-u)\w[\w/.-]*\.\w+").find_iter(step).map(|path| path.as_str());
        let is_output = |path: &&str| ![".md", ".pdf"].iter().any(|end| path.ends_with(end));
        Vec::from_iter(paths.filter(is_output).map(str::to_owned))
    };
    let read = later.flat_map(named_in).filter(|path| !is_input(path));
    read.chain(written_in(line, false)).collect()
}

/// The files that a case's `code` itself opens, once it has called a function for its effect.
fn read_after_call(code: &str) -> Vec<String> {
    let opened = pattern!(r#"(?-u)\b(?:open|Path|exists|isfile|getsize)\(["']([\w/.-]+)["']"#);
    let later = after_first_effect(code).unwrap_or_default();
    opened.captures_iter(later).map(|found| found[1].to_owned()).collect()
}

fn after_first_effect(code: &str) -> Option<&str> {
    let effect = pattern!(r"(?m)^[0-9A-Za-z_.]+\(.*?\) *[;\n]").find(code.trim_end())?;
    Some(&code[effect.end()..])
}

/// The student's `data` files that may already hold what one step of `case` saves for the next. Either
/// the `reference` names them without having them and they share a word with the case, or all their
/// words are the case's.
pub fn saved_before<'a>(case: &Case, data: &'a [File], reference: &[File]) -> Vec<&'a File> {
    let steps = match &case.kind {
        _ if data.is_empty() => return Vec::new(),
        Kind::Command(own) if own.line.matches("{run}").count() > 1 => &own.line,
        Kind::Call(call) if after_first_effect(&call.code).is_some() => &call.code,
        _ => return Vec::new(),
    };
    let words: HashSet<_> = identifiers(steps).collect();
    let is_saved = |file: &&File| {
        let text = read_text(file);
        let is_named = reference.iter().any(|own| read_text(own).contains(file.name()));
        identifiers(&text).any(|word| words.contains(word))
            && (is_named || identifiers(&text).all(|word| words.contains(word)))
    };
    let is_own = |file: &&File| {
        file.data.len <= 1 << 16 && reference.iter().all(|own| own.name() != file.name())
    };
    data.iter().filter(is_own).filter(is_saved).collect()
}

fn is_own_data(source: &Source, request: PlanRequest) -> bool {
    !source.supplied
        && source.text.is_empty()
        && !source.is_runnable()
        && !c::is_header(&source.file)
        && !is_vendored(&source.file.path)
        && !request.names(&source.file.path)
}

/// Leaves out the files that the program is to write, so that an old one passes no case.
pub fn leave_out_old_output(
    sources: &mut Vec<Source>,
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let is_old = |own: &Source| {
        is_own_data(own, request)
            && !own.is_in_doubt
            && request.leftovers.written.contains(&own.file.path)
    };
    let paths = list(sources.iter().filter(|own| is_old(own)).map(|own| &own.file.path), 5);
    if !paths.is_empty() {
        let text = format!("This was left out, since the program is to write it: {paths}.");
        notes.push(Note::new(NoteKind::UnusedLeftOut, text));
        leave_out(sources, "the cases expect the program to write it", is_old);
    }
}

/// Empties the files that the program is to write, where it may read them first. It may as well be a
/// mistake to need such a file, so the reading is in doubt.
pub fn empty_old_output(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    for index in 0..sources.len() {
        let File { path, .. } = &sources[index].file;
        let names_it = |own: &Source| !own.supplied && own.text.contains(file_name(path));
        if !(is_own_data(&sources[index], request)
            && request.leftovers.written.contains(path)
            && sources.iter().any(names_it))
        {
            continue;
        }
        notes.push(Note::new(
            NoteKind::ReadAs,
            format!("The program started with an empty {path}."),
        ));
        let seed = match read_text(&sources[index].file).trim().chars().next() {
            Some('[') => "[]",
            Some('{') => "{}",
            _ => "",
        };
        (sources[index].file.data, sources[index].is_in_doubt) = (Data::new(seed), true);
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
            is_own_data(own, request)
                && !(own.is_in_doubt && request.leftovers.written.contains(&own.file.path))
        })
        .collect();
    if data.is_empty() {
        return Vec::new();
    }
    let writes = pattern!(
        r#"dbm|[(,] *["'][wa]b?\+?["']\)|open.*["'][wa]b?\+?["']|ofstream|ios::(?:out|app)|(?:File|Print)Writer|FileOutputStream|(?:write|append)File|write_text|write_bytes|Files\.write|to_csv|fs::write|OpenOptions|shelve\.open|File::create|sqlite3\.connect|(?:echo|printf) .*>>"#
    );
    let code = sources.iter().filter(|own| !own.supplied && !is_vendored(&own.file.path));
    let docstring = pattern!(r#"(?ms)^[ \t]*(?:""".*?"""|'''.*?''')"#);
    let texts: Vec<_> = code.map(|own| docstring.replace_all(&own.text, "")).collect();
    let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    let writing: Vec<_> = lines.iter().filter(|line| writes.is_match(line)).collect();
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
    let is_sample = |file: &&File| {
        let is_comment = |line: &str| {
            ["# ", "//", "/*", "* "].iter().any(|own| line.trim_start().starts_with(own))
        };
        let is_named = || lines.iter().any(|line| line.contains(file.stem()) && !is_comment(line));
        given.contains(&file.path)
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
