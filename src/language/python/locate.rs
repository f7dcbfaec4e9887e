//! Asks a Python interpreter where it is, and where its packages are.

use std::path::{Path, PathBuf};

use crate::language::probe::{Location, output_lines};

/// Prints one answer on each line. It must also run under Python 2.
const QUESTION: &str = r#"import site, sys
base = getattr(sys, 'base_prefix', sys.prefix)
lines = [sys.executable, 'Python ' + sys.version.split()[0], sys.prefix, base]
lines.append(getattr(site, 'ENABLE_USER_SITE', 0) and site.USER_BASE or '')
lines += sys.path[1:]
for name, finder in list(sys.modules.items()):
    if name.startswith('__editable__'):
        for path in getattr(finder, 'MAPPING', {}).values():
            lines += [path, path + '.py']
print('\n'.join(lines))"#;

/// A folder that holds one of these is a whole project, with more in it than Python's modules.
const PROJECT_MARKERS: [&str; 3] = ["pyproject.toml", "setup.py", ".git"];

pub fn locate(path: &Path) -> Option<Location> {
    let answer = output_lines(path, &["-E", "-c", QUESTION])?;
    let [executable, version, prefix, base, user_base, folders @ ..] = answer.as_slice() else {
        return None;
    };
    let mut location = Location {
        version: Some(version.clone()),
        prefixes: vec![prefix.into(), base.into()],
        ..Location::at(executable)
    };
    if prefix != base {
        location.watched.push((Path::new(prefix).join("share"), usize::MAX));
    }
    for folder in folders.iter().map(PathBuf::from).filter(|folder| folder.exists()) {
        let holds_packages = folder.to_string_lossy().ends_with("-packages");
        if folder.starts_with(prefix) || folder.starts_with(base) {
            // Adding or removing a package changes the top folder. In a virtual environment, an
            // edit to a package counts too.
            let is_virtual = prefix != base && folder.starts_with(prefix);
            let depth = if is_virtual { usize::MAX } else { 1 };
            location.watched.extend(holds_packages.then_some((folder, depth)));
            continue;
        }
        // What remains was installed with `--user` or `--editable`.
        if holds_packages && !user_base.is_empty() && folder.starts_with(user_base) {
            location.env.push(("PYTHONUSERBASE".into(), user_base.clone()));
        }
        let parts = importable_parts(folder.clone());
        location.listable.extend(Some(folder).filter(|folder| !parts.contains(folder)));
        for library in parts {
            location.watched.push((library.clone(), if holds_packages { 1 } else { usize::MAX }));
            location.libraries.push(library);
        }
    }
    Some(location)
}

/// The parts of a folder on Python's path that programs may read.
fn importable_parts(folder: PathBuf) -> Vec<PathBuf> {
    let is_home = std::env::home_dir().is_some_and(|home| home.starts_with(&folder));
    if !is_home && !PROJECT_MARKERS.iter().any(|marker| folder.join(marker).exists()) {
        return vec![folder];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_importable = |entry: &PathBuf| {
        entry.join(super::PACKAGE_MARKER).exists() || entry.extension().is_some_and(|e| e == "py")
    };
    entries.filter(is_importable).collect()
}
