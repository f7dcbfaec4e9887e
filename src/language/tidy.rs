//! The steps of each reading, in order. Each step that changes anything adds a note.

use super::arrange::{arrange, clashes, correct_extensions, lift_project};
use super::clutter::leave_out_build_file;
use super::copies::leave_out_copies;
use super::data_paths::correct_data_paths;
use super::fit_driver::{
    leave_out_own_drivers, remove_packages, set_aside_own_mains, yield_to_library_main,
};
use super::gather::{gather, with_supplied};
use super::new_project::leave_out_templates;
use super::python_modules::resolve_relative_imports;
use super::reading::Leniency;
use super::references::correct_references;
use super::set_aside::set_aside;
use super::source::Source;
use super::trial_code::guard_trial_code;
use super::unused::leave_out_unused;
use super::versions::folder_of;
use super::{PlanRequest, Unplanned, c, clutter, java, javascript};
use crate::model::{Data, File, Note, NoteKind};

/// This is in a Makefile that works only with the folders that CMake made beside it.
const CMAKE_SIGN: &str = "# CMAKE generated file";
/// These are in the Makefiles of NetBeans and Replit, which name their own machine's compiler.
const IDE_SIGNS: [&str; 2] = ["include nbproject/Makefile-impl.mk", "-name '.ccls-cache'"];

/// The problem's files and the student's, as the reading has them.
pub fn read_sources<'a>(
    handed_in: &[File],
    request: PlanRequest<'a>,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) -> Result<Vec<Source<'a>>, Unplanned> {
    let reading = leniency.reading;
    let mut files = handed_in.to_vec();
    clutter::leave_out_generated(&mut files, request);
    correct_extensions(&mut files, request, notes);
    let aside = set_aside(&mut files, request)?;
    if reading.tidies() {
        leave_out_copies(&mut files, request, notes);
        files = lift_project(files, request, notes);
    }
    let mut files = arrange(files, request, aside.note.is_some(), &aside.in_use, notes);
    notes.extend(aside.note.clone());
    let old_scripts = aside.scripts_beside(&files);
    leave_out_build_file(&mut files, request, &[CMAKE_SIGN], notes);
    if reading.tidies() {
        leave_out_build_file(&mut files, request, &IDE_SIGNS, notes);
    }
    let mut sources = with_supplied(gather(&files, request, notes)?, request)?;
    yield_to_library_main(&mut sources, request, notes);
    if reading.tidies() {
        leave_out_own_drivers(&mut sources, notes);
        undo_visual_studio(&mut sources, notes);
        correct_references(&mut sources, notes);
        declare_modules(&mut sources, notes);
        leave_out_templates(&mut sources, request, reading.guesses(), notes);
        set_aside_own_mains(&mut sources, request, notes);
        remove_packages(&mut sources, request, reading.guesses(), notes);
    }
    if reading.guesses() {
        resolve_relative_imports(&mut sources, handed_in, notes);
        guard_trial_code(&mut sources, request, notes);
    }
    if reading.leaves_out_unused() {
        leave_out_unused(&mut sources, request, notes);
    }
    if !request.handin.strict {
        correct_data_paths(&mut sources, handed_in, request, leniency, notes);
    }
    copy_resources_into_packages(&mut sources);
    for file in old_scripts {
        if !sources.iter().any(|own| clashes(&own.file.path, &file.path)) {
            sources.push(Source { is_set_aside: true, ..Source::data(file) });
        }
    }
    Ok(sources)
}

fn undo_visual_studio(sources: &mut [Source], notes: &mut Vec<Note>) {
    let names: Vec<_> = sources.iter().map(|source| source.file.name().to_lowercase()).collect();
    let mut is_changed = false;
    for source in sources.iter_mut().filter(|source| !source.supplied && source.is_c_family()) {
        let text = c::without_visual_studio(&source.text, |name| names.iter().any(|n| n == name));
        is_changed |= source.rewrite(text);
    }
    if is_changed {
        let text = "The lines that Visual Studio adds for its own headers were ignored.";
        notes.push(Note::new(NoteKind::TemplateLeftOut, text));
    }
}

/// Recent versions of Node see by themselves that a `.js` file is a module. Older ones are told.
fn declare_modules(sources: &mut Vec<Source>, notes: &mut Vec<Note>) {
    let mut scripts = sources.iter().filter(|source| source.file.extension() == "js");
    if !sources.iter().any(|source| source.file.name() == javascript::MANIFEST)
        && scripts.clone().any(|source| javascript::has_module_syntax(&source.text))
        && !scripts.any(|source| source.text.lines().any(javascript::is_require_line))
    {
        let manifest = File::new(javascript::MANIFEST, Data::new(r#"{ "type": "module" }"#));
        sources.push(Source::data(manifest));
        notes.push(Note::new(NoteKind::ReadAs, "The .js files were read as ES modules."));
    }
}

/// An IDE copies the files beside a Java source to where its class is, for `getResource`.
fn copy_resources_into_packages(sources: &mut Vec<Source>) {
    let mut copies: Vec<File> = Vec::new();
    let is_reader = |own: &&Source| java::is_source(&own.file) && own.text.contains("getResource");
    for class in sources.iter().filter(is_reader) {
        let folder = folder_of(&class.file.path);
        let package = java::package_of(&class.text).map(|name| name.replace('.', "/") + "/");
        for resource in sources.iter().filter(|source| source.language.is_none()) {
            let Some(name) = resource.file.path.strip_prefix(folder) else { continue };
            let path = format!("{}{name}", package.as_deref().unwrap_or_default());
            let mut taken = sources.iter().map(|source| &source.file).chain(&copies);
            if class.text.contains(&format!("{name}\""))
                && !taken.any(|file| clashes(&file.path, &path))
            {
                copies.push(File::new(path, resource.file.data.clone()));
            }
        }
    }
    sources.extend(copies.into_iter().map(Source::data));
}
