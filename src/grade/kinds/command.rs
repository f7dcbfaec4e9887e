//! A command: a line of shell runs in a copy of the built submission's folder.

use std::path::Path;

use super::expected::{answered_files, is_pattern, validate_output};
use super::interface::{CaseKind, Finished, Launch};
use crate::exec::{ExecError, Program};
use crate::grade::outcome::{Findings, NotRun};
use crate::language::fresh_build::with_make_silent;
use crate::language::{self, bash, pattern, python, shell};
use crate::model::{Case, Command, ExitCode, File, Kind, PROGRAM_DIR, Ran, Settings};

impl CaseKind for Command {
    fn launch(&self, launch: &mut Launch) -> Result<(), NotRun> {
        let mut line = shell::spell_out_for_sh(&self.line);
        let by_name = with_named_starts(launch.case, launch.program);
        let starting = match by_name.as_ref().map(|case| &case.kind) {
            Some(Kind::Command(own)) => own,
            _ => self,
        };
        if starting.could_reward_crash(&launch.case.settings) || starting.could_hide_crash() {
            line = shell::keep_errors(&line, by_name.is_some());
        }
        let expected = self.expected.as_ref().and_then(|own| own.head(1 << 12).ok());
        line = expected.and_then(|own| with_make_silent(&line, &own)).unwrap_or(line);

        // The build may have made that output from the student's own sample.
        let output = pattern!(r"(?-u)^make(?: -s)? (\w+\.(?:txt|out|csv)) ").captures(&self.line);
        if let Some(found) = output.filter(|_| !launch.case.files.is_empty()) {
            line = format!("rm -f {}; {line}", &found[1]);
        }
        launch_in_shell(&with_interrupts(&line), launch);
        let supplied = launch.program.supplied.iter().chain(&launch.case.files);
        python::guard_test_script(&mut launch.spec, &self.line, supplied);
        Ok(())
    }

    fn assess(&self, finished: &Finished) -> Result<Findings, ExecError> {
        finished.assess_files(match self.expected.is_some() || self.compares_output {
            true => finished.assess_output(self.expected.as_ref())?,
            false => Findings::right(),
        })
    }

    fn with_answer(&self, case: &Case, ran: &Ran) -> Result<Kind, String> {
        let takes_output = case.takes_output() && !is_pattern(&case.settings);
        let expected = self.expected.clone().or_else(|| takes_output.then(|| ran.stdout.clone()));
        let expected_files = answered_files(&self.expected_files, ran)?;
        Ok(Kind::Command(Self { expected, expected_files, ..self.clone() }))
    }

    fn invocation(&self) -> Option<String> {
        Some(self.line.trim().to_owned())
    }

    fn validate(&self, settings: &Settings) -> Result<(), ExecError> {
        validate_output(self.expected.as_ref(), settings)
    }

    fn could_reward_crash(&self, settings: &Settings) -> bool {
        let tests_exit_code =
            ["$?", "! {run}", "if {run}"].iter().any(|sign| self.line.contains(sign));
        self.line.contains("{run}") && (settings.exit_code != ExitCode::Is(0) || tests_exit_code)
    }

    /// A pipe or a list ends as its last command does.
    fn could_hide_crash(&self) -> bool {
        let line = shell::with_starts_as_run(self.line.trim());
        let rest = line.split_once("{run}").or(line.split_once("./a.out")).unwrap_or_default().1;
        let is_substituted = rest.contains(')') && (line.contains("$(") || line.contains("<("));
        (rest.contains(['|', ';', '\n']) || is_substituted) && !shell::provides_for_failure(rest)
    }

    fn starts_program(&self) -> bool {
        names_program(&self.line)
    }

    /// A command may print an out-of-memory message that is about one of its own tests.
    fn trusts_out_of_memory_message(&self) -> bool {
        false
    }
}

/// `case` with `{run}` wherever its command starts the student's program by a name, as `./calc` does. A test may be
/// meant to crash.
pub fn with_named_starts(case: &Case, program: &Program) -> Option<Case> {
    let Kind::Command(command) = &case.kind else { return None };
    let steps = shell::without_piped_builds(&command.line);
    let reads_errors = steps.contains("2>") && steps.contains("grep ") || steps.contains("echo $?");
    if reads_errors || command.line.contains("{run}")
        || pattern!(r"(?i-u)(?:\./|make (?:-s )?)\w*test\w*(?: |$|;)|test\w*\.(?:c|cpp|py|js|java)\b|java \w*test|check|bug|mutant|assert|crash|\bcp |timeout -|kill").is_match(&command.line)
    {
        return None;
    }
    let is_given = |name: &str| {
        program
            .supplied
            .iter()
            .chain(&case.files)
            .any(|own| own.name() == name || own.stem() == name)
    };
    let as_run = |found: &regex::Captures| {
        let path = found[1].replace('.', "/");
        let is_it = |file: &&File| {
            [".py", "/__main__.py"].iter().any(|end| file.path.strip_suffix(end) == Some(&path))
        };
        if program.own_files().iter().any(is_it) { "{run}".into() } else { found[0].to_owned() }
    };
    let line = pattern!(r"timeout [0-9]+s? ").replace_all(&command.line, "");
    let line = pattern!(r"((?:^|[;&|]) *)(?:\./)?(?:bin|build)/").replace_all(&line, "$1./");
    let line = pattern!(r"(?-u)\bpython3?(?: -[uBOEI]+)* -m ?([\w.]+)").replace_all(&line, as_run);
    let line = language::with_named_starts_as_run(&line, is_given).replace("{run}  ", "{run} ");
    // A crash may as well be that of the problem's own program.
    let starts_another = pattern!(r"(?m-u)(?:^|[;&|(!]) *(?:\./\w|python)").is_match(&line);
    (line.contains("{run}") && !starts_another && line != shell::with_starts_as_run(&command.line))
        .then(|| Case { kind: Kind::Command(Command { line, ..command.clone() }), ..case.clone() })
}

/// A script's background job ignores Ctrl-C, which one started at a prompt does not.
fn with_interrupts(line: &str) -> String {
    let interrupts = cfg!(target_os = "linux")
        && line.contains("kill ")
        && pattern!(r"(?-u)kill -(?:s )?(?:2|(?:SIG)?(?:INT|QUIT))\b").is_match(line);
    if !interrupts {
        return line.to_owned();
    }
    let job = pattern!(
        r"(?m)((?:^|[;&|(]) *)((?:\{run\}|python3? |bash |\./)(?:[^;&|\n]|>&)*&(?:[^&>12]|$))"
    );
    job.replace_all(line, "${1}env --default-signal=INT,QUIT $2").into_owned()
}

pub fn names_program(line: &str) -> bool {
    line.contains("{run}") || line.contains("{entry}")
}

/// Makes `./a.out` start a program to which its Makefile or Cargo gave another name.
fn with_usual_name(line: &str, program: &Program, case: &Case) -> String {
    let made = program.run.first().and_then(|word| word.strip_prefix(PROGRAM_DIR));
    let made = made.map(|path| format!(".{path}")).filter(|path| path != "./a.out");
    let starts_it = || {
        let text = shell::scripts_behind(line, program.supplied.iter().chain(&case.files)).concat();
        // A command that builds the program itself is testing what the build makes.
        text.contains("./a.out") && !text.contains("make")
    };
    // A script's first word is its interpreter, which does not lie in the program's folder.
    match made.as_deref().filter(|_| starts_it()).and_then(|path| shlex::try_quote(path).ok()) {
        Some(path) => format!("[ -e a.out ] || ln -s {path} a.out; {line}"),
        None => line.to_owned(),
    }
}

/// Runs `line` in place of the program. The shell gets the program's words as its own arguments, so
/// that they need no quoting.
pub fn launch_in_shell(
    line: &str,
    Launch { spec, program, wrapper, case, needs_bash }: &mut Launch,
) {
    let mut run = std::mem::take(&mut spec.argv);
    let line = &with_usual_name(line, program, case);
    if line.contains("{run}") {
        run.splice(..0, wrapper.drain(..));
    }
    // A sourced script would take the program's words for its own arguments.
    if shell::sources_script(line) && !line.contains("{run}") && !line.contains("$@") {
        run.clear();
    }
    let uses_bash =
        (*needs_bash || bash::needs_bash(line) || bash::sources_bash(line, program.files()))
            && Path::new(bash::PATH).exists();
    let (line, starter) = match uses_bash.then(|| bash::with_crashes_reported(line)).flatten() {
        Some((line, starter)) => (line, Some(starter)),
        None => (line.clone(), None),
    };
    // A command that signals the program needs the program's own process.
    if uses_bash
        && !run.is_empty()
        && !["$!", "timeout", "valgrind", "gdb", "exec "].iter().any(|sign| line.contains(sign))
    {
        run.splice(..0, bash::REPORTING_START.map(String::from));
    }
    let (mut line, helper) = shell::fill_placeholders(&line);
    if uses_bash && bash::needs_escapes_in_echo(&line) {
        line.insert_str(0, "shopt -s xpg_echo; ");
    }
    spec.argv = [if uses_bash { bash::PATH } else { "/bin/sh" }, "-c", &line, "sh"]
        .map(String::from)
        .into_iter()
        .chain(run)
        .collect();
    spec.case_command = Some(line);
    spec.files.clear();
    spec.place(helper.into_iter().chain(starter));
    spec.in_program = true;
}
