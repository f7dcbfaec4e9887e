//! Finding installed programs, past any shim, and the folders that they need.
//!
//! This is the only place where a program runs outside the sandbox: an installed one, asked where it
//! lives and what version it is, with nothing from a submission in its arguments or its folder.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use walkdir::WalkDir;

use crate::model::{Digest, Exposure, file_name};

#[derive(Debug)]
pub struct Installed {
    pub path: PathBuf,
    pub version: Option<String>,
    pub exposure: Exposure,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "`{0}` is not installed; install it, or put it on the PATH (`judge doctor` lists what was found)"
)]
pub struct MissingProgram(pub String);

type Lookup = Arc<OnceLock<Option<Arc<Installed>>>>;

/// Looks each program up once.
pub struct Toolchains {
    /// Whether a path is readable in the sandbox anyway.
    is_system: fn(&Path) -> bool,
    found: Mutex<HashMap<(String, bool), Lookup>>,
}

impl Toolchains {
    pub fn new(is_system: fn(&Path) -> bool) -> Self {
        Self { is_system, found: Mutex::default() }
    }

    /// A program that the judge or the instructor names.
    pub fn find(&self, name: &str) -> Result<Arc<Installed>, MissingProgram> {
        self.look_up(name, true)
    }

    /// A program that a submission may have named. Unless it is a known toolchain it is not run, and
    /// little beside it is exposed.
    pub fn find_untrusted(&self, name: &str) -> Result<Arc<Installed>, MissingProgram> {
        self.look_up(name, Self::is_known(name))
    }

    /// Whether `name` is part of a toolchain that is often installed outside the system's folders.
    pub fn is_known(name: &str) -> bool {
        is_python(name)
            || [
                "pytest", "node", "java", "javac", "rustc", "cargo", "cc", "c++", "gcc", "g++",
                "clang", "clang++",
            ]
            .contains(&name)
    }

    fn look_up(&self, name: &str, trusted: bool) -> Result<Arc<Installed>, MissingProgram> {
        let lookup = Arc::clone(
            self.found
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry((name.to_owned(), trusted))
                .or_default(),
        );
        lookup
            .get_or_init(|| self.discover(name, trusted).map(Arc::new))
            .clone()
            .ok_or_else(|| MissingProgram(name.to_owned()))
    }

    fn discover(&self, name: &str, trusted: bool) -> Option<Installed> {
        let mut path = on_path(name).or_else(|| on_path("python3").filter(|_| name == "python"))?;
        let (mut version, mut prefixes, mut watched) = (None, Vec::new(), Vec::new());
        match file_name(name) {
            _ if !trusted => {}
            name if is_python(name) => {
                const ASK: &str = "import sys; print('\\n'.join([sys.executable, 'Python ' + sys.version.split()[0], sys.prefix, getattr(sys, 'base_prefix', sys.prefix)] + sys.path[1:]))";
                let answer = ask(&path, &["-E", "-s", "-c", ASK])?;
                let [executable, python, prefix, base, folders @ ..] = answer.as_slice() else {
                    return None;
                };
                (path, version, prefixes) =
                    (executable.into(), Some(python.clone()), vec![prefix.into(), base.into()]);
                // A package that comes or goes shows in the top folder. In a virtual environment, edits count too.
                let depth = |folder: &str| {
                    if prefix != base && folder.starts_with(prefix) { usize::MAX } else { 1 }
                };
                watched = folders
                    .iter()
                    .filter(|folder| folder.ends_with("-packages"))
                    .map(|folder| (PathBuf::from(folder), depth(folder)))
                    .collect();
            }
            "node" => {
                let answer =
                    ask(&path, &["-p", "process.execPath + '\\nNode ' + process.version"])?;
                (path, version) = (answer.first()?.into(), answer.get(1).cloned());
            }
            name @ ("rustc" | "cargo") => {
                let sysroot = ask(&on_path("rustc")?, &["--print", "sysroot"])?;
                path = Some(Path::new(sysroot.first()?).join("bin").join(name))
                    .filter(|real| real.exists())
                    .unwrap_or(path);
            }
            name => path = past_shim(&path, name),
        }
        if trusted && version.is_none() {
            version = ask(&path, &["--version"]).and_then(|lines| lines.into_iter().next());
        }
        let real = path.canonicalize().ok()?;
        prefixes.extend(
            real.parent()
                .filter(|dir| dir.ends_with("bin"))
                .and_then(Path::parent)
                .map(Path::to_owned),
        );
        let links = std::iter::successors(Some(path.clone()), |link| {
            Some(tidy(&link.parent()?.join(link.read_link().ok()?)))
        })
        .take(16);
        let mut paths: Vec<_> = prefixes
            .iter()
            .filter(|prefix| !(self.is_system)(&prefix.join("bin")))
            .flat_map(|prefix| installation(prefix, trusted))
            .collect();
        paths.extend(
            links
                .chain([real.clone()])
                .filter(|link| !(self.is_system)(link) && !link.starts_with("/etc/alternatives")),
        );
        watched.extend(paths.iter().chain([&real]).map(|path| (path.clone(), 0)));
        let mut exposure = Exposure::default();
        exposure.add(&survey(paths, &watched, &version));
        Some(Installed { path, version, exposure })
    }
}

fn is_python(name: &str) -> bool {
    name.strip_prefix("python")
        .or_else(|| name.strip_prefix("pypy"))
        .is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

/// The active virtual environment comes first, even if only its variable is set.
fn on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let venv = std::env::var_os("VIRTUAL_ENV").map(|venv| Path::new(&venv).join("bin"));
    let mut found = venv
        .into_iter()
        .chain(std::env::split_paths(&path))
        .filter(|dir| dir.is_absolute())
        .map(|dir| dir.join(name));
    found
        .find(|file| {
            file.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
        })
        .map(|file| tidy(&file))
}

/// pyenv, rbenv, jenv, asdf and their like keep stand-ins in `shims/`, and answer `which`.
fn past_shim(path: &Path, name: &str) -> PathBuf {
    let real = || {
        let manager =
            path.parent().filter(|dir| dir.ends_with("shims"))?.parent()?.file_name()?.to_str()?;
        ask(&on_path(manager.trim_start_matches('.'))?, &["which", name])?.pop().map(PathBuf::from)
    };
    real().unwrap_or_else(|| path.to_owned())
}

/// The lines that a program prints. It runs in `/`, where no submission can have left a
/// `rust-toolchain.toml` or a module to import.
fn ask(program: &Path, args: &[&str]) -> Option<Vec<String>> {
    let output = Command::new(program)
        .args(args)
        .current_dir("/")
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect())
}

/// Resolves `..` as text.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part == std::path::Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}

/// What to expose of the folder that a program is installed in. A home, a folder such as `~/.local`
/// or `~/.cargo`, and a project that is its own virtual environment hold private files too.
fn installation(prefix: &Path, trusted: bool) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let parts: &[&str] = if home.starts_with(prefix)
        || prefix == std::env::temp_dir()
        || prefix == Path::new("/tmp")
    {
        &[]
    } else if !trusted {
        &["lib", "lib64"]
    } else if prefix.parent() == Some(&home)
        && prefix.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        || prefix.join("pyvenv.cfg").exists()
    {
        &["bin", "include", "lib", "lib64", "libexec", "pyvenv.cfg"]
    } else {
        return vec![prefix.to_owned()];
    };
    parts.iter().map(|part| prefix.join(part)).filter(|part| part.exists()).collect()
}

/// The exposure of paths that a problem lists. Every file in them counts towards its fingerprint, as
/// does the system's own set of packages.
pub fn exposure_of(paths: &[PathBuf]) -> Exposure {
    let packages = ["/var/lib/dpkg/status", "/etc/ld.so.cache"]
        .map(|path| Path::new(path).metadata().ok().map(|found| (found.len(), found.mtime())));
    let watched: Vec<_> = paths.iter().map(|path| (path.clone(), usize::MAX)).collect();
    survey(paths.to_vec(), &watched, &packages)
}

/// Looks at the files under each of `watched`, down to its depth, without reading them.
fn survey(
    paths: Vec<PathBuf>,
    watched: &[(PathBuf, usize)],
    also: &impl serde::Serialize,
) -> Exposure {
    let (mut stamps, mut private) = (Vec::new(), false);
    for (root, depth) in watched {
        let Ok(root) = root.canonicalize() else { continue };
        // Python writes these whenever it is used.
        let walk = WalkDir::new(root)
            .max_depth(*depth)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "__pycache__");
        for entry in walk.flatten() {
            let Ok(found) = entry.path().metadata() else { continue };
            // Package managers leave lock files that only their owner can read.
            private |= found.mode() & 0o004 == 0 && found.len() > 0;
            let stamp = found.is_file().then(|| {
                (found.len(), found.mtime(), found.mtime_nsec(), found.ctime(), found.ctime_nsec())
            });
            stamps.push(Digest::of(&(entry.path().as_os_str().as_encoded_bytes(), stamp)));
        }
    }
    stamps.sort();
    Exposure { paths, fingerprints: vec![Digest::of(&(stamps, also))], private }
}
