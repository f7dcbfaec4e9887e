//! A program that is ready to run.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::ToolchainEnv;
use super::habits::Habits;
use super::needs::Needs;
use crate::content::LogSubject;
use crate::language;
use crate::model::{Digest, File, Language, Limits, OwnFolder, RunSpec};

pub struct Program {
    /// The hash of its sources, its commands and its toolchain.
    pub key: Digest,
    pub language: Language,
    pub entry: Option<String>,
    /// The file that `{entry}` stands for in a command.
    pub main_source: Option<String>,
    /// The command that starts it, which is empty for a library.
    pub run: Vec<String>,
    pub tools: ToolchainEnv,
    /// How the log names it: by its problem, and by its author or its role.
    pub log_subject: LogSubject,
    /// The files that the problem adds to each submission.
    pub supplied: Vec<File>,
    pub(super) data: Vec<File>,
    pub as_written: language::AsWritten,
    /// How its runs get their own copy of its folder. This is worked out for the first run.
    pub(super) own_folder: OnceLock<Option<Arc<OwnFolder>>>,
    pub(super) needs: OnceLock<Needs>,
    pub(super) habits: OnceLock<Habits>,
    pub(super) open_texts: OnceLock<language::OpenTexts>,
    /// Its first plain run, and the limits that were asked for. Most cases ask for the same.
    pub(super) first_spec: OnceLock<(Limits, RunSpec)>,
    /// The run that builds it. If it has no arguments, its files are used without a build.
    pub(super) recipe: RunSpec,
    /// Its folder. After a cached build, this stays empty until a case really has to run.
    pub(super) dir: OnceLock<Result<Folder, String>>,
}

/// A folder that is removed when this value is dropped.
pub(super) struct Folder(pub PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

impl Program {
    /// The files that it was built from.
    pub fn files(&self) -> &[File] {
        &self.recipe.files
    }

    /// Whether a build may have added to its files.
    pub fn is_compiled(&self) -> bool {
        !self.recipe.argv.is_empty()
    }

    /// The limits under which it was built.
    pub fn build_limits(&self) -> Limits {
        self.recipe.limits
    }

    /// Those of its files that the problem has not supplied.
    pub fn own_files(&self) -> Vec<&File> {
        let is_own = |file: &&File| self.supplied.iter().all(|given| given.path != file.path);
        self.files().iter().filter(is_own).collect()
    }

    /// The files that each run finds in its working folder.
    pub fn data(&self) -> &[File] {
        &self.data
    }

    /// Whether one of the files that it was built from holds `text`.
    pub fn source_has(&self, text: &str) -> bool {
        let holds = |file: &File| file.data.head(1 << 20).is_ok_and(|head| head.contains_str(text));
        self.recipe.files.iter().any(holds)
    }

    /// Whether a file of this name was handed in or supplied, in any folder.
    pub fn has_file_named(&self, name: &str) -> bool {
        self.recipe.files.iter().any(|file| file.name() == name)
    }

    /// What its source asks of the sandbox and of the machine.
    pub fn needs(&self) -> &Needs {
        self.needs.get_or_init(|| Needs::of(&self.recipe.files))
    }

    /// The signs that another way of running it may be worth a try.
    pub fn habits(&self) -> &Habits {
        self.habits.get_or_init(|| Habits::of(&self.recipe.files))
    }

    /// Its prompts and labels that could run into a number.
    pub fn open_texts(&self) -> &language::OpenTexts {
        self.open_texts.get_or_init(|| language::OpenTexts::of(&self.own_files()))
    }

    /// A plain run of it.
    pub fn spec(&self, limits: Limits) -> RunSpec {
        let first = self.first_spec.get_or_init(|| (limits, self.spec_at(&self.tools, limits)));
        if first.0 == limits { first.1.clone() } else { self.spec_at(&self.tools, limits) }
    }

    /// A plain run of it with `tools`, which may hold more than the program's own.
    pub fn spec_at(&self, tools: &ToolchainEnv, limits: Limits) -> RunSpec {
        let own_folder = self.own_folder.get_or_init(|| {
            let (entry, files) = (self.entry.as_deref(), &self.recipe.files);
            language::own_folder(&self.language, entry, files, &self.data).map(Arc::new)
        });
        let mut spec = RunSpec {
            program: Some(self.key),
            own_folder: own_folder.clone(),
            provisions: self.needs().provisions,
            ..tools.spec(&self.run, &self.language.env, limits)
        };
        if language::loads_toolchain_libraries(&self.language) {
            spec.exposure.add(&self.recipe.exposure);
            super::toolchain_env::pass_on_library_path(&mut spec);
        }
        // What was cached while the machine lacked something must not outlast that.
        spec.exposure.fingerprints.extend(self.needs().lack.as_ref().map(Digest::of));
        spec.place(self.data.iter().cloned());
        spec
    }
}
