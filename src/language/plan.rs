//! Deciding what a set of files is, and how it is built and run.

use std::io;

use super::entry::{self, Source};
use super::java;
use super::template::Values;
use crate::content::decode;
use crate::model::{Data, File, Handin, Language, MIB, list, show_size, split_extension};

/// Larger files are data, whatever their names.
const LARGEST_SOURCE: u64 = 16 * MIB;

/// What the problem wants of a program.
#[derive(Clone, Copy)]
pub struct Wish<'a> {
    pub problem: &'a str,
    pub handin: &'a Handin,
    pub languages: &'a [Language],
    /// False where only commands are run on it, so that a library will do.
    pub needs_entry: bool,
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

/// Whether a file on its own could be a program.
pub fn is_runnable(name: &str, head: &[u8], languages: &[Language]) -> bool {
    language_of(name, "", languages).is_some()
        || is_native(head)
        || crate::content::normalise(head).starts_with(b"#!")
}

fn is_native(head: &[u8]) -> bool {
    let magic: &[&[u8]] =
        if cfg!(target_vendor = "apple") { &[b"\xcf\xfa\xed\xfe"] } else { &[b"\x7fELF"] };
    magic.iter().any(|magic| head.starts_with(magic))
}

fn language_of<'a>(
    name: &str,
    first_line: &str,
    languages: &'a [Language],
) -> Option<&'a Language> {
    let extension = split_extension(name).1;
    let with = |extension: &str| {
        let fits = |language: &&Language| {
            language.extensions.iter().any(|own| own == extension)
                && language
                    .shebang
                    .as_ref()
                    .is_none_or(|word| first_line.starts_with("#!") && first_line.contains(word))
        };
        // The last wins, so that a problem's own language can take over an extension.
        languages.iter().rfind(fits)
    };
    with(extension).or_else(|| with(&extension.to_lowercase()))
}

pub fn plan(files: &[File], wish: Wish) -> Result<Plan, Unplanned> {
    let handin = wish.handin;
    if let Some(largest) = handin
        .largest
        .filter(|&largest| files.iter().map(|file| file.data.len).sum::<u64>() > largest)
    {
        return Err(Unplanned::TooLong(largest));
    }
    let own = gather(files, wish)?;
    let language = own.iter().find_map(|source| source.language);
    let supplied = language
        .and_then(|language| handin.supplied_for.get(&language.name))
        .unwrap_or(&handin.supplied);
    let mut sources = supplied
        .iter()
        .map(|file| read(file.clone(), true, wish.languages))
        .collect::<Result<Vec<_>, _>>()?;
    let clashes = |a: &str, b: &str| {
        a == b
            || a.strip_prefix(b)
                .or_else(|| b.strip_prefix(a))
                .is_some_and(|rest| rest.starts_with('/'))
    };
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
    if let Some(plan) = project(&sources, wish) {
        return Ok(plan);
    }
    match entry::candidates(&sources, &handin.entry, wish.problem).as_slice() {
        &[entry] => Ok(program(&sources, entry, wish)),
        _ if !wish.needs_entry => Ok(library(&sources)),
        [] => {
            let known = wish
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

/// The student's own files, under the names that the problem and the language ask for.
fn gather<'a>(files: &[File], wish: Wish<'a>) -> Result<Vec<Source<'a>>, Unplanned> {
    let mut files = files.to_vec();
    let required = &wish.handin.required;
    // Archives often wrap everything in one folder.
    while let Some((folder, _)) = files.first().and_then(|file| file.path.split_once('/')) {
        let prefix = format!("{folder}/");
        let named_by_problem = required
            .iter()
            .chain(wish.handin.supplied.iter().map(|file| &file.path))
            .any(|path| path.starts_with(&prefix));
        if named_by_problem || !files.iter().all(|file| file.path.starts_with(&prefix)) {
            break;
        }
        files.iter_mut().for_each(|file| drop(file.path.drain(..prefix.len())));
    }
    // A lone file is named for its student, not for its module.
    if let ([file], [name]) = (files.as_mut_slice(), required.as_slice())
        && file.extension() == split_extension(name).1
    {
        file.path.clone_from(name);
    }
    let mut sources = files
        .into_iter()
        .map(|file| read(file, false, wish.languages))
        .collect::<Result<Vec<_>, _>>()?;
    let absent: Vec<_> = required
        .iter()
        .filter(|&name| !sources.iter().any(|source| source.file.path == *name))
        .collect();
    if !absent.is_empty() {
        let found = list(sources.iter().map(|source| &source.file.path), 5);
        return Err(Unplanned::Missing(format!(
            "{} must be handed in; found {}",
            list(absent, 5),
            if found.is_empty() { "no files" } else { &found }
        )));
    }
    // What was built elsewhere must not stand in for source that does not build here.
    if sources.iter().any(|source| source.language.is_some()) {
        sources.retain(|source| {
            !(source.native && ["", "out", "exe", "bin"].contains(&source.file.extension())
                || source.file.extension() == "class")
        });
    }
    for index in 0..sources.len() {
        let source = &sources[index];
        if source.file.extension() == "java"
            && let Some(public) = java::outline(&entry::code(&source.text)).public
        {
            let path = format!(
                "{}{public}.java",
                source.file.path.strip_suffix(source.file.name()).unwrap_or_default()
            );
            if !sources.iter().any(|other| other.file.path == path) {
                sources[index].file.path = path;
            }
        }
    }
    Ok(sources)
}

/// Source and scripts become clean UTF-8, as their authors saw them.
fn read(mut file: File, supplied: bool, languages: &[Language]) -> io::Result<Source<'_>> {
    let head = file.data.head(256)?.into_owned();
    let first = decode(&head);
    let language = language_of(file.name(), first.lines().next().unwrap_or(""), languages);
    let native = is_native(&head) && !["o", "so"].contains(&file.extension());
    let is_marker = languages.iter().any(|language| language.markers.contains(&file.path));
    let mut text = String::new();
    if (language.is_some() || is_marker || first.starts_with("#!") || is_header(&file))
        && file.data.len <= LARGEST_SOURCE
        && !native
    {
        let bytes = file.data.bytes()?;
        text = decode(&bytes);
        // Python decodes such a file itself.
        let declares_encoding = std::str::from_utf8(&bytes).is_err()
            && !bytes.contains(&0)
            && text.lines().take(2).any(|line| line.starts_with('#') && line.contains("coding"));
        if text.as_bytes() != &*bytes && !declares_encoding {
            file.data = Data::new(&text);
        }
    }
    file.executable |= native || text.starts_with("#!");
    Ok(Source { file, language: language.filter(|_| !native), text, native, supplied })
}

fn is_header(file: &File) -> bool {
    ["h", "hpp", "hh"].contains(&file.extension())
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
fn project(sources: &[Source], wish: Wish) -> Option<Plan> {
    let marked = |language: &Language| {
        sources.iter().find(|source| language.markers.contains(&source.file.path))
    };
    let (language, marker) =
        wish.languages.iter().find_map(|language| Some((language, marked(language)?)))?;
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
    if !wish.needs_entry && language.name == "cargo" {
        (plan.build, plan.run) = (Vec::new(), Vec::new());
    }
    Some(plan)
}

fn program(sources: &[Source], entry: usize, wish: Wish) -> Plan {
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
    let included = |source: &Source| {
        sources
            .iter()
            .any(|other| other.text.contains(&format!("#include \"{}\"", source.file.name())))
    };
    // Another program in the same folder, such as the student's own test, is left out.
    let is_rival = |source: &Source| {
        source.declares_main()
            && (source.supplied || own > 1 && !wish.handin.required.contains(&source.file.path))
    };
    let wanted = |source: &&Source| {
        source.file.path == first.file.path || !(links && (is_rival(source) || included(source)))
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
    if !wish.needs_entry && links && !first.has_main() {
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
