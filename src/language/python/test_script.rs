//! One of the problem's Python scripts, which imports the submission and tests it.

use bstr::ByteSlice;

use super::names::{bound_names, called_functions, imported_names, is_builtin, redefined_builtins};
use crate::language::dependencies::read_text;
use crate::language::pattern::pattern;
use crate::model::{Data, File, PROGRAM_DIR, RunSpec};

const FOLDER: &str = ".judge/site";

/// Makes a command's script fail, and not pass, if the submission exits while it is imported.
pub fn guard_test_script<'a>(
    spec: &mut RunSpec,
    line: &str,
    supplied: impl Iterator<Item = &'a File>,
) {
    let (scripts, others): (Vec<_>, Vec<_>) = supplied.partition(|file| file.extension() == "py");
    let is_started = |file: &&File| line.contains(file.stem()) || line.contains("unittest");
    if is_inline_test(line)
        || inline_tests_behind(line, &others).next().is_some()
        || scripts.iter().any(is_started)
    {
        install(spec, &scripts);
    }
}

/// Whether a driver or a command's script makes checks, and expects no exit from the submission to end it.
pub fn expects_no_exit(line: Option<&str>, supplied: &[&File]) -> bool {
    let scripts = supplied.iter().filter(|file| file.extension() == "py");
    let mut code: String = scripts.map(|file| read_text(file)).collect();
    code.extend(line.filter(|line| is_inline_test(line)));
    code.extend(inline_tests_behind(line.unwrap_or_default(), supplied));
    let checks = || {
        pattern!(r#"assert|raise|exit\( *(?:[1-9"']|0 if |not |[a-z_]+\()"#).is_match(&code)
            || exits_with_count(&code)
    };
    // After such a last step, only a program that has exited before passes.
    let ends_in_failure = || pattern!(r"\)\s*(?:;|\n)(?:sys\.)?exit\([1-9]\)\s*\z").is_match(&code);
    !code.is_empty() && checks() && !ends_in_failure()
}

/// The texts of the shell scripts among `files` that `line` starts, and that hold tests in Python.
fn inline_tests_behind(line: &str, files: &[&File]) -> impl Iterator<Item = String> {
    let started =
        files.iter().filter(move |file| file.extension() == "sh" && line.contains(file.name()));
    started.map(|file| read_text(file)).filter(|text| is_inline_test(text))
}

/// Whether `code` exits with a variable that it counts up or sets to 1, as in `sys.exit(failures)`.
fn exits_with_count(code: &str) -> bool {
    let code = code.replace(' ', "");
    pattern!(r"(?-u)exit\((\w+)").captures_iter(&code).any(|found| {
        ["+=", "=1", "=True"].iter().any(|change| code.contains(&format!("{}{change}", &found[1])))
    })
}

/// The paths of the modules from which the `supplied` scripts take a name.
pub fn modules_used_by(supplied: &[&File]) -> Vec<String> {
    let mut modules = Vec::new();
    for text in supplied.iter().filter(|file| file.extension() == "py").map(|file| read_text(file))
    {
        // Such a script also takes a module that lacks the name.
        if text.contains("hasattr") || text.contains("AttributeError") {
            continue;
        }
        let taken = pattern!(r"(?m)^from ([0-9A-Za-z_]+) import (?:[A-Za-z_]|\*[^(]*\()")
            .captures_iter(&text);
        let called = pattern!(r"(?-u)\b(\w+)\.\w+\(").captures_iter(&text);
        let called = called.filter(|found| text.contains(&format!("import {}", &found[1])));
        modules.extend(taken.chain(called).map(|found| format!("{}.py", &found[1])));
    }
    modules.sort();
    modules.dedup();
    modules
}

/// Whether one of these `modules` among `files` can exit, and so end its import.
pub fn may_exit(modules: &[String], files: &[File]) -> bool {
    let can_exit =
        |text: &[u8]| ["exit", "quit", "SystemExit"].iter().any(|word| text.contains_str(word));
    let mut modules = files.iter().filter(|file| modules.contains(&file.path));
    modules.any(|file| file.data.head(1 << 20).is_ok_and(|text| can_exit(&text)))
}

/// Whether a module among `files` may skip the `supplied` tests, or has tests of its own.
pub fn may_disturb_tests(files: &[File], supplied: &[&File]) -> bool {
    let is_module = |file: &&File| {
        file.extension() == "py"
            && !file.name().contains("test")
            && !supplied.iter().any(|own| own.path == file.path)
    };
    let signs = ["pytest", "unittest", "def test", "class Test"];
    let has_sign = |text: &[u8]| signs.iter().any(|sign| text.contains_str(sign));
    let mut modules = files.iter().filter(is_module);
    modules.any(|file| file.data.head(1 << 20).is_ok_and(|text| has_sign(&text)))
}

/// Makes a driver fail if the submission skips its tests or exits while it is imported.
pub fn guard_imports(spec: &mut RunSpec, supplied: &[&File]) {
    let scripts: Vec<_> =
        supplied.iter().copied().filter(|file| file.extension() == "py").collect();
    install(spec, &scripts);
}

/// Makes such a script fail if the submission exits at any time.
pub fn forbid_exit(spec: &mut RunSpec, supplied: &[&File]) {
    guard_imports(spec, supplied);
    spec.env_mut().insert("JUDGE_FORBIDS_EXIT".into(), "1".into());
}

/// Tells the guard the names in the `reference`. No other name may replace one of a script's own.
pub fn name_answers(spec: &mut RunSpec, reference: &[File]) {
    let names = &bound_names(reference) | &imported_names(reference);
    spec.env_mut().insert("JUDGE_ANSWER_NAMES".into(), Vec::from_iter(names).join(" "));
}

/// A built-in that the problem's `scripts` call, and that `import *` replaces by a function in the
/// student's `own` files. If the scripts call nothing else of the student's, it is the task.
pub fn replaced_builtin(own: &[File], scripts: &[&File]) -> Option<String> {
    let scripts = scripts.iter().filter(|file| file.extension() == "py");
    let code: String = scripts.map(|file| read_text(file) + "\n").collect();
    let called = code.contains(" import *").then(|| called_functions(&code))?;
    let is_called = |name: &String| called.contains(&name.as_str());
    let name =
        redefined_builtins(own).into_iter().find(|name| is_builtin(name) && is_called(name))?;
    bound_names(own).iter().any(|name| !is_builtin(name) && is_called(name)).then_some(name)
}

fn is_inline_test(line: &str) -> bool {
    line.contains("python")
        && (line.contains("assert") || line.contains("import ") && line.contains("exit("))
}

fn install(spec: &mut RunSpec, scripts: &[&File]) {
    let paths: Vec<_> = scripts.iter().map(|file| file.path.as_str()).collect();
    if spec.env_mut().insert("JUDGE_SUPPLIED".into(), paths.join("\n")).is_none() {
        let source = Data::new(include_str!("sitecustomize.py"));
        spec.place([File::new(format!("{FOLDER}/sitecustomize.py"), source)]);
    }
    spec.env_mut().insert("JUDGE_PROGRAM".into(), PROGRAM_DIR.into());
    let search = spec.env.get("PYTHONPATH").map_or(FOLDER.into(), |own| format!("{FOLDER}:{own}"));
    spec.env_mut().insert("PYTHONPATH".into(), search);
}

/// The first test in `file` that returns a value and asserts nothing. Runners pass it whatever the
/// value is.
pub fn test_that_returns(file: &File) -> Option<String> {
    let text = if file.extension() == "py" { read_text(file) } else { return None };
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let depth = |line: &str| line.len() - line.trim_start().len();
    lines.iter().enumerate().find_map(|(index, line)| {
        let name = pattern!(r"^\s*(?:async +)?def +(test\w*)").captures(line)?.get(1)?.as_str();
        let is_fixture = index > 0 && lines[index - 1].contains("fixture");
        let inside = lines[index + 1..].iter().take_while(|own| depth(own) > depth(line));
        let body = inside.fold((*line).to_owned(), |body, own| body + "\n" + own);
        let is_helper = text.matches(&format!("{name}(")).count() > 1;
        let returns = pattern!(r"(?m)(?:^|:) *\t*return +[^\s#]").is_match(&body)
            && !pattern!(r"assert|raise|\bfail\(|\n\s*def ").is_match(&body);
        (returns && !is_fixture && !is_helper).then(|| name.to_owned())
    })
}
