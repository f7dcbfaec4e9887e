//! Fitting a student's files to the problem's driver, where they were written to run on their own.

use std::collections::HashSet;

use super::dependencies::read_text;
use super::gather::leave_out;
use super::pattern::pattern;
use super::source::{Source, identifiers};
use super::versions::{is_in_old_folder, is_version, without_copy_mark};
use super::{PlanRequest, c, java, javascript};
use crate::model::{Data, Note, NoteKind};

pub const LIBRARIES_WITH_MAIN: [&str; 3] = ["gtest_main", "gmock_main", "Catch2Main"];

/// Leaves out the student's copies of the problem's sources, where they lie in another folder.
pub fn leave_out_own_drivers(sources: &mut Vec<Source>, notes: &mut Vec<Note>) {
    let is_compiled = |source: &Source| source.is_c_family() || java::is_source(&source.file);
    let supplied = sources.iter().filter(|source| source.supplied && is_compiled(source));
    let names: HashSet<_> = supplied.map(|source| source.file.name().to_lowercase()).collect();
    let is_replaced = |own: &Source| {
        !own.supplied && own.language.is_some() && {
            let plain = without_copy_mark(own.file.name());
            names.contains(&plain.as_deref().unwrap_or(own.file.name()).to_lowercase())
        }
    };
    // A file with the driver's name may yet hold all of the student's work.
    if !sources.iter().any(|own| !own.supplied && own.language.is_some() && !is_replaced(own)) {
        return;
    }
    for own in sources.iter().filter(|own| is_replaced(own)) {
        let text = format!("{} was left out, since the problem supplies its own.", own.file.path);
        notes.push(Note::new(NoteKind::CopyLeftOut, text));
    }
    leave_out(sources, "the problem supplies its own", is_replaced);
}

/// Lets the driver's `main` take the place of one in a C or C++ file that the driver needs.
pub fn set_aside_own_mains(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let is_driver = |source: &Source| source.is_driver() && source.is_c_family();
    if !sources.iter().any(is_driver) {
        return;
    }
    let code = |source: &Source| c::without_comments_and_strings(&source.text);
    let supplied = || sources.iter().filter(|source| source.supplied && source.is_c_family());
    let supplied_code: String = supplied().map(code).collect();
    let included: Vec<_> = supplied().flat_map(Source::includes).map(str::to_owned).collect();
    let own = || sources.iter().filter(|source| !source.supplied && source.is_c_family());
    let has_main = |source: &Source| c::find_main(&source.text).is_some();
    // What a file without a `main` defines is never taken from a file that has one.
    let libraries = own().filter(|source| source.language.is_some() && !has_main(source));
    let defined: HashSet<_> =
        libraries.flat_map(|source| c::defined_names(&code(source))).collect();
    let wanted: HashSet<_> =
        identifiers(&supplied_code).filter(|name| !defined.contains(*name)).collect();
    let is_spare = |source: &Source| {
        let path = &source.file.path;
        source.is_test()
            || is_in_old_folder(path)
            || own().any(|other| is_version(path, &other.file.path))
    };
    let is_needed = |source: &&Source| {
        let defines_wanted = || {
            let defines = c::names_with_bodies(&code(source));
            defines.iter().any(|name| wanted.contains(name.as_str()))
        };
        request.names(&source.file.path)
            || included.iter().any(|name| name == source.file.name())
            || !is_spare(source) && defines_wanted()
    };
    let (mut linked, mut others): (Vec<_>, Vec<_>) =
        own().partition(|source| !has_main(source) || is_needed(source));
    // What is linked may in turn need a helper that has a `main` for its own tests.
    loop {
        let linked_code: String = linked.iter().map(|source| code(source)).collect();
        let has_body = c::names_with_bodies(&linked_code);
        let lacking: HashSet<_> =
            identifiers(&linked_code).filter(|name| !has_body.contains(*name)).collect();
        let helps = |source: &&Source| {
            let defines = c::names_with_bodies(&code(source));
            !is_spare(source)
                && defines.is_disjoint(&has_body)
                && defines.iter().any(|name| lacking.contains(name.as_str()))
        };
        let Some(index) = others.iter().position(helps) else { break };
        linked.push(others.remove(index));
    }
    let needed = linked.into_iter().filter(|source| has_main(source));
    let needed: Vec<_> = needed.map(|source| source.file.path.clone()).collect();
    for source in sources.iter_mut().filter(|source| needed.contains(&source.file.path)) {
        let is_included = included.iter().any(|name| name == source.file.name());
        let Some(text) = c::with_main_set_aside(&source.text, is_included) else { continue };
        if source.rewrite(text) {
            source.is_library = true;
            let path = &source.file.path;
            let text = format!("The `main` in {path} was not run, since the problem has its own.");
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Takes away the student's `main` where a test framework's library brings one, since a linker
/// would prefer the student's and the tests would never run.
pub fn yield_to_library_main(
    sources: &mut Vec<Source>,
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let brings_main =
        |flag: &String| LIBRARIES_WITH_MAIN.iter().any(|library| flag.contains(library));
    let is_suite = |own: &Source| {
        own.supplied && own.language.is_some_and(|language| language.flags.iter().any(brings_main))
    };
    if !sources.iter().any(is_suite) || sources.iter().any(Source::is_driver) {
        return;
    }
    let is_own = |own: &Source| !own.supplied && own.is_c_family() && own.language.is_some();
    let has_main = |own: &Source| is_own(own) && c::find_main(&own.text).is_some();
    let is_only_a_program = |own: &Source| {
        has_main(own) && !request.names(&own.file.path) && (own.is_test() || own.is_named_main())
    };
    let code = |source: &Source| c::without_comments_and_strings(&source.text);
    let rest = sources.iter().filter(|other| other.is_c_family() && !is_only_a_program(other));
    let rest: String = rest.map(code).collect();
    let has_body = c::names_with_bodies(&rest);
    let lacking: HashSet<_> = identifiers(&rest).filter(|name| !has_body.contains(*name)).collect();
    let has_library = sources.iter().any(|own| is_own(own) && !is_only_a_program(own));
    let is_spare = |own: &Source| {
        let defines = || c::names_with_bodies(&code(own));
        is_only_a_program(own)
            && has_library
            && (own.is_test() || !defines().iter().any(|name| lacking.contains(name.as_str())))
    };
    for source in sources.iter_mut().filter(|own| is_own(own)) {
        if has_main(source) {
            let path = &source.file.path;
            let text = format!("The `main` in {path} was not run, since the tests have their own.");
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
        if !is_spare(source) {
            source.is_library |= source.declares_main();
            if let Some(text) = c::with_main_set_aside(&source.text, true) {
                source.rewrite(text);
            }
        }
    }
    leave_out(sources, "the tests have their own `main`", has_main);
}

/// Keeps a Rust module's own `main`, which the driver never calls, from failing `-D warnings`.
pub fn allow_idle_rust_mains(sources: &mut [Source], notes: &mut Vec<Note>) {
    let denies = |own: &Source| {
        own.language.is_some_and(|own| own.flags.iter().any(|flag| flag.ends_with("warnings")))
    };
    if !sources.iter().any(|own| own.is_driver() && denies(own)) {
        return;
    }
    for source in sources.iter_mut().filter(|own| !own.supplied && own.file.extension() == "rs") {
        if source.rewrite(
            pattern!(r"(?m)^(?:pub )?fn main\(")
                .replace(&source.text, "#[allow(dead_code)] $0")
                .into_owned(),
        ) {
            let text = format!(
                "The `main` in {} was not run, since the problem has its own.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Keeps GoogleTest from running a student's own tests among the problem's, where one could crash them.
pub fn disable_own_tests(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    let test = || pattern!(r"(?m-u)^([ \t]*TEST(?:_F)? *\( *\w+ *, *)");
    let has_tests =
        |own: &Source| own.is_c_family() && own.text.contains("TEST") && test().is_match(&own.text);
    if !sources.iter().any(|own| own.supplied && has_tests(own)) {
        return;
    }
    let is_answer = |own: &Source| own.is_test() && request.names(&own.file.path);
    for source in
        sources.iter_mut().filter(|own| !own.supplied && has_tests(own) && !is_answer(own))
    {
        if source.rewrite(test().replace_all(&source.text, "${1}DISABLED_own_").into_owned()) {
            let text = format!(
                "The tests in {} were not run, since the problem has its own.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// The same for tests inside a JavaScript module, which Node would run as the problem's import it.
pub fn disable_node_tests(sources: &mut [Source], notes: &mut Vec<Note>) {
    const IDLE: &str = "Object.assign(() => {}, { test() {}, it() {}, describe() {} })";
    if !sources.iter().any(|own| own.supplied && own.text.contains("node:test")) {
        return;
    }
    for source in sources
        .iter_mut()
        .filter(|own| !own.supplied && !own.is_test() && own.text.contains("node:test"))
    {
        if source.rewrite(
            pattern!(r#"require\(["']node:test["']\)"#)
                .replace_all(&source.text, IDLE)
                .into_owned(),
        ) {
            let text = format!(
                "The tests in {} were not run, since the problem has its own.",
                source.file.path
            );
            notes.push(Note::new(NoteKind::OwnMainIgnored, text));
        }
    }
}

/// Keeps the `type` in a student's `package.json` from deciding how the problem's driver is loaded.
pub fn ignore_module_type(sources: &mut [Source], request: PlanRequest, notes: &mut Vec<Note>) {
    if !request.tools.importing
        && !sources.iter().any(|own| own.supplied && own.file.extension() == "js")
    {
        return;
    }
    let is_manifest = |own: &&mut Source| {
        !own.supplied && own.file.path == javascript::MANIFEST && !request.names(&own.file.path)
    };
    for manifest in sources.iter_mut().filter(is_manifest) {
        let (text, key) =
            (read_text(&manifest.file), pattern!(r#""type"( *: *"(?:module|commonjs)")"#));
        if key.is_match(&text) {
            manifest.file.data = Data::new(&*key.replace(&text, r#""own type"$1"#));
            let text = "The `type` in package.json was ignored, since it would also hold for the problem's files.";
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}

/// Switches off the tests that a student has written inside a class of the Java program itself.
pub fn disable_inner_java_tests(
    sources: &mut [Source],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) {
    let is_test = |own: &Source| own.supplied && own.text.contains("@Test");
    let is_of_case = |file| read_text(file).contains("@Test");
    let is_program = |own: &Source| {
        !own.supplied
            && java::is_source(&own.file)
            && !own.file.stem().contains("Test")
            && own.text.contains("@Test")
    };
    if !sources.iter().any(is_program)
        || !sources.iter().any(is_test) && !request.case_sources.iter().any(is_of_case)
    {
        return;
    }
    for source in sources.iter_mut().filter(|own| is_program(own)) {
        let mark = pattern!(r"(?-u)@(?:org\.junit[\w.]*\.)?Test\b(?:\([\w .=]*\))?");
        if source.rewrite(mark.replace_all(&source.text, "").into_owned()) {
            let text =
                format!("The tests in {} were not run beside the problem's.", source.file.path);
            notes.push(Note::new(NoteKind::ReadAs, text));
        }
    }
}
