//! A program that is ready to run, and the surroundings that it runs in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{ExecError, Executor, build_cache};
use crate::language::{Installed, Toolchains, fill_limits};
use crate::model::{
    Data, Digest, Exposure, File, Language, Limits, PROGRAM_DIR, RunSpec, TEMP_DIR,
};
use crate::sandbox::SYSTEM_PATH;

/// The installed programs that a run can reach.
#[derive(Clone, Debug, Default)]
pub struct ToolchainEnv {
    pub exposure: Exposure,
    /// Folders that come before the system's on the PATH.
    path: Vec<String>,
    pub versions: Vec<String>,
    env: BTreeMap<String, String>,
}

impl ToolchainEnv {
    pub fn new(exposure: Exposure) -> Self {
        Self { exposure, ..Self::default() }
    }

    /// Returns the path by which to start it.
    pub fn add(&mut self, installed: &Installed) -> String {
        self.exposure.add(&installed.exposure);
        let dir = installed.path.parent().unwrap_or(Path::new("/")).to_string_lossy().into_owned();
        if !SYSTEM_PATH.contains(&dir.as_str()) && !self.path.contains(&dir) {
            self.path.push(dir);
        }
        self.versions
            .extend(installed.version.clone().filter(|version| !self.versions.contains(version)));
        installed.path.to_string_lossy().into_owned()
    }

    /// Adds each known toolchain that a script or a command line names.
    pub fn add_named_in(&mut self, script: &str, toolchains: &Toolchains) {
        let words: BTreeSet<_> = script
            .split(|c: char| !c.is_alphanumeric() && !"+._".contains(c))
            .filter(|word| Toolchains::is_known(word))
            .collect();
        for word in words {
            let with: &[&str] = match word {
                "pytest" => &["python3"],
                "cargo" => &["rustc"],
                _ => &[],
            };
            for installed in
                with.iter().chain([&word]).filter_map(|name| toolchains.find(name).ok())
            {
                self.add(&installed);
            }
            if word == "java" {
                // The JVM takes no notice of TMPDIR.
                self.env.insert(
                    "JDK_JAVA_OPTIONS".into(),
                    format!("-Djava.io.tmpdir={TEMP_DIR} -XX:-UsePerfData"),
                );
            }
        }
    }

    /// A run of `argv` here, with no input. Nothing in the environment comes from the judge's own.
    pub fn spec(&self, argv: &[String], env: &BTreeMap<String, String>, limits: Limits) -> RunSpec {
        let path: Vec<_> = self.path.iter().map(String::as_str).chain(SYSTEM_PATH).collect();
        let fixed = [
            ("PATH", path.join(":").as_str()),
            ("HOME", TEMP_DIR),
            ("TMPDIR", TEMP_DIR),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("PYTHONHASHSEED", "0"),
            ("PYTHONUTF8", "1"),
            ("PYTHONDONTWRITEBYTECODE", "1"),
            ("PERL_HASH_SEED", "0"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        RunSpec {
            program: None,
            argv: argv.iter().map(|word| fill_limits(word, &limits)).collect(),
            case_args: 0,
            env: fixed.into_iter().chain(self.env.clone()).chain(env.clone()).collect(),
            stdin: Data::default(),
            in_program: false,
            files: Vec::new(),
            collect: Vec::new(),
            exposure: self.exposure.clone(),
            limits,
        }
    }
}

pub struct Program {
    /// Stands for its sources, its commands and its toolchain.
    pub key: Digest,
    pub language: Language,
    pub entry: Option<String>,
    /// Empty for a library.
    pub run: Vec<String>,
    pub tools: ToolchainEnv,
    pub(super) data: Vec<File>,
    /// The run that builds it. With no arguments, its files are the program as they stand.
    pub(super) recipe: RunSpec,
    /// Left empty after a cached build, until a case really has to run.
    pub(super) dir: OnceLock<Result<Folder, String>>,
}

/// A folder that goes when its program does.
pub(super) struct Folder(pub PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

impl Program {
    /// A plain run of it.
    pub fn spec(&self, limits: Limits) -> RunSpec {
        self.spec_at(&self.tools, limits)
    }

    /// As [`Self::spec`], at a tools that has more than the program's own.
    pub fn spec_at(&self, tools: &ToolchainEnv, limits: Limits) -> RunSpec {
        let mut spec = RunSpec {
            program: Some(self.key),
            ..tools.spec(&self.run, &self.language.env, limits)
        };
        spec.place(self.data.iter().cloned());
        spec
    }

    pub(super) fn dir(&self, executor: &Executor) -> Result<&Path, ExecError> {
        let made =
            self.dir.get_or_init(|| executor.restore(self).map_err(|error| error.to_string()));
        made.as_ref()
            .map(|folder| folder.0.as_path())
            .map_err(|error| ExecError::Other(error.clone()))
    }
}

impl Executor {
    /// The judge itself, as the program that runs `judge solve NAME`. It is a copy, since the real
    /// one stays hidden, and may lie where a sandboxed user cannot reach it.
    pub fn builtin(&self, name: &str) -> Result<Program, ExecError> {
        let copy = || {
            let folder = Folder(self.sandbox.scratch.new_dir()?);
            let own = crate::sandbox::own_binary()?;
            std::io::copy(
                &mut std::fs::File::open(own)?,
                &mut build_cache::create(&folder.0, "judge", true)?,
            )?;
            Ok::<_, std::io::Error>(folder)
        };
        let tools = ToolchainEnv::default();
        Ok(Program {
            key: Digest::of(&name),
            language: Language { name: "builtin".into(), ..Language::default() },
            entry: None,
            run: vec![format!("{PROGRAM_DIR}/judge"), "solve".into(), name.into()],
            data: Vec::new(),
            recipe: tools.spec(&[], &BTreeMap::new(), Limits::BUILD),
            tools,
            dir: OnceLock::from(Ok(copy()?)),
        })
    }
}
