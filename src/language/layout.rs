//! The folders in which a problem looks for the student's sources, as `src/*.c` or `import shop.cart` do.

use std::collections::BTreeSet;

use super::arrange::clashes;
use super::layout_signs::{Signs, has_name};
use super::source::is_own_code;
use super::versions::folder_of;
use crate::model::{File, Problem, file_name};

#[derive(Default)]
pub struct Layout {
    /// The paths and patterns, each with a folder, of the sources that it names and does not supply.
    pub(super) paths: BTreeSet<String>,
    /// Those of them that may be a second program or an optional part, so that no other source stands in.
    side_paths: BTreeSet<String>,
    /// The folders in which its commands work, search, or look for headers.
    pub(super) entered: BTreeSet<String>,
    /// The other folders that its paths start with, such as that of the student's own test data.
    pub(super) mentioned: BTreeSet<String>,
    /// The one of the entered folders that holds the whole answer.
    pub(super) home: Option<String>,
    /// The names of the Java sources and the shell scripts that its commands start.
    pub(super) started: BTreeSet<String>,
    /// The names of the files that its commands and its build make at the top.
    pub(super) products: BTreeSet<String>,
    /// Whether it compiles all C or C++ at the top by a pattern.
    pub(super) compiles_top: bool,
    /// Whether its reference, if it has one, holds nothing but scripts.
    pub(super) is_for_shell: Option<bool>,
    /// Whether a command does nothing but compile all sources by a pattern.
    pub(super) has_compile_check: bool,
    /// The names of the reference's sources, if a command compiles them all by a pattern.
    pub(super) compiled: BTreeSet<String>,
    /// The targets of Make that give all of its cases what they need.
    pub(super) goals: Vec<BTreeSet<String>>,
    /// The entered folders that a line names along with valgrind.
    under_valgrind: BTreeSet<String>,
    /// Whether it names the folder `src` as a whole.
    has_src: bool,
    /// The Python packages and modules that it imports, or starts.
    pub(super) packages: BTreeSet<String>,
    /// The names of the sources that its code and its build look for at the top.
    pub modules: BTreeSet<String>,
    /// The path of the student's source, if it is certain that it looks for only one.
    pub(super) only_source: Option<String>,
    /// Whether a reference shows that this source is the whole answer.
    pub(super) has_reference: bool,
    /// Whether a case asks if a folder of sources is there, so that the layout is a part of the task.
    pub(super) is_graded: bool,
}

impl Layout {
    pub fn of(problem: &Problem) -> Self {
        let has_source = |files: &[File]| {
            files.iter().any(|file| is_own_code(file, &problem.settings.languages))
        };
        let is_for_shell = problem.reference_files().map(|files| !has_source(files));
        let Some(signs) = Signs::of(problem) else {
            return Self { is_for_shell, ..Self::default() };
        };
        let (packages, imported) = signs.python_imports();
        let mut paths = signs.paths(imported, &packages);
        let (modules, has_src) = (signs.modules(&packages), signs.has_src());
        let only_source = signs.only_source(&modules, &paths);
        if has_src && signs.sets_import_path() {
            let python = modules.iter().filter(|name| name.ends_with(".py"));
            paths.extend(python.map(|name| format!("src/{name}")));
        }
        let entered = signs.entered_folders();
        Self {
            side_paths: paths
                .iter()
                .filter(|path| signs.is_side_path(path, &packages))
                .cloned()
                .collect(),
            is_graded: signs.asks_for_folder(&paths),
            has_reference: signs.has_reference(),
            mentioned: signs.mentioned_folders(),
            started: signs.started(),
            products: signs.products(),
            compiles_top: signs.compiles_top(),
            compiled: signs.compiled(),
            goals: super::parts::goals(problem),
            is_for_shell,
            has_compile_check: signs.has_compile_check(),
            under_valgrind: entered
                .iter()
                .filter(|name| signs.has_valgrind_in(name))
                .cloned()
                .collect(),
            home: signs.home(&entered, &paths),
            paths,
            entered,
            has_src,
            packages,
            modules,
            only_source,
        }
    }

    /// Whether it takes sources from `src/`, and that folder is no part of the task.
    pub(super) fn looks_in_src(&self) -> bool {
        !self.is_graded
            && (self.has_src && self.paths.is_empty()
                || self
                    .paths
                    .iter()
                    .any(|path| folder_of(path) == "src/" && self.may_move_to(path)))
    }

    pub fn starts_several_classes(&self) -> bool {
        self.started.iter().filter(|name| name.ends_with(".java")).count() > 1
    }

    pub(super) fn may_have_valgrind_in(&self, folder: &str) -> bool {
        let name = folder.trim_end_matches('/');
        self.under_valgrind.is_empty()
            || self.under_valgrind.contains(name)
            || !self.entered.contains(name)
    }

    pub fn enters_several_folders(&self) -> bool {
        self.entered.len() > 1
    }

    /// Whether it looks for a single source by its name.
    pub fn names_only_source(&self) -> bool {
        self.only_source.is_some()
    }

    pub(super) fn may_move_to(&self, path: &str) -> bool {
        !self.side_paths.contains(path)
    }

    /// Whether it imports a module from a Python package of the student's.
    pub(super) fn imports_from_package(&self) -> bool {
        self.paths.iter().any(|path| {
            path.ends_with(".py")
                && path.split('/').next().is_some_and(|top| self.packages.contains(top))
        })
    }

    /// The names of the folders that it looks for at the top.
    pub(super) fn top_folders(&self) -> BTreeSet<&str> {
        let of_paths = self.paths.iter().filter_map(|path| Some(path.split_once('/')?.0));
        of_paths.chain(self.entered.union(&self.mentioned).map(String::as_str)).collect()
    }

    /// Whether it works in a folder of this `name`, or takes sources from one.
    pub(super) fn has_folder(&self, name: &str) -> bool {
        let of_paths = self.paths.iter().flat_map(|path| folder_of(path).split_terminator('/'));
        of_paths
            .chain(self.entered.iter().map(String::as_str))
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether it looks for a source of this `name`, in whatever folder.
    pub(super) fn has_source(&self, name: &str) -> bool {
        self.modules.iter().chain(&self.paths).any(|path| file_name(path) == name)
    }

    /// Whether the source at `path` is a program of its own, beside one of the same name at the top.
    pub(super) fn is_second_program(&self, path: &str) -> bool {
        self.paths.contains(path)
            && !path.starts_with("src/")
            && self.modules.contains(file_name(path))
    }

    /// Whether `folder`, which holds `files`, is one that the problem looks in.
    pub(super) fn names(&self, folder: &str, files: &[File]) -> bool {
        let has =
            |path: &str| files.iter().any(|file| clashes(&file.path, &format!("{folder}/{path}")));
        let is_inside = |path: &String| {
            path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).is_some_and(|rest| {
                files.iter().any(|file| matches(path, &file.path))
                    || rest.strip_suffix(".py").is_some_and(has)
            })
        };
        // An archive may have a wrapper of the same name around it.
        (!has(folder) || self.entered.contains(folder) && self.modules.iter().any(|name| has(name)))
            && (folder == "src" && self.has_src && !has("Makefile") && !has("makefile")
                || self.entered.contains(folder)
                || self.paths.iter().any(is_inside)
                || self.packages.contains(folder)
                    && has("__init__.py")
                    && !has(&format!("{folder}.py")))
    }
}

/// Whether `path` is the one that `named` spells out, or one of those that its `*` stands for.
fn matches(named: &str, path: &str) -> bool {
    folder_of(named) == folder_of(path) && has_name(named, path)
}
