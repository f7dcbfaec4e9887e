//! Finding installed programs, past any shim, and the folders that they need.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use walkdir::WalkDir;

use super::probe::{Location, behind_shim, bin_folder_of, interpreter_of};
use super::probe::{on_path, output_lines, without_parent_parts};
use super::table::{all_facts, is_listed};
use super::{javascript, python, rust};
use crate::model::{Digest, Exposure, TEMP_DIR, file_name};

#[derive(Debug)]
pub struct Installed {
    pub path: PathBuf,
    pub version: Option<String>,
    pub exposure: Exposure,
    /// The variables by which it, or what it builds, finds its libraries.
    pub env: Vec<(String, String)>,
    /// What runs it, if it is a script for a known toolchain.
    pub interpreter: Option<Arc<Installed>>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "`{0}` is not installed; install it, or put it on the PATH \
     (`judge doctor` lists what was found)"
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

    /// Finds a program that the judge or the instructor names.
    pub fn find(&self, name: &str) -> Result<Arc<Installed>, MissingProgram> {
        self.look_up(name, true)
    }

    /// Finds a program that a submission may have named. Unless it is a known toolchain it is not
    /// run, and little beside it is exposed.
    pub fn find_untrusted(&self, name: &str) -> Result<Arc<Installed>, MissingProgram> {
        self.look_up(name, is_known_toolchain(name))
    }

    /// The tools of the active virtual environment or conda environment that `script` starts.
    pub fn tools_of_active_environment(&self, script: &str) -> Vec<Arc<Installed>> {
        let folders: Vec<_> = active_bin_folders().collect();
        if folders.is_empty() || script.is_empty() {
            return Vec::new();
        }
        let is_tool = |name: &&String| {
            !name.contains('/') && folders.iter().any(|folder| folder.join(name).is_file())
        };
        let names = super::shell::programs_started_by(script);
        names.iter().filter(is_tool).filter_map(|name| self.find_untrusted(name).ok()).collect()
    }

    fn look_up(&self, name: &str, trusted: bool) -> Result<Arc<Installed>, MissingProgram> {
        // The map is unlocked again before the search, which may take a while.
        let lookup = {
            let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(found.entry((name.to_owned(), trusted)).or_default())
        };
        let installed = lookup.get_or_init(|| {
            let installed = self.discover(name, trusted);
            match &installed {
                // The name may be the first word of a case's command.
                _ if !trusted => {}
                Some(Installed { path, version, .. }) => {
                    let version = version.as_deref().unwrap_or("version unknown");
                    log::debug!("toolchain `{name}` is {} ({version})", path.display());
                }
                None => log::debug!("toolchain `{name}` is missing, or does not run"),
            }
            installed.map(Arc::new)
        });
        installed.clone().ok_or_else(|| MissingProgram(name.to_owned()))
    }

    fn discover(&self, name: &str, trusted: bool) -> Option<Installed> {
        let mut found = on_path(name).or_else(|| python::substitute_for(name))?;
        // A bare name was found on the judge's PATH, so the shim is no file of a submission's.
        if !trusted && !name.contains('/') {
            found = behind_shim(&found, name).unwrap_or(found);
        }
        let Location { path, version, mut prefixes, mut watched, mut libraries, listable, mut env } =
            if trusted { locate(found, file_name(name))? } else { Location::at(found) };
        let real = path.canonicalize().ok()?;
        let bin = real.parent().filter(|dir| dir.ends_with("bin"));
        prefixes.extend(bin.and_then(Path::parent).map(Path::to_owned));
        prefixes.retain(|prefix| !(self.is_system)(&prefix.join("bin")));
        if trusted {
            env.extend(runtime_library_path(&prefixes));
        }
        libraries.retain(|library| !(self.is_system)(library));
        libraries.sort();
        let mut paths: Vec<_> =
            prefixes.iter().flat_map(|prefix| exposed_parts(prefix, trusted)).collect();

        let target = |link: &PathBuf| {
            Some(without_parent_parts(&link.parent()?.join(link.read_link().ok()?)))
        };
        let links = std::iter::successors(Some(path.clone()), target).take(16);
        let is_hidden =
            |link: &PathBuf| !(self.is_system)(link) && !link.starts_with("/etc/alternatives");
        paths.extend(links.chain([real.clone()]).filter(is_hidden));
        watched.extend(paths.iter().chain([&real]).map(|path| (path.clone(), 0)));
        let mut exposure = Exposure::default();
        exposure.add(&Exposure { libraries, listable, ..fingerprint(paths, &watched, &version) });
        // Finding an interpreter runs it. A path may be a submission's own, so only a script that
        // was found on the judge's PATH is followed. That also keeps a lookup from waiting on itself.
        let is_followed = |interpreter: &String| {
            !name.contains('/')
                && is_known_toolchain(file_name(interpreter))
                && (interpreter.contains('/') || !is_known_toolchain(name))
        };
        let interpreter = interpreter_of(&real).filter(is_followed);
        let interpreter = interpreter.and_then(|interpreter| self.find(&interpreter).ok());
        Some(Installed { path, version, exposure, env, interpreter })
    }
}

/// A compiler that is installed outside the system has a C++ library of its own, which is often
/// newer than the system's. This variable makes the linker record where that is.
fn runtime_library_path(prefixes: &[PathBuf]) -> Option<(String, String)> {
    let folders = prefixes.iter().flat_map(|prefix| [prefix.join("lib64"), prefix.join("lib")]);
    let has_runtime = |folder: &PathBuf| {
        ["libstdc++.so.6", "libc++.so.1"].iter().any(|library| folder.join(library).exists())
    };
    let is_compiler = |folder: &PathBuf| {
        ["gcc", "clang"].iter().any(|parts| folder.with_file_name("lib").join(parts).is_dir())
    };
    let folder = folders.filter(has_runtime).find(is_compiler)?;
    Some(("LD_RUN_PATH".into(), folder.to_string_lossy().into_owned()))
}

/// Runs the trusted program `name`, which is at `path`, to learn where it really is and its
/// version.
fn locate(path: PathBuf, name: &str) -> Option<Location> {
    let mut location = if python::is_interpreter(name) {
        python::locate(&path)?
    } else if javascript::is_runtime(name) {
        javascript::locate(&path)?
    } else if rust::is_tool(name) {
        rust::locate(&path, name)?
    } else {
        Location::at(behind_shim(&path, name).unwrap_or(path))
    };
    if location.version.is_none() {
        let answer = output_lines(&location.path, &["--version"]);
        location.version = answer.and_then(|lines| lines.into_iter().next());
    }
    Some(location)
}

/// Whether `name` is part of a toolchain that is often installed outside the system's folders.
fn is_known_toolchain(name: &str) -> bool {
    python::is_interpreter(name) || is_listed(name, |facts| &facts.toolchain)
}

/// What a script needs in order to use the known toolchains that it names.
#[derive(Default)]
pub struct ScriptNeeds<'a> {
    pub programs: Vec<&'a str>,
    pub env: BTreeMap<String, String>,
}

/// `script` may also be a Makefile or a command line.
pub fn needs_of_script(script: &str) -> ScriptNeeds<'_> {
    let words = script.split(|c: char| !c.is_alphanumeric() && !"+._".contains(c));
    let named: BTreeSet<_> = words.filter(|word| is_known_toolchain(word)).collect();
    let mut needs = ScriptNeeds::default();
    for program in named {
        let started = all_facts().filter_map(|facts| facts.starts.get(program)).flatten();
        needs.programs.extend(started.map(String::as_str).chain([program]));
        for (name, value) in all_facts().filter_map(|facts| facts.script_env.get(program)).flatten()
        {
            needs.env.insert(name.clone(), value.replace("{tmp}", TEMP_DIR));
        }
    }
    needs
}

/// The folders of programs in the virtual environment and the conda environment that are active.
fn active_bin_folders() -> impl Iterator<Item = PathBuf> {
    ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(bin_folder_of)
}

/// What to expose of the folder that a program is installed in. A home, a folder such as `~/.local`
/// or `~/.cargo`, and a project that is its own virtual environment hold private files too.
fn exposed_parts(prefix: &Path, trusted: bool) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let is_shared =
        home.starts_with(prefix) || prefix == std::env::temp_dir() || prefix == Path::new("/tmp");
    let is_dot_folder_in_home = prefix.parent() == Some(&home)
        && prefix.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let parts: &[&str] = if is_shared {
        &[]
    } else if !trusted && !active_bin_folders().any(|bin| bin == prefix.join("bin")) {
        &["lib", "lib64"]
    } else if prefix.join(python::ENVIRONMENT_FILE).exists() {
        // Packages keep their data in `share`, and NLTK in a folder of its own.
        &[
            "bin",
            "include",
            "lib",
            "lib64",
            "libexec",
            "share",
            "nltk_data",
            python::ENVIRONMENT_FILE,
        ]
    } else if is_dot_folder_in_home {
        &["bin", "include", "lib", "lib64", "libexec"]
    } else {
        return vec![prefix.to_owned()];
    };
    parts.iter().map(|part| prefix.join(part)).filter(|part| part.exists()).collect()
}

/// The exposure of paths that a problem lists. Every file in them counts towards its fingerprint,
/// as does the system's own set of packages.
pub fn exposure_of(paths: &[PathBuf]) -> Exposure {
    let packages = ["/var/lib/dpkg/status", "/etc/ld.so.cache"]
        .map(|path| Path::new(path).metadata().ok().map(|found| (found.len(), found.mtime())));
    let watched: Vec<_> = paths.iter().map(|path| (path.clone(), usize::MAX)).collect();
    fingerprint(paths.to_vec(), &watched, &packages)
}

/// The exposure of `paths`. Its fingerprint covers `also`, and the sizes and times of the files
/// under each of `watched`, down to its depth.
fn fingerprint(
    paths: Vec<PathBuf>,
    watched: &[(PathBuf, usize)],
    also: &impl serde::Serialize,
) -> Exposure {
    let (mut stamps, mut private) = (Vec::new(), false);
    for (root, depth) in watched {
        let Ok(root) = root.canonicalize() else { continue };
        let walk = WalkDir::new(root)
            .max_depth(*depth)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != python::BYTECODE_FOLDER);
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
    let fingerprints = vec![Digest::of(&(stamps, also))];
    Exposure { paths, fingerprints, private, ..Exposure::default() }
}
