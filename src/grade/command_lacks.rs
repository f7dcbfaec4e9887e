//! What a case's command lacks on this machine, and the runs that show it where the command hides that.

use std::collections::HashMap;
use std::path::Path;

use crate::content::decode;
use crate::exec::{Executor, Program};
use crate::language::{pattern, shell};
use crate::model::{Case, File, Problem, Ran, RunSpec, file_name, stays_inside};

/// A program that the problem's command or scripts start, that the run missed, and that is not
/// installed.
pub fn missing_program(
    case: &Case,
    program: &Program,
    ran: &Ran,
    executor: &Executor,
) -> Option<String> {
    let line = case.kind.command()?;
    let reported: Vec<_> = shell::reported_missing(&ran.stderr).collect();
    if reported.is_empty() {
        return None;
    }
    // No build makes a shell script, so one that nobody has was most likely left out of `files`.
    let is_forgotten_script = |path: &&&str| {
        let name = file_name(path);
        name.ends_with(".sh")
            && line
                .split(|c: char| c.is_whitespace() || ";|&()".contains(c))
                .any(|word| word == **path)
            && !program.has_file_named(name)
            && !case.files.iter().any(|file| file.name() == name)
    };
    if let Some(path) = reported.iter().find(is_forgotten_script) {
        return Some((*path).to_owned());
    }
    // A student's own target may start a toolchain under a name that only their machine has.
    let is_other_toolchain = |name: &&&str| {
        pattern!(r"^(?:python|py|node|clang|gcc|g\+\+|clang\+\+|gradle|mvn|dotnet|go)[0-9.-]*$")
            .is_match(name)
            && ran.stderr.contains(&format!("make: {name}: No such"))
            && is_in_own_source(program, name)
            && executor.toolchains.find_untrusted(name).is_err()
    };
    let absent = absent_programs(case, program, executor);
    let of_problem = absent.into_iter().find(|name| reported.contains(&name.as_str()));
    of_problem.or_else(|| reported.iter().find(is_other_toolchain).map(|name| (*name).to_owned()))
}

/// The programs that seem to be started by the case's command or its scripts, and are not installed.
fn absent_programs(case: &Case, program: &Program, executor: &Executor) -> Vec<String> {
    let is_absent = |name: &String| {
        !Path::new(name).starts_with("/tmp") && executor.toolchains.find_untrusted(name).is_err()
    };
    // A command that changes the PATH may be looking for what the submission should have made.
    let scripts = scripts_of(case, program).into_iter().filter(|script| !script.contains("PATH="));
    scripts.flat_map(|script| shell::programs_started_by(&script)).filter(is_absent).collect()
}

/// The case's command, and those of the problem's files that it runs, or that one of those runs.
pub fn scripts_of(case: &Case, program: &Program) -> Vec<String> {
    let files = case.files.iter().chain(&program.supplied);
    case.kind.command().map_or(Vec::new(), |line| shell::scripts_behind(line, files))
}

/// Whether a command that has passed could lack a tool, so that its errors are worth a look.
pub fn may_lack_tool(case: &Case, program: &Program, executor: &Executor) -> bool {
    let is_indirect = |line: &str| {
        [" -m ", " -jar ", " -exec ", "sh -c ", "; $", "! $", "git "]
            .iter()
            .any(|sign| line.contains(sign))
    };
    case.kind.command().is_some_and(is_indirect)
        || !absent_programs(case, program, executor).is_empty()
}

/// Says so if these `errors` show that a command has gone on without a tool that it starts, as
/// `! lint x | grep error` does.
pub fn hidden_in(
    case: &Case,
    program: &Program,
    executor: &Executor,
    errors: &str,
) -> Option<String> {
    if errors.is_empty() {
        return None;
    }
    if let Some(why) = lack_of_repository(case, program, errors) {
        return Some(why);
    }
    let of_runtime =
        pattern!(r"(?m)(?:python[0-9.]*: No module named|Unable to access jarfile) (\S+)$");
    let of_runtime = of_runtime.captures_iter(errors).map(|found| found.extract::<1>().1[0]);
    let started = absent_programs(case, program, executor);
    let is_absent = |name: &&str| {
        !name.contains(['.', '/'])
            && executor.toolchains.find_untrusted(name).is_err()
            && !errors.contains(&format!(": {name}: No such"))
            || errors.contains(&format!("make: {name}: No such"))
            || started.iter().any(|own| own == name)
    };
    let scripts = scripts_of(case, program);
    let is_counted_on = |name: &&str| {
        let lines =
            || scripts.iter().flat_map(|script| script.lines()).filter(|line| line.contains(name));
        let provides = |line: &str| {
            ["||", "command -v", "which ", "type ", "source ", ". ./", "PATH="]
                .iter()
                .any(|sign| line.contains(sign))
        };
        lines().next().is_some()
            && !lines().any(provides)
            && !program.has_file_named(name)
            && !is_in_own_source(program, name)
    };
    let name =
        shell::reported_missing(errors).filter(is_absent).chain(of_runtime).find(is_counted_on)?;
    Some(format!(
        "the command needs `{name}`, which is not there; install it, or supply it in `files`"
    ))
}

/// Says so if a command, or these `errors` of its, show that it has asked git about the hand-in's own repository.
pub fn lack_of_repository(case: &Case, program: &Program, errors: &str) -> Option<String> {
    const LACK: &str = "the command asks git about the hand-in, whose repository no case is given; \
        check that outside the judge, and use the adjustments file";
    let line = case.kind.command()?;
    // A test in Python keeps git's errors to itself.
    let is_started = |file: &&File| {
        file.extension() == "py" && (line.contains(file.name()) || line.contains("pytest"))
    };
    let tests = case.files.iter().chain(&program.supplied).filter(is_started);
    let mut scripts = String::from_iter(tests.map(|file| file.data.start_of_text(1 << 16))) + line;
    let question =
        || pattern!(r#"git["', ]+(?:log|rev-list|ls-files|shortlog)|-[de] \.git(?: |$)"#);
    let mut asks =
        scripts.contains("git") && !line.contains(".sh") && question().is_match(&scripts);
    if errors.contains("not a git repository") {
        scripts += &scripts_of(case, program).concat();
        asks |= scripts.contains("git ");
    }
    let makes_one = || {
        scripts.contains("{run}")
            || pattern!(r#"git["', ]+(?:-\S+ )*(?:init|clone)"#).is_match(&scripts)
            || is_in_own_source(program, "git ")
    };
    (asks && !makes_one()).then(|| LACK.into())
}

/// Whether the command of `case` searches without starting the program, and does not provide for a failure.
pub fn is_bare_search(case: &Case) -> bool {
    case.kind.command().is_some_and(|line| {
        line.contains("grep ") && !line.contains("{run}") && !line.contains("||")
    })
}

/// Says so if these `errors` show that a search has passed without reading a source.
pub fn unread_source(case: &Case, errors: &str) -> Option<String> {
    let unread = pattern!(
        r"(?m)^(?:[ef]?grep|cat|sed|cc1(?:plus)?|g?cc|[gc]\+\+): (?:[a-z ]*error: |can't read )?([^*:\n]+\.(?:c|cpp|java|py|js|rs)): No such file|^Error: (?:class|file) not found: (.*)"
    );
    let (_, [name]) = is_bare_search(case).then(|| unread.captures(errors))??.extract();
    Some(format!(
        "the rule passes without finding {name}; put its paths in quotes and list them in `required`, \
         or give the score in the adjustments file"
    ))
}

/// Says so if pytest has stopped at a module that only the student's own `conftest.py` needs.
pub fn lack_of_conftest(case: &Case, program: &Program, errors: &str) -> Option<String> {
    let lack = pattern!(
        r"\AImportError while loading conftest .*\n(?:.*/)?conftest\.py:.*\n.*\nE +ModuleNotFoundError: No module named '([^']+)'"
    );
    let is_own =
        program.supplied.iter().chain(&case.files).all(|file| file.name() != "conftest.py");
    let found = errors
        .starts_with("ImportError")
        .then(|| lack.captures(errors))
        .flatten()
        .filter(|_| is_own)?;
    Some(format!("its conftest.py needs {}; install that, or remove the file", &found[1]))
}

/// Says so if a command compares the program with a file or a solution that the problem has left out.
pub fn missing_answer(case: &Case, program: &Program, errors: &str) -> Option<String> {
    let line = case.kind.command().filter(|line| !errors.is_empty() && line.contains("{run}"))?;
    let answer = pattern!(r"(?i-u)^\./(?:solution|ref)\w*$|want|expect|golden|correct|\.ans$");
    let is_answer = |path: &&str| {
        answer.is_match(path)
            && line.matches(path).count() == 1
            && !program.has_file_named(file_name(path))
            && !program.source_has(&format!("{path}\""))
    };
    let script =
        pattern!(r"can't open file '(?:[^']*/)?((?:solution|ref)\w*\.py)'").captures(errors);
    let script = script
        .and_then(|found| found.get(1))
        .map(|own| own.as_str())
        .filter(|name| line.contains(name));
    let path = script.or_else(|| shell::reported_missing(errors).find(is_answer))?;
    Some(format!("the command needs {path}, which is not there; supply it in `files`"))
}

/// The files and folders in the folder of `problem` that each case's command names, though no run is given them.
pub fn left_out_files(problem: &Problem) -> HashMap<String, Vec<String>> {
    let reference = problem.reference_files().unwrap_or_default();
    let of_case = |case: &Case| {
        let line = case.kind.command()?;
        let paths = pattern!(r"(?-u)[\w./-]*\w\.\w+")
            .find_iter(line)
            .map(|own| own.as_str().trim_start_matches("./"));
        let is_left_out = |path: &&str| {
            let mut known = problem.handin.supplied.iter().chain(&case.files).chain(reference);
            stays_inside(path)
                && !known.any(|own| own.name() == file_name(path))
                && !problem.handin.required.iter().any(|own| own == path)
                && problem.dir.join(path).is_file()
        };
        let module = pattern!(r"(?-u)-m unittest(?: -\w)* (\w+)(?: |$)")
            .captures(line)
            .map(|found| format!("{}.py", &found[1]));
        let mut paths: Vec<_> =
            paths.chain(module.as_deref()).filter(is_left_out).map(str::to_owned).collect();
        let given = || problem.handin.supplied.iter().chain(&case.files);
        let is_started = |file: &&File| {
            file.extension() == "py" && (line.contains(file.name()) || line.contains("pytest"))
        };
        let python = given()
            .filter(is_started)
            .filter_map(|file| Some(decode(&file.data.head(1 << 16).ok()?)));
        let scripts =
            Vec::from_iter(shell::scripts_behind(line, given()).into_iter().chain(python))
                .join("\n");
        let folders =
            pattern!(r#"(?-u)(?:[ (]|glob\(["'])(?:\./)?([\w-]+/)\*"#).captures_iter(&scripts);
        let is_left_out = |folder: &&str| {
            let known = given().chain(reference).map(|own| &own.path);
            !known.chain(&problem.handin.required).any(|path| path.starts_with(folder))
                && !scripts.contains("mkdir")
                && !scripts.contains("makedirs")
                && problem.dir.join(folder).is_dir()
        };
        paths.extend(
            folders.map(|found| found.extract::<1>().1[0]).filter(is_left_out).map(str::to_owned),
        );
        (!paths.is_empty()).then(|| (case.name.clone(), paths))
    };
    problem.cases.iter().filter_map(of_case).collect()
}

/// Says so if these `errors` show that a command has gone without one of the `left_out` files.
pub fn forgotten_file(left_out: &[String], program: &Program, errors: &str) -> Option<String> {
    let absent = pattern!(r"No such file|[Cc]an(?:no|')t (?:open|find)|not found");
    let is_missed = |path: &&String| {
        !path.ends_with('/')
            && !program.has_file_named(file_name(path))
            && !program.source_has(&format!("{path}\""))
            && !program.source_has(&format!("{path}'"))
            && (errors.lines().any(|line| line.contains(*path) && absent.is_match(line))
                || path
                    .strip_suffix(".py")
                    .is_some_and(|name| errors.contains(&format!("No module named '{name}'"))))
    };
    left_out.iter().find(is_missed).map(|path| lies_in_problem(path))
}

/// The same for a failed command, which may lack any other file because the program has not written it.
pub fn forgotten_script(left_out: &[String], program: &Program, errors: &str) -> Option<String> {
    let scripts =
        left_out.iter().filter(|path| [".py", ".js", ".sh"].iter().any(|own| path.ends_with(own)));
    forgotten_file(&Vec::from_iter(scripts.cloned()), program, errors)
}

/// Says so if a command has gone without one of the `left_out` folders. No error need show that,
/// since a loop over a pattern that matches nothing may say nothing.
pub fn forgotten_folder(left_out: &[String], program: &Program) -> Option<String> {
    let is_missed = |path: &&String| {
        path.ends_with('/') && !program.files().iter().any(|own| own.path.starts_with(*path))
    };
    left_out.iter().find(is_missed).map(|path| lies_in_problem(path))
}

fn lies_in_problem(path: &str) -> String {
    format!("the command needs {path}, which lies in the problem's folder; list it in `files`")
}

/// Such a name may be that of the student's own function, or of a program that their script starts.
fn is_in_own_source(program: &Program, name: &str) -> bool {
    program
        .own_files()
        .into_iter()
        .filter_map(shell::commands_in)
        .any(|script| script.contains(name))
}

/// The run that shows all errors, if the command of `spec` keeps some to itself.
pub fn with_errors_shown(spec: &RunSpec) -> Option<RunSpec> {
    let line = spec.case_command.as_ref().filter(|line| line.contains("2>"))?;
    let redirection = pattern!(r"(?:> ?[0-9A-Za-z_./]+ +)?2> ?(?:&1|[0-9A-Za-z_./]+)");
    let shown = redirection.replace_all(line, ">&2");
    (shown != *line).then(|| {
        let mut spec = spec.clone();
        spec.replace_command(shown.into_owned());
        spec
    })
}

/// The run of a failed command's pytest alone, if the command keeps its tracebacks from being seen.
pub fn with_tracebacks_shown(spec: &RunSpec) -> Option<RunSpec> {
    let line = spec.case_command.as_ref().filter(|line| line.contains("pytest"))?;
    let hiding =
        pattern!(r"(pytest[^|;&>\n]*)(?:> *[0-9A-Za-z_./]+|\|[^|;&\n][^;&\n]*)|--tb=(?:no|line)");
    let shown = hiding.replace_all(line, "$1");
    (shown != *line).then(|| {
        let mut spec = spec.clone();
        spec.replace_command(format!("exec >&2; {shown}"));
        spec
    })
}
