//! Finding the file at which a program starts.

use super::arrange::is_meant_as;
use super::clutter::{is_under, output_folders};
use super::source::{Source, identifiers};
use super::table::{is_listed, is_vendored};
use super::versions::{
    folder_of, is_in_old_folder, is_named_as_draft, is_older_version, is_version,
};
use super::{PlanRequest, c, called_names, java, project_files, python_modules, scripts, shebang};
use crate::model::list;

/// A test of a file, and the words that the log has for a file that passes it.
type Rule<'a> = (&'static str, &'a dyn Fn(&Source) -> bool);

/// Comparing each rival's imports with every other rival is too slow for more than this many.
const MOST_RIVALS_COMPARED: usize = 100;

/// The indices of the files that may be the entry point: none, the one, or the rivals.
pub fn candidates(sources: &[Source], request: PlanRequest) -> Vec<usize> {
    let found = named_by_problem(sources, request).or_else(|| most_likely(sources, request));
    found.map(|found| break_tie(found, sources, request)).unwrap_or_default()
}

/// The files that pass `rule`, if there are any.
fn select(sources: &[Source], (reason, test): Rule) -> Option<Vec<usize>> {
    let passes = |&index: &usize| !is_vendored(&sources[index].file.path) && test(&sources[index]);
    let found: Vec<_> = (0..sources.len()).filter(passes).collect();
    if found.is_empty() {
        return None;
    }
    log::debug!("possible entry points: {} ({reason})", paths(sources, &found));
    Some(found)
}

fn paths(sources: &[Source], indices: &[usize]) -> String {
    list(indices.iter().map(|&index| &sources[index].file.path), 20)
}

fn named_by_problem(sources: &[Source], request: PlanRequest) -> Option<Vec<usize>> {
    let exact = request.handin.entry.iter().find_map(|name| {
        let is_named = |source: &Source| source.is_named(name) && source.is_runnable();
        select(sources, ("named by `entry`", &is_named))
    });
    exact.or_else(|| {
        request.handin.entry.iter().find_map(|name| {
            let is_meant = |source: &Source| is_meant_as(&source.file, name) && source.has_main();
            select(sources, ("named by `entry`, but for capitals or a copy's mark", &is_meant))
        })
    })
}

/// The files that pass the first rule that any file passes.
fn most_likely(sources: &[Source], request: PlanRequest) -> Option<Vec<usize>> {
    let is_in_students_language = |source: &Source| {
        source.language.is_some()
            && sources.iter().any(|own| !own.supplied && own.language == source.language)
    };
    let is_own = |source: &Source| !source.supplied && !source.is_test();
    let has_source = sources.iter().any(|source| is_own(source) && source.language.is_some());
    // A name such as `testscores.py` need not be that of a test.
    let is_only_program = |source: &Source| {
        let mut modules = sources.iter().filter(|own| is_own(own) && own.language.is_some());
        !source.supplied
            && request.called.is_empty()
            && source.is_test()
            && scripts::is_misnamed_program(source, sources)
            && has_source
            && modules.all(scripts::only_defines)
    };
    // Without an ending, only its first line says that a script is in one of the languages.
    let is_bare_script = |source: &Source| {
        let is_required = |own: &Source| request.handin.required.contains(&own.file.path);
        let uses = |own: &Source| source.has_import_of(own) && scripts::only_defines(own);
        let mut others = sources.iter().filter(|own| is_own(own) && own.language.is_some());
        is_own(source)
            && request.called.is_empty()
            && source.file.extension().is_empty()
            && source.text.starts_with("#!")
            && has_source
            && (is_required(source) && !others.clone().any(is_required)
                || scripts::takes_input(&source.text) && others.all(uses))
    };
    let is_required_script = |source: &Source| {
        let is_required = |own: &Source| request.handin.required.contains(&own.file.path);
        is_own(source)
            && is_required(source)
            && source.is_runnable()
            && shebang::is_named_as_shell_script(source.file.name())
            && request.layout.is_for_shell.unwrap_or_else(|| {
                source.file.stem().eq_ignore_ascii_case(request.problem)
                    || shebang::may_be_answer(source)
            })
            && !sources.iter().any(|own| is_required(own) && own.language.is_some())
            && request.called.is_empty()
    };
    let rules: [Rule; 9] = [
        ("the problem's driver for the student's language", &|source| {
            source.is_driver() && is_in_students_language(source)
        }),
        ("the problem's driver", &|source| source.is_driver()),
        ("named for the problem", &|source| {
            request.focus.contains(&source.file.path)
                && (source.has_main() || source.language.is_none() && source.is_runnable())
        }),
        ("a required shell script", &is_required_script),
        ("a script that is required, or uses all the modules", &is_bare_script),
        ("the only program beside modules", &is_only_program),
        ("source that can start a program", &|source| {
            is_own(source) && source.has_main() && !stands_in(source, sources, request)
        }),
        // Source comes before what may be a stale build of it, or a script that builds it.
        ("a script or an executable, with no source beside it", &|source| {
            is_own(source) && source.is_runnable() && !has_source
        }),
        ("a test that can start a program", &|source| {
            !source.supplied && source.is_test() && source.has_main()
        }),
    ];
    // If no file has a `main`, any of them will do, because the compiler says what is wrong.
    let first_source = || {
        let is_source =
            |source: &Source| !source.supplied && source.language.is_some() && !source.has_main();
        let found = select(sources, ("source without a `main`", &is_source))?;
        Some(vec![found[0]])
    };
    // A header is the whole answer where the problem's tests get their `main` from a library.
    let user_of_header = || {
        let is_user = |source: &Source| {
            let is_own = |name| sources.iter().any(|own| !own.supplied && own.file.name() == name);
            source.supplied && c::is_source(&source.file) && source.includes().any(is_own)
        };
        Some(vec![select(sources, ("the problem's source that includes a header", &is_user))?[0]])
    };
    let anything = || {
        let is_runnable = |source: &Source| !source.supplied && source.is_runnable();
        select(sources, ("nothing else can be run", &is_runnable))
    };
    rules
        .into_iter()
        .find_map(|rule| select(sources, rule))
        .or_else(first_source)
        .or_else(user_of_header)
        .or_else(anything)
}

pub fn has_usual_name(source: &Source, request: PlanRequest) -> bool {
    let stem = source.file.stem().to_lowercase();
    source.is_named_main()
        || [&request.problem.to_lowercase(), "solution", "run"].contains(&stem.as_str())
        || is_listed(&stem, |facts| &facts.usual_stems)
}

/// Whether `source` is another version of a program whose own `main` is missing or broken.
fn stands_in(source: &Source, sources: &[Source], request: PlanRequest) -> bool {
    let path = &source.file.path;
    source.declares_main()
        && sources.iter().filter(|other| !other.supplied && other.language == source.language).any(
            |other| {
                let is_its_version = is_version(path, &other.file.path)
                    && source
                        .file
                        .stem()
                        .to_lowercase()
                        .contains(&other.file.stem().to_lowercase());
                is_its_version
                    && (other.is_named_main() || is_superseded(source, other, request))
                    && !other.has_main()
                    && !is_part_of(other, source)
            },
        )
}

/// Whether `program` uses a function or a class that only `part` defines.
pub fn is_part_of(part: &Source, program: &Source) -> bool {
    let [own, other] = [part, program].map(|own| c::without_comments_and_strings(&own.text));
    let defined = |code: &str| match java::is_source(&part.file) {
        true => java::type_names(code).map(str::to_owned).collect(),
        false => c::names_with_bodies(code),
    };
    let offered = &defined(&own) - &defined(&other);
    identifiers(&other).any(|name| offered.contains(name))
}

/// Whether its name or its folder says that it is an earlier version of `other`.
pub fn is_superseded(source: &Source, other: &Source, request: PlanRequest) -> bool {
    let (path, current) = (&source.file.path, &other.file.path);
    // The exercise itself may be to make backups.
    let is_put_away =
        |path| is_in_old_folder(path) && !is_in_old_folder(&format!("{}/", request.problem));
    source.language == other.language
        && !request.names(path)
        && (is_older_version(path, current) || is_put_away(path) && !is_put_away(current))
        && (source.file.stem() == other.file.stem()
            || !source.imports(other) && !source.file.stem().eq_ignore_ascii_case(request.problem))
}

/// Those of `rivals` that offer the most of what the cases call. Another version of a file that
/// offers any of it does not win by offering more.
fn best_for_calls<'a>(rivals: &[&'a Source], request: PlanRequest) -> Vec<&'a str> {
    let paths = rivals.iter().map(|source| source.file.path.as_str());
    let mut ranked: Vec<_> = paths.zip(called_names::ranks(rivals, request.called)).collect();
    ranked.retain(|(_, rank)| rank[0] > 0);
    let is_version_of_another = |path| ranked.iter().any(|(other, _)| is_version(path, other));
    let (versions, originals): (Vec<_>, Vec<_>) =
        ranked.iter().partition(|(path, _)| is_version_of_another(path));
    let best = originals.iter().map(|(_, rank)| *rank).max();
    let best = originals.iter().filter(|(_, rank)| Some(*rank) == best).map(|(path, _)| *path);
    let mut best: Vec<&str> = best.collect();
    let is_rival = |path: &&str| best.iter().any(|original| is_version(path, original));
    let versions: Vec<_> = versions.into_iter().map(|(path, _)| path).filter(is_rival).collect();
    best.extend(versions);
    // Nor does it win because the original is blank, or has a slip in a name.
    let paths = rivals.iter().map(|source| source.file.path.as_str());
    let originals: Vec<_> =
        paths.filter(|path| best.iter().any(|own| is_version(own, path))).collect();
    best.extend(originals);
    best
}

/// Whether the name `main` says nothing about which of two programs is meant, because the other is
/// in another language, or lies above a folder that is not the usual place for source.
fn is_unrelated(main: &Source, other: &Source, request: PlanRequest) -> bool {
    let below = folder_of(&main.file.path).strip_prefix(folder_of(&other.file.path));
    let is_usual = |folder: &str| {
        ["", "src", "source", "app"].contains(&folder)
            || folder.eq_ignore_ascii_case(request.problem)
    };
    let is_apart =
        below.and_then(|below| below.split('/').next()).is_some_and(|own| !is_usual(own))
            && main.file.stem() != "__main__";
    !other.is_named_main()
        && !is_named_as_draft(&other.file)
        && !scripts::only_defines(other)
        && !main.imports(other)
        && (is_apart || main.language != other.language && scripts::reads_input(other))
}

/// Applies each preference in turn, unless it would leave no file.
fn break_tie(rivals: Vec<usize>, sources: &[Source], request: PlanRequest) -> Vec<usize> {
    let is_imported = |source: &Source| {
        rivals.len() <= MOST_RIVALS_COMPARED
            && rivals.iter().any(|&other| sources[other].imports(source))
    };
    if rivals.len() == 1 {
        return rivals;
    }
    let is_old = |source: &Source| {
        let mut others = rivals.iter().map(|&other| &sources[other]);
        let is_its_draft = |other: &Source| {
            is_named_as_draft(&source.file)
                && other.file.stem().eq_ignore_ascii_case(request.problem)
                && !is_named_as_draft(&other.file)
                && !scripts::is_blank(other)
                && !called_names::has_only_stubs(other, request.called)
                && !source.imports(other)
        };
        rivals.len() <= MOST_RIVALS_COMPARED
            && others.any(|other| is_superseded(source, other, request) || is_its_draft(other))
    };
    let outputs = output_folders(sources.iter().map(|source| &source.file));
    let are_all_tests = rivals.iter().all(|&index| sources[index].is_test());
    let is_current = |source: &&Source| {
        (are_all_tests || !source.is_test()) && !is_old(source) && !is_under(&source.file, &outputs)
    };
    let current = rivals.iter().map(|&index| &sources[index]).filter(is_current);
    let best_for_calls = best_for_calls(&Vec::from_iter(current), request);
    let start_stems = project_files::start_stems(sources);
    let listing = project_files::source_lists(sources);
    let is_named_by_project = |source: &Source| {
        (start_stems.iter().any(|stem| stem == source.file.stem())
            || project_files::lists(&listing, source.file.name()))
            && !is_imported(source)
            && !(request.called.is_empty() && scripts::only_defines(source))
    };
    let programs = || rivals.iter().map(|&index| &sources[index]).filter(is_current);
    let is_contested = |main: &Source| {
        main.is_named_main() && programs().any(|other| is_unrelated(main, other, request))
    };
    let is_in_doubt = request.called.is_empty() && programs().any(is_contested);
    // Starter code may have the usual name, with the work in a file beside it.
    let is_outdone = |stub: &Source| {
        called_names::has_only_stubs(stub, request.called)
            && programs().any(|other| {
                best_for_calls.contains(&other.file.path.as_str())
                    && !is_version(&other.file.path, &stub.file.path)
                    && !called_names::has_only_stubs(other, request.called)
            })
    };
    let name_counts = |source: &Source| !is_in_doubt && !is_outdone(source);
    // A program may leave the reading to its modules.
    let reads_input = |source: &Source| {
        let is_part = |own: &&Source| {
            own.language == source.language
                && own.file.path.starts_with(folder_of(&source.file.path))
                && (!own.has_main() || source.imports(own))
        };
        scripts::reads_input(source) || sources.iter().filter(is_part).any(scripts::reads_input)
    };
    let is_only_program = |source: &Source| {
        let path = &source.file.path;
        let is_module = |other: &Source| {
            scripts::only_defines(other)
                && !scripts::reads_input(other)
                && other.file.path.starts_with(folder_of(path))
                && !is_version(path, &other.file.path)
                && !is_version(&other.file.path, path)
        };
        request.needs_entry
            && request.called.is_empty()
            && scripts::reads_input(source)
            && (!scripts::is_named_as_example(source)
                || programs().any(|own| source.has_import_of(own)))
            && programs().all(|other| other.file.path == *path || is_module(other))
    };
    let preferences: [Rule; 12] = [
        ("not a test", &|source| !source.is_test()),
        ("a required file", &|source| request.handin.required.contains(&source.file.path)),
        ("not build output", &|source| !is_under(&source.file, &outputs)),
        ("not an old version", &|source| !is_old(source)),
        ("offers the most of what the cases call", &|source| {
            best_for_calls.contains(&source.file.path.as_str())
        }),
        ("more than definitions for a rival", &|source| {
            !(request.called.is_empty()
                && python_modules::only_defines(source)
                && is_imported(source))
        }),
        ("named by a project file", &is_named_by_project),
        ("reads input", &|source| is_in_doubt && reads_input(source)),
        ("named as a main file", &|source| source.is_named_main() && name_counts(source)),
        ("not imported by a rival", &|source| !is_imported(source)),
        ("has a usual name", &|source| has_usual_name(source, request) && name_counts(source)),
        ("the only program beside definitions", &is_only_program),
    ];
    let mut found = rivals.clone();
    for (reason, test) in preferences {
        if found.len() == 1 {
            break;
        }
        let (preferred, others): (Vec<_>, Vec<_>) =
            found.iter().partition(|&&index| test(&sources[index]));
        if !preferred.is_empty() && !others.is_empty() {
            let show = |indices| paths(sources, indices);
            log::debug!("preferring {} ({reason}) to {}", show(&preferred), show(&others));
            found = preferred;
        }
    }
    found
}
