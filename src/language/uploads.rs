//! What a file is to a program that was handed in over several uploads, and which files it needs.

use std::collections::HashSet;

use super::dependencies::{imports, opens, read_text};
use super::new_project::is_template;
use super::pattern::pattern;
use super::project_files::{lists, may_compile};
use super::shared_flags::is_build_file;
use super::source::{Source, identifiers, module_names};
use super::table::is_vendored;
use super::{c, java};
use crate::model::{File, Language, split_extension};

/// One file of an upload.
pub struct Uploaded<'a> {
    pub file: File,
    source: Source<'a>,
    is_build_file: bool,
    /// The text of C, C++ or Java, without comments and strings.
    code: String,
    /// The functions of C or C++, or the classes of Java, that it defines.
    defines: HashSet<String>,
}

impl<'a> Uploaded<'a> {
    pub fn read(file: File, languages: &'a [Language]) -> Self {
        let read = (!is_vendored(&file.path)).then(|| Source::read(file.clone(), false, languages));
        let mut source = read.and_then(Result::ok).unwrap_or_else(|| Source::data(file.clone()));
        if source.text.is_empty() && file.extension() == "sh" {
            source.text = read_text(&file);
        }
        let (mut code, mut defines) = (String::new(), HashSet::new());
        if source.is_c_family() {
            code = c::without_comments_and_strings(&source.text);
            defines = c::names_with_bodies(&code);
            let others = pattern!(
                r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)\(|^(extern\b)?[\w \t*]*?(\w+)[ \t]*(?:\[[^\]\n]*\])*[ \t]*[=;]"
            );
            let others = others.captures_iter(&code).filter(|found| found.get(2).is_none());
            defines
                .extend(others.filter_map(|own| Some(own.get(1).or(own.get(3))?.as_str().into())));
            defines.remove("std");
        } else if java::is_source(&file) {
            code = c::without_comments_and_strings(&source.text);
            let classes = pattern!(r"\b(?:class|interface|enum|record)\s+(\w+)");
            defines.extend(classes.captures_iter(&code).map(|found| found[1].to_owned()));
        }
        let is_build_file = languages.iter().any(|own| own.markers.contains(&file.path));
        Self { file, source, is_build_file, code, defines }
    }

    /// Whether it is a source, a header or a script, and not empty.
    pub fn is_code(&self) -> bool {
        !self.is_build_file && !self.source.text.trim().is_empty()
    }

    /// Whether it is source that holds nothing but comments.
    pub fn is_blank(&self) -> bool {
        self.source.language.is_some() && super::scripts::is_blank(&self.source)
    }

    /// Whether it is an editor's template or a tool, which nobody means as their program.
    pub fn is_no_answer(&self) -> bool {
        is_template(&self.source, false) || super::scripts::is_named_as_tool(&self.source)
    }

    pub fn is_build_file(&self) -> bool {
        self.is_build_file
    }

    /// Whether it is a kind of build file that has a say in how `program` is built.
    pub fn may_build(&self, program: &[&Self]) -> bool {
        let name = self.file.name();
        program.iter().any(|own| match own.file.extension() {
            "rs" => name == "Cargo.toml",
            _ => own.is_source() && own.source.is_c_family() && is_build_file(name),
        })
    }

    /// Whether it is a build file that names a source of `program`, or that needs to name none.
    pub fn builds(&self, program: &[&Self]) -> bool {
        self.may_build(program) && {
            let text = read_text(&self.file);
            let is_built = |own: &&Self| own.is_source() && may_compile(&text, &own.file);
            self.file.name() == "Cargo.toml" || program.iter().any(is_built)
        }
    }

    pub fn reads_input(&self) -> bool {
        super::scripts::reads_input(&self.source)
    }

    pub fn is_source(&self) -> bool {
        self.is_code() && self.source.language.is_some()
    }

    pub fn is_executable(&self) -> bool {
        self.source.native
    }

    /// Whether running it does anything, unlike a file of definitions.
    pub fn starts(&self) -> bool {
        if self.source.language.is_some_and(|language| language.main.is_some()) {
            return self.source.has_main();
        }
        let defines = pattern!(
            r"^(?:$|[ \t#@)\]{}*]|/[/*]|.use strict|(?:def|class|async|function|export|module|exports)\b|\w+ *\(\) *\{)"
        );
        let binds = pattern!(
            r"^(?:(?:import|from|const|let|var)\b|\w+(?: *, *\w+)* *(?::[^=]*)?=(?:[^=]|$))"
        );
        let talks = pattern!(r"\b(?:print|input|stdin|stdout|console|echo|printf|main)\b");
        let text = pattern!(r#"(?s)""".*?"""|'''.*?'''"#).replace_all(&self.source.text, "");
        let acts =
            |line| !defines.is_match(line) && (!binds.is_match(line) || talks.is_match(line));
        self.is_executable()
            || self.is_code() && self.source.is_runnable() && text.lines().any(acts)
    }

    /// Whether it only tests, builds or launches `program`.
    pub fn serves(&self, program: &[&Self]) -> bool {
        let mut others = program.iter().filter(|own| own.is_code() && !own.source.is_test());
        let (stem, text) = (self.file.stem().to_lowercase(), &self.source.text);
        let takes_input = super::scripts::takes_input(text);
        if self.source.is_test() {
            // A beginner may call a whole program `test.py`.
            let is_marked = !self.starts()
                || pattern!(r"\b(?:assert\w*|unittest|pytest|doctest|junit)\b").is_match(text);
            if !is_marked && takes_input && !others.clone().any(|own| own.starts()) {
                return false;
            }
            return others.any(|other| {
                let name = other.file.stem().to_lowercase();
                is_marked
                    || stem.split(['_', '.']).any(|word| word == name) && !self.reads_input()
                    || self.names(other)
                    || lists(text, other.file.name())
            });
        }
        let is_tool = self.is_executable()
            || ["run", "build", "compile", "make", "start"].contains(&stem.as_str());
        let is_fix = takes_input
            && program
                .iter()
                .any(|own| own.file.path == self.file.path && !std::ptr::eq(*own, self));
        self.source.language.is_none()
            && !c::is_header(&self.file)
            && others.any(|other| {
                other.is_source() && (is_tool || text.contains(other.file.name()) && !is_fix)
            })
    }

    /// Whether it is compiled together with `other`, and defines something that `other` does.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.is_source()
            && other.is_source()
            && self.source.is_c_family() == other.source.is_c_family()
            && !self.defines.is_disjoint(&other.defines)
    }

    /// Whether it is a later form of `old` under another name.
    pub fn stands_for(&self, old: &Self) -> bool {
        let functions = |own: &Self| {
            let found =
                pattern!(r"(?m-u)^(?:def|class|function) (\w+)").captures_iter(&own.source.text);
            HashSet::<String>::from_iter(found.map(|found| found[1].to_owned()))
        };
        self.is_code()
            && (self.file.extension() == old.file.extension()
                || self.file.stem() == old.file.stem())
            && !old.names(self)
            && !self.names(old)
            && (self.starts() && old.starts()
                || self.clashes_with(old)
                || !functions(self).is_disjoint(&functions(old)))
    }

    /// Whether it includes, imports or opens `other`.
    fn names(&self, other: &Self) -> bool {
        let (text, name) = (&self.source.text, other.file.name());
        if self.is_build_file {
            return text.split(|c: char| c.is_whitespace() || "/:=()\"".contains(c)).any(|word| {
                word == name || other.is_source() && word == format!("{}.o", other.file.stem())
            });
        }
        if self.source.includes().any(|own| own.eq_ignore_ascii_case(name))
            || c::is_header(&other.file) && text.contains(&format!("<{name}>"))
        {
            return true;
        }
        if java::is_source(&other.file) {
            return java::is_source(&self.file)
                && identifiers(&self.code).any(|word| other.defines.contains(word));
        }
        if self.source.language.is_none()
            && self.is_code()
            && other.is_source()
            && (self.source.has_import_of(&other.source) || text.contains(name))
        {
            return true;
        }
        let module = split_extension(other.file.path.split('/').next().unwrap_or_default()).0;
        let is_module = self.code.is_empty()
            && self.source.language == other.source.language
            && self.is_source();
        is_module
            && module_names(&imports(&self.file, text))
                .any(|word| word == module || word == other.file.stem())
            || !other.source.is_c_family() && opens(text, &text.to_lowercase(), &other.file)
    }

    /// Whether it takes the place of `other` under the same name.
    fn provides(&self, other: &Self) -> bool {
        let is_package_for = |package: &Self, module: &Self| {
            module.is_source()
                && package.source.language == module.source.language
                && package.file.path.split_once('/').is_some_and(|(top, _)| {
                    module.file.path == format!("{top}.{}", module.file.extension())
                })
        };
        self.file.path.eq_ignore_ascii_case(&other.file.path)
            || self.file.name() == other.file.name()
                && (other.source.is_c_family() || java::is_source(&other.file))
            || is_package_for(self, other)
            || is_package_for(other, self)
    }

    /// Whether it defines something that `program` uses and defines nowhere.
    fn completes(&self, program: &[&Self]) -> bool {
        let is_lacking = |name: &&String| !program.iter().any(|own| own.defines.contains(*name));
        let is_used = |own: &&Self, name: &str| identifiers(&own.code).any(|word| word == name);
        let mut offered = self.defines.iter().filter(is_lacking);
        if java::is_source(&self.file) {
            let name = self.file.stem();
            let is_replaced = program.iter().any(|own| own.defines.contains(name));
            return !is_replaced
                && offered.any(|name| program.iter().any(|own| is_used(own, name)));
        }
        if !self.is_source() || self.starts() {
            return false;
        }
        let declaration =
            pattern!(r"(\w+)[\s*&>]+(\w+)\s*\([^;{}]*\)[\w\s]*;|\b(extern)\b[^;(]*?(\w+)\s*[;\[]");
        let is_declared = |name: &str| {
            program.iter().flat_map(|own| declaration.captures_iter(&own.code)).any(|found| {
                found.get(2).or(found.get(4)).is_some_and(|own| own.as_str() == name)
                    && found.get(1).is_none_or(|word| !["return", "else"].contains(&word.as_str()))
            })
        };
        let clashes = program.iter().any(|own| own.clashes_with(self));
        let is_called = |name: &str| {
            let call = format!("{name}(");
            program.iter().any(|own| own.code.contains(&call))
        };
        offered.any(|name| {
            program.iter().any(|own| own.is_source() && is_used(own, name))
                && (is_declared(name) || !clashes && is_called(name))
        })
    }
}

/// Returns the files of `offered` that `program` needs, however indirectly. Where two would do, the
/// first is taken.
pub fn needed_by<'f, 'a>(
    program: &[&'f Uploaded<'a>],
    offered: &[&'f Uploaded<'a>],
) -> Vec<&'f Uploaded<'a>> {
    let (mut kept, mut offered, mut next) = (program.to_vec(), offered.to_vec(), 0);
    loop {
        while let Some(&user) = kept.get(next) {
            next += 1;
            offered.retain(|&other| {
                let is_taken = !user.source.text.is_empty()
                    && !java::is_source(&other.file)
                    && !is_vendored(&other.file.path)
                    && user.names(other)
                    && !kept.iter().any(|own| own.provides(other));
                kept.extend(is_taken.then_some(other));
                !is_taken
            });
        }
        let is_needed = |other: &&Uploaded| {
            !other.defines.is_empty()
                && !kept.iter().any(|own| own.provides(other))
                && other.completes(&kept)
        };
        let Some(index) = offered.iter().position(is_needed) else { break };
        kept.push(offered.remove(index));
    }
    if kept.iter().any(|own| super::javascript::is_source(&own.file)) {
        let is_for_node = |own: &&Uploaded| {
            own.file.path == super::javascript::MANIFEST || is_vendored(&own.file.path)
        };
        kept.extend(offered.into_iter().filter(is_for_node));
    }
    kept.split_off(program.len())
}
