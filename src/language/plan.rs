//! Deciding what a set of files is, and how it is built and run.

use std::io;

use super::entry::{self, Source};
use super::gather::{clashes, gather, is_header, read};
use super::java;
use super::template::Values;
use crate::model::{File, Handin, Language, PROGRAM_DIR, list, show_size};

/// What the problem wants of a program.
#[derive(Clone, Copy)]
pub struct PlanRequest<'a> {
    pub problem: &'a str,
    pub handin: &'a Handin,
    pub languages: &'a [Language],
    /// False where only commands are run on it, so that a library will do.
    pub needs_entry: bool,
    /// The files that are named for this problem, in a folder that holds several.
    pub focus: &'a [String],
    /// The names that the cases' Python calls use.
    pub called: &'a [String],
    /// The files that cases expect it to write.
    pub outputs: &'a [String],
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub language: Language,
    /// The files as the build sees them.
    pub files: Vec<File>,
    /// Those that are not source, which each case finds in its working folder.
    pub data: Vec<File>,
    pub entry: Option<String>,
    pub build: Vec<String>,
    /// Empty if there is nothing to start.
    pub run: Vec<String>,
    /// A script or Makefile, in which other programs may be named.
    pub script: String,
    /// How to run a project whose build makes no executable, if it can be run at all.
    pub otherwise: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unplanned {
    /// The student's fault.
    #[error("{0}")]
    Missing(String),
    #[error("it is larger than the {} allowed", show_size(*.0))]
    TooLong(u64),
    /// Only the instructor can say which was meant.
    #[error("cannot tell where the program starts: it could be {}; settle it with `entry = \"{}\"` in problem.toml", list(.0, 8), .0[0])]
    Ambiguous(Vec<String>),
    #[error("cannot read {0}")]
    Io(#[from] io::Error),
}

pub fn plan(files: &[File], request: PlanRequest) -> Result<Plan, Unplanned> {
    let handin = request.handin;
    if let Some(largest) = handin
        .largest
        .filter(|&largest| files.iter().map(|file| file.data.len).sum::<u64>() > largest)
    {
        return Err(Unplanned::TooLong(largest));
    }
    let own = gather(files, request)?;
    let language = own.iter().find_map(|source| source.language);
    let supplied = language
        .and_then(|language| handin.supplied_for.get(&language.name))
        .unwrap_or(&handin.supplied);
    let mut sources = supplied
        .iter()
        .map(|file| read(file.clone(), true, request.languages))
        .collect::<Result<Vec<_>, _>>()?;
    sources.extend(
        own.into_iter()
            .filter(|source| !supplied.iter().any(|file| clashes(&file.path, &source.file.path))),
    );
    if sources.iter().all(|source| source.supplied) {
        return Err(Unplanned::Missing(match files {
            [] => "no files were handed in".into(),
            _ => format!(
                "only the problem's own files were handed in: {}",
                list(files.iter().map(|file| &file.path), 5)
            ),
        }));
    }
    if let Some(plan) = project(&sources, request) {
        return Ok(plan);
    }
    match entry::candidates(&sources, request).as_slice() {
        &[entry] => Ok(program(&sources, entry, request)),
        _ if !request.needs_entry => Ok(library(&sources)),
        [] => {
            let known = request
                .languages
                .iter()
                .flat_map(|language| language.extensions.first())
                .map(|extension| format!(".{extension}"));
            let known: std::collections::BTreeSet<_> = known.collect();
            Err(Unplanned::Missing(format!(
                "nothing runnable in {}: expected source ({}), a script with a #! line, or an executable",
                list(files.iter().map(|file| &file.path), 5),
                list(known, 20)
            )))
        }
        rivals => Err(Unplanned::Ambiguous(
            rivals.iter().map(|&index| sources[index].file.path.clone()).collect(),
        )),
    }
}

impl Plan {
    fn new(language: Language, sources: &[Source]) -> Self {
        let is_data = |source: &&Source| {
            let file = &source.file;
            source.language.is_none()
                && !is_header(file)
                && !language.markers.contains(&file.path)
                && file.extension() != "jar"
                && !file.path.contains("node_modules/")
        };
        let data = sources.iter().filter(is_data).map(|source| source.file.clone()).collect();
        let files = sources.iter().map(|source| source.file.clone()).collect();
        Self {
            language,
            files,
            data,
            entry: None,
            build: Vec::new(),
            run: Vec::new(),
            script: String::new(),
            otherwise: Vec::new(),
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

/// A folder with a Makefile or the like.
fn project(sources: &[Source], request: PlanRequest) -> Option<Plan> {
    let marked = |language: &Language| {
        sources.iter().find(|source| language.markers.contains(&source.file.path))
    };
    let (language, marker) =
        request.languages.iter().find_map(|language| Some((language, marked(language)?)))?;
    // A student's own build could leave out the problem's driver.
    let is_cargo = language.name == "cargo";
    if !marker.supplied && !is_cargo && sources.iter().any(Source::is_driver) {
        return None;
    }
    // Beside Python or Java, a Makefile is for chores: it makes no executable.
    let mut in_use = sources.iter().filter_map(|source| source.language).peekable();
    if language.name == "make"
        && in_use.peek().is_some()
        && !in_use.any(|used| used.run.iter().any(|word| word.contains("{output}")))
    {
        return None;
    }
    let mut plan = Plan::new(language.clone(), sources).with_commands(Vec::new(), "");
    plan.script.clone_from(&marker.text);
    if let [entry] = entry::candidates(sources, request)[..]
        && sources[entry].language.is_none()
        && sources[entry].file.path != marker.file.path
    {
        plan.otherwise = script(sources, &sources[entry]).run;
    }
    if !request.needs_entry && is_cargo {
        (plan.build, plan.run) = (Vec::new(), Vec::new());
    }
    Some(plan)
}

fn program(sources: &[Source], entry: usize, request: PlanRequest) -> Plan {
    let first = &sources[entry];
    let Some(mut language) = first.language else { return script(sources, first) };
    // C beside C++ is linked as C++, wherever `main` is.
    let absorbs = |other: &&Language| {
        other.companions.iter().any(|extension| extension == first.file.extension())
    };
    if let Some(other) = sources
        .iter()
        .filter(|source| !source.declares_main())
        .filter_map(|source| source.language)
        .find(absorbs)
    {
        language = other;
    }
    let belongs = |source: &&Source| {
        source.language == Some(language)
            || language.companions.iter().any(|extension| extension == source.file.extension())
    };
    let links = language.build.iter().any(|word| word.contains("{output}"));
    let own = sources.iter().filter(belongs).filter(|source| !source.supplied).count();
    // `cc -S` leaves its assembly beside the source.
    let is_leftover = |source: &Source| {
        source.language.is_none()
            && sources
                .iter()
                .any(|other| other.language.is_some() && other.file.stem() == source.file.stem())
    };
    // Another program in the same folder, such as the student's own test, is left out.
    let is_rival = |source: &Source| {
        source.declares_main()
            && (source.supplied || own > 1 && !request.handin.required.contains(&source.file.path))
    };
    let in_use =
        sources.iter().filter(|source| source.file.path == first.file.path || !is_rival(source));
    let includes: Vec<_> = in_use.flat_map(Source::includes).collect();
    let included = |source: &Source| includes.contains(&source.file.name());
    let wanted = |source: &&Source| {
        source.file.path == first.file.path
            || !(links && (is_rival(source) || included(source) || is_leftover(source)))
    };
    let compiled = sources
        .iter()
        .filter(belongs)
        .filter(wanted)
        .map(|source| source.file.path.as_str())
        .collect();
    let class = language
        .run
        .iter()
        .any(|word| word.contains("{class}"))
        .then(|| java::outline(&entry::code(&first.text)).main)
        .flatten();
    let mut plan =
        Plan { entry: Some(first.file.path.clone()), ..Plan::new(language.clone(), sources) };
    plan = plan.with_commands(compiled, class.as_deref().unwrap_or(first.file.stem()));
    // A program inside a package imports from the top of the submission.
    if language.name == "python" && first.file.path.contains('/') {
        plan.language.env.entry("PYTHONPATH".into()).or_insert(PROGRAM_DIR.into());
    }
    if !request.needs_entry && links && !first.has_main() {
        (plan.build, plan.run) = (Vec::new(), Vec::new());
    }
    plan
}

/// An executable, or a script with its interpreter in the `#!` line.
fn script(sources: &[Source], first: &Source) -> Plan {
    let line = first.text.lines().next().unwrap_or("").trim_start_matches("#!");
    let mut words: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
    if words.first().is_some_and(|word| word.ends_with("/env")) {
        words.drain(..1 + words[1..].iter().take_while(|word| word.starts_with('-')).count());
    }
    // The path is that of the student's machine, and is theirs to choose. Only the name counts.
    if let Some(interpreter) = words.first_mut() {
        *interpreter = crate::model::file_name(interpreter).to_owned();
    } else if !first.native {
        words.push("sh".into());
    }
    words.push("{entry}".into());
    let language = Language {
        name: if first.native { "executable" } else { "script" }.into(),
        run: words,
        ..Language::default()
    };
    let mut plan = Plan {
        entry: Some(first.file.path.clone()),
        script: first.text.clone(),
        ..Plan::new(language, sources)
    };
    plan.data = plan.files.iter().filter(|file| file.path != first.file.path).cloned().collect();
    plan.with_commands(Vec::new(), "")
}

/// Files that only commands use. They are compiled if that needs no entry point, as in Java.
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
