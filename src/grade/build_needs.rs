//! What a problem's cases need of every build.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::case_tools::{add_tools, idle_languages, is_for_valgrind, tools_of, valgrind_scripts};
use super::early_exit;
use super::forgotten_files::ForgottenFiles;
use super::keyboard::Keyboard;
use super::kinds::kind_of;
use super::line_ends::OpenInputs;
use super::safeguards::Safeguards;
use crate::exec::{ExecError, Executor, ToolchainEnv};
use crate::language::{
    self, CaseTools, EarlyExit, Layout, Leftovers, LibraryFunctions, LibraryNames, Plan,
    exposure_of, make, pattern,
};
use crate::model::{Case, File, Language, Problem, file_name, split_extension};

pub struct BuildNeeds {
    /// This holds the paths that the problem exposes.
    pub env: ToolchainEnv,
    /// The sets of languages that the cases use. The problem's own comes first.
    pub(super) variants: Vec<Arc<Vec<Language>>>,
    /// The one of them that only the cases under valgrind use. It has the problem's own languages.
    pub(super) valgrind_variant: Option<usize>,
    valgrind_scripts: BTreeSet<String>,
    /// Whether any case starts the program itself.
    pub(super) needs_entry: bool,
    /// Whether an answer must be a whole program, since the problem has no code that uses it.
    pub(super) starts_itself: bool,
    /// For each variant, whether one of its commands starts with Make.
    pub(super) starts_make: Vec<bool>,
    /// The names that the cases use from a submission.
    pub(super) called: Vec<String>,
    /// The files that a program is to write, and is not given.
    pub(super) outputs: Vec<String>,
    pub(super) leftovers: Leftovers,
    /// The files that visible cases give a program.
    pub(super) case_files: Vec<String>,
    /// The same for all cases.
    pub(super) all_case_files: Vec<String>,
    /// The names in the scripts that cases bring along.
    pub(super) case_names: Vec<String>,
    /// The names and patterns of the sources that commands look for.
    pub(super) named_sources: Vec<String>,
    pub(super) searches_sources: bool,
    pub(super) layout: Layout,
    pub(super) shell_functions: Vec<String>,
    /// A program that some case's command or wrapper starts with, and that is not installed.
    pub(super) lacking: Option<String>,
    pub(super) library_functions: LibraryFunctions,
    pub(super) library_names: LibraryNames,
    pub(super) early_exit: EarlyExit,
    pub(super) tools: CaseTools,
    idle_languages: Vec<&'static str>,
    /// The sources that single cases bring along and compile.
    pub(super) case_sources: Vec<File>,
    pub(super) safeguards: Safeguards,
    pub(super) open_inputs: OpenInputs,
    pub(super) keyboard: Keyboard,
    pub(super) forgotten_files: ForgottenFiles,
}

impl BuildNeeds {
    pub fn of(problem: &Problem, executor: &Executor) -> Self {
        let mut variants = vec![Arc::clone(&problem.settings.languages)];
        for languages in problem.cases.iter().map(|case| &case.settings.languages) {
            if position(&variants, languages).is_none() {
                variants.push(Arc::clone(languages));
            }
        }
        let distinct = |of: fn(&Case) -> Vec<&str>| {
            let words: BTreeSet<_> = problem.cases.iter().flat_map(of).collect();
            words.into_iter().map(str::to_owned).collect()
        };
        let lacking = |case| match add_tools(executor, case, &[], &mut ToolchainEnv::default()) {
            Err(ExecError::Missing(missing)) => Some(missing.0),
            _ => None,
        };
        let reference = problem.reference_files().unwrap_or_default();
        let mut seen = HashSet::new();
        let case_sources = problem.cases.iter().flat_map(language::sources_compiled_by);
        let case_sources: Vec<_> =
            case_sources.filter(|file| seen.insert(file.data.digest)).cloned().collect();
        let early_exit = early_exit::rule_for(problem, &case_sources);
        let safeguards = Safeguards::of(problem, &variants, early_exit);
        let (layout, tools) = (Layout::of(problem), tools_of(problem));
        let called: Vec<_> = distinct(|case| kind_of(case).called_names());
        let needs_entry = !safeguards.source_rules.needs_no_program()
            && problem.cases.iter().any(|case| kind_of(case).starts_program());
        let is_code = |file| language::is_own_code(file, &problem.settings.languages);
        let has_code =
            !called.is_empty() || tools.commands || problem.handin.supplied.iter().any(is_code);
        let valgrind_variant = tools.valgrind.then_some(variants.len());
        variants.extend(tools.valgrind.then(|| Arc::clone(&problem.settings.languages)));
        let mut starts_make = vec![false; variants.len()];
        for case in &problem.cases {
            starts_make[position(&variants, &case.settings.languages).unwrap_or(0)] |=
                case.kind.command().is_some_and(|line| line.starts_with("make"));
        }
        Self {
            env: ToolchainEnv::new(exposure_of(&problem.expose)),
            open_inputs: OpenInputs::of(problem),
            keyboard: Keyboard::of(problem),
            forgotten_files: ForgottenFiles::default(),
            variants,
            needs_entry,
            starts_itself: needs_entry && !has_code,
            starts_make,
            valgrind_variant,
            valgrind_scripts: valgrind_scripts(problem),
            safeguards,
            called,
            outputs: distinct(|case| case.kind.written_files()),
            leftovers: Leftovers::of(problem),
            case_files: distinct(|case| {
                let shown = case.files.iter().filter(|_| !case.hidden);
                shown.map(|file| file.path.as_str()).collect()
            }),
            all_case_files: distinct(|case| {
                case.files.iter().map(|file| file.path.as_str()).collect()
            }),
            case_names: language::names_in_scripts(
                problem.cases.iter().flat_map(|case| &case.files),
            ),
            named_sources: language::sources_named_by(problem, &layout),
            searches_sources: language::searches_sources(problem),
            layout,
            shell_functions: language::shell_functions_of(problem),
            lacking: problem.cases.iter().find_map(lacking),
            library_functions: LibraryFunctions::of(&problem.handin.supplied, reference),
            library_names: LibraryNames::of(&problem.handin.supplied, reference),
            early_exit,
            tools,
            idle_languages: idle_languages(problem),
            case_sources,
        }
    }

    /// Whether only commands use `plan`, and the `log` of its failed build shows nothing that they must meet too.
    pub(super) fn leaves_to_commands(&self, log: &str, plan: &Plan) -> bool {
        let is_missed = |path: &String| {
            let name = file_name(path);
            let is_named = match split_extension(name) {
                (stem, "java") => log
                    .lines()
                    .any(|line| line.contains("symbol:") && line.ends_with(&format!(" {stem}"))),
                (_, "h" | "hpp") => log.contains(&format!("{name}: No such file")),
                (stem, "c" | "cpp") => {
                    log.split([' ', '\'', ':']).any(|word| word == name)
                        || log.contains(&format!("target '{stem}.o'"))
                }
                _ => log.contains(&format!("cannot open {name}: No such file")),
            };
            let is_built_alone =
                !self.case_sources.is_empty() || self.tools.make && log.contains("cannot open");
            is_named && is_built_alone && plan.files.iter().all(|own| own.name() != name)
        };
        // The default goal may be stale or run the program, and two folders may each have a `Main`.
        let has_errors =
            pattern!(r"(?m)[0-9]: (?:fatal )?error|undefined reference|multiple definition")
                .is_match(log);
        let is_needless = self.tools.build_alone
            && (!plan.script.is_empty()
                && !has_errors
                && (!self.tools.make || plan.script.contains("./"))
                || log.contains("duplicate class") && self.layout.enters_several_folders());
        let is_in_subproject = self.tools.make
            && log.contains(".h: No such file")
            && plan.script.is_empty()
            && plan.files.iter().any(|file| make::is_makefile(file.name()));
        !self.needs_entry
            && (is_needless
                || is_in_subproject
                || self.idle_languages.contains(&&*plan.language.name)
                || self.tools.has_parts
                || self.all_case_files.iter().any(is_missed))
    }

    /// Says so if the `log` may only show that several programs were compiled as one.
    pub(super) fn clash_of_programs(&self, log: &str) -> Option<String> {
        (log.contains("error: duplicate class") && self.layout.starts_several_classes()).then(|| {
            "two of its programs may each have a class of one name; compile each in its own command, or give the score in the adjustments file".into()
        })
    }

    /// The index of the build that `case` uses.
    pub fn variant_of(&self, case: &Case) -> usize {
        let variant = position(&self.variants, &case.settings.languages).unwrap_or(0);
        let is_watched = || {
            let mut texts = case
                .settings
                .wrapper
                .iter()
                .chain(case.settings.env.values())
                .map(String::as_str)
                .chain(case.kind.command());
            texts.any(|text| {
                is_for_valgrind(text)
                    || self.valgrind_scripts.iter().any(|word| text.contains(word))
            })
        };
        self.valgrind_variant.filter(|_| variant == 0 && is_watched()).unwrap_or(variant)
    }
}

fn position(variants: &[Arc<Vec<Language>>], languages: &Arc<Vec<Language>>) -> Option<usize> {
    variants.iter().position(|variant| Arc::ptr_eq(variant, languages) || variant == languages)
}
