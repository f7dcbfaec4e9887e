//! The paths at which a case expects no file of the student's, since it supplies or awaits its own.

use std::collections::{HashMap, HashSet};

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shell;
use super::source::{identifiers, is_own_code};
use super::versions::folder_of;
use crate::model::{Case, File, Kind, Problem, file_name};

/// The paths in the working folder about which the cases have something to say.
#[derive(Default)]
pub struct Leftovers {
    /// The files that some case supplies.
    pub(super) given: HashSet<String>,
    /// Those of them that most cases supply, so that the others are about their absence.
    pub(super) usual: HashSet<String>,
    /// The folders of those files and of the problem's own, each with its final slash.
    pub(super) folders: HashSet<String>,
    /// Whether some command gives the program the files that match a pattern.
    pub(super) has_wildcard: bool,
    /// Whether some command starts the program among files that it has just made.
    pub(super) makes_files: bool,
    /// The folders that commands make, each with its final slash.
    pub(super) made: HashSet<String>,
    /// The files that some case names in the program's arguments.
    pub(super) passed: HashSet<String>,
    /// The files that a case or a driver has the program write, and then reads.
    pub(super) written: HashSet<String>,
    /// Those of them of which a command only asks whether they are there, so that they may be a part of the hand-in.
    pub(super) only_asked_for: HashSet<String>,
    /// The folder and the ending of each pattern that a command looks at once the program has run.
    written_patterns: Vec<(String, String)>,
    /// Whether a program may need one of those as its own data: commands alone have not shown them to be output.
    pub(super) may_be_own_data: bool,
    /// The text of a reference that writes files, where a command or a call may look at them.
    writing_reference: String,
    /// The names of the files that the reference has, or that the problem supplies.
    kept: HashSet<String>,
}

impl Leftovers {
    pub(super) fn has(&self, path: &str) -> bool {
        self.given.contains(path) || self.written.contains(path)
    }

    /// Whether a command would take `file` for the program's output by a pattern.
    pub(super) fn matches_output(&self, file: &File) -> bool {
        let matches = |(folder, ending): &(String, String)| {
            folder_of(&file.path) == folder && file.path.ends_with(ending)
        };
        self.written_patterns.iter().any(matches)
            && !self.kept.contains(file.name())
            && !is_document(file.name())
    }

    /// Whether the reference may write the file at `path`, since it names that and does not have it.
    pub(super) fn is_written_by_reference(&self, file: &File) -> bool {
        let (text, start) =
            (&self.writing_reference, file.stem().trim_end_matches(char::is_numeric));
        let is_numbered = || {
            start.len() < file.stem().len()
                && start.len() > 1
                && ["{", "%", "$", "\"", "'"]
                    .iter()
                    .any(|sign| text.contains(&format!("{start}{sign}")))
        };
        !file.extension().is_empty()
            && !self.kept.contains(file.name())
            && !self.given.contains(&file.path)
            && (text.contains(file.name()) || is_numbered())
    }

    /// What the reference has may be a part of the answer, and so is no leftover.
    pub fn of(problem: &Problem) -> Self {
        let (reference, supplied) = (problem.reference_files(), &problem.handin.supplied);
        let kept = kept_names(problem);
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
        let holds_no_answer = |path: &&String| {
            let mut own = reference
                .unwrap_or_default()
                .iter()
                .filter(|file| supplied.iter().all(|given| given.path != file.path));
            !own.any(|file| folder_of(&file.path) == folder_of(path))
        };
        let paths =
            given.iter().chain(supplied.iter().map(|file| &file.path).filter(holds_no_answer));
        let folders = paths.map(|path| folder_of(path)).filter(|folder| !folder.is_empty());
        let commands = || problem.cases.iter().filter_map(|case| case.kind.command());
        let made = commands()
            .flat_map(|line| pattern!(r"(?-u)\bmkdir(?: -p)? ([\w-]+)").captures_iter(line));
        let made = made.map(|found| format!("{}/", &found[1]));
        let is_answer = |folder: &String| {
            let files = reference.unwrap_or_default().iter().map(|file| &file.path);
            files.chain(&problem.handin.required).any(|path| path.starts_with(folder))
        };
        let looks = |case: &Case| !matches!(case.kind, Kind::Run(_));
        let texts =
            reference.filter(|_| problem.cases.iter().any(looks)).unwrap_or_default().iter();
        let texts = texts.filter(|file| {
            is_own_code(file, &problem.settings.languages) || file.extension() == "sh"
        });
        Self {
            may_be_own_data: has_reference
                || problem.cases.iter().any(|case| case.kind.command().is_none()),
            writing_reference: texts.map(read_text).filter(|text| writes_file(text)).collect(),
            kept: kept.iter().map(|name| (*name).to_owned()).collect(),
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
            only_asked_for: commands()
                .filter(|line| !has_reference && !line.contains("{run}"))
                .filter_map(|line| {
                    Some(
                        pattern!(r"(?-u)&& test -[efs] ([\w./-]+)\s*\z").captures(line)?[1]
                            .to_owned(),
                    )
                })
                .collect(),
            written_patterns: commands().flat_map(patterns_after_run).collect(),
            usual: counts.into_keys().cloned().collect(),
            folders: folders.map(str::to_owned).collect(),
            written: written_paths(problem)
                .into_iter()
                .filter(|path| is_free(path) && !given.contains(path))
                .collect(),
            given: given.into_iter().filter(is_free).collect(),
        }
    }
}

/// The names of the files that `problem` supplies, or that its reference has as a part of the answer.
fn kept_names(problem: &Problem) -> HashSet<&str> {
    // The author's own trial may have left a file in the reference.
    let own = problem.reference_files().unwrap_or_default();
    let is_handed_in = |file: &File| {
        let mut commands = problem.cases.iter().filter_map(|case| case.kind.command());
        commands.any(|line| {
            line.contains(file.name())
                && read_after_run(&with_named_starts_as_run(line, |_| false)).is_empty()
        })
    };
    let is_output = |file: &File| {
        is_saved_by(file, own)
            && lines_naming(file, own).iter().all(|line| writes_file(line))
            && !is_handed_in(file)
    };

    own.iter()
        .filter(|file| !is_output(file))
        .chain(&problem.handin.supplied)
        .map(File::name)
        .collect()
}

/// The paths that the drivers and the cases of `problem` may have the program write.
fn written_paths(problem: &Problem) -> Vec<String> {
    let (has_reference, supplied) = (problem.reference_files().is_some(), &problem.handin.supplied);
    let drivers = supplied.iter().filter(|file| is_own_code(file, &problem.settings.languages));
    let written = drivers.flat_map(|file| written_in(&read_text(file), has_reference));
    let written = written.chain(problem.cases.iter().flat_map(|case| match &case.kind {
        Kind::Call(call) => {
            [written_in(&call.code, has_reference), read_after_call(&call.code)].concat()
        }
        Kind::Command(own) if !own.line.contains('!') => {
            let given = || supplied.iter().chain(&case.files);
            let as_run = |script: &str| {
                with_named_starts_as_run(script, |name| given().any(|own| own.name() == name))
            };
            // Since the reference has passed without them, a wider search finds no part of the answer.
            if has_reference {
                return read_after_run(&as_run(
                    &shell::scripts_behind(&own.line, given()).join("\n"),
                ));
            }
            let (by_name, mut paths) = (as_run(&own.line), read_after_run(&own.line));
            if by_name.contains("{run}") && !by_name.contains('>') {
                paths.extend(written_in(&by_name, false));
            }
            paths
        }
        _ => Vec::new(),
    }));
    // Without either, a database may be the answer itself.
    let is_answer_known = has_reference || !problem.handin.required.is_empty();
    let made = pattern!(r"(?-u)(?:\bsqlite3(?: -\w+)*|\bmkfifo|\bln -s [\w./-]+|>>) +(\w[\w./-]*)");
    let commands =
        problem.cases.iter().filter_map(|case| case.kind.command()).filter(|_| is_answer_known);
    let made = commands.flat_map(|line| made.captures_iter(line)).map(|found| found[1].to_owned());
    written.chain(made.filter(|path| !problem.handin.required.contains(path))).collect()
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
    // What a pipe's output is compared with may be the student's own.
    let code = pattern!(r"(?-u)\| *(?:diff|cmp)(?: +[\w./-]+)+").replace_all(code, "");
    let written = data_files_in(&code).filter(|&(_, is_output)| is_any || is_output);
    written.map(|(path, _)| path.to_owned()).collect()
}

/// Returns `script` with `{run}` where it starts a student's program by its name.
pub fn with_named_starts_as_run(script: &str, is_given: impl Fn(&str) -> bool) -> String {
    let start = pattern!(
        r"(?m-u)\b(?:python[\d.]*(?: -[uBOEI]+)*|node|(?:ba)?sh) +(?:\./)?([\w-]+\.(?:py|js|sh))|(?:^|\B)\./(a\.out|[\w-]+(?:[ ;)]|$))|\b(?:make(?: -s)?|cargo) (run)\b|\bjava (?:-cp [!-~]+ )?([A-Z]\w*)"
    );
    let replace = |found: &regex::Captures| {
        let (whole, [name]) = found.extract();
        let bare = name.trim_end_matches([' ', ';', ')']);
        if is_given(bare) {
            whole.to_owned()
        } else {
            format!("{{run}} {}", name[bare.len()..].trim())
        }
    };
    start.replace_all(&shell::with_starts_as_run(script), replace).into_owned()
}

/// Whether `file` is data that the code among `files` writes.
pub fn is_saved_by(file: &File, files: &[File]) -> bool {
    is_data(file) && lines_naming(file, files).iter().any(|line| writes_file(line))
}

fn is_data(file: &File) -> bool {
    ["txt", "csv", "tsv", "json", "dat", "db", "log", "out"].contains(&file.extension())
}

fn lines_naming(file: &File, files: &[File]) -> Vec<String> {
    let texts = files.iter().filter(|own| !is_data(own)).map(read_text);
    let naming = |text: String| {
        Vec::from_iter(text.lines().filter(|line| line.contains(file.name())).map(str::to_owned))
    };
    texts.flat_map(naming).collect()
}

/// Whether `code` has one of the usual ways to write a file.
pub fn writes_file(code: &str) -> bool {
    pattern!(
        r#"dbm|[(,] *["'][wa]b?\+?["']\)|open.*["'][wa]b?\+?["']|ofstream|ios::(?:out|app)|(?:File|Print)Writer|FileOutputStream|(?:write|append)File|write_text|write_bytes|Files\.write|to_csv|fs::write|OpenOptions|shelve\.open|File::create|sqlite3\.connect|(?:echo|printf) .*>>"#
    ).is_match(code)
}

/// The files that a command looks at once the program has run, or that are named as its output.
fn read_after_run(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once("{run}") else { return Vec::new() };
    // What the program's output is compared with may be the student's own.
    let saved = pattern!(r"(?-u)^[ <\w./-]*> *([\w./-]+)").captures(rest);
    let compares_output = |step: &str| {
        let mut words = step.split_whitespace();
        matches!(words.next(), Some("diff" | "cmp"))
            && words.any(|word| saved.as_ref().is_some_and(|own| word == &own[1]))
    };
    let steps = rest.split([';', '\n']).flat_map(|step| step.split("&&"));
    let later = steps.skip(1).filter(|step| !step.contains("{run}") && !compares_output(step));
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
        let is_output = |path: &&str| !is_document(path);
        Vec::from_iter(paths.filter(is_output).map(str::to_owned))
    };
    let read = later.flat_map(named_in).filter(|path| !is_input(path));
    read.chain(written_in(line, false)).collect()
}

/// The folder and the ending of each pattern for data that `line` gives a tool once the program has run.
fn patterns_after_run(line: &str) -> Vec<(String, String)> {
    let line = with_named_starts_as_run(line, |_| false);
    let later = line.rsplit_once("{run}").and_then(|(_, rest)| rest.split_once([';', '&', '\n']));
    let pattern = pattern!(
        r"(?-u) (?:((?:\w+/)*)\*(\.(?:txt|csv|tsv|json|dat|log|out))\b|((?:\w+/)+)\*()(?: |$))"
    );
    let found = pattern.captures_iter(later.map_or("", |(_, later)| later));
    found.map(|found| found.extract::<2>().1.map(str::to_owned).into()).collect()
}

/// The files that a case's `code` itself opens, once it has called a function for its effect.
fn read_after_call(code: &str) -> Vec<String> {
    let opened = pattern!(r#"(?-u)\b(?:open|Path|exists|isfile|getsize)\(["']([\w/.-]+)["']"#);
    let later = after_first_effect(code).unwrap_or_default();
    opened
        .captures_iter(later)
        .map(|found| found[1].to_owned())
        .filter(|path| !is_document(path))
        .collect()
}

/// Whether a file of this name is usually written by hand.
pub(super) fn is_document(path: &str) -> bool {
    pattern!(r"(?i-u)\.(?:md|pdf)$|readme|write[_-]?up|reflection|^(?:authors?|answers|questions|requirements|config|settings)\.").is_match(path)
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
