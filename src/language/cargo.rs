//! Cargo projects that do not have the usual shape, and programs that were written in one.

use super::dependencies::read_text;
use super::gather::leave_out;
use super::pattern::pattern;
use super::source::Source;
use super::{Plan, PlanRequest, Unplanned, c};
use crate::model::{File, Note, NoteKind, Problem, file_name, list};

const MANIFEST: &str = "Cargo.toml";

/// Whether `marker` is a `Cargo.toml` that looks only in `src/`, while the program starts beside it.
/// That is so after an upload of single files, and under a problem's own `main.rs`.
pub fn manifest_misses_program(marker: &Source, sources: &[Source]) -> bool {
    let has_src = sources.iter().any(|own| own.file.path.starts_with("src/"));
    let is_missed = |own: &Source| {
        own.file.extension() == "rs"
            && !own.file.path.contains('/')
            && own.file.path != "build.rs"
            && own.has_main()
            && (own.supplied || !has_src)
    };
    marker.file.path == MANIFEST
        && !["path", "[workspace]"].iter().any(|key| marker.text.contains(key))
        && sources.iter().any(is_missed)
}

/// Leaves out Cargo's settings for another system, and the other programs beside `src/main.rs`.
pub fn leave_out_extras(sources: &mut Vec<Source>, notes: &mut Vec<Note>) {
    let has = |path: &str| sources.iter().any(|own| own.file.path == path);
    let lists_programs = |own: &Source| own.file.path == MANIFEST && own.text.contains("[[bin]]");
    if !has(MANIFEST) {
        return;
    }
    let has_main = has("src/main.rs") && !sources.iter().any(lists_programs);
    let is_extra = |own: &Source| {
        let path = &own.file.path;
        let is_foreign = path.starts_with(".cargo/config")
            && pattern!(r"(?m)^target *=.*(?:windows|apple)").is_match(&read_text(&own.file));
        !own.supplied && (is_foreign || has_main && path.starts_with("src/bin/"))
    };
    let names = list(sources.iter().filter(|own| is_extra(own)).map(|own| &own.file.path), 5);
    if !names.is_empty() {
        let text = format!("The program was built without {names}.");
        notes.push(Note::new(NoteKind::UnusedLeftOut, text));
        leave_out(sources, "the program does not need it here", is_extra);
    }
}

/// Gives the files that Cargo looks for by name their capitals.
pub fn correct_capitals(files: &mut [File], notes: &mut Vec<Note>) {
    if !files.iter().any(|file| file.name().eq_ignore_ascii_case(MANIFEST)) {
        return;
    }
    for name in [MANIFEST, "src/main.rs", "src/lib.rs"] {
        if files.iter().any(|file| file.path.ends_with(name)) {
            continue;
        }
        for file in files.iter_mut() {
            let start = file.path.len().saturating_sub(name.len());
            if file.path.get(start..).is_some_and(|end| end.eq_ignore_ascii_case(name)) {
                let text = format!("{} was read as {name}.", &file.path[start..]);
                notes.push(Note::new(NoteKind::NameCorrected, text));
                file.path.replace_range(start.., name);
            }
        }
    }
}

/// Lets the manifest separate folders as Windows does.
pub fn use_slashes(sources: &mut [Source], notes: &mut Vec<Note>) {
    for manifest in sources.iter_mut().filter(|own| !own.supplied && own.file.path == MANIFEST) {
        if manifest.rewrite(manifest.text.replace(r"\\", "/")) {
            notes.push(Note::new(
                NoteKind::ReadAs,
                "In Cargo.toml, backslashes were read as slashes.",
            ));
        }
    }
}

/// Puts sources back into `src/`, where an upload of single files has left them beside the manifest.
pub fn restore_source_folder(sources: &mut [Source], notes: &mut Vec<Note>) {
    let is_rust = |own: &Source| {
        own.file.extension() == "rs"
            && own.file.path != "build.rs"
            && !own.file.path.starts_with("tests/")
    };
    let is_plain_manifest = |own: &Source| {
        own.file.path == MANIFEST
            && !["path", "[workspace]"].iter().any(|key| own.text.contains(key))
    };
    if !sources.iter().any(is_plain_manifest)
        || !sources.iter().any(|own| ["main.rs", "lib.rs"].contains(&own.file.path.as_str()))
        || sources
            .iter()
            .any(|own| own.supplied && is_rust(own) || own.file.path.starts_with("src/"))
    {
        return;
    }
    for source in sources.iter_mut().filter(|own| is_rust(own)) {
        source.file.path.insert_str(0, "src/");
    }
    notes.push(Note::new(NoteKind::ReadAs, "The .rs files were built from src/, with Cargo.toml."));
}

/// Makes `plan` build the member that has a program, if its manifest is only that of a workspace.
pub fn choose_member(
    plan: &mut Plan,
    sources: &[Source],
    request: PlanRequest,
) -> Result<(), Unplanned> {
    let is_workspace = |own: &Source| {
        own.file.path == MANIFEST
            && own.text.contains("[workspace]")
            && !own.text.contains("[package]")
    };
    let Some(path) = plan.build.iter_mut().find(|word| *word == "--path=.") else { return Ok(()) };
    if !sources.iter().any(is_workspace) {
        return Ok(());
    }
    let programs = sources.iter().filter_map(|own| own.file.path.strip_suffix("/src/main.rs"));
    let members: Vec<_> = programs.map(str::to_owned).collect();
    let is_named = |own: &&String| request.handin.entry.iter().any(|name| name == file_name(own));
    match (members.iter().find(is_named), &members[..]) {
        (Some(member), _) | (None, [member]) => *path = format!("--path={member}"),
        (None, []) => {}
        (None, _) => return Err(Unplanned::Ambiguous(members)),
    }
    Ok(())
}

/// Compiles a program without a manifest in the edition that `cargo new` chooses, if it chains
/// conditions with `let`, as no earlier one allows.
pub fn use_newer_edition(plan: &mut Plan, sources: &[Source], notes: &mut Vec<Note>) {
    let Some(edition) = plan.build.iter_mut().find(|word| *word == "--edition=2021") else {
        return;
    };
    let chain = pattern!(r"(?-u)&&\s*let\b|\b(?:if|while)\s+let\b[\x00-\x3a\x3c-\x7a]*&&");
    let mut own = sources.iter().filter(|own| !own.supplied && own.file.extension() == "rs");
    if own.any(|source| chain.is_match(&c::blanked(&source.text))) {
        *edition = "--edition=2024".into();
        notes.push(Note::new(NoteKind::ReadAs, "The program was compiled as Rust 2024."));
    }
}

/// The file among those `outside` without which Rust's `files` cannot be built.
pub fn needs_project_above<'a>(files: &[File], outside: &'a [File]) -> Option<&'a str> {
    let manifest = outside.iter().find(|file| file.path == MANIFEST)?;
    let is_needed = match files.iter().find(|file| file.path == MANIFEST) {
        Some(own) => pattern!(r"workspace *= *true").is_match(&read_text(own)),
        None => {
            let text = read_text(manifest);
            let names = pattern!(r#"(?m-u)^(?:name *= *")?([\w-]+)"#).captures_iter(&text);
            let crates: Vec<_> = names.map(|found| found[1].replace('-', "_") + "::").collect();
            let mut sources = files.iter().filter(|file| file.extension() == "rs").map(read_text);
            sources.any(|text| crates.iter().any(|name| text.contains(name)))
        }
    };
    is_needed.then_some(&manifest.path)
}

/// Says so if the problem runs Cargo, and the Rust in `files` is not the crate that its tests use.
pub fn doubt_about_crate(files: &[File], problem: &Problem) -> Option<String> {
    let supplied = &problem.handin.supplied;
    let manifest =
        |files: &[File]| files.iter().find(|file| file.name() == MANIFEST).map(read_text);
    if let Some((own, given)) = manifest(files).zip(manifest(supplied)) {
        let is_used =
            |name: &String| files.iter().any(|file| read_text(file).contains(&format!("{name}::")));
        let name = crate_names(&own)
            .into_iter()
            .find(|name| !crate_names(&given).contains(name) && is_used(name))?;
        return Some(format!(
            "it uses its crate as {name}, and the problem's {MANIFEST} has another name; correct that, or give its score in the adjustments file"
        ));
    }
    let mut commands = problem.cases.iter().filter_map(|case| case.kind.command());
    // Only Cargo joins a `lib.rs` to a `main.rs` that does not declare it.
    let named = |name| files.iter().find(move |file| file.name() == name);
    let has_library = || {
        named("lib.rs").and(named("main.rs")).is_some_and(|main| !read_text(main).contains("lib"))
    };
    if !files.iter().any(|file| file.extension() == "rs")
        || supplied.iter().any(|file| file.path == MANIFEST)
        || !commands.any(|line| line.contains("cargo ")) && !has_library()
    {
        return None;
    }
    let manifest_in = |files: &[File]| {
        files.iter().find(|file| file.name().eq_ignore_ascii_case(MANIFEST)).map(read_text)
    };
    let Some(own) = manifest_in(files) else {
        return Some(format!("it has no {MANIFEST}; add one to it, or to the problem's `files`"));
    };
    let is_used = |name: &String| {
        let of_cases = problem.cases.iter().flat_map(|case| &case.files);
        let tests = supplied.iter().chain(of_cases).filter(|file| file.extension() == "rs");
        let signs = [format!("{name}::"), format!("CARGO_BIN_EXE_{name}")];
        tests
            .map(|test| read_text(test).replace('-', "_"))
            .any(|text| signs.iter().any(|sign| text.contains(sign)))
    };
    let wanted =
        crate_names(&manifest_in(problem.reference_files()?)?).into_iter().find(is_used)?;
    (!crate_names(&own).contains(&wanted)).then(|| {
        format!("the tests use the crate {wanted}, and its {MANIFEST} has another name; correct that, or give its score in the adjustments file")
    })
}

/// Says so if `src/main.rs` takes no input, and a program in `src/bin/` does.
pub fn program_beside_main(files: &[File]) -> Option<String> {
    let takes_input =
        |file: &File| ["stdin", "args()"].iter().any(|sign| read_text(file).contains(sign));
    let other = files.iter().find(|file| file.path.contains("src/bin/") && takes_input(file))?;
    let is_part = |file: &&File| file.extension() == "rs" && !file.path.contains("src/bin/");
    let is_idle = files.iter().any(|file| file.path.ends_with("src/main.rs"))
        && !files.iter().filter(is_part).any(takes_input);
    is_idle.then(|| {
        format!(
            "src/main.rs fails, and the answer may be {}; remove the one that does not count",
            other.path
        )
    })
}

fn crate_names(manifest: &str) -> Vec<String> {
    let found = pattern!(r#"(?m-u)^name *= *["']([\w-]+)"#).captures_iter(manifest);
    found.map(|found| found[1].replace('-', "_")).collect()
}
