//! Compiled drivers that single cases bring along, and that their commands build.
//!
//! The judge does not build these, so what it does for the problem's own driver is done to the run.

use super::assertions::{may_turn_off, with_assertions_on};
use super::dependencies::read_text;
use super::driver_marks::{may_end_process, with_marks};
use super::library_functions::LibraryFunctions;
use super::pattern::pattern;
use super::source::Source;
use super::{Lack, PlanRequest, c, java};
use crate::model::{Case, Data, File, Note, NoteKind, RunSpec, file_name};

/// The sources among the case's own files, if its command may compile them. Others are only data.
pub fn sources_compiled_by(case: &Case) -> impl Iterator<Item = &File> {
    let compiler =
        || pattern!(r"(?-u)\b(?:g?cc|clang|c?make|javac?|rustc|cargo|(?:ba)?sh)\b|[gc]\+\+");
    let compiles = move |source: &File| {
        let is_compiling = |line: &str, script: &File| {
            let step = pattern!(r#"["'](?:gcc|g\+\+|javac)[ "'][^&;\n]*"#);
            script.extension() == "py"
                && line.contains(script.name())
                && step
                    .find_iter(&read_text(script))
                    .any(|own| own.as_str().contains(source.name()))
        };
        case.kind.command().is_some_and(|line| {
            compiler().is_match(line) || case.files.iter().any(|own| is_compiling(line, own))
        })
    };
    let is_source =
        |file: &File| c::is_source(file) || java::is_source(file) || file.extension() == "rs";
    case.files.iter().filter(move |file| is_source(file) && compiles(file))
}

/// Lets a student's `main` give way to that of a case's driver. It still starts the program itself.
pub fn yield_to_case_drivers(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let texts = request.case_sources.iter().filter(|file| c::is_source(file)).map(read_text);
    // A linker takes no `main` from a library where it has one already, however weak.
    let must_rename = request.tools.library_main && !request.needs_entry;
    let has_main = |text: &String| {
        must_rename
            || c::find_main(text).is_some()
            || ["CATCH_CONFIG_MAIN", "IMPLEMENT_WITH_MAIN"].iter().any(|sign| text.contains(sign))
    };
    let drivers: Vec<_> = texts.filter(has_main).collect();
    let included = || drivers.iter().flat_map(|text| text.lines().filter_map(c::quoted_include));
    let is_own = |own: &&mut Source| !own.supplied && !own.is_library && own.is_c_family();
    for source in sources.iter_mut().filter(|own| !drivers.is_empty() && is_own(own)) {
        let is_included = included().any(|path| file_name(path) == source.file.name());
        let text = c::with_main_set_aside(
            &source.text,
            must_rename || is_included && !request.needs_entry,
        );
        if text.is_some_and(|text| source.rewrite(text)) {
            let path = &source.file.path;
            let text = format!("The `main` in {path} was not run where a case has its own.");
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Keeps the assertions of the C or C++ driver of `case` on, and the C library from standing in for
/// a function that `files` are to define.
pub fn fit_to_case_driver<E: for<'a> From<Lack<'a>>>(
    spec: &mut RunSpec,
    case: &Case,
    files: &[File],
    reference: &[File],
) -> Result<(), E> {
    let drivers =
        Vec::from_iter(sources_compiled_by(case).filter(|own| c::is_source(own)).cloned());
    let Some(line) = spec.case_command.clone().filter(|_| !drivers.is_empty()) else {
        return Ok(());
    };
    let is_silenced = files.iter().any(may_turn_off);
    let may_end = may_end_process(files.iter());
    for driver in drivers.iter().filter(|_| is_silenced || may_end) {
        let text = read_text(driver);
        let text = with_assertions_on(&text).filter(|_| is_silenced).unwrap_or(text);
        let text = with_marks(&text).filter(|_| may_end).unwrap_or(text);
        spec.files.retain(|file| file.path != driver.path);
        spec.place([File::new(&driver.path, Data::new(text))]);
    }
    let functions = LibraryFunctions::of(&drivers, reference);
    let flags = Vec::from_iter(functions.flags()).join(" ");
    functions.lacking_in(files).map_or(Ok(()), Err)?;
    if !flags.is_empty() {
        let compiler = pattern!(r"(?m)(?:^|[;&|(] *)(?:g?cc|clang) ");
        spec.replace_command(compiler.replace_all(&line, format!("${{0}}{flags} ")).into_owned());
    }
    Ok(())
}
