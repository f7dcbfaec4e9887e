//! Python files as modules: which of them are programs, and how a program inside a package starts.

use std::collections::BTreeSet;

use super::Plan;
use super::arrange::clashes;
use super::dependencies::has_import;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::stubs::is_current;
use super::test_runner::{STANDARD_MODULES, has_standard_name};
use super::versions::{folder_of, is_in_sample_folder};
use crate::model::{File, Handin, Kind, Note, NoteKind, PROGRAM_DIR, Problem};

fn is_python(source: &Source) -> bool {
    source.language.is_some_and(|language| language.name == "python")
}

/// Whether it is Python that defines things, and does nothing when it is run.
pub fn only_defines(source: &Source) -> bool {
    let is_idle = |line: &str| {
        pattern!(r"^(?:$|[ \t#@)\]}]|(?:def|class|import|from|async) |[0-9A-Za-z_]+ *=[^(]*$)")
            .is_match(line)
    };
    let code = || pattern!(r#"(?s)""".*?""""#).replace_all(&source.text, "");
    is_python(source) && !source.text.trim().is_empty() && code().lines().all(is_idle)
}

/// Whether it is Python that nothing but the start of its name marks as a test.
pub fn is_plain_script(source: &Source) -> bool {
    let stem = source.file.stem().to_lowercase();
    let signs = ["unittest", "pytest", "doctest", "assert ", "def test"];
    is_python(source)
        && stem.strip_prefix("test").is_some_and(|rest| rest.len() > 3 && !rest.starts_with('_'))
        && !signs.iter().any(|sign| source.text.contains(sign))
}

/// Spells out the relative imports of a package, which its author started with `python -m`.
pub fn resolve_relative_imports(sources: &mut [Source], notes: &mut Vec<Note>) {
    let mut is_changed = false;
    for source in sources.iter_mut().filter(|source| !source.supplied && is_python(source)) {
        let folders = Vec::from_iter(folder_of(&source.file.path).split_terminator('/'));
        let import = pattern!(r"(?m-u)^([ \t]*)from (\.+)([\w.]*) +import");
        let text = import.replace_all(&source.text, |found: &regex::Captures| {
            let (whole, [indent, dots, module]) = found.extract();
            let Some(depth) = (folders.len() + 1).checked_sub(dots.len()) else {
                return whole.to_owned();
            };
            match [&folders[..depth], &[module]].concat().join(".").trim_end_matches('.') {
                "" => format!("{indent}import"),
                path => format!("{indent}from {path} import"),
            }
        });
        is_changed |= source.rewrite(text.into_owned());
    }
    if is_changed {
        notes.push(Note::new(NoteKind::ReadAs, "The program was run as a package."));
    }
}

/// The folder that holds the package of `entry`, if it imports that package and the folder is not
/// the top. An IDE, or installing the project, puts such a folder on the import path.
pub fn import_path(entry: &Source, notes: &mut Vec<Note>) -> Option<String> {
    let folders: Vec<_> = folder_of(&entry.file.path).split_terminator('/').collect();
    let is_imported = |name: &&str| {
        let lines = [format!("from {name}."), format!("from {name} "), format!("import {name}")];
        lines.iter().any(|line| entry.text.contains(line))
    };
    let depth =
        folders.iter().rposition(is_imported).filter(|&depth| depth > 0 && is_python(entry))?;
    let root = folders[..depth].join("/");
    notes.push(Note::new(NoteKind::ReadAs, format!("Packages were imported from {root}/.")));
    Some(format!("{PROGRAM_DIR}/{root}"))
}

/// The folder of a module that `entry` imports as if it lay beside it. PyCharm finds it there if the
/// folder is marked as a root of sources, which the hand-in does not show.
pub fn possible_root<'a>(sources: &'a [Source], entry: &str) -> Option<&'a str> {
    let entry =
        sources.iter().find(|own| own.file.path == entry && !own.supplied && is_python(own))?;
    let named = |name: &str| {
        Vec::from_iter(sources.iter().filter(|own| is_python(own) && own.file.stem() == name))
    };
    let mut imports = pattern!(r"(?m-u)^(?:from|import) (\w+)(?: |$)").captures_iter(&entry.text);
    let is_out_of_reach = |folder: &&str| {
        !["", folder_of(&entry.file.path)].contains(folder) && !entry.text.contains("sys.path")
    };
    imports.find_map(|found| match named(&found[1])[..] {
        [module]
            if !module.is_set_aside
                && is_current(&module.file.path)
                && !folder_of(&module.file.path).contains(&found[1]) =>
        {
            Some(folder_of(&module.file.path)).filter(is_out_of_reach)
        }
        _ => None,
    })
}

/// Puts at the top each of those `packages` that was `handed_in` elsewhere, as in `src/`.
pub fn install_packages(
    sources: &mut Vec<Source>,
    handed_in: &[File],
    packages: &BTreeSet<String>,
    notes: &mut Vec<Note>,
) {
    for name in packages {
        let (module, part) = (format!("{name}.py"), format!("/{name}/"));
        let folder_above = |file: &File| {
            let end =
                format!("/{}", file.path).rfind(&part).filter(|_| file.extension() == "py")?;
            Some(file.path[..end].to_owned())
                .filter(|_| is_current(&file.path) && !is_in_sample_folder(&file.path[..end]))
        };
        let Some(above) = handed_in.iter().filter_map(folder_above).min_by_key(String::len) else {
            continue;
        };
        if sources.iter().any(|own| clashes(&own.file.path, name) || own.file.path == module) {
            continue;
        }
        let inside =
            handed_in.iter().filter(|file| file.path.starts_with(&format!("{above}{name}/")));
        sources.extend(inside.map(|file| {
            Source::data(File { path: file.path[above.len()..].into(), ..file.clone() })
        }));
        // It would make a package of the working folder, and of the tests in that.
        sources.retain(|own| own.supplied || own.file.path != "__init__.py");
        if !above.is_empty() {
            notes.push(Note::new(
                NoteKind::ReadAs,
                format!("The package {name} was imported from {above}."),
            ));
        }
    }
}

/// Reads `from lab3.util import f` as `from util import f`, where the upload has left `lab3/` behind.
pub fn drop_lost_package(sources: &mut [Source], notes: &mut Vec<Note>) {
    let paths = Vec::from_iter(sources.iter().map(|own| own.file.path.clone()));
    for source in sources.iter_mut().filter(|own| !own.supplied && is_python(own)) {
        let import = pattern!(r"(?m-u)^from ((\w+)(?:\.\w+)*\.)(\w+) import ");
        let text = import.replace_all(&source.text, |found: &regex::Captures| {
            let beside = format!("{}{}.py", folder_of(&source.file.path), &found[3]);
            let is_lost = paths.contains(&beside)
                && beside != source.file.path
                && !STANDARD_MODULES.split_whitespace().any(|name| name == &found[2])
                && !paths.iter().any(|path| path.split(['/', '.']).any(|part| part == &found[2]));
            if is_lost { found[0].replacen(&found[1], "", 1) } else { found[0].to_owned() }
        });
        if source.rewrite(text.into_owned()) {
            let text = format!(
                "In {}, modules were imported without their folder's name.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::NameCorrected, text));
        }
    }
}

fn imports_module(file: &File, module: &File) -> bool {
    file.path != module.path && file.extension() == "py" && has_import(file, module.stem())
}

/// Leaves out a file with the name of a standard module, where the problem's own Python would import it in
/// place of that. The reference, or else `required`, shows that it is no part of the task.
pub fn leave_out_namesakes(plan: &mut Plan, problem: &Problem, notes: &mut Vec<Note>) {
    let Handin { supplied, required, .. } = &problem.handin;
    let reference = problem.reference_files().unwrap_or_default();
    let has_python = supplied.iter().any(|file| file.extension() == "py")
        || problem.cases.iter().any(|case| !matches!(case.kind, Kind::Run(_)));
    if !has_python || reference.is_empty() && required.is_empty() {
        return;
    }
    let is_supplied = |file: &File| supplied.iter().any(|own| own.path == file.path);
    let is_stray = |file: &&File| {
        has_standard_name(file)
            && !is_supplied(file)
            && plan.entry.as_ref() != Some(&file.path)
            && !required.contains(&file.path)
            && reference.iter().all(|own| own.name() != file.name())
            && !plan.files.iter().any(|own| !is_supplied(own) && imports_module(own, file))
    };
    let strays: Vec<_> = plan.files.iter().filter(is_stray).map(|file| file.path.clone()).collect();
    for path in strays {
        plan.files.retain(|file| file.path != path);
        plan.data.retain(|file| file.path != path);
        let text = format!("{path} was left out: nothing uses it, and it hides a standard module.");
        notes.push(Note::new(NoteKind::ReadAs, text));
    }
}

/// Says so if `files` import a helper whose name pytest has already given to a standard module.
pub fn helper_hidden_by_pytest(files: &[File], problem: &Problem) -> Option<String> {
    let reference = problem.reference_files().unwrap_or_default();
    problem
        .cases
        .iter()
        .find(|case| case.kind.command().is_some_and(|line| line.contains("pytest")))?;
    let is_hidden = |file: &&File| {
        has_standard_name(file)
            && reference.iter().all(|own| own.name() != file.name())
            && (!reference.is_empty() || !problem.handin.required.contains(&file.path))
            && files.iter().any(|own| imports_module(own, file))
    };
    let path = &files.iter().find(is_hidden)?.path;
    Some(format!(
        "under pytest, a standard module takes the place of {path}; rename that, or give the score in the adjustments file"
    ))
}

/// Drops an import from a module that only Windows has, which an editor adds as it completes a name.
pub fn drop_idle_imports(sources: &mut [Source], notes: &mut Vec<Note>) {
    for source in sources.iter_mut().filter(|own| !own.supplied && is_python(own)) {
        let import = pattern!(
            r"(?m-u)^from (?:asyncio\.windows_\w+|msilib[\w.]*|winreg|nt|os|ctypes[\w.]*|signal|subprocess) import (\w+)$"
        );
        let text = import.replace_all(&source.text, |found: &regex::Captures| {
            let is_used = identifiers(&source.text).filter(|word| *word == &found[1]).count() > 1;
            let shared_module = pattern!(r"^from (?:os|ctypes|signal|subprocess) ");
            let of_windows = pattern!(
                r"(?x-u) ^(?: startfile | [a-z]*dll | Win\w+ | CTRL_\w+ | SIGBREAK
                | \w+_(?:CLASS|CONSOLE|HANDLE|WINDOW) | O_(?:BINARY|TEXT|TEMPORARY) )$"
            );
            let is_for_all = shared_module.is_match(&found[0]) && !of_windows.is_match(&found[1]);
            if is_used || is_for_all { found[0].to_owned() } else { String::new() }
        });
        if source.rewrite(text.into_owned()) {
            let text =
                format!("In {}, an unused import for Windows was ignored.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// An export from a notebook has one of these in its comments.
pub const NOTEBOOK_SIGNS: [&str; 3] = [".ipynb", "Colab", "# In["];

/// A notebook has `display` built in, and its export keeps the calls that try out the functions.
pub fn print_for_display(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_export = |own: &&mut Source| {
        !own.supplied
            && is_python(own)
            && own.text.contains("display(")
            && NOTEBOOK_SIGNS.iter().any(|sign| own.text.contains(sign))
            && !pattern!(r"def display\(|import [ -~]*(?:display|\*)|display *=")
                .is_match(&own.text)
    };
    for source in sources.iter_mut().filter(is_export) {
        if source
            .rewrite(pattern!(r"(?m)^display\(").replace_all(&source.text, "print(").into_owned())
        {
            let text =
                format!("In {}, a notebook's `display` was read as `print`.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
