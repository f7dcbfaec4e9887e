//! Looking for an installed program, and asking it about itself.
//!
//! This is the only place where a program runs outside the sandbox. It is an installed one, which
//! is asked where it lives and what version it is, with nothing from a submission in its arguments
//! or its folder.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use super::pattern::pattern;

/// Where a program really is, and what else was learnt in finding that out.
#[derive(Default)]
pub struct Location {
    pub path: PathBuf,
    pub version: Option<String>,
    /// The folders that it is installed in, where its path does not show them.
    pub prefixes: Vec<PathBuf>,
    /// The folders whose files count towards its fingerprint, each with the depth to look to.
    pub watched: Vec<(PathBuf, usize)>,
    /// Packages that were installed for it, but lie outside its prefixes.
    pub libraries: Vec<PathBuf>,
    /// Folders that it lists to find those of `libraries` that lie in them.
    pub listable: Vec<PathBuf>,
    /// The variables by which it finds its libraries.
    pub env: Vec<(String, String)>,
}

impl Location {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

/// Finds a program. The active virtual environment comes first, even if only its variable is set.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let dirs = bin_folder_of("VIRTUAL_ENV").into_iter().chain(std::env::split_paths(&path));
    let is_executable = |file: &PathBuf| {
        file.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
    };
    let found =
        dirs.filter(|dir| dir.is_absolute()).map(|dir| dir.join(name)).find(is_executable)?;
    Some(without_parent_parts(&found))
}

/// The folder of programs in the environment that this variable names.
pub fn bin_folder_of(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(|prefix| Path::new(&prefix).join("bin"))
}

/// The interpreter that a script's first line names, as a path or as a name on the PATH.
pub fn interpreter_of(script: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(script).ok()?.take(1024).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(head.strip_prefix(b"#!")?);
    // Where the interpreter's path is long or holds a space, pip starts it from the second line.
    let relayed = pattern!(r#"^/bin/sh\n'''exec' (?:"([^"]+)"|'([^']+)'|(\S+))"#).captures(&head);
    if let Some(found) = relayed {
        return Some(found.iter().skip(1).flatten().next()?.as_str().to_owned());
    }
    let mut words = head.lines().next()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-')).map(str::to_owned)
}

/// The program behind a shim. pyenv, rbenv, jenv, asdf and their like keep their shims in `shims/`,
/// and answer `which`.
pub fn behind_shim(path: &Path, name: &str) -> Option<PathBuf> {
    let shims = path.parent().filter(|dir| dir.ends_with("shims"))?;
    let manager = shims.parent()?.file_name()?.to_str()?.trim_start_matches('.');
    output_lines(&on_path(manager)?, &["which", name])?.pop().map(PathBuf::from)
}

/// The lines that a program prints, if it succeeds. It runs in `/`, where no submission can have
/// left a `rust-toolchain.toml` or a module to import.
pub fn output_lines(program: &Path, args: &[&str]) -> Option<Vec<String>> {
    let quoted = || shlex::try_join(args.iter().copied()).unwrap_or_default();
    log::debug!("running {} {} outside the sandbox", program.display(), quoted());
    let mut command = Command::new(program);
    command.args(args).current_dir("/").stdin(Stdio::null()).stderr(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect())
}

/// Resolves each `..` in a path, without following links.
pub fn without_parent_parts(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}
