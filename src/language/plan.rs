//! Deciding what a set of files is, and how it is built and run.

use super::checking_flags::with_checks_of_kin;
use super::doubts::{
    check_main_is_filled, check_main_is_spelt, check_required_is_filled, nothing_runnable,
};
use super::in_place::leave_in_place;
use super::other_program;
use super::reading::Leniency;
use super::source::Source;
use super::table::{facts_of, is_listed, is_vendored};
use super::template::Values;
use super::tidy::read_sources;
use super::versions::is_version;
use super::{
    PlanRequest, Unplanned, c, cargo, entry, java, make, makefile, named_code, named_sources,
    project_files, python, python_modules, scripts, shebang, standards, surroundings, trial_data,
};
use crate::model::{File, Language, Note, NoteKind, PROGRAM_DIR, file_name, list};

/// The name of the language of a program that its `#!` line starts.
pub(super) const SCRIPT: &str = "script";
const EXECUTABLE: &str = "executable";

/// How one set of files is built and run.
#[derive(Clone, Debug)]
pub struct Plan {
    pub language: Language,
    /// The files as the build sees them.
    pub files: Vec<File>,
    pub as_written: super::AsWritten,
    /// The files that were handed in, before any was replaced or left out.
    pub handed_in: Vec<File>,
    /// The copies of the problem's files that lie beside a script in a subfolder.
    pub supplied_copies: Vec<File>,
    /// What each case finds in its working folder: data, and any scripts that are looked for there.
    pub data: Vec<File>,
    /// The paths of what the build may make, and the program then looks for in its working folder.
    pub built_data: Vec<String>,
    pub entry: Option<String>,
    /// The source that has `main`, in a project whose own build decides where it starts.
    pub main_source: Option<String>,
    pub build: Vec<String>,
    /// This is empty if there is nothing to start.
    pub run: Vec<String>,
    /// The text of its script or Makefile, in which other programs may be named.
    pub script: String,
    /// How to run a project whose build makes no executable, if it can be run at all.
    pub fallback_run: Vec<String>,
    /// Whether it forgives what may as well be a mistake. Only staff can then say that it counts.
    pub is_in_doubt: bool,
}

/// Plans the usual reading of `files`.
pub fn plan(files: &[File], request: PlanRequest) -> Result<Plan, Unplanned> {
    plan_hand_in(files, request, Leniency::default(), &mut Vec::new())
}

/// Plans one reading of `files`, and adds to `notes` what that forgives.
pub fn plan_hand_in(
    files: &[File],
    request: PlanRequest,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) -> Result<Plan, Unplanned> {
    let size: u64 = files.iter().map(|file| file.data.len).sum();
    if let Some(largest) = request.handin.largest.filter(|&largest| size > largest) {
        return Err(Unplanned::TooLong(largest));
    }
    let plan = match leave_in_place(files, request, leniency.reading, notes) {
        Some(own) => {
            let request = PlanRequest { handin: &own.handin, ..request };
            let mut plan = plan_files(&own.files, request, leniency, notes)?;
            own.add_copies(&mut plan.files);
            plan
        }
        None => plan_files(files, request, leniency, notes)?,
    };
    Ok(Plan { handed_in: files.to_vec(), ..plan })
}

fn plan_files(
    files: &[File],
    request: PlanRequest,
    leniency: Leniency,
    notes: &mut Vec<Note>,
) -> Result<Plan, Unplanned> {
    let (sources, as_written) = read_sources(files, request, leniency, notes)?;
    if sources.iter().all(|source| source.supplied) {
        return Err(Unplanned::Missing(match files {
            [] => "no files were handed in".into(),
            _ => format!("only the problem's own files were handed in: {}", paths(files)),
        }));
    }
    let mut plan = match project(&sources, request) {
        Some(mut plan) => {
            cargo::choose_member(&mut plan, &sources, request)?;
            if leniency.reading.tidies() {
                makefile::find_own_libraries(&mut plan, notes);
            }
            plan
        }
        None => match entry::candidates(&sources, request).as_slice() {
            &[entry] => {
                check_required_is_filled(&sources, &sources[entry], request)?;
                check_main_is_filled(&sources, &sources[entry])?;
                check_main_is_spelt(&sources, &sources[entry], request)?;
                notes.extend(note_on_choice(&sources, entry, request));
                let mut plan = program(&sources, entry, request);
                other_program::start_user_of_module(&mut plan, &sources, entry, request);
                if request.tools.valgrind || request.tools.symbols {
                    standards::keep_allocations(&mut plan);
                }
                match leniency.reading.tidies() {
                    true => tidied(plan, &sources, entry, request, notes),
                    false => plan,
                }
            }
            _ if !request.needs_entry => library(&sources),
            [] => return Err(nothing_runnable(files, request)),
            rivals => {
                let rivals = rivals.iter().map(|&index| sources[index].file.path.clone());
                return Err(Unplanned::Ambiguous(rivals.collect()));
            }
        },
    };
    if plan.language.name == EXECUTABLE && files.len() > 1 {
        let text = format!(
            "There is no source, so the executable {} was graded.",
            plan.entry.as_deref().unwrap_or_default()
        );
        notes.extend(
            sources
                .iter()
                .all(|own| own.language.is_none())
                .then(|| Note::new(NoteKind::ReadAs, text)),
        );
    }
    plan.as_written = as_written;
    let is_copy = |own: &&Source| {
        own.supplied
            && own.file.path.contains('/')
            && request.handin.supplied.iter().all(|given| given.path != own.file.path)
    };
    plan.supplied_copies = sources.iter().filter(is_copy).map(|own| own.file.clone()).collect();
    if request.layout.imports_from_package() {
        python::import_from_top(&mut plan.language);
    }
    let entry = plan.entry.as_deref().filter(|_| leniency.reading.is_bold());
    if let Some(root) = entry.and_then(|entry| python_modules::possible_root(&sources, entry)) {
        python::add_import_path(&mut plan.language, &format!("{PROGRAM_DIR}/{root}"));
        plan.is_in_doubt = true;
        notes.push(Note::new(NoteKind::ReadAs, format!("Modules were imported from {root}.")));
    }
    if !request.handin.strict && !leniency.reading.guesses() {
        trial_data::withhold_usual_samples(&mut plan, request, notes);
    }
    if !request.handin.strict {
        named_sources::add_copies(
            &mut plan,
            &sources,
            files,
            leniency.named_sources,
            request.layout,
            notes,
        );
    }
    surroundings::add_named_files(&mut plan, &sources, request, leniency);
    surroundings::add_empty_folders(&mut plan, &sources, files, leniency);
    let (name, entry) = (&plan.language.name, plan.entry.as_deref().unwrap_or("none"));
    log::debug!("language: {name}; entry point: {entry}; files: {}", paths(&plan.files));
    Ok(plan)
}

/// Changes the commands of `plan` to those that its author's machine would have used.
fn tidied(
    mut plan: Plan,
    sources: &[Source],
    entry: usize,
    request: PlanRequest,
    notes: &mut Vec<Note>,
) -> Plan {
    if let Some(path) = python_modules::import_path(&sources[entry], notes) {
        python::add_import_path(&mut plan.language, &path);
    }
    cargo::use_newer_edition(&mut plan, sources, notes);
    standards::use_authors_flags(&mut plan, sources, notes);
    with_c_compiled_as_c(plan, sources, request, notes)
}

fn paths(files: &[File]) -> String {
    list(files.iter().map(|file| &file.path), 5)
}

/// Names the other programs that could have been taken for the one at `sources[entry]`.
fn note_on_choice(sources: &[Source], entry: usize, request: PlanRequest) -> Option<Note> {
    let first = &sources[entry];
    let is_rival = |own: &&Source| {
        let is_alike = entry::is_superseded(own, first, request)
            || is_version(&own.file.path, &first.file.path)
            || own.is_named_main() && request.called.is_empty()
            || own.language != first.language && scripts::reads_input(own);
        is_alike
            && !own.supplied
            && own.file.path != first.file.path
            && !(own.file.name() == first.file.name() && own.text == first.text)
            && !is_vendored(&own.file.path)
            && own.has_main()
            && !first.imports(own)
            && !named_code::is_in_named_side_folder(own, sources)
    };
    let others = list(sources.iter().filter(is_rival).map(|source| &source.file.path), 5);
    let text = format!("{} was graded, and not {others}.", first.file.path);
    (!others.is_empty() && !first.supplied).then(|| Note::new(NoteKind::OldVersionLeftOut, text))
}

/// Compiles the C files of a C++ program as C, if the program declares anything `extern "C"`.
fn with_c_compiled_as_c(
    mut plan: Plan,
    sources: &[Source],
    request: PlanRequest,
    notes: &mut Vec<Note>,
) -> Plan {
    let is_c = |word: &String| {
        sources.iter().any(|source| source.file.path == *word && source.file.extension() == "c")
    };
    let c_files: Vec<_> = plan.build.iter().filter(|word| is_c(word)).cloned().collect();
    let Some(c) = request
        .languages
        .iter()
        .find(|language| language.name == "c" && !language.build.is_empty())
    else {
        return plan;
    };
    if plan.language.name != "cpp"
        || c_files.is_empty()
        || !sources.iter().any(|source| source.text.contains("extern \"C\""))
    {
        return plan;
    }
    let compile = |path: &String| {
        let words = [&c.build[0], "{flags}", "{includes}", "-c", "{entry}", "-o", "{entry}.o"];
        let (flags, _) = c::split_link_flags(&c.flags);
        let language = &Language { build: words.map(String::from).into(), flags, ..c.clone() };
        let files = &plan.files;
        Values { language, files, sources: vec![path], entry: path, class: "" }.build()
    };
    let mut commands: Vec<_> = c_files.iter().map(compile).collect();
    let object = |word: &String| if is_c(word) { format!("{word}.o") } else { word.clone() };
    commands.push(plan.build.iter().map(object).collect());
    let line = |words: &Vec<String>| shlex::try_join(words.iter().map(String::as_str)).ok();
    let Some(lines) = commands.iter().map(line).collect::<Option<Vec<_>>>() else { return plan };
    plan.language.needs.extend(commands.iter().filter_map(|words| words.first().cloned()));
    plan.build = vec!["sh".into(), "-c".into(), lines.join(" && ")];
    let text = format!("This was compiled as C, and not as C++: {}.", list(&c_files, 5));
    notes.push(Note::new(NoteKind::ReadAs, text));
    plan
}

impl Plan {
    /// Whether the submission chose the program that starts it, which must then not be trusted.
    pub fn chooses_own_interpreter(&self) -> bool {
        self.language.name == SCRIPT
    }

    fn new(language: Language, sources: &[Source]) -> Self {
        let is_data = |source: &&Source| {
            let file = &source.file;
            source.language.is_none()
                && !source.is_set_aside
                && !c::is_header(file)
                && !language.markers.contains(&file.path)
                && !is_listed(file.extension(), |facts| &facts.libraries)
                && !is_vendored(&file.path)
        };
        let data = sources.iter().filter(is_data).map(|source| source.file.clone()).collect();
        let files = sources.iter().map(|source| source.file.clone()).collect();
        Self {
            language,
            files,
            data,
            as_written: Default::default(),
            supplied_copies: Vec::new(),
            handed_in: Vec::new(),
            built_data: Vec::new(),
            entry: None,
            main_source: None,
            build: Vec::new(),
            run: Vec::new(),
            script: String::new(),
            fallback_run: Vec::new(),
            is_in_doubt: sources.iter().any(|source| source.is_in_doubt),
        }
    }

    pub(super) fn with_commands(mut self, sources: Vec<&str>, class: &str) -> Self {
        let values = Values {
            language: &self.language,
            files: &self.files,
            sources,
            entry: self.entry.as_deref().unwrap_or(""),
            class,
        };
        (self.build, self.run) = (values.build(), values.run());
        self
    }
}

/// Plans a folder that has a project file, such as a Makefile.
fn project(sources: &[Source], request: PlanRequest) -> Option<Plan> {
    let marked = |language: &Language| {
        let is_marker = |source: &&Source| language.markers.contains(&source.file.path);
        let is_empty_makefile =
            |own: &Source| language.name == make::NAME && own.text.trim().is_empty();
        sources
            .iter()
            .find(is_marker)
            .filter(|own| request.names(&own.file.path) || !is_empty_makefile(own))
    };
    let (language, marker) =
        request.languages.iter().find_map(|language| Some((language, marked(language)?)))?;
    let (facts, path) = (facts_of(&language.name), &marker.file.path);
    // A build file that is a part of the answer counts, if it knows of the driver.
    let builds = |driver: &Source| {
        request.names(path) && project_files::may_compile(&marker.text, &driver.file)
    };
    let mut drivers = sources.iter().filter(|source| source.is_driver());
    if !marker.supplied && !facts.builds_drivers && !drivers.all(builds) {
        log::debug!("not building with {path}: it could leave out the problem's driver");
        return None;
    }
    if !marker.supplied && cargo::manifest_misses_program(marker, sources) {
        log::debug!("not building with {path}: it would not find the program beside it");
        return None;
    }
    let is_compiled = |used: &Language| used.run.iter().any(|word| word.contains("{output}"));
    let mut in_use = sources.iter().filter_map(|source| source.language).peekable();
    if facts.only_for_executables && in_use.peek().is_some() && !in_use.any(is_compiled) {
        log::debug!("not building with {path}: none of the sources compile to an executable");
        return None;
    }
    log::debug!("{path} makes this a {} project", language.name);
    let mut plan =
        Plan::new(with_checks_of_kin(language, request), sources).with_commands(Vec::new(), "");
    plan.script.clone_from(&marker.text);
    make::keep_data(&mut plan);
    if let [entry] = entry::candidates(sources, request)[..]
        && sources[entry].file.path != marker.file.path
    {
        // An editor's `main.c` may lie beside the program that the Makefile builds.
        let is_built = |own: &&Source| {
            own.declares_main() && project_files::may_compile(&marker.text, &own.file)
        };
        let built = [&sources[entry]]
            .into_iter()
            .chain(sources)
            .find(is_built)
            .filter(|_| language.name == make::NAME);
        plan.main_source = Some(built.unwrap_or(&sources[entry]).file.path.clone());
        if sources[entry].language.is_none() {
            plan.fallback_run = script(sources, &sources[entry]).run;
        }
    }
    if !request.needs_entry && facts.built_by_commands {
        (plan.build, plan.run) = (Vec::new(), Vec::new());
    }
    Some(plan)
}

/// Plans the program that starts at `sources[entry]`.
fn program(sources: &[Source], entry: usize, request: PlanRequest) -> Plan {
    let first = &sources[entry];
    let Some(own_language) = first.language else { return script(sources, first) };
    // C beside C++ is linked as C++, wherever `main` is.
    let helpers = sources.iter().filter(|source| !source.declares_main());
    let mut languages = helpers.filter_map(|source| source.language);
    let language = languages.find(|other| is_companion(first, other)).unwrap_or(own_language);
    let compiled = compiled_paths(sources, first, language, request);
    let needs_class = language.run.iter().any(|word| word.contains("{class}"));
    let class = needs_class.then(|| java::main_class(&first.text)).flatten();
    let mut plan = Plan {
        entry: Some(first.file.path.clone()),
        ..Plan::new(with_checks_of_kin(language, request), sources)
    };
    plan = plan.with_commands(compiled, class.as_deref().unwrap_or(first.file.stem()));
    python::set_import_path(&mut plan.language, &first.file.path);
    if first.is_interpreted() {
        let copies = named_code::working_copies(sources, &first.file.path, &plan.data);
        plan.data.extend(copies);
        for folder in named_code::import_folders_above(first) {
            plan.language
                .env
                .entry("PYTHONPATH".into())
                .or_default()
                .push_str(&format!(":{folder}"));
        }
    }
    if !request.needs_entry && links(language) && !first.has_main() {
        log::debug!("not building: there is no `main`, and only commands use the files");
        (plan.build, plan.run) = (Vec::new(), Vec::new());
    }
    plan
}

fn is_companion(source: &Source, language: &Language) -> bool {
    language.companions.iter().any(|extension| extension == source.file.extension())
}

/// Whether the language's build links its sources into one executable.
fn links(language: &Language) -> bool {
    language.build.iter().any(|word| word.contains("{output}"))
}

/// The files that the compiler is given for the program that starts at `first`.
fn compiled_paths<'a>(
    sources: &'a [Source],
    first: &Source,
    language: &Language,
    request: PlanRequest,
) -> Vec<&'a str> {
    let belongs =
        |source: &&Source| source.language == Some(language) || is_companion(source, language);
    let is_first = |source: &Source| source.file.path == first.file.path;
    let own = sources.iter().filter(belongs).filter(|source| !source.supplied).count();
    // `cc -S` leaves its assembly beside the source.
    let is_leftover = |source: &Source| {
        let is_its_source =
            |other: &Source| other.language.is_some() && other.file.stem() == source.file.stem();
        source.language.is_none() && sources.iter().any(is_its_source)
    };
    // The folder may hold another program, such as the student's own test.
    let is_rival = |source: &Source| {
        source.declares_main()
            && (source.supplied || own > 1 && !request.handin.required.contains(&source.file.path))
    };
    let in_use = sources.iter().filter(|source| is_first(source) || !is_rival(source));
    let includes: Vec<_> = in_use.flat_map(Source::includes).collect();
    let mut paths = Vec::new();
    for source in sources.iter().filter(belongs) {
        let path = source.file.path.as_str();
        if is_first(source) || !links(language) {
            paths.push(path);
        } else if is_rival(source) {
            log::debug!("not compiling {path}: it has a `main` of its own");
        } else if includes.contains(&source.file.name()) {
            log::debug!("not compiling {path} by itself: another file includes it");
        } else if is_leftover(source) {
            log::debug!("not compiling {path}: it was made from a source with the same name");
        } else {
            paths.push(path);
        }
    }
    paths
}

/// Plans an executable, or a script with its interpreter in the `#!` line.
fn script(sources: &[Source], first: &Source) -> Plan {
    let line = first.text.lines().next().unwrap_or("").trim_start_matches("#!");
    let mut words: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
    if words.first().is_some_and(|word| word.ends_with("/env")) {
        words.drain(..1 + words[1..].iter().take_while(|word| word.starts_with('-')).count());
    }
    // The path is that of the student's machine, and is theirs to choose. Only the name counts.
    if let Some(interpreter) = words.first_mut() {
        *interpreter = file_name(interpreter).to_owned();
    } else if !first.native {
        words.push("sh".into());
    }
    words.push("{entry}".into());
    let language = Language {
        name: if first.native { EXECUTABLE } else { SCRIPT }.into(),
        run: words,
        ..Language::default()
    };
    let mut plan = Plan {
        entry: Some(first.file.path.clone()),
        script: first.text.clone(),
        ..Plan::new(language, sources)
    };
    let starts_itself = shebang::starts_itself(first);
    let is_data = |file: &&File| starts_itself || file.path != first.file.path;
    plan.data = plan.files.iter().filter(is_data).cloned().collect();
    plan.with_commands(Vec::new(), "")
}

/// Plans files that only commands use. They are compiled if that needs no entry point, as in Java.
fn library(sources: &[Source]) -> Plan {
    let language = sources
        .iter()
        .find_map(|source| source.language)
        .cloned()
        .unwrap_or_else(|| Language { name: "files".into(), ..Language::default() });
    let compiled = sources
        .iter()
        .filter(|source| source.language == Some(&language))
        .map(|source| source.file.path.as_str())
        .collect();
    let needs_entry =
        language.build.iter().any(|word| word.contains("{entry}") || word.contains("{output}"));
    let mut plan = Plan::new(language, sources).with_commands(compiled, "");
    plan.run.clear();
    if needs_entry {
        plan.build.clear();
    }
    plan
}
