//! Tests a kind of isolation by running a program under it. There is no reliable way to ask the
//! kernel instead, because kernels refuse in too many different ways.

use std::path::PathBuf;
use std::sync::Arc;

use super::client::{Job, Launcher};
use super::error::SandboxError;
use super::scratch::Scratch;
use super::wire::Setup;
use crate::model::{Data, Exposure, Isolation, Limits, RunSpec};

/// This variable caps the Landlock version in use, to test what an older kernel would enforce.
const ABI_VARIABLE: &str = "JUDGE_LANDLOCK_ABI";

fn abi_cap() -> Result<Option<i32>, String> {
    let Some(text) = std::env::var_os(ABI_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let text = text.to_string_lossy();
    text.parse::<u8>().map(|abi| Some(abi.into())).map_err(|_| {
        format!("{ABI_VARIABLE} is `{text}`; give a Landlock version, such as 4, or unset it")
    })
}

/// Starts launchers under a kind of isolation that is known to work on this machine.
pub struct Sandbox {
    setup: Setup,
    /// Each note names something that this kernel cannot enforce.
    pub notes: Vec<String>,
    pub scratch: Arc<Scratch>,
}

#[derive(Debug, thiserror::Error)]
#[error("{isolation} isolation does not work here: {cause}")]
pub struct Unavailable {
    pub isolation: Isolation,
    pub cause: String,
}

impl Sandbox {
    /// Runs a trivial program under `isolation`, and returns the launcher that did it.
    /// Programs will not see `hidden`, even inside a folder that is exposed to them.
    pub fn probe(
        isolation: Isolation,
        scratch: &Arc<Scratch>,
        hidden: &[PathBuf],
    ) -> Result<(Self, Launcher), Unavailable> {
        let own =
            [Some(scratch.root().to_owned()), std::env::home_dir(), std::env::current_exe().ok()];
        let mut hidden: Vec<_> = hidden
            .iter()
            .chain(own.iter().flatten())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        hidden.sort();
        hidden.dedup();
        let landlock_abi = abi_cap().map_err(|cause| Unavailable { isolation, cause })?;
        let setup = Setup { isolation, dir: PathBuf::new(), hidden, landlock_abi };
        let mut sandbox = Self { setup, notes: Vec::new(), scratch: Arc::clone(scratch) };
        let attempt = || {
            let (mut launcher, notes) = Launcher::start(sandbox.setup.clone(), scratch)?;
            let spec = RunSpec {
                shared_folders: Default::default(),
                provisions: Default::default(),
                other_locales: Vec::new(),
                case_args: 0,
                case_command: None,
                case_name: None,
                program: None,
                argv: ["/bin/sh", "-c", ":"].map(String::from).into(),
                env: Arc::default(),
                stdin: Data::default(),
                in_program: false,
                own_folder: None,
                files: Vec::new(),
                collect: Vec::new(),
                exposure: Exposure::default(),
                limits: Limits::CASE,
            };
            let ran = launcher.run(&Job::new(&spec, None))?;
            if !ran.usage.succeeded() {
                return Err(SandboxError::Failed(format!(
                    "/bin/sh failed in it ({:?}) {}",
                    ran.usage.end, ran.stderr
                )));
            }
            Ok((launcher, notes))
        };
        let (launcher, notes) =
            attempt().map_err(|error| Unavailable { isolation, cause: error.to_string() })?;
        sandbox.notes = notes;
        Ok((sandbox, launcher))
    }

    pub fn isolation(&self) -> Isolation {
        self.setup.isolation
    }

    pub fn launcher(&self) -> Result<Launcher, SandboxError> {
        Ok(Launcher::start(self.setup.clone(), &self.scratch)?.0)
    }
}
