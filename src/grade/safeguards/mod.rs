//! What a run needs so that the problem's own checks take effect: assertions that are on, no early
//! exit from a driver, no stray tests of the student's, and a sanitizer that stops at its first report.

mod entry_use;
mod rules;
mod second_runs;

pub use entry_use::EntryUse;
pub use rules::OtherReadings;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;

use super::alternatives::Alternatives;
use super::command_lacks;
use super::early_exit::passes_by_exiting;
use super::float_noise;
use super::outcome::NotRun;
use crate::exec::Program;
use crate::language::{
    self, AnswerFiles, BashGuard, EarlyExit, NodeGuard, SourceRules, python, shell,
};
use crate::model::{Case, Digest, File, Kind, Language, Problem, RunSpec, file_name};

pub const JAVA_OPTIONS: &str = "JDK_JAVA_OPTIONS";

/// What is known of the whole problem. For most problems all of this is false, and no run changes.
pub struct Safeguards {
    /// Whether the problem gives programs any Java, JavaScript or Python of its own.
    has_own_code: bool,
    /// Whether it has `forgive = false`.
    is_strict: bool,
    reference: Vec<File>,
    /// The files of the reference, or else empty ones under the required paths.
    known_answer: Vec<File>,
    /// The names under which the reference may print its own path.
    pub reference_names: Vec<String>,
    /// Whether the reference may end the driver's own process, and not only a child's.
    reference_may_end: bool,
    early_exit: EarlyExit,
    /// The cases that the reference passes without an exit, if it has one at all.
    exitless_cases: Option<HashSet<String>>,
    /// Whether some plain run is judged by its output. An exit may then be right where that is empty.
    may_check_output: bool,
    /// Whether the reference looks at what is in a folder, where it would find the judge's scripts.
    lists_folders: bool,
    checks_undefined_behaviour: bool,
    /// Whether the problem chooses Java's locale through a variable.
    sets_locale: bool,
    answer_files: AnswerFiles,
    pub source_rules: SourceRules,
    pub alternatives: Alternatives,
    /// Whether there is a reference, and it rounds nothing, or not all that it prints.
    pub prints_raw_floats: bool,
    left_out: HashMap<String, Vec<String>>,
    /// What each set of the problem's scripts needs, so that they are read only once.
    known: Mutex<HashMap<Digest, Arc<ScriptNeeds>>>,
}

/// What the problem's own code in one run needs.
struct ScriptNeeds {
    java_options: Vec<String>,
    forbids_python_exit: bool,
    node_guard: Option<NodeGuard>,
    bash_guard: Option<BashGuard>,
    /// These take the place of the problem's scripts that `sh` would run in another way than meant.
    sh_scripts: Vec<File>,
    /// The modules from which the problem's Python takes a name.
    python_uses: Vec<String>,
    imports_star: bool,
    /// Whether the problem's Python catches the exits that it asks for.
    catches_exit: bool,
}

fn any_holds<'a>(mut files: impl Iterator<Item = &'a File>, texts: &[&str]) -> bool {
    let holds = |head: &[u8]| texts.iter().any(|text| head.contains_str(text));
    files.any(|file| file.data.head(1 << 16).is_ok_and(|head| holds(&head)))
}

/// All that the problem gives to a run of `case`.
fn given<'a>(case: &'a Case, program: &'a Program) -> Vec<&'a File> {
    program.supplied.iter().chain(&case.files).collect()
}

fn is_code(file: &&File) -> bool {
    ["java", "js", "mjs", "cjs", "py"].contains(&file.extension())
}

impl Safeguards {
    pub fn of(problem: &Problem, variants: &[Arc<Vec<Language>>], early_exit: EarlyExit) -> Self {
        let reference = problem.reference_files().unwrap_or_default();
        let commands = || problem.cases.iter().filter_map(|case| case.kind.command());
        let supplied = &problem.handin.supplied;
        let mut given = supplied.iter().chain(problem.cases.iter().flat_map(|case| &case.files));
        let has_own_code = given.any(|file| is_code(&file)) || commands().next().is_some();

        let languages = || variants.iter().flat_map(|variant| variant.iter());
        let words = languages().flat_map(|language| language.flags.iter().chain(&language.build));
        let scripts: Vec<_> = supplied.iter().filter_map(shell::commands_in).collect();
        let mut words = words.chain(&scripts).map(String::as_str).chain(commands());
        let makefiles = supplied.iter().filter(|file| language::make::is_makefile(file.name()));

        let of_cases = problem.cases.iter().flat_map(|case| &case.settings.env);
        let mut variables = of_cases.chain(languages().flat_map(|language| &language.env));
        let listing = ["listdir", "scandir", "iterdir", "os.walk", "readdir"];
        let reference_exits = (has_own_code || early_exit == EarlyExit::FailsOnRequest)
            && language::may_exit_early(reference);
        Self {
            has_own_code,
            is_strict: problem.handin.strict,
            early_exit,
            exitless_cases: reference_exits.then(HashSet::new),
            answer_files: AnswerFiles::of(problem),
            source_rules: SourceRules::of(problem),
            alternatives: Alternatives::default(),
            prints_raw_floats: !reference.is_empty() && !reference.iter().any(float_noise::rounds),
            left_out: command_lacks::left_out_files(problem),
            known: Mutex::default(),
            may_check_output: true,
            reference: reference.to_vec(),
            known_answer: match reference {
                [] => problem
                    .handin
                    .required
                    .iter()
                    .map(|path| File::new(path, Default::default()))
                    .collect(),
                files => files.to_vec(),
            },
            reference_names: super::own_path::names_printed_by(reference),
            reference_may_end: !any_holds(reference.iter(), &["fork", "pthread_create"])
                && (language::may_end_process(reference.iter())
                    || language::may_exit_early(reference)),
            lists_folders: has_own_code && any_holds(reference.iter(), &listing),
            checks_undefined_behaviour: words.any(|word| word.contains("-fsanitize="))
                || any_holds(makefiles, &["-fsanitize="]),
            sets_locale: variables.any(|(name, value)| {
                ["-Duser.country", "-Duser.language"].iter().any(|option| value.contains(option))
                    || ["LANG", "LC_ALL"].contains(&name.as_str()) && value.contains('_')
            }),
        }
    }

    /// Takes in the cases as the reference has completed them.
    pub fn note_answers(&mut self, cases: &[Case]) {
        self.alternatives = Alternatives::of(cases);
        self.prints_raw_floats |= cases.iter().any(float_noise::has_raw_float);
        let mut runs = cases.iter().filter(|case| matches!(case.kind, Kind::Run(_)));
        self.may_check_output =
            runs.any(|case| case.kind.expected().is_some_and(|own| own.len > 0));
    }

    /// The problem's files that the command of `case` names, and that it is not given.
    pub fn left_out_of(&self, case: &Case) -> &[String] {
        self.left_out.get(&case.name).map_or(&[], Vec::as_slice)
    }

    /// Whether only runs of the reference can show on which cases an exit is right.
    pub fn awaits_exitless_cases(&self) -> bool {
        self.exitless_cases.is_some()
    }

    pub fn note_exitless_cases(&mut self, names: HashSet<String>) {
        self.exitless_cases = Some(names);
    }

    /// Whether the reference itself may need an exit to pass `case`.
    pub fn allows_exit(&self, case: &Case) -> bool {
        self.exitless_cases.as_ref().is_some_and(|names| !names.contains(&case.name))
    }

    /// `spec` is the run of `program` on `case`, with its variables but without a wrapper.
    pub fn apply(&self, spec: &mut RunSpec, case: &Case, program: &Program, needs_bash: bool) {
        if self.checks_undefined_behaviour {
            // The problem's own options come later, and so they win.
            let options = spec.env_mut().entry("UBSAN_OPTIONS".into()).or_default();
            options.insert_str(0, "halt_on_error=1:");
        }
        if self.sets_locale {
            spec.argv.retain(|word| word != language::JAVA_COUNTRY);
            if let Some(options) = spec.env_mut().get_mut(JAVA_OPTIONS) {
                *options = options.replacen(language::JAVA_COUNTRY, "", 1);
            }
        }
        if !self.has_own_code || matches!(case.kind, Kind::Call(_)) {
            return;
        }
        self.remove_strays(spec, case, program);
        let is_script = |file: &&File| {
            is_code(file)
                || ["sh", "bash"].contains(&file.extension())
                || language::make::is_makefile(&file.path)
        };
        let own: Vec<_> = program.supplied.iter().chain(&case.files).filter(is_script).collect();
        let starts_driver = case.kind.command().is_none_or(|line| line.contains("{run}"));
        let rewards_exit =
            !(starts_driver && self.may_check_output) && passes_by_exiting(case, false);
        let forbids_exit = rewards_exit && !self.allows_exit(case);
        let needs = self.needs_of(&own, case.kind.command(), forbids_exit, needs_bash);
        enable_java_assertions(spec, case, program, &needs.java_options);
        if self.lists_folders && case.kind.command().is_none() {
            return;
        }
        let runs_tests = case.kind.command().is_some_and(|line| line.contains("test"));
        if needs.forbids_python_exit || rewards_exit && needs.catches_exit {
            python::forbid_exit(spec, &own);
        } else if !self.allows_exit(case)
            && (needs.imports_star || python::may_exit(&needs.python_uses, program.files()))
            || runs_tests && python::may_disturb_tests(program.files(), &own)
        {
            python::guard_imports(spec, &own);
        }
        if needs.imports_star && !self.reference.is_empty() {
            python::name_answers(spec, &self.reference);
        }
        spec.place(needs.sh_scripts.iter().cloned());
        let watched = spec.case_command.as_ref().filter(|_| !self.allows_exit(case));
        if let Some(line) = watched.and_then(|line| language::watch_sourcing_in(line, &own)) {
            spec.replace_command(line);
        }
        if let Some(guard) = &needs.bash_guard {
            guard.add_to(spec);
        }
        if let Some(guard) = &needs.node_guard {
            let path = guard.add_to(spec);
            require_in_node(spec, program, path);
        }
    }

    /// Does for a driver that `case` compiles what the build does for the problem's own.
    pub fn fit_to_driver(
        &self,
        spec: &mut RunSpec,
        case: &Case,
        program: &Program,
    ) -> Result<(), NotRun> {
        if case
            .kind
            .command()
            .is_some_and(|line| !case.files.is_empty() || line.contains("import *"))
        {
            language::LibraryNames::of(&case.files, &self.reference).apply_to_run(
                spec,
                program.files(),
                &case.files,
            )?;
        }
        language::fit_to_case_driver(spec, case, program.files(), &self.reference)
    }

    /// Keeps a test runner from picking up the student's files beside the problem's tests.
    fn remove_strays(&self, spec: &mut RunSpec, case: &Case, program: &Program) {
        let (Some(line), Some(script)) = (case.kind.command(), &spec.case_command) else { return };
        let supplied = given(case, program);
        let behind = language::commands_behind(line, &supplied);
        let for_cargo = self.answer_files.for_cargo(line, script, program.files(), &supplied);
        // No option can be added to a command that a script holds.
        let line = behind.map_or(line.to_owned(), |commands| commands + "\ntrue");
        let line = &line;
        let is_followed = matches!(&case.kind, Kind::Suite(suite) if suite.pytest.is_some());
        let strays = self.answer_files.strays(line, program.files(), &supplied, is_followed);
        let commands = strays.commands();
        let rust_files = self.answer_files.without_rust_tests(line, program.files(), &supplied);
        if !commands.is_empty() || for_cargo.is_some() {
            spec.replace_command(commands + for_cargo.as_ref().unwrap_or(script));
        }
        spec.place(rust_files);
        let (own, _) = second_runs::own_and_supplied(program.files(), case, program);
        spec.place(
            own.into_iter().filter_map(|file| language::without_main_block(file, line, &supplied)),
        );
    }

    fn needs_of(
        &self,
        own: &[&File],
        line: Option<&str>,
        forbids_exit: bool,
        needs_bash: bool,
    ) -> Arc<ScriptNeeds> {
        let read = || ScriptNeeds {
            java_options: language::java_assertion_options(own.iter().copied()),
            forbids_python_exit: forbids_exit && python::expects_no_exit(line, own),
            node_guard: language::node_guard_for(own, line, forbids_exit),
            bash_guard: BashGuard::of(own).filter(|_| forbids_exit),
            sh_scripts: line.map_or(Vec::new(), |line| {
                language::fit_to_sh(own, line, forbids_exit, needs_bash)
            }),
            imports_star: any_holds(
                own.iter().copied().filter(|file| file.extension() == "py"),
                &[" import *"],
            ),
            catches_exit: any_holds(
                own.iter().copied(),
                &["except SystemExit", "aises(SystemExit"],
            ),
            python_uses: python::modules_used_by(own),
        };
        let files: Vec<_> = own.iter().map(|file| (&file.path, file.data.digest)).collect();
        let key = Digest::of(&(files, line, forbids_exit, needs_bash));
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(key).or_insert_with(|| Arc::new(read())))
    }
}

/// Puts `options` after the word that starts `program`, if that is the runtime called `name`.
fn add_options(spec: &mut RunSpec, program: &Program, name: &str, options: &[String]) {
    let runtime = program.run.first().filter(|word| file_name(word) == name);
    if let Some(index) = spec.argv.iter().position(|word| Some(word) == runtime) {
        spec.argv.splice(index + 1..index + 1, options.iter().cloned());
    }
}

fn enable_java_assertions(spec: &mut RunSpec, case: &Case, program: &Program, options: &[String]) {
    if options.is_empty() {
        return;
    }
    add_options(spec, program, "java", options);
    // Java says on standard error that it has read the variable, which must not reach the output.
    let may_start_java = |line: &str| !line.contains("{run}") && !line.contains("2>&1");
    if spec.env.contains_key(JAVA_OPTIONS) || case.kind.command().is_some_and(may_start_java) {
        let known = spec.env_mut().entry(JAVA_OPTIONS.into()).or_default();
        known.insert_str(0, &(options.join(" ") + " "));
    }
}

fn require_in_node(spec: &mut RunSpec, program: &Program, path: &str) {
    let Some(line) = &spec.case_command else {
        return add_options(spec, program, "node", &["--require".into(), format!("./{path}")]);
    };
    let guarded =
        format!(r#"export NODE_OPTIONS="--require \"$PWD/{path}\" $NODE_OPTIONS"; {line}"#);
    spec.replace_command(guarded);
}
