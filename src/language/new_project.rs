//! Leaving out the program that an editor puts into every new project, if nobody has touched it.

use std::collections::HashSet;

use super::gather::leave_out;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::table::{facts_of, shared_words};
use super::versions::{folder_of, is_in_old_folder, is_version};
use super::{PlanRequest, c, entry, scripts};
use crate::model::{File, Language, Note, NoteKind};

/// A template of no more tokens than this may have the same code as an answer that prints a fixed text.
const SHORT_TEMPLATE: usize = 20;

/// With `guess`, a program that only prints some other greeting also counts as a template, and so
/// does a module of definitions beside a program that reads input. Where that program is named for
/// the problem, so does any program that reads none.
pub fn leave_out_templates(
    sources: &mut Vec<Source>,
    request: PlanRequest,
    guess: bool,
    notes: &mut Vec<Note>,
) {
    pass_over_empty_mains(sources, notes);
    // Textbooks call the program that uses `Circle` by the name `TestCircle`.
    let can_start =
        |source: &&Source| !source.supplied && !scripts::makes_checks(source) && source.has_main();
    if sources.iter().filter(can_start).count() < 2 {
        return;
    }
    let mut templates = Vec::new();
    for template in entry::candidates(sources, request).into_iter().map(|index| &sources[index]) {
        let path = &template.file.path;
        let is_named =
            request.names(path) || request.handin.entry.iter().any(|name| template.is_named(name));
        let is_untouched = is_template(template, guess);
        // Definitions that read input are a program that nothing starts, which is a mistake.
        let is_imported = !request.needs_entry || request.layout.has_source(template.file.name());
        let is_module = guess
            && !is_imported
            && request.called.is_empty()
            && scripts::only_defines(template)
            && !scripts::reads_input(template);
        let is_scratch = guess && request.called.is_empty() && is_scratch(template, sources);
        if template.supplied || is_named || !(is_untouched || is_module || is_scratch) {
            continue;
        }
        let has_greeting =
            is_template(template, false) && template.text.to_lowercase().contains("hello");
        // No editor names a file for the problem, so a blank one is most likely the answer.
        if template.file.stem().eq_ignore_ascii_case(request.problem) && scripts::is_blank(template)
        {
            continue;
        }
        let is_the_work = |other: &Source| {
            other.file.path != *path
                && !is_version(&other.file.path, path)
                && !is_in_old_folder(&other.file.path)
                && !is_template(other, false)
                && (!other.is_test() || is_untouched && !scripts::is_blank(template))
                // A starter kit has a stub for the work, and may have an example beside it.
                && (has_greeting || !scripts::is_named_as_example(other))
                && (is_untouched || is_module || other.file.stem().eq_ignore_ascii_case(request.problem))
                && (is_untouched
                    || path.starts_with(folder_of(&other.file.path))
                        && scripts::reads_input(other)
                        && !scripts::is_named_as_tool(other))
        };
        let mut others = sources.iter().filter(can_start);
        let has_version = others.clone().any(|other| is_version(&other.file.path, path));
        if !has_version && others.any(is_the_work) {
            templates.push(path.clone());
        }
    }
    for source in sources.iter().filter(|own| templates.contains(&own.file.path)) {
        let why = match scripts::only_defines(source) {
            true => "since it does nothing when it is run",
            false if !is_template(source, guess) => {
                "since it reads no input, and another program does"
            }
            false => "as an editor's template that was never filled in",
        };
        let text = format!("{} was left out, {why}.", source.file.path);
        notes.push(Note::new(NoteKind::TemplateLeftOut, text));
    }
    let (used, unused): (Vec<_>, Vec<_>) = templates.into_iter().partition(|path| {
        sources.iter().any(|own| own.file.path == *path && is_used(own, sources))
    });
    sources.iter_mut().for_each(|own| own.is_library |= used.contains(&own.file.path));
    leave_out(sources, "it is an editor's template", |own| unused.contains(&own.file.path));
}

/// Whether another of the student's programs needs `source` as a module or a class.
fn is_used(source: &Source, sources: &[Source]) -> bool {
    let name = source.file.stem();
    let uses = |other: &Source| match source.file.extension() {
        "java" if name == "Main" => c::blanked(&other.text).contains("new Main("),
        "java" => identifiers(&c::blanked(&other.text)).any(|word| word == name),
        "rs" => other.text.contains(&format!("mod {name};")),
        _ => source.is_interpreted() && other.has_import_of(source),
    };
    sources.iter().any(|own| {
        !own.supplied
            && !own.is_test()
            && own.file.name() != source.file.name()
            && own.has_main()
            && uses(own)
    })
}

/// Keeps the empty `main` that Eclipse offers for each class from being taken for the program's start.
fn pass_over_empty_mains(sources: &mut [Source], notes: &mut Vec<Note>) {
    let empty = pattern!(r"void +main *\([^)]*\)\s*\{\s*\}");
    for index in 0..sources.len() {
        let own = &sources[index];
        if own.file.extension() == "java"
            && !own.supplied
            && empty.is_match(&c::blanked(&own.text))
            && is_used(own, sources)
        {
            let text = format!("The empty `main` in {} was not run.", own.file.path);
            notes.push(Note::new(NoteKind::TemplateLeftOut, text));
            sources[index].is_library = true;
        }
    }
}

/// Whether it is a program that reads no input, and leaves that to no other file.
pub fn is_scratch(program: &Source, sources: &[Source]) -> bool {
    let may_read_for_it =
        |own: &Source| scripts::reads_input(own) && (!own.has_main() || program.imports(own));
    !scripts::reads_input(program) && !sources.iter().any(may_read_for_it)
}

/// Whether `file` is the program that an editor put there.
pub fn is_editors_template(file: &File, languages: &[Language]) -> bool {
    file.data.len < 2048
        && Source::read(file.clone(), false, languages).is_ok_and(|own| is_template(&own, false))
}

pub(super) fn is_template(source: &Source, guess: bool) -> bool {
    let Some(language) = source.language else { return false };
    let facts = facts_of(&language.name);
    let own = tokens(&source.text, facts.hash_comments);
    // A formatter may have changed the quotes on saving.
    let unquoted = |tokens: &[&str]| tokens.join(" ").replace('\'', "\"");
    let plain = unquoted(&own);
    if facts.templates.iter().any(|known| unquoted(&tokens(known, facts.hash_comments)) == plain) {
        return true;
    }
    // An editor's tutorial has its reader change a text.
    let shape = |tokens: &[&str]| {
        tokens.iter().filter(|own| !own.starts_with(['"', '\''])).copied().collect::<String>()
    };
    let has_same_code = |known: &String| {
        let known = tokens(known, facts.hash_comments);
        known.len() > SHORT_TEMPLATE && shape(&known) == shape(&own)
    };
    if guess && facts.hash_comments && facts.templates.iter().any(has_same_code) {
        return true;
    }
    let is_string = |token: &&str| token.starts_with(['"', '\'']);
    let (strings, code): (Vec<&str>, Vec<&str>) = own.iter().copied().partition(is_string);
    let names: HashSet<_> =
        own.windows(2).filter(|pair| pair[0] == "class").map(|pair| pair[1]).collect();
    let is_usual = |token: &&str| {
        !token.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            || *token == "__name__"
            || shared_words().template_words.contains(*token)
            || names.contains(token)
    };
    let is_setting = |string: &&str| string.contains("__main__") || string.contains(".h\"");
    let printed: Vec<_> = strings.into_iter().filter(|string| !is_setting(string)).collect();
    let is_typical = |word: &str| shared_words().greeting_words.contains(&word.to_lowercase());
    let is_greeting = |string: &str| {
        let letters: String = string.replace("\\n", "").matches(char::is_alphanumeric).collect();
        letters.eq_ignore_ascii_case("helloworld")
            // This is what `uv init` writes.
            || pattern!(r#"^"Hello from [0-9a-z_-]+!"$"#).is_match(string)
            || guess && string.split(|c: char| !c.is_alphabetic()).any(is_typical)
    };
    code.iter().all(is_usual)
        && match printed[..] {
            // A number is an answer, even if it is a wrong one.
            [] => !own.windows(2).any(|pair| pair[1] == "0" && pair[0] != "return"),
            [string] => is_greeting(string),
            _ => false,
        }
}

/// The words, strings and signs of a program, without its comments and its `package` line.
fn tokens(text: &str, hash_comments: bool) -> Vec<&str> {
    let token = if hash_comments {
        pattern!(r#"#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[0-9A-Za-z_]+|\S"#)
    } else {
        pattern!(
            r#"//.*|/\*(?s:.*?)\*/|package [^;\n]*;|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[0-9A-Za-z_]+|\S"#
        )
    };
    let ignored: &[&str] = if hash_comments { &["#"] } else { &["//", "/*", "package "] };
    let all = token.find_iter(text).map(|found| found.as_str());
    all.filter(|token| !ignored.iter().any(|start| token.starts_with(start))).collect()
}
