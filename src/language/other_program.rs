//! A hand-in whose usual entry point may not be the answer, such as last week's `main.py`.

use super::dependencies::read_text;
use super::gather::leave_out;
use super::new_project::is_scratch;
use super::pattern::pattern;
use super::source::{Source, is_own_code};
use super::stubs::is_current;
use super::table::is_vendored;
use super::versions::{folder_of, is_in_old_folder, is_named_as_draft, is_version};
use super::{Plan, PlanRequest, entry, scripts};
use crate::model::{File, Language, Note, NoteKind, PROGRAM_DIR};

/// Passes over the entry point for another program that reads input, if the first reads none or only
/// the second is named for the problem. Either may be meant, so the reading is in doubt.
pub fn start_other_program(sources: &mut Vec<Source>, request: PlanRequest, notes: &mut Vec<Note>) {
    if !request.needs_entry || !request.called.is_empty() || !request.handin.entry.is_empty() {
        return;
    }
    let [index] = entry::candidates(sources, request)[..] else { return };
    let usual = &sources[index];
    let path = usual.file.path.clone();
    let is_for_problem = |own: &Source| own.file.stem().eq_ignore_ascii_case(request.problem);
    let may_be_answer = |other: &Source| {
        is_other_program(other, usual)
            && (is_scratch(usual, sources) || is_for_problem(other) && !is_for_problem(usual))
    };
    if usual.supplied || request.names(&path) || !sources.iter().any(may_be_answer) {
        return;
    }
    notes.push(Note::new(NoteKind::ReadAs, format!("The program did not start at {path}.")));
    // Two `main` functions cannot be linked. Elsewhere the other program may use this file.
    if usual.is_c_family() {
        leave_out(sources, "another program may be the answer", |own| own.file.path == path);
    } else {
        sources[index].is_library = true;
    }
    sources.iter_mut().for_each(|source| source.is_in_doubt = true);
}

/// Whether `other` is a program that reads input, and is no version, part, test or tool of `usual`.
fn is_other_program(other: &Source, usual: &Source) -> bool {
    other.has_main()
        && scripts::reads_input(other)
        && !usual.imports(other)
        && stands_apart(other, usual)
}

fn stands_apart(other: &Source, usual: &Source) -> bool {
    let is_old =
        is_version(&other.file.path, &usual.file.path) || is_in_old_folder(&other.file.path);
    let is_aside = other.is_framework_test()
        || scripts::is_named_as_tool(other)
        || pattern!(r"(?i-u)example|sample").is_match(other.file.stem());
    !(other.supplied || other.file.name() == usual.file.name() || is_old || is_aside)
}

/// The paths of those programs among `files` that may be meant in place of the one at `entry`. With
/// `is_called`, a module of definitions is a program too. With `is_asked_for`, `entry` has the name
/// under which the problem is handed in.
pub fn other_programs(
    files: &[File],
    entry: &str,
    languages: &[Language],
    is_called: bool,
    is_asked_for: bool,
) -> Vec<String> {
    let is_code = |file: &&File| {
        is_own_code(file, languages)
            || (file.extension() == "sh" || file.executable) && !is_vendored(&file.path)
    };
    let read = |file: &File| Source::read(file.clone(), false, languages).ok();
    let sources: Vec<_> = files.iter().filter(is_code).filter_map(read).collect();
    let Some(usual) = sources.iter().find(|own| own.file.path == entry) else { return Vec::new() };
    let is_for_checking = |own: &Source| {
        let may_be_program =
            || folder_of(&own.file.path) == folder_of(entry) && !scripts::reads_input(usual);
        scripts::makes_checks(own)
            && !(scripts::only_defines(usual) && scripts::takes_input(&own.text))
            || is_called && own.has_import_of(usual)
            || own.is_test() && !may_be_program()
            || is_named_as_draft(&own.file)
            || pattern!(r"(?i-u)brute|naive|slow").is_match(own.file.stem())
    };
    let text = read_text(&usual.file);
    // A demonstration gives its own values to the program, where a real program hands on the case's.
    let is_its_step = |own: &Source| {
        let pipes_script = pattern!(r"\.sh *\|");
        (usual.imports(own) || text.contains(own.file.name()))
            && (is_asked_for || scripts::takes_input(&text) || pipes_script.is_match(&text))
    };
    let can_start = |own: &Source| match own.language {
        Some(_) => {
            own.has_main() && !scripts::is_blank(own) && (is_called || !scripts::only_defines(own))
        }
        None => own.text.starts_with("#!"),
    };
    let mut others: Vec<_> = sources
        .iter()
        .filter(|own| {
            can_start(own) && stands_apart(own, usual) && !is_for_checking(own) && !is_its_step(own)
        })
        .collect();
    others.sort_by_cached_key(|own| !scripts::reads_input(own));
    others.into_iter().map(|own| own.file.path.clone()).collect()
}

/// Where calls have chosen a module of functions as the entry point, has the other cases start the
/// program that imports it.
pub fn start_user_of_module(
    plan: &mut Plan,
    sources: &[Source],
    entry: usize,
    request: PlanRequest,
) {
    let module = &sources[entry];
    if request.called.is_empty() || module.supplied {
        return;
    }
    let scripts = || {
        sources.iter().filter(|own| own.language == module.language && !is_vendored(&own.file.path))
    };
    let uses_it = |own: &Source| {
        own.imports(module) || scripts().any(|part| own.imports(part) && part.imports(module))
    };
    let is_program = |own: &&Source| {
        uses_it(own)
            && is_current(&own.file.path)
            && !scripts::only_defines(own)
            && (scripts::only_defines(module)
                || own.is_named_main() && !scripts::reads_input(module))
    };
    let rank = |own: &&Source| {
        (request.names(&own.file.path), own.is_named_main(), scripts::reads_input(own))
    };
    let Some(user) = scripts().filter(is_program).max_by_key(rank) else { return };
    let [old, new] = [module, user].map(|own| format!("{PROGRAM_DIR}/{}", own.file.path));
    plan.run.iter_mut().filter(|word| **word == old).for_each(|word| word.clone_from(&new));
}
