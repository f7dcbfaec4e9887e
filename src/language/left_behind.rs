//! Tells from its errors whether an answer failed for want of a file that stayed behind in its lab.

use super::dependencies::{reachable, read_text};
use super::pattern::pattern;
use super::project_files::lists;
use super::shared_flags::is_build_file;
use super::source::Source;
use super::table::{builtin, is_vendored};
use super::versions::{folder_of, is_hidden, is_in_old_folder};
use super::{c, entry, java, scripts};
use crate::model::File;

/// The files of a student's folder that were not taken for a part of one answer.
#[derive(Clone, Default)]
pub struct LeftBehind(Vec<File>);

impl LeftBehind {
    /// Divides `files` into the answer that is named in `focus`, and the rest. One that `starts_itself` needs a program.
    pub fn cut_out(
        mut files: Vec<File>,
        focus: &[String],
        starts_itself: bool,
    ) -> (Vec<File>, Self) {
        if focus.is_empty() {
            return (files, Self::default());
        }
        let starter = starts_itself.then(|| starter_of(focus, &files)).flatten();
        let answer = reachable(files.clone(), &[focus, starter.as_slice()].concat());
        files.retain(|File { path, .. }| {
            !(is_hidden(path) || is_vendored(path) || is_in_old_folder(path))
                && answer.iter().all(|own| own.path != *path)
        });
        (answer, Self(files))
    }

    /// Says so if the `errors` of a build or a run ask for one of these files.
    pub fn lack_in(&self, errors: &str) -> Option<String> {
        self.0.first()?;
        let path = &errors.lines().find_map(|line| self.wanted_by(line))?.path;
        Some(format!(
            "it fails without {path}, which was not taken for a part of this answer; \
            put the answer and all that it needs in a folder that is named for the problem"
        ))
    }

    /// Whether `file` has a `main`, and includes a header that went with the answer.
    fn may_start_answer(&self, file: &File) -> bool {
        let text = if c::is_source(file) { read_text(file) } else { return false };
        let has_gone = |name: &str| self.0.iter().all(|own| own.name() != name);
        c::find_main(&text).is_some() && text.lines().filter_map(c::quoted_include).any(has_gone)
    }

    fn wanted_by(&self, line: &str) -> Option<&File> {
        let mut files = self.0.iter();
        let function = pattern!(r"undefined reference to .([0-9A-Za-z_]+)");
        let name =
            pattern!(r"error: [^0-9A-Za-z_]+([0-9A-Za-z_]+)[^ ]* (?:undeclared|was not decl)");
        let module = pattern!(r"(?:No module named|Cannot find module) '(?:\./)?([^'./]+)");
        let class = pattern!(
            r"(?-u)error: package (?:\w+\.)*(\w+) does not exist|^ *symbol: +(?:class|variable) ([A-Z]\w*)"
        );
        let absent = pattern!(r"No such file|NoSuchFile|[Cc]an(?:no|')t open|: not found|ENOENT");
        if let Some(found) = function.captures(line) {
            files.find(|file| match &found[1] {
                "main" => self.may_start_answer(file),
                name => may_define(file, name),
            })
        } else if let Some(found) = name.captures(line) {
            let flag = format!("-D{}", &found[1]);
            files.find(|file| is_build_file(&file.path) && lists(&read_text(file), &flag))
        } else if let Some(found) = module.captures(line) {
            let is_module = |file: &&File| ["py", "js", "json"].contains(&file.extension());
            files.filter(is_module).find(|file| {
                file.path.split('/').next() == Some(&found[1]) || file.stem() == &found[1]
            })
        } else if let Some(found) = class.captures(line) {
            let (_, [name]) = found.extract();
            files.find(|file| {
                java::is_source(file) && file.path.split(['/', '.']).any(|part| part == name)
            })
        } else if line.contains("attempted relative import") {
            files.find(|file| file.path == "__init__.py")
        } else if absent.is_match(line) {
            let is_edge = |c: char| c.is_whitespace() || "'\"`:,()".contains(c);
            let paths: Vec<_> = line.split(is_edge).map(|own| own.trim_end_matches('/')).collect();
            let is_named = |path: &str| {
                let ending = format!("/{path}");
                paths.iter().any(|own| *own == path || own.ends_with(&ending))
            };
            let is_in_named_folder =
                |file: &File| file.path.split_once('/').is_some_and(|(top, _)| is_named(top));
            files.find(|file| is_named(&file.path) || is_in_named_folder(file))
        } else {
            None
        }
    }
}

/// The path of the only program among `files` that uses the answer in `focus`, if that only holds definitions.
fn starter_of(focus: &[String], files: &[File]) -> Option<String> {
    let languages = builtin();
    let read = |file: &File| Source::read(file.clone(), false, &languages).ok();
    let is_program = |own: &Source| {
        own.has_main() && !scripts::only_defines(own)
            || own.text.contains("#ifndef") && c::find_main(&own.text).is_some()
            || own.text.contains(" extends ") && java::is_source(&own.file)
    };
    let [path] = focus else { return None };
    let answer =
        read(files.iter().find(|file| file.path == *path)?).filter(|own| !is_program(own))?;
    let uses_it = |other: &Source| match answer.is_interpreted() {
        true => other.has_import_of(&answer),
        false => entry::is_part_of(&answer, other),
    };
    let is_beside = |file: &&File| {
        file.extension() == answer.file.extension() && folder_of(&file.path) == folder_of(path)
    };
    let mut programs = files
        .iter()
        .filter(is_beside)
        .filter_map(read)
        .filter(|own| is_program(own) && !own.is_test() && uses_it(own));
    programs.next().filter(|_| programs.next().is_none()).map(|own| own.file.path)
}

/// Whether `file` is a source beside the answer that mentions `name`, and is no program itself.
fn may_define(file: &File, name: &str) -> bool {
    let is_source = c::is_source(file) || ["s", "S"].contains(&file.extension());
    is_source && !file.path.contains('/') && {
        let code = c::without_comments_and_strings(&read_text(file));
        lists(&code, name) && !lists(&code, "main")
    }
}
