//! The files of a student's that a test runner would pick up beside the problem's tests: their own
//! tests, their settings, and modules that have the name of a standard one.

use super::dependencies::read_text;
use super::pattern::pattern;
use super::python::pytest;
use super::source::identifiers;
use super::table::is_vendored;
use super::versions::folder_of;
use super::{cargo_tests, javascript, shell};
use crate::model::{File, Problem, file_name};

/// Standard modules that pytest or unittest may load, and after which a student may name a file.
pub(super) const STANDARD_MODULES: &str = "argparse array ast base64 bisect calendar cmd code collections \
    copy csv dataclasses datetime decimal difflib dis email enum fractions functools glob hashlib \
    heapq html inspect json keyword locale logging math numbers operator pathlib pdb pickle \
    platform pprint py queue random re select shutil signal socket string struct subprocess tempfile \
    textwrap threading token tokenize traceback types typing unittest uuid warnings xml zipfile";

/// These only look at a runner's output. Any other program may want the student's files.
const FILTERS: [&str; 8] = ["true", "grep", "tail", "head", "tee", "cat", "echo", "test"];

/// At the end of a `conftest.py`, this takes away its say in which tests run and how they end.
const NO_HOOKS: &str = "
for _name in list(globals()):
    if _name.startswith(('collect_ignore', 'pytest_collect', 'pytest_ignore', 'pytest_pycollect', \
'pytest_pyfunc', 'pytest_runtest', 'pytest_sessionfinish')):
        del globals()[_name]
";

#[derive(Default)]
pub struct Strays<'a> {
    paths: Vec<&'a str>,
    /// The student's settings that stay, only for the import path or for their own tests.
    settings: Vec<&'a File>,
    /// The options in those settings that can only leave out the student's own tests.
    options: Vec<String>,
}

impl Strays<'_> {
    /// Shell commands that keep these files from having any effect on the tests.
    pub fn commands(&self) -> String {
        let paths = shlex::try_join(self.paths.iter().copied()).unwrap_or_default();
        let mut commands = if paths.is_empty() { paths } else { format!("rm -f -- {paths}; ") };
        let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        for file in self.settings.iter().filter(|file| file.name() == "conftest.py") {
            commands += &format!("printf %s {} >> {}; ", quoted(NO_HOOKS), quoted(&file.path));
        }
        if !self.settings.is_empty() {
            let options = quoted(&format!("-o addopts= -o testpaths= {} ", self.options.join(" ")));
            commands += &format!(r#"export PYTEST_ADDOPTS={options}"$PYTEST_ADDOPTS"; "#);
        }
        commands
    }
}

/// What the problem shows to be a part of the answer.
pub struct AnswerFiles {
    required: Vec<String>,
    reference: Option<Vec<File>>,
}

impl AnswerFiles {
    pub fn of(problem: &Problem) -> Self {
        let reference = problem.reference_files().map(<[File]>::to_vec);
        Self { required: problem.handin.required.clone(), reference }
    }

    /// `script`, which `line` has become, changed so that Cargo runs none of the student's own tests.
    pub fn for_cargo(
        &self,
        line: &str,
        script: &str,
        files: &[File],
        supplied: &[&File],
    ) -> Option<String> {
        let is_plain =
            cargo_tests::runs_all(line) && !self.required.iter().any(|own| own.contains("test"));
        let reference = self.reference.as_deref();
        is_plain.then(|| cargo_tests::without_own_tests(script, files, supplied, reference))?
    }

    /// Copies of the student's Rust `files` without their own tests, where `line` would run those too
    /// and [`Self::for_cargo`] cannot choose.
    pub fn without_rust_tests(&self, line: &str, files: &[File], supplied: &[&File]) -> Vec<File> {
        let is_for_cargo = line.contains("cargo test")
            && !cargo_tests::runs_all(line)
            && self.reference.is_some()
            && !["--lib", "--doc", "--bin", "--test "].iter().any(|option| line.contains(option));
        let is_for_rustc =
            supplied.iter().any(|file| line.contains(&format!("--test {}", file.path)))
                && line.matches("rustc ").count() == 1;
        // Such a command may be looking for the student's tests.
        let may_count =
            line.contains("grep") && (self.reference.is_none() || line.contains("[test"));
        match (is_for_cargo || is_for_rustc) && !may_count {
            true if !self.required.iter().any(|own| own.contains("test")) => {
                cargo_tests::without_inner_tests(files, supplied, self.reference.as_deref())
            }
            _ => Vec::new(),
        }
    }

    /// Shell commands that remove the student's own tests, where nothing shows that they are a part of the
    /// answer, and the problem has tests of its own.
    pub fn removal_of_tests(
        &self,
        line: &str,
        files: &[File],
        supplied: &[&File],
    ) -> Option<String> {
        let is_test = |file: &File| is_python_test(file) || is_node_test(file);
        let is_own = |file: &&File| {
            is_test(file)
                && !is_vendored(&file.path)
                && supplied.iter().all(|given| given.path != file.path)
        };
        let scripts = shell::scripts_behind(line, supplied.iter().copied()).join("\n");
        let is_meant = |file: &&File| {
            self.required.contains(&file.path)
                || scripts.contains("for ") && scripts.contains("test")
                || words_of(&scripts).any(|word| word.contains(file.stem()))
        };
        let own = files.iter().filter(is_own).filter(|file| !is_meant(file));
        let paths = shlex::try_join(own.map(|file| file.path.as_str())).ok()?;
        let are_asked_for = self.reference.iter().flatten().any(|file| is_own(&file));
        (!paths.is_empty()
            && !are_asked_for
            && supplied.iter().any(|file| is_test(file) && makes_checks(file)))
        .then(|| format!("rm -f -- {paths}; "))
    }

    /// The paths among a program's `files` to remove before `line` runs the `supplied` tests. With
    /// `is_followed`, the plugin for pytest deals with tests and settings.
    pub fn strays<'a>(
        &self,
        line: &str,
        files: &'a [File],
        supplied: &[&File],
        is_followed: bool,
    ) -> Strays<'a> {
        let is_python = line.contains(pytest::NAME) || line.contains("unittest");
        if !is_python && !line.contains("--test") {
            return Strays::default();
        }
        let is_test =
            |file: &File| if is_python { is_python_test(file) } else { is_node_test(file) };
        let tests: Vec<_> = supplied.iter().copied().filter(|file| is_test(file)).collect();
        if tests.is_empty() {
            return Strays::default();
        }
        let is_own = |file: &&File| !supplied.iter().any(|given| given.path == file.path);
        let reference = || self.reference.iter().flatten().filter(is_own);
        // pytest takes a session that was pasted into such a file for a test.
        let is_session = |file: &File| {
            line.contains(pytest::NAME)
                && file.name().starts_with("test")
                && file.extension() == "txt"
                && read_text(file).contains(">>>")
        };
        let is_stray_test = |file: &File| {
            (is_test(file) || is_session(file))
                && !reference().any(is_test)
                && is_found_with(line, file, &tests)
        };
        // The student's tests that do run may need their fixtures.
        let is_named = |file: &File| words_of(line).any(|word| covers(word, file));
        let runs_own_tests = files.iter().filter(is_own).filter(|file| is_test(file)).any(|file| {
            let is_stray = is_stray_test(file) && !self.required.contains(&file.path);
            !is_stray && (is_named(file) || !tests.iter().any(|test| is_named(test)))
        });
        let is_stray_settings = |file: &File| {
            line.contains(pytest::NAME)
                && pytest::is_settings_file(file)
                && !line.contains(file.name())
                && !reference().any(pytest::is_settings_file)
        };
        let is_stray_module = |file: &File| {
            is_python
                && has_standard_name(file)
                && !line.contains(file.name())
                && !reference().any(|own| own.name() == file.name())
        };
        // Python looks beside the tests first, and would take such a copy for the module.
        let hides_module = |file: &File| {
            let is_beside = |test: &&File| folder_of(&test.path) == folder_of(&file.path);
            file.extension() == "py"
                && !file.name().starts_with("__")
                && !pytest::is_settings_file(file)
                && !is_test(file)
                && file.path != file.name()
                && tests.iter().any(is_beside)
                && files.iter().any(|own| own.path == file.name())
                && !reference().any(|own| own.path == file.path)
        };
        let may_be_stray = |file: &&File| {
            !self.required.contains(&file.path)
                && (!is_followed && (is_stray_test(file) || is_stray_settings(file))
                    || is_stray_module(file)
                    || hides_module(file))
        };
        let own = files.iter().filter(is_own).filter(|file| !is_vendored(&file.path));
        let (mut strays, mut kept): (Vec<_>, Vec<_>) = own.partition(may_be_stray);
        if strays.is_empty()
            || !only_runs_tests(line)
            || !tests.iter().any(|file| makes_checks(file))
        {
            return Strays::default();
        }
        // The reference shows that the problem's own import means the standard module.
        let is_standard = |file: &File| has_standard_name(file) && self.reference.is_some();
        let is_copy =
            |file: &File| hides_module(file) || tests.iter().any(|test| test.name() == file.name());
        for text in supplied.iter().map(|file| read_text(file)) {
            let is_needed =
                |own: &mut &File| !is_copy(own) && !is_standard(own) && uses(&text, own);
            kept.extend(strays.extract_if(.., is_needed));
        }
        while let Some(file) = kept.pop() {
            if file.extension() == "py" || javascript::is_source(file) {
                let text = read_text(file);
                kept.extend(strays.extract_if(.., |own| !is_copy(own) && uses(&text, own)));
            }
        }
        let is_needed = |file: &mut &File| {
            pytest::is_settings_file(file) && (runs_own_tests || sets_import_path(file))
        };
        let settings: Vec<_> = strays.extract_if(.., is_needed).collect();
        let options = settings.iter().flat_map(|file| harmless_options(file, &tests)).collect();
        Strays {
            paths: strays.into_iter().map(|file| file.path.as_str()).collect(),
            settings,
            options,
        }
    }
}

/// The commands that `line` comes to, if all that it does is to start one of the `supplied` scripts.
pub fn commands_behind(line: &str, supplied: &[&File]) -> Option<String> {
    let start = pattern!(
        r"^(?:(?:ba)?sh +|\./|python3? +|make +-f +)([0-9A-Za-z_./-]+)$|^(make)(?: +[a-z]+)?$"
    );
    let [name] = start.captures(line.trim())?.extract().1;
    let is_meant =
        |file: &&&File| file.path == name || name == "make" && super::make::is_makefile(&file.path);
    let file = supplied.iter().find(is_meant)?;
    let discovers = || {
        file.extension() == "py" && {
            let text = read_text(file);
            text.contains(".discover(")
                && !text.contains("testsRun")
                && !text.contains("countTestCases")
        }
    };
    shell::commands_in(file).or_else(|| discovers().then(|| "python3 -m unittest".into()))
}

/// Says so if `output` shows that the test runner of `line` has run none of the `supplied` tests.
/// `files` are the program's.
pub fn ran_no_tests(
    line: &str,
    files: &[File],
    supplied: &[&File],
    output: impl Fn() -> String,
) -> Option<&'static str> {
    if line.contains("cargo test") {
        return cargo_tests::ran_none(line, supplied, &output()).then_some(
            "Cargo ran none of the problem's tests; see that the hand-in's crate is at its top and declares them",
        );
    }
    if line.contains("ctest") && !line.contains("--no-tests") {
        let is_idle = pattern!(r"No tests were found!!!|No test configuration file found")
            .is_match(&output());
        return is_idle.then_some(
            "CTest found no test; add `--no-tests=error` if the student is to declare them",
        );
    }
    if line.contains("--scan-class") && !line.contains("--fail-if-no-tests") {
        return output().contains(" 0 tests found ").then_some(
            "JUnit found no test; compile the tests in the command, and add `--fail-if-no-tests`",
        );
    }
    if line.contains("--gtest_filter") {
        let is_idle = output().contains("[==========] Running 0 tests from 0 test ");
        return is_idle.then_some("the command's filter matches no test that was built; check it, or list the file of those tests in `required`");
    }
    let is_own = |file: &&File| !supplied.iter().any(|given| given.path == file.path);
    let names_own =
        |file: &File| is_python_test(file) && words_of(line).any(|word| covers(word, file));
    let has_tests = |file: &&File| file.extension() == "py" && read_text(file).contains("def test");
    let is_idle = (line.contains(pytest::NAME) || line.contains("unittest"))
        && !line.contains(" -k")
        && pattern!(r"(?m)^(?:Ran 0 tests in |(?:=+ )?no tests ran in .*\n*\z)")
            .is_match(&output())
        && !output().contains("ERROR: ")
        && !files.iter().filter(is_own).any(names_own)
        && supplied.iter().any(has_tests);
    is_idle.then_some("the command found none of the problem's tests; name their file in it")
}

/// The options in `settings` that leave out a marker or a file of which the problem's `tests` have none.
fn harmless_options(settings: &File, tests: &[&File]) -> Vec<String> {
    let text = read_text(settings);
    let option =
        pattern!(r#"(?-u)-m +\\?["']not (\w+)\\?["']|--(deselect|ignore)[= ](\w[\w/]*\.py[\w:]*)"#);
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let harmless = lines.flat_map(|line| option.captures_iter(line)).filter_map(|found| {
        let Some(marker) = found.get(1).map(|own| own.as_str()) else {
            let is_own = !tests.iter().any(|test| found[3].contains(test.name()));
            return is_own.then(|| format!("--{}={}", &found[2], &found[3]));
        };
        let has_it = |test: &&File| read_text(test).contains(&format!("mark.{marker}"));
        (!tests.iter().any(has_it)).then(|| format!("-m 'not {marker}'"))
    });
    harmless.collect()
}

/// A file that only has the name of a test may be a helper for the student's tests.
fn makes_checks(file: &File) -> bool {
    pattern!(r"(?-u)def test|\b(?:test|it)\(|assert").is_match(&read_text(file))
}

fn is_python_test(file: &File) -> bool {
    file.extension() == "py" && (file.stem().starts_with("test") || file.stem().ends_with("_test"))
}

fn is_node_test(file: &File) -> bool {
    javascript::is_source(file)
        && pattern!(r"(?:^|/)test[/.-]|[._-]test\.[cm]?js$").is_match(&file.path)
}

pub(super) fn has_standard_name(file: &File) -> bool {
    let stem = file.path.strip_suffix(".py");
    stem.is_some_and(|stem| STANDARD_MODULES.split_whitespace().any(|name| name == stem))
}

/// Whether the tests may find the program only through these settings. Even an empty `conftest.py`
/// puts its folder on the import path.
fn sets_import_path(file: &File) -> bool {
    let text = read_text(file);
    let signs = ["pythonpath", "sys.path", "from sys import", "addsitedir"];
    text.trim().is_empty() || signs.iter().any(|sign| text.contains(sign))
}

fn only_runs_tests(line: &str) -> bool {
    let is_runner =
        |name: &str| ["pytest", "python", "node"].iter().any(|own| name.starts_with(own));
    let is_plain = |path: &String| is_runner(file_name(path)) || FILTERS.contains(&file_name(path));
    let mut modules = pattern!(r"python[0-9.]* +-m +([a-z_]+)").captures_iter(line);
    // Such a command may count the student's tests, or run each on purpose.
    !pattern!(r"\$\(|\bfor |(?:cat|grep) [^|;&]*test").is_match(line)
        && !line.contains("{run}")
        && !line.contains("{entry}")
        && modules.all(|found| ["pytest", "unittest", "py_compile"].contains(&&found[1]))
        && shell::programs_started_by(line).iter().all(is_plain)
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\n', ';', ':', '\'', '"']).filter(|word| !word.is_empty())
}

/// Whether `line` comes upon `file` only in its search for the problem's `tests`.
fn is_found_with(line: &str, file: &File, tests: &[&File]) -> bool {
    // These options show an interest in the student's tests.
    if ["--ignore", "--deselect", "--cov", " -k"].iter().any(|option| line.contains(option)) {
        return false;
    }
    let names_tests = |word: &&str| tests.iter().any(|test| covers(word, test));
    let (shared, others): (Vec<_>, Vec<_>) = words_of(line).partition(names_tests);
    let finds_file = |word: &&str| covers(word, file);
    !others.iter().any(finds_file) && (shared.is_empty() || shared.iter().any(finds_file))
}

/// Whether `word` is the path of `file`, one of its folders, its module, or a pattern for it.
fn covers(word: &str, file: &File) -> bool {
    let word = word.trim_start_matches("./").trim_end_matches('/');
    if let Some((start, _)) = word.split_once('*') {
        let end = word.rsplit('*').next().unwrap_or_default();
        return (file.path.starts_with(start) || file.name().starts_with(start))
            && file.path.ends_with(end);
    }
    let module = file.path.trim_end_matches(".py").replace('/', ".");
    file.path.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        || word.strip_prefix(&module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the source `text` imports `file`, or has its name in quotes.
fn uses(text: &str, file: &File) -> bool {
    let quoted = |name: &str| ['"', '\''].iter().any(|end| text.contains(&format!("{name}{end}")));
    let mut imports = pattern!(
        r"(?m)(?:^|[;:])[ \t]*(?:from|import) (?:.*\([^)]*\)|(?:.*\\\n)*.*)|require\(.*|import_module\(.*"
    )
    .find_iter(text);
    let names_it = |line: &str| match file.extension() {
        "py" => identifiers(line).any(|word| word == file.stem()),
        _ => line.contains(&format!("/{}", file.stem())),
    };
    let is_loaded = javascript::is_source(file)
        && text.contains("require(")
        && ["\"", "'", "/"].iter().any(|start| quoted(&format!("{start}{}", file.stem())));
    is_loaded || quoted(file.name()) || imports.any(|line| names_it(line.as_str()))
}
