//! The environment of a run: the installed programs that it can reach, and its variables.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::terminfo;
use crate::language::{self, Installed, Toolchains, fill_limits};
use crate::model::{Data, Exposure, Limits, Provisions, RunSpec, SharedFolders, TEMP_DIR};
use crate::sandbox::{SYSTEM_PATH, USER_NAME};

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

    /// Makes a program reachable, and returns the path by which to start it.
    pub fn add(&mut self, installed: &Installed) -> String {
        if let Some(interpreter) = &installed.interpreter {
            self.add(interpreter);
        }
        self.exposure.add(&installed.exposure);
        self.env.extend(installed.env.iter().cloned());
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
        let needs = language::needs_of_script(script);
        for installed in needs.programs.iter().filter_map(|name| toolchains.find(name).ok()) {
            self.add(&installed);
        }
        self.env.extend(needs.env);
        for installed in toolchains.tools_of_active_environment(script) {
            self.add(&installed);
        }
    }

    /// Adds each installed program that one of the problem's own command lines starts.
    pub fn add_started_by(&mut self, line: &str, toolchains: &Toolchains) {
        for name in language::shell::programs_started_by(line) {
            if let Ok(installed) = toolchains.find_untrusted(&name) {
                self.add(&installed);
            }
        }
    }

    /// Describes a run of `argv` with these tools and no input. No variable is inherited from the
    /// judge, apart from what [`pass_on_library_path`] keeps.
    pub fn spec(&self, argv: &[String], env: &BTreeMap<String, String>, limits: Limits) -> RunSpec {
        let path: Vec<_> = self.path.iter().map(String::as_str).chain(SYSTEM_PATH).collect();
        let fixed = [
            ("PATH", path.join(":").as_str()),
            ("HOME", TEMP_DIR),
            ("USER", USER_NAME),
            ("LOGNAME", USER_NAME),
            ("SHELL", "/bin/sh"),
            ("TMPDIR", TEMP_DIR),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("TERM", terminfo::NAME),
            ("TERMINFO", terminfo::description()),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let fixed = fixed.into_iter().chain(language::fixed_env());
        let mut spec = RunSpec {
            program: None,
            argv: argv.iter().map(|word| fill_limits(word, &limits)).collect(),
            case_args: 0,
            case_command: None,
            case_name: None,
            env: Arc::new(fixed.chain(self.env.clone()).chain(env.clone()).collect()),
            stdin: Data::default(),
            in_program: false,
            own_folder: None,
            files: Vec::new(),
            collect: Vec::new(),
            exposure: self.exposure.clone(),
            shared_folders: SharedFolders::default(),
            provisions: Provisions::default(),
            other_locales: Vec::new(),
            limits,
        };
        pass_on_library_path(&mut spec);
        spec
    }
}

/// Gives a run those folders of the judge's `LD_LIBRARY_PATH` that it can read, unless the problem
/// sets its own. A toolchain from a cluster's `module load` finds its libraries in this way.
pub(super) fn pass_on_library_path(spec: &mut RunSpec) {
    const NAME: &str = "LD_LIBRARY_PATH";
    let Ok(inherited) = std::env::var(NAME) else { return };
    let is_exposed = |folder: &&str| {
        spec.exposure.paths.iter().any(|exposed| Path::new(folder).starts_with(exposed))
    };
    let kept: Vec<_> = inherited.split(':').filter(is_exposed).collect();
    if !kept.is_empty() {
        spec.env_mut().entry(NAME.into()).or_insert(kept.join(":"));
    }
}
