//! The folders in which a problem looks for the student's sources, as `src/*.c` or `import shop.cart` do.

use std::collections::{BTreeMap, BTreeSet};

use super::arrange::clashes;
use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::shared_flags::CMAKE_LISTS;
use super::source::is_own_code;
use super::test_runner::has_standard_name;
use super::versions::folder_of;
use super::{c, shell};
use crate::model::{Data, File, Kind, Problem, file_name};

#[derive(Default)]
pub struct Layout {
    /// The paths and patterns, each with a folder, of the sources that it names and does not supply.
    pub(super) paths: BTreeSet<String>,
    /// Those of them that may be a second program or an optional part, so that no other source stands in.
    side_paths: BTreeSet<String>,
    /// The folders in which its commands work, search, or look for headers.
    pub(super) entered: BTreeSet<String>,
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

/// The commands of `problem`, and those of its files that say where sources are.
fn texts_of(problem: &Problem) -> String {
    let commands = problem.cases.iter().filter(|case| case.kind.command().is_some());
    let given = commands.flat_map(|case| &case.files).chain(&problem.handin.supplied);
    let given = BTreeMap::from_iter(given.map(|file| (&file.path, file)));
    let text_of = |file: &File| match file.extension() {
        "py" | "js" | "mjs" | "cjs" | "ini" | "toml" | "cfg" => Some(read_text(file)),
        _ if is_makefile(&file.path) || file.path == CMAKE_LISTS => Some(read_text(file)),
        _ if c::is_source(file) => {
            Some(Vec::from_iter(read_text(file).lines().filter_map(c::quoted_include)).join("\n"))
        }
        _ => shell::commands_in(file),
    };
    let code = problem.cases.iter().filter_map(|case| match &case.kind {
        Kind::Call(call) => Some(format!("{}\n{}", call.setup, call.code)),
        kind => kind.command().map(str::to_owned),
    });
    let texts = BTreeSet::from_iter(code.chain(given.into_values().filter_map(text_of)));
    // A search that also looks at the top takes any layout.
    let counts = |line: &&str| {
        !(line.trim_start().starts_with('#') || line.contains("grep ") && line.contains(" *."))
    };
    texts
        .iter()
        .flat_map(|text| text.lines())
        .filter(counts)
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// The names of the sources that `text` compiles, starts or loads from the working folder.
fn names_spelt_in(text: &str) -> BTreeSet<String> {
    let tool = pattern!(
        r"(?-u)\b(?:g?cc|clang|python3?|node|executable)\b|[gc]\+\+|\$\(C(?:C|XX)\)|^[\w .]+:|^\w+ *:?=[ -~]*\.(?:c|cpp|o)\b"
    );
    let name = pattern!(r#"(?-u)[\s"'](?:\./)?([\w-]+)\.(c|cpp|py|js|o)\b"#);
    let steps = text
        .split(['\n', ';', '|', '&'])
        .filter(|step| tool.is_match(step) && !step.contains("grep ") && !step.contains("> "));
    let found = steps.flat_map(|step| name.captures_iter(step));
    let source_ending = if text.contains(".cpp") || text.contains("++") { "cpp" } else { "c" };
    let named = found.map(|found| {
        format!("{}.{}", &found[1], if &found[2] == "o" { source_ending } else { &found[2] })
    });
    let loaded =
        pattern!(r#"(?-u)(?:require\(|from )["']\./([\w-]+)(?:\.js)?["']"#).captures_iter(text);
    named.chain(loaded.map(|found| format!("{}.js", &found[1]))).collect()
}

/// The packages that `text` imports or starts, and the paths of the modules that it takes from them.
fn python_imports_in(text: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let imports =
        pattern!(r#"(?m-u)(?:(?:^|["';]) *(?:from|import)|python3? -m) (\w+)((?:\.\w+)*)"#);
    let (mut packages, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for (_, [name, inner]) in imports.captures_iter(text).map(|found| found.extract()) {
        if name != "pytest" && !has_standard_name(&File::new(format!("{name}.py"), Data::default()))
        {
            packages.insert(name.to_owned());
            paths.extend(
                (!inner.is_empty()).then(|| format!("{name}{}.py", inner.replace('.', "/"))),
            );
        }
    }
    let started = pattern!(r"(?-u)python3? -m (\w+)(?: |$|\n)").captures_iter(text);
    paths.extend(
        started
            .filter(|found| packages.contains(&found[1]))
            .map(|found| format!("{}/__main__.py", &found[1])),
    );
    (packages, paths)
}

impl Layout {
    pub fn of(problem: &Problem) -> Self {
        let text = texts_of(problem);
        if text.is_empty() {
            return Self::default();
        }
        let given = || {
            problem.handin.supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files))
        };
        let (packages, mut paths) = python_imports_in(&text);
        let named = pattern!(
            r#"(?m-u)(?:^|[\s"'=(])(?:\.\.?/)?((?:[\w-]+/)+(?:\*|[\w-]+)\.(?:[ch](?:pp)?|cc|java|py|[cm]?js|rs|sh))\b"#
        );
        paths.extend(named.captures_iter(&text).map(|found| found[1].to_owned()));
        let loaded = pattern!(r#"(?-u)(?:require\(|from )["']\.\.?/((?:[\w-]+/)+[\w-]+)["']"#);
        paths.extend(loaded.captures_iter(&text).map(|found| format!("{}.js", &found[1])));
        let reference = problem.reference_files().unwrap_or_default();
        let is_in_package = |file: &&File| {
            file.extension() == "py"
                && file.path.split_once('/').is_some_and(|(top, _)| packages.contains(top))
        };
        paths.extend(reference.iter().filter(is_in_package).map(|file| file.path.clone()));
        // A reference shows which of these are the student's, and not what a command makes or tolerates.
        let is_in_reference = |folder: &str| {
            reference.is_empty()
                || reference
                    .iter()
                    .any(|file| format!("/{}", file.path).contains(&format!("/{folder}")))
        };
        paths.retain(|path| {
            let folder = folder_of(path);
            let is_given = |file: &File| {
                file.path.ends_with(path) || path.contains('*') && folder_of(&file.path) == folder
            };
            !given().any(is_given)
                && is_in_reference(folder)
                && !text.contains(&format!("mkdir {}", folder.trim_end_matches('/')))
        });
        let has_src = pattern!(r#"(?m)[\s"'=:]-?I?(?:\.\.?/)?src(?:[/"']|[ :](?:[^=]|$)|$)"#)
            .is_match(&pattern!(r"\{run\}[^;&|\n]*").replace_all(&text, ""))
            && !text.contains("mkdir src")
            && is_in_reference("src/");
        let searched = pattern!(r"(?m-u)grep -\w*[rR][ -~]* (?:\./)?([\w-]+)/? *$");
        let entered = pattern!(r#"(?-u)(?:\b(?:cd|make(?: -s)? -C|test -d) +|--prefix | -I|\bcwd *[=:] *["'])(?:\./)?([\w-]+)"#)
            .captures_iter(&text);
        let entered = entered
            .chain(searched.captures_iter(&text).filter(|found| &found[1] != "src"))
            .map(|found| found[1].to_owned())
            .filter(|name| {
                is_in_reference(&format!("{name}/")) && !text.contains(&format!("mkdir {name}"))
            })
            .collect();
        let spelt = names_spelt_in(&text);
        let imported = packages.iter().map(|name| format!("{name}.py"));
        let is_students = |name: &String| {
            given().all(|file| file.name() != name)
                && (reference.is_empty() || reference.iter().any(|file| file.name() == name))
        };
        let modules =
            BTreeSet::from_iter(spelt.iter().cloned().chain(imported).filter(is_students));
        // Without a reference, an import that is only tried may be that of an optional part.
        let is_certain = |path: &&String| {
            let is_taken_from = path.strip_suffix(".py").is_some_and(|name| {
                ["import", "from"].iter().any(|word| {
                    format!("\n{text}")
                        .replace("-c \"", "\n")
                        .replace("-c '", "\n")
                        .contains(&format!("\n{word} {name}"))
                })
            });
            !reference.is_empty() || text.contains(*path) || spelt.contains(*path) || is_taken_from
        };
        let certain = Vec::from_iter(modules.iter().chain(&paths).filter(is_certain));
        let is_code = |file: &&File| {
            is_own_code(file, &problem.settings.languages)
                && given().all(|own| own.name() != file.name())
        };
        let only_source = match certain[..] {
            [only] if !only.contains('*') && reference.iter().filter(is_code).count() <= 1 => {
                Some(only.clone())
            }
            _ => None,
        };
        // An import path may lead to the modules.
        if has_src && text.to_lowercase().contains("path") {
            paths.extend(
                modules
                    .iter()
                    .filter(|name| name.ends_with(".py"))
                    .map(|name| format!("src/{name}")),
            );
        }
        let asked_for = pattern!(
            r#"(?m-u)(?:(?:test|\[) -[defs]|(?:^|[;&] *)(?:ls|stat)(?: -\w+)*) "?(?:\./)?([\w-]+)"#
        )
        .captures_iter(&text);
        let is_graded = asked_for
            .map(|found| format!("{}/", &found[1]))
            .any(|folder| paths.iter().any(|path| path.starts_with(&folder)));
        let has_driver = given().any(|file| is_own_code(file, &problem.settings.languages));
        let is_side_path = |path: &&String| match reference {
            [] => {
                !path.starts_with("src/")
                    && !has_driver
                    && !path.split('/').next().is_some_and(|top| packages.contains(top))
            }
            files => files
                .iter()
                .filter(is_code)
                .any(|file| has_name(path, &file.path) && !file.path.contains(folder_of(path))),
        };
        Self {
            side_paths: paths.iter().filter(is_side_path).cloned().collect(),
            paths,
            entered,
            has_src,
            packages,
            modules,
            only_source,
            has_reference: !reference.is_empty(),
            is_graded,
        }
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
        !has(folder)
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

pub(super) fn has_name(named: &str, path: &str) -> bool {
    let name = file_name(named);
    name.strip_prefix('*').map_or(name == file_name(path), |ending| path.ends_with(ending))
}
