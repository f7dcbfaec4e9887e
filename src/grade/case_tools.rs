//! The installed programs that cases start.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::content::decode;
use crate::exec::{ExecError, Executor, Program, ToolchainEnv};
use crate::language::{
    CaseTools, LIBRARIES_WITH_MAIN, has_parts, make, needs_no_build, pattern, shell,
};
use crate::model::{Case, File, Problem};

/// Adds to `tools` the programs that a case's wrapper and command use, and returns the wrapper. If
/// either starts with a program that this machine lacks, it would fail for every student alike, so
/// that is the judge's error.
pub fn add_tools(
    executor: &Executor,
    case: &Case,
    supplied: &[File],
    tools: &mut ToolchainEnv,
) -> Result<Vec<String>, ExecError> {
    let mut wrapper = case.settings.wrapper.clone();
    executor.resolve(&mut wrapper, tools, true)?;
    let Some(line) = case.kind.command() else { return Ok(wrapper) };
    for script in shell::scripts_behind(line, supplied.iter().chain(&case.files)) {
        tools.add_named_in(&script, &executor.toolchains);
    }
    tools.add_started_by(line, &executor.toolchains);
    let is_name = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "+-._".contains(c))
            && !shell::is_own_word(word)
    };
    if let Some(first) = line.split_whitespace().find(|word| *word != "!").filter(is_name) {
        tools.add(&*executor.toolchains.find_untrusted(first)?);
    }
    Ok(wrapper)
}

/// Adds the toolchains that the program's own Makefile names, if the command of `case` starts Make.
pub fn add_tools_of_makefile(
    executor: &Executor,
    case: &Case,
    program: &Program,
    tools: &mut ToolchainEnv,
) {
    if case.kind.command().is_some_and(|line| line.contains("make")) {
        let makefiles = program.files().iter().filter(|file| make::is_makefile(file.name()));
        for recipes in makefiles.filter_map(shell::commands_in) {
            tools.add_named_in(&recipes, &executor.toolchains);
        }
    }
}

/// The tools of `problem` to which a build has to be fitted.
pub fn tools_of(problem: &Problem) -> CaseTools {
    let commands = || problem.cases.iter().filter(|case| case.kind.command().is_some());
    let given = || {
        problem
            .handin
            .supplied
            .iter()
            .filter(|_| commands().next().is_some())
            .chain(commands().flat_map(|case| &case.files))
    };
    let has =
        |file: &File, sign: &str| file.data.head(1 << 16).is_ok_and(|text| text.contains_str(sign));
    let starts_make = |file: &File| ["py", "js"].contains(&file.extension()) && has(file, "make");
    let is_test = |file: &File| {
        ["c", "cpp", "cc"].contains(&file.extension())
            && (file.path.to_lowercase().contains("test")
                || has(file, "assert")
                || file.stem() == "t")
    };
    CaseTools {
        commands: commands().next().is_some(),
        valgrind: uses(problem, "valgrind")
            || problem
                .cases
                .iter()
                .flat_map(|case| case.settings.env.values())
                .any(|value| value.contains("valgrind"))
            || !valgrind_scripts(problem).is_empty(),
        symbols: ["nm -", "nm a.out", "nm ./", "objdump ", "readelf ", "ltrace "]
            .iter()
            .any(|tool| uses(problem, tool)),
        make: uses(problem, "make") || uses(problem, "MAKE") || given().any(starts_make),
        build_alone: commands().next().is_some()
            && commands().filter_map(|case| case.kind.command()).all(needs_no_build),
        has_parts: has_parts(problem),
        has_tests: given().any(is_test),
        cmake: uses(problem, "cmake"),
        sanitizer: uses(problem, "asan") || uses(problem, "sanitize"),
        exe: commands()
            .filter_map(|case| case.kind.command())
            .any(|line| line.replace("*.exe", "").contains(".exe")),
        diff: uses(problem, "diff") || uses(problem, "cmp"),
        rustc_test: uses(problem, "rustc --test"),
        java: ["java ", "javac ", "javap "].iter().any(|tool| uses(problem, tool))
            && !uses(problem, "package"),
        importing: problem.cases.iter().any(|case| may_import(case, problem)),
        library_main: LIBRARIES_WITH_MAIN.iter().any(|library| uses(problem, library)),
        leak_check: checks_leaks(problem),
        sourcing: problem
            .cases
            .iter()
            .filter_map(|case| case.kind.command())
            .any(shell::sources_script),
    }
}

/// Whether `commands` start valgrind, and do not also time the program by itself, which needs the optimiser.
pub fn is_for_valgrind(commands: &str) -> bool {
    commands.contains("valgrind")
        && !pattern!(r"timeout [0-9.]+s? +(?:\./|\{run\})").is_match(commands)
}

/// The words by which a command reaches valgrind through one of the problem's files.
pub fn valgrind_scripts(problem: &Problem) -> BTreeSet<String> {
    let commands = problem
        .cases
        .iter()
        .filter(|case| case.kind.command().is_some() || !case.settings.wrapper.is_empty());
    let supplied = problem.handin.supplied.iter().filter(|_| commands.clone().next().is_some());
    let is_script = |file: &&File| {
        ["", "sh", "py", "js", "mk"].contains(&file.extension()) || file.stem() == "Makefile"
    };
    let scripts = supplied.chain(commands.clone().flat_map(|case| &case.files)).filter(is_script);
    let starts_it =
        |file: &&File| file.data.head(1 << 16).is_ok_and(|text| is_for_valgrind(&decode(&text)));
    let word = |file: &File| match file.name() {
        name if make::is_makefile(name) => "make".to_owned(),
        name if name.starts_with("test") && name.ends_with(".py") => "test".to_owned(),
        name => name.to_owned(),
    };
    let direct = Vec::from_iter(scripts.clone().filter(starts_it));
    let reads_one = |file: &&File| {
        let text = file.data.head(1 << 16).unwrap_or_default();
        direct.iter().any(|own| own.extension() == "sh" && text.contains_str(own.name()))
    };
    let others = scripts.filter(|_| !direct.is_empty()).filter(reads_one);
    direct.iter().copied().chain(others).map(word).collect()
}

/// The languages of which the commands and the files of `problem` show no sign, where all cases are commands.
pub fn idle_languages(problem: &Problem) -> Vec<&'static str> {
    let Some(lines) =
        problem.cases.iter().map(|case| case.kind.command()).collect::<Option<Vec<_>>>()
    else {
        return Vec::new();
    };
    let given = problem.cases.iter().flat_map(|case| &case.files).chain(&problem.handin.supplied);
    let heads = given.clone().filter_map(|file| Some(decode(&file.data.head(1 << 14).ok()?)));
    let files = given.chain(problem.reference_files().unwrap_or_default()).map(|file| &file.path);
    let paths = files.chain(&problem.handin.required).cloned();
    let text =
        Vec::from_iter(lines.iter().map(|line| (*line).to_owned()).chain(paths).chain(heads))
            .join("\n");
    let is_open =
        pattern!(r"\{entry\}|make|Make|grep -[A-Za-z]*[rR]| \*(?: |\n)|find ").is_match(&text);
    let native =
        pattern!(r"(?-u)\.(?:[cho]|[ch]pp|cc|rs)\b|a\.out|\b(?:g?cc|clang|rustc|cargo)\b|[gc]\+\+")
            .is_match(&text);
    // The problem's own scripts may import any module, unless the whole answer is text of another kind.
    let required = &problem.handin.required;
    let reference = problem.reference_files().unwrap_or_default().iter().map(|file| &file.path);
    let is_text =
        |path: &String| pattern!(r"\.(?:sql|html|css|txt|md|csv|awk|sed|sh)$").is_match(path);
    let has_code = required.is_empty() || !required.iter().chain(reference).all(is_text);
    let languages = [
        ("c", native),
        ("cpp", native),
        ("rust", native),
        ("java", text.contains("java")),
        ("python", has_code),
        ("javascript", has_code),
        ("make", has_code || native),
    ];
    languages
        .into_iter()
        .filter(|(_, is_used)| !is_used && !is_open)
        .map(|(name, _)| name)
        .collect()
}

/// Whether the command of `case` starts a test runner, a line of code, or a script of the problem's.
fn may_import(case: &Case, problem: &Problem) -> bool {
    let Some(line) = case.kind.command() else { return false };
    let given = || problem.handin.supplied.iter().chain(&case.files);
    let is_started = |script: &str| {
        let is_script = |file: &&File| ["py", "js", "cjs", "mjs"].contains(&file.extension());
        pattern!(r"pytest|unittest|doctest|python3? -c .*import|node (?:--test|-[ep] )")
            .is_match(script)
            || given().filter(is_script).any(|file| script.contains(file.name()))
    };
    shell::scripts_behind(line, given()).iter().any(|script| is_started(script))
}

/// Whether anything but its flags shows that `problem` counts on a sanitizer to find leaks.
fn checks_leaks(problem: &Problem) -> bool {
    let is_about_it = |case: &Case| {
        let texts = [&case.name].into_iter().chain(&case.feedback).chain(case.settings.env.keys());
        texts.map(String::as_str).chain(case.kind.command()).any(|text| {
            ["leak", "Leak", "SAN_OPTIONS", "anitize", "asan"]
                .iter()
                .any(|sign| text.contains(sign))
        })
    };
    let given = problem.reference_files().unwrap_or_default().iter().chain(&problem.starter);
    given
        .filter_map(|file| file.data.head(1 << 14).ok())
        .any(|text| text.contains_str("-fsanitize="))
        || problem.cases.iter().any(is_about_it)
}

/// Whether a case's wrapper, command or script names `tool`.
fn uses(problem: &Problem, tool: &str) -> bool {
    let is_in =
        |files: &[File]| files.iter().filter_map(shell::commands_in).any(|own| own.contains(tool));
    let has_commands = problem.cases.iter().any(|case| case.kind.command().is_some());
    has_commands && is_in(&problem.handin.supplied)
        || problem.cases.iter().any(|case| {
            let wrapper = case.settings.wrapper.iter().map(String::as_str);
            wrapper.chain(case.kind.command()).any(|words| words.contains(tool))
                || case.kind.command().is_some() && is_in(&case.files)
        })
}
