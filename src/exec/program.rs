//! A program that is ready to run.

use std::path::PathBuf;
use std::sync::OnceLock;

use bstr::ByteSlice;

use super::ToolchainEnv;
use crate::content::LogSubject;
use crate::model::{Digest, File, Language, Limits, RunSpec};

pub struct Program {
    /// The hash of its sources, its commands and its toolchain.
    pub key: Digest,
    pub language: Language,
    pub entry: Option<String>,
    /// The command that starts it, which is empty for a library.
    pub run: Vec<String>,
    pub tools: ToolchainEnv,
    /// How the log names it: by its problem, and by its author or its role.
    pub log_subject: LogSubject,
    pub(super) data: Vec<File>,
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
    /// Whether one of the files that it was built from holds `text`.
    pub fn source_has(&self, text: &str) -> bool {
        let holds = |file: &File| file.data.head(1 << 20).is_ok_and(|head| head.contains_str(text));
        self.recipe.files.iter().any(holds)
    }

    /// A plain run of it.
    pub fn spec(&self, limits: Limits) -> RunSpec {
        self.spec_at(&self.tools, limits)
    }

    /// A plain run of it with `tools`, which may hold more than the program's own.
    pub fn spec_at(&self, tools: &ToolchainEnv, limits: Limits) -> RunSpec {
        let mut spec = RunSpec {
            program: Some(self.key),
            ..tools.spec(&self.run, &self.language.env, limits)
        };
        spec.place(self.data.iter().cloned());
        spec
    }
}
