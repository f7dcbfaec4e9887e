//! What a problem's commands, code and reference show of the paths at which it looks for sources.

use std::collections::{BTreeMap, BTreeSet};

use regex::Captures;

use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::shared_flags::CMAKE_LISTS;
use super::source::is_own_code;
use super::test_runner::has_standard_name;
use super::versions::folder_of;
use super::{c, shell};
use crate::model::{Data, File, Kind, Problem, file_name};

pub struct Signs<'a> {
    problem: &'a Problem,
    text: String,
    reference: &'a [File],
    /// The files that the problem or a case supplies.
    given: Vec<&'a File>,
    /// The names of the sources that the text compiles, starts or loads.
    spelt: BTreeSet<String>,
}

impl<'a> Signs<'a> {
    /// Returns `None` if the problem has no commands and no code.
    pub fn of(problem: &'a Problem) -> Option<Self> {
        let text = Some(texts_of(problem)).filter(|text| !text.is_empty())?;
        let of_cases = problem.cases.iter().flat_map(|case| &case.files);
        Some(Self {
            problem,
            spelt: names_spelt_in(&text),
            text,
            reference: problem.reference_files().unwrap_or_default(),
            given: problem.handin.supplied.iter().chain(of_cases).collect(),
        })
    }

    pub fn has_reference(&self) -> bool {
        !self.reference.is_empty()
    }

    pub fn python_imports(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        python_imports_in(&self.text)
    }

    pub fn sets_import_path(&self) -> bool {
        self.text.to_lowercase().contains("path")
    }

    /// The reference's own sources.
    fn answer(&self) -> impl Iterator<Item = &File> {
        self.reference.iter().filter(|file| {
            is_own_code(file, &self.problem.settings.languages)
                && self.given.iter().all(|own| own.name() != file.name())
        })
    }

    /// Whether `folder` may be the student's, and not one that a command makes or only tolerates.
    fn is_students(&self, folder: &str) -> bool {
        let has_it = |file: &File| format!("/{}", file.path).contains(&format!("/{folder}"));
        (self.reference.is_empty() || self.reference.iter().any(has_it))
            && !self.text.contains(&format!("mkdir {}", folder.trim_end_matches('/')))
    }

    /// The student's sources that are named with a folder, along with the `paths` from which `packages` are imported.
    pub fn paths(
        &self,
        mut paths: BTreeSet<String>,
        packages: &BTreeSet<String>,
    ) -> BTreeSet<String> {
        let named = pattern!(
            r#"(?m-u)(?:^|[\s"'=(])(?:\.\.?/)?((?:[\w-]+/)+(?:\*|[\w-]+)\.(?:[ch](?:pp)?|cc|java|py|[cm]?js|rs|sh))\b"#
        );
        for line in self.text.lines() {
            let entered = pattern!(r"(?-u)^cd ([\w-]+)/? *(?:&&|;)")
                .captures(line)
                .filter(|_| line.matches("cd ").count() == 1);
            paths.extend(named.captures_iter(line).map(|found| match &entered {
                Some(folder) if !found[0].contains("../") => {
                    format!("{}/{}", &folder[1], &found[1])
                }
                _ => found[1].to_owned(),
            }));
        }
        let after_cd = pattern!(r"(?-u)\bcd ([\w-]+)/? *(?:&&|;)[\w +=-]* (\*\.(?:c|cpp|java))");
        paths.extend(
            after_cd.captures_iter(&self.text).map(|found| format!("{}/{}", &found[1], &found[2])),
        );
        let loaded = pattern!(r#"(?-u)(?:require\(|from )["']\.\.?/((?:[\w-]+/)+[\w-]+)["']"#);
        paths.extend(loaded.captures_iter(&self.text).map(|found| format!("{}.js", &found[1])));
        let is_in_package = |file: &&File| {
            file.extension() == "py"
                && file.path.split_once('/').is_some_and(|(top, _)| packages.contains(top))
        };
        paths.extend(self.reference.iter().filter(is_in_package).map(|file| file.path.clone()));
        paths.retain(|path| {
            let folder = folder_of(path);
            let is_given = |file: &&File| {
                file.path.ends_with(path) || path.contains('*') && folder_of(&file.path) == folder
            };
            !self.given.iter().any(is_given) && self.is_students(folder)
        });
        paths
    }

    pub fn has_src(&self) -> bool {
        let without_runs = pattern!(r"\{run\}[^;&|\n]*").replace_all(&self.text, "");
        pattern!(r#"(?m)[\s"'=:]-?I?(?:\.\.?/)?src(?:[/"']|[ :](?:[^=]|$)|$)"#)
            .is_match(&without_runs)
            && self.is_students("src/")
    }

    pub fn entered_folders(&self) -> BTreeSet<String> {
        let searched = pattern!(r"(?m-u)grep -\w*[rR][ -~]* (?:\./)?([\w-]+)/? *$");
        let entered = pattern!(
            r#"(?-u)(?:\b(?:cd|make(?: -s)? -C|test -d) +|--prefix | -I|\bcwd *[=:] *["'])(?:\./)?([\w-]+)"#
        );
        entered
            .captures_iter(&self.text)
            .chain(searched.captures_iter(&self.text).filter(|found| &found[1] != "src"))
            .map(|found| found[1].to_owned())
            .filter(|name| self.is_students(&format!("{name}/")))
            .collect()
    }

    pub fn started(&self) -> BTreeSet<String> {
        let classes = pattern!(r"(?-u)\bjava (?:-cp [!-~]+ |-ea )*(?:\w+\.)*([A-Z]\w*)")
            .captures_iter(&self.text);
        let scripts =
            pattern!(r"(?m-u)(?:^|[;&|(!]) *\./(?:[\w-]+/)*([\w-]+\.sh)").captures_iter(&self.text);
        let names = classes
            .map(|found| format!("{}.java", &found[1]))
            .chain(scripts.map(|found| found[1].to_owned()));
        names.filter(|name| self.given.iter().all(|file| file.name() != name)).collect()
    }

    pub fn products(&self) -> BTreeSet<String> {
        let made = pattern!(
            r"(?m-u)(?: -o +|> *)(?:\./)?([\w-]+)(?:[ ;&]|$)|^([\w-]+) *:[ \w.$()]*\.(?:c|cpp|o)\b"
        );
        let names = made.captures_iter(&self.text).map(|found| found.extract::<1>().1[0]);
        names.filter(|name| !self.text.contains(&format!("{name}/"))).map(str::to_owned).collect()
    }

    pub fn compiled(&self) -> BTreeSet<String> {
        let is_due =
            pattern!(r"(?:javac|cc|\+\+|for \w+ in) [^;&|\n]*\*\.(?:java|c)").is_match(&self.text);
        self.answer().filter(|_| is_due).map(|file| file.name().to_owned()).collect()
    }

    pub fn has_compile_check(&self) -> bool {
        let check =
            pattern!(r"^(?:javac|g?cc|[gc]\+\+) [^;&|\n]*\*\.(?:java|c|cpp)(?: [^;&|\n]*)?$");
        self.problem
            .cases
            .iter()
            .filter_map(|case| case.kind.command())
            .any(|line| check.is_match(line.trim()))
    }

    pub fn has_valgrind_in(&self, folder: &str) -> bool {
        self.text.lines().any(|line| line.contains("valgrind") && line.contains(folder))
    }

    pub fn compiles_top(&self) -> bool {
        pattern!(r"(?:cc|clang|\+\+|wildcard)[ -%(-:<-{]* \*\.c").is_match(&self.text)
    }

    pub fn mentioned_folders(&self) -> BTreeSet<String> {
        let starts = pattern!(r#"(?-u)[\s"'<](?:\./)?([\w-]+)/[\w*$]"#).captures_iter(&self.text);
        let is_students = |name: &String| {
            let folder = format!("{name}/");
            self.is_students(&folder)
                && !self.given.iter().any(|file| file.path.starts_with(&folder))
        };
        starts.map(|found| found[1].to_owned()).filter(is_students).collect()
    }

    /// The folder in which the commands work, if it holds all of the reference, or else is the only one that is named.
    pub fn home(&self, entered: &BTreeSet<String>, paths: &BTreeSet<String>) -> Option<String> {
        let holds_all = |name: &&String| {
            let is_inside = |path: &String| path.starts_with(&format!("{name}/"));
            match self.has_reference() {
                true => self.answer().map(|file| &file.path).all(is_inside),
                false => {
                    entered.len() == 1
                        && paths.iter().all(is_inside)
                        && !self.given.iter().any(|file| is_inside(&file.path))
                }
            }
        };
        let works_in = |name: &&String| {
            ["cd", "-C", "--prefix"]
                .iter()
                .any(|word| self.text.contains(&format!("{word} {name}")))
                && !self.text.contains(&format!("-d {name}"))
        };
        entered.iter().filter(works_in).find(holds_all).cloned()
    }

    /// Whether the text has the `name` of a file for any other purpose than to ask if it is there.
    fn uses(&self, name: &str) -> bool {
        let only_asks = pattern!(r"^ *(?:(?:test|\[) -[efs]|ls|stat) [^;&|]*$");
        let has_name = |line: &&str| {
            let mut words = line.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
            words.any(|word| word.trim_start_matches("../").trim_start_matches("./") == name)
        };
        let mut lines = self.text.lines().filter(has_name).peekable();
        lines.peek().is_some() && !lines.any(|line| only_asks.is_match(line))
    }

    /// The names of the student's sources that are looked for at the top.
    pub fn modules(&self, packages: &BTreeSet<String>) -> BTreeSet<String> {
        let imported = packages.iter().map(|name| format!("{name}.py"));
        let is_used = |file: &&File| {
            !file.path.contains('/')
                && !c::is_header(file)
                && file.extension() != "java"
                && self.uses(&file.path)
        };
        let used = self.answer().filter(is_used).map(|file| file.path.clone());
        let is_students = |name: &String| {
            self.given.iter().all(|file| file.name() != name)
                && (self.reference.is_empty()
                    || self.reference.iter().any(|file| file.name() == name))
        };
        self.spelt.iter().cloned().chain(imported).filter(is_students).chain(used).collect()
    }

    pub fn only_source(
        &self,
        modules: &BTreeSet<String>,
        paths: &BTreeSet<String>,
    ) -> Option<String> {
        // Without a reference, an import that is only tried may be that of an optional part.
        let lines = format!("\n{}", self.text).replace("-c \"", "\n").replace("-c '", "\n");
        let is_certain = |path: &&String| {
            let is_imported = path.strip_suffix(".py").is_some_and(|name| {
                ["import", "from"].iter().any(|word| lines.contains(&format!("\n{word} {name}")))
            });
            self.has_reference()
                || self.text.contains(*path)
                || self.spelt.contains(*path)
                || is_imported
        };
        match Vec::from_iter(modules.iter().chain(paths).filter(is_certain))[..] {
            [only] if !only.contains('*') && self.answer().count() <= 1 => Some(only.clone()),
            _ => None,
        }
    }

    /// Whether a case asks if the folder of one of `paths` is there.
    pub fn asks_for_folder(&self, paths: &BTreeSet<String>) -> bool {
        let question = pattern!(
            r#"(?m-u)(?:(?:test|\[) -[defs]|(?:^|[;&] *)(?:ls|stat)(?: -\w+)*) "?(?:\./)?([\w-]+)"#
        );
        let mut folders = question.captures_iter(&self.text).map(|found| format!("{}/", &found[1]));
        folders.any(|folder| paths.iter().any(|path| path.starts_with(&folder)))
    }

    /// Whether `path` may be that of a second program or an optional part.
    pub fn is_side_path(&self, path: &str, packages: &BTreeSet<String>) -> bool {
        if self.has_reference() {
            return self
                .answer()
                .any(|file| has_name(path, &file.path) && !file.path.contains(folder_of(path)));
        }
        !path.starts_with("src/")
            && !self.given.iter().any(|file| is_own_code(file, &self.problem.settings.languages))
            && !path.split('/').next().is_some_and(|top| packages.contains(top))
    }
}

/// Whether `path` has the name or the ending that `named` has.
pub fn has_name(named: &str, path: &str) -> bool {
    let name = file_name(named);
    name.strip_prefix('*').map_or(name == file_name(path), |ending| path.ends_with(ending))
}

/// The commands of `problem`, and those of its files that say where sources are.
fn texts_of(problem: &Problem) -> String {
    let commands = problem.cases.iter().filter(|case| case.kind.command().is_some());
    let given = commands.flat_map(|case| &case.files).chain(&problem.handin.supplied);
    let given = BTreeMap::from_iter(given.map(|file| (&file.path, file)));
    let text_of = |file: &File| match file.extension() {
        "py" | "js" | "mjs" | "cjs" | "ini" | "toml" | "cfg" => Some(read_text(file)),
        _ if is_makefile(file.name()) || file.path == CMAKE_LISTS => Some(read_text(file)),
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
        pattern!(r#"(?-u)(?:require\(|from )["']\.\.?/([\w-]+)(?:\.js)?["']"#).captures_iter(text);
    named.chain(loaded.map(|found| format!("{}.js", &found[1]))).collect()
}

/// The packages that `text` imports or starts, and the paths of the modules that it takes from them.
fn python_imports_in(text: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let several = pattern!(r"(?m-u)^import [\w.]+(?:, *[\w.]+)+");
    let text = &several.replace_all(text, |found: &Captures| {
        found[0].replace(' ', "").replace(',', "\nimport ").replacen("import", "import ", 1)
    });
    let imports =
        pattern!(r#"(?m-u)(?:(?:^|["';]) *(?:from|import)|python3? -m) (\w+)((?:\.\w+)*)"#);
    let by_name = pattern!(r#"(?-u)import_module\(["'](\w+)((?:\.\w+)*)["']"#).captures_iter(text);
    let (mut packages, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for (_, [name, inner]) in
        imports.captures_iter(text).chain(by_name).map(|found| found.extract())
    {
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
