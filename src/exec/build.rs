//! Building a planned program, once.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::build_cache::{self, Summary};
use super::executor::lock;
use super::program::Folder;
use super::{ExecError, Executor, Lane, Program, ToolchainEnv};
use crate::content::LogSubject;
use crate::language::{self, Plan, Unplanned, cpp};
use crate::model::{
    Digest, End, Exceeded, ExitCode, File, Handin, Language, Limits, PROGRAM_DIR, Ran, RunSpec,
    TEMP_DIR, fault, file_name, list, show_time,
};
use crate::sandbox::{FileTimes, Job, a_moment_ago};

const OUTSIDE: &str = "its Makefile may have put the program outside the submission's folder; \
    change the paths that lead out of it, as `../` and `~/` do";

pub struct Build {
    pub command: String,
    pub toolchain: Vec<String>,
    /// What the compiler printed.
    pub log: String,
    /// The program, or why its source does not build.
    pub program: Result<Program, String>,
}

impl Executor {
    /// `tools` holds what the problem exposes. With `needs_entry`, a project must make an
    /// executable.
    pub fn build(
        &self,
        plan: &Plan,
        tools: &ToolchainEnv,
        handin: &Handin,
        limits: Limits,
        needs_entry: bool,
    ) -> Result<Build, ExecError> {
        let (recipe, toolchain) = self.recipe(plan, tools, limits)?;
        let (mut run, mut tools) = (plan.run.clone(), tools.clone());
        tools.add_named_in(&plan.script, &self.toolchains);
        self.resolve(&mut run, &mut tools, !plan.chooses_own_interpreter())?;
        let key = Digest::of(&recipe);
        let (summary, folder) = if plan.build.is_empty() {
            log::debug!("{} needs no build", describe(plan));
            (Summary::default(), None)
        } else if let Some(summary) = self.cached_build(plan, key) {
            (summary, None)
        } else {
            let header = self.precompiled_header(plan, &tools, limits);
            let verify = |log: &str| self.verify_toolchain(plan, &tools, handin, limits, log);
            let (summary, folder) = self.compile(&recipe, key, header.as_deref(), verify)?;
            (summary, Some(folder))
        };
        let mut failure = summary.failure;
        let errors = failure.as_ref().map(|_| summary.log.as_str());
        if (needs_entry || errors.is_some())
            && let Some(reason) = language::newer_toolchain_needed(plan, &toolchain, errors)
        {
            return Err(ExecError::Other(reason));
        }
        if let Some(reason) = errors.and_then(language::lack_in_build) {
            return Err(ExecError::Other(reason));
        }
        if failure.is_none() && run.iter().any(|word| word.contains("{built}")) {
            match entry_candidates(&summary.made, &handin.entry).as_slice() {
                [made] => {
                    log::debug!("entry point: {made}; the build made {}", list(&summary.made, 20));
                    let path = format!("{PROGRAM_DIR}/{made}");
                    run.iter_mut().for_each(|word| *word = word.replace("{built}", &path));
                }
                [] if !plan.fallback_run.is_empty() => {
                    log::debug!("the build made no executable, so one that was handed in is run");
                    run.clone_from(&plan.fallback_run);
                    self.resolve(&mut run, &mut tools, false)?;
                }
                _ if !needs_entry => run.clear(),
                [] if ["../", "/tmp", "~/", "HOME"]
                    .iter()
                    .any(|place| plan.script.contains(place)) =>
                {
                    return Err(ExecError::Other(OUTSIDE.into()));
                }
                [] => failure = Some("the build made no executable".into()),
                candidates => {
                    let ambiguous = Unplanned::Ambiguous(candidates.to_vec());
                    return Err(ExecError::Other(ambiguous.to_string()));
                }
            }
        }
        let words: Vec<_> = plan.build.iter().map(|word| word.replace(TEMP_DIR, "/tmp")).collect();
        let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        let toolchain = if toolchain.is_empty() { tools.versions.clone() } else { toolchain };
        let dir = folder.map_or_else(OnceLock::new, |folder| OnceLock::from(Ok(folder)));
        let mut program = Program {
            key,
            language: plan.language.clone(),
            entry: plan.entry.clone(),
            main_source: plan.entry.clone().or_else(|| plan.main_source.clone()),
            run,
            tools,
            log_subject: LogSubject::current(),
            data: plan.data.clone(),
            as_written: plan.as_written.clone(),
            supplied: [&handin.supplied[..], &plan.supplied_copies].concat(),
            own_folder: OnceLock::new(),
            needs: OnceLock::new(),
            habits: OnceLock::new(),
            open_texts: OnceLock::new(),
            first_spec: OnceLock::new(),
            recipe,
            dir,
        };
        if failure.is_none() && !plan.built_data.is_empty() {
            let built = build_cache::list(self.folder_of(&program)?)?;
            program.data.extend(built.into_iter().filter(|file| plan.looks_for(file)));
        }
        Ok(Build {
            command,
            toolchain,
            log: summary.log,
            program: failure.map_or(Ok(program), Err),
        })
    }

    /// Returns the judge itself as the program that runs `judge solve NAME`. The binary is copied,
    /// since the real one stays hidden, and may be where a sandboxed user cannot reach it.
    pub fn builtin(&self, name: &str) -> Result<Program, ExecError> {
        let folder = Folder(self.sandbox.scratch.new_dir()?);
        let mut own = std::fs::File::open(crate::sandbox::own_binary()?)?;
        io::copy(&mut own, &mut build_cache::create(&folder.0, "judge", true)?)?;
        let tools = ToolchainEnv::default();
        Ok(Program {
            key: Digest::of(&name),
            language: Language { name: "builtin".into(), ..Language::default() },
            entry: None,
            main_source: None,
            run: vec![format!("{PROGRAM_DIR}/judge"), "solve".into(), name.into()],
            log_subject: LogSubject::current(),
            data: Vec::new(),
            as_written: Default::default(),
            supplied: Vec::new(),
            own_folder: OnceLock::new(),
            needs: OnceLock::new(),
            habits: OnceLock::new(),
            open_texts: OnceLock::new(),
            first_spec: OnceLock::new(),
            recipe: tools.spec(&[], &BTreeMap::new(), Limits::BUILD),
            tools,
            dir: OnceLock::from(Ok(folder)),
        })
    }

    /// Says how many submissions are about to be built, cached ones included.
    pub fn expect_builds(&self, builds: usize) {
        self.headers.expect_builds(builds);
    }

    /// Turns the first word of a command into a path, and adds its toolchain to the tools.
    pub fn resolve(
        &self,
        command: &mut [String],
        tools: &mut ToolchainEnv,
        trusted: bool,
    ) -> Result<(), ExecError> {
        if let Some(first) = command.first_mut().filter(|word| !word.starts_with(['\0', '{', '.']))
        {
            let installed = if trusted {
                self.toolchains.find(first)
            } else {
                self.toolchains.find_untrusted(first)
            }?;
            *first = tools.add(&installed);
        }
        Ok(())
    }

    /// The run that builds `plan`, and the versions of what it uses.
    fn recipe(
        &self,
        plan: &Plan,
        tools: &ToolchainEnv,
        limits: Limits,
    ) -> Result<(RunSpec, Vec<String>), ExecError> {
        let (mut command, mut tools) = (plan.build.clone(), tools.clone());
        if !command.is_empty() {
            self.resolve(&mut command, &mut tools, true)?;
            for name in &plan.language.needs {
                tools.add(&*self.toolchains.find(name)?);
            }
            tools.add_named_in(&plan.script, &self.toolchains);
        }
        let mut recipe = tools.spec(&command, &plan.language.env, limits);
        recipe.place(plan.files.iter().cloned());
        Ok((recipe, tools.versions))
    }

    fn cached_build(&self, plan: &Plan, key: Digest) -> Option<Summary> {
        let summary = self.cache.as_ref().and_then(|cache| build_cache::summary(cache, key));
        let result = match (&self.cache, &summary) {
            (None, _) => "the cache is off",
            (_, None) => "cache miss",
            (_, Some(_)) => "cache hit",
        };
        log::debug!("build {key} of {}: {result}", describe(plan));
        summary
    }

    /// A precompiled header that would speed up the build of `plan`, if one is ready or worth
    /// making.
    fn precompiled_header(
        &self,
        plan: &Plan,
        tools: &ToolchainEnv,
        limits: Limits,
    ) -> Option<Arc<Program>> {
        let plan = cpp::plan_precompiled_header(plan)?;
        self.headers.get_or_make(Digest::of(&(&plan.build, &plan.language.env)), || {
            let compiler = self.toolchains.find(plan.build.first()?).ok()?;
            compiler.version.as_ref().filter(|version| cpp::finds_precompiled_header(version))?;
            log::debug!("precompiling a header that several submissions include");
            let build = self.build(&plan, tools, &Handin::default(), limits, false).ok()?;
            build.program.ok().filter(|header| self.folder_of(header).is_ok())
        })
    }

    /// Runs a build with a precompiled header. Returns `None` if it fails, so that it is done again
    /// without the header, which must never be the cause of a compile error.
    fn compile_with_header(&self, header: &Program, job: Job) -> Option<Ran> {
        let mut spec = job.spec.clone();
        cpp::use_precompiled_header(&mut spec);
        let job = Job { spec: &spec, program: Some(self.folder_of(header).ok()?), ..job };
        self.launch(Lane::Submission, &job).ok().filter(|ran| ran.usage.succeeded())
    }

    /// Runs a build. A failure counts, and is cached, only once `verify` has found that the machine
    /// is not its cause.
    fn compile(
        &self,
        recipe: &RunSpec,
        key: Digest,
        header: Option<&Program>,
        verify: impl FnOnce(&str) -> Result<(), ExecError>,
    ) -> Result<(Summary, Folder), ExecError> {
        let folder = Folder(self.sandbox.scratch.new_dir()?);
        let job = Job { spec: recipe, program: None, keep: Some(&folder.0) };
        let ran = match header.and_then(|header| self.compile_with_header(header, job)) {
            Some(ran) => ran,
            None => self.launch(Lane::Submission, &job)?,
        };
        let (usage, limits) = (&ran.usage, &recipe.limits);
        let log = ran.stdout.excerpt(8192)? + &ran.stderr;
        let failure = match (usage.exceeded, usage.end) {
            (None, End::Exited(0)) => None,
            (None, End::Exited(_)) => Some("it does not compile".to_owned()),
            (Some(Exceeded::Cpu | Exceeded::Wall), _) => Some(format!(
                "the build did not finish within its limit of {} (`limits.build_time`)",
                show_time(limits.time)
            )),
            (exceeded, _) => {
                let fault = fault(usage, limits, ExitCode::Is(0), false);
                let what = format!("the build {}", fault.map(|(_, why)| why).unwrap_or_default());
                if exceeded.is_none() {
                    return Err(ExecError::Other(what));
                }
                Some(what)
            }
        };
        if failure.is_some() {
            verify(&log)?;
        }
        let files = build_cache::list(&folder.0)?;
        let is_new = |file: &&File| {
            !recipe.files.iter().any(|given| {
                given.path == file.path && given.executable && given.data.digest == file.data.digest
            })
        };
        let made = files
            .iter()
            .filter(|file| language::is_program(file))
            .filter(is_new)
            .map(|file| file.path.clone())
            .collect();
        let summary = Summary { log, failure, made };
        if let Some(cache) = self.cache.as_ref().filter(|_| !usage.timed_out()) {
            build_cache::store(cache, key, &summary, &files, FileTimes::of(&folder.0)?);
        }
        Ok((summary, folder))
    }

    /// Makes sure that a failed build is the fault of its source.
    fn verify_toolchain(
        &self,
        plan: &Plan,
        tools: &ToolchainEnv,
        handin: &Handin,
        limits: Limits,
        log: &str,
    ) -> Result<(), ExecError> {
        if plan.language.lacking.iter().any(|sign| log.contains(sign)) {
            return Err(ExecError::Other(format!(
                "the build needs a program or a package that it cannot get here; \
                 install or `expose` it, or vendor it in the submission:\n{log}"
            )));
        }
        let Some(sample) = plan.sample(&handin.supplied) else { return Ok(()) };
        let (recipe, _) = self.recipe(&sample, tools, limits)?;
        let key = Digest::of(&recipe);
        let known = lock(&self.samples).get(&key).cloned();
        let build_error = match known {
            Some(build_error) => build_error,
            None => {
                log::debug!("the build failed, so an empty program is built to test the toolchain");
                let ran = self.launch(Lane::Submission, &Job::new(&recipe, None))?;
                let build_error = (!ran.usage.succeeded()).then_some(ran.stderr);
                lock(&self.samples).insert(key, build_error.clone());
                build_error
            }
        };
        let Some(log) = build_error else { return Ok(()) };
        let name = &plan.language.name;
        Err(ExecError::Other(format!(
            "even an empty {name} program does not build here; \
             check the toolchain, the build limits and [language.{name}]:\n{log}"
        )))
    }

    /// The folder that holds a program's files. It is made when it is first needed.
    pub(super) fn folder_of<'a>(&self, program: &'a Program) -> Result<&'a Path, ExecError> {
        let restore = || self.restore(program).map_err(|error| error.to_string());
        match program.dir.get_or_init(restore) {
            Ok(folder) => Ok(&folder.0),
            Err(error) => Err(ExecError::Other(error.clone())),
        }
    }

    /// Makes the folder of a program that was not built in this run.
    fn restore(&self, program: &Program) -> Result<Folder, ExecError> {
        let folder = Folder(self.sandbox.scratch.new_dir()?);
        if program.recipe.argv.is_empty() {
            let time = a_moment_ago();
            for file in &program.recipe.files {
                if file.is_folder() {
                    build_cache::create_folder(&folder.0, &folder.0.join(&file.path))?;
                    continue;
                }
                let mut copy = build_cache::create(&folder.0, &file.path, file.executable)?;
                file.data.write_to(&mut copy)?;
                copy.set_modified(time)?;
            }
            return Ok(folder);
        }
        let unpack = |cache| build_cache::unpack(cache, program.key, &folder.0);
        if self.cache.as_ref().and_then(unpack).is_some() {
            return Ok(folder);
        }
        log::debug!("build {} has gone from the cache, or is damaged", program.key);
        let built_before =
            |log: &str| Err(ExecError::Other(format!("it built before, but not now:\n{log}")));
        let (_, folder) = self.compile(&program.recipe, program.key, None, built_before)?;
        Ok(folder)
    }
}

/// What the log calls the program of `plan`.
fn describe(plan: &Plan) -> String {
    let files = || list(plan.files.iter().map(|file| &file.path), 3);
    format!("{} ({})", plan.entry.clone().unwrap_or_else(files), plan.language.name)
}

/// Picks the executables that may be the program from those that a project made.
fn entry_candidates(made: &[String], entry: &[String]) -> Vec<String> {
    let named = entry
        .iter()
        .map(String::as_str)
        .chain(["main"])
        .find_map(|name| made.iter().find(|path| *path == name || file_name(path) == name));
    let has_word = |path: &str, words: &[&str]| {
        let first = file_name(path).split(|c: char| !c.is_alphabetic()).next();
        first.is_some_and(|first| words.contains(&first))
    };
    // Neither a test nor a worker is the program.
    let is_aside = |path: &&String| {
        let is_test_of = |other: &String| **path == format!("{other}_test");
        has_word(path, &["test", "tests"])
            || made.iter().any(is_test_of)
            || has_word(path, &["worker", "child", "helper"])
    };
    let is_tool = |path: &str| has_word(path, &["gen", "generate", "generator", "bench", "demo"]);
    match (named, &Vec::from_iter(made.iter().filter(|path| !is_aside(path)))[..]) {
        (Some(path), _) => vec![path.clone()],
        (None, &[path]) if !is_tool(path) => vec![path.clone()],
        (None, _) => made.to_vec(),
    }
}
