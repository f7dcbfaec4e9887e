//! A student's script of functions, which the problem's commands source and then call.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::shell::commands_in;
use super::source::{Source, identifiers};
use crate::model::{Data, Note, NoteKind, Problem};

fn defined_in(script: &str) -> impl Iterator<Item = &str> {
    let definition = pattern!(r"(?m-u)(?:^|[;}])\s*(?:function +(\w+)|(\w+) *\( *\))");
    definition.captures_iter(script).map(|found| found.extract::<1>().1[0])
}

/// The functions of the reference that the problem's own commands and scripts call.
pub fn shell_functions_of(problem: &Problem) -> Vec<String> {
    let reference = problem.reference_files().unwrap_or_default();
    let scripts: String =
        reference.iter().filter(|file| file.extension() == "sh").map(read_text).collect();
    if scripts.is_empty() {
        return Vec::new();
    }
    let commands = problem.cases.iter().filter_map(|case| Some(case.kind.command()?.to_owned()));
    let given =
        problem.handin.supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files));
    let mut callers: Vec<_> = commands.chain(given.filter_map(commands_in)).collect();
    // A stand-in would pass a case that asks whether the function is defined.
    if callers
        .iter()
        .any(|text| pattern!(r"(?-u)\b(?:type |declare -[fF]|command -v )").is_match(text))
    {
        return Vec::new();
    }
    callers.retain(|text| pattern!(r#"(?m)(?:^|[;&'" ])(?:source|\.) +[^ ;|&]"#).is_match(text));
    let is_called = |name: &&str| {
        callers.iter().any(|text| {
            identifiers(text).any(|word| word == *name) && !defined_in(text).any(|own| own == *name)
        })
    };
    defined_in(&scripts).filter(is_called).map(str::to_owned).collect()
}

fn is_own_script(source: &Source) -> bool {
    !source.supplied && source.file.extension() == "sh"
}

/// Makes a call of one of the `asked_for` functions end the shell, if the student has not written it.
/// Otherwise `! is_even 3` would pass, and so would a program of the machine's such as `factor`.
pub fn fail_where_lacking(sources: &mut [Source], asked_for: &[String]) {
    if asked_for.is_empty() {
        return;
    }
    let scripts: String = sources
        .iter()
        .filter(|own| is_own_script(own))
        .map(|own| read_text(&own.file) + "\n")
        .collect();
    let lacking = asked_for.iter().filter(|name| !defined_in(&scripts).any(|own| own == *name));
    let stand_in = |name| format!("\n{name}() {{ echo '{name} is not defined' >&2; exit 127; }}");
    let stand_ins = String::from_iter(lacking.map(stand_in));
    for script in sources.iter_mut().filter(|own| is_own_script(own) && !stand_ins.is_empty()) {
        script.file.data = Data::new(read_text(&script.file) + &stand_ins);
    }
}

/// A test for whether the script with this `name` was started, and not sourced.
fn is_started(name: &str) -> String {
    format!("[ \"${{0##*/}}\" = {name:?} ]")
}

/// Skips the last lines of a sourced script, where they only call one of the `asked_for` functions.
pub fn skip_trials(sources: &mut [Source], asked_for: &[String], notes: &mut Vec<Note>) {
    for script in sources.iter_mut().filter(|own| is_own_script(own) && !asked_for.is_empty()) {
        let text = read_text(&script.file);
        let is_trial = |line: &str| {
            !line.contains(['{', '}', '\\'])
                && (line.starts_with("echo ")
                    || asked_for.iter().any(|name| line.split(' ').next() == Some(name)))
        };
        let last = text.split_inclusive('\n').rev();
        let last = last.take_while(|line| {
            line.trim().is_empty() || line.starts_with('#') || is_trial(line.trim_end())
        });
        let (kept, skipped) = text.split_at(text.len() - last.map(str::len).sum::<usize>());
        if skipped.lines().any(is_trial) {
            let is_started = is_started(script.file.name());
            script.file.data = Data::new(format!("{kept}if {is_started}; then\n{skipped}\nfi\n"));
            let text = format!(
                "The lines that try out {} were not run where it is sourced.",
                script.file.path
            );
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Keeps only the functions and variables of a script that the problem sources. To guard the rest may
/// be a part of the task, so the reading is in doubt. Where it is started, all of it runs.
pub fn keep_only_definitions(sources: &mut [Source], notes: &mut Vec<Note>) {
    for script in sources.iter_mut().filter(|own| is_own_script(own)) {
        let text = read_text(&script.file);
        let setting = pattern!(r"(?-u)^(?:\s*$|#|\w+=|(?:declare|readonly|export|source|\.) )");
        let mut is_in_function = false;
        let is_kept = |line: &&str| {
            let opens = !is_in_function && defined_in(line).next().is_some();
            let is_kept = is_in_function || opens || setting.is_match(line);
            let closes = line.starts_with('}') || opens && line.trim_end().ends_with('}');
            is_in_function = (is_in_function || opens) && !closes;
            is_kept
        };
        let kept: String = text.split_inclusive('\n').filter(is_kept).collect();
        if kept != text && defined_in(&kept).next().is_some() {
            let first_line =
                text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
            let is_started = is_started(script.file.name());
            let kept =
                format!("{first_line}\nif ! {is_started}; then\n{kept}\nreturn 0\nfi\n{text}");
            (script.file.data, script.is_in_doubt) = (Data::new(kept), true);
            let text = format!("Only the definitions in {} were run.", script.file.path);
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}
