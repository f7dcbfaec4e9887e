//! Building a planned program, once.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::program::Folder;
use super::{ExecError, Executor, Lane, Program, ToolchainEnv, build_cache, lock};
use crate::language::{Plan, Unplanned};
use crate::model::{
    Digest, End, Exceeded, ExitCode, Handin, Limits, PROGRAM_DIR, RunSpec, TEMP_DIR, fault,
    file_name, show_time,
};
use crate::sandbox::Job;

pub struct Build {
    pub command: String,
    pub toolchain: Vec<String>,
    /// What the compiler printed.
    pub log: String,
    /// The program, or why its source does not build.
    pub program: Result<Program, String>,
}

/// What came of running a build command.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    log: String,
    failure: Option<String>,
    /// The executables that it made.
    made: Vec<String>,
}

impl Executor {
    /// `tools` holds what the problem exposes. With `needs_entry`, a project must make an executable.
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
        self.resolve(&mut run, &mut tools, plan.language.name != "script")?;
        let key = Digest::of(&recipe);
        let (summary, folder) =
            match self.cache.as_ref().and_then(|cache| build_cache::summary(cache, key)) {
                _ if plan.build.is_empty() => (Summary::default(), None),
                Some(summary) => (summary, None),
                None => self.compile(
                    &recipe,
                    key,
                    self.header_for(plan, &tools, limits).as_deref(),
                    |log| self.verify_toolchain(plan, &tools, handin, limits, log),
                )?,
            };
        let mut failure = summary.failure;
        if failure.is_none() && run.iter().any(|word| word.contains("{built}")) {
            match choose(&summary.made, &handin.entry).as_slice() {
                [made] => run.iter_mut().for_each(|word| {
                    *word = word.replace("{built}", &format!("{PROGRAM_DIR}/{made}"))
                }),
                [] if !plan.otherwise.is_empty() => {
                    run.clone_from(&plan.otherwise);
                    self.resolve(&mut run, &mut tools, false)?;
                }
                _ if !needs_entry => run.clear(),
                [] => failure = Some("the build made no executable".into()),
                rivals => {
                    return Err(ExecError::Other(
                        Unplanned::Ambiguous(rivals.to_vec()).to_string(),
                    ));
                }
            }
        }
        let words = plan.build.iter().map(|word| word.replace(TEMP_DIR, "/tmp"));
        let command = shlex::try_join(words.collect::<Vec<_>>().iter().map(String::as_str))
            .unwrap_or_default();
        let toolchain = if toolchain.is_empty() { tools.versions.clone() } else { toolchain };
        let dir = folder.map_or_else(OnceLock::new, |folder| OnceLock::from(Ok(folder)));
        let program = Program {
            key,
            language: plan.language.clone(),
            entry: plan.entry.clone(),
            run,
            tools,
            data: plan.data.clone(),
            recipe,
            dir,
        };
        Ok(Build {
            command,
            toolchain,
            log: summary.log,
            program: failure.map_or(Ok(program), Err),
        })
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

    /// Runs a build. A failure counts, and is cached, only once `verify` has cleared the machine.
    fn compile(
        &self,
        recipe: &RunSpec,
        key: Digest,
        header: Option<&Program>,
        verify: impl FnOnce(&str) -> Result<(), ExecError>,
    ) -> Result<(Summary, Option<Folder>), ExecError> {
        let folder = Folder(self.sandbox.scratch.new_dir()?);
        let job = Job { spec: recipe, program: None, keep: Some(&folder.0) };
        let ran = match header.and_then(|header| self.compile_with(header, job)) {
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
                let what = format!(
                    "the build {}",
                    fault(usage, limits, ExitCode::Is(0), false)
                        .map(|(_, reason)| reason)
                        .unwrap_or_default()
                );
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
        let is_new = |file: &&crate::model::File| {
            !recipe.files.iter().any(|given| {
                given.path == file.path && given.executable && given.data.digest == file.data.digest
            })
        };
        let made = files
            .iter()
            .filter(|file| file.executable && file.extension() != "so")
            .filter(is_new)
            .map(|file| file.path.clone())
            .collect();
        let summary = Summary { log, failure, made };
        if let Some(cache) = self.cache.as_ref().filter(|_| !usage.timed_out()) {
            build_cache::store(cache, key, &summary, &files);
        }
        Ok((summary, Some(folder)))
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
                "the build needs a program or a package that it cannot get here; install or `expose` it, or vendor it in the submission:\n{log}"
            )));
        }
        let Some(sample) = plan.sample(&handin.supplied) else { return Ok(()) };
        let (recipe, _) = self.recipe(&sample, tools, limits)?;
        let key = Digest::of(&recipe);
        let known = lock(&self.samples).get(&key).cloned();
        let complaint = match known {
            Some(complaint) => complaint,
            None => {
                let ran = self.launch(Lane::Submission, &Job::new(&recipe, None))?;
                let complaint = (!ran.usage.succeeded()).then_some(ran.stderr);
                lock(&self.samples).insert(key, complaint.clone());
                complaint
            }
        };
        let name = &plan.language.name;
        complaint.map_or(Ok(()), |log| Err(ExecError::Other(format!("even an empty {name} program does not build here; check the toolchain, the build limits and [language.{name}]:\n{log}"))))
    }

    /// The folder of a program that was not built in this run.
    pub(super) fn restore(&self, program: &Program) -> Result<Folder, ExecError> {
        let folder = Folder(self.sandbox.scratch.new_dir()?);
        if program.recipe.argv.is_empty() {
            for file in &program.recipe.files {
                file.data.write_to(&mut build_cache::create(
                    &folder.0,
                    &file.path,
                    file.executable,
                )?)?;
            }
            return Ok(folder);
        }
        if self
            .cache
            .as_ref()
            .is_some_and(|cache| build_cache::unpack(cache, program.key, &folder.0).is_some())
        {
            return Ok(folder);
        }
        let built_before =
            |log: &str| Err(ExecError::Other(format!("it built before, but not now:\n{log}")));
        self.compile(&program.recipe, program.key, None, built_before)?
            .1
            .ok_or_else(|| ExecError::Other("the build left nothing".into()))
    }
}

/// Of the executables that a project made, those that may be the program.
fn choose(made: &[String], entry: &[String]) -> Vec<String> {
    let named = entry
        .iter()
        .map(String::as_str)
        .chain(["main"])
        .find_map(|name| made.iter().find(|path| *path == name || file_name(path) == name));
    named.map_or_else(|| made.to_vec(), |path| vec![path.clone()])
}
