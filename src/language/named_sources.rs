//! The student's sources that a command names, as in `python3 calc.py` or `javac *.java`.

use std::collections::BTreeSet;

use super::arrange::{clashes, is_meant_as};
use super::dependencies::read_text;
use super::fit_layout::copy_to_top;
use super::pattern::pattern;
use super::searches::is_named_as_test;
use super::source::{Source, is_runnable};
use super::stubs::is_current;
use super::versions::{folder_of, is_in_sample_folder};
use super::{Layout, Plan, c, java, scripts, shell};
use crate::model::{Data, File, Note, NoteKind, Problem, list};

/// The names and patterns of sources that the commands and the code of `problem` look for in the working folder.
pub fn sources_named_by(problem: &Problem, layout: &Layout) -> Vec<String> {
    let mut names = Vec::from_iter(layout.modules.iter().cloned());
    for case in &problem.cases {
        let Some(line) = case.kind.command() else { continue };
        let files = problem.handin.supplied.iter().chain(&case.files);
        let text =
            shell::scripts_behind(line, files.filter(|own| own.extension() == "sh")).join("\n");
        let words =
            text.split_whitespace().map(|word| word.trim_start_matches("./").trim_end_matches(';'));
        let is_given = |word: &str| {
            problem.handin.supplied.iter().chain(&case.files).any(|own| own.path == word)
        };
        let is_source = |word: &&str| {
            pattern!(r"^(?:\*|[0-9A-Za-z_-]+)\.[a-z]+$").is_match(word)
                && (is_runnable(word, b"", &problem.settings.languages) || is_readme(word))
                && !is_given(word)
        };
        names.extend(words.filter(is_source).map(str::to_owned));
        for driver in
            case.files.iter().filter(|own| own.extension() == "rs" && !own.path.contains('/'))
        {
            let text = read_text(driver);
            let modules = pattern!(r"(?m-u)^mod (\w+);").captures_iter(&text);
            names.extend(
                modules.map(|found| format!("{}.rs", &found[1])).filter(|name| !is_given(name)),
            );
        }
    }
    names.sort();
    names.dedup();
    names
}

fn is_readme(name: &str) -> bool {
    name.to_lowercase().starts_with("readme.")
}

/// Whether a command of `problem` finds sources by a pattern, or searches the whole folder.
pub fn searches_sources(problem: &Problem) -> bool {
    let search = pattern!(
        r"\*\.(?:py|[cm]?js)|grep +(?:-[^ ]+ +)*-[A-Za-z]*[rR]|compileall|(?:flake8|pylint|ruff check|black) .*\.(?: |$)"
    );
    problem.cases.iter().filter_map(|case| case.kind.command()).any(|line| search.is_match(line))
}

/// Puts copies at the top for those of `names` that find nothing of the student's there. The files
/// beside them come along, since they may be imported or included.
pub fn add_copies(
    plan: &mut Plan,
    sources: &[Source],
    handed_in: &[File],
    names: &[String],
    layout: &Layout,
    notes: &mut Vec<Note>,
) {
    // A Makefile with such a pattern would build the copies too.
    if names.is_empty() || pattern!(r"[ ('\x22]\*\.c").is_match(&plan.script) {
        return;
    }
    let own = sources
        .iter()
        .filter(|own| !own.supplied && !own.is_set_aside && is_current(&own.file.path));
    let has_work_elsewhere =
        own.clone().any(|own| own.is_runnable() && !is_in_sample_folder(&own.file.path));
    let own: Vec<_> = own
        .filter(|own| !has_work_elsewhere || !is_in_sample_folder(&own.file.path))
        .filter(|own| own.is_runnable() || c::is_header(&own.file) || is_readme(own.file.name()))
        .collect();
    for name in names {
        let ending = name.strip_prefix('*');
        let is_meant = |own: &&&Source| match ending {
            Some(ending) => own.file.path.ends_with(ending) && !own.is_test(),
            // One in any other folder may have come with a library.
            None if is_readme(name) => {
                let start = plan.entry.as_deref().or(plan.main_source.as_deref());
                is_meant_as(&own.file, name)
                    && start.unwrap_or_default().starts_with(folder_of(&own.file.path))
            }
            None => is_meant_as(&own.file, name) && !layout.is_second_program(&own.file.path),
        };
        let meant: Vec<_> = own.iter().filter(is_meant).map(|own| &own.file).collect();
        let Some(first) = meant.first() else { continue };
        let folder = folder_of(&first.path);
        let folders = BTreeSet::from_iter(meant.iter().map(|file| folder_of(&file.path)));
        let is_clear = match ending {
            // These classes have lost their packages.
            Some(".java") if folders.len() > 1 => {
                let had_package = |file: &&File| {
                    let written = plan.as_written.of_file(file);
                    java::package_of(&read_text(file)).is_none()
                        && written.is_some_and(|own| java::package_of(&read_text(&own)).is_some())
                };
                let names = BTreeSet::from_iter(meant.iter().map(|file| file.name()));
                names.len() == meant.len() && meant.iter().all(had_package)
            }
            Some(_) => !folder.is_empty() && folders.len() == 1,
            None => meant.len() == 1,
        };
        let is_free = |path: &str| !plan.files.iter().any(|file| clashes(&file.path, path));
        // A package of that name is what an import finds.
        let is_package = name.strip_suffix(".py").is_some_and(|stem| {
            plan.files.iter().any(|file| file.path == format!("{stem}/__init__.py"))
        });
        if !is_clear || !is_free(name) || is_package {
            continue;
        }
        let beside = own.iter().map(|own| &own.file).filter(|file| {
            match is_readme(name) || is_readme(file.name()) {
                true => file.path == first.path,
                false => {
                    folders.contains(folder_of(&file.path))
                        && file.name() != "__init__.py"
                        && (file.path == first.path
                            || ending.is_some()
                            || !is_named_as_test(file.name()))
                        || c::is_header(file)
                }
            }
        });
        let copy = |file: &File| {
            let is_renamed = ending.is_none() && file.path == first.path;
            let path = if is_renamed { name } else { file.name() }.to_owned();
            let mut copy = match is_renamed {
                true => copy_to_top(file, path),
                false => File { path, ..file.clone() },
            };
            if c::is_source(file) || c::is_header(file) {
                let include = pattern!(r#"(#include *")\.\./(?:[^"/]+/)*"#);
                copy.data = Data::new(&*include.replace_all(&read_text(file), "$1"));
            }
            copy
        };
        let mut copies: Vec<_> = beside
            .map(|file| (copy(file), &file.path))
            .filter(|(copy, _)| is_free(&copy.path))
            .collect();
        copies.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        copies.dedup_by(|a, b| a.0.path == b.0.path);
        if !copies.is_empty() {
            let text = format!(
                "A command's {name} was read as {}.",
                list(meant.iter().map(|file| &file.path), 5)
            );
            notes.push(Note::new(NoteKind::NameCorrected, text));
            if ending.is_none() && !c::is_source(first) {
                plan.as_written.add_copy(name, first);
            }
            // A file of that name nearer to the top was left out for being blank, and may be the answer.
            let depth = |file: &File| file.path.matches('/').count();
            let namesakes = Vec::from_iter(
                handed_in.iter().filter(|file| file.name() == name && is_current(&file.path)),
            );
            let is_blank = |file: &File| {
                Source::read(file.clone(), false, std::slice::from_ref(&plan.language))
                    .is_ok_and(|own| scripts::is_blank(&own))
            };
            // In one package, a class could use what another keeps to its own.
            plan.is_in_doubt |= folders.len() > 1;
            plan.is_in_doubt |= namesakes.len() > 1
                && namesakes.into_iter().min_by_key(|file| depth(file)).is_some_and(is_blank);
            for (copy, original) in copies {
                plan.as_written.copies.push((copy.path.clone(), original.clone()));
                plan.files.push(copy);
            }
        }
    }
}
